"""The bound on work. It counts steps, not seconds, so a verdict is the same on any machine and thread."""


class TooMuchWorkError(Exception):
    """The text is longer or more deeply nested than any real answer."""


class Budget:
    def __init__(self, steps: int) -> None:
        self._left = steps

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise TooMuchWorkError
