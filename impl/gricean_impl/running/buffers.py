"""Where each step's slots live: in rows that are used again as soon as they are free, so as to stay in the cache."""

from typing import Literal, TypeAlias

import numpy as np

from gricean_impl.layout import Array
from gricean_impl.program import Program, Step
from gricean_impl.running.lowering import lower
from gricean_impl.running.products import Method, blas_work, choose, padded_strides
from gricean_impl.running.strides import Strides, best_grid
from gricean_impl.running.unrolling import Value, unroll

Style: TypeAlias = Literal["single", "vectors", "unrolled"]


class Buffers:
    """The rows of a program for chunks of any width. `uniform` names the parameters that are the same at every point.

    The first rows are the result's: its vector, then each value that a fixed cell has. For an unrolled program they
    are the cells themselves. `picks` finds the cells among them, or only the varying cells if those are few.
    """

    def __init__(self, program: Program, uniform: tuple[str, ...], style: Style, scipy: bool) -> None:
        self.cells: list[Value] = []
        self.first_row: dict[Step, int] = {}
        self.is_dense = style == "unrolled" or 4 * len(program.cells) >= len(program.fixed) or len(program.fixed) <= 64
        if style == "unrolled":
            unrolled = unroll(program, pow_is_slow=True)
            self.steps, self.cells = unrolled.steps, unrolled.cells
            self.first_row = {cell: row for row, cell in enumerate(self.cells) if isinstance(cell, Step)}
            self.prefilled = np.array([cell if isinstance(cell, float) else 0.0 for cell in self.cells])
            self.picks = np.arange(len(self.cells))
        else:
            program = lower(program, single=style == "single")
            assert program.result
            self.steps, self.first_row[program.result] = program.steps, 0
            self.prefilled, self.picks = _result_rows(program, self.is_dense)
        self.varying = program.cells
        self.nonzero = np.flatnonzero(program.fixed != 0)
        self.nonzero_values = program.fixed[self.nonzero]
        self.methods: dict[Step, Method] = {}
        self.grids: dict[Step, tuple[int, list[Strides | None]]] = {}
        self.narrow: set[Step] = set()  # the steps that are the same at every point, and have no rows here
        self.spare_row: dict[Step, int] = {}
        self.rows = len(self.prefilled)
        # At a single point a call costs more than its work, so totals stay side by side, to be checked together.
        self.totals = slice(self.rows, self.rows)
        for step in self.steps:
            if style == "single" and step.matrix and step.positive and step not in self.first_row:
                self.first_row[step], self.rows = self.rows, self.rows + step.size
                self.totals = slice(self.totals.start, self.rows)
        self._taken = {0: self.rows}  # the first row and the length of each run of rows in use
        self._place(uniform, style == "single", scipy)
        self._taken = {0: self.totals.stop}  # when the result is picked, the steps' rows are free again
        self.in_order = np.array_equal(self.picks, np.arange(len(self.picks)))
        self.picked_row = 0 if self.in_order else self._take(len(self.picks))
        products = (blas_work(step.matrix, method) for step, method in self.methods.items() if step.matrix)
        self.largest_product = max(products, default=0)

    def _place(self, uniform: tuple[str, ...], single: bool, scipy: bool) -> None:
        results = set(self.first_row)
        grids: dict[tuple[int, ...], tuple[int, list[Strides | None]]] = {}
        last_use = {operand: step for step in self.steps for operand in step.operands}
        # A step that nothing follows is right even if it leaves the range of a double.
        self.last = results - set(last_use)
        for step in self.steps:
            if step.name and step.name not in uniform and step not in results:
                self.first_row[step] = self._take(1)
        for step in self.steps:
            if step.constant or (self.narrow.issuperset(step.operands) and not single and step not in self.first_row):
                self.narrow.add(step)
            if not step.operands:
                continue
            if (key := tuple(map(id, step.picks))) not in grids:
                grids[key] = best_grid(step.picks)
            self.grids[step] = grids[key]
            spare = sum(len(picks) for picks, at in zip(step.picks, self.grids[step][1], strict=True) if at is None)
            if step.matrix:
                self.methods[step] = choose(step.matrix, single or step in self.narrow, scipy)
                spare = step.matrix.width + step.size + (step.work if self.methods[step] == "gather" else 0)
                if self.methods[step] == "padded" and not padded_strides(step.matrix):
                    spare += step.matrix.padded[0].size
            if step in self.narrow:
                continue
            if step not in results:
                self.first_row[step] = self._take(step.size)
            if spare:
                self.spare_row[step] = self._take(spare)
                del self._taken[self.spare_row[step]]
            for operand in {step, *step.operands} - results - self.narrow:
                if last_use.get(operand, operand) is step:
                    del self._taken[self.first_row[operand]]

    def _take(self, count: int) -> int:
        """The first free run of that many rows."""
        row = 0
        for start, length in sorted(self._taken.items()):
            if start - row >= count:
                break
            row = start + length
        self._taken[row] = count
        self.rows = max(self.rows, row + count)
        return row


def _result_rows(program: Program, is_dense: bool) -> tuple[Array, Array]:
    assert program.result
    if not is_dense or len(program.cells) == len(program.fixed):
        return np.zeros(program.result.size), program.slots.astype(np.intp)
    nonzero = np.flatnonzero(program.fixed != 0)
    values, places = np.unique(program.fixed[nonzero], return_inverse=True)
    picks = np.full(len(program.fixed), program.result.size)
    picks[nonzero] += 1 + places
    picks[program.cells] = program.slots
    return np.concatenate((np.zeros(program.result.size + 1), values)), picks
