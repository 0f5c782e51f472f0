"""Substitution, derivatives and limits of cells."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gricean_oracle.cells import INFINITY, MINUS_INFINITY, ONE, ZERO, Cell, Graph, sign_of, walk
from gricean_oracle.prover.checker.rejection import Rejected, require


def names_in(*cells: Cell) -> list[str]:
    return sorted(cell.value for cell in walk(*cells) if cell.kind == "variable")


def build(graph: Graph, kind: str, value: Any, operands: Sequence[Cell]) -> Cell:
    match kind, operands:
        case "number", []:
            return graph.number(value)
        case "variable", []:
            return graph.variable(value)
        case "sum", [a] if len(value) == 1:
            return graph.scale(value[0], a)
        case "sum", _:
            return graph.combine(list(zip(value, operands, strict=True)))
        case "multiply", [a, b]:
            return graph.multiply(a, b)
        case "divide", [a, b] if b is not ZERO:
            return graph.divide(a, b)
        case "power", [a]:
            return graph.power(a, value)
        case "exp", [a]:
            return graph.exp(a)
        case "log", [a] if a.sign in (1, None):
            return graph.log(a)
    raise Rejected("an expression has no meaning")


def substitute(graph: Graph, root: Cell, values: Mapping[str, Cell]) -> Cell:
    """`root`, made anew in `graph`, with `values` in the place of some parameters."""
    made: dict[Cell, Cell] = {}
    for cell in walk(root):
        if cell.kind == "variable" and cell.value in values:
            made[cell] = values[cell.value]
        else:
            made[cell] = build(graph, cell.kind, cell.value, [made[operand] for operand in cell.operands])
    return made[root]


def derivative(graph: Graph, root: Cell, name: str) -> Cell:
    slopes: dict[Cell, Cell] = {}
    add, times, over = graph.add, graph.multiply, graph.divide
    for cell in walk(root):
        x, dx = cell.operands, [slopes[operand] for operand in cell.operands]
        if all(slope is ZERO for slope in dx):
            slope = ONE if cell.kind == "variable" and cell.value == name else ZERO
        elif cell.kind == "sum":
            slope = graph.combine(list(zip(cell.value, dx, strict=True)))
        elif cell.kind == "multiply":
            slope = add(times(dx[0], x[1]), times(x[0], dx[1]))
        elif cell.kind == "divide":
            slope = over(graph.subtract(dx[0], times(cell, dx[1])), x[1])
        elif cell.kind == "power":
            slope = times(graph.number(cell.value), times(graph.power(x[0], cell.value - 1), dx[0]))
        else:
            slope = times(cell, dx[0]) if cell.kind == "exp" else over(dx[0], x[0])
        slopes[cell] = slope
    return slopes[root]


def limit(graph: Graph, root: Cell, name: str, end: Cell, sign: Callable[[Cell], int | None]) -> Cell:
    """The limit as one parameter tends to `end`, for each value of the others. It may be infinite.

    `sign` gives a cell's sign, finite or not, if it has only one. Forms such as 0/0, 0 · ∞ and ∞ − ∞ are rejected.
    """

    def infinite(a: int | None, b: int | None) -> Cell:
        require(a and b, "a limit is indeterminate")
        return INFINITY if a == b else MINUS_INFINITY

    limits: dict[Cell, Cell] = {}
    for cell in walk(root):
        x = [limits[operand] for operand in cell.operands]
        if tuple(x) == cell.operands:
            found = end if cell.kind == "variable" and cell.value == name else cell
        elif cell.kind == "divide" and not x[1].finite:
            require(x[0].finite, "a limit is indeterminate")
            found = ZERO
        elif cell.kind == "divide" and not (sign(x[1]) and x[0].finite):
            require(sign(x[1]) is not None, "a divisor may vanish in the limit")
            found = infinite(sign(x[0]), sign(cell.operands[1]))
        elif cell.kind == "log" and sign(x[0]) != 1:
            require(sign(x[0]) == 0, "the argument of a log may vanish in the limit")
            found = MINUS_INFINITY
        elif all(operand.finite for operand in x):
            found = build(graph, cell.kind, cell.value, x)
        elif cell.kind == "sum":
            ends = {infinite(sign_of(k), term.sign) for k, term in zip(cell.value, x, strict=True) if not term.finite}
            require(len(ends) == 1, "a limit is indeterminate")
            found = ends.pop()
        elif cell.kind == "multiply":
            found = infinite(sign(x[0]), sign(x[1]))
        elif cell.kind == "power":
            found = x[0] if cell.value % 2 else INFINITY
        else:
            found = INFINITY if x[0] is INFINITY else ZERO
        limits[cell] = found
    return limits[root]
