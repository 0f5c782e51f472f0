"""The oracle against formulas worked out by hand and written in plain SymPy, so that no fault in the lowering hides."""

from itertools import product

import pytest
import sympy
from sympy import Rational, binomial, exp, log

import gricean

p, alpha, epsilon = sympy.symbols("base_rate alpha null_weight", positive=True)
cost, listener_alpha = sympy.symbols("cost listener_alpha", real=True)
POINTS = [
    {p: Rational(4, 5), alpha: 1, epsilon: Rational(1, 10**7), cost: Rational(1, 2), listener_alpha: 1},
    {p: Rational(2, 7), alpha: Rational(5, 2), epsilon: 3, cost: Rational(-7, 3), listener_alpha: Rational(9, 2)},
]


def at(formula, point):
    """By name, since the oracle's symbols have assumptions of their own."""
    values = {symbol.name: sympy.S(value) for symbol, value in point.items()}
    return sympy.S(formula).xreplace({symbol: values[symbol.name] for symbol in sympy.S(formula).free_symbols})


def assert_same(actual, expected, points=POINTS):
    for point, (a, b) in product(points, zip(actual, expected, strict=True)):
        left, right = at(a, point).evalf(50), at(b, point).evalf(50)
        assert abs(left - right) <= abs(right) * Rational(1, 10**40), (a, b, point)


def normalized(weights):
    total = sum(weights)
    return [weight / total for weight in weights]


def prior(n, s):
    return binomial(n, s) * p**s * (1 - p) ** (n - s)


def seen(n, s, a, o):
    return binomial(s, o) * binomial(n - s, a - o) / binomial(n, a)


def true_in(n):
    return {"all": {n}, "some": set(range(1, n + 1)), "none": {0}, "null": set(range(n + 1))}


def joint_listener(n, word):
    """The entropy cancels: S1 ∝ weight · Z^−α for the words that are true wherever the observation allows."""
    Z = {"all": p**n, "some": 1 - (1 - p) ** n, "none": (1 - p) ** n, "null": sympy.S.One}

    def speaker(a, o):
        allowed = set(range(o, o + n - a + 1))
        weight = {u: (epsilon if u == "null" else 1) * Z[u] ** -alpha * int(allowed <= true_in(n)[u]) for u in Z}
        return weight[word] / sum(weight.values())

    rows = [(a, o) for a in range(n + 1) for o in range(a + 1)]
    return normalized([prior(n, s) * sum(seen(n, s, a, o) * speaker(a, o) for a, o in rows) for s in range(n + 1)])


@pytest.mark.parametrize(("n", "word"), [(1, "some"), (2, "null"), (3, "some"), (3, "null"), (4, "some")])
def test_apples_joint_listener_in_every_parameter(n, word):
    free = ["base_rate", "alpha", "null_weight"]
    formulas = gricean.exact("apples-joint", f"L1(state | utterance={word})", free=free, n=n)
    assert_same(formulas.values, joint_listener(n, word))


def test_apples_joint_listener_is_the_same_rational_function_of_the_base_rate():
    formulas = gricean.exact("apples-joint", "L1(state | utterance=some)", free=["base_rate"]).values
    for formula, expected in zip(formulas, joint_listener(3, "some"), strict=True):
        assert sympy.cancel(at(formula, {p: p}) - at(expected, {**POINTS[0], p: p})) == 0


@pytest.mark.parametrize("access", range(4))
def test_apples_knowledge_listener_in_every_parameter(access):
    patterns = {"all": 1, "some": 7, "none": 1}

    def says_some(o):
        belief = normalized([prior(3, s) * seen(3, s, access, o) for s in range(4)])
        weight = {u: sum(belief[s] for s in true_in(3)[u]) * Z**-alpha for u, Z in patterns.items()}
        return weight["some"] / sum(weight.values())

    weights = [prior(3, s) * sum(seen(3, s, access, o) * says_some(o) for o in range(access + 1)) for s in range(4)]
    query = f"L1(state | utterance=some, access={access})"
    assert_same(gricean.exact("apples-knowledge", query, free=["base_rate", "alpha"]).values, normalized(weights))


@pytest.mark.parametrize(
    ("goal", "belief", "listener_prior", "listener_goal", "truthful"),
    [
        *product(["belief", "action"], ["uniform", "salience"], ["salience"], ["belief", "action"], [False]),
        ("belief", "uniform", "uniform", "belief", False),
        ("action", "salience", "uniform", "belief", True),
    ],
)
def test_qing_franke_listener_in_every_parameter(goal, belief, listener_prior, listener_goal, truthful):
    weights = {"uniform": [1, 1, 1], "salience": [71, 30, 139]}
    true = {"square": [1, 0, 0], "circle": [0, 1, 1], "green": [1, 1, 0], "blue": [0, 0, 1]}
    L0 = {u: normalized([Rational(t * y) for t, y in zip(true[u], weights[belief], strict=True)]) for u in true}

    def score(u, s):
        if not true[u][s] and (goal == "belief" or truthful):
            return 0
        return exp(alpha * ((log(L0[u][s]) if goal == "belief" else L0[u][s]) - cost * int(u in ("green", "blue"))))

    rho = normalized(
        [v * score("green", s) / sum(score(u, s) for u in true) for s, v in enumerate(weights[listener_prior])]
    )
    expected = rho if listener_goal == "belief" else normalized([exp(listener_alpha * x) for x in rho])
    settings = {"speaker_goal": goal, "speaker_belief": belief, "listener_prior": listener_prior, "truthful": truthful}
    model = gricean.load("qing-franke", listener_goal=listener_goal, **settings)
    assert_same(gricean.exact(model, "L1(state | utterance=green)", free=list(model.parameters)).values, expected)


@pytest.mark.parametrize(
    ("model", "query", "numerators", "denominator"),
    [
        ("apples-joint", "L1(state | utterance=some)", [0, 2753906343, 14687500496, 17187500744], 34628907583),
        ("apples-joint", "prior", [8, 96, 384, 512], 1000),
        ("apples-knowledge", "L1(state | utterance=some, access=3)", [0, 3, 12, 2], 17),
    ],
)
def test_exact_fractions_at_the_defaults(model, query, numerators, denominator):
    assert list(gricean.exact(model, query).values) == [Rational(k, denominator) for k in numerators]


@pytest.mark.parametrize("evaluator", [gricean.exact, gricean.evaluate])
@pytest.mark.parametrize(
    ("model", "query", "settings", "expected", "unit"),
    [
        ("apples-joint", "L1(state=3 | utterance=some)", {"base_rate": 0.5, "alpha": 0.1}, [0.149014], 1e-6),
        ("apples-joint", "L1(state=4 | utterance=some)", {"n": 4, "base_rate": 0.2}, [0.002935], 1e-6),
        ("apples-joint", "L0(state=4 | utterance=some)", {"n": 4, "base_rate": 0.2}, [0.002710], 1e-6),
        ("apples-joint", "L1(observed>0 | utterance=null)", {}, [1.9e-7], 1e-8),
        ("apples-joint", "L1(access=3 | utterance=null)", {}, [5.2e-8], 1e-9),
        ("apples-joint", "L1(access=0 | utterance=null)", {}, [0.806451], 2e-6),
        ("apples-joint", "L1(state | utterance=null)", {}, [0.0194, 0.1548, 0.4129, 0.4129], 1e-4),
        ("apples-joint", "L1(state=3 | utterance=null) - L1(state=2 | utterance=null)", {}, [1.4e-8], 1e-9),
        ("apples-joint", "L1(access=3 | utterance=some)", {}, [0.2710], 1e-4),
        ("apples-joint", "S1(utterance=some | access=3, observed=3)", {}, [0.3404], 1e-4),
        ("apples-knowledge", "L1(state | utterance=some, access=2)", {}, [0.0067, 0.1753, 0.6382, 0.1798], 1e-4),
        ("irony", "L1(state=ok | utterance=terrible)", {}, [0.485], 1e-3),
        ("irony", "L1(state=amazing | utterance=terrible)", {}, [0.471], 1e-3),
    ],
)
def test_known_decimals(evaluator, model, query, settings, expected, unit):
    result = evaluator(model, query, **settings)
    cells = result.values if hasattr(result, "values") else [result]
    assert list(map(float, cells)) == pytest.approx(expected, abs=unit / 2)
