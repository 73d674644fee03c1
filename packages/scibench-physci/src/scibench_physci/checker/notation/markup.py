"""Markdown, LaTeX and Unicode to one plain notation, remembering what was boxed or bold."""

import html
import re
import unicodedata
from dataclasses import dataclass

from scibench_physci.checker.notation.latex import BOLD_CLOSE, BOLD_OPEN, BOX_CLOSE, BOX_OPEN, from_latex

_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "₀₁₂₃₄₅₆₇₈₉ₐₑₒₓₕₖₗₘₙₚₛₜ"
_LOOKALIKES = str.maketrans(
    dict.fromkeys("−–‐‑‒", "-")
    | dict.fromkeys("⋅∙", "·")
    | dict.fromkeys("’′", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("⁄∕÷", "/")
    | dict.fromkeys("≃≅∼", "≈")
    | {"∗": "*", "✕": "×", "∆": "Δ", "∴": "⇒", "⟹": "⇒", "\t": " ", "。": ". "}
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe0f\ufeff\ue000-\ue003]")
_BULLET = re.compile(r"^ *[-*•+] +", re.MULTILINE)
_BULLET_BEFORE_WORD = re.compile(_BULLET.pattern + r"(?![\d.])", re.MULTILINE)
_LIST_NUMBER = re.compile(r"^[ #*]*?\b\d{1,2}[.)] +(?=\S)", re.MULTILINE)
_MARKS = re.compile(f"([{BOX_OPEN}{BOX_CLOSE}{BOLD_OPEN}{BOLD_CLOSE}])")

_Rewrites = list[tuple[re.Pattern[str], str]]
_BEFORE_LATEX: _Rewrites = [
    (re.compile(r"^ *(```\w*|#{1,6} |>+ (?=[A-Za-z*])|[-=_*]{3,} *$)", re.MULTILINE), ""),
    (re.compile(r"<(answer|final_answer)>", re.IGNORECASE), f" {BOX_OPEN}"),
    (re.compile(r"</(answer|final_answer)>", re.IGNORECASE), f"{BOX_CLOSE} "),
    (re.compile(r"<sup>([^<]{1,20})</sup>"), r"^{\1}"),
    (re.compile(r"<sub>([^<]{1,20})</sub>"), r"_{\1}"),
    (re.compile(r"(?<![\w)])\*{2,3}(?=\S)(.{1,300}?)(?<=\S)\*{2,3}(?:(?<=:\*\*)|(?![\w(]))"),
     rf"{BOLD_OPEN}\1{BOLD_CLOSE}"),
    (re.compile(r"(?<![\w)*])\*(?=\w)([^*\n]{1,100})(?<=\S)\*(?![\w(*])"), r"\1"),
    (re.compile(r"\*\*"), "^"),
    (re.compile(r"\$\$"), " "),
    (re.compile(r"\$"), "{}"),  # an empty group still ends a command: $\mu$T
    (re.compile(r"`|&(?= *[=\\])|~~[^~\n]{1,200}~~"), ""),
    (re.compile(r"(?<![^\s=(])—(?=\d)"), "-"),
    (re.compile(r" ?— ?"), "; "),
    (re.compile(r"~"), " "),  # a LaTeX space, or "about": neither changes a value
]  # fmt: skip
_AFTER_LATEX: _Rewrites = [
    (re.compile(r" {2,}"), " "),
    (re.compile(r"\+/?-(?= ?\d)"), "±"),
    (re.compile(r"=>"), "⇒"),
    (re.compile(r"-+>"), "→"),
    (re.compile(r"!="), "≠"),
    (re.compile(r"<="), "≤"),
    (re.compile(r">="), "≥"),
    (re.compile(r"\^°"), "°"),
]


@dataclass(frozen=True)
class Prose:
    text: str
    boxes: tuple[range, ...]
    bold: tuple[range, ...]


def read_prose(source: str) -> Prose:
    text = _without_list_marks(_plain_characters(source))
    text = _rewrite(from_latex(_rewrite(text, _BEFORE_LATEX)), _AFTER_LATEX)
    return _with_spans(text.strip())


def plain(source: str) -> str:
    return read_prose(source).text.strip()


def _plain_characters(text: str) -> str:
    text = re.sub(r"&#?\w{2,8};", lambda entity: html.unescape(entity[0]), re.sub(r"\r\n?", "\n", text))
    if not text.isascii():
        # Compatibility folding alone would turn 10² into 102.
        text = re.sub(f"[{_RAISED}]+", r"^{\g<0>}", _INVISIBLE.sub("", text))
        text = re.sub(f"[{_LOWERED}]+", r"_{\g<0>}", text)
        text = re.sub("[¼-¾⅐-⅞]", r"(\g<0>)", re.sub("[º˚]", "°", text))
        text = unicodedata.normalize("NFKC", text)
    return text.translate(_LOOKALIKES)


def _without_list_marks(text: str) -> str:
    """One `- 3` may be minus three and one `8. So` the answer; several in a row are a list."""
    text = re.sub(" {9,}", " ", text)
    if len(_LIST_NUMBER.findall(text)) > 1:
        text = _LIST_NUMBER.sub(lambda mark: "*" * mark[0].count("*"), text)
    return (_BULLET if len(_BULLET.findall(text)) > 1 else _BULLET_BEFORE_WORD).sub("", text)


def _rewrite(text: str, rewrites: _Rewrites) -> str:
    for pattern, replacement in rewrites:
        text = pattern.sub(replacement, text)
    return text


def _with_spans(marked: str) -> Prose:
    text = ""
    opened: dict[str, int] = {}
    spans: dict[str, list[range]] = {BOX_OPEN: [], BOLD_OPEN: []}
    for piece in _MARKS.split(marked):
        if piece in spans:
            opened[piece] = len(text)
        elif opener := {BOX_CLOSE: BOX_OPEN, BOLD_CLOSE: BOLD_OPEN}.get(piece):
            if opener in opened:
                spans[opener].append(range(opened.pop(opener), len(text)))
        else:
            text += piece.lstrip(" ") if text.endswith(" ") else piece
    return Prose(text, tuple(spans[BOX_OPEN]), tuple(spans[BOLD_OPEN]))
