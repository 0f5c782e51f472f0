"""Python functions as candidates: what they may return, and how they may go wrong."""

import json
import math
import sys
import time
from functools import partial

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gricean
from gricean.checking import Mismatch
from gricean_spec import BadInput


def power_form(lexicon, prior, costs, alpha):
    L0 = lexicon * prior / (lexicon @ prior)[:, None]
    S1 = L0**alpha * np.exp(-alpha * costs)[:, None]
    L1 = S1 / S1.sum(0) * prior
    return L1 / L1.sum(1, keepdims=True)


def loops(lexicon, prior, costs, alpha, utterances, states):
    def normalized(weights):
        return {key: weight / sum(weights.values()) for key, weight in weights.items()}

    P, cost = dict(zip(states, prior, strict=True)), dict(zip(utterances, costs, strict=True))
    L0 = {u: normalized({s: P[s] for j, s in enumerate(states) if lexicon[i][j]}) for i, u in enumerate(utterances)}
    S1 = {s: normalized({u: math.exp(alpha * (math.log(L0[u][s]) - cost[u])) for u in L0 if s in L0[u]}) for s in P}
    return {u: normalized({s: P[s] * S1[s][u] for s in L0[u]}) for u in L0}


class Jax:
    def __init__(self, values):
        self.values, self.dtype = values.astype(np.float32), np.dtype("float32")

    def __array__(self, dtype=None, copy=None):
        return self.values


class Torch:
    dtype = "torch.float32"

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        raise RuntimeError("Can't call numpy() on Tensor that requires grad")

    def detach(self):
        return self

    def cpu(self):
        return Jax(self.values)


def named(frame):
    return frame.rename_axis(index="utterance", columns="state")


FORMS = {
    "array": lambda f: f.to_numpy(),
    "lists": lambda f: f.to_numpy().tolist(),
    "single lists": lambda f: f.to_numpy(np.float32).tolist(),
    "list of arrays": lambda f: list(f.to_numpy()),
    "jax": lambda f: Jax(f.to_numpy()),
    "torch": lambda f: Torch(f.to_numpy()),
    "wide": lambda f: f.iloc[::-1, ::-1],
    "wide, single": lambda f: f.astype("float32"),
    "wide, turned": lambda f: f.T,
    "wide, named": lambda f: named(f).T,
    "wide, unlabelled": lambda f: pd.DataFrame(f.to_numpy()),
    "wide, with a column of words": lambda f: named(f).reset_index(),
    "series": lambda f: f.stack(),
    "long": lambda f: named(f).stack().rename("p").reset_index(),
    "records": lambda f: named(f).stack().rename("probability").reset_index().to_dict("records"),
    "xarray": lambda f: xr.DataArray(named(f)).T,
    "xarray, unlabelled": lambda f: xr.DataArray(f.to_numpy(), dims=["utterance", "state"]).T,
    "xarray, other names": lambda f: xr.DataArray(f),
    "mapping": lambda f: f.to_dict("index"),
    "mapping, turned": lambda f: f.to_dict(),
    "mapping of pairs": lambda f: f.stack().to_dict(),
    "mapping of series": lambda f: dict(f.iterrows()),
    "mapping of arrays": lambda f: {u: row.to_numpy() for u, row in f.iterrows()},
}


def report(candidate, query="L1", model="reference-game", **options):
    try:
        return gricean.check(model, query, candidate, **{"cases": 6, **options})
    except Mismatch as mismatch:
        return mismatch.report


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_result_is_read(form):
    def listener(slip, lexicon, prior, costs, alpha, utterances, states):
        return FORMS[form](pd.DataFrame(power_form(lexicon, prior, costs * slip, alpha), utterances, states))

    assert (right := report(partial(listener, 1))).verdict == "match", str(right)
    if form in ("jax", "long", "mapping, turned"):
        assert [kind.name for kind in report(partial(listener, 0)).diagnosis] == ["CostDropped"]


@pytest.mark.parametrize("function", [power_form, loops])
def test_plain_code_passes_a_whole_check(function):
    assert len(gricean.check("reference-game", "L1", function).trials) > 80


def test_only_what_a_function_takes_is_varied():
    found = report(lambda lexicon, /: power_form(lexicon, np.ones(lexicon.shape[1]), np.zeros(len(lexicon)), 1))
    assert (found.verdict, found.varied) == ("match", ["lexicon"])


def test_an_unknown_argument_is_bad_input():
    with pytest.raises(BadInput, match="lexicn"):
        report(lambda lexicn: 0)


def test_a_function_may_change_its_arguments():
    def listener(lexicon, prior, costs, alpha):
        result = power_form(lexicon, prior, costs, alpha)
        lexicon[:], prior[:] = 0, 0
        return result

    assert report(listener).verdict == "match"


def crash(lexicon):
    print("about to fail", file=sys.stderr)
    raise KeyError("blue")


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (crash, ["raised KeyError('blue')", "about to fail", "in crash"]),
        (lambda lexicon: sys.exit(0), ["raised SystemExit(0)"]),
        (lambda lexicon: lexicon * np.nan, ["NaN"]),
        (lambda lexicon: lexicon * 0, ["differs"]),
        (lambda lexicon: lexicon[0], ["returned the shape"]),
        (lambda lexicon: None, ["None"]),
        (lambda lexicon: {}, []),
        (lambda lexicon: [], ["shape"]),
        (lambda lexicon: lexicon + 1j, ["real numbers"]),
        (lambda lexicon: [[1], [1, 2]], ["no table"]),
    ],
)
def test_a_fault_is_reported_and_gets_no_name(function, expected):
    found = report(function)
    assert (found.verdict, found.diagnosis) == ("mismatch", ())
    assert all(text in str(found) for text in [*expected, "lexicon ="])
    assert json.loads(json.dumps(found.to_json(), allow_nan=False))["verdict"] == "mismatch"


def test_a_hang_ends_at_the_time_limit():
    def hang(alpha):
        while True:
            time.sleep(0.01)

    found = report(hang, timeout=0.1)
    assert "gave no answer in 0.1 s" in str(found)
    assert len(found.trials) == 1


def test_chatter_stays_out_of_the_results(cli, tmp_path):
    (tmp_path / "mine.py").write_text("print('loading')\ndef L0(lexicon):\n    print('hi')\n    return lexicon\n")
    outcome = cli("check", "reference-game", "L0", "--python", f"{tmp_path / 'mine.py'}:L0", "--format", "json")
    assert outcome.status == 1
    assert [found["kind"] for found in json.loads(outcome.out)["diagnosis"]] == ["LiteralNotNormalised"]


def test_a_small_error_is_caught_and_measured():
    found = report(lambda lexicon, prior, costs, alpha: power_form(lexicon, prior, costs, alpha) * (1 + 1e-8))
    assert (found.verdict, found.diagnosis) == ("mismatch", ())
    assert "right to a relative error of 1e-08" in str(found)


def test_nothing_is_no_pass():
    with pytest.raises(BadInput, match="nothing to compare"):
        report(lambda: np.zeros(4), "S1(utterance | access=0, observed=1)", "apples-joint")
