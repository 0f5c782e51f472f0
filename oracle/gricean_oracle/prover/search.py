"""Searches for a proof or a counterexample, splitting the range until the claim follows on each piece."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from gricean_oracle.balls import Balls, ball_sign
from gricean_oracle.cells import Cell, to_fraction
from gricean_oracle.prover import certificates
from gricean_oracle.prover.boxes import Effort, Exhausted, Point, Rejected, without
from gricean_oracle.prover.calculus import derivative, names_in, substitute
from gricean_oracle.prover.certificates import Tree
from gricean_oracle.prover.ladder import Ladder
from gricean_oracle.prover.pieces import Piece, Statement, faces, truth
from gricean_oracle.prover.points import extremes, middle, sign_at, spread
from gricean_oracle.prover.roots import NARROW, Root, narrow, roots_of, solve
from gricean_oracle.prover.witnesses import Witness, confirm, point_piece, simplify, values_at
from gricean_oracle.rules import Condition
from gricean_spec.errors import BadInput, InvalidCell, Undecided
from gricean_spec.questions import Claim

STEPS = 12_000_000  # at effort 1
_DEEPEST, _BISECTIONS = 40, 60
Cut = tuple[str, Cell]


@dataclass
class Proof:
    trees: list[Tree]
    data: list[Any]  # as the checker accepted it
    defined: int  # cells of the claim


@dataclass
class Open:
    reason: str
    settled: list[Piece] = field(default_factory=list)
    unsettled: list[Piece] = field(default_factory=list)


class EmptyRange(BadInput):
    def __init__(self, claim: Claim) -> None:
        hint = "; ".join(f"{variable.name} is declared within {variable.within}" for variable in claim.free)
        super().__init__(f"the range is empty: no setting has {claim.where_text}", f"{hint or 'widen it'}.")


class NothingDefined(BadInput):
    def __init__(self) -> None:
        hint = "a row with no mass is undefined; `gricean exact` on each side shows which."
        super().__init__("the claim, or a part of it, has no defined cell", hint)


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
        bounds = list(piece.where.differences.values()) if piece.where else []
        for cell in bounds:
            ladder.sign(cell)
        if piece.is_outside():
            return None
        loose = [] if piece.value(piece.where) else piece.open_factors(*bounds)
        if any(exact_cut(piece, ladder, factor) for factor in loose):
            return loose
        try:
            statements = list({(s.formula, *s.differences.values()): s for s in piece.statements if s.defined}.values())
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
                seen = {
                    p: ball_sign(balls(c)) or 0 for s in (statement, piece.where) if s for p, c in s.differences.items()
                }
                signs = {part: frozenset((sign,)) for part, sign in seen.items()}
                if truth(statement.formula, signs) is False and not (
                    piece.where and not truth(piece.where.formula, signs)
                ):
                    if all(seen.values()) or (ties := ties - 1) >= 0:
                        self._confirm(piece, point)
                    break
            self.effort.spend(len(balls.known) - before + 5 * len(statements))

    def _ties(self, piece: Piece, ladder: Ladder, statement: Statement, factors: list[Cell]) -> Iterator[Witness]:
        """A factor that changes sign is 0 in between, and the claim may be false wherever it is 0."""
        for factor in factors + (piece.open_factors(*piece.where.differences.values()) if piece.where else []):
            if piece.value(statement, {factor: 0}) is not False or not piece.value(piece.where, {factor: 0}):
                continue
            for name, point in ((name, point) for point in ladder.points[:12] for name in names_in(factor)):
                fixed = {other: piece.graph.number(x) for other, x in without(point, name).items()}  # type: ignore[arg-type]
                line = piece.moved({name: piece.box[name]}, fixed)
                along = substitute(line.graph, factor, fixed)
                for root in roots_of(Ladder(line.facts), along) if names_in(along) else ():
                    if witness := self._witness_at(line, root, piece.statements.index(statement)):
                        yield witness
                if len(piece.box) == 1:
                    break

    def _witness_at(self, line: Piece, root: Root, statement: int) -> Witness | None:
        if root.exact and (witness := confirm(self.claim, values_at(line, {root.name: root.exact}), self.effort)):
            return witness
        signs = {sign_at(root.factor, {root.name: end}) for end in (root.low, root.high)}
        is_plain = [value.kind for value in line.values.values() if not value.constant] == ["variable"]
        inside = root.low in line.box[root.name] and root.high in line.box[root.name]
        return Witness(line, line.statements[statement], root) if signs == {-1, 1} and is_plain and inside else None

    def _cut(self, piece: Piece, ladder: Ladder, factors: list[Cell]) -> Cut | None:
        factors = [factor for factor in dict.fromkeys(factors) if not factor.constant]
        for factor in factors:
            if cut := exact_cut(piece, ladder, factor):
                return cut
        for factor in factors:
            if len(names := names_in(factor)) != 1:
                continue
            name, within = names[0], piece.box[names[0]]
            is_narrow = within.low and within.high and within.high - within.low <= 2 * NARROW * abs(within.low)
            extra = [point[name] for point in ladder.suspects]
            for root in roots_of(ladder, factor, extra, 48 if len(piece.facts.defined) < 3000 else 8):
                if root.exact and root.exact.kind == "number":
                    return (name, root.exact) if to_fraction(root.exact.value) in within else None
                if is_narrow and len(factors) > 1:
                    root = narrow(ladder, factor, name, root.low, root.high, NARROW**4)
                if not is_narrow or len(factors) > 1:
                    end = (
                        root.high
                        if within.low and root.low - within.low <= 4 * NARROW * abs(root.low) and not is_narrow
                        else root.low
                    )
                    if end in within:
                        return name, piece.graph.number(end)
        for factor in factors if len(piece.facts.defined) < 1000 else ():
            # A factor that only touches 0 does so where its slope is 0.
            for name in names_in(factor) if len(ladder.sampled(factor)) == 1 else ():
                ladder.sign(slope := derivative(piece.graph, factor, name), 3)
                if cut := next(filter(None, (exact_cut(piece, ladder, x) for x in piece.open_factors(slope))), None):
                    return cut
        names = [name for name in piece.box if name in names_in(*factors)]
        if self.tie or not names or (len(factors) < 2 and self.bisections < _BISECTIONS - 6):
            return None
        self.bisections -= 1
        name = names[self.bisections % len(names)]
        return (name, piece.graph.number(middle(piece.box[name]))) if self.bisections >= 0 else None

    def _point_of(self, piece: Piece) -> dict[str, Cell] | None:
        """A point of the piece that is within `where`."""
        ladder = Ladder(piece.facts)
        for point in ladder.points:
            with suppress(Undecided, Rejected):
                if point_piece(self.claim, values := values_at(piece, point), self.effort):
                    return values
        return None

    def _is_inhabited(self, piece: Piece) -> bool:
        if piece.value(piece.where) or not piece.where or self._point_of(piece):
            return True
        ladder, factors = Ladder(piece.facts), piece.open_factors(*piece.where.differences.values())
        return any(len(ladder.sampled(factor)) > 1 and piece.value(piece.where, {factor: 0}) for factor in factors)

    def _undefined_somewhere(self) -> Witness | None:
        for i in range(len(self.live[0].statements) if self.live else 0):
            lacking = [piece for piece in self.live if not piece.statements[i].defined]
            others = [piece for piece in self.live if piece.statements[i].defined] if lacking else []
            if any(map(self._is_inhabited, others)):
                for values in filter(None, map(self._point_of, lacking)):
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
            self._require_content()
            data = list(map(certificates.write, trees))
            certificates.check(self.claim, data, Effort(3 * budget, deadline))
        except _Found as found:
            return simplify(found.witness, found.piece, found.point, Effort(budget / 30 * self.simplifies, deadline))
        except (Exhausted, Undecided, RecursionError) as error:
            return Open(getattr(error, "message", str(error)))
        except Rejected as error:
            return Open(f"the checker did not accept the proof that was found: {error}")
        return Proof(trees, data, sum(statement.defined for statement in self.live[0].statements))

    def _require_content(self) -> None:
        if not self.live:
            raise EmptyRange(self.claim)
        if not any(map(self._is_inhabited, self.live)):
            raise Undecided("no setting was found within the range, which may be empty")
        defined = {s.formula for piece in self.live for s in piece.statements if s.defined}
        if any(statement.formula not in defined for statement in self.live[0].statements):
            raise NothingDefined
