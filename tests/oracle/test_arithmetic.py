"""The rules for 0, ±∞ and undefined, exact zeros, and rounding."""

import math
from decimal import Context, Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb, fmpz
from hypothesis import given
from hypothesis import strategies as st

from gricean_oracle import exact_doubles, exact_values
from gricean_oracle.balls import ball_power
from gricean_oracle.integers import CoprimeBasis
from gricean_spec import Axis, Model, Parameter, load, normalize, softmax, table
from gricean_spec.errors import BadInput, InvalidCell, Undecided

GAME = load("qing-franke")
HIDDEN_ZERO = "(log(6) - log(2) - log(3))"
LARGE, LARGER = 2**89 - 1, 2**107 - 1


def value(text, free=()):
    return exact_values(GAME.query(text, free=free)).item()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("log(0)", -math.inf),
        ("exp(log(0))", 0),
        ("0 * log(0)", 0),
        ("log(0) * log(0)", math.inf),
        ("log(1/2) * log(0)", math.inf),
        ("(log(3) - 1) * log(0)", -math.inf),
        ("log(0) - log(0)", math.nan),
        ("0/0", math.nan),
        ("-2/0", -math.inf),
        ("3/log(0)", 0),
        ("log(0)/log(0)", math.nan),
        ("log(0)/0", -math.inf),
        ("log(0)/(1 - log(3))", math.inf),
        ("0 * (0/0)", 0),
        ("0/(0/0)", math.nan),
        ("(0/0)**0", math.nan),
        ("log(1)**0", 1),
        ("0**-1", math.inf),
        ("0**log(2)", 0),
        ("1**(1/0)", 1),
        ("log(0)**3", -math.inf),
        ("log(0)**-2", 0),
        ("(-2)**(log(8)/log(2))", -8),
        (f"{HIDDEN_ZERO} * log(0)", 0),
        (f"{HIDDEN_ZERO} * (0/0)", 0),
        (f"1/{HIDDEN_ZERO}", math.inf),
        (f"log({HIDDEN_ZERO})", -math.inf),
        (f"{HIDDEN_ZERO}/{HIDDEN_ZERO}", math.nan),
    ],
)
def test_the_conventions(text, expected):
    np.testing.assert_equal(exact_doubles(GAME.query(text)), float(expected))
    np.testing.assert_equal(value(value(text).text()).double(), float(expected))
    np.testing.assert_equal(float(value(text).decimal(5)), float(expected))
    assert value(text).sympy() == sympy.sympify(expected)


@pytest.mark.parametrize(
    "text",
    [
        HIDDEN_ZERO,
        "2**(1/2) * 3**(1/2) - 6**(1/2)",
        "(1 + 2**(1/2))**2 - 3 - 8**(1/2)",
        "exp(0.1234567) * exp(0.7654321) - exp(0.8888888)",
        "2**0.7310587 * 2**0.2689413 - 2",
        "24**0.7310587 - 2**(3*0.7310587) * 3**0.7310587",
        "log(exp(2) + 2*exp(1) + 1) - 2*log(exp(1) + 1)",
        f"log({LARGE * LARGER}) - log({LARGE}) - log({LARGER})",
        f"log({LARGE**3}) - 3*log({LARGE})",
        "((1 + exp(1))**(1/3))**3 - 1 - exp(1)",
        "exp(1e290*log(1/3)) * exp(1e290*log(6)) - exp(1e290*log(2))",
    ],
)
def test_a_zero_that_comes_from_cancelling_is_exact(text):
    zero = value(text)
    assert (zero.rational, zero.text(), zero.decimal(20), zero.double()) == (0, "0", "0", 0)
    assert value(f"{text} + 1e-700").decimal(3) in ("1e-700", "1.00e-700")


def test_a_zero_that_algebra_cannot_see_is_not_guessed():
    nested = "((3 + 8**(1/2))**(1/2) - 1 - 2**(1/2))"
    assert value(nested).rational is None
    with pytest.raises(Undecided):
        value(nested).decimal(5)
    with pytest.raises(Undecided):
        value(f"1/{nested}")


@pytest.mark.parametrize("text", ["log(1 - log(3))", "log(log(0))", "(1 - log(3))**(1/2)", "(-1)**(1/0)"])
def test_a_negative_argument_is_an_error(text):
    with pytest.raises(InvalidCell, match="negative"):
        value(text)


@pytest.mark.parametrize("query", ["T", "T(a)"])
@pytest.mark.parametrize(("weight", "problem"), [(-1, "negative weight"), (0, "infinite weight")])
def test_a_bad_weight_names_its_row(weight, problem, query):
    def model():
        a, b, row = Axis("a", range(2)), Axis("b", range(2)), Axis("row", ["good", "bad"])
        weights = 1 / table(lambda a, b, row: weight if (a, b, row) == (1, 1, "bad") else Fraction(1, 5), a, b, row)
        return Model(tables={"T": normalize(weights * Parameter("k", default=1), over=(a, b))})

    with pytest.raises(InvalidCell, match=f"{problem} at .*row=bad"):
        exact_values(load(model).query(query))


@pytest.mark.parametrize(("empty", "expected"), [("undefined", math.nan), ("zero", 0), ("uniform", 0.5)])
def test_a_row_without_mass(empty, expected):
    def model():
        a = Axis("a", range(2))
        return Model(tables={"T": 1 * softmax(a, over=a, weight=table([0, 0], a), empty=empty)})

    np.testing.assert_equal(exact_doubles(load(model).query("T")), [expected] * 2)


@given(st.fractions().filter(bool), st.integers(-340, 320), st.integers(1, 25), st.booleans())
def test_rounding_matches_the_standard_library(number, exponent, digits, hidden):
    number *= Fraction(10) ** exponent
    exact = value(f"{number} + {HIDDEN_ZERO}" if hidden else str(number))
    rounded = Context(prec=digits).divide(Decimal(number.numerator), Decimal(number.denominator))
    assert Decimal(exact.decimal(digits)) == rounded
    assert exact.double() == (float(number) if abs(number) < 2**1024 - 2**970 else math.inf * (1 if number > 0 else -1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2**-53 + exp(-100)", 1 + 2**-52),
        ("1 + 2**-53 - exp(-100)", 1),
        (f"1 + 3 * 2**-53 + {HIDDEN_ZERO}", 1 + 2**-51),
        ("2**-1075 * (1 + exp(-100))", 5e-324),
        ("2**-1075 * (3 - exp(-100))", 5e-324),
        ("exp(-1e290)", 0),
        ("-exp(1e290)", -math.inf),
    ],
)
def test_doubles_next_to_a_tie_and_past_the_range(text, expected):
    assert value(text).double() == expected


@pytest.mark.parametrize(
    ("text", "digits", "expected"),
    [
        ("1/2", 6, "0.5"),
        ("2/3", 3, "0.667"),
        ("1/8", 2, "0.12"),
        ("1/8 + exp(-100)", 2, "0.13"),
        ("1/8 - exp(-1e290)", 2, "0.125"),
        ("1 - exp(-50)", 4, "1.000"),
        ("-exp(-20)", 3, "-2.06e-9"),
        ("exp(10)", 3, "2.20e+4"),
        ("exp(10)", 5, "22026"),
        ("1200", 6, "1200"),
        ("exp(-1e20)", 5, "7.7110e-43429448190325182766"),
    ],
)
def test_how_decimals_are_written(text, digits, expected):
    assert value(text).decimal(digits) == expected


def test_ten_thousand_digits():
    with mpmath.workdps(10_020):
        assert value("log(2)").decimal(10_000) == mpmath.nstr(mpmath.log(2), 10_000, strip_zeros=False)


def test_a_formula_has_no_digits():
    with pytest.raises(BadInput, match="no digits"):
        value("alpha", ["alpha"]).decimal(3)
    with pytest.raises(BadInput, match="alpha must have a value"):
        exact_doubles(GAME.query("alpha", free=["alpha"]))


@given(st.lists(st.lists(st.sampled_from([2, 3, 65537, 2**31 - 1, LARGE, LARGER]), max_size=6), max_size=5))
def test_bases_are_coprime_and_multiply_back(lists):
    basis, numbers = CoprimeBasis(), [fmpz(math.prod(factors)) for factors in lists]
    for number in numbers * 2:
        assert math.prod(base**times for base, times in basis.factor(number).items()) == number
    bases = {base for number in numbers for base in basis.factor(number)}
    assert all(a == b or a.gcd(b) == 1 for a in bases for b in bases)


def test_a_power_of_a_ball_around_zero():
    assert ball_power(arb(1, 2), 2).contains(arb(4.5, 4.4)) and ball_power(arb(-1, 2), 3).contains(arb(-13, 13.9))


@given(
    st.lists(
        st.tuples(st.sampled_from(["1", "2", "7/8", "1/3", "log(2)", "log(3)/4"]), st.integers(-17, 17)), max_size=8
    )
)
def test_exponentials_keep_their_values_as_their_units_merge(exponents):
    terms = [f"exp({times} * {unit})" for unit, times in exponents]
    text = " + ".join(["1", *(f"{a}/(1 + {b})" for a, b in zip(terms[::2], terms[1::2], strict=False))])
    assert value(value(text).text()).double() == value(text).double()


def test_generators_that_change_places_when_they_merge():
    text = "32*exp(2)**8/exp(7/8) + 32*exp(1)**8/exp(7/8) + 16*exp(1)**8 + 16*exp(2)**8"
    expected = (32 * math.exp(-7 / 8) + 16) * (math.exp(16) + math.exp(8))
    assert float(value(text).sympy()) == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize(("sign", "expected"), [("+", 1 + 2**-52), ("-", 1)])
def test_algebra_breaks_a_tie_that_no_precision_could(sign, expected):
    assert value(f"(1 + 2**-53)/(1 {'+-'[sign == '+']} exp(-1e15))").double() == expected


def test_algebra_finds_what_cancelling_hides_from_balls():
    assert value("log(1 - 1/(1 + exp(-1e290)))").decimal(5) == "-1.0000e+290"


def test_the_log_of_a_share_is_negative():
    share = "S1(utterance=blue | state=blue_circle)"
    assert value(f"log({share}) * log(0)", ["alpha", "cost"]).text() == "1/0"


def test_a_root_below_the_line():
    assert float(value("1 + 3/24**0.7310587").sympy()) == pytest.approx(1 + 3 / 24**0.7310587, rel=1e-14)
    assert float(value("3/24**0.7310587").sympy()) == pytest.approx(3 / 24**0.7310587, rel=1e-14)


def test_renaming_moves_an_axis_past_another():
    def model():
        a, b, c = (Axis(name, range(2)) for name in "abc")
        return Model(tables={"T": normalize(table([[1, 2], [3, 4]], a, b), over=(a, b)).rename(a=c)})

    assert exact_doubles(load(model).query("T(c, b)")).tolist() == [[0.1, 0.2], [0.3, 0.4]]
    assert exact_doubles(load(model).query("T(c=1, b=0)")) == 0.3
