"""Proofs written by hand. Each false claim comes with the most convincing proof that could be offered for it."""

import json
import math
from dataclasses import replace
from fractions import Fraction as F
from itertools import product

import pytest

from edges.checker.claims import claim_of, piece_of
from edges.expressions import cell_of
from gricean_oracle.balls import Balls
from gricean_oracle.cells import INFINITY, UNDEFINED, walk
from gricean_oracle.prover.checker import certificates, pieces, statements
from gricean_oracle.prover.checker.certificates import Tree
from gricean_oracle.prover.checker.effort import Effort, Exhausted
from gricean_oracle.prover.checker.lemmas import Lemma, apply
from gricean_oracle.prover.checker.rejection import Rejected
from gricean_oracle.rules import Condition
from gricean_spec.errors import BadInput, TooLarge
from gricean_spec.intervals import Interval
from gricean_spec.questions import comparisons


def positive(text):
    return "coefficients", text, [[f"={name}", None, None] for name in "xy" if name in text], [None]


def split(at, below=(), on=(), above=(), lemmas=(), name="x"):
    return {"name": name, "at": at, "parts": (below, on, above), "lemmas": lemmas}


def tree(piece, plan):
    """A plan is a list of lemmas, or a split."""

    def read(thing):
        if isinstance(thing, tuple):
            return Lemma(thing[0], cell_of(piece.graph, thing[1]), list(map(read, thing[2:])))
        if isinstance(thing, list):
            return list(map(read, thing))
        return cell_of(piece.graph, thing[1:]) if isinstance(thing, str) and thing[0] == "=" else thing

    if not isinstance(plan, dict):
        return Tree(piece, read(list(plan)))
    lemmas, at = read(list(plan["lemmas"])), cell_of(piece.graph, plan["at"])
    for lemma in lemmas:
        apply(piece.facts, lemma)
    return Tree(piece, lemmas, (plan["name"], at), list(map(tree, piece.split(plan["name"], at), plan["parts"])))


def proof_of(text, *plans):
    faces = list(pieces.faces(claim_of(text), Effort(1e9)))
    plans = [*plans, *[()] * (len(faces) - len(plans))]
    return json.loads(json.dumps([certificates.write(tree(*pair)) for pair in zip(faces, plans, strict=True)]))


def check(text, proof, steps=1e9):
    certificates.check(claim_of(text), proof, Effort(steps))


TRUE = [
    ("x*x >= 0",),
    ("x >= 0 | [0, 1]",),
    ("x <= 1 | (0, 1]",),
    ("x > 0 | (0, 1]",),
    ("x < 1 | [0, 1)",),
    ("0 < y < 1 and x*y >= 0 | [0, 1]",),
    ("x > 0 or x <= 0",),
    ("x*y > 0 iff x > 0",),
    ("x > 0 implies x**3/y > 0",),
    ("not (x > 0 and -2*x > 0)",),
    ("x*y != 0 | (-inf, inf) | x != 0",),
    ("x*x > 1 | (-inf, inf) | x > 1", split("1", above=[positive("x*x - 1")])),
    ("x*x > 1 iff x > 1 | (0, inf)", [("rewrite", "x*x - 1", "=(x - 1)*(x + 1)")]),
    ("1/x > 0 | (-inf, inf) | x >= 0", split("0")),
    ("log(x) < 1 | (-inf, 1) | x > 0", split("0", above=[("boxes", "log(x) - 1", 64, [None])])),
    ("x*x < 4 | (-2, 2)", [positive("x*x - 4")]),
    ("x**3 > x | (1, 3)", split("2", [positive("x**3 - x")], [], [positive("x**3 - x")])),
    ("x > 0 | (-inf, inf) | x > y", split("y")),
    ("x < 1 | (-inf, inf) | x < y", split("y")),
    ("x < 1 | (0, 2) | x <= y", split("y", [positive("y - x*y - 1")], [], [("rewrite", "x*(2 - y)", "=x*(2 - y)")])),
    ("x > 0 | (-inf, inf) | x >= log(2)", split("log(2)")),
    ("gaps <= 3/4 + x*x",),
    ("grid > i + j and grid(i=0) < grid(i=1)",),
    ("L < 1 and L <= L and -L > -1 and L(i=0) < -L(i=0) and L(i=0) < x",),
    ("U > 0 | (0, inf)",),
    ("U(i=1) == x",),
    ("L == L and -L == -L and grid > i and grid > j",),
    ("exp(log(x*x - 1)) > 0 | (3/2, 2)", [positive("x*x - 1")]),
    ("x*x - 2*x + 1 >= 0", [("coefficients", "x*x - 2*x + 1", [["=x", None, None]], [[0, F(1)], None, None, None])]),
    ("x*x - 2*x + 2 > 0", [("rewrite", "x*x - 2*x + 2", "=(x - 1)**2 + 1")]),
    ("2*P(i=0) + y*0 > 3*P(i=1) | (3/2, inf)",),
    ("x > 0 | (-inf, inf) | x*x/x > 0", split("0")),
]


@pytest.mark.parametrize("case", TRUE, ids=lambda case: case[0])
def test_a_true_claim_with_its_proof_is_accepted(case):
    check(case[0], proof := proof_of(*case))
    if case[1:]:
        with pytest.raises(Rejected):
            check(case[0], [{"expressions": [], "lemmas": [], "reads_claim": True}] * len(proof))


FOLLOW, SUPPORT = "does not follow", "may change its support"
EMPTY, VACUOUS = "range is empty", "no defined cell"
FALSE = [
    (FOLLOW, "x*x > 0"),
    (FOLLOW, "x*x == 0"),
    (FOLLOW, "x*x != 0"),
    (FOLLOW, "x > 0 | [0, 1]"),
    (FOLLOW, "x < 1 | [0, 1]"),
    (FOLLOW, "x > 0 or x < 0"),
    (FOLLOW, "x >= 0 iff x*y > 0"),
    (FOLLOW, "x >= 0 implies x > 0"),
    (FOLLOW, "y > 0 and x > 0"),
    (FOLLOW, "not (y > 0 and x*x >= 0)"),
    (FOLLOW, "x > 0 | (-inf, inf) | x >= 0"),
    (FOLLOW, "x > 0 | (-inf, inf) | x >= 0", split("0")),
    (FOLLOW, "x > 0 | (-inf, inf) | x > 0 or y > 1/2"),
    (FOLLOW, "x != 1", split("1")),
    (FOLLOW, "x <= 1", split("1")),
    (FOLLOW, "x >= 1", split("1")),
    (FOLLOW, "x != y", split("y")),
    (FOLLOW, "x <= y", split("y")),
    (FOLLOW, "x >= y", split("y")),
    (FOLLOW, "x < y + 1 | (-inf, inf) | x > y", split("y")),
    (FOLLOW, "x < 1.9 | (0, 2) | x > y", split("y")),
    (FOLLOW, "grid < 6"),
    (FOLLOW, "gaps > 0"),
    (FOLLOW, "gaps >= 0 and i < 1"),
    (FOLLOW, "L(i=0) < L(i=0)"),
    (FOLLOW, "L(i=0) > L(i=0)"),
    (EMPTY, "x < 0 | (-inf, inf) | x > 0 and x < 0"),
    (FOLLOW, "L < L"),
    (FOLLOW, "L > -1"),
    (FOLLOW, "-L < 1"),
    (FOLLOW, "L(i=0) >= -L(i=0)"),
    (FOLLOW, "2*P(i=0) + y*0 > 3*P(i=1) | (1.4, inf)"),
    (SUPPORT, "x/x == 1"),
    (SUPPORT, "exp(log(x)) == x | (-1/100, inf)"),
    (SUPPORT, "U < x + 1"),
    (SUPPORT, "x > 0 | (-inf, inf) | 1/x > 0"),
    (SUPPORT, "x > 0 | (-inf, inf) | x/x < 0 or x > 0"),
    (SUPPORT, "x != 0 | (-inf, inf) | x*(0/0) == 0"),
    (SUPPORT, "P(i=0) + P(i=1) == 1 + 0*y | (-1/2, 1)"),
    ("undefined in places", "x/x == 1", split("0")),
    ("undefined in places", "x/x == 1 | [0, 1]"),
    (VACUOUS, "gaps(j |i=1) > 0"),
    (VACUOUS, "y > 0 and gaps(j |i=1) > 0"),
    (EMPTY, "x < 0 | (0, 1) | x > 1"),
    (EMPTY, "x < 0 | (0, 1) | 0/0 > 1"),
    ("log of a negative", "log(x - 2) < 0 | (0, 1)"),
]


@pytest.mark.parametrize("case", FALSE, ids=lambda case: case[1])
def test_a_false_claim_is_rejected(case):
    with pytest.raises(BadInput if case[0] in (EMPTY, VACUOUS) else Rejected, match=case[0]):
        check(case[1], proof_of(*case[1:]))


def test_truth_is_decided_only_if_every_possible_sign_agrees():
    sets = [frozenset(signs) for signs in ([1], [0], [-1], [0, 1], [-1, 0, 1])]
    for text, python in [
        ("x > 0 and y <= 0", "x > 0 and y <= 0"),
        ("x >= 0 or y < 0", "x >= 0 or y < 0"),
        ("x == 0 implies y != 0", "x != 0 or y != 0"),
        ("not x > 0 iff y > 0", "(x <= 0) == (y > 0)"),
    ]:
        formula = claim_of(text).formula
        for xs, ys in product(sets, repeat=2):
            outcomes = {eval(python, {"x": x, "y": y}) for x in xs for y in ys}
            found = statements.truth(formula, dict(zip(comparisons(formula), (xs, ys), strict=True)))
            assert found is (outcomes.pop() if len(outcomes) == 1 else None)


X, ONE = ["variable", "x"], ["number", "1"]
PLAIN = {"expressions": [], "lemmas": [], "reads_claim": True}


def node(*expressions, **rest):
    return [{**PLAIN, "expressions": list(expressions), **rest}]


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        ([], "malformed"),
        ([PLAIN] * 2, "malformed"),
        (7, "malformed"),
        ([{}], "malformed"),
        (node(["number", 1]), "not a fraction"),
        (node(["number", "1/0"]), "not a fraction"),
        (node(["number", "1e9"]), "not a fraction"),
        (node(["variable", "y"]), "not free"),
        (node(X, ["exp", None, 1]), "missing"),
        (node(X, ["exp", None, -1]), "missing"),
        (node(X, ["exp", None, False]), "missing"),
        (node(["goal", 1]), "missing"),
        (node(X, ["power", 1, 0]), "power is out of range"),
        (node(X, ["power", 100_001, 0]), "power is out of range"),
        (node(X, ["power", 2.5, 0]), "power is out of range"),
        (node(X, ["sum", ["1", "2"], 0]), "malformed"),
        (node(X, ["sine", None, 0]), "no meaning"),
        (node(X, ["number", "0"], ["divide", None, 0, 1]), "no meaning"),
        (node(X, lemmas=[{"rule": "boxes", "of": 0, "with": [64.0, [None]]}]), "no known kind"),
        (node(X, lemmas=[{"rule": "monotone", "of": 0, "with": ["x", True]}]), "no known kind"),
        (node(ONE, split=["x", {"expression": 0}], parts=[PLAIN] * 2), "malformed"),
        (node(["number", "2"], split=["x", {"expression": 0}], parts=[PLAIN] * 3), "outside it"),
        (node(X, split=["x", {"expression": 0}], parts=[PLAIN] * 3), "of itself"),
        (node(ONE, ["exp", None, 0], split=["x", {"expression": 1}], parts=[PLAIN] * 3), "may lie outside"),
        (
            node(["number", "1/2"], ["log", None, 0], split=["x", {"expression": 1}], parts=[PLAIN] * 3),
            "may lie outside",
        ),
    ],
)
def test_a_damaged_proof_is_rejected(proof, reason):
    check("x > 0 | (0, 2)", node(X, ["power", 2, 0], ["power", 100_000, 0]))
    with pytest.raises(Rejected, match=reason):
        check("x > 0 | (0, 2)", proof)


def test_a_split_must_be_defined_throughout():
    piece = piece_of("x > y")
    with pytest.raises(Rejected, match="divisor may vanish"):
        piece.split("x", cell_of(piece.graph, "1/(2*y - 1)"))


def test_a_proof_names_the_cells_of_the_claim_by_position():
    text = "2*P(i=0) > 3*P(i=1) + 0*y | (3/2, inf)"
    piece = piece_of(text)
    (difference,) = piece.statements[0].differences.values()
    lemmas = [Lemma("exp", difference), Lemma("monotone", difference.operands[0], ["x", -1])]
    written = certificates.write(Tree(piece, lemmas))
    assert written["expressions"] == [["goal", 0], ["goal", 1]]
    check(text, [written])


def test_the_leaves_of_a_proof_are_its_pieces_in_order():
    piece = piece_of("x*x >= 0")
    leaves = list(tree(piece, split("0", above=split("1"))).leaves())
    assert [str(leaf.piece.box.get("x", "")) for leaf in leaves] == ["(-inf, 0)", "", "(0, 1)", "", "(1, inf)"]
    assert leaves[3].piece.values["x"].value == 1


def test_a_check_ends_when_its_budget_or_a_limit_is_reached(monkeypatch):
    with pytest.raises(Exhausted):
        check("x*x >= 0", [PLAIN], steps=999)
    with pytest.raises(Exhausted):
        check("x*x >= 0", node(*[X] * 1000), steps=4999)
    monkeypatch.setattr(pieces, "_FACES", 2)
    with pytest.raises(TooLarge):
        next(pieces.faces(claim_of("x >= 0 | [0, 1]"), Effort(1e9)))
    monkeypatch.setattr(statements, "_CLAIMED_CELLS", 5)
    with pytest.raises(Rejected, match="past the limit"):
        check("grid > 0", [PLAIN])


def test_a_split_at_an_expression_maps_each_side_onto_a_new_range():
    piece = piece_of("x > y | (-inf, 2)")
    below, on, above = piece.split("x", cell_of(piece.graph, "y"))
    assert [str(part.box.get("x")) for part in (below, on, above)] == ["(0, inf)", "None", "(0, 1)"]
    point = {"x": F(1, 4), "y": F(1, 2)}
    assert [float(Balls(point)(part.values["x"])) for part in (below, on, above)] == [1 / 4, 1 / 2, 7 / 8]


def test_a_range_of_one_point_is_one_face():
    claim = claim_of("x > 0")
    claim = replace(claim, free=(replace(claim.free[0], within=Interval(F(2), F(2), True, True)),))
    assert [(piece.box, piece.values["x"].value) for piece in pieces.faces(claim, Effort(1e9))] == [({}, 2)]


def test_a_statement_knows_its_cell_and_its_sides():
    piece = piece_of("grid > i")
    last = piece.statements[-1]
    assert ([axis.name for axis in last.axes], last.index) == (["i", "j"], (1, 2))
    assert [[side.value for side in sides] for sides in last.sides.values()] == [[6, 1]]


def test_an_expression_is_written_once_and_a_leaf_has_no_split():
    piece = piece_of("x > 0")
    written = certificates.write(tree(piece, [("exp", "exp(x)*log(2)"), ("exp", "exp(x)"), ("exp", "exp(x)*log(2)")]))
    assert [step["of"] for step in written["lemmas"]] == [4, 1, 4] and "split" not in written


def test_cases_and_splits_are_paid_for():
    (piece,) = pieces.faces(claim_of("x*y > 0"), effort := Effort(1e9))
    for work in (lambda: piece.statements, lambda: list(piece.cases(*piece.statements)), lambda: piece.moved({}, {})):
        before = effort.steps
        work()
        assert before - 10_000 < effort.steps < before


@pytest.mark.parametrize(
    ("left", "right", "divisors"),
    [
        ("2*x/(x + y)", "3*y/(x + y)", 1),
        ("x/(x + y)", "y/(x + 2*y)", 2),
        ("x/(x + y)", "1/2", 1),
        ("(2*x/(x + y)) / (3*x/(x + y) + 5*y/(x + y))", "1/2", 1),
        ("1/3", "-(7*y/(x + y)) / (x/(x + y) - 5*y/(x + y))", 1),
        ("(x/(x + y)) / (y/(x + 2*y))", "exp(x/y)", 4),
    ],
)
def test_a_difference_keeps_its_value_when_a_shared_total_cancels(left, right, divisors):
    piece = piece_of(f"{left} > {right} | (0, inf)")
    (difference,) = piece.statements[0].differences.values()
    expected = eval(f"{left} - ({right})", {"x": 0.75, "y": 0.25, "exp": math.exp})
    assert float(Balls({"x": F(3, 4), "y": F(1, 4)})(difference)) == pytest.approx(expected)
    assert sum(cell.kind == "divide" for cell in walk(difference)) == divisors


def test_no_sign_is_read_from_a_cell_that_may_be_undefined():
    piece = piece_of("exp(1/x) > 0")
    with pytest.raises(Rejected, match="divisor may vanish"):
        piece.value(piece.statements[0])
    with pytest.raises(Rejected, match="divisor may vanish"):
        piece.meets(Condition(cell_of(piece.graph, "exp(1/x)"), ">", "a weight", None))


def test_a_factor_of_an_undefined_cell_matters_only_if_the_claim_has_such_a_cell():
    check("U(i=1) == x", [PLAIN])
    piece = piece_of("(U*0) == 0*x")
    assert piece.keeps_support() and piece.rules.conditions_of_undefined


def test_only_factors_of_unknown_sign_are_open():
    piece = piece_of("x > y")
    x, root, product = (cell_of(piece.graph, text) for text in ("x", "x*x - x", "x*(x - 1)"))
    assert piece.open_factors(cell_of(piece.graph, "3*x**3*exp(x)/y"), INFINITY, UNDEFINED) == [x]
    apply(piece.facts, Lemma("rewrite", root, [product]))
    assert set(piece.open_factors(root)) == {x, cell_of(piece.graph, "x - 1")}


def test_a_link_that_leads_back_to_its_cell_hides_no_factor():
    piece = piece_of("x > y")
    cell = cell_of(piece.graph, "x - y")
    for like in ("(x - y)*y", "(x - y)**3"):
        piece.facts.link(cell, cell_of(piece.graph, like))
    assert piece.open_factors(cell) == [cell]


def test_a_deep_expression_is_written_without_recursion():
    piece = piece_of("x > 0")
    cell = piece.graph.variable("x")
    for _ in range(1500):
        cell = piece.graph.exp(cell)
    assert len(certificates.write(Tree(piece, [Lemma("exp", cell)]))["expressions"]) == 1501


def test_reading_a_larger_claim_or_a_longer_sum_costs_more():
    def cost(text, proof):
        certificates.check(claim_of(text), proof, effort := Effort(1e9))
        return 1e9 - effort.steps

    assert 0 < cost("exp(x) > 0", [PLAIN]) < cost("exp(x*grid) > 0", [PLAIN])
    sums = (node(X, ["sum", ["1"] * n, *[0] * n]) for n in (2, 20))
    assert cost("x*x >= 0", next(sums)) < cost("x*x >= 0", next(sums))
    one, six = piece_of("1 > 0*x"), piece_of("grid > 0")
    assert len(one.statements) <= one.size and len(six.statements) <= six.size


def test_goals_are_numbered_through_all_the_statements():
    # Stored certificates rest on this order: each statement's difference, then its numerator.
    piece = piece_of("x/(x + y) > 0 and exp(y)/(x + 2) > 0 | (0, inf)")
    cells = [cell_of(piece.graph, text) for text in ("x/(x + y)", "exp(y)/(x + 2)", "exp(y)")]
    assert len(piece.statements) == 2
    written = certificates.write(Tree(piece, [Lemma("exp", cell) for cell in cells * 2]))
    assert written["expressions"] == [["goal", 0], ["goal", 2], ["goal", 3]]


def test_what_is_already_written_or_lies_under_a_goal_is_not_written_out():
    piece = piece_of("exp(x + y) > 0")
    assert piece.statements
    written = certificates.write(tree(piece, [("exp", "exp(exp(x + y))"), ("exp", "exp(exp(exp(x + y)))")]))
    assert written["expressions"] == [["goal", 0], ["exp", None, 0], ["exp", None, 1]]


def test_a_link_through_a_multiple_of_its_cell_leaves_the_cell_open():
    piece = piece_of("x > y")
    cell = cell_of(piece.graph, "x - y")
    piece.facts.link(cell, cell_of(piece.graph, "(x - y)*(x*x - x + 1)"))
    assert piece.open_factors(cell) == [cell]


def test_totals_are_cancelled_to_the_depth_that_stored_certificates_rest_on():
    def is_cancelled(left):
        piece = piece_of(f"{left} > 0 | (0, inf)")
        (difference,) = piece.statements[0].differences.values()
        return cell_of(piece.graph, "y/(x + 1)") not in set(walk(difference))

    inner = "(x/(x + 1) + y/(x + 1))"
    assert is_cancelled(inner) and not is_cancelled(f"y/{inner}")
    # Only a share of shares is looked into, and no more than four cells deep.
    assert is_cancelled(f"(1/y)/(1 + 1/{inner})") and not is_cancelled(f"(1/y)/(1/(1 + 1/{inner}))")


def test_a_claim_with_no_defined_cell_is_told_where_to_look():
    with pytest.raises(BadInput) as refusal:
        check("gaps(j |i=1) > 0", [PLAIN])
    assert "gricean exact" in refusal.value.hint
