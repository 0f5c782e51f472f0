"""Interval arithmetic on the comparisons of `where`, over many boxes of parameters at once."""

from collections.abc import Mapping
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from gricean.fitting.numerics.arrays import Array
from gricean_spec.nodes import Cellwise, Constant, Node, Variable, walk
from gricean_spec.questions import Comparison, Formula

Enclosure: TypeAlias = tuple[Any, Any]  # the least and greatest values; NaN where nothing is defined

_UFUNCS: dict[str, Any] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "power": np.power,
    "negate": np.negative,
    "exp": np.exp,
    "log": np.log,
}


def _constant(node: Node) -> Any:
    assert isinstance(node, Constant)
    number = node.rational(int(node.codes))
    return np.float64(number if abs(number) < 10**308 else np.inf if number > 0 else -np.inf)


def _value(root: Node, point: Mapping[str, Array]) -> Any:
    found: dict[Node, Any] = {}
    for node in walk(root):
        if isinstance(node, Cellwise):
            found[node] = _UFUNCS[node.operation](*(found[operand] for operand in node.operands))
        else:
            found[node] = point[node.name] if isinstance(node, Variable) else _constant(node)
    return found[root]


def margin(formula: Formula, point: Mapping[str, Array]) -> Any:
    """Positive inside the range, 0 on its edge, negative outside, and NaN where a bound is undefined."""
    with np.errstate(all="ignore"):
        if isinstance(formula, Comparison):
            gap = _value(formula.left, point) - _value(formula.right, point)
            return {"<": -gap, "<=": -gap, "==": -abs(gap), "!=": abs(gap)}.get(formula.relation, gap)
        margins = [margin(part, point) for part in formula.parts]
        first, last = margins[0], margins[-1]
        match formula.kind:
            case "not":
                return -first
            case "implies":
                return np.fmax(-first, last)
            case "iff":
                return first * last
        return reduce(np.minimum if formula.kind == "and" else np.fmax, margins)


def _product(a: Enclosure, b: Enclosure) -> Enclosure:
    corners = [np.where((x == 0) | (y == 0), 0.0, x * y) for x in a for y in b]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


def _reciprocal(x: Enclosure) -> Enclosure:
    low, high = x
    straddles = (low < 0) & (high > 0)
    return np.where(straddles | (high == 0), -np.inf, 1 / high), np.where(straddles | (low == 0), np.inf, 1 / low)


def _log(x: Enclosure) -> Enclosure:
    return np.log(np.where(x[1] < 0, np.nan, np.maximum(x[0], 0))), np.log(x[1])


def _power(base: Enclosure, exponent: Enclosure) -> Enclosure:
    low, high = exponent
    if np.ndim(low) or low != high or low != np.rint(low):
        low, high = _product(exponent, _log(base))
        return np.exp(low), np.exp(high)
    if low % 2 == 0:
        base = np.maximum(0, np.maximum(base[0], -base[1])), np.maximum(-base[0], base[1])
    raised = base[0] ** abs(low), base[1] ** abs(low)
    return _reciprocal(raised) if low < 0 else raised


def _rule(node: Cellwise, a: Enclosure, b: Enclosure) -> Enclosure:
    match node.operation:
        case "add":
            return a[0] + b[0], a[1] + b[1]
        case "subtract":
            return a[0] - b[1], a[1] - b[0]
        case "multiply":
            return _power(a, (2.0, 2.0)) if a is b else _product(a, b)
        case "divide":
            return _product(a, _reciprocal(b))
        case "power":
            return _power(a, b)
        case "negate":
            return -a[1], -a[0]
        case "exp":
            return np.exp(a[0]), np.exp(a[1])
        case "log":
            return _log(a)


def _enclose(root: Node, box: Mapping[str, Enclosure]) -> Enclosure:
    found: dict[Node, Enclosure] = {}
    largest = np.finfo(float).max
    for node in walk(root):
        if isinstance(node, Cellwise):
            low, high = _rule(node, found[node.operands[0]], found[node.operands[-1]])
            found[node] = np.minimum(low, largest), np.maximum(high, -largest)  # so that ∞ − ∞ never arises
        else:
            found[node] = box[node.name] if isinstance(node, Variable) else (_constant(node),) * 2
    return found[root]


def judge(formula: Formula, box: Mapping[str, Enclosure]) -> tuple[Any, Any]:
    """Whether the formula holds throughout each box, and whether it may hold somewhere in it. Edges count as inside."""
    with np.errstate(all="ignore"):
        if isinstance(formula, Comparison):
            left, right = _enclose(formula.left, box), _enclose(formula.right, box)
            if formula.relation in ("==", "!="):  # An equation has no volume.
                return np.bool_(formula.relation == "!="), np.bool_(formula.relation == "!=")
            small, large = (left, right) if formula.relation in ("<", "<=") else (right, left)
            return small[1] <= large[0], small[0] <= large[1]
    always, maybe = zip(*(judge(part, box) for part in formula.parts), strict=True)
    match formula.kind:
        case "not":
            return ~maybe[0], ~always[0]
        case "implies":
            return ~maybe[0] | always[1], ~always[0] | maybe[1]
        case "iff":
            agree = (always[0] & always[1]) | (~maybe[0] & ~maybe[1])
            return agree, (maybe[0] & maybe[1]) | (~always[0] & ~always[1])
    join = np.logical_and if formula.kind == "and" else np.logical_or
    return reduce(join, always), reduce(join, maybe)
