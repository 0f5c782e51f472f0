"""`check` and `vectors` on the shipped models, on a user's own, and on saved results."""

import inspect
import json
import os
from fractions import Fraction
from functools import cache
from importlib.resources import files
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from hypothesis import strategies

import gricean
import mistaken
from gricean import Axis, Model, Parameter, log, normalize, softmax, table
from gricean.checking import Mismatch, vectors
from gricean_spec import Variant, load
from gricean_spec.loading import shipped_models

SCHEMA = json.loads(files("gricean.checking").joinpath("vectors.schema.json").read_text(encoding="utf-8"))
STORED = Path(__file__).with_name("vectors-version-1.json")
THOROUGH = os.environ.get("HYPOTHESIS_PROFILE") == "thorough"
suite_of = cache(vectors)


def failure(*arguments, **options):
    with pytest.raises(Mismatch) as raised:
        gricean.check(*arguments, **options)
    return raised.value.report


@pytest.mark.parametrize("name", shipped_models())
def test_the_float_implementation_passes(name):
    model = load(name)
    compiled = gricean.compile(model, query := list(model.tables)[-1])

    def candidate(**settings):
        return compiled(**settings)

    keyword = inspect.Parameter.KEYWORD_ONLY
    candidate.__signature__ = inspect.Signature([inspect.Parameter(name, keyword) for name in model.parameters])
    assert len(gricean.check(model, query, candidate, cases=4).trials) > 1


def hats(size: int = 2, shy: bool = False):
    world, word = Axis("world", range(size + 1)), Axis("word", ["any", "every", "quiet"])
    greed, effort = Parameter("greed", default=1, within="(0, inf)"), Parameter("effort", default=0, within="[0, 3]")
    true = table(lambda u, w: {"any": w > 0, "every": w == size, "quiet": True}[u], word, world)
    L0 = normalize((world + 1) * true, over=world)
    S1 = softmax(greed * (log(L0) - effort * (word != "quiet")), over=word, weight=1 + shy * (word == "quiet"))
    return Model(
        tables={"L1": normalize((world + 1) * S1, over=world)},
        generators={"size": [2, 3, 4], "greed": lambda: strategies.sampled_from([1, 2, 0.5, 3])},
        variants=[Variant("Shy", {"shy": True}, "silence counts double")],
    )


def hats_listener(slip):
    def listener(size, greed, effort):
        world = np.arange(size + 1)
        L0 = mistaken.normalize(np.array([world > 0, world == size, world >= 0]) * (world + 1))
        odds = L0.T**greed * np.exp(-np.array([effort, effort, 0]) * (1 if slip == "CostOutsideAlpha" else greed))
        S1 = mistaken.normalize(odds * [1, 1, 1 + (slip == "Shy")])
        return mistaken.normalize(S1.T * (1 if slip == "PriorMissing" else world + 1))

    return listener


def test_a_users_model_varies_as_it_says():
    sent = [trial.case.sent for trial in gricean.check(hats, "L1", hats_listener(None), cases=40).trials]
    assert ({x["size"] for x in sent}, {x["greed"] for x in sent}) == ({2, 3, 4}, {1, 2, 0.5, 3})


@pytest.mark.parametrize("slip", ["Shy", "CostOutsideAlpha", "PriorMissing"])
def test_a_users_model_gets_its_own_variants_and_the_common_ones(slip):
    assert [kind.name for kind in failure(hats, "L1", hats_listener(slip), cases=24).diagnosis] == [slip]


def answered(trial, case):
    """What the NumPy implementation gives for a vector, if it takes every setting that matters there."""
    model = load(trial.model, **case["settings"])
    given = {name: float(x) for name, x in model.numbers().items()} | {"n": model.structure.get("n")}
    if lexicon := case["settings"].get("lexicon"):
        states = [*model.axes["state"].labels]
        lists = {"prior": dict.fromkeys(states, 1), "costs": dict.fromkeys(lexicon, 0)}
        given |= {
            k: np.array([float(Fraction(x)) for x in case["settings"].get(k, v).values()]) for k, v in lists.items()
        }
        given |= {"lexicon": np.array([[row[s] for s in states] for row in lexicon.values()]), "utterances": [*lexicon]}
    with np.errstate(all="ignore"):
        return trial.candidate(**{name: given[name] for name in inspect.signature(trial.candidate).parameters})


def is_caught(trial, case):
    expected = np.array([row["probability"] for row in case["rows"]], dtype=float)
    actual = answered(trial, case).ravel()
    return not np.allclose(actual[~np.isnan(expected)], expected[~np.isnan(expected)], rtol=1e-7, atol=1e-13)


@pytest.mark.parametrize("trial", [t for t in mistaken.SINGLES if THOROUGH or t.model == "reference-game"], ids=str)
def test_each_kind_fails_a_vector_that_flags_it(trial):
    # The budget for flags goes to the last tables first, so a large model's speaker needs a suite of its own.
    suite = suite_of(trial.model) if trial.model == "reference-game" else suite_of(trial.model, trial.table)
    cases = [case for case in suite["cases"] if case["table"] == trial.table]
    assert any(is_caught(trial, case) for case in cases if trial.names in case["flags"])


def test_right_code_passes_every_vector():
    for case in suite_of("reference-game")["cases"]:
        trial = mistaken.Trial("", "", "", mistaken.game_in_logs, case["table"])
        assert case["table"] == "L0" or not is_caught(trial, case)


@pytest.mark.parametrize("name", shipped_models() if THOROUGH else ["reference-game", "frank-goodman"])
def test_vectors_are_valid_and_pass_as_results(name, tmp_path):
    jsonschema.validate(suite := suite_of(name), SCHEMA)
    (path := tmp_path / "vectors.json").write_text(json.dumps(suite))
    assert gricean.check(name, results=path).cells == sum(len(case["rows"]) for case in suite["cases"])


def test_inputs_are_the_settings_as_doubles(cli):
    suite = json.loads(
        cli("vectors", "reference-game", "L0", "--inputs", "--set", 'lexicon={"a": {"x": 1, "y": 1, "z": 1}}').out
    )
    assert suite["cases"][0]["inputs"]["prior"] == dict.fromkeys("xyz", 1 / 3)
    for case in suite["cases"]:
        assert [row["probability"] for row in case["rows"]] == pytest.approx(list(case["inputs"]["prior"].values()))


def test_version_1_keeps_its_bytes(cli):
    assert cli("vectors", "scalar-implicature", "L1").out == STORED.read_text(encoding="utf-8")
    assert cli("check", "scalar-implicature", "--results", STORED).status == 0


@pytest.mark.parametrize("digits", [17, 5])
def test_saved_results_are_diagnosed(tmp_path, digits):
    trial = mistaken.Trial("", "cost outside alpha", "CostOutsideAlpha")
    cases = [case for case in suite_of("reference-game")["cases"] if case["table"] == "L1" and not case["extreme"]]
    saved = []
    for case in cases:
        cells = zip(case["rows"], answered(trial, case).ravel(), strict=True)
        rows = [{"utterance": r["utterance"], "state": r["state"], "probability": round(x, digits)} for r, x in cells]
        saved.append({"settings": case["settings"], "table": "L1", "rows": rows})
    (path := tmp_path / "mine.json").write_text(json.dumps({"cases": saved}))
    assert trial.is_named_in(failure("reference-game", results=path))
