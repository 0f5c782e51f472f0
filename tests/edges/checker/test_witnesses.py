"""A counterexample is confirmed only at a point of the range where the claim is false."""

from fractions import Fraction as F

import pytest

from edges.checker.claims import claim_of, piece_of
from edges.expressions import cell_of
from gricean_oracle import rules
from gricean_oracle.cells import Graph
from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.checker.rejection import Rejected
from gricean_oracle.prover.checker.witnesses import Root, confirm, confirm_tie, sign_at, values_at


def confirmed(text, x, **options):
    return confirm(claim_of(text), {"x": cell_of(Graph(), x)}, Effort(1e9), **options)


@pytest.mark.parametrize(
    ("text", "refuting", "others"),
    [
        ("x*x > 1", "1; -1; 0; log(2)", "2; -2; log(3)"),
        ("x < 0 | (1, 2)", "3/2; log(3)", "1; 2; 0; 3; log(2)"),
        ("x < 0 | [1, 2)", "1; log(6) - log(3) - log(2) + 1", "2; 0.99"),
        ("x < 0 | (1, 2]", "2", "1; 2.01"),
        ("x < 0 | (1, inf)", "1000", "1"),
        ("x > 5 | (-inf, 2)", "-1000", "2"),
        ("x < 0 | (-inf, inf) | x > 1", "2", "1; -2"),
        ("x < 0 | (-inf, inf) | x/x > 0", "2", "0"),
        ("x/x > 1", "2", "0"),
    ],
)
def test_a_point_refutes_a_claim_that_is_false_there_if_it_is_in_range(text, refuting, others):
    assert all(confirmed(text, x) for x in refuting.split("; "))
    assert not any(confirmed(text, x) for x in others.split("; "))


def test_the_witness_is_the_cell_that_fails_at_the_point():
    witness = confirmed("grid != x", "6")
    assert (witness.statement.index, witness.piece.values["x"].value, witness.root) == ((1, 2), 6, None)


def test_an_undefined_cell_refutes_only_if_it_is_the_one_asked_for():
    assert confirmed("gaps >= 0*x", "1", undefined=0) is confirmed("gaps >= 0*x", "1") is None
    assert confirmed("gaps >= 0*x", "1", undefined=4).statement.index == (1, 1)


@pytest.mark.parametrize("text", ["x < 0", "x < 0 | [0, 1]", "x < 0 | (-inf, inf) | x >= 0", "1/x < 0"])
def test_a_point_too_close_to_call_refutes_nothing(text, monkeypatch):
    monkeypatch.setattr(rules, "PRECISIONS", (64, 128))
    assert confirmed(text, "exp(exp(-200)) - 1") is None


def test_a_point_of_a_piece_is_given_in_the_parameters_of_the_claim():
    piece = piece_of("x > y")
    above = piece.split("x", cell_of(piece.graph, "2*y"))[2]
    values = values_at(above, {"x": F(3), "y": cell_of(Graph(), "1/4")})
    assert (values["x"].value * 2, values["y"].value * 4) == (7, 1)


def test_a_sign_at_a_point_takes_as_many_bits_as_it_needs_and_is_allowed():
    def sign(gap, **options):
        return sign_at(cell_of(Graph(), "exp(x) - 1"), {"x": gap}, **options)

    assert [sign(F(k, 2**2000)) for k in (1, -1, 0)] == [1, -1, None]
    assert sign(F(1, 2**2100)) is sign(F(1, 2**600), most_precision=512) is None


def tie(text, factor, low, high, position=0, piece=None):
    piece = piece or piece_of(text)
    cell = cell_of(piece.graph, factor)
    return confirm_tie(piece, position, cell, {"x": F(1, 3), "y": F(1, 2)}, Root("x", cell, F(low), F(high)))


def test_a_change_of_sign_confirms_a_tie():
    witness = tie("y > 0 and x**3 + x != y", "x**3 + x - y", "0.4", "0.5", position=1)
    assert (witness.root.low, list(witness.piece.box), witness.piece.values["y"].value * 2) == (F("0.4"), ["x"], 1)
    assert witness.statement is witness.piece.statements[1]
    assert tie("x*x == 0 | (0, inf) | x**3 + x == 1", "x**3 + x - 1", "0.6", "0.7")


@pytest.mark.parametrize(
    ("text", "factor", "low", "high"),
    [
        ("x**3 + x != 1", "x**3 + x - 1", "0.7", "0.8"),  # no change of sign
        ("x**3 + x != 1", "x**3 + x - 1", "0.5", "0.6"),
        ("x**3 + x >= 1", "x**3 + x - 1", "0.6", "0.7"),  # true at the tie
        ("x**3 + x != 1", "x**3 - 1/4", "0.6", "0.65"),  # another factor
        ("x**3 + x != 1 | (0, 0.65)", "x**3 + x - 1", "0.6", "0.7"),  # outside the range
        ("x**3 + x != 10 | (3/2, 1.9)", "x**3 + x - 10", "1.8", "2.1"),
        ("x**3 + x != -1 | (-0.65, 1)", "x**3 + x + 1", "-0.7", "-0.6"),
        ("x**3 + x != 1 | (-inf, inf) | x > 2", "x**3 + x - 1", "0.6", "0.7"),
        ("x**3 + x != 1 | (-inf, inf) | x**3 + x != 1", "x**3 + x - 1", "0.6", "0.7"),
        ("x**3 + x != 1 + 0*(1/(x**3 + x - 1))", "x**3 + x - 1", "0.6", "0.7"),  # read at another point
        ("x + 0/0 != 0", "x", "-1", "1"),  # undefined throughout
    ],
)
def test_what_is_no_tie_is_not_confirmed(text, factor, low, high):
    assert tie(text, factor, low, high) is None


def test_a_pole_is_no_tie():
    with pytest.raises(Rejected, match="divisor may vanish"):
        tie("x*x < 0", "1/x", "-1", "1")


def test_a_tie_is_not_given_in_a_variable_that_is_no_parameter():
    piece = piece_of("x*x < 0 | (-inf, inf) | y > 0")
    assert tie("", "x - 1", "0.5", "2", piece=piece)
    assert tie("", "x - 1", "0.5", "2", piece=piece.split("x", cell_of(piece.graph, "y"))[2]) is None


def test_a_point_that_may_itself_be_undefined_refutes_nothing(monkeypatch):
    monkeypatch.setattr(rules, "PRECISIONS", (64, 128))
    assert confirmed("exp(x) < 0", "1/(exp(exp(-200)) - 1)") is None
