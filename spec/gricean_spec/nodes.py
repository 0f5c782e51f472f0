"""The seven kinds of node that every model, query and claim is lowered to. The evaluators see nothing else.

A node is a table: one cell for each combination of labels of its axes. A cell is a real number, +∞, −∞ or undefined.
Nodes are immutable, compare by identity, and form a shared graph that can be deeper than Python's stack: use `walk`.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import count
from math import prod
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gricean_spec import limits
from gricean_spec.errors import BadInput, InvalidCell, Source, shorten
from gricean_spec.intervals import Interval

Label: TypeAlias = str | int | float | Fraction
Operation: TypeAlias = Literal["add", "subtract", "multiply", "divide", "power", "negate", "exp", "log"]
Empty: TypeAlias = Literal["undefined", "zero", "uniform"]


@dataclass(frozen=True)
class Dimension:
    """An axis as the evaluators see it. Within one node, names are unique."""

    name: str
    labels: tuple[Label, ...] = field(hash=False, repr=False)
    serial: int = field(default_factory=count().__next__, compare=False, repr=False)  # results follow creation order

    def __len__(self) -> int:
        return len(self.labels)


Axes: TypeAlias = tuple[Dimension, ...]


def union(*groups: Iterable[Dimension]) -> Axes:
    """The axes of all the groups, lined up by name and sorted by name."""
    found: dict[str, Dimension] = {}
    for axis in (axis for group in groups for axis in group):
        known = found.setdefault(axis.name, axis)
        if known is not axis and known != axis:
            raise BadInput(
                f"two axes are named {axis.name}, with the labels {shorten(known.labels)} and {shorten(axis.labels)}",
                "tables line up by axis name: give them the same labels, or different names.",
            )
    return tuple(found[name] for name in sorted(found))


def as_created(axes: Iterable[Dimension]) -> Axes:
    """The order in which people see axes: that in which the model made them."""
    return tuple(sorted(axes, key=lambda axis: axis.serial))


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """`axes` are sorted by name, so an operand's axes are in the order of its parent's (but see `Rename`)."""

    axes: Axes
    operands: tuple["Node", ...]
    source: Source | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        limits.require(self.size, limits.CELLS, "cells in one table", "use fewer labels, or sum an axis out earlier.")

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes))

    @property
    def size(self) -> int:
        return prod(self.shape)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(axis.name for axis in self.axes)})"


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Node):
    """Finite rational cells: the cell at `index` is `numbers[codes[index]]`.

    `numbers` is one-dimensional, and may hold repeats and unused entries. Its dtype is `object` (Python `int` and
    `Fraction`, which may lie far outside the range of a double) or `float64`, each meaning its shortest decimal.
    `codes` has an integer dtype and the node's shape, and need not be contiguous.
    """

    numbers: NDArray[Any]
    codes: NDArray[np.integer[Any]]

    def rational(self, code: int) -> Fraction:
        number = self.numbers[code]
        return Fraction(repr(float(number))) if isinstance(number, float) else Fraction(number)


@dataclass(frozen=True, eq=False, repr=False)
class Variable(Node):
    """A parameter. Two of these with one name are the same real number."""

    name: str
    within: Interval
    default: Node | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Cellwise(Node):
    """An operation on one operand (negate, exp, log) or two, cell by cell over the union of their axes.

    log 0 = −∞, exp(−∞) = 0, x/0 = ±∞ by the sign of x, and x/∞ = 0. 0/0, ∞/∞ and ∞ − ∞ are undefined.
    Whatever is computed from an undefined cell is undefined, except that 0 · undefined = 0, as 0 · ∞ = 0.
    For a defined x ≥ 0 and a defined y, x ** y is exp(y · log x) by these rules, so 0 ** 0 = 1 and 0 ** −1 = ∞.
    The log of a negative number is an error, and so is its power unless the exponent is a whole number.
    """

    operation: Operation


@dataclass(frozen=True, eq=False, repr=False)
class Sum(Node):
    """The operand, summed over some of its axes."""

    over: Axes


@dataclass(frozen=True, eq=False, repr=False)
class Select(Node):
    """The operand at one label of one of its axes."""

    axis: Dimension
    position: int


@dataclass(frozen=True, eq=False, repr=False)
class Rename(Node):
    """The operand with the axis `old` called `new`. The labels are the same, position by position."""

    old: Dimension
    new: Dimension


@dataclass(frozen=True, eq=False, repr=False)
class Normalize(Node):
    """Each row of weights along `over` (some of the operand's axes), divided by its total.

    A negative or infinite weight is an error. A row with an undefined weight is undefined throughout.
    A row whose weights are all 0 is undefined, all zeros or uniform, as `empty` says.
    """

    over: Axes
    empty: Empty


def walk(*roots: Node) -> Iterator[Node]:
    """Every node under the roots, once, each after its operands."""
    seen: set[Node] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        node, ready = stack.pop()
        if ready:
            yield node
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack.extend((operand, False) for operand in reversed(node.operands))


def variables(*roots: Node) -> dict[str, Variable]:
    return {node.name: node for node in walk(*roots) if isinstance(node, Variable)}


class Substitution:
    """Puts tables without axes in the place of parameters. Graphs that pass through one of these stay shared."""

    def __init__(self, values: Mapping[str, Node]) -> None:
        self.values = values
        self.done: dict[Node, Node] = {}

    def __call__(self, root: Node) -> Node:
        for node in walk(root) if root not in self.done else ():
            if isinstance(node, Variable):
                self.done[node] = self.values.get(node.name, node)
            elif node not in self.done:
                operands = tuple(self.done[operand] for operand in node.operands)
                self.done[node] = node if operands == node.operands else replace(node, operands=operands)
        return self.done[root]


Problem: TypeAlias = Literal["negative weight", "infinite weight", "log of a negative", "power of a negative"]

_PROBLEMS: dict[Problem, tuple[str, str]] = {
    "negative weight": ("has a negative weight", "weights must be 0 or more; for scores of any sign, use softmax."),
    "infinite weight": ("has an infinite weight", "look for a division by 0, or for log 0 times a negative number."),
    "log of a negative": ("takes the log of a negative number", "keep the argument at 0 or more."),
    "power of a negative": ("takes a fractional power of a negative number", "keep the base at 0 or more."),
}


def invalid_cell(node: Node, problem: Problem, at: Mapping[str, object]) -> InvalidCell:
    """The error for a cell of `node` that has no meaning. `at` holds its labels and parameter values, as known."""
    what, hint = _PROBLEMS[problem]
    name = node.source.table if node.source and node.source.table else "a table"
    place = " at " + ", ".join(f"{key}={value}" for key, value in at.items()) if at else ""
    return InvalidCell(f"{name} {what}{place}", hint, node.source)
