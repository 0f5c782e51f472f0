"""A program as a list of NumPy calls on fixed buffers, each [slot, point], for one chunk of points at a time.

Products and sums of positive doubles are accurate unless they leave the range of a double, and the processor's flags
report that at no cost. Points that raise one, or fail a requirement, are handed back to be run in wide arithmetic.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np

from gricean_impl.layout import Array
from gricean_impl.program import Program, Step
from gricean_impl.running.lowering import FEW, doubles_of, with_logarithms
from gricean_impl.running.products import Method, choose
from gricean_impl.running.strides import Strides, best_grid
from gricean_impl.wide import SMALLEST

# What to make of a flag: the rows to look at, and the least size that they may have. None: the flag means nothing.
Watch: TypeAlias = tuple[Array, float] | None
Call: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...], Watch]

SAFE_TOTAL = 1e-290  # a sum this large has lost nothing that matters to terms that underflowed
_ABOVE_ZERO = -1.0  # as a least size: the sign counts too
_OVERFLOWS_BELOW_SAFE = np.array(SAFE_TOTAL * float(np.finfo(np.float64).max))


@cache
def flags_work() -> bool:
    """Whether this platform reports underflow and overflow."""
    cases = [(np.multiply, 1e-200, 1e-110), (np.divide, 1e200, 1e-200), (np.power, 1e-100, 3.1), (np.exp, -720.0)]
    for function, *operands in [*cases, (np.exp, -800.0), (np.exp, 800.0)]:
        try:
            with np.errstate(all="raise"):
                function(*(np.full(17, operand) for operand in operands))
        except FloatingPointError:
            continue
        return False
    return True


def _at_least(rows: Array, least: float) -> None:
    if not np.minimum.reduce(rows, None) > least:
        raise FloatingPointError


def _sparse_product(matrix: Any, vector: Array, out: Array) -> None:
    out[...] = matrix @ vector


class Layout:
    """Where each step's slots live, among rows that are used again as soon as they are free, to stay in the cache."""

    def __init__(self, program: Program, uniform: frozenset[str], single: bool, scipy: bool) -> None:
        self.program = program = with_logarithms(program, 1 if single else FEW + 1)
        self.constants = {step: doubles_of(step) for step in program.steps if step.constant}
        self.in_range = flags_work() and not any(values is None for values in self.constants.values())
        self.methods: dict[Step, Method] = {}
        self.grids: dict[Step, tuple[int, list[Strides | None]]] = {}
        self.narrow: set[Step] = set()  # the steps that are the same at every point
        self.first_row: dict[Step, int] = {}
        self.spare_row: dict[Step, int] = {}
        self.rows = 0
        self._taken: dict[int, int] = {}
        last_use = {operand: step for step in program.steps for operand in step.operands}
        for step in program.steps:
            if step.name and step.name not in uniform:
                self.first_row[step] = self._take(1)
        for step in program.steps:
            if not single and self.narrow.issuperset(step.operands) and (not step.name or step.name in uniform):
                self.narrow.add(step)
            if not step.operands:
                continue
            self.grids[step] = best_grid(step.picks)
            spare = sum(len(picks) for picks, at in zip(step.picks, self.grids[step][1], strict=True) if at is None)
            if step.matrix:
                self.methods[step] = choose(step.matrix, single or step in self.narrow, scipy)
                spare = step.matrix.width + step.size + (step.work if self.methods[step] == "gather" else 0)
            elif step.operation == "require":
                spare += step.size
            if step in self.narrow:
                continue
            self.first_row[step] = self._take(step.size)
            self.spare_row[step] = self._take(spare + 1)
            del self._taken[self.spare_row[step]]
            for operand in {step, *step.operands}:
                if last_use.get(operand, operand) is step and operand is not program.result:
                    self._taken.pop(self.first_row.get(operand, -1), None)
        self._taken = {row: count for row, count in self._taken.items() if row == self.first_row.get(program.result)}  # type: ignore[arg-type]
        dense = [step.matrix for step, method in self.methods.items() if method == "dense" and step.matrix]
        self.largest_product = max((matrix.height * matrix.width for matrix in dense), default=0)
        self.dense_result = 4 * len(program.cells) >= len(program.fixed) or len(program.fixed) <= 64
        self.result_row = self._take(len(program.fixed) if self.dense_result else len(program.cells))

    def _take(self, count: int) -> int:
        row = 0
        for start, length in sorted(self._taken.items()):
            if start - row >= count:
                break
            row = start + length
        self._taken[row] = count
        self.rows = max(self.rows, row + count)
        return row


class Machine:
    """The calls for chunks of `width` points. It holds its buffers, so one thread may use it at a time."""

    def __init__(self, layout: Layout, width: int) -> None:
        self.layout, self.width = layout, width
        self.memory = np.empty((layout.rows, width))
        self.calls: list[Call] = []
        self.inputs: list[tuple[str, Array]] = []
        self.vectors: dict[Step, Array] = {}
        self._spare: Array = self.memory
        for step in layout.program.steps:
            self._bind(step)
        self._bind_result(layout.program)

    def _scratch(self, count: int, narrow: bool) -> Array:
        if narrow:
            return np.empty((count, 1))
        rows, self._spare = self._spare[:count], self._spare[count:]
        return rows

    def _bind(self, step: Step) -> None:
        layout, narrow = self.layout, step in self.layout.narrow
        if (values := layout.constants.get(step)) is not None:
            self.vectors[step] = values[:, None]
            return
        row = layout.first_row.get(step)
        out = self.vectors[step] = np.empty((step.size, 1)) if row is None else self.memory[row : row + step.size]
        if step.name:
            self.inputs.append((step.name, out[0]))
            return
        self._spare = self.memory[layout.spare_row.get(step, 0) :]
        inner, strides = layout.grids[step]
        if step.matrix:
            flat = strides[0] if strides[0] and inner == step.matrix.width and strides[0].along in (0, 1) else None
            return self._bind_matrix(step, self._operand(step, 0, step.matrix.width, flat), out, narrow)
        operands = [self._operand(step, side, inner, found) for side, found in enumerate(strides)]
        if step.operation == "require":
            watch = (operands[0], _ABOVE_ZERO)
            if operands[0].size <= FEW:
                self.calls.append((np.log, (operands[0], out.reshape(operands[0].shape)), watch))
            else:
                self.calls.append((_at_least, (operands[0], 0.0), watch))
            return None
        # A last step that leaves the range of a double has the right answer.
        last = step is layout.program.result and not any(step in other.operands for other in layout.program.steps)
        arguments = _simplest(*operands, out.reshape(-1, inner, out.shape[1]))
        function = getattr(np, step.operation)
        if step.operation == "minimum":
            function, arguments = partial(function, out=arguments[-1]), arguments[:-1]
        self.calls.append((function, arguments, None if last else (out, SMALLEST)))
        return None

    def _operand(self, step: Step, side: int, inner: int, strides: Strides | None) -> Array:
        """The picked slots, as [row of the grid, place in the row, point]."""
        operand, picks = step.operands[side], step.picks[side]
        source = self.vectors[operand]
        if strides:
            row, point = source.strides
            shape, steps = (
                (len(picks) // inner, inner, source.shape[1]),
                (strides.across * row, strides.along * row, point),
            )
            return np.ndarray(shape, np.float64, source, strides.first * row, steps)
        if operand.constant:
            return source[picks].reshape(-1, inner, 1)
        rows = self._scratch(len(picks), operand in self.layout.narrow)
        self._gather(source, picks, rows)
        return rows.reshape(-1, inner, source.shape[1])

    def _gather(self, source: Array, picks: Array, rows: Array) -> None:
        self.calls.append((source.take, (picks, 0, rows, "wrap"), None))

    def _bind_matrix(self, step: Step, picked: Array, out: Array, narrow: bool) -> None:
        matrix, vector, method = step.matrix, picked[0], self.layout.methods[step]
        assert matrix
        flat, flat_out = (vector[:, 0], out[:, 0]) if out.shape[1] == 1 else (vector, out)
        if method == "dense":
            self.calls.append((np.matmul, (matrix.dense, flat, flat_out), None))
        elif method == "sparse":
            self.calls.append((_sparse_product, (matrix.sparse, flat, flat_out), None))
        else:
            terms = out if step.work == step.size else self._scratch(step.work, narrow)
            self._gather(vector, matrix.columns, terms)
            if not matrix.all_ones:
                self.calls.append((np.multiply, (terms, matrix.values[:, None], terms), None))
            if terms is not out:
                flat = terms[:, 0] if out.shape[1] == 1 else terms
                self.calls.append((np.add.reduceat, (flat, matrix.starts[:-1], 0, None, flat_out), None))
        # BLAS and SciPy report no flags that can be relied on, so these calls raise them afterwards.
        spare, watch = self._scratch(step.size, narrow), (out, SAFE_TOTAL if step.positive else 0.0)
        self.calls.append((np.subtract, (out, out, spare), watch))
        if step.positive and matrix.values.min() < 1:
            few = out.size <= 20 * FEW
            self.calls.append(
                (np.divide, (_OVERFLOWS_BELOW_SAFE, out, spare), watch) if few else (_at_least, watch, watch)
            )

    def _bind_result(self, program: Program) -> None:
        assert program.result
        vector, dense = self.vectors[program.result], self.layout.dense_result
        self.others = np.flatnonzero(program.fixed != 0)
        self.other_values = program.fixed[self.others]
        picks = program.slots
        if dense:
            picks = np.zeros(len(program.fixed), dtype=np.intp)
            picks[program.cells] = program.slots
            fixed = np.ones(len(picks), dtype=bool)
            fixed[program.cells] = False
            self.others = np.flatnonzero(fixed)
            self.other_values = program.fixed[self.others]
        if np.array_equal(picks, np.arange(len(vector))) and not (dense and len(self.others)):
            self.cells = vector
            return
        self.cells = self.memory[self.layout.result_row :][: len(picks), : vector.shape[1]]
        if vector.shape[1] < self.width:
            self.cells = np.empty(self.cells.shape)
        self._gather(vector, picks, self.cells)
        if dense and len(self.others):
            self.calls.append((self.cells.__setitem__, (self.others, self.other_values[:, None]), None))

    def run(self, out: Array) -> Array | None:
        """Fill `out`, which is [point, cell], from the inputs. Returns which points failed, if any did.

        Call under `np.errstate(all="raise")`.
        """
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
                        return failed[: len(out)]
        cells = self.cells.T[: len(out)]
        if self.layout.dense_result:
            out[...] = cells
        else:
            out.fill(0.0)
            if len(out) == 1:
                out[0][self.layout.program.cells] = cells[0]
            else:
                out[:, self.layout.program.cells] = cells
            out[:, self.others] = self.other_values
        return None if failed is None else failed[: len(out)]

    def _set_aside(self, rows: Array, least: float) -> Array:
        """Find the points that raised a flag, and go on with a sound point in their place."""
        rows = rows.reshape(-1, rows.shape[-1])
        sound = ((rows > 0 if least == _ABOVE_ZERO else np.abs(rows) >= least) & np.isfinite(rows)).all(0)
        if len(sound) < self.width or not sound.any():
            return np.full(self.width, not sound.all())
        bad: Array = ~sound
        self.memory[:, bad] = self.memory[:, sound.argmax(), None]
        return bad


def _simplest(*arrays: Array) -> tuple[Array, ...]:
    """The same operands with as few dimensions as they allow, which shortens NumPy's set-up."""
    keep = tuple(slice(None) if length > 1 else 0 for length in arrays[-1].shape)
    views: Sequence[Array] = [array[(*keep, ...)] for array in arrays]
    scalars = [
        view[(0,) * view.ndim + (...,)] if view.size == 1 or not any(view.strides) else view for view in views[:-1]
    ]
    return *scalars, views[-1]
