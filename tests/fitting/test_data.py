"""How data becomes a likelihood."""

import pickle
from math import inf, log

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gricean
from fitting.cases import coins, flips
from gricean import BadInput

COUNTS = pd.read_csv(gricean.dataset("qing-franke-speaker"))
AT_ONE = stats.binom.logpmf([135, 81, 119], 144, [2 / 3, 1 / 2, 2 / 3]).sum()  # alpha = 1 and no cost


def test_trials_and_counts_give_the_same_likelihood(tmp_path):
    trials = COUNTS.loc[COUNTS.index.repeat(COUNTS["count"])].drop(columns="count").assign(subject="x")
    trials.sample(frac=1, random_state=0).to_csv(tmp_path / "trials.csv", sep=";")
    renamed = COUNTS.rename(columns={"count": "people"})
    for data, count in [(COUNTS, None), (tmp_path / "trials.csv", None), (renamed, "people")]:
        assert gricean.fit("qing-franke", "S1", data, count=count, cost=0).log_evidence == pytest.approx(AT_ONE)
    assert "Each row counts as one trial" in str(gricean.fit("qing-franke", "S1", renamed, count=False))


def test_columns_set_structure_and_parameters_row_by_row():
    rows = [(2, 0.5, 2), ("2.0", "1/2", 1), (3, 0.5, 3), (3, 0.2, 3)]
    data = pd.DataFrame(rows, columns=["n", "base_rate", "state"]).assign(utterance="some")
    both = 2 * (1 / 3) * (2 / 3)  # The first two rows are one situation, answered in either order.
    expected = both * (1 / 7) * (0.2**3 / (1 - 0.8**3))
    assert gricean.fit("apples-joint", "L0", data).log_likelihood == pytest.approx(log(expected))


def test_outcomes_that_were_not_recorded_are_summed_out():
    fit = gricean.fit("apples-joint", "L1", [{"utterance": "some", "state": 3}])
    assert fit.log_likelihood == pytest.approx(log(17187500744 / 34628907583))
    assert fit.predicted["observed"].tolist() == [0, 0, 0, 1]


def test_a_lapse_is_a_guess_among_all_outcomes():
    data = [{"utterance": "circle", "state": "green_square"}]
    assert gricean.fit("qing-franke", "L1", data).log_evidence == -inf
    assert gricean.fit("qing-franke", "L1", data, lapse=0.06).log_evidence == pytest.approx(log(0.02))
    fitted = gricean.fit("qing-franke", "L1", data, lapse=(0, 0.3))
    assert (fitted.log_evidence, fitted.means["lapse"]) == pytest.approx((log(0.05), 0.2))


def test_the_log_likelihood_is_vectorised_and_pickles():
    function = gricean.log_likelihood("qing-franke", "S1", COUNTS, "cost < 1", free=["cost", "alpha"])
    function = pickle.loads(pickle.dumps(function))
    assert function.parameters == ("cost", "alpha")
    assert function([[0, 1], [0, -1], [2, 1], [np.nan, 1]]) == pytest.approx([AT_ONE, -inf, -inf, -inf])
    assert function(cost=np.zeros((2, 1)), alpha=np.ones(3)) == pytest.approx(np.full((2, 3), AT_ONE))
    assert function(cost=0) == pytest.approx(AT_ONE)


def test_a_union_of_ranges_has_its_own_volume():
    fit = gricean.fit(coins(lambda a: [a], "a"), "T", flips([1], 1), "a < 0.2 or a > 0.6")
    assert fit.log_evidence == pytest.approx(log((0.02 + 0.32) / 0.6))


@pytest.mark.parametrize(
    "query, text, options, message",
    [
        ("S1", "state,utterance\nblue_circle,blue\nblue_circle,bleu\n", [], "line 3, column utterance: 'bleu'"),
        ("S1", "state,utterance,count\nblue_circle,blue,0.4\n", [], "0.4 is not a count"),
        ("S1", "state,utterance,count\nblue_circle,blue,0\n", [], "every count"),
        ("S1", "object,utterance\nblue_circle,blue\n", [], "no column state"),
        ("S1(utterance | state=green_circle)", None, [], "the query fixes state=green_circle"),
        ("S1(utterance=blue | state)", None, [], "has no outcomes"),
        ("2 * S1", None, [], "is not a distribution"),
        ("S1", "state,utterance,alpha\nblue_circle,blue,2\n", ["--free", "alpha"], "also a column"),
        ("S1", "state,utterance,alpha\nblue_circle,blue,-2\n", [], "line 2, column alpha"),
        ("S1", None, ["--where", "alpha < -1"], "leaves no range"),
        ("S1", None, ["--where", "alpha == cost"], "--set alpha=cost"),
        ("S1", None, ["--lapse", "2"], "lapse rate cannot be 2"),
        ("S1", None, ["--plot", "fit.gif"], ".png"),
    ],
)
def test_bad_input_is_named(cli, tmp_path, query, text, options, message):
    (path := tmp_path / "data.csv").write_text(text or "state,utterance\nblue_circle,blue\n")
    done = cli("fit", "qing-franke", query, "--data", path, *options)
    assert (done.status, done.out) == (2, "") and message in done.err


def test_an_undefined_row_is_bad_input_and_not_an_impossible_answer():
    with pytest.raises(BadInput, match="undefined for state=3 given utterance=all, access=1"):
        gricean.fit("goodman-stuhlmuller", "L1", [{"utterance": "all", "access": 1, "state": 3}], "alpha < 9")


def test_predictions_are_saved_but_never_over_the_data(cli, tmp_path):
    COUNTS.to_csv(path := tmp_path / "data.csv", index=False)
    command = ["fit", "qing-franke", "S1", "--data", path, "--set", "cost=0", "--format", "csv", "--predictions"]
    assert cli(*command, path).status == 2 and pd.read_csv(path).equals(COUNTS)
    assert cli(*command, tmp_path / "out.csv").status == 0
    assert pd.read_csv(tmp_path / "out.csv")["predicted"][:4].tolist() == pytest.approx([2 / 3, 0, 1 / 3, 0])
