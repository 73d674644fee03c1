"""Stands for the file of this name at the root of the checkout, which a source archive has in its place."""

import runpy
from pathlib import Path

Dependencies = runpy.run_path(str(Path(__file__).parents[2] / "hatch_metadata.py"))["Dependencies"]
