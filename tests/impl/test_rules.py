"""Each rewrite, on random tables of a shape that calls for it, against the oracle."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import gricean_spec
from float_paths import every_path, oracle_at
from gricean_impl import Compiled
from gricean_impl.planning.rules import RULES
from gricean_spec.errors import Undecided
from strategies import RANGES, Program, assert_within_promise, points, programs

MANY = settings().max_examples
TAME = {"alpha": 1.25, "gain": 0.75, "p": 0.375, "mix": 0.625, "cost": 0.5}

SETTING = """
u, s, v = Axis("u", range(3)), Axis("s", range(4)), Axis("v", range(3))
true, graded, seen = table({}, u, s), table({}, u, s), table({}, v, s)
prior, costs = binomial(s, 3, p) * table({}, s), cost * table([0, 1, 2], u)
L0 = normalize(prior * true, over=s)
S1 = softmax(alpha * (log(L0) - costs), over=u)
"""
LEVELS = "T = L0\nfor _ in range(3): T = normalize(prior * softmax(alpha * log(T), over=u), over=s)"

# For each rule: the lines that make T, the query, and how many times alpha scales a utility.
SHAPES = {
    "zero-pattern": ("T = softmax(gain * (normalize(seen, over=s) * log(L0)).sum(s), over=u)", "T", ["gain"]),
    "log-of-product": ("T = softmax(alpha * log(graded * prior / (1 + u)), over=s)", "T", ["alpha"]),
    "log-of-power": ("T = softmax(gain * log(graded**alpha), over=u)", "T", ["alpha", "gain"]),
    "exp-of-sum": ("T = normalize(exp(alpha * log(L0) + gain * log(graded) - costs), over=u)", "T", ["alpha", "gain"]),
    "whole-power": ("T = normalize((cost - s) ** 2 * L0**2 + mix * graded, over=s)", "T", []),
    "cancel": ("T = normalize(prior * L0**alpha * exp(-costs), over=u)", "T", ["alpha"]),
    "factor-out": ("T = normalize((prior * seen * S1).sum(s), over=v)", "T", ["alpha"]),
    "sum-first": ("T = normalize(prior * seen * S1, over=(s, v), empty='uniform')", "T(v | u)", ["alpha"]),
    "select-first": ("T = normalize(prior * S1, over=s, empty='zero')", "T(s | u=1)", ["alpha"]),
    "rescale": (LEVELS, "T", ["alpha"] * 3),
    "assume-positive": ("T = normalize(mix * L0 + (1 - mix) * graded, over=u)", "T", []),
    "merge-equal": ("T = normalize((seen * true).sum(s) ** alpha * p, over=u)", "T", ["alpha"]),
    "matrix-product": ("T = normalize((graded * prior).sum(s), over=u)", "T", []),
    "certain-rows": ("T = normalize(prior * S1, over=s)", "T", ["alpha"]),
    "needed-cells": ("T = normalize(graded * S1, over=s)", "T(s=1 | u)", ["alpha"]),
}
EXAMPLE = (
    [[1, 1, 0, 0], [0, 1, 1, 1], [0, 0, 0, 1]],
    [[1, 0.5, 0, 3], [2, 1, 1, 0], [0, 0.25, 1, 1]],
    [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 1]],
    [1, 2, 3, 4],
)


def program_for(rule, tables):
    lines, query, scales = SHAPES[rule]
    declared = [f'{name} = Parameter("{name}", default=0.5, within="{within}")' for name, within in RANGES.items()]
    body = [*declared, *SETTING.format(*tables).split("\n"), *lines.split("\n"), 'return Model(tables={"T": T})']
    return Program("def model():\n" + "".join(f"    {line}\n" for line in body), tuple(scales)), query


def cells(options, *shape):
    inner = cells(options, *shape[1:]) if shape[1:] else st.sampled_from(options)
    return st.lists(inner, min_size=shape[0], max_size=shape[0])


def check(program, text, data):
    model = program.load()
    query, point = model.query(text, RANGES), data.draw(points(model, extreme=True))
    try:
        expected = oracle_at(query, point)
    except Undecided:
        assume(False)
    for path, actual in every_path(Compiled(query, {}), point, TAME):
        try:
            assert_within_promise(actual, expected, program.sensitivity(point))
        except AssertionError as error:
            raise AssertionError(f"{path}: {error}") from None


@pytest.mark.parametrize("rule", RULES)
def test_the_rule_fires_on_its_shape_and_shows_in_the_plan(rule):
    program, text = program_for(rule, EXAMPLE)
    assert f"\n  {rule} " in Compiled(program.load().query(text, RANGES), {}).plan()


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=MANY // 8)
@given(data=st.data())
def test_the_rule_keeps_the_promise(rule, data):
    graded = [1, 0.5, 0, 3, 1e-7, 1e-80]
    tables = cells([1, 0, 1], 3, 4), cells(graded, 3, 4), cells([0, 1, 0.25], 3, 4), cells([1, 2, 0, 1e-30], 4)
    check(*program_for(rule, data.draw(st.tuples(*tables))), data)


@given(programs(), st.data())
def test_every_path_keeps_the_promise_on_a_random_program(program, data):
    check(program, "T", data)


def operations(model, text, **structure):
    loaded = gricean_spec.load(model, **structure)
    return Compiled(loaded.query(text, loaded.parameters), {})._engine.program.work


def test_the_work_for_apples_grows_with_n_and_not_with_its_cube():
    assert operations("apples-joint", "L1(state | utterance)", n=60) < 20 * 60


@pytest.mark.parametrize(
    "speaker",
    [
        "softmax(alpha * (log(L) - cost), over=u)",
        "normalize(L**alpha * exp(-alpha * cost), over=u)",
        "normalize(exp(log(L) * alpha - cost * alpha), over=u)",
        "(exp(-cost) * L) ** alpha / ((exp(-cost) * L) ** alpha).sum(u)",
        "softmax(-(cost - log(L)) / (1 / alpha), over=u, empty='zero')",
    ],
)
def test_however_a_speaker_is_written_a_level_is_two_sparse_products(speaker):
    random, size, depth = np.random.default_rng(1), 60, 3
    true = (random.random((size, size)) < 0.2) | np.eye(size, dtype=bool)
    prior, costs = random.uniform(0.1, 1, (2, size))

    def model():
        u, s = (gricean_spec.Axis(name, range(size)) for name in "us")
        names = dict(vars(gricean_spec), u=u, cost=gricean_spec.table(costs, u))
        names["alpha"] = gricean_spec.Parameter("alpha", default=1, within="(0, inf)")
        weights = gricean_spec.table(true, u, s)
        for _ in range(depth + 1):
            names["L"] = gricean_spec.normalize(gricean_spec.table(prior, s) * weights, over=s)
            weights = eval(speaker, names)
        return gricean_spec.Model(tables={"L": names["L"]})

    weights = true
    for _ in range(depth + 1):
        listener = prior * weights / (prior * weights).sum(1, keepdims=True)
        weights = (listener * np.exp(-costs)[:, None]) ** 1.7
        weights /= weights.sum(0)
    function = Compiled(gricean_spec.load(model).query("L(s | u=0)", ["alpha"]), {})
    np.testing.assert_allclose(function(alpha=1.7), listener[0], rtol=1e-12)
    assert function._engine.program.work < depth * (2 * true.sum() + 10 * size)
