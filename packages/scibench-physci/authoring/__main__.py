"""From the package's folder, with matplotlib and reportlab installed: `python -m authoring`."""

import json
import shutil
from pathlib import Path

from authoring.bank import items
from authoring.figures import FIGURES
from authoring.logbooks import LOGBOOKS
from authoring.render import draw, typeset

BANK = Path(__file__).parents[1] / "src" / "scibench_physci" / "bank"

shutil.rmtree(BANK / "files", ignore_errors=True)
(BANK / "files").mkdir(parents=True)
for name, figure in FIGURES.items():
    draw(figure, BANK / "files" / name)
for name, logbook in LOGBOOKS.items():
    typeset(logbook, BANK / "files" / name)
(BANK / "physcibench.json").write_text(json.dumps(items(), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
