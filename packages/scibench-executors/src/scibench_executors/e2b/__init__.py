"""Sandboxes in the virtual machines of the E2B service."""
