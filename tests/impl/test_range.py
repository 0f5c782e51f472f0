"""Numbers that a double cannot hold, or holds badly. Expected values are worked out by hand, or by the oracle."""

import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import gricean
from float_paths import every_path, oracle_at
from gricean import Axis, Model, Parameter, binomial, exp, log, normalize, softmax, table
from gricean_impl.running import flags, sweep
from gricean_impl.wide import Wide
from gricean_spec.errors import InvalidCell
from strategies import assert_within_promise

x, y = Axis("x", range(3)), Axis("y", range(4))


def compiled(build, **ranges):
    def model():
        parameters = {name: Parameter(name, default=0.5, within=within) for name, within in ranges.items()}
        return Model(tables={"T": build(**parameters)})

    return gricean.compile(model, "T")


def assert_on_every_path(function, point, sensitivity):
    point = function.defaults | point
    expected = oracle_at(function.query, point)
    for _, actual in every_path(function, point, function.defaults):
        assert_within_promise(actual, expected, sensitivity)


@pytest.mark.parametrize(("base_rate", "alpha"), [(0.2, 4.0), (0.01, 30.0), (1e-12, 1.0), (1 - 1e-9, 300.0)])
def test_a_factor_that_underflows_does_not_take_its_row_with_it(base_rate, alpha):
    function = gricean.compile("apples-joint", "L1(state | utterance)", n=12)
    assert_on_every_path(function, {"base_rate": base_rate, "alpha": alpha}, alpha)


@pytest.mark.parametrize(("alpha", "depth"), [(40.0, 2), (400.0, 1), (3.0, 7), (5000.0, 1)])
def test_rows_of_very_different_size_in_one_matrix_product(alpha, depth):
    random = np.random.default_rng(2)
    lexicon = (random.random((14, 11)) < 0.25) | np.eye(14, 11, dtype=bool) | np.eye(14, 11, -3, dtype=bool)
    game = {"lexicon": lexicon, "prior": 10.0 ** -random.integers(0, 9, 11), "costs": random.integers(0, 4, 14)}
    function = gricean.compile("reference-game", f"L{depth}", depth=depth, **game)
    assert_on_every_path(function, {"alpha": alpha}, 4 * alpha**depth)


@pytest.mark.parametrize("alpha", [1e3, 1e5])
@pytest.mark.parametrize(
    "utility",
    [
        lambda p: log(p * (1 + x / 1000)),
        lambda p: log(p * (1 + x / 1000)) / 1.1 - x / 7000,
        lambda p: (normalize(1 + y, over=y) * log(p * (1 + x * (y + 1) / 1000) + p * p)).sum(y),
    ],
)
def test_alpha_does_not_multiply_the_rounding_of_a_large_logarithm(utility, alpha):
    function = compiled(lambda alpha, p: softmax(alpha * utility(p), over=x), alpha="(0, inf)", p="(0, 1)")
    for p in (1e-290, 3e-200):
        assert_on_every_path(function, {"alpha": alpha, "p": p}, alpha)


def test_the_same_bits_come_out_where_no_float_is_wider_than_a_double():
    """As on Windows and Apple silicon. The types are replaced before the package is loaded."""
    code = """
import sys, numpy as np
if sys.argv[1:]:
    np.longdouble = np.float128 = np.float64
from gricean_impl.wide import Wide
weights = (Wide.of(np.array([1000.0])) * Wide.of(np.array([1.0, 1.001, 0.997]), -963.0).log()).exp()
print(*(weights / weights.sum((0,))).doubles().tolist())
"""
    here, narrow = (
        subprocess.check_output([sys.executable, "-c", code, *flag], text=True) for flag in ([], ["narrow"])
    )
    assert here == narrow
    weights = [Fraction(value) ** 1000 for value in (1.0, 1.001, 0.997)]
    expected = [float(weight / sum(weights)) for weight in weights]
    np.testing.assert_allclose(list(map(float, narrow.split())), expected, rtol=1e-13)


@pytest.mark.parametrize("alpha", [1e3, 1e9, 1e18, 1e290])
def test_options_that_tie_share_by_weight_at_any_alpha(alpha):
    function = compiled(
        lambda alpha: softmax(alpha * log(table([0.3, 0.3, 0.2], x)), over=x, weight=table([1, 1e-7, 5], x)),
        alpha="(0, inf)",
    )
    np.testing.assert_allclose(function(alpha=alpha)[:2], np.array([1, 1e-7]) / (1 + 1e-7), rtol=1e-14)


def test_rows_sum_to_1_at_alpha_1e290_at_any_depth():
    listener = gricean.compile("reference-game", "L6", depth=6, costs=[0, 1, 2, 0.5])(alpha=[1e290, 1e100, 1e17])
    np.testing.assert_allclose(listener.sum(-1), 1, rtol=1e-15)


def test_no_probability_is_over_1_and_a_certain_one_is_exactly_1():
    alphas = np.linspace(0.1, 60, 3000)
    listener = gricean.compile("apples-joint", "L1(state | utterance)")(alpha=alphas, base_rate=0.3)
    assert (listener[:, 0] == [0, 0, 0, 1]).all()
    assert gricean.compile("apples-joint", "L1(state>=1 | utterance=some)")(alpha=alphas).max() <= 1


def test_parameter_free_differences_lose_no_digits():
    assert compiled(lambda: 1 - table([0.999999, 0.5, 1], x))().tolist() == [1e-6, 0.5, 0]
    assert compiled(lambda: table([0.1, 0.2, -0.3], x).sum(x))() == 0
    assert compiled(lambda p: p * (table([0.1] * 3, x) + 0.2 - 0.3), p="(0, 1)")().tolist() == [0, 0, 0]


def test_one_minus_a_certain_probability_is_a_structural_zero():
    def others(p):
        certain = normalize(binomial(x, 2, p) * exp(-p * x) * table([0.3, 7.1, 1], x) * (x == 1), over=x)
        certain = (certain * table([3, 0.7, 1], x)).sum(x) * (x == 1) / 0.7
        return log(1 - certain)

    function = compiled(others, p="(0, 1)")
    for p in np.linspace(0.1, 0.9, 50):
        assert function(p=p).tolist() == [0, -math.inf, 0]


def test_a_total_that_overflows_inside_a_matrix_product_is_noticed():
    function = compiled(lambda c: 1 / (exp(c + x / 100) * 1.5).sum(x) * 1e300, c="(-inf, inf)")
    assert_on_every_path(function, {"c": 709.0}, 1)


def test_a_total_that_underflows_inside_a_matrix_product_is_noticed():
    function = compiled(lambda c: (exp(c + x) * table([1e-20, 2e-20, 3e-20], x)).sum(x) * 1e300, c="(-inf, inf)")
    assert_on_every_path(function, {"c": -690.0}, 1)


@pytest.mark.parametrize("alpha", [10.0, 60.0, 300.0])
def test_each_row_of_a_matrix_product_keeps_its_own_scale(alpha):
    def listener(alpha):
        u, s = Axis("u", range(6)), Axis("s", range(7))
        at_least = table(lambda u, s: s >= u, u, s)
        return normalize(at_least * exp(-alpha * s**2), over=s)

    function = compiled(listener, alpha="(0, inf)")
    assert_on_every_path(function, {"alpha": alpha}, alpha)
    assert "wide exponents" in dict(every_path(function, {"alpha": alpha}, function.defaults))


def test_constants_may_be_outside_the_range_of_a_double():
    weights = [Fraction(3, 10**500), Fraction(1, 10**500), Fraction(1, 10**700)]
    function = compiled(lambda alpha: normalize(table(weights, x) ** alpha, over=x), alpha="(0, inf)")
    np.testing.assert_allclose(function(alpha=[1, 2]), [[0.75, 0.25, 2.5e-201], [0.9, 0.1, 0]], rtol=1e-13)


def test_a_binomial_of_3000_trials():
    cells = compiled(lambda p: binomial(Axis("k", range(3001)), 3000, p), p="[0, 1]")(p=[0.25, 0, 1])
    expected = [float(math.comb(3000, k) * Fraction(3 ** (3000 - k), 4**3000)) for k in range(0, 3001, 50)]
    np.testing.assert_allclose(cells[0, ::50], expected, rtol=1e-11, atol=1e-300)
    assert cells[1, 0] == cells[2, -1] == cells[1].sum() == cells[2].sum() == 1


def test_a_closed_end_changes_the_zeros_at_that_point_alone():
    function = compiled(lambda gain: softmax(gain * log(table([0, 1, 3], x)), over=x), gain="[0, inf)")
    np.testing.assert_allclose(function(gain=[1, 0, 2] * 900)[-3:], [[0, 1 / 4, 3 / 4], [1 / 3] * 3, [0, 0.1, 0.9]])
    np.testing.assert_allclose(function(gain=0.0), [1 / 3] * 3)


def test_a_weight_that_cancels_is_still_checked():
    function = compiled(lambda c: normalize(c * table([1, 1, 2], x), over=x), c="(-inf, inf)")
    np.testing.assert_array_equal(function(c=[2, 0]), [[0.25, 0.25, 0.5], [np.nan] * 3])
    with pytest.raises(InvalidCell, match=r"T has a negative weight at x=0, c=-3\.0"):
        function(c=[1, -3])


@pytest.mark.parametrize(
    ("build", "problem"),
    [
        (lambda c: log(c + x), "log of a negative"),
        (lambda c: (c + x) ** 0.5, "fractional power of a negative"),
        (lambda c: softmax(c * log(x), over=x), "infinite weight"),
        (lambda c: normalize(exp(c) / x, over=x), "infinite weight"),
        (lambda c: normalize(exp(c) + log(x) + 1, over=x), "negative weight"),
    ],
)
def test_an_invalid_cell_is_an_error_on_any_path(build, problem):
    function = compiled(build, c="(-inf, inf)")
    for values in (-0.5, [1, -0.5], [1] * 3000 + [-0.5]):
        with pytest.raises(InvalidCell, match=problem):
            function(c=values)


def test_a_platform_without_floating_point_flags_gets_the_same_answers(monkeypatch):
    assert flags.flags_work()
    monkeypatch.setattr(sweep, "flags_work", lambda: False)
    assert_on_every_path(gricean.compile("apples-joint", "L1(state | utterance)"), {"alpha": 900.0}, 900)


@pytest.mark.parametrize("weights", [[k / 20 for k in range(20)], [k / 20 + (k == 7) * 1e-9 for k in range(20)]])
@pytest.mark.parametrize("alpha", [3.0, 150.0])
def test_exponents_in_even_steps_or_nearly_so(weights, alpha):
    phi, state = Axis("phi", weights), Axis("state", range(6))

    def speaker(alpha, p):
        return softmax(alpha * phi * log(p + x + state) - 3 * p * phi, over=(x, phi))

    assert_on_every_path(compiled(speaker, alpha="(0, inf)", p="(0, 1)"), {"alpha": alpha, "p": 0.3}, alpha)


@pytest.mark.parametrize("form", ["softmax", "power", "expected", "temperature"])
@pytest.mark.parametrize("spread", [1e-6, 1.3e-7, 1e-7, 3e-8, 1e-9, 1e-12, 1e-60, 1e-200])
@pytest.mark.parametrize("alpha", [0.3, 1.0, 2.3, 60.0])
def test_a_vast_logarithm_does_not_swallow_what_tells_words_apart(form, spread, alpha):
    """Far in the tail, the three words share a vast log-likelihood. It cancels, and leaves fit and cost."""
    state, word = Axis("state", range(3)), Axis("word", ["a", "b", "c"])
    a, width = Parameter("alpha", 1, "(0, inf)"), Parameter("spread", 1, "(0, inf)")
    fit, cost = table([[1, 3, 1], [1, 1, 1], [1, 0.5, 1]], word, state), table([0, 0.125, 0.25], word)
    L0 = normalize(gricean.normal(state, 0, width) * fit, over=state)
    tail = L0.at(state=1)
    weights = {
        "softmax": lambda: exp(a * (log(tail) - cost)),
        "power": lambda: tail**a * exp(-a * cost),
        "expected": lambda: exp(a * (((state == 1) * log(L0)).sum(state) - cost)),
        "temperature": lambda: exp(-(cost - log(tail)) / (1 / a)),
    }[form]()
    speaker = gricean.compile(Model({"S1": normalize(weights, over=word)}), "S1")
    odds = (np.array([3, 1, 0.5]) * np.exp([0, -0.125, -0.25])) ** alpha
    np.testing.assert_allclose(speaker(alpha=alpha, spread=spread), odds / odds.sum(), rtol=1e-11)


def test_a_log_undoes_an_exp_of_a_vast_number():
    vast = Wide.of(-np.linspace(1e13, 1e14, 50))
    with np.errstate(all="ignore"):
        assert abs((vast.exp().log() + -vast).doubles()).max() < 1e-14


def test_a_long_sum_of_logarithms_keeps_twice_the_digits_of_a_double():
    terms = np.random.default_rng(0).uniform(0.5, 1, 1000)
    total = Wide.of(terms, residue=np.zeros(1000)).sum((0,))
    found = Fraction(total.doubles().item()) * (1 + Fraction(total.residue.item()))
    assert abs(found / sum(map(Fraction, terms)) - 1) < 1e-28
