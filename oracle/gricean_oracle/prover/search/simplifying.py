"""Makes a counterexample simple. Each simpler point is confirmed afresh."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial

from gricean_oracle.balls import Balls
from gricean_oracle.cells import Cell, Graph, to_fraction
from gricean_oracle.prover.checker.boxes import Point
from gricean_oracle.prover.checker.effort import Effort, Exhausted
from gricean_oracle.prover.checker.pieces import Piece
from gricean_oracle.prover.checker.rejection import Rejected
from gricean_oracle.prover.checker.witnesses import Witness, confirm, values_at
from gricean_oracle.prover.search.points import fraction_of, simplest_near
from gricean_spec.errors import InvalidCell


def _simplified(
    witness: Witness, point: dict[str, Cell], values_of: Callable[[dict[str, Cell]], Mapping[str, Cell]], effort: Effort
) -> Witness:
    """Make each coordinate of `point` in turn as simple as it can be, while the claim still fails."""
    graph, tried = Graph(), dict[Fraction, Witness | None]()

    def fails(name: str, number: Fraction) -> bool:
        if number not in tried:
            tried[number] = None
            with suppress(InvalidCell, Rejected):
                tried[number] = confirm(witness.piece.claim, values_of({**point, name: graph.number(number)}), effort)
        return tried[number] is not None

    with suppress(Exhausted):
        for name in [*point, *list(point)[:-1]]:
            is_rational = point[name].kind == "number"
            number = to_fraction(point[name].value) if is_rational else fraction_of(Balls(precision=256)(point[name]))
            if number is not None:
                tried = {number: witness} if is_rational else {}
                if (found := simplest_near(number, partial(fails, name), 400 if is_rational else 8)) is not None:
                    witness, point[name] = tried[found] or witness, graph.number(found)
    return witness


def simplify(witness: Witness, piece: Piece, point: Point, effort: Effort) -> Witness:
    """`witness` is at `point` of `piece`. A piece's own variables move together along a bound that relates them."""
    if len(point) > 1 and any(value.kind not in ("variable", "number") for value in piece.values.values()):
        start = {name: piece.graph.number(x) for name, x in point.items()}
        witness = _simplified(witness, start, partial(values_at, piece), effort)
    return _simplified(witness, dict(witness.piece.values), dict, effort)
