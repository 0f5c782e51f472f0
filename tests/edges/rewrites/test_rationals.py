"""Which tables without parameters are worked out exactly, and that they are the oracle's."""

from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest

from edges.rewrites.small_tables import exact, exact_of, lines, question
from gricean_impl import rationals
from gricean_impl.rationals import fold
from gricean_spec.nodes import Constant, walk


def folded(text, small_tables=False):
    root = fold((query := question(text)).node, small_tables=small_tables)
    assert all(node.codes.shape == node.shape for node in walk(root) if isinstance(node, Constant))
    np.testing.assert_array_equal(exact_of(replace(query, node=root)), exact(text))
    return root


def is_folded(text, small_tables=False):
    return isinstance(folded(text, small_tables), Constant)


@pytest.mark.parametrize(
    "text",
    lines("""
1 - W
W + S
-W + J
-W * I + J
(S * J).sum(j)
(S * K).sum(i, k)
(0 * S * K).sum(i, j, k) - I
(S * J).at(j=1) + 1
(W - 9).at(i=1) + J
(S * J).rename(i=Axis('z', range(3))) + K
1 - W / J
(lambda T: 1 - T * T)(W * J)
1 - W**2 * J**-1
1 - G**i
1 - normalize(W, j)
1 - normalize(G + (j == 3), j)
1 - normalize(G * K, (i, j))
table([0.1, 2.0**60, 1e22], i) + table([0.2, 1, 0], i) - table([0.3, 2.0**60, 10**22], i)
table([F(1, 3), 10**400, 1], i) - I
1 - I.at(i=0) * 2
"""),
)
def test_a_table_that_may_cancel_is_exact(text):
    assert is_folded(text)


@pytest.mark.parametrize(
    "text", ["W + J", "W.sum(j)", "S * J", "-W", "normalize(W, j)", "(10 - W) * J + I", "S.at(i=0)"]
)
def test_a_table_that_cannot_cancel_is_exact_only_on_request(text):
    assert not is_folded(text)
    assert is_folded(text, small_tables=True)


@pytest.mark.parametrize("small_tables", [False, True])
@pytest.mark.parametrize(
    "text",
    lines("""
1 - a * W
1 - exp(W)
1 - log(W)
1 - W**0.5
1 - 1 / G
1 - G**-1
1 - normalize(G, j)
(1 - 1 / G) + 2
"""),
)
def test_a_table_with_a_cell_that_is_no_rational_number_is_left(text, small_tables):
    assert not is_folded(text, small_tables)


@pytest.mark.parametrize("weights", ["table([3, -1, 0], i)", "table([3, -0.5, 1], i)"])
def test_a_negative_weight_is_left_for_the_evaluator_to_refuse(weights):
    assert not isinstance(fold(question(f"1 - normalize({weights}, i)").node, small_tables=True), Constant)


def test_a_float_is_its_shortest_decimal():
    root = folded("table([0.1, 1e23, 2.0**53 + 2], i) - table([F(1, 10), 10**23 - 1, 2**53], i)")
    assert [root.rational(code) for code in root.codes] == [0, 1, 2]
    root = fold(question("table(np.array([0.1, 1e23, 3]), i) - 1").node, small_tables=False)
    assert [root.rational(code) for code in root.codes] == [F(-9, 10), 10**23 - 1, 2]


def test_a_sum_of_whole_floats_may_pass_64_bits():
    root = fold(question("table(np.full(2000, 1 - 2.0**53), Axis('z', range(2000))).sum('z')").node, small_tables=False)
    assert root.rational(root.codes) == 2000 * (1 - 2**53)


def test_a_part_without_parameters_is_folded_and_keeps_its_place_in_the_model():
    before = question("a * (1 - W)").node.operands[1]
    after = folded("a * (1 - W)").operands[1]
    assert isinstance(after, Constant) and after.source is before.source is not None


def test_single_numbers_are_folded_once_they_are_known():
    assert is_folded("(1 - I).sum(i) * 2")
    assert not is_folded("I.sum(i) * 2")


@pytest.mark.parametrize(
    ("text", "limit", "least"),
    [
        ("1 - W", "CELLS", 12),
        ("1 - W", "NEEDED_STEPS", 12),
        ("1 - M", "NEEDED_STEPS", 2),  # its distinct values
        ("S.sum(j)", "NEEDED_STEPS", 9),  # its cells other than 0
        ("table([-1] + [0] * 119, Axis('z', range(120))).sum('z')", "NEEDED_STEPS", 6),
        ("table([255, 1], k) - F(1, 2)", "BITS", 11),  # 509/2
        ("1 - table([3, 1], k) ** 4", "BITS", 12),  # four times the 3 bits of 3/1
        ("1 - table([3, 1], k) ** -4 * 0", "BITS", 12),
        ("table([-1, 255, 255], i).sum(i)", "BITS", 10),
        ("1 - 0 * normalize(table([1, 254], k), k)", "BITS", 16),
    ],
)
def test_a_table_past_a_limit_is_left(monkeypatch, text, limit, least):
    monkeypatch.setattr(rationals, limit, least)
    assert is_folded(text)
    monkeypatch.setattr(rationals, limit, least - 1)
    assert not is_folded(text)


@pytest.mark.parametrize(("text", "least"), [("W + 1", 12), ("(Axis('z', range(150)) > 0) + 1", 3), ("W.sum(j)", 12)])
def test_a_table_that_digits_do_not_depend_on_gets_less_work(monkeypatch, text, least):
    monkeypatch.setattr(rationals, "OPTIONAL_STEPS", least)
    assert is_folded(text, small_tables=True)
    monkeypatch.setattr(rationals, "OPTIONAL_STEPS", least - 1)
    assert not is_folded(text, small_tables=True)
    assert is_folded(f"1 - ({text})", small_tables=True)


def test_a_table_is_tried_in_earnest_only_once(monkeypatch):
    tried, evaluate = [], rationals._evaluate
    monkeypatch.setattr(rationals, "_evaluate", lambda node, *rest: tried.append(node) or evaluate(node, *rest))
    folded("(lambda T, R: (1 - T) * (2 - T) * (1 - R * R) * (2 - R))(1 / G, W * J)")
    assert len(tried) == len(set(tried)) == 5  # T, R, its square and the two differences from those
