"""Plain values as a terminal table, CSV, JSON or LaTeX. A user's text stays text in each."""

import json
import math
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any

from gricean.output.streams import printable
from gricean_spec import Instance, Table
from gricean_spec.notation.writing import write
from gricean_spec.numerals import as_float, as_rational, parse_rational, rational_text


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    latex = "latex"


_LATEX = {mark: "\\" + mark for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after \\ it would open an optional argument
    "*": "{*}",
    "\n": " ",
}


def latex_text(text: object) -> str:
    return printable(str(text)).translate(str.maketrans(_LATEX))


def latex_number(text: str) -> str:
    """1e-07 with its power of ten written out."""
    return re.sub(r"e\+?(-?)0*(\d+)$", r" \\times 10^{\1\2}", text)


def csv_field(value: object) -> str:
    """One field. Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""
    text = "" if value is None else str(value)
    if isinstance(value, str) and re.match(r"\s*[-=+@]|[\t\r]", text) and parse_rational(text) is None:
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def json_value(value: Any) -> Any:
    """A setting as JSON holds it: a number where a float is exact, and otherwise text in the notation."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Table):
        return write(value.node)
    if isinstance(value, float) and math.isinf(value):
        return "-log(0)" if value > 0 else "log(0)"
    if (number := as_rational(value)) is not None:
        if number.denominator == 1 and abs(number) <= 2**53:
            return number.numerator
        return as_float(number) or rational_text(number)
    if hasattr(value, "to_dict"):
        value = value.to_dict("index") if value.ndim == 2 else value.to_dict()
    if isinstance(value, Mapping):
        return {str(json_value(key)): json_value(item) for key, item in value.items()}
    return [json_value(item) for item in value] if isinstance(value, Iterable) else str(value)


def setting_text(value: Any) -> str:
    """A setting as --set takes it."""
    plain = json_value(value)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def json_settings(model: Instance) -> dict[str, Any]:
    return {name: json_value(value) for name, value in model.settings.items() if value is not None}


def print_json(content: Any) -> None:
    print(json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False))


def latex_head(columns: Sequence[str], sides: str | None = None) -> str:
    """`sides` has l or r for each column. By default all are on the left."""
    heading = " & ".join(map(latex_text, columns))
    return f"\\begin{{tabular}}{{{sides or 'l' * len(columns)}}}\n\\hline\n{heading} \\\\\n\\hline\n"


LATEX_FOOT = "\\hline\n\\end{tabular}\n"


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], format: Format, title: str | None = None) -> None:
    """A table of plain values. None is an empty cell."""
    if format is Format.json:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    elif format is Format.csv:
        sys.stdout.writelines(",".join(map(csv_field, row)) + "\n" for row in (columns, *rows))
    elif format is Format.latex:
        lines = (" & ".join(latex_text("" if cell is None else cell) for cell in row) + " \\\\\n" for row in rows)
        sys.stdout.writelines([latex_head(columns), *lines, LATEX_FOOT])
    else:
        _print_terminal(columns, rows, title)


def _print_terminal(columns: Sequence[str], rows: Iterable[Sequence[Any]], title: str | None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    texts = [["" if cell is None else printable(str(cell)) for cell in row] for row in rows]
    width = shutil.get_terminal_size().columns
    for i, column in enumerate(columns):
        # Names stay whole if there is room, and sentences wrap.
        are_names = all(" " not in row[i] and len(row[i]) < width / 2 for row in texts)
        table.add_column(printable(column), overflow="fold", no_wrap=are_names and i == 0)
    for row in texts:
        table.add_row(*row)
    # In a pipe nothing is folded, so that each row can be searched as one line.
    console = Console(markup=False, emoji=False, highlight=False, width=width if sys.stdout.isatty() else 1_000_000)
    with console.capture() as capture:
        if title:
            console.print(printable(title), style="bold")
        console.print(table)
    sys.stdout.writelines(line.rstrip() + "\n" for line in capture.get().splitlines())
