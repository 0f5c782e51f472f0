"""CSV as R, pandas and spreadsheets write it: finds the separator and the header."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from gricean.files.sheets import FILE_CELLS, TRUTH, Sheet, is_numeral
from gricean_spec import limits
from gricean_spec.errors import BadInput, shorten
from gricean_spec.spelling import fold

Row = Sequence[str]

_SAMPLE = 60  # rows that decide the separator and hold the header
_NO_SEPARATOR = "\0"
_NO_NAME = re.compile(r"Unnamed: [0-9]+|\.\.\.[0-9]+")  # what pandas and readr call a column that had none
_LINE = re.compile(r".*\n|.+")  # str.splitlines would also break at characters that a label may hold.
_WRITE_TABLE = re.compile(r'".*"\n".*[^"\s]\n?')  # R quotes the names of columns and of rows, and no value.
_DECORATION = re.compile(r"```\w*|sep=.", re.DOTALL)


def parse_delimited(text: str, name: str, names: Collection[str] = ()) -> Sheet:
    """`names` are column names that the caller hopes for. They help to tell the header from a title."""
    marks = text.count("\n") + max(map(text.count, ",;\t"))
    limits.require(marks, FILE_CELLS, f"cells in {name}", "split the file, or list only the cells that are not 0.")
    source = _LINE.findall(text)
    source = ["\n" if len(line) < 20 and _DECORATION.fullmatch(line.strip('\n"')) else line for line in source]
    separator = _separator(source)
    numbered = list(_rows(source, separator, name))
    if not numbered:
        raise BadInput(f"{name} is empty", "check the step that writes it.")
    lines, rows = [line for line, _ in numbered], [row for _, row in numbered]
    is_from_r = _WRITE_TABLE.fullmatch("".join(source[:2])) and _lacks_corner(rows[0], rows[1:])
    start = 0 if is_from_r else _header_row(rows[:_SAMPLE], lines, {fold(wanted) for wanted in names})
    header = ["" if _NO_NAME.fullmatch(title) else title for title in rows[start]]
    header_line, rows, lines = lines[start], rows[start + 1 :], lines[start + 1 :]
    if _lacks_corner(header, rows):
        header.insert(0, "")
    return _rectangular(Sheet(name, header, rows, lines, separator, header_line))


def _rows(source: list[str], separator: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line on which it starts."""
    lines = map(str.strip, source) if separator == " " else source
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if any(cells := list(map(str.strip, row))):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        hint = "a quoted cell ends with a quote, just before the separator; a quote inside it is written twice."
        raise BadInput(f"{name}, line {line}: not valid CSV ({error})", hint) from None


def _separator(source: list[str]) -> str:
    """The one that splits most rows alike. A comma loses ties, since it is also a decimal mark."""
    best, most = _NO_SEPARATOR, 0
    for separator in ("\t", ";", ",", " "):
        rows: list[list[str]] = []
        with suppress(BadInput):  # The rows before a fault still count.
            rows.extend(row for _, row in islice(_rows(source, separator, ""), _SAMPLE))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        alike = max(widths.values(), default=0)
        if separator == " ":  # Spaces are also in labels and titles.
            has_values = alike and any(is_numeral(cell) or cell in ("TRUE", "FALSE") for cell in rows[-1])
            is_table = has_values or '" "' in "".join(source[:_SAMPLE])
            alike = alike if is_table and alike > 2 * most else 0
        if alike > most and (2 * widths.total() >= len(rows) or len(rows[-1]) > 1):
            best, most = separator, alike
    return best


def _extent(row: Row) -> int:
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def _lacks_corner(header: Row, rows: Sequence[Row]) -> bool:
    """R's write.table gives the column of row names no header field."""
    longer = bool(rows) and all(len(row) == len(header) + 1 for row in rows)
    return longer and any(row[-1] for row in rows) and len({row[0] for row in rows}) == len(rows)


def _header_row(rows: Sequence[Row], lines: Sequence[int], names: set[str]) -> int:
    """The first row that is not a title, a note about the export, or a row of group names."""
    extents = Counter(map(_extent, rows[len(rows) // 2 :]))
    width = max(extents, key=lambda extent: (extents[extent], extent))

    def known(i: int) -> int:
        return len(names & set(map(fold, rows[i]))) if len(rows[i]) < 1000 else int(fold(rows[i][0]) in names)

    def has_numbers(i: int) -> bool:
        return any(map(is_numeral, rows[i]))

    def is_data(i: int) -> bool:
        if all(cell.lower() in TRUTH for cell in rows[i][1:]):  # "true" may also head a column of a lexicon.
            return len(rows[i]) > 1 and fold(rows[i][0]) not in names
        return has_numbers(i) and not known(i)

    def is_full(i: int) -> bool:
        row = rows[i]
        first = next(position for position, cell in enumerate(row) if cell)
        is_title = _extent(row) == 1 and len(rows[-1]) > 1
        return not is_title and _extent(row) >= width and all(row[first:width])

    def is_header_after_gap(j: int, i: int) -> bool:
        is_words = not has_numbers(j) and all(map(has_numbers, range(j + 1, len(rows))))
        is_after_gap = lines[j] > lines[j - 1] + 1 and j + 1 < len(rows)
        return is_after_gap and is_full(j) and (known(j) > known(i) or (is_words and known(j) == known(i) == 0))

    for i, row in enumerate(rows[:-1]):
        if row[0].startswith("# ") and not is_full(i):
            continue
        if known(i) > 1:
            return i
        if any(
            is_header_after_gap(j, i) and (known(j) > 1 or not _has_data(rows[i:j], width))
            for j in range(i + 1, min(i + 12, len(rows)))
        ):
            continue
        if is_full(i) and not (known(i + 1) > 1 and not has_numbers(i) and not has_numbers(i + 1)):
            return i
        lacks_one_name = _lacks_corner(row, rows[i + 1 :]) or (
            len(row) >= width > 2 and sum(map(bool, row)) == width - 1
        )
        if lacks_one_name and is_data(i + 1):
            return i
        if _extent(row) > 2 and has_numbers(i):
            break  # Data must never be skipped as a title.
    return next((i for i in range(len(rows)) if known(i) > 1), 0)


def _has_data(rows: Sequence[Row], width: int) -> bool:
    return any(_extent(row) >= width and is_numeral(row[width - 1]) for row in rows)


def _rectangular(sheet: Sheet) -> Sheet:
    """Without the columns that are empty throughout. A row of another length is an error."""
    header, width = sheet.header, _extent(sheet.header)
    for i, row in enumerate(sheet.rows):
        if len(row) < width or (len(row) > len(header) and any(row[len(header) :])):
            hint = "put quotes around a cell that holds the separator, such as a number with a decimal comma."
            raise BadInput(
                f"{sheet.place(i)} has {len(row)} cells, and the header on line {sheet.header_line} has {len(header)}: "
                + shorten(repr(sheet.separator.join(row))),
                hint if len(row) > width else "complete the line, or remove it if it is no part of the table.",
            )
    kept = [i for i, title in enumerate(header) if title or any(len(row) > i and row[i] for row in sheet.rows)]
    if len(kept) == len(header) and all(len(row) == len(header) for row in sheet.rows):
        return sheet
    rows = [[row[i] if i < len(row) else "" for i in kept] for row in sheet.rows]
    return Sheet(sheet.name, [header[i] for i in kept], rows, sheet.lines, sheet.separator, sheet.header_line)
