"""File access inside a folder that untrusted code has had its way with."""

import os
import shutil
import stat
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scibench_core.errors import SandboxFileError
from scibench_core.values import relative_name


@contextmanager
def _parent(folder: Path, name: str, *, create: bool) -> Iterator[tuple[int, str]]:
    """The open folder that holds `name`, reached through no link, and the last part of the name."""
    *parents, last = relative_name(name).split("/")
    flags = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
    opened = [os.open(folder, flags)]
    try:
        for part in parents:
            if create:
                with suppress(FileExistsError):
                    os.mkdir(part, dir_fd=opened[-1])
            opened.append(os.open(part, flags, dir_fd=opened[-1]))
        yield opened[-1], last
    finally:
        for descriptor in opened:
            os.close(descriptor)


def write_inside(folder: Path, name: str, content: bytes) -> None:
    with _parent(folder, name, create=True) as (parent, last):
        with suppress(FileNotFoundError):
            os.unlink(last, dir_fd=parent)
        with open(os.open(last, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755, dir_fd=parent), "wb") as file:
            file.write(content)


def read_inside(folder: Path, name: str, max_bytes: int) -> bytes:
    try:
        with _parent(folder, name, create=False) as (parent, last):
            found = os.stat(last, dir_fd=parent, follow_symlinks=False)
            if not stat.S_ISREG(found.st_mode):
                raise SandboxFileError(f"{name} is not a plain file.")
            if found.st_size > max_bytes:
                raise SandboxFileError(f"{name} is larger than the limit of {max_bytes} bytes.")
            with open(os.open(last, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent), "rb") as file:
                return file.read(found.st_size)
    except FileNotFoundError:
        raise SandboxFileError(f"{name} was not written.") from None
    except (NotADirectoryError, PermissionError) as error:
        raise SandboxFileError(f"{name} cannot be read: {error.strerror}.") from None


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # folders made unreadable, or nested thousands deep
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], capture_output=True, check=False)
