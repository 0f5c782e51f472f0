"""Runs a program over any number of points, in chunks that fit the cache."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from typing import Any, TypeAlias

import numpy as np

from gricean_impl.layout import Array
from gricean_impl.program import Program
from gricean_impl.running.arrays import Machine, flags_work
from gricean_impl.running.buffers import Buffers
from gricean_impl.running.lowering import in_range
from gricean_impl.running.products import IMPORT_NANOSECONDS, saving
from gricean_impl.running.threads import one_blas_thread, share

# For each parameter: a value for each point, which can be sliced and indexed, or an array of one value for them all.
Columns: TypeAlias = Mapping[str, Any]

CHUNK_NUMBERS = 250_000  # in the buffers of one chunk
LEAST_WIDTH, MOST_WIDTH = 64, 16_000
UNROLLED_WORK, UNROLLED_POINTS = 250, 2_000  # a call for each slot pays on small programs with long rows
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
        self.in_range = flags_work() and in_range(program)
        self.missed = 0.0  # the nanoseconds that SciPy would have saved so far
        self.buffers: dict[tuple[frozenset[str], str, bool], Buffers] = {}
        self.idle: dict[tuple[Buffers, int], list[Machine]] = {}

    def _buffers(self, uniform: frozenset[str], style: str, count: int) -> Buffers:
        single = style == "single"
        self.missed += self.savings[single] * count
        scipy = self.savings[single] > 0 and (self.missed > IMPORT_NANOSECONDS or "scipy.sparse" in sys.modules)
        if (key := (uniform, style, scipy)) not in self.buffers:
            self.buffers[key] = Buffers(self.program, *key)
        return self.buffers[key]

    def _machines(self, buffers: Buffers, width: int) -> list[Machine]:
        """Those not in use. A thread takes one out while it works, so calls from several threads never share one."""
        if (machines := self.idle.get((buffers, width))) is None:
            if len(self.idle) >= 8 or any(one.rows * wide > 4 * CHUNK_NUMBERS for one, wide in list(self.idle)):
                self.idle = {}
            machines = self.idle[buffers, width] = []
        return machines

    def point(self, values: Mapping[str, float], out: Array) -> bool:
        """Fill `out`, which is [1, cell], and say whether that went well."""
        if not self.in_range:
            return False
        buffers = self._buffers(frozenset(), "single", 1)
        machines = self._machines(buffers, 1)
        machine = _take(machines, buffers, 1)
        for name, row in machine.inputs:
            row[0] = values[name]
        with np.errstate(all="raise"):
            if self.threads == 1 and buffers.largest_product > BLAS_THREAD_WORK:
                with one_blas_thread():
                    failed = machine.run(out)
            else:
                failed = machine.run(out)
        machines.append(machine)
        return failed is None or not failed[0]

    def __call__(self, columns: Columns, out: Array, slower: Callable[[Array], None]) -> None:
        """Fill `out`, which is [point, cell]. `slower` gets the numbers of the points that failed, in batches."""
        count = len(out)
        if not self.in_range:
            for start in range(0, count, SET_ASIDE):
                slower(np.arange(start, min(start + SET_ASIDE, count)))
            return
        uniform = frozenset(name for name, column in columns.items() if len(column) < count)
        unrolled = self.work <= UNROLLED_WORK and count >= UNROLLED_POINTS
        buffers = self._buffers(uniform, "unrolled" if unrolled else "vectors", count)
        threads = max(1, min(self.threads, count, self.work * count // THREAD_WORK))
        if buffers.rows * 8 * threads > MEMORY_NUMBERS or (count < 8 * threads and self.work > 10_000):
            # Short rows make slow loops. One point at a time, the loops run along the slots.
            buffers, width = self._buffers(frozenset(), "single", count), 1
            threads = max(1, min(threads, MEMORY_NUMBERS // buffers.rows))
        else:
            width = min(max(CHUNK_NUMBERS // buffers.rows, LEAST_WIDTH), MOST_WIDTH)
            chunks = -(-count // min(width, MEMORY_NUMBERS // (buffers.rows * threads)))
            width = -(-count // (-(-chunks // threads) * threads))
            width += width % 64 == 0  # rows a power of 2 apart compete for the same lines of the cache
        machines = self._machines(buffers, width)

        def work(starts: Iterator[int]) -> None:
            machine, waiting, held = _take(machines, buffers, width), [], 0
            with np.errstate(all="raise"):
                np.setbufsize(64)  # or NumPy copies broadcast rows into one long buffer; errstate restores it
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

        competes = buffers.largest_product * width > BLAS_THREAD_WORK and (threads > 1 or self.threads == 1)
        with one_blas_thread() if competes else nullcontext():
            share(work, range(0, count, width), threads)


def _take(machines: list[Machine], buffers: Buffers, width: int) -> Machine:
    try:
        return machines.pop()
    except IndexError:
        return Machine(buffers, width)
