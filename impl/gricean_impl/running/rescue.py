"""The same program in wide arithmetic, for points at which a double underflows or overflows."""

import operator
from collections.abc import Callable

import numpy as np

from gricean_impl.layout import Array, Points
from gricean_impl.matrices import Matrix
from gricean_impl.program import Program, Step
from gricean_impl.running.products import choose
from gricean_impl.wide import FAR, Wide, scale, where

CHUNK_NUMBERS = 100_000
SPREAD_BITS = 900  # between the terms of a sum, within which one scale serves them all

_OPERATIONS: dict[str, Callable[..., Wide]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "power": operator.pow,
    "absolute": operator.abs,
    "exp": Wide.exp,
    "log": Wide.log,
    "minimum": lambda left, right: where((left - right).mantissa < 0, left, right),
}


def rescue(program: Program, points: Points, count: int) -> tuple[Array, Array]:
    """The result's slots as [point, slot], and the points at which the program does not hold even so."""
    values = np.zeros((count, program.result.size if program.result else 0))
    failed = np.zeros(count, dtype=bool)
    chunk = max(1, CHUNK_NUMBERS // max(max(step.size, step.work // 8) for step in program.steps))
    last_use = {operand: step for step in program.steps for operand in step.operands}
    with np.errstate(all="ignore"):
        for start in range(0, count, chunk):
            part = slice(start, start + chunk)
            vectors: dict[Step, Wide] = {}
            for step in program.steps:
                operands = [_picked(vectors[one], picks) for one, picks in zip(step.operands, step.picks, strict=True)]
                if step.constant:
                    vector = step.constant.map(lambda cells: cells[:, None])
                elif step.name:
                    vector = Wide.of(points[step.name][None, part if len(points[step.name]) > 1 else slice(None)])
                elif step.matrix:
                    vector = _matrix_product(step.matrix, operands[0])
                elif step.operation == "require":
                    vector = operands[0]
                    failed[part] |= ~(vector.mantissa > 0).all(0)
                else:
                    vector = _OPERATIONS[step.operation](*operands)
                if vector.far is not None or np.abs(vector.exponent).max() > 16 * FAR:
                    # Factors this far apart no longer cancel exactly, and the equations as they read do better.
                    lost = np.abs(vector.exponent) > 16 * FAR
                    failed[part] |= (lost if vector.far is None else lost | (vector.far != 0)).any(0)
                    vector = Wide(vector.mantissa, np.where(lost, 0.0, vector.exponent))
                if failed[part].all():
                    break
                vectors[step] = vector
                for operand in step.operands:
                    if last_use[operand] is step and operand is not program.result:
                        vectors.pop(operand, None)
            else:
                if program.result:
                    values[part] = vectors[program.result].doubles().T
                    failed[part] |= ~np.isfinite(vectors[program.result].mantissa).all(0)
    return values, failed


def _picked(vector: Wide, picks: Array) -> Wide:
    return vector.map(lambda cells: cells.take(picks, 0))


def _matrix_product(matrix: Matrix, vector: Wide) -> Wide:
    """Each row gets its own scale, unless one for the whole vector leaves every term a normal double."""
    entries = Wide.of(matrix.values[:, None])
    exponent = np.where(vector.mantissa == 0, vector.exponent.min(0), vector.exponent)
    top = exponent.max(0)
    spread = (top - exponent.min(0)).max() + np.abs(entries.exponent).max()
    if spread < SPREAD_BITS and choose(matrix, len(top) == 1, scipy=False) == "dense":
        return Wide.of(matrix.dense @ scale(vector.mantissa, exponent - top), top)
    exponent = exponent.take(matrix.columns, 0) + entries.exponent
    top = np.maximum.reduceat(exponent, matrix.starts[:-1])
    terms = scale(vector.mantissa.take(matrix.columns, 0) * entries.mantissa, exponent - top.repeat(matrix.lengths, 0))
    return Wide.of(np.add.reduceat(terms, matrix.starts[:-1]), top)
