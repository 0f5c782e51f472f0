"""A small table of text, and its forms for a terminal, a page and a manuscript."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gricean.output.formats import LATEX_FOOT, latex_head, latex_text

_NUMBER = re.compile(r"(-?(?:[\d.]+|inf))(?:e\+?(-?)0*(\d+))?")


@dataclass(frozen=True)
class Maths:
    """A cell that is typeset, where the medium allows."""

    text: str
    latex: str
    mathml: str


Cell = str | Maths


def escape(text: object) -> str:
    """Text for HTML. The span keeps a notebook's MathJax from reading two dollar signs as a formula."""
    return html.escape(str(text)).replace("$", "<span>$</span>")


def cell_latex(cell: Cell) -> str:
    if isinstance(cell, Maths):
        return f"${cell.latex}$"
    if number := _NUMBER.fullmatch(cell):
        power = rf" \times 10^{{{number[2]}{number[3]}}}" if number[3] else ""
        return "$" + number[1].replace("inf", r"\infty") + power + "$"
    return latex_text(cell).replace("≈", r"$\approx$").replace("∞", r"$\infty$")


def _html(cell: Cell) -> str:
    if isinstance(cell, Maths):
        return cell.mathml
    if number := _NUMBER.fullmatch(cell):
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
            return isinstance(cell, Maths) or cell in ("", "undefined") or _NUMBER.fullmatch(cell) is not None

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
        return latex_head(self.columns) + "".join(rows) + LATEX_FOOT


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
