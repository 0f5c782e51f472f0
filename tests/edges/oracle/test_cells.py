"""The graph of cells: the signs that it takes as plain, what it shares, and the conditions that the rules list."""

import math
from fractions import Fraction as F
from itertools import product

import pytest
from flint import arb, ctx, fmpq, fmpz

from gricean_oracle.balls import Balls, Refinement, ball_power, ball_sign
from gricean_oracle.cells import (
    FOLDED_BITS,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    UNDEFINED,
    ZERO,
    Graph,
    cells_made,
    terms_of,
    walk,
)
from gricean_oracle.rules import Meaningless, Rules, generic_point
from gricean_oracle.tables import Tables
from gricean_spec import Model, Parameter, load
from gricean_spec.intervals import Interval

INF, NAN = math.inf, math.nan
RANGES = {"a": "(0, inf)", "b": "(0, inf)", "p": "(0, 1)", "c": "(-inf, inf)", "n": "(-inf, 0)", "w": "(-1/2, 1/2)"}
RANGES |= {"t": "(2, 3)"}
POINT = {"a": F(7, 5), "b": F(2, 9), "p": F(3, 11), "c": F(-5, 7), "n": F(-4, 3), "w": F(1, 4), "t": F(7, 3)}
MODEL = load(Model({"T": sum(Parameter(name, POINT[name], within) for name, within in RANGES.items())}))
LONG = f"(2**{FOLDED_BITS} + 1)"


class Reader:
    def __init__(self):
        self.rules = Rules({name: variable.within for name, variable in MODEL.parameters.items()}, POINT)
        self.tables = Tables(self.rules)

    def __call__(self, text):
        return self.tables.cell(MODEL.query(text, free=list(RANGES)).node)


@pytest.fixture
def read():
    return Reader()


SIGNS = {
    1: "t - 2; t - 1 - p; a + exp(c); a; -n; a*b; n*n; n*(n - 1); n/(n - 1); a/2; n**2; c*0 + 1; a**3; "
    "exp(c); 1 - p; 1/2 - w; 1/2 + w; a - n; 2 - 2*p + a; a*b + p; a*b - n*p; log(3/2); 1/exp(c); "
    f"a*{LONG}; {LONG}; (-2)*(-{LONG})",
    -1: "2 - t; n*2**8191*4; n; -a; a*n; a/n; n/a; n/3; a/-3; n**3; p - 1; w - 1/2; n - a; 3*p - 3; "
    f"n*a - b; log(2/3); 1/n; -exp(c); n*{LONG}; -{LONG}*a; (-{LONG})**3",
    None: "t - 5/2; t - 2 - p; c; w; -c; c*a; a*c; c/a; c**3; a - 1; a - b; 1/2 - p; p - 1/2; 1/3 - w; "
    "1/3 + w; 1 - 2*p; a + n; a*b - p; p - a*b; a*b + c; a*b + n*p; c*a + 1; log(a); log(a + 1/2); "
    f"1 - a*b; 2*c; c*{LONG}; 1 + n",
    0: "a - a; 0*c; 2*a - a - a; 0/a; log(1); a*b - b*a",
}


@pytest.mark.parametrize(("text", "sign"), [(text, sign) for sign in SIGNS for text in SIGNS[sign].split("; ")])
def test_a_sign_is_plain_only_if_it_holds_throughout_the_ranges(read, text, sign):
    assert read(text).sign == sign


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("a + b", "b + a"),
        ("a*b", "b*a"),
        ("a*a", "a**2"),
        ("a*2", "2*a"),
        ("(2*a)*(3*a)", "6*a**2"),
        ("(2*a)*(3*b)", "6*(a*b)"),
        ("(2*a)/(3*b)", "2/3*(a/b)"),
        ("(2*a)/(4*a)", "1/2"),
        ("(-2*a)**3", "-8*a**3"),
        ("(a + b + p + 1) - (a + p)", "b + 1"),
        ("2*(a + 1) - 2", "2*a"),
        ("a**1 * b**0 / 1", "a"),
        ("a**-2", "1/a**2"),
        ("log(exp(c))", "c"),
        ("exp(log(a))", "a"),
        ("exp(2*log(a) - log(b))", "a**2/b"),
        ("exp(c + log(a) + log(b))", "a*b*exp(c)"),
        ("exp(1024*log(a))", "a**1024"),
        ("exp(a - a)", "1"),
        ("log(5/3)", "log(5/3)"),
        ("exp(5/3)", "exp(5/3)"),
        (f"{LONG}*a", f"a*{LONG}"),
    ],
)
def test_equal_expressions_are_one_cell(read, left, right):
    first, second = read(left), read(right)
    assert first is second or (first.small and first.value == second.value)


def test_numbers_fold_only_while_they_are_short():
    graph = Graph()
    x, half = graph.variable("x"), graph.number(2 ** (FOLDED_BITS // 2 - 1))
    assert graph.number(2 ** (FOLDED_BITS - 1)).small and not graph.number(2**FOLDED_BITS).small
    assert graph.power(half, 2).value == 2 ** (FOLDED_BITS - 2) and graph.power(half, 3).kind == "power"
    assert graph.number(-1).value == -1 and graph.number(F(1, 1)) is ONE and graph.number(0) is ZERO
    longest = fmpq(2) ** (FOLDED_BITS - 1)
    assert graph.scale(longest, x).kind == "sum" and graph.scale(2 * longest, x).kind == "multiply"
    total = graph.combine([(longest, x), (longest, x), (longest, ONE), (longest, ONE), (fmpq(1), x)])
    assert Balls({"x": F(3)}, 2 * FOLDED_BITS)(total).unique_fmpz() == 8 * longest + 3
    assert all(q.height_bits() <= FOLDED_BITS for cell in walk(total) if cell.kind == "sum" for q in cell.value)
    assert graph.power(ZERO, 2) is ZERO and graph.power(x, 0) is ONE and graph.power(ONE, 10**9) is ONE
    assert graph.power(x, -2) is graph.divide(ONE, graph.power(x, 2))
    assert (x.constant, graph.exp(x).constant, graph.add(x, ONE).constant) == (False, False, False)
    assert graph.exp(half).constant and graph.add(x) is x and graph.add() is ZERO


@pytest.mark.parametrize(
    ("left", "right", "same"),
    [
        ("a*(b + 1)", "a*(b + p)", "a*(1 - p)"),
        ("2*(b + 1)*a", "3*a*(b + p)", "a*(2 - b - 3*p)"),
        ("a*b", "p*c", "a*b - p*c"),
        ("a + b + p + c + 1", "a + b + p + c + 3", "-2"),
        ("a*b", "a*b", "0"),
        ("a*b", "0", "a*b"),
        ("a*b", "a/b", "a*b - a/b"),
        ("log(a) + log(b)", "log(p) + log(a)", "log(b) - log(p)"),
    ],
)
def test_a_difference_cancels_what_its_sides_share(read, left, right, same):
    for name in RANGES:
        read(name)
    difference, expected = read.rules.graph.difference(read(left), read(right)), read(same)
    assert difference is expected or (difference.small and difference.value == expected.value)


def test_a_walk_stops_at_known_cells(read):
    root, inner = read("exp(a*b) + p"), read("a*b")
    assert sorted(cell.kind for cell in walk(root, inner, known={inner})) == ["exp", "sum", "variable"]
    assert (repr(read("a")), repr(inner)) == ("<variable a>", f"<multiply {inner.serial}>")


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("log(a)/p + (1 - p)**c + n*log(0) + 1/(log(3) - 1)", []),
        ("1/c + 2/c", [("c", "!=")]),
        ("log(a - 1) + log(a - 1)", [("a - 1", ">")]),
        ("c*log(0)", [("c", "<")]),
        ("log(0)*w", [("w", ">")]),
        ("c/0", [("c", "<")]),
        ("log(0)/c", [("c", "<")]),
        ("w**a", [("w", ">")]),
        ("c**2 + c**0", []),
        ("c**-2", [("c**2", "!=")]),
        ("c**(log(8)/log(2))", [("c", "<")]),
        ("log(1/w)", [("w", "!="), ("1/w", ">")]),
        ("1/w + log(w)", [("w", "!="), ("w", ">")]),
        ("1/((c + 1)**2 - c**2 - 2*c - 1)", []),
    ],
)
def test_each_sign_that_is_read_at_the_sample_is_listed_once(read, text, conditions):
    read(text)
    listed = list(read.rules.conditions)
    assert sorted((c.cell.serial, c.relation) for c in listed) == sorted((read(t).serial, r) for t, r in conditions)
    assert all(condition.node is not None and condition.why for condition in listed)
    assert all(condition.cell.sign is None for condition in listed)


def test_a_factor_of_an_undefined_cell_is_listed_apart(read):
    assert read("a*(0/0)") is UNDEFINED and not read.rules.conditions_of_undefined
    assert read("(0/0)*c") is UNDEFINED and not read.rules.conditions
    (condition,) = read.rules.conditions_of_undefined
    assert (condition.cell, condition.relation, condition.node.operation) == (read("c"), "!=", "multiply")


def test_a_weight_may_touch_zero_and_a_total_may_not(read):
    w, a = read("w"), read("a")
    shares = read.rules.normalize([w, ZERO, a], "undefined")
    assert [(c.cell, c.relation) for c in read.rules.conditions] == [(w, ">="), (read("w + a"), ">")]
    assert shares == [read("w/(w + a)"), ZERO, read("a/(w + a)")]
    with pytest.raises(Meaningless):
        read.rules.normalize([read("c"), a], "undefined")


@pytest.mark.parametrize(
    ("weights", "signs"),
    [
        (["a", "b"], [-1, -1]),
        (["1", "2"], [-1, -1]),
        (["a", "0", "1"], [-1, -1]),
        (["a", "0"], [0]),
        (["a", "w"], [None] * 2),
    ],
)
def test_a_share_is_below_one_only_if_another_weight_is_surely_positive(read, weights, signs):
    shares = read.rules.normalize([read(text) for text in weights], "undefined")
    assert [read.rules.graph.log(share).sign for share in shares if share is not ZERO] == signs


EXTENDED = {"0": 0.0, "2": 2.0, "-3": -3.0, "c": -5 / 7, "w": 0.25, "1/0": INF, "-1/0": -INF, "0/0": NAN}
EXTENDED |= {"log(6) - log(2) - log(3)": 0.0}


def times(a, b):
    return 0.0 if a == 0 or b == 0 else a * b


def power(a, b):
    if math.isnan(a) or math.isnan(b):
        return NAN
    if a < 0 and b % 1 != 0:
        return None
    return INF if a == 0 and b < 0 else a**b


def double(cell):
    if not cell.finite:
        return {INFINITY: INF, MINUS_INFINITY: -INF, UNDEFINED: NAN}[cell]
    ball = Balls(POINT)(cell)
    assert ball.is_finite()
    return float(ball)


@pytest.mark.parametrize(
    ("rule", "compute"),
    [
        ("add", lambda a, b: a + b),
        ("subtract", lambda a, b: a - b),
        ("multiply", times),
        ("divide", lambda a, b: a / b if b else a * INF),
        ("power", power),
    ],
)
def test_each_rule_on_each_pair_of_special_values(read, rule, compute):
    for (left, a), (right, b) in product([(read(text), value) for text, value in EXTENDED.items()], repeat=2):
        if (expected := compute(a, b)) is None:
            with pytest.raises(Meaningless, match=r"power of a negative"):
                read.rules.power(left, right)
        else:
            assert double(getattr(read.rules, rule)(left, right)) == pytest.approx(expected, nan_ok=True), (a, b)


def test_a_dot_product_is_the_sum_of_its_products(read):
    values = [(read(text), value) for text, value in EXTENDED.items()]
    pairs = list(product(values, repeat=2))
    for first, second in [*product(pairs, pairs[::7]), *product(pairs[::5], pairs[::3])]:
        (a, x), (b, y), (c, z), (d, t) = *first, *second
        actual, expected = double(read.rules.dot([a, c], [b, d])), times(x, y) + times(z, t)
        assert actual == expected or abs(actual - expected) < 1e-12 or (actual != actual and expected != expected)


@pytest.mark.parametrize(
    ("weights", "scores", "expected"),
    [
        ("1, 2", "log(3), log(5)", [3 / 13, 10 / 13]),
        ("1, 0, 1", "-1/0, 0/0, c", [0, 0, 1]),
        ("0, 1, 3", "1/0, a, a", [0, 1 / 4, 3 / 4]),
        ("1, 1", "0/0, 1", [NAN, NAN]),
        ("0/0, 1", "-1/0, 1", [0, 1]),
        ("1, 1", "-1/0, -1/0", [0.5, 0.5]),
        (
            "1, 1, 1, 1, 1, 1, 1",
            "log(1), log(2), log(3), log(4), log(5), log(6), log(7)",
            [k / 28 for k in range(1, 8)],
        ),
    ],
)
def test_a_softmax_of_special_values(read, weights, scores, expected):
    shares = read.rules.softmax(*([read(text) for text in row.split(", ")] for row in (weights, scores)), "uniform")
    assert list(map(double, shares)) == pytest.approx(expected, nan_ok=True)


def test_a_softmax_takes_out_what_its_scores_share(read):
    for first, second in [("a + c", "b + c"), ("exp(3) + 1", "exp(3) + 2"), ("log(5)/3", "log(5)/3 + 1"), ("5", "6")]:
        shares = read.rules.softmax([ONE, ONE], [read(first), read(second)], "undefined")
        assert shares[0] is read(f"1/(1 + exp({second} - ({first})))")


def test_the_generic_point_lies_inside_each_range():
    ranges = [Interval(), Interval(F(3)), Interval(None, F(-3)), Interval(F(5), F(11, 2)), Interval(F(-9), F(-7))]
    named = dict(zip("vwxyz", ranges, strict=True))
    point = generic_point(named)
    assert all(point[name] in within and point[name].denominator > 1000 for name, within in named.items())
    assert len(set(generic_point(dict.fromkeys("vwxyz", Interval())).values())) == 5
    assert Rules(named, {"v": F(7)}).sample == point | {"v": 7}


@pytest.mark.parametrize(
    ("low", "high", "exponent", "least", "most"),
    [(-1, 3, 2, 0, 9), (-3, 1, 2, 0, 9), (-3, 1, 3, -27, 27), (-1, 2, 4, 0, 16), (0, 0, 3, 0, 0), (2, 2, 3, 8, 8)],
)
def test_a_power_of_a_ball_holds_each_power_and_little_more(low, high, exponent, least, most):
    ball = ball_power(arb(low).union(arb(high)), exponent)
    assert (float(ball.lower()), float(ball.upper())) == pytest.approx((least, most), abs=1e-5)
    assert ball.contains(least) and ball.contains(most)


def test_a_ball_has_a_sign_only_clear_of_zero():
    balls = [arb(0.5, 0.25), arb(-0.5, 0.25), arb(0), arb(1, 2), arb(0.25, 0.25), arb("nan")]
    assert list(map(ball_sign, balls)) == [1, -1, None, None, None, None]


def test_balls_tighten_with_precision_and_with_an_equal_form(read):
    lossy, plain = read("exp(a + 3000) + b - exp(a)*exp(3000)"), read("b")
    assert Balls({"b": arb(1, 0.5)})(plain).contains(1.4) and Balls(POINT)(plain).rel_accuracy_bits() in range(60, 66)
    refinement = Refinement(POINT)
    assert [ball.rel_accuracy_bits() // 128 for ball in refinement(read("1/3 + 1e-9"))][:3] in ([0, 3, 15], [1, 4, 16])
    refinement = Refinement(POINT)
    assert refinement.at(128)(lossy).contains(0)
    refinement.learn(lossy, plain)
    assert refinement.at(128)(lossy) > 0 and refinement.at(512)(lossy) > 0
    broken = read("b/(exp(a + 3000) + 1 - exp(a)*exp(3000))")
    refinement.learn(broken, plain)
    assert refinement.at(128)(broken) > 0


def test_a_weight_that_is_zero_in_disguise_is_no_error(read):
    hidden = read("log(6) - log(2) - log(3)")
    assert list(map(double, read.rules.normalize([hidden, read("a")], "undefined"))) == pytest.approx([0, 1])
    for empty, share in (("undefined", UNDEFINED), ("zero", ZERO)):
        assert read.rules.normalize([hidden, ZERO], empty) == [share, share]


@pytest.mark.parametrize("text", ["1/0", "0/0"])
def test_log_and_exp_keep_infinity_and_undefined(read, text):
    assert read(f"log({text})") is read(f"exp({text})") is read(text)


def test_the_entropy_cancels_between_two_expected_logs(read):
    graph = read.rules.graph
    first, second = (read.rules.normalize([read(x) for x in row], "undefined") for row in ("123", "127"))
    a, b = (graph.add(*map(graph.log, row[:2])) for row in (first, second))
    difference = graph.difference(a, b)
    assert double(difference) == pytest.approx(2 * math.log(10 / 6))
    assert {cell.operands[0].value for cell in difference.operands} == {6, 10}


def test_a_sign_is_not_guessed_past_the_budget(read):
    assert read.rules.constant_sign(read("(a + 1)**5000 + 1e-200 - (a + 1)**2500 * (1 + a)**2500 * exp(0)")) == 1


def test_a_power_of_a_ball_is_rounded_outward():
    assert ball_power(arb(0.25, 0.5), 2).contains(0.5625) and ball_power(arb(1, 0.125), 2) > 0.7
    with ctx.workprec(8):
        balls = [ball_power(arb(0, 3), exponent) for exponent in range(20, 60)]
    assert all(ball.contains(fmpz(3) ** exponent) for exponent, ball in enumerate(balls, 20))


def test_sums_inside_sums_are_opened_to_a_fixed_depth(read):
    assert read("exp(c + 2*(a + b + p + n + log(a)))") is read("a**2 * exp(c + 2*a + 2*b + 2*p + 2*n)")
    cell = read("a")
    for _ in range(6):
        cell = read.rules.graph.add(cell, *map(read, "bpcn"), read("w"))
    assert [len(terms_of(cell, depth=depth)) for depth in (0, 1, 2)] == [1, 6, 11] and len(terms_of(cell)) == 16


@pytest.mark.parametrize(
    ("first", "length", "shifted"),
    [
        ("log(a)", 7, True),
        ("log(2) + log(3) + log(5)", 7, True),
        ("log(2) + log(3)", 7, True),
        ("exp(2) + 1", 7, True),
        ("log(2)/3 + 1", 6, True),
        ("log(2)/3 + 1", 7, False),
        ("log(exp(1) + 1)/3", 2, False),
        ("5", 6, True),
        ("5", 7, False),
    ],
)
def test_a_softmax_is_shifted_unless_its_rows_would_then_share_less(read, first, length, shifted):
    shares = read.rules.softmax([ONE] * length, [read(f"{first} + {k}") for k in range(length)], "undefined")
    assert (shares[0].operands[0] is ONE) == shifted
    assert double(shares[0]) == pytest.approx(1 / sum(map(math.exp, range(length))))


def test_the_sign_of_a_constant_is_kept_once_it_is_found(read):
    constant, moving = read("log(3) - 1"), read("a - 1")
    assert [read.rules.constant_sign(cell) for cell in (constant, moving)] == [1, 1]
    assert (constant.sign, moving.sign) == (1, None)


@pytest.mark.parametrize("precision", [2, 5, 8, 20, 53])
def test_a_power_of_a_ball_around_zero_holds_the_powers_of_its_ends(precision):
    base = arb(0, 3)
    with ctx.workprec(precision):
        balls = {exponent: ball_power(base, exponent) for exponent in range(1, 80)}
    assert all(ball.contains(fmpz(end) ** exponent) for exponent, ball in balls.items() for end in (-3, 0, 3))


def test_a_finite_ball_is_tighter_than_any_that_is_not(read):
    balls = Balls({"a": arb("inf"), "b": arb(1, 0.5)})
    balls.tighten(read("a"), read("b"))
    assert balls(read("a")).is_finite()


def test_a_ball_is_worked_out_once(read):
    balls = Balls(POINT)
    inner = balls(read("log(a)"))
    balls(read("log(a) + b"))
    assert balls(read("log(a)")) is inner


def test_a_plain_sign_needs_no_ball(read):
    minute = read("exp(-exp(1e6))")
    assert ball_sign(Balls()(minute)) is None and read.rules.constant_sign(minute) == 1


def test_algebra_is_asked_for_a_sign_only_once_balls_have_failed(read, monkeypatch):
    monkeypatch.setattr(Rules, "simplify", lambda *_: pytest.fail("A normal form may take seconds."))
    assert read.rules.constant_sign(read("log(exp(200) + 1) - 200")) == 1


def test_a_sum_keeps_the_sign_that_its_parts_showed(read):
    # Opened up, 1 − p + a·b has terms of both signs and is not linear.
    assert read("(1 - p) + a*b").sign == 1 and read("(a*b + 1) - p").sign == 1


def test_a_share_stays_one_through_arithmetic_that_does_nothing(read):
    rules = read.rules
    share = rules.normalize([ONE, read("2")], "undefined")[0]
    same = [rules.multiply(share, ONE), rules.multiply(ONE, share), rules.divide(share, ONE), rules.total([share])]
    same += [rules.add(share, ZERO), rules.add(ZERO, share), rules.subtract(share, ZERO)]
    assert all(cell.share == share.share is not None for cell in same)
    assert rules.normalize([read("a")], "undefined")[0].share is None


def test_a_log_is_opened_only_to_cancel_against_another(read):
    graph = read.rules.graph
    log = graph.log(read.rules.normalize([read("2"), read("3")], "undefined")[0])
    assert graph.difference(log, ZERO) is log and graph.difference(log, log) is ZERO


@pytest.mark.parametrize("factor", ["a", "n", "1/0"])
def test_an_undefined_term_spares_a_dot_product_its_conditions(read, factor):
    left, right = [read("c"), UNDEFINED], [INFINITY, read(factor)]
    assert read.rules.dot(left, right) is read.rules.dot(right, left) is UNDEFINED
    assert not read.rules.conditions


def test_rows_of_unequal_lengths_are_not_cut_to_fit(read):
    with pytest.raises(ValueError, match="shorter"):
        read.rules.dot([ONE, ONE], [ONE])
    with pytest.raises(ValueError, match="shorter"):
        read.rules.softmax([ONE, ONE], [ZERO], "undefined")


def test_a_dot_product_makes_no_cell_for_a_product_with_a_number(read):
    a, b, two, three = map(read, "ab23")
    before = read("exp(a)").serial
    assert read.rules.dot([two, b], [a, three]).serial == before + 1


def test_a_condition_outside_any_table_has_no_node():
    rules = Rules({"c": Interval()})
    rules.log(rules.graph.variable("c"))
    Tables(rules).cell(MODEL.query("1").node)
    rules.log(rules.graph.add(rules.graph.variable("c"), ONE))
    assert [condition.node for condition in rules.conditions] == [None, None]


def test_the_log_of_one_is_the_number_zero(read):
    assert read.rules.log(ONE) is ZERO


def test_a_common_factor_is_found_on_either_side_of_a_product(read):
    b, p, factor, late = map(read, ("b", "p", "exp(c)", "exp(a)"))
    graph = read.rules.graph
    for x, y in ((b, p), (b, late), (late, p)):
        difference = graph.difference(graph.multiply(x, factor), graph.multiply(y, factor))
        assert difference is graph.multiply(factor, graph.subtract(x, y))


def test_a_sum_gains_a_sign_when_its_doubtful_term_cancels(read):
    assert read("(a*b + c) + (a - c)").sign == 1
    assert read("(b*p + a + c) - c").sign == 1


def test_a_short_sum_is_opened_and_a_long_one_is_shared(read):
    long = read("a + b + p + n + c")
    assert read("(a + b + p + n) - a") is read("b + p + n")
    assert long in read("((a + b + p + n + c) + w) + t").operands


def test_the_count_of_cells_rises_with_each_new_one(read):
    a, b = read("a"), read("b")
    before = cells_made()
    read.rules.multiply(read.rules.exp(a), b)
    assert cells_made() - before >= 2


def test_an_exponent_without_logs_keeps_its_long_sums_shared(read):
    exponent = read("((a + b + p + n + c) + w) + t")
    assert read.rules.exp(exponent).operands == (exponent,)


def test_a_graph_does_not_hold_on_to_numbers_that_fold():
    graph = Graph()
    assert graph.multiply(graph.number(6), graph.number(7)).value == 42 and not graph._cells


def test_multiples_of_one_cell_are_filed_apart(read):
    assert len({hash(read(f"{k}*a/7").value) for k in range(1, 7)}) == 6


def test_algebra_finds_a_zero_before_balls_grow_long(read):
    assert read.rules.constant_sign(read("log(6) - log(2) - log(3)")) == 0
    assert max(read.rules.balls._balls) <= 512
