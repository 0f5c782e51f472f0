"""The rules of arithmetic on cells that may be 0, infinite or undefined, and the conditions that they rest on.

A rule often turns on a sign. A constant's sign is found exactly. A sign that depends on free parameters, and is not
plain from the cell's structure, is read at a sample point and listed as a condition. Wherever all the conditions
hold, every cell is right.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from flint import fmpq

from gricean_oracle.balls import PRECISIONS, Refinement, ball_sign
from gricean_oracle.cells import INFINITY, MINUS_INFINITY, NOT_FINITE, ONE, UNDEFINED, ZERO, Cell, Graph, terms_of
from gricean_oracle.forms import NormalForms
from gricean_oracle.quotients import Budget, FormulaTooLarge
from gricean_spec.errors import Undecided
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Empty, Node, Problem

Relation: TypeAlias = Literal[">", "<", ">=", "!="]

_BY_SIGN = {1: INFINITY, -1: MINUS_INFINITY}
_UNIT = ONE.value
_SHORT_ROW = 6
_READABLE_DEGREE = 24  # Past this, cancelling x + 1 from x^71 + 1 makes a formula longer, not shorter.


@dataclass(frozen=True)
class Condition:
    """`cell` must stand in `relation` to 0. It rests on earlier conditions only."""

    cell: Cell
    relation: Relation
    why: str  # what the cell is: "a divisor"
    node: Node | None


class Meaningless(Exception):
    """A cell with no meaning. `tables` says which."""

    def __init__(self, problem: Problem) -> None:
        self.problem: Problem = problem


def generic_point(ranges: Mapping[str, Interval]) -> dict[str, Fraction]:
    """A point inside the ranges that no model is likely to single out."""
    point = {}
    for i, (name, within) in enumerate(sorted(ranges.items())):
        step = Fraction(3701 * (i + 1) ** 2 % 10007 or 1, 10007)
        if within.low is not None and within.high is not None:
            point[name] = within.low + step * (within.high - within.low)
        else:
            point[name] = (within.low or 0) + step if within.high is None else within.high - step
    return point


def _gains_from_shifting(score: Cell, length: int) -> bool:
    """Not if it is k · log b + c in constants, unless b is a rational in a short row, where rows often coincide."""
    if not score.constant or len(score.operands) > 2:
        return True
    terms = [term for _, term in terms_of(score) if term.kind != "number"]
    if len(terms) == 1 and terms[0].kind == "log":
        return length <= _SHORT_ROW and terms[0].operands[0].small
    return bool(terms) or length <= _SHORT_ROW


class Rules:
    def __init__(
        self, ranges: Mapping[str, Interval] | None = None, sample: Mapping[str, Fraction] | None = None
    ) -> None:
        self.graph = Graph(ranges)
        self.sample = {**generic_point(self.graph.ranges), **(sample or {})}
        self.balls = Refinement(self.sample)
        self.forms = NormalForms(self.graph, self.sample, budget=Budget(merged_degree=_READABLE_DEGREE))
        self.conditions: list[Condition] = []
        self.conditions_of_undefined: list[Condition] = []  # These matter only to call a cell undefined throughout.
        self.node: Node | None = None  # the table being built
        self._listed: set[tuple[Cell, Relation]] = set()
        self._sample_signs: dict[Cell, int] = {}
        self._odds: dict[tuple[Cell, Cell], Cell] = {}

    def constant_sign(self, cell: Cell) -> int:
        """The sign at the sample, which for a constant is its sign. 0 means that the cell is 0 everywhere."""
        if cell.sign is not None:
            return cell.sign
        if cell not in self._sample_signs:
            self._sample_signs[cell] = sign = self._find_sign(cell)
            if cell.constant and sign:
                cell.sign = sign
        return self._sample_signs[cell]

    def _find_sign(self, cell: Cell) -> int:
        for precision in PRECISIONS:
            if sign := ball_sign(self.balls.at(precision)(cell)):
                return sign
            # No ball can show that a number is 0. Only algebra can.
            if precision == PRECISIONS[1] and self.simplify(cell) == 0:
                return 0
        raise Undecided(
            "cannot tell whether a number is exactly 0",
            "it is too close to 0 to sign, and its formula does not cancel. `eval` gives floats.",
            self.node.source if self.node else None,
        )

    def rational(self, cell: Cell) -> fmpq | None:
        """The cell's value, if its normal form is within the budget and shows it to be rational."""
        if cell.kind == "number":
            return fmpq(cell.value)
        try:
            return self.forms(cell).rational if cell.finite else None
        except FormulaTooLarge:
            return None

    def simplify(self, cell: Cell) -> fmpq | None:
        """Like `rational`, and from now on the cell's balls gain from whatever cancels in its normal form."""
        if (value := self.rational(cell)) is None:
            with suppress(FormulaTooLarge):
                form = self.forms(cell)
                above, below = (self.forms.cell_of(p, form.generators) for p in (form.numerator, form.denominator))
                self.balls.learn(cell, self.graph.divide(above, below))
        return value

    def sign(self, cell: Cell, why: str, relation: Relation | None = None) -> int:
        """The sign that a rule turns on. If the rule needs less than the whole sign, `relation` says what."""
        if cell.sign is not None:
            return cell.sign
        sign = self.constant_sign(cell)
        relation = relation or (">" if sign > 0 else "<")
        if sign and not cell.constant and (cell, relation) not in self._listed:
            self._listed.add((cell, relation))
            self.conditions.append(Condition(cell, relation, why, self.node))
        return sign

    def total(self, cells: Sequence[Cell]) -> Cell:
        """∞ − ∞ is undefined."""
        if special := NOT_FINITE.intersection(cells):
            return next(iter(special)) if len(special) == 1 else UNDEFINED
        return self.graph.add(*cells)

    def add(self, a: Cell, b: Cell) -> Cell:
        return b if a is ZERO else a if b is ZERO else self.total((a, b))

    def negate(self, cell: Cell) -> Cell:
        if cell in NOT_FINITE:
            return _BY_SIGN[-cell.sign] if cell.sign else UNDEFINED
        return self.graph.negate(cell)

    def subtract(self, a: Cell, b: Cell) -> Cell:
        if a in NOT_FINITE or b in NOT_FINITE:
            return self.add(a, self.negate(b))
        return self.graph.subtract(a, b)

    def multiply(self, a: Cell, b: Cell) -> Cell:
        """0 · ∞ = 0, and 0 · undefined = 0."""
        if a in NOT_FINITE:
            a, b = b, a
        elif b not in NOT_FINITE:
            return self.graph.multiply(a, b)
        if a is UNDEFINED:
            return UNDEFINED
        if b.sign is None:  # b is undefined
            if not self.constant_sign(a):
                return ZERO
            if a.sign is None:
                self.conditions_of_undefined.append(Condition(a, "!=", "a factor of an undefined cell", self.node))
            return UNDEFINED
        return _BY_SIGN.get(b.sign * self.sign(a, "a factor of an infinite cell"), ZERO)

    def dot(self, left: Sequence[Cell], right: Sequence[Cell]) -> Cell:
        """Σ a · b, without a cell for each product with a number."""
        pairs = list(zip(left, right, strict=True))
        if not (NOT_FINITE.isdisjoint(left) and NOT_FINITE.isdisjoint(right)):
            if any((a is UNDEFINED and b.sign) or (b is UNDEFINED and a.sign) for a, b in pairs):
                return UNDEFINED  # whatever the signs of the others, so none becomes a condition
            # A product with an infinite or undefined cell turns on nothing but the other factor's sign.
            kinds = {(a.sign or a, b): (a, b) for a, b in pairs if b in NOT_FINITE}
            kinds |= {(b.sign or b, a): (b, a) for a, b in pairs if a in NOT_FINITE}
            if (special := self.total([self.multiply(a, b) for a, b in kinds.values()])) is not ZERO:
                return special
            pairs = [(a, b) for a, b in pairs if a not in NOT_FINITE and b not in NOT_FINITE]
        multiply = self.graph.multiply
        return self.graph.combine(
            [(a.value, b) if a.small else (b.value, a) if b.small else (_UNIT, multiply(a, b)) for a, b in pairs]
        )

    def divide(self, a: Cell, b: Cell) -> Cell:
        """x/0 = ±∞ and x/∞ = 0, while 0/0 and ∞/∞ are undefined."""
        if a is UNDEFINED or b is UNDEFINED:
            return UNDEFINED
        if b in NOT_FINITE:
            return ZERO if a.finite else UNDEFINED
        if a in NOT_FINITE:
            return self.negate(a) if self.sign(b, "a divisor") < 0 else a
        if not self.sign(b, "a divisor", "!="):
            return _BY_SIGN.get(self.sign(a, "a number that is divided by 0"), UNDEFINED)
        return self.graph.divide(a, b)

    def exp(self, cell: Cell) -> Cell:
        if cell in NOT_FINITE:
            return ZERO if cell is MINUS_INFINITY else cell
        return self.graph.exp(cell)

    def log(self, cell: Cell) -> Cell:
        if cell is UNDEFINED or cell is INFINITY:
            return cell
        sign = self.sign(cell, "the argument of a log")
        if sign < 0:
            raise Meaningless("log of a negative")
        return self.graph.log(cell) if sign else MINUS_INFINITY

    def power(self, base: Cell, exponent: Cell) -> Cell:
        """exp(exponent · log base), so 0 ** 0 = 1. A negative base needs a whole exponent."""
        if base is UNDEFINED or exponent is UNDEFINED:
            return UNDEFINED
        if exponent.kind == "number" and exponent.value.q == 1:
            return self._whole_power(base, int(exponent.value.p))
        if self.sign(base, "the base of a power") >= 0:
            return self.exp(self.multiply(exponent, self.log(base)))
        if (value := self.rational(exponent)) is not None and value.q == 1:
            return self._whole_power(base, int(value.p))
        raise Meaningless("power of a negative")

    def _whole_power(self, base: Cell, exponent: int) -> Cell:
        if exponent == 0:
            return ONE
        if exponent < 0:
            return self.divide(ONE, self._whole_power(base, -exponent))
        if base in NOT_FINITE:
            return base if exponent % 2 else INFINITY
        return self.graph.power(base, exponent)

    def mass(self, weights: Sequence[Cell]) -> Cell:
        """Σ w, for weights that are all finite and nonnegative."""
        if UNDEFINED in weights:
            return UNDEFINED
        for weight in weights:
            if weight is INFINITY:
                raise Meaningless("infinite weight")
            if weight.sign != 1 and self.sign(weight, "a weight", ">=") < 0:
                raise Meaningless("negative weight")
        return self.graph.add(*weights)

    def normalize(self, weights: Sequence[Cell], empty: Empty) -> list[Cell]:
        """w(x) / Σ w."""
        present = [weight for weight in weights if weight is not ZERO]
        if (total := self.mass(present)) is UNDEFINED:
            return [UNDEFINED] * len(weights)
        if not self.sign(total, "the total of a row"):
            uniform = self.graph.number(Fraction(1, len(weights)))
            return [{"undefined": UNDEFINED, "zero": ZERO, "uniform": uniform}[empty]] * len(weights)
        divide = self.graph.divide
        shares = [divide(weight, total) for weight in weights]
        if len(present) > 1 and all(weight.sign == 1 for weight in present):
            for weight, share in zip(weights, shares, strict=True):
                if weight is not ZERO:
                    share.share = weight, total
        return shares

    def softmax(self, weights: Sequence[Cell], scores: Sequence[Cell], empty: Empty) -> list[Cell]:
        """w(x) · exp(s(x)), normalised. The first finite score is taken from each, to cancel what they share."""
        row, first = [], None
        for weight, score in zip(weights, scores, strict=True):
            if weight is not ZERO and score not in NOT_FINITE:
                first = first or (score if _gains_from_shifting(score, len(scores)) else ZERO)
                if (score, first) not in self._odds:
                    self._odds[score, first] = self.graph.exp(self.graph.difference(score, first))
                row.append(self.multiply(weight, self._odds[score, first]))
            else:
                row.append(ZERO if weight is ZERO else self.multiply(weight, self.exp(score)))
        return self.normalize(row, empty)
