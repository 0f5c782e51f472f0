"""A small table of text, and its forms for a terminal, a page and a manuscript."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from gricean.output.formats import LATEX_FOOT, latex_head, latex_number, latex_text
from gricean_spec.errors import shorten

_NUMBER = re.compile(r"(-?(?:\d+\.?\d*|inf))(?:e\+?(-?)0*(\d+))?")


@dataclass(frozen=True)
class Maths:
    """A cell that is typeset, where the medium allows."""

    text: str
    latex: str
    mathml: str


class Text(str):
    """A cell that is shown as it is written, though it may look like a number: the label "1e5", or "inf"."""


Cell = str | Maths


def plain(value: Any) -> str:
    """A label or a setting, as it is typed."""
    if isinstance(value, str):
        return Text(value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def brief(value: Any, width: int = 40) -> str:
    text = plain(value)
    return type(text)(shorten(text, width))


def assignments(pairs: Iterable[tuple[str, Any]], width: int = 40) -> str:
    return ", ".join(f"{name}={brief(value, width)}" for name, value in pairs)


def _as_number(cell: str) -> re.Match[str] | None:
    return None if isinstance(cell, Text) else _NUMBER.fullmatch(cell)


def escape(text: object) -> str:
    """Text for HTML. The spans keep a notebook's MathJax from finding the start and end of a formula in it."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(str(text)))


def cell_latex(cell: Cell) -> str:
    if isinstance(cell, Maths):
        return f"${cell.latex}$"
    if _as_number(cell):
        return "$" + latex_number(cell).replace("inf", r"\infty") + "$"
    return latex_text(cell).replace("≈", r"$\approx$").replace("∞", r"$\infty$")


def _html(cell: Cell) -> str:
    if isinstance(cell, Maths):
        return cell.mathml
    if number := _as_number(cell):
        power = f"×10<sup>{number[2]}{number[3]}</sup>" if number[3] else ""
        return (number[1].replace("inf", "∞") + power).replace("-", "−")
    return escape(cell)


@dataclass(frozen=True)
class Listing:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def _numeric(self) -> list[bool]:
        def is_number(cell: Cell) -> bool:
            return isinstance(cell, Maths) or cell in ("", "undefined") or _as_number(cell) is not None

        return [all(is_number(row[i]) for row in self.rows) for i in range(len(self.columns))]

    def text(self) -> str:
        rows = [[cell if isinstance(cell, str) else cell.text for cell in row] for row in (self.columns, *self.rows)]
        rows = [[cell.replace("\n", "\\n") for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["─" * width for width in widths])
        line = "  ".join(f"{{:{'>' if right else '<'}{w}}}" for w, right in zip(widths, self._numeric, strict=True))
        return "\n".join(line.format(*row).rstrip() for row in rows)

    def html(self) -> str:
        sides = [f' style="text-align:{"right" if right else "left"}"' for right in self._numeric]
        head = "".join(f"<th{side}>{escape(name)}</th>" for side, name in zip(sides, self.columns, strict=True))
        body = "".join(
            "<tr>" + "".join(f"<td{side}>{_html(cell)}</td>" for side, cell in zip(sides, row, strict=True)) + "</tr>\n"
            for row in self.rows
        )
        return f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody></table>"

    def latex(self) -> str:
        rows = (" & ".join(map(cell_latex, row)) + " \\\\\n" for row in self.rows)
        sides = "".join("r" if right else "l" for right in self._numeric)
        return latex_head(self.columns, sides) + "".join(rows) + LATEX_FOOT


Part = str | Listing  # a paragraph or a table


def as_text(parts: Sequence[Part]) -> str:
    return "\n\n".join(part if isinstance(part, str) else part.text() for part in parts)


def as_html(parts: Sequence[Part]) -> str:
    return "\n".join(
        "<p>" + escape(part).replace("\n", "<br>") + "</p>"
        if isinstance(part, str)
        else f'<div style="overflow-x:auto">{part.html()}</div>'
        for part in parts
    )


def as_latex(parts: Sequence[Part]) -> str:
    """The tables, with the paragraphs as comments for whoever writes the caption."""
    return "\n".join(
        "\n".join(f"% {line}" for line in part.splitlines()) if isinstance(part, str) else part.latex()
        for part in parts
    )
