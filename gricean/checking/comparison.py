"""Compares a candidate's numbers with exact ones, to the precision of their source."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gricean.checking.cases import Answer, Case, Floats, Precision

RELATIVE, FLOOR = 1e-9, 1e-300
SINGLE = Precision(source="single floats")
_SINGLE_RELATIVE = 5e-6
_SINGLE_FLOOR = 1e-20  # Weights vanish near 1e-45, and are then divided by a total that may be as small as 1e-25.


@dataclass(frozen=True, eq=False)
class Comparison:
    """All arrays have the axes `axes`: those of the query, less the outcomes that the answer summed out."""

    axes: tuple[str, ...]
    expected: Floats
    actual: Floats
    allowed: Floats
    compared: NDArray[np.bool_]
    wrong: NDArray[np.bool_]
    precision: str  # empty unless it was widened

    @property
    def matches(self) -> bool:
        return not self.wrong.any()

    @property
    def informative(self) -> int:
        """The compared cells that the model defines."""
        return int((self.compared & ~np.isnan(self.expected)).sum())


def fits_single(values: Floats) -> bool:
    with np.errstate(over="ignore"):
        return np.array_equal(values.astype(np.float32), values, equal_nan=True)


def is_single(values: Floats) -> bool:
    """Whether every number is a single-precision float, and some are too long to be so by chance."""
    mantissas = np.frexp(values[np.isfinite(values)])[0] * 2**12
    return fits_single(values) and bool((mantissas % 1 != 0).any())


def _gain(case: Case) -> float:
    """The largest parameter, since any of them may be a speaker's alpha."""
    return max([1.0, *(float(abs(x)) if abs(x) < 10**9 else 1e9 for x in case.model.numbers().values())])


def compare(case: Case, answer: Answer, expected: Floats, tolerance: float | None = None) -> Comparison:
    """`expected` has the query's axes. Where it is undefined, NaN and 0 both match."""
    names = [axis.name for axis in case.query.axes]
    given = names if answer.axes is None else list(answer.axes)
    summed = [axis.name for axis in case.query.outcomes if axis.name not in given]
    expected = np.asarray(expected.sum(tuple(map(names.index, summed))))
    axes = tuple(name for name in names if name not in summed)

    def spread(array: Any) -> Any:
        new = tuple(i for i, name in enumerate(axes) if name not in given)
        return np.broadcast_to(np.expand_dims(np.broadcast_to(array, answer.values.shape), new), expected.shape)

    actual, source = spread(answer.values), answer.precision.source
    with np.errstate(all="ignore"):
        size = np.nan_to_num(abs(expected), posinf=0)
        if tolerance is not None:
            allowed, source = tolerance * size + FLOOR, f"--tolerance {tolerance:g}"
        else:
            allowed = (RELATIVE + spread(answer.precision.relative)) * size + spread(answer.precision.absolute) + FLOOR
            if source == SINGLE.source or is_single(answer.values):
                # A softmax multiplies the rounding of its scores by alpha, and large scores give tiny shares.
                scores = 1 + np.nan_to_num(abs(np.log(size)), posinf=0) / 10
                allowed = allowed + np.minimum(_SINGLE_RELATIVE * _gain(case) * scores, 0.01) * size + _SINGLE_FLOOR
                source = SINGLE.source
        if not case.query.is_probability:  # A utility may be a difference, whose error goes with its terms.
            allowed = allowed + 1e-12 * size.max(initial=0)
        close = (abs(actual - expected) <= allowed) | (actual == expected)
    right = np.where(np.isnan(expected), np.isnan(actual) | (actual == 0), close)
    compared = spread(True if answer.mentioned is None else answer.mentioned)
    return Comparison(axes, expected, actual, np.asarray(allowed), compared, np.asarray(compared & ~right), source)
