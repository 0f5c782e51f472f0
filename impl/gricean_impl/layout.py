"""Tables as arrays: where each named axis goes."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gricean_spec.nodes import Axes, Rename

Array: TypeAlias = NDArray[Any]
Names: TypeAlias = tuple[str, ...]
Points: TypeAlias = Mapping[str, Array]  # for each parameter, its value at each point, or one value for them all


def names(axes: Axes) -> Names:
    return tuple(axis.name for axis in axes)


def only(points: Mapping[str, Any], chosen: slice | Array) -> dict[str, Array]:
    return {name: column[chosen] if len(column) > 1 else column for name, column in points.items()}


def spread(array: Array, have: Sequence[object], want: Sequence[object]) -> Array:
    """A view whose leading axes are `want`, of length 1 where not among `have`. Any further axes stay last."""
    if have == want:
        return array
    order = [have.index(name) for name in want if name in have]
    moved = array.transpose(*order, *range(len(have), array.ndim)) if array.ndim else array
    return moved[(*(slice(None) if name in have else None for name in want), ...)]


def renamed(node: Rename) -> Names:
    """The new names of the operand's axes, in the operand's order."""
    return tuple(node.new.name if name == node.old.name else name for name in names(node.operands[0].axes))


@lru_cache(maxsize=16)
def every(count: int) -> Array:
    """0, 1, 2, …, as one shared array, so that what is worked out for it once can be found again."""
    return np.arange(count)


def distinct(keys: Array, bound: int) -> tuple[Array, Array]:
    """The distinct keys in rising order, and each key's place among them. Keys are whole, from 0 to below `bound`."""
    if bound > 8 * keys.size + 4096:
        flat = keys.ravel()
        if (flat[1:] > flat[:-1]).all():
            return flat, every(flat.size).reshape(keys.shape)
        found, places = np.unique(keys, return_inverse=True)
        return found, places.reshape(keys.shape)
    seen = np.zeros(bound, dtype=bool)
    seen[keys] = True
    found = np.flatnonzero(seen)
    if len(found) == bound:
        return every(bound), keys
    rank = np.empty(bound, dtype=np.intp)
    rank[found] = np.arange(len(found))
    return found, np.asarray(rank[keys])
