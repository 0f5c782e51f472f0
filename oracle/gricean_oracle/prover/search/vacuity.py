"""A proof over an empty range says nothing, so a setting must be found within it."""

from contextlib import suppress

from gricean_oracle.cells import Cell
from gricean_oracle.prover.checker.pieces import Piece
from gricean_oracle.prover.checker.rejection import Rejected
from gricean_oracle.prover.checker.witnesses import point_piece, values_at
from gricean_oracle.prover.search.ladder import Ladder
from gricean_spec.errors import Undecided


def point_within(piece: Piece) -> dict[str, Cell] | None:
    """A point of the piece that is within `where`."""
    for point in Ladder(piece.facts).points:
        with suppress(Undecided, Rejected):
            if point_piece(piece.claim, values := values_at(piece, point), piece.effort):
                return values
    return None


def is_inhabited(piece: Piece) -> bool:
    """Whether `where` is seen to hold throughout, at a point, or at the zeros of a factor that changes sign."""
    if piece.value(piece.where) or point_within(piece):
        return True
    ladder, factors = Ladder(piece.facts), piece.open_factors(*piece.bounds)
    return any(len(ladder.sampled(factor)) > 1 and piece.value(piece.where, {factor: 0}) for factor in factors)
