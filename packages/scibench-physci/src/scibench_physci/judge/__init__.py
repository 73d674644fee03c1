"""A language model as the judge of what no rule can decide."""
