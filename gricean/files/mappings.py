"""The mapping from labels to values that a sheet holds, once it is known which columns are which."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from math import isclose
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gricean.files.cells import Labels, Value, as_double, cell_value
from gricean.files.headings import with_plurals
from gricean.files.places import located
from gricean.files.sheets import Sheet, is_missing
from gricean_spec import limits
from gricean_spec.errors import BadInput, shorten
from gricean_spec.nodes import Label
from gricean_spec.spelling import fold
from gricean_spec.tabulation import as_array

_TOTAL_WORDS = with_plurals("total sum grand_total subtotal")
_LARGE = 100_000  # cells, past which a lexicon is kept as an array


def _label_reader(sheet: Sheet) -> Callable[[str], Label]:
    labels = Labels()
    return labels.read if sheet.separator == "," else lambda text: labels.read(sheet.numeral(text))


def _heads(sheet: Sheet, columns: Sequence[int]) -> list[Label]:
    labels = Labels()
    titles = [sheet.header[i] if sheet.separator == "," else sheet.numeral(sheet.header[i]) for i in columns]
    return [labels.new(title, sheet.place(None, column)) for title, column in zip(titles, columns, strict=True)]


def read_across(sheet: Sheet, columns: Sequence[int]) -> dict[Label, Value]:
    cells = [sheet.convert(column, lambda text: cell_value(sheet.numeral(text)))[0] for column in columns]
    heads = _heads(sheet, columns)
    _refuse_total(sheet.place(None, columns[-1]), heads[-1], [cells])
    return dict(zip(heads, cells, strict=True))


def read_long(sheet: Sheet, labels: Sequence[int], value: int, cells: Sequence[Any] | None = None) -> dict[Label, Any]:
    if cells is None:
        cells = sheet.convert(value, lambda text: cell_value(sheet.numeral(text)))
        _refuse_total(sheet.place(len(sheet) - 1), sheet.rows[-1][labels[0]], [cells])
    return _nested(sheet, labels, cells)


def _nested(sheet: Sheet, labels: Sequence[int], cells: Sequence[Any]) -> dict[Label, Any]:
    limits.require(len(labels), limits.NESTING, f"columns of labels in {sheet.name}", "remove the columns of notes.")
    keys = list(zip(*(sheet.convert(column, _label_reader(sheet)) for column in labels), strict=True))
    nested: dict[Label, Any] = {}
    for row, (key, cell) in enumerate(zip(keys, cells, strict=True)):
        level = nested
        for label in key[:-1]:
            level = level.setdefault(label, {})
        if key[-1] in level:
            first = f"{sheet.unit} {sheet.lines[keys.index(key)]}"
            hint = "keep one of them; or, in a long table, name the columns of labels utterance and state."
            raise BadInput(f"{sheet.place(row)}: {shorten(', '.join(map(str, key)))} is duplicated from {first}", hint)
        level[key[-1]] = cell
    return nested


def read_wide(
    sheet: Sheet, labels: Sequence[int], columns: Sequence[int], is_lexicon: bool = False
) -> Mapping[Label, Any]:
    heads = _heads(sheet, columns)
    start, stop = columns[0], columns[-1] + 1
    texts = [row[start:stop] if stop - start == len(columns) else [row[i] for i in columns] for row in sheet.rows]
    values = _distinct_values(sheet, texts, columns, is_lexicon)
    cells = [list(map(values.__getitem__, row)) for row in texts]
    _refuse_total(sheet.place(len(sheet) - 1), sheet.rows[-1][labels[0]], zip(*cells, strict=True))
    _refuse_total(sheet.place(None, columns[-1]), heads[-1], cells)
    if is_lexicon and len(cells) * len(heads) > _LARGE:
        array = np.array(cells, dtype=as_array(list(values.values())).dtype)
        return Grid(list(_nested(sheet, labels, cells)), heads, array)
    return _nested(sheet, labels, [dict(zip(heads, row, strict=True)) for row in cells])


def _distinct_values(
    sheet: Sheet, texts: Sequence[Sequence[str]], columns: Sequence[int], is_lexicon: bool
) -> dict[str, Value]:
    values: dict[str, Value] = {}
    faults: dict[str, BadInput] = {}
    for text in set(chain.from_iterable(texts)):
        try:
            values[text] = as_double(text) or cell_value(sheet.numeral(text))
        except BadInput as error:
            faults[text] = error
    # A lexicon may leave its false cells empty. Beside written zeros, an empty cell is more likely a slip.
    if is_lexicon and values and 0 not in values.values():
        values |= {text: 0 for text in faults if is_missing(text)}
    if unread := faults.keys() - values.keys():
        row, i, text = next((r, i, t) for r, cells in enumerate(texts) for i, t in enumerate(cells) if t in unread)
        raise located(faults[text], sheet.place(row, columns[i]))
    return values


def _refuse_total(place: str, label: Label, series: Iterable[Sequence[Any]]) -> None:
    """`label` heads the last value of each of the series."""
    if fold(str(label)) not in _TOTAL_WORDS:
        return
    for *parts, last in series:
        with suppress(TypeError, OverflowError):
            if last and isclose(sum(parts), last, rel_tol=0.01):
                raise BadInput(f"{place}: {label} adds up the other cells", "remove the totals from the file.")


class Grid(Mapping[Label, dict[Label, Any]]):
    """A large lexicon: a mapping of mappings that also offers its array, as a DataFrame does."""

    def __init__(self, index: list[Label], columns: list[Label], cells: NDArray[Any]) -> None:
        self.index, self.columns, self._cells = index, columns, cells
        self._row = {label: row for row, label in enumerate(index)}

    def to_numpy(self) -> NDArray[Any]:
        return self._cells

    def __getitem__(self, label: Label) -> dict[Label, Any]:
        return dict(zip(self.columns, self._cells[self._row[label]].tolist(), strict=True))

    def __iter__(self) -> Iterator[Label]:
        return iter(self.index)

    def __len__(self) -> int:
        return len(self.index)

    def __repr__(self) -> str:
        return f"<{len(self.index)} × {len(self.columns)} lexicon>"
