"""Mixtures of Student's t: the proposals that importance sampling fits to a posterior."""

from dataclasses import dataclass
from functools import cache, cached_property
from math import lgamma

import numpy as np

from gricean.fitting.numerics.arrays import Array, systematic


def _freedom(size: int) -> int:
    """Heavy tails keep the weights bounded. An even freedom + size makes the density a whole power."""
    return 8 - size % 2


@cache
def _radii(freedom: int) -> tuple[Array, Array]:
    """√(ν/χ²) as a function of a normal quantile, since SciPy's inverse of χ² is slow."""
    from scipy.special import chdtri, ndtr

    grid = np.linspace(-6.5, 6.5, 20_001)
    return grid, np.sqrt(freedom / chdtri(freedom, ndtr(grid)))


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Array
    means: Array  # [component, parameter]
    scales: Array  # [component, parameter, parameter], positive definite

    @classmethod
    def around(cls, z: Array) -> "Mixture":
        mean = z.mean(axis=0)
        scale = (z - mean).T @ (z - mean) / len(z)
        return cls(np.ones(1), mean[None], _definite(scale[None]))

    def plus(self, other: "Mixture", share: float) -> "Mixture":
        return Mixture(
            np.concatenate([self.weights * (1 - share), other.weights * share]),
            np.concatenate([self.means, other.means]),
            np.concatenate([self.scales, other.scales]),
        )

    @cached_property
    def roots(self) -> Array:
        return np.linalg.cholesky(self.scales)

    @cached_property
    def _quadratic(self) -> tuple[Array, Array, Array, float]:
        """1 + distance²/ν from each component as a linear map of `_features`, and the components' heights."""
        size = self.means.shape[1]
        freedom, centre = _freedom(size), self.weights @ self.means
        precisions, means = np.linalg.inv(self.scales) / freedom, self.means - centre
        rows, columns = np.triu_indices(size)
        pulls = np.einsum("kij,kj->ki", precisions, means)
        squares = precisions[:, rows, columns] * np.where(rows == columns, 1, 2)
        terms = np.column_stack([1 + (pulls * means).sum(axis=1), -2 * pulls, squares])
        logs = np.log(self.weights) - np.log(np.diagonal(self.roots, axis1=1, axis2=2)).sum(axis=1)
        constant = lgamma((freedom + size) / 2) - lgamma(freedom / 2) - size / 2 * np.log(freedom * np.pi)
        return centre, terms, np.exp(logs - logs.max()), float(logs.max() + constant)

    def _features(self, z: Array) -> Array:
        x = (z - self._quadratic[0]).T
        rows, columns = np.triu_indices(len(x))
        return np.concatenate([np.ones((1, len(z))), x, x[rows] * x[columns]])

    def _kernels(self, features: Array) -> Array:
        """[component, point]"""
        size = self.means.shape[1]
        base = 1 / np.maximum(self._quadratic[1] @ features, 0.5)
        kernels: Array = base * base
        kernels *= kernels
        for _ in range((_freedom(size) + size) // 2 - 4):
            kernels *= base
        return kernels

    def _blocks(self, count: int) -> list[slice]:
        step = max(256, 2**16 // max(len(self.weights), 16))  # to stay in the processor's cache
        return [slice(start, start + step) for start in range(0, count, step)]

    def log_density(self, z: Array) -> Array:
        _, _, heights, constant = self._quadratic
        sums = [heights @ self._kernels(self._features(z[block])) for block in self._blocks(len(z))]
        logs: Array = np.log(np.concatenate(sums) + 1e-300) + constant
        return logs

    def place(self, cube: Array, shift: float) -> Array:
        """Points of the mixture, from points of a cube with one more dimension. Each component takes a run of them."""
        from scipy.special import ndtri

        count, size = len(cube), self.means.shape[1]
        normal = ndtri(np.clip(cube, 1e-10, 1 - 1e-10))
        z: Array = normal[:, 1:] * np.interp(normal[:, 0], *_radii(_freedom(size)))[:, None]
        ends = np.floor(np.cumsum(self.weights)[:-1] * count + shift).astype(int)
        for run, mean, root in zip(np.split(z, ends), self.means, self.roots, strict=True):
            run[:] = mean + run @ root.T
        return z

    def draw(self, count: int, random: np.random.Generator) -> Array:
        return self.place(random.random((count, self.means.shape[1] + 1)), random.random())

    def refit(self, z: Array, weights: Array, rounds: int) -> "Mixture":
        """Expectation–maximisation on weighted points. A component with too few points to shape it is dropped."""
        mixture, size = self, z.shape[1]
        rows, columns = np.triu_indices(size)
        effective = 1 / (weights @ weights)
        for _ in range(rounds):
            centre, _, heights, _ = mixture._quadratic
            sums = np.zeros((len(heights), 1 + size + len(rows)))
            for block in mixture._blocks(len(z)):
                features = mixture._features(z[block])
                kernels = mixture._kernels(features)
                sums += kernels @ (features * (weights[block] / (heights @ kernels + 1e-300))).T
            sums *= heights[:, None]
            alive = sums[:, 0] * effective >= min(2.0, sums[:, 0].max() * effective)
            mass, moments = sums[alive, 0], sums[alive, 1:] / sums[alive, :1]
            means, scales = moments[:, :size], np.empty((len(mass), size, size))
            scales[:, rows, columns] = scales[:, columns, rows] = moments[:, size:]
            scales -= means[:, :, None] * means[:, None]
            # The scale is narrower than the covariance of a t; and one with few points keeps some of its old shape.
            trust = (mass * effective / (mass * effective + size))[:, None, None]
            scales = trust * 0.9 * scales + (1 - trust) * mixture.scales[alive]
            mixture = Mixture(mass / mass.sum(), means + centre, _definite(scales))
        return mixture

    def divided(self, most: int) -> "Mixture":
        """With the heaviest components each cut in two across their longest axis, up to `most` in all."""
        chosen = np.argsort(-self.weights)[: max(most - len(self.weights), 0)]
        lengths, axes = np.linalg.eigh(self.scales[chosen])
        shift = 0.7 * axes[:, :, -1] * np.sqrt(lengths[:, -1:])
        weights, means, scales = self.weights.copy(), self.means.copy(), self.scales.copy()
        weights[chosen] /= 2
        means[chosen] += shift
        scales[chosen] -= shift[:, :, None] * shift[:, None]
        return Mixture(
            np.concatenate([weights, weights[chosen]]),
            np.concatenate([means, means[chosen] - 2 * shift]),
            np.concatenate([scales, scales[chosen]]),
        )

    def steps(self, count: int, random: np.random.Generator) -> Array:
        """Symmetric random steps, each in the shape of some component and of any length up to its own."""
        roots = self.roots[random.permutation(systematic(self.weights, count))]
        normal = random.standard_normal((count, self.means.shape[1])) * 10 ** random.uniform(-1, 0.2, (count, 1))
        steps: Array = np.einsum("pij,pj->pi", roots, normal)
        return steps


def _definite(scales: Array) -> Array:
    lengths, axes = np.linalg.eigh(scales)
    lengths = np.maximum(lengths, 1e-13 * lengths[:, -1:] + 1e-20)
    definite: Array = (axes * lengths[:, None]) @ axes.transpose(0, 2, 1)
    return definite
