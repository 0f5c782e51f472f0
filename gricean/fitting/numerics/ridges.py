"""Coordinates that straighten a posterior's curved ridges, which no modest mixture can follow.

Where one parameter is nearly a function of some others, its coordinate becomes the distance from that function. The
map is triangular, so its Jacobian is known exactly, and a poor function costs efficiency but never biases a result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from gricean.fitting.numerics.arrays import Array, LogDensity
from gricean.fitting.numerics.coordinates import Coordinates, logistic, logit

_GAIN = 0.3  # A curve must leave this share of a straight line's residual, or less.
_MOST_PRODUCTS = 60


@dataclass(frozen=True, eq=False)
class _Basis:
    """Polynomials and logs of some parameters' shares of their ranges, held level far from the sample."""

    inputs: list[int]
    low: Array
    high: Array

    @classmethod
    def over(cls, shares: Array, inputs: list[int]) -> "_Basis":
        low, high = shares[:, inputs].min(axis=0), shares[:, inputs].max(axis=0)
        margin = 0.2 * (high - low) + 1e-12
        return cls(inputs, np.maximum(low - margin, low / 4), np.minimum(high + margin, 1))

    def __call__(self, shares: Array) -> Array:
        """[term, point]"""
        held = np.clip(shares[:, self.inputs], self.low, self.high)
        x = np.ascontiguousarray((2 * (held - self.low) / (self.high - self.low) - 1).T)
        degree = max(n for n in range(1, 7) if n == 1 or comb(len(x) + n, n) <= _MOST_PRODUCTS)
        terms: dict[tuple[int, ...], Array] = {(): np.ones(len(held))}
        for n in range(1, 7):
            for key in (
                combinations_with_replacement(range(len(x)), n) if n <= degree else ((i,) * n for i in range(len(x)))
            ):
                terms[key] = terms[key[:-1]] * x[key[-1]]
        return np.array([*terms.values(), *(np.log(held / self.high) / np.log(self.high / self.low)).T])


@dataclass(frozen=True, eq=False)
class _Ridge:
    position: int
    logarithmic: bool
    basis: _Basis
    coefficients: Array

    def crest(self, shares: Array) -> Array:
        blocks = [self.basis(shares[start : start + 4096]) for start in range(0, len(shares), 4096)]
        return np.concatenate([self.coefficients @ block for block in blocks])


def _regress(terms: Array, response: Array) -> tuple[Array, float]:
    """The coefficients, and the share of the response's spread that they leave."""
    gram, mean = terms @ terms.T, response.mean()
    coefficients = np.linalg.solve(gram + 1e-11 * len(response) * np.eye(len(gram)), terms @ (response - mean))
    coefficients[0] += mean
    return coefficients, float((response - coefficients @ terms).std() / (response.std() + 1e-300))


@dataclass(frozen=True, eq=False)
class Straightened:
    """`Coordinates`, but for the parameters of `ridges`. Each ridge rests only on the parameters not named up to it."""

    space: Coordinates
    ridges: Sequence[_Ridge] = ()

    @classmethod
    def along(cls, space: Coordinates, points: Array) -> "Straightened":
        shares = space.shares(points)
        z, ridges, left = logit(shares), [], list(range(points.shape[1]))
        while len(left) > 1 and len(np.unique(z[:, 0])) > 400:
            found = []
            for position in left:
                inputs = [other for other in left if other != position]
                straight = _regress(np.vstack([np.ones(len(z)), z[:, inputs].T]), z[:, position])[1]
                basis = _Basis.over(shares, inputs)
                terms = basis(shares)
                for logarithmic in (False, True):
                    coefficients, rest = _regress(
                        terms, np.log(shares[:, position]) if logarithmic else shares[:, position]
                    )
                    if rest < _GAIN * straight:
                        found.append((rest, _Ridge(position, logarithmic, basis, coefficients)))
            if not found:
                break
            ridges.append(min(found, key=lambda pair: pair[0])[1])
            left.remove(ridges[-1].position)
        return cls(space, ridges)

    def of(self, points: Array) -> Array:
        shares = self.space.shares(points)
        z = logit(shares)
        for ridge in self.ridges:
            share = shares[:, ridge.position]
            z[:, ridge.position] = (np.log(share) if ridge.logarithmic else share) - ridge.crest(shares)
        return z

    def place(self, z: Array) -> tuple[Array, Array]:
        """The points, and the log of the volume that each stands for, which is −∞ outside the box."""
        shares = logistic(z)
        stretch = -abs(z) - 2 * np.log1p(np.exp(-abs(z)))
        for ridge in reversed(self.ridges):
            value = z[:, ridge.position] + ridge.crest(shares)
            share = np.exp(np.minimum(value, 1)) if ridge.logarithmic else value
            stretch[:, ridge.position] = np.where((share > 0) & (share < 1), value * ridge.logarithmic, -np.inf)
            shares[:, ridge.position] = np.clip(share, 0, 1)
        points = self.space.at(shares)
        return points, stretch.sum(axis=1) + self.space.log_stretch(points)


@dataclass(frozen=True, eq=False)
class Target:
    """A density over the parameters, in straightened coordinates."""

    log_density: LogDensity
    frame: Straightened

    def parts(self, z: Array) -> Array:
        """[0] is the log of the flat measure, and [1] of the density."""
        points, volumes = self.frame.place(z)
        if (inside := volumes > -np.inf).all():
            return np.array([volumes, self.log_density(points)])
        parts = np.array([volumes, volumes])
        parts[1, inside] = self.log_density(points[inside])
        return parts

    def __call__(self, z: Array) -> Array:
        logs: Array = self.parts(z).sum(axis=0)
        return logs
