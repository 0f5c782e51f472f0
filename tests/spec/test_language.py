"""Each construct of the table language, on both evaluators, against values worked out by hand or by SciPy."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
import xarray as xr
from scipy import stats

import gricean
from gricean import (
    Axis,
    BadInput,
    Finding,
    Model,
    Parameter,
    beta,
    binomial,
    exp,
    hypergeometric,
    log,
    normal,
    normalize,
    pool,
    softmax,
    table,
)

NAN, INF = math.nan, math.inf
x = Axis("x", [0, 1, 2])
y = Axis("y", ["a", "b"])
z = Axis("z", [0, 1, 2])
p = Parameter("p", default=0.25, within="[0, 1]")


def assert_cells(t, expected, query="T", **settings):
    model = Model(tables={"T": t})
    exact = np.asarray(gricean.exact(model, query, **settings)).astype(float)
    np.testing.assert_allclose(exact, expected, rtol=1e-13)
    np.testing.assert_allclose(gricean.evaluate(model, query, **settings), expected, rtol=1e-11)


GRID = [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize(
    "source",
    [
        GRID,
        np.array(GRID),
        np.array(GRID, dtype=np.float32),
        lambda i, word: 2 * i + 1 + (word == "b"),
        {2: {"b": 6, "a": 5}, 0: {"a": 1, "b": 2}, 1: {"a": 3, "b": 4}},
        {"2": [5, 6], "0": ["1", "4/2"], "1.0": [Fraction(3), sympy.Integer(4)]},
        {(i, word): GRID[i][j] for i in range(3) for j, word in enumerate("ab")},
        pd.DataFrame({"b": [6, 4, 2], "a": [5, 3, 1]}, index=[2, 1, 0]),
        xr.DataArray([[2, 4, 6], [1, 3, 5]], {"y": ["b", "a"], "x": [0, 1, 2]}),
    ],
    ids=lambda source: type(source).__name__,
)
def test_a_table_lines_its_source_up_by_label(source):
    assert_cells(table(source, x, y), GRID)


def test_cells_may_be_expressions_and_infinities():
    assert_cells(table([p, 1 - p, 3], x), [0.25, 0.75, 3])
    assert_cells(table([log(2), -INF, "exp(1)"], x), [math.log(2), -INF, math.e])
    assert_cells(table([p, p, sympy.log(3) / 2], x), [0.25, 0.25, math.log(3) / 2])


def test_a_float_means_its_shortest_decimal():
    model = Model(tables={"T": table([0.1, 0.2, 0.8], x), "big": table([10**30 + 1, 1, 0.5], x)})
    assert list(gricean.exact(model, "T").values) == [sympy.Rational(1, 10), sympy.Rational(1, 5), sympy.Rational(4, 5)]
    assert gricean.exact(model, "big(x=0)") == 10**30 + 1


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda: log(x), [-INF, 0, math.log(2)]),
        (lambda: exp(log(x)), [0, 1, 2]),
        (lambda: (x - 1) / (0 * x), [-INF, NAN, INF]),
        (lambda: x * log(x), [0, 0, 2 * math.log(2)]),
        (lambda: x**x, [1, 1, 4]),
        (lambda: log(x) - log(x), [NAN, 0, 0]),
        (lambda: x * (x / x), [0, 1, 2]),
        (lambda: 1 + x / x, [NAN, 2, 2]),
        (lambda: (x - 2) ** 3, [-8, -1, 0]),
        (lambda: p**x + 2**p, [1 + 2**0.25, 0.25 + 2**0.25, 0.0625 + 2**0.25]),
        (lambda: np.float64(2) * -x, [0, -2, -4]),
        (lambda: (x >= 1) + 2 * (x == 2) + 4 * (x / 2 < 0.5), [4, 1, 3]),
    ],
)
def test_arithmetic_follows_the_rules_for_zero_and_infinity(build, expected):
    assert_cells(build(), expected)


def test_axes_compare_label_by_label():
    assert_cells(x > z, [[0, 0, 0], [1, 0, 0], [1, 1, 0]])
    assert_cells(y == "b", [0, 1])
    assert_cells(y != Axis("other", ["b", "c"]), [[1, 1], [0, 1]])


def test_sum_at_and_rename():
    t = table(GRID, x, y)
    assert_cells(t.sum(x), [9, 12])
    assert_cells(t.sum("y", x), 21)
    assert_cells(t.at(y="b", x=1), 4)
    assert_cells(t.at(y="a").rename(x=z) * x, [[0, 0, 0], [1, 3, 5], [2, 6, 10]])
    assert_cells(t.at(y="a").rename(x=Axis("backwards", [2, 1, 0])), [5, 3, 1])
    assert_cells((10 * x + z).rename(x=z, z=x), [[0, 10, 20], [1, 11, 21], [2, 12, 22]])


def test_a_row_without_mass_is_undefined_zero_or_uniform():
    weights = table([[1, 3], [0, 0], [2, 0]], x, y)
    assert_cells(normalize(weights, over=y), [[0.25, 0.75], [NAN, NAN], [1, 0]])
    assert_cells(normalize(weights, over=y).sum(x), [NAN, NAN])
    assert_cells(normalize(weights, over=y, empty="zero"), [[0.25, 0.75], [NAN, NAN], [1, 0]])
    assert_cells(normalize(weights, over=y, empty="zero").at(x=1), [NAN, NAN])
    assert_cells(normalize(weights, over=y, empty="zero").sum(x), [1.25, 0.75])
    assert_cells(normalize(weights, over=y, empty="uniform"), [[0.25, 0.75], [0.5, 0.5], [1, 0]])


def test_softmax_weighs_the_exponentials():
    assert_cells(softmax(x * log(2), over=x, weight=table([4, 0, 1], x)), [0.5, 0, 0.5])
    assert_cells(normalize(1, over=(x, y)), np.full((3, 2), 1 / 6))


def test_named_distributions_match_scipy():
    k, draws, grid = Axis("k", range(7)), Axis("draws", range(8)), Axis("grid", [0.1, 0.35, 0.5, 0.9])
    assert_cells(binomial(k, 6, p), stats.binom.pmf(range(7), 6, 0.25))
    assert_cells(binomial(k, 6, p), [0, 0, 0, 0, 0, 0, 1], p=1)
    assert_cells(binomial(k, x + 1, 0.3), stats.binom.pmf(range(7), np.c_[1:4], 0.3))
    expected = np.nan_to_num(stats.hypergeom.pmf(range(7), 6, 4, np.c_[0:8]))
    assert_cells(hypergeometric(k, population=6, successes=4, draws=draws), expected)
    density = stats.norm.pdf(grid.labels, 0.25, 0.4)
    assert_cells(normal(grid, p, 0.4), density / density.sum())
    density = stats.beta.pdf(grid.labels, 0.5, 3.25)
    assert_cells(beta(grid, 2 * p, 3 + p), density / density.sum())


def test_pool_totals_the_cells_with_the_same_answer():
    t = table([1, 2, 4], x)
    assert_cells(pool(t, over=x, by=lambda i: i > 0), [1, 6, 6])
    assert_cells(pool(t, over=x, by=lambda i, q: i % 2 if q == "a" else i, given=y), [[5, 1], [2, 2], [5, 4]])
    assert_cells(pool(table(GRID, x, y), over=(x, y), by=lambda i, word: word), [[9, 12]] * 3)


@pytest.mark.parametrize("evaluator", [gricean.exact, gricean.evaluate])
@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: normalize(x - 1, over=x), "T has a negative weight"),
        (lambda: normalize(1 / x, over=x), "T has an infinite weight"),
        (lambda: log(x - 1), "log of a negative"),
        (lambda: (x - 1) ** p, "negative number"),
        (lambda: binomial(x, 2, 5 * p), "negative number"),
    ],
)
def test_a_cell_without_meaning_is_an_error(evaluator, build, message):
    with pytest.raises(BadInput, match=message):
        evaluator(Model(tables={"T": build()}), "T")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: table({"a": 1, "bb": 2}, y), 'no entry for y=b\n.*did you mean "bb"'),
        (lambda: table([1, 2], x), r"shape \(2,\), and its axes need 3"),
        (lambda: table(np.ones((2, 3)), x, y), r"shape \(2, 3\)"),
        (lambda: table([1, None, 2], x), "the cell at x=1 is None"),
        (lambda: table([1, NAN, 2], x), "the cell at x=1 is nan"),
        (lambda: table([1, x], y), "the cell at y=b"),
        (lambda: table(1, x, x), "same axis twice"),
        (lambda: table(1, "x"), "an Axis is needed"),
        (lambda: table(1, [x, y]), "source first, and then each axis"),
        (lambda: table(x, 1), "source first, and then each axis"),
        (lambda: x + Axis("x", [0, 1]), "two axes are named x"),
        (lambda: y + 1, "its labels are words"),
        (lambda: x + [1, 2, 3], "not a number or a table"),  # noqa: RUF005
        (lambda: x.sum(y), "no axis y"),
        (lambda: (x + 1).sum(), "needs the axes"),
        (lambda: x.at(x=5), "5 is not a label of x"),
        (lambda: x.rename(x=y), "different labels"),
        (lambda: (x + z).rename(x=z), "two axes named z"),
        (lambda: normalize(x, over=y), "only the axes x"),
        (lambda: normalize(x, over=x, empty="zeros"), 'did you mean "zero"'),
        (lambda: Axis("w", []), "no labels"),
        (lambda: Axis("w", [1, 1.0]), "twice"),
        (lambda: Axis("w", "abc"), "must be a list"),
        (lambda: Axis("w", [(1, 2)]), "string or a finite number"),
        (lambda: Axis("w", range(10**12)), "past the limit"),
        (lambda: Axis("two words", [1]), "one word"),
        (lambda: Axis("probability", [1]), "uses these names"),
        (lambda: Parameter("free", 1), "uses these names"),
        (lambda: Parameter("q", 1, within="(1, 0)"), "not a range"),
        (lambda: Parameter("q", 1, within="(inf, 1)"), "not a range"),
        (lambda: bool(x > 0), "neither true nor false"),
        (lambda: p > 0, "cannot depend on the parameter p"),
        (lambda: max(x, p), "cannot depend on the parameter p"),
        (lambda: exp(x) > 0, "made from numbers and numeric axes"),
        (lambda: math.exp(p), "not from math"),
        (lambda: binomial(x, 2.5, p), "whole number"),
        (lambda: binomial(x, 2, 1.5), "out of range"),
        (lambda: beta(x, 1, 1), "labels from 0 to 1"),
        (lambda: Model(tables={}), "named tables"),
        (lambda: Model({"T": x}, [Finding("f", "1 > 0")] * 2), "two findings are named f"),
    ],
)
def test_a_slip_is_refused_with_its_cause(build, message):
    with pytest.raises(BadInput, match=message):
        build()
