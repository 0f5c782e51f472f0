"""Open boxes of parameters, and the budget of the work done on them."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from gricean_spec.intervals import Interval

Box: TypeAlias = Mapping[str, Interval]  # Only the inside of each interval counts.
Point: TypeAlias = dict[str, Fraction]


class Rejected(Exception):
    """A step of a proof that does not hold."""


class Exhausted(Exception):
    """The budget is spent."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


@dataclass
class Effort:
    """A step is about one operation on a ball. The clock is a last resort, and can only make a verdict unknown."""

    steps: float
    deadline: float = math.inf  # on time.monotonic
    floor: float = 0

    @contextmanager
    def at_most(self, share: float) -> Iterator[None]:
        """Give up on the block, and go on, once it has spent this share of the steps that are left."""
        outer, self.floor = self.floor, self.steps - share * (self.steps - self.floor)
        try:
            yield
        except Exhausted:
            if self.steps < outer or time.monotonic() >= self.deadline:
                raise
        finally:
            self.floor = outer

    def spend(self, steps: float) -> None:
        self.steps -= steps
        if self.steps < self.floor:
            raise Exhausted("the budget of steps ran out")
        if time.monotonic() >= self.deadline:
            raise Exhausted("the time limit was reached")


def cut(within: Interval, at: Fraction) -> tuple[Interval, Interval]:
    require(at in Interval(within.low, within.high), "a range is split at a point outside it")
    return Interval(within.low, at), Interval(at, within.high)


def halves(box: Box, name: str, at: Fraction) -> tuple[Box, Box]:
    below, above = cut(box[name], at)
    return {**box, name: below}, {**box, name: above}


def without(box: Box, name: str) -> Box:
    return {other: within for other, within in box.items() if other != name}


def is_bounded(within: Interval) -> bool:
    return within.low is not None and within.high is not None
