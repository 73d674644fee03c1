"""Model providers, each through its own SDK."""
