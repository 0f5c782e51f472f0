"""Deep recursion and extreme settings: digits always come, and a closed form that would explode is refused."""

import subprocess
import sys
from fractions import Fraction

import mpmath
import pytest

from gricean_oracle import FormulaTooLarge, exact_values
from gricean_spec import load

LEXICON = {"a": {"x": 1, "y": 1, "z": 0}, "b": {"x": 0, "y": 1, "z": 1}, "c": {"x": 1, "y": 1, "z": 1}}
PRIOR, COSTS = {"x": 2, "y": 3, "z": 5}, {"a": "0", "b": "0.3", "c": "-0.12345678901234567"}


def listener(depth, alpha, costs):
    def rows(table):
        return {key: {k: x / mpmath.fsum(row.values()) for k, x in row.items()} for key, row in table.items()}

    heard = rows({u: {s: PRIOR[s] * LEXICON[u][s] for s in PRIOR} for u in LEXICON})
    for _ in range(depth):
        said = rows({s: {u: (heard[u][s] / mpmath.exp(costs.get(u, 0))) ** alpha for u in LEXICON} for s in PRIOR})
        heard = rows({u: {s: PRIOR[s] * said[s][u] for s in PRIOR} for u in LEXICON})
    return list(heard["c"].values())


def oracle(depth, alpha, costs):
    game = load("reference-game", lexicon=LEXICON, prior=PRIOR, costs=costs, depth=depth, alpha=alpha)
    return exact_values(game.query(f"L{depth}(state | utterance=c)"))


@pytest.mark.parametrize(
    ("depth", "alpha", "costs", "written"),
    [
        (8, "3", {}, False),
        (50, "1", {}, False),
        (50, "2.37", COSTS, False),
        (400, "0.9", {}, False),
        (2, "1e290", {}, False),
        (1, "1e-300", COSTS, True),
        (2, "0.7310587", COSTS, True),
        (1, "1.2345678901234567", {}, True),
    ],
)
def test_digits_come_whether_or_not_the_formula_does(depth, alpha, costs, written):
    values = oracle(depth, alpha, {word: Fraction(cost) for word, cost in costs.items()})
    with mpmath.workdps(700):
        expected = listener(depth, mpmath.mpf(alpha), {word: mpmath.mpf(cost) for word, cost in costs.items()})
        for value, wanted in zip(values, expected, strict=True):
            assert abs(mpmath.mpf(value.decimal(25)) / wanted - 1) < 1e-24
            assert value.double() == pytest.approx(float(wanted), rel=1e-15, abs=1e-320)
    if written:
        assert float(values[0].sympy()) == pytest.approx(values[0].double(), rel=1e-14)
    else:
        assert values[0].rational is None
        for write in (values[0].text, values[0].sympy):
            with pytest.raises(FormulaTooLarge, match="digits"):
                write()


def test_a_rational_longer_than_python_will_print():
    value = oracle(4, "3", {})[0]
    assert len(value.text()) > 10_000
    assert exact_values(load("reference-game").query(value.text())).item().rational == value.rational


def test_text_needs_no_sympy():
    program = """
import sys, gricean_oracle, gricean_spec
for free in [], ["base_rate", "alpha"]:
    for value in gricean_oracle.exact_values(gricean_spec.load("apples-joint").query("S1", free=free)).flat:
        value.text()
sys.exit("sympy" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
