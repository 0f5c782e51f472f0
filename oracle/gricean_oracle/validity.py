"""A formula is returned only if the conditions that it rests on hold throughout the parameters' ranges.

The test is quick, and errs only by refusing: bound each generator, and look at the signs of coefficients.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod

from flint import fmpq_mpoly

from gricean_oracle.balls import Balls, ball_sign
from gricean_oracle.cells import sign_of, to_fmpq
from gricean_oracle.forms import factor
from gricean_oracle.formulas import Formulas
from gricean_oracle.orthants import MOST_TERMS, orthant_sign
from gricean_oracle.quotients import FormulaTooLarge, Generator, Quotient
from gricean_oracle.ranges import rational_beyond
from gricean_oracle.rules import Condition, Rules
from gricean_spec.errors import BadInput, Undecided, shorten
from gricean_spec.intervals import Interval
from gricean_spec.numerals import rational_text

_ANY = frozenset((-1, 0, 1))
_ALLOWED = {">": {1}, "<": {-1}, ">=": {0, 1}, "!=": {-1, 1}}
_WANTED = {">": "positive", "<": "negative", ">=": "0 or more", "!=": "other than 0"}
_SIGNS = {1: "positive", -1: "negative", 0: "0"}
_SPLITS = 5
_ZERO, _ONE = Fraction(0), Fraction(1)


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
        self._ranges: dict[Generator, Interval] = {}

    def of(self, form: Quotient) -> frozenset[int]:
        # The denominator cannot vanish, by the conditions before this one, so one point gives its sign.
        constant, factors = factor(form.numerator)
        signs = {sign_of(constant) * (-1 if self.rules.forms.is_negative(form.denominator, form.generators) else 1)}
        for polynomial, times in factors:
            part = form.like(polynomial)
            own = _signs_in_box(part.numerator, list(map(self._range, part.generators)), _SPLITS)
            signs = {a * b**times for a in signs for b in own}
        return frozenset(signs)

    def _range(self, generator: Generator) -> Interval:
        if generator not in self._ranges:
            self._ranges[generator] = self._bound(generator)
        return self._ranges[generator]

    def _bound(self, generator: Generator) -> Interval:
        """An interval whose inside holds every value of the generator."""
        if generator.kind == "variable":
            return self.rules.graph.ranges[generator.name]
        if generator.cell.constant and (low := rational_beyond(generator.cell, upward=False)) is not None:
            return Interval(low, rational_beyond(generator.cell, upward=True))
        if generator.kind == "exp":
            signs = self.of(generator.argument)
            return Interval(_ONE if signs == {1} else _ZERO, _ONE if signs == {-1} else None)
        signs = self.of(generator.argument - self.rules.forms.number(1))
        return Interval(_ZERO if signs == {1} else None, _ZERO if signs == {-1} else None)


def _signs_in_box(polynomial: fmpq_mpoly, box: Sequence[Interval], splits: int) -> frozenset[int]:
    """Where the coefficients show no sign, the box is cut into two open halves and the wall between them."""
    degrees = {i: int(degree) for i, degree in enumerate(polynomial.degrees()) if degree > 0}
    growth = [degree + 1 for i, degree in degrees.items() if (box[i].low, box[i].high) != (_ZERO, None)]
    if prod(growth) * len(polynomial) > MOST_TERMS:
        return _ANY
    if (sign := orthant_sign(polynomial, box)) is not None:
        return frozenset([sign])
    if not splits:
        return _ANY
    whole_lines = (i for i in degrees if box[i].low is None and box[i].high is None)
    i = next(whole_lines, list(degrees)[splits % len(degrees)])
    middle = _middle(box[i])
    signs = _signs_in_box(polynomial.subs({i: to_fmpq(middle)}), box, splits - 1)
    for half in (Interval(box[i].low, middle), Interval(middle, box[i].high)):
        if signs != _ANY:
            signs |= _signs_in_box(polynomial, [*box[:i], half, *box[i + 1 :]], splits - 1)
    return signs


def _middle(within: Interval) -> Fraction:
    low, high = within.low, within.high
    if low is not None:
        return low + 1 + abs(low) if high is None else (low + high) / 2
    return _ZERO if high is None else high - 1 - abs(high)


def _trial_values(within: Interval) -> Iterator[Fraction]:
    simple = [Fraction(x) for x in ("0", "1", "-1", "2", "1/2", "10", "-10", "1/1000", "1000", "-1000")]
    low, high = within.low, within.high
    near_ends = [end + step for end in (low, high) if end is not None for step in simple]
    between = [low + (high - low) * Fraction(k, 20) for k in range(20)] if low is not None and high is not None else []
    return (x for x in dict.fromkeys(simple + between + near_ends) if x in Interval(low, high))


def _refusal(condition: Condition, rules: Rules) -> BadInput | Undecided:
    """Bad input if some point shows that the sign changes, and otherwise undecided."""
    source = condition.node.source if condition.node else None
    what = condition.why + (f" in {source.table}" if source and source.table else "")
    with suppress(FormulaTooLarge):
        what += f", {shorten(Formulas(rules.forms)(rules.forms(condition.cell)).text)},"
    hint = "narrow the range with `where`, as in 0 < x < 1, or give the parameter a value."
    usual = rules.constant_sign(condition.cell)
    for name, within in rules.graph.ranges.items():
        for value in _trial_values(within):
            ball = Balls({**rules.sample, name: value}, 256)(condition.cell)
            sign = 0 if ball.is_zero() else ball_sign(ball)
            if sign is not None and sign not in _ALLOWED[condition.relation] & {0, usual}:
                there = f"{_SIGNS[sign]} at {name}={rational_text(value)}"
                message = f"no one formula covers the whole range: {what} is {there}, and {_SIGNS[usual]} elsewhere"
                return BadInput(message, hint, source)
    return Undecided(f"cannot show that {what} is {_WANTED[condition.relation]} throughout the range", hint, source)
