"""Arrays with the digits of a double and no practical limit on range.

A cell is `mantissa · 2**exponent · exp(far)`. Unlike a logarithm, this form loses no digits as a number grows small,
adds and subtracts as doubles do, and keeps equal numbers equal. `far` takes the argument of an `exp` that is too large
to be split into the other two, so that weights still count between options that tie at alpha = 1e290.

Alpha multiplies the rounding error of a logarithm, which is too much if the logarithm is large. So from a `log` to the
next `exp` a cell has one more factor, `1 + residue`, that undoes each rounding. Doubles alone serve, on any platform.

NaN is an undefined cell, and the rules for 0 and ∞ are those of `Cellwise`. Call under `np.errstate(all="ignore")`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import log, sqrt

import numpy as np

from gricean_impl.layout import Array

LOG_2 = log(2)
LOG_2_HIGH = 2977044471 / 2**32  # few enough bits that its multiples are exact
LOG_2_LOW = 1.9082149292705877e-10
FAR = 2.0**47  # below this, sums of exponents are exact
SMALLEST = float(np.finfo(np.float64).smallest_normal)
_NOTHING = -1e308  # stands for the exponent of a zero, when looking for the largest


@dataclass(frozen=True, slots=True)
class Wide:
    """The parts have one shape. A finite mantissa is 0, or between 1/2 and 1 in size. The exponent is whole."""

    mantissa: Array
    exponent: Array
    far: Array | None = None
    residue: Array | None = None

    @staticmethod
    def of(
        values: Array, exponent: Array | float = 0.0, far: Array | None = None, residue: Array | None = None
    ) -> "Wide":
        mantissa, shift = np.frexp(values)
        if residue is not None:  # a cell that is 0 or special has none
            residue = np.where(np.isfinite(residue), residue, 0.0)
        return Wide(mantissa, shift + exponent, None if far is None else np.broadcast_to(far, mantissa.shape), residue)

    @staticmethod
    def of_rationals(numbers: Array) -> "Wide":
        """Each of a `Constant`'s numbers, correctly rounded."""
        try:
            values = numbers.astype(np.float64)
            doubtful = np.flatnonzero(np.abs(values) < SMALLEST)
            doubtful = doubtful[numbers[doubtful] != 0]
        except OverflowError:
            values, doubtful = np.zeros(len(numbers)), np.arange(len(numbers))
        exponent = np.zeros(len(numbers))
        for place, number in zip(doubtful.tolist(), numbers[doubtful].tolist(), strict=True):
            top, bottom = Fraction(repr(number) if isinstance(number, float) else number).as_integer_ratio()
            exponent[place] = shift = top.bit_length() - bottom.bit_length()
            values[place] = top / (bottom << shift) if shift > 0 else (top << -shift) / bottom
        return Wide.of(values, exponent)

    def map(self, move: Callable[[Array], Array]) -> "Wide":
        """The same cells in another arrangement."""
        extras = (None if part is None else move(part) for part in (self.far, self.residue))
        return Wide(move(self.mantissa), move(self.exponent), *extras)

    def where(self, condition: Array, other: "Wide") -> "Wide":
        """These cells where `condition` holds, and elsewhere the other's."""
        mantissa = np.where(condition, self.mantissa, other.mantissa)
        extras = (
            None
            if yes is None and no is None
            else np.broadcast_to(np.where(condition, _or_zero(yes), _or_zero(no)), mantissa.shape)
            for yes, no in ((self.far, other.far), (self.residue, other.residue))
        )
        return Wide(mantissa, np.where(condition, self.exponent, other.exponent), *extras)

    def doubles(self) -> Array:
        near = self._without_far(0.0)
        return scale(near.mantissa, near.exponent)

    def _without_far(self, base: Array | float) -> "Wide":
        """The cells divided by exp(base)."""
        if self.far is None and isinstance(base, float):
            return self
        factor, exponent = split_exp(np.clip(_or_zero(self.far) - base, -32 * FAR, 32 * FAR))
        return Wide(self.mantissa * factor, self.exponent + exponent)

    def _live(self, part: Array | None) -> Array:
        return np.where(self.mantissa == 0, _NOTHING, _or_zero(part))

    def __neg__(self) -> "Wide":
        return Wide(-self.mantissa, self.exponent, self.far, self.residue)

    def __abs__(self) -> "Wide":
        return Wide(np.abs(self.mantissa), self.exponent, self.far, self.residue)

    def __mul__(self, other: "Wide") -> "Wide":
        product = self.mantissa * other.mantissa
        if np.isnan(product).any():
            product = np.where((self.mantissa == 0) | (other.mantissa == 0), 0.0, product)
        residue = None
        if self.residue is not None or other.residue is not None:
            rounding = _product_error(self.mantissa, other.mantissa, product) / product
            residue = rounding + _or_zero(self.residue) + _or_zero(other.residue)
        return Wide.of(product, self.exponent + other.exponent, _add_far(self.far, other.far), residue)

    def __truediv__(self, other: "Wide") -> "Wide":
        quotient = self.mantissa / (other.mantissa + 0.0)  # a zero has no sign
        far = _add_far(self.far, None if other.far is None else -other.far)
        residue = None
        if self.residue is not None:
            back = quotient * other.mantissa
            remainder = (self.mantissa - back) - _product_error(quotient, other.mantissa, back)
            residue = remainder / self.mantissa + self.residue - _or_zero(other.residue)
        return Wide.of(quotient, self.exponent - other.exponent, far, residue)

    def __add__(self, other: "Wide") -> "Wide":
        left, right, far = self, other, None
        if self.far is not None or other.far is not None:
            far = _largest(np.maximum(self._live(self.far), other._live(other.far)))
            left, right = self._without_far(far), other._without_far(far)
        top = _largest(np.maximum(left._live(left.exponent), right._live(right.exponent)))
        first, second = shrink(left.mantissa, left.exponent - top), shrink(right.mantissa, right.exponent - top)
        total = first + second
        if left.residue is None and right.residue is None:
            return Wide.of(total, top, far)
        rest = _sum_error(first, second, total) + first * _or_zero(left.residue) + second * _or_zero(right.residue)
        return _of_two_parts(total, rest, top, far)

    def sum(self, axes: tuple[int, ...]) -> "Wide":
        """The total over `axes`, which are kept with length 1."""
        near, far = self, None
        if self.far is not None:
            far = _largest(self._live(self.far).max(axes, keepdims=True))
            near = self._without_far(far)
        top = _largest(near._live(near.exponent).max(axes, keepdims=True))
        terms = shrink(near.mantissa, near.exponent - top)
        if near.residue is None:
            return Wide.of(terms.sum(axes, keepdims=True), top, far)
        coarse = (terms + 2.0**28) - 2.0**28  # few enough bits that they add up exactly
        fine = ((terms - coarse) + 2.0**4) - 2.0**4  # and so do the next bits
        rest = ((terms - coarse) - fine) + terms * near.residue
        coarse, fine, rest = (part.sum(axes, keepdims=True) for part in (coarse, fine, rest))
        total = np.where(np.isfinite(coarse), coarse + fine, coarse)
        return _of_two_parts(total, rest + _sum_error(coarse, fine, total), top, far)

    def log(self) -> "Wide":
        small, exponent = centred(self.mantissa, self.exponent)
        high, low = exponent * LOG_2_HIGH, exponent * LOG_2_LOW
        large = high + low
        rest = small + (_sum_error(high, low, large) + _product_error(exponent, LOG_2_HIGH, high))
        rest += _product_error(exponent, LOG_2_LOW, low)
        if self.far is not None:
            large = large + self.far
        finite = np.isfinite(small)
        return _of_two_parts(np.where(finite, large, small), rest, 0.0, None)

    def log_in_parts(self) -> tuple["Wide", "Wide"]:
        """`far`, and the rest of the logarithm, which adding them would round away."""
        return Wide.of(np.where(self.mantissa == 0, 0.0, _or_zero(self.far))), Wide(self.mantissa, self.exponent).log()

    def exp_in_parts(self, large: "Wide", rest: "Wide") -> "Wide":
        """The exponential of these cells, which are `large + rest`. Where `large` ties, `rest` decides."""
        usable = np.isfinite(self.mantissa) & np.isfinite(large.mantissa) & (np.abs(rest.doubles()) < FAR**2)
        return (large.exp() * rest.exp()).where(usable, self.exp())

    def exp(self) -> "Wide":
        argument = self.doubles()
        size = np.abs(argument)
        if size.max(initial=0.0) < 700:
            return Wide.of(np.exp(argument) * (1 + argument * _or_zero(self.residue)))
        near, finite = size < FAR, np.isfinite(self.mantissa)
        # Of a far argument, only what its double misses is taken here.
        missed = argument * _or_zero(self.residue)
        reduced = np.where(near, argument, np.where(np.abs(missed) < FAR, missed, 0.0))
        factor, exponent = split_exp(reduced)
        rounding = sum(_product_error(exponent, part, exponent * part) for part in (LOG_2_HIGH, LOG_2_LOW))
        factor *= np.exp(np.where(near, missed, 0.0) - rounding)
        if near.all():
            return Wide.of(factor, exponent)
        far = None
        if (finite & ~near).any():
            # Past the range of a double only the order of the arguments can matter, and this keeps it.
            squeezed = np.copysign(1e300 * (1 + abs(self).log().doubles() - log(1e300)), argument)
            far = np.where(finite & ~near, np.where(size > 1e300, np.clip(squeezed, -1e306, 1e306), argument), 0.0)
        return Wide.of(np.where(finite, factor, np.exp(self.mantissa)), exponent, far)

    def __pow__(self, other: "Wide") -> "Wide":
        """For a base of 0 or more. The error does not grow with the size of the base's logarithm."""
        base, power = self.doubles(), other.doubles()
        plain = np.power(base, power)
        in_range = (np.minimum(plain, base) >= SMALLEST) & (np.maximum(np.maximum(plain, base), abs(power)) < np.inf)
        if in_range.all():
            return Wide.of(plain)
        factor, exponent = split_power(self.mantissa, self.exponent, power)
        near = np.abs(exponent) < FAR
        if self.far is not None:
            near &= self.far == 0
        result = Wide.of(factor, exponent)
        if not near.all():
            large, rest = (other * part for part in self.log_in_parts())
            result = result.where(near, (other * self.log()).exp_in_parts(large, rest))
            result = Wide.of(np.array([np.nan])).where(np.isnan(self.mantissa) | np.isnan(other.mantissa), result)
        return Wide.of(plain).where(in_range, result)


def _or_zero(part: Array | None) -> Array | float:
    return 0.0 if part is None else part


def _of_two_parts(large: Array, rest: Array, exponent: Array | float, far: Array | None) -> Wide:
    """`rest` counts only beside a finite number."""
    total = np.where(np.isfinite(large), large + rest, large)
    return Wide.of(total, exponent, far, _sum_error(large, rest, total) / total)


def _sum_error(left: Array, right: Array, total: Array) -> Array:
    """left + right − total exactly, for their rounded total (Knuth)."""
    taken = total - left
    error: Array = (left - (total - taken)) + (right - taken)
    return error


def _product_error(left: Array, right: Array | float, product: Array) -> Array:
    """left · right − product exactly, for their rounded product (Dekker)."""
    (left_high, left_low), (right_high, right_low) = _halves(left), _halves(np.asarray(right))
    error: Array = (left_high * right_high - product) + left_high * right_low + left_low * right_high
    error += left_low * right_low
    return error


def _halves(values: Array) -> tuple[Array, Array]:
    scaled = values * (2.0**27 + 1)
    high = scaled - (scaled - values)
    return high, values - high


def scale(mantissa: Array, exponent: Array) -> Array:
    """mantissa · 2**exponent as doubles, which may overflow or underflow."""
    scaled: Array = np.ldexp(mantissa, np.minimum(np.maximum(exponent, -2200.0), 2200.0).astype(np.intc))
    return scaled


def shrink(mantissa: Array, exponent: Array) -> Array:
    """`scale` for an exponent of 0 or less, several times faster. What would be subnormal is 0."""
    biased = np.minimum(np.maximum(exponent + 1023, 0.0), 1023.0).astype(np.int64)
    shrunk: Array = mantissa * (biased << 52).view(np.float64)
    return np.where(np.isinf(mantissa), mantissa, shrunk) if np.isnan(shrunk).any() else shrunk


def centred(mantissa: Array, exponent: Array) -> tuple[Array, Array]:
    """The logarithm of a mantissa near 1, and the exponent to go with it, so that log 1 is 0 exactly."""
    low = mantissa < sqrt(0.5)
    return np.log(mantissa * (1.0 + low)), exponent - low


def split_power(mantissa: Array, exponent: Array, power: Array) -> tuple[Array, Array]:
    """A factor and an exponent for a power. `power · exponent` is taken exactly."""
    small, exponent = centred(mantissa, exponent)
    whole = np.rint(product := power * exponent)
    factor, shift = split_exp(power * small + ((product - whole) + _product_error(power, exponent, product)) * LOG_2)
    return factor, shift + whole


def split_exp(argument: Array) -> tuple[Array, Array]:
    """A factor near 1, and an exponent."""
    exponent = np.rint(argument / LOG_2)
    rest = (argument - exponent * LOG_2_HIGH) - exponent * LOG_2_LOW
    return np.exp(rest), exponent


def _largest(top: Array) -> Array:
    return np.where(top == _NOTHING, 0.0, top)


def _add_far(left: Array | None, right: Array | None) -> Array | None:
    if left is None or right is None:
        return right if left is None else left
    total: Array = np.clip(left + right, -1e307, 1e307)
    return total
