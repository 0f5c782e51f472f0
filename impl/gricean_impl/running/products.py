"""How to multiply by a parameter-free matrix."""

from typing import Literal, TypeAlias

from gricean_impl.matrices import Matrix

Method: TypeAlias = Literal["dense", "sparse", "gather"]

DENSE_CELLS = 4_000_000
IMPORT_NANOSECONDS = 1.5e8  # what loading scipy.sparse costs, and so what it must save


def costs(matrix: Matrix, single: bool) -> dict[Method, float]:
    """Rough nanoseconds for each point."""
    cells, entries = matrix.height * matrix.width, len(matrix.values)
    if single:
        found: dict[Method, float] = {"sparse": 5000 + 0.8 * entries}
        found["gather"] = 2000 + (1.1 if matrix.all_ones else 1.5) * entries + 10 * matrix.height
        return found | ({"dense": 1000 + 0.17 * cells} if cells <= DENSE_CELLS else {})
    found = {"sparse": 5 + 0.27 * entries + 0.5 * matrix.height}
    found["gather"] = 0.5 * entries if entries == matrix.height else 2 * entries + 2 * matrix.height
    return found | ({"dense": 0.05 * cells + 0.3 * matrix.height} if cells <= DENSE_CELLS else {})


def choose(matrix: Matrix, single: bool, scipy: bool) -> Method:
    found = costs(matrix, single)
    return min((method for method in found if scipy or method != "sparse"), key=found.__getitem__)


def saving(matrix: Matrix, single: bool) -> float:
    """The nanoseconds for each point that SciPy would save."""
    found = costs(matrix, single)
    return found[choose(matrix, single, scipy=False)] - min(found.values())
