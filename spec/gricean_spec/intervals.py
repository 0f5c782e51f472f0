"""The declared range of a parameter."""

import re
from dataclasses import dataclass
from fractions import Fraction

from gricean_spec.errors import BadInput
from gricean_spec.numerals import parse_rational


@dataclass(frozen=True)
class Interval:
    """An interval with rational ends. `None` is an infinite end, which is always open."""

    low: Fraction | None = None
    high: Fraction | None = None
    low_closed: bool = False
    high_closed: bool = False

    def __contains__(self, number: Fraction) -> bool:
        above = self.low is None or number > self.low or (self.low_closed and number == self.low)
        below = self.high is None or number < self.high or (self.high_closed and number == self.high)
        return above and below

    def __str__(self) -> str:
        low, high = "-inf" if self.low is None else self.low, "inf" if self.high is None else self.high
        return f"{'[' if self.low_closed else '('}{low}, {high}{']' if self.high_closed else ')'}"


def parse_interval(text: str) -> Interval:
    if match := re.fullmatch(r"\s*([(\[])([^,]+),([^,]+)([)\]])\s*", str(text)):
        low, high = parse_rational(match[2]), parse_rational(match[3])
        low_known = low is not None or match[2].strip() in ("-inf", "-∞")
        high_known = high is not None or match[3].strip() in ("inf", "+inf", "∞")
        if low_known and high_known and (low is None or high is None or low < high):
            return Interval(low, high, low is not None and match[1] == "[", high is not None and match[4] == "]")
    raise BadInput(f"within={text!r} is not a range", 'write rational ends, low to high: "(0, 1)" or "[0, inf)".')
