"""A program in the operations that are quickest on arrays of doubles."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from gricean_impl.layout import Array, distinct, every
from gricean_impl.program import Operation, Program, Step, prune
from gricean_impl.wide import Wide

FEW = 100  # numbers in a step, below which the cost of a NumPy call outweighs its arithmetic
WHOLE_POWERS = 1000  # up to here, repeated products lose under 1e-13
EVEN_STEPS = 64  # in a run of powers of a rounded number, whose error each step adds again

Picked: TypeAlias = tuple[Step, Array]  # a vector, and a slot of it for each slot of another


def in_range(program: Program) -> bool:
    return not any(step.constant and step.doubles is None for step in program.steps)


def lower(program: Program, *, single: bool) -> Program:
    """Large powers as products, or as exp(exponent · log base): `pow` costs more than a log and an exp together."""
    lowering = _Lowering(single)
    for step in program.steps:
        lowering.add(step)
    assert program.result
    result, slots = lowering.picked(program.result, program.slots)
    return prune(replace(program, steps=lowering.steps, result=result, slots=slots, rules=program.rules.copy()))


@dataclass(frozen=True)
class _Multiples:
    """Number i is `factors[i]` times slot `picks[i]` of `source`."""

    source: Step
    picks: Array
    factors: Array


class _Lowering:
    def __init__(self, single: bool) -> None:
        self.single = single
        self.steps: list[Step] = []
        self.done: dict[Step, Step] = {}
        self.places: dict[Step, Array] = {}  # where the slots of a step are now, if they have moved
        self.logarithms: dict[Step, Step] = {}

    def picked(self, step: Step, picks: Array) -> Picked:
        return self.done[step], self.places[step][picks] if step in self.places else picks

    def add(self, step: Step) -> None:
        operands = list(map(self.picked, step.operands, step.picks))
        if step.operation in ("power", "exp") and (found := self._as_products(step, operands)):
            self.done[step], self.places[step] = found
        elif step.operation == "power" and (step.size > FEW or not self.single):
            self.done[step] = self._power(*operands)
        elif operands:
            steps, picks = zip(*operands, strict=True)
            self.done[step] = self._emit(replace(step, operands=steps, picks=picks))
        else:
            self.done[step] = self._emit(step)

    def _emit(self, step: Step) -> Step:
        self.steps.append(step)
        return step

    def _apply(self, operation: Operation, *operands: Picked) -> Picked:
        steps, picks = zip(*operands, strict=True)
        return self._emit(Step(operation, len(picks[0]), steps, picks, operation == "exp")), every(len(picks[0]))

    def _constant(self, values: Array) -> Step:
        return self._emit(Step("constant", len(values), constant=Wide.of(values)))

    def _power(self, base: Picked, exponent: Picked) -> Step:
        return self._apply("exp", self._apply("multiply", self._logarithm(*base), exponent))[0]

    def _logarithm(self, base: Step, picks: Array) -> Picked:
        if base.operation == "exp":
            return base.operands[0], base.picks[0][picks]
        if base not in self.logarithms and base.doubles is not None:
            with np.errstate(all="ignore"):  # a slot that is not positive is not picked
                self.logarithms[base] = self._constant(np.nan_to_num(np.log(base.doubles), copy=False))
        elif base not in self.logarithms:
            self.logarithms[base] = self._apply("log", (base, every(base.size)))[0]
        return self.logarithms[base], picks

    def _as_products(self, step: Step, operands: list[Picked]) -> Picked | None:
        if self.single and step.size <= 4 * FEW:
            return None
        *bases, (exponent, picks) = operands
        if exponent.doubles is None:
            return self._even_powers(bases, _multiples(exponent, picks)) if exponent.operation == "multiply" else None
        # Whole exponents of one base that leave few gaps, as a binomial's do.
        counts = exponent.doubles[picks]
        whole = (counts % 1 == 0).all() and counts.min() >= 0 and 1 < counts.max() <= min(4 * step.size, WHOLE_POWERS)
        if not (whole and bases and bases[0][0].size == 1):
            return None
        return self._powers(bases[0][0], int(counts.max())), counts.astype(np.intp)

    def _even_powers(self, bases: list[Picked], exponents: _Multiples) -> Picked | None:
        """Exponents that rise in even steps, as along an axis of weights, need one exp for each run of them."""
        factors, source = exponents.factors, exponents.source
        if len(factors) < 8 or not factors.any():
            return None
        with np.errstate(all="ignore"):
            unit = factors[np.where(factors == 0, np.inf, np.abs(factors)).argmin()]
            counts = np.rint(ratios := factors / unit)
            if not (
                counts.min() >= 0 and counts.max() <= EVEN_STEPS and (abs(ratios - counts) <= 5e-16 * counts).all()
            ):
                return None
        keys = exponents.picks + (bases[0][1].astype(np.intp) * source.size if bases else 0)
        runs, run = distinct(keys, int(keys.max()) + 1)
        if 4 * len(runs) > len(factors) or len(runs) * (counts.max() + 1) > 2 * len(factors):
            return None
        first = self._apply("multiply", (source, runs % source.size), (self._constant(np.array([unit])), 0 * runs))
        roots = self._power((bases[0][0], runs // source.size), first) if bases else self._apply("exp", first)[0]
        return self._powers(roots, int(counts.max())), counts.astype(np.intp) * len(runs) + run

    def _powers(self, bases: Step, highest: int) -> Step:
        return self._emit(Step("powers", (highest + 1) * bases.size, (bases,), (every(bases.size),), positive=True))


def _multiples(step: Step, picks: Array) -> _Multiples:
    """The picked slots, traced back through products with constants."""
    factors = np.ones(len(picks))
    while step.operation == "multiply":
        sides = sorted(zip(step.operands, step.picks, strict=True), key=lambda side: side[0].doubles is None)
        (constant, constant_picks), (source, source_picks) = sides
        if constant.doubles is None:
            break
        try:
            with np.errstate(all="raise"):
                factors = factors * constant.doubles[constant_picks[picks]]
        except FloatingPointError:
            break
        step, picks = source, source_picks[picks]
    return _Multiples(step, picks, factors)
