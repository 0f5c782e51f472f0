"""A program as a list of NumPy calls on fixed buffers, each [slot, point], for one chunk of points at a time.

Products and sums of positive doubles are accurate unless they leave the range of a double, and the processor's flags
report that at no cost. Points that raise one, or fail a requirement, are handed back to be run in wide arithmetic.
"""

from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided

from gricean_impl.layout import Array
from gricean_impl.program import Step
from gricean_impl.running.buffers import Buffers
from gricean_impl.running.lowering import FEW
from gricean_impl.running.products import padded_strides
from gricean_impl.running.strides import Strides
from gricean_impl.wide import SMALLEST

# What to make of a flag: the rows to look at, and the least size that they may have. None: the flag means nothing.
Watch: TypeAlias = tuple[Array, float] | None
Call: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...], Watch]

SAFE_TOTAL = 1e-290  # a sum this large has lost nothing that matters to terms that underflowed
SHORT = 1_000  # numbers in a step
_ABOVE_ZERO = -1.0  # as a least size: the sign counts too
_OVERFLOWS_BELOW_SAFE = np.array(SAFE_TOTAL * float(np.finfo(np.float64).max))


def _above(rows: Array, least: float) -> None:
    if not np.minimum.reduce(rows, None) > least:
        raise FloatingPointError


def _sparse_product(matrix: Any, vector: Array, out: Array) -> None:
    out[...] = matrix @ vector


class Machine:
    """The calls for chunks of `width` points. It holds its buffers, so one thread may use it at a time."""

    def __init__(self, buffers: Buffers, width: int) -> None:
        self.buffers, self.width = buffers, width
        self.memory = np.empty((buffers.rows, width))
        self.memory[: len(buffers.prefilled)] = buffers.prefilled[:, None]
        self.calls: list[Call] = []
        self.inputs: list[tuple[str, Array]] = []
        self.vectors: dict[Step, Array] = {}
        self._spare: Array = self.memory
        for step in buffers.steps:
            self._bind(step)
        for row, cell in enumerate(buffers.cells):
            if isinstance(cell, Step) and buffers.first_row[cell] != row:
                self.calls.append((np.copyto, (self.memory[row], self.vectors[cell][0]), None))
        if len(totals := self.memory[buffers.totals]):
            self._check_totals(totals, np.empty_like(totals), positive=True, may_underflow=True)
        # NumPy keeps its settings in a context, and entering one that is ready costs next to nothing.
        with np.errstate(all="raise"):
            np.setbufsize(64)  # or NumPy copies broadcast rows into one long buffer
            self._context = copy_context()
        self.results = self.memory[: len(buffers.prefilled)]
        self.picked = self.memory[buffers.picked_row :][: len(buffers.picks)]
        self._by_point = self.picked.T

    def _scratch(self, count: int, narrow: bool) -> Array:
        if narrow:
            return np.empty((count, 1))
        rows, self._spare = self._spare[:count], self._spare[count:]
        return rows

    def _bind(self, step: Step) -> None:
        buffers, row = self.buffers, self.buffers.first_row.get(step)
        if step.doubles is not None and row is None:
            self.vectors[step] = step.doubles[:, None]
            return
        out = self.vectors[step] = np.empty((step.size, 1)) if row is None else self.memory[row : row + step.size]
        if step.doubles is not None:
            out[...] = step.doubles[:, None]
            return
        if step.name:
            self.inputs.append((step.name, out[0]))
            return
        self._spare = self.memory[buffers.spare_row.get(step, 0) :]
        inner, strides = buffers.grids[step]
        if step.matrix:
            flat = strides[0] if strides[0] and inner == step.matrix.width and strides[0].along in (0, 1) else None
            self._bind_matrix(step, self._operand(step, 0, step.matrix.width, flat)[0], out)
            return
        if step.operation == "powers":
            (bases,) = step.operands
            self._bind_powers(self.vectors[bases], out.reshape(-1, bases.size, out.shape[1]))
            return
        if self._is_short(step):
            inner, operands = step.size, [self._contiguous(step, side) for side in range(len(strides))]
        else:
            operands = [self._operand(step, side, inner, found) for side, found in enumerate(strides)]
        grid = out.reshape(-1, inner, out.shape[1])
        if step.operation == "require":
            watch = (operands[0], _ABOVE_ZERO)
            few = operands[0].size <= FEW  # the log of 0 or less raises a flag, and sooner than a reduction starts
            self.calls.append(
                (np.log, _simplest(operands[0], grid), watch) if few else (_above, (operands[0], 0), watch)
            )
        else:
            function, arguments = getattr(np, step.operation), _simplest(*operands, grid)
            if step.operation == "minimum":
                function, arguments = partial(function, out=arguments[-1]), arguments[:-1]
            self.calls.append((function, arguments, None if step in buffers.last else (out, SMALLEST)))

    def _operand(self, step: Step, side: int, inner: int, strides: Strides | None) -> Array:
        """The picked slots, as [row of the grid, place in the row, point]."""
        operand, picks = step.operands[side], step.picks[side]
        source = self.vectors[operand]
        if strides:
            return _strided(source, len(picks) // inner, inner, strides)
        if operand.constant:
            return source[picks].reshape(-1, inner, 1)
        rows = self._scratch(len(picks), operand in self.buffers.narrow)
        self._gather(source, picks, rows)
        return rows.reshape(-1, inner, source.shape[1])

    def _is_short(self, step: Step) -> bool:
        """Whether copying the operands costs less than NumPy takes to set up a loop that broadcasts."""
        full = all(part.constant or part not in self.buffers.narrow for part in (step, *step.operands))
        return full and self.width > 1 and step.size > 1 and step.size * self.width <= SHORT

    def _contiguous(self, step: Step, side: int) -> Array:
        source, picks = self.vectors[step.operands[side]], step.picks[side]
        if step.operands[side].constant:
            return np.repeat(source[picks, :1], self.width, 1)[None]
        if (np.diff(picks) == 1).all():
            return source[None, picks[0] : picks[-1] + 1]
        self._gather(source, picks, rows := np.empty((step.size, self.width)))
        return rows[None]

    def _gather(self, source: Array, picks: Array, rows: Array) -> None:
        # In its default mode, `take` would write to a copy first.
        self.calls.append((source.take, (np.ascontiguousarray(picks), 0, rows, "wrap"), None))

    def _bind_powers(self, base: Array, out: Array) -> None:
        """Each product doubles the number of powers in hand."""
        self.calls += [(out[0].fill, (1.0,), None), (np.copyto, (out[1], base), None)]
        top = 1
        while top < len(out) - 1:
            more = out[top + 1 : 2 * top + 1]
            self.calls.append((np.multiply, _simplest(out[1 : len(more) + 1], out[top, None], more), (more, SMALLEST)))
            top += len(more)

    def _bind_matrix(self, step: Step, vector: Array, out: Array) -> None:
        matrix, method, narrow = step.matrix, self.buffers.methods[step], step in self.buffers.narrow
        assert matrix
        vector = vector if vector.shape[1] == out.shape[1] else np.broadcast_to(vector, (len(vector), out.shape[1]))
        flat, flat_out = (vector[:, 0], out[:, 0]) if out.shape[1] == 1 else (vector, out)
        if method == "dense":
            function = matrix.dense.dot if flat.size <= 20 * FEW else partial(np.matmul, matrix.dense)
            self.calls.append((function, (flat, flat_out), None))
        elif method == "sparse":
            self.calls.append((_sparse_product, (matrix.sparse, flat, flat_out), None))
        elif method == "padded":
            columns, values = matrix.padded
            if strides := padded_strides(matrix):
                terms = _strided(vector, len(columns), columns.shape[1], strides)
            else:
                self._gather(vector, columns.ravel(), terms := self._scratch(columns.size, narrow))
                terms = terms.reshape(*columns.shape, -1)
            if matrix.is_plain_sum and out.shape[1] == 1:
                self.calls.append((np.add.reduce, (terms, 1, None, out), None))
            else:  # A product for each row is quicker than a reduction, even if all its values are 1.
                self.calls.append((np.matmul, (values[:, None], terms, out[:, None]), None))
        else:
            terms = out if step.work == step.size else self._scratch(step.work, narrow)
            self._gather(vector, matrix.columns, terms)
            if not matrix.all_ones:
                self.calls.append((np.multiply, (terms, matrix.values[:, None], terms), None))
            if terms is not out:
                flat = terms[:, 0] if out.shape[1] == 1 else terms
                self.calls.append((np.add.reduceat, (flat, matrix.starts[:-1], 0, None, flat_out), None))
        if not self.buffers.totals.start <= self.buffers.first_row.get(step, -1) < self.buffers.totals.stop:
            self._check_totals(out, self._scratch(step.size, narrow), step.positive, step.positive and matrix.least < 1)

    def _check_totals(self, totals: Array, spare: Array, positive: bool, may_underflow: bool) -> None:
        """BLAS and SciPy report no flags that can be relied on, so these calls raise them afterwards."""
        watch = (totals, SAFE_TOTAL if positive else 0.0)
        self.calls.append((np.subtract, (totals, totals, spare), watch))
        if may_underflow and totals.size <= 20 * FEW:
            self.calls.append((np.divide, (_OVERFLOWS_BELOW_SAFE, totals, spare), watch))
        elif may_underflow:
            self.calls.append((_above, watch, watch))

    def run(self, out: Array) -> Array | None:
        """Fill `out`, which is [point, cell], from the inputs. Returns which points failed, if any did."""
        failed = self._context.run(self._run, out)
        return failed[: len(out)] if failed is not None and failed[: len(out)].any() else None

    def _run(self, out: Array) -> Array | None:
        failed, calls, watch = None, iter(self.calls), None
        while True:
            try:
                for function, arguments, watch in calls:  # noqa: B007
                    function(*arguments)
                break
            except FloatingPointError:
                if watch:
                    bad = self._set_aside(*watch)
                    failed = bad if failed is None else failed | bad
                    if failed.all():
                        return failed
        self._write(out)
        return failed

    def _write(self, out: Array) -> None:
        buffers = self.buffers
        if self.width == 1 and buffers.is_dense:
            self.results.take(buffers.picks, None, out[0], "wrap")
            return
        if not buffers.in_order:
            self.results.take(buffers.picks, 0, self.picked, "wrap")
        cells = self._by_point if len(out) == self.width else self._by_point[: len(out)]
        if buffers.is_dense:
            out[...] = cells
            return
        out.fill(0.0)
        if len(out) == 1:
            out[0][buffers.varying] = cells[0]
        else:
            out[:, buffers.varying] = cells
        out[:, buffers.nonzero] = buffers.nonzero_values

    def _set_aside(self, rows: Array, least: float) -> Array:
        """Find the points that raised a flag, and go on with a sound point in their place."""
        rows = rows.reshape(-1, rows.shape[-1])
        sound = np.asarray(((rows > 0 if least == _ABOVE_ZERO else np.abs(rows) >= least) & np.isfinite(rows)).all(0))
        if len(sound) < self.width or not sound.any():
            return np.full(self.width, not sound.all())
        bad: Array = ~sound
        self.memory[:, bad] = self.memory[:, sound.argmax(), None]
        return bad


def _strided(source: Array, outer: int, inner: int, strides: Strides) -> Array:
    row, point = source.strides
    steps = strides.across * row, strides.along * row, point
    return as_strided(source[strides.first :], (outer, inner, source.shape[1]), steps)


def _simplest(*arrays: Array) -> tuple[Array, ...]:
    """The same operands with as few dimensions as they allow, which shortens NumPy's set-up."""
    keep = tuple(slice(None) if length > 1 else 0 for length in arrays[-1].shape)
    *views, out = (array[(*keep, ...)] for array in arrays)
    return *(
        view[(0,) * view.ndim + (...,)] if view.size == 1 or not any(view.strides) else view for view in views
    ), out
