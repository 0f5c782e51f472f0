"""Where to cut a piece, so that the factors that stand in the way of a proof have one sign on each part."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from gricean_oracle.cells import Cell, to_fraction
from gricean_oracle.prover.checker.calculus import derivative, names_in
from gricean_oracle.prover.checker.pieces import Piece
from gricean_oracle.prover.search.ladder import Ladder
from gricean_oracle.prover.search.roots import NARROW, narrow, roots_of, solve

Cut: TypeAlias = tuple[str, Cell]


def exact_cut(piece: Piece, ladder: Ladder, factor: Cell, depth: int = 2, keep: str | None = None) -> Cut | None:
    """Where the factor is 0, solved for one variable; or first, where that solution leaves the range."""
    obstacles = []
    for name in reversed([name for name in piece.box if name in names_in(factor) and name != keep]):
        if not (solution := solve(ladder, factor, name)):
            continue
        slope, at = solution
        if not ladder.sign(slope) or not ladder.define(at):
            obstacles.append(slope)
            continue
        ends = [(side, piece.facts.end(name, side)) for side in (-1, 1)]
        gaps = [(side, piece.graph.subtract(end, at)) for side, end in ends if end.finite]
        if not (wrong := [gap for side, gap in gaps if ladder.sign(gap) != side]):
            return name, at
        obstacles += wrong
    cuts = (exact_cut(piece, ladder, other, depth - 1, keep) for other in piece.open_factors(*obstacles) if depth)
    return next(filter(None, cuts), None)


def cuts_at_roots(piece: Piece, ladder: Ladder, factors: Sequence[Cell]) -> Iterator[Cut]:
    """For factors in one variable: at a rational root, or else at an end of the root's bracket."""
    for factor in factors:
        if len(names := names_in(factor)) != 1:
            continue
        name, within = names[0], piece.box[names[0]]
        is_narrow = within.low and within.high and within.high - within.low <= 2 * NARROW * abs(within.low)
        extra = [point[name] for point in ladder.suspects]
        for root in roots_of(ladder, factor, extra, 48 if len(piece.facts.defined) < 3000 else 8):
            if root.exact and root.exact.kind == "number":
                at = to_fraction(root.exact.value)
            elif not is_narrow:
                was_cut_below = within.low and root.low - within.low <= 4 * NARROW * abs(root.low)
                at = root.high if was_cut_below else root.low
            elif len(factors) > 1:  # The roots of two factors share a bracket, and a finer one may part them.
                at = narrow(ladder, factor, name, root.low, root.high, NARROW**4).low
            else:
                continue
            if at in within:
                yield name, piece.graph.number(at)


def cuts_at_extrema(piece: Piece, ladder: Ladder, factors: Sequence[Cell]) -> Iterator[Cut | None]:
    """A factor that only touches 0 does so where its slope is 0."""
    for factor in factors if len(piece.facts.defined) < 1000 else ():
        for name in names_in(factor) if len(ladder.sampled(factor)) == 1 else ():
            ladder.sign(slope := derivative(piece.graph, factor, name), 3)
            yield from (exact_cut(piece, ladder, part) for part in piece.open_factors(slope))
