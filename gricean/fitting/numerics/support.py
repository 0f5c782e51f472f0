"""The support of the flat prior: a box of parameters, less what related bounds cut away."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from gricean.fitting.numerics.arrays import Array, LogDensity
from gricean.fitting.numerics.enclosures import judge, margin
from gricean_spec.errors import BadInput
from gricean_spec.nodes import Variable
from gricean_spec.questions import Connective, Formula, comparisons, conjuncts

FAR = 1e100  # an end beyond this is no bound
_NEAR = 1e-300  # an open end at 0 stands for this


@dataclass(frozen=True, eq=False)
class Support:
    """`low` and `high` are the least and greatest doubles allowed, or infinite. All of `cuts` must hold."""

    names: tuple[str, ...]
    low: Array
    high: Array
    cuts: tuple[Formula, ...] = ()

    @classmethod
    def of(cls, free: Sequence[Variable], wheres: Sequence[Formula]) -> "Support | None":
        """None when the range has no volume. A name that comes twice has both its ranges."""
        names = tuple(dict.fromkeys(variable.name for variable in free))
        ranges = [[variable.within for variable in free if variable.name == name] for name in names]
        low = np.array([max(_end(r.low, r.low_closed, -1) for r in group) for group in ranges])
        high = np.array([min(_end(r.high, r.high_closed, 1) for r in group) for group in ranges])
        return cls(names, low, high).within(Connective("and", tuple(wheres))) if (low < high).all() else None

    def within(self, where: Formula) -> "Support | None":
        if not (cuts := (*self.cuts, *conjuncts(where))):
            return self
        if equations := [part for part in comparisons(where) if part.relation == "=="]:
            left, right = equations[0].left_text, equations[0].right_text
            raise BadInput(f"{left} == {right} leaves no range to fit over", f"tie them with --set {left}={right}.")
        low, high = self.low.copy(), self.high.copy()
        for _ in range(2 * len(low) + 2):  # A bound on one parameter may give a bound on the next.
            before = np.array([low, high])
            for position in range(len(low)):
                low[position], high[position] = _shave(self.names, cuts, low, high, position)
                if not low[position] < high[position]:
                    return None
            box = dict(zip(self.names, zip(low, high, strict=True), strict=True))
            cuts = tuple(cut for cut in cuts if not judge(cut, box)[0])
            if not cuts or np.array_equal(before, [low, high]):
                break
        return Support(self.names, low, high, cuts) if all(judge(cut, box)[1] for cut in cuts) else None

    @property
    def unbounded(self) -> list[str]:
        return [name for name, width in zip(self.names, self.high - self.low, strict=True) if width == math.inf]

    @property
    def bounds(self) -> dict[str, tuple[float, float]]:
        return {name: (tidy(a), tidy(b)) for name, a, b in zip(self.names, self.low, self.high, strict=True)}

    def margins(self, points: Array) -> Array:
        """[point, cut]: negative where the cut excludes the point."""
        named = dict(zip(self.names, points.T, strict=True))
        return np.array([np.broadcast_to(margin(cut, named), len(points)) for cut in self.cuts]).T

    def contains(self, points: Array) -> Array:
        inside: Any = ((points >= self.low) & (points <= self.high)).all(axis=1)
        return np.asarray(inside & (self.margins(points) > 0).all(axis=1) if self.cuts else inside)

    def restrict(self, log_density: LogDensity) -> LogDensity:
        """−∞ outside the support, where a model need not have a meaning and is never evaluated."""

        def restricted(points: Array) -> Array:
            inside = self.contains(points)
            if inside.all():
                return log_density(points)
            logs = np.full(len(points), -np.inf)
            logs[inside] = log_density(points[inside])
            return logs

        return restricted

    def segments(self, through: Array, position: int) -> tuple[Array, Array, Array]:
        """Where the lines along one parameter, `through` each point, are inside: each stretch's line, start and end."""
        line = np.arange(len(through))
        start, end = np.full(len(line), self.low[position]), np.full(len(line), self.high[position])
        if not self.cuts:
            return line, start, end
        found = []
        for depth in range(16):
            box = {name: (column, column) for name, column in zip(self.names, through[line].T, strict=True)}
            box[self.names[position]] = start, end
            always, maybe = (np.broadcast_to(a, line.shape) for a in judge(Connective("and", self.cuts), box))
            # An enclosure ignores the part of a stretch where a bound is undefined, so its ends are tried too.
            for edge in (start, end):
                always = always & judge(Connective("and", self.cuts), box | {self.names[position]: (edge, edge)})[1]
            found.append((line[always], start[always], end[always]))
            open_ = maybe & ~always & (start < end)
            if open_.sum() > 4000 * len(through):
                if depth > 10:
                    break
                raise BadInput("the bounds are too tangled to follow", "name each parameter once in each comparison.")
            line, start, end = split(line[open_], start[open_], end[open_], 8)
        line, start, end = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((end, start, line))
        line, start, end = line[order], start[order], end[order]
        first = np.ones(len(line), dtype=bool)
        first[1:] = (line[1:] != line[:-1]) | (start[1:] > end[:-1])
        return line[first], start[first], end[np.roll(first, -1)]


def split(line: Array, start: Array, end: Array, pieces: int) -> tuple[Array, Array, Array]:
    edges = start[:, None] + (end - start)[:, None] * np.linspace(0, 1, pieces + 1)
    edges[:, -1] = end
    return np.repeat(line, pieces), edges[:, :-1].ravel(), edges[:, 1:].ravel()


def tidy(end: float) -> float:
    """The bound that a double just inside it stands for."""
    return 0.0 if abs(end) <= _NEAR else float(f"{end:.14g}")


def _end(end: Fraction | None, closed: bool, outwards: int) -> float:
    if end is None or abs(end) > FAR:
        return outwards * math.inf
    if closed and Fraction(repr(float(end))) == end:
        return float(end)
    return math.nextafter(float(end), -outwards * math.inf) if end else -outwards * _NEAR


def _ranks(values: Array) -> Array:
    """Integers in the order of the doubles, and back again."""
    bits = values.view(np.int64)
    return np.where(bits < 0, np.iinfo(np.int64).min - bits, bits)


def _shave(names: Sequence[str], cuts: Sequence[Formula], low: Array, high: Array, position: int) -> list[float]:
    """The ends of one parameter, less the slabs of the box in which the cuts cannot hold."""
    box = dict(zip(names, zip(low, high, strict=True), strict=True))
    ends = [float(low[position]), float(high[position])]

    def may_hold(side: int, ranks: Sequence[int]) -> Array:
        inner = _ranks(np.array(ranks, dtype=np.int64)).view(np.float64)
        slab = (ends[0], inner) if side == 0 else (inner, ends[1])
        return np.broadcast_to(judge(Connective("and", tuple(cuts)), box | {names[position]: slab})[1], len(ranks))

    for side in (0, 1):
        outer, inner = _ranks(np.clip([ends[side], ends[1 - side]], -FAR, FAR)).tolist()
        at_outer, at_inner = may_hold(side, [outer, inner])
        if not at_inner:
            return [math.nan, math.nan]
        if not at_outer:
            while abs(inner - outer) > 1:
                trials = [outer + (inner - outer) * k // 64 for k in range(65)]
                first = int(may_hold(side, trials).argmax())
                outer, inner = trials[first - 1], trials[first]
            end = float(_ranks(np.array([inner])).view(np.float64)[0])
            ends[side] = end if abs(end) > _NEAR else (_NEAR, -_NEAR)[side]
    return ends
