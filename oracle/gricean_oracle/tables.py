"""Turns nodes into arrays of cells. Only the slices that a question needs are built, and zeros are skipped."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gricean_oracle.cells import ONE, ZERO, Cell
from gricean_oracle.rules import Meaningless, Rules
from gricean_spec import limits
from gricean_spec.nodes import (
    Axes,
    Cellwise,
    Constant,
    Node,
    Normalize,
    Rename,
    Select,
    Sum,
    Variable,
    invalid_cell,
)
from gricean_spec.numerals import rational_text

Cells: TypeAlias = NDArray[Any]
Positions: TypeAlias = tuple[tuple[str, int], ...]
Slice: TypeAlias = tuple[Node, Positions]  # A node at some positions. Its array has length 1 along their axes.

EXACT_CELLS = 100_000_000  # in one slice, zeros included


def _slice(node: Node, at: Mapping[str, int]) -> Slice:
    return node, tuple((axis.name, at[axis.name]) for axis in node.axes if axis.name in at)


def _narrow(array: NDArray[Any], axes: Axes, at: Mapping[str, int]) -> NDArray[Any]:
    return array[(*(slice(at[a.name], at[a.name] + 1) if a.name in at else slice(None) for a in axes), ...)]


def _array(cells: Iterable[Cell]) -> Cells:
    return np.fromiter(cells, dtype=object)


def _spread(array: Cells, axes: Axes, onto: Axes) -> Cells:
    """The array over `axes`, with length 1 along the others of `onto`."""
    lengths = {axis.name: length for axis, length in zip(axes, array.shape, strict=True)}
    return array.reshape([lengths.get(axis.name, 1) for axis in onto])


def _rows_last(axes: Axes, over: Axes) -> list[int]:
    names = {axis.name for axis in over}
    return sorted(range(len(axes)), key=lambda i: axes[i].name in names)


def _is(node: Node, operation: str) -> bool:
    return isinstance(node, Cellwise) and node.operation == operation


def _softmax_parts(weights: Node) -> tuple[Node, ...]:
    """(s,) for exp(s), (s, w) for w · exp(s), and nothing for other weights."""
    if _is(weights, "exp"):
        return weights.operands
    if _is(weights, "multiply"):
        for weight, exponential in (weights.operands, weights.operands[::-1]):
            if _is(exponential, "exp"):
                return exponential.operands[0], weight
    return ()


@dataclass(frozen=True, eq=False, repr=False)
class _Mass(Sum):
    """A sum of weights, none of which may be negative or infinite."""


def _marginal(node: Sum) -> Node | None:
    """Σ (w / Z) as (Σ w) / Z, when the node sums some outcomes out of a distribution."""
    selections, inner = [], node.operands[0]
    while isinstance(inner, Select):
        selections.append(inner)
        inner = inner.operands[0]
    if not isinstance(inner, Normalize) or _softmax_parts(weights := inner.operands[0]):
        return None
    if any(axis not in inner.over for axis in node.over) or any(s.axis in inner.over for s in selections):
        return None
    for selection in reversed(selections):
        weights = replace(selection, operands=(weights,))
    mass = _Mass(node.axes, (weights,), node.over, source=inner.source)
    return replace(inner, axes=node.axes, operands=(mass,), over=tuple(a for a in inner.over if a not in node.over))


def _nonzero(arrays: Sequence[Cells]) -> tuple[NDArray[np.bool_], list[tuple[Cell, ...]]]:
    """Where no factor is 0, and each factor's cells there."""
    present = np.asarray(arrays[0] != ZERO)
    for array in arrays[1:]:
        present = present & (array != ZERO)
    return present, [tuple(_stretch(array, present.shape)[present].tolist()) for array in arrays]


def _stretch(array: Cells, shape: tuple[int, ...]) -> Cells:
    return array if array.shape == shape else np.broadcast_to(array, shape)


class Tables:
    """The cells of nodes. `values` puts cells in the place of some free parameters."""

    def __init__(self, rules: Rules, values: Mapping[str, Cell] | None = None) -> None:
        self.rules, self.values = rules, values or {}
        self._built: dict[Slice, Cells] = {}
        self._marginals: dict[Node, Node | None] = {}
        self._by_equation: dict[tuple[Any, ...], Cells] = {}

    def cell(self, node: Node, index: Sequence[int] = ()) -> Cell:
        cell: Cell = self.table(node, {axis.name: int(i) for axis, i in zip(node.axes, index, strict=True)}).item()
        return cell

    def table(self, node: Node, at: Mapping[str, int] | None = None) -> Cells:
        stack = [wanted := _slice(node, at or {})]
        while stack:
            node, positions = top = stack[-1]
            if top in self._built:
                stack.pop()
            elif (node, ()) in self._built:
                self._built[top] = _narrow(self._built[node, ()], node.axes, dict(positions))
            else:
                inputs = self._inputs(node, dict(positions))
                if missing := [needed for needed in inputs if needed not in self._built]:
                    stack += missing
                else:
                    self._built[top] = self._build(node, dict(positions), inputs)
        self.rules.node = None
        return self._built[wanted]

    def _inputs(self, node: Node, at: dict[str, int]) -> list[Slice]:
        operands = node.operands
        match node:
            case Select():
                at[node.axis.name] = node.position
            case Rename() if node.new.name in at:
                at[node.old.name] = at.pop(node.new.name)
            case Normalize() if any(axis.name in at for axis in node.over):
                # One share needs its whole row.
                return [_slice(node, {name: i for name, i in at.items() if all(name != a.name for a in node.over)})]
            case Normalize():
                operands = _softmax_parts(operands[0]) or operands
            case _Mass():
                pass
            case Sum() if marginal := self._marginals.setdefault(node, _marginal(node)):
                operands = (marginal,)
            case Sum() if _is(operands[0], "multiply"):
                operands = operands[0].operands
        return [_slice(operand, at) for operand in operands]

    def _build(self, node: Node, at: Mapping[str, int], inputs: Sequence[Slice]) -> Cells:
        self.rules.node = node
        axes = node.operands[0].axes if isinstance(node, Sum) else node.axes
        shape = tuple(1 if axis.name in at else len(axis) for axis in axes)
        hint = "ask for fewer cells, use fewer labels, or use `eval` for floats."
        limits.require(prod(shape), EXACT_CELLS, "cells in one exact table", hint)
        match node:
            case Constant():
                return self._constant(node, _narrow(node.codes, axes, at).ravel()).reshape(shape)
            case Variable():
                return _array([self.values.get(node.name) or self.rules.graph.variable(node.name)]).reshape(())
            case Sum() if self._marginals.get(node):
                return self._built[inputs[0]]
            case Select():
                return self._built[inputs[0]].reshape(shape)
            case Rename():
                names = [node.new.name if a.name == node.old.name else a.name for a in node.operands[0].axes]
                return self._built[inputs[0]].transpose([names.index(axis.name) for axis in axes])
            case Normalize() if inputs[0][0] is node:
                return _narrow(self._built[inputs[0]], axes, {a.name: at[a.name] for a in node.over if a.name in at})
        operands = [_spread(self._built[needed], needed[0].axes, axes) for needed in inputs]
        match node:
            case Cellwise():
                # Models write the same product more than once, as prior · likelihood.
                equation = (node.operation, *inputs)
                if equation not in self._by_equation:
                    self._by_equation[equation] = self._cellwise(node, at, operands, shape)
                return self._by_equation[equation]
            case Sum():
                return self._sum(node, at, operands).reshape([1 if a.name in at else len(a) for a in node.axes])
            case Normalize():
                return self._normalize(node, at, operands, shape, softmax=inputs[0][0] is not node.operands[0])
        raise TypeError(f"unknown kind of node: {node!r}")

    def _constant(self, node: Constant, codes: NDArray[Any]) -> Cells:
        cells: Cells = np.empty(len(node.numbers), dtype=object)
        used, made = np.flatnonzero(np.bincount(codes.astype(np.intp))), {}
        for code, number in zip(used.tolist(), node.numbers[used].tolist(), strict=True):
            if number not in made:
                made[number] = self.rules.graph.number(node.rational(code))
            cells[code] = made[number]
        return cells.take(codes)

    def _cellwise(self, node: Cellwise, at: Mapping[str, int], operands: list[Cells], shape: tuple[int, ...]) -> Cells:
        if node.operation == "multiply":
            present, factors = _nonzero(operands)
            product = np.full(shape, ZERO, dtype=object)
            product[present] = _array(map(cache(self.rules.multiply), *factors))
            return product
        columns = [_stretch(operand, shape).ravel().tolist() for operand in operands]
        return _array(self._each(getattr(self.rules, node.operation), columns, node, node.axes, at)).reshape(shape)

    def _sum(self, node: Sum, at: Mapping[str, int], factors: list[Cells]) -> Cells:
        order = _rows_last(node.operands[0].axes, node.over)
        present, columns = _nonzero([factor.transpose(order) for factor in factors])
        ends = present.reshape(-1, prod(map(len, node.over))).sum(axis=1).cumsum().tolist()
        spans = list(map(slice, [0, *ends], ends))
        rows = [map(column.__getitem__, spans) for column in columns]
        rule = self.rules.mass if isinstance(node, _Mass) else self.rules.dot if len(rows) == 2 else self.rules.total
        return _array(self._each(rule, rows, node, node.axes, at))

    def _normalize(
        self, node: Normalize, at: Mapping[str, int], operands: list[Cells], shape: tuple[int, ...], softmax: bool
    ) -> Cells:
        order, length = _rows_last(node.axes, node.over), prod(map(len, node.over))
        rows = [map(tuple, _stretch(x, shape).transpose(order).reshape(-1, length).tolist()) for x in operands]

        def share_out(row: Sequence[Cell], weights: Sequence[Cell] | None = None) -> list[Cell]:
            if softmax:
                return self.rules.softmax(weights or [ONE] * length, row, node.empty)
            return self.rules.normalize(row, node.empty)

        conditions = tuple(node.axes[i] for i in order[: len(order) - len(node.over)])
        shares = [cell for row in self._each(share_out, rows, node, conditions, at) for cell in row]
        return _array(shares).reshape([shape[i] for i in order]).transpose([order.index(i) for i in range(len(order))])

    def _each(
        self, rule: Callable[..., Any], columns: Iterable[Iterable[Any]], node: Node, axes: Axes, at: Mapping[str, int]
    ) -> list[Any]:
        """Applies a rule at each position along `axes`, and names the labels of one that has no meaning."""
        results: list[Any] = []
        rule = cache(rule)  # A table on a grid repeats its cells and its rows.
        try:
            for arguments in zip(*columns, strict=True):
                results.append(rule(*arguments))
        except Meaningless as fault:
            index = np.unravel_index(len(results), [1 if axis.name in at else len(axis) for axis in axes])
            place: dict[str, object] = {a.name: a.labels[at.get(a.name, i)] for a, i in zip(axes, index, strict=True)}
            place |= {name: rational_text(x) for name, x in self.rules.sample.items() if name not in self.values}
            raise invalid_cell(node, fault.problem, place) from None
        return results
