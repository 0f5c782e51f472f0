"""The answers in a sheet's rows: one answer a row, with or without a count, or a count under each answer."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from gricean.files import Sheet
from gricean.files.sheets import is_missing, may_have_thousands
from gricean.fitting.numerics.arrays import Array
from gricean_spec import BadInput, limits
from gricean_spec.errors import shorten
from gricean_spec.nodes import Dimension
from gricean_spec.spelling import Spellings

MOST_TRIALS = 10**10  # past this, rounding in a double shows in the log likelihood
_UNANSWERED = -1


@dataclass(frozen=True, eq=False)
class Responses:
    """An entry for each answer that a row records."""

    row: Array
    outcome: Array  # among all combinations of the outcomes' labels
    count: Array


def require_trials(trials: float) -> None:
    limits.require(int(trials), MOST_TRIALS, "trials", "check the counts.")


def _counts(sheet: Sheet, columns: Collection[int], may_be_empty: bool = False) -> Array:
    """[row, column]. Pivoting leaves a cell empty for 0; but beside written zeros, that is more likely a slip."""
    texts = {row[i] for row in sheet.rows for i in columns}
    has_integers = any(map(str.isdigit, texts))
    has_zeros = any(re.fullmatch(r"0([.,]0*)?", text) for text in texts)

    def read(text: str) -> int:
        if may_be_empty and is_missing(text):
            if has_zeros:
                raise BadInput("the count is missing", "write a number, or 0, as the other cells do.")
            return 0
        if has_integers and may_have_thousands(text):
            raise BadInput(f"{text} seems to have a thousands separator", "write counts with digits alone.")
        return _count(sheet, text)

    return np.array([sheet.convert(i, read) for i in columns], dtype=float).T


def _count(sheet: Sheet, text: str) -> int:
    number = sheet.number(text)
    if number < 0 or number.denominator != 1:
        raise BadInput(f"{shorten(text)} is not a count", "a count is a whole number, 0 or more; not a proportion.")
    require_trials(int(number))
    return int(number)


def _positions(sheet: Sheet, column: int, axis: Dimension) -> Array:
    """As `Sheet.positions`, but a cell may be empty, or say NA, where a person gave no answer."""
    spellings = Spellings(axis.labels)
    # pandas reads a label such as "null" as missing, and then saves it so. One that it has spared shows in the column.
    at_risk = [i for i, label in enumerate(axis.labels) if isinstance(label, str) and is_missing(label)]
    spared = {spellings.find(text) for text in set(sheet.cells(column)) if is_missing(text)} if at_risk else set()
    lost = [axis.labels[i] for i in at_risk if i not in spared]

    def read(text: str) -> int:
        if not is_missing(text) or spellings.find(text) is not None:
            return sheet.position(text, axis, spellings)
        if lost:
            raise BadInput(
                f"the {axis.name} is missing, or is the label {lost[0]}",
                "pandas reads that label as missing, unless keep_default_na=False. Remove rows with no answer.",
            )
        return _UNANSWERED

    return np.array(sheet.convert(column, read), dtype=np.intp)


def long_responses(sheet: Sheet, outcomes: Mapping[int, Dimension], counted: int | None) -> Responses:
    """`outcomes` has the axis of each column. A row in which all of them are missing gives no entry."""
    positions = np.array([_positions(sheet, column, axis) for column, axis in outcomes.items()])
    rows = np.flatnonzero((positions != _UNANSWERED).any(axis=0))
    positions = positions[:, rows]
    if len(gaps := np.argwhere(positions.T == _UNANSWERED)):
        place = sheet.place(int(rows[gaps[0, 0]]), list(outcomes)[gaps[0, 1]])
        raise BadInput(f"{place}: part of the answer is missing", "complete the row, or remove it.")
    counts = np.ones(len(rows)) if counted is None else _counts(rows_of(sheet, rows), [counted])[:, 0]
    return Responses(rows, np.ravel_multi_index(tuple(positions), tuple(map(len, outcomes.values()))), counts)


def wide_responses(sheet: Sheet, columns: Mapping[int, int]) -> Responses:
    """`columns` has the column of each outcome. A row with no number in any of them gives no entry."""
    rows = np.flatnonzero([not all(is_missing(row[i]) for i in columns.values()) for row in sheet.rows])
    counts = _counts(rows_of(sheet, rows), columns.values(), may_be_empty=True)
    row, place = np.nonzero(counts)
    return Responses(rows[row], np.array(list(columns))[place], counts[row, place])


def rows_of(sheet: Sheet, rows: Array) -> Sheet:
    """`rows` are in order, and distinct."""
    return sheet if len(rows) == len(sheet) else sheet.take(rows.tolist())
