"""Where, along one parameter, a claim holds for all values of the others.

Roots of the claim's factors cut the range. Each stretch between them is proved or refuted as a claim of its own.
Within the bracket of an irrational root, one monotone factor decides.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeAlias

from gricean_oracle.balls import Balls
from gricean_oracle.cells import Cell, to_fraction
from gricean_oracle.prover.checker.calculus import derivative, names_in, substitute
from gricean_oracle.prover.checker.effort import Effort, Exhausted
from gricean_oracle.prover.checker.facts import NEGATIVE, POSITIVE
from gricean_oracle.prover.checker.pieces import Piece, faces
from gricean_oracle.prover.checker.rejection import EmptyRange, NothingDefined, Rejected
from gricean_oracle.prover.checker.witnesses import Root, Witness, sign_at
from gricean_oracle.prover.regions.edges import edges
from gricean_oracle.prover.regions.restating import in_cell, node_of, with_bounds_as_ranges
from gricean_oracle.prover.regions.statuses import Status, overall
from gricean_oracle.prover.search.cores import restricted
from gricean_oracle.prover.search.cuts import exact_cut
from gricean_oracle.prover.search.ladder import Ladder
from gricean_oracle.prover.search.points import fraction_of, middle, simplest
from gricean_oracle.prover.search.roots import NARROW, narrow, roots_of, solve
from gricean_oracle.prover.search.splitting import Open, Proof, Search, settle
from gricean_oracle.quotients import FormulaTooLarge
from gricean_spec.errors import InvalidCell, Undecided
from gricean_spec.intervals import Interval
from gricean_spec.questions import Claim, Comparison, Connective, Formula, Relation

Outcome: TypeAlias = Proof | Witness | Open | Status
_ROUNDS = 30  # of splitting the stretches that are neither proved nor refuted whole


@dataclass(frozen=True)
class Place:
    """An irrational root, with the piece in whose graph it is written."""

    root: Root
    piece: Piece


Mark: TypeAlias = Fraction | Place | None  # None is an infinite end


@dataclass(frozen=True)
class Part:
    """The open stretch between two marks, or a single point if they are the same."""

    low: Mark
    high: Mark
    status: Status
    defined: frozenset[int] = frozenset()  # where it holds: the statements that have a value throughout
    seen: tuple[Fraction, ...] = ()  # on an unknown stretch: where the claim last failed, and last did not

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high


def _near(constant: Cell) -> Fraction | None:
    """A rational that is far nearer to the constant than the ends of a bracket are."""
    balls = (Balls(precision=precision)(constant) for precision in (256, 2048, 16384))
    return next((fraction_of(ball) for ball in balls if ball.rel_accuracy_bits() > 128), None)


class Chart:
    def __init__(self, claim: Claim, name: str, effort: Effort) -> None:
        self.claim, self.name, self.effort = with_bounds_as_ranges(claim, name), name, effort
        self.variable = next(variable for variable in claim.free if variable.name == name)
        self.defined: set[int] = set()  # the statements that were seen to have a value somewhere

    def parts(self) -> list[Part]:
        within = self.variable.within
        first, last = (
            [self._point(end)] if end is not None and end in within else [] for end in (within.low, within.high)
        )
        if within.low is not None and within.low == within.high:
            return first
        parts = [*first, *self._stretch(within.low, within.high), *last]
        for done in range(_ROUNDS):
            parts = [finer for part in parts for finer in self._refined(part, scans=done % 8 == 0)]
        if {part.status for part in parts} - {"outside"} == {"undefined"}:
            raise NothingDefined
        # Where the claim, or a cell that it has elsewhere, is undefined, it does not hold.
        lacking = [
            part.status == "undefined" or (part.status == "holds" and part.defined < self.defined) for part in parts
        ]
        return [replace(part, status="fails") if lacks else part for part, lacks in zip(parts, lacking, strict=True)]

    def _decide(self, claim: Claim) -> Outcome:
        """The claim itself, on some part of its range."""
        outcome = self._search(claim)
        if isinstance(outcome, Proof | Witness):
            self.defined.update(outcome.defined if isinstance(outcome, Proof) else outcome.piece.defined)
        return outcome

    def _search(self, claim: Claim) -> Outcome:
        allowed = Effort(share := max(self.effort.steps, 0) / 3, self.effort.deadline)
        try:
            return Search(claim, allowed, simplifies=False).run()
        except EmptyRange:
            return "outside"
        except NothingDefined:
            return "undefined"
        finally:
            self.effort.steps -= max(share - allowed.steps, 0)

    def _part(self, low: Mark, high: Mark, outcome: Outcome) -> Part:
        if isinstance(outcome, Proof):
            return Part(low, high, "holds", outcome.defined)
        if isinstance(outcome, Witness):
            return Part(low, high, "fails")
        return Part(low, high, "unknown" if isinstance(outcome, Open) else outcome)

    def _point(self, at: Fraction) -> Part:
        return self._part(at, at, self._decide(restricted(self.claim, {self.name: Interval(at, at, True, True)})))

    def _stretch(self, low: Fraction | None, high: Fraction | None, extra: tuple[Fraction, ...] = ()) -> list[Part]:
        parts: list[Part] = []
        for mark in self._marks(Interval(low, high), extra):
            start, end = (mark, mark) if isinstance(mark, Fraction) else (mark.root.low, mark.root.high)
            if start in Interval(low, high) and end in Interval(low, high):
                parts += [*self._gap(low, start), self._point(start)]
                parts += [*self._bracket(mark), self._point(end)] if isinstance(mark, Place) else []
                low = end
        return parts + self._gap(low, high)

    def _gap(self, low: Fraction | None, high: Fraction | None) -> list[Part]:
        claim = restricted(self.claim, {self.name: Interval(low, high)})
        outcome, seen = self._decide(claim), list[Fraction]()
        if isinstance(outcome, Witness) and len(claim.free) > 1 and self._fails_at_an_edge(claim):
            return [Part(low, high, "fails")]
        for _ in range(3):
            if not isinstance(outcome, Witness):
                break
            seen.append(self._position(outcome))
            if isinstance(answer := self._fails_throughout(claim, outcome), Proof) or answer == "undefined":
                return [Part(low, high, "fails")]
            if not isinstance(answer, Witness):
                break
            seen.append(at := self._position(answer))
            again = self._decide(restricted(self.claim, {self.name: Interval(at, at, True, True)}))
            if not isinstance(again, Witness) or len(claim.free) == 1:
                break
            outcome = again
        if not isinstance(outcome, Witness | Open):
            return [self._part(low, high, outcome)]
        return [Part(low, high, "unknown", seen=tuple(seen))]

    def _refined(self, part: Part, scans: bool) -> list[Part]:
        low, high = part.low, part.high
        is_spent = self.effort.steps < 200_000 or time.monotonic() > self.effort.deadline
        if part.status != "unknown" or part.is_point or is_spent or isinstance(low, Place) or isinstance(high, Place):
            return [part]
        if scans and part.seen and self._marks(Interval(low, high), part.seen):
            return self._stretch(low, high, part.seen)
        ends = sorted(set(part.seen[-2:]))
        at = middle(Interval(ends[0], ends[1]) if len(ends) == 2 else Interval(low, high))
        return [*self._gap(low, at), self._point(at), *self._gap(at, high)]

    def _pieces(self, claim: Claim, effort: Effort) -> Iterator[Piece]:
        """The faces of the range, split where `where` bounds another parameter."""
        pending = [(piece, 0) for piece in faces(claim, effort)]
        while pending:
            piece, depth = pending.pop(0)
            ladder, cut = Ladder(piece.facts), None
            if len(piece.box) > 1 and depth < 6 and not settle(piece, ladder, piece.where_conditions):
                for cell in piece.bounds:
                    ladder.sign(cell)
                if piece.value(piece.where) is None:
                    cuts = (exact_cut(piece, ladder, x, keep=self.name) for x in piece.open_factors(*piece.bounds))
                    cut = next(filter(None, cuts), None)
            if cut:
                pending += [(part, depth + 1) for part in piece.split(*cut)]
            else:
                yield piece

    def _fails_at_an_edge(self, claim: Claim) -> bool:
        with suppress(Exhausted, Rejected, Undecided, InvalidCell):
            for piece in self._pieces(claim, self.effort):
                self._factors(piece, ladder := Ladder(piece.facts))
                if piece.value(piece.where) and piece.keeps_support() and self._status(ladder, piece, {}) == "fails":
                    return True
        return False

    def _position(self, witness: Witness) -> Fraction:
        value = witness.piece.values[self.name]
        if witness.root and not value.constant:
            return witness.root.low
        return to_fraction(value.value) if value.kind == "number" else _near(value) or Fraction(0)

    def _fails_throughout(self, claim: Claim, witness: Witness) -> Outcome:
        """Try the cell, and the values of the other parameters, that refute the claim at one point."""
        others = {name: value for name, value in witness.piece.values.items() if name != self.name}
        if any(value.kind != "number" for value in others.values()):
            return "unknown"
        fixed = {name: Interval(to_fraction(x.value), to_fraction(x.value), True, True) for name, x in others.items()}
        negation: Formula = Connective("not", (in_cell(witness.statement.formula, witness.statement),))
        formula = Connective("and", (negation, claim.where)) if claim.where else negation
        with suppress(InvalidCell):  # Outside `where` the model need have no meaning.
            return self._search(replace(restricted(claim, fixed), formula=formula, axes=(), where=None))
        return "unknown"

    def _edges(self, ladder: Ladder, factor: Cell) -> list[Cell]:
        others = [name for name in names_in(factor) if name != self.name]
        return list(edges(ladder, factor, others)) if others and len(ladder.facts.defined) < 5000 else []

    def _factors(self, piece: Piece, ladder: Ladder) -> list[Cell]:
        factors = settle(piece, ladder, piece.where_conditions)
        cells = [] if factors else list(piece.bounds)
        for cell in cells:
            ladder.sign(cell)
        if not factors and not piece.is_outside():
            with suppress(InvalidCell):
                if not (factors := settle(piece, ladder, piece.conditions)):
                    cells += [cell for s in piece.defined.values() for cell in s.differences.values()]
        for cell in dict.fromkeys(cells):
            ladder.sign(cell)
            for factor in piece.open_factors(cell):
                factors += piece.open_factors(*self._edges(ladder, factor))
        return [f for f in dict.fromkeys(factors + piece.open_factors(*cells)) if names_in(f) == [self.name]]

    def _marks(self, within: Interval, extra: tuple[Fraction, ...]) -> list[Fraction | Place]:
        marks: list[Fraction | Place] = []
        allowed = Effort(share := self.effort.steps / 4, self.effort.deadline)
        with suppress(Exhausted, Rejected, Undecided):
            for piece in self._pieces(restricted(self.claim, {self.name: within}), allowed):
                ladder = Ladder(piece.facts)
                for factor in self._factors(piece, ladder):
                    for root in self._roots(ladder, factor, extra):
                        if root.exact and root.exact.kind == "number":
                            marks.append(to_fraction(root.exact.value))
                        else:
                            marks.append(Place(root, piece))
        self.effort.steps -= share - max(allowed.steps, 0)
        return sorted(marks, key=lambda mark: mark if isinstance(mark, Fraction) else mark.root.low)

    def _roots(self, ladder: Ladder, factor: Cell, extra: tuple[Fraction, ...]) -> list[Root]:
        if solution := solve(ladder, factor, self.name):
            _, at = solution
            if (value := ladder.facts.rules.rational(at)) is not None:
                return [Root(self.name, factor, to_fraction(value), to_fraction(value), ladder.graph.number(value))]
            if centre := _near(at):
                margin = abs(centre) * NARROW / 2
                ends = simplest(centre - margin, centre - margin / 4), simplest(centre + margin / 4, centre + margin)
                return [Root(self.name, factor, *ends, at)]
        return roots_of(ladder, factor, extra, 48 if len(ladder.facts.defined) < 3000 else 12)

    def _bracket(self, place: Place) -> list[Part]:
        root = place.root
        claim = restricted(self.claim, {self.name: Interval(root.low, root.high)})
        ends: list[tuple[Mark, Mark]] = [(root.low, place), (place, place), (place, root.high)]
        found: list[tuple[Piece, Sequence[Status]]] | None = None
        with suppress(Exhausted, Rejected, Undecided, InvalidCell):
            found = [(piece, self._across(piece, root)) for piece in self._pieces(claim, self.effort)]
        parts, relations = [], tuple[Relation, ...](("<", "==", ">"))
        for i, ((low, high), relation) in enumerate(zip(ends, relations, strict=True)):
            status = overall([statuses[i] for _, statuses in found]) if found else "unknown"
            defined = [frozenset(piece.defined) for piece, statuses in found or () if statuses[i] == "holds"]
            self.defined.update(*defined)
            part = Part(low, high, status, frozenset.intersection(*defined) if defined else frozenset())
            if status == "unknown" and root.exact:
                bound: Formula = Comparison(self.variable, relation, node_of(root.exact), self.name, "the root")
                where = Connective("and", (bound, claim.where)) if claim.where else bound
                outcome = self._decide(replace(claim, where=where))
                part = part if isinstance(outcome, Witness) and low is not high else self._part(low, high, outcome)
            parts.append(part)
        return parts

    def _across(self, piece: Piece, root: Root) -> list[Status]:
        """The claim below, at and above the one root that a monotone factor has in the piece."""
        ladder, unknown = Ladder(piece.facts), list[Status](["unknown"] * 3)
        factors = self._factors(piece, ladder)
        for factor in factors:
            ladder.by_boxes(factor, 50_000)
        factors = [factor for factor in factors if not ladder.is_settled(factor)]
        if piece.is_outside():
            return ["outside"] * 3
        if len(factors) > 1 or not piece.keeps_support():
            return unknown
        if not factors:
            return [self._status(ladder, piece, {})] * 3
        if not self._has_root(ladder, factors[0], root):
            return unknown
        slope = derivative(piece.graph, factors[0], self.name)
        first, last = (sign_at(factors[0], {self.name: end}) for end in (root.low, root.high))
        if not first or last != -first or not ladder.define(slope):
            return unknown
        if not (ladder.by_boxes(slope, 0) or ladder.sign(slope)):
            return unknown
        return [self._status(ladder, piece, {factors[0]: sign}) for sign in (first, 0, -first)]

    def _has_root(self, ladder: Ladder, factor: Cell, root: Root) -> bool:
        """Whether the factor is 0 at the very root, and not at another within the same bracket."""
        graph, facts = ladder.graph, ladder.facts
        if root.exact and facts.sign(substitute(graph, factor, {self.name: substitute(graph, root.exact, {})})) == 0:
            return True
        original = substitute(graph, root.factor, {})
        if original is factor:
            return True
        with suppress(FormulaTooLarge):
            if ladder.define(original):
                a, b = (form.numerator for form in facts.forms[0].together([factor, original]))
                return bool(a * b.leading_coefficient() == b * a.leading_coefficient())
        return False

    def _status(self, ladder: Ladder, piece: Piece, case: dict[Cell, int]) -> Status:
        statements = piece.defined.values()
        values, inside = [piece.value(statement, case) for statement in statements], piece.value(piece.where, case)
        if inside is False:
            return "outside"
        if inside and (False in values or not piece.has_content()):
            return "fails"
        for statement in (s for s, value in zip(statements, values, strict=True) if value is None and inside):
            for factor in piece.open_factors(*statement.differences.values()):
                for signs in (piece.facts.signs(edge, case) for edge in self._edges(ladder, factor)):
                    if signs in (POSITIVE, NEGATIVE) and piece.value(statement, {**case, factor: min(signs)}) is False:
                        return "fails"
        return "holds" if inside and all(values) else "unknown"


def tightened(place: Place, width: Fraction) -> Root:
    root = place.root
    ladder = Ladder(place.piece.facts)
    ladder.effort = Effort(10**9)
    return narrow(ladder, root.factor, root.name, root.low, root.high, width)
