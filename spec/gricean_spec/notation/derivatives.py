"""Lowers `diff(x, parameter)` by the chain rule.

The rules 0 · ∞ = 0 and 0 · undefined = 0 carry a derivative safely past cells that are 0 for every value of the
parameter. They would give a wrong number at a cell that is 0 for one value only, so those are ruled out first.
"""

from dataclasses import replace

import numpy as np

from gricean_spec import graph
from gricean_spec.bounds import bounds
from gricean_spec.errors import BadInput
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Cellwise, Constant, Node, Normalize, Rename, Select, Sum, Variable, walk

Slope = Node | None  # None is 0 in every cell


def _is_polynomial(power: Cellwise) -> bool:
    exponent = power.operands[1]
    return isinstance(exponent, Constant) and bool(np.all((exponent.numbers >= 0) & (exponent.numbers % 1 == 0)))


def _singular(root: Node, name: str, within: Interval) -> Node | None:
    """A node that takes the log of, divides by or normalises a cell that may vanish at single values of `name`."""
    reach = bounds(root, {name: within})
    moves: dict[Node, bool] = {}
    steady: dict[Node, bool] = {}  # which cells are 0 does not depend on the parameter
    for node in walk(root):
        parts = node.operands
        moves[node] = node.name == name if isinstance(node, Variable) else any(moves[part] for part in parts)
        operation = node.operation if isinstance(node, Cellwise) else None
        if isinstance(node, Cellwise) and operation == "power":
            if moves[parts[0]] and not reach[parts[1]].finite:
                return node  # x ** ∞ jumps at x = 1
            # 0 ** y and ∞ ** y jump at y = 0.
            is_ordinary = reach[parts[0]].positive and reach[parts[0]].finite
            needed = () if _is_polynomial(node) or is_ordinary else parts
        else:
            needed = parts[-1:] if operation in ("log", "divide") or isinstance(node, Normalize) else ()
        if not all(steady[part] for part in needed):
            return node
        signed = [-reach[part] if operation == "subtract" and i else reach[part] for i, part in enumerate(parts)]
        one_sign = all(b.low.value >= 0 for b in signed) or all(b.high.value <= 0 for b in signed)
        if not moves[node] or reach[node].positive or (-reach[node]).positive or operation == "exp":
            steady[node] = True
        elif isinstance(node, Variable) or operation == "log":
            steady[node] = False
        elif operation == "power":
            steady[node] = steady[parts[0]]
        else:
            adds = isinstance(node, Sum) or operation in ("add", "subtract")
            steady[node] = all(steady[part] for part in parts) and (one_sign or not adds)
        if operation == "multiply" and any(not reach[a].finite and not steady[b] for a, b in (parts, parts[::-1])):
            return node  # y · ∞ jumps at y = 0
    return None


def _plus(a: Slope, b: Slope) -> Slope:
    return graph.cellwise("add", a, b) if a and b else a or b


def _minus(a: Slope, b: Slope) -> Slope:
    return graph.cellwise("subtract", a, b) if a and b else a or (b and graph.cellwise("negate", b))


def _times(a: Slope, b: Node) -> Slope:
    return a and (b if graph.rational_of(a) == 1 else graph.cellwise("multiply", a, b))


def _over(a: Slope, b: Node) -> Slope:
    return a and graph.cellwise("divide", a, b)


def _step(node: Node, slopes: list[Slope], rates: list[Slope]) -> tuple[Slope, Slope]:
    """The slope x′ of a node and its rate x′/x, from those of its operands. Rates keep softmaxes free of quotients."""
    parts = node.operands
    match node:
        case Normalize():
            share = node if node.empty != "uniform" else replace(node, empty="zero")
            weighted = _times(rates[0], share)
            rate = _minus(rates[0], weighted and graph.total(weighted, node.over))
            slope = _times(rate, share)
            return slope, rate if share is node else _over(slope, node)
        case Cellwise(operation="exp"):
            return _times(slopes[0], node), slopes[0]
        case Cellwise(operation="multiply"):
            return _plus(_times(slopes[0], parts[1]), _times(slopes[1], parts[0])), _plus(*rates)
        case Cellwise(operation="divide"):
            return _minus(_over(slopes[0], parts[1]), _times(rates[1], node)), _minus(*rates)
        case Cellwise(operation="power"):
            base, exponent = parts
            lowered = graph.cellwise("power", base, graph.cellwise("subtract", exponent, graph.scalar(1)))
            by_exponent = _times(slopes[1], graph.cellwise("log", base))
            slope = _plus(_times(_times(slopes[0], exponent), lowered), _times(by_exponent, node))
            return slope, _plus(_times(rates[0], exponent), by_exponent)
        case Cellwise(operation="log"):
            slope = rates[0]
        case Cellwise(operation="add"):
            slope = _plus(*slopes)
        case Cellwise(operation="subtract"):
            slope = _minus(*slopes)
        case Cellwise():
            slope = _minus(None, slopes[0])
        case Sum():
            slope = slopes[0] and graph.total(slopes[0], node.over)
        case _:
            return _moved(node, slopes[0]), _moved(node, rates[0])
    return slope, _over(slope, node)


def _moved(node: Node, slope: Slope) -> Slope:
    if isinstance(node, Select):
        return slope and graph.select(slope, node.axis, node.position)
    return slope and graph.rename(slope, node.old, node.new) if isinstance(node, Rename) else None


def differentiate(root: Node, parameter: Variable) -> Node:
    """The derivative, undefined wherever `root` is, and at a closed end of the range where a weight may vanish."""
    guards, within = [graph.defined_only(root)], parameter.within
    for low, high in ((True, True), (False, True), (True, False), (False, False)):
        smooth = replace(within, low_closed=within.low_closed and low, high_closed=within.high_closed and high)
        if (culprit := _singular(root, parameter.name, smooth)) is None:
            break
    else:
        raise BadInput(
            f"cannot differentiate in {parameter.name}: a weight, divisor or logarithm may pass through 0 as it moves",
            f"declare {parameter.name} within a range that keeps it clear of 0, or compare two terms, "
            f"as in X[{parameter.name}=2] > X[{parameter.name}=1].",
            culprit.source if culprit else None,
        )
    for end, cut in (
        (within.low, smooth.low_closed != within.low_closed),
        (within.high, smooth.high_closed != within.high_closed),
    ):
        if cut and end is not None:
            distance = graph.cellwise("subtract", parameter, graph.scalar(end))
            guards.append(graph.defined_only(graph.cellwise("divide", graph.scalar(1), distance)))

    found: dict[Node, tuple[Slope, Slope]] = {}
    for node in walk(root):
        if isinstance(node, Variable) and node.name == parameter.name:
            found[node] = graph.scalar(1), _over(graph.scalar(1), node)
        else:
            slopes, rates = ([found[part][i] for part in node.operands] for i in (0, 1))
            found[node] = _step(node, slopes, rates) if any(slopes) else (None, None)
    slope = found[root][0]
    return graph.add_all([slope, *guards] if slope else guards)
