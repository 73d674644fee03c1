"""Executors for scibench that run code away from the harness: in Docker, on E2B or on a Dask cluster."""
