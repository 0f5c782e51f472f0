"""A program in the operations that are quickest on arrays of doubles."""

from dataclasses import replace

import numpy as np

from gricean_impl.layout import Array, distinct
from gricean_impl.program import Program, Step, prune
from gricean_impl.wide import SMALLEST, Wide

FEW = 100  # numbers in a step, below which the cost of a NumPy call outweighs its arithmetic


def doubles_of(step: Step) -> Array | None:
    """A constant's values, unless one is outside the range of a double."""
    assert step.constant
    with np.errstate(all="ignore"):
        values = step.constant.doubles()
    in_range = (step.constant.mantissa == 0) | ((np.abs(values) >= SMALLEST) & np.isfinite(values))
    return values if in_range.all() else None


def with_logarithms(program: Program, width: int) -> Program:
    """Each large power as exp(exponent · log base): the log is shared, or known, and `pow` costs more than both."""
    steps: list[Step] = []
    done: dict[Step, Step] = {}
    logarithms: dict[Step, Step] = {}

    def emit(step: Step) -> Step:
        steps.append(step)
        return step

    def logarithm(base: Step, picks: Array) -> tuple[Step, Array]:
        if base.operation == "exp":
            return base.operands[0], base.picks[0][picks]
        if base.constant:
            used, places = distinct(picks, base.size)
            values: Wide = base.constant.map(lambda part: part[used]).log()
            return emit(Step("constant", len(used), constant=values)), places
        if base not in logarithms:
            logarithms[base] = emit(Step("log", base.size, (base,), (np.arange(base.size),), table=base.table))
        return logarithms[base], picks

    for step in program.steps:
        lowered = replace(step, operands=tuple(done[operand] for operand in step.operands))
        if step.operation == "power" and step.size * width > FEW:
            base, picks = logarithm(lowered.operands[0], step.picks[0])
            scaled = emit(Step("multiply", step.size, (base, lowered.operands[1]), (picks, step.picks[1])))
            lowered = Step("exp", step.size, (scaled,), (np.arange(step.size),), positive=True)
        done[step] = emit(lowered)
    result = program.result and done[program.result]
    return prune(replace(program, steps=steps, result=result, rules=program.rules.copy()))
