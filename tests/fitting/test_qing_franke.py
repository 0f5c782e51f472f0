"""The model comparison of Qing and Franke (2015). The figures come from an independent quadrature."""

import json
from functools import cache
from math import inf

import pytest

import gricean

WHERE = "0 < alpha < 11 and -0.4 < cost < 0.4"
SPEAKERS = {"speaker_goal": ["belief", "action"], "speaker_belief": ["uniform", "salience"]}
LISTENERS = {"listener_goal": ["belief", "action"], "listener_prior": ["uniform", "salience"], **SPEAKERS}


def by_name(comparison):
    """ρ_aS(σ_bU) is "asbu"."""
    return {"".join(fit.settings[name][0] for name in comparison.swept): fit for fit in comparison.ranked}


@cache
def speakers(truthful):
    return gricean.compare("qing-franke", "S1", "qing-franke-speaker", SPEAKERS, WHERE, truthful=truthful)


def listeners(data, truthful):
    settings = {"truthful": truthful, "listener_alpha": "alpha", "informed_by": ("S1", "qing-franke-speaker")}
    return by_name(gricean.compare("qing-franke", "L1", data, LISTENERS, WHERE, **settings))


def evidences(fits, *names):
    return pytest.approx([fits[name].log_evidence for name in names], abs=1e-5)


def test_the_evidence_for_each_speaker():
    names = "bu", "au", "as", "bs"
    assert evidences(by_name(speakers(True)), *names) == [-12.71144, -12.71144, -25.22229, -75.33373]
    assert evidences(by_name(speakers(False)), *names) == [-12.71144, -29.73961, -40.68838, -75.33373]


def test_the_two_best_speakers_tie_and_prefer_shape_words():
    comparison, fits = speakers(True), by_name(speakers(True))
    assert [name for name, fit in fits.items() if comparison.is_tied(fit)] == ["bu", "au"]
    assert fits["bu"].means == pytest.approx({"alpha": 2.9863, "cost": 0.1304}, abs=1e-4)
    assert fits["au"].means == pytest.approx({"alpha": 4.1399, "cost": 0.0940}, abs=1e-4)
    assert fits["bu"].probability("cost > 0") == pytest.approx(0.9990, abs=1e-4)
    assert comparison.log_bayes_factor(fits["as"]) == pytest.approx(25.22229 - 12.71144, abs=1e-4)


def test_with_all_answers_the_action_oriented_salience_listener_wins():
    fits = listeners("qing-franke-listener", True)
    assert list(fits)[:2] == ["asau", "asbu"]
    assert evidences(fits, "asau", "asbu") == [-33.54992, -46.16432]
    for name, fit in fits.items():
        assert (fit.log_evidence == -inf) == name.startswith("b")
    assert fits["bsau"].impossible == (
        "1 × state=green_square given utterance=circle (qing-franke-listener.csv, line 5)",
    )


def test_without_one_answer_belief_oriented_listeners_win():
    fits = listeners("qing-franke-listener-trimmed", True)
    assert list(fits)[:3] == ["bsbu", "bsau", "bubs"]
    assert evidences(fits, "bsbu", "bsau", "bubs", "asau", "asbu") == [
        -8.19174,
        -8.19174,
        -11.76921,
        -36.08205,
        -49.10832,
    ]


def test_a_speaker_who_may_lie_changes_the_winner():
    fits = listeners("qing-franke-listener", False)
    assert next(iter(fits)) == "bsau"
    assert evidences(fits, "bsau", "asau") == [-33.72335, -49.70955]


def test_an_earlier_fit_serves_as_the_prior():
    settings = {"listener_goal": "action", "listener_prior": "salience", "listener_alpha": "alpha"}
    fit = gricean.fit("qing-franke", "L1", "qing-franke-listener", informed_by=speakers(True)[0], **settings)
    assert fit.log_evidence == pytest.approx(-46.16432, abs=1e-5)


def test_the_command_names_the_impossible_answer_and_writes_strict_json(cli):
    sweep = ["--sweep", "listener_goal=belief,action", "--set", "listener_prior=salience"]
    prior = ["--set", "listener_alpha=alpha", "--prior-query", "S1", "--prior-data", "qing-franke-speaker"]
    done = cli(
        "fit",
        "qing-franke",
        "L1",
        "--data",
        "qing-franke-listener",
        "--where",
        WHERE,
        *sweep,
        *prior,
        "--format",
        "json",
    )
    results = json.loads(done.out, parse_constant=pytest.fail)["results"]
    assert [result["log_evidence"] for result in results] == [-inf, pytest.approx(-46.16432, abs=1e-5)]
    assert done.status == 0 and "state=green_square given utterance=circle" in done.err
