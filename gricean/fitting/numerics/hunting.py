"""Looks for the peaks of a posterior that a mixture hardly covers, and adds components for them."""

from collections.abc import Sequence

import numpy as np

from gricean.fitting.numerics.arrays import Array, log_sum, shares
from gricean.fitting.numerics.mixtures import Mixture
from gricean.fitting.numerics.ridges import Straightened, Target
from gricean.fitting.numerics.search import climb

# By how much the log of the posterior exceeds the mixture's, where that is thin, and where it has missed a peak.
_THIN, _MISSED = 2, 6
_NEGLIGIBLE = 15  # a peak whose log mass is this far below the whole
_LEAST_SHARE = 0.0025  # for a new component: enough points to find out how much it really holds
_RUNGS = 10
_STARTS = 32  # of climbs, for each parameter


def _ladders(target: Target, places: Array) -> Mixture:
    """Components of every width on each of `places`, which are in plain coordinates."""
    space, axes = target.frame.space, 4 * np.eye(places.shape[1])
    widest = [Mixture.around(target.frame.of(space.point(place + np.r_[axes, -axes]))).scales[0] for place in places]
    scales = np.array([scale / 9.0**rung for scale in widest for rung in range(_RUNGS)])
    means = np.repeat(target.frame.of(space.point(places)), _RUNGS, axis=0)
    return Mixture(np.full(len(means), 1 / len(means)), means, scales)


def _cover_cuts(
    target: Target, mixture: Mixture, total: float, places: Array, random: np.random.Generator
) -> tuple[Mixture, float]:
    """As `_cover`, for peaks against a cut. Their curvature tells neither width nor mass, so those are sampled."""
    z = target.frame.of(target.frame.space.point(places))
    # A smooth mixture is always thin along a cut.
    places = places[target(z) - mixture.log_density(z) - total > _MISSED]
    if not len(places):
        return mixture, 0.0
    ladders = _ladders(target, random.permutation(places)[:32])
    z = ladders.draw(2**15, random)
    heights = target(z)
    missed = heights - mixture.log_density(z) - total > _MISSED
    if not missed.any():
        return mixture, 0.0
    logs = heights[missed] - ladders.log_density(z[missed]) - np.log(len(z))
    share = float(np.exp(log_sum(logs) - np.logaddexp(total, log_sum(logs))))
    if share < np.exp(-_NEGLIGIBLE):
        return mixture, share
    return mixture.plus(ladders.refit(z[missed], shares(logs), 2), float(np.clip(share, _LEAST_SHARE, 0.9))), share


def _cover(
    target: Target, mixture: Mixture, starts: Array, random: np.random.Generator
) -> tuple[Mixture, float, Array]:
    """`mixture` with a component on each peak that it hardly covers, the share of mass it missed, and the peaks."""
    space = target.frame.space
    peaks = climb(Target(target.log_density, Straightened(space)), space.of(starts), random, per_parameter=_STARTS)
    z = mixture.draw(4096, random)
    total = log_sum(target(z) - mixture.log_density(z)) - np.log(len(z))
    missed, found = -np.inf, []
    for i in np.flatnonzero(~peaks.at_edge):
        bends, axes = np.linalg.eigh(peaks.curvatures[i])
        bends = np.maximum(abs(bends), 0.3)
        mass = peaks.heights[i] + 0.5 * np.log(2 * np.pi / bends).sum()
        if mass < total - _NEGLIGIBLE:
            continue
        # The peak's shape is carried into the mixture's coordinates by points on its axes.
        reach = (axes * np.sqrt(len(bends) / bends)).T
        z = target.frame.of(space.point(peaks.z[i] + np.concatenate([0 * reach[:1], reach, -reach])))
        if (excess := target(z[:1])[0] - mixture.log_density(z[:1])[0] - total) > _THIN:
            missed = np.logaddexp(missed, mass) if excess > _MISSED else missed
            total = np.logaddexp(total, mass)
            mixture = mixture.plus(Mixture.around(z), float(np.clip(np.exp(mass - total), _LEAST_SHARE, 0.9)))
            found.append(i)
    share = float(np.exp(missed - total))
    if peaks.at_edge.any():
        mixture, share_at_cuts = _cover_cuts(target, mixture, total, peaks.z[peaks.at_edge], random)
        share += share_at_cuts
    return mixture, share, space.point(peaks.z[found])


def _crossed(pools: Sequence[Array], random: np.random.Generator) -> Array:
    """Points that take each value from another point of one pool.

    Peaks tend to repeat each other's values, as when a parameter is known only up to its sign.
    """
    return np.concatenate(
        [random.permuted(np.resize(pool, (2**14, pool.shape[1])), axis=0) for pool in pools if len(pool)]
    )


def _least_covered(
    target: Target, mixture: Mixture, particles: Array, points: Array, random: np.random.Generator
) -> Array:
    points = random.permutation(points)
    z = target.frame.of(points)
    excess = target(z) - mixture.log_density(z) - np.median(target(particles) - mixture.log_density(particles))
    # All the missed peaks rank alike, so that the highest does not take every climb.
    return points[np.argsort(-np.minimum(excess, _MISSED + 1), kind="stable")[: _STARTS * z.shape[1]]]


def hunt(
    target: Target, mixture: Mixture, particles: Array, starts: Array, crept: Array, random: np.random.Generator
) -> tuple[Mixture, float]:
    """Look for peaks until no more turn up. The number is the mass that the last look found, and so may remain.

    `particles` are from the posterior. Climbs set out from `starts`, and from those of `crept` that are least covered.
    """
    known, tops, quiet, enough = target.frame.place(particles)[0], starts[:0], 0, 2
    for look in range(12):
        tried = starts
        if look % 2:
            tried = _least_covered(target, mixture, particles, np.r_[_crossed([known, tops], random), crept], random)
        mixture, missed, found = _cover(target, mixture, tried, random)
        tops = np.concatenate([tops, found])
        quiet, enough = (quiet + 1, enough) if missed < 1e-5 else (0, 4)
        if quiet == enough:
            break
    return mixture, missed
