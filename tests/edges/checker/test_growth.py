"""Taking out the growth divides a cell by exp of a polynomial, which is known here by hand."""

import math
from fractions import Fraction as F

import pytest

from edges.expressions import cell_of, facts_on
from gricean_oracle.balls import Balls
from gricean_oracle.prover.checker.lemmas import Lemma, apply
from gricean_oracle.prover.checker.rejection import Rejected


def rest_of(text):
    facts = facts_on("x 0 -, y 1 2")
    apply(facts, Lemma("growth", cell_of(facts.graph, text), ["x", F(1000)]))
    ((rest,),) = facts.links.values()
    return rest


@pytest.mark.parametrize(
    ("text", "growth"),
    [
        ("x*y - 3", "0"),
        ("exp(2*x + 1) - 3*exp(x)*y", "2*x"),
        ("exp(-x) - 2*exp(-3*x)", "-x"),
        ("exp(-x) - log(2)", "0"),
        ("exp((x + 2)*(3*x + y)) - x", "3*x*x + (6 + y)*x"),
        ("(exp(x) - 5)**3", "3*x"),
        ("(y*exp(x) + exp(2*x))*(exp(x) + y)", "3*x"),
        ("(exp(x) - 5)*(exp(2*x) + y)", "3*x"),
        ("(exp(x) - 5)/(exp(3*x) + y)", "-2*x"),
        ("log(exp(2*x) + y) - 3", "0"),
        ("exp(x*log(exp(2*x) + y)) - 1", "2*x*x + x*log(1 + y*exp(-2*x))"),
        ("exp(x*(exp(x) + 1)) - 2", "x*(exp(x) + 1)"),
        ("exp(x + exp(2*x + 1)) - 2", "x"),
        ("exp(x*log(6)) - 5*exp(x*log(2) + x*log(3)) + exp(x)", "x*log(6)"),
    ],
)
def test_the_rest_times_the_exponential_is_the_cell(text, growth):
    names = {"x": 0.75, "y": 1.25, "exp": math.exp, "log": math.log}
    expected = eval(text, names) / math.exp(eval(growth, names))
    assert float(Balls({"x": F(3, 4), "y": F(5, 4)})(rest_of(text))) == pytest.approx(expected, rel=1e-12)


def test_an_exponent_of_high_degree_is_refused():
    factors = [f"(x + {k})" for k in range(1, 13)]
    assert rest_of(f"exp({'*'.join(factors[:-1])}) - 1").finite
    with pytest.raises(Rejected, match="degree"):
        rest_of(f"exp({'*'.join(factors)}) - 1")


def test_a_rate_that_is_zero_in_disguise_leaves_no_exponential():
    rest = rest_of("exp(x*log(6)) - 2*exp(x*log(2))*exp(x*log(3))")
    assert rest.constant and rest.value == -1


def test_the_larger_of_two_close_rates_is_taken_out():
    # Whichever term is written first, the rest tends to the coefficient of the one with the rate 1 + 1e-25.
    for text in ("3*exp(x*(1 + 1e-25)) - exp(x)", "-exp(x) + 3*exp(x*(1 + 1e-25))"):
        assert float(Balls({"x": F(10**30)})(rest_of(text))) == pytest.approx(3)
