"""Counterexamples. Each is confirmed by reading the equations afresh at its point, and is then made simple."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from gricean_oracle.balls import Balls
from gricean_oracle.cells import Cell, Graph, to_fraction
from gricean_oracle.prover.boxes import Effort, Exhausted, Rejected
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


def simplify(witness: Witness, steps: float, deadline: float) -> Witness:
    """Make each coordinate in turn as simple as it can be, while the claim still fails."""
    claim, effort = witness.piece.claim, Effort(steps, deadline)
    if witness.root or not witness.statement.defined:
        return witness
    graph, tried = Graph(), dict[tuple[str, Fraction], Witness | None]()

    def fails(name: str, number: Fraction) -> bool:
        if (name, number) not in tried:
            tried[name, number] = None
            with suppress(InvalidCell):
                tried[name, number] = confirm(claim, {**witness.piece.values, name: graph.number(number)}, effort)
        return tried[name, number] is not None

    with suppress(Exhausted):
        for name in [*witness.piece.values, *list(witness.piece.values)[:-1]]:
            value = witness.piece.values[name]
            is_rational = value.kind == "number"
            number = to_fraction(value.value) if is_rational else fraction_of(Balls(precision=256)(value))
            tried = {(name, number): witness} if is_rational and number is not None else {}
            if number is not None:
                found = simplest_near(number, partial(fails, name), 400 if is_rational else 8)
                witness = witness if found is None else tried[name, found] or witness
    return witness
