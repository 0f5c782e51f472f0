"""The equations as they read, node by node, in wide arithmetic. Slow, and right at any point."""

from collections import Counter
from typing import NoReturn

import numpy as np

from gricean_impl.layout import Array, Names, Points, names, renamed, spread
from gricean_impl.rationals import fold
from gricean_impl.wide import Wide, filled, where
from gricean_spec import limits
from gricean_spec.nodes import (
    Cellwise,
    Constant,
    Node,
    Normalize,
    Problem,
    Rename,
    Select,
    Sum,
    Variable,
    invalid_cell,
    variables,
    walk,
)

CHUNK_CELLS = 100_000
NOISE_BITS = 50  # a difference of rounded numbers that is this far below them has no correct digit


class Careful:
    """Evaluates one graph. Each table is held with the points as its last axis."""

    def __init__(self, root: Node, order: Names) -> None:
        self.root, self.order = fold(root, small_tables=True), order
        nodes = list(walk(self.root))
        largest = max(node.size for node in nodes)
        limits.require(
            largest,
            limits.STORED_CELLS,
            "cells in a table that has to be written out at these settings",
            "use fewer labels, or less extreme parameters.",
        )
        self.chunk = max(1, CHUNK_CELLS // largest)
        varying: set[Node] = set()
        self.rounded: set[Node] = set()
        for node in nodes:
            if isinstance(node, Variable) or not varying.isdisjoint(node.operands):
                varying.add(node)
            inexact = isinstance(node, Sum | Normalize) or (isinstance(node, Cellwise) and node.operation == "log")
            if inexact or not self.rounded.isdisjoint(node.operands):
                self.rounded.add(node)
        self.varying = [node for node in nodes if node in varying]
        self.uses = Counter(part for node in nodes for part in node.operands)
        self.fixed: dict[Node, Wide] = {}
        self._run([node for node in nodes if node not in varying], self.fixed, {})

    def __call__(self, points: Points, count: int) -> Array:
        """The result as [point, cell]."""
        result = np.empty((count, self.root.size))
        for start in range(0, count, self.chunk):
            part = slice(start, start + self.chunk)
            tables = dict(self.fixed)
            self._run(self.varying, tables, {name: row[part] if len(row) > 1 else row for name, row in points.items()})
            with np.errstate(all="ignore"):
                cells = spread(tables[self.root].doubles().astype(np.float64) + 0.0, names(self.root.axes), self.order)
            result[part] = cells.reshape(self.root.size, -1).T
        return result

    def _run(self, nodes: list[Node], tables: dict[Node, Wide], points: Points) -> None:
        uses = self.uses.copy()
        with np.errstate(all="ignore"):
            for node in nodes:
                tables[node] = self._table(node, [tables[part] for part in node.operands], points)
                for part in node.operands:
                    uses[part] -= 1
                    if not uses[part]:
                        del tables[part]

    def _table(self, node: Node, operands: list[Wide], points: Points) -> Wide:
        if isinstance(node, Constant):
            return Wide.of_rationals(node.numbers).map(lambda part: part[node.codes[..., None]])
        if isinstance(node, Variable):
            return Wide.of(points[node.name])
        have, want = names(node.operands[0].axes), names(node.axes)
        if isinstance(node, Select):
            return operands[0].map(lambda part: part.take(node.position, have.index(node.axis.name)))
        if isinstance(node, Rename):
            return operands[0].map(lambda part: spread(part, renamed(node), want))
        if isinstance(node, Cellwise):
            lined_up = [_lined_up(table, part, want) for table, part in zip(operands, node.operands, strict=True)]
            return self._cellwise(node, lined_up[0], lined_up[-1], points)
        assert isinstance(node, Sum | Normalize)
        over = tuple(have.index(name) for name in names(node.over))
        if isinstance(node, Sum):
            return operands[0].sum(over).map(lambda part: part.squeeze(over))
        return _normalize(node, operands[0], over, points)

    def _cellwise(self, node: Cellwise, left: Wide, right: Wide, points: Points) -> Wide:
        match node.operation:
            case "add" | "subtract":
                total = left + right if node.operation == "add" else left - right
                if node in self.rounded and total.far is None:
                    # 1 minus probabilities that sum to 1 is 0, and not a tiny weight of either sign.
                    noise = (total.exponent < left.exponent - NOISE_BITS) & np.isfinite(total.mantissa)
                    return where(noise & (left.mantissa != 0), filled(0.0), total) if noise.any() else total
                return total
            case "multiply":
                return left * right
            case "divide":
                return left / right
            case "negate":
                return -left
            case "exp":
                return left.exp()
            case "log":
                if (negative := left.mantissa < 0).any():
                    _refuse(node, "log of a negative", negative, points)
                return left.log()
            case "power":
                if not (negative := left.mantissa < 0).any():
                    return left**right
                exponent = right.doubles()
                whole = np.isfinite(right.mantissa) & (exponent == np.rint(exponent))
                whole &= (exponent != 0) | (right.mantissa == 0)
                if (fractional := negative & ~whole & ~np.isnan(exponent)).any():
                    _refuse(node, "power of a negative", fractional, points)
                size = abs(left) ** right
                return where(negative & (exponent % 2 == 1), -size, size)


def _lined_up(table: Wide, node: Node, want: Names) -> Wide:
    return table.map(lambda part: spread(part, names(node.axes), want))


def _normalize(node: Normalize, weights: Wide, over: tuple[int, ...], points: Points) -> Wide:
    if (negative := weights.mantissa < 0).any():
        _refuse(node, "negative weight", negative, points)
    if (infinite := np.isinf(weights.mantissa)).any():
        _refuse(node, "infinite weight", infinite, points)
    total = weights.sum(over)
    if node.empty == "undefined":
        return weights / total
    filler = 0.0 if node.empty == "zero" else 1 / np.prod([len(axis) for axis in node.over])
    return where(total.mantissa == 0, filled(filler), weights / total)


def _refuse(node: Node, problem: Problem, bad: Array, points: Points) -> NoReturn:
    *cell, point = np.unravel_index(bad.argmax(), bad.shape)
    at: dict[str, object] = {axis.name: axis.labels[place] for axis, place in zip(node.axes, cell, strict=True)}
    at |= {name: float(points[name][point % len(points[name])]) for name in variables(node)}
    raise invalid_cell(node, problem, at)
