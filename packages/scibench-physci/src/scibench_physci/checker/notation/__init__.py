"""Parsers for the ways in which science is written. They read; they never judge."""
