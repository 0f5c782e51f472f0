"""Where tables are zero, infinite or undefined. All of it is settled while planning.

A *pattern* is a union of intersections of masks. It stays in that form because each mask may have far fewer cells than
the table that it describes.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from math import ceil
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from gricean_impl.layout import Array, spread
from gricean_impl.planning.context import (
    Axes,
    Axis,
    Context,
    Known,
    Masks,
    Unplannable,
    nested,
    remembered,
    shape,
    size,
    span,
    touches,
    without,
)
from gricean_spec import limits

Cells: TypeAlias = dict[Axis, Array]  # some cells, by their positions along each axis
Pattern: TypeAlias = tuple[Masks, ...]
NOWHERE: Pattern = ()
EVERYWHERE: Pattern = ((),)

SMALL = 4096  # cells, below which a table is cheaper to write out than to reason about
SLAB = 250_000  # cells that are looked through at a time


def intern(context: Context, axes: Axes, cells: ArrayLike) -> Known:
    """The table without the axes along which it is constant. Equal small tables are one object."""
    values = np.asarray(cells)
    for place in reversed(range(len(axes))):
        before = (slice(None),) * place
        first = values[(*before, slice(1))]
        # The last slice settles most tables without a pass over all their cells.
        if (first == values[(*before, slice(-1, None))]).all() and (first == values).all():
            values, axes = first.squeeze(place), axes[:place] + axes[place + 1 :]
    if values.size > SMALL:
        return Known(axes, values.dtype != bool and values.min() > 0, values)
    key = (axes, values.dtype, values.tobytes())
    if key not in context.memory:
        context.memory[key] = Known(axes, values.dtype != bool and values.min() > 0, values)
    found: Known = context.memory[key]
    return found


def storable(axes: Axes) -> Axes:
    if size(axes) > limits.STORED_CELLS:
        raise Unplannable("a table is too large to plan")
    return axes


def tidy(masks: Iterable[Known]) -> Masks:
    """Each mask once, in order, without those that are true throughout."""
    return tuple(sorted({mask for mask in masks if mask.axes or not mask.values}))


def is_empty(masks: Masks) -> bool:
    """Whether one of some tidy masks is false throughout."""
    return any(not mask.axes for mask in masks)


@remembered
def meet(context: Context, masks: Masks) -> Known:
    """The intersection, written out."""
    if len(masks) == 1:
        return masks[0]
    axes = storable(span(masks))
    return intern(context, axes, conjunction(masks, axes))


def conjunction(masks: Masks, axes: Axes) -> Array:
    cells = np.ones(shape(axes), dtype=bool)
    for mask in masks:
        cells &= spread(mask.values, mask.axes, axes)
    return cells


@remembered
def invert(context: Context, mask: Known) -> Known:
    inverse = intern(context, mask.axes, ~mask.values)
    # Inverting twice gives the very same mask, which can then cancel, however large it is.
    context.memory[invert.__wrapped__, (inverse,)] = mask  # type: ignore[attr-defined]
    return inverse


def sum_product(tables: Sequence[Known], kept: Axes, dtype: DTypeLike) -> Array:
    """The product of the tables, summed over all their axes but `kept`."""
    every = span(tables)
    if size(every) <= SMALL or len(tables) == 1:
        cells = reduce(np.multiply, [spread(table.values, table.axes, every) for table in tables] or [np.ones(())])
        return np.asarray(cells.sum(tuple(place for place, axis in enumerate(every) if axis not in kept)))

    # BLAS needs a mask as floats, which take several times its room, so the largest table goes a slice at a time.
    cut, *others = max((table.axes for table in tables), key=size)
    thickness = ceil(16 * SLAB / size(others))

    def part(start: int) -> Array:
        operands: list[Any] = []
        for table in tables:
            index = tuple(slice(start, start + thickness) if axis == cut else slice(None) for axis in table.axes)
            operands += [np.asarray(table.values[index], dtype), list(map(every.index, table.axes))]
        return np.asarray(np.einsum(*operands, list(map(every.index, kept)), optimize=("greedy", limits.STORED_CELLS)))

    parts = map(part, range(0, cut[1], thickness))
    return np.concatenate(list(parts), kept.index(cut)) if cut in kept else reduce(np.add, parts)


@remembered
def absorb(context: Context, masks: Masks) -> Masks:
    """The same intersection, with each mask merged into one whose axes include its own."""
    return tidy(meet(context, tidy(group)) for group in nested(masks, lambda mask: mask.axes))


@remembered
def _exists(context: Context, masks: Masks, over: Axes) -> Known:
    masks = absorb(context, masks)
    kept = storable(without(span(masks), over))
    if len(masks) < 2 or size(span(masks)) <= SMALL:
        whole = meet(context, masks)
        places = tuple(place for place, axis in enumerate(whole.axes) if axis in over)
        return intern(context, without(whole.axes, over), whole.values.any(places))
    return intern(context, kept, sum_product(masks, kept, np.float32) > 0)


def exists(context: Context, masks: Masks, over: Axes) -> Masks:
    """Where the intersection holds for some labels of `over`."""
    if not (inner := tuple(mask for mask in masks if touches(mask, over))):
        return masks
    found = _exists(context, inner, tuple(axis for axis in span(inner) if axis in over))
    return tidy([found, *(mask for mask in masks if mask not in inner)])


def project(context: Context, masks: Masks, onto: Axes) -> Masks:
    """Masks within `onto` that hold wherever the intersection does, and perhaps elsewhere."""
    return tidy(found for mask in masks for found in exists(context, (mask,), without(mask.axes, onto)))


def slabs_of(context: Context, masks: Masks, axes: Axes) -> Iterator[Cells]:
    """The cells over `axes` where the masks hold, some at a time: they may be few in a table too large to write out."""
    masks = absorb(context, masks)
    if not axes:
        # One cell or none. The nameless axis carries that count.
        yield {("", 1): np.flatnonzero(conjunction(masks, axes))}
        return
    # The largest mask keeps its own order, innermost, so that NumPy's loops are long and contiguous.
    inner = max((mask.axes for mask in masks), key=size, default=())
    order = without(axes, inner) + inner
    cut = next(place for place in range(len(order)) if size(order[place + 1 :]) <= SLAB)
    thickness = SLAB // size(order[cut + 1 :])
    views = [np.broadcast_to(spread(mask.values, mask.axes, order), shape(order)) for mask in masks]
    for outer in np.ndindex(shape(order[:cut])):
        for start in range(0, order[cut][1], thickness):
            slab = np.ones((min(thickness, order[cut][1] - start), *shape(order[cut + 1 :])), dtype=bool)
            for view in views:
                slab &= view[outer][start : start + thickness]
            rest = np.flatnonzero(slab)
            cells = {axis: np.full(len(rest), place) for axis, place in zip(order, outer, strict=False)}
            for axis in reversed(order[cut + 1 :]):
                quotient = rest // axis[1]
                cells[axis], rest = rest - quotient * axis[1], quotient
            yield cells | {order[cut]: rest + start}


@remembered
def cells_of(context: Context, masks: Masks, axes: Axes) -> Cells:
    first, *others = slabs_of(context, masks, storable(axes))
    return {axis: np.concatenate([slab[axis] for slab in (first, *others)]) for axis in first} if others else first


def at_cells(values: Array, axes: Axes, cells: Cells) -> Array:
    index = tuple(cells[axis] for axis in axes)
    picked: Array = values.take(flat_index(axes, cells)) if values.flags.c_contiguous else values[index]
    return picked


def flat_index(axes: Axes, cells: Cells) -> Array:
    index = cells[axes[0]] if axes else np.zeros_like(next(iter(cells.values())))
    for axis in axes[1:]:
        index = index * axis[1] + cells[axis]
    return index


def either(context: Context, *patterns: Pattern) -> Pattern:
    """The union. Its small parts are written out, which shows those that are empty."""
    parts: dict[Masks, None] = {}
    for masks in (masks for pattern in patterns for masks in pattern):
        if len(masks) > 1 and size(span(masks)) <= SMALL:
            masks = tidy([meet(context, masks)])
        if not masks:
            return EVERYWHERE
        if not is_empty(masks):
            parts[masks] = None
    if len(parts) > 6:  # each intersection of two patterns would multiply their number
        return either(context, (union(context, tuple(parts)),))
    return tuple(parts)


def both(context: Context, left: Pattern, right: Pattern) -> Pattern:
    return either(context, tuple(tidy(one + other) for one in left for other in right))


def outside(context: Context, pattern: Pattern) -> Masks:
    """The complement of a pattern, which writes out each of its parts."""
    return tidy(invert(context, meet(context, masks)) for masks in pattern)


def union(context: Context, pattern: Pattern) -> Masks:
    """The pattern, written out as one mask."""
    return tidy([invert(context, meet(context, outside(context, pattern)))])


def complement(context: Context, masks: Masks) -> Pattern:
    return either(context, tuple(tidy([invert(context, mask)]) for mask in masks))


def minus(context: Context, pattern: Pattern, other: Pattern) -> Pattern:
    return both(context, pattern, (outside(context, other),)) if pattern and other else pattern


def somewhere(context: Context, pattern: Pattern, over: Axes) -> Pattern:
    return either(context, tuple(exists(context, masks, over) for masks in pattern))


def occurs(context: Context, pattern: Pattern) -> bool:
    return any(not is_empty(exists(context, masks, span(masks))) for masks in pattern)
