"""Both evaluators against numbers that gricean did not compute."""

import json
import os
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import gricean
from gricean_oracle import exact_doubles
from gricean_spec.labels import position_of

FILES = sorted((Path(__file__).parents[1] / "data" / "reference").glob("*.json"))
THOROUGH = os.environ.get("HYPOTHESIS_PROFILE") == "thorough"


def floats(model, query):
    return gricean.compile(model, query)()


def oracle(model, query):
    return exact_doubles(model.query(query))


evaluators = pytest.mark.parametrize("evaluator", [floats, oracle])


def test_every_model_with_a_published_program_has_its_output_here():
    assert set(gricean.shipped_models()) - {file.stem for file in FILES} == {"goodman-stuhlmuller", "reference-game"}


@evaluators
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_matches_webppl(file, evaluator):
    recorded = json.loads(file.read_text(encoding="utf-8"))
    tables = defaultdict(list)
    for case in recorded["cases"]:
        # Each exact table of the two large price grids takes half a second, so one setting stands for the three.
        is_slow = evaluator is oracle and case["settings"].get("item", "book") != "book"
        if is_slow and case["settings"]["alpha"] != 2 and not THOROUGH:
            continue
        tables[json.dumps(case["settings"]), case["table"]].append(case)
    assert tables
    for (settings, name), cases in tables.items():
        model = gricean.load(recorded["model"], **json.loads(settings))
        query, cells = model.query(name), evaluator(model, name)
        for case in cases:
            expected = np.zeros([len(axis) for axis in query.outcomes])
            for row in case["rows"]:
                expected[tuple(position_of(axis, row[axis.name]) for axis in query.outcomes)] = row["probability"]
            given = tuple(position_of(axis, case["given"][axis.name]) for axis in query.axes[: -len(query.outcomes)])
            np.testing.assert_allclose(cells[given], expected, rtol=1e-12, err_msg=f"{name} {case['given']} {settings}")


# Goodman and Stuhlmüller (2013): the model's bars, in percent for 0 to 3 red apples, read from the figure.
FIGURE = {
    ("some", 1): [0, 14.4, 47.1, 38.4],
    ("some", 2): [0, 20.9, 51.2, 27.9],
    ("some", 3): [0, 37.6, 61.4, 1.0],
    ("one", 1): [0, 14.4, 47.1, 38.4],
    ("one", 2): [0, 32.3, 58.4, 9.3],
    ("one", 3): [0, 72.6, 25.6, 1.7],
    ("two", 2): [0, 0, 38.0, 62.0],
    ("two", 3): [0, 0, 93.7, 6.3],
    ("three", 3): [0, 0, 0, 100],
}


def largest_miss(evaluator, **settings):
    misses = []
    for (word, access), bars in FIGURE.items():
        model = gricean.load("goodman-stuhlmuller", words="quantifiers" if word == "some" else "numerals", **settings)
        misses.append(100 * evaluator(model, f"L1(state | utterance={word}, access={access})") - bars)
    return np.abs(misses).max()


@evaluators
def test_goodman_stuhlmuller_gives_the_figure_at_an_alpha_below_the_captions(evaluator):
    assert largest_miss(evaluator, alpha=3.17) < 0.1
    assert largest_miss(evaluator) == pytest.approx(1.624, abs=0.0005)


@evaluators
@pytest.mark.parametrize(
    ("words", "least_access"),
    [("quantifiers", {"none": 3, "some": 1, "all": 3}), ("numerals", {"one": 1, "two": 2, "three": 3})],
)
def test_goodman_stuhlmuller_listener_is_undefined_where_the_word_is_never_safe(evaluator, words, least_access):
    model = gricean.load("goodman-stuhlmuller", words=words)
    for word, least in least_access.items():
        undefined = np.isnan(evaluator(model, f"L1(state | access, utterance={word})"))
        assert undefined.tolist() == [[access < least] * 4 for access in range(4)]
