"""The oracle against the models' closed forms, written in plain SymPy and plain fractions."""

from fractions import Fraction
from math import comb

import pytest
import sympy
from sympy import Rational, exp

from gricean_oracle import exact_values
from gricean_spec import load

SOME = "L1(state | utterance=some)"
p, alpha, epsilon, cost = sympy.symbols("base_rate alpha null_weight cost")
SALIENCE = {"green_square": 71, "green_circle": 30, "blue_circle": 139}


def exact(model, query, free=(), **settings):
    values = exact_values(load(model, **settings).query(query, free=free))
    return values.tolist()


def apples_listener(n, p, alpha, epsilon):
    """L1(state | some), from S1(u | a, o) ∝ weight(u) · Z(u)^−α · [u is true wherever (a, o) allows]."""
    weight = {"all": p ** (-n * alpha), "some": (1 - (1 - p) ** n) ** -alpha, "null": epsilon}
    scores = []
    for s in range(n + 1):
        score = 0
        for a in range(n + 1):
            for o in range(1, min(a, s) + 1):
                says_some = weight["some"] / (weight["some"] + weight["null"] + (weight["all"] if o == n else 0))
                score += says_some * comb(s, o) * comb(n - s, a - o) / comb(n, a)
        scores.append(comb(n, s) * p**s * (1 - p) ** (n - s) * score)
    return [score / sum(scores) for score in scores]


def agree(formula, expected, *points):
    return all(abs((formula - expected).evalf(50, subs=point)) < 1e-45 for point in points)


def test_the_apples_posterior_at_the_defaults():
    texts = [value.text() for value in exact("apples-joint", SOME)]
    assert texts == ["0", "2753906343/34628907583", "14687500496/34628907583", "17187500744/34628907583"]


@pytest.mark.parametrize(
    ("n", "rate", "power"),
    [(1, "1/2", 1), (5, "1/3", 2), (12, "0.9999999999999999", 1), (30, "4/5", 1), (4, "1/7", 40)],
)
def test_the_entropy_cancels_and_leaves_a_rational(n, rate, power):
    values = exact("apples-joint", SOME, n=n, base_rate=rate, alpha=power)
    assert [value.rational for value in values] == apples_listener(n, Fraction(rate), power, Fraction(1, 10**7))


@pytest.mark.parametrize("n", [2, 3, 4])
def test_the_formula_in_the_base_rate_is_reduced(n):
    field, rate = sympy.field("base_rate", sympy.QQ)
    expected = apples_listener(n, rate, 1, field(1) / 10**7)
    for value, wanted in zip(exact("apples-joint", SOME, ["base_rate"], n=n), expected, strict=True):
        assert field(value.sympy()) == wanted
        assert sympy.gcd(*sympy.fraction(value.sympy())).is_number


def test_the_formula_in_every_parameter():
    values = exact("apples-joint", SOME, ["base_rate", "alpha", "null_weight"])
    points = [{p: Rational(2, 7), alpha: Rational(5, 3), epsilon: 4}, {p: Rational(9, 10), alpha: 7, epsilon: 1}]
    for value, expected in zip(values, apples_listener(3, p, alpha, epsilon), strict=True):
        assert agree(value.sympy(), expected, *points)


def test_a_formula_without_a_parameter_left_is_a_constant():
    everything = ["base_rate", "alpha", "null_weight"]
    certain = exact("apples-joint", "L1(access=4 | utterance=all)", everything, n=4)
    assert certain.is_constant and certain.rational == 1 and certain.decimal(3) == "1" and certain.double() == 1
    belief = exact("apples-joint", "belief(state=2 | access=2, observed=1)", everything)
    assert belief.text() == "base_rate" and not belief.is_constant and belief.rational is None


def test_the_knowledge_model_at_full_access():
    values = exact("apples-knowledge", "L1(state | utterance=some, access=3)")
    assert [value.rational for value in values] == [0, Fraction(3, 17), Fraction(12, 17), Fraction(2, 17)]


@pytest.mark.parametrize("goal", ["belief", "action"])
@pytest.mark.parametrize("belief", ["uniform", "salience"])
def test_each_speaker_and_its_listener_in_alpha_and_cost(goal, belief):
    words = {"square": 0, "circle": 0, "green": cost, "blue": cost}
    prior = SALIENCE if belief == "salience" else dict.fromkeys(SALIENCE, 1)

    def weight(word, state):
        literal = Rational(prior[state] * (word in state), sum(prior[other] for other in prior if word in other))
        return (
            (literal**alpha if literal else 0) * exp(-alpha * words[word])
            if goal == "belief"
            else (exp(alpha * (literal - words[word])))
        )

    scores = [SALIENCE[state] * weight("green", state) / sum(weight(word, state) for word in words) for state in prior]
    settings = {"speaker_goal": goal, "speaker_belief": belief, "listener_prior": "salience"}
    values = exact("qing-franke", "L1(state | utterance=green)", ["alpha", "cost"], **settings)
    points = [{alpha: Rational(7, 3), cost: Rational(-2, 5)}, {alpha: Rational(1, 9), cost: 3}]
    for value, score in zip(values, scores, strict=True):
        assert agree(value.sympy(), score / sum(scores), *points)


@pytest.mark.parametrize(
    ("model", "query", "free", "text"),
    [
        ("apples-joint", "prior(state=1)", ["base_rate"], "3*base_rate*(1 - base_rate)**2"),
        ("frank-goodman", 'S1(utterance=circle | object="blue circle")', ["alpha"], "2**alpha/(2**alpha + 1)"),
        ("qing-franke", "exp(alpha*(log(71) - log(101)))", ["alpha"], "(71/101)**alpha"),
        ("qing-franke", "log(4) + log(9) - log(25)", [], "2*log(6/5)"),
        ("qing-franke", "exp(-alpha*cost)*exp(alpha)/exp(alpha)", ["alpha", "cost"], "exp(-alpha*cost)"),
        (
            "qing-franke",
            "(cost**2 - 1)/(alpha*cost**2 + alpha)",
            ["alpha", "cost"],
            "(cost**2 - 1)/(alpha*(cost**2 + 1))",
        ),
    ],
)
def test_formulas_read_well(model, query, free, text):
    assert exact(model, query, free).text() == text


def test_a_recursion_in_plain_fractions():
    lexicon = {"a": {"x": 1, "y": 1, "z": 0}, "b": {"x": 0, "y": 1, "z": Fraction(1, 3)}, "c": {"x": 0, "y": 0, "z": 1}}
    prior = {"x": 2, "y": 3, "z": 5}

    def rows(table):
        return {key: {k: Fraction(x) / sum(row.values()) for k, x in row.items()} for key, row in table.items()}

    listener = rows({u: {s: prior[s] * lexicon[u][s] for s in prior} for u in lexicon})
    for _ in range(5):
        speaker = rows({s: {u: listener[u][s] ** 2 for u in lexicon} for s in prior})
        listener = rows({u: {s: prior[s] * speaker[s][u] for s in prior} for u in lexicon})
    values = exact("reference-game", "L5", lexicon=lexicon, prior=prior, depth=5, alpha=2)
    expected = [list(row.values()) for row in listener.values()]
    assert max(cell.denominator for cell in expected[1]) > 2**8192  # past what the graph folds
    assert [[value.rational for value in row] for row in values] == expected
    assert [[value.double() for value in row] for row in values] == [list(map(float, row)) for row in expected]
