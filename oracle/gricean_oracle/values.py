"""Exact answers to queries: each cell as a formula, a rational, certain digits or the nearest double."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, Literal, NoReturn

import numpy as np
from flint import arb, ctx, fmpq
from numpy.typing import NDArray

from gricean_oracle.balls import PRECISIONS, ball_sign
from gricean_oracle.cells import INFINITY, UNDEFINED, Cell, to_fraction, walk
from gricean_oracle.expressions import Expression, Product
from gricean_oracle.formulas import Formulas
from gricean_oracle.quotients import FormulaTooLarge
from gricean_oracle.ranges import narrowed
from gricean_oracle.rounding import ball_to_decimal, doubles_around, rational_to_decimal, rational_to_double
from gricean_oracle.rules import Rules
from gricean_oracle.tables import Cells, Tables
from gricean_spec import limits
from gricean_spec.errors import BadInput, Undecided
from gricean_spec.nodes import variables
from gricean_spec.questions import Formula, Query

_ALGEBRA_AT = 2048  # A ball of this many bits that still cannot be rounded suggests that something cancels.
_TIE_BITS = 1000


class Value:
    """One cell of an exact answer. Each way of reading it is worked out when it is first asked for."""

    __slots__ = ("_cell", "_expression", "_formulas", "_rules")

    def __init__(self, cell: Cell, rules: Rules, formulas: Formulas) -> None:
        self._cell, self._rules, self._formulas = cell, rules, formulas
        self._expression: Expression | Literal[False] | None = None

    @property
    def defined(self) -> bool:
        return self._cell is not UNDEFINED

    @property
    def is_constant(self) -> bool:
        """Whether no free parameter is left in it."""
        if self._cell.constant:
            return True
        try:
            return all(generator.cell.constant for generator in self._rules.forms(self._cell).generators)
        except FormulaTooLarge:
            return False

    @property
    def rational(self) -> Fraction | None:
        """None unless its closed form is a rational that is not too large to write."""
        value = self._rules.rational(self._cell)
        return None if value is None else to_fraction(value)

    @property
    def exponentials(self) -> int:
        """How many stand behind it: a quick sign of how long its formula would be."""
        return sum(cell.kind == "exp" for cell in walk(self._cell))

    def _formula(self) -> Expression:
        if self._expression is None:
            try:
                number = self._cell.kind == "number"
                formula = Product(self._cell.value) if number else self._formulas(self._rules.forms(self._cell))
                self._expression = bool(formula.text) and formula  # Writing it out checks its length.
            except FormulaTooLarge:
                self._expression = False
        if not self._expression:
            raise FormulaTooLarge
        return self._expression

    def text(self) -> str:
        """The value in gricean's notation, which reads back as the same value. Raises `FormulaTooLarge`."""
        if self._cell.finite:
            return self._formula().text
        return "0/0" if self._cell is UNDEFINED else "1/0" if self._cell is INFINITY else "-1/0"

    def sympy(self) -> Any:
        """The value for SymPy, with a plain `Symbol` for each free parameter. Raises `FormulaTooLarge`."""
        if self._cell.finite:
            return self._formula().sympy
        import sympy

        return sympy.nan if self._cell is UNDEFINED else sympy.oo * self._cell.sign

    def decimal(self, digits: int) -> str:
        """Correctly rounded to that many significant digits, or to one more if it is too near a tie to tell."""
        if digits < 1:
            raise BadInput(f"the number of digits must be 1 or more, and is {digits}")
        limits.require(digits, limits.PRINTED_DIGITS, "digits", "ask for fewer.")
        cell = self._number()
        if not cell.finite:
            return str(cell.value)
        if cell.kind == "number":
            return rational_to_decimal(cell.value, digits)
        for ball, precision in _enclosures(cell, self._rules, math.ceil(3.33 * digits) + 16):
            if isinstance(ball, fmpq):
                return rational_to_decimal(ball, digits)
            if decimal := ball_to_decimal(ball, digits, precision):
                return decimal
            if _is_on_a_tie(ball, 4 * digits) and self._rules.rational(cell) is None:
                return ball_to_decimal(ball, digits + 1, precision) or _undecided()
        return _undecided()

    def double(self) -> float:
        """The nearest double. NaN if undefined."""
        return _double(self._number(), self._rules)

    def _number(self) -> Cell:
        if not self.is_constant:
            raise BadInput("a formula in free parameters has no digits", "give each parameter a value.")
        return self._cell

    def __repr__(self) -> str:
        try:
            return f"Value({self.text()})"
        except FormulaTooLarge:
            return "Value(too large to write)"


def _undecided() -> NoReturn:
    raise Undecided(
        f"cannot round a value with {PRECISIONS[-1]:,} bits of precision",
        "it may be exactly 0, and its formula does not cancel. `eval` gives floats.",
    )


def _double(cell: Cell, rules: Rules) -> float:
    if cell.kind == "number":
        return rational_to_double(cell.value)
    if not cell.finite:
        return math.inf * cell.sign if cell.sign else math.nan
    for ball, precision in _enclosures(cell, rules):
        if isinstance(ball, fmpq):
            return rational_to_double(ball)
        with ctx.workprec(precision):
            low, high = doubles_around(ball)
        if low == high:
            return low
        if _is_on_a_tie(ball, 53):
            return _break_tie(cell, rules, low, high)
    return _undecided()


def _enclosures(cell: Cell, rules: Rules, least: int = 0) -> Iterator[tuple[arb | fmpq, int]]:
    """Ever tighter balls, each with its precision. If they go on failing, algebra may give the rational itself."""
    for precision in (bits for bits in PRECISIONS if bits >= least):
        yield rules.balls.at(precision)(cell), precision
        if precision >= _ALGEBRA_AT and (value := rules.simplify(cell)) is not None:
            yield value, precision


def _is_on_a_tie(ball: arb, bits: int) -> bool:
    """Whether a ball that could not be rounded to so many bits is so narrow that more precision is no cure."""
    return ball.is_finite() and ball.rel_accuracy_bits() > bits + _TIE_BITS


def _break_tie(cell: Cell, rules: Rules, low: float, high: float) -> float:
    """With a large α, a value is often a rational plus exp(−α). If algebra cannot tell on which side, the even one."""
    ends = [
        Fraction(end) if math.isfinite(end) else Fraction(2**1024 if end > 0 else -(2**1024)) for end in (low, high)
    ]
    tie = rules.graph.number((ends[0] + ends[1]) / 2)
    rules.simplify(excess := rules.graph.subtract(cell, tie))
    sign = ball_sign(rules.balls.at(_ALGEBRA_AT)(excess))
    return rational_to_double(tie.value) if sign is None else high if sign > 0 else low


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Cells form no cycles, and searching a million of them for one takes a third of the time."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


def _cells(query: Query, rules: Rules) -> Cells:
    with _collector_paused():
        cells = Tables(rules).table(query.node)
    names = [axis.name for axis in query.node.axes]
    return cells.transpose([names.index(axis.name) for axis in query.axes])


def exact_values(query: Query, where: Formula | None = None) -> NDArray[Any]:
    """A `Value` for each cell, over `query.axes`.

    A formula holds throughout the inside of the free parameters' ranges, which `where` may narrow.
    """
    used = variables(query.node)
    ranges = {variable.name: variable.within for variable in (*used.values(), *query.free)}
    ranges = narrowed(ranges, where) if where else ranges
    rules = Rules({name: within for name, within in ranges.items() if name in used})
    cells = _cells(query, rules)
    listed = cells.ravel().tolist()
    if conditions := rules.conditions + rules.conditions_of_undefined * (UNDEFINED in listed):
        from gricean_oracle.validity import require_throughout

        require_throughout(conditions, rules)
    formulas = Formulas(rules.forms)
    values = {cell: Value(cell, rules, formulas) for cell in set(listed)}
    return np.fromiter(map(values.get, listed), dtype=object, count=len(listed)).reshape(cells.shape)


def exact_doubles(query: Query) -> NDArray[np.float64]:
    """The nearest double to each cell, over `query.axes`. NaN where it is undefined."""
    if names := variables(query.node):
        raise BadInput(f"{', '.join(names)} must have a value here", "set it, or ask for a formula.")
    rules = Rules()
    cells = _cells(query, rules)
    distinct = dict.fromkeys(listed := cells.ravel().tolist())
    with _collector_paused():
        rules.balls.at(PRECISIONS[0]).evaluate(*(cell for cell in distinct if cell.operands))
    doubles = {cell: _double(cell, rules) for cell in distinct}
    return np.array([doubles[cell] for cell in listed], dtype=np.float64).reshape(cells.shape)
