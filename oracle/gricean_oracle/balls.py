"""Arb balls that hold the value of a cell, at a point or over a box of balls."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TypeAlias

from flint import arb, ctx, fmpq

from gricean_oracle.cells import Cell, to_fmpq, walk

Point: TypeAlias = Mapping[str, Fraction | fmpq | arb]

PRECISIONS = (128, 512, 2048, 8192, 32768, 65536, 131072)  # in bits


def ball_power(base: arb, exponent: int) -> arb:
    """A positive whole power. Arb's own is NaN on a ball that holds 0."""
    if not base.contains(0):
        return base**exponent
    size = base.abs_upper() ** exponent
    return size.union(-size if exponent % 2 else arb(0))


def _accuracy(ball: arb) -> float:
    return ball.rel_accuracy_bits() if ball.is_finite() else -math.inf


class Balls:
    """Evaluates cells at one precision, each once. A ball that is not finite says nothing."""

    def __init__(self, point: Point | None = None, precision: int = 64) -> None:
        self.point, self.precision = point or {}, precision
        self.known: dict[Cell, arb] = {}
        self.equals: dict[Cell, Cell] = {}  # other forms of some cells, which may lose less to cancellation

    def __call__(self, cell: Cell) -> arb:
        if cell not in self.known:
            self.evaluate(cell)
        return self.known[cell]

    def evaluate(self, *cells: Cell) -> None:
        known = self.known
        with ctx.workprec(self.precision):
            for cell in walk(*cells, known=known):
                known[cell] = self._ball(cell, [known[operand] for operand in cell.operands])
                if cell in self.equals:
                    self.tighten(cell, self.equals[cell])

    def tighten(self, cell: Cell, equal: Cell) -> None:
        self.known[cell] = max(self(cell), self(equal), key=_accuracy)

    def _ball(self, cell: Cell, operands: list[arb]) -> arb:
        match cell.kind:
            case "sum":
                total: arb = operands[0] * cell.value[0]
                for i in range(1, len(operands)):
                    total += operands[i] * cell.value[i]
                return total
            case "divide":
                return operands[0] / operands[1]
            case "multiply":
                return operands[0] * operands[1]
            case "exp":
                return operands[0].exp()
            case "log":
                return operands[0].log()
            case "power":
                return ball_power(operands[0], cell.value)
            case "variable":
                value = self.point[cell.value]
                return value if isinstance(value, arb) else arb(to_fmpq(value))
            case _:
                return arb(cell.value)


class Refinement:
    """Ever tighter balls at one point. Work at each precision is shared between cells."""

    def __init__(self, point: Point | None = None) -> None:
        self.point = point
        self._balls: dict[int, Balls] = {}
        self._equals: dict[Cell, Cell] = {}

    def learn(self, cell: Cell, equal: Cell) -> None:
        self._equals[cell] = equal
        for balls in self._balls.values():
            balls.tighten(cell, equal)

    def at(self, precision: int) -> Balls:
        if precision not in self._balls:
            self._balls[precision] = Balls(self.point, precision)
            self._balls[precision].equals = self._equals
        return self._balls[precision]

    def __call__(self, cell: Cell) -> Iterator[arb]:
        return (self.at(precision)(cell) for precision in PRECISIONS)


def ball_sign(ball: arb) -> int | None:
    return 1 if ball > 0 else -1 if ball < 0 else None
