"""Finds the peaks of a log density: many rough climbs at once, and SciPy for the last digits of the highest."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from gricean.fitting.numerics.arrays import Array, LogDensity
from gricean.fitting.numerics.coordinates import Coordinates
from gricean.fitting.numerics.support import Support
from gricean_spec.errors import BadInput, InvalidCell

_STEP = 1e-4  # of finite differences
_STRIDES = np.array([3, 1, 0.3, 0.1, 0.01, 0.001])  # multiples of a Newton step


@dataclass(frozen=True, eq=False)
class Peaks:
    """Highest first, in `Coordinates`. Several may be one peak."""

    z: Array
    heights: Array
    curvatures: Array  # minus the Hessians
    at_edge: Array  # whether the density is 0 close by, so that the curvature is incomplete


def uniform(support: Support, count: int, random: np.random.Generator) -> Array:
    """Up to `count` points spread evenly over the support."""
    space = Coordinates(support)
    found = np.empty((0, len(support.names)))
    for attempt in range(128):
        size = (count if attempt == 0 else 2**16, len(support.names))
        points = space.low + (space.high - space.low) * random.random(size)
        found = np.concatenate([found, points[support.contains(points)]])
        if len(found) >= count or (len(found) >= count / 8 and attempt >= 16):
            break
    return found[:count]


def scatter(support: Support, random: np.random.Generator) -> Array:
    """Points of the support: some spread evenly, some by order of magnitude, and some close to its edges."""
    size = (256 * len(support.names), len(support.names))
    z = np.concatenate([random.logistic(size=size), random.logistic(scale=2.5, size=size)])
    points = Coordinates(support).point(z)
    points = points[support.contains(points)]
    if not support.unbounded or len(points) < 32:
        points = np.concatenate([points, uniform(support, size[0], random)])
    if not len(points):
        raise BadInput(
            "no values of the parameters were found within the bounds",
            "check that the bounds agree; if they leave only a thin band, make the distance across it a parameter.",
        )
    return points


def _derivatives(height: LogDensity, z: Array, centre: Array) -> tuple[Array, Array, Array]:
    """The slopes, the curvatures, and whether each point is against an edge."""
    count, size = z.shape
    unit = np.eye(size)
    pairs = np.array(list(combinations(range(size), 2)), dtype=int).reshape(-1, 2).T
    both = unit[pairs[0]] + unit[pairs[1]]
    offsets = np.concatenate([unit, -unit, both, -both])
    rise = height((z[:, None] + _STEP * offsets).reshape(-1, size)).reshape(count, -1) - centre[:, None]
    rise[~np.isfinite(rise)] = np.nan
    ahead, behind, *diagonal = np.split(rise, [size, 2 * size, 2 * size + len(both)], axis=1)
    # Against an edge of the support, the slope comes from the side that is inside.
    slope = np.nan_to_num(np.where(np.isnan(ahead), -behind, np.where(np.isnan(behind), ahead, (ahead - behind) / 2)))
    bend = ahead + behind
    hessian = bend[:, :, None] * unit
    hessian[:, pairs[0], pairs[1]] = (diagonal[0] + diagonal[1] - bend[:, pairs[0]] - bend[:, pairs[1]]) / 2
    hessian[:, pairs[1], pairs[0]] = hessian[:, pairs[0], pairs[1]]
    return slope / _STEP, -np.nan_to_num(hessian) / _STEP**2, np.isnan(rise).any(axis=1)


def climb(height: LogDensity, starts: Array, random: np.random.Generator, per_parameter: int = 12) -> Peaks:
    """Newton's method from the highest of `starts`, and from others at random in case they lie below a higher peak."""
    size = starts.shape[1]
    heights = height(starts)
    order = np.argsort(-heights)[: np.isfinite(heights).sum()]
    chosen = np.concatenate([order[: 4 * size], random.permutation(order[4 * size :])[: per_parameter * size]])
    z, heights = starts[chosen], heights[chosen]
    curvatures, at_edge = np.zeros((len(z), size, size)), np.zeros(len(z), dtype=bool)
    moving = np.arange(len(z))
    for _ in range(60):
        if not len(moving):
            break
        slope, curvatures[moving], at_edge[moving] = _derivatives(height, z[moving], heights[moving])
        bends, directions = np.linalg.eigh(curvatures[moving])
        along = np.einsum("pij,pi->pj", directions, slope)
        # Always uphill, and at most 1 along each direction.
        step = np.einsum("pij,pj->pi", directions, along / np.maximum(np.maximum(abs(bends), abs(along)), 1e-6))
        trials = z[moving, None] + _STRIDES[:, None] * step[:, None]
        reached = height(trials.reshape(-1, size)).reshape(len(moving), -1)
        best = reached.argmax(axis=1)
        gain = reached.max(axis=1) - heights[moving]
        better = np.flatnonzero(gain > 0)
        z[moving[better]], heights[moving[better]] = trials[better, best[better]], reached[better, best[better]]
        moving = moving[gain > 1e-7]
    order = np.argsort(-heights)
    return Peaks(z[order], heights[order], curvatures[order], at_edge[order])


def creep(log_density: LogDensity, support: Support, points: Array, random: np.random.Generator) -> Array:
    """Each point led uphill by random steps, which slide along a cut where Newton's method would stop at it."""
    space, inside = Coordinates(support), support.restrict(log_density)
    z, heights, strides = space.of(points), inside(points), np.full(len(points), 0.1)
    for _ in range(64 * len(support.names)):
        trials = z + strides[:, None] * random.standard_normal(z.shape)
        reached = inside(space.point(trials))
        better = reached > heights
        z[better], heights[better] = trials[better], reached[better]
        # Near a corner most steps leave the support, however short they are.
        strides = np.minimum(strides * np.where(better, 1.5, np.where(reached > -np.inf, 0.85, 0.98)), 1)
    return space.point(z)


def summits(log_density: LogDensity, support: Support, points: Array) -> tuple[Array, Array]:
    """Local maxima near `points`, highest first, with their heights."""
    space, inside = Coordinates(support), support.restrict(log_density)
    peaks = climb(lambda z: inside(space.point(z)), space.of(points), np.random.default_rng(0))
    return space.point(peaks.z), peaks.heights


def polish(log_density: LogDensity, support: Support, start: Array) -> tuple[Array, float]:
    """The local maximum near `start`, which may lie on an edge."""
    from scipy.optimize import minimize

    space, inside, unit = Coordinates(support), support.restrict(log_density), np.eye(len(start))
    base = float(inside(start[None])[0])

    # Each parameter is measured in the distance over which the density changes by about a factor of e.
    lengths = (space.high - space.low)[:, None] * 0.5 ** np.arange(1, 50)
    shifts = (lengths[:, :, None] * unit[:, None]).reshape(-1, len(start))
    changes = [abs(inside(start + sign * shifts) - base).reshape(lengths.shape) for sign in (1, -1)]
    gentle = np.fmax(*(np.where(np.isfinite(change), change, np.nan) for change in changes)) < 1
    scale = np.minimum(lengths[np.arange(len(start)), gentle.argmax(axis=1)], np.maximum(abs(start), 1))

    def place(y: Array) -> Array:
        return np.asarray(np.clip(start + scale * y, space.low, space.high))

    def loss(y: Array) -> tuple[float, Array]:
        points = place(y + 1e-5 * np.concatenate([0 * unit[:1], unit, -unit]))
        try:  # SLSQP steps a little way past a cut, where most models are still smooth.
            logs = log_density(points)
        except InvalidCell:
            logs = inside(points)
        if not np.isfinite(logs[0]):
            return 1e6, np.zeros_like(y)
        points[~np.isfinite(logs)], logs[~np.isfinite(logs)] = points[0], logs[0]
        ahead, behind = slice(1, len(y) + 1), slice(len(y) + 1, None)
        run = np.diagonal(points[ahead] - points[behind]) / scale
        return base - logs[0], (logs[behind] - logs[ahead]) / np.maximum(run, 1e-300)

    def margins(y: Array) -> Array:
        return np.asarray(np.nan_to_num(support.margins(place(y)[None])[0], nan=-1.0, posinf=1e9, neginf=-1e9))

    cuts: Any = [{"type": "ineq", "fun": margins}] if support.cuts else ()
    found = minimize(
        loss,
        np.zeros(len(start)),
        jac=True,
        method="SLSQP",
        bounds=list(zip((space.low - start) / scale, (space.high - start) / scale, strict=True)),
        constraints=cuts,
        options={"ftol": 1e-13, "maxiter": 100},
    )
    # The answer may be just outside a cut: come back from it by as little as it takes.
    trials = place(np.nan_to_num(found.x) * (1 - np.append(0, np.logspace(-14, 0, 29)))[:, None])
    if support.cuts:
        nudges = np.logspace(-10, -4, 4)[:, None, None] * np.concatenate([unit, -unit])
        trials = np.concatenate([trials, place(np.nan_to_num(found.x) + nudges.reshape(-1, len(start)))])
    logs = inside(trials)
    return trials[logs.argmax()], float(logs.max())
