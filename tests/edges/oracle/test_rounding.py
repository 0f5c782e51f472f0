"""Digits and doubles at the edges of their ranges, against the standard library."""

import gc
import math
import sys
from decimal import Context, Decimal
from fractions import Fraction as F

import pytest
import sympy
from flint import arb, ctx, fmpq

from gricean_oracle import exact_doubles, exact_values
from gricean_oracle.rounding import ball_to_decimal, doubles_around, rational_to_decimal, rational_to_double
from gricean_spec import BadInput, Model, Parameter, load

MODEL = load(Model({"T": Parameter("a", 1, "(0, inf)") + Parameter("c", 1)}))
ZERO = "(log(6) - log(2) - log(3))"
LARGEST = sys.float_info.max


def value(text, free=()):
    return exact_values(MODEL.query(text, free=free)).item()


@pytest.mark.parametrize(
    ("number", "digits", "text"),
    [
        ("0", 3, "0"),
        ("1", 1, "1"),
        ("-1/3", 1, "-0.3"),
        ("100", 3, "100"),
        ("1000", 3, "1e+3"),
        ("1001", 3, "1.00e+3"),
        ("1250", 2, "1.2e+3"),
        ("1350", 2, "1.4e+3"),
        ("1999/2", 3, "1.00e+3"),
        ("1997/2", 3, "998"),
        ("25/2", 5, "12.5"),
        ("37/3", 5, "12.333"),
        ("0.0001", 3, "0.0001"),
        ("0.00001", 3, "1e-5"),
        ("-0.000012", 3, "-1.2e-5"),
        ("0.09999", 3, "0.100"),
        ("1024/1023", 2, "1.0"),
        ("512/1023", 4, "0.5005"),
        ("1024/10239", 7, "0.1000098"),
        ("8192/8193", 6, "0.999878"),
    ],
)
def test_a_rational_is_rounded_half_to_even(number, digits, text):
    assert rational_to_decimal(fmpq(*F(number).as_integer_ratio()), digits) == text


@pytest.mark.parametrize("exponent", [-400, -308, -77, -5, -1, 0, 1, 2, 23, 76, 308, 400])
def test_a_ball_next_to_a_power_of_ten_is_rounded_as_its_centre(exponent):
    for mantissa in ("1", "-0.99999999999999999999", "0.99996", "0.99994", "1.00000000000000000001", "-3.14159", "9.5"):
        number = F(mantissa) * F(10) ** exponent
        with ctx.workprec(200):
            ball = arb(fmpq(number.numerator, number.denominator))
        for digits in (4, 25):
            expected = Context(prec=digits).plus(Decimal(f"{mantissa}e{exponent}"))
            text = ball_to_decimal(ball, digits, 200)
            assert Decimal(text) == expected and len(Decimal(text).as_tuple().digits) == digits
            assert Decimal(rational_to_decimal(fmpq(number.numerator, number.denominator), digits)) == expected


@pytest.mark.parametrize("ball", [arb(0.125, 1e-30), arb(0.995, 1e-15), arb(0, 1e-30), arb(1, 0.1), arb("nan")])
def test_a_ball_that_may_round_in_two_ways_has_no_digits(ball):
    assert ball_to_decimal(ball, 2, 200) is None


@pytest.mark.parametrize(
    ("mantissa", "exponent", "expected"),
    [
        (0, 0, 0.0),
        (1, -1074, 5e-324),
        (1, -1075, 0.0),
        (2**80 + 1, -1155, 5e-324),
        (3 * 2**80 - 1, -1155, 5e-324),
        (3, -1075, 1e-323),
        (1, -1200, 0.0),
        (2**1300 + 1, -2350, 2.0**-1050),
        (2**53 - 1, 971, LARGEST),
        (2**80 - 2**26 - 1, 944, LARGEST),
        (2**54 - 1, 970, math.inf),
        (1, 1023, 2.0**1023),
        (2**1100 - 2**1098 + 1, -76, 1.5 * 2.0**1023),
        (1, 1024, math.inf),
        (1, 1200, math.inf),
        (2**1200 + 1, 0, math.inf),
        (2**60 + 129, -60, 1 + 2**-52),
    ],
    ids=lambda part: str(part)[:9],
)
def test_the_nearest_double_at_the_ends_of_their_range(mantissa, exponent, expected):
    for sign in (1, -1):
        number, wanted = sign * mantissa * fmpq(2) ** exponent, repr(sign * expected + 0.0)
        with ctx.workprec(2000):
            assert list(map(repr, doubles_around(arb(number)))) == [wanted] * 2
        assert repr(rational_to_double(number)) == wanted


def test_the_doubles_around_a_wide_ball():
    assert doubles_around(arb("nan")) == (-math.inf, math.inf)
    assert doubles_around(arb(1, 0.5)) == pytest.approx((0.5, 1.5))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2**-53 + exp(-1e5)", 1 + 2**-52),
        ("1 + 3*2**-53 - exp(-1e5)", 1 + 2**-52),
        ("-1 - 2**-53 - exp(-1e5)", -1 - 2**-52),
        ("2**1024 - 2**970 - exp(-1e5)", LARGEST),
        ("2**1024 - 2**970 + exp(-1e5)", math.inf),
        ("2**970 - 2**1024 + exp(-1e5)", -LARGEST),
        ("2**970 - 2**1024 - exp(-1e5)", -math.inf),
        (f"1 + 2**-53 + {ZERO}", 1),
        ("exp(3000) + 1/3 - exp(1000)**3", 1 / 3),
        ("exp(1e6) + log(2) - exp(5e5)**2", math.log(2)),
        ("1/0", math.inf),
        ("-1/0", -math.inf),
    ],
)
def test_a_double_that_balls_alone_cannot_round(text, expected):
    assert value(text).double() == exact_doubles(MODEL.query(text)) == expected


@pytest.mark.parametrize(
    ("text", "digits", "expected"),
    [
        ("1/3", 1, "0.3"),
        ("log(2)", 1, "0.7"),
        ("log(2)", 40, "0.6931471805599453094172321214581765680755"),
        (f"1/8 + {ZERO}", 2, "0.12"),
        ("1/8 + exp(-600)", 2, "0.13"),
        ("3/8 - exp(-1e6)", 2, "0.375"),
        ("exp(1e6) + log(2) - exp(5e5)**2", 3, "0.693"),
        ("0/0", 3, "nan"),
        ("-1/0", 3, "-inf"),
    ],
)
def test_digits_that_balls_alone_cannot_give(text, digits, expected):
    assert value(text).decimal(digits) == expected


@pytest.mark.parametrize(("digits", "message"), [(0, "1 or more"), (10_001, "past the limit")])
def test_the_number_of_digits_has_limits(digits, message):
    with pytest.raises(BadInput, match=message):
        value("1/3").decimal(digits)


@pytest.mark.parametrize(
    ("text", "defined", "is_constant", "rational", "written", "symbolic"),
    [
        ("0/0", False, True, None, "0/0", sympy.nan),
        ("1/0", True, True, None, "1/0", sympy.oo),
        ("-1/0", True, True, None, "-1/0", -sympy.oo),
        ("-2/3", True, True, F(-2, 3), "-2/3", sympy.Rational(-2, 3)),
        ("(a + 1)**2 - a**2 - 2*a", True, True, 1, "1", 1),
        ("log(2*a) - log(a)", True, True, None, "log(2)", sympy.log(2)),
        ("a*log(2)", True, False, None, "a*log(2)", sympy.Symbol("a") * sympy.log(2)),
    ],
)
def test_each_way_to_read_a_value(text, defined, is_constant, rational, written, symbolic):
    cell = value(text, ["a"])
    assert (cell.defined, cell.is_constant, cell.rational) == (defined, is_constant, rational)
    assert (cell.text(), cell.sympy()) == (written, symbolic)


def test_what_is_too_large_to_write_is_not_called_constant():
    assert not value("(a + 1)**5000", ["a"]).is_constant
    assert value("(log(2) + 1)**5000").is_constant
    with pytest.raises(BadInput, match=r"no digits"):
        value("a", ["a"]).double()
    with pytest.raises(BadInput, match=r"a must have a value"):
        exact_doubles(MODEL.query("a", ["a"]))


@pytest.mark.parametrize("running", [False, True])
def test_the_garbage_collector_is_left_as_it_was(running):
    (gc.enable if running else gc.disable)()
    try:
        value("1")
        assert gc.isenabled() == running
    finally:
        gc.enable()


@pytest.mark.parametrize("exponent", [0, 400])
def test_a_ball_around_a_power_of_ten_has_finer_digits_below_it(exponent):
    with ctx.workprec(2000):
        ball = arb(10) ** exponent * arb(1, 3e-25)
    assert ball_to_decimal(ball, 25, 200) is None
