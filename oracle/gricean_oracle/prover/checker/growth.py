"""Writes a cell as exp(growth) · rest, where the growth is a polynomial in one parameter.

Two sides that both vanish as alpha grows cannot be told apart by intervals. Their rests can, since each sum is
divided by its largest term. The identity holds whichever term is taken for the largest.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import TypeAlias

from flint import fmpq

from gricean_oracle.balls import Balls
from gricean_oracle.cells import ONE, ZERO, Cell, Graph, walk
from gricean_oracle.prover.checker.boxes import Point
from gricean_oracle.prover.checker.rejection import require

Polynomial: TypeAlias = tuple[Cell, ...]  # coefficients from degree 0, which may themselves depend on the parameter
_MOST_DEGREE = 12
_PLUS, _MINUS = fmpq(1), fmpq(-1)


class _Scaling:
    def __init__(self, graph: Graph, name: str, far: Point, is_zero: Callable[[Cell], bool]) -> None:
        self.graph, self.variable, self.far, self.is_zero = graph, graph.variable(name), Balls(far, 128), is_zero
        self.growth: dict[Cell, Polynomial] = {}
        self.rest: dict[Cell, Cell] = {}
        self.expansions: dict[Cell, Polynomial] = {}  # of the cells that stand in exponents

    def combine(self, terms: Sequence[tuple[fmpq, Polynomial]]) -> Polynomial:
        columns = zip_longest(*(polynomial for _, polynomial in terms), fillvalue=ZERO)
        sums = [self.graph.combine([(k, x) for (k, _), x in zip(terms, column, strict=True)]) for column in columns]
        return tuple(ZERO if x.constant and self.is_zero(x) else x for x in sums)

    def value(self, polynomial: Polynomial) -> Cell:
        total = ZERO
        for coefficient in reversed(polynomial):
            total = self.graph.add(self.graph.multiply(total, self.variable), coefficient)
        return total

    def expand(self, cell: Cell) -> Polynomial:
        if cell not in self.expansions:
            self.expansions[cell] = self._expand(cell)
            require(len(self.expansions[cell]) <= _MOST_DEGREE, "an exponent's degree is too high")
        return self.expansions[cell]

    def _expand(self, cell: Cell) -> Polynomial:
        graph, x = self.graph, cell.operands
        if cell.constant or cell is self.variable:
            return (cell,) if cell.constant else (ZERO, ONE)
        if cell.kind == "sum":
            return self.combine(list(zip(cell.value, map(self.expand, x), strict=True)))
        if cell.kind == "multiply":
            a, b = map(self.expand, x)
            return self.combine([(_PLUS, (*[ZERO] * i, *(graph.multiply(p, q) for q in b))) for i, p in enumerate(a)])
        if cell.kind == "log":
            return self.combine([(_PLUS, self.growth[x[0]]), (_PLUS, (graph.log(self.rest[x[0]]),))])
        return (graph.multiply(graph.exp(self.value(self.growth[cell])), self.rest[cell]),)

    def scale(self, cell: Cell) -> tuple[Polynomial, Cell]:
        graph = self.graph
        growths, rests = [self.growth[x] for x in cell.operands], [self.rest[x] for x in cell.operands]
        if cell.constant or cell.kind == "variable":
            return (), cell
        if cell.kind == "exp":
            exponent = self.expand(cell.operands[0])
            return (ZERO, *exponent[1:]), graph.exp(exponent[0])
        if cell.kind == "log":
            return (), self.value(self.expand(cell))
        if cell.kind == "power":
            return self.combine([(fmpq(cell.value), growths[0])]), graph.power(rests[0], cell.value)
        if cell.kind == "multiply":
            return self.combine([(_PLUS, growths[0]), (_PLUS, growths[1])]), graph.multiply(*rests)
        if cell.kind == "divide":
            return self.combine([(_PLUS, growths[0]), (_MINUS, growths[1])]), graph.divide(*rests)
        largest = max(growths, key=lambda growth: self.far(self.value(growth)).mid())
        ratios = [graph.exp(self.value(self.combine([(_PLUS, growth), (_MINUS, largest)]))) for growth in growths]
        return largest, graph.combine(list(zip(cell.value, map(graph.multiply, ratios, rests), strict=True)))


def without_growth(graph: Graph, root: Cell, name: str, far: Point, is_zero: Callable[[Cell], bool]) -> Cell:
    """A cell with the sign of `root`. Terms are ranked at the point `far`."""
    scaling = _Scaling(graph, name, far, is_zero)
    for cell in walk(root):
        scaling.growth[cell], scaling.rest[cell] = scaling.scale(cell)
    return scaling.rest[root]
