"""Numbers and labels, as people write them and as they are written back."""

import math
from decimal import Decimal
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest

from edges.reading import assert_cells
from gricean_spec import Axis, BadInput, Parameter, exp, limits, log, table
from gricean_spec.constants import approximate
from gricean_spec.errors import TooLarge
from gricean_spec.labels import as_label, drifted, find_label, label_text, plain_label, position_of
from gricean_spec.notation import read_number
from gricean_spec.notation.writing import write
from gricean_spec.numerals import as_rational, parse_rational, rational_text, without_noise


def typed(value):
    return value, type(value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [(" -1.5E+2 / 4 ", F(-75, 2)), (".5", F(1, 2)), ("1/0", None), ("1/2/3", None), ("nan", None), ("1_0", None)],
)
def test_text_is_read_as_a_rational(text, expected):
    assert parse_rational(text) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.True_, 1),
        (np.array(0.1), F(1, 10)),
        (np.array([1]), None),
        (Decimal("0.10"), F(1, 10)),
        (Decimal("Infinity"), None),
        (math.nan, None),
        ("1", None),
    ],
)
def test_a_number_of_any_type_is_a_rational(value, expected):
    assert as_rational(value) == expected


@pytest.mark.parametrize(
    ("allowed", "refused"),
    [
        ("1" * 30, "1" * 31),
        ("1e29", "1E30"),
        ("1e-29", "1e-30"),
        ("1e" + "0" * 99, "1e" + "0" * 100),
        ("2**103", "2**104"),
        ("0.5**-103", "(-0.5)**-104"),
        ("2**103 * 2", "2**103 * 2 * 2"),
    ],
    ids=lambda text: text[:12],
)
def test_the_limit_on_digits_is_where_it_is_said_to_be(monkeypatch, allowed, refused):
    monkeypatch.setattr(limits, "NUMBER_DIGITS", 30)
    assert approximate(read_number(allowed)) == (eval(allowed) if "e" not in allowed else F(allowed))
    with pytest.raises(TooLarge):
        read_number(refused)


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (F(-3), "-3"),
        (F(10**15), "1000000000000000"),
        (F(10**16), "1e+16"),
        (F(10**16 + 1), "10000000000000001"),
        (F(9 * 10**307), "9e+307"),
        (F(2 * 10**308), "2" + "0" * 308),
        (F(4, 5), "0.8"),
        (F(1, 8), "1/8"),
        (F(1, 2), "0.5"),
        (F(1, 3), "1/3"),
        (F(1, 10**7), "1e-07"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_rational_is_written_exactly_and_briefly(number, text):
    assert rational_text(number) == text


@pytest.mark.parametrize(
    "text",
    [
        "log(2)",
        "exp(1) - exp(1/3)*2",
        "-log(3)/2**0.5",
        "log(1 + 1e-200)",
        "log(1 + 1e-25)",
        "log(1 + exp(-700))",
        "log(1 + exp(-55))",
        "1 - exp(1e-300)",
        "exp(1) + 1e-15 - exp(1)",
        "exp(exp(-500)) - 1",
        "log(exp(1) + exp(500)) - 500",
        "exp(-5000)",
        "log(2)*1e-1000",
        "log(2)*1e-15*exp(1)",
    ],
)
def test_an_irrational_number_is_known_to_a_hundred_digits(text):
    with mpmath.workdps(600):
        exact = text.replace("1e-", "ten**-").replace("1/3", "ten/30").replace("2**0.5", "sqrt(2)")
        expected = eval(exact, {**vars(mpmath), "ten": mpmath.mpf(10)})
        number = approximate(read_number(text))
        assert abs(mpmath.mpf(number.numerator) / number.denominator / expected - 1) < 1e-100


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(log(3))", 3),
        ("exp(-log(3))", F(1, 3)),
        ("8**(1/3)", 2),
        ("exp(log(0.12345678901234567))", F("0.12345678901234567")),
        ("log(4) - 2*log(2)", 0),
        ("exp(log(3)) - 3", 0),
        ("exp(log(7)) - 7", 0),
        ("-log(10) + (log(2) + log(5))", 0),
        ("(log(9) - 2*log(3)) * 1e40", 0),
        ("exp(log(0) + 1)", 0),
        ("1/0", None),
        ("1/log(1)", None),
        ("0**-1", None),
        ("0**0", 1),
        ("log(0)", None),
        ("log(0) - log(0)", None),
        ("log(-1)", None),
        ("exp(-log(-1)**0)", None),
        ("exp(3e5)", None),
        ("1/exp(3e5)", None),
        ("exp(-3e5)", None),
        ("exp(-1/log(1))", None),
    ],
)
def test_a_rational_in_disguise_is_recognised_and_what_is_not_finite_is_none(text, expected):
    assert approximate(read_number(text)) == expected


def test_a_number_next_to_a_rational_stays_on_its_side():
    assert approximate(read_number("exp(-1e-200)")) < 1 < approximate(read_number("exp(1e-200)"))
    assert approximate(read_number("exp(1e-19*1e-19*log(2)**400)")) > 1


@pytest.mark.parametrize("read", [approximate, write])
def test_a_table_is_not_a_number(read):
    with pytest.raises(BadInput, match=r"single number"):
        read(Axis("x", [1, 2]).node)


def test_an_expression_is_written_with_just_the_brackets_that_it_needs():
    a, b = Parameter("a", 1), Parameter("b", 1)
    for text in [
        "a - (b + a) + b",
        "(a + b)*a/(a*b)",
        "a*(1/3) + 1/3*a",
        "a*(-2) - -2*a",
        "(-2)**a + 0**a + 0.5**a",
        "(a**b)**(a**b)",
        "-(a*b) + -a**2 + (-a)**2",
        "exp(a + b)*log(a)**2",
    ]:
        assert (
            write(eval(text.replace("1/3", "F(1, 3)"), {"a": a, "b": b, "F": F, "exp": exp, "log": log}).node) == text
        )


@pytest.mark.parametrize(
    ("given", "label", "plain", "text"),
    [
        (np.str_("some"), "some", "some", "some"),
        ("not all", "not all", "not all", '"not all"'),
        ("ça va", "ça va", "ça va", '"ça va"'),
        ("3", "3", "3", '"3"'),
        (True, True, True, "true"),
        (np.int64(3), 3, 3, "3"),
        (np.float64(3), 3.0, 3.0, "3.0"),
        (F(3), F(3), 3, "3"),
        (F(1, 4), F(1, 4), 0.25, "1/4"),
        (Decimal("0.5"), F(1, 2), 0.5, "0.5"),
    ],
)
def test_a_label_keeps_its_kind(given, label, plain, text):
    assert typed(as_label(given)) == typed(label)
    assert typed(plain_label(label)) == typed(plain)
    assert label_text(label) == text


@pytest.mark.parametrize(
    ("labels", "wanted", "position"),
    [
        ([False, True], "TRUE", 1),
        ([False, True], "False", 0),
        ([True], "true", 0),
        ([False, True], "1", 1),
        ([False, True], "maybe", None),
        ([0, 1], "true", None),
        (["a", "b"], "c", None),
        (["a", "b"], None, None),
        (["a", "3"], 3, 1),
        (["3", 3], 3, 1),
        (["3", 3], "3", 0),
        (["3", "3.0"], 3, None),
        (["a", 3 * 0.05], "0.15", 1),
        ([F(1, 20)], 0.05, 0),
        ([0.3, 0.1 + 0.2], 0.1 + 0.2, 1),
        ([0.3, 0.1 + 0.2], "0.3000000000000001", None),
        ([-2], "-2.000000000002", 0),
        ([-2], "-2.0000000000021", None),
        ([10**13], 10**13 + 1, None),
        ([10**13], 10**13 + 0.5, 0),
        ([10**13 + 0.5], 10**13, 0),
        ([0], 1e-30, None),
    ],
)
def test_a_label_is_found_only_where_one_is_meant(labels, wanted, position):
    assert find_label(Axis("x", labels).dimension, wanted) == position


@pytest.mark.parametrize(
    ("wanted", "message"), [(F(7, 2), "^3.5 is not"), ("7/2", "^'7/2' is not"), (None, "^None is")]
)
def test_a_missing_label_is_quoted(wanted, message):
    with pytest.raises(BadInput, match=message):
        position_of(Axis("x", [1, 2]).dimension, wanted)


def test_labels_are_the_same_when_their_shortest_decimals_are():
    with pytest.raises(BadInput, match=r"label 0.05 twice"):
        Axis("x", [1, 0.05, F(1, 20)])
    assert table(1, Axis("x", ["1", 1])).node.shape == (2,)


@pytest.mark.parametrize(
    ("number", "meant"),
    [
        (0.5 + 44 * 2**-53, "1/2"),
        (0.5 + 46 * 2**-53, None),
        (5_000 / 9_999, "5000/9999"),
        (5_000 / 10_001, None),
        (100 / 101, "100/101"),
        (np.nextafter(123456789.012, 0), "123456789.012"),
        (np.nextafter(123456789012, 0), "123456789012"),
    ],
)
def test_a_float_stands_for_a_short_number_only_within_fourteen_digits(number, meant):
    assert without_noise(F(str(number))) == F(meant or str(number))


def test_a_fine_grid_of_floats_ties_with_its_fractions():
    steps = Axis("steps", range(500))
    assert_cells(table(np.linspace(0, 1, 500), steps) == steps / 499, [1] * 500)


@pytest.mark.parametrize(
    ("labels", "moved"),
    [
        ([-0.1, 3e-15, 0.1], {3e-15: 0}),
        ([0.1, -3e-15, -0.1, -0.2], {-3e-15: 0}),
        ([-0.05, 0.05 + 1e-12, 0.15], {0.05 + 1e-12: 0.05}),
        ([-1000.0, 1e-9, 1000.0], {1e-9: 0}),
        ([-1e-5, 1e-19, 1e-5], {1e-19: 0}),
        ([-1.125, 3e-15, 1.125 + 1e-12], {3e-15: 0, 1.125 + 1e-12: 1.125}),
        ([3e-15, 0.1], {}),  # Two labels do not show a grid,
        ([-0.1, 3e-15, 0.11], {}),  # nor do uneven ones.
        ([-0.001, 3e-15, 0.0010001], {}),
        ([-1e-7, 1e-21, 1e-7], {}),
        ([-0.001, 1e-10, 0.001], {}),  # More than rounding could do.
        ([-0.1, 3e-15, "high"], {}),
        ([F(-1, 10), F(3, 10**15), 0.1], {}),
    ],
)
def test_only_the_drift_of_an_even_grid_of_floats_is_undone(labels, moved):
    assert drifted(labels) == moved
    assert "-0.0" not in map(repr, drifted(labels).values())


@pytest.mark.filterwarnings("ignore:the axis")
def test_drift_is_undone_on_either_side_of_a_comparison():
    degree = Axis("degree", [-0.1, 3e-15, 0.1])
    assert_cells(table(0) < 2 * degree, [0, 0, 1])
    assert_cells(degree > table(0), [0, 0, 1])
