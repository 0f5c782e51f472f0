"""An enclosure holds every value that the cell takes in the box, and is as tight as interval arithmetic allows."""

import math
from fractions import Fraction as F
from itertools import combinations_with_replacement, product

import pytest
from flint import arb

from edges.expressions import box_of, cell_of
from gricean_oracle.cells import Graph
from gricean_oracle.prover.checker import enclosures
from gricean_oracle.prover.checker.enclosures import Enclosure, sign_within
from gricean_spec.intervals import Interval

INF = math.inf
ENDS = [-INF, -3, -0.5, 0, 0.25, 2, INF]
SPANS = [(low, high) for low, high in combinations_with_replacement(ENDS, 2) if low < INF and high > -INF]


def bounds(span):
    return tuple(None if math.isinf(end) else arb(end) for end in span)


def floats(found):
    return -INF if found[0] is None else float(found[0]), INF if found[1] is None else float(found[1])


def enclosure(text, signs=None, precision=64):
    cells = Graph()
    known = {cell_of(cells, part): sign for part, sign in (signs or {}).items()}
    return Enclosure(cell_of(cells, text), known.get, precision)


def test_a_product_of_intervals_is_the_hull_of_its_corners():
    for x, y in product(SPANS, repeat=2):
        corners = [a * b if a and b else 0 for a in x for b in y]
        low, high = floats(enclosures._product(bounds(x), bounds(y)))
        assert low <= min(corners) and high >= max(corners), (x, y)
        if (0, 0) not in (x, y):  # On a face of the range, 0 times an unbounded cell may have any limit.
            assert (low, high) == (min(corners), max(corners)), (x, y)


@pytest.mark.parametrize("exponent", [2, 3, 4])
def test_a_power_of_an_interval(exponent):
    for span in SPANS:
        values = [end**exponent for end in span] + [0] * (span[0] <= 0 <= span[1])
        assert floats(enclosures._power(bounds(span), exponent)) == (min(values), max(values)), span


@pytest.mark.parametrize(
    ("span", "sign", "expected"),
    [
        ((0.25, 2), None, (0.5, 4)),
        ((0.25, 0.5), None, (2, 4)),
        ((-2, -0.25), None, (-4, -0.5)),
        ((2, INF), None, (0, 0.5)),
        ((-INF, -2), None, (-0.5, 0)),
        ((0, 2), None, (-INF, INF)),
        ((-2, 0), None, (-INF, INF)),
        ((-2, 0.5), None, (-INF, INF)),
        ((-INF, INF), 0, (-INF, INF)),
        ((0, 2), 1, (0.5, INF)),
        ((-1, 2), 1, (0.5, INF)),
        ((0, 0), 1, (0, INF)),
        ((-2, 1), -1, (-INF, -0.5)),
        ((-INF, INF), -1, (-INF, 0)),
    ],
)
def test_the_inverse_of_an_interval_needs_its_sign(span, sign, expected):
    assert floats(enclosures._inverse(bounds(span), sign)) == expected


def test_a_bound_that_is_a_wide_ball_is_not_taken_for_its_centre():
    vague = arb(0.25, 0.5)
    assert sign_within((vague, None)) is sign_within((None, -vague)) is sign_within((arb(0), arb(0))) is None
    assert (sign_within((arb(0.25), None)), sign_within((None, arb(-0.25)))) == (1, -1)
    low, high = enclosures._product((arb(1), arb(4)), (vague, vague))
    assert low.contains(-1) and low.contains(0.75) and high.contains(3) and high.contains(-0.25)


def test_exp_of_an_enormous_bound_stays_finite():
    huge = arb(2) ** 50
    assert floats(enclosures._exp((-huge, huge))) == floats(enclosures._exp((None, None))) == (0, INF)
    low, high = enclosures._exp((huge, None))[0], enclosures._exp((None, -huge))[1]
    assert low.is_finite() and low > 1e300 and 0 < high < 1e-300


@pytest.mark.parametrize(
    ("text", "signs", "box", "expected"),
    [
        ("2*x - 3*y + 1", {}, "x 0 -, y - 2", (-5, INF)),
        ("y/2 - x", {}, "x -1 -, y - 2", (-INF, 2)),
        ("exp(x)", {}, "x -1 2", (math.exp(-1), math.exp(2))),
        ("log(x)", {}, "x 0 1/2", (-INF, math.log(0.5))),
        ("log(x)", {}, "x 2 -", (math.log(2), INF)),
        ("log(x)", {}, "x 1/2 -", (math.log(0.5), INF)),
        ("x*y", {}, "x 2 3, y 5 7", (10, 21)),
        ("x/y", {}, "x 2 3, y 4 8", (0.25, 0.75)),
        ("x**3", {}, "x -2 -", (-8, INF)),
        ("x/(y - 1)", {"y - 1": 1}, "x 2 -, y 1 3", (1, INF)),
        ("x - y + 9", {"x - y + 9": 1}, "x 0 -, y 0 -", (0, INF)),
        ("x - y + 9", {"x - y + 9": 1}, "x 0 -, y 0 10", (0, INF)),
        ("x - y + 9", {"x - y + 9": 1}, "x 0 -, y 0 8.5", (0.5, INF)),
        ("x - y - 9", {"x - y - 9": -1}, "x 0 -, y 0 -", (-INF, 0)),
        ("x - y - 9", {"x - y - 9": -1}, "x 0 10, y 0 -", (-INF, 0)),
        ("x - y - 9", {"x - y - 9": -1}, "x 0 8.5, y 0 -", (-INF, -0.5)),
        ("exp(x)/(2*exp(x) + 3*y)", {}, "x 0 -, y 1 2", (1 / 8, 1 / 2)),
        ("exp(x)/(y - 2*exp(x))", {"y - 2*exp(x)": 1}, "x 0 -, y 0 6", (1 / 4, INF)),
        ("exp(x)/(exp(x) + 3)", {}, "x 0 -", (1 / 4, 1)),
        ("x/(x + y)", {}, "x -3 -2, y 5 -", (-1.5, 0)),
        ("1/(x + 1)", {}, "x 1 -", (0, 0.5)),
        ("log(3) - 1", {}, "x 0 1", (math.log(3) - 1,) * 2),
        ("x + 1/(exp(3000) + 1 - exp(1500)**2)", {}, "x 0 -", (-INF, INF)),
        # The mean-value form: the value at the centre, give or take the slope times the radius.
        ("exp(x) - x", {}, "x -0.2 0", (0.9867105, 1.0229643)),
        ("exp(x) - x", {}, "x 0 0.2", (0.9830306, 1.0273112)),
        ("x**4 - 1", {}, "x -1 2", (-1, 15)),
        ("log(x) + 1", {}, "x 0 1", (-INF, 1)),
        ("exp(x)/(exp(x) + 3) - 1/4", {}, "x - 0", (-0.25, 0)),
        ("x*x - x + 1/4", {}, "x 0.4 0.6", (-0.02, 0.02)),
        ("x*y - x - y + 1", {}, "x 0.9 1.1, y 0.8 1.2", (-0.04, 0.04)),
    ],
)
def test_an_enclosure_worked_by_hand(text, signs, box, expected):
    assert floats(enclosure(text, signs)(box_of(box))) == pytest.approx(expected, rel=1e-6)


SMOOTH = [
    "3*x - 2*y",
    "x*y",
    "x*exp(y)*log(3)",
    "x/y",
    "x/(x + 2*y + 1)",
    "exp(x)/(3*exp(x) + 2*y)",
    "exp(x)/(y + 2*x + 5)",
    "log(2)/(y + 2*x)",
    "x/(log(2) + 1)",
    "exp(x*y)",
    "log(x + 2*y)",
    "(x + y)**3",
    "(x - 2*y)**2",
]


def value(text, x, y):
    return eval(text, {"exp": math.exp, "log": math.log, "x": float(x), "y": float(y)})


@pytest.mark.parametrize("text", SMOOTH)
def test_slopes_on_a_small_box_are_the_derivatives(text):
    x, y, h = 0.75, 1.5, 1e-5
    found = enclosure(f"{text} + x*y - y*(x + 1) + y - {value(text, x, y)}")
    low, high = floats(found(box_of("x 0.74999 0.75001, y 1.49998 1.50002")))
    slopes = (
        (value(text, x + h, y) - value(text, x - h, y)) / 2 / h,
        (value(text, x, y + h) - value(text, x, y - h)) / 2 / h,
    )
    assert [float(found.slopes[name]) for name in "xy"] == pytest.approx(slopes, abs=1e-4)
    reach = abs(slopes[0]) * 1e-5 + abs(slopes[1]) * 2e-5
    assert (low, high) == pytest.approx((-reach, reach), rel=1e-2)


@pytest.mark.parametrize("text", SMOOTH)
@pytest.mark.parametrize("box", ["x 0 1, y 1/2 2", "x 1/4 1/2, y 1 9/8"])
def test_no_sign_is_given_where_the_box_holds_a_zero(text, box):
    box = box_of(box)
    grid = [[within.low + (within.high - within.low) * F(k, 4) for k in range(5)] for within in box.values()]
    values = [value(text, x, y) for x, y in product(*grid)]
    for level in (min(values) + 1e-9, sum(values) / 25, max(values) - 1e-9):
        found = enclosure(f"{text} - {level}")
        low, high = floats(found(box))
        assert low <= min(values) - level + 1e-12 and max(values) - level - 1e-12 <= high
        assert found.sign(box) is None


@pytest.mark.parametrize(
    ("text", "box", "sign"),
    [
        ("x - 1", "x 2 -", 1),
        ("x*x - x - 1.99", "x 2 4", 1),
        ("x*x - x - 2.01", "x 2 4", None),
        ("x*x - x - 12.01", "x 2 4", -1),
        ("x*x - x - 11.99", "x 2 4", None),
        ("(x - x*x)/100 + 0.1201", "x 2 4", 1),
        ("(x - x*x)/100 + 0.0199", "x 2 4", -1),
        ("(x*x - x)/100 - 0.0199", "x 2 4", 1),
        ("x*x - x + y - y*y + 10.01", "x 2 4, y 2 4", 1),
        ("x*x - x + y - y*y + 9.99", "x 2 4, y 2 4", None),
        ("x*x - x + 0.2", "x 0.1 1.2", None),
        ("x - x*x - 0.2", "x 0.1 1.2", None),
        ("x*x - x - 1.99", "x 2 -", None),
        ("x*log(x) + 0.3", "x 0 1", None),
    ],
)
def test_a_cell_that_only_rises_or_falls_is_signed_at_its_ends(text, box, sign):
    assert enclosure(text).sign(box_of(box)) == sign


def test_slopes_are_those_of_the_last_box():
    found = enclosure("x*x - x - 3")
    assert found.sign(box_of("x 2 4")) is None and found.slopes["x"].contains(arb(5, 1.9))
    assert found.sign(box_of("x 2 -")) is None and not found.slopes


def test_precision_reaches_constants_coefficients_and_centres():
    for text, box in [("x - log(2)", "x 0.693147180559945309417232122 1"), ("x/3 - 1", f"x 3.{'0' * 26}1 -")]:
        assert (enclosure(text).sign(box_of(box)), enclosure(text, precision=128).sign(box_of(box))) == (None, 1)
    text, box = "x*x - 2*x/3 + 1/9 + 1e-30", box_of("x 0.33333333333333333 0.33333333333333334")
    assert (enclosure(text).sign(box), enclosure(text, precision=128).sign(box)) == (None, 1)


def test_a_product_holds_every_corner_when_no_bound_has_a_sign():
    for x, y in product([(arb(0.25, 0.5), arb(0.5, 1)), (arb(-0.5, 1), arb(-0.25, 0.5))], repeat=2):
        low, high = enclosures._product(x, y)
        corners = [a.mid() * b.mid() for a in x for b in y]
        assert low.is_finite() and high.is_finite() and low.contains(min(corners)) and high.contains(max(corners))


def test_a_share_is_seen_to_rise_with_its_own_weight():
    found = enclosure("exp(x)/(exp(x) + 1)")
    found(box_of("x 2 2.5"))
    assert found.slopes["x"] > 0


def test_a_weight_counts_once_in_its_share_of_a_row_of_24():
    cells = Graph()
    weights = [cell_of(cells, text) for text in ("exp(x)", *(f"exp(1/{k})" for k in range(1, 24)))]
    found = Enclosure(cells.divide(weights[0], cells.add(*weights)), lambda _: None)
    assert floats(found(box_of("x 0 -")))[1] == pytest.approx(1)
    found(box_of("x 6 6.5"))
    assert found.slopes["x"] > 0


def test_a_slope_whose_ball_ends_at_zero_is_not_taken_to_fall():
    # Each box holds the root 1. Radii are rounded up, so for one of them the slope 2x is enclosed in just [0, 4].
    found, touches = enclosure("x**2 - 1"), False
    for k in range(32):
        assert found.sign({"x": Interval(F(k, 2**30), 2 - F(k, 2**30))}) is None
        touches |= found.slopes["x"].lower() == 0
    assert touches
