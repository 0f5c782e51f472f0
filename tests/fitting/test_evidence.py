"""Evidence, posteriors and maxima against values known without gricean. benchmarks/fitting.py runs all cases."""

from math import inf, log

import numpy as np
import pytest
from scipy import integrate, stats

import gricean
from fitting.cases import case, coins, flips

QUICK = "sharp-1 sharp-2 sharp-2-billion-trials corner-1 corner-2 ridge-2 modes-1 modes-2 ordered-2 simplex-2"


@pytest.mark.parametrize("name", [*QUICK.split(), "wide-1", "wide-2", "against-2", "band-2", "modes-4", "ridge-3"])
def test_the_log_evidence_is_within_its_reported_error(name):
    known = case(name)
    fit = gricean.fit(known.model, "T", known.data, known.where)
    assert abs(fit.log_evidence - known.log_evidence) <= fit.log_evidence_error + 1e-9
    assert fit.log_evidence_error < (1e-4 if len(fit.parameters) <= 2 else 1e-3)


@pytest.mark.parametrize("names, within", [("a", 1e-5), ("ab", 1e-5), ("abc", 1e-3)])
def test_coins_have_beta_posteriors(names, within):
    heads = [3, 20, 0][: len(names)]
    fit = gricean.fit(coins(lambda *p: p, names), "T", flips(heads, 40), free=list(names))
    for name, k in zip(names, heads, strict=True):
        beta = stats.beta(k + 1, 41 - k)
        assert fit.estimates[name] == pytest.approx(k / 40, abs=1e-6)
        assert (fit.means[name], fit.deviations[name]) == pytest.approx((beta.mean(), beta.std()), abs=within)
        assert fit.intervals[name] == pytest.approx(beta.interval(0.95), abs=within)
    assert fit.log_likelihood == pytest.approx(sum(stats.binom.logpmf(k, 40, k / 40) for k in heads))
    assert fit.probability("a < 0.1") == pytest.approx(stats.beta(4, 38).cdf(0.1), abs=within)
    assert fit.probability("a > 2") == 0
    assert stats.kstest(fit.draws(2000)["a"], stats.beta(4, 38).cdf).statistic < 0.04


def test_related_bounds_agree_with_scipy():
    def likelihood(cost, alpha):
        odds = np.exp(alpha * np.array([log(2) + cost, cost, log(2) - cost]))
        return stats.binom.pmf([135, 81, 119], 144, odds / (1 + odds)).prod()

    nodes, weights = np.polynomial.legendre.leggauss(30)

    def across(alpha):
        top = 1 / (3 * alpha)
        return top / 2 * weights @ [likelihood(top * (x + 1) / 2, alpha) for x in nodes]

    known = integrate.quad(across, 1, 6, epsabs=0, epsrel=1e-9)[0] / (log(6) / 3)
    fit = gricean.fit("qing-franke", "S1", "qing-franke-speaker", "1 < alpha < 6 and 0 < cost < 1/(3*alpha)")
    assert fit.log_evidence == pytest.approx(log(known), abs=1e-6)
    edge = np.linspace(2.8, 3.2, 401)  # The free maximum is past the bound, so this one lies on it.
    assert fit.log_likelihood == pytest.approx(log(max(likelihood(1 / (3 * a), a) for a in edge)), abs=1e-5)


@pytest.mark.parametrize("where", ["alpha > 0 and -1 < cost < 1", "0 < alpha < 11 and 0 < cost < 1/alpha"])
def test_an_unbounded_range_has_estimates_and_no_evidence(where):
    fit = gricean.fit("qing-franke", "S1", "qing-franke-speaker", where)
    assert fit.log_evidence is None and fit.means == {} and "no finite range" in str(fit)
    assert fit.estimates == pytest.approx({"alpha": 2.9831, "cost": 0.1298}, abs=1e-4)


def test_a_likelihood_that_never_stops_rising_has_no_finite_estimate():
    data = [{"state": "green_square", "utterance": "square", "count": 30}]
    assert gricean.fit("qing-franke", "S1", data, free=["alpha"]).estimates == {"alpha": inf}


def test_a_probability_below_the_smallest_double_is_not_taken_for_zero():
    fit = gricean.fit("qing-franke", "S1", [{"state": "green_square", "utterance": "green"}], alpha=2000, cost=0)
    assert fit.log_evidence == pytest.approx(-2000 * log(2))


def test_known_parameters_are_recovered_from_simulated_trials():
    truth, random = {"alpha": 2.5, "base_rate": 0.35}, np.random.default_rng(1)
    chances = gricean.evaluate("apples-knowledge", "L1(state | utterance=some, access)", **truth).values
    data = [
        {"utterance": "some", "access": access, "state": state, "count": count}
        for access, row in enumerate(chances)
        for state, count in enumerate(random.multinomial(25_000, row))
    ]
    fit = gricean.fit("apples-knowledge", "L1", data, "alpha < 20", free=["base_rate"])
    for name, value in truth.items():
        assert abs(fit.estimates[name] - value) < 4 * fit.deviations[name] < 0.1 * value
