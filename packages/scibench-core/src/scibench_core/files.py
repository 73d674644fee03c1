"""Where files go, and how they get there whole."""

import os
import threading
from pathlib import Path
from urllib.parse import quote

import platformdirs

from scibench_core.values import digest

_MAX_NAME_CHARS = 120


def cache_folder() -> Path:
    """The user's cache: SCIBENCH_CACHE, or the platform's usual place. It may not exist yet."""
    named = os.environ.get("SCIBENCH_CACHE")
    return Path(named).expanduser().resolve() if named else platformdirs.user_cache_path("scibench")


def safe_name(text: str) -> str:
    """One harmless path component for any text, such as a task id. Different texts get different names."""
    name = quote(text, safe="+")
    if name.startswith("."):
        name = "%2E" + name[1:]
    return name if 0 < len(name) <= _MAX_NAME_CHARS else f"{name[:80]}~{digest(text)[:16]}"


def write_file(path: Path, content: bytes | str) -> None:
    """Replace the file in one step, so that an interruption leaves the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
