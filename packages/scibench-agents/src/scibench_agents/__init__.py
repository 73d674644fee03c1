"""Model providers and general agents. They are chosen by name; the package has no Python API."""
