"""A formula is given only where no divisor has a root in the range. Each root here is known beforehand."""

from fractions import Fraction as F

import pytest

from gricean_oracle import exact_values, validity
from gricean_oracle.ranges import narrowed
from gricean_oracle.rules import Rules
from gricean_spec import Axis, BadInput, Model, Parameter, load, normalize, table
from gricean_spec.errors import Undecided
from gricean_spec.intervals import Interval

Z, SIDE = Parameter("z", 1), Axis("side", [0, 1])
TABLES = {"inverse": 1 / Z, "steep": 1 / (Z * Z - 2) ** 2, "weighted": normalize(table([Z, 5], SIDE), SIDE)}
MODEL = load(Model({"T": Parameter("x", 1) + Parameter("y", 1), **TABLES}))


def formula(text, where=None):
    return exact_values(MODEL.query(text, free=list("xyz")), MODEL.bounds(where, list("xyz"))).item().text()


def is_given(text, where):
    try:
        return bool(formula(text, where))
    except (BadInput, Undecided) as refusal:
        assert "no one formula" in str(refusal) or "cannot show" in str(refusal)
        return False


@pytest.mark.parametrize(
    "where",
    ["x > 0", "x > 2", "x > -3", "x > 1/3", "x < 0", "x < 3", "x < -2", "0 < x < 1", "2 < x < 5", "-3 < x < -1"],
)
def test_a_simple_root_is_allowed_just_when_it_lies_outside(where):
    for root in map(F, ["-7/2", "-3", "-5/2", "-2", "-1/2", "0", "1/4", "1/2", "1", "2", "5/2", "3", "9/2", "5", "6"]):
        assert is_given(f"1/(x - {root})", where) != eval(where, {"x": root}), root


@pytest.mark.parametrize("where", [None, "x > 0", "x > -3", "x < 3", "x < -1/2", "-3 < x < 2", "1 < x < 4"])
def test_two_close_roots_are_not_stepped_over(where):
    # The polynomial is irreducible, and negative only within 0.0015 of the centre.
    for centre in map(F, ["-9", "-2.2", "-0.7", "0.3", "1.7", "2.6", "3.9", "11"]):
        if where is None or eval(where, {"x": centre}):
            assert not is_given(f"1/((x - {centre})**2 - 2e-6)", where), centre
    for centre in (-2, 0, 1, 2):
        assert is_given(f"1/((x - {centre})**2 + 2)", where), centre


@pytest.mark.parametrize(
    ("divisor", "where", "given"),
    [
        ("x**2 + y**2", None, False),
        ("x**2 + y**2 + 1", None, True),
        ("x - y", "x > 2 and y < 2", True),
        ("x - y", "x > 2 and y < 2.1", False),
        ("x*y - 1", "0 < x < 2 and 0 < y < 1/2", True),
        ("x*y - 1", "0 < x < 2 and 0 < y < 0.51", False),
        ("x**2 - x*y + y**2", "1 < x < 4 and 1 < y < 4", True),
        ("exp(x) - 1", "x > 0", True),
        ("exp(x) - 1", "x < 0", True),
        ("exp(x) - 1", "x > -1/9", False),
        ("exp(x) - 1", "x < 1/9", False),
        ("exp(x) - 3/2", "x > 0", False),
        ("exp(x) - 3/2", "x < 0", True),
        ("exp(x) - 1/2", "x < 0", False),
        ("exp(x) - 1/2", "x > 0", True),
        ("exp(x) - 3", None, False),
        ("exp(x) + x*x - 1", "x > 0", True),
        ("exp(1/x) - 1", "x < 0", True),
        ("exp(1/(1 - x)) - 1/2", "x > 1", False),
        ("exp(1/(1 - x)) - 2", "x > 1", True),
        ("exp(1/(1 - x)) - 2", "x < 1", False),
        ("exp((x - 1)**3) - 1/2", "x < 1", False),
        ("exp(x**3) - 2", "x < 0", True),
        ("log(x)", "x > 1", True),
        ("log(x)", "0 < x < 1", True),
        ("log(x)", "x > 0.9", False),
        ("log(x)", "0 < x < 1.1", False),
        ("log(x) - 1/2", "x > 1", False),
        ("log(x) - 1/2", "0 < x < 1", True),
        ("log(x) + 1/2", "0 < x < 1", False),
        ("log(x) + 1/2", "x > 1", True),
        ("x - log(2)", "x > 0.6931471", False),
        ("x - log(2)", "x > 0.6931472", True),
        ("x - log(2)", "x < 0.6931472", False),
        ("x - log(2)", "x < 0.6931471", True),
        ("x - log(2)", "x > 0.69314718055994530941", False),
        ("x - log(2)", "x < 0.69314718055994530942", False),
        ("x - 0.6931", "x > exp(35) + log(2) - exp(17.5)**2 - 0.0001", False),
        ("x - 0.6932", "x < exp(35) + log(2) - exp(17.5)**2 + 0.0001", False),
        ("x**2 + y + z", "y > 0 and z > 0", True),
        ("x + y**2 + z", "x > 0 and z > 0", True),
        ("x + y + z**2", "x > 0 and y > 0", True),
        ("x + y**2 + z", "x > 0 and z > -1", False),
        ("x + exp(-1000)", "x > 0", True),
        ("x - exp(-1000)", "x > 0", False),
        ("(x + 1)**5000 - 2", "x > 0", False),
    ],
)
def test_a_divisor_in_logs_exponentials_or_two_parameters(divisor, where, given):
    assert is_given(f"1/({divisor})", where) == given


@pytest.mark.parametrize(
    ("argument", "where", "given"),
    [
        ("(x - 1)**3 * (x - 2)", "x < 1", True),
        ("(x - 1)**2 * (2 - x)", "x < 1", True),
        ("(2 - x)/(1 - x)", "x < 1", True),
        ("(x - 2)/(x - 3)", "x > 3", True),
        ("(x - 2)/(x - 3)", "x < 10", False),
        ("(x - 1)**2", "x > 0", False),
    ],
)
def test_the_signs_of_factors_multiply(argument, where, given):
    assert is_given(f"log({argument})", where) == given


@pytest.mark.parametrize("where", ["x > 0", "x < 0", "-1 < x < 1", "1 < x < 3", None])
def test_a_root_where_the_range_is_cut_is_not_lost_between_its_halves(where):
    for root in map(F, ["-7", "-3", "-1", "-1/2", "0", "1/2", "1", "3/2", "2", "5/2", "3", "7"]):
        if where is None or eval(where, {"x": root}):
            assert not is_given(f"1/((x - {root})**2 + (y - 1)**2)", where), root


def test_each_condition_must_hold_and_not_only_the_first():
    assert not is_given("1/(x + 1) + 1/(x - 1) + 1/(x + 2)", "x > -1")
    assert not is_given("(x - 1) * (0/0)", "x > 0") and is_given("(x + 1) * (0/0)", "x > -1")


def test_a_polynomial_too_large_to_expand_is_not_taken_on_trust(monkeypatch):
    monkeypatch.setattr(validity, "MOST_TERMS", 9)
    assert is_given("1/(x**2 + x - 1)", "x > 1") and not is_given("1/(x**3 + x - 1)", "x > 1")
    assert is_given("1/(exp(x) - 1 + x**9 + x**10)", "x > 0")


@pytest.mark.parametrize(
    ("text", "where", "message"),
    [
        ("inverse", None, r"test_validity.py.*range: a divisor in inverse, z, is 0 at z=0, and positive elsewhere\n"),
        ("1/(x - 3)", None, r"a divisor, x - 3, is positive at x=10, and negative elsewhere\n  hint: narrow"),
        ("1/(5 + x)", None, r"is negative at x=-10, and positive elsewhere"),
        ("1/(x*x - 2)**2", None, r"^cannot show that .* is other than 0 throughout the range\n  hint: narrow"),
        ("1/(x - 57)", "30 < x < 60", r"is 0 at x=57,"),
        ("1/(x - 5010)", "x > 5000", r"is 0 at x=5010,"),
        ("1/(x - 5002)", "x > 5000", r"is 0 at x=5002,"),
        ("1/((x - 3)*(x - 50))", "x > 20", r"is positive at x=1000, and negative elsewhere"),
        ("1/(log(exp(100) + x) - 100)", "x > -50", r"^no one formula"),
        ("steep", None, r"test_validity.py.*cannot show that a divisor in steep"),
        ("weighted", "-1 < z < 9", r"a weight in weighted, z, is negative at z=-0.5, and positive elsewhere"),
    ],
)
def test_a_refusal_gives_a_point_where_the_sign_differs(text, where, message):
    with pytest.raises((BadInput, Undecided), match=message):
        formula(text, where)


@pytest.mark.parametrize(
    ("where", "low", "high"),
    [
        ("x >= 1 and 3 >= x", 1, 3),
        ("1 - 2*x < 4", F(-3, 2), 9),
        ("x > -20 and x < 20", -9, 9),
        ("x == 1 and x != 2 and x < y and y < 3 and x*x < 4 and exp(x) < 2 and x < 1/x and 1 < 2 and x < 8", -9, 8),
        ("x < 1 or x < 2", -9, 9),
        ("x >= -9 and x <= 9", -9, 9),
        ("x/2 > 1 and x/3 < 1", 2, 3),
        ("x - 0**-x < 1", -9, 9),  # It reads x < 1 only while x is negative.
        ("not x < 1", -9, 9),
        ("x < exp(1000) and x + x*x < 1 and x*x/x < 1 and x > 0", 0, 9),
    ],
)
def test_only_a_linear_bound_on_one_parameter_narrows_its_range(where, low, high):
    box = narrowed({"x": Interval(F(-9), F(9), True, True)}, MODEL.bounds(where, list("xy")))
    assert box == {"x": Interval(low, high, low == -9, high == 9)}


@pytest.mark.parametrize("shift", range(8))
def test_a_bound_that_is_hard_to_compute_is_still_rounded_outward(shift):
    bound = f"exp(38 + {shift}) + 1 - exp(19 + {shift}/2)**2"
    for where in (f"x > {bound}", f"x < {bound}"):
        within = narrowed({"x": Interval()}, MODEL.bounds(where, ["x"]))["x"]
        assert F(1) in within


def test_a_negative_denominator_turns_a_sign_round():
    # Below 1 the exponent, −1/(x − 1), takes every positive value.
    assert not is_given("1/(exp(1/(1 - x)) - 2)", "x < 1")


def test_a_dip_is_cleared_by_cutting_the_range_in_two():
    # It comes within 0.03 of 0 at the centre, and has roots near −1 and 2.
    assert is_given("1/(((x - 1/2)**2 + 1/100) * (x + 1) * (2 - x) + 1/1000)", "0 < x < 1")


def test_a_root_is_looked_for_at_each_twentieth_of_a_range():
    with pytest.raises(BadInput, match=r"is 0 at x=43.5,"):
        formula("1/(x - 43.5)**2", "30 < x < 60")


@pytest.mark.parametrize("where", ["x > 2 and x < 1", "x > 1 and x < 1"])
def test_bounds_that_leave_no_inside_are_refused(where):
    with pytest.raises(BadInput, match=r"no range for x"):
        formula("x", where)


def test_a_condition_from_no_table_is_refused_too():
    rules = Rules({"x": Interval()})
    rules.log(rules.graph.variable("x"))
    with pytest.raises(BadInput, match=r"^no one formula"):
        validity.require_throughout(rules.conditions, rules)
