"""Where, in a rectangle of two parameters, a claim holds. Tiles are quartered until intervals settle them."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import TypeAlias

from gricean_oracle.cells import Cell
from gricean_oracle.prover.checker.effort import Effort, Exhausted
from gricean_oracle.prover.checker.enclosures import Enclosure
from gricean_oracle.prover.checker.pieces import Piece, faces
from gricean_oracle.prover.checker.rejection import NothingDefined, Rejected
from gricean_oracle.prover.regions.statuses import Status, overall
from gricean_oracle.prover.search.cores import restricted
from gricean_oracle.prover.search.ladder import Ladder
from gricean_oracle.prover.search.splitting import settle
from gricean_spec.errors import InvalidCell, Undecided
from gricean_spec.intervals import Interval
from gricean_spec.questions import Claim

Tile: TypeAlias = tuple[tuple[Fraction, Fraction], ...]
_QUARTERINGS = 8


@dataclass
class _Reading:
    """The claim on a piece where no table changes its support, with the factors that its truth turns on."""

    piece: Piece
    enclosures: dict[Cell, Enclosure]

    def status(self, ranges: dict[str, Interval], known: dict[Cell, int]) -> Status:
        piece = self.piece
        for factor, enclosure in self.enclosures.items():
            if factor not in known:
                piece.effort.spend(enclosure.size * (2 + len(enclosure.names)))
                if sign := enclosure.sign({**piece.box, **ranges}):
                    known[factor] = sign
        if not (inside := piece.value(piece.where, known)):
            return "unknown" if inside is None else "outside"
        piece.effort.spend(20 * len(piece.statements))
        values = [piece.value(statement, known) for statement in piece.defined.values()]
        return "fails" if False in values or not piece.has_content() else "holds" if all(values) else "unknown"


def _read(claim: Claim, effort: Effort) -> list[_Reading] | None:
    readings = []
    for piece in faces(claim, effort):
        ladder = Ladder(piece.facts)
        if settle(piece, ladder, piece.where_conditions):
            return None
        cells = list(piece.bounds)
        for cell in cells:
            ladder.sign(cell)
        if piece.is_outside():
            continue
        try:
            if settle(piece, ladder, piece.conditions):
                return None
        except InvalidCell:
            if piece.value(piece.where):
                raise
            return None
        cells += [cell for s in piece.defined.values() for cell in s.differences.values()]
        for cell in cells:
            if not ladder.define(cell):
                return None
            if piece.size < 2000:
                ladder.sign(cell, 3)
        # Factors cancel what the sides share, and the sides as they stand keep each share between 0 and 1.
        watched = [cell for cell in piece.open_factors(*cells) + cells if piece.facts.sign(cell) is None]
        readings.append(_Reading(piece, {cell: Enclosure(cell, piece.facts.recorded_sign) for cell in watched}))
    return readings


def tile(claim: Claim, names: tuple[str, ...], whole: Tile, effort: Effort) -> dict[Status, list[Tile]]:
    """Each status is true of the inside of its tiles, for all values of the other free parameters."""
    tiles: dict[Status, list[Tile]] = {"holds": [], "fails": [], "unknown": [], "outside": []}
    pending: deque[tuple[Tile, int, list[_Reading] | None, dict[Cell, int]]] = deque([(whole, 0, None, {})])
    has_content = False
    with suppress(Exhausted):
        while pending:
            sides, depth, readings, known = pending[0]
            ranges = {name: Interval(*side) for name, side in zip(names, sides, strict=True)}
            statuses: list[Status] = ["unknown"]
            with suppress(Rejected, Undecided):
                readings = _read(restricted(claim, ranges), effort) if readings is None else readings
                statuses = statuses if readings is None else [reading.status(ranges, known) for reading in readings]
            status = overall(statuses)
            if status == "holds" and len({tuple(r.piece.defined) for r in readings or ()}) > 1:
                status = "unknown"  # Some cell is undefined at a closed end of another parameter.
            has_content = has_content or any(reading.piece.has_content() for reading in readings or ())
            pending.popleft()
            if status != "unknown" or depth == _QUARTERINGS:
                tiles[status].append(sides)
                continue
            halves = [((low, (low + high) / 2), ((low + high) / 2, high)) for low, high in sides]
            pending += [(quarter, depth + 1, readings, dict(known)) for quarter in product(*halves)]
    tiles["unknown"] += [sides for sides, *_ in pending]
    if tiles["fails"] and not tiles["unknown"] and not has_content:
        raise NothingDefined
    return tiles
