"""Searches for a proof or a counterexample, splitting the range until the claim follows on each piece."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, product
from typing import Any

from gricean_oracle.balls import Balls, ball_sign
from gricean_oracle.cells import Cell
from gricean_oracle.prover.checker import certificates
from gricean_oracle.prover.checker.boxes import Point
from gricean_oracle.prover.checker.calculus import names_in, substitute
from gricean_oracle.prover.checker.certificates import Tree
from gricean_oracle.prover.checker.effort import Effort, Exhausted
from gricean_oracle.prover.checker.pieces import Piece, faces
from gricean_oracle.prover.checker.rejection import Rejected
from gricean_oracle.prover.checker.statements import Statement, truth
from gricean_oracle.prover.checker.witnesses import (
    Witness,
    confirm,
    confirm_tie,
    fails_at_zeros,
    line_through,
    values_at,
)
from gricean_oracle.prover.search.cuts import Cut, cuts_at_extrema, cuts_at_roots, exact_cut
from gricean_oracle.prover.search.ladder import Ladder
from gricean_oracle.prover.search.points import extremes, middle, spread
from gricean_oracle.prover.search.roots import roots_of
from gricean_oracle.prover.search.simplifying import simplify
from gricean_oracle.prover.search.vacuity import is_inhabited, point_within
from gricean_oracle.rules import Condition
from gricean_spec.errors import InvalidCell, Undecided
from gricean_spec.questions import Claim

STEPS = 12_000_000  # at effort 1
_MAY_BE_EMPTY = "no setting was found within the range, which may be empty"
_DEEPEST, _BISECTIONS = 40, 60


@dataclass
class Proof:
    trees: list[Tree]
    data: list[Any]  # as the checker accepted it
    defined: frozenset[int]  # the statements that have a value


@dataclass
class Open:
    reason: str
    settled: list[Piece] = field(default_factory=list)
    unsettled: list[Piece] = field(default_factory=list)


class _Found(Exception):
    def __init__(self, witness: Witness, piece: Piece, point: Point) -> None:
        self.witness, self.piece, self.point = witness, piece, point


def settle(piece: Piece, ladder: Ladder, conditions: Iterable[Condition]) -> list[Cell]:
    """Try to show the conditions in turn, and return the factors on which the first that fails turns."""
    for condition in conditions:
        ladder.sign(condition.cell)
        if condition.cell not in piece.facts.defined and not ladder.define(condition.cell):
            return [condition.cell]
        if not piece.meets(condition):
            ladder.finish(condition.cell, piece.effort.steps / 20)
            if not piece.meets(condition):
                return piece.open_factors(condition.cell) or [condition.cell]
    return []


class Search:
    def __init__(self, claim: Claim, effort: Effort, simplifies: bool = True) -> None:
        self.claim, self.effort, self.simplifies = claim, effort, simplifies
        self.open = Open("")
        self.tie: Witness | None = None  # kept until no simpler counterexample turns up
        self.live: list[Piece] = []
        self.bisections = _BISECTIONS

    def explore(self, piece: Piece, depth: int = 0) -> Tree:
        ladder = Ladder(piece.facts)
        tree = Tree(piece, ladder.lemmas)
        try:
            if (factors := self._attempt(piece, ladder)) is None:
                return tree
            tree.split = self._cut(piece, ladder, factors) if depth < _DEEPEST else None
            parts = piece.split(*tree.split) if tree.split else []
        except (Exhausted, Undecided, Rejected) as error:
            self.open.reason = self.open.reason or getattr(error, "message", str(error))
            parts = []
        if not parts:
            self.open.unsettled.append(piece)
            return tree
        below, above, on = self._explore_each([parts[0], parts[2], parts[1]], depth + 1)
        tree.parts = [below, on, above]
        return tree

    def _explore_each(self, pieces: Sequence[Piece], depth: int) -> Iterator[Tree]:
        """A hard piece leaves some steps for the others, where a counterexample may be easy to find."""
        for piece in pieces:
            with self.effort.at_most(1 if piece is pieces[-1] else 0.9):
                tree = self.explore(piece, depth)
            yield tree

    def _attempt(self, piece: Piece, ladder: Ladder) -> list[Cell] | None:
        """None if the piece is settled, and otherwise the factors that stand in the way."""
        if factors := settle(piece, ladder, piece.where_conditions):
            return factors
        for cell in piece.bounds:
            ladder.sign(cell)
        if piece.is_outside():
            return None
        loose = [] if piece.value(piece.where) else piece.open_factors(*piece.bounds)
        if any(exact_cut(piece, ladder, factor) for factor in loose):
            return loose
        try:
            statements = list({(s.formula, *s.differences.values()): s for s in piece.defined.values()}.values())
        except InvalidCell:
            if loose:
                return loose
            raise
        self._try_points(piece, statements, ladder.points if len(statements) < 2000 else ladder.points[:3], ladder)
        if piece.size < 2000:
            self._try_points(piece, statements, extremes(piece.box), ties=0)
        if factors := settle(piece, ladder, piece.conditions):
            return loose + factors
        for statement in statements:
            if (obstacles := self._show(piece, ladder, statement, is_loose=bool(loose))) is not None:
                return loose + obstacles
        self.live.append(piece)
        return None

    def _show(self, piece: Piece, ladder: Ladder, statement: Statement, is_loose: bool) -> list[Cell] | None:
        cells = list(statement.differences.values())
        if not all(map(ladder.define, cells)):
            return []
        for cell in cells:
            if piece.value(statement) is None:
                ladder.sign(cell)
        if piece.holds(statement):
            return None
        if piece.value(statement) is False and not is_loose:
            self._confirm(piece, ladder.points[0])
        self._try_points(piece, [statement], ladder.suspects)
        for cell in cells:
            ladder.finish(cell, self.effort.steps / (50 if is_loose else 1.3))
            if piece.holds(statement):
                return None
        self._try_points(piece, [statement], ladder.suspects)
        factors = piece.open_factors(*cells)
        if len(piece.box) > 1 and piece.size < 5000:
            self._try_points(piece, [statement], spread(piece.box, 300))
        if not self.tie:
            self.tie = next(self._ties(piece, ladder, statement, factors), None)
        return factors

    def _confirm(self, piece: Piece, point: Point) -> None:
        if witness := confirm(self.claim, values_at(piece, point), self.effort):
            raise _Found(witness, piece, point)

    def _try_points(
        self,
        piece: Piece,
        statements: Sequence[Statement],
        points: Iterable[Point],
        ladder: Ladder | None = None,
        ties: int = 3,
    ) -> None:
        """Balls point out where the claim seems to fail. A ball around 0 may be a tie, and a few are looked into."""
        for i, point in enumerate(points):
            balls = ladder.balls[i] if ladder else Balls(point, 512)
            before = len(balls.known)
            for statement in statements:
                differences = {**statement.differences, **(piece.where.differences if piece.where else {})}
                seen = {part: ball_sign(balls(cell)) or 0 for part, cell in differences.items()}
                signs = {part: frozenset((sign,)) for part, sign in seen.items()}
                if truth(statement.formula, signs) is False and (not piece.where or truth(piece.where.formula, signs)):
                    if all(seen.values()) or (ties := ties - 1) >= 0:
                        self._confirm(piece, point)
                    break
            self.effort.spend(len(balls.known) - before + 5 * len(statements))

    def _ties(self, piece: Piece, ladder: Ladder, statement: Statement, factors: list[Cell]) -> Iterator[Witness]:
        """A factor that changes sign is 0 in between, and the claim may be false wherever it is 0."""
        position = piece.statements.index(statement)
        for factor in factors + piece.open_factors(*piece.bounds):
            if not fails_at_zeros(piece, statement, factor):
                continue
            for point, name in product(ladder.points[: 12 if len(piece.box) > 1 else 1], names_in(factor)):
                line, fixed = line_through(piece, point, name)
                along = substitute(line.graph, factor, fixed)
                for root in roots_of(Ladder(line.facts), along) if names_in(along) else ():
                    exact = root.exact and confirm(self.claim, values_at(line, {name: root.exact}), self.effort)
                    if witness := exact or confirm_tie(piece, position, factor, point, root):
                        yield witness

    def _cut(self, piece: Piece, ladder: Ladder, factors: list[Cell]) -> Cut | None:
        factors = [factor for factor in dict.fromkeys(factors) if not factor.constant]
        cuts = chain(
            (exact_cut(piece, ladder, factor) for factor in factors),
            cuts_at_roots(piece, ladder, factors),
            cuts_at_extrema(piece, ladder, factors),
        )
        return next(filter(None, cuts), None) or self._bisection(piece, factors)

    def _bisection(self, piece: Piece, factors: list[Cell]) -> Cut | None:
        names = [name for name in piece.box if name in names_in(*factors)]
        if self.tie or not names or (len(factors) < 2 and self.bisections < _BISECTIONS - 6):
            return None
        self.bisections -= 1
        name = names[self.bisections % len(names)]
        return (name, piece.graph.number(middle(piece.box[name]))) if self.bisections >= 0 else None

    def _undefined_somewhere(self) -> Witness | None:
        for i in range(len(self.live[0].statements) if self.live else 0):
            lacking = [piece for piece in self.live if not piece.statements[i].defined]
            others = [piece for piece in self.live if piece.statements[i].defined] if lacking else []
            if any(map(is_inhabited, others)):
                for values in filter(None, map(point_within, lacking)):
                    return confirm(self.claim, values, self.effort, undefined=i)
        return None

    def run(self) -> Proof | Witness | Open:
        budget, deadline = self.effort.steps, self.effort.deadline
        try:
            trees = list(self._explore_each(list(faces(self.claim, self.effort)), 0))
            self.effort.steps = max(self.effort.steps, budget / 10)
            if witness := self.tie or self._undefined_somewhere():
                return witness
            self.open.settled = self.live
            if self.open.unsettled:
                self.open.reason = self.open.reason or "no method found the sign of the difference between the sides"
                return self.open
            data = list(map(certificates.write, trees))
            leaves = certificates.check(self.claim, data, Effort(3 * budget, deadline))
            if not any(map(is_inhabited, leaves)):
                return Open(_MAY_BE_EMPTY)
        except _Found as found:
            allowed = Effort(budget / 30, deadline)
            return simplify(found.witness, found.piece, found.point, allowed) if self.simplifies else found.witness
        except (Exhausted, Undecided, RecursionError) as error:
            return Open(getattr(error, "message", str(error)))
        except Rejected as error:
            return Open(f"the checker did not accept the proof that was found: {error}")
        return Proof(trees, data, frozenset(leaves[0].defined))


def require_inhabited(claim: Claim, leaves: Sequence[Piece], effort: Effort) -> None:
    """For a proof from elsewhere, whose pieces may be too coarse to show whether `where` ever holds."""
    if claim.where and not any(map(is_inhabited, leaves)):
        outcome = Search(replace(claim, formula=claim.where, axes=()), effort).run()
        if not isinstance(outcome, Proof):
            raise Undecided(_MAY_BE_EMPTY)
