"""Arrays of decimals with as many digits as a subtraction needs. They stand in for `Wide`, and follow its rules.

Call under `localcontext(context(digits))`.
"""

import decimal
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from math import log2

import numpy as np

from gricean_impl.layout import Array

_ZERO = Decimal(0)


def context(digits: int) -> decimal.Context:
    """It raises `Overflow` or `Underflow` past exp(±1e18)."""
    traps = [decimal.Overflow, decimal.Underflow]
    return decimal.Context(digits, decimal.ROUND_HALF_EVEN, decimal.MIN_EMIN, decimal.MAX_EMAX, clamp=0, traps=traps)


@dataclass(frozen=True)
class Decimals:
    cells: Array
    far = None

    @staticmethod
    def of(values: Array) -> "Decimals":
        return Decimals(_each(Decimal, values))

    @staticmethod
    def of_rationals(numbers: Array) -> "Decimals":
        return Decimals(_each(_rational, numbers))

    @cached_property
    def mantissa(self) -> Array:
        """Only its sign, and whether it is finite, tell anything."""
        return _each(lambda cell: cell.compare(0) if cell.is_finite() else cell, self.cells).astype(np.float64)

    @property
    def exponent(self) -> Array:
        """In bits, to within four."""
        return _each(Decimal.adjusted, self.cells).astype(np.float64) * log2(10)

    def map(self, move: Callable[[Array], Array]) -> "Decimals":
        return Decimals(move(self.cells))

    def doubles(self) -> Array:
        return self.cells.astype(np.float64)

    def where(self, condition: Array, other: "Decimals") -> "Decimals":
        return Decimals(np.where(condition, self.cells, other.cells))

    def __neg__(self) -> "Decimals":
        return Decimals(-self.cells)

    def __abs__(self) -> "Decimals":
        return Decimals(abs(self.cells))

    def __add__(self, other: "Decimals") -> "Decimals":
        return Decimals(self.cells + other.cells)

    def __mul__(self, other: "Decimals") -> "Decimals":
        return Decimals(_each(_times, self.cells, other.cells))

    def __truediv__(self, other: "Decimals") -> "Decimals":
        return Decimals(self.cells / +other.cells)  # the plus takes the sign off a zero

    def __pow__(self, other: "Decimals") -> "Decimals":
        return Decimals(_each(cache(_power), self.cells, other.cells))

    def sum(self, axes: tuple[int, ...]) -> "Decimals":
        return Decimals(np.asarray(self.cells.sum(axes, keepdims=True)))

    def log(self) -> "Decimals":
        return Decimals(_each(cache(Decimal.ln), self.cells))

    def exp(self) -> "Decimals":
        return Decimals(_each(cache(Decimal.exp), self.cells))


def _each(function: Callable[..., object], *arrays: Array) -> Array:
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays))


def _rational(number: float | Fraction) -> Decimal:
    return Decimal(repr(number)) if isinstance(number, float) else Decimal(number.numerator) / number.denominator


def _times(left: Decimal, right: Decimal) -> Decimal:
    return left * right if left and right else _ZERO


def _power(base: Decimal, exponent: Decimal) -> Decimal:
    if base.is_nan() or exponent.is_nan():
        return base + exponent
    if base and base.is_finite() and exponent.is_finite():
        return (+base) ** exponent
    return _times(exponent, base.ln()).exp()
