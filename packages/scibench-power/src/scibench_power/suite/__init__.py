"""Joins the two evaluators to scibench: options, tasks, tools, scorers and downloads."""
