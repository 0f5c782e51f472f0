"""A formula is returned only if the conditions that it rests on hold throughout the parameters' ranges.

The test is quick, and errs only by refusing: bound each generator, and look at the signs of coefficients.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly

from gricean_oracle.balls import Balls, ball_sign
from gricean_oracle.cells import sign_of, to_fmpq
from gricean_oracle.forms import factor
from gricean_oracle.formulas import Formulas
from gricean_oracle.quotients import FormulaTooLarge, Generator, Quotient
from gricean_oracle.ranges import rational_beyond
from gricean_oracle.rules import Condition, Rules
from gricean_spec.errors import BadInput, Undecided, shorten
from gricean_spec.intervals import Interval
from gricean_spec.numerals import rational_text

Span: TypeAlias = tuple[fmpq | None, fmpq | None]  # open; None is an infinite end

_ANY = frozenset((-1, 0, 1))
_ALLOWED = {">": {1}, "<": {-1}, ">=": {0, 1}, "!=": {-1, 1}}
_WANTED = {">": "positive", "<": "negative", ">=": "0 or more", "!=": "other than 0"}
_SPLITS = 5
_EXPANDED_TERMS = 200_000


def require_throughout(conditions: Sequence[Condition], rules: Rules) -> None:
    signs = _Signs(rules)
    for condition in conditions:
        with suppress(FormulaTooLarge):
            if signs.of(rules.forms(condition.cell)) <= _ALLOWED[condition.relation]:
                continue
        raise _refusal(condition, rules)


class _Signs:
    """The signs that a quotient may take inside the ranges."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._spans: dict[Generator, Span] = {}

    def of(self, form: Quotient) -> frozenset[int]:
        # The denominator cannot vanish, by the conditions before this one, so one point gives its sign.
        constant, factors = factor(form.numerator)
        signs = {sign_of(constant) * (-1 if self.rules.forms.is_negative(form.denominator, form.generators) else 1)}
        for polynomial, times in factors:
            part = form.like(polynomial)
            own = _signs_in_box(part.numerator, [self._span(generator) for generator in part.generators], _SPLITS)
            signs = {a * b**times for a in signs for b in own}
        return frozenset(signs)

    def _span(self, generator: Generator) -> Span:
        if generator not in self._spans:
            low, high = (None if end is None else to_fmpq(end) for end in self._ends(generator))
            self._spans[generator] = low, high
        return self._spans[generator]

    def _ends(self, generator: Generator) -> tuple[Fraction | int | None, Fraction | int | None]:
        if generator.kind == "variable":
            within = self.rules.graph.ranges[generator.name]
            return within.low, within.high
        if generator.cell.constant and (low := rational_beyond(generator.cell, upward=False)) is not None:
            return low, rational_beyond(generator.cell, upward=True)
        if generator.kind == "exp":
            signs = self.of(generator.argument)
            return 1 if signs == {1} else 0, 1 if signs == {-1} else None
        signs = self.of(generator.argument - self.rules.forms.number(1))
        return 0 if signs == {1} else None, 0 if signs == {-1} else None


def _signs_in_box(polynomial: fmpq_mpoly, box: Sequence[Span], splits: int) -> frozenset[int]:
    used = [i for i, degree in enumerate(polynomial.degrees()) if degree > 0]
    if not used:
        return frozenset([sign_of(polynomial.leading_coefficient())])
    degrees = polynomial.degrees()
    growth = [int(degrees[i]) + 1 for i in used if box[i] != (fmpq(0), None)]
    if prod(growth) * len(polynomial) > _EXPANDED_TERMS:
        return _ANY
    unbounded = [i for i in used if box[i] == (None, None)]
    if not unbounded and len(signs := frozenset(map(sign_of, _on_orthant(polynomial, box, used).coeffs()))) == 1:
        return signs
    if not splits:
        return _ANY
    i = unbounded[0] if unbounded else used[splits % len(used)]
    low, high = box[i]
    middle = _middle(low, high)
    signs = _signs_in_box(polynomial.subs({i: middle}), box, splits - 1)
    for half in ((low, middle), (middle, high)):
        if signs != _ANY:
            signs |= _signs_in_box(polynomial, [*box[:i], half, *box[i + 1 :]], splits - 1)
    return signs


def _middle(low: fmpq | None, high: fmpq | None) -> fmpq:
    if low is not None:
        return low + 1 + abs(low) if high is None else (low + high) / 2
    return fmpq(0) if high is None else high - 1 - abs(high)


def _on_orthant(polynomial: fmpq_mpoly, box: Sequence[Span], used: Sequence[int]) -> fmpq_mpoly:
    """A polynomial with the same signs, in variables that each run over (0, ∞)."""
    context = polynomial.context()

    def substitute(i: int, start: fmpq | int, step: fmpq | int) -> fmpq_mpoly:
        return polynomial.compose(*(t * step + start if j == i else t for j, t in enumerate(context.gens())))

    for i in used:
        match box[i]:
            case fmpq() as low, fmpq() as high:  # x = low + (high − low) / (1 + t)
                polynomial = substitute(i, low, high - low)
                top = polynomial.degrees()[i]
                polynomial = context.from_dict({(*k[:i], top - k[i], *k[i + 1 :]): c for k, c in polynomial.terms()})
                polynomial = substitute(i, 1, 1)
            case fmpq() as low, None if low:
                polynomial = substitute(i, low, 1)
            case None, fmpq() as high:
                polynomial = substitute(i, high, -1)
    return polynomial


def _trial_values(within: Interval) -> Iterator[Fraction]:
    simple = [Fraction(x) for x in ("0", "1", "-1", "2", "1/2", "10", "-10", "1/1000", "1000", "-1000")]
    low, high = within.low, within.high
    near_ends = [end + step for end in (low, high) if end is not None for step in simple]
    between = [low + (high - low) * Fraction(k, 20) for k in range(20)] if low is not None and high is not None else []
    return (x for x in dict.fromkeys(simple + between + near_ends) if x in Interval(low, high))


def _refusal(condition: Condition, rules: Rules) -> BadInput | Undecided:
    source = condition.node.source if condition.node else None
    what = condition.why + (f" in {source.table}" if source and source.table else "")
    with suppress(FormulaTooLarge):
        what += f", {shorten(Formulas(rules.forms)(rules.forms(condition.cell)).text)},"
    hint = "narrow the range with `where`, as in 0 < x < 1, or give the parameter a value."
    usual = rules.constant_sign(condition.cell)
    for name, within in rules.graph.ranges.items():
        for value in _trial_values(within):
            ball = Balls({**rules.sample, name: value}, 256)(condition.cell)
            if ball_sign(ball) == -usual or (ball.is_zero() and condition.relation != ">="):
                there = (
                    f"{'0' if ball.is_zero() else _WANTED['<' if usual > 0 else '>']} at {name}={rational_text(value)}"
                )
                elsewhere = _WANTED[">" if usual > 0 else "<"]
                message = f"no one formula covers the whole range: {what} is {there}, and {elsewhere} elsewhere"
                return BadInput(message, hint, source)
    return Undecided(f"cannot show that {what} is {_WANTED[condition.relation]} throughout the range", hint, source)
