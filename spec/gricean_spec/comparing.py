"""Lowers a comparison inside a model, such as `price >= threshold`, to a table of 0 and 1.

Ties decide what a word means, and np.linspace(0, 1, 11) has 0.30000000000000004. So floats are compared without noise.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from gricean_spec import graph, limits
from gricean_spec.constants import align, rational_cells
from gricean_spec.errors import BadInput
from gricean_spec.labels import drifted, label_key
from gricean_spec.nodes import Axes, Dimension, Node, union, variables, walk
from gricean_spec.numerals import without_noise

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def compare_labels(left: Dimension, relation: str, right: Dimension) -> Node:
    """`relation` is == or !=, since words have no order."""
    meant = _as_meant([left, right])
    keys = [[meant(label_key(label)) for label in axis.labels] for axis in (left, right)]
    return _compare_ranks([(left,), (right,)], keys, relation, list)


def _as_meant(axes: Iterable[Dimension]) -> Callable[[Any], Any]:
    """Takes the noise off a number, which may be a label of one of `axes`."""
    moved = {label_key(label): label_key(meant) for axis in axes for label, meant in drifted(axis.labels).items()}
    return lambda key: moved.get(key, without_noise(key)) if isinstance(key, Fraction) else key


def compare_cells(left: Node, relation: str, right: Node) -> Node:
    if moving := list(variables(left, right)):
        raise BadInput(
            f"a comparison, or max or min, cannot depend on the parameter {moving[0]}",
            "make a threshold an Axis or an argument of the model function, "
            "or soften it: 1 / (1 + exp(slope * (threshold - price))).",
        )
    meant = _as_meant({axis for node in walk(left, right) for axis in node.axes})
    cells = [list(rational_cells(side, "each side of a comparison", meant).flat) for side in (left, right)]
    return _compare_ranks([left.axes, right.axes], cells, relation, sorted)


def _compare_ranks(
    sides: Sequence[Axes], cells: Sequence[list[Any]], relation: str, order: Callable[[set[Any]], list[Any]]
) -> Node:
    """Ranks compare as the values do, and far faster than fractions."""
    axes = union(*sides)
    limits.require(Node(axes, ()).size, limits.STORED_CELLS, "cells in one comparison", "use fewer labels.")
    rank = {value: i for i, value in enumerate(order({*cells[0], *cells[1]}))}
    ranks = [align(np.array([rank[x] for x in values]), side, axes) for values, side in zip(cells, sides, strict=True)]
    return graph.indicator(axes, RELATIONS[relation](*ranks))
