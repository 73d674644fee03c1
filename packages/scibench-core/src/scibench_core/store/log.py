"""An append-only file of JSON lines, which survives being cut off in the middle of one."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from scibench_core.errors import InputError
from scibench_core.reading import explain

Line = TypeVar("Line", bound=BaseModel)


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()

    def read(self, model: type[Line]) -> Iterator[Line]:
        """Every whole line. A last line with no line feed was torn, and never counted as written."""
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                try:
                    if line.endswith(b"\n") and line.strip():
                        yield model.model_validate_json(line)
                except ValidationError as error:
                    raise InputError(
                        f"{self.path}, line {number}: damaged ({explain(error)}). Delete that line to go on."
                    ) from error

    def append(self, *lines: BaseModel) -> None:
        content = "".join(line.model_dump_json() + "\n" for line in lines).encode()
        with self._lock, self.path.open("a+b") as file:
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    file.seek(0)
                    file.truncate(file.read().rfind(b"\n") + 1)
            file.write(content)
