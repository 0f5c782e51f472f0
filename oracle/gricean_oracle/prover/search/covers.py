"""Branch and bound: splits a range until interval arithmetic, or the signs of coefficients, settle each part."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq_mpoly

from gricean_oracle.cells import sign_of, to_fmpq
from gricean_oracle.orthants import orthant_sign
from gricean_oracle.prover.checker.boxes import Box, Point, cut, halves, is_bounded
from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.checker.enclosures import Enclosure
from gricean_oracle.prover.checker.lemmas import Cuts
from gricean_oracle.prover.checker.witnesses import sign_at
from gricean_oracle.prover.search.points import middle, spread
from gricean_spec.intervals import Interval

_FARTHEST = 10**40


def cover_by_coefficients(polynomial: fmpq_mpoly, ranges: Sequence[Interval], effort: Effort, most: int) -> Cuts | None:
    cuts: list[Sequence[Any] | None] = []
    pending = [(polynomial, list(ranges), 0)]
    # Related terms are treated as independent, and the polynomial often changes sign where they could never be.
    points = spread({str(i): within for i, within in enumerate(ranges)}, 24) if len(polynomial) > 8 else []
    effort.spend(len(points) * len(polynomial))
    signs = {sign_of(polynomial(*map(to_fmpq, point.values()))) for point in points}
    if {1, -1} <= signs:
        return None
    while pending and len(cuts) < most:
        polynomial, ranges, depth = pending.pop()
        if (sign := orthant_sign(polynomial, ranges, effort.spend)) is not None:
            signs.add(sign)
            cuts.append(None)
        else:
            used = [i for i, degree in enumerate(polynomial.degrees()) if degree > 0]
            centre = list(map(middle, ranges))
            if abs(at := centre[i := used[depth % len(used)]]) > _FARTHEST:
                return None
            signs.add(sign_of(polynomial(*map(to_fmpq, centre))))
            cuts.append((i, at))
            below, above = ([*ranges[:i], half, *ranges[i + 1 :]] for half in cut(ranges[i], at))
            on = polynomial.subs({i: to_fmpq(at)})
            pending += [(polynomial, above, depth + 1), (polynomial, below, depth + 1), (on, list(ranges), depth + 1)]
        if {1, -1} <= signs:
            return None
    return None if pending else cuts


def _widest(enclosure: Enclosure, box: Box, splits: dict[str, int]) -> str:
    """The parameter that adds most to the width of the enclosure, if the slopes tell. Otherwise each in turn."""
    if enclosure.slopes and all(slope.is_finite() for slope in enclosure.slopes.values()):
        widths = {name: to_fmpq((box[name].high or 0) - (box[name].low or 0)) for name in enclosure.names}
        name = max(widths, key=lambda name: (enclosure.slopes[name].abs_upper() * widths[name]).mid())
        if splits[name] < min(splits.values()) + 12:
            return name
    return min(enclosure.names, key=lambda name: (splits[name], is_bounded(box[name])))


def cover_by_boxes(
    enclosure: Enclosure, box: Box, effort: Effort, steps: float, expected: int, found: list[Point]
) -> Cuts | None:
    """Cuts after which each part has the `expected` sign. A point with another sign is added to `found`."""
    cuts: list[Sequence[Any] | None] = []
    cost = enclosure.size * (3 + len(enclosure.names)) * (1 + enclosure.precision // 512)
    pending = [(box, dict.fromkeys(enclosure.names, 0), False)]
    while pending:
        part, splits, is_hopeless = pending.pop()
        if not is_hopeless:
            if cuts and (steps := steps - cost) < 0:
                return None
            effort.spend(cost)
            if enclosure.sign(part) == expected:
                cuts.append(None)
                continue
        centre = {name: middle(within) for name, within in part.items()}
        if sign_at(enclosure.root, centre, enclosure.precision) != expected:
            found.append(centre)
            return None
        name = _widest(enclosure, part, splits)
        if splits[name] > enclosure.precision - 16 or abs(centre[name]) > _FARTHEST:
            found.append(centre)
            return None
        cuts.append((name, Fraction(centre[name])))
        deeper = {**splits, name: splits[name] + 1}
        skips = not is_hopeless and enclosure.size > 500 and not all(x.is_finite() for x in enclosure.slopes.values())
        pending += [(half, deeper, skips) for half in reversed(halves(part, name, centre[name]))]
    return cuts
