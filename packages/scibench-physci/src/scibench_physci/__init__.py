"""Physics and chemistry questions. The suite is chosen by name; `scibench_physci.checker` is the Python API."""
