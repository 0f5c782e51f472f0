"""Parameter-free rational arithmetic, done exactly before any rounding.

In doubles `1 - 0.999999` has lost six digits and `0.1 + 0.2 - 0.3` is not 0. Tables that subtract are therefore
replaced by their exact values. So are small tables, on request, so that equal values round to equal doubles.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from gricean_impl.graphs import operation_of, rebuilt
from gricean_impl.layout import Array, distinct, names, renamed, spread
from gricean_spec.nodes import Cellwise, Constant, Node, Normalize, Rename, Select, Sum, walk

CELLS = 20_000_000  # in a table that is folded at all
NEEDED_STEPS = 100_000  # exact operations for one table that digits depend on
OPTIONAL_STEPS = 2_000  # and for any other
BITS = 20_000  # in one number

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negate": operator.neg,
    "divide": Fraction,
}


class _NotRational(Exception):
    """The table has a cell that is no rational number, or is too much work."""


def fold(root: Node, *, small_tables: bool) -> Node:
    """The same graph, with exact constants in the place of parameter-free tables that could lose digits."""
    rational: set[Node] = set()
    signed: set[Node] = set()
    exact: dict[Node, Constant | None] = {}
    done: dict[Node, Node] = {}
    for node in walk(root):
        operation = operation_of(node)
        folded = None
        if isinstance(node, Constant):
            rational.add(node)
            folded = exact[node] = node
        elif node.operands and operation not in ("exp", "log") and rational.issuperset(node.operands):
            rational.add(node)
            if operation in ("subtract", "negate") or not signed.isdisjoint(node.operands):
                signed.add(node)
            if node in signed and (operation in ("add", "subtract") or isinstance(node, Sum)):
                folded = _exactly(node, exact, NEEDED_STEPS)
            elif small_tables or not any(part.axes for part in node.operands):
                folded = _exactly(node, exact, OPTIONAL_STEPS)
        done[node] = folded or rebuilt(node, done)
        if folded and (folded.numbers < 0).any():
            signed.add(node)
        elif folded:
            signed.discard(node)
    return done[root]


def _exactly(root: Node, exact: dict[Node, Constant | None], steps: int) -> Constant | None:
    """`exact` holds None for a table that was tried in earnest and given up."""
    stack = [root]
    while stack:
        node = stack.pop()
        if node in exact:
            continue
        if waiting := [part for part in node.operands if part not in exact]:
            if steps == OPTIONAL_STEPS:
                return None
            stack += [node, *waiting]
            continue
        try:
            operands = [table for part in node.operands if (table := exact[part])]
            if len(operands) < len(node.operands):
                raise _NotRational
            exact[node] = Constant(node.axes, (), *_evaluate(node, operands, steps), source=node.source)
        except (_NotRational, ZeroDivisionError):
            if steps == NEEDED_STEPS:
                exact[node] = None
    return exact.get(root)


def _evaluate(node: Node, operands: list[Constant], steps: int) -> tuple[Array, Array]:
    first = operands[0]
    have = names(first.axes)
    if isinstance(node, Select):
        return first.numbers, np.asarray(first.codes.take(node.position, have.index(node.axis.name)))
    if isinstance(node, Rename):
        return first.numbers, spread(first.codes, renamed(node), names(node.axes))
    if isinstance(node, Cellwise):
        return _cellwise(node, operands, steps)

    assert isinstance(node, Sum | Normalize)
    if first.size > 20 * steps or np.count_nonzero(nonzero := (first.numbers != 0)[first.codes]) > steps:
        raise _NotRational
    over = tuple(have.index(name) for name in names(node.over))
    cells = _numbers(first, first.codes.ravel()).reshape(first.shape)
    totals = np.asarray(cells.sum(over, keepdims=True, where=nonzero, initial=0), dtype=object)
    if isinstance(node, Sum):
        return _bounded(totals.ravel()), np.arange(node.size).reshape(node.shape)
    if (cells[nonzero] < 0).any() or not totals.all():
        raise _NotRational
    shares = np.frompyfunc(Fraction, 2, 1)(cells[nonzero], np.broadcast_to(totals, cells.shape)[nonzero])
    return _bounded(np.append(0, shares)), np.cumsum(nonzero).reshape(node.shape) * nonzero


def _cellwise(node: Cellwise, operands: list[Constant], steps: int) -> tuple[Array, Array]:
    """Each distinct combination of operands is worked out once."""
    if node.size > (CELLS if steps == NEEDED_STEPS else 50 * steps):
        raise _NotRational
    counts = [len(part.numbers) for part in operands]
    keys = np.zeros((), dtype=np.intp)
    for part, count in zip(operands, counts, strict=True):
        keys = np.asarray(keys * count + spread(part.codes, names(part.axes), names(node.axes)).astype(np.intp))
    found, codes = distinct(keys, prod(counts))
    if len(found) > steps:
        raise _NotRational
    columns = [_numbers(part, used) for part, used in zip(operands, np.unravel_index(found, counts), strict=True)]
    function = _power if node.operation == "power" else _ARITHMETIC[node.operation]
    return _bounded(np.asarray(np.frompyfunc(function, len(columns), 1)(*columns))), codes


def _numbers(constant: Constant, codes: Array) -> Array:
    if constant.numbers.dtype == object:
        return constant.numbers[codes]
    values, places = np.unique(constant.numbers[codes], return_inverse=True)
    exact = [
        int(value) if value.is_integer() and abs(value) < 2**53 else Fraction(repr(value)) for value in values.tolist()
    ]
    return np.array(exact, dtype=object)[places]


def _bits(number: Fraction | int) -> int:
    return number.numerator.bit_length() + number.denominator.bit_length()


def _power(base: Fraction | int, exponent: Fraction | int) -> Fraction:
    if exponent.denominator != 1 or _bits(base) * abs(int(exponent)) > BITS:
        raise _NotRational
    return Fraction(base) ** int(exponent)


def _bounded(numbers: Array) -> Array:
    if max(map(_bits, numbers)) > BITS:
        raise _NotRational
    return numbers
