"""A claim on one piece of its range: an open box, on which no table changes its support.

The equations are read afresh on each piece, so a closed end, or a point where a divisor vanishes, is its own case.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product

from gricean_oracle.cells import Cell, Graph, cells_made, split, to_fraction
from gricean_oracle.prover.checker.boxes import Box, halves, without
from gricean_oracle.prover.checker.calculus import names_in, substitute
from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.checker.facts import Facts
from gricean_oracle.prover.checker.rejection import require
from gricean_oracle.prover.checker.statements import SATISFYING, Statement, statements_of, truth
from gricean_oracle.rules import Condition, Rules
from gricean_oracle.tables import Tables
from gricean_spec import limits
from gricean_spec.intervals import Interval
from gricean_spec.questions import Claim, conjuncts

MOST_CASES = 5  # factors of unknown sign in one truth table
_FACES = 20_000
UNIT_RANGE, HALF_LINE = Interval(Fraction(0), Fraction(1)), Interval(Fraction(0))


class Piece:
    """`values` gives each free parameter of the claim as a cell in the variables of `box`."""

    def __init__(self, claim: Claim, box: Box, values: Mapping[str, Cell], effort: Effort) -> None:
        self.claim, self.box, self.effort = claim, box, effort
        self.rules = Rules(box)
        self.graph = self.rules.graph
        self.values = {name: substitute(self.graph, value, {}) for name, value in values.items()}
        self.tables = Tables(self.rules, self.values)
        self.facts = Facts(self.rules, box, effort)
        self.where = statements_of(claim.where, self.tables)[0] if claim.where else None
        self.bounds = list(self.where.differences.values()) if self.where else []  # `where` turns on their signs
        self.where_conditions = self.rules.conditions + self.rules.conditions_of_undefined

    @cached_property
    def statements(self) -> list[Statement]:
        """Read only when the piece may lie within `where`: elsewhere the model need have no meaning."""
        first = cells_made()
        found = [statement for part in conjuncts(self.claim.formula) for statement in statements_of(part, self.tables)]
        self.size = cells_made() - first + len(found)
        self.effort.spend(1000 + 5 * self.size)
        return found

    @cached_property
    def defined(self) -> dict[int, Statement]:
        """The statements that have a value, by position. The others are left out."""
        return {i: statement for i, statement in enumerate(self.statements) if statement.defined}

    def has_content(self) -> bool:
        """Whether each part of the claim has a cell that is defined."""
        return {s.formula for s in self.defined.values()} == {s.formula for s in self.statements}

    @property
    def conditions(self) -> list[Condition]:
        """What the cells of the statements rest on."""
        leaves_out = len(self.defined) < len(self.statements)
        return self.rules.conditions + (self.rules.conditions_of_undefined if leaves_out else [])

    def meets(self, condition: Condition) -> bool:
        self.facts.require_defined(condition.cell)
        return self.facts.signs(condition.cell) <= SATISFYING[condition.relation]

    def keeps_support(self) -> bool:
        """Whether the cells, which were read at one point, are right throughout the piece."""
        return all(map(self.meets, self.where_conditions + self.conditions))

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
    count = math.prod(map(len, choices))
    limits.require(count, _FACES, "closed faces of the range", "free fewer parameters.")
    for chosen in product(*choices):
        values = {variable.name: cell for variable, cell in zip(claim.free, chosen, strict=True)}
        box = {v.name: Interval(v.within.low, v.within.high) for v in claim.free if not values[v.name].constant}
        yield Piece(claim, box, values, effort)
