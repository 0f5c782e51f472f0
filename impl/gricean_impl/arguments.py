"""The arguments of a compiled query: checked, and laid out as points."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gricean_impl.layout import Array
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Variable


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
        if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):  # type: ignore[no-untyped-call]
            raise BadInput(f"{self.name} has masked values", "fill them in, or leave those points out.")
        if array.size and not self.low <= array.min() <= array.max() <= self.high:
            bad = array[~((array >= self.low) & (array <= self.high))].flat[0]
            raise BadInput(
                f"{self.name}={bad} is outside its range {self.within}", f"keep {self.name} within that range."
            )
        return array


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
