"""A rewrite is there to save work, at each point or while planning. These tests count what is left."""

import tracemalloc
from collections import Counter

import numpy as np
import pytest

from edges.rewrites.small_tables import assert_exact, lines, program_of, question, take_as_large
from gricean_impl.planning import contraction, masks, planner
from gricean_impl.planning.context import Known, Varying
from gricean_spec import Axis, Model, Parameter, load, table

# An expression, the values that its plan may compute for each point, and the rules that it calls for.
BUDGETS = [
    ("a * b / (b * a)", 0, "cancel"),
    ("a * W - W * a", 0, "cancel"),
    ("(a + b) - (a + b)", 0, "cancel"),
    ("1 * a", 0, ""),
    ("(a * I).rename(i=m) / a", 0, "cancel"),
    ("a * W", 11, "merge-equal"),
    ("a * M", 0, "zero-pattern"),
    ("a * table([2, 2, 2], i)", 1, ""),
    ("a * table([2, 5, 2], i)", 2, "merge-equal"),
    ("a * I * J * W", 27, ""),
    ("a * W + a * J", 11, "merge-equal"),
    ("a * M + b * M", 1, "zero-pattern"),
    ("(a * I * b**j).sum(j)", 9, "factor-out matrix-product zero-pattern"),
    ("(a**j * W).sum(j)", 7, "matrix-product zero-pattern"),
    ("(a**j * M).sum(j)", 6, "matrix-product needed-cells zero-pattern"),
    ("(a**j * (j == i)).sum(j)", 3, "needed-cells zero-pattern"),
    ("(a**i * b**j * p**k).sum(i, j, k)", 14, "factor-out matrix-product zero-pattern"),
    ("(a**i * W * K * b**k).sum(i, j, k)", 15, "factor-out matrix-product merge-equal zero-pattern"),
    ("(W * K).sum(j) * a", 6, "zero-pattern"),
    ("exp(log(a) + log(b))", 1, "exp-of-sum"),
    ("exp(a * log(W))", 11, "merge-equal"),
    ("exp(a * (log(I * b) + log(J)))", 23, "exp-of-sum log-of-product"),
    ("exp(a * I + b * J)", 31, ""),
    ("exp(a * I + b * I)", 7, ""),
    ("exp(a * (log(M * J) - c * I))", 16, "exp-of-sum needed-cells zero-pattern"),
    ("log(a * I * J)", 27, "log-of-product"),
    ("log((a + I) ** b)", 9, "log-of-power"),
    ("log(((a + I) ** b) ** a)", 10, "log-of-power"),
    ("(a * I) ** 2", 4, "whole-power"),
    ("(a + I) ** 3", 6, ""),
    ("(c + I) ** 4", 9, "whole-power"),
    ("(c + I) ** 3", 9, "whole-power"),
    ("(c + I) ** 64", 21, "whole-power"),
    ("log(1 - p)", 2, ""),
    ("log(2 - a)", 3, "assume-positive"),
    ("1 / (a ** c)", 2, ""),
    ("normalize(a**j * I * b, j)", 9, "cancel matrix-product zero-pattern"),
    ("normalize(a**j * W, j)", 31, "matrix-product zero-pattern"),
    ("normalize(a**j * W, j).at(i=1)", 13, "matrix-product select-first zero-pattern"),
    ("normalize(a**j * W * K, (j, k)).sum(k)", 27, "factor-out matrix-product needed-cells sum-first zero-pattern"),
    ("normalize(a**j * W, j).at(j=1)", 22, "matrix-product needed-cells zero-pattern"),
    ("normalize(a**j * (i == j), j)", 0, "certain-rows zero-pattern"),
    ("(a + W).at(i=0)", 4, "merge-equal needed-cells"),
    ("(a + W) * M", 6, "merge-equal needed-cells zero-pattern"),
    ("(a + W) / (b + W) * M", 18, "merge-equal needed-cells zero-pattern"),
    ("((W**a + 1)**a + 1)**a", 80, "matrix-product merge-equal rescale"),
    ("log(a**j * G).sum(i)", 0, "log-of-product zero-pattern"),
    ("(a * M).sum(j) + (a * (1 - M)).sum(j)", 1, "factor-out zero-pattern"),
    ("normalize(a**j * W, j).sum(j)", 0, "cancel certain-rows sum-first zero-pattern"),
    ("(c + I) ** 65", 9, "assume-positive"),  # three sums, their checks and their powers
    ("((c + I) ** 13 * a) ** 5", 28, "assume-positive log-of-product exp-of-sum whole-power"),
]


def values(program):
    return sum(step.size for step in program.steps if step.operands)


def operations(text):
    return Counter(step.operation for step in program_of(text).steps)


@pytest.mark.parametrize(("text", "most", "rules"), BUDGETS)
def test_the_rules_that_a_shape_calls_for_fire_and_keep_its_values_few(text, most, rules):
    program = program_of(text)
    assert values(program) <= most
    assert program.rules == set(rules.split())


@pytest.mark.parametrize("text", [text for text, _, _ in BUDGETS])
def test_the_saving_costs_no_accuracy(text):
    assert_exact(text)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("(a + j + 1) * (b + k + 1) * (p + m + 1)", 2 * (4 + 2 + 3) + 2 * 3 + 2 * 3 * 4),
        ("log(a + X) * g + log(b) * p + log(p) * b", 3 * 36 + 2 * 2 + 1 + 36),
    ],
)
def test_small_tables_meet_each_other_before_they_meet_a_large_one(text, count):
    assert values(program_of(text)) <= count


@pytest.mark.parametrize("text", ["0 * a + b", "b + 0 * a", "((j == 0) + (j == 2)) * a", "log(0 * a) * 0 + b"])
def test_zeros_and_ones_cost_nothing(text):
    assert not values(program_of(text))


@pytest.mark.parametrize(
    "text",
    lines("""
exp(a * log(b + I) + c)
exp(log(b + I) * a + c)
exp(a * (log(b + I) + log(b + J)))
exp((log(b + I) + log(b + J)) * a)
exp(log(b + W).at(i=0) + c)
exp(log((a + I) ** b) + c)
"""),
)
def test_a_logarithm_that_an_exp_undoes_is_never_taken(text):
    assert not operations(text)["log"]


def test_logarithms_with_one_coefficient_are_taken_as_one():
    assert operations("log(a + W) + log(b + W) - log(p + W)")["log"] == 1


def test_a_mask_that_is_false_only_where_the_result_is_0_costs_nothing():
    assert values(program_of("exp(log(M) + M * a)")) == 1


def test_terms_over_different_axes_have_an_exp_each():
    steps = program_of("exp(log(b) + a * log(2 * u + 2).sum(u) * I + log(b + X).sum(u) * c)").steps
    assert sum(step.size for step in steps if step.operation == "exp") == 3 + 6


def test_a_product_of_sums_is_not_multiplied_out():
    def work(count):
        return values(program_of(f"prod(log(a + x) + b for x in range(1, {count} + 1))"))

    assert work(6) <= 3 * work(3)


def test_a_distribution_that_is_summed_further_stays_in_its_factors():
    # Four powers, three totals, three powers over those totals, four sums and four products: no step has twelve.
    assert max(step.size for step in program_of("(normalize(a**j * W, j) * b**i).sum(i)").steps) == 4


@pytest.mark.parametrize(
    ("known", "varying", "over", "first"),
    [
        ("xy yz", "", "xyz", "xyz"),  # numbers alone are one product
        ("xy yz", "x z", "xy", "x"),  # a chain, from its end
        ("xy", "x y", "xy", "y"),  # two vectors, each by a matrix of its own
        ("xy", "xy", "xy", "xy"),
        ("", "wx wy", "xy", "x"),  # the smaller table first
    ],
)
def test_the_axes_that_leave_the_smallest_table_are_summed_first(known, varying, over, first):
    def axes(names):
        return tuple((name, {"w": 2, "x": 3, "y": 5, "z": 7}[name]) for name in names)

    factors = [Known(axes(names), True, None) for names in known.split()]
    factors += [Varying(axes(names), True, (), None) for names in varying.split()]
    assert contraction.next_to_sum(factors, axes(over)) == axes(first)


def test_a_chain_is_summed_link_by_link():
    text = "(lambda z: (a**u * X * X.rename(u=z) * b**z).sum(u, v, z))(Axis('z', range(6)))"
    assert program_of(text).work <= 2 * 6 + 2 * 36 + 2 * 6


@pytest.mark.parametrize(
    "text",
    lines("""
a * X * (u == v)
a / X * (u == v)
a * X * (u == v) + b * (X + 1) * (u == v)
a * X * (u == v) + b * (u == v) * (u > 0)
a * X * (u == v) * (u > 1) + b * X * X * (u == v) * (u < 4)
(a**u * b**v * (u == v)).sum(u)
log(c * table(lambda u, v: (-1) ** u * (u + 7 * v + 1), u, v) * (u == v))
log(a * X * (u == v) - b * (u == v))
normalize(a**u * X * (u == v) * b**v, (u, v)) ? T(u, v)
"""),
)
def test_cells_under_a_zero_get_no_slots_even_before_pruning(monkeypatch, text):
    monkeypatch.setattr(planner, "prune", lambda program: program)
    assert max(step.size for step in program_of(text).steps if step.operands) <= 7  # the diagonal, and one 0


def test_a_sum_counts_only_its_distinct_terms_against_the_limit(monkeypatch):
    question(text := "((a + M + 1) * W).sum(i, j)")
    monkeypatch.setattr(contraction, "MOST_ENTRIES", 2)
    assert_exact(text)


@pytest.mark.parametrize(("cells", "most"), [(48, 3), (400, 3)])
def test_a_table_of_few_distinct_values_costs_that_many_steps(monkeypatch, cells, most):
    take_as_large(monkeypatch, 20, slab=1000)
    text = f"a + table([2, 3, 5, 3] * {cells // 4}, Axis('long', range({cells})))"
    assert values(program_of(text)) == most


def test_a_table_that_is_cheap_to_sort_has_all_its_repeats_merged(monkeypatch):
    take_as_large(monkeypatch, 4, slab=1000)
    assert values(program_of("a + table([x // 2 + 1 for x in range(60)], Axis('long', range(60)))")) == 30


def peak_of_planning(result):
    query = load(Model({"T": result})).query("T", ["a"])
    tracemalloc.start()
    try:
        planner.plan(query.node, tuple(axis.name for axis in query.axes), query.is_probability)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


a = Parameter("a", 1)
x, y, z = (Axis(name, range(length)) for name, length in zip("xyz", (3, 500, 600), strict=True))
SPARSE = table(np.random.default_rng(0).random((500, 600)) < 0.01, y, z)


@pytest.mark.parametrize(
    "build",
    [
        lambda: a * SPARSE.sum(y),
        lambda: (a**x * (SPARSE * (x + z != 7)).sum(z)).sum(y),
        lambda: (a ** (z / 600) * SPARSE).sum(z),
    ],
)
def test_a_table_of_zeros_and_ones_is_never_held_as_floats(monkeypatch, build):
    monkeypatch.setattr(masks, "SLAB", 2000)
    assert peak_of_planning(build()) < 4 * 500 * 600
