"""Loading a model, and giving it settings."""

import math
from fractions import Fraction
from typing import Literal

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import gricean
from gricean import Axis, BadInput, Model, Parameter, load, log
from gricean_spec.bounds import bounds
from strategies import points, programs


def model(n: int = 2, loud: bool = False, kind: Literal["a", "b"] = "a", step: float = 0.5, words=("x",), any_=1):
    weight = Parameter("weight", default=1, within="[0, inf)")
    Parameter("share", default=0.5, within="(0, 1)")
    return Model(tables={"T": weight * Axis("i", range(n))})


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("n", "3", 3),
        ("n", 3.0, 3),
        ("n", np.int64(3), 3),
        ("n", "2**2", 4),
        ("loud", "TRUE", True),
        ("loud", "false", False),
        ("loud", np.True_, True),
        ("kind", "b", "b"),
        ("step", "0.25", 0.25),
        ("step", "1/3", Fraction(1, 3)),
        ("words", "p, q", ["p", "q"]),
        ("words", '["p, q", 2]', ["p, q", 2]),
        ("any_", "1.5", Fraction(3, 2)),
        ("weight", 0, Fraction(0)),
        ("weight", 0.8, Fraction(4, 5)),
        ("weight", "1e-7", Fraction(1, 10**7)),
        ("weight", sympy.Rational(2, 3), Fraction(2, 3)),
        ("weight", "1/n", Fraction(1, 2)),
        ("weight", "log(2)", "log(2)"),
        ("weight", log(2), "log(2)"),
        ("weight", sympy.log(2), "log(2)"),
        ("weight", "log(4) - 2*log(2)", "log(4) - 2*log(2)"),
        ("share", "1 - 1e-40", 1 - Fraction(1, 10**40)),
    ],
)
def test_a_setting_is_read_as_its_own_type(name, given, expected):
    value = load(model, **{name: given}).settings[name]
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"wieght": 1}, 'did you mean "weight"'),
        ({"n": 2.5}, "whole number"),
        ({"n": "three"}, "n must be a number"),
        ({"n": True}, "n must be"),
        ({"n": 0}, "no labels"),
        ({"n": 10**9}, "past the limit"),
        ({"loud": "yes"}, "false, true"),
        ({"kind": "c"}, "a, b"),
        ({"weight": -1}, r"outside its range \[0, inf\)"),
        ({"weight": math.inf}, "not a finite number"),
        ({"weight": math.nan}, "weight cannot be nan"),
        ({"weight": "1/0"}, "not a finite number"),
        ({"weight": "exp(exp(99))"}, "not a finite number"),
        ({"weight": True}, "not a number"),
        ({"weight": [1, 2]}, "use evaluate"),
        ({"share": 1}, "outside its range"),
        ({"share": "log(3)"}, "outside its range"),
        ({"share": "log(4) - 2*log(2)"}, "outside its range"),
        ({"share": "weight"}, "outside its range"),
        ({"share": "weight", "weight": "share"}, "depends on itself"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(settings, message):
    with pytest.raises(BadInput, match=message):
        load(model, **settings)


def test_a_tied_parameter_follows_the_other():
    tied = load(model, weight="4*share")
    assert gricean.exact(tied, "T(i=1)") == 2
    assert gricean.exact(tied, "T[share=1/4](i=1)") == 1
    assert gricean.exact(tied, "diff(T(i=1), share)") == 4
    assert gricean.exact(tied, "T(i=1)", free=["share"]) == 4 * sympy.Symbol("share")
    assert gricean.compile(tied, "T(i=1)")(share=0.75) == 3


def test_settings_survive_a_change_of_structure():
    assert gricean.exact(load(model, weight=5).with_settings(n=4), "T(i=3)") == 15


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return Model({'T': stat})", r'mine.py:4: NameError.*\n    return Model.*\n.*did you mean "state"'),
        ("return Model({'T': normalize(state, over='stat')})", r"mine.py:4: .*no axis stat"),
        ("return Model({'T': Parameter('p', 2, '(0, 1)')})", r"mine.py:4: p = 2 is outside its range"),
        ("return Model({'T': Parameter('state', 1) * state})", "axis and a setting are both named state"),
        ("return Model({'T': Parameter('p', 1) * Parameter('p', 2)})", "two settings are named p"),
        ("return Model({'T': state", "mine.py:4: SyntaxError"),
        ("raise SystemExit(0)", "mine.py:4: SystemExit"),
        ("pass", "returned None"),
    ],
)
def test_an_error_in_a_model_file_gives_its_line(tmp_path, body, message):
    file = tmp_path / "mine.py"
    file.write_text(f"from gricean_spec import *\ndef model():\n    state = Axis('state', [0, 1])\n    {body}\n")
    with pytest.raises(BadInput, match=message):
        load(file)


def test_an_unknown_model_gets_a_suggestion():
    with pytest.raises(BadInput, match='did you mean "apples-joint"'):
        load("apples_joint")
    with pytest.raises(BadInput, match="no Python file"):
        load("absent.py")


@given(programs(), st.data())
def test_cells_lie_within_their_bounds(program, data):
    loaded = program.load()
    point = data.draw(points(loaded))
    for query in ("T", "log(T) * cost - 1 / (p + T)", "(1 - p * T) ** alpha / exp(-gain)"):
        function = gricean.compile(loaded, query)
        low, high = bounds(function.query.node)[function.query.node]
        cells = function(**point)
        assert not (cells < low.value - 1e-12).any() and not (cells > high.value + 1e-12).any()
        assert low.reached or not (cells == low.value).any()
        assert high.reached or not (cells == high.value).any()
