"""Rounds a ball or a rational to a double or a decimal, when every number in it rounds the same way."""

import math
import sys

from flint import arb, ctx, fmpq, fmpz

_PAST_DOUBLES = 1100  # Doubles end at 2^1024 and 2^-1074.


def _ratio_to_double(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator + 0.0  # Adding 0 turns -0.0 into 0.0.
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


def rational_to_double(number: fmpq) -> float:
    return _ratio_to_double(int(number.p), int(number.q))


def _end_to_double(end: arb) -> float:
    if sys.float_info.min < abs(double := float(end)) < sys.float_info.max:
        return double
    # Arb's own conversion rounds twice among the subnormal doubles.
    mantissa, exponent = map(int, end.man_exp())
    if exponent >= 0:
        return _ratio_to_double(mantissa << min(exponent, _PAST_DOUBLES), 1)
    return _ratio_to_double(mantissa, 1 << min(-exponent, mantissa.bit_length() + _PAST_DOUBLES))


def doubles_around(ball: arb) -> tuple[float, float]:
    """The doubles nearest to its two ends, at the precision in force."""
    if not ball.is_finite():
        return -math.inf, math.inf
    return _end_to_double(ball.lower()), _end_to_double(ball.upper())


def _written(negative: bool, figures: str, exponent: int, digits: int) -> str:
    """figures[0].figures[1:] × 10^exponent"""
    if not -5 < exponent < digits:
        text = (
            f"{figures[0]}.{figures[1:]}".removesuffix(".")
            + ("e-" if exponent < 0 else "e+")
            + str(fmpz(abs(exponent)))
        )
    elif exponent < 0:
        text = "0." + "0" * (-exponent - 1) + figures
    else:
        text = f"{figures[: exponent + 1].ljust(exponent + 1, '0')}.{figures[exponent + 1 :]}".removesuffix(".")
    return "-" * negative + text


def rational_to_decimal(number: fmpq, digits: int) -> str:
    """Ties go to the even digit. A decimal that is exact has no trailing zeros."""
    if not number:
        return "0"
    # The exponent starts too low, if anything, and rises until the digits fit.
    exponent = math.floor((number.p.bit_length() - number.q.bit_length() - 1) * math.log10(2) - 1e-6)
    scaled, ceiling = abs(number) * fmpq(10) ** (digits - 1 - exponent), fmpz(10) ** digits
    while (whole := round(scaled)) >= ceiling:
        scaled, exponent = scaled / 10, exponent + 1
    return _written(number.p < 0, str(whole).rstrip("0") if scaled.q == 1 else str(whole), exponent, digits)


def ball_to_decimal(ball: arb, digits: int, precision: int) -> str | None:
    """None if the ball holds a tie, even one that is exact, or numbers that round in two ways."""
    if not ball.is_finite() or ball.contains(0):
        return "0" if ball.is_zero() else None
    mantissa, shift = ball.abs_lower().man_exp()
    bits = shift + mantissa.bit_length() - 1  # |ball| ≥ 2^bits
    # A power of ten loses as many bits as its exponent has.
    with ctx.workprec(precision + bits.bit_length()):
        exponent = int((bits * arb.const_log2() / arb.const_log10()).lower().floor().fmpz())
        scaled, ceiling = abs(ball) * arb(10) ** (digits - 1 - exponent), fmpz(10) ** digits
        while (raised := scaled + 0.5) > ceiling:
            scaled, exponent = scaled / 10, exponent + 1
        whole = raised.floor().unique_fmpz()
        return _written(ball < 0, str(whole), exponent, digits) if whole is not None and raised > whole else None
