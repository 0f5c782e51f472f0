"""One point of a small program as straight-line Python, since a NumPy call costs as much as twenty float operations.

Python's floats raise no flag when they underflow. So each value carries bounds on its size, and a check goes in
wherever those would let a result leave the range of a double. The code holds numbers and numbered names only: no text
of the user's.
"""

import math
import struct
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from gricean_impl.arguments import Range
from gricean_impl.layout import Array
from gricean_impl.program import Program, Step
from gricean_impl.running.lowering import in_range
from gricean_impl.running.unrolling import unroll

PointFunction: TypeAlias = Callable[[dict[str, Any]], Array | None]

MOST_OPERATIONS = 1500
LONGEST_EXPRESSION = 150  # characters, well within the nesting that Python allows
PARAMETER_BITS = 64  # sizes are powers of 2
CHECKED_BITS = 300
RANGE_BITS = 1000

_SOURCE = """
def with_defaults(shape{defaults}):
    def point(given):
        try:
            {body}
        except (ArithmeticError, ValueError):
            return None
        return result
    return point
"""


@dataclass
class Scalar:
    """An expression in the code. Unless it is 0, its size is between 2**least and 2**most."""

    text: str
    least: float
    most: float
    positive: bool


def pays(program: Program) -> bool:
    """Whether scalar code would beat NumPy calls, by rough nanoseconds."""
    steps = [step for step in program.steps if step.operands]
    scalar = sum(step.work * (70 if step.operation in ("power", "exp", "log") else 20) for step in steps)
    arrays = 5000 + sum(1600 if step.matrix else 800 for step in steps)
    return scalar + 12 * len(program.fixed) < arrays and program.work <= MOST_OPERATIONS and in_range(program)


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []

    def name(self, scalar: Scalar) -> Scalar:
        if not scalar.text.isidentifier():
            self.lines.append(f"v{len(self.lines)} = {scalar.text}")
            scalar.text = f"v{len(self.lines) - 1}"
        return scalar

    def check(self, scalar: Scalar) -> Scalar:
        """Give up on the point unless the value is of moderate size."""
        low, high = scalar.least < -CHECKED_BITS, scalar.most > CHECKED_BITS
        if low or high:
            name = self.name(scalar).text
            size = name if scalar.positive else f"abs({name})"
            test = f"{2.0**-CHECKED_BITS!r} < " * low + size + f" < {2.0**CHECKED_BITS!r}" * high
            self.lines.append(f"if not {test}{'' if scalar.positive else f' and {name}'}: return None")
            scalar.least, scalar.most = max(scalar.least, -CHECKED_BITS), min(scalar.most, CHECKED_BITS)
        return scalar

    def product(self, left: Scalar, sign: str, right: Scalar) -> Scalar:
        while True:
            least, most = (right.least, right.most) if sign == "*" else (-right.most, -right.least)
            least, most = left.least + least, left.most + most
            if least >= -RANGE_BITS and most <= RANGE_BITS:
                return Scalar(f"({left.text} {sign} {right.text})", least, most, left.positive and right.positive)
            self.check(max(left, right, key=lambda scalar: max(-scalar.least, scalar.most)))

    def total(self, left: Scalar, sign: str, right: Scalar) -> Scalar:
        left, right = (self.check(part) if part.most > RANGE_BITS else part for part in (left, right))
        positive = sign == "+" and left.positive and right.positive
        least = max(left.least, right.least) if positive else max(min(left.least, right.least) - 53, -1074)
        return Scalar(f"({left.text} {sign} {right.text})", least, max(left.most, right.most) + 1, positive)

    def step(self, step: Step, left: Scalar, right: Scalar) -> Scalar:
        match step.operation:
            case "add" | "subtract":
                return self.total(left, "+" if step.operation == "add" else "-", right)
            case "multiply" | "divide":
                return self.product(left, "*" if step.operation == "multiply" else "/", right)
            case "power":  # a result that is too large raises OverflowError
                return self.check(Scalar(f"power({left.text}, {right.text})", -math.inf, 1024, True))
            case "exp":
                return self.check(Scalar(f"exp({left.text})", -math.inf, 1024, True))
            case "log":
                return Scalar(f"log({left.text})", -54, 10, False)
            case "absolute":
                return replace(left, text=f"abs({left.text})")
            case "minimum":
                least, most = min(left.least, right.least), max(left.most, right.most)
                return Scalar(f"min({left.text}, {right.text})", least, most, left.positive and right.positive)
        assert step.operation == "require"
        if not left.positive:
            self.lines.append(f"if not {left.text} > 0.0: return None")
            left.positive = True
        return left

    def parameter(self, place: int, allowed: Range, used: bool) -> Scalar:
        name, limit = f"p{place}", 2.0**PARAMETER_BITS
        low, high = (max(allowed.low, -limit), min(allowed.high, limit)) if used else (allowed.low, allowed.high)
        test = f"{max(low, 1 / limit) if used and low > 0 else low!r} <= {name} <= {high!r}"
        if used and low <= 0:
            test += f" and ({name} > {1 / limit!r} or {name} < {-1 / limit!r} or not {name})"
        self.lines.append(f"{name} = given.get(name{place}, default{place})")
        self.lines.append(f"if not (type({name}) is float and {test}): return None")
        return Scalar(name, -PARAMETER_BITS, math.log2(max(abs(low), abs(high), 1)), low > 0)


def point_functions(program: Program, ranges: Mapping[str, Range]) -> Callable[..., PointFunction]:
    """A function from the result's shape and each parameter's default to a function of a call's arguments.

    That one returns None unless they are floats, and all goes well at that point.
    """
    writer = _Writer()
    scope: dict[str, Any] = {"exp": math.exp, "log": math.log, "power": math.pow, "empty": np.empty}
    scope |= {"nan": math.nan, "inf": math.inf, "allows": frozenset(ranges).issuperset}
    scope["pack"] = struct.Struct(f"{len(program.fixed)}d").pack_into
    used = {step.name for step in program.steps}
    parameters = {}
    for place, (name, allowed) in enumerate(ranges.items()):
        scope[f"name{place}"] = name
        parameters[name] = writer.parameter(place, allowed, name in used)

    unrolled = unroll(program, pow_is_slow=False)
    uses = Counter([*unrolled.cells, *(operand for step in unrolled.steps for operand in step.operands)])
    scalars: dict[Step, Scalar] = {}
    for step in unrolled.steps:
        if step.doubles is not None:
            value = float(step.doubles[0])
            bits = math.log2(abs(value) or 1)
            scalars[step] = Scalar(f"({value!r})", bits, bits, value > 0)
        elif step.name:
            scalars[step] = parameters[step.name]
        else:
            scalars[step] = writer.step(step, scalars[step.operands[0]], scalars[step.operands[-1]])
            if uses[step] > 1 or len(scalars[step].text) > LONGEST_EXPRESSION:
                writer.name(scalars[step])
    cells = ", ".join(repr(cell) if isinstance(cell, float) else scalars[cell].text for cell in unrolled.cells)
    lines = ["if not allows(given): return None", *writer.lines, "result = empty(shape)", f"pack(result, 0, {cells})"]
    defaults = "".join(f", default{place}" for place in range(len(ranges)))
    source = _SOURCE.format(defaults=defaults, body="\n            ".join(lines))
    exec(compile(source, "<gricean plan>", "exec"), scope)
    function: Callable[..., PointFunction] = scope["with_defaults"]
    return function
