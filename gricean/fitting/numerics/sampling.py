"""Integrates over three or more parameters, by importance sampling at scrambled Sobol' points.

Particles are led from the prior to the posterior by tempering, and climbs look for peaks that they missed. A mixture
is fitted to both, in coordinates that straighten ridges, and refined. The estimate then comes from fresh points alone,
in independent replicates, so it is unbiased whatever the mixture is, and the replicates' spread measures its error.
"""

from functools import cache

import numpy as np

from gricean.fitting.numerics.arrays import Array, Integral, LogDensity, Marginal, log_sum, shares, systematic
from gricean.fitting.numerics.coordinates import Coordinates
from gricean.fitting.numerics.hunting import hunt
from gricean.fitting.numerics.mixtures import Mixture
from gricean.fitting.numerics.ridges import Straightened, Target
from gricean.fitting.numerics.search import creep, scatter, uniform
from gricean.fitting.numerics.support import Support

TOLERANCE = 5e-4
_PARTICLES = 2048
_REPLICATES = 16
_STANDARD_ERRORS = 4  # 99.9% of Student's t for that many replicates
_MOST_POINTS = 2**17  # in one replicate
_MOST_COMPONENTS = 256


def _efficiency(logs: Array) -> float:
    """The effective share of a sample with these log weights."""
    weights = shares(logs)
    return float(1 / (weights @ weights) / len(weights))


def _temper(target: Target, z: Array, random: np.random.Generator) -> tuple[Target, Array, Mixture]:
    """Particles from the posterior, and a mixture near it, by raising the density's power from 0 to 1."""
    parts = target.parts(z)
    z, parts = z[parts[1] > -np.inf], parts[:, parts[1] > -np.inf]
    mixture, power = Mixture.around(z), 0.0
    for stage in range(200):
        rise = 1 - power
        while stage < 199 and _efficiency(rise * parts[1]) < 0.5:
            rise *= 0.8
        power, weights = power + rise, shares(rise * parts[1])
        mixture = mixture.divided(min(24, 2 * len(mixture.weights) + 1)).refit(z, weights, 4)
        chosen = random.permutation(systematic(weights, _PARTICLES))
        z, parts = z[chosen], parts[:, chosen]
        moved = np.zeros(len(z), dtype=bool)
        for sweep in range(12):
            if jumping := sweep % 2 == 0:
                trial = random.permutation(mixture.draw(len(z), random))
            else:
                trial = z + mixture.steps(len(z), random)
            reached = target.parts(trial)
            odds = reached[0] - parts[0] + power * (reached[1] - parts[1])
            if jumping:
                odds += mixture.log_density(z) - mixture.log_density(trial)
            accepted = -random.exponential(size=len(z)) < odds
            z[accepted], parts[:, accepted] = trial[accepted], reached[:, accepted]
            moved |= accepted & jumping
            if sweep and moved.mean() > 0.7:
                break
        points = target.frame.place(z)[0]
        frame = Straightened.along(target.frame.space, points)
        if frame.ridges or target.frame.ridges:
            target, z, even = Target(target.log_density, frame), frame.of(points), np.full(len(z), 1 / len(z))
            parts[0], mixture = frame.place(z)[1], Mixture.around(z)
            for most in (2, 4, 8, 12):
                mixture = mixture.divided(most).refit(z, even, 3)
            z, parts = z[parts[0] > -np.inf], parts[:, parts[0] > -np.inf]
        if power > 1 - 1e-12:
            break
    return target, z, mixture.refit(z, np.full(len(z), 1 / len(z)), 4)


def _refine(target: Target, mixture: Mixture, random: np.random.Generator) -> Mixture:
    """Fit the mixture to its own weighted points, with more components for as long as they help."""
    best, record, idle = mixture, 0.0, 0
    for attempt in range(14):
        z = mixture.draw(max(2**14, 256 * len(mixture.weights)), random)
        logs = target(z) - mixture.log_density(z)
        efficiency = _efficiency(logs)
        idle = 0 if efficiency > 1.1 * record or efficiency < 0.1 else idle + 1
        if efficiency > record:
            best, record = mixture, efficiency
        if (attempt and efficiency > 0.75) or idle >= (1 if record > 0.5 else 2):
            break
        if attempt and efficiency < 0.6:
            mixture = mixture.divided(_MOST_COMPONENTS)
        weights = shares(logs)
        weights = np.minimum(weights, len(z) ** -0.5 / 2)  # No single point may shape a component.
        mixture = mixture.refit(z, weights / weights.sum(), 5)
    return best


@cache
def _sobol(size: int, count: int) -> Array:
    from scipy.stats import qmc

    digits: Array = (qmc.Sobol(size, bits=32, rng=0).random(count) * 2.0**32).astype(np.uint32)
    return digits


def _replicate(target: Target, mixture: Mixture, count: int, random: np.random.Generator) -> tuple[Array, Array]:
    size = mixture.means.shape[1] + 1
    cube = ((_sobol(size, count) ^ random.integers(2**32, size=size, dtype=np.uint32)) + 0.5) / 2.0**32
    z = mixture.place(cube, random.random())
    return z, target(z) - mixture.log_density(z)


def integrate(log_density: LogDensity, support: Support, peaks: Array, tolerance: float = TOLERANCE) -> Integral | None:
    """None if no point is found at which the integrand is positive."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # The matrix products are thin, and more threads only wait for each other.
        return _integrate(log_density, support, peaks, tolerance)


def _integrate(log_density: LogDensity, support: Support, peaks: Array, tolerance: float) -> Integral | None:
    random, space = np.random.default_rng(0), Coordinates(support)
    target = Target(support.restrict(log_density), Straightened(space))
    starts = np.concatenate([peaks, scatter(support, random)])
    first = uniform(support, 2 * _PARTICLES, random)
    if np.isfinite(heights := log_density(first)).sum() < 32:
        first = np.concatenate([first, starts])
        if not np.isfinite(log_density(first)).any():
            return None
    target, particles, mixture = _temper(target, space.of(first), random)
    # Where the density is flat, the first points already show all of it.
    is_cut = support.cuts and (heights != heights[0]).any()
    crept = creep(log_density, support, first[:_PARTICLES], random) if is_cut else first[:0]
    mixture, unfound = hunt(target, mixture, particles, starts, crept, random)
    mixture = _refine(target, mixture, random)
    # Wider copies, and a little of the prior, reach whatever the fit has left out.
    mixture = mixture.plus(Mixture(mixture.weights, mixture.means, 6 * mixture.scales), 0.06)
    mixture = mixture.plus(Mixture.around(target.frame.of(first)), 0.01)
    at_particles = target(particles) - mixture.log_density(particles)

    count, most = 2**12, _MOST_POINTS // (2 if len(mixture.weights) > 128 else 1)
    while True:
        samples = [_replicate(target, mixture, count, random) for _ in range(_REPLICATES)]
        estimates = np.array([log_sum(logs) for _, logs in samples]) - np.log(count)
        value = log_sum(estimates) - np.log(_REPLICATES)
        error = _STANDARD_ERRORS * float(np.exp(estimates - value).std(ddof=1)) / _REPLICATES**0.5
        # The spread says nothing of mass that no replicate is likely to reach. The particles show how much that is.
        error += float((at_particles - value > np.log(count)).mean())
        if error <= tolerance or count >= most:
            break
        count = min(most, count * 2 ** int(np.ceil(1.5 * np.log2(1.2 * error / tolerance))))
    z, logs = map(np.concatenate, zip(*samples, strict=True))
    some = logs > logs.max() - 40
    points, weights = target.frame.place(z[some])[0], shares(logs[some])
    marginals = tuple(_marginal(column, weights) for column in points.T)
    return Integral(
        value, float(-np.log1p(-min(error + unfound, 0.99))), points, weights, marginals, "importance sampling"
    )


def _marginal(values: Array, weights: Array) -> Marginal:
    order = np.argsort(values)
    cumulative = np.cumsum(weights[order]) - weights[order] / 2
    kept = np.unique(np.searchsorted(cumulative, np.linspace(1e-6, 1 - 1e-6, 8001)).clip(max=len(order) - 1))
    return Marginal(values[order][kept], cumulative[kept])
