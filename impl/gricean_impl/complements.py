"""`1 - p` without the subtraction, which would leave no digits where p is near 1.

One minus a probability is the total of the other outcomes, and one minus a / (a + b) is b / (a + b).
"""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from gricean_impl.graphs import downstream, operation_of, rebuilt
from gricean_impl.layout import Array, spread
from gricean_spec.graph import rational_of
from gricean_spec.nodes import (
    Axes,
    Cellwise,
    Constant,
    Dimension,
    Node,
    Normalize,
    Operation,
    Rename,
    Select,
    Sum,
    Variable,
    union,
    walk,
)

BLOCK = 6  # outcomes that are added up one by one; the rest come as totals of whole blocks
MOST_CELLS = 10_000_000  # in a table that pairs each outcome with the others
MOST_DEPTH = 50  # of selections and expectations between the subtraction and its distribution


def without_complements(root: Node) -> Node:
    """A graph with the same cells, infinite and undefined ones too."""
    nodes = list(walk(root))
    if not any(_subtracts_from_one(node) and node.operands[1].operands for node in nodes):
        return root
    rewriter = _Rewriter(nodes)
    for node in nodes:
        rewriter.rewrite(node)
    return rewriter.done[root]


class _Rewriter:
    """It matches patterns in the graph as given, and builds on the nodes that are `done`."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes = nodes
        self.done: dict[Node, Node] = {}
        self.outcomes: dict[Node, Axes] = {}  # the axes over which each defined row sums to 1
        self.complements: dict[Node, Node | None] = {}
        # The others are worked out exactly, in `rationals`.
        self.irrational = downstream(
            nodes, lambda node: isinstance(node, Variable) or operation_of(node) in ("exp", "log", "power")
        )

    def rewrite(self, node: Node) -> None:
        self.outcomes[node] = self._outcomes(node)
        if node in self.irrational and _subtracts_from_one(node) and (found := self._complement(node.operands[1], 0)):
            self.done[node] = found
        else:
            self.done[node] = rebuilt(node, self.done)

    def _outcomes(self, node: Node) -> Axes:
        inner = self.outcomes[node.operands[0]] if node.operands else ()
        match node:
            case Normalize() if node.empty != "zero":
                return node.over
            case Sum() if set(node.over) <= set(inner):
                return _without(inner, node.over)
            case Select() if node.axis not in inner:
                return inner
            case Rename():
                return tuple(node.new if axis == node.old else axis for axis in inner)
        return ()

    def _complement(self, node: Node, depth: int) -> Node | None:
        if node not in self.complements:
            self.complements[node] = self._find_complement(node, depth + 1) if depth < MOST_DEPTH else None
        return self.complements[node]

    def _find_complement(self, node: Node, depth: int) -> Node | None:
        if over := self.outcomes[node]:
            return _others(self.done[node], over)
        match node:
            case Select() | Rename() if inner := self._complement(node.operands[0], depth):
                return replace(node, operands=(inner,))
            case Cellwise() if _subtracts_from_one(node):
                return self.done[node.operands[1]]
            case Cellwise(operation="divide", operands=(part, Cellwise(operation="add") as whole)):
                for one, rest in (whole.operands, whole.operands[::-1]):
                    if _same(one, part) and whole in self._finite:
                        return _cellwise("divide", self.done[rest], self.done[whole])
            case Sum(operands=(Cellwise(operation="multiply") as product,)):
                for chance, rows in (product.operands, product.operands[::-1]):
                    if set(node.over) <= set(self.outcomes[rows]) and (found := self._miss(chance, rows, node, depth)):
                        return _one_where_zero(self.done[node], found)
        return None

    def _miss(self, chance: Node, rows: Node, total: Sum, depth: int) -> Node | None:
        """1 − Σ chance · rows, as for an event, whose chance is 0 or 1 in each outcome."""
        if chance in self.irrational:
            opposite = self._complement(chance, depth)
        else:
            opposite = _cellwise("subtract", _table((), np.array(True)), chance) if chance in self._finite else None
        if not opposite:
            return None
        missed = _sum(_cellwise("multiply", opposite, self.done[rows]), total.over)
        marginal = _sum(self.done[rows], total.over)
        if not (rest := _without(self.outcomes[rows], total.over)):
            return _cellwise("divide", missed, marginal)  # by 1, but so a row that is undefined stays so
        elsewhere = _others(marginal, rest)
        return elsewhere and _cellwise("add", missed, elsewhere)

    @cached_property
    def _finite(self) -> set[Node]:
        """Tables that plainly have no infinite cell."""
        finite: set[Node] = set()
        for node in self.nodes:
            match node:
                case Normalize():
                    safe = True
                case Cellwise(operation="divide", operands=(dividend, divisor)):
                    safe = dividend in finite and _is_never_zero(divisor)
                case _:
                    safe = operation_of(node) not in ("log", "power") and finite.issuperset(node.operands)
            if safe:
                finite.add(node)
        return finite


def _one_where_zero(expectation: Node, complement: Node) -> Node:
    """A chance of 0 throughout has the expectation 0 even in an undefined row, where the other outcomes have none."""
    zero = _table((), np.array(False))
    is_zero = _cellwise("power", zero, _cellwise("multiply", expectation, expectation))
    return _cellwise("add", is_zero, _cellwise("multiply", _cellwise("power", zero, is_zero), complement))


def _others(rows: Node, over: Axes) -> Node | None:
    """For each cell, the total of the other cells along `over`."""
    over = tuple(axis for axis in over if len(axis) > 1)
    if not over or rows.size * max(map(len, over)) > MOST_CELLS:
        return None
    total = _others_along(rows, over[0])
    for summed, axis in pairwise(over):
        rows = _sum(rows, (summed,))
        total = _cellwise("add", total, _others_along(rows, axis))
    return total


def _others_along(rows: Node, axis: Dimension) -> Node:
    """The work for each cell does not grow with the length of the axis."""
    twin, places = Dimension(f"{axis.name}'", axis.labels), np.arange(len(axis))
    neighbours = (places[:, None] // BLOCK == places // BLOCK) & (places[:, None] != places)
    copy = Rename(union(_without(rows.axes, (axis,)), (twin,)), (rows,), axis, twin)
    near = _sum(_cellwise("multiply", _table((axis, twin), neighbours), copy), (twin,))
    if len(axis) <= BLOCK:
        return near
    blocks = Dimension(f"{axis.name}/{BLOCK}", tuple(range(places[-1] // BLOCK + 1)))
    inside = _table((axis, blocks), places[:, None] // BLOCK == np.arange(len(blocks)))
    other_blocks = _others_along(_sum(_cellwise("multiply", inside, rows), (axis,)), blocks)
    return _cellwise("add", near, _sum(_cellwise("multiply", inside, other_blocks), (blocks,)))


def _subtracts_from_one(node: Node) -> bool:
    return operation_of(node) == "subtract" and rational_of(node.operands[0]) == 1


def _is_never_zero(node: Node) -> bool:
    if isinstance(node, Variable):
        return Fraction(0) not in node.within
    return isinstance(node, Constant) and bool((node.numbers != 0)[node.codes].all())


def _same(left: Node, right: Node, depth: int = 6) -> bool:
    """Whether two tables are one, or one short formula written twice, as in exp(z) / (1 + exp(z))."""
    if (number := rational_of(left)) is not None:
        return number == rational_of(right)
    if left is right or not depth or not operation_of(left) or operation_of(left) != operation_of(right):
        return left is right
    return all(_same(one, other, depth - 1) for one, other in zip(left.operands, right.operands, strict=True))


def _without(axes: Axes, others: Axes) -> Axes:
    return tuple(axis for axis in axes if axis not in others)


def _table(axes: Axes, true: Array) -> Constant:
    return Constant(union(axes), (), np.array([0.0, 1.0]), spread(true.astype(np.int8), axes, union(axes)))


def _cellwise(operation: Operation, left: Node, right: Node) -> Node:
    return Cellwise(union(left.axes, right.axes), (left, right), operation)


def _sum(table: Node, over: Axes) -> Node:
    return Sum(_without(table.axes, over), (table,), over)
