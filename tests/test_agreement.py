"""The oracle and the float implementation share no arithmetic, and must give the same answers."""

import math
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import gricean
from gricean_oracle import FormulaTooLarge, exact_doubles
from gricean_spec.nodes import Sum
from strategies import assert_within_promise, at_doubles, games, points, programs

EXAMPLES = sorted(str(path) for path in (Path(__file__).parent.parent / "examples").glob("*.py"))
MANY = settings().max_examples
MOST_CELLS = 2000


def softmaxes(t, found):
    if t not in found:
        found[t] = t.form.kind in ("softmax", "power", "beta", "normal")
        for operand in t.form.operands:
            softmaxes(operand, found)
    return sum(found.values())


def sensitivity(model, table, point):
    """K of the promise on floats: (1 + the largest |cost|) times max(1, alpha) for each softmax behind the table."""
    cost = max([abs(x) for name, x in point.items() if "cost" in name] + [1])
    alpha = max([x for name, x in point.items() if "alpha" in name or name == "concentration"] + [1])
    return (1 + 3 * cost) * math.prod([alpha] * softmaxes(model.tables[table], {}))


def some_rows(model, table, draw):
    """The whole table, or as much of it as the oracle does quickly."""
    t, chosen = model.tables[table], []
    size = t.node.size
    for axis in t.conditions:
        if size > MOST_CELLS:
            chosen.append(f'{axis.name}="{draw(st.sampled_from(axis.labels))}"')
            size //= len(axis)
    return f"{table}({'|' * bool(t.outcomes)} {', '.join(chosen)})"


def assert_agree(model, query, point, bound):
    floats = gricean.compile(model, query)(**point)
    question = at_doubles(model, point).query(query)
    exact = exact_doubles(question)
    if isinstance(question.node, Sum) and not question.is_probability:
        # The error of a mean or a divergence is relative to its largest term, and that of a log near 0 to 1.
        terms = question.node.operands[0]
        cells = exact_doubles(replace(question, node=terms, axes=(*question.axes, *question.node.over)))
        largest = abs(cells).reshape(*exact.shape, -1).max(-1)
        floats = np.where(abs(floats - exact) <= 1e-14 * np.maximum(largest, 1), exact, floats)
    assert_within_promise(floats, exact, bound)
    if question.is_probability:
        totals = floats.reshape(-1, math.prod(map(len, question.outcomes))).sum(axis=1)
        np.testing.assert_allclose(totals[~np.isnan(totals)], 1, rtol=1e-11)


@st.composite
def structures(draw, model):
    options = {
        name: a.choices or (False, True)
        for name, a in model.family.arguments.items()
        if a.kind in ("choice", "boolean")
    }
    options |= {name: given for name, given in model.equations.model.generators.items() if not callable(given)}
    return {name: draw(st.sampled_from(values)) for name, values in options.items() if name in model.structure}


@pytest.mark.parametrize("name", gricean.shipped_models() + EXAMPLES, ids=lambda name: Path(name).stem)
@settings(max_examples=MANY // 5)
@given(data=st.data())
def test_the_evaluators_agree_on_a_model_over_its_whole_range(name, data):
    model = gricean.load(name)
    model = model.with_settings(**data.draw(structures(model)))
    point = data.draw(points(model, extreme=True))
    table = data.draw(st.sampled_from(list(model.tables)[::-1]))
    assert_agree(model, some_rows(model, table, data.draw), point, sensitivity(model, table, point))


@given(games(), st.data())
def test_the_evaluators_agree_on_random_games(game, data):
    model = gricean.load("reference-game", **game)
    point = data.draw(points(model, extreme=True))
    bound = (1 + max(map(abs, game["costs"].values()))) * math.prod([max(1, point["alpha"])] * game["depth"])
    assert_agree(model, data.draw(st.sampled_from("LS")) + str(game["depth"]), point, bound)


@settings(max_examples=MANY * 4)
@given(programs(), st.data())
def test_the_evaluators_agree_on_random_programs(program, data):
    model = program.load()
    point = data.draw(points(model, extreme=data.draw(st.booleans())))
    floats = gricean.compile(model, "T")(**point)
    assert_within_promise(floats, exact_doubles(at_doubles(model, point).query("T")), program.sensitivity(point))


@given(games(), st.randoms(use_true_random=False))
def test_relabelling_or_reordering_an_axis_changes_nothing(game, random):
    words, states = list(game["costs"]), list(game["prior"])
    new = {label: f"label {i}" for i, label in enumerate(random.sample(words + states, len(words + states)))}
    order = random.sample(words, len(words)), random.sample(states, len(states))
    other = {
        "lexicon": {new[u]: {new[s]: game["lexicon"][u][s] for s in order[1]} for u in order[0]},
        "prior": {new[s]: weight for s, weight in game["prior"].items()},
        "costs": {new[u]: cost for u, cost in game["costs"].items()},
        "depth": game["depth"],
    }
    query, back = f"L{game['depth']}", {"utterance": [new[u] for u in words], "state": [new[s] for s in states]}
    floats = [gricean.evaluate("reference-game", query, alpha=1.5, **g) for g in (game, other)]
    np.testing.assert_allclose(floats[1].sel(back), floats[0], rtol=1e-11)
    digits = [gricean.exact("reference-game", query, alpha=1.5, digits=30, **g) for g in (game, other)]
    assert digits[1].sel(back).values.tolist() == digits[0].values.tolist()


@given(programs(steps=3), st.sampled_from(["p", "alpha", "mix", "cost", "gain"]), st.integers(1, 9))
def test_a_formula_at_a_point_is_the_exact_value_there(program, name, tenths):
    model = program.load(alpha=2, gain=1)
    try:
        formulas = gricean.exact(model, "T", free=[name])
    except (FormulaTooLarge, gricean.Undecided):
        assume(False)
    values = gricean.exact(model, "T", digits=30, **{name: Fraction(tenths, 10)})
    for formula, value in zip(formulas.values.flat, values.values.flat, strict=True):
        there = formula.evalf(40, subs={name: sympy.Rational(tenths, 10)})
        assert there is value is sympy.nan or abs(there - value) <= 1e-28 * value
