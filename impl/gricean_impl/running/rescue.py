"""The same program with a separate exponent for every number, for points at which a double underflows or overflows.

This is the arithmetic of `Wide`, without the cost of its special cases: a program has no infinite or undefined cells.
"""

from typing import TypeAlias

import numpy as np

from gricean_impl.layout import Array, Points, only
from gricean_impl.matrices import Matrix
from gricean_impl.program import Program, Step
from gricean_impl.running.products import choose
from gricean_impl.wide import FAR, LOG_2, centred, scale, shrink, split_exp, split_power

Pair: TypeAlias = tuple[Array, Array]  # mantissas and exponents, as [slot, point]

CHUNK_NUMBERS = 30_000
BAND_BITS = 900  # a total this far below the scale of its terms has lost nothing that matters to underflow
MOST_BANDS = 4
LARGE_LOG, LARGE_ARGUMENT = 32, 16_384  # together they mean that alpha multiplies a rounding error past the promise
_NOTHING = -1e300  # stands for the exponent of a zero, when looking for the largest


def rescue(program: Program, points: Points, count: int) -> tuple[Array, Array]:
    """The result's slots as [point, slot], and the points at which the program does not hold even so."""
    values = np.zeros((count, program.result.size if program.result else 0))
    failed = np.zeros(count, dtype=bool)
    chunk = max(1, CHUNK_NUMBERS // max(max(step.size, step.work // 16) for step in program.steps))
    with np.errstate(all="ignore"):
        for start in range(0, count, chunk):
            part = slice(start, start + chunk)
            _run_chunk(program, only(points, part), values[part], failed[part])
    return values, failed


def _run_chunk(program: Program, points: Points, values: Array, failed: Array) -> None:
    last_use = {operand: step for step in program.steps for operand in step.operands}
    vectors: dict[Step, Pair] = {}
    coarse: dict[Step, Array] = {}  # the points at which a step holds the rounding error of a large logarithm
    for step in program.steps:
        operands = [
            (vectors[operand][0].take(picks, 0), vectors[operand][1].take(picks, 0))
            for operand, picks in zip(step.operands, step.picks, strict=True)
        ]
        vectors[step] = mantissa, exponent = _run(step, operands, points)
        inherited = [coarse[operand] for operand in step.operands if operand in coarse]
        if step.operation == "require":
            failed |= ~(mantissa > 0).all(0)
        elif step.operation in ("exp", "power"):
            largest = np.abs(exponent).max(0)
            failed |= ~(largest < FAR)  # past this, factors no longer cancel exactly
            for where in inherited:
                failed |= where & (largest * LOG_2 > LARGE_ARGUMENT)
        elif step.operation == "log":
            coarse[step] = np.abs(operands[0][1]).max(0) * LOG_2 > LARGE_LOG
        elif inherited:
            coarse[step] = inherited[0] | inherited[-1]
        if step.operation in ("require", "exp", "power") and failed.all():
            return
        for operand in step.operands:
            if last_use[operand] is step and operand is not program.result:
                vectors.pop(operand, None)
    if program.result:
        mantissa, exponent = vectors[program.result]
        values[...] = scale(mantissa, exponent).T
        failed |= ~(np.isfinite(mantissa) & (np.abs(exponent) < 32 * FAR)).all(0)


def _pair(values: Array, exponent: Array | float = 0.0) -> Pair:
    mantissa, shift = np.frexp(values)
    return mantissa, shift + exponent


def _run(step: Step, operands: list[Pair], points: Points) -> Pair:
    if step.constant:
        return step.constant.mantissa[:, None], step.constant.exponent[:, None]
    if step.name:
        return _pair(points[step.name][None])
    (left, left_exponent), (right, right_exponent) = operands[0], operands[-1]
    if step.matrix:
        return _matrix_product(step.matrix, left, left_exponent, step.positive)
    match step.operation:
        case "multiply":
            return _pair(left * right, left_exponent + right_exponent)
        case "divide":
            return _pair(left / right, left_exponent - right_exponent)
        case "add" | "subtract" | "minimum":
            top = np.maximum(_live(left, left_exponent), _live(right, right_exponent))
            first, second = shrink(left, left_exponent - top), shrink(right, right_exponent - top)
            if step.operation == "minimum":
                return np.where(first < second, left, right), np.where(first < second, left_exponent, right_exponent)
            total = first + second if step.operation == "add" else first - second
            return _pair(total, np.where(total == 0, 0.0, top))
        case "absolute":
            return np.abs(left), left_exponent
        case "log":
            small, exponent = centred(left, left_exponent)
            return _pair(small + exponent * LOG_2)
        case "exp":
            return _pair(*split_exp(scale(left, left_exponent)))
        case "power":
            return _pair(*split_power(left, left_exponent, scale(right, right_exponent)))
    assert step.operation == "require"
    return left, left_exponent


def _live(mantissa: Array, exponent: Array) -> Array:
    return np.where(mantissa == 0, _NOTHING, exponent)


def _matrix_product(matrix: Matrix, mantissa: Array, exponent: Array, positive: bool) -> Pair:
    """Through BLAS, with one scale for each point; then with lower scales, for the rows that came out too small."""
    if not (positive and matrix.least > 1e-100 and matrix.most < 1e100 and choose(matrix, False, False) == "dense"):
        return _row_by_row(matrix, mantissa, _live(mantissa, exponent))
    top, least = exponent.max(0), 2.0**-BAND_BITS * max(1.0, matrix.most)
    drop = np.floor(np.log2(matrix.least / least)) - 1  # a row that is too small has no term within this of the top
    totals = matrix.dense @ shrink(mantissa, exponent - top)
    scales = np.broadcast_to(top, totals.shape)
    for _ in range(MOST_BANDS):
        if not (small := totals < least).any():
            return _pair(totals, scales)
        lower = exponent <= top - drop
        top = np.where(lower, exponent, _NOTHING).max(0)
        totals = np.where(small, matrix.dense @ shrink(mantissa * lower, exponent - top), totals)
        scales = np.where(small, top, scales)
    result, left = _pair(totals, scales), (totals < least).any(0)
    if left.any():
        result[0][:, left], result[1][:, left] = _row_by_row(matrix, mantissa[:, left], exponent[:, left])
    return result


def _row_by_row(matrix: Matrix, mantissa: Array, exponent: Array) -> Pair:
    values, exponents = _pair(matrix.values[:, None])
    exponent = exponent.take(matrix.columns, 0) + exponents
    top = np.maximum.reduceat(exponent, matrix.starts[:-1])
    terms = shrink(mantissa.take(matrix.columns, 0) * values, exponent - top.repeat(matrix.lengths, 0))
    total = np.add.reduceat(terms, matrix.starts[:-1])
    return _pair(total, np.where(total == 0, 0.0, top))
