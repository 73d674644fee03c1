"""Which letters are mathematics, and which are English."""

import re
from collections.abc import Callable
from typing import Any

from scibench_physci.checker.notation.cursor import Cursor
from scibench_physci.checker.notation.latex import GREEK
from scibench_physci.checker.notation.trees import MATHS

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(MATHS, name) for name in ("sinh", "cosh", "tanh", "coth", "cot", "sec", "csc", "exp")},
    **{name: getattr(MATHS, name) for name in ("sin", "cos", "tan")},
    **{f"arc{name}": getattr(MATHS, f"a{name}") for name in ("sin", "cos", "tan")},
    "√": MATHS.sqrt,
    "sqrt": MATHS.sqrt,
    "abs": abs,
    "ln": MATHS.ln,
    "log": MATHS.ln,
}

_SPELT = GREEK | {"eps": "ε"}
_SPELT_LETTER = re.compile(rf"(?<![A-Za-z])({'|'.join(_SPELT)})(?![A-Za-z])")
_LETTER = re.compile(r"Δ ?(?![a-z]{2})[^\W\d_]|[A-Za-zħΑ-Ωα-ω]")
_INDEX = re.compile(r"_\{([^{}]{1,20})\}|(\d{1,2})(?![\d.]\d)")
_PRIMES = re.compile(r"'+(?!s\b)")
_WORD = re.compile(r"[A-Za-z]+")
_SHORT_WORD = re.compile(r"(?i:a[mnst]|[bhmw]e|[bm]y|[dgnst]o|i[fnst]|o[fnr]|u[ps]|vs|and|the|for|not|but|are|has)")
_OPERATOR_BEFORE = re.compile(r"([+*/^=×·√≈)\d]|[^a-z]-) ?$|[ħΑ-Ωα-ω}]$")
_OPERATOR_AFTER = re.compile(r"[*/^_\dħΑ-Ωα-ω]| ?[+=]")
_PROSE_AFTER = re.compile(r" (?!sqrt|sin|cos|tan|exp)[a-z]{2}|'[a-z]")
_LONGEST_PRODUCT = 6


def read_symbol(cursor: Cursor, expected: frozenset[str]) -> str | None:
    """Read one symbol, such as `m`, `k_B` or `Δx`. `v0` and `v_{0}` are the same."""
    if spelt := cursor.take(_SPELT_LETTER):
        name = _SPELT[spelt[1]]
    elif _is_english(cursor, expected) or not (letter := cursor.take(_LETTER)):
        return None
    else:
        name = letter[0].replace(" ", "")
    if index := cursor.take(_INDEX):
        name += f"_{index[1] or index[2]}"
    return name + primes[0] if (primes := cursor.take(_PRIMES)) else name


def _is_english(cursor: Cursor, expected: frozenset[str]) -> bool:
    before = cursor.behind(cursor.position, 4)
    found = cursor.peek(_WORD)
    if not found or re.search("[A-Za-z]$", before):  # the word's first letter settled it
        return False
    word, end = found[0], found.end()
    is_operand = bool(_OPERATOR_AFTER.match(cursor.text, end))
    if word in ("a", "A", "I"):
        return bool(_PROSE_AFTER.match(cursor.text, end)) and word not in expected and not is_operand
    if _SHORT_WORD.fullmatch(word):
        return not (set(word) <= expected and (is_operand or _OPERATOR_BEFORE.search(before)))
    if len(word) == 1 or set(word) <= expected or (len(word) <= _LONGEST_PRODUCT and not looks_like_word(word)):
        return False
    is_glued = not before.endswith(" ") and _OPERATOR_BEFORE.search(before)
    return len(word) > 4 or not (is_operand or is_glued or (len(word) < 3 and _OPERATOR_BEFORE.search(before)))


def looks_like_word(letters: str) -> bool:
    """`red` and `Red` do; `mgh` and `nRT` do not."""
    return bool(re.fullmatch("[A-Za-z][a-z]+", letters) and re.search("[aeiouy]", letters, re.IGNORECASE))
