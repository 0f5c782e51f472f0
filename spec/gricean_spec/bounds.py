"""Coarse but certain bounds on all the cells of a table, from the ranges of its parameters."""

from collections.abc import Mapping
from fractions import Fraction
from math import inf, prod
from typing import NamedTuple

from gricean_spec.intervals import Interval
from gricean_spec.nodes import Cellwise, Constant, Node, Normalize, Sum, Variable, walk


class End(NamedTuple):
    value: Fraction | float  # a float only when infinite
    reached: bool = True

    def __neg__(self) -> "End":
        return End(-self.value, self.reached)

    @property
    def infinite(self) -> bool:
        return isinstance(self.value, float)


class Bounds(NamedTuple):
    low: End
    high: End

    @classmethod
    def of(cls, interval: Interval) -> "Bounds":
        return cls(
            End(-inf if interval.low is None else interval.low, interval.low_closed),
            End(inf if interval.high is None else interval.high, interval.high_closed),
        )

    @property
    def positive(self) -> bool:
        return self.low.value > 0 or (self.low.value == 0 and not self.low.reached)

    @property
    def finite(self) -> bool:
        return not any(end.infinite and end.reached for end in self)

    def __neg__(self) -> "Bounds":
        return Bounds(-self.high, -self.low)

    def inside(self, interval: Interval) -> bool:
        outer = Bounds.of(interval)
        return self.high <= outer.high and -self.low <= -outer.low


_ZERO, _ONE = Fraction(0), Fraction(1)
_ANYTHING = Bounds(End(-inf), End(inf))


def _plus(a: End, b: End) -> End:
    if infinite := [end for end in (a, b) if end.infinite]:
        return End(infinite[0].value, any(end.reached for end in infinite))
    return End(a.value + b.value, a.reached and b.reached)


def _times(a: End, b: End) -> End:
    reached = (a.reached and b.reached) or any(end.reached and (end.infinite or end.value == 0) for end in (a, b))
    if a.value == 0 or b.value == 0:
        return End(_ZERO, reached)
    if a.infinite or b.infinite:
        return End(inf if (a.value > 0) == (b.value > 0) else -inf, reached)
    return End(a.value * b.value, reached)


def _product(a: Bounds, b: Bounds) -> Bounds:
    corners = [_times(x, y) for x in a for y in b]
    return Bounds(-max(-corner for corner in corners), max(corners))


def _reciprocal(x: Bounds) -> Bounds:
    if x.low.value < 0 or x.high.value == 0:
        return _ANYTHING
    high, low = (End(_ZERO if end.infinite else 1 / end.value if end.value else inf, end.reached) for end in x)
    return Bounds(low, high)


def _exp(x: Bounds) -> Bounds:
    low = End(_ONE, x.low.reached or x.low.value > 0) if x.low.value >= 0 else End(_ZERO, x.low == End(-inf))
    return Bounds(low, End(_ONE, not (-x).positive) if x.high.value <= 0 else End(inf, x.high == End(inf)))


def _log(x: Bounds) -> Bounds:
    low = End(_ZERO, x.low == End(_ONE)) if x.low.value >= 1 else End(-inf, not x.positive)
    return Bounds(low, End(_ZERO, x.high == End(_ONE)) if x.high.value <= 1 else End(inf, x.high == End(inf)))


def _power(base: Bounds, exponent: Bounds) -> Bounds:
    if base.low.value >= 0:
        return _exp(_product(exponent, _log(base)))
    size = _power(Bounds(End(_ZERO), max(-base.low, base.high)), exponent)
    is_even = exponent.low == exponent.high and exponent.low.value % 2 == 0
    return size if is_even else Bounds(-size.high, size.high)


def _rule(node: Node, parts: list[Bounds]) -> Bounds:
    match node:
        case Constant():
            first = int(node.codes.min())  # The first number is often a 0 that no cell uses.
            used = node.numbers[first : int(node.codes.max()) + 1]
            return Bounds(*(End(node.rational(first + int(code))) for code in (used.argmin(), used.argmax())))
        case Sum():
            terms = End(Fraction(prod(map(len, node.over))))
            return _product(parts[0], Bounds(terms, terms))
        case Normalize():
            return Bounds(End(_ZERO, not parts[0].positive), End(_ONE))
        case Cellwise(operation="add" | "subtract"):
            return Bounds(*map(_plus, parts[0], parts[1] if node.operation == "add" else -parts[1]))
        case Cellwise(operation="multiply" | "divide"):
            return _product(parts[0], parts[1] if node.operation == "multiply" else _reciprocal(parts[1]))
        case Cellwise(operation="power"):
            return _power(*parts)
        case Cellwise():
            return {"negate": Bounds.__neg__, "exp": _exp, "log": _log}[node.operation](parts[0])
    return parts[0]


def bounds(root: Node, ranges: Mapping[str, Interval] | None = None) -> dict[Node, Bounds]:
    """Bounds on the defined cells of each node under `root`. `ranges` replaces the declared ranges that it names."""
    found: dict[Node, Bounds] = {}
    for node in walk(root):
        if isinstance(node, Variable):
            found[node] = Bounds.of((ranges or {}).get(node.name, node.within))
        else:
            found[node] = _rule(node, [found[operand] for operand in node.operands])
    return found
