"""Each finding at seeded points of its range, on both evaluators. Nothing here uses the prover."""

import math
import os
import random
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import gricean
from gricean_impl import Compiled
from gricean_oracle import exact_doubles
from gricean_spec import graph
from gricean_spec.nodes import Substitution
from gricean_spec.questions import Comparison, Query

EXAMPLES = ("comparison_class", "deep_recursion", "divergence_speaker", "word_by_word")
MODELS = [*gricean.shipped_models(), *(Path(__file__).parents[2] / "examples" / f"{name}.py" for name in EXAMPLES)]
FINDINGS = [
    pytest.param(model, finding, id=f"{model.name}:{finding.name}")
    for model in map(gricean.load, MODELS)
    for finding in model.findings
]
THOROUGH = os.environ.get("HYPOTHESIS_PROFILE") == "thorough"
TRUE, OPEN, FALSE = 1, 0, -1  # floats leave a near tie open


def _query(node, claim, free):
    node = graph.cellwise("add", node, graph.indicator(claim.axes, np.zeros([len(axis) for axis in claim.axes], bool)))
    return Query("", node, claim.axes, (), False, free)


def float_signs(comparison, claim, points):
    """The sign of left − right at each point and cell: 0 for a near tie, and NaN where it is undefined."""
    columns = {p.name: np.array([point[p.name] for point in points]) for p in claim.free}
    left, right = (
        Compiled(_query(side, claim, claim.free), {})(**columns).reshape(len(points), -1)
        for side in (comparison.left, comparison.right)
    )
    with np.errstate(invalid="ignore"):
        return np.sign(left - right) * ~np.isclose(left, right, rtol=1e-11, atol=0)


def exact_signs(comparison, claim, points):
    margin = graph.cellwise("subtract", comparison.left, comparison.right)
    fixed = (Substitution({name: gricean.table(x).node for name, x in point.items()})(margin) for point in points)
    return np.sign([exact_doubles(_query(node, claim, ())).ravel() for node in fixed])


def truth(formula, claim, points, signs):
    if isinstance(formula, Comparison):
        sign = signs(formula, claim, points)
        holds = np.isin(sign, [{"<": -1, "=": 0, ">": 1}[mark] for mark in formula.relation.replace("!=", "<>")])
        is_open = (sign == 0) & (signs is float_signs) & (formula.relation != "==")
        return np.where(np.isnan(sign), np.nan, np.where(is_open, OPEN, np.where(holds, TRUE, FALSE)))
    parts = np.array([truth(part, claim, points, signs) for part in formula.parts])
    if formula.kind in ("not", "implies"):
        parts[0] = -parts[0]
    return {"and": np.min, "iff": np.prod}.get(formula.kind, np.max)(parts, axis=0)


def draw(rng, within):
    if within.high is not None:
        ends = [float(end) for end in (within.low, within.high) if end in within]
        return rng.choice([*ends, *(rng.randint(1, 999) / 1000 for _ in range(8))])
    size = float(f"{10 ** rng.uniform(-2, 1.5):.2g}")
    return rng.choice([size] * 8 + [0.0] * within.low_closed + [-size] * 8 * (within.low is None))


def points_of(claim, rng, count):
    if not claim.free:
        return [{}]
    points = [{p.name: draw(rng, p.within) for p in claim.free} for _ in range(2000 if claim.where else count)]
    if claim.where:
        inside = truth(claim.where, claim, points, float_signs)[:, 0] == TRUE
        points = [point for point, keep in zip(points, inside, strict=True) if keep]
    assert points
    return points[:count]


def verdicts(model, finding, signs, count, settings):
    """The truth at each point, leaving out the cells that are undefined at all of them."""
    claim = model.with_settings(**finding.settings, **settings).claim(finding.claim, finding.free, finding.where)
    cells = truth(claim.formula, claim, points_of(claim, random.Random(f"{finding.name}{settings}"), count), signs)
    return cells[:, ~np.isnan(cells).all(axis=0)].min(axis=1)


@pytest.mark.parametrize("signs", [float_signs, exact_signs], ids=["floats", "oracle"])
@pytest.mark.parametrize(("model", "finding"), FINDINGS)
def test_finding_comes_out_as_stated(model, finding, signs):
    if model.name == "comparison_class" and signs is exact_signs and not THOROUGH:
        pytest.skip("200,000 exact cells take seconds; set HYPOTHESIS_PROFILE=thorough")
    each = [dict(zip(finding.each, values, strict=True)) for values in product(*finding.each.values())]
    count = 100 if signs is float_signs else 2 if finding.holds and not THOROUGH else 20
    if not THOROUGH:
        each = each[:3] if signs is float_signs else each[2:3] if "n" in finding.each else each[:1]
    for settings in each:
        found = verdicts(model, finding, signs, count, settings)
        assert not np.isnan(found).any()
        assert (TRUE in found and FALSE not in found) if finding.holds else FALSE in found


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("apples-joint", {"n": 7}),
        ("apples-knowledge", {"n": 1}),
        ("goodman-stuhlmuller", {"n": 2, "words": "numerals"}),
        ("qing-franke", {"speaker_goal": "action", "speaker_belief": "salience", "listener_goal": "action"}),
        ("scope-ambiguity", {"quds": ["none red?"]}),
    ],
)
def test_findings_pin_the_structure_that_they_depend_on(name, settings):
    model = gricean.load(name, **settings)
    for finding in model.findings:
        found = verdicts(model, finding, float_signs, 30, {key: values[0] for key, values in finding.each.items()})
        assert (FALSE not in found) == finding.holds, finding.name


def margin(evaluator, model, left, right, **settings):
    return float(
        evaluator(model, f"{left} - {right}", **settings, **({"digits": 5} if evaluator is gricean.exact else {}))
    )


evaluators = pytest.mark.parametrize("evaluator", [gricean.exact, gricean.evaluate])

SPEAKER_THRESHOLDS = {
    ("belief", "uniform"): (-math.log(2), math.log(2), 0),
    ("action", "uniform"): (-1 / 2, 1 / 2, 0),
    ("belief", "salience"): (math.log(71 / 101), math.log(169 / 139), math.log(169 / 101)),
    ("action", "salience"): (-30 / 101, 30 / 169, 2040 / 17069),
}
PREFERENCES = [
    ("green_square", "square", "green"),
    ("blue_circle", "circle", "blue"),
    ("green_circle", "circle", "green"),
]


@evaluators
@pytest.mark.parametrize(("goal", "belief"), SPEAKER_THRESHOLDS)
def test_each_speaker_turns_from_the_colour_word_at_its_threshold(evaluator, goal, belief):
    rng = random.Random(goal + belief)
    for (state, shape, colour), threshold in zip(PREFERENCES, SPEAKER_THRESHOLDS[goal, belief], strict=True):
        for side, truthful in product([-1, 1], [False, True]):
            model = gricean.load("qing-franke", speaker_goal=goal, speaker_belief=belief, truthful=truthful)
            sides = (f"S1(utterance={word} | state={state})" for word in (shape, colour))
            alpha = rng.randint(1, 200) / 10
            assert side * margin(evaluator, model, *sides, alpha=alpha, cost=threshold + side * 1e-9) > 0


@evaluators
@pytest.mark.parametrize(
    ("axis", "winner", "loser", "threshold"),
    [
        ("state", 3, 2, 0.775174202373),
        ("state", 2, 1, 3 / 7),
        ("access", 1, 3, 0.712383751893),
        ("access", 2, 3, 0.518184412485),
    ],
)
def test_each_order_after_some_turns_at_its_base_rate(evaluator, axis, winner, loser, threshold):
    sides = [f"L1({axis}={label} | utterance=some)" for label in (winner, loser)]
    for side in (-1, 1):
        assert side * margin(evaluator, "apples-joint", *sides, base_rate=threshold + side * 1e-12) > 0


@evaluators
@pytest.mark.parametrize(
    ("word", "rival", "ends"),
    [("circle", "blue_circle", [3.04731, 3.41979, 6.88646]), ("green", "green_square", [1.90046, 1.77163, 1.57883])],
)
def test_each_salience_reversal_ends_at_its_alpha(evaluator, word, rival, ends):
    model = gricean.load("qing-franke", listener_prior="salience")
    sides = [f"L1(state={state} | utterance={word})" for state in ("green_circle", rival)]
    for (cost, end), side in product(zip([0, 0.15, 0.5], ends, strict=True), [-1, 1]):
        assert side * margin(evaluator, model, *sides, alpha=end + side * 1e-5, cost=cost) > 0


@pytest.mark.parametrize(
    ("evaluator", "sizes"), [(gricean.evaluate, [*range(2, 21), 50, 100]), (gricean.exact, [2, 11, 30])]
)
def test_some_implicates_not_all_for_up_to_a_hundred_apples(evaluator, sizes):
    for n in range(2, 101) if THOROUGH else sizes:
        assert (
            margin(evaluator, "apples-joint", "L0(state=n | utterance=some)", "L1(state=n | utterance=some)", n=n) > 0
        )
