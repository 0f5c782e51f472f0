"""Exact rational numbers, from the ways in which people write them and back to text."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np

from gricean_spec import limits
from gricean_spec.errors import BadInput, shorten

NOISE = Fraction(1, 10**14)  # the relative error that is put down to float arithmetic
DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_PLAIN = re.compile(rf"\s*([-+]?{DECIMAL})\s*(?:/\s*({DECIMAL})\s*)?")


def require_digits(digits: int) -> None:
    limits.require(digits, limits.NUMBER_DIGITS, "digits in one number", "use a smaller number or exponent.")


def _from_decimal(text: str) -> Fraction:
    mantissa, _, exponent = text.lower().partition("e")
    require_digits(len(mantissa) + abs(int(Decimal(exponent or 0))) if len(exponent) < 100 else 10**100)
    return Fraction(Decimal(text))  # int() and Fraction() refuse strings of over 4,300 digits.


def parse_rational(text: str) -> Fraction | None:
    """`0.8`, `4/5` or `1e-7`. None for any other text."""
    if not (match := _PLAIN.fullmatch(text)):
        return None
    numerator, denominator = _from_decimal(match[1]), _from_decimal(match[2] or "1")
    return numerator / denominator if denominator else None


def as_rational(value: object) -> Fraction | None:
    """A finite Python, NumPy or SymPy number, a float meaning its shortest decimal. None for anything else."""
    if isinstance(value, np.ndarray | np.bool_) and value.ndim == 0:
        value = value.item()
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal):
        return _from_decimal(str(value)) if value.is_finite() else None
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return Fraction(repr(float(value)))
    return None


def as_float(number: Fraction) -> float | None:
    """The float whose shortest decimal is `number`, if there is one."""
    return float(number) if abs(number) < 10**308 and as_rational(float(number)) == number else None


def without_noise(number: Fraction) -> Fraction:
    """3/10 for the float 3 * 0.1, and 2/3 for 2 / 3: the short number that a float misses only by rounding."""
    if number.denominator == 1 or (double := as_float(number)) is None:
        return number
    candidates = Fraction(f"{double:.12g}"), number.limit_denominator(10_000)
    close = [simple for simple in candidates if abs(simple - number) < NOISE * abs(number)]
    # Both may be close: 100 / 101 is all but 0.990099009901.
    return min(close, key=lambda simple: len(rational_text(simple)), default=number)


def rational_text(number: Fraction) -> str:
    """The shorter of a decimal and a fraction, each exact: 0.8, 1e-07, 1/3."""
    numerator = format(Decimal(number.numerator), "f")
    fraction = numerator if number.denominator == 1 else f"{numerator}/{Decimal(number.denominator):f}"
    decimal = as_float(number)
    return fraction if decimal is None else min(repr(decimal), fraction, key=len)


def whole_number(value: Fraction, what: str) -> int:
    if value.denominator != 1:
        raise BadInput(f"{what} must be a whole number, and is {shorten(rational_text(value))}")
    return value.numerator
