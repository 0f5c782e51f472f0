"""One point of a small program as straight-line Python, since a NumPy call costs as much as twenty float operations.

Python's floats raise no flag when they underflow. So each value carries bounds on its size, and a check goes in
wherever those would let a result leave the range of a double. The code holds numbers and numbered names only: no text
of the user's.
"""

import math
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from gricean_impl.arguments import Range
from gricean_impl.layout import Array
from gricean_impl.program import Program, Step
from gricean_impl.running.lowering import doubles_of

PointFunction: TypeAlias = Callable[[dict[str, Any]], Array | None]

MOST_OPERATIONS = 1500
MOST_CELLS = 1000
PARAMETER_BITS = 64  # sizes are powers of 2
CHECKED_BITS = 300
RANGE_BITS = 1000


@dataclass
class Scalar:
    """A name or a literal in the code. Unless it is 0, its size is between 2**least and 2**most."""

    text: str
    least: float
    most: float
    positive: bool
    value: float | None = None


def _literal(value: float) -> Scalar:
    bits = math.log2(abs(value)) if value else 0.0
    return Scalar(f"({value!r})", bits, bits, value > 0, value)


def pays(program: Program) -> bool:
    steps = [step for step in program.steps if step.operands]
    if any(step.constant and doubles_of(step) is None for step in program.steps):
        return False
    operations = program.work + len(program.fixed)
    return operations <= min(MOST_OPERATIONS, 150 + 35 * len(steps)) and len(program.fixed) <= MOST_CELLS


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.known: dict[str, Scalar] = {}

    def assign(self, expression: str, least: float, most: float, positive: bool) -> Scalar:
        if expression not in self.known:
            self.known[expression] = Scalar(f"v{len(self.known)}", least, most, positive)
            self.lines.append(f"{self.known[expression].text} = {expression}")
        return self.known[expression]

    def check(self, scalar: Scalar) -> Scalar:
        """Give up on the point unless the value is of moderate size."""
        low, high = scalar.least < -CHECKED_BITS, scalar.most > CHECKED_BITS
        if low or high:
            size = scalar.text if scalar.positive else f"abs({scalar.text})"
            test = f"{2.0**-CHECKED_BITS!r} < " * low + size + f" < {2.0**CHECKED_BITS!r}" * high
            self.lines.append(f"if not {test}{'' if scalar.positive else f' and {scalar.text}'}: return None")
            scalar.least, scalar.most = max(scalar.least, -CHECKED_BITS), min(scalar.most, CHECKED_BITS)
        return scalar

    def product(self, left: Scalar, sign: str, right: Scalar) -> Scalar:
        if right.value == 1 or left.value == 0:
            return left
        if sign == "*" and (left.value == 1 or right.value == 0):
            return right
        if sign == "*" and left.text > right.text:
            left, right = right, left
        while True:
            least, most = (right.least, right.most) if sign == "*" else (-right.most, -right.least)
            least, most = left.least + least, left.most + most
            if -RANGE_BITS <= least and most <= RANGE_BITS:
                return self.assign(f"{left.text} {sign} {right.text}", least, most, left.positive and right.positive)
            self.check(max(left, right, key=lambda scalar: max(-scalar.least, scalar.most)))

    def total(self, terms: list[Scalar], sign: str = "+") -> Scalar:
        terms = [term for place, term in enumerate(terms) if term.value != 0 or (sign, place) == ("-", 0)] or terms[:1]
        if len(terms) == 1:
            return terms[0]
        if len(terms) > 50:  # Python's compiler recurses on a long sum
            return self.total([self.total(terms[:50]), *terms[50:]])
        terms = [self.check(term) if term.most > RANGE_BITS - 10 else term for term in terms]
        positive = sign == "+" and all(term.positive for term in terms)
        least = max(term.least for term in terms) if positive else min(term.least for term in terms) - 53
        most = max(term.most for term in terms) + math.log2(len(terms))
        return self.assign(f" {sign} ".join(term.text for term in terms), least, most, positive)

    def cell(self, step: Step, left: Scalar, right: Scalar) -> Scalar:
        match step.operation:
            case "add" | "subtract":
                return self.total([left, right], "+" if step.operation == "add" else "-")
            case "multiply" | "divide":
                return self.product(left, "*" if step.operation == "multiply" else "/", right)
            case "power" if left.value == 1 or right.value == 1:
                return left
            case "power" | "exp" if right.value == 0:
                return _literal(1.0)
            case "power" if right.value in (2, 3):
                square = self.product(left, "*", left)
                return square if right.value == 2 else self.product(square, "*", left)
            case "power":
                return self.check(self.assign(f"power({left.text}, {right.text})", -math.inf, math.inf, True))
            case "exp":
                return self.check(self.assign(f"exp({left.text})", -math.inf, math.inf, True))
            case "log":
                return self.assign(f"log({left.text})", -54, 10, False)
            case "absolute":
                return self.assign(f"abs({left.text})", left.least, left.most, left.positive)
            case "minimum":
                expression = f"{left.text} if {left.text} < {right.text} else {right.text}"
                return self.assign(expression, min(left.least, right.least), max(left.most, right.most), step.positive)
        if not left.positive:  # a requirement
            self.lines.append(f"if not {left.text} > 0.0: return None")
            left.positive = left.value is None
        return left

    def vector(self, step: Step, operands: list[list[Scalar]]) -> list[Scalar]:
        if step.constant:
            return [_literal(value) for value in step.constant.doubles().tolist()]
        if not (matrix := step.matrix):
            return [self.cell(step, cell[0], cell[-1]) for cell in zip(*operands, strict=True)]
        entries = zip(matrix.values.tolist(), matrix.columns.tolist(), strict=True)
        terms = [self.product(_literal(value), "*", operands[0][column]) for value, column in entries]
        return [self.total(terms[start:stop]) for start, stop in zip(matrix.starts, matrix.starts[1:], strict=False)]

    def parameter(self, place: int, allowed: Range, used: bool) -> Scalar:
        name, limit = f"p{place}", 2.0**PARAMETER_BITS
        low, high = (max(allowed.low, -limit), min(allowed.high, limit)) if used else (allowed.low, allowed.high)
        test = f"{max(low, 1 / limit) if used and low > 0 else low!r} <= {name} <= {high!r}"
        if used and low <= 0:
            test += f" and ({name} > {1 / limit!r} or {name} < {-1 / limit!r} or not {name})"
        self.lines.append(f"{name} = given.get(name{place}, default{place})")
        self.lines.append(f"if not (type({name}) is float and {test}): return None")
        return Scalar(name, -PARAMETER_BITS, math.log2(max(abs(low), abs(high), 1)), low > 0)


def point_function(
    program: Program, ranges: Mapping[str, Range], defaults: Mapping[str, float], shape: tuple[int, ...]
) -> PointFunction:
    """A function of a call's arguments. It returns None unless they are floats, and all goes well at that point."""
    writer = _Writer()
    scope: dict[str, Any] = {"exp": math.exp, "log": math.log, "power": math.pow, "empty": np.empty, "shape": shape}
    scope |= {"nan": math.nan, "inf": math.inf, "allows": frozenset(ranges).issuperset}
    scope["pack"] = struct.Struct(f"{len(program.fixed)}d").pack_into
    used = {step.name for step in program.steps}
    parameters = {}
    for place, (name, allowed) in enumerate(ranges.items()):
        scope[f"name{place}"], scope[f"default{place}"] = name, defaults.get(name)
        parameters[name] = writer.parameter(place, allowed, name in used)

    vectors: dict[Step, list[Scalar]] = {}
    for step in program.steps:
        picked = [
            [vectors[one][slot] for slot in picks.tolist()]
            for one, picks in zip(step.operands, step.picks, strict=True)
        ]
        vectors[step] = [parameters[step.name]] if step.name else writer.vector(step, picked)
    cells = [repr(value) for value in program.fixed.tolist()]
    for cell, slot in zip(program.cells.tolist(), program.slots.tolist(), strict=True):
        assert program.result
        scalar = vectors[program.result][slot]
        cells[cell] = scalar.text if scalar.positive else f"{scalar.text} + 0.0"

    body = "".join(f"  {line}\n" for line in ["if not allows(given): return None", *writer.lines])
    source = f"def point(given):\n try:\n{body} except (ArithmeticError, ValueError): return None\n"
    source += f" result = empty(shape)\n pack(result, 0, {', '.join(cells)})\n return result\n"
    exec(compile(source, "<gricean plan>", "exec"), scope)
    function: PointFunction = scope["point"]
    return function
