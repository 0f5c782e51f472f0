"""Hard posteriors whose evidence is known without gricean: in closed form, or by SciPy's quadrature in one variable.

Each model is a set of coins, whose chances are expressions of the parameters.
"""

from dataclasses import dataclass
from math import comb, factorial, log, prod

import numpy as np
from scipy import integrate, special, stats

from gricean import Axis, Model, Parameter, exp, normalize, table


def coins(chances, names, within="(0, 1)"):
    def model():
        parameters = [Parameter(name, default=0.5, within=within) for name in names]
        found = chances(*parameters)
        coin, side = Axis("coin", range(len(found))), Axis("side", ["heads", "tails"])
        weights = table(lambda i, s: found[i] if s == "heads" else 1 - found[i], coin, side)
        return Model(tables={"T": normalize(weights, over=side)})

    return model


def flips(heads, n):
    return [
        {"coin": i, "side": side, "count": count}
        for i, k in enumerate(heads)
        for side, count in (("heads", k), ("tails", n - k))
    ]


def marginal(k, n, density, low=0.0, high=1.0):
    """The log probability of k heads, where the chance has the given prior density."""
    reach = 12 * (max(k * (n - k) / n, 9) ** 0.5) / n
    ends = max(low, k / n - reach), min(high, k / n + reach)
    value, _ = integrate.quad(lambda p: stats.binom.pmf(k, n, p) * density(p), *ends, epsabs=0, epsrel=1e-11)
    return log(value)


@dataclass
class Case:
    model: object
    data: list
    where: str
    log_evidence: float


def box(names, low=0, high=1):
    return " and ".join(f"{low} < {name} < {high}" for name in names)


def sharp(size, n=100_000, shares=(0.3, 0.71, 0.05, 0.5, 0.93, 0.002)):
    names = "abcdef"[:size]
    heads = [round(share * n) for share in shares[:size]]
    return Case(coins(lambda *p: p, names), flips(heads, n), box(names), -size * log(n + 1))


def corner(size):
    return sharp(size, shares=(0, 1, 0, 0.4, 1, 0))


def ridge(factors, coins_=1, n=100_000):
    """Each chance is a product of parameters, so the data leave all but one direction open."""
    names = "abcdef"[: factors * coins_]
    heads = [round(share * n) for share in (0.2, 0.45, 0.1)[:coins_]]
    model = coins(lambda *p: [prod(p[i * factors : (i + 1) * factors]) for i in range(coins_)], names)
    known = sum(marginal(k, n, lambda p: (-log(p)) ** (factors - 1) / factorial(factors - 1)) for k in heads)
    return Case(model, flips(heads, n), box(names), known)


def modes(size, n=100_000):
    """Each parameter is known only up to its sign, and the negative peak is 3 times as narrow and as light."""
    names = "abcdef"[:size]
    heads = [round(share * n) for share in (0.3, 0.6, 0.45, 0.2, 0.7, 0.5)[:size]]
    model = coins(lambda *p: [(2 * (x * x) ** 0.5 - x) ** 2 for x in p], names, "(-1/3, 1)")
    known = sum(marginal(k, n, lambda p: 0.5 / p**0.5) for k in heads)
    return Case(model, flips(heads, n), box(names, "-1/3"), known)


def ordered(size, n=100_000):
    """The peak lies on the edges a < b < c …, and by symmetry the order leaves the evidence as it was."""
    names = "abcdef"[:size]
    where = f"0 < {' < '.join(names)} < 1"
    return Case(coins(lambda *p: p, names), flips([round(0.3 * n)] * size, n), where, -size * log(n + 1))


def ordered_modes(size, n=100_000):
    """As `modes`, with equal coins in order, so that each peak lies against a cut."""
    names = "abcdef"[:size]
    known = size * marginal(round(0.3 * n), n, lambda p: 0.5 / p**0.5)
    return Case(modes(size).model, flips([round(0.3 * n)] * size, n), f"-1/3 < {' < '.join(names)} < 1", known)


def simplex(size, n=100_000):
    """A Dirichlet–multinomial. Outside the bounds a weight is negative."""
    names = "abcdef"[:size]

    def model():
        shares = [Parameter(name, default=0.1, within="(0, inf)") for name in names]
        face = Axis("face", range(size + 1))
        return Model(tables={"T": normalize(table([1 - sum(shares), *shares], face), over=face)})

    data = [{"face": i, "count": count} for i, count in enumerate([1, *[n // size] * size])]
    return Case(model, data, " + ".join(names) + " < 1", -log(comb(1 + n // size * size + size, size)))


def wide(size, k=7311, n=10_000):
    """Logistic chances, with bounds 100,000 times as wide as the posterior."""
    names = "abcdef"[:size]
    model = coins(lambda *p: [1 / (1 + exp(-x)) for x in p], names, "(-inf, inf)")
    return Case(model, flips([k] * size, n), box(names, -1000, 3000), size * log(n / (k * (n - k)) / 4000))


def against(n=2000):
    """The data pull a above b, and the bounds forbid it."""
    k, j = round(0.6 * n), round(0.4 * n)
    grid = np.linspace(0.4, 0.6, 40_001)
    logs = stats.binom.logpmf(j, n, grid) + np.log(special.betainc(k + 1, n - k + 1, grid) / (n + 1))
    known = special.logsumexp(logs) + log(grid[1] - grid[0]) + log(2)
    return Case(coins(lambda *p: p, "ab"), flips([k, j], n), "0 < a < b < 1", known)


def band(n=1000, width=0.001):
    known = marginal(300, n, lambda p: 2 * width) - log(2 * width - width**2)
    return Case(coins(lambda a, b: [a], "ab"), flips([300], n), f"-{width} < a - b < {width}", known)


CASES = {
    **{f"sharp-{size}": (sharp, size) for size in (1, 2, 3, 6)},
    "sharp-2-billion-trials": (sharp, 2, 10**9),
    **{f"corner-{size}": (corner, size) for size in (1, 2, 6)},
    "ridge-2": (ridge, 2),
    "ridge-3": (ridge, 3),
    "ridge-2x2": (ridge, 2, 2),
    "ridge-2x3": (ridge, 2, 3),
    "ridge-6": (ridge, 6),
    **{f"modes-{size}": (modes, size) for size in (1, 2, 3, 4, 6)},
    **{f"ordered-{size}": (ordered, size) for size in (2, 3, 6)},
    "ordered-modes-3": (ordered_modes, 3),
    "ordered-modes-4": (ordered_modes, 4),
    **{f"simplex-{size}": (simplex, size) for size in (2, 4)},
    **{f"wide-{size}": (wide, size) for size in (1, 2, 4)},
    "against-2": (against,),
    "band-2": (band,),
}


def case(name):
    make, *arguments = CASES[name]
    return make(*arguments)
