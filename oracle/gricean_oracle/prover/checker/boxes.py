"""Open boxes of parameters."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeAlias, TypeVar

from gricean_oracle.prover.checker.rejection import require
from gricean_spec.intervals import Interval

T = TypeVar("T")
Box: TypeAlias = Mapping[str, Interval]  # Only the inside of each interval counts.
Point: TypeAlias = dict[str, Fraction]


def cut(within: Interval, at: Fraction) -> tuple[Interval, Interval]:
    require(at in Interval(within.low, within.high), "a range is split at a point outside it")
    return Interval(within.low, at), Interval(at, within.high)


def halves(box: Box, name: str, at: Fraction) -> tuple[Box, Box]:
    below, above = cut(box[name], at)
    return {**box, name: below}, {**box, name: above}


def without(box: Mapping[str, T], name: str) -> dict[str, T]:
    return {other: within for other, within in box.items() if other != name}


def is_bounded(within: Interval) -> bool:
    return within.low is not None and within.high is not None
