"""The checker of signs: a true lemma gives the true signs, and no lemma gives a false one."""

import math
from contextlib import suppress
from fractions import Fraction as F
from itertools import combinations, product

import pytest

from edges.expressions import cell_of, facts_on
from gricean_oracle import rules
from gricean_oracle.balls import Balls
from gricean_oracle.cells import INFINITY, MINUS_INFINITY, ONE, UNDEFINED, ZERO, Graph
from gricean_oracle.prover.checker import calculus, coefficients
from gricean_oracle.prover.checker.effort import Effort, Exhausted
from gricean_oracle.prover.checker.facts import Facts, plus, times
from gricean_oracle.prover.checker.lemmas import Lemma, apply
from gricean_oracle.prover.checker.rejection import Rejected

SIGNS = {"-": -1, "0": 0, "+": 1}
LEAF = None


def written(signs):
    return "".join(mark for mark, sign in SIGNS.items() if sign in signs)


def lemma(cells, rule, text, *data):
    """In the data, text that starts with = is a cell, and a tuple is a lemma."""

    def read(thing):
        if isinstance(thing, tuple):
            return lemma(cells, *thing)
        if isinstance(thing, list):
            return list(map(read, thing))
        return cell_of(cells, thing[1:]) if isinstance(thing, str) and thing[0] == "=" else thing

    return Lemma(rule, cell_of(cells, text), read(list(data)))


def conclusion(box, *lemmas):
    facts = facts_on(box)
    for step in lemmas:
        apply(facts, last := lemma(facts.graph, *step))
    return written(facts.signs(last.cell))


def by_coefficients(text, *cuts, atoms="x"):
    return "coefficients", text, [[f"={name}", None, None] for name in atoms], list(cuts or [LEAF])


def test_signs_add_and_multiply_as_numbers_do():
    sets = [frozenset(chosen) for size in (1, 2, 3) for chosen in combinations((-1, 0, 1), size)]
    for a, b in product(sets, repeat=2):
        pairs = list(product(*([sign * size for sign in side for size in (1, 2)] for side in (a, b))))
        assert plus(a, b) == {(x + y > 0) - (x + y < 0) for x, y in pairs}
        assert times(a, b) == {(x * y > 0) - (x * y < 0) for x, y in pairs}


@pytest.mark.parametrize(
    ("box", "cases"),
    [
        ("x 0 -, y - 0, z -1/2 1/2", "x +; y -; z -0+; x*y -; x/y -; x - y +; y - 2*x -; x + y -0+; y**2 +; y**3 -"),
        ("x 0 -, y - 0, z -1/2 1/2", "z**2 0+; z**3 -0+; z**2 + x +; y - z**4 -; x*z**2 0+; log(x) -0+; z + x -0+"),
        ("x 1/2 1, y -1 -1/2, z - -", "x +; y -; z -0+; log(3) - 1 +; 1 - log(3) -; log(6) - log(2) - log(3) 0"),
        ("x - 1/2, y -1/2 -", "x -0+; y -0+; z -0+"),
    ],
)
def test_signs_that_follow_from_structure(box, cases):
    facts = facts_on(box)
    for text, expected in (case.rsplit(" ", 1) for case in cases.split("; ")):
        cell = cell_of(facts.graph, text)
        assert written(facts.signs(cell)) == expected, text
        assert facts.sign(cell) == SIGNS.get(expected), text


def test_what_is_learned_or_assumed_holds_for_multiples_and_for_nothing_else():
    facts = facts_on("x - -, y - -")
    x, y, both = (cell_of(facts.graph, text) for text in ("x", "y", "3*x*y"))
    facts.learn(cell_of(facts.graph, "-2*x"), frozenset((0, 1)))
    assert (written(facts.signs(x)), facts.recorded_sign(x), facts.recorded_sign(y)) == ("-0", None, None)
    facts.learn(x, frozenset((-1, 1)))
    assert (facts.sign(x), facts.recorded_sign(x), facts.recorded_sign(ONE)) == (-1, -1, 1)
    assert [written(facts.signs(both, given)) for given in (None, {y: -1}, {y: 0}, {both: 0})] == ["-0+", "+", "0", "0"]


@pytest.mark.parametrize(
    ("box", "lemmas", "expected"),
    [
        ("x - -", [("rewrite", "x*x - 2*x + 1", "=(x - 1)**2")], "0+"),
        ("x - -", [("rewrite", "-3*(x*x - 2*x + 2)", "=-3*(x - 1)**2 - 3")], "-"),
        ("x 0 -", [("rewrite", "x*x - 2*x + 1", "=(x - 1)**2"), ("rewrite", "(x - 1)**2", "=x*x - 2*x + 1")], "0+"),
        ("x 0 -", [("logs", "exp(2*x) - exp(x)", "=exp(2*x)", "=exp(x)")], "+"),
        ("x 0 -", [("logs", "exp(x) - exp(2*x)", "=exp(x)", "=exp(2*x)")], "-"),
        ("x 0 -", [("exp", "log(x + 1)")], "+"),
        ("x 0 -", [("exp", "log(x)")], "-0+"),
        ("x 1 -", [by_coefficients("x - 1")], "+"),
        ("x - 1", [by_coefficients("x - 1")], "-"),
        ("x - 0", [by_coefficients("x**3 + x")], "-"),
        ("x 2 5", [by_coefficients("(x - 2)*(x - 5)")], "-"),
        ("x -1 1, y 2 -", [by_coefficients("x*y + y*y - 2", atoms="xy")], "+"),
        ("x - -, y 1 2", [by_coefficients("y*y - 4", atoms="xy")], "-"),
        ("x - -", [by_coefficients("(x + 1)*(x - 1) - x*x + 1")], "0"),
        ("x - -", [by_coefficients("x*x - 2*x + 1", [0, F(1)], LEAF, LEAF, LEAF)], "0+"),
        ("x 0 4", [by_coefficients("x - 1", [0, F(1)], LEAF, LEAF, LEAF)], "-0+"),
        ("x 0 4", [by_coefficients("x*x - 2*x + 1", [0, F(2)], LEAF, [0, F(1)], *[LEAF] * 4)], "0+"),
        ("x 1 2, y - -, z 1 2", [by_coefficients("y*y*x + z - 1", [1, F(0)], LEAF, LEAF, LEAF, atoms="xyz")], "+"),
        ("x 0 -", [("exp", "log(x + 1)"), ("coefficients", "log(x + 1)**3", [["=log(x + 1)", 0, None]], [LEAF])], "+"),
        ("x - -", [("coefficients", "log(2)*log(2) - 1/4", [["=log(2)", F(1, 2), F(1)]], [LEAF])], "+"),
        (
            "x 0 3",
            [("boxes", "exp(x) - x", 64, [["x", F(1)], LEAF, ["x", F(2)], LEAF, ["x", F(5, 2)], LEAF, LEAF])],
            "+",
        ),
        ("x 2 -", [("boxes", "1 - x", 2, [LEAF]), ("boxes", "1 - x", 16384, [LEAF])], "-"),
        (
            "x 0 -, y 0 -",
            [by_coefficients("x*y + x", atoms="xy"), ("boxes", "1/(x*y + x) + 1 - 1/(x + 2)", 64, [LEAF])],
            "+",
        ),
        ("x 0 -", [("monotone", "exp(x) - 1", "x", -1), ("monotone", "exp(x) - 1 - x", "x", -1)], "+"),
        ("x - 0", [("monotone", "exp(x) - 1", "x", 1)], "-"),
        ("x - 0", [("monotone", "exp(x) - 1", "x", -1)], "-0+"),
        ("x 0 -", [("monotone", "exp(x) - 2", "x", -1)], "-0+"),
        ("x 0 -", [("monotone", "1/(x + 1) - 1", "x", -1)], "-"),
        ("x 0 -", [("monotone", "log(1 + 1/x)", "x", 1)], "+"),
        ("x 0 -", [("monotone", "log(1 + exp(-x))", "x", 1)], "+"),
        ("x 0 -", [("monotone", "1/(1 + exp(x)) - 1/4", "x", 1)], "-0+"),
        ("x 0.693147180559945309417232122 1", [("boxes", "x - log(2)", 128, [LEAF])], "+"),
        ("x 0 -", [by_coefficients("x**5000 + x")], "+"),
        (
            "x 2 3",
            [
                by_coefficients("x - 1"),
                by_coefficients("x*x - x"),
                ("rewrite", "log(x*x - x) - log(x - 1) - log(x)", "=0"),
            ],
            "0",
        ),
        ("x 0 -", [("rewrite", "exp(x*log(6)) - exp(x*log(2))*exp(x*log(3))", "=0")], "0"),
        ("x 0 -", [("rewrite", "(x*x - 2*x + 1)*exp(x*log(6))", "=(x - 1)**2*exp(x*log(6))")], "0+"),
        ("x - -", [("rewrite", "x*x - 2*x + 1", "=(x - 1)**2"), ("rewrite", "x*x - 2*x + 1", "=x*x - 2*x + 1")], "0+"),
        ("x - -", [("monotone", "log(1 + exp(x))", "x", -1)], "+"),
        (
            "x 0 1",
            [("split", "x - 1/2", "x", F(1, 2), [by_coefficients("x - 1/2")], [], [by_coefficients("x - 1/2")])],
            "-0+",
        ),
        ("x - -", [("split", "x*(x + x**3)", "x", F(0), [], [], [])], "0+"),
        ("x - -", [("split", "x*(x - 1)", "x", F(0), [], [], [])], "-0+"),
        ("x - -", [("split", "x*(x + 1)", "x", F(0), [], [], [])], "-0+"),
        (
            "x - -, y 1 2",
            [("split", "x*(x + x**3) + y*y - 1", "x", F(0), *[[by_coefficients("y*y - 1", atoms="y")]] * 3)],
            "-0+",
        ),
        (
            "x - -, y 1 2",
            [by_coefficients("y - 1", atoms="y"), ("split", "x*(x + x**3)/(y - 1)", "x", F(0), [], [], [])],
            "0+",
        ),
        (
            "x - -, y 1 2",
            [("split", "(x*(x + x**3) + 1)*(y - 1)", "x", F(0), *[[by_coefficients("y - 1", atoms="y")]] * 3)],
            "+",
        ),
    ],
)
def test_a_true_lemma_gives_the_true_signs(box, lemmas, expected):
    assert conclusion(box, *lemmas) == expected


@pytest.mark.parametrize(
    ("box", "step", "reason"),
    [
        ("x 0 -", ("trust", "x - 1"), "rule is unknown"),
        ("x 0 -", ("exp", "x - y"), "not free"),
        ("x -1 -", ("exp", "1/x"), "divisor may vanish"),
        ("x - -", ("exp", "1/x**2"), "divisor may vanish"),
        ("x - -", ("exp", "log(x**2)"), "may not be positive"),
        ("x - 0", ("exp", "log(x)"), "may not be positive"),
        ("x 0 -", ("exp", "x/(log(6) - log(2) - log(3))"), "divisor may vanish"),
        ("x - -", ("rewrite", "x*x - 2*x + 0.99", "=(x - 1)**2"), "should be equal"),
        ("x - -", ("rewrite", "x + 1", "=(x*x - 1)/(x - 1)"), "divisor may vanish"),
        ("x 0 -", ("rewrite", "(x + 1)**5000 - 3", "=(x + 2)**5000"), "should be equal"),
        ("x 0 -", ("logs", "exp(x) - 2", "=exp(x)", "=1"), "should be equal"),
        ("x - -", ("logs", "x - 1", "=x", "=1"), "logs are taken"),
        ("x - 0", ("logs", "1 - x", "=1", "=x"), "logs are taken"),
        ("x - -", ("logs", "exp(x) - 1", "=exp(x) + exp(1/x)", "=1 + exp(1/x)"), "divisor may vanish"),
        ("x - -", ("logs", "0", "=exp(1/x)", "=exp(1/x)"), "divisor may vanish"),
        ("x 0.99 -", by_coefficients("x - 1"), "not shown"),
        ("x - 1.01", by_coefficients("x - 1"), "not shown"),
        ("x - -", by_coefficients("x + 1"), "not shown"),
        ("x - -", by_coefficients("x - 1"), "not shown"),
        ("x 0.693147180559945309417232122 1", ("boxes", "x - log(2)", 64, [LEAF]), "not shown"),
        ("x 0 -", by_coefficients("x - 1"), "not shown"),
        ("x 1.99 5", by_coefficients("(x - 2)*(x - 5)"), "not shown"),
        ("x 2 5.01", by_coefficients("(x - 2)*(x - 5)"), "not shown"),
        ("x 0 1", by_coefficients("x*x - x + 0.24"), "not shown"),
        ("x 0 -, y -2 1", by_coefficients("x + y + 1", atoms="xy"), "not shown"),
        ("x 0 -", ("coefficients", "x - 1", [["=x", F(1), None]], [LEAF]), "not shown"),
        ("x - -", ("coefficients", "exp(x) - 1", [["=exp(x)", F(1), None]], [LEAF]), "bound on a term"),
        ("x - -", ("coefficients", "exp(x) - 1", [["=exp(x)", F(0), F(1)]], [LEAF]), "bound on a term"),
        ("x - -", ("coefficients", "x**2", [["=x**2", F(0), None]], [LEAF]), "bound on a term"),
        ("x - -", ("coefficients", "x*x", [["=x", None, None], ["=1/x", None, None]], [LEAF]), "divisor may vanish"),
        ("x 0 -", by_coefficients("exp(x) - x"), "not a short polynomial"),
        ("x 0 -", by_coefficients("(x + 1)**2"), "not a short polynomial"),
        ("x 0 -", by_coefficients("x**5001"), "degree is too high"),
        ("x 0 4", ("coefficients", "x - 1", [["=x", None, None]], []), "do not cover"),
        ("x 0 4", by_coefficients("x - 1", [0, F(2)], LEAF), "do not cover"),
        ("x 0 4", by_coefficients("x - 1", [0, F(4)], LEAF, LEAF, LEAF), "outside it"),
        ("x 0 4", by_coefficients("x - 1", [0, F(-1)], LEAF, LEAF, LEAF), "outside it"),
        ("x 0 4", by_coefficients("x - 1", [-1, F(1)], LEAF, LEAF, LEAF), "names no term"),
        ("x 0 4", by_coefficients("x - 1", [1, F(1)], LEAF, LEAF, LEAF), "names no term"),
        ("x 0 4", ("boxes", "x - 1", 64, [LEAF]), "not shown"),
        ("x 0 4", ("boxes", "x - 1", 64, [["x", F(1)], LEAF, LEAF]), "not shown"),
        ("x 0 4", ("boxes", "x - 1", 64, [["x", F(1, 2)], LEAF]), "do not cover"),
        ("x 0 4", ("boxes", "x - 5", 1, [LEAF]), "precision"),
        ("x 0 4", ("boxes", "x - 5", 16385, [LEAF]), "precision"),
        ("x 0 4", ("monotone", "x - 1", "x", 0), "two ends"),
        ("x 0 4", ("monotone", "x - 1", "x", 2), "two ends"),
        ("x 0 -", ("monotone", "x - 1", "x", 1), "not finite"),
        ("x 0 4", ("split", "x - 1", "x", F(5), [], [], []), "outside it"),
        ("x 0 4", ("split", "x - 1", "x", F(2), [], [("exp", "x")], []), "not free"),
    ],
)
def test_a_false_step_is_rejected(box, step, reason):
    with pytest.raises(Rejected, match=reason):
        conclusion(box, step)


def test_a_split_needs_lemmas_for_all_three_parts():
    with pytest.raises(ValueError, match="zip"):
        conclusion("x - -", ("split", "x", "x", F(0), []))


def test_what_holds_on_one_part_is_not_believed_of_the_whole():
    facts = facts_on("x 0 4")
    apply(facts, lemma(facts.graph, "split", "x", "x", F(1), [], [], [by_coefficients("x - 1"), ("exp", "log(x - 1)")]))
    assert facts.sign(cell_of(facts.graph, "x - 1")) is None
    with pytest.raises(Rejected):
        facts.require_defined(cell_of(facts.graph, "log(x - 1)"))


@pytest.mark.parametrize(
    "text",
    ["3*x - y", "x*exp(x*y)", "(x + y)/(x*x + 1)", "y/x", "x/y", "(2*x + y)**3", "log(x*x + y)", "exp(y) + log(2)"],
)
def test_a_derivative_matches_a_difference(text):
    cells = Graph()
    slope = Balls({"x": F(3, 4), "y": F(2)})(calculus.derivative(cells, cell_of(cells, text), "x"))
    above, below = (eval(text, {"exp": math.exp, "log": math.log, "x": 0.75 + h, "y": 2}) for h in (1e-6, -1e-6))
    assert float(slope) == pytest.approx((above - below) / 2e-6, abs=1e-7)


LIMITS = {
    (
        "x 0 -",
        INFINITY,
    ): "x inf; -2*x + y -inf; x*x + x inf; x*y inf; x*(-y - 1) -inf; y/x 0; x/y inf; x/(-y - 1) -inf; "
    "(1 - x)**3 -inf; (1 - x)**2 inf; exp(-x) 0; exp(x) inf; log(x) inf; (1 - x)*(2 - x) inf; y + 1/x y; y*z y*z; "
    "x*x - x ?; x*z ?; x/(x + 1) ?; x*exp(-x) ?; x/(z*z + 1/x) ?; (1 - x)/exp(-x) -inf; log(exp(-x) + z*z) ?",
    ("x 0 -", ZERO): "1/x inf; -y/x -inf; (y - x)/(-x - x*x) -inf; z/x ?; x/(x + x*x) ?; log(x) -inf; x*log(x) ?; "
    "log(x + y) log(y); (x + 1)/(x + y) 1/y; 1/(x + z*z) ?; exp(x*y) 1; (x + y)**2 y**2; log(x)/(x - y - 1 - 2*x) inf",
    ("x - 0", MINUS_INFINITY): "x -inf; x + y -inf; y - x inf; x*x - x inf; x*x + x ?; exp(x) 0; x*x inf; 1/x 0",
}


@pytest.mark.parametrize(
    ("box", "end", "case"), [(*key, case) for key, cases in LIMITS.items() for case in cases.split("; ")], ids=str
)
def test_a_limit_is_found_or_rejected(box, end, case):
    facts, (text, expected) = facts_on(f"{box}, y 0 -, z - -"), case.rsplit(" ", 1)
    root = cell_of(facts.graph, text)
    if expected == "?":
        with pytest.raises(Rejected):
            calculus.limit(facts.graph, root, "x", end, facts.sign)
    else:
        wanted = {"inf": INFINITY, "-inf": MINUS_INFINITY}.get(expected) or cell_of(facts.graph, expected)
        assert calculus.limit(facts.graph, root, "x", end, facts.sign) is wanted


def test_substitution_refuses_what_has_no_meaning():
    cells = Graph()
    root = cell_of(cells, "exp(x)/y + log(z)**2*x")
    assert calculus.names_in(root) == ["x", "y", "z"]
    assert calculus.substitute(cells, root, {"x": ZERO}) is cell_of(cells, "1/y")
    for values in ({"y": ZERO}, {"z": ZERO}, {"z": cells.number(-1)}):
        with pytest.raises(Rejected):
            calculus.substitute(cells, root, values)
    with pytest.raises(Rejected, match="not finite"):
        facts_on("x 0 1").require_defined(UNDEFINED)


def test_a_polynomial_too_large_to_expand_is_rejected(monkeypatch):
    cells = Graph()
    atoms, root = [cells.variable(name) for name in "xy"], cell_of(cells, "(x*y + 1)*(x + y + 2)")
    monkeypatch.setattr(coefficients, "MOST_TERMS", 6)
    assert coefficients.as_polynomial(root, atoms)(2, 3) == 49
    monkeypatch.setattr(coefficients, "MOST_TERMS", 5)
    with pytest.raises(Rejected):
        coefficients.as_polynomial(root, atoms)


def test_work_stops_when_steps_or_time_run_out():
    effort = Effort(5)
    effort.spend(2)
    effort.spend(3)
    for spent in (effort, Effort(5, deadline=-math.inf)):
        with pytest.raises(Exhausted):
            spent.spend(0.5)
    facts = facts_on("x 0 1")
    facts.effort.steps = 2000
    with pytest.raises(Exhausted):
        apply(facts, lemma(facts.graph, "boxes", "x + 1", 64, [*(["x", F(1, k)] for k in range(2, 99)), *[LEAF] * 98]))


def test_a_weak_sign_and_structure_together_may_give_a_strict_one():
    facts = facts_on("x - -")
    facts.learn(square := cell_of(facts.graph, "x**2"), frozenset((-1, 1)))
    assert facts.sign(square) == 1


def test_a_constant_too_close_to_zero_has_no_sign(monkeypatch):
    monkeypatch.setattr(rules, "PRECISIONS", (64, 128))
    facts = facts_on("x - -")
    assert facts.sign(cell_of(facts.graph, "exp(exp(-200)) - 1")) is None
    assert facts.effort.steps < 1e9


@pytest.mark.parametrize(
    ("cheap", "costly"),
    [
        (("exp", "x"), ("boxes", "x + 1", 64, [LEAF])),
        (("boxes", "x + 1", 64, [LEAF]), ("boxes", "x + 1", 4096, [LEAF])),
        (by_coefficients("x**7 + 1"), by_coefficients("x**7*x + x**7 + 1")),
        (("exp", "x"), ("rewrite", "x + 1", "=x + 2")),
        (("exp", "x"), ("rewrite", "x*(x + 1)", "=x*x + x")),
        (("exp", "exp(x) - 2"), ("growth", "exp(x) - 2", "x", F(2))),
        (
            ("rewrite", "(x + 1)**2", "=(1 + x)*(2 + x) - x - 1"),
            ("rewrite", "(x + 1)**90", "=(x + 1)**89*x + (x + 1)**89"),
        ),
        (("rewrite", "x + 1", "=x + 2"), ("rewrite", "(x + 1)**5000", "=x")),
    ],
)
def test_each_step_is_paid_for_and_a_harder_one_costs_more(cheap, costly):
    left = []
    for step in (cheap, costly):
        facts = facts_on("x 1 2")
        with suppress(Rejected):
            apply(facts, lemma(facts.graph, *step))
        left.append(facts.effort.steps)
    assert 1e9 > left[0] > left[1]


def test_no_fact_is_taken_from_a_cell_that_may_be_undefined():
    facts = facts_on("x - -")
    x, like = (cell_of(facts.graph, text) for text in ("x", "x*x/x"))
    for step in (facts.link, facts.require_equal):
        with pytest.raises(Rejected, match="divisor may vanish"):
            step(x, like)


def test_a_cell_is_shown_to_be_defined_once_and_for_the_parts_of_its_box(monkeypatch):
    facts = facts_on("x 0 2")
    facts.require_defined(cell := cell_of(facts.graph, "1/x"))
    (below, _), _, (above, _) = facts.parts(cell, "x", F(1))
    monkeypatch.setattr(Facts, "signs", pytest.fail)
    for part in (facts, below, above):
        part.require_defined(cell)


def test_a_cell_made_anew_in_its_own_graph_is_the_same_cell():
    cells = Graph()
    for text in ("3*(x + y)", "exp(-(x + 2*y))/(2*x + 1)"):
        assert calculus.substitute(cells, cell_of(cells, text), {}) is cell_of(cells, text)


def test_a_block_gives_up_at_its_share_of_the_steps_and_the_work_goes_on():
    effort, spent = Effort(100), []

    def exhaust():
        while True:
            effort.spend(1)
            spent.append(effort.steps)

    with effort.at_most(1 / 2):
        with effort.at_most(1 / 5):
            exhaust()
        assert spent[-1] == 90
        exhaust()
    assert spent[-1] == 50
    with effort.at_most(1 / 2):
        effort.spend(49)
    assert effort.steps == 0


@pytest.mark.parametrize(("steps", "deadline"), [(101, math.inf), (1, -math.inf)])
def test_a_block_does_not_hide_the_end_of_the_whole_budget(steps, deadline):
    effort = Effort(100, deadline)
    with pytest.raises(Exhausted), effort.at_most(1 / 2):
        effort.spend(steps)


def test_an_identity_too_large_for_the_fine_normal_form_is_found_by_the_coarse_one():
    facts, primes = facts_on("x - -"), [p for p in range(2, 350) if all(p % k for k in range(2, p))]
    # The coarse basis has two generators for this, and the fine one would need more than 128.
    graph = facts.graph
    logs = graph.add(*(graph.log(graph.number(p)) for p in primes))
    power = graph.exp(graph.multiply(cell_of(graph, "x + x*x"), logs))
    facts.require_equal(graph.multiply(power, graph.add(power, ONE)), graph.add(graph.power(power, 2), power))


def test_normal_forms_are_limited_in_size():
    with pytest.raises(Rejected, match="should be equal"):
        conclusion(
            "x - -, y - -, z - -",
            ("rewrite", "(x + y + z + 1)**26", "=(x + y + z + 1)**25*(2*x + y + z + 1) - x*(x + y + z + 1)**25"),
        )


def test_the_fine_normal_form_finds_an_identity_that_the_coarse_one_misses():
    assert conclusion("x - -", ("rewrite", "exp(x*log(6))/exp(x*log(2)) - exp(x*log(3))", "=0")) == "0"


def test_the_parts_of_a_box_know_what_was_learned_of_the_whole():
    facts = facts_on("x 1 3")
    apply(facts, step := lemma(facts.graph, *by_coefficients("x - 1")))
    assert [part.sign(cell) for part, cell in facts.parts(step.cell, "x", F(2))] == [1, 1, 1]


def test_long_numbers_and_forms_that_are_given_up_are_paid_for():
    def cost(a, b):
        facts = facts_on("x - -")
        with suppress(Rejected):
            facts.require_equal(cell_of(facts.graph, a), cell_of(facts.graph, b))
        return 1e9 - facts.effort.steps

    assert cost("x*(x + 3)", "x*x + 3*x") < cost("x*(x + 3**2000)", "x*x + 3**2000*x")
    assert cost("x**1000000", "0") > 10_000  # refused before any arithmetic


def test_no_sign_is_worked_out_that_cannot_change_the_answer(monkeypatch):
    facts = facts_on("x - -")
    x, hard = (cell_of(facts.graph, text) for text in ("x", "log(3) - 1"))
    monkeypatch.setattr(rules.Rules, "constant_sign", lambda *_: pytest.fail("A constant's sign may take seconds."))
    facts.learn(known := facts.graph.multiply(facts.graph.exp(x), hard), frozenset((1,)))
    assert facts.sign(known) == 1
    assert written(facts.signs(facts.graph.add(x, facts.graph.multiply(x, hard)))) == "-0+"
