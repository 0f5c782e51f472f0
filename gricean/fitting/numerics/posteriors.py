"""The maximum and the integral of a likelihood over a support, by the method that suits its size."""

from dataclasses import dataclass

import numpy as np

from gricean.fitting.numerics import quadrature, sampling
from gricean.fitting.numerics.arrays import Array, Integral, LogDensity
from gricean.fitting.numerics.coordinates import Coordinates
from gricean.fitting.numerics.search import polish, summits
from gricean.fitting.numerics.support import Support, tidy

_TIE = 1e-6  # log likelihoods this close are equal


def flat(points: Array) -> Array:
    return np.zeros(len(points))


def distinct(support: Support, points: Array, heights: Array) -> Array:
    """Up to four of the highest peaks that are not the same one."""
    space = Coordinates(support)
    kept: list[Array] = []
    for point in points[heights > heights.max(initial=-np.inf) - 30]:
        if len(kept) < 4 and all((abs(point - other) > 1e-3 * (space.high - space.low)).any() for other in kept):
            kept.append(point)
    return np.array(kept).reshape(len(kept), len(support.names))


def integrate(log_density: LogDensity, support: Support, peaks: Array, marginals: bool = True) -> Integral | None:
    """None if the integrand is 0. The support must be bounded."""
    if not support.names:
        point = np.empty((1, 0))
        value = float(log_density(point)[0])
        return Integral(value, 0.0, point, np.ones(1), (), "nothing to integrate") if value > -np.inf else None
    if len(support.names) <= 2:
        return quadrature.integrate(log_density, support, peaks, marginals)
    return sampling.integrate(log_density, support, peaks)


def log_mass(log_density: LogDensity, support: Support, points: Array) -> tuple[float, float]:
    """The log of the integral, and its error. The search for peaks starts from `points`."""
    if log_density is flat and not support.cuts:
        return float(np.log(support.high - support.low).sum()), 0.0
    peaks = points[:0]
    if log_density is not flat and support.names:
        peaks = distinct(support, *summits(log_density, support, points))
    integral = integrate(log_density, support, peaks, marginals=False)
    return (-np.inf, 0.0) if integral is None else (integral.log_value, integral.error)


@dataclass(frozen=True, eq=False)
class Maximum:
    point: Array
    height: float
    estimates: dict[str, float]  # infinite where the likelihood never stops rising
    at_bound: list[str]
    undetermined: list[str]  # other values of these are as likely


def maximise(log_density: LogDensity, support: Support, peaks: Array, heights: Array) -> Maximum:
    """The highest point, from the results of `summits`."""
    if not support.names:
        return Maximum(np.empty(0), float(log_density(np.empty((1, 0)))[0]), {}, [], [])
    starts = distinct(support, peaks, heights)
    # A climb stops where it meets a cut, maybe far below the top, so each is followed further.
    polished = [polish(log_density, support, start) for start in starts[: 4 if support.cuts else 2]]
    point, height = max(polished, key=lambda pair: pair[1])
    space, inside = Coordinates(support), support.restrict(log_density)

    equals = np.concatenate([peaks[heights > height - _TIE], [p for p, h in polished if h > height - _TIE]])
    varies = np.ptp(equals, axis=0) > 0.02 * np.minimum(space.high - space.low, np.maximum(abs(point), 1))
    estimates, at_bound, undetermined = {}, [], []
    for i, name in enumerate(support.names):
        ends = np.array([point, point])
        ends[:, i] = space.low[i], space.high[i]
        reached = inside(ends)
        estimates[name] = float(point[i])
        if (level := reached >= height - 1e-9 - 1e-14 * abs(height)).sum() == 1:
            side = int(level.argmax())
            point, height = ends[side], max(height, float(reached[side]))
            estimates[name] = tidy((support.low, support.high)[side][i])
            at_bound.append(name)
        elif varies[i] or level.all():
            undetermined.append(name)
    return Maximum(point, height, estimates, at_bound, undetermined)
