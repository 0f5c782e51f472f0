"""`diff` gives the true slope, NaN or a refusal. Slopes are checked against differences of the function itself."""

import math
from fractions import Fraction as F

import numpy as np
import pytest

import gricean_spec
from edges.reading import assert_cells, cells
from gricean_spec import Axis, BadInput, Model, Parameter, load, table

INF, NAN = math.inf, math.nan
x, y, z = Axis("x", [0, 1, 2]), Axis("y", [0, 1]), Axis("z", [0, 1, 2])
GAPS = table([[1, 2], [0, 0], [3, 0]], x, y)
NAMES = {**vars(gricean_spec), **globals()}


def model(text, within, at=F(1, 2)):
    p, q = Parameter("p", at, within), Parameter("q", 2, "(0, inf)")
    return load(Model({"T": eval(text, NAMES, {"p": p, "q": q}), "both": p + q}))


SMOOTH = [
    "3 * p + q",
    "q - p",
    "p * p - (2 - p)",
    "-(p * q)",
    "p / q",
    "q / (p + 1)",
    "p * p / (p + 1)",
    "exp(3 * p)",
    "log(p + q)",
    "p ** 3",
    "(p + 2) ** 0.5",
    "(p * x) ** 0.5",
    "q ** (3 * p)",
    "x ** (3 * p)",
    "(p + 1) ** (p * p)",
    "(p * (x + 1)) ** x",
    "(p * p + x).sum(x)",
    "(p * p * x + p * y).at(x=2)",
    "(p * p * x + p * y).rename(x=z)",
    "(p + x).at(x=1) + (p + x).rename(x=z)",
    "normalize(p + x, over=x)",
    "normalize(p * GAPS + GAPS * GAPS, over=y)",
    "normalize(p * GAPS + GAPS * GAPS, over=y, empty='zero').sum(x)",
    "normalize(p * GAPS + GAPS * GAPS, over=y, empty='uniform')",
    "softmax(p * log(GAPS), over=(x, y))",
    "(x * log(normalize(p * x + x * x, over=x))).sum(x)",
    "binomial(x, 2, p)",
    "normal(x, p, p + 1)",
]


@pytest.mark.parametrize("outer", ["{}", "log(({}) ** 2 + 1)"])
@pytest.mark.parametrize("text", SMOOTH)
def test_a_slope_matches_a_central_difference(text, outer):
    assert_slope(model(outer.format(text), "(0, 1)"))


@pytest.mark.parametrize(
    "text",
    [
        "p * (p + 1)",
        "p / (p + 1)",
        "-(-p - 1)",
        "3 - p",
        "exp(p * p)",
        "log(p + 2) + 1",
        "(p + 1) ** (p * p)",
        "(p + x).sum(x)",
        "(p + x).at(x=2)",
        "(p + x).rename(x=z)",
        "normalize(p + x, over=x)",
        "normalize((p + y) * GAPS, over=y, empty='uniform')",
    ],
)
def test_the_slope_of_a_log_matches_a_central_difference(text):
    assert_slope(model(f"log({text})", "(0, 1)"))


def assert_slope(loaded):
    expected = cells(loaded, "(T[p=p + 1e-12] - T[p=p - 1e-12]) / 2e-12")
    assert np.isfinite(expected).any()
    np.testing.assert_allclose(cells(loaded, "diff(T, p)"), expected, rtol=1e-13, atol=1e-20)


@pytest.mark.parametrize(
    "text",
    [
        "log(p * p)",
        "1 / p",
        "1 / (p * q)",
        "(p * p) ** 0.5",
        "(p * p) ** 1.5",
        "(p * p) ** table([1, 0.5], y)",
        "p ** -1",
        "p ** (q * 1)",
        "x ** p",
        "(1 / x) ** p",
        "exp(-table(INF) ** p)",
        "(p + 1) ** (1 / x)",
        "p * log(x)",
        "log(x) * p",
        "normalize(p * p * (x + 1), over=x)",
        "1 / (p ** 2)",
        "1 / -(p * x)",
        "1 / (exp(p) - 1)",
        "1 / (1 - exp(p))",
        "1 / (exp(p) + -1)",
        "1 / (exp(p) / 2 + -0.5)",
        "1 / (-exp(p) - -1)",
        "1 / (p * p + 0)",
        "1 / log(exp(p))",
        "1 / table([exp(p), -1], y).sum(y)",
        "1 / (exp(p * y) * table([1, -1], y)).sum(y)",
        "1 / (normalize(exp(p * y), over=y).at(y=0) - normalize(exp(p * y), over=y).at(y=1))",
        "1 / (-0.5 * normalize(exp(p * y), over=y).at(y=0) + 0.25)",
    ],
)
def test_a_slope_is_refused_where_a_cell_may_vanish_or_jump_inside_the_range(text):
    with pytest.raises(BadInput, match=r"cannot differentiate in p"):
        model(text, "(-1, 1)").query("diff(T, p)")


@pytest.mark.parametrize(
    "text",
    [
        "p ** x",
        "(p - 1) ** 2",
        "p * (x - 1) ** 2",
        "(x + 1) ** p",
        "p / q",
        "p * log(q)",
        "p + 1 / (q - 1)",
        "q * (p + log(x))",
        "exp(p) * log(x + 1 / (2 + p))",
        "1 / (p - 1)",
        "1 / (p + 1)",
        "log(exp(p + log(x)))",
        "log(x * exp(p) + y)",
        "1 / (x * exp(p)) ** (1 + p * p + 2)",
        "log(x * exp(p) - -y)",
        "1 / (-x * exp(p) - y)",
        "1 / ((x - 1) * exp(p))",
        "1 / ((x * exp(p)) ** 2)",
        "1 / (x * exp(p)) ** q",
        "log((GAPS * exp(p * x)).sum(y))",
        "p + 2 ** (1 / (x + 0 * q)) * exp(-1 / x)",
        "exp(-(2 ** (exp(p) / x)))",
    ],
)
def test_a_slope_is_given_where_zeros_stay_put(text):
    assert_slope(model(text, "(-1, 1)"))


@pytest.mark.parametrize(
    ("text", "within", "slopes"),
    [
        ("p * (1 - p)", "[0, 1]", {0: 1, 1: -1}),
        ("exp(log(p))", "[0, 1]", {0: NAN, 0.5: 1, 1: 1}),
        ("exp(log(3 - p))", "[2, 3]", {2: -1, 2.5: -1, 3: NAN}),
        ("exp(log(p - 2) + log(3 - p))", "[2, 3]", {2: NAN, 2.25: 0.5, 3: NAN}),
        ("exp(log(p - 2))", "[2, inf)", {2: NAN, 3: 1}),
        ("exp(log(-p))", "(-inf, 0]", {-1: -1, 0: NAN}),
    ],
)
def test_a_slope_is_undefined_at_just_those_closed_ends_where_a_weight_vanishes(text, within, slopes):
    for at, slope in slopes.items():
        assert_cells(model(text, within, at), slope, "diff(T, p)")


def test_a_slope_is_undefined_where_the_table_is_not_finite():
    assert_cells(model("p + log(x)", "(0, 1)"), [NAN, 1, 1], "diff(T, p)")
    assert_cells(model("q / x", "(0, 1)"), [NAN, 0, 0], "diff(T, p)")


def test_a_refusal_points_to_the_line_of_the_model():
    ratio = 1 / Parameter("p", 1)
    with pytest.raises(BadInput, match=r"test_derivatives.py:\d+: cannot differentiate.*\n +ratio = 1 /"):
        cells(ratio, "diff(T, p)")


def test_a_row_that_is_uniform_for_want_of_mass_has_no_slope():
    a = Parameter("a", 1)
    weights = gricean_spec.exp(a * x) * table([[1, 1, 0], [0, 0, 0]], y, x)
    logistic = math.e / (1 + math.e) ** 2
    model = Model({"T": gricean_spec.normalize(weights, over=x, empty="uniform")})
    assert_cells(model, [[-logistic, logistic, 0], [0, 0, 0]], "diff(T, a)")
