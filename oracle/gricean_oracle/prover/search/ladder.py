"""Searches for the sign of a cell, by a ladder of methods. Each lemma goes to the checker as it is found."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any

from flint import fmpq_mpoly

from gricean_oracle.balls import Balls, ball_sign
from gricean_oracle.cells import ONE, ZERO, Cell, sign_of, split, to_fraction, walk
from gricean_oracle.forms import NormalForms, factor, take_out_content
from gricean_oracle.prover.checker.boxes import Point, is_bounded
from gricean_oracle.prover.checker.calculus import derivative, limit, names_in
from gricean_oracle.prover.checker.coefficients import as_polynomial
from gricean_oracle.prover.checker.enclosures import Enclosure, sign_within
from gricean_oracle.prover.checker.facts import Facts
from gricean_oracle.prover.checker.lemmas import Lemma, apply
from gricean_oracle.prover.checker.rejection import Rejected
from gricean_oracle.prover.search import exponentials
from gricean_oracle.prover.search.covers import cover_by_boxes, cover_by_coefficients
from gricean_oracle.prover.search.points import fraction_of, simplest, spread
from gricean_oracle.quotients import FormulaTooLarge, Generator, Quotient
from gricean_spec.intervals import Interval

DEPTH = 7  # of rungs that call one another
_MOST_EXPONENTIALS = 70
_MOST_MERGED = 256  # exponentials, constant ones too: twice the generators that a normal form may have
_ATTEMPT = 30_000  # steps for branch and bound on a part of a problem


class Ladder:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.graph, self.effort = facts, facts.graph, facts.effort
        self.lemmas: list[Lemma] = []
        self.suspects: list[Point] = []  # points at which a cell did not have the expected sign
        self.points = spread(facts.box, 13 if len(facts.box) <= 1 else 30)
        self.balls = [Balls(point, 192) for point in self.points]
        self._bounds: dict[Cell, tuple[Fraction | None, Fraction | None]] = {}
        self._tried: dict[Cell, int] = {}
        self._tried_factors: dict[Cell, int] = {}

    def add(self, rule: str, cell: Cell, *data: Any) -> bool:
        try:
            apply(self.facts, lemma := Lemma(rule, cell, data))
        except Rejected:
            return False
        self.lemmas.append(lemma)
        return True

    def is_settled(self, cell: Cell) -> bool:
        return self.facts.sign(cell) is not None

    def is_one_sided(self, cell: Cell) -> bool:
        return not {1, -1} <= self.facts.signs(cell)

    def sampled(self, cell: Cell) -> set[int]:
        """The signs that the cell is seen to take."""
        signs: set[int] = set()
        for balls in self.balls:
            before = len(balls.known)
            signs.add(ball_sign(balls(cell)) or 0)
            self.effort.spend(len(balls.known) - before + 1)
        return signs - {0}

    def is_intricate(self, cell: Cell) -> bool:
        """Whether it has so many exponentials that its normal form is all but sure to be past the budget."""
        return sum(part.kind == "exp" and not part.constant for part in walk(cell)) > _MOST_EXPONENTIALS

    def size_at(self, cell: Cell, point: int = 1) -> Any:
        return self.balls[min(point, len(self.balls) - 1)](cell).mid()

    def define(self, root: Cell, depth: int = DEPTH) -> bool:
        """Show that no divisor vanishes, and that each log has a positive argument."""
        for cell in walk(root, known=self.facts.defined):
            if cell.kind in ("divide", "log") and cell.operands[-1].sign is None:
                self.sign(cell.operands[-1], max(depth - 1, 2))
        try:
            self.facts.require_defined(root)
        except Rejected:
            return False
        return True

    def sign(self, cell: Cell, depth: int = DEPTH) -> int | None:
        cell, whole = split(cell)[1], cell
        if cell.finite and self._tried.get(cell, -1) < depth:
            self._tried[cell] = depth
            if self.define(cell, depth) and not cell.constant and not self.is_settled(cell):
                with suppress(FormulaTooLarge):
                    self._climb(cell, depth)
        return self.facts.sign(whole) if cell in self.facts.defined or not cell.finite else None

    def _climb(self, cell: Cell, depth: int) -> None:
        if cell.kind in ("multiply", "divide", "power"):
            for operand in cell.operands:
                self.sign(operand, depth)
            return
        size, seen = sum(1 for _ in walk(cell)), self.sampled(cell)
        if len(seen) == 1 and self.by_boxes(cell, 0):
            return
        if seen and self.is_intricate(cell):
            return
        may_be_bounded = len(seen) == 1 and depth == DEPTH
        # So many exponentials seldom merge into a normal form, and finding that out takes longer than the bounds.
        bounds_first = may_be_bounded and sum(part.kind == "exp" for part in walk(cell)) > _MOST_MERGED
        if bounds_first and self._by_bounds(cell, size):
            return
        bases = []
        for forms in self.facts.forms:
            self.effort.spend(40 * size)
            with suppress(FormulaTooLarge):
                bases.append((forms, form := forms(cell)))
                if len(seen) != 1 or len(form.generators) <= 4:
                    break
        is_long = all(len(f.numerator) > 24 or len(f.generators) > 6 for _, f in bases)
        if may_be_bounded and is_long and not bounds_first and self._by_bounds(cell, size):
            return
        is_coarse_simpler = len(bases) == 2 and len(bases[1][1].generators) + 2 < len(bases[0][1].generators)
        for forms in self.facts.forms[:: -1 if is_coarse_simpler else 1]:
            with suppress(FormulaTooLarge), self.effort.at_most(1 / 3 if depth == DEPTH else 1):
                self._by_factors(cell, forms, depth)
            if self.is_one_sided(cell) or len(seen) > 1:
                return

    def _by_bounds(self, cell: Cell, size: int) -> bool:
        """A short try at the last rung."""
        self.finish(cell, 1500 * min(size, 200))
        return self.is_one_sided(cell)

    def finish(self, cell: Cell, steps: float) -> None:
        """The last rung, for a cell that algebra left open: branch and bound on the equations as they stand."""
        cell = split(cell)[1]
        if cell.kind in ("multiply", "divide", "power"):
            for operand in cell.operands:
                self.finish(operand, steps)
        elif cell in self.facts.defined and not cell.constant and not self.is_one_sided(cell):
            ends = [(name, side) for name in names_in(cell) for side in (1, -1)]
            tails = [(name, side) for name, side in ends if not self.facts.end(name, side).finite]
            if len(self.sampled(cell)) != 1 or (tails and self._by_tail(cell, *tails[0], steps / 2)):
                return
            if not self.by_ends(cell, cell, steps / (2 if tails else 1), DEPTH):
                self.by_boxes(cell, steps / (2 if tails else 1))

    def _by_tail(self, cell: Cell, name: str, side: int, steps: float) -> bool:
        """Towards infinity, take out the exponential growth that the terms share, and bound the rest."""
        start = self.facts.end(name, -side)
        if not start.finite or side * start.value < 1:
            return self._in_parts(cell, name, Fraction(side), lambda _, part, subject: part.finish(subject, steps))
        if self.add("growth", cell, name, 10**6 * to_fraction(start.value)):
            self.by_boxes(split(self.facts.links[cell][-1])[1], steps)
        return self.is_settled(cell)

    def by_boxes(self, cell: Cell, steps: float) -> bool:
        if len(seen := self.sampled(cell)) != 1:
            return False
        expected = seen.pop()
        for precision in (64, 320):
            found: list[Point] = []
            enclosure = Enclosure(cell, self.facts.recorded_sign, precision)
            if cuts := cover_by_boxes(enclosure, self.facts.box, self.effort, steps, expected, found):
                self.lemmas.append(Lemma("boxes", cell, (precision, cuts)))
                self.facts.learn(cell, frozenset((expected,)))  # The final check repeats this work, so once is enough.
                return True
            self.suspects += found
            if not found or ball_sign(Balls(found[0], 512)(cell)) == -expected:
                break
        return False

    def _by_factors(self, cell: Cell, forms: NormalForms, depth: int) -> None:
        """The normal form, as a product of factors, each with a sign of its own."""
        form, graph = forms(cell), self.graph
        if form.is_zero:
            self.add("rewrite", cell, ZERO)
            return
        self.effort.spend(30 * (len(form.numerator) + len(form.denominator)))
        sides, pending = [], []
        for polynomial in (form.numerator, form.denominator):
            is_plain = len(set(map(sign_of, polynomial.coeffs()))) == 1
            is_plain = is_plain and all(generator.cell.sign == 1 for generator in form.generators)
            constant, parts = take_out_content(polynomial) if is_plain else _factor(polynomial)
            product = graph.number(constant)
            for part, power in parts:
                pending.append((made := forms.cell_of(part, form.generators), form.like(part)))
                product = graph.multiply(product, graph.power(made, power))
            sides.append(product)
        if not all(self.define(made, depth) for made, _ in pending):
            return
        for made, quotient in reversed(pending):
            self.factor_sign(made, quotient, forms, depth)
        equal = graph.divide(*sides)
        if split(equal)[1] is not cell and (not forms.coarse or self.is_one_sided(equal)):
            self.add("rewrite", cell, equal)

    def factor_sign(self, cell: Cell, form: Quotient, forms: NormalForms, depth: int) -> None:
        if self.is_settled(cell) or cell.constant or self._tried_factors.get(cell, -1) >= depth:
            return
        self._tried_factors[cell] = depth
        is_mixed = len(self.sampled(cell)) > 1
        rungs: list[Callable[[], Any]] = [] if is_mixed else [lambda: self._by_coefficients(cell, form, depth, 1)]
        if depth > 0:
            rungs += [lambda: exponentials.by_logs(self, cell, form, forms, depth - 1)]
            rungs += [lambda: exponentials.by_exp(self, cell, form, depth - 1)]
        if not is_mixed:
            most = 600 if len(form.generators) == 1 else 40
            rungs += [lambda: self._by_coefficients(cell, form, depth, most)]
        if not is_mixed and depth > 1 and any(generator.kind != "variable" for generator in form.generators):
            rungs += [lambda: exponentials.by_dominance(self, cell, form, forms, depth - 2)]
            rungs += [lambda: exponentials.by_pairs(self, cell, form, forms, depth - 2)]
            rungs += [lambda: self._by_slope(cell, depth - 3)] if depth > 2 else []
            rungs += [lambda: self._by_scaled_boxes(cell, form, forms, depth)] if depth > 3 else []
        for rung in rungs:
            with suppress(FormulaTooLarge), self.effort.at_most(1 / 6 if depth == DEPTH else 1 / 2):
                rung()
            if self.is_one_sided(cell):
                return

    def _bound(self, generator: Generator, side: int, depth: int) -> Fraction | None:
        """A rational strictly below (−1) or above (+1) a generator: its limit where that is rational."""
        cell, graph = generator.cell, self.graph
        end = Enclosure(cell, self.facts.recorded_sign)(self.facts.box)[side > 0]
        bounds: list[Fraction] = []
        if end is not None and (centre := fraction_of(end)) is not None and (not centre or 1e-60 < abs(centre) < 1e60):
            margin = abs(centre) / 10**12
            exact = simplest(centre - margin, centre + margin) if centre else centre
            bounds += [exact] if exact.denominator < 10**4 and not cell.constant else []
            bounds += [simplest(*sorted((centre + side * margin, centre + side * margin * 10**6)))] if centre else []
        if generator.kind == "exp" and self.sampled(graph.subtract(cell, ONE)) == {-side}:
            bounds.insert(len(bounds) if bounds and side * (bounds[0] - 1) < 0 else 0, Fraction(1))
        for bound in bounds:
            gap = graph.subtract(cell, graph.number(bound))
            if self.facts.sign(gap) is None and not self.by_boxes(gap, 0) and depth > 0:
                if generator.kind == "exp" and bound > 0 and self.add("logs", gap, cell, graph.number(bound)):
                    self.sign(graph.subtract(graph.log(cell), graph.log(graph.number(bound))), depth - 1)
                elif generator.kind == "log" and self.add("exp", gap):
                    self.sign(graph.subtract(graph.exp(gap), ONE), depth - 1)
            if self.facts.sign(gap) == -side:
                return bound
        return Fraction(0) if cell.sign == -side else None

    def _by_coefficients(self, cell: Cell, form: Quotient, depth: int, most: int) -> None:
        atoms = []
        for generator, degree in zip(form.generators, form.numerator.degrees(), strict=True):
            if degree > 0 and generator.kind == "variable":
                within = self.facts.box[generator.name]
                atoms.append((generator.cell, within.low, within.high))
            elif degree > 0:
                if generator.cell not in self._bounds:
                    self._bounds[generator.cell] = self._bound(generator, -1, depth), self._bound(generator, 1, depth)
                atoms.append((generator.cell, *self._bounds[generator.cell]))
        with suppress(Rejected):
            polynomial = as_polynomial(cell, [atom for atom, _, _ in atoms])
            ranges = [Interval(low, high) for _, low, high in atoms]
            if cuts := cover_by_coefficients(polynomial, ranges, self.effort, most):
                self.add("coefficients", cell, atoms, cuts)

    def limit(self, cell: Cell, name: str, side: int, depth: int) -> Cell | None:
        with suppress(Rejected):
            return limit(self.graph, cell, name, self.facts.end(name, side), lambda part: self.sign(part, depth))
        return None

    def _by_slope(self, cell: Cell, depth: int) -> None:
        """A cell that starts on one side of 0, and only moves away from it."""
        seen = self.sampled(cell)
        for name in names_in(cell) if len(seen) == 1 else ():
            slope = derivative(self.graph, cell, name)
            if len(slopes := self.sampled(slope)) == 1:
                side = -min(slopes) * min(seen)
                start = self.limit(cell, name, side, depth)
                if start is not None and start.finite and self.sign(start, depth + 1) in (0, *seen):
                    self.sign(slope, depth + 1)
                    if self.is_one_sided(slope) and self.add("monotone", cell, name, side):
                        return

    def _by_scaled_boxes(self, cell: Cell, form: Quotient, forms: NormalForms, depth: int) -> None:
        names = names_in(cell)
        if all(is_bounded(self.facts.box[name]) for name in names):
            scaled = cell
        elif len(names) == 1 and (found := exponentials.over_largest(self, cell, form, forms, names[0])):
            scaled = found
        else:
            return
        steps = _ATTEMPT * (10 if depth == DEPTH else 1)
        if not self.by_ends(cell, scaled, steps, depth):
            self.by_boxes(scaled, steps)

    def by_ends(self, cell: Cell, scaled: Cell, steps: float, depth: int) -> bool:
        """Near an end where the cell tends to 0, follow its first derivative that does not. Cover the rest.

        `scaled` has the sign of `cell`. Returns whether there was such an end.
        """
        for name, side in ((name, side) for name in names_in(cell) for side in (-1, 1)):
            end, chain = self.facts.end(name, side), [cell]
            while end.finite and len(chain) < 6 and self._vanishes(chain[-1], name, side):
                chain.append(derivative(self.graph, chain[-1], name))
            if len(chain) == 1:
                continue
            within, enclosure = self.facts.box[name], Enclosure(chain[-1], self.facts.recorded_sign)
            width = Fraction(1) if within.low is None or within.high is None else (within.high - within.low) / 2
            for _ in range(12):
                at = to_fraction(end.value) - side * width
                self.effort.spend(4 * enclosure.size)
                near = Interval(at, within.high) if side > 0 else Interval(within.low, at)
                centre = {other: Interval(x, x) for other, x in self.points[0].items()}
                if sign_within(enclosure({**centre, name: near})):
                    break
                width /= 4
            self._split(scaled, name, at, side, chain, steps, depth)
            return True
        return False

    def _vanishes(self, cell: Cell, name: str, side: int) -> bool:
        start = self.limit(cell, name, side, 2)
        return start is not None and start.finite and not self.sampled(start) and self.sign(start, 1) == 0

    def _split(
        self, cell: Cell, name: str, at: Fraction, side: int, chain: Sequence[Cell], steps: float, depth: int
    ) -> None:
        def show(place: int, part: Ladder, subject: Cell) -> None:
            if place != side:
                if not part.by_ends(subject, subject, steps, depth):
                    part.by_boxes(subject, steps)
            elif part.define(chain[-1]) and part.by_boxes(chain[-1], steps):
                for link in reversed(chain[:-1]):
                    part._vanishes(link, name, side)
                    part.add("monotone", link, name, side)
                for lemma in self.lemmas:
                    if lemma.cell is cell and lemma.rule == "rewrite":
                        part.add("rewrite", cell, *lemma.data)

        self._in_parts(cell, name, at, show)

    def _in_parts(self, cell: Cell, name: str, at: Fraction, show: Callable[[int, "Ladder", Cell], None]) -> bool:
        proofs, signs = [], set[int]()
        for place, (facts, subject) in zip((-1, 0, 1), self.facts.parts(cell, name, at), strict=True):
            part = Ladder(facts)
            if not part.define(subject):
                return False
            if not part.is_settled(subject):
                show(place, part, subject)
            self.suspects += [{name: at, **point} for point in part.suspects]
            if not part.is_settled(subject):
                return False
            signs |= facts.signs(subject)
            proofs.append(part.lemmas)
        self.lemmas.append(Lemma("split", cell, (name, at, *proofs)))
        self.facts.learn(cell, frozenset(signs))
        return True

    def simplified(self, cell: Cell) -> Cell:
        forms = self.facts.forms[0]
        form = forms(cell)
        return reduce(
            self.graph.divide, (forms.cell_of(p, form.generators) for p in (form.numerator, form.denominator))
        )


def _factor(polynomial: fmpq_mpoly) -> tuple[Any, list[tuple[fmpq_mpoly, int]]]:
    """Repeated factors are worth finding even where full factoring is too slow: they are where ties lie."""
    constant, parts = factor(polynomial)
    if len(polynomial) <= 1500 and sum(degree > 0 for degree in polynomial.degrees()) == 1:
        whole, squarefree = polynomial.factor_squarefree()
        if sum(power for _, power in squarefree) > sum(power for _, power in parts):
            return whole, [(part, int(power)) for part, power in squarefree]
    return constant, parts
