"""A small program, one slot at a time.

With nothing left to pick or to multiply by 0 and 1, a step is one operation on floats, or on rows of points.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from gricean_impl.program import Operation, Program, Step
from gricean_impl.running.lowering import WHOLE_POWERS
from gricean_impl.wide import Wide

Value: TypeAlias = Step | float

_FIRST = np.zeros(1, dtype=np.intp)


@dataclass(frozen=True)
class Unrolled:
    steps: list[Step]  # all of size 1
    cells: list[Value]


class _Unroller:
    def __init__(self, pow_is_slow: bool) -> None:
        self.pow_is_slow = pow_is_slow
        self.made: dict[tuple[object, ...], Step] = {}

    def emit(self, operation: Operation, *operands: Value) -> Step:
        if (key := (operation, *operands)) not in self.made:
            steps = tuple(self.constant(part) if isinstance(part, float) else part for part in operands)
            positive = operation not in ("log", "subtract") and all(step.positive for step in steps)
            positive |= operation in ("exp", "power")
            self.made[key] = Step(operation, 1, steps, (_FIRST,) * len(steps), positive)
        return self.made[key]

    def constant(self, value: float) -> Step:
        if (value,) not in self.made:
            self.made[value,] = Step("constant", 1, positive=value > 0, constant=Wide.of(np.array([value])))
        return self.made[value,]

    def apply(self, operation: Operation, left: Value, right: Value = 0.0) -> Value:
        if operation in ("add", "multiply") and isinstance(left, float):
            left, right = right, left
        match operation:
            case "add" | "subtract" if right == 0:
                return left
            case "multiply" | "divide" | "power" if right == 1:
                return left
            case "multiply" if right == 0:
                return 0.0
            case "power" if left == 1 or right == 0:
                return 1.0
            case "exp" if left == 0:
                return 1.0
            case "log" if isinstance(left, float) and left > 0:
                return float(np.log(left))
            case "exp" | "log" | "absolute" | "require":
                return self.emit(operation, left)
            case "power" if isinstance(right, float) and right % 1 == 0 and 0 < right <= WHOLE_POWERS:
                half = self.apply("power", left, right // 2)
                return self.apply("multiply", half, self.apply("power", left, right - right // 2))
            case "power" if self.pow_is_slow:
                return self.apply("exp", self.apply("multiply", self.apply("log", left), right))
            case "add" | "multiply" if (operation, right, left) in self.made:
                return self.emit(operation, right, left)
        return self.emit(operation, left, right)

    def vector(self, step: Step, operands: list[list[Value]]) -> list[Value]:
        if step.name:
            return [self.made.setdefault((step.name,), step)]
        if step.doubles is not None:
            return list(step.doubles.tolist())
        if not (matrix := step.matrix):
            return [self.apply(step.operation, *cell) for cell in zip(*operands, strict=True)]
        entries = list(zip(matrix.values.tolist(), matrix.columns.tolist(), strict=True))
        totals: list[Value] = []
        for start, stop in zip(matrix.starts, matrix.starts[1:], strict=False):
            total: Value = 0.0
            for value, column in entries[start:stop]:
                total = self.apply("add", total, self.apply("multiply", operands[0][column], value))
            totals.append(total)
        return totals


def unroll(program: Program, *, pow_is_slow: bool) -> Unrolled:
    """The program's constants must be in the range of a double."""
    unroller = _Unroller(pow_is_slow)
    vectors: dict[Step, list[Value]] = {}
    for step in program.steps:
        pairs = zip(step.operands, step.picks, strict=True)
        vectors[step] = unroller.vector(step, [[vectors[one][slot] for slot in picks.tolist()] for one, picks in pairs])
    cells: list[Value] = program.fixed.tolist()
    for cell, slot in zip(program.cells.tolist(), program.slots.tolist(), strict=True):
        assert program.result
        cells[cell] = vectors[program.result][slot]
    needed = set(cells)
    for step in reversed(unroller.made.values()):
        if step in needed or step.operation == "require":
            needed.update((step, *step.operands))
    return Unrolled([step for step in unroller.made.values() if step in needed], cells)
