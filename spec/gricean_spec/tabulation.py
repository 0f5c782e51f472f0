"""`table`: from a function, a mapping or an array to a table."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product, starmap
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gricean_spec import graph, limits
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.labels import find_label, label_text, position_of
from gricean_spec.names import check_argument_order
from gricean_spec.nodes import Dimension, Label, Node
from gricean_spec.numerals import as_rational
from gricean_spec.tables import Axis, Form, Table, as_table, dimension_of


def table(source: Any, *axes: Axis) -> Table:
    """A table over `axes`, from a function of their labels, a (nested) mapping, an array or a single number.

    A cell is a Boolean, a number or an expression of parameters. pandas and xarray objects line up by label.
    A mapping's rows may be functions, or sets of the labels at which they are 1.
    """
    if isinstance(source, Axis) or any(isinstance(axis, list | tuple) for axis in axes):
        raise BadInput("table takes its source first, and then each axis", "write table(source, utterance, state).")
    dimensions = [dimension_of(axis) for axis in axes]
    if len({axis.name for axis in dimensions}) < len(dimensions):
        raise BadInput("a table has the same axis twice", "make a second axis with the same labels and another name.")
    shape = tuple(map(len, dimensions))
    is_array = isinstance(source, np.ndarray) and source.dtype.kind in "biuf"
    limit = limits.STORED_CELLS if is_array else limits.CALLED_CELLS
    limits.require(prod(shape), limit, "cells in one table", "use fewer labels, or a product of smaller tables.")
    if is_array:
        _check_length(source.shape, dimensions)
        cells = source
    else:
        cells = as_array(_flatten(source, dimensions)).reshape(shape)
    node = _symbolic(dimensions, cells) if cells.dtype == object else _numeric(dimensions, cells)
    return Table(node, Form("table", options={"axes": tuple(dimensions), "cells": cells}))


def _check_length(shape: tuple[int, ...], axes: Sequence[Dimension]) -> None:
    if shape != tuple(map(len, axes)):
        wanted = " × ".join(f"{len(axis)} ({axis.name})" for axis in axes) or "a single number"
        raise BadInput(f"the array has the shape {shape}, and its axes need {wanted}", "list the axes in its order.")


def _flatten(source: Any, axes: Sequence[Dimension]) -> list[Any]:
    """The cells in row order."""
    if callable(source):
        check_argument_order(source, [axis.name for axis in axes])
        return list(starmap(source, product(*(axis.labels for axis in axes))))
    if not axes:
        return [source]
    if hasattr(source, "dims"):  # xarray
        source = source.transpose(*(axis.name for axis in axes)).to_series()
    if hasattr(source, "to_dict"):  # pandas
        if repeated := [key for index in source.axes for key in index[index.duplicated()]]:
            raise BadInput(f"the table's source has the label {shorten(repr(repeated[0]))} twice", "give each once.")
        source = source.to_dict("index") if source.ndim == 2 else source.to_dict()
    first, rest = axes[0], axes[1:]
    if isinstance(source, Mapping):
        rows = _by_label(_nest(source) if rest else source, first)
    elif isinstance(source, set | frozenset) and not rest:
        members = {position_of(first, label) for label in source}
        rows = [position in members for position in range(len(first))]
    elif isinstance(source, np.ndarray | Sequence) and not isinstance(source, str):
        _check_length((len(source),), [first])
        rows = list(source)
    else:
        return [source] * prod(map(len, axes))
    return [cell for row in rows for cell in _flatten(row, rest)] if rest else rows


def _nest(source: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """{(a, b): x} as {a: {b: x}}."""
    if not all(isinstance(key, tuple) and len(key) > 1 for key in source):
        return source
    nested: dict[Any, dict[Any, Any]] = {}
    for (head, *tail), cell in source.items():
        nested.setdefault(head, {})[tuple(tail) if len(tail) > 1 else tail[0]] = cell
    return nested


def _by_label(source: Mapping[Any, Any], axis: Dimension) -> list[Any]:
    try:
        return [source[label] for label in axis.labels]
    except KeyError:
        positions = {str(label): position for position, label in enumerate(axis.labels)}  # find_label is slow
    keys: dict[int | None, list[Any]] = {}
    for key in source:  # JSON keys are strings, and 0.05 is not 1/20.
        is_plain = key in positions and len(positions) == len(axis)
        keys.setdefault(positions[key] if is_plain else find_label(axis, key), []).append(key)
    for position, label in enumerate(axis.labels):
        if position not in keys:
            raise BadInput(f"the mapping has no entry for {axis.name}={label_text(label)}", did_you_mean(label, source))
        if len(keys[position]) > 1:
            hint = f"keep one of {shorten(keys[position])}."
            raise BadInput(f"the mapping has two entries for {axis.name}={label_text(label)}", hint)
    return [source[keys[position][0]] for position in range(len(axis))]


def as_array(cells: list[Any]) -> NDArray[Any]:
    """Booleans or doubles where those lose nothing, and otherwise objects."""
    kinds = set(map(type, cells))
    if kinds <= {bool, np.bool_}:
        return np.array(cells, dtype=bool)
    if kinds <= {bool, int, float, np.bool_, np.int64, np.float64} and -(2**53) <= min(cells) <= max(cells) <= 2**53:
        return np.array(cells, dtype=float)
    return np.fromiter(cells, dtype=object, count=len(cells))


def _numeric(axes: Sequence[Dimension], cells: NDArray[Any]) -> Node:
    truth = cells != 0
    if (cells == truth).all():
        return graph.indicator(axes, truth)
    if cells.dtype.kind in "iu":
        numbers, codes = np.unique(cells, return_inverse=True)
        return graph.constant(axes, numbers.tolist(), codes.reshape(cells.shape))
    if not np.isfinite(cells).all():
        return _symbolic(axes, cells.astype(float))
    return graph.constant(axes, cells.astype(float).ravel(), np.arange(cells.size).reshape(cells.shape))


def _symbolic(axes: Sequence[Dimension], cells: NDArray[Any]) -> Node:
    """The rational cells as one constant, plus each distinct expression times the 0/1 table of its places."""
    numbers: dict[Fraction, int] = {Fraction(0): 0}
    expressions: dict[Any, tuple[Node, list[int]]] = {}
    codes = np.zeros(cells.size, dtype=np.intp)
    for i, cell in enumerate(cells.flat):
        number = as_rational(cell)
        if number is None:
            key = cell if isinstance(cell, str | float) else id(cell)
            node = expressions[key][0] if key in expressions else _expression(cell, axes, i)
            if (number := graph.rational_of(node)) is None:
                expressions.setdefault(key, (node, []))[1].append(i)
                continue
        codes[i] = numbers.setdefault(number, len(numbers))
    limits.require(
        len(expressions) * cells.size,
        limits.STORED_CELLS,
        "cells times distinct expressions in one table",
        "multiply a table of numbers by the parameter, in place of putting it in each cell.",
    )
    terms = [graph.constant(axes, numbers, codes.reshape(cells.shape))] if len(numbers) > 1 or not expressions else []
    for node, places in expressions.values():
        here = np.zeros(cells.size, dtype=bool)
        here[places] = True
        terms.append(graph.cellwise("multiply", graph.indicator(axes, here.reshape(cells.shape)), node))
    return graph.add_all(terms)


def _expression(cell: Any, axes: Sequence[Dimension], index: int) -> Node:
    try:
        value = as_table(cell)
        if not value.axes:
            return value.node
    except BadInput as error:
        if type(error) is not BadInput:  # a limit, which has its own message
            raise
    positions = np.unravel_index(index, tuple(map(len, axes)))
    labels: list[tuple[str, Label]] = [(axis.name, axis.labels[i]) for axis, i in zip(axes, positions, strict=True)]
    place = ", ".join(f"{name}={label_text(label)}" for name, label in labels)
    raise BadInput(
        f"the cell at {place} is {shorten(cell if isinstance(cell, float) else repr(cell))}",
        "a cell is a Boolean, a number or an expression of parameters.",
    )
