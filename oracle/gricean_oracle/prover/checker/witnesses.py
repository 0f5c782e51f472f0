"""Counterexamples. Each is confirmed by reading the equations afresh at its point, or by a change of sign."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from gricean_oracle.balls import Balls, ball_sign
from gricean_oracle.cells import Cell, Graph
from gricean_oracle.prover.checker.boxes import Point, without
from gricean_oracle.prover.checker.calculus import substitute
from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.checker.pieces import Piece
from gricean_oracle.prover.checker.rejection import Rejected
from gricean_oracle.prover.checker.statements import Statement
from gricean_spec.errors import Undecided
from gricean_spec.questions import Claim


@dataclass(frozen=True)
class Root:
    """`factor` has opposite signs at `low` and `high`."""

    name: str
    factor: Cell
    low: Fraction
    high: Fraction
    exact: Cell | None = None
    polynomial: str | None = None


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


def sign_at(cell: Cell, point: Point, most_precision: int = 2048) -> int | None:
    precision = 128
    while not (sign := ball_sign(Balls(point, precision)(cell))) and precision < most_precision:
        precision *= 4
    return sign


def fails_at_zeros(piece: Piece, statement: Statement, factor: Cell) -> bool:
    """Whether the statement is false, and `where` is true, wherever the factor is 0."""
    return piece.value(statement, {factor: 0}) is False and piece.value(piece.where, {factor: 0}) is True


def line_through(piece: Piece, point: Point, name: str) -> tuple[Piece, dict[str, Cell]]:
    """The part of the piece on which one variable moves, and the values of the others."""
    fixed = {other: piece.graph.number(x) for other, x in without(point, name).items()}
    return piece.moved({name: piece.box[name]}, fixed), fixed


def confirm_tie(piece: Piece, position: int, factor: Cell, point: Point, root: Root) -> Witness | None:
    """A factor that changes sign within the root's bracket is 0 there. `point` gives the other variables."""
    ends = [{**point, root.name: end} for end in (root.low, root.high)]
    if not all(end[name] in within for end in ends for name, within in piece.box.items()):
        return None
    piece.facts.require_defined(factor)
    statement = piece.defined.get(position)
    if not (statement and piece.keeps_support() and fails_at_zeros(piece, statement, factor)):
        return None
    line, _ = line_through(piece, point, root.name)
    # The bracket is shown to the reader, so it must be in terms of a parameter itself.
    is_plain = [value.kind for value in line.values.values() if not value.constant] == ["variable"]
    if is_plain and {sign_at(factor, end) for end in ends} == {-1, 1}:
        return Witness(line, line.statements[position], root)
    return None
