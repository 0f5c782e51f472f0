"""Chooses points: simple ones for people to read, and spread ones to try."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import islice, product
from random import Random

from flint import arb

from gricean_oracle.prover.checker.boxes import Box, Point
from gricean_spec.intervals import Interval

_SHARES = [Fraction(text) for text in ("1/4", "3/4", "1/20", "19/20", "2/5", "3/5", "1/1000", "999/1000")]
_SHARES += [Fraction(1, 8), Fraction(7, 8), Fraction(1, 10**9), 1 - Fraction(1, 10**9)]


def simplest(low: Fraction | None, high: Fraction | None) -> Fraction:
    """The rational with the smallest denominator, and then numerator, strictly between the ends."""
    if low is None or low < 0:
        return Fraction(0) if high is None or high > 0 else -simplest(-high, None if low is None else -low)
    wholes = []
    while high is not None and math.floor(low) + 1 >= high:
        wholes.append(whole := math.floor(low))
        low, high = 1 / (high - whole), None if low == whole else 1 / (low - whole)
    number = Fraction(math.floor(low) + 1)
    for whole in reversed(wholes):
        number = whole + 1 / number
    return number


def at_share(within: Interval, share: Fraction) -> Fraction:
    low, high = within.low, within.high
    if low is not None and high is not None:
        return low + share * (high - low)
    if low is None and high is None:
        return (2 * share - 1) / (4 * share * (1 - share))
    end = low if low is not None else high or Fraction(0)
    return end + max(Fraction(1), abs(end)) * (share / (1 - share) if high is None else (share - 1) / share)


def middle(within: Interval) -> Fraction:
    """Where to split a range: near its middle, or in the middle of its orders of magnitude."""
    low, high = within.low, within.high
    if low is not None and high is not None:
        if low > 0 and high > 16 * low:
            return low * (1 << math.floor(high / low).bit_length() // 2)
        return simplest(low + (high - low) * 7 / 16, low + (high - low) * 9 / 16)
    if high is not None:
        return -middle(Interval(-high))
    return Fraction(0) if low is None or low < 0 else Fraction(math.floor(max(2 * low, low * low / 16)) + 1)


def spread(box: Box, count: int) -> list[Point]:
    """Points inside the box, from the simplest out to its corners. The same every time."""
    values = [[simplest(w.low, w.high), *(at_share(w, share) for share in _SHARES)] for w in box.values()]
    if len(box) <= 1:
        chosen = list(product(*values))
    else:
        random = Random(0)
        chosen = list(islice(product(*(column[:3] for column in values)), count // 3 + 1))
        chosen += [tuple(map(random.choice, values)) for _ in range(count)]
    return [dict(zip(box, point, strict=True)) for point in dict.fromkeys(chosen)][:count]


def extremes(box: Box) -> list[Point]:
    """Points at which one parameter is very near an end of its range, and the others are simple."""
    centre = {name: simplest(within.low, within.high) for name, within in box.items()}
    shares = [share for k in (24, 64) for share in (Fraction(1, 10**k), 1 - Fraction(1, 10**k))]
    return [{**centre, name: at_share(within, share)} for share in shares for name, within in box.items()]


def fraction_of(ball: arb) -> Fraction | None:
    """The centre of a ball, unless it is enormous or minute."""
    if not ball.is_finite():
        return None
    mantissa, exponent = ball.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent) if abs(exponent) < 20_000 else None


def _continued_fraction(number: Fraction) -> Iterator[int]:
    while True:
        yield (whole := math.floor(number))
        if number == whole:
            return
        number = 1 / (number - whole)


def simplest_near(number: Fraction, accepts: Callable[[Fraction], bool], depth: int = 400) -> Fraction | None:
    """The simplest rational in an interval around `number` that `accepts` describes, by continued fractions."""
    sign = -1 if number < 0 else 1
    p, q, r, s = 0, 1, 1, 0
    wholes = list(islice(_continued_fraction(abs(number)), depth))
    for i, whole in enumerate(wholes):
        if accepts(sign * Fraction(p + whole * r, q + whole * s)):
            refused, accepted = 0 if i else -1, whole
            while accepted - refused > 1:
                trial = min((refused + accepted) // 2, 2 * refused + 2)
                if accepts(sign * Fraction(p + trial * r, q + trial * s)):
                    accepted = trial
                else:
                    refused = trial
            return sign * Fraction(p + accepted * r, q + accepted * s)
        p, q, r, s = r, s, p + whole * r, q + whole * s
    return None
