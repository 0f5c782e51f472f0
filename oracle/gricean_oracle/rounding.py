"""Rounds a ball or a rational to a double or a decimal, when every number in it rounds the same way."""

import math

from flint import arb, ctx, fmpq, fmpz

_LEAST_NORMAL = 2.3e-308


def _ratio_to_double(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


def rational_to_double(number: fmpq) -> float:
    return _ratio_to_double(int(number.p), int(number.q)) + 0.0


def _end_to_double(end: arb) -> float:
    if _LEAST_NORMAL < abs(double := float(end)) < 1e308:
        return double
    # Arb's own conversion rounds twice among the subnormal doubles.
    mantissa, exponent = map(int, end.man_exp())
    if abs(size := exponent + mantissa.bit_length()) > 1100:
        return math.copysign(math.inf, 1 if mantissa > 0 else -1) if size > 0 else 0.0
    return _ratio_to_double(mantissa << max(exponent, 0), 1 << max(-exponent, 0)) + 0.0


def doubles_around(ball: arb) -> tuple[float, float]:
    """The doubles nearest to its two ends, at the precision in force."""
    if not ball.is_finite():
        return -math.inf, math.inf
    return _end_to_double(ball.lower()), _end_to_double(ball.upper())


def _written(negative: bool, figures: str, exponent: int, digits: int) -> str:
    """figures[0].figures[1:] × 10^exponent"""
    if not -5 < exponent < digits:
        text = f"{figures[0]}.{figures[1:]}".rstrip(".") + f"e{'-' if exponent < 0 else '+'}{fmpz(abs(exponent))}"
    elif exponent < 0:
        text = "0." + "0" * (-exponent - 1) + figures
    else:
        text = f"{figures[: exponent + 1].ljust(exponent + 1, '0')}.{figures[exponent + 1 :]}".rstrip(".")
    return "-" * negative + text


def rational_to_decimal(number: fmpq, digits: int) -> str:
    """Ties go to the even digit. A decimal that is exact has no trailing zeros."""
    if not number:
        return "0"
    exponent = math.floor((number.p.bit_length() - number.q.bit_length() - 1) * math.log10(2) - 1e-6)
    scaled, ceiling = abs(number) * fmpq(10) ** (digits - 1 - exponent), fmpz(10) ** digits
    while (whole := round(scaled)) >= ceiling:
        scaled, exponent = scaled / 10, exponent + 1
    return _written(number.p < 0, str(whole).rstrip("0") if scaled.q == 1 else str(whole), exponent, digits)


def ball_to_decimal(ball: arb, digits: int, precision: int) -> str | None:
    if not ball.is_finite() or ball.rel_accuracy_bits() < 3 * digits + 4:
        return None
    size = abs(int(ball.mid().man_exp()[1])).bit_length()
    with ctx.workprec(precision + size):
        magnitude = abs(ball)
        if size < 9 and _LEAST_NORMAL < (double := float(magnitude.lower())) < math.inf:
            exponent = math.floor(math.log10(double) - 1e-9)
        else:
            exponent = int((magnitude.log() / arb.const_log10()).lower().floor().unique_fmpz() or 0)
        scaled, ceiling = magnitude * arb(10) ** fmpz(digits - 1 - exponent), fmpz(10) ** digits
        while not scaled + 0.5 < ceiling:
            if not scaled + 0.5 > ceiling:
                return None
            scaled, exponent = scaled / 10, exponent + 1
        whole = (scaled + 0.5).floor().unique_fmpz()
    return None if whole is None else _written(ball < 0, str(whole), exponent, digits)
