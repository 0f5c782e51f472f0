"""The values of tables without parameters, as far as checking settings and building tables need them."""

import decimal
import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gricean_spec import graph, limits
from gricean_spec.errors import BadInput
from gricean_spec.nodes import Axes, Cellwise, Constant, Node, Normalize, Operation, Rename, Select, Sum, walk

_PRECISION, _SPARE = 120, 20  # digits, and how many of them rounding may spoil
_WIDEST = 400  # places from the decimal point; doubles end at 324
_SIMPLE = 10**30  # the largest denominator of a rational that is recognised from its digits


def align(cells: NDArray[Any], axes: Axes, to: Axes) -> NDArray[Any]:
    """The cells of a table over `axes`, shaped to broadcast over `to`."""
    return cells.reshape([len(axis) if axis in axes else 1 for axis in to])


def rational_cells(root: Node, what: str, read: Callable[[Fraction], Fraction] = Fraction) -> NDArray[Any]:
    """The cells, as fractions, of a table that arithmetic makes from constants. `read` is applied to those first."""
    cells: dict[Node, NDArray[Any]] = {}
    for node in walk(root):
        limits.require(node.size, limits.CALLED_CELLS, f"cells in {what}", "use fewer labels.")
        inputs = [cells[operand] for operand in node.operands]
        match node:
            case Constant():
                result: Any = np.array([read(node.rational(code)) for code in range(len(node.numbers))])[node.codes]
            case Cellwise(operation=operation) if operation in graph.ARITHMETIC:
                aligned = [align(cells[operand], operand.axes, node.axes) for operand in node.operands]
                result = _arithmetic(operation, aligned, what)
            case Sum():
                result = inputs[0].sum(tuple(map(node.operands[0].axes.index, node.over)))
            case Select():
                result = inputs[0].take(node.position, node.operands[0].axes.index(node.axis))
            case Rename():
                moved = [node.new if axis == node.old else axis for axis in node.operands[0].axes]
                result = inputs[0].transpose([moved.index(axis) for axis in node.axes])
            case Normalize():
                hint = "use the weights that it was made from: true > 0 in place of L0 > 0."
                raise BadInput(f"{what} must be made from numbers and numeric axes, and not from a distribution", hint)
            case _:
                raise BadInput(
                    f"{what} must be made from numbers and numeric axes by + - * / and **, without parameters",
                    "make it an argument of the model function, or write it with table(lambda …).",
                )
        cells[node] = np.asarray(result, dtype=object)
    return cells[root]


def _arithmetic(operation: Operation, operands: list[NDArray[Any]], what: str) -> Any:
    if operation == "power":
        return np.frompyfunc(cache(partial(_power, what=what)), 2, 1)(*operands)  # distances on a grid repeat
    if operation == "divide" and (operands[1] == 0).any():
        raise BadInput(f"{what} divides by 0")
    return graph.ARITHMETIC[operation](*operands)


def _power(base: Fraction, exponent: Fraction, what: str) -> Fraction:
    if exponent.denominator == 2:  # as in abs, which is the root of a square
        root = Fraction(math.isqrt(abs(base.numerator)), math.isqrt(base.denominator))
        if root**2 == base:
            base, exponent = root, 2 * exponent
    if (power := graph.fold("power", [base, exponent])) is None:
        raise BadInput(f"{what} has a fractional power, or divides by 0")
    return power


def approximate(root: Node) -> Fraction | None:
    """A number without parameters: exact if rational as written, else to 100 digits. None if it is not finite."""
    if (exact := graph.rational_of(root := _folded(root))) is not None:
        return exact
    try:
        values = _decimals(root, precision := _PRECISION)
        # The digits that tell exp(1e-200) from 1 come after 200 others.
        if (spread := max(_spread(node, value) for node, value in values.items())) > _SPARE:
            values = _decimals(root, precision := _PRECISION + 2 * min(spread, _WIDEST))
    except decimal.DecimalException:
        return None
    if not values[root].is_finite():
        return None
    # exp(log(3)) is 3, and must not pass for a number just above or below the label or the end of a range.
    number = Fraction(values[root])
    simple = number.limit_denominator(_SIMPLE)
    return simple if abs(simple - number) * 10 ** (precision - _SPARE) < abs(number) else number


def _folded(root: Node) -> Node:
    """Putting in a value for a parameter leaves arithmetic such as 3 * (1/3) undone."""
    folded: dict[Node, Node] = {}
    for node in walk(root):
        operands = [folded[operand] for operand in node.operands]
        folded[node] = graph.cellwise(node.operation, *operands) if isinstance(node, Cellwise) else node
    return folded[root]


def _spread(node: Node, value: Decimal) -> int:
    """How many places from the decimal point the digits of a number may lie."""
    number = graph.rational_of(node)
    return max(abs(value.adjusted()), number.denominator.bit_length() // 3 if number else 0)


def _decimals(root: Node, precision: int) -> dict[Node, Decimal]:
    values: dict[Node, Decimal] = {}
    traps = [decimal.InvalidOperation, decimal.Overflow, decimal.Underflow, decimal.DivisionByZero]
    context = decimal.Context(precision, Emin=-limits.NUMBER_DIGITS, Emax=limits.NUMBER_DIGITS, traps=traps)
    with decimal.localcontext(context):
        for node in walk(root):
            values[node] = _decimal(node, [values[operand] for operand in node.operands], precision)
    return values


def _decimal(node: Node, operands: list[Decimal], precision: int) -> Decimal:
    if (number := graph.rational_of(node)) is not None:
        return Decimal(number.numerator) / Decimal(number.denominator)
    if not isinstance(node, Cellwise):
        raise BadInput("a single number is needed here, and not a table")
    if node.operation in ("exp", "log"):
        return operands[0].exp() if node.operation == "exp" else operands[0].ln()
    result: Decimal = graph.ARITHMETIC[node.operation](*operands)
    # What is left of log(4) - 2*log(2) is rounding, and must not pass for a positive number.
    cancels = node.operation in ("add", "subtract") and result.is_finite()
    return Decimal(0) if cancels and abs(result) < abs(operands[0]).scaleb(_SPARE - precision) else result
