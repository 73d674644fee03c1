"""Finds the solver in a reply, and in the places where users of the published harness keep theirs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from scibench_core import InputError, Run, Submission, Submitted, code_blocks, read_text, safe_name

SOLVER = "solver.py"
_MAX_BYTES = 16 * 2**20
_ENTRY_POINT = re.compile(r"^def solve(_case)?\s*\(", re.MULTILINE)


def solver_code(submission: Submission) -> bytes:
    """The file if there is one; else the last block that defines `solve`, since drafts come first; else the first."""
    if SOLVER in submission.files:
        return submission.files[SOLVER]
    text = submission.text.rpartition("</think>")[2].lstrip("\ufeff")
    blocks = [block.code for block in code_blocks(text)]
    complete = list(filter(_ENTRY_POINT.search, blocks))
    bare = [text] if _ENTRY_POINT.search(text) else []  # its fences, if any, are inside its strings
    return (complete[-1:] or bare or blocks or [text])[0].encode()


def from_file(path: Path) -> Submission:
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {_MAX_BYTES // 2**20} MiB for a solver.")
    try:
        return Submission(files={SOLVER: read_text(path).encode()})
    except InputError:  # Python itself honours a declared encoding, and judges the rest
        return Submission(files={SOLVER: path.read_bytes()})


def from_folder(folder: Path, ids: Sequence[str], library: str, agent: str | None) -> Iterator[Submitted]:
    """`<id>/solver.py`, directly or as in a results tree under `<agent>/` or `<agent>/<library>/`."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder.")
    own = folder.resolve()
    places = [(agent or (own.parent.name if own.name == library else own.name), folder)]
    for each in sorted(filter(Path.is_dir, folder.iterdir())):
        name = places[0][0] if each.name == library else unquote(each.name)
        places += [(name, each), (name, each / library)]
    by_folder = {safe_name(task_id): task_id for task_id in ids}
    for name, place in places:
        for path in sorted(place.glob(f"*/{SOLVER}")):
            if task_id := by_folder.get(path.parent.name):
                yield Submitted(task_id=task_id, agent=name, submission=from_file(path))


def from_output(output: Path, ids: Sequence[str], library: str, agent: str) -> Iterator[Submitted]:
    """The solvers of an earlier run. One that is unchanged keeps its stored result."""
    stored: dict[str, Submission | None] = {}
    with suppress(InputError):  # the published harness's folder, or one made by hand
        run = Run(output)
        mine = [each for each in run.results() if (each.agent, each.variant, each.seed) == (agent, library, 0)]
        stored = {each.task_id: run.submission(each) for each in mine}
    for each in from_folder(output / safe_name(agent), ids, library, agent):
        before = stored.get(each.task_id)
        unchanged = before and solver_code(before) == solver_code(each.submission)
        yield each.model_copy(update={"submission": before}) if unchanged else each
