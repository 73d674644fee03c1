"""Takes keys out of text and, on request, whatever names a person or a machine."""

import getpass
import json
import logging
import os
import platform
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

_log = logging.getLogger(__name__)

# No pattern takes in a quote or half an escape, so JSON stays JSON. In it, a word may follow a spelt-out \n.
_START = r"(?:(?<![^\W_])|(?<=\\[nrt]))"
_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)(_ID)?$|BEARER_TOKEN", re.IGNORECASE)
_ADDRESS_VARIABLE = re.compile(r"(URL|ENDPOINT|HOST|ADDRESS|PROXY)$", re.IGNORECASE)
_KEY_FORMS = (
    rf"{_START}(?:sk-[\w-]{{20,}}|(?:hf|e2b|ghp)_[A-Za-z0-9]{{30,}}|AIza[\w-]{{35}}|A[KS]IA[A-Z0-9]{{16}})",
    r"(?<=Bearer )[\w.~+/=-]{20,}",
    r"(?<=://)[\w.%~-]{1,200}:[\w.%~!$&*+=-]{1,200}(?=@)",
)
_HOME = re.compile(r"(?:/home/|/Users/|\b[A-Za-z]:\\{1,4}Users\\{1,4})([\w.@-]*\w)")
_IMPERSONAL = frozenset(
    "admin administrator app debian default docker ec2-user guest home linux local localhost nobody root runner "
    "sandbox scibench server test ubuntu user".split()
)
_SHORTEST_NAME = 4
"""A shorter one, such as `max` or `li`, is also a word of ordinary code and prose."""


class Redactor:
    def __init__(self, anonymous: bool, known_paths: Iterable[str] = ()) -> None:
        """`known_paths` may show the names of those who made the run, if that was elsewhere."""
        self._rules = [(re.compile("|".join([*_literals(_keys()), *_KEY_FORMS])), "[key removed]")]
        if anonymous:
            self._rules += _anonymising_rules(known_paths)

    def text(self, text: str) -> str:
        for pattern, replacement in self._rules:
            text = pattern.sub(replacement, text)
        return text

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def file(self, content: bytes) -> bytes | None:
        """None for a binary file that would have to change, since that would spoil it."""
        cleaned = self.text(content.decode(errors="surrogateescape")).encode(errors="surrogateescape")
        return None if cleaned != content and b"\0" in content else cleaned


def _keys() -> Iterator[str]:
    """A short value, a number or a plain word is a placeholder, and would match innocent text."""
    for name, value in os.environ.items():
        if _SECRET_VARIABLE.search(name) and len(value) >= 8 and not re.fullmatch(r"[a-z]{,12}|\d+", value):
            yield value


def _anonymising_rules(known_paths: Iterable[str]) -> list[tuple[re.Pattern[str], str]]:
    users, home = {name for path in known_paths for name in _HOME.findall(path)}, os.path.expanduser("~")  # noqa: PTH111
    with suppress(OSError, KeyError):  # an account with no name
        users.add(getpass.getuser())
    names = {name for name in (*users, *_hosts()) if name}
    personal = {name for name in names if name.lower() not in _IMPERSONAL}
    for name in sorted(name for name in personal if len(name) < _SHORTEST_NAME):
        _log.warning("The name %r is too short to tell from a word. It is removed only from paths and logins.", name)
    words = "|".join(_literals(name for name in personal if len(name) >= _SHORTEST_NAME))
    short = "|".join(_literals(name for name in personal if len(name) < _SHORTEST_NAME))
    homes = [rf"{_START}(?:{'|'.join(_literals([home]))})(?![\w-])"] if Path(home).name else []
    rules = {"~": "|".join([*homes, _HOME.pattern])}
    forms = [rf"{_START}(?:{words})(?![^\W_])"] * bool(words)
    forms += [rf"(?<=/)(?:{short})(?=/)|{_START}(?:{short})(?=@\w)|(?<=\w@)(?:{short})\b"] * bool(short)
    rules["anonymous"] = "|".join(forms)
    return [(re.compile(form, re.IGNORECASE * (new != "~")), new) for new, form in rules.items() if form]


def _hosts() -> Iterator[str]:
    """This machine, and the servers that its variables name."""
    yield from (platform.node(), platform.node().partition(".")[0])
    for name, value in os.environ.items():
        with suppress(ValueError):
            if _ADDRESS_VARIABLE.search(name) and "." in (host := urlsplit(value).hostname or ""):
                yield host


def _literals(texts: Iterable[str]) -> list[str]:
    """Patterns for each as it is and as JSON spells it, the longest first."""
    spellings = {spelling for text in texts for spelling in (text, json.dumps(text)[1:-1])}
    return [re.escape(each) for each in sorted(spellings, key=lambda each: (-len(each), each))]
