"""A formula is returned only if it is right throughout the inside of the range."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from gricean_oracle import exact_doubles, exact_values
from gricean_oracle.ranges import narrowed
from gricean_spec import Axis, Model, Parameter, graph, load, log, normalize, softmax, table
from gricean_spec.errors import BadInput, Undecided
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Substitution
from wild_graphs import wild_query


def model():
    a = Axis("a", range(2))
    x, p = Parameter("x", default=1), Parameter("p", default=0.5, within="[0, 1]")
    Parameter("k", default=1, within="(0, inf)")
    return Model(
        tables={
            "support": softmax(x * log(table([1, 0], a)), over=a),
            "negative": normalize(table([1, 1 - 2 * p], a), over=a),
            "touching": normalize(table([1, (1 - 2 * p) ** 2], a), over=a),
            "vanishing": normalize(table([1, 2], a) * (1 - 2 * p) ** 2, over=a),
        }
    )


MODEL = load(model)


def formula(text, where=None):
    free = ["x", "p", "k"]
    return exact_values(MODEL.query(text, free=free), MODEL.bounds(where, free)).item().text()


@pytest.mark.parametrize(
    ("text", "where", "expected"),
    [
        ("(x**2)**(1/2)", "x > 0", "x"),
        ("(x**2)**(1/2)", "2*x + 1 < 1", "-x"),
        ("log(x - 1)", "x > 1 + log(2)", "log(x - 1)"),
        ("(x**4 - 1)/(x**2 + 1)", "x > 1", "x**2 - 1"),
        ("1/(1 - 3*p + 3*p**2)", None, "1/(3*p**2 - 3*p + 1)"),
        ("log(exp(k) - 1)", None, "log(exp(k) - 1)"),
        ("log(p) * log(0)", None, "1/0"),
        ("1/(log(3) - p)", None, "1/(log(3) - p)"),
        ("support(a=0)", "x > 0", "1"),
        ("negative(a=0)", "p < 1/2", "1/(2*(1 - p))"),
        ("touching(a=0)", None, "1/(2*(2*p**2 - 2*p + 1))"),
        ("vanishing(a=0)", "1/2 < p", "1/3"),
        ("1/((x + 1)**2 - x**2 - 2*x - 1)", None, "1/0"),
    ],
)
def test_a_formula_that_holds_throughout(text, where, expected):
    assert formula(text, where) == expected


@pytest.mark.parametrize(
    "text", ["(x**2)**(1/2)", "x/x", "exp(log(x))", "log(x) - log(x)", "x/0", "1/log(k)", "x * (0/0)", "log(2 - k)"]
)
def test_a_sign_that_changes_is_refused(text):
    with pytest.raises(BadInput, match="no one formula"):
        formula(text)


@pytest.mark.parametrize("name", ["support", "negative", "vanishing"])
def test_a_support_that_changes_is_refused(name):
    with pytest.raises(BadInput, match=f"(?s)no one formula.*{name}"):
        formula(f"{name}(a=0)")


@pytest.mark.parametrize("text", ["1/(x**2 - 2)**2", "log((x - 123/457)**2 - 1e-30)", "1/(exp(x) - 1 - x - 1e-9)**2"])
def test_a_zero_that_no_trial_finds_is_still_refused(text):
    with pytest.raises(Undecided, match="cannot show"):
        formula(text)


def test_bounds_that_leave_nothing():
    with pytest.raises(BadInput, match="no range for k"):
        formula("k", "k < 0")


def test_formulas_of_wild_graphs_hold_far_from_the_sample():
    points = [("7/3", "3/2", "2/7", "5/9", "-5/4"), ("1", "1", "1/2", "1/2", "0"), ("1/50", "6", "9/10", "1/10", "2")]
    compared = 0
    for seed in range(300):
        query, _ = wild_query(seed)
        try:
            text = exact_values(query).flat[0].text()
        except (BadInput, Undecided):
            continue
        for point in points:
            at = dict(zip(("alpha", "gain", "p", "mix", "cost"), map(Fraction, point), strict=True))
            node = Substitution({name: graph.scalar(x) for name, x in at.items()})(query.node)
            expected = exact_doubles(replace(query, node=node)).flat[0]
            if len(text) < 1000:
                np.testing.assert_equal(exact_doubles(load(wild_names, **at).query(text)), expected, f"{seed} {at}")
                compared += 1
    assert compared > 600


def wild_names():
    return Model(tables={"T": sum(Parameter(name, default=1) for name in ("alpha", "gain", "p", "mix", "cost"))})


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("1/(exp(x) - 1)", None),
        ("1/(exp(-k) - 1/2)", None),
        ("1/(x**2 - 2)", "x > 1"),
        ("1/(x - log(2) - 1e-25)", "x > log(2)"),
        ("1/(x - log(2) + 1e-25)", "x < log(2)"),
        ("1/(x - log(3) - 1e-25)", "x > log(3)"),
        ("1/(x - log(3) + 1e-25)", "x < log(3)"),
        ("1/x", "x < -1 or x > 1 or x == 0"),
    ],
)
def test_a_pole_inside_the_bounds_is_refused(text, where):
    with pytest.raises((BadInput, Undecided)):
        formula(text, where)


@pytest.mark.parametrize("where", ["x < log(2)", "x > log(2)", "x < -log(3)", "-2*x < log(5)"])
def test_an_irrational_bound_is_rounded_outward(where):
    box = narrowed({"x": Interval()}, MODEL.bounds(where, ["x"]))["x"]
    end = box.high if box.low is None else box.low
    left, relation, right = where.split()
    excess = exact_doubles(MODEL.with_settings(x=end).query(f"{left} - ({right})"))
    assert 0 < (excess if relation == "<" else -excess) < 1e-15
