"""What a plan assumes, checks and declines, and what it says of its steps."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

import gricean_spec
from edges.rewrites.small_tables import NAMES, POINT, exact, i, planned, program_of, question
from gricean_impl.planning import contraction, factors
from gricean_impl.planning.context import Context, Unplannable
from gricean_impl.planning.planner import plan
from gricean_impl.program import Operation
from gricean_impl.running.rescue import rescue
from gricean_spec import Axis, Model, Parameter, limits, load, table


def assert_declines(text, point):
    try:
        assert planned(text, **point) is None
    except Unplannable as reason:
        assert "negative" in str(reason)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("log(c)", {"c": -1}),
        ("log(g)", {"g": 0}),
        ("log(c * W)", {"c": 0}),
        ("log(c - n)", {"c": -2}),
        ("log(1 - a)", {"a": 2}),
        ("log(1 - a)", {"a": 1}),
        ("log(1 - 2 * p)", {"p": 0.75}),
        ("log(1 + c)", {"c": -2}),
        ("log(a * c + 1)", {"c": -2}),
        ("log(a * g + g)", {"g": 0}),
        ("log(log(a))", {"a": 0.5}),
        ("log(1 + log(a))", {"a": 0.25}),
        ("log(-log(a))", {}),
        ("log((a**j * S).sum(j))", {}),
        ("log(((c + j) * W).sum(j))", {"c": -9}),
        ("log(a * table([1, 2, -1], i) + 1)", {}),
        ("log(a * table([F(1, 10**400), 1, -1], i))", {}),
        ("1 / c", {"c": 0}),
        ("1 / (c - I)", {"c": 3}),
        ("M / (g * W)", {"g": 0}),
        ("c * log(M)", {"c": -1}),
        ("log(M) * (c + I)", {"c": -3}),
        ("c / M", {"c": 0}),
        ("G ** g", {"g": 0}),
        ("normalize(c * W, j)", {"c": -1}),
        ("normalize(g * W, j)", {"g": 0}),
        ("normalize(a - j, j)", {}),
        ("log(1 - q)", {"q": 1}),
    ],
)
@pytest.mark.parametrize("small", [3, 4096])
def test_a_plan_declines_where_what_it_took_for_positive_is_not(monkeypatch, text, point, small):
    monkeypatch.setattr(factors, "SMALL", small)
    assert_declines(text, point)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("1 / (exp(c) - p)", {"c": -1, "p": 0.36787944}),
        ("1 / (exp(I + 30) * exp(1) - exp(I + 31) * (1 + 1e-14))", {}),
        ("1 / (a * 0.1 + a * 0.2 - 0.3 * b)", {"a": 1, "b": 1}),
        ("1 / (a * 0.1 + 0.2 + c * 0.3)", {"a": 1, "c": -1}),
        ("1 / (b * (a / 49 * 49 + a / 3 - b * 4 / 3))", {"a": 1, "b": 1}),
        ("log(exp(log(3 + a) / 2) ** 2 - 3 - b + 1e-15)", {"a": 2, "b": 2}),
        ("1 / log(a * 0.1 + a * 0.7 + 0.2 + 1e-15)", {"a": 1}),
        ("1 / (a**i * table([0.1, 0.2, -0.3], i)).sum(i)", {"a": 1}),
        ("normalize((a * table([0.1, 0.2, -0.3], i) * J).sum(i), j)", {}),
        ("1 / log(table([1.1, 1.3, F(100, 143)], i)).sum(i)", {}),
        ("1 / ((a**i * table([0.1, 0.2, -0.3], i)).sum(i) * b**j + 0 * j).sum(j)", {"a": 1}),
        ("1 / ((a * 0.1 + a * 0.2 - 0.3 * b) * J + 0 * c).sum(j)", {"a": 1, "b": 1}),
        ("1 / (c * 0.3 + a * 0.1)", {"a": 3.0000001, "c": -1}),
        ("1 / (2 - p - 1 + a)", {"a": 1e-20, "p": 1 - 1e-13}),
        ("1 / (M * (a * 0.1 + j) - M * (b + j))", {"a": 1, "b": 0.10009}),
        ("1 / (a * 0.1 - b)", {"a": 1, "b": 0.10009}),  # more than ten bits are lost
        ("1 / (exp(1) * exp(2) - exp(3) * (1 + 1e-15))", {}),
        ("1 / (exp(1) * exp(2) * (1 + 1e-15) - exp(3))", {}),
        ("normalize((exp(1) * exp(2) * (1 + 1e-15) - exp(3)) * J * a, j)", {}),
        ("log(exp(1) * exp(2) * (1 + 1e-15) - exp(3) + a)", {"a": 1e-20}),
        ("1 / log(exp(1e-15))  + 1 / log(exp(1) / exp(1 - 1e-15) + 0 * a)", {}),
        ("1 / log(1 + table([1e-15, 1, 2], i))", {}),
        ("1 / (exp(1) * exp(2) + -exp(3) * (1 + 1e-15) * table([1, -1], k))", {}),
        ("1 / (exp(I) * 1e9 - exp(I + 1e-13) * 1e9)", {}),
        ("1 / (((a * 0.1 + a * 0.2 - 0.3 * b) + 0 * J) * (b + J)).sum(j)", {"a": 1, "b": 1}),
        ("1 / (1e9 * a**i * table([0.1, 0.2, -0.3], i)).sum(i)", {"a": 1}),
        ("log(table([3, 0.5, 2], i) - p)", {"p": 0.75}),
        ("log(1 / (1 + a) - p)", {"p": 0.75}),
        ("log(g * g)", {"g": 0}),
        ("log(exp(c) - 0.5)", {"c": -2}),
        ("log(W - p)", {"p": 0.75}),
        ("log(log(a) - n)", {"a": 0.01}),
        ("1 / (a**i * table([1e-21, 2e-21, -3e-21], i) * W.at(j=0) / W.at(j=0)).sum(i)", {"a": 1}),
        ("1 / (a**i * table([1e-21, 2e-21, -3.00000000001e-21], i)).sum(i)", {"a": 1}),
        ("1 / ((a + J) * 0.1 + (b + J) * 0.2 - (p + J) * 0.30000000000001).sum(j)", {"a": 0.5, "b": 0.5, "p": 0.5}),
        ("1 / (table([1, -1], k) * exp(1) * exp(2) + table([-1, 3], k) * exp(3 + 1e-14))", {}),
    ],
)
@pytest.mark.parametrize("small", [3, 4096])
def test_a_plan_declines_where_a_difference_may_be_rounding_error(monkeypatch, text, point, small):
    monkeypatch.setattr(factors, "SMALL", small)
    assert_declines(text, point)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("1 / c", {"c": -2}),
        ("1 / (a - b)", {"a": 1, "b": 1 + 2**-50}),
        ("1 / (a * 0.1 - b)", {"a": 1, "b": 0.1001}),
        ("log(M * (c + j))", {"c": 0.5}),
        ("log((j > 0) * (c + j))", {"c": -0.5}),
        ("log((c + j) * (j > 0) / (j > 0))", {"c": -0.5}),
        ("(c + j) * log(j < 2)", {"c": -1.5}),
        ("(j > 0) / ((c + j) * (j > 0))", {"c": 0}),
        ("log(a * S * (S > 0))", {}),
        ("a * c + g", {"c": -1, "g": 0}),
        ("(c * W) ** 2", {"c": -1}),
        ("1 / (exp(a * 0.1 - b) * g + q)", {"a": 1, "b": 0.1}),  # an exp needs no digits of a difference near 0
        ("log((a + j) * (j > 0) - b * (j > 0))", {"a": 1, "b": 1}),
        ("((((u + b)**a + 1)**a - 45) * (u > 4)) ** -a", {}),  # negative where u <= 4, and so on average
    ],
)
def test_a_plan_assumes_nothing_of_cells_that_do_not_need_it(text, point):
    np.testing.assert_allclose(planned(text, **point), exact(text, **point), rtol=1e-8)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("log(a * S)", "negative"),
        ("log(-a)", "negative"),
        ("log(log(M))", "negative"),
        ("log(2 * a * M) ** 2", "negative"),
        ("normalize(a / M, j)", "infinite"),
        ("table([-1e200, 1e200, 1], i) * table([1e200, -1, 1, 1], j) * log(k)", "out of reach"),
        ("(M / M) * (c * (M / M + 1))", "depends on the parameters"),  # at c = 0 it is undefined times 0
        ("(1 / M) * (c * (M / M + 1)) / (1 / M)", "depends on the parameters"),
        ("c * (M / M)", "depends on the parameters"),
        ("((j < 3) / (j < 3) + 1) * ((c + 3 - j) * ((j < 3) / (j < 3) + 1)) ** 1.5", "depends on the parameters"),
        ("(M / M) * (a + log(b))", "depends on the parameters"),
        ("log(a * W) * (M / M)", "depends on the parameters"),
        ("(c * (M / M)) * (a + W)", "depends on the parameters"),
        ("(c * (M / M)) - 1 / M + 1 / M", "depends on the parameters"),
        ("normalize(g * (M / M) * M.at(i=0), j)", "depends on the parameters"),
    ],
)
def test_what_the_rules_cannot_settle_is_not_planned(text, reason):
    with pytest.raises(Unplannable, match=reason):
        program_of(text)


@pytest.mark.parametrize(
    "text",
    [
        "log(exp(c) + a)",
        "log(a**c * I + 1)",
        "log(3 - p)",
        "log((a * G + b * M).sum(j) + 1)",
        "log((a**j * G).sum(j))",
        "log((G * K).sum(j) + a)",
        "log(a * table([F(1, 10**400), 1, 2], i) + 1)",
        "log(a * table([1e-305, 1, 2], i) + exp(-800 * I))",
        "log((a * G) ** 2)",
        "log(exp(c) - n)",
        "log(g * g - n)",
        "log((1 - p) * (2 - p))",
        "log(table([3, 1, 2], i) - p)",
        "log((a**j * W).sum(j) + g)",
        "log(a * M + b * (1 - M))",
        "log(b - a * table([-1, 0, -3], i))",
        "normalize(table([1e-305, 1, 2], i) * a**i, i)",
        "log((table([[1e150, 2e150], [0, 0], [1, 0]], i, k) * table([[1e151, 1, 2], [3, 4, 5]], k, m)).sum(k))",
    ],
)
def test_what_is_plainly_positive_is_not_checked_at_each_point(text):
    steps = program_of(text).steps
    assert "require" not in {step.operation for step in steps}
    assert all(step.positive for step in steps if step.operation in ("matrix", "exp", "power") or step.name == "a")


@pytest.mark.parametrize(
    "text",
    [
        "g + c",
        "g * a + g * g",
        "1 - 2 * p",
        "I - 3 * a",
        "table([1, 2, 1.25], i) - a",
        "p - 1 + a * n",
        "(a + g * I) - 2",
        "exp(c) + log(p)",
        "(a**j * S).sum(j)",
        "(a**j * S * J).sum(j)",
        "((c - j) * W).sum(j)",
        "a * table([F(-1, 10**400), 1, 2], i) + 1",
        "S * a + S * S",
        "exp(c) - p",
        "g * g - p",
        "log(p) - p",
        "log(p * p) + p",
    ],
)
def test_a_step_is_marked_positive_only_if_it_is(text):
    program = program_of(text)
    point = {name: np.array([x]) for name, x in (POINT | {"g": 0.0, "c": -1.0, "p": 0.75}).items()}
    for step in program.steps:
        assert step.operation in get_args(Operation)
        assert not step.positive or step.constant or (rescue(replace(program, result=step), point, 1)[0] > 0).all()
        assert not (step.positive and step.constant) or (step.constant.mantissa > 0).all()


@pytest.mark.parametrize("query", ["T(j=2)", "T(j>=1)", "T", "T(j=2, k=0 | i=0)"])
def test_no_probability_is_rounded_to_more_than_one(query):
    text = f"normalize(a**j * exp(99 * (j == 2) * (k == 0)) * W * I / (b + J) * (K + 1), (j, k)) ? {query}"
    program = program_of(text)
    for a in np.linspace(0.3, 3, 25):
        values = rescue(program, {name: np.array([x]) for name, x in (POINT | {"a": a}).items()}, 1)[0]
        assert 1 - 1e-14 < values[0].take(program.slots).max() <= 1


def test_the_last_normalisation_divides_the_very_weights_that_it_added_up():
    program = program_of("normalize((a + W) * exp(99 * (j == 2)) * J, j)")
    values = rescue(program, {"a": np.linspace(0.3, 3, 400)}, 400)[0]
    assert values.take(program.slots, 1).max() == 1


def test_a_cell_alone_in_its_row_is_exactly_one():
    for text in ("normalize(a**i + 0 * one, one)", "normalize(a**j * W * (i == j), j)"):
        assert not program_of(text).steps and set(planned(text)) <= {0, 1}


def test_each_step_names_the_table_that_it_was_made_for():
    def model():
        a = Parameter("a", 1)
        weights = (a + NAMES["I"]) * NAMES["W"]
        shares = gricean_spec.normalize(weights, i)
        return Model({"T": gricean_spec.exp(shares * shares)})

    query = load(model).query("T", ["a"])
    tables = {step.operation: step.table for step in plan(query.node, ("i", "j"), False).steps}
    assert [tables[name] for name in ("add", "matrix", "exp")] == ["weights", "shares", "T"]
    assert tables["require"] is not None


def test_a_step_on_a_distribution_is_named_for_the_table_that_uses_it():
    def model():
        shares = gricean_spec.normalize(Parameter("a", 1) ** i, i)
        return Model({"T": shares + 1})

    steps = plan(load(model).query("T", ["a"]).node, ("i",), False).steps
    assert [step.table for step in steps if step.operation == "add"] == ["T"]


@pytest.mark.parametrize(
    ("module", "limit", "size", "reason"),
    [(limits, "STORED_CELLS", 12, "too large"), (contraction, "MOST_ENTRIES", 12, "too many")],
)
def test_a_table_past_a_limit_is_not_planned(monkeypatch, module, limit, size, reason):
    question(text := "(a**j * W).sum(j)")
    monkeypatch.setattr(module, limit, size)
    program_of(text)
    monkeypatch.setattr(module, limit, size - 1)
    with pytest.raises(Unplannable, match=reason):
        program_of(text)


@pytest.mark.parametrize("repeats", [0, 5, 150])
def test_a_large_table_keeps_its_values_whether_or_not_they_repeat(monkeypatch, repeats):
    monkeypatch.setattr(factors, "SMALL", 10)
    values = np.random.default_rng(0).permutation(
        np.r_[3 * np.arange(200 - repeats) + 1.5, [7.25, 3.25, 7.25, 7.25, 99.25] * (repeats // 5)]
    )
    t = table(values, Axis("long", range(200))) + NAMES["a"]
    program = plan(load(Model({"T": t})).query("T", ["a"]).node, ("long",), False)
    np.testing.assert_array_equal(rescue(program, {"a": np.array([2.0])}, 1)[0][0].take(program.slots), values + 2)
    assert program.work <= (200 if repeats < 100 else 120)


def test_equal_codes_are_one_object_and_unequal_ones_are_not():
    context, codes = Context(1e300, lost_bits=10), np.arange(5000)
    changed = codes.copy()
    changed[1] = 0
    assert context.shared(codes) is context.shared(codes.copy()) is not context.shared(changed)


def test_only_a_probability_is_held_to_one():
    query, point = question("a * I / 4"), {"a": np.array([1.0])}
    for is_probability, expected in ((False, [0.5, 0.75, 1.75]), (True, [0.5, 0.75, 1])):
        program = plan(query.node, ("i",), is_probability)
        assert rescue(program, point, 1)[0][0].take(program.slots).tolist() == expected


@pytest.mark.parametrize(
    "text",
    [
        "normalize(G, j) * exp(I) + log(J)",
        "exp(-I) * (I / 8) ** 1.5",
        "exp(S)",
        "(log(W) * S).sum(j)",
        "table([1e-299, 2e-299], k) + table([4e-299, 1e-299], k)",
    ],
)
def test_a_table_without_parameters_needs_no_steps_whatever_numpy_is_set_to_raise(text):
    question(text)
    with np.errstate(all="raise"):
        assert not program_of(text).steps


def test_a_step_on_positive_numbers_is_marked_so():
    assert all(step.positive for step in program_of("(a * W + table([F(1, 10**400), 1, 2], i)) / (b + J)").steps)


def test_numbers_of_one_sign_are_not_checked_for_cancelling():
    assert [step.operation for step in program_of("log(g * g + q * q)").steps].count("require") == 1


def test_a_drifting_scale_is_taken_out_before_a_power():
    def rescales(text):
        return "rescale" in program_of(text).rules

    assert [rescales(f"table([{x}, 2 * {x}], k) ** a") for x in (1e-9, 1e-7, 1e7, 1e9)] == [1, 0, 0, 1]
    assert [rescales(f"((Axis('w', range(1, {n} + 1)) + b)**a + 1)**a") for n in (31, 32)] == [0, 1]
    # With its scale out, a table of equal huge numbers is not raised to the power at all.
    text = "normalize(table([1e200, 2e200], k) ** a, k)"
    (base,) = (step.operands[0] for step in program_of(text).steps if step.operation == "power")
    np.testing.assert_allclose(base.constant.doubles(), [2 / 3, 4 / 3])


@pytest.mark.parametrize(
    ("factor", "point"),
    [
        ("exp(c) - 0.5", {"c": -2}),
        ("W - p", {"p": 0.75}),
        ("log(a) - n", {"a": 0.01}),
        ("log(a) + b", {"a": 0.01}),
        ("g + g * g", {"g": 0}),
        ("a + c", {"c": -2}),
        ("1 - q", {"q": 1}),
    ],
)
def test_bounds_do_not_vouch_for_the_sign_of_an_infinity_that_they_cannot_know(monkeypatch, factor, point):
    monkeypatch.setattr(factors, "SMALL", 3)
    assert planned(f"({factor}) * log(k)", **point) is None
