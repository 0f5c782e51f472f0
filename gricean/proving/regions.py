"""`region`: where a claim holds, over one parameter or two."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Context, Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

from gricean.display import Displayed
from gricean.output.formats import json_value
from gricean.proving.accounts import decimal_bracket, formula
from gricean.proving.deciding import budget, refuse_ambiguity
from gricean_oracle.cells import to_fmpq
from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.checker.rejection import EmptyRange
from gricean_oracle.prover.regions.charts import Chart, Mark, Part, tightened
from gricean_oracle.prover.regions.statuses import Status
from gricean_oracle.prover.regions.tilings import Tile, tile
from gricean_oracle.ranges import narrowed
from gricean_oracle.rounding import rational_to_decimal
from gricean_spec import BadInput, limits, load
from gricean_spec.intervals import Interval
from gricean_spec.names import name_list
from gricean_spec.questions import Claim

_KINDS: tuple[Status, ...] = ("holds", "fails", "unknown")
DIGITS, _MOST_DIGITS = 15, 300
_TIMED_OUT = "The time limit was reached. With a longer one, more may be settled."


@dataclass(frozen=True)
class End:
    """`bracket` holds the end between two rationals. `polynomial` is 0 there, if the end is not rational."""

    decimal: str
    closed: bool
    bracket: tuple[Fraction, Fraction] | None = None
    exact: str | None = None
    polynomial: str | None = None

    def __float__(self) -> float:
        return float(self.decimal)

    def __str__(self) -> str:
        if self.exact and len(self.exact) <= 60:
            return self.exact
        if not self.bracket:
            return self.decimal
        # Digits before an ellipsis are the number's own first digits, so they are not rounded up.
        leading = Context(len(Decimal(self.decimal).as_tuple().digits), ROUND_DOWN)
        low, high = (Fraction(leading.divide(end.numerator, end.denominator)) for end in self.bracket)
        return (rational_to_decimal(to_fmpq(low), leading.prec) if low == high else self.decimal) + "…"

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "bracket": self.bracket and [str(to_fmpq(end)) for end in self.bracket]}


@dataclass(frozen=True)
class Span:
    low: End
    high: End


@dataclass(frozen=True, repr=False)
class Region(Displayed):
    """Where the claim holds for all values of the other free parameters, where it does not, and what is unsettled."""

    claim: str
    over: str
    holds: tuple[Span, ...]
    fails: tuple[Span, ...]
    unknown: tuple[Span, ...]
    declared: Interval  # The ends of the parameter's own range go without saying.
    timed_out: bool = False

    def _text(self, span: Span) -> str:
        low, high = span.low, span.high
        if low == high:
            return f"{self.over} = {low}"
        within = self.declared
        has_low = low.bracket and (*low.bracket, low.closed) != (within.low, within.low, within.low_closed)
        has_high = high.bracket and (*high.bracket, high.closed) != (within.high, within.high, within.high_closed)
        above, below = ("<=" if end.closed else "<" for end in (low, high))
        if has_low and has_high:
            return f"{low} {above} {self.over} {below} {high}"
        if has_low:
            return f"{self.over} {above.replace('<', '>')} {low}"
        return f"{self.over} {below} {high}" if has_high else f"every {self.over}"

    def __str__(self) -> str:
        nothing = f"no {self.over}" + (" is known to satisfy the claim" if self.unknown else " satisfies the claim")
        lines = [" or ".join(map(self._text, self.holds)) or nothing]
        ends = {end.bracket: end for span in self.holds for end in (span.low, span.high)}
        for (low, high), end in ((bracket, end) for bracket, end in ends.items() if bracket):
            if low != high and end.exact:
                lines.append(f"{end.exact} ≈ {end.decimal}")
            elif low != high:
                is_short = end.polynomial and len(end.polynomial) < 400
                what = f"is the root of {end.polynomial}" if is_short else "lies"
                first, last = (rational_to_decimal(to_fmpq(x), len(end.decimal) + 4) for x in (low, high))
                lines.append(f"{end} {what} between {first} and {last}")
        if self.unknown:
            lines.append(f"unknown: {' or '.join(map(self._text, self.unknown))}")
        return "\n  ".join(lines + [_TIMED_OUT] * self.timed_out)

    __repr__ = __str__

    def to_json(self) -> dict[str, Any]:
        spans: dict[str, Any] = {
            kind: [{"low": span.low.to_json(), "high": span.high.to_json()} for span in getattr(self, kind)]
            for kind in _KINDS
        }
        return {"claim": self.claim, "over": self.over, **spans, "timed_out": self.timed_out}


@dataclass(frozen=True, repr=False)
class BoxRegion(Displayed):
    """Boxes inside which the claim holds, fails or is unsettled. `shares` are of the area that they cover."""

    claim: str
    over: tuple[str, ...]
    bounds: Tile
    holds: tuple[Tile, ...]
    fails: tuple[Tile, ...]
    unknown: tuple[Tile, ...]
    timed_out: bool = False

    @property
    def shares(self) -> Mapping[str, Fraction]:
        areas = {kind: sum(math.prod(b - a for a, b in box) for box in getattr(self, kind)) for kind in _KINDS}
        return {kind: Fraction(area) / sum(areas.values()) for kind, area in areas.items()}

    def __str__(self) -> str:
        sides = [f"{name} in ({float(a):g}, {float(b):g})" for name, (a, b) in zip(self.over, self.bounds, strict=True)]
        lines = [f"{k:<8}{float(share):7.2%} in {len(getattr(self, k))} boxes" for k, share in self.shares.items()]
        return "\n  ".join([", ".join(sides), *lines] + [_TIMED_OUT] * self.timed_out)

    __repr__ = __str__

    def to_json(self) -> dict[str, Any]:
        boxes = {kind: [dict(zip(self.over, box, strict=True)) for box in getattr(self, kind)] for kind in _KINDS}
        shares = {kind: float(share) for kind, share in self.shares.items()}
        about = {"claim": self.claim, "over": self.over, "bounds": self.bounds, "shares": shares}
        return dict(json_value({**about, **boxes, "timed_out": self.timed_out}))


def _end(mark: Mark, closed: bool, infinite: str, digits: int) -> End:
    if mark is None:
        return End(infinite, False)
    if isinstance(mark, Fraction):
        return End(rational_to_decimal(to_fmpq(mark), digits), closed, (mark, mark), str(to_fmpq(mark)))
    for spare in (3, 12, 40):
        root = tightened(mark, Fraction(1, 10 ** (digits + spare)))
        decimals = {rational_to_decimal(to_fmpq(end), digits) for end in (root.low, root.high)}
        if len(decimals) == 1:
            break
    bracket = decimal_bracket(root, digits + 2)
    exact = formula(mark.piece, mark.root.exact) if mark.root.exact else None
    return End(min(decimals), closed, bracket, exact, mark.root.polynomial)


def _spans(parts: Sequence[Part], kind: str, digits: int) -> Iterator[Span]:
    for status, group in groupby(parts, lambda part: part.status):
        if status == kind:
            first, last = (run := list(group))[0], run[-1]
            yield Span(_end(first.low, first.is_point, "-inf", digits), _end(last.high, last.is_point, "inf", digits))


def _over_one(claim: Claim, name: str, effort: Effort, digits: int) -> Region:
    chart = Chart(claim, name, effort)
    parts, within = chart.parts(), chart.variable.within
    if all(part.status == "outside" for part in parts):
        raise EmptyRange(claim)
    holds, fails, unknown = (tuple(_spans(parts, kind, digits)) for kind in _KINDS)
    return Region(claim.text, name, holds, fails, unknown, within)


def _over_two(claim: Claim, names: tuple[str, ...], effort: Effort) -> BoxRegion:
    ranges = {variable.name: variable.within for variable in claim.free}
    ranges = narrowed(ranges, claim.where) if claim.where else ranges
    bounds = []
    for name in names:
        if (low := ranges[name].low) is None or (high := ranges[name].high) is None:
            hint = f"bound it, as in --where '{0 if low is None else low} < {name} < {10 + (low or 0)}'."
            raise BadInput(f"a region over two parameters needs a bounded box, and {name} is not bounded", hint)
        bounds.append((low, high))
    effort.steps /= 3
    tiles = tile(claim, names, tuple(bounds), effort)
    if not any(tiles[kind] for kind in _KINDS) or any(low == high for low, high in bounds):
        raise EmptyRange(claim)
    holds, fails, unknown = (tuple(tiles[kind]) for kind in _KINDS)
    return BoxRegion(claim.text, names, tuple(bounds), holds, fails, unknown)


def region(
    model: Any,
    claim: str,
    /,
    over: str | Sequence[str],
    free: Iterable[str] = (),
    where: str | None = None,
    *,
    digits: int = DIGITS,
    effort: float = 1,
    time_limit: float | None = 60,
    **settings: Any,
) -> Region | BoxRegion:
    """Where `claim` holds along the parameter `over`, or in a box of two, for all values of the other free ones."""
    model = load(model, **settings)
    names = (over,) if isinstance(over, str) else tuple(over)
    free = model.freed([*names, *name_list(free)], where, list(settings))
    refuse_ambiguity(model, free, effort=effort != 1, time_limit=time_limit != 60)
    return region_of(model.claim(claim, free, where, list(settings)), names, budget(effort, time_limit), digits)


def region_of(claim: Claim, names: tuple[str, ...], effort: Effort, digits: int = DIGITS) -> Region | BoxRegion:
    if len(names) not in (1, 2) or len(set(names)) < len(names):
        raise BadInput("a region is over one parameter, or two different ones", "leave any others free.")
    limits.require(digits, _MOST_DIGITS, "digits in the end of a region", "ask for fewer.")
    found = _over_one(claim, names[0], effort, max(digits, 1)) if len(names) == 1 else _over_two(claim, names, effort)
    return replace(found, timed_out=bool(found.unknown) and time.monotonic() >= effort.deadline)
