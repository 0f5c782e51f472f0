"""A claim must be about something: a setting within its range, and a cell that is defined there."""

from contextlib import suppress

from gricean_oracle.cells import Cell
from gricean_oracle.prover.checker.pieces import Piece
from gricean_oracle.prover.checker.rejection import Rejected
from gricean_oracle.prover.checker.witnesses import point_piece, values_at
from gricean_oracle.prover.search.ladder import Ladder
from gricean_spec.errors import BadInput, Undecided
from gricean_spec.questions import Claim


class EmptyRange(BadInput):
    def __init__(self, claim: Claim) -> None:
        hint = "; ".join(f"{variable.name} is declared within {variable.within}" for variable in claim.free)
        super().__init__(f"the range is empty: no setting has {claim.where_text}", f"{hint or 'widen it'}.")


class NothingDefined(BadInput):
    def __init__(self) -> None:
        hint = "a row with no mass is undefined; `gricean exact` on each side shows which."
        super().__init__("the claim, or a part of it, has no defined cell", hint)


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
