"""Sandboxes in containers, on any engine with the Docker API."""
