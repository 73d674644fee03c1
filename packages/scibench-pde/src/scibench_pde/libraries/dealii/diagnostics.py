"""Finds the first real errors in a compiler's output."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from scibench_pde.libraries.dealii.toolchain import SOURCE

MOST_ERRORS = 5
_LINE_CHARS = 400
_ERROR = re.compile(r"\berror: |undefined reference to|multiple definition of")
_ANY_ERROR = re.compile(_ERROR.pattern, re.IGNORECASE)
_CODES_ERROR = re.compile(rf"(?<!fatal )(?:{_ERROR.pattern})", re.IGNORECASE)
_SUMMARY = re.compile(r"ld returned|linker command failed|too many errors")
_LINKERS_SUMMARY = re.compile(r"[\w+-]+: error: (ld returned|linker command failed) .*")
_OWN_LINE = re.compile(rf"{re.escape(SOURCE)}:(\d+):\d+: ")
_INSTANTIATED = re.compile(r"required from|in .expansion of macro|requested here")
_HINT = re.compile(r"note: .*(did you forget|suggested alternative|forward declaration|previous (def|decl))")
_MACHINE_FAULT = re.compile(
    r"(\S+ [Ff]atal error|\S*\bld[.\w]*): .*"
    r"(No space left on device|Disk quota exceeded|Input/output error|Cannot allocate memory|program cc1plus)'?"
)


@dataclass
class Diagnostic:
    message: str
    line: int | None
    """Of the solver: where the error is, or what instantiated the template that has it."""
    hints: list[str] = field(default_factory=list)

    def text(self, source: list[str]) -> str:
        lines = source[self.line - 1 : self.line] if self.line else []
        quoted = [f"line {self.line}: {each.strip()}" for each in lines]
        return "\n    ".join(map(_short, (self.message, *quoted, *self.hints[:1])))


def first_errors(output: str) -> list[Diagnostic]:
    distinct: dict[str, Diagnostic] = {}
    for each in islice(_errors(output), 200):
        distinct.setdefault(each.message, each)
    return list(distinct.values())[:MOST_ERRORS]


def machine_fault(output: str) -> str | None:
    """The line that shows that the machine failed. Code can print one too, but only beside an error of its own."""
    faults = []
    for line in output.splitlines():
        if _MACHINE_FAULT.fullmatch(line) and not _CODES_ERROR.search(line):
            faults.append(line)
        elif _ANY_ERROR.search(line) and not _LINKERS_SUMMARY.fullmatch(line):
            return None
    return faults[0] if faults else None


def _errors(output: str) -> Iterator[Diagnostic]:
    last: Diagnostic | None = None
    cause = None
    for line in output.splitlines():
        own = _OWN_LINE.match(line)
        if line.startswith(" "):  # quoted source
            continue
        if "warning: " in line.partition("error: ")[0]:
            last = cause = None
        elif _ERROR.search(line) and not _SUMMARY.search(line):
            yield (last := Diagnostic(line, int(own[1]) if own else cause))
        elif own and _INSTANTIATED.search(line):
            cause = int(own[1])
            if last and not last.line and "note: " in line:  # these come after their error
                last.line = cause
        elif last and _HINT.search(line):
            last.hints.append(line)


def _short(line: str) -> str:
    """A template's arguments are at its middle, and what is wrong with it is at the ends."""
    half = _LINE_CHARS // 2
    return line if len(line) <= _LINE_CHARS else f"{line[:half]} ... {line[-half:]}"
