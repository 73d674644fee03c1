"""A position in a text, shared by the parsers that read it."""

import re

from scibench_physci.checker.budget import Budget

_MAX_STEPS = 60_000  # a number with a unit takes about 50


class Cursor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self._budget = Budget(_MAX_STEPS)

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self._budget.spend()
        return pattern.match(self.text, self.position)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := self.peek(pattern):
            self.position = found.end()
        return found

    def seek(self, pattern: re.Pattern[str]) -> bool:
        """Move to the start of the next match, if there is one."""
        self._budget.spend()
        if found := pattern.search(self.text, self.position):
            self.position = found.start()
        return found is not None

    def behind(self, position: int, length: int = 30) -> str:
        return self.text[max(0, position - length) : position]
