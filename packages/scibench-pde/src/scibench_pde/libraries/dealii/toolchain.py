"""The commands with which CMake would build a solver. Calling them directly saves configuring for each one."""

import re
import shlex
from pathlib import Path
from typing import Self

from scibench_core import Frozen, InputError, digest
from scibench_pde.resources import resource

SOURCE, OBJECT, BINARY = "solver.cpp", "solver.o", "solver"
_APT = "apt-get install --no-install-recommends libdeal.ii-dev nlohmann-json3-dev cmake g++ make"


class Toolchain(Frozen):
    version: str
    prefix: Path
    build: str
    """A hash of the processor's kind, the compiler's version, and deal.II's configuration."""
    compile: tuple[str, ...]
    """Up to the name of a file."""
    link: tuple[str, ...]

    @classmethod
    def read(cls, where: str, succeeded: bool, stdout: str, stderr: str) -> Self:
        """From the outcome of `configuring`. A failure raises `InputError` with the fix."""
        if not succeeded:
            raise InputError(
                f"{where} {_cause(stderr)}. On Debian or Ubuntu, run `{_APT}`. "
                "Or name an installation with --runtime, or an image with --image."
            )
        found = dict(re.findall(r"^(\w+) = (.*)$", stdout, re.MULTILINE))
        flags = [word for key in ("CXX_DEFINES", "CXX_INCLUDES", "CXX_FLAGS") for word in shlex.split(found[key])]
        flags = [word for word in flags if word != "-pipe"]  # a killed compiler would leave the assembler to complain
        return cls(
            version=found["VERSION"],
            prefix=Path(found["PREFIX"]),
            build=found["BUILD"],
            compile=(found["COMPILER"], *flags, "-g0"),  # debugging data change nothing but the time to compile
            link=tuple(OBJECT if word.endswith(f"/{SOURCE}.o") else word for word in shlex.split(found["LINK"])),
        )

    @property
    def identity(self) -> str:
        return digest(self.model_dump(mode="json"))[:12]

    def target(self, machine: str) -> str:
        """Where this is equal, a binary made in one place runs in the other."""
        tuned = any(flag.endswith(("=native", "-xHost")) for flag in self.compile)
        return digest(self.identity, machine if tuned else "")


def configuring(named: str = "") -> list[str]:
    """A command to run in an empty folder."""
    return ["sh", "-c", resource("dealii/configure.sh"), "configure", named]


def _cause(stderr: str) -> str:
    if missing := re.search(r"MISSING (.*)", stderr):
        return f"has no {missing[1]}"
    error = re.search(r".*error: .*", stderr)  # CMake quotes a compiler's error after much else
    return f"cannot build for deal.II ({' '.join((error[0] if error else stderr).split())[:400]})"
