"""Puts labelled cells into the array that a query asks for."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gricean.checking.answers.printing import Printing
from gricean.checking.cases import Answer, Floats, Precision
from gricean.files.documents import unboxed
from gricean.files.sheets import find_in
from gricean_spec import Instance, limits
from gricean_spec.errors import BadInput
from gricean_spec.labels import label_text
from gricean_spec.nodes import Dimension
from gricean_spec.notation.syntax import Syntax, parse
from gricean_spec.questions import Query
from gricean_spec.spelling import Spellings, fold


class Target:
    """A query, and the axes by which a source may name its cells: a source may hold more of the table than it asks."""

    def __init__(self, model: Instance, query: Query) -> None:
        self.model, self.query = model, query
        name, left, right = _parts(parse(query.text))
        table = model.tables.get(name)
        outcomes = {axis.name for axis in table.outcomes} if table is not None else set()
        fixed = dict(query.fixed)
        named = [(_axis_name(item), item.kind == "WORD") for item in (*left, *right)]
        has_event = any(axis in outcomes and axis not in fixed and not is_bare for axis, is_bare in named)
        self.table = name if table is not None else None
        self.is_whole = table is not None and not named
        self.is_reducible = (
            table is not None and not has_event
        )  # its cells follow from the table's by selecting and summing

        full = {**model.axes, **{axis.name: axis for axis in (table.axes if table is not None else ())}}
        self.axes = {axis.name: _widest(axis, full) for axis in query.axes}
        self.axes |= {axis: _widest(Dimension(axis, (label,)), full) for axis, label in fixed.items()}
        self.observed = outcomes & {_axis_name(item) for item in right}
        self.summed = outcomes - set(self.axes) if self.is_reducible else set()
        self.axes |= {axis.name: axis for axis in full.values() if axis.name in self.summed}
        self.outcomes = {axis.name for axis in query.outcomes} | (outcomes & set(self.axes)) - self.observed
        self.foreign = {fold(axis) for axis in full} - {fold(axis) for axis in self.axes}

        self._names = Spellings(self.axes)
        self.spellings = {axis: Spellings(dimension.labels) for axis, dimension in self.axes.items()}
        self.fixed = {axis: self.position(axis, label) for axis, label in fixed.items()}

    def axis(self, name: str) -> str | None:
        """The axis that a column or a key stands for. One that the query cannot account for is an error."""
        if (position := self._names.find(name)) is not None:
            return list(self.axes)[position]
        if fold(name) in self.foreign and not self.is_reducible:
            hint = f"check the table itself, {self.table or 'by its name'}, or a marginal of it."
            raise BadInput(f"the results have the axis {name}, and {self.query.text} has none", hint)
        return None

    def position(self, axis: str, label: Any) -> int:
        return find_in(self.axes[axis], self.spellings[axis], unboxed(label))

    def fitting(self, labels: Collection[Any], taken: Collection[str]) -> list[str]:
        """The axes that have all these labels. Those of the query come first, in its order."""
        free = (axis for axis in self.axes if axis not in taken)
        return [axis for axis in free if all(self.spellings[axis].find(label) is not None for label in labels)]


def _widest(axis: Dimension, full: Mapping[str, Dimension]) -> Dimension:
    """The model's axis, of which the query may keep a part. Under an override, as in L1[n=4], it has its own."""
    return full[axis.name] if axis.name in full and set(axis.labels) <= set(full[axis.name].labels) else axis


def _parts(syntax: Syntax) -> tuple[str, tuple[Syntax, ...], tuple[Syntax, ...]]:
    """The table of `L1(left | right)`, and the items on each side. Any other query has no table."""
    if syntax.kind == "WORD":
        return syntax.text, (), ()
    sides = {part.kind: part.parts for part in syntax.parts[1:]}
    if syntax.kind != "term" or "overrides" in sides:
        return "", (), ()
    return syntax.parts[0].text, sides.get("left", ()), sides.get("right", ())


def _axis_name(item: Syntax) -> str:
    words = [part.text for part in (item, *item.parts) if part.kind == "WORD"]
    return words[0] if words else ""


@dataclass
class Cells:
    """Numbers as they were printed, each with a position on each of the same axes."""

    positions: Mapping[str, NDArray[np.intp]]
    printed: Floats
    place: Callable[[int], str]  # where the source has a cell
    empty_rows: list[Mapping[str, int]] = field(default_factory=list)  # conditions that it gives with no cell


def assemble(target: Target, cells: Cells, printing: Printing, *, partial: bool, whole: bool = False) -> Answer:
    """`partial`: conditions that are never mentioned are skipped. `whole`: the cells are the table's own."""
    names = [name for name in target.axes if name in cells.positions]
    if target.query.outcomes and not any(axis.name in names for axis in target.query.outcomes):
        wanted = " or ".join(axis.name for axis in target.query.outcomes)
        raise BadInput(f"no {wanted} is named", f"label each number by its {', '.join(target.axes)}.")
    printed, present = _spread(target, names, cells, -np.inf if printing.scale == "log" else 0.0)
    values, errors = printing.values(printed)

    def along(chosen: Collection[str]) -> tuple[int, ...]:
        return tuple(i for i, name in enumerate(names) if name in chosen)

    shows_others = any((cells.positions[name] != target.fixed[name]).any() for name in _both(target, names))
    is_joint = bool(along(target.observed)) and (whole or shows_others or bool(along(target.summed)))
    within_row = along(target.outcomes | (target.observed if is_joint else set()))
    mentioned = np.array(present.any(axis=within_row, keepdims=True))
    for row in cells.empty_rows:
        mentioned[
            tuple(row.get(name, slice(None)) if n > 1 else 0 for name, n in zip(names, mentioned.shape, strict=True))
        ] = True
    with np.errstate(all="ignore"):
        values, errors = (array.sum(axis=along(target.summed), keepdims=True) for array in (values, errors))
        if is_joint:
            total, slack = (array.sum(axis=along(target.outcomes), keepdims=True) for array in (values, errors))
            values = values / total
            # A total that rounding could have made from nothing leaves the row unknown, and not free to match.
            mentioned = mentioned & ((total > 2 * slack) | (slack == 0) | np.isnan(total))
            errors = np.where(total > 2 * slack, (errors + values * slack) / (total - slack), 0)

    mentioned = np.broadcast_to(mentioned, values.shape)
    values, errors, mentioned = (_select(target, names, array) for array in (values, errors, mentioned))
    axes = tuple(axis.name for axis in target.query.axes if axis.name in names)
    precision = Precision(absolute=errors, source=printing.describe()) if errors.any() else Precision()
    return Answer(values, axes, mentioned if partial else None, precision)


def _both(target: Target, names: Collection[str]) -> list[str]:
    """The outcomes that the query observes at one label, and that the source names."""
    return [name for name in names if name in target.observed and name in target.fixed]


def _spread(target: Target, names: list[str], cells: Cells, absent: float) -> tuple[Floats, NDArray[np.bool_]]:
    shape = tuple(len(target.axes[name]) for name in names)
    limits.require(prod(shape), limits.STORED_CELLS, "cells in these results", "check a smaller table.")
    flat = np.zeros(len(cells.printed), dtype=np.intp)
    for name, length in zip(names, shape, strict=True):
        flat = flat * length + cells.positions[name]
    printed, present = np.full(prod(shape), absent), np.zeros(prod(shape), dtype=bool)
    printed[flat], present[flat] = cells.printed, True
    if present.sum() < len(flat):
        raise _duplicate(target, names, cells, flat)
    return printed.reshape(shape), present.reshape(shape)


def _duplicate(target: Target, names: list[str], cells: Cells, flat: NDArray[np.intp]) -> BadInput:
    is_first = np.zeros(len(flat), dtype=bool)
    is_first[np.unique(flat, return_index=True)[1]] = True
    second = int(np.argmin(is_first))
    first = int(np.argmax(flat == flat[second]))
    labels = ", ".join(
        f"{name}={label_text(target.axes[name].labels[cells.positions[name][second]])}" for name in names
    )
    hint = "give each cell once. If these differ in an axis or a setting, name it as the model does"
    unnamed = [name for name in target.axes if name not in names] + list(target.model.settings)
    return BadInput(
        f"{cells.place(second)}: the cell {labels or 'without labels'} is duplicated from {cells.place(first)}",
        f"{hint}: {', '.join(unnamed)}." if unnamed else "give each cell once.",
    )


def _select(target: Target, names: list[str], array: NDArray[Any]) -> NDArray[Any]:
    """Only the labels that the query keeps. `names` starts with its axes, in its order."""
    kept = {axis.name: axis for axis in target.query.axes}
    for i, name in reversed(list(enumerate(names))):
        if name not in kept:
            array = array.take(target.fixed.get(name, 0), axis=i)
        elif len(kept[name]) < len(target.axes[name]):
            array = array.take([target.position(name, label) for label in kept[name].labels], axis=i)
    return np.asarray(array)
