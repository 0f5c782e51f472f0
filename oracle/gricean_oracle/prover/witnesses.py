"""Counterexamples. Each is confirmed by reading the equations afresh at its point, and is then made simple."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from gricean_oracle.balls import Balls
from gricean_oracle.cells import Cell, Graph, to_fraction
from gricean_oracle.prover.boxes import Effort, Exhausted, Point, Rejected
from gricean_oracle.prover.calculus import substitute
from gricean_oracle.prover.pieces import Piece, Statement
from gricean_oracle.prover.points import fraction_of, simplest_near
from gricean_oracle.prover.roots import Root
from gricean_spec.errors import InvalidCell, Undecided
from gricean_spec.questions import Claim


@dataclass(frozen=True)
class Witness:
    """`statement` is false or undefined on `piece`, a single point. With `root`, it is false at that root."""

    piece: Piece
    statement: Statement
    root: Root | None = None


def point_piece(claim: Claim, values: Mapping[str, Cell], effort: Effort) -> Piece | None:
    """The claim at one point, if that is within its range."""
    piece = Piece(claim, {}, values, effort)
    for variable in claim.free:
        within, value = variable.within, piece.values[variable.name]
        for end, closed, side in ((within.low, within.low_closed, 1), (within.high, within.high_closed, -1)):
            sign = side if end is None else piece.facts.sign(piece.graph.subtract(value, piece.graph.number(end)))
            if sign != side and not (closed and sign == 0):
                return None
    return piece if piece.value(piece.where) else None


def values_at(piece: Piece, point: Mapping[str, Fraction | Cell]) -> dict[str, Cell]:
    graph = Graph()
    cells = {name: substitute(graph, x, {}) if isinstance(x, Cell) else graph.number(x) for name, x in point.items()}
    return {name: substitute(graph, value, cells) for name, value in piece.values.items()}


def confirm(claim: Claim, values: Mapping[str, Cell], effort: Effort, undefined: int | None = None) -> Witness | None:
    """A statement that is false at the point, or else the one numbered `undefined` if it has no value there."""
    with suppress(Undecided, Rejected):
        if piece := point_piece(claim, values, effort):
            for i, statement in enumerate(piece.statements):
                if piece.value(statement) is False and (statement.defined or i == undefined):
                    return Witness(piece, statement)
    return None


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
