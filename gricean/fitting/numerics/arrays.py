"""The types that the numerical parts of a fit share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
LogDensity: TypeAlias = Callable[[Array], Array]  # from [point, parameter] to [point]; never NaN, and maybe −∞


@dataclass(frozen=True, eq=False)
class Marginal:
    """One parameter's posterior, as its cumulative distribution at increasing `values`."""

    values: Array
    cumulative: Array

    def quantile(self, share: Any) -> Any:
        return np.interp(share, self.cumulative, self.values)

    def density(self, edges: Array) -> Array:
        """The mean density between each edge and the next."""
        return np.diff(np.interp(edges, self.values, self.cumulative)) / np.diff(edges)


@dataclass(frozen=True, eq=False)
class Integral:
    """The log of an integral, and the normalised integrand as weighted points."""

    log_value: float
    error: float
    points: Array
    weights: Array  # sum to 1
    marginals: tuple[Marginal, ...]
    method: str

    def resample(self, count: int) -> Array:
        return self.points[systematic(self.weights, count)]


def systematic(weights: Array, count: int) -> Array:
    """`count` positions, each about as often as its weight says."""
    cumulative = np.cumsum(weights)
    return np.asarray(np.searchsorted(cumulative, (np.arange(count) + 0.5) / count * cumulative[-1]))


def log_sum(logs: Array) -> float:
    top = logs.max(initial=-np.inf)
    return float(top + np.log(np.exp(logs - top).sum())) if top > -np.inf else -np.inf


def shares(logs: Array) -> Array:
    weights: Array = np.exp(logs - logs.max())
    weights /= weights.sum()
    return weights
