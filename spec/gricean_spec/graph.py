"""Makes nodes, with their axes lined up and the line of the model that asked for them."""

import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gricean_spec.errors import BadInput, Source
from gricean_spec.labels import is_numeric, label_key
from gricean_spec.nodes import (
    Axes,
    Cellwise,
    Constant,
    Dimension,
    Empty,
    Node,
    Normalize,
    Operation,
    Rename,
    Select,
    Sum,
    union,
)
from gricean_spec.numerals import as_rational, require_digits

_LANGUAGE = str(Path(__file__).parent)
_MODELS = str(Path(__file__).parent / "models")

ARITHMETIC: dict[Operation, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
    "negate": operator.neg,
}


def caller() -> Source | None:
    """The innermost line on the stack that belongs to a model. None while the notation is being lowered."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        file = frame.f_code.co_filename
        if frame.f_globals.get("__package__") == "gricean_spec.notation":
            return None
        home = frame.f_globals.get("__file__") or file  # The __init__ of a dataclass has a module, and no file.
        if not home.startswith(_LANGUAGE) or home.startswith(_MODELS):
            return Source(file, frame.f_lineno)
        frame = frame.f_back
    return None


def constant(axes: Sequence[Dimension], numbers: Iterable[int | Fraction] | NDArray[Any], codes: NDArray[Any]) -> Node:
    """`codes` has one dimension for each of `axes`, in their given order."""
    order = sorted(range(len(axes)), key=lambda i: axes[i].name)
    palette = numbers if isinstance(numbers, np.ndarray) else np.array(list(numbers), dtype=object)
    return Constant(union(axes), (), palette, codes.transpose(order), source=caller())


def scalar(number: int | Fraction) -> Node:
    return constant((), [number], np.zeros((), dtype=np.uint8))


def indicator(axes: Sequence[Dimension], truth: Sequence[bool] | NDArray[np.bool_]) -> Node:
    return constant(axes, [0, 1], np.array(truth, dtype=bool).view(np.uint8))


def labels_of(axis: Dimension) -> Node:
    if not is_numeric(axis):
        raise BadInput(
            f"the axis {axis.name} is used as a number, and its labels are words",
            f"give each label a number with table({{label: number, …}}, {axis.name}).",
        )
    return constant([axis], (as_rational(label) or 0 for label in axis.labels), np.arange(len(axis)))


def rational_of(node: Node) -> Fraction | None:
    return node.rational(int(node.codes)) if isinstance(node, Constant) and not node.axes else None


def fold(operation: Operation, values: Sequence[Fraction]) -> Fraction | None:
    """The rational result of an operation on single numbers, where it plainly has one."""
    if operation not in ARITHMETIC or (operation == "divide" and values[1] == 0):
        return None
    bits = [max(abs(value.numerator), value.denominator).bit_length() - 1 for value in values]
    if operation == "power":
        base, exponent = values
        if exponent.denominator != 1 or (base == 0 and exponent < 0):
            return None
        require_digits(bits[0] * abs(exponent.numerator) * 3 // 10)
    else:
        require_digits(max(bits) * 3 // 10)
    return Fraction(ARITHMETIC[operation](*values))


def cellwise(operation: Operation, *operands: Node) -> Node:
    values = [value for operand in operands if (value := rational_of(operand)) is not None]
    if len(values) == len(operands) and (folded := fold(operation, values)) is not None:
        return scalar(folded)
    return Cellwise(union(*(operand.axes for operand in operands)), operands, operation, source=caller())


def square_root(node: Node) -> Node:
    return cellwise("power", node, scalar(Fraction(1, 2)))


def absolute(node: Node) -> Node:
    return square_root(cellwise("power", node, scalar(2)))


def add_all(terms: Sequence[Node]) -> Node:
    """A balanced sum, so that a thousand terms make a shallow graph."""
    if len(terms) <= 1:
        return terms[0] if terms else scalar(0)
    middle = len(terms) // 2
    return cellwise("add", add_all(terms[:middle]), add_all(terms[middle:]))


def broadcast(node: Node, axes: Iterable[Dimension]) -> Node:
    """`node`, repeated along those of `axes` that it lacks."""
    for axis in union(node.axes, axes):
        if axis not in node.axes:
            node = cellwise("multiply", node, indicator([axis], [True] * len(axis)))
    return node


def _without(axes: Axes, dropped: Iterable[Dimension]) -> Axes:
    names = {axis.name for axis in dropped}
    return tuple(axis for axis in axes if axis.name not in names)


def total(node: Node, over: Iterable[Dimension]) -> Node:
    if not (over := union(over)):
        return node
    return Sum(_without(node.axes, over), (broadcast(node, over),), over, source=caller())


def select(node: Node, axis: Dimension, position: int) -> Node:
    if axis not in node.axes:
        return node
    return Select(_without(node.axes, [axis]), (node,), axis, position, source=caller())


def rename(node: Node, old: Dimension, new: Dimension) -> Node:
    if old not in node.axes or old == new:
        return node
    return Rename(union(_without(node.axes, [old]), [new]), (node,), old, new, source=caller())


def move(node: Node, old: Dimension, new: Dimension) -> Node:
    """`rename`, where the new axis may have the labels in another order."""
    old_keys, new_keys = (np.array(list(map(label_key, axis.labels)), dtype=object) for axis in (old, new))
    if (old_keys == new_keys).all():
        return rename(node, old, new)
    # A permutation matrix lines them up.
    parked = Dimension(f"{old.name}''", old.labels)
    permutation = indicator([parked, new], old_keys[:, None] == new_keys)
    return total(cellwise("multiply", permutation, rename(node, old, parked)), [parked])


def normalize(node: Node, over: Iterable[Dimension], empty: Empty = "undefined") -> Normalize:
    node = broadcast(node, over := union(over))
    return Normalize(node.axes, (node,), over, empty, source=caller())


def defined_only(node: Node) -> Node:
    """0 where `node` is finite, and undefined elsewhere. To be added: a product would lose it to 0 · undefined."""
    return cellwise("subtract", node, node)


def nonnegative(node: Node) -> Node:
    """`node`, with an error where it is negative."""
    return cellwise("exp", cellwise("log", node))
