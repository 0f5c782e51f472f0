"""Fits that were made one by one, side by side."""

from math import log

import pytest
from scipy import special

import gricean
from fitting.cases import coins, flips
from gricean import Axis, BadInput, Model, Parameter, normalize, table

DATA = flips([3, 9], 10)


def one_coin():
    side, a = Axis("side", ["heads", "tails"]), Parameter("a", default=0.5, within="(0, 1)")
    return Model(tables={"T": normalize(table([a, 1 - a], side), over=side)})


def test_a_bayes_factor_does_not_depend_on_how_the_models_group_the_trials():
    pooled = gricean.fit(one_coin, "T", DATA, free=["a"])
    apart = gricean.fit(coins(lambda a, b: [a, b], "ab"), "T", DATA, free=["a", "b"])
    models = gricean.compare({"pooled": pooled, "apart": apart})
    known = special.betaln(4, 8) + special.betaln(10, 2) - special.betaln(13, 9)
    frame = models.to_frame().set_index("model")
    assert frame["log_bayes_factor"].to_dict() == pytest.approx({"pooled": known, "apart": 0})
    assert frame["log_evidence"].tolist() == pytest.approx([-log(21), known - log(21)])
    assert "Best: model=apart" in str(models) and "coefficients of the first model" in str(models)
    assert models.log_bayes_factor(models["pooled"]) == pytest.approx(known)
    with pytest.raises(BadInput, match="not the comparison's own"):
        models.log_bayes_factor(apart)
    assert gricean.compare({"x": pooled, "y": pooled}).to_frame()["model"].tolist() == ["x", "y"]
    assert apart.to_frame().loc["b", ["estimate", "mean"]].tolist() == pytest.approx([0.9, 10 / 12])


def test_fits_to_different_answers_are_not_compared():
    fits = {name: gricean.fit(one_coin, "T", flips([heads], 10)) for name, heads in (("x", 3), ("y", 4))}
    with pytest.raises(BadInput, match="x and y are fitted to different answers"):
        gricean.compare(fits)


def test_a_near_certainty_keeps_its_distance_from_1():
    fit = gricean.fit(one_coin, "T", flips([40], 40), free=["a"])
    assert 1 - fit.probability("a > 0.5") == pytest.approx(0.5**41, rel=1e-3, abs=0)


def test_an_event_may_be_about_the_lapse_rate():
    fit = gricean.fit("qing-franke", "L1", [{"utterance": "circle", "state": "green_square"}], lapse="0:30%")
    assert fit.probability("lapse < 0.1") == pytest.approx(1 / 9)  # The posterior rises in a straight line.
