"""Cells from a sheet of results, long or wide."""

from collections.abc import Collection, Sequence

import numpy as np

from gricean.checking import games
from gricean.checking.answers.cells import Cells, Target
from gricean.checking.answers.printing import Printing
from gricean.checking.answers.rows import Collector, value_names
from gricean.files import Sheet
from gricean.files.places import at
from gricean.files.sheets import is_missing, is_numeral
from gricean_spec.errors import BadInput, shorten
from gricean_spec.labels import label_text
from gricean_spec.spelling import fold


def sheet_cells(sheet: Sheet, target: Target, printing: Printing, skipped: Collection[int], value: int | None) -> Cells:
    """`skipped` are the columns that hold settings and the like. `value` is the column of numbers, if it is known."""
    if all(map(is_numeral, sheet.header)) and (bare := _bare(sheet, target, printing)) is not None:
        return bare
    if (unnamed := _unnamed_columns(sheet, target)) is not None:
        return _array(sheet, [row[unnamed] for row in sheet.rows], target, printing)
    if _starts_with_data(sheet, target):
        sheet = sheet.with_header_as_row()
    with at(sheet.name):
        named = {axis: sheet.require(title) for title in sheet.header if title and (axis := target.axis(title))}
    rest = [column for column in range(len(sheet.header)) if column not in (*skipped, *named.values(), value)]
    across, heads = _across(sheet, target, rest, named) if value is None else (None, [])
    if across is None and value is None:
        value = _value_column(sheet, target, rest)
    columns = heads or ([] if value is None else [value])
    rest = [column for column in rest if column not in columns]
    named |= _by_content(sheet, target, rest, [*named, *([across] if across else [])])
    if across is not None:
        _refuse_stray_numbers(sheet, target, across, [column for column in rest if column not in named.values()])

    positions = {axis: sheet.positions(column, target.axes[axis]) for axis, column in named.items()}
    lacking = [axis for axis in target.query.axes if axis.name not in (*named, across)]
    if len(lacking) == 1 and not named and len(lacking[0]) == len(sheet):  # rows without labels, in the model's order
        positions[lacking[0].name] = np.array([target.position(lacking[0].name, label) for label in lacking[0].labels])
    printed = np.array([sheet.convert(column, lambda text: printing.read(sheet.numeral(text))) for column in columns]).T
    positions = {axis: np.repeat(array, len(columns)) for axis, array in positions.items()}
    if across is not None:
        with at(sheet.place(None)):
            labels = [sheet.position(sheet.header[i], target.axes[across], target.spellings[across]) for i in heads]
        positions[across] = np.tile(labels, len(sheet))
        _fill_blanks(sheet, heads, printed, printing)

    def place(cell: int) -> str:
        return sheet.place(cell // len(columns), columns[cell % len(columns)] if across else None)

    return Cells(positions, printed.ravel(), place)


def _bare(sheet: Sheet, target: Target, printing: Printing) -> Cells | None:
    """A matrix of numbers with no header, as NumPy writes it. None if the first line is better read as labels."""
    is_labels = target.fitting(sheet.header, ()) and len(set(sheet.header)) == len(sheet.header) and sheet.rows
    if is_labels and (len(sheet) + 1) * len(sheet.header) != target.query.node.size:
        return None
    return _array(sheet, [sheet.header, *sheet.rows], target, printing)


def _starts_with_data(sheet: Sheet, target: Target) -> bool:
    """With no header, the first line has a number, and a label above other labels of the same axis."""
    words = [i for i, title in enumerate(sheet.header) if title and not is_numeral(title)]
    has_number = any(map(is_numeral, sheet.header))
    return has_number and bool(words) and all(target.fitting({sheet.header[i], *sheet.cells(i)}, ()) for i in words)


def _unnamed_columns(sheet: Sheet, target: Target) -> slice | None:
    """R saves a matrix that has no dimnames with the columns V1, V2, …, and with its rows numbered from 1."""
    start = int(sheet.cells(0) == [str(i + 1) for i in range(len(sheet))] and not sheet.header[0])
    heads = list(sheet.header[start:])
    is_unnamed = len(heads) > 1 and heads == [f"V{i + 1}" for i in range(len(heads))]
    is_matrix = is_unnamed and all(_is_numeric(sheet, column) for column in range(start, len(sheet.header)))
    return slice(start, None) if is_matrix and not target.fitting(heads, ()) else None


def _array(sheet: Sheet, rows: Sequence[Sequence[str]], target: Target, printing: Printing) -> Cells:
    collector = Collector(target, printing)
    with at(sheet.name):
        collector.add_array([list(map(sheet.numeral, row)) for row in rows], {}, sheet.name)
    return collector.cells()


def _across(sheet: Sheet, target: Target, columns: list[int], named: Collection[str]) -> tuple[str | None, list[int]]:
    """The axis whose labels head the columns of a wide table, and those columns."""
    asked = [axis.name for axis in reversed(target.query.axes)]
    heads = {
        axis: [i for i in columns if sheet.find(sheet.header[i], target.spellings[axis]) is not None]
        for axis in dict.fromkeys([*asked, *target.axes])
        if axis not in named
    }
    axis = max(heads, key=lambda axis: len(heads[axis]), default=None)
    if axis is None or not heads[axis]:
        return None, []
    # pandas heads a Series with 0, and a label may be "p" or "value": one such column is the value of a long table.
    first = heads[axis][0]
    if (
        len(heads[axis]) == 1
        and len(target.axes[axis]) > 1
        and fold(sheet.header[first]) in ("0", *value_names(target))
    ):
        return None, []
    rivals = [other for other in heads if other != axis and heads[other] == heads[axis] and other in target.outcomes]
    if rivals and axis in target.outcomes and rivals[0] in asked:
        hint = f"name it in the query, as '{target.table}({rivals[-1]} | …)'."
        raise BadInput(f"{sheet.name}: the columns could be labels of {axis} or of {rivals[-1]}", hint)
    return axis, heads[axis]


def _is_numeric(sheet: Sheet, column: int) -> bool:
    cells = [text for text in set(sheet.cells(column)) if not is_missing(text)]
    return bool(cells) and 2 * sum(map(is_numeral, cells)) >= len(cells)


def _value_column(sheet: Sheet, target: Target, columns: list[int]) -> int:
    if (column := sheet.column(*(name for name in value_names(target) if not target.axis(name)))) in columns:
        assert column is not None
        return column
    numeric = [column for column in columns if _is_numeric(sheet, column)]
    unlabelled = [i for i in numeric if not sheet.is_row_numbers(i) and not target.fitting(set(sheet.cells(i)), ())]
    found = unlabelled or numeric[-1:]
    if len(found) != 1:
        titles = shorten(", ".join(sheet.header[column] or f"column {column + 1}" for column in found))
        problem = f"several columns of numbers ({titles})" if found else "no column of numbers"
        axes = " or ".join(
            f"{name} ({shorten(', '.join(map(label_text, axis.labels[:20])), 40)})"
            for name, axis in target.axes.items()
        )
        hint = f'name the results "probability", or head the columns with labels of {axes}.'
        if games.is_game(target.model) and target.model.structure["lexicon"] is None:
            hint += " For a game of your own, add --set lexicon=@FILE."
        raise BadInput(f"{sheet.name} has {problem}", hint)
    return found[0]


def _by_content(sheet: Sheet, target: Target, columns: list[int], taken: list[str]) -> dict[str, int]:
    """Axes for the columns that do not name theirs: R's Var1 and Var2, an index with no name, or "word"."""
    wanted = [axis.name for axis in target.query.axes if axis.name not in taken]
    labels = {column: set(sheet.convert(column, sheet.numeral)) for column in columns}
    fits = {column: target.fitting(labels[column], taken) for column in columns}
    if columns and sheet.is_row_numbers(columns[0]) and sum(bool(fits[i]) for i in columns[1:]) >= len(wanted):
        del fits[columns[0]]
    fits = {column: axes for column, axes in fits.items() if axes and (wanted or not is_numeral(min(labels[column])))}
    found: dict[str, int] = {}
    for column in sorted(fits, key=lambda column: len(fits[column])):
        free = [axis for axis in fits[column] if axis not in found]
        asked = [axis for axis in free if axis in wanted] or free
        alike = [other for other in fits if fits[other] == fits[column] and other not in found.values()]
        if len(asked) > len(alike):
            hint = f"name the column {' or '.join(asked)}."
            raise BadInput(f"{sheet.place(None, column)}: the labels could be of {' or of '.join(asked)}", hint)
        if asked:
            found[asked[0]] = column
    # A column with one wrong label is still that axis, and its error says which label.
    for axis in (axis for axis in wanted if axis not in found):
        for column in (i for i in columns if i not in found.values() and not sheet.is_row_numbers(i)):
            known = sum(target.spellings[axis].find(label) is not None for label in labels[column])
            if axis not in found and (2 * known >= len(labels[column]) or not sheet.header[column]):
                found[axis] = column
    return found


def _refuse_stray_numbers(sheet: Sheet, target: Target, across: str, columns: list[int]) -> None:
    """A misspelt label must not pass for a column that can be left out."""
    for column in columns:
        if not sheet.is_row_numbers(column) and _is_numeric(sheet, column):
            with at(sheet.place(None, column)):
                target.position(across, sheet.header[column])


def _fill_blanks(sheet: Sheet, columns: list[int], printed: np.ndarray, printing: Printing) -> None:
    """A table made wide from its nonzero cells has blanks for zeros. Beside written zeros, a blank is NaN."""
    zero = -np.inf if printing.scale == "log" else 0.0
    if not (printed == zero).any():
        blank = np.array([[not row[column] for column in columns] for row in sheet.rows])
        printed[blank & ~blank.all(axis=1, keepdims=True) & ~blank.all(axis=0)] = zero
