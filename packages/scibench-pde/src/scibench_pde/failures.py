"""Says what kind of failure a solver's was, in the published classes and a few of our own."""

import re

_CLASSES = {  # the first match wins
    "memory": r"MemoryError|bad_alloc|out of memory",
    "syntax_error": r"^(Syntax|Indentation|Tab)Error",
    "import_error": r"^(Import|ModuleNotFound)Error",
    "convergence_error": r"(?i:converge|diverge|singular|zero pivot)",
    "api_error": r"^(Attribute|Type|NotImplemented)Error",
    "math_error": r"^(ZeroDivision|FloatingPoint|Overflow|LinAlg)Error|math domain",
    "parameter_error": r"^(Key|Value|Index)Error",
}


def crash_class(message: str) -> str:
    """From an exception's type and text."""
    return next((name for name, pattern in _CLASSES.items() if re.search(pattern, message)), "other")
