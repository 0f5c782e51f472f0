"""Bounds decide which checks and guards are left out, so they must hold every cell, and should be tight."""

import math
from fractions import Fraction as F
from itertools import combinations, product

import pytest

from gricean_spec import Axis, Parameter, exp, log, normalize, table
from gricean_spec.bounds import bounds
from gricean_spec.intervals import Interval

INF = math.inf
x = Axis("x", [0, 1, 2])


def within(text):
    """A table whose cells fill a range. A closed infinite end is reached, as by log 0."""
    if text == "[-inf, 0]":
        return log(within("[0, 1]"))
    if text == "[1, inf]":
        return 1 / within("[0, 1]")
    if text == "[-inf, inf]":
        return log(1 / within("[0, inf)") * within("[0, 1]"))
    return Parameter("p", 0, text) if "," in text else table(F(text))


def reach(t, ranges=None):
    low, high = bounds(t.node, ranges)[t.node]
    return f"{'[' if low.reached else '('}{low.value}, {high.value}{']' if high.reached else ')'}"


def times(a, b):
    return 0 if a == 0 or b == 0 else a * b


def over(a, b):
    return a / b if b else a * INF


def logarithm(a):
    return math.log(a) if a > 0 else math.nan if a else -INF


def power(a, b):
    if a < 0 and b % 1 != 0:
        return math.nan
    return INF if a == 0 and b < 0 else a**b


ENDS = ["-inf", "-2", "-1/2", "0", "1/2", "1", "3", "inf"]
RANGES = [f"{a}{low}, {high}{b}" for low, high in combinations(ENDS, 2) for a, b in ("()", "[]")]
RANGES = [text.replace("[-inf", "(-inf").replace("inf]", "inf)") for text in RANGES]
RANGES = [*dict.fromkeys(RANGES), "[0, 1)", "(0, 1]", "-2", "0", "1", "2", "3", "[-inf, 0]", "[1, inf]", "[-inf, inf]"]
POINTS = [-INF, -4, -2, -1, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1, 2, 3, 4, INF]


def holds(text, value):
    if "," not in text:
        return value == F(text)
    low, high = (float(end) if "inf" in end else F(end) for end in text[1:-1].split(","))
    return low < value < high or (value == low and text[0] == "[") or (value == high and text[-1] == "]")


MEMBERS = {text: [value for value in POINTS if holds(text, value)] for text in RANGES}
OPERATIONS = {
    "add": (lambda a, b: a + b, lambda a, b: a + b),
    "subtract": (lambda a, b: a - b, lambda a, b: a - b),
    "multiply": (lambda a, b: a * b, times),
    "divide": (lambda a, b: a / b, over),
    "power": (lambda a, b: a**b, power),
    "exp": (exp, math.exp),
    "log": (log, logarithm),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_bounds_hold_every_defined_value(name):
    build, compute = OPERATIONS[name]
    tables = {text: within(text) for text in RANGES}
    operands = [(text,) for text in RANGES] if name in ("exp", "log") else list(product(RANGES, repeat=2))[::5]
    for texts in operands:
        node = build(*(tables[text] for text in texts)).node
        low, high = bounds(node)[node]
        values = {compute(*point) for point in product(*(MEMBERS[text] for text in texts))}
        values = [value for value in values if not math.isnan(value)]
        if values:
            assert (-min(values), True) <= (-float(low.value), low.reached), texts
            assert (max(values), True) <= (float(high.value), high.reached), texts


@pytest.mark.parametrize(
    ("left", "name", "right", "expected"),
    [
        ("[1, 2)", "add", "[3, 5]", "[4, 7)"),
        ("(1, 2]", "add", "[3, 5]", "(4, 7]"),
        ("(0, inf)", "add", "[1, 2]", "(1, inf)"),
        ("(0, inf)", "add", "[1, inf]", "(1, inf]"),
        ("[1, inf]", "add", "(0, inf)", "(1, inf]"),
        ("[1, 2]", "subtract", "(3, 5]", "[-4, -1)"),
        ("(2, 3]", "multiply", "[5, 7]", "(10, 21]"),
        ("[-2, 3)", "multiply", "[5, 7]", "[-14, 21)"),
        ("[0, 1)", "multiply", "(2, 3)", "[0, 3)"),
        ("(0, 1]", "multiply", "[2, 3]", "(0, 3]"),
        ("(0, 1]", "multiply", "(0, inf)", "(0, inf)"),
        ("(0, inf)", "multiply", "[1/2, 1]", "(0, inf)"),
        ("(-inf, -1/2]", "multiply", "[1/2, 1]", "(-inf, -1/4]"),
        ("(-inf, -1]", "multiply", "[-2, -1]", "[1, inf)"),
        ("(1, 2)", "multiply", "[-inf, 0]", "[-inf, 0]"),
        ("[1, inf]", "multiply", "(1, 2)", "(1, inf]"),
        ("(0, inf)", "multiply", "1e-400", "(0, inf)"),
        ("1e400", "multiply", "(-inf, 0)", "(-inf, 0)"),
        ("1/3", "divide", "[1, inf)", "(0, 1/3]"),
        ("3", "divide", "[2, 5)", "(3/5, 3/2]"),
        ("3", "divide", "(0, 1/2]", "[6, inf)"),
        ("3", "divide", "[0, inf)", "(0, inf]"),
        ("3", "divide", "[1, inf]", "[0, 3]"),
        ("3", "divide", "(-1/2, 1)", "[-inf, inf]"),
        ("(0, 1)", "divide", "0", "[-inf, inf]"),
        ("(0, 1)", "power", "(0, inf)", "(0, 1)"),
        ("[0, 1]", "power", "2", "[0, 1]"),
        ("(1, 2)", "power", "(-2, -1)", "(0, 1)"),
        ("(-1, 1/2)", "power", "2", "[0, 1)"),
        ("(-1/2, 1]", "power", "3", "[-1, 1]"),
        ("(-3, 1)", "power", "4", "[0, inf)"),
        ("(-1, 3)", "power", "[2, 3]", "(-inf, inf)"),
    ],
)
def test_bounds_of_two_operands(left, name, right, expected):
    assert reach(OPERATIONS[name][0](within(left), within(right))) == expected


@pytest.mark.parametrize(
    ("operand", "exponential", "logged"),
    [
        ("(0, 1)", "(1, inf)", "(-inf, 0)"),
        ("[0, 1]", "[1, inf)", "[-inf, 0]"),
        ("(1, 2)", "[1, inf)", "(0, inf)"),
        ("[1/2, 3/2]", "[1, inf)", "(-inf, inf)"),
        ("[1, inf]", "[1, inf]", "[0, inf]"),
        ("(-inf, 0)", "(0, 1)", None),
        ("[-inf, 0]", "[0, 1]", None),
        ("(-1, 1/2)", "(0, inf)", "[-inf, 0)"),
    ],
)
def test_exp_and_log_keep_signs_and_whether_zero_and_infinity_are_reached(operand, exponential, logged):
    assert reach(exp(within(operand))) == exponential
    assert logged is None or reach(log(within(operand))) == logged


def test_bounds_of_tables():
    p, y = within("(0, 1]"), Axis("y", [0, 1, 2])
    assert reach(table([3, -0.5, 2], x)) == "[-1/2, 3]"
    assert reach(table([F(7, 2), F(1, 3), 2], x)) == "[1/3, 7/2]"
    assert reach(table([0, 0, 0], x)) == "[0, 0]"
    assert reach(-(p + x)) == "[-3, 0)"
    assert reach((p + x + 0 * Axis("w", [5, 6])).sum(x, "w")) == "(0, 18]"
    assert reach((p + x).at(x=1)) == reach((p + x).rename(x=y)) == "(0, 3]"
    assert reach(normalize(p + x, over=x)) == "(0, 1]"
    assert reach(normalize(p * x, over=x)) == "[0, 1]"
    assert reach(2 * p, {"p": Interval(F(1), F(2), True, False), "other": Interval()}) == "[2, 4)"


@pytest.mark.parametrize(
    ("inner", "expected"),
    [("[0, 1)", True), ("(0, 1/2]", True), ("[0, 1]", False), ("(-1, 1/2)", False), ("(1/2, 2)", False)],
)
def test_inside_minds_open_ends(inner, expected):
    node = within(inner).node
    assert bounds(node)[node].inside(Interval(F(0), F(1), True, False)) is expected
    assert bounds(mirrored := (-within(inner)).node)[mirrored].inside(Interval(F(-1), F(0), False, True)) is expected


def test_the_reciprocal_of_an_infinite_end_leaves_later_ends_exact():
    assert reach(1 / within("[1, inf)") + F(1, 3)) == "(1/3, 4/3]"
