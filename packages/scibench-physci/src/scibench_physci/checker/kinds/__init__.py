"""The kinds of answer. Each finds values like its reference in a text, and compares them with it."""
