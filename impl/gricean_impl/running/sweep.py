"""Runs a program over any number of points, in chunks that fit the cache."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from typing import Any, TypeAlias

import numpy as np

from gricean_impl.layout import Array
from gricean_impl.program import Program
from gricean_impl.running.arrays import Layout, Machine
from gricean_impl.running.products import IMPORT_NANOSECONDS, saving
from gricean_impl.running.threads import one_blas_thread, share

# For each parameter: a value for each point, which can be sliced and indexed, or an array of one value for them all.
Columns: TypeAlias = Mapping[str, Any]

CHUNK_NUMBERS = 250_000  # in the buffers of one chunk
LEAST_WIDTH, MOST_WIDTH = 64, 16_000
MEMORY_NUMBERS = 16_000_000  # in the buffers of all threads together
THREAD_WORK = 400_000  # operations that are worth starting a thread for
BLAS_THREAD_WORK = 250_000  # multiplications in one product, below which BLAS starts no threads
SET_ASIDE = 50_000  # failed points that may wait for the slower paths


class Sweep:
    def __init__(self, program: Program, threads: int) -> None:
        self.program, self.threads = program, threads
        self.work = program.work + len(program.fixed)
        matrices = [step.matrix for step in program.steps if step.matrix]
        self.savings = {single: sum(saving(matrix, single) for matrix in matrices) for single in (False, True)}
        self.missed = 0.0  # the nanoseconds that SciPy would have saved so far
        self.layouts: dict[tuple[frozenset[str], bool, bool], Layout] = {}
        self.idle: dict[tuple[Layout, int], list[Machine]] = {}

    def _layout(self, uniform: frozenset[str], single: bool, count: int) -> Layout:
        self.missed += self.savings[single] * count
        scipy = self.savings[single] > 0 and (self.missed > IMPORT_NANOSECONDS or "scipy.sparse" in sys.modules)
        if (key := (uniform, single, scipy)) not in self.layouts:
            self.layouts[key] = Layout(self.program, *key)
        return self.layouts[key]

    def _machines(self, layout: Layout, width: int) -> list[Machine]:
        """Those not in use. A thread takes one out while it works, so calls from several threads never share one."""
        if (machines := self.idle.get((layout, width))) is None:
            if len(self.idle) >= 8 or any(one.rows * wide > 4 * CHUNK_NUMBERS for one, wide in list(self.idle)):
                self.idle = {}
            machines = self.idle[layout, width] = []
        return machines

    def point(self, values: Mapping[str, float], out: Array) -> bool:
        """Fill `out`, which is [1, cell], and say whether that went well."""
        layout = self._layout(frozenset(), True, 1)
        if not layout.in_range:
            return False
        machines = self._machines(layout, 1)
        machine = _take(machines, layout, 1)
        for name, row in machine.inputs:
            row[0] = values[name]
        with np.errstate(all="raise"):
            if self.threads == 1 and layout.largest_product > BLAS_THREAD_WORK:
                with one_blas_thread():
                    failed = machine.run(out)
            else:
                failed = machine.run(out)
        machines.append(machine)
        return failed is None or not failed[0]

    def __call__(self, columns: Columns, out: Array, slower: Callable[[Array], None]) -> None:
        """Fill `out`, which is [point, cell]. `slower` gets the numbers of the points that failed, a batch at a time."""
        count = len(out)
        layout = self._layout(frozenset(name for name, column in columns.items() if len(column) < count), False, count)
        threads = max(1, min(self.threads, count, self.work * count // THREAD_WORK))
        if layout.rows * 8 * threads > MEMORY_NUMBERS or (count < 8 * threads and self.work > 10_000):
            # Short rows make slow loops. One point at a time, the loops run along the slots.
            layout, width = self._layout(frozenset(), True, count), 1
            threads = max(1, min(threads, MEMORY_NUMBERS // layout.rows))
        else:
            width = min(max(CHUNK_NUMBERS // layout.rows, LEAST_WIDTH), MOST_WIDTH)
            chunks = -(-count // min(width, MEMORY_NUMBERS // (layout.rows * threads)))
            width = -(-count // (-(-chunks // threads) * threads))
            width += width % 64 == 0  # rows a power of 2 apart compete for the same lines of the cache
        if not layout.in_range:
            for start in range(0, count, SET_ASIDE):
                slower(np.arange(start, min(start + SET_ASIDE, count)))
            return
        machines = self._machines(layout, width)

        def work(starts: Iterator[int]) -> None:
            machine, waiting, held = _take(machines, layout, width), [], 0
            with np.errstate(all="raise"):
                for start in starts:
                    stop = min(start + width, count)
                    for name, row in machine.inputs:
                        column = columns[name]
                        if len(column) < count:
                            row[:] = column[0]
                        else:
                            row[: stop - start] = column[start:stop]
                            if stop - start < width:
                                row[stop - start :] = row[0]
                    if (failed := machine.run(out[start:stop])) is not None and failed.any():
                        waiting.append(start + np.flatnonzero(failed))
                        if (held := held + len(waiting[-1])) > SET_ASIDE:
                            slower(np.concatenate(waiting))
                            waiting, held = [], 0
            machines.append(machine)
            if waiting:
                slower(np.concatenate(waiting))

        competes = layout.largest_product * width > BLAS_THREAD_WORK and (threads > 1 or self.threads == 1)
        with one_blas_thread() if competes else nullcontext():
            share(work, range(0, count, width), threads)


def _take(machines: list[Machine], layout: Layout, width: int) -> Machine:
    try:
        return machines.pop()
    except IndexError:
        return Machine(layout, width)
