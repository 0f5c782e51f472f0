"""Coordinates in which a box of parameters is all of space, and each order of magnitude has about equal room."""

import numpy as np

from gricean.fitting.numerics.arrays import Array
from gricean.fitting.numerics.support import Support

REACH = 1e6  # how far a search goes along a parameter that has no bound


class Coordinates:
    """z = logit of where asinh(x) lies between its bounds."""

    def __init__(self, support: Support) -> None:
        ends = np.array([support.low, support.high])
        reach = REACH * np.where(np.isfinite(ends), np.maximum(abs(ends), 1), 1).max(axis=0)
        self.low, self.high = np.maximum(support.low, -reach), np.minimum(support.high, reach)
        self._start = np.arcsinh(self.low)
        self._width = np.arcsinh(self.high) - self._start

    def at(self, shares: Array) -> Array:
        return np.asarray(np.clip(np.sinh(self._start + self._width * shares), self.low, self.high))

    def shares(self, points: Array) -> Array:
        shares: Array = np.clip((np.arcsinh(points) - self._start) / self._width, 1e-30, 1 - 1e-16)
        return shares

    def log_stretch(self, points: Array) -> Array:
        """The log of the Jacobian of `at`."""
        total: Array = 0.5 * np.log1p(points * points).sum(axis=1) + np.log(self._width).sum()
        return total

    def point(self, z: Array) -> Array:
        return self.at(logistic(z))

    def of(self, points: Array) -> Array:
        return logit(self.shares(points))


def logistic(z: Array) -> Array:
    shares: Array = 1 / (1 + np.exp(-np.clip(z, -700, 700)))
    return shares


def logit(shares: Array) -> Array:
    z: Array = np.log(shares) - np.log1p(-shares)
    return z
