"""Integrates over one or two parameters, by nested adaptive Clenshaw–Curtis rules.

A likelihood may be far narrower than the gaps between nodes, but its log is smooth at any number of trials. So a
panel is split not only when two rules disagree, but also when the bend of the logs says that a peak may lie between
its nodes. SciPy's integrators see only the values, and miss such a peak; nor can they integrate many lines at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from gricean.fitting.numerics.arrays import Array, Integral, LogDensity, Marginal, log_sum, shares
from gricean.fitting.numerics.support import Support, split

TOLERANCE = 1e-6
_PANELS = 250_000  # in one batch of lines; past this the error is reported as it stands

_NODES = -np.cos(np.linspace(0, np.pi, 17))
_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, 16)).T  # from values to a Chebyshev series
_FINE = -np.cos(np.linspace(0, np.pi, 257))
_RUNNING = chebyshev.chebval(_FINE, chebyshev.chebint(_COEFFICIENTS.T, lbnd=-1)) / 2  # from values to integrals
_WEIGHTS = _RUNNING[:, -1]
_GAPS = np.diff(_NODES)
_PLACES = np.clip((_NODES + 1) / 2, 1e-11, 1 - 1e-11)  # the ends of a range are often singular


@dataclass(frozen=True, eq=False)
class Panels:
    """The stretches into which some lines were cut, with the log of the integrand at each one's nodes."""

    line: Array
    start: Array
    end: Array
    logs: Array
    totals: Array  # the log of each line's integral
    errors: Array  # relative, for each line

    @property
    def nodes(self) -> Array:
        return _nodes(self.start, self.end)

    @property
    def log_weights(self) -> Array:
        logs: Array = self.logs + np.log((self.end - self.start)[:, None] * _WEIGHTS)
        return logs

    def marginal(self) -> Marginal:
        order = np.argsort(self.start)
        start, width = self.start[order, None], (self.end - self.start)[order, None]
        running = np.exp(self.logs[order] - self.logs.max()) @ _RUNNING * width
        running[1:] += np.cumsum(running[:-1, -1:], axis=0)
        cumulative = np.maximum.accumulate(np.maximum(running.ravel(), 0))
        return Marginal((start + width * (_FINE + 1) / 2).ravel(), cumulative / cumulative[-1])


def _nodes(start: Array, end: Array) -> Array:
    return np.asarray(np.clip(start[:, None] + (end - start)[:, None] * _PLACES, start[:, None], end[:, None]))


def _assess(logs: Array) -> tuple[Array, Array, Array]:
    """For each panel, as logs: the mean of the integrand, its error, and the height of any peak that may be hidden."""
    finite = np.isfinite(logs)
    top = np.where(finite.any(axis=1), logs.max(axis=1), 0)
    values = np.exp(logs - top[:, None])
    tail = abs(values @ _COEFFICIENTS[:, -4:]).max(axis=1)

    slopes = np.diff(logs, axis=1) / _GAPS
    bends = np.nan_to_num(-np.diff(slopes, axis=1) / (_GAPS[1:] + _GAPS[:-1]), nan=0, posinf=0, neginf=0)
    bends = np.concatenate([bends[:, :1], bends, bends[:, -1:]], axis=1)
    bulge = np.maximum(bends[:, 1:], bends[:, :-1]) * _GAPS**2  # 4 times what a parabola rises above its chord
    # Nor does a concave curve rise above the chords on either side, carried on. That spares the flanks of a peak.
    higher, beyond = np.maximum(logs[:, 1:], logs[:, :-1]), np.full((len(logs), 1), np.inf)
    from_left = logs[:, :-1] + _GAPS * np.concatenate([beyond, slopes[:, :-1]], axis=1)
    from_right = logs[:, 1:] - _GAPS * np.concatenate([slopes[:, 1:], -beyond], axis=1)
    bulge = np.fmin(bulge, 3 * (np.fmin(from_left, from_right) - higher))
    hidden = np.where(bulge > 4, higher + bulge, -np.inf).max(axis=1)

    # The integrand may go on rising from the last node that has any mass to the edge of the support.
    ragged = finite.any(axis=1) & ~finite.all(axis=1)
    spread = np.where(finite.sum(axis=1) > 2, top - np.where(finite, logs, np.inf).min(axis=1), 1e3)
    hidden = np.where(ragged, np.maximum(hidden, top + spread), hidden)
    return top + np.log(values @ _WEIGHTS), top + np.log(tail), hidden


def _lines(
    evaluate: Callable[[Array, Array], Array],
    count: int,
    segments: tuple[Array, Array, Array],
    breaks: Sequence[float],
    tolerance: float,
    highest: float = -np.inf,
) -> Panels:
    """Integrate along `count` lines at once. `evaluate` takes [panel] lines and [panel, node] places.

    A line far below the others, or below `highest`, is needed only roughly: its log guides the outer integral.
    """
    line, start, end = segments
    edges = np.clip(np.array([-np.inf, *breaks, np.inf]), start[:, None], end[:, None])
    fresh = np.repeat(line, len(breaks) + 1), edges[:, :-1].ravel(), edges[:, 1:].ravel()
    kept: list[Array] = []
    while True:
        line, start, end = (part[fresh[1] < fresh[2]] for part in fresh)
        logs = evaluate(line, _nodes(start, end)) if len(line) else np.empty((0, len(_NODES)))
        with np.errstate(all="ignore"):
            parts: list[Array] = [line, start, end, logs, *(part + np.log(end - start) for part in _assess(logs))]
            parts = [np.concatenate(pair) for pair in zip(kept, parts, strict=True)] if kept else parts
            line, start, end, logs, mass, error, hidden = parts
            totals = np.full(count, -np.inf)
            np.logaddexp.at(totals, line, mass)
            # A bound on a hidden peak is itself an estimate, so it must be negligible by a wide margin.
            doubts = np.maximum(error, hidden + 5) - totals[line]
            depth = np.maximum(max(highest, totals.max()) - totals[line] - 20, 0)
            doubt = np.nan_to_num(np.exp(np.minimum(doubts - np.minimum(depth, 14 + 0.002 * depth), 0)))
        errors = np.bincount(line, doubt, count)
        allowed = tolerance / np.bincount(line, minlength=count)[line]
        divisible = end - start > 1e-14 * np.maximum(abs(start), abs(end)) + 1e-40
        coarse = (errors[line] > tolerance) & (doubt > allowed) & divisible
        if not coarse.any() or len(line) > min(_PANELS, 2000 * count):
            errors = np.bincount(line, np.nan_to_num(np.exp(np.minimum(doubts, 0))), count)
            return Panels(line, start, end, logs, totals, errors)
        kept = [part[~coarse] for part in parts]
        far = doubt > 1e-2
        cut = [split(line[some], start[some], end[some], n) for some, n in ((coarse & ~far, 2), (coarse & far, 4))]
        fresh = (np.r_[cut[0][0], cut[1][0]], np.r_[cut[0][1], cut[1][1]], np.r_[cut[0][2], cut[1][2]])


def _tolerance(log_density: LogDensity) -> float:
    """No rule can do better than the rounding in a likelihood of very many trials."""
    return max(TOLERANCE, getattr(log_density, "rounding", 0.0))


def _breaks(support: Support, position: int, peaks: Array) -> list[float]:
    """A node on each peak, and a panel for each order of magnitude of a wide range."""
    low, high = support.low[position], support.high[position]
    decades = 10.0 ** np.arange(0.5, np.log10(high - low) - 1)
    return sorted({x for x in (*decades, *-decades, *peaks[:, position]) if low < x < high})


def _plane(log_density: LogDensity, support: Support, peaks: Array, outer: int) -> tuple[Panels, float, Array, Array]:
    """The outer panels, the relative error, and every node of the inner lines with the log of its weight."""
    inner = 1 - outer
    batches: list[tuple[Array, Panels]] = []

    def points(places: Array, line: Array, nodes: Array) -> Array:
        pair = np.broadcast_arrays(places[line, None], nodes)
        return np.stack(pair if outer == 0 else pair[::-1], axis=-1).reshape(-1, 2)

    def across(_: Array, nodes: Array) -> Array:
        places = nodes.ravel()
        panels = _lines(
            lambda line, x: log_density(points(places, line, x)).reshape(x.shape),
            len(places),
            support.segments(np.stack([places, places], axis=1), inner),
            _breaks(support, inner, peaks),
            _tolerance(log_density) / 2,
            max((done.totals.max() for _, done in batches), default=-np.inf),
        )
        batches.append((places, panels))
        return panels.totals.reshape(nodes.shape)

    whole = np.zeros(1, dtype=int), support.low[[outer]], support.high[[outer]]
    panels = _lines(across, 1, whole, _breaks(support, outer, peaks), _tolerance(log_density))

    # Only the lines of the final outer panels count, each with the share of the whole that it carries.
    used, where = np.unique(panels.nodes.ravel(), return_inverse=True)
    share = np.bincount(where, shares(panels.log_weights.ravel())) if panels.totals[0] > -np.inf else 0 * used
    error, nodes, logs = float(panels.errors[0]), [], []
    for places, lines in reversed(batches):
        found = np.minimum(np.searchsorted(used, places), len(used) - 1)
        first = np.zeros(len(places), dtype=bool)
        first[np.unique(places, return_index=True)[1]] = True
        counts = first & (used[found] == places)
        carried = np.where(counts, share[found], 0)
        share[found[counts]] = 0
        error += float(carried @ lines.errors)
        some = carried[lines.line] > 1e-18
        line = lines.line[some]
        nodes.append(points(places, line, lines.nodes[some]))
        logs.append((lines.log_weights[some] + (np.log(carried[line]) - lines.totals[line])[:, None]).ravel())
    return panels, error, np.concatenate(nodes), np.concatenate(logs)


def integrate(log_density: LogDensity, support: Support, peaks: Array, marginals: bool = True) -> Integral | None:
    """None if the integrand is 0 throughout. With `marginals`, two parameters are integrated in both orders."""
    if len(support.names) == 1:
        panels = _lines(
            lambda _, x: log_density(x.reshape(-1, 1)).reshape(x.shape),
            1,
            support.segments(support.low[None], 0),
            _breaks(support, 0, peaks),
            _tolerance(log_density),
        )
        runs = [(panels, float(panels.errors[0]), panels.nodes.reshape(-1, 1), panels.log_weights.ravel())]
    else:
        runs = [_plane(log_density, support, peaks, outer) for outer in range(1 + marginals)]
    totals = [float(run[0].totals[0]) for run in runs]
    _, error, points, logs = min(runs, key=lambda run: (log_sum(run[3]) == -np.inf, run[1]))
    if min(totals) == -np.inf:
        return None
    value = totals[[run[2] is points for run in runs].index(True)]
    error = max(error, max(totals) - min(totals))
    return Integral(value, error, points, shares(logs), tuple(run[0].marginal() for run in runs), "quadrature")
