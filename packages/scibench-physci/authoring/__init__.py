"""Builds the bundled questions. They are model-written; their answers are computed wherever they can be."""
