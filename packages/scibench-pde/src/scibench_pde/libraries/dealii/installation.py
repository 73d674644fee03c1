"""deal.II on the machine that executes, and the precompiled header beside it."""

import os
import re
import subprocess
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import click
import filelock

from scibench_core import Runtime, cache_folder, digest, write_file
from scibench_pde.libraries.dealii.toolchain import Toolchain, configuring
from scibench_pde.resources import resource

TOOLCHAIN_VARIABLE, HEADER_VARIABLE = "SCIBENCH_DEALII_TOOLCHAIN", "SCIBENCH_DEALII_HEADER"
_SYSTEM = tuple(map(Path, ("/usr", "/bin", "/lib", "/lib64")))
"""Any sandbox can read these."""


@cache
def toolchain(named: str | None = None) -> Toolchain:
    with tempfile.TemporaryDirectory() as folder:
        # The user's flags would make targets differ between two shells.
        environment = {name: value for name, value in os.environ.items() if not name.endswith("FLAGS")}
        try:
            ran = subprocess.run(configuring(named or ""), cwd=folder, env=environment, capture_output=True, text=True)
        except OSError as error:  # no shell, as on Windows
            ran = subprocess.CompletedProcess([], 127, "", str(error))
    return Toolchain.read(named or "This machine", ran.returncode == 0, ran.stdout, ran.stderr)


@cache
def located(named: str | None = None) -> Runtime:
    tools = toolchain(named)
    environment = {TOOLCHAIN_VARIABLE: tools.model_dump_json(), "DEAL_II_DIR": str(tools.prefix)}
    environment |= {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    return Runtime(
        name="dealii",
        paths=_folders(tools),
        search_path=_outside({Path(tools.compile[0]).parent}),
        environment=environment,
    )


def with_header(named: str | None = None) -> Runtime:
    """The locator of the sandboxes that compile."""
    runtime, folder = located(named), _header(toolchain(named))
    if not folder:
        return runtime
    environment = runtime.environment | {HEADER_VARIABLE: str(folder / "common.h")}
    return runtime.model_copy(update={"paths": (*runtime.paths, folder), "environment": environment})


def header_folder(tools: Toolchain) -> Path:
    return cache_folder() / "runtimes" / f"dealii-{digest(tools.identity, resource('dealii/common.h'))[:8]}"


def _folders(tools: Toolchain) -> tuple[Path, ...]:
    """Wherever its headers, its libraries and theirs, and its compiler are."""
    paths = [Path(path) for word in (*tools.compile[1:], *tools.link[1:]) for path in _paths_in(word)]
    with suppress(OSError):
        for library in [path for path in paths if path.name.lower().startswith("libdeal")]:
            listed = subprocess.run(["ldd", library], capture_output=True, text=True, check=False).stdout
            paths += map(Path, re.findall(r"=> (/.*) \(0x", listed))
    paths += [path.resolve() for path in paths]
    folders = {path if path.is_dir() else path.parent for path in paths if path.exists()}
    compiler = Path(tools.compile[0])
    return _outside({*folders, tools.prefix, compiler.parent, compiler.resolve().parent.parent})


def _paths_in(word: str) -> list[str]:
    return re.findall(r"(?:^|^-[IL]|[,:])(/[^,:]+)", word)


def _outside(folders: set[Path]) -> tuple[Path, ...]:
    """Those that a sandbox lacks. It never gets the whole of the user's home."""
    kept = {
        each for each in folders if not (Path.home().is_relative_to(each) or any(map(each.is_relative_to, _SYSTEM)))
    }
    return tuple(sorted(each for each in kept if not kept.intersection(each.parents)))


@cache
def _header(tools: Toolchain) -> Path | None:
    """Checked once by each process, and made again if it is damaged. Without it, compiling is only slower."""
    folder = header_folder(tools)
    header, compiled, stamp = folder / "common.h", folder / "common.h.gch", folder / "checksum"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{folder}.lock"):
            with suppress(OSError):
                if stamp.read_bytes() == _checksum(header, compiled):
                    return folder
            click.echo(f"Precompiling deal.II's headers in {folder}. This happens once, in about a minute.", err=True)
            write_file(header, resource("dealii/common.h"))
            draft = folder / "draft"
            try:
                subprocess.run(
                    [*tools.compile, "-x", "c++-header", header, "-o", draft], capture_output=True, check=True
                )
                draft.replace(compiled)
            finally:
                draft.unlink(missing_ok=True)
            write_file(stamp, _checksum(header, compiled))
            return folder
    except (OSError, subprocess.CalledProcessError):
        click.echo(f"Could not precompile deal.II's headers in {folder}, so each solver compiles slowly.", err=True)
        return None


def _checksum(*paths: Path) -> bytes:
    checksum = 0
    for path in paths:
        with path.open("rb") as file:
            while chunk := file.read(2**20):
                checksum = zlib.crc32(chunk, checksum)
    return str(checksum).encode()
