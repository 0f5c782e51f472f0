"""The arguments of a compiled query: checked, and laid out as points."""

import math
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from gricean_impl.layout import Array
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Variable

COPIED_POINTS = 2_000_000
_DOUBLE = np.dtype(np.float64)


@dataclass(frozen=True)
class Range:
    """The least and the greatest double that a parameter may be."""

    name: str
    within: Interval
    low: float
    high: float

    @staticmethod
    def of(variable: Variable) -> "Range":
        within = variable.within
        return Range(variable.name, within, _end(within.low, within, -1.0), _end(within.high, within, 1.0))

    @property
    def ends(self) -> tuple[float, ...]:
        """The values at which a table's pattern of zeros is apt to change: closed ends, and 0."""
        closed = [self.low] * self.within.low_closed + [self.high] * self.within.high_closed
        return tuple(value for value in {0.0, *closed} if self.low <= value <= self.high)

    def check(self, value: object) -> Array:
        """`value` as an array of doubles, all in range."""
        try:
            given = np.asarray(value)
            if given.dtype.kind not in "fiubO" or value is None:
                raise TypeError
            array = given.astype(np.float64, copy=False)
        except (TypeError, ValueError, OverflowError):
            raise BadInput(
                f"{self.name} must be a real number or an array of them, not {shorten(repr(value))}",
                f"pass floats in {self.within}.",
            ) from None
        if given is not value and isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
            raise BadInput(f"{self.name} has masked values", "fill them in, or leave those points out.")
        if array.size and not self.holds(array):
            bad = array[~((array >= self.low) & (array <= self.high))].flat[0]
            raise BadInput(
                f"{self.name}={bad} is outside its range {self.within}", f"keep {self.name} within that range."
            )
        return array

    def holds(self, array: Array) -> bool:
        if array.size < 2000:  # quicker to start than min and max, and a NaN wins here too
            return self.low <= array.item(array.argmin()) <= array.item(array.argmax()) <= self.high  # type: ignore[no-any-return]
        return bool(self.low <= array.min() <= array.max() <= self.high)


def ranges_of(parameters: Iterable[Variable]) -> dict[str, Range]:
    return {variable.name: Range.of(variable) for variable in parameters}


def _end(end: Fraction | None, within: Interval, outwards: float) -> float:
    """A double means its shortest decimal here, so that 0.1 is in [0.1, 1]."""
    if end is None or abs(end) > sys.float_info.max:
        return math.copysign(sys.float_info.max, outwards if end is None else 1 if end > 0 else -1)
    nearest = float(end)
    return nearest if Fraction(repr(nearest)) in within else math.nextafter(nearest, -outwards * math.inf)


def read(
    ranges: Mapping[str, Range], defaults: Mapping[str, float], given: Mapping[str, object]
) -> tuple[dict[str, Array], tuple[int, ...]]:
    """An array for each parameter, and their broadcast shape."""
    for name in given:
        if name not in ranges:
            raise BadInput(f"{shorten(name)} is not a free parameter of this query", did_you_mean(name, ranges))
    arrays = {}
    for name, allowed in ranges.items():
        if name in given:
            arrays[name] = allowed.check(given[name])
        elif name in defaults:
            arrays[name] = np.array(defaults[name])
        else:
            raise BadInput(f"{name} has no value", f"pass {name}=… in the call.")
    shapes = {array.shape for array in arrays.values()} - {()}
    try:
        return arrays, np.broadcast_shapes(*shapes) if len(shapes) > 1 else next(iter(shapes), ())
    except ValueError:
        listed = ", ".join(f"{name} {array.shape}" for name, array in arrays.items() if array.ndim)
        raise BadInput(
            f"the shapes of the arguments do not broadcast: {listed}",
            "give arrays of one length for a list of points, or x[:, None] and y for a grid.",
        ) from None


def one_point(
    ranges: Mapping[str, Range], defaults: dict[str, float], given: Mapping[str, object]
) -> tuple[dict[str, float], tuple[int, ...]] | None:
    """The values and the shape of a call that is plainly one good point. `read` takes any other, more slowly."""
    values, dimensions = defaults.copy(), 0
    for name, value in given.items():
        if type(value) is np.ndarray:
            if value.size != 1:
                return None
            value, dimensions = value.item(), max(dimensions, value.ndim)
        allowed = ranges.get(name)
        if not (allowed and isinstance(value, (float, int)) and allowed.low <= value <= allowed.high):
            return None
        values[name] = float(value)
    return (values, (1,) * dimensions) if len(values) == len(ranges) else None


def plain_list(
    ranges: Mapping[str, Range], defaults: dict[str, Array], given: Mapping[str, object]
) -> tuple[dict[str, Array], int] | None:
    """The columns and the length of a call that is plainly a list of good points, in arrays of doubles and floats."""
    columns, count = defaults.copy(), 0
    for name, value in given.items():
        if not (allowed := ranges.get(name)):
            return None
        if type(value) is float and allowed.low <= value <= allowed.high:
            columns[name] = np.array((value,))
        elif type(value) is np.ndarray and value.ndim == 1 and value.dtype is _DOUBLE:
            if len(value) < 2 or count not in (0, len(value)) or not allowed.holds(value):
                return None
            columns[name], count = value, len(value)
        else:
            return None
    return (columns, count) if count and len(columns) == len(ranges) else None


def column(array: Array, shape: tuple[int, ...]) -> Any:
    """The value at each point, or one value for them all. A very large grid is never copied whole."""
    if array.size == 1 or (array.shape == shape and (array.ndim == 1 or array.flags.c_contiguous)):
        return array.reshape(-1)
    whole = np.broadcast_to(array, shape)
    return whole.ravel() if whole.size <= COPIED_POINTS else _InPlace(whole)


@dataclass(frozen=True)
class _InPlace:
    """A broadcast array, read as if it were flat."""

    array: Array

    def __len__(self) -> int:
        return self.array.size

    def __getitem__(self, points: slice | Array) -> Array:
        if not isinstance(points, slice):
            return self.array.flat[points]
        # Narrow down to the rows that hold the points, and copy only those.
        rows, start, stop = self.array, points.start, points.stop
        while True:
            length = rows[0].size
            first, last = start // length, -(-stop // length)
            start, stop = start - first * length, stop - first * length
            if last - first > 1 or rows.ndim == 1:
                break
            rows = rows[first]
        few_are_wasted = length <= 8 * (stop - start)  # `flat` copies no more than it must, but slowly
        return (rows[first:last].ravel() if few_are_wasted else rows[first:last].flat)[start:stop]
