"""The checker of signs: what is known of cells throughout one open box, and the lemmas that add to it.

A lemma names a cell, a rule and the rule's data. It never states its conclusion: the checker works that out, so no
lemma can make it believe something false. It does not factor, isolate roots or search.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from gricean_oracle.cells import INFINITY, MINUS_INFINITY, ONE, Cell, sign_of, split, to_fmpq, walk
from gricean_oracle.forms import NormalForms
from gricean_oracle.prover.boxes import Box, Effort, Rejected, cut, halves, require, without
from gricean_oracle.prover.calculus import derivative, limit, substitute
from gricean_oracle.prover.coefficients import as_polynomial, orthant_sign
from gricean_oracle.prover.enclosures import Enclosure
from gricean_oracle.prover.growth import without_growth
from gricean_oracle.quotients import Budget, FormulaTooLarge
from gricean_oracle.rules import Rules, generic_point
from gricean_spec.errors import Undecided
from gricean_spec.intervals import Interval

Signs: TypeAlias = frozenset[int]  # every sign that a cell may take
Cuts: TypeAlias = Sequence[Sequence[Any] | None]  # a tree in preorder: (what is split, where), or None for a leaf
ANY, POSITIVE, NEGATIVE = frozenset((-1, 0, 1)), frozenset((1,)), frozenset((-1,))
MOST_PRECISION = 16384


class Lemma(NamedTuple):
    rule: str
    cell: Cell
    data: Sequence[Any] = ()


@dataclass(kw_only=True)
class _Metered(Budget):
    """Work on normal forms counts as steps too."""

    effort: Effort

    def charge(self, terms: int, bits: int) -> None:
        self.effort.spend(40 + 3 * terms + bits // 200)
        super().charge(terms, bits)


def times(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


def plus(a: Signs, b: Signs) -> Signs:
    return ANY if -1 in times(a, b) else frozenset(x or y for x in a for y in b)


class Facts:
    def __init__(self, rules: Rules, box: Box, effort: Effort, parent: "Facts | None" = None) -> None:
        self.rules, self.graph, self.box, self.effort = rules, rules.graph, box, effort
        self.sample = generic_point(box)
        self.forms = [NormalForms(self.graph, self.sample, coarse, _Metered(effort=effort)) for coarse in (False, True)]
        self.known: dict[Cell, Signs] = dict(parent.known) if parent else {}
        self.links: dict[Cell, list[Cell]] = {}  # cells that have the same sign at every point
        self.defined: set[Cell] = set(parent.defined) if parent else set()

    def signs(self, cell: Cell, assumed: Mapping[Cell, int] | None = None) -> Signs:
        """The signs of a defined cell, at the points where the `assumed` cells have the given signs."""
        found: dict[Cell, Signs] = {}

        def visit(cell: Cell) -> Signs:
            if cell.sign is not None:
                return frozenset((cell.sign,))
            if assumed and cell in assumed:
                return frozenset((assumed[cell],))
            if cell not in found:
                found[cell] = signs = self.known.get(cell, ANY)  # set first, since links may form a loop
                if len(signs) > 1:
                    signs &= self._by_structure(cell, visit)
                    for link in self.links.get(cell, ()):
                        signs &= visit(link)
                found[cell] = signs
            return found[cell]

        return visit(cell)

    def _by_structure(self, cell: Cell, visit: Any) -> Signs:
        if cell.constant and cell.finite:
            try:
                return frozenset((self.rules.constant_sign(cell),))
            except Undecided:
                self.effort.spend(200_000)
                return ANY
        if cell.kind == "sum":
            total = frozenset((0,))
            for coefficient, term in zip(cell.value, cell.operands, strict=True):
                if (total := plus(total, times(frozenset((sign_of(coefficient),)), visit(term)))) == ANY:
                    break
            return total
        if cell.kind in ("multiply", "divide"):
            return times(*map(visit, cell.operands))
        if cell.kind == "power":
            return frozenset(sign if cell.value % 2 else abs(sign) for sign in visit(cell.operands[0]))
        if cell.kind == "variable" and (within := self.box.get(cell.value)):
            if within.low is not None and within.low >= 0:
                return POSITIVE
            return NEGATIVE if within.high is not None and within.high <= 0 else ANY
        return ANY

    def sign(self, cell: Cell) -> int | None:
        if cell.sign is not None:
            return cell.sign
        signs = self.signs(cell)
        return min(signs) if len(signs) == 1 else None

    def recorded_sign(self, cell: Cell) -> int | None:
        signs = self.known.get(cell, ANY)
        return cell.sign or (min(signs) if len(signs) == 1 else None)

    def require_defined(self, root: Cell) -> None:
        """No divisor vanishes and each log has a positive argument, so the cell is smooth throughout the box."""
        for cell in walk(root, known=self.defined):
            require(cell.finite, "an expression is not finite")
            if cell.kind == "variable":
                require(cell.value in self.box, "an expression names a parameter that is not free")
            elif cell.kind == "divide":
                require(0 not in self.signs(cell.operands[1]), "a divisor may vanish")
            elif cell.kind == "log":
                require(self.sign(cell.operands[0]) == 1, "the argument of a log may not be positive")
            self.defined.add(cell)

    def require_equal(self, a: Cell, b: Cell) -> None:
        self.require_defined(b)
        for forms in self.forms:
            try:
                if (difference := forms(self.graph.subtract(a, b))).is_zero:
                    return
                self.effort.spend(len(difference.numerator))
            except FormulaTooLarge:
                self.effort.spend(20_000)
        raise Rejected("two expressions that should be equal are not")

    def learn(self, cell: Cell, signs: Signs) -> None:
        coefficient, rest = split(cell)
        if coefficient:
            self.known[rest] = self.known.get(rest, ANY) & times(signs, frozenset((sign_of(coefficient),)))

    def apply(self, lemma: Lemma) -> None:
        self.effort.spend(100)
        self.require_defined(lemma.cell)
        require(lemma.rule in _RULES, "a rule is unknown")
        result = _RULES[lemma.rule](self, lemma.cell, *lemma.data)
        if isinstance(result, Cell):
            self.require_defined(result)
            coefficient, rest = split(lemma.cell)
            self.links.setdefault(rest, []).append(self.graph.scale(coefficient, result))
        else:
            self.learn(lemma.cell, result)

    def end(self, name: str, side: int) -> Cell:
        """The low (−1) or high (+1) end of a parameter's range."""
        end = self.box[name].high if side > 0 else self.box[name].low
        return self.graph.number(end) if end is not None else INFINITY if side > 0 else MINUS_INFINITY

    def parts(self, cell: Cell, name: str, at: Fraction) -> list[tuple["Facts", Cell]]:
        """The cell below, at and above a value of one parameter."""
        below, above = (Facts(self.rules, box, self.effort, self) for box in halves(self.box, name, at))
        on = substitute(self.graph, cell, {name: self.graph.number(at)})
        return [(below, cell), (Facts(self.rules, without(self.box, name), self.effort), on), (above, cell)]


def _rewrite(facts: Facts, cell: Cell, equal: Cell) -> Cell:
    """An equal expression, such as a product of factors or a sum of terms of one sign."""
    facts.require_equal(cell, equal)
    return equal


def _logs(facts: Facts, cell: Cell, a: Cell, b: Cell) -> Cell:
    """For positive a and b, a − b has the sign of log a − log b."""
    for side in (a, b):
        facts.require_defined(side)
        require(facts.sign(side) == 1, "logs are taken of terms that may not be positive")
    facts.require_equal(cell, facts.graph.subtract(a, b))
    return facts.graph.subtract(facts.graph.log(a), facts.graph.log(b))


def _exp(facts: Facts, cell: Cell) -> Cell:
    """x has the sign of exp x − 1."""
    return facts.graph.subtract(facts.graph.exp(cell), ONE)


def _growth(facts: Facts, cell: Cell, name: str, far: Fraction) -> Cell:
    """The cell, divided by an exponential of one parameter."""
    facts.effort.spend(sum(40 * len(part.operands) for part in walk(cell)))
    return without_growth(facts.graph, cell, name, {**facts.sample, name: far}, lambda x: facts.sign(x) == 0)


def _coefficients(facts: Facts, cell: Cell, atoms: Sequence[Sequence[Any]], cuts: Cuts) -> Signs:
    """A polynomial in atoms, each strictly between two bounds, has the sign of its coefficients in each part."""
    graph, ranges = facts.graph, []
    for atom, low, high in atoms:
        facts.require_defined(atom)
        if atom.kind == "variable":
            low, high = facts.box[atom.value].low, facts.box[atom.value].high
        else:
            for end, sign in ((low, 1), (high, -1)):
                holds = end is None or facts.sign(graph.subtract(atom, graph.number(end))) == sign
                require(holds, "a bound on a term is not shown")
        ranges.append(Interval(low, high))
    pending, signs = [(as_polynomial(cell, [atom for atom, _, _ in atoms]), ranges)], set()
    for step in cuts:
        polynomial, ranges = pending.pop()
        if step is None:
            signs.add(orthant_sign(polynomial, ranges, facts.effort))
            continue
        i, at = step
        require(0 <= i < len(ranges), "a split names no term")
        below, above = ([*ranges[:i], half, *ranges[i + 1 :]] for half in cut(ranges[i], at))
        pending += [(polynomial, above), (polynomial, below), (polynomial.subs({i: to_fmpq(at)}), ranges)]
    return _covered(pending, signs)


def _boxes(facts: Facts, cell: Cell, precision: int, cuts: Cuts) -> Signs:
    """Interval arithmetic gives the sign on each of some closed boxes that cover the range."""
    require(2 <= precision <= MOST_PRECISION, "a precision is out of range")
    enclosure, pending, signs = Enclosure(cell, facts.recorded_sign, precision), [facts.box], set()
    for step in cuts:
        box = pending.pop()
        if step is None:
            facts.effort.spend(enclosure.size * (2 + len(enclosure.names)) * (1 + precision // 512))
            signs.add(enclosure.sign(box))
        else:
            pending += reversed(halves(box, *step))
    return _covered(pending, signs)


def _covered(pending: Sequence[Any], signs: set[int | None]) -> Signs:
    require(not pending, "the parts do not cover the range")
    require(None not in signs, "the sign on one part is not shown")
    return frozenset(sign for sign in signs if sign is not None)


def _monotone(facts: Facts, cell: Cell, name: str, side: int) -> Signs:
    """A cell is its limit at one end of a range, plus the integral of its slope from there."""
    require(side in (-1, 1), "a range has two ends")
    slope = derivative(facts.graph, cell, name)
    start = limit(facts.graph, cell, name, facts.end(name, side), facts.sign)
    facts.require_defined(start)
    change = times(facts.signs(slope), frozenset((-side,)))
    return plus(facts.signs(start), change)


def _split(facts: Facts, cell: Cell, name: str, at: Fraction, *proofs: Sequence[Lemma]) -> Signs:
    """Separate lemmas below, at and above a value of one parameter."""
    signs: Signs = frozenset()
    for (part, subject), lemmas in zip(facts.parts(cell, name, at), proofs, strict=True):
        for lemma in lemmas:
            part.apply(lemma)
        signs |= part.signs(subject)
    return signs


_RULES: dict[str, Any] = {
    "rewrite": _rewrite,
    "logs": _logs,
    "exp": _exp,
    "growth": _growth,
    "coefficients": _coefficients,
    "boxes": _boxes,
    "monotone": _monotone,
    "split": _split,
}
