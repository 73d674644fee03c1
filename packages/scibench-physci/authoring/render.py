"""Figures to PNG and logbooks to PDF, with no dates in them, so that a rebuild changes nothing."""

from matplotlib.figure import Figure
from PIL import Image
from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

_TABLE_STYLE = [
    ("FONT", (0, 0), (-1, 0), "Helvetica-Bold"),
    ("LINEBELOW", (0, 0), (-1, 0), 0.8, colors.black),
    ("ROWBACKGROUNDS", (0, 1), (-1, -1), [colors.white, colors.whitesmoke]),
]


def draw(figure, path):
    canvas = Figure(figsize=(6.4, 4.4), layout="constrained")
    axes = canvas.subplots()
    if figure.style == "sticks":
        axes.vlines(figure.x, 0, figure.y)
        axes.set_ylim(0, 110)
        for x, y in zip(figure.x, figure.y, strict=True):
            if y > 15:
                axes.annotate(x, (x, y), xytext=(-2, 3), textcoords="offset points")
    else:
        axes.plot(figure.x, figure.y, "o--" if figure.style == "points" else "-")
        axes.minorticks_on()
        axes.grid(alpha=0.6)
        axes.grid(which="minor", alpha=0.15)
    for label, x, y in zip(figure.point_labels, figure.x, figure.y, strict=False):
        axes.annotate(label, (x, y), xytext=(6, 6), textcoords="offset points", fontsize=13)
    axes.set(xlabel=figure.x_label, ylabel=figure.y_label)
    for set_ticks, ticks in ((axes.set_xticks, figure.x_ticks), (axes.set_yticks, figure.y_ticks)):
        if ticks is not None:
            set_ticks(list(ticks))
    canvas.savefig(path, dpi=120)
    Image.open(path).convert("RGB").quantize(32).save(path, optimize=True)


def typeset(logbook, path):
    styles = getSampleStyleSheet()
    story = [Paragraph(logbook.title, styles["Title"])]
    story.append(Paragraph("A generated sample document. Its measurements are simulated.", styles["Italic"]))
    for heading, *blocks in logbook.sections:
        story.append(Paragraph(heading, styles["Heading2"]))
        for block in blocks:
            is_text = isinstance(block, str)
            story.append(
                Paragraph(block, styles["BodyText"])
                if is_text
                else Table(block, style=_TABLE_STYLE, repeatRows=1, hAlign="LEFT")
            )
            story.append(Spacer(0, 6))
    SimpleDocTemplate(str(path), pagesize=A4, title=logbook.title, author="scibench", invariant=True).build(story)
