"""Tables for the terminal, in which text from tasks and agents stays text."""

import re
from collections.abc import Iterable, Sequence

_STYLES = {"pass": "green", "ready": "green", "fail": "red", "error": "yellow", "skipped": "dim"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_UNLIMITED_WIDTH = 10_000


def money(usd: float | None) -> str:
    if usd is None:
        return "unknown"
    return f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:.2f}"


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns that are empty throughout are left out. In a pipe, no line is wrapped."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [["" if cell is None else _CONTROL.sub(" ", str(cell)).strip() for cell in row] for row in rows]
    used = [column for column in range(len(headers)) if any(row[column] for row in cells)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in used:
        longest_word = max(
            len(word) for text in (headers[column], *(row[column] for row in cells)) for word in text.split()
        )
        table.add_column(Text(headers[column]), overflow="fold", min_width=min(longest_word, 24))
    for row in cells:
        table.add_row(*(Text(row[column], style=_STYLES.get(row[column], "")) for column in used))
    console = Console()
    if console.is_terminal:
        console.print(table, "", crop=False)
        return
    console.width = _UNLIMITED_WIDTH
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), end="\n\n")
