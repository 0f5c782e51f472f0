"""Sums of products, as matrix products over the distinct values of the factors that vary."""

from math import log

import numpy as np

from gricean_impl.layout import Array, every, spread
from gricean_impl.matrices import Matrix, added_up, assemble
from gricean_impl.planning.context import (
    Axes,
    Axis,
    Codes,
    Context,
    Factor,
    Known,
    Masks,
    Slots,
    Unplannable,
    Varying,
    nested,
    remembered,
    shape,
    size,
    span,
    touches,
    without,
)
from gricean_impl.planning.factors import (
    Powers,
    apply,
    deferred,
    doubted,
    doubts_in,
    has_noise,
    known,
    powers_in,
    product,
)
from gricean_impl.planning.masks import (
    absorb,
    at_cells,
    exists,
    flat_index,
    slabs_of,
    storable,
    sum_product,
)
from gricean_impl.program import Step

MOST_ENTRIES = 100_000_000


def next_to_sum(factors: list[Factor], over: Axes) -> Axes:
    """Which of the axes to sum out first: those that leave a small table, by way of no large one."""

    def reach(axis: Axis) -> tuple[set[Axis], set[Factor]]:
        """The axes and the varying factors that a sum over the axis draws in."""
        inner = [factor for factor in factors if axis in factor.axes]
        return set(span(inner)), {factor for factor in inner if isinstance(factor, Varying)}

    reaches = {axis: reach(axis) for axis in over}
    choices = []
    for axes, varying in reaches.values():
        group = tuple(axis for axis in over if reaches[axis][0] <= axes and reaches[axis][1] <= varying)
        choices.append((size(axes) + 100 * size(axes - set(group)), group))
    return min(choices)[1]


@remembered
def contract(context: Context, powers: Powers, masks: Masks, over: Axes) -> Factor:
    """The sum over `over` of a product, in which every factor has one of those axes. It is arbitrary in empty rows."""
    given = tuple(item for item in powers if isinstance(item[0], Known))
    varying = tuple(item for item in powers if isinstance(item[0], Varying))
    # A matrix needs the known factors only in the cells of the masks, which may be far fewer than all.
    groups = [[item] for item in given] if varying and masks else nested(given, lambda item: item[0].axes)
    fixed = [product(context, group) for group in groups]
    varying += tuple((factor, 1) for factor in fixed if isinstance(factor, Varying))
    tables = tuple(factor for factor in fixed if isinstance(factor, Known))
    parts: tuple[Factor, ...]
    if varying:
        parts = (vector := product(context, varying, masks), *tables)
        total = _varying_sum(context, vector, tables, masks, over)
    else:
        parts, total = tables, _known_sum(context, tables, masks, over)
    if all(part.positive for part in parts):
        return total

    def bulk() -> Factor:
        return contract(context, tuple((apply(context, "absolute", part), 1) for part in parts), masks, over)

    if isinstance(total, Known) and _may_be_noise(total, bulk()):
        total = deferred(context, total)  # so that its sign is checked if it comes to matter
    return doubted(context, total, bulk, exists(context, masks, over))


def _may_be_noise(total: Known, bulk: Factor) -> bool:
    axes = span([total, bulk])
    return not isinstance(bulk, Known) or has_noise(*(spread(one.values, one.axes, axes) for one in (total, bulk)))


def _varying_sum(context: Context, vector: Factor, tables: tuple[Known, ...], masks: Masks, over: Axes) -> Factor:
    axes = tuple(sorted({*span([vector, *tables, *masks]), *over}))
    positive = vector.positive and all(table.positive for table in tables)

    def build(slots: Slots) -> Slots:
        step, codes = slots
        matrix, places = _matrix(context, tables, masks, vector.axes, context.shared(codes), step.size, axes, over)
        if matrix.height < places.size:
            context.rules.add("merge-equal")
        if len(matrix.values) == matrix.height and matrix.all_ones:
            return step, np.asarray(matrix.columns[places])
        context.rules.add("matrix-product")
        picks = (every(step.size),)
        total = Step("matrix", matrix.height, (step,), picks, positive, matrix=matrix, table=context.table)
        return context.emit(total), places

    kept = storable(without(axes, over))
    return Varying(kept, positive, (vector,), build, powers_in([vector]), doubts_in([vector]), table=context.table)


def _known_sum(context: Context, tables: tuple[Known, ...], masks: Masks, over: Axes) -> Factor:
    sizes = [table.values if table.positive else np.abs(table.values) for table in tables]
    least = sum(min(0.0, log(values.min())) for values in sizes)
    most = sum(max(0.0, log(values.max())) for values in sizes) + log(size(over))
    if max(-least, most) > 700:
        raise FloatingPointError  # BLAS would not report it
    masks = absorb(context, masks)
    axes = span([*tables, *masks])
    kept = storable(without(axes, over))
    total = sum_product((*tables, *masks), kept, float) * size(without(over, axes))
    if all(table.positive for table in tables):
        total = np.where(total == 0, 1.0, total)  # an empty row is masked, and need not cost the total its sign
    return known(context, kept, total)


@remembered
def _matrix(
    context: Context, tables: tuple[Known, ...], masks: Masks, vector_axes: Axes, codes: Codes, width: int, axes: Axes,
    over: Axes,
) -> tuple[Matrix, Array]:  # fmt: skip
    """The matrix from a vector's slots to the distinct totals."""
    kept, keys, totals = without(axes, over), [], []
    for cells in slabs_of(context, masks, axes):
        values = np.ones(len(columns := at_cells(codes.array, vector_axes, cells)))
        with np.errstate(all="raise"):
            for table in tables:
                values *= at_cells(table.values, table.axes, cells)
        found = flat_index(kept, cells) * width + columns
        if size(kept) * width < len(found):  # adding up as we go keeps memory to the size of the matrix
            found, values = added_up(found, values, size(kept) * width)
        keys.append(found)
        totals.append(values)
        if sum(map(len, keys)) > MOST_ENTRIES:
            raise Unplannable("a sum has too many distinct terms")
    matrix, places = assemble(np.concatenate(keys), np.concatenate(totals), size(kept), width)
    if not np.isfinite(matrix.values).all():
        raise FloatingPointError
    return matrix, places.reshape(shape(kept))


def split_by(powers: Powers, over: Axes) -> tuple[Powers, Powers]:
    """The factors that have one of the axes, and the others."""
    inner = tuple(item for item in powers if touches(item[0], over))
    return inner, tuple(item for item in powers if not touches(item[0], over))
