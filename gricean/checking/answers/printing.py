"""The numbers in a source's results, and how precise its printing shows them to be."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

import numpy as np

from gricean.checking.cases import Floats
from gricean.files.documents import unboxed
from gricean.files.sheets import is_missing, is_numeral
from gricean_spec.errors import BadInput, shorten
from gricean_spec.numerals import parse_rational

Scale = Literal["plain", "log", "percent"]

_DOUBLE_DIGITS = 15
JSONLITE_DECIMALS = 4  # its default
_TINY = 1e-5  # Up to here, jsonlite prints one more significant digit than it prints decimals elsewhere.


def to_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


@dataclass
class Printing:
    """Reads the numbers of one source, and keeps the most digits that any of them had.

    0.5 beside 0.3333 is as precise as its neighbour, so precision belongs to the source and not to a number.
    """

    scale: Scale = "plain"
    fewest: int = 0  # digits that the source is held to, however few it has shown
    significant: int = 0
    decimals: set[int] = field(default_factory=set)
    is_single: bool = True  # every number so far is a single-precision float, as printed
    longest: int = 0  # significant digits, without zeros that only pad
    tiny_digits: int = 0  # significant digits of the tiny numbers
    usual_decimals: int = 0  # decimals of the others

    def read(self, value: Any) -> float:
        """The number as it is printed, before the scale is undone. NaN is undefined."""
        value = unboxed(value)
        if value is None:  # JSON has no −∞.
            return -math.inf if self.scale == "log" else math.nan
        if isinstance(value, float):
            return value
        text = str(value).strip()
        if is_missing(text):
            return math.nan
        if text.endswith("%") and is_numeral(text):
            if self.scale != "percent":
                raise BadInput(f"{shorten(text)} is a percentage", "add --percent.")
            text = text[:-1]
        if "/" in text and (fraction := parse_rational(text)) is not None:
            return to_float(fraction)
        if not is_numeral(text) or not text.isascii() or "/" in text or "," in text:
            raise BadInput(f"{shorten(repr(text))} is not a number", "write a number, or NA where there is none.")
        number = float(text)
        if math.isfinite(number) and not (self._is_full() and not self.is_single):
            self._count(text, number)
        return number

    def _count(self, text: str, number: float) -> None:
        mantissa, _, exponent = text.lower().partition("e")
        if len(exponent) > 5 or (exponent and not number):
            return
        decimals = len(mantissa.partition(".")[2]) - int(exponent or 0)
        self.decimals.add(decimals)
        digits = mantissa.replace(".", "").lstrip("+-0")
        self.significant, self.longest = max(self.significant, len(digits)), max(self.longest, len(digits.rstrip("0")))
        if 0 < abs(number) <= _TINY:
            self.tiny_digits = max(self.tiny_digits, len(digits))
        else:
            self.usual_decimals = max(self.usual_decimals, decimals)
        if self.is_single and number:
            single = np.float32(min(abs(number), 3e38))
            is_shortest = Decimal(str(single)) == abs(Decimal(text))
            self.is_single = is_shortest or math.isclose(float(single), abs(number), rel_tol=1e-14)

    def _is_full(self) -> bool:
        """A fixed number of decimals, however many, still rounds small values to 0."""
        return self.significant >= _DOUBLE_DIGITS and len(self.decimals) > 1 and max(self.decimals) > _DOUBLE_DIGITS

    def _is_whole(self) -> bool:
        """Nobody rounds probabilities to 0 and 1, so a source that shows no decimals means them exactly."""
        return not self.decimals or (max(self.decimals) <= 0 and self.scale != "percent")

    def values(self, printed: Floats) -> tuple[Floats, Floats]:
        """The numbers on the plain scale, and how far printing may have moved each."""
        with np.errstate(all="ignore"):
            errors = self._rounding(printed)
            if self.is_single and self.longest > 7:  # Fewer digits would fit a single float by chance.
                printed = printed.astype(np.float32).astype(float)
                errors = errors + (0 if self.scale == "plain" else 1e-6 * np.maximum(abs(printed), 1))
            if self.scale == "log":
                values, errors = np.exp(printed), np.exp(printed + errors) - np.exp(printed)
            elif self.scale == "percent":
                values, errors = printed / 100, errors / 100
            else:
                values = printed
        return values, np.where(np.isfinite(errors), errors, 0)

    def _rounding(self, printed: Floats) -> Floats:
        if self._is_full() or self._is_whole():
            return np.zeros_like(printed)
        errors = np.full_like(printed, 0.5 * 10.0 ** -max(*self.decimals, self.fewest))
        if self.significant > 1:  # The source may round to significant digits, and not to decimals.
            places = np.ceil(np.log10(abs(printed)))  # 1 is taken to be rounded up from 0.99…
            errors = np.fmax(errors, 0.5 * 10.0 ** (places - max(self.significant, self.fewest)))
        if decimals := self._jsonlite_decimals():
            half = 0.5 * 10.0**-decimals
            is_rounded = (abs(printed) > _TINY) | ((printed == 0) & (half > _TINY))
            errors = np.where(is_rounded, np.fmax(errors, half), errors)
        return errors

    def _jsonlite_decimals(self) -> int:
        """The decimals of a source that writes 1.2345e-07 beside 0.0012, where the first says nothing of the second."""
        decimals = max(self.usual_decimals, self.tiny_digits - 1, JSONLITE_DECIMALS)
        return decimals if self.tiny_digits and decimals < 10 else 0  # From ten on, it has one notation.

    def describe(self) -> str:
        """Ends "compared to the precision of …". Empty when printing loses nothing that matters."""
        if self.significant >= _DOUBLE_DIGITS or self._is_whole():
            return ""
        if 0 < self._jsonlite_decimals() < self.significant:
            return f"its {self._jsonlite_decimals()} decimals"
        decimals, significant = max(*self.decimals, self.fewest), max(self.significant, self.fewest)
        if decimals > significant:
            return f"its {significant} significant digits" if significant > 1 else f"its {decimals} decimals"
        unit = "decimal" if decimals == 1 else "decimals"
        return f"its {decimals} {unit}" if decimals else "its whole percentages"
