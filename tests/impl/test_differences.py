"""Subtractions of nearly equal numbers, as models really have them. Expected values are the oracle's, or by hand."""

import math

import numpy as np
import pytest

import gricean
from float_paths import oracle_at
from gricean import Axis, Model, Parameter, binomial, exp, log, normalize, softmax, table
from gricean_impl import careful
from gricean_spec.errors import InvalidCell, TooLarge
from strategies import assert_within_promise

s, u, long = Axis("s", range(4)), Axis("u", range(3)), Axis("long", range(70))
true = table([[1, 1, 1, 1], [0, 1, 1, 1], [0, 0, 0, 1]], u, s)


def compiled(build, query="T"):
    def model():
        a, p = Parameter("a", default=1, within="(0, inf)"), Parameter("p", default=0.5, within="(0, 1)")
        return Model(tables={"T": build(a, p)})

    return gricean.compile(model, query)


def listener(p, true=true, empty="undefined"):
    return normalize(binomial(s, 3, p) * true, over=s, empty=empty)


def logistic(z):
    return 1 / (1 + exp(-z))


def assert_right(function, points):
    expected = [oracle_at(function.query, {"a": a, "p": p}) for a, p in points]
    for (a, p), cells in zip(points, expected, strict=True):
        assert_within_promise(function(a=a, p=p), cells, 1)
    a, p = np.array(points).T
    assert_within_promise(function(a=a, p=p), expected, 1)


POINTS = [(1.0, 0.5), (8.0, 1 - 1e-6), (30.0, 1 - 1e-13), (2.0, 1e-6), (3.0, 1e-20), (30.0, 0.5)]
REWRITTEN = {
    "base rate": lambda a, p: listener(1 - p),
    "listener": lambda a, p: 1 - listener(p),
    "log": lambda a, p: softmax(a * log(1 - listener(p)), over=u),
    "event": lambda a, p: 1 - (listener(p) * (s >= 2)).sum(s),
    "one outcome": lambda a, p: 1 - listener(p).at(s=3).at(u=1),
    "renamed": lambda a, p: 1 - listener(p).rename(s=Axis("t", range(4))),
    "joint": lambda a, p: 1 - normalize(binomial(s, 3, p) * exp(-a * u * s), over=(s, u)),
    "marginal": lambda a, p: 1 - normalize(binomial(s, 3, p) * exp(-a * u * s), over=(s, u)).sum(u),
    "part of a joint": lambda a, p: 1 - (normalize(p**s * exp(-a * u), over=(s, u)) * (s < 1)).sum(s),
    "expectation": lambda a, p: 1 - (normalize(p**s, over=s) * softmax(a * (u + s * u), over=u)).sum(s),
    "many outcomes": lambda a, p: 1 - softmax(-a * (long - 66) ** 2 / 2, over=long),
    "undefined row": lambda a, p: 1 - (listener(p, true * (u > 0)) * (s >= 0)).sum(s),
    "logistic": lambda a, p: 1 - logistic(a * (s - p) / 0.25),
    "logistic, written twice": lambda a, p: 1 - exp(a * (s - p)) / (exp(a * (s - p)) + 1),
    "logistic as a rate": lambda a, p: binomial(s, 3, logistic(a * p)),
}
IN_DECIMALS = {
    "hazard": lambda a, p: normalize(1 - exp(-p * (s + 1)), over=s),
    "noisy or": lambda a, p: normalize(1 - (1 - p) ** (s + 1), over=s),
    "power": lambda a, p: softmax(a * log(1 - p ** (u + 1)), over=u),
    "surprisal": lambda a, p: normalize(-log(listener(p).at(u=0)), over=s).at(s=3),
    "bins": lambda a, p: normalize(logistic(a * (s + 1 - p)) - logistic(a * (s - p)), over=s),
    "lapse": lambda a, p: normalize(1 - ((1 - p) * softmax(a * u, over=u) + p / 3), over=u),
    "odds": lambda a, p: normalize(1 / (exp(p * (s + 1)) - 1), over=s),
    "signed sum": lambda a, p: normalize(((u - 1) * exp(u * p * (s + 1))).sum(u), over=s),
    "silent": lambda a, p: normalize(1 - listener(p, true * (u > 0), "zero"), over=u),
    "no parameter": lambda a, p: softmax(a * log(1 - exp(-(u + 1) / 10**20)), over=u),
    "infinite cell": lambda a, p: normalize(1 - 1 / (1 + exp(-a * log(s * p))), over=s),
}


@pytest.mark.parametrize("name", REWRITTEN)
def test_one_minus_a_probability_keeps_its_digits_in_doubles(name, monkeypatch):
    monkeypatch.delattr(careful.Careful, "_in_decimals")
    assert_right(compiled(REWRITTEN[name]), POINTS)


@pytest.mark.parametrize("name", IN_DECIMALS)
def test_a_weight_that_is_any_other_difference_keeps_its_digits(name):
    assert_right(compiled(IN_DECIMALS[name]), POINTS)


def test_a_difference_may_cancel_to_300_digits():
    np.testing.assert_allclose(compiled(IN_DECIMALS["hazard"])(p=[1e-100, 1e-300]), [[0.1, 0.2, 0.3, 0.4]] * 2, 1e-14)


def test_one_minus_a_query_is_the_chance_of_the_other_outcomes():
    function = compiled(lambda a, p: softmax(a * u, over=u), "1 - T(u=2)")
    assert function(a=100.0) == pytest.approx(math.exp(-100), rel=1e-13, abs=0)


def test_a_difference_that_is_always_0_needs_no_decimals(monkeypatch):
    monkeypatch.delattr(careful.Careful, "_in_decimals")
    assert_right(compiled(IN_DECIMALS["silent"]), [(1.0, 0.3), (1.0, 0.6)])


def test_shares_that_add_up_to_1_as_decimals_leave_a_weight_of_0():
    function = compiled(lambda a, p: normalize(table([a, p, 1 - (a + p)], u), over=u))
    assert function(a=[0.2, 0.25], p=[0.8, 0.75]).tolist() == [[0.2, 0.8, 0], [0.25, 0.75, 0]]
    with pytest.raises(InvalidCell, match="negative weight"):
        function(a=0.2000001, p=0.8)


def test_a_row_is_whole_where_decimals_leave_their_range():
    assert compiled(IN_DECIMALS["lapse"])(a=1e290, p=1e-6).sum() == pytest.approx(1, rel=1e-14)


def test_a_table_too_large_for_decimals_is_refused(monkeypatch):
    monkeypatch.setattr(careful, "DECIMAL_CELLS", 3)
    with pytest.raises(TooLarge, match="a subtraction cancels"):
        compiled(IN_DECIMALS["hazard"])(p=1e-9)


@pytest.mark.parametrize("tiny", [1e-9, 1e-15, 1e-16, 1e-17, 1e-60, 1e-300])
def test_a_power_of_zero_sees_the_sign_of_a_tiny_difference(tiny):
    shares = table([0.25, 0.5, 0.75], u)
    above = compiled(lambda a, p: 0 ** (0 ** (shares**a - p**a)))
    assert above(a=tiny, p=0.5).tolist() == [0, 0, 1]
    assert above(a=[tiny, 1.0], p=[0.3, 0.1]).tolist() == [[0, 1, 1], [1, 1, 1]]
