"""The corners of the table language, against values worked out by hand."""

import math
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import sympy

import gricean_spec
from edges.reading import assert_cells, cells
from gricean_spec import (
    Axis,
    BadInput,
    Model,
    Parameter,
    graph,
    limits,
    load,
    log,
    normalize,
    table,
)
from gricean_spec.errors import InvalidCell, TooLarge
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Constant, Substitution, walk

INF, NAN = math.inf, math.nan
x, y, z, w = Axis("x", [0, 1, 2]), Axis("y", ["a", "b"]), Axis("z", [0, 1, 2]), Axis("w", ["a", "b"])
p, signed = Parameter("p", 0.25, "[0, 1]"), Parameter("signed", 0.25)
GRID = table([[1, 2], [3, 4], [5, 6]], x, y)
GAPS = table([[1, 3], [0, 0], [2, 0]], x, y)
CUBE = np.arange(18).reshape(3, 2, 3)


def build(text):
    return eval(text, {**vars(gricean_spec), **globals(), "pd": pd, "sympy": sympy})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 + x", [2, 3, 4]),
        ("6 / (x + 1)", [6, 3, 2]),
        ("3 ** x", [1, 3, 9]),
        ("table(3) / 2 + table(0) ** 0 + table(0) ** 2 + table(1) / 1", 3.5),
        ("table(2) ** -1 + table(4) ** 0.5", 2.5),
        ("table(1) / 0", INF),
        ("table(0) ** -1", INF),
        ("x + INF", [INF] * 3),
        ("x - INF", [-INF] * 3),
        ("x + '1/2' + 'log(1)'", [0.5, 1.5, 2.5]),
        ("x * (sympy.E + 1) / (sympy.E + 1) * sympy.sqrt(2) * sympy.sqrt(2)", [0, 2, 4]),
        ("x < 1", [1, 0, 0]),
        ("x <= 1", [1, 1, 0]),
        ("x > 1", [0, 0, 1]),
        ("x != 1", [1, 0, 1]),
        ("x > '1/2'", [0, 1, 1]),
        ("x + 1 == '2'", [0, 1, 0]),
        ("x + 1 == z", [[0, 1, 0], [0, 0, 1], [0, 0, 0]]),
        ("x == z + 1", [[0, 0, 0], [1, 0, 0], [0, 1, 0]]),
        ("y != 'b'", [1, 0]),
        ("y == w", [[1, 0], [0, 1]]),
        ("y != Axis('v', ['c', 'a', 1])", [[1, 0, 1], [1, 1, 1]]),
        ("Axis('u', ['a', 3 * 0.1]) == Axis('v', [0.3, 'a'])", [[0, 1], [1, 0]]),
        ("table([3 * 0.1, 0.4], y) > 0.3", [0, 1]),
        ("table([F(1, 3), -7, F(1, 5)], x) > F(1, 4) - z", [[1, 1, 1], [0, 0, 0], [0, 1, 1]]),
        ("Axis('u', ['a', 0.05]) == Axis('v', [F(1, 20), 'a'])", [[0, 1], [1, 0]]),
        ("-x / 7 < -z / 9", [[0, 0, 0], [1, 1, 0], [1, 1, 1]]),
        ("(x - 1) * (x + 2) / (x + 1) >= 0", [0, 1, 1]),
        ("GRID.sum(y) == 7", [0, 1, 0]),
        ("GRID.sum(x) == 12", [0, 1]),
        ("GRID.at(y='b') == 4", [0, 1, 0]),
        ("GRID.at(x=2) == 5", [1, 0]),
        ("GRID.rename(x=z) == 4", [[0, 0, 0], [0, 1, 0]]),
        ("table(CUBE, x, y, z).rename(y=Axis('v', ['a', 'b'])) == 1", (CUBE == 1).transpose(0, 2, 1)),
        ("(table([1, 2], y) * 10**18).sum(y) * 10 == 3 * 10**19", 1),
        ("Axis('u', ['1', 2]) == Axis('v', [1, 2])", [[0, 0], [0, 1]]),
        ("table([5, 6], Axis('u', ['1', 1])).rename(u=Axis('v', [1, '1']))", [6, 5]),
        ("(x + 10 * z).rename(x=z, z=x).at(x=0)", [0, 1, 2]),
        ("GRID.rename(y=w) == 5", [[0, 0], [0, 0], [1, 0]]),
        ("(x + 10 * z).rename(x=x)", [[0, 10, 20], [1, 11, 21], [2, 12, 22]]),
        ("GRID.rename(y=Axis('v', ['b', 'a']))", [[2, 1], [4, 3], [6, 5]]),
        ("GRID.rename(x=Axis('v', [1, 2, 0])).at(y='a')", [3, 5, 1]),
        ("GRID.rename(x=Axis('v', [0, 2, 1])).at(y='a')", [1, 5, 3]),
        ("table(np.array([[1, 2, 3], [4, 5, 6]]), y, x)", [[1, 4], [2, 5], [3, 6]]),
        ("table(np.array([1, 0, 2], dtype=np.uint8), x)", [1, 0, 2]),
        ("table(np.array([True, False]), y)", [1, 0]),
        ("table(np.array([0.5, -INF], dtype=np.float32), y)", [0.5, -INF]),
        ("table(np.array([F(1, 2), p]), y)", [0.5, 0.25]),
        ("table([INF, -INF, INF], x)", [INF, -INF, INF]),
        ("table(['log(2)', 'log(3)', 'log(2)'], x)", np.log([2, 3, 2])),
        ("table([table(3), '1 + 1', F(0)], x)", [3, 2, 0]),
        ("table([F(0), F(0)], y)", [0, 0]),
        ("table([p, p + 1], y)", [0.25, 1.25]),
        ("table('1/2', x, y)", np.full((3, 2), 0.5)),
        ("table([1, [2, 3], {'b': 5, 'a': 4}], x, y)", [[1, 1], [2, 3], [4, 5]]),
        (
            "table({i: n for n, i in enumerate(pd.MultiIndex.from_product([x, y, z]))}, x, y, z)",
            CUBE,
        ),
        ("table({'a': [1, 2, 3], 'b': [4, 5, 6], ('c', 0): 7}, y, x)", [[1, 4], [2, 5], [3, 6]]),
        ("table({'aa': 1, 'bb': 2}, Axis('v', ['aa', 'bb']), x)", [[1, 2]] * 3),
        ("table({'0': 1, '1.0': 2, 2: 3, 'other': 4, 'more': 5}, x)", [1, 2, 3]),
        ("table({'1': 5, 1.0: 6, '2': 7}, Axis('v', ['1', 1, 2]))", [5, 6, 7]),
        ("table(pd.Series([3, 2, 1], index=[2, 1, 0]), x)", [1, 2, 3]),
        ("table(np.array(3.5))", 3.5),
        ("normalize(GRID, over='y')", [[1 / 3, 2 / 3], [3 / 7, 4 / 7], [5 / 11, 6 / 11]]),
        ("normalize(x, over=(x, y))", [[0, 0], [1 / 6, 1 / 6], [1 / 3, 1 / 3]]),
        ("normalize(GAPS, over=y, empty='zero').rename(y=w).at(x=1)", [NAN, NAN]),
        ("normalize(GAPS, over=y, empty='zero').at(y='a')", [0.25, 0, 1]),
        ("normalize(GAPS, over=y, empty='zero').sum(y)", [1, 0, 1]),
        ("softmax(log(GAPS), over=y)", [[0.25, 0.75], [NAN, NAN], [1, 0]]),
        ("softmax(log(GAPS), over=y, empty='uniform')", [[0.25, 0.75], [0.5, 0.5], [1, 0]]),
        ("softmax(0, over=y, weight=GAPS, empty='uniform')", [[0.25, 0.75], [0.5, 0.5], [1, 0]]),
        ("softmax(x, over=x, weight=0)", [NAN] * 3),
        ("binomial(x, 40, 0.5) * 2**40", [1, 40, 780]),
        ("binomial(x, 2, 0)", [1, 0, 0]),
        ("binomial(x, 0, 0.5)", [1, 0, 0]),
        ("binomial(x, 1, 1)", [0, 1, 0]),
        ("binomial(x, 2, signed)", [9 / 16, 6 / 16, 1 / 16]),
        ("binomial(x, -1, 0.5)", [0, 0, 0]),
        ("binomial(Axis('k', [-1, 0, 1, 2]), 1, 0.25)", [0, 0.75, 0.25, 0]),
        ("binomial(Axis('k', [3]), 5, 0.5)", [10 / 32]),
        ("hypergeometric(x, population=2, successes=z, draws=1)", [[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0]]),
        ("hypergeometric(x, population=z, successes=1, draws=1)", [[0, 0, 0], [0, 1, 0], [0.5, 0.5, 0]]),
        ("hypergeometric(x, population=4, successes=2, draws=2)", [1 / 6, 4 / 6, 1 / 6]),
        ("normal(x, 1, 1 / log(4) ** 0.5)", [0.25, 0.5, 0.25]),
        ("normal(x, 0.5, 0)", [NAN] * 3),
        ("beta(Axis('v', [0, 0.5, 1]), 2, 1)", [0, 1 / 3, 2 / 3]),
        ("beta(Axis('v', [0, 0.5, 1]), 3, 1)", [0, 0.2, 0.8]),
        ("table(pd.DataFrame({'b': [2, 4, 6], 'a': [1, 3, 5]}), x, y)", [[1, 2], [3, 4], [5, 6]]),
        ("table(pd.Series([3, 2, 1], pd.Index([2, 1, 0], name='x')).to_xarray(), x)", [1, 2, 3]),
        ("table(np.array([2, 3]), y)", [2, 3]),
        ("table(np.array([[2, 3], [4, 5]]), y, w)", [[2, 3], [4, 5]]),
        ("table([False, 2], y)", [0, 2]),
        ("beta(Axis('v', [0, 1]), 2, 2)", [NAN, NAN]),
        ("pool(GRID, over='x', by=lambda i: [i > 0])", [[1, 2], [8, 10], [8, 10]]),
        ("pool(GRID, over='x', given='y', by=lambda i, q: q == 'a' or i)", [[9, 2], [9, 4], [9, 6]]),
        ("pool(2, over=x, by=lambda i: 'same')", [6, 6, 6]),
    ],
)
def test_a_table_has_the_cells_worked_by_hand(text, expected):
    assert_cells(build(text), expected)


@pytest.mark.parametrize("big", [2**53 + 1, -(2**53) - 1, 2**62 + 1, 10**400 + 1])
def test_a_whole_number_keeps_every_digit(big):
    assert_cells(table([big, 0.5], y).at(y="a") - big, 0)
    if abs(big) < 2**63:
        assert_cells(table(np.array([big, 2]), y).at(y="a") - big, 0)
    if 0 < big < 2**63:
        assert_cells(table(np.array([big, 2], dtype=np.uint64), y).at(y="a") - big, 0)


def test_a_table_does_not_change_with_its_source():
    source = np.array([0.5, 2.5])
    t = table(source, y)
    source[0] = 7
    assert_cells(t, [0.5, 2.5])


@pytest.mark.parametrize(
    ("text", "outcomes", "conditions"),
    [
        ("JOINT", "xy", "z"),
        ("JOINT.sum(x)", "y", "z"),
        ("JOINT.sum(x, y)", "", "z"),
        ("JOINT.sum(z)", "", "xy"),
        ("JOINT.at(z=0)", "xy", ""),
        ("JOINT.at(x=0)", "", "yz"),
        ("JOINT.rename(y=w)", "wx", "z"),
        ("JOINT + 0", "", "xyz"),
        ("x", "", "x"),
        ("binomial(x, z, p)", "x", "z"),
        ("hypergeometric(x, 2, z, 1)", "x", "z"),
        ("normal(x, z, 1)", "x", "z"),
    ],
)
def test_a_distribution_stays_one_only_while_its_rows_are_whole(text, outcomes, conditions):
    t = build(text)
    assert ["".join(sorted(a.name for a in axes)) for axes in (t.outcomes, t.conditions)] == [outcomes, conditions]


JOINT = normalize(GRID + z, over=(x, y))
UNIT = Axis("unit", [0.25, 0.5])


@pytest.mark.parametrize(
    ("text", "kind", "operands", "options"),
    [
        ("Axis('v', [1])", "axis", "", {}),
        ("Parameter('q', 1)", "parameter", "", {}),
        ("x - p", "subtract", "x p", {}),
        ("abs(x)", "abs", "x", {}),
        ("(x + 2).form.operands[1]", "number", "", {"value": 2}),
        ("(x + '1/2').form.operands[1]", "number", "", {"value": F(1, 2)}),
        ("(x + 'log(2)').form.operands[1]", "text", "", {"text": "log(2)"}),
        ("GRID.sum(y)", "sum", "GRID", {"over": (y.dimension,)}),
        ("GRID.at(x='1')", "at", "GRID", {"labels": {"x": 1}}),
        ("GRID.rename(x=z)", "rename", "GRID", {"axes": {"x": "z"}}),
        ("x < z", "compare", "x z", {"relation": "<"}),
        ("y != 'b'", "compare", "y", {"relation": "!=", "label": "b"}),
        ("table(True)", "table", "", {"axes": (), "cells": 1}),
        ("normalize(GRID, over=y)", "normalize", "GRID", {"over": (y.dimension,), "empty": "undefined"}),
        ("softmax(z, [w, z], empty='zero')", "softmax", "z", {"over": (z.dimension, w.dimension), "empty": "zero"}),
        ("softmax(z, z, weight=p)", "softmax", "z p", {"over": (z.dimension,), "empty": "undefined"}),
        ("binomial(x, z, p)", "binomial", "x z p", {}),
        ("hypergeometric(x, GRID, z, x)", "hypergeometric", "x GRID z x", {}),
        ("normal(x, z, p)", "normal", "x z p", {"over": (x.dimension,), "empty": "undefined"}),
        ("beta(UNIT, z, p)", "beta", "UNIT z p", {"over": (UNIT.dimension,), "empty": "undefined"}),
        ("pool(GRID, x, max, z)", "pool", "GRID", {"over": (x.dimension,), "given": (z.dimension,), "by": max}),
    ],
)
def test_a_table_remembers_how_it_was_written(text, kind, operands, options):
    form = build(text).form
    assert (form.kind, form.options) == (kind, options)
    assert list(map(id, form.operands)) == [id(build(name)) for name in operands.split()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(-inf, inf)", Interval()),
        ("[-∞, ∞]", Interval()),
        (" [ 1/2 , +inf ] ", Interval(F(1, 2), None, True, False)),
        ("[ -inf , 2]", Interval(None, F(2), False, True)),
        ("(0, 1e-3]", Interval(F(0), F(1, 1000), False, True)),
        ("[0, 1)", Interval(F(0), F(1), True, False)),
    ],
)
def test_a_range_is_read_with_its_ends(text, expected):
    assert Parameter("q", 0, text).node.within == expected
    assert Parameter("q", 0).node.within == Interval()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Parameter('q', 1, '[1, 1]')", "not a range"),
        ("Parameter('q', 1, '(0, -inf)')", "not a range"),
        ("Parameter('q', 1, '(0, one)')", "not a range"),
        ("Parameter('q', 1, (0, 1, 2))", "not a range"),
        ("Parameter(3, 1)", "3 cannot name a parameter"),
        ("Axis('v', 3)", "must be a list"),
        ("Axis('v', {1, 2})", "must be a list"),
        ("Axis('v', [1, 2, 2, 3])", "label 2 twice"),
        ("Axis('v', [1, INF])", "finite number"),
        ("GRID.sum(Axis('x', [5]))", "two axes are named x"),
        ("GRID.sum(p)", "has no axis"),
        ("GRID.rename(x='z')", "an Axis is needed"),
        ("normalize(x, over=[])", "at least one axis"),
        ("y < w", "its labels are words"),
        ("Axis('v', [1, 'many']) + 1", "its labels are words"),
        ("Axis('v', range(10**30))", "^200,001 or more labels"),
        ("Axis('v', [0] * 200_005)", "^200,005 or more labels"),
        ("normalize(x, over=(y, w))", "is over w, y, and"),
        ("table([[1, 2, 3], [4, 5], [6]], x, y)", r"shape \(3,\)"),
        ("y < 'b'", "b is not a number"),
        ("x + NAN", "nan is not a number"),
        ("x + sympy.pi", "pi is not a number"),
        ("x + type('Add', (), {})()", "is not a number"),
        ("1 / x > 0", "^each side of a comparison divides by 0"),
        ("x > p", "cannot depend on the parameter p"),
        ("x**0.5 > 0", "^each side of a comparison has a fractional power"),
        ("pool(GRID, over=x, by=x > 0)", "must be a function"),
        ("table([lambda: 1, 2], y)", "the cell at y=a"),
        ("exp(x) > 0", "must be made from numbers"),
        ("table(np.array(['a', 'b']), y)", "the cell at y=a"),
        ("table([[1, 2], [3, 4], [None, 6]], x, y)", "the cell at x=2, y=a is None"),
        ("table([1, [2]], y)", r"the cell at y=b is \[2\]"),
        ("table([1, 'one'], y)", "the cell at y=b is 'one'"),
        ("table([1, '9**9**9'], y)", "past the limit"),
        ("table(np.array([1, NAN]), y)", "the cell at y=b is nan\n"),
        ("table(np.ones(2))", "need a single number"),
        ("table(np.ones((2, 3)), x, y)", r"need 3 \(x\) × 2 \(y\)\n"),
        ("table({('a',): 1, ('b',): 2}, y, x)", "no entry for y=a"),
        ("table({(0, 'a'): 1, (1, 'a'): 2, (2, 'a'): 3}, x)", "no entry for x=0"),
        ("table({'0': 1, '1': 2, '1.0': 3, '2': 4}, x)", "two entries for x=1"),
        ("table(pd.Series([1, 2, 3, 4], index=[0, 1, 1, 2]), x)", "label 1 twice"),
        ("table(pd.DataFrame(np.ones((3, 3)), columns=['a', 'b', 'b']), x, y)", "label 'b' twice"),
        ("binomial(x, 2, -0.5)", "p, a probability, is out of range"),
        ("binomial(x, p, 0.5)", "n must be made from numbers"),
        ("binomial(x, 1 / 2, 0.5)", "n must be a whole number"),
        ("binomial(UNIT, 2, 0.5)", "the labels of a binomial must be a whole"),
        ("binomial(x, 20_001, 0.5)", "20,001 for n is past the limit"),
        ("binomial(x, -20_001 * z, 0.5)", "past the limit"),
        ("binomial(x, Axis('n', range(19_000, 19_028)), 0.5)", "bits of binomial coefficients"),
        ("hypergeometric(x, 0.5, 1, 1)", "^population must be"),
        ("hypergeometric(x, 2, 0.5, 1)", "^successes must be"),
        ("hypergeometric(x, 2, 1, 0.5)", "^draws must be"),
        ("normal(x, 0, -1)", "^sd is out of range"),
        ("beta(Axis('v', [-0.5, 0.5]), 1, 1)", "labels from 0 to 1"),
        ("beta(Axis('v', [0.5, 1.5]), 1, 1)", "labels from 0 to 1"),
        ("beta([0.5], 1, 1)", "an Axis is needed"),
        ("pool(GRID, over=(), by=max)", "at least one axis"),
        ("pool(GRID, over=x, given=x, by=max)", "no axis twice"),
    ],
)
def test_a_slip_is_refused_with_its_cause(text, message):
    with pytest.raises(BadInput, match=message):
        build(text)


@pytest.mark.parametrize(
    ("limit", "text", "size"),
    [
        ("LABELS", "Axis('v', range(5))", 5),
        ("LABELS", "Axis('v', iter('abcde'))", 5),
        ("LABELS", "Axis('v', list('abcde'))", 5),
        ("CELLS", "GRID * z", 18),
        ("STORED_CELLS", "table(np.ones((3, 2)), x, y)", 6),
        ("CALLED_CELLS", "table(1, x, y)", 6),
        ("CALLED_CELLS", "table(np.ones((3, 2), dtype=object), x, y)", 6),
        ("STORED_CELLS", "table([p, p, 'log(2)'], x)", 6),
        ("STORED_CELLS", "table(lambda i: str('log(2)x'[: i - i - 1]), x)", 3),
        ("STORED_CELLS", "table(np.full(3, INF), x)", 3),
        ("STORED_CELLS", "x > z", 9),
        ("CALLED_CELLS", "x + z > 0", 9),
        ("STORED_CELLS", "binomial(x, z, p)", 9),
        ("CALLED_CELLS", "pool(GRID, x, max, z)", 9),
        ("STORED_CELLS", "pool(GRID, x, lambda i, j: (j, i > 0), z)", 18),
    ],
)
def test_a_limit_can_be_reached_and_not_passed(monkeypatch, limit, text, size):
    monkeypatch.setattr(limits, limit, size)
    build(text)
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(TooLarge, match=f"^{size} "):
        build(text)


def test_an_array_is_not_held_to_the_limit_on_calls(monkeypatch):
    monkeypatch.setattr(limits, "CALLED_CELLS", 1)
    for kind in (bool, int, np.uint8, float):
        assert_cells(table(np.ones(2, dtype=kind), y), [1, 1])


@pytest.mark.parametrize(
    "text",
    [
        "normal(x, 0, -signed)",
        "normal(x, 0, z - 1)",
        "binomial(x, 2, -signed)",
        "binomial(x, 2, 1 + signed)",
        "binomial(x, 2, log(3))",
    ],
)
def test_an_argument_that_leaves_its_range_is_an_error_when_it_does(text):
    with pytest.raises(InvalidCell, match=r"negative"):
        cells(build(text))


def test_each_node_names_the_line_that_made_it():
    def model():
        q = Parameter("q", 1)
        t = table([1, -2, 3], x)
        u = (t * q * z).sum(z).rename(x=z).at(z=1)
        return Model({"T": normalize(t + u, over=x), "inverse": log(u)})

    made = [node for node in walk(load(model).tables["inverse"].node) if node is not z.node]
    assert "".join(node.source.text[0] for node in made) == "tquuuuur"
    with pytest.raises(InvalidCell, match=r"^test_tables.py:\d+: T has a negative weight\n +return Model.*\n.*softmax"):
        cells(model)
    with pytest.raises(InvalidCell, match=r"^a table takes the log of a negative number at x=1\n"):
        cells(table([1, -2, 3], x), "log(T)")
    with pytest.raises(InvalidCell, match=r"^a table takes the log of a negative number at x=1, y=a\n"):
        cells(GRID, "log(2 - T)")


def test_a_shipped_model_is_blamed_like_any_other():
    assert load("frank-goodman").tables["L0"].node.source.file.endswith("frank_goodman.py")


def test_a_graph_is_walked_once_in_order_and_stays_shared():
    square = (p + x) * (p + x)
    root = (square - square).node
    order = list(walk(root, square.node))
    assert len(order) == len(set(order)) == 6
    assert all(order.index(operand) < i for i, node in enumerate(order) for operand in node.operands)
    assert Substitution({"other": signed.node})(root) is root
    put = Substitution({"p": signed.node})
    first = put(square.node)
    assert put(root).operands == (first, first)


def test_a_long_sum_is_shallow():
    depth = {}
    for node in walk(total := graph.add_all([p.node] * 64)):
        depth[node] = 1 + max((depth[operand] for operand in node.operands), default=-1)
    assert depth[total] == 6
    assert graph.rational_of(graph.add_all([])) == 0


def test_an_axis_is_a_sequence_of_its_labels():
    assert (len(y), list(y), y.name, Parameter("q", 1).name) == (2, ["a", "b"], "y", "q")
    assert (repr(y), repr(GRID + 1), repr(GRID.node)) == ("<Axis y(y)>", "<Table (x, y)>", "Constant(x, y)")
    assert not hasattr(x, "dims")
    assert Axis("v", [1]).shown.shape == (1,)
    assert "value" in Model({"value": x}).tables


def test_plain_numbers_are_stored_compactly():
    # The evaluators are fast on 0/1 tables and on doubles, and slow on Python objects.
    for source in ([True, False], [np.True_, False], [1.0, 0.0], np.array([1, 0])):
        node = table(source, y).node
        assert (node.numbers.tolist(), node.codes.dtype) == ([0, 1], np.uint8)
    for source in ([0.5, 2], [-(2**53), 2**53], np.array([0.5, 2])):
        assert table(source, y).node.numbers.dtype == float
    assert table([True, np.False_], y).form.options["cells"].dtype == bool
    assert type(table([table(3), "1 + 1"], y).node) is Constant
    assert len(list(walk(table([p, p], y).node))) == 3


def test_a_choice_along_an_axis_that_a_table_lacks_changes_nothing():
    assert graph.select(x.node, y.dimension, 0) is x.node
    with pytest.raises(BadInput, match=r"two axes are named x"):
        graph.broadcast(x.node, [Axis("x", [5]).dimension])
    assert_cells(x + Axis("x", [0, 1, 2]), [0, 2, 4])


def test_a_constant_names_its_line_and_a_query_has_none():
    assert table(1, x).node.source.text.startswith("assert table(1, x)")
    assert load(Model({"T": x + 1})).query("log(T)").node.source is None
