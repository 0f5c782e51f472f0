"""Arithmetic on factors: at once where they are known, and as steps on their distinct values where they vary."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from math import inf
from typing import TypeAlias

import numpy as np

from gricean_impl.layout import Array, distinct, every, spread
from gricean_impl.planning.context import (
    Axes,
    Axis,
    Codes,
    Context,
    Factor,
    Known,
    Masks,
    Slots,
    Varying,
    remembered,
    shape,
    size,
    span,
    without,
)
from gricean_impl.planning.masks import SMALL, at_cells, cells_of, flat_index, intern, project, storable
from gricean_impl.program import Operation, Step
from gricean_impl.wide import Wide

Powers: TypeAlias = tuple[tuple[Factor, int], ...]  # a product of factors, each to a whole power

NOISE = 2.0**-30  # a difference this far below its operands may be nothing but rounding


def number(context: Context, value: float) -> Known:
    return intern(context, (), np.array(float(value)))


def known(context: Context, axes: Axes, values: Array) -> Factor:
    """Numbers too large or small to multiply safely are left to the program, which can turn to wide arithmetic."""
    table = intern(context, axes, values)
    sizes = table.values if table.positive else np.abs(table.values[table.values != 0])
    if sizes.size and not 1 / context.limit <= sizes.min() <= sizes.max() <= context.limit:
        return deferred(context, table)
    return table


@remembered
def deferred(context: Context, table: Known) -> Varying:
    return Varying(table.axes, table.positive, (table,), lambda slots: slots)


def wide_constant(context: Context, axes: Axes, numbers: Wide, codes: Array) -> Varying:
    positive = bool((numbers.mantissa[codes] > 0).all())
    step = Step("constant", len(numbers.mantissa), positive=positive, constant=numbers)
    return Varying(axes, positive, (), lambda: (context.emit(step), codes.astype(np.intp)))


@remembered
def parameter(context: Context, name: str, low: float, high: float) -> Varying:
    step = Step("parameter", 1, positive=low > 0, name=name)
    slots = context.emit(step), np.zeros((), dtype=np.intp)
    return Varying((), low > 0, (), lambda: slots, rounded=False, bounds=(low, high))


def bounds(factor: Factor) -> tuple[float, float]:
    """Bounds on a factor's values. Mostly they say only that it is not negative, or nothing."""
    if isinstance(factor, Varying):
        low, high = factor.bounds
        return max(low, 0.0) if factor.positive else low, high
    assert isinstance(factor, Known)
    return (0.0, inf) if factor.values.size > SMALL and factor.positive else (factor.values.min(), factor.values.max())


def slots_of(context: Context, root: Factor) -> Slots:
    """Make the steps for a factor, and for those behind it."""
    built: dict[Factor, Slots] = context.memory.setdefault(slots_of, {})
    stack = [root]
    while stack:
        factor = stack[-1]
        if factor in built:
            stack.pop()
        elif isinstance(factor, Known):
            values, codes = _distinct_values(np.asarray(factor.values, float).ravel())
            step = Step("constant", len(values), positive=factor.positive, constant=Wide.of(values))
            built[factor] = context.emit(step), codes.reshape(shape(factor.axes))
        else:
            assert isinstance(factor, Varying)
            if waiting := [part for part in factor.inputs if part not in built]:
                stack.extend(waiting)
            else:
                context.table = factor.table
                built[factor] = factor.build(*(built[part] for part in factor.inputs))
    return built[root]


def _distinct_values(values: Array) -> tuple[Array, Array]:
    """Sorting a large table would cost more than all the rest of planning, so only its common values are merged."""
    if values.size <= 16 * SMALL:
        _, first, codes = np.unique(values, return_index=True, return_inverse=True)
        cells, codes = distinct(first[codes], values.size)  # in the order of the cells, which often spares a gather
        return values[cells], codes
    sample, counts = np.unique(values[np.arange(SMALL) * 1_000_003 % values.size], return_counts=True)
    if not len(common := sample[counts > 1]) or len(sample) > 0.9 * SMALL:
        return values, every(values.size)
    codes = np.minimum(np.searchsorted(common, values), len(common) - 1)
    rare = np.flatnonzero(common[codes] != values)
    codes[rare] = len(common) + np.arange(len(rare))
    return np.concatenate((common, values[rare])), codes


def powers_in(factors: Iterable[Factor]) -> int:
    return max((factor.powers for factor in factors if isinstance(factor, Varying)), default=0)


def doubts_in(factors: Iterable[Factor]) -> tuple[Callable[[], None], ...]:
    return tuple({doubt: None for factor in factors if isinstance(factor, Varying) for doubt in factor.doubts})


def apply(context: Context, operation: Operation, *operands: Factor, where: Masks = ()) -> Factor:
    """A cellwise operation. Cells outside `where` are of no use to the caller, and may hold any of the other values."""
    if all(isinstance(operand, Known) for operand in operands):
        where = ()
    return _apply(context, operation, operands, project(context, where, span(operands)))


@remembered
def _apply(context: Context, operation: Operation, operands: tuple[Factor, ...], where: Masks) -> Factor:
    axes = storable(span(operands))
    if len(tables := [operand for operand in operands if isinstance(operand, Known)]) == len(operands):
        try:
            return known(context, axes, _compute(operation, [spread(one.values, one.axes, axes) for one in tables]))
        except FloatingPointError:
            pass
    positive, low = _sign(operation, operands)

    def build(*inputs: Slots) -> Slots:
        sides = tuple(
            (operand.axes, step.size, context.shared(codes))
            for operand, (step, codes) in zip(operands, inputs, strict=True)
        )
        picks, codes = _combinations(context, sides, where)
        if not len(picks[0]):  # no cell is of use
            return slots_of(context, number(context, 1))[0], codes
        steps = tuple(step for step, _ in inputs)
        return context.emit(Step(operation, len(picks[0]), steps, picks, positive, table=context.table)), codes

    factor = Varying(axes, positive, operands, build, powers_in(operands), table=context.table, bounds=(low, inf))
    factor.doubts = () if positive else doubts_in(operands)
    if operation == "power" and not operands[1].axes:
        factor.powers, factor.power_of = factor.powers + 1, (operands[0], operands[1])
    return factor


def _sign(operation: Operation, operands: tuple[Factor, ...]) -> tuple[bool, float]:
    """Whether the result is surely positive, and a bound below it."""
    if operation == "log":
        return False, -inf
    if operation == "subtract":  # as in 1 − p, where the range of p settles the sign
        low = float(bounds(operands[0])[0] - bounds(operands[1])[1])
        return low > 0, low
    if operation in ("exp", "power") or all(operand.positive for operand in operands):
        return True, 0.0
    if any(bounds(operand)[0] < 0 for operand in operands):
        return False, -inf
    return operation == "add" and any(operand.positive for operand in operands), 0.0


def _compute(operation: Operation, operands: list[Array]) -> Array:
    with np.errstate(all="raise"):
        result: Array = getattr(np, operation)(*operands)
    if operation in ("exp", "power") and not 1e-307 < result.min() <= result.max() < inf:
        raise FloatingPointError  # not every platform reports this
    if operation in ("add", "subtract") and has_noise(result, operands[0]):
        raise FloatingPointError  # as a step, it gets the check for rounding error that every difference gets
    return result


def has_noise(differences: Array, bulk: Array) -> bool:
    """Whether some of the differences may be nothing but the rounding in numbers of size `bulk`."""
    return bool(((differences != 0) & (np.abs(differences) < NOISE * np.abs(bulk))).any())


@remembered
def _combinations(
    context: Context, sides: tuple[tuple[Axes, int, Codes], ...], where: Masks
) -> tuple[tuple[Array, ...], Array]:
    """The distinct combinations of slots that the cells of one or two vectors make, and the place of each cell's."""
    axes = tuple(sorted({axis for own, _, _ in sides for axis in own}))
    cells = cells_of(context, where, axes) if where else {}
    codes = [at_cells(one.array, own, cells) if where else spread(one.array, own, axes) for own, _, one in sides]
    # Cells come with the first axis slowest, so this order leaves the keys sorted more often than the other.
    major = min(range(len(sides)), key=lambda side: (-len(sides[side][0]), sides[side][0]))
    if len(sides) == 1 or sides[1 - major][1] == 1:
        found, places = distinct(codes[major], sides[major][1])
        picks = (found, np.broadcast_to(0, found.shape))[: len(sides)]
        places = places if where else np.broadcast_to(places, shape(axes))
    else:
        count = sides[1 - major][1]
        found, places = distinct(np.asarray(codes[major] * count + codes[1 - major]), sides[major][1] * count)
        picks = (whole := found // count, found - whole * count)
    if len(found) < places.size:
        context.rules.add("merge-equal")
    if where:
        everywhere = np.zeros(size(axes), dtype=np.intp)
        everywhere[flat_index(axes, cells)] = places
        places = everywhere.reshape(shape(axes))
    return tuple(context.shared(side).array for side in picks[:: -1 if major else 1]), context.shared(places).array


def quotient(context: Context, powers: Iterable[tuple[Factor, int]], where: Masks = ()) -> tuple[Factor, int]:
    """A product as one factor, to the power 1 or −1. Small factors meet each other before they meet large ones."""

    def join(left: tuple[Factor, int], right: tuple[Factor, int]) -> tuple[Factor, int]:
        if left[1] == right[1]:
            return apply(context, "multiply", *sorted((left[0], right[0])), where=where), left[1]
        top, bottom = (left, right) if left[1] > 0 else (right, left)
        return apply(context, "divide", top[0], bottom[0], where=where), 1

    groups: dict[Axes, tuple[Factor, int]] = {}
    for kind in (Known, Varying):
        alike: dict[Axes, tuple[Factor, int]] = {}
        for factor, power in sorted(item for item in powers if isinstance(item[0], kind)):
            item = _whole_power(context, factor, abs(power)), 1 if power > 0 else -1
            alike[factor.axes] = join(alike[factor.axes], item) if factor.axes in alike else item
        for axes, item in alike.items():
            groups[axes] = join(groups[axes], item) if axes in groups else item
    while len(groups) > 1:
        first, *others = sorted(groups, key=lambda axes: (size(axes), axes))
        second = min(others, key=lambda axes: (not set(first) <= set(axes), size({*first, *axes})))
        groups[tuple(sorted({*first, *second}))] = join(groups.pop(first), groups.pop(second))
    return next(iter(groups.values()), None) or (number(context, 1), 1)


def product(context: Context, powers: Iterable[tuple[Factor, int]], where: Masks = ()) -> Factor:
    powers = tuple(powers)
    if all(power < 0 for _, power in powers):  # the smallest factor takes the reciprocal
        powers += ((number(context, 1), 1),)
    return quotient(context, powers, where)[0]


def _whole_power(context: Context, factor: Factor, power: int) -> Factor:
    if power == 1:
        return factor
    half = _whole_power(context, factor, power // 2)
    square = apply(context, "multiply", half, half)
    return apply(context, "multiply", square, factor) if power % 2 else square


def require_positive(context: Context, factor: Factor, where: Masks) -> None:
    """From here on the plan holds only at points where the factor is positive, in the cells of `where`."""
    for doubt in doubts_in([factor]):
        doubt()
    context.required.append((factor, project(context, where, factor.axes)))


def doubted(context: Context, factor: Factor, bulk: Callable[[], Factor], where: Masks) -> Factor:
    """The factor, to be trusted as a weight or a divisor only if it stands clear of the rounding in `bulk`."""
    if not isinstance(factor, Varying):
        return factor

    def doubt() -> None:
        least_share = number(context, 2.0**-context.lost_bits)
        noise = apply(context, "multiply", apply(context, "absolute", bulk()), least_share)
        margin = apply(context, "subtract", apply(context, "absolute", factor), noise, where=where)
        context.required.append((margin, project(context, where, margin.axes)))

    key = (doubted, factor, where)
    if key not in context.memory:
        context.memory[key] = replace(
            _alias(factor), positive=False, bounds=(-inf, inf), doubts=(*factor.doubts, doubt)
        )
    found: Factor = context.memory[key]
    return found


def _alias(factor: Varying) -> Varying:
    return replace(factor, inputs=(factor,), build=lambda slots: slots)


@remembered
def as_positive(context: Context, factor: Varying) -> Varying:
    return replace(_alias(factor), positive=True, doubts=())


@remembered
def select(context: Context, factor: Factor, axis: Axis, position: int) -> Factor:
    if axis not in factor.axes:
        return factor
    place = factor.axes.index(axis)
    return _moved(context, factor, without(factor.axes, (axis,)), lambda cells: cells.take(position, place))


@remembered
def rename(context: Context, factor: Factor, old: Axis, new: Axis) -> Factor:
    if old not in factor.axes:
        return factor
    have = tuple(new if axis == old else axis for axis in factor.axes)
    axes = tuple(sorted(have))
    return _moved(context, factor, axes, lambda cells: np.ascontiguousarray(spread(cells, have, axes)))


def _moved(context: Context, factor: Factor, axes: Axes, move: Callable[[Array], Array]) -> Factor:
    if isinstance(factor, Known):
        return intern(context, axes, move(factor.values))
    assert isinstance(factor, Varying)

    def build(slots: Slots) -> Slots:
        return slots[0], np.asarray(move(slots[1]))

    return replace(factor, axes=axes, inputs=(factor,), build=build, power_of=None)
