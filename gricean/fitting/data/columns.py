"""What each column of experimental data holds. Where a table could be read in two ways, it is refused."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from shlex import quote

import numpy as np

from gricean.files import Sheet
from gricean.files.sheets import is_missing
from gricean.fitting.data.counts import has_numbers, refuse_counts_as_setting
from gricean.fitting.data.sources import Records, model_names
from gricean.fitting.numerics.arrays import Array
from gricean_spec import BadInput, Instance
from gricean_spec.errors import did_you_mean, shorten
from gricean_spec.nodes import Dimension
from gricean_spec.spelling import Spellings


def named_columns(records: Records, names: Collection[str]) -> dict[str, int]:
    """A model may have both `n` and `N`, so a column goes to the name that it matches exactly."""
    sheet, header = records.sheet, list(records.sheet.header)
    counted = sheet.require(records.count) if records.count else None
    found = {name: header.index(name) if header.count(name) == 1 else sheet.column(name) for name in names}
    return {
        name: i
        for name, i in found.items()
        if i is not None and i != counted and (header[i] == name or header[i] not in names)
    }


def setting_columns(records: Records, model: Instance) -> dict[str, int]:
    columns = named_columns(records, model_names(model))
    settings = {name: column for name, column in columns.items() if name not in model.axes}
    for name, column in settings.items():
        refuse_counts_as_setting(records, name, column, [i for i in columns.values() if i != column])
    return settings


def trial_rows(records: Records, model: Instance) -> Array:
    """All rows but those that are empty under each of the model's names and labels, such as screens of instructions."""
    sheet, axes = records.sheet, [Spellings(axis.labels) for axis in model.axes.values()]
    telling = set(named_columns(records, model_names(model)).values())
    telling |= {i for i, title in enumerate(sheet.header) if any(axis.find(title) is not None for axis in axes)}
    return np.flatnonzero([any(row[i] not in ("", "NA") for i in telling) for row in sheet.rows])


def label_columns(sheet: Sheet, axis: Dimension, used: Collection[int]) -> dict[int, int]:
    """In a wide table of counts, the column of each position on `axis` that has one. Otherwise, nothing."""
    spellings, found = Spellings(axis.labels), dict[int, int]()
    for column, title in enumerate(sheet.header):
        position = sheet.find(title, spellings) if title and column not in used else None
        if position is not None and found.setdefault(position, column) != column:
            hint = "remove one of them, such as a column of totals."
            raise BadInput(f"{sheet.place(None, column)}: {shorten(title)} has a column already", hint)
    if len(found) < min(2, len(axis)):
        return {}
    # Numbers that may count an answer whose name was mistyped must not be passed over.
    for column, title in enumerate(sheet.header):
        may_count = column not in (*used, *found.values()) and (column > min(found.values()) or len(found) < len(axis))
        if may_count and title and has_numbers(sheet, column) and not _is_total(sheet, column, found.values()):
            raise BadInput(
                f"{sheet.place(None, column)}: {shorten(title)} is not a label of {axis.name}",
                f"{did_you_mean(title, axis.labels)} If it counts no answer, remove it, or give every label a column "
                "to the right of it.",
            )
    return found


def _is_total(sheet: Sheet, column: int, parts: Collection[int]) -> bool:
    """Whether it holds nothing but zeros, or the sum of each row."""
    *others, own = (sheet.convert(i, lambda t: 0 if is_missing(t) else sheet.number(t)) for i in (*parts, column))
    return not any(own) or own == list(map(sum, zip(*others, strict=True)))


def no_column(sheet: Sheet, axis: Dimension, used: Collection[int], is_condition: bool) -> BadInput:
    """Another column is suggested and never taken, since the right answer and the one given have the same labels."""
    spellings, titles = Spellings(axis.labels), []
    for column, title in enumerate(sheet.header):
        texts = [text for text in {row[column] for row in sheet.rows[:1000]} if not is_missing(text)]
        with suppress(BadInput):
            known = sum(sheet.find(text, spellings) is not None for text in texts)
            if title and column not in used and 2 * known > len(texts):
                titles.append(title)
    if is_condition and not titles and sum(spellings.find(title) is not None for title in sheet.header) > 1:
        return BadInput(
            f"{sheet.name} has the labels of {axis.name} across the top, and no column {axis.name}",
            "only answers may head columns. Transpose the table, or stack those columns with pivot_longer or melt.",
        )
    option = f"--column {quote(f'{axis.name}={titles[0]}') if len(titles) == 1 else f'{axis.name}=COLUMN'}"
    hint = did_you_mean(axis.name, filter(None, sheet.header))
    if titles:
        hint = f"its labels are in {shorten(' and '.join(titles), 100)}."
    fix = f" Or fix it in the query, with {axis.name}=… after the bar." if is_condition else ""
    return BadInput(f"{sheet.name} has no column {axis.name}", f"{hint} Say which with {option}.{fix}")


def corner_column(sheet: Sheet, conditions: Sequence[Dimension], columns: Mapping[str, int]) -> dict[str, int]:
    """R writes a two-way table with no name over its first column, which can only be the one condition that is left."""
    left = [axis.name for axis in conditions if axis.name not in columns]
    if len(left) == 1 and not sheet.header[0] and not sheet.is_row_numbers(0):
        return {left[0]: 0}
    return {}
