"""How to multiply by a parameter-free matrix."""

from typing import Literal, TypeAlias
from weakref import WeakKeyDictionary

from gricean_impl.matrices import Matrix
from gricean_impl.running.strides import Strides, strides_of

Method: TypeAlias = Literal["dense", "sparse", "gather", "padded"]

DENSE_CELLS = 4_000_000
IMPORT_NANOSECONDS = 1.5e8  # what loading scipy.sparse costs, and so what it must save

_strides: WeakKeyDictionary[Matrix, Strides | None] = WeakKeyDictionary()


def padded_strides(matrix: Matrix) -> Strides | None:
    """Set if each row adds up a regular slice of the vector, as a sum over an axis of a full table does."""
    if matrix not in _strides:
        _strides[matrix] = strides_of(matrix.columns, int(matrix.lengths[0])) if matrix.is_plain_sum else None
    return _strides[matrix]


def costs(matrix: Matrix, single: bool) -> dict[Method, float]:
    """Rough nanoseconds for each point."""
    cells, entries, rows = matrix.height * matrix.width, len(matrix.values), matrix.height
    found: dict[Method, float]
    if single:
        found = {"dense": 600 + 0.17 * cells, "sparse": 5000 + 0.8 * entries}
        found["gather"] = 2000 + (1.1 if matrix.all_ones else 1.5) * entries + 10 * rows
        if padded_strides(matrix):
            found["padded"] = 3000 + 0.35 * entries + 10 * rows
    else:
        found = {"dense": 0.055 * cells + 0.3 * (rows + matrix.width), "sparse": 15 + 0.3 * entries + 0.6 * rows}
        found["gather"] = 0.5 * entries if entries == rows else 2.5 * entries + 2 * rows
        each = 0.15 if padded_strides(matrix) else 0.5
        found["padded"] = 5 + each * rows * int(matrix.lengths.max()) + 0.4 * rows
    if cells > DENSE_CELLS:
        del found["dense"]
    return found


def choose(matrix: Matrix, single: bool, scipy: bool) -> Method:
    found = costs(matrix, single)
    return min((method for method in found if scipy or method != "sparse"), key=found.__getitem__)


def blas_work(matrix: Matrix, method: Method) -> int:
    """The multiplications for each point in one call of BLAS."""
    return {"dense": matrix.height * matrix.width, "padded": int(matrix.lengths.max())}.get(method, 0)


def saving(matrix: Matrix, single: bool) -> float:
    """The nanoseconds for each point that SciPy would save."""
    found = costs(matrix, single)
    return found[choose(matrix, single, scipy=False)] - min(found.values())
