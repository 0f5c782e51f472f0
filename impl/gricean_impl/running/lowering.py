"""A program in the operations that are quickest on arrays of doubles."""

from dataclasses import replace

import numpy as np

from gricean_impl.layout import Array, every
from gricean_impl.program import Program, Step, prune
from gricean_impl.wide import Wide

FEW = 100  # numbers in a step, below which the cost of a NumPy call outweighs its arithmetic
WHOLE_POWERS = 1000  # up to here, repeated products lose under 1e-13


def in_range(program: Program) -> bool:
    return not any(step.constant and step.doubles is None for step in program.steps)


def _whole_exponents(step: Step) -> Array | None:
    """The exponents of one base, if they are whole and leave few gaps, as a binomial's do."""
    base, exponent = step.operands
    if base.size > 1 or exponent.doubles is None:
        return None
    values = exponent.doubles[step.picks[1]]
    whole = (values % 1 == 0).all() and values.min() >= 0 and 1 < values.max() <= min(4 * step.size, WHOLE_POWERS)
    return values.astype(np.intp) if whole else None


def lower(program: Program, *, single: bool) -> Program:
    """Large powers as products, or as exp(exponent · log base): `pow` costs more than a log and an exp together."""
    steps: list[Step] = []
    done: dict[Step, Step] = {}
    logarithms: dict[Step, Step] = {}
    places: dict[Step, Array] = {}  # where the slots of a step are now, if they have moved

    def emit(step: Step) -> Step:
        steps.append(step)
        return step

    def logarithm(base: Step, picks: Array) -> tuple[Step, Array]:
        if base.operation == "exp":
            return base.operands[0], base.picks[0][picks]
        if base not in logarithms and base.doubles is not None:
            with np.errstate(all="ignore"):  # a slot that is not positive is not picked
                values = np.nan_to_num(np.log(base.doubles), copy=False)
            logarithms[base] = emit(Step("constant", base.size, constant=Wide.of(values)))
        elif base not in logarithms:
            logarithms[base] = emit(Step("log", base.size, (base,), (every(base.size),), table=base.table))
        return logarithms[base], picks

    def picked(step: Step, picks: Array) -> Array:
        return places[step][picks] if step in places else picks

    for step in program.steps:
        picks = tuple(map(picked, step.operands, step.picks))
        lowered = replace(step, operands=tuple(done[operand] for operand in step.operands), picks=picks)
        lowered = lowered if step.operands else step
        if step.operation == "power" and (step.size > FEW or not single):
            if (not single or step.size > 4 * FEW) and (exponents := _whole_exponents(lowered)) is not None:
                lowered = Step("powers", int(exponents.max()) + 1, lowered.operands[:1], (picks[0][:1],), True)
                places[step] = exponents
            else:
                base, bases = logarithm(lowered.operands[0], picks[0])
                scaled = emit(Step("multiply", step.size, (base, lowered.operands[1]), (bases, picks[1])))
                lowered = Step("exp", step.size, (scaled,), (every(step.size),), positive=True)
        done[step] = emit(lowered)
    assert program.result
    result, slots = done[program.result], picked(program.result, program.slots)
    return prune(replace(program, steps=steps, result=result, slots=slots, rules=program.rules.copy()))
