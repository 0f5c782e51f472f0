"""Other claims, made from the one whose region is sought."""

from dataclasses import replace
from functools import reduce

from gricean_oracle.cells import Cell, to_fraction, walk
from gricean_oracle.prover.checker.statements import Statement
from gricean_oracle.prover.search.cores import restricted
from gricean_spec import graph as nodes
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Node, Variable
from gricean_spec.questions import Claim, Comparison, Connective, Formula, conjuncts


def node_of(constant: Cell) -> Node:
    made: dict[Cell, Node] = {}
    for cell in walk(constant):
        x = [made[operand] for operand in cell.operands]
        if cell.kind == "number":
            made[cell] = nodes.scalar(to_fraction(cell.value))
        elif cell.kind == "sum":
            scales = [nodes.scalar(to_fraction(k)) for k in cell.value]
            made[cell] = nodes.add_all([nodes.cellwise("multiply", *pair) for pair in zip(scales, x, strict=True)])
        elif cell.kind == "power":
            made[cell] = nodes.cellwise("power", x[0], nodes.scalar(cell.value))
        else:
            made[cell] = nodes.cellwise(cell.kind, *x)  # type: ignore[arg-type]
    return made[constant]


def in_cell(formula: Formula, statement: Statement) -> Formula:
    if isinstance(formula, Connective):
        return replace(formula, parts=tuple(in_cell(part, statement) for part in formula.parts))
    place = list(zip(statement.axes, statement.index, strict=True))
    left, right = (reduce(lambda node, at: nodes.select(node, *at), place, x) for x in (formula.left, formula.right))
    return replace(formula, left=left, right=right)


def with_bounds_as_ranges(claim: Claim, name: str) -> Claim:
    """Rational bounds on one of the other parameters become its range, so that their ends are edges."""
    ranges = {variable.name: variable.within for variable in claim.free}
    for bound in conjuncts(claim.where) if claim.where else ():
        if not isinstance(bound, Comparison) or bound.relation in ("==", "!="):
            continue
        for side, other, sign in ((bound.left, bound.right, "<"), (bound.right, bound.left, ">")):
            if isinstance(side, Variable) and side.name != name and (end := nodes.rational_of(other)) is not None:
                within, closed = ranges[side.name], "=" in bound.relation
                if end in Interval(within.low, within.high) and bound.relation[0] == sign:
                    ranges[side.name] = replace(within, high=end, high_closed=closed)
                elif end in Interval(within.low, within.high):
                    ranges[side.name] = replace(within, low=end, low_closed=closed)
    return restricted(claim, ranges)
