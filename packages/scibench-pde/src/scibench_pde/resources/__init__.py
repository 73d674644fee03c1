"""Prompts, guides, Dockerfiles, and the files that go into a sandbox."""

from functools import cache
from importlib.resources import files


@cache
def resource(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
