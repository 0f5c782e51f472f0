"""The budget of work, in steps and in time."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class Exhausted(Exception):
    """The budget is spent."""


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
