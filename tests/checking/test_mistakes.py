"""Mistakes made in plain NumPy are caught and named. benchmarks/mistakes.py tries more of them, on more inputs."""

import numpy as np
import pytest

import gricean
import mistaken
from mistaken import Trial


@pytest.mark.parametrize("trial", [*mistaken.SINGLES, *mistaken.IN_R, mistaken.PAIRS[1]], ids=str)
def test_a_known_mistake_is_named(trial):
    report = trial.report(cases=None if trial.options else 16)
    assert report.verdict == "mismatch"
    assert trial.is_named_in(report), str(report)


@pytest.mark.parametrize("trial", mistaken.CORRECT, ids=str)
def test_a_plain_correct_implementation_passes(trial):
    assert trial.report(cases=12).verdict == "match"


@pytest.mark.parametrize(
    ("switch", "holds"),
    [("alpha as temperature", "right when alpha = 1"), ("root of prior", "right with a flat prior")],
)
def test_a_mistake_on_no_list_gets_no_name(switch, holds):
    report = Trial("", switch, "").report(cases=16)
    assert report.holds == [holds]
    assert "no known kind fits" in str(report)


def test_kinds_that_a_table_cannot_separate_are_not_named():
    report = Trial("", "prior missing", "", table="S2").report(cases=16)
    assert not report.diagnosis
    assert len(report.found.tied) == 2


def test_nothing_but_nan_gets_no_name():
    report = Trial("", "0 log 0", "", mistaken.joint).report(cases=8)
    assert not report.diagnosis
    assert any("0 · log 0" in says for says in report.found.tied)
    assert "(ZeroTimesLogZero)" in str(report)
    assert "multiply at mistaken.py:" in str(report)


@pytest.mark.parametrize(("spoil", "names"), [(np.multiply, ["ZeroTimesLogZero"]), (np.divide, [])])
def test_nan_is_named_when_numpy_saw_only_a_product_make_it(spoil, names):
    def listener():
        return np.full((4, 4, 4, 4), spoil(0.0, -np.inf if spoil is np.multiply else 0.0))

    with pytest.raises(gricean.Mismatch) as caught:
        gricean.check("apples-joint", "L1", listener)
    assert [kind.name for kind in caught.value.report.diagnosis] == names


def test_a_failure_shrinks_to_the_small_game():
    report = Trial("", "cost outside alpha", "").report()
    assert [sorted(row.values()) for row in sorted(report.input["lexicon"].values(), key=str)] in (
        [[0, 1], [1, 1]],
        [[1, 1], [0, 1]],
    )
    assert (report.input["alpha"], sorted(report.input["costs"].values())) == (2, [0, 1])
    assert "--set cost_inside_alpha=false" in str(report)


def test_the_suggested_setting_matches():
    assert not Trial("", "cost outside alpha", "").report(cost_inside_alpha=False, cases=12).failure


def test_a_seed_repeats():
    runs = [Trial("", "nothing", "").report(seed=seed, cases=10) for seed in (3, 3, 4)]
    first, again, other = ([trial.case.sent for trial in report.trials] for report in runs)
    assert first == again != other


def test_extreme_inputs_stay_within_the_reach_of_doubles():
    report = Trial("", "nothing", "", mistaken.game_in_logs, "L2", mistaken.EXTREME).report()
    assert report.verdict == "match"
    assert 100 < max(trial.case.sent["alpha"] for trial in report.trials) < 1000
