"""A claim on one piece of its range: an open box, on which no table changes its support.

The equations are read afresh on each piece, so a closed end, or a point where a divisor vanishes, is its own case.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from gricean_oracle.cells import ONE, UNDEFINED, ZERO, Cell, Graph, split, to_fraction
from gricean_oracle.prover.boxes import Box, Effort, halves, require, without
from gricean_oracle.prover.calculus import build, names_in, substitute
from gricean_oracle.prover.facts import Facts, Signs
from gricean_oracle.rules import Condition, Rules
from gricean_oracle.tables import Tables
from gricean_spec import limits
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Axes, Node, union
from gricean_spec.questions import Claim, Comparison, Formula, comparisons, conjuncts

SATISFYING = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
MOST_CASES = 5  # factors of unknown sign in one truth table
_CLAIMED_CELLS, _FACES = 1_000_000, 20_000
UNIT_RANGE, HALF_LINE = Interval(to_fraction(ZERO.value), to_fraction(ONE.value)), Interval(to_fraction(ZERO.value))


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


class Piece:
    """`values` gives each free parameter of the claim as a cell in the variables of `box`."""

    def __init__(self, claim: Claim, box: Box, values: Mapping[str, Cell], effort: Effort) -> None:
        self.claim, self.box, self.effort = claim, box, effort
        self.rules = Rules(box)
        self.graph = self.rules.graph
        self.values = {name: substitute(self.graph, value, {}) for name, value in values.items()}
        self.tables = Tables(self.rules, self.values)
        self.facts = Facts(self.rules, box, effort)
        self.where = self._statements(claim.where)[0] if claim.where else None
        self.where_conditions = list(self.rules.conditions + self.rules.conditions_of_undefined)

    def _statements(self, formula: Formula) -> list[Statement]:
        parts = list(comparisons(formula))
        axes = union(*(node.axes for part in parts for node in (part.left, part.right)))
        shape = [len(axis) for axis in axes]
        limits.require(int(np.prod(shape, dtype=object)), _CLAIMED_CELLS, "cells in one claim", "fix some labels.")
        tables: dict[Node, Any] = {
            node: np.broadcast_to(
                self.tables.table(node).reshape([len(a) if a in node.axes else 1 for a in axes]), shape
            )
            for part in parts
            for node in (part.left, part.right)
        }
        statements = []
        for index in np.ndindex(*shape):
            sides = {part: (tables[part.left][index], tables[part.right][index]) for part in parts}
            differences = {part: _difference(self.graph, *pair) for part, pair in sides.items()}
            statements.append(Statement(formula, axes, index, sides, differences))
        return statements

    @cached_property
    def statements(self) -> list[Statement]:
        """Read only when the piece may lie within `where`: elsewhere the model need have no meaning."""
        first = Cell("number", (), None, None, True, False).serial
        found = [statement for part in conjuncts(self.claim.formula) for statement in self._statements(part)]
        self.size = Cell("number", (), None, None, True, False).serial - first + len(found)
        self.effort.spend(1000 + 5 * self.size)
        return found

    @property
    def conditions(self) -> list[Condition]:
        """What the cells of the statements rest on."""
        leaves_out = not all(statement.defined for statement in self.statements)
        return self.rules.conditions + (self.rules.conditions_of_undefined if leaves_out else [])

    def meets(self, condition: Condition) -> bool:
        self.facts.require_defined(condition.cell)
        return self.facts.signs(condition.cell) <= SATISFYING[condition.relation]

    def open_factors(self, *cells: Cell) -> list[Cell]:
        """The simplest cells of unknown sign on which the signs of these turn."""
        found: dict[Cell, list[Cell] | None] = {}  # None while a cell is being opened: links may lead back to it

        def opened(cell: Cell) -> list[Cell] | None:
            cell = split(cell)[1]
            if not cell.finite or self.facts.sign(cell) is not None:
                return []
            if cell not in found:
                found[cell] = None
                if cell.kind in ("multiply", "divide", "power"):
                    parts = list(map(opened, cell.operands))
                    if None in parts:
                        return None
                    found[cell] = [factor for part in parts for factor in part or ()]
                else:
                    found[cell] = next(filter(None, map(opened, self.facts.links.get(cell, ()))), [cell])
            return found[cell]

        return list(dict.fromkeys(factor for cell in cells for factor in opened(cell) or ()))

    def value(self, statement: Statement | None, assumed: Mapping[Cell, int] | None = None) -> bool | None:
        """The truth of a statement throughout the piece. No `where` is true, and an undefined statement is not."""
        if statement is None or not statement.defined:
            return statement is None
        for cell in statement.differences.values():
            self.facts.require_defined(cell)
        return truth(statement.formula, {p: self.facts.signs(c, assumed) for p, c in statement.differences.items()})

    def cases(self, *statements: Statement | None) -> Iterator[dict[Cell, int]]:
        cells = [cell for statement in statements if statement for cell in statement.differences.values()]
        factors = self.open_factors(*cells)[:MOST_CASES]
        for signs in product(*(sorted(self.facts.signs(factor)) for factor in factors)):
            self.effort.spend(50)
            yield dict(zip(factors, signs, strict=True))

    def is_outside(self) -> bool:
        """Whether `where` fails throughout."""
        if not all(map(self.meets, self.where_conditions)):
            return False
        return all(self.value(self.where, case) is False for case in self.cases(self.where))

    def holds(self, statement: Statement) -> bool:
        """Whether it is true wherever `where` is, whatever the signs of the open factors."""
        return self.value(statement) or all(
            self.value(statement, case) or self.value(self.where, case) is False
            for case in self.cases(statement, self.where)
        )

    def split(self, name: str, at: Cell) -> list["Piece"]:
        """The pieces below, at and above a value of one variable, which may depend on the others."""
        within, graph = self.box[name], self.graph
        if at.kind == "number":
            below, above = halves(self.box, name, to_fraction(at.value))
            return [self.moved(below, {}), self.moved(without(self.box, name), {name: at}), self.moved(above, {})]
        self.facts.require_defined(at)
        require(name not in names_in(at), "a parameter is split at an expression of itself")
        sides = []
        for side, end in ((-1, within.low), (1, within.high)):
            # The variable is replaced by one of the same name that runs from the split (0) to the end (1 or ∞).
            reach = graph.number(side) if end is None else graph.subtract(graph.number(end), at)
            require(self.facts.sign(reach) == side, "a range is split at an expression that may lie outside it")
            scratch = Graph()
            start, step = (substitute(scratch, cell, {}) for cell in (at, reach))
            value = scratch.add(start, scratch.multiply(step, scratch.variable(name)))
            sides.append(self.moved({**self.box, name: HALF_LINE if end is None else UNIT_RANGE}, {name: value}))
        return [sides[0], self.moved(without(self.box, name), {name: at}), sides[1]]

    def moved(self, box: Box, changes: Mapping[str, Cell]) -> "Piece":
        self.effort.spend(500)
        scratch = Graph()  # It knows no ranges, so no sign is carried over from the old box.
        changes = {name: substitute(scratch, cell, {}) for name, cell in changes.items()}
        values = {name: substitute(scratch, value, changes) for name, value in self.values.items()}
        return Piece(self.claim, box, values, self.effort)


def faces(claim: Claim, effort: Effort) -> Iterator[Piece]:
    """The inside of the declared ranges, and each of their closed faces, edges and corners."""
    graph = Graph()
    choices: list[Sequence[Cell]] = []
    for variable in claim.free:
        within = variable.within
        ends = [end for end in (within.low, within.high) if end is not None and end in within]
        inside = [] if within.low is not None and within.low == within.high else [graph.variable(variable.name)]
        choices.append([*inside, *map(graph.number, dict.fromkeys(ends))])
    count = int(np.prod([len(choice) for choice in choices], dtype=object))
    limits.require(count, _FACES, "closed faces of the range", "free fewer parameters.")
    for chosen in product(*choices):
        values = {variable.name: cell for variable, cell in zip(claim.free, chosen, strict=True)}
        box = {v.name: Interval(v.within.low, v.within.high) for v in claim.free if not values[v.name].constant}
        yield Piece(claim, box, values, effort)
