"""Whether a long table has a row for each trial or a column of counts. One that could be either is refused."""

import re
from collections.abc import Collection, Iterator, Sequence
from shlex import quote
from typing import Any

from gricean.files import Sheet
from gricean.files.sheets import is_missing, is_numeral
from gricean.fitting.data.sources import Records, model_names
from gricean.fitting.numerics.arrays import Array
from gricean_spec import BadInput, Instance
from gricean_spec.errors import shorten
from gricean_spec.numerals import parse_rational
from gricean_spec.spelling import fold

# What R, dplyr, data.table, pandas, Polars, SQL and pivot tables call the counts that they make, or their shares.
_COUNT_NAME = re.compile(r"nn?|0|len|freq(uency)?|counts|count(\(|_of_).*|prop(ortion)?|percent(age)?")
_EITHER = "if it holds counts, say --count {}. If each row is one trial, say --count none (in Python, count=False)."
_FEW = 3  # Among more trials than this, two would be alike.


def count_column(records: Records, model: Instance, given: Collection[int], answer: Collection[int]) -> int | None:
    """None if each row is one trial. `given` are the columns of the situation, and `answer` those of the outcomes."""
    sheet = records.sheet
    if records.count is not None:
        return sheet.require(records.count) if records.count else None
    if "count" not in model_names(model) and (column := sheet.column("count")) is not None:
        return column
    spare = [i for i in range(len(sheet.header)) if i not in given and i not in answer]
    numeric = [i for i in spare if has_numbers(sheet, i)]
    named = [i for i in numeric if _COUNT_NAME.fullmatch(fold(sheet.header[i]))]
    measures = [i for i in numeric if not _is_serial(sheet, i)]
    if not first_repeat(sheet, [*given, *answer]):
        # In "k out of n", n is the same throughout a situation.
        situations = _combinations(sheet, given)
        varying = [i for i in measures if _combinations(sheet, [*given, i]) > situations]
        if situations == len(sheet):
            varying = [i for i in measures if i not in named]
        likely = [i for i in named if i in varying or not varying]
        suspects = likely or (varying if named else measures if len(sheet) > _FEW else [])
    else:
        by_group = list(_counts_by_group(sheet, given, answer, spare, measures))
        likely = [i for i in named if i in by_group]
        suspects = likely or by_group or [i for i in named if _variety(sheet, i) > 1]
    if len(whole := [i for i in likely if all(map(_is_whole, sheet.cells(i)))]) == 1:
        return whole[0]
    if suspects:
        title = sheet.header[suspects[0]]
        raise BadInput(
            f"{sheet.name} has no column count, and its column {shorten(title or suspects[0] + 1)} may hold counts",
            _EITHER.format(quote(title) if title else "with a name that you give it"),
        )
    return None


def _counts_by_group(
    sheet: Sheet, given: Collection[int], answer: Collection[int], spare: Sequence[int], measures: Sequence[int]
) -> Iterator[int]:
    """The columns that may count answers within groups, such as participants or conditions that the model lacks.

    The sign of such a table is that groups have several answers to one situation, and yet never the same one twice.
    """
    groups = [i for i in spare if 2 * len(set(sheet.cells(i))) <= len(sheet)] if measures else []
    for column in measures:
        situation = [*given, *(i for i in groups if i != column)]
        further_answers = len(sheet) - _combinations(sheet, situation)
        if further_answers > max(_FEW, len(sheet) / 4) and not first_repeat(sheet, [*situation, *answer]):
            yield column


def refuse_counts_as_setting(records: Records, name: str, column: int, others: Collection[int]) -> None:
    """dplyr calls its counts n, and so may a model call a setting. `others` are the model's other columns."""
    sheet = records.sheet
    if records.count is None and len(sheet) > 2 and sheet.column("count") is None:
        # An experiment has many trials at each value of a setting, while counts differ from cell to cell.
        is_suspect = _COUNT_NAME.fullmatch(fold(name)) and 2 * _variety(sheet, column) > len(sheet)
        if is_suspect and not first_repeat(sheet, others):
            title = sheet.header[column]
            message = f"the column {title} of {sheet.name} could be the setting {name}, or counts"
            raise BadInput(message, _EITHER.format(quote(title)))


def has_numbers(sheet: Sheet, column: int) -> bool:
    filled = [text for text in set(sheet.cells(column)) if not is_missing(text)]
    return bool(filled) and all(map(is_numeral, filled))


def first_repeat(sheet: Sheet, columns: Collection[int], codes: Array | None = None) -> tuple[int, int] | None:
    """A row that is like an earlier one in these columns and in its code, and that earlier one."""
    first: dict[tuple[Any, ...], int] = {}
    for row, cells in enumerate(sheet.rows):
        key = (None if codes is None else codes[row], *(cells[i].casefold() for i in columns))
        if (earlier := first.setdefault(key, row)) != row:
            return row, earlier
    return None


def _combinations(sheet: Sheet, columns: Collection[int]) -> int:
    return len(set(zip(*map(sheet.cells, columns), strict=True))) or 1


def _variety(sheet: Sheet, column: int) -> int:
    """How many different numbers it has."""
    return len({parse_rational(text.replace(",", ".")) for text in set(sheet.cells(column))} - {None})


def _is_whole(text: str) -> bool:
    return re.fullmatch(r"\d+([.,]0*)?", text) is not None


def _is_serial(sheet: Sheet, column: int) -> bool:
    """Whether it only numbers the rows."""
    runs = (all(row[column] == str(i) for i, row in enumerate(sheet.rows, start)) for start in (0, 1))
    return sheet.is_row_numbers(column) or any(runs)
