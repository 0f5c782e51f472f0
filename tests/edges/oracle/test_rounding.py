"""Digits and doubles at the edges of their ranges, against the standard library."""

import gc
import math
import sys
from decimal import Context, Decimal, localcontext
from fractions import Fraction as F
from itertools import product

import pytest
import sympy
from flint import arb, ctx, fmpq

from gricean_oracle import exact_doubles, exact_values
from gricean_oracle.balls import Balls
from gricean_oracle.forms import NormalForms
from gricean_oracle.rounding import ball_to_decimal, doubles_around, rational_to_decimal, rational_to_double
from gricean_oracle.rules import Rules
from gricean_oracle.tables import Tables
from gricean_spec import Axis, BadInput, Model, Parameter, load, table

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
        ("3e-9", 1, "3e-9"),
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


@pytest.mark.parametrize(("digits", "message"), [(0, "1 or more"), (10_001, "10,001 digits.*past the limit")])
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


@pytest.mark.parametrize(
    ("factor", "digits", "expected"), [("1/8", 2, "0.12"), ("3/8", 2, "0.38"), ("-5/2", 1, "-2"), ("19/2", 1, "1e+1")]
)
def test_a_tie_goes_to_the_even_digit_even_if_its_ball_is_exact(factor, digits, expected):
    # Both powers are 2**9000, which is too long to fold and which Arb holds exactly.
    assert value(f"{factor} * exp(1000*log(512))/exp(900*log(1024))").decimal(digits) == expected


def test_a_ball_has_digits_if_all_of_it_rounds_one_way():
    balls = [arb(0), arb(1, 0.04), arb(-0.3, 0.04), arb(1, 0.06), arb(2.5), arb(9.5), arb("inf")]
    assert [ball_to_decimal(ball, 1, 64) for ball in balls] == ["0", "1", "-0.3", None, None, None, None]


@pytest.mark.parametrize("power", range(-40, 41))
def test_each_side_of_a_power_of_two_has_its_leading_digit(power):
    for number in (F(2) ** power * F(8, 7), F(2) ** power * F(1023, 1022), F(2) ** power * F(1021, 1022)):
        expected = Context(prec=3).divide(Decimal(number.numerator), Decimal(number.denominator))
        rational = fmpq(number.numerator, number.denominator)
        assert rational_to_decimal(rational, 3) == ball_to_decimal(arb(rational), 3, 64)
        assert Decimal(rational_to_decimal(rational, 3)) == expected


@pytest.mark.parametrize("sign", ["", "-"])
def test_digits_come_at_an_exponent_that_is_longer_than_the_precision(sign):
    with ctx.workprec(1000):
        ball = arb(fmpq(22, 7)) * arb(10) ** int(f"{sign}{10**60}")
    assert ball_to_decimal(ball, 4, 64) == f"3.143e{sign or '+'}{10**60}"


def test_a_double_far_out_of_range_takes_no_room():
    assert [value(f"{sign}exp({x})").double() for sign in "+-" for x in (1e30, -1e30)] == [math.inf, 0, -math.inf, 0]


def test_a_tie_is_declared_only_within_a_thousand_bits():
    # 1/8 + 2**-721, with 1,443 bits lost to cancelling: 2,048 bits leave it unsettled, and more will settle it.
    assert value("1/8 + exp(-500) + log(exp(1000) + 1)*exp(1000) - 1000*exp(1000) - 1").decimal(2) == "0.13"
    assert value("1 + 2**-53 + exp(-500) + log(exp(1000) + 1)*exp(1000) - 1000*exp(1000) - 1").double() == 1 + 2**-52


def test_algebra_is_left_alone_while_balls_can_round(monkeypatch):
    cancelling, long = value("log(exp(200) + 1) - 200"), value("log(2)")
    monkeypatch.setattr(Rules, "simplify", lambda *_: pytest.fail("A normal form may take seconds."))
    assert cancelling.decimal(3) == "1.38e-87" and cancelling.double() == pytest.approx(math.exp(-200), rel=1e-15)
    assert long.decimal(1000).startswith("0.693147")


def test_a_ball_that_rounds_to_one_double_settles_it():
    assert value("log(2)").double() == math.log(2) and value("exp(-1e6) - exp(-2e6)").double() == 0
    assert value("(3 + 8**(1/2))**(1/2) - 1 - 2**(1/2)").double() == 0


def test_the_garbage_collector_rests_while_cells_are_built(monkeypatch):
    running, table = [], Tables.table
    monkeypatch.setattr(Tables, "table", lambda *arguments: running.append(gc.isenabled()) or table(*arguments))
    value("1")
    assert running == [False]


@pytest.mark.parametrize("power", [93, 485, 13_301, 42_039, 254_370])
def test_a_power_of_two_just_below_a_power_of_ten_starts_with_nines(power):
    def expected(digits):
        return Context(prec=digits).power(2, power)

    nearly = fmpq(2 ** (power + 100), 2**100 - 1)
    assert Decimal(rational_to_decimal(nearly, 9)) == expected(9)
    for precision, digits in product(range(2, 30), range(1, 9)):
        text = ball_to_decimal(arb(2) ** power, digits, precision)
        assert text is None or Decimal(text) == expected(digits)


def test_the_largest_subnormal_is_not_rounded_twice():
    with ctx.workprec(200):
        just_below_a_tie = arb(((2**53 - 1) * 2**80 - 1) * fmpq(2) ** -1155)
        assert doubles_around(just_below_a_tie) == (math.nextafter(sys.float_info.min, 0),) * 2


def test_a_ball_with_too_few_bits_for_many_digits_is_no_tie():
    with localcontext(Context(prec=900)):
        expected = (1 + Decimal(-550).exp()).ln()
    assert Decimal(value("log(exp(550) + 1) - 550").decimal(600)) == Context(prec=600).plus(expected)


def test_a_rational_needs_neither_a_normal_form_nor_a_ball(monkeypatch):
    third = value("1/3")
    for slow in (NormalForms, Balls):
        monkeypatch.setattr(slow, "__call__", lambda *_: pytest.fail("A table may have a million of these."))
    assert (third.rational, third.text(), third.decimal(2), third.double()) == (F(1, 3), "1/3", "0.33", 1 / 3)


def test_exponentials_are_counted_once_each():
    assert [value(text, ["a"]).exponentials for text in ("log(a)", "exp(a)/(exp(a) + exp(exp(2)))")] == [0, 3]


def test_a_rational_just_below_a_minute_power_of_ten_starts_with_nines():
    # 325147 · log10(2) = 97879.00000016, so the leading digit is a place further down than it seems to be.
    expected = Context(prec=9).power(2, -325147)
    assert Decimal(rational_to_decimal(fmpq(1, 2**325147 - 1), 9)) == expected < Decimal("1e-97879")


def test_the_balls_of_a_table_are_found_in_one_walk(monkeypatch):
    walks, evaluate = [], Balls.evaluate
    monkeypatch.setattr(Balls, "evaluate", lambda balls, *cells: walks.append(len(cells)) or evaluate(balls, *cells))
    model = load(Model({"T": table([1, 2, 3], Axis("i", range(3)))}))
    assert exact_doubles(model.query("exp(T)")) == pytest.approx([math.e, math.e**2, math.e**3], rel=1e-15)
    assert walks == [3]
