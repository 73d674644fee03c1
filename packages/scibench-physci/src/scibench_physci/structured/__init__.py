"""Answers that are a JSON document or a table."""
