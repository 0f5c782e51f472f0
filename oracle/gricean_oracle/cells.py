"""The shared graph of scalar cells, and arithmetic on its finite ones.

Equal expressions are one cell, rationals are folded while they stay small, and like terms are collected. Nothing
here asks whether a divisor is 0 or the argument of a log is positive: `rules` does that first.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count
from typing import Any, Literal, TypeAlias

from flint import fmpq

from gricean_spec.intervals import Interval

Kind: TypeAlias = Literal[
    "number", "variable", "sum", "multiply", "divide", "power", "exp", "log", "infinity", "undefined"
]
Term: TypeAlias = tuple[fmpq, "Cell"]

FOLDED_BITS = 8192  # A longer rational is kept as it is, so that recursion cannot make numbers explode.
_FOLDED_EXPONENT = 1024
_SHORT_SUM = 4  # A longer sum stays one shared operand of the sums that use it.

_serials = count()
_UNIT, _MINUS_UNIT = fmpq(1), fmpq(-1)


class Cell:
    """One real number, or a function of the free parameters.

    `value` is a number's rational, a variable's name, a sum's coefficients or a power's whole exponent. `sign` is
    known only where it is plain throughout the open ranges. `small` marks a number that arithmetic may fold.
    """

    __slots__ = ("constant", "kind", "operands", "serial", "share", "sign", "small", "value")

    def __init__(
        self, kind: Kind, operands: tuple["Cell", ...], value: Any, sign: int | None, constant: bool, small: bool
    ) -> None:
        self.kind, self.operands, self.value = kind, operands, value
        self.sign, self.constant, self.small = sign, constant, small
        self.serial = next(_serials)
        self.share: tuple[Cell, Cell] | None = None  # its weight and total, if it is a share below 1

    @property
    def finite(self) -> bool:
        return self not in NOT_FINITE

    def __repr__(self) -> str:
        return f"<{self.kind} {self.serial if self.operands else self.value}>"


ZERO = Cell("number", (), fmpq(0), 0, True, True)
ONE = Cell("number", (), _UNIT, 1, True, True)
INFINITY = Cell("infinity", (), "inf", 1, True, False)
MINUS_INFINITY = Cell("infinity", (), "-inf", -1, True, False)
UNDEFINED = Cell("undefined", (), "nan", None, True, False)
NOT_FINITE = frozenset((INFINITY, MINUS_INFINITY, UNDEFINED))


def cells_made() -> int:
    """A count that rises with each cell that is made, in any graph."""
    return next(_serials)


def walk(*roots: Cell, known: Container[Cell] = ()) -> Iterator[Cell]:
    """Every cell under the roots, once, each after its operands. It does not look under `known` cells."""
    found = {root for root in roots if root not in known}
    stack = list(found)
    while stack:
        for operand in stack.pop().operands:
            if operand not in found and operand not in known:
                found.add(operand)
                stack.append(operand)
    return iter(sorted(found, key=_serial))


def _serial(cell: Cell) -> int:
    return cell.serial


def to_fmpq(number: Fraction | int | fmpq) -> fmpq:
    return number if isinstance(number, fmpq) else fmpq(number.numerator, number.denominator)


def to_fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def sign_of(number: fmpq) -> int:
    return 0 if not number else 1 if number.p > 0 else -1


class _Rationals(tuple[fmpq, ...]):
    """Hashed by its ends alone: FLINT hashes a rational far more slowly than it multiplies two."""

    __slots__ = ()

    def __hash__(self) -> int:
        return hash((self[0].p, self[0].q, self[-1].p))


def split(cell: Cell) -> Term:
    """A cell as a rational coefficient times the rest."""
    if cell.small:
        return cell.value, ONE
    if cell.kind == "sum" and len(cell.operands) == 1:
        return cell.value[0], cell.operands[0]
    return _UNIT, cell


def _times(a: fmpq, b: fmpq) -> fmpq:
    """Most coefficients are 1, and FLINT does not look for that."""
    return b if a is _UNIT else a if b is _UNIT else a * b


def _sign_of_product(a: int | None, b: int | None) -> int | None:
    return None if a is None or b is None else a * b


def _common_sign(terms: Iterable[Term]) -> int | None:
    common = 0
    for coefficient, cell in terms:
        if cell.sign is None or (sign := cell.sign * sign_of(coefficient)) * common < 0:
            return None
        common = common or sign
    return common or None


def terms_of(cell: Cell, coefficient: fmpq = _UNIT, depth: int = 3) -> list[Term]:
    """The terms of coefficient · cell, with sums opened to the given depth."""
    if cell.kind != "sum" or not depth:
        return [(coefficient, cell)]
    terms = []
    for inner, operand in zip(cell.value, cell.operands, strict=True):
        if operand.kind == "sum":
            terms += terms_of(operand, _times(coefficient, inner), depth - 1)
        else:
            terms.append((_times(coefficient, inner), operand))
    return terms


class Graph:
    """Makes finite cells. `ranges` holds the free parameters, and only the inside of each range counts."""

    def __init__(self, ranges: Mapping[str, Interval] | None = None) -> None:
        self.ranges = dict(ranges or {})
        self._cells: dict[tuple[Any, ...], Cell] = {}
        self._logs_of_shares: dict[Cell, tuple[Cell, Cell]] = {}
        self._opened_logs: dict[Cell, Cell] = {}

    def _make(self, kind: Kind, operands: tuple[Cell, ...], value: Any, sign: int | None) -> Cell:
        key = (kind, operands, value)
        cell = self._cells.get(key)
        if cell is None:
            constant = kind != "variable" and all([operand.constant for operand in operands])  # noqa: C419
            cell = self._cells[key] = Cell(kind, operands, value, sign, constant, False)
        return cell

    def _shared(self, cell: Cell) -> Cell:
        """Most numbers are folded away at once, so they are shared only when they become operands."""
        return self._cells.setdefault(("number", _Rationals((cell.value,))), cell) if cell.kind == "number" else cell

    def number(self, value: Fraction | int | fmpq) -> Cell:
        value = to_fmpq(value)
        return self._number(value, sign_of(value))

    def _number(self, value: fmpq, sign: int) -> Cell:
        bits = value.height_bits()
        if bits == 1 and sign >= 0:
            return ONE if sign else ZERO
        cell = Cell("number", (), value, sign, True, bits <= FOLDED_BITS)
        return cell if cell.small else self._shared(cell)

    def variable(self, name: str) -> Cell:
        within = self.ranges.get(name, Interval())
        positive, negative = within.low is not None and within.low >= 0, within.high is not None and within.high <= 0
        return self._make("variable", (), name, 1 if positive else -1 if negative else None)

    def add(self, *cells: Cell) -> Cell:
        return cells[0] if len(cells) == 1 else self.combine([(_UNIT, cell) for cell in cells])

    def subtract(self, a: Cell, b: Cell) -> Cell:
        return a if b is ZERO else self.combine([(_UNIT, a), (_MINUS_UNIT, b)])

    def negate(self, cell: Cell) -> Cell:
        return self.scale(_MINUS_UNIT, cell)

    def scale(self, coefficient: fmpq, cell: Cell) -> Cell:
        inner, rest = split(cell)
        coefficient = _times(coefficient, inner)
        if rest is ONE or not coefficient:
            return self._number(coefficient, sign_of(coefficient))
        if coefficient == _UNIT:
            return rest
        sign = _sign_of_product(rest.sign, sign_of(coefficient))
        if coefficient.height_bits() > FOLDED_BITS:
            return self._make("multiply", (self.number(coefficient), rest), None, sign)
        return self._make("sum", (rest,), _Rationals((coefficient,)), sign)

    def combine(self, terms: Sequence[Term]) -> Cell:
        """Σ coefficient · cell, with like terms collected."""
        collected: dict[Cell, fmpq] = {}
        pending = list(terms)
        while pending:
            coefficient, cell = pending.pop()
            if cell.small:
                coefficient, cell = _times(coefficient, cell.value), ONE
            elif cell.kind == "sum" and len(cell.operands) <= _SHORT_SUM:
                pending += terms_of(cell, coefficient, depth=1)
                continue
            if cell in collected:
                coefficient += collected.pop(cell)
            if coefficient.height_bits() > FOLDED_BITS:
                pending.append((_UNIT, self.scale(coefficient, cell)))
            elif coefficient:
                collected[cell] = coefficient
        if not collected:
            return ZERO
        if len(collected) == 1:
            cell, coefficient = collected.popitem()
            return self.scale(coefficient, cell)
        operands = tuple(sorted(collected, key=_serial))
        coefficients = _Rationals([collected[operand] for operand in operands])
        total = self._make("sum", operands, coefficients, None)
        total.sign = total.sign or _common_sign(terms) or self._sign_of_sum(collected)
        return total

    def _sign_of_sum(self, terms: Mapping[Cell, fmpq]) -> int | None:
        """Plain when all terms agree, or when the sum is linear in the parameters, as 1 − p is."""
        if all(cell is ONE or cell.kind == "variable" for cell in terms):
            return next((sign for sign in (1, -1) if self._never_below_zero(terms, sign)), None)
        return _common_sign((coefficient, cell) for cell, coefficient in terms.items())

    def _never_below_zero(self, linear: Mapping[Cell, fmpq], sign: int) -> bool:
        least = fmpq(0)
        for cell, coefficient in linear.items():
            within = Interval(Fraction(1), Fraction(1)) if cell is ONE else self.ranges.get(cell.value, Interval())
            end = within.low if sign_of(coefficient) == sign else within.high
            if end is None:
                return False
            least += sign * coefficient * to_fmpq(end)
        return bool(least >= 0)

    def difference(self, a: Cell, b: Cell) -> Cell:
        """a − b, with a common factor taken out and long sums opened, so that what they share cancels."""
        if a is b or b is ZERO:
            return self.subtract(a, b)
        (scale_a, a), (scale_b, b), factor = split(a), split(b), ONE
        if a.kind == b.kind == "multiply" and (common := [x for x in a.operands if x in b.operands]):
            factor = common[0]
            a, b = (y if x is factor else x for x, y in (a.operands, b.operands))
        terms = terms_of(a, scale_a) + terms_of(b, -scale_b)
        return self.multiply(factor, self.combine([(coefficient, self._opened(term)) for coefficient, term in terms]))

    def _opened(self, cell: Cell) -> Cell:
        """log(w/Z) as log w − log Z, so that the prior, or a speaker's entropy, cancels between utterances."""
        if cell in self._logs_of_shares and cell not in self._opened_logs:
            self._opened_logs[cell] = self.subtract(*map(self.log, self._logs_of_shares[cell]))
        return self._opened_logs.get(cell, cell)

    def multiply(self, a: Cell, b: Cell) -> Cell:
        if a is ONE or b is ONE:
            return b if a is ONE else a
        if a.small:
            return self._number(a.value * b.value, a.sign * b.sign) if b.small else self.scale(a.value, b)  # type: ignore[operator]
        if b.small:
            return self.scale(b.value, a)
        (scale_a, a), (scale_b, b) = split(a), split(b)
        if a is b:
            return self.scale(_times(scale_a, scale_b), self.power(a, 2))
        operands = (a, b) if a.serial < b.serial else (b, a)
        product = self._make("multiply", operands, None, _sign_of_product(a.sign, b.sign))
        return self.scale(_times(scale_a, scale_b), product)

    def divide(self, a: Cell, b: Cell) -> Cell:
        """a / b, for b that is not 0."""
        if b is ONE or a is ZERO:
            return a
        if b.small:
            return self._number(a.value / b.value, a.sign * b.sign) if a.small else self.scale(1 / b.value, a)  # type: ignore[operator]
        (scale_a, a), (scale_b, b) = split(a), split(b)
        quotient = ONE if a is b else self._make("divide", (a, b), None, _sign_of_product(a.sign, b.sign))
        return self.scale(scale_a / scale_b, quotient)

    def power(self, base: Cell, exponent: int) -> Cell:
        """base ** exponent, for a base that is not 0 if the exponent is negative."""
        if exponent < 0:
            return self.divide(ONE, self.power(base, -exponent))
        if exponent == 0 or base is ONE:
            return ONE
        if exponent == 1 or base is ZERO:
            return base
        coefficient, rest = split(base)
        if coefficient is not _UNIT and coefficient.height_bits() * exponent <= FOLDED_BITS:
            return self.scale(coefficient**exponent, self.power(rest, exponent))
        return self._make("power", (self._shared(base),), exponent, base.sign and (base.sign if exponent % 2 else 1))

    def exp(self, cell: Cell) -> Cell:
        """Whole multiples of logs come out as powers: exp(k · log b + x) = b^k · exp(x)."""
        above, below, rest, terms = ONE, ONE, [], terms_of(cell)
        for coefficient, term in terms:
            if term.kind != "log" or coefficient.q != 1 or abs(coefficient.p) > _FOLDED_EXPONENT:
                rest.append((coefficient, term))
            elif coefficient.p > 0:
                above = self.multiply(above, self.power(term.operands[0], int(coefficient.p)))
            else:
                below = self.multiply(below, self.power(term.operands[0], -int(coefficient.p)))
        if len(rest) < len(terms):
            cell = self.combine(rest)
        exponential = ONE if cell is ZERO else self._make("exp", (self._shared(cell),), None, 1)
        return self.multiply(self.divide(above, below), exponential)

    def log(self, cell: Cell) -> Cell:
        """The log of a positive cell."""
        if cell is ONE:
            return ZERO
        if cell.kind == "exp":
            return cell.operands[0]
        sign = -1 if cell.share else sign_of(cell.value - 1) if cell.kind == "number" else None
        log = self._make("log", (self._shared(cell),), None, sign)
        if cell.share and cell.share[1].small and cell.small:
            self._logs_of_shares[log] = cell.share
        return log
