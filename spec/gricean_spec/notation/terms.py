"""Lowers `L1(outcomes | conditions)`: selections, events, marginals and conditioning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gricean_spec import graph, limits
from gricean_spec.errors import BadInput
from gricean_spec.nodes import Axes, Dimension, Node


@dataclass(frozen=True)
class Term:
    """A lowered expression, with its axes in the order of the result."""

    node: Node
    conditions: Axes = ()
    outcomes: Axes = ()
    is_probability: bool = False
    is_distribution: bool = False  # its outcomes sum to 1
    fixed: Mapping[Dimension, int] = field(default_factory=dict)  # the axes that were selected
    summed: Axes = ()
    table: str | None = None


def combined(node: Node, terms: Iterable[Term]) -> Term:
    """`node`, with the axes of the terms that it was computed from, in their order."""
    terms = list(terms)
    outcomes = dict.fromkeys(axis for term in terms for axis in term.outcomes if axis in node.axes)
    conditions = dict.fromkeys(axis for term in terms for axis in term.conditions if axis in node.axes)
    return Term(node, tuple(axis for axis in conditions if axis not in outcomes), tuple(outcomes))


@dataclass(frozen=True)
class Choice:
    """What one side of the bar says about an axis."""

    allowed: frozenset[int] | None = None  # the positions in an event
    single: bool = False  # the event is `axis=label`
    kept: bool = False  # the axis is named bare, and stays in the result

    def __and__(self, other: "Choice") -> "Choice":
        events = [choice.allowed for choice in (self, other) if choice.allowed is not None]
        allowed = frozenset.intersection(*events) if events else None
        return Choice(allowed, (self.single or other.single) and bool(allowed), self.kept or other.kept)


Side = Mapping[Dimension, Choice]


def _mask(node: Node, axis: Dimension, allowed: frozenset[int]) -> Node:
    if not allowed:  # 0 · undefined is 0, but no event of an undefined row has a probability.
        return graph.defined_only(node)
    return graph.cellwise("multiply", graph.indicator([axis], [i in allowed for i in range(len(axis))]), node)


def _narrow(node: Node, axis: Dimension, allowed: frozenset[int]) -> tuple[Node, Dimension]:
    """Keep only some labels of an axis."""
    if not allowed:
        raise BadInput(f"no label of {axis.name} fits", "widen the condition.")
    kept = sorted(allowed)
    whole = Dimension(f"{axis.name}'", axis.labels)
    part = Dimension(axis.name, tuple(axis.labels[i] for i in kept), axis.serial)
    limits.require(len(part) * len(whole), limits.STORED_CELLS, "cells to pick rows with", "keep fewer labels, or all.")
    pick = graph.indicator([part, whole], np.equal.outer(kept, range(len(whole))))
    return graph.total(graph.cellwise("multiply", pick, graph.rename(node, axis, whole)), [whole]), part


def choose_rows(node: Node, order: Sequence[Dimension], chosen: Side) -> Term:
    """Select from, or narrow, axes that are no outcomes. Those that are named come first."""
    axes, fixed = [], {}
    for axis in dict.fromkeys([*chosen, *order]):
        choice = chosen.get(axis, Choice())
        if choice.allowed is None:
            axes.append(axis)
        elif choice.single:
            (fixed[axis],) = choice.allowed
            node = graph.select(node, axis, fixed[axis])
        else:
            node, part = _narrow(node, axis, choice.allowed)
            axes.append(part)
    return Term(node, tuple(axes), fixed=fixed)


def probability(
    node: Node, conditions: Sequence[Dimension], outcomes: Sequence[Dimension], left: Side, right: Side
) -> Term:
    """P(left | right) under the distribution `node`. With nothing on the left, all other outcomes are kept."""
    left = left or {axis: Choice(kept=True) for axis in outcomes if axis not in right}
    observed = {axis: choice for axis, choice in right.items() if axis in outcomes}

    # An observed outcome that is selected, or named bare, becomes a condition; an event only masks its axis.
    promoted = {axis: c for axis, c in observed.items() if axis not in left and (c.single or c.kept)}
    rows = choose_rows(node, conditions, {a: c for a, c in right.items() if a in promoted or a not in outcomes})
    node, fixed = rows.node, dict(rows.fixed)
    for axis, choice in observed.items():
        if axis not in promoted and choice.allowed is None:
            raise BadInput(f"{axis.name} stands on both sides of the bar", "name it on one side.")
        if axis not in promoted and choice.allowed is not None:
            node = _mask(node, axis, choice.allowed)

    summed = [axis for axis in outcomes if axis not in left and axis not in promoted]
    node = graph.total(node, summed)
    if observed:
        node = graph.normalize(node, left) if left else graph.cellwise("divide", node, node)

    for axis, choice in left.items():
        if choice.allowed is None:
            continue
        if choice.single and not choice.kept:
            (fixed[axis],) = choice.allowed
            node = graph.select(node, axis, fixed[axis])
        else:
            node = graph.total(_mask(node, axis, choice.allowed), [] if choice.kept else [axis])
    kept = tuple(axis for axis, choice in left.items() if choice.kept)
    is_whole = bool(kept) and all(choice.allowed is None for choice in left.values())
    return Term(node, rows.conditions, kept, True, is_whole, fixed, tuple(summed))
