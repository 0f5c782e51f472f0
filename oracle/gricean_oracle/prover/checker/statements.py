"""A claim cell by cell, and its truth from the signs of the differences between its sides."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gricean_oracle.cells import UNDEFINED, Cell, Graph, split
from gricean_oracle.prover.checker.calculus import build
from gricean_oracle.prover.checker.facts import Signs
from gricean_oracle.tables import Tables
from gricean_spec import limits
from gricean_spec.nodes import Axes, Node, union
from gricean_spec.questions import Comparison, Formula, comparisons

SATISFYING = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
_CLAIMED_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Statement:
    """A formula in one cell: each of its comparisons with the two sides, and a cell with their difference's sign."""

    formula: Formula
    axes: Axes
    index: tuple[int, ...]
    sides: Mapping[Comparison, tuple[Cell, Cell]]
    differences: Mapping[Comparison, Cell]

    @property
    def defined(self) -> bool:
        return UNDEFINED not in self.differences.values()


def truth(formula: Formula, signs: Mapping[Comparison, Signs]) -> bool | None:
    """True or False if it is so for all the possible signs."""
    if isinstance(formula, Comparison):
        wanted = SATISFYING[formula.relation]
        return True if signs[formula] <= wanted else None if signs[formula] & wanted else False
    parts = [truth(part, signs) for part in formula.parts]
    if formula.kind in ("not", "implies"):
        parts[0] = None if parts[0] is None else not parts[0]
    if formula.kind == "iff":
        return None if None in parts else parts[0] == parts[1]
    decisive = formula.kind != "and"
    return decisive if decisive in parts else None if None in parts else not decisive


def _difference(graph: Graph, left: Cell, right: Cell) -> Cell:
    if UNDEFINED in (left, right):
        return UNDEFINED
    if not (left.finite and right.finite):
        return graph.number(sum(k * (x.sign or 0) for k, x in ((1, left), (-1, right)) if not x.finite))
    return _cancelled(graph, graph.subtract(left, right), {}, 4 if _is_conditioned(left, right) else 1)


def _is_conditioned(*sides: Cell) -> bool:
    """Whether a side is a share of shares."""
    rests = [split(side)[1] for side in sides]
    return any(rest.kind == "divide" and split(rest.operands[0])[1].kind == "divide" for rest in rests)


def _cancelled(graph: Graph, cell: Cell, done: dict[Cell, Cell], depth: int) -> Cell:
    """a/z + b/z as (a + b)/z, and (a/z)/(b/z) as a/b: a normalising total is often the largest part of a cell."""
    if not depth or cell.constant or cell.kind not in ("sum", "divide"):
        return cell
    if cell not in done:
        operands = tuple(_cancelled(graph, operand, done, depth - 1) for operand in cell.operands)
        parts = list(map(split, operands))
        totals = {rest.operands[1] if rest.kind == "divide" else None for _, rest in parts}
        if len(totals) == 1 and (total := totals.pop()):
            above = build(graph, cell.kind, cell.value, [graph.scale(k, rest.operands[0]) for k, rest in parts])
            done[cell] = graph.divide(above, total) if cell.kind == "sum" else above
        else:
            done[cell] = cell if operands == cell.operands else build(graph, cell.kind, cell.value, operands)
    return done[cell]


def statements_of(formula: Formula, tables: Tables) -> list[Statement]:
    parts = list(comparisons(formula))
    nodes = [node for part in parts for node in (part.left, part.right)]
    axes = union(*(node.axes for node in nodes))
    shape = [len(axis) for axis in axes]
    limits.require(math.prod(shape), _CLAIMED_CELLS, "cells in one claim", "fix some labels.")
    cells: dict[Node, Any] = {
        node: np.broadcast_to(tables.table(node).reshape([len(a) if a in node.axes else 1 for a in axes]), shape)
        for node in nodes
    }
    statements = []
    for index in np.ndindex(*shape):
        sides = {part: (cells[part.left][index], cells[part.right][index]) for part in parts}
        differences = {part: _difference(tables.rules.graph, *pair) for part, pair in sides.items()}
        statements.append(Statement(formula, axes, index, sides, differences))
    return statements
