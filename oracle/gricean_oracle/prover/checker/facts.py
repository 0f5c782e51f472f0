"""What is known of the signs of cells throughout one open box."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from gricean_oracle.cells import INFINITY, MINUS_INFINITY, Cell, sign_of, split, walk
from gricean_oracle.forms import NormalForms
from gricean_oracle.prover.checker.boxes import Box, halves, without
from gricean_oracle.prover.checker.calculus import substitute
from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.checker.rejection import Rejected, require
from gricean_oracle.quotients import Budget, FormulaTooLarge
from gricean_oracle.rules import Rules, generic_point
from gricean_spec.errors import Undecided

Signs: TypeAlias = frozenset[int]  # every sign that a cell may take
ANY, POSITIVE, NEGATIVE = frozenset((-1, 0, 1)), frozenset((1,)), frozenset((-1,))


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


def _only(signs: Signs) -> int | None:
    return min(signs) if len(signs) == 1 else None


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

    def _by_structure(self, cell: Cell, visit: Callable[[Cell], Signs]) -> Signs:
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
        return cell.sign or _only(self.signs(cell))

    def recorded_sign(self, cell: Cell) -> int | None:
        """Only what is plain or was learned, which takes no work."""
        return cell.sign or _only(self.known.get(cell, ANY))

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

    def link(self, cell: Cell, like: Cell) -> None:
        """`cell` has the sign of `like` at every point."""
        self.require_defined(like)
        coefficient, rest = split(cell)
        self.links.setdefault(rest, []).append(self.graph.scale(coefficient, like))

    def end(self, name: str, side: int) -> Cell:
        """The low (−1) or high (+1) end of a parameter's range."""
        end = self.box[name].high if side > 0 else self.box[name].low
        return self.graph.number(end) if end is not None else INFINITY if side > 0 else MINUS_INFINITY

    def parts(self, cell: Cell, name: str, at: Fraction) -> list[tuple["Facts", Cell]]:
        """The cell below, at and above a value of one parameter."""
        below, above = (Facts(self.rules, box, self.effort, self) for box in halves(self.box, name, at))
        on = substitute(self.graph, cell, {name: self.graph.number(at)})
        return [(below, cell), (Facts(self.rules, without(self.box, name), self.effort), on), (above, cell)]
