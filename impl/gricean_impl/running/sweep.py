"""Runs a program over any number of points, in chunks that fit the cache."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from math import ceil
from typing import Any, TypeAlias

import numpy as np

from gricean_impl.layout import Array
from gricean_impl.program import Program
from gricean_impl.running.arrays import Machine
from gricean_impl.running.buffers import Buffers, Style
from gricean_impl.running.flags import flags_work
from gricean_impl.running.lowering import in_range
from gricean_impl.running.products import IMPORT_NANOSECONDS, saving
from gricean_impl.running.threads import one_blas_thread, share

# For each parameter: a value for each point, which can be sliced and indexed, or an array of one value for them all.
Columns: TypeAlias = Mapping[str, Any]
Slower: TypeAlias = Callable[[Columns, Array, Array], None]

CHUNK_NUMBERS = 600_000  # in the buffers of one chunk
LEAST_WIDTH, MOST_WIDTH = 64, 32_000
UNROLLED_WORK, UNROLLED_POINTS = 250, 1_000
MEMORY_NUMBERS = 16_000_000  # in the buffers of all threads together
THREAD_WORK = 1_000_000  # operations that are worth starting a thread for
BLAS_THREAD_WORK = 250_000  # multiplications in one product, below which BLAS starts no threads
SET_ASIDE = 50_000  # failed points that may wait for the slower paths


@dataclass
class _Schedule:
    """How a call with some number of points is cut up. A thread takes a machine out of `idle` while it works."""

    buffers: Buffers
    width: int
    threads: int
    limits_blas: bool
    saving: float  # the nanoseconds that SciPy would save on each such call
    idle: list[Machine] = field(default_factory=list)

    def take(self) -> Machine:
        try:
            return self.idle.pop()
        except IndexError:
            return Machine(self.buffers, self.width)


class Sweep:
    def __init__(self, program: Program, threads: int) -> None:
        self.program, self.threads = program, threads
        self.work = program.work + len(program.fixed)
        self.in_range = flags_work() and in_range(program)
        self.missed = 0.0  # the nanoseconds that SciPy would have saved so far
        self.buffers: dict[tuple[tuple[str, ...], Style, bool], Buffers] = {}
        self.schedules: dict[tuple[tuple[str, ...], int], _Schedule] = {}

    def _schedule(self, uniform: tuple[str, ...], count: int) -> _Schedule:
        if schedule := self.schedules.get((uniform, count)):
            self.missed += schedule.saving
            if not schedule.saving or self.missed < IMPORT_NANOSECONDS:
                return schedule
        return self._new_schedule(uniform, count)

    def _new_schedule(self, uniform: tuple[str, ...], count: int) -> _Schedule:
        threads = max(1, min(self.threads, count, self.work * count // THREAD_WORK))
        style: Style = "unrolled" if self._unrolling_pays(count) else "vectors"
        # Short rows make slow loops. One point at a time, the loops run along the slots.
        single = count == 1 or (count < 8 * threads and self.work > 10_000)
        buffers, missed = self._buffers(uniform, "single" if single else style, count)
        if not single and 8 * buffers.rows * threads > MEMORY_NUMBERS:
            single, (buffers, missed) = True, self._buffers(uniform, "single", count)
        if single:
            width, threads = 1, max(1, min(threads, MEMORY_NUMBERS // buffers.rows))
        else:
            widest = min(max(CHUNK_NUMBERS // buffers.rows, LEAST_WIDTH), MOST_WIDTH)
            widest = min(widest, MEMORY_NUMBERS // (buffers.rows * threads))
            chunks = ceil(count / (widest * threads)) * threads  # as many for each thread
            width = ceil(count / chunks)
            width += width % 64 == 0  # rows a power of 2 apart compete for the same lines of the cache
        limits_blas = buffers.largest_product * width > BLAS_THREAD_WORK and (threads > 1 or self.threads == 1)
        held = sum(one.buffers.rows * one.width * one.threads for one in list(self.schedules.values()))
        if len(self.schedules) >= 16 or held > 4 * CHUNK_NUMBERS:
            self.schedules = {}
        schedule = self.schedules[uniform, count] = _Schedule(buffers, width, threads, limits_blas, missed)
        return schedule

    def _unrolling_pays(self, count: int) -> bool:
        """A call for each slot pays with long rows, or with few slots to a step."""
        steps = sum(bool(step.operands) for step in self.program.steps)
        return self.work <= UNROLLED_WORK and self.program.work * (1 - count / UNROLLED_POINTS) <= 3 * steps

    def _buffers(self, uniform: tuple[str, ...], style: Style, count: int) -> tuple[Buffers, float]:
        matrices = [step.matrix for step in self.program.steps if step.matrix and style != "unrolled"]
        saved = count * sum(saving(matrix, style == "single") for matrix in matrices)
        self.missed += saved
        scipy = saved > 0 and (self.missed >= IMPORT_NANOSECONDS or "scipy.sparse" in sys.modules)
        if (key := (uniform * (style != "single"), style, scipy)) not in self.buffers:
            self.buffers[key] = Buffers(self.program, *key)
        return self.buffers[key], 0.0 if scipy else saved

    def point(self, values: Mapping[str, float], out: Array) -> bool:
        """Fill `out`, which is [1, cell], and say whether that went well."""
        return self.in_range and self._one_chunk(self._schedule((), 1), values, out) is None

    def __call__(self, columns: Columns, out: Array, slower: Slower) -> None:
        """Fill `out`, which is [point, cell]. `slower` gets the numbers of the points that failed, in batches."""
        count = len(out)
        if not self.in_range:
            in_batches(columns, out, slower)
            return
        schedule = self._schedule(tuple([name for name, column in columns.items() if len(column) < count]), count)
        if schedule.width != count:
            work = partial(_many_chunks, schedule, columns, out, slower)
            with one_blas_thread() if schedule.limits_blas else nullcontext():
                share(work, range(0, count, schedule.width), schedule.threads)
        elif (failed := self._one_chunk(schedule, columns, out)) is not None:
            slower(columns, out, np.flatnonzero(failed))

    @staticmethod
    def _one_chunk(schedule: _Schedule, columns: Columns, out: Array) -> Array | None:
        """Kept short, since a small call spends as long here as on its arithmetic."""
        machine = schedule.take()
        for name, row in machine.inputs:
            row[...] = columns[name]
        if schedule.limits_blas:
            with one_blas_thread():
                failed = machine.run(out)
        else:
            failed = machine.run(out)
        schedule.idle.append(machine)
        return failed


def in_batches(columns: Columns, out: Array, slower: Slower) -> None:
    """Hand every point to the slower paths."""
    for start in range(0, len(out), SET_ASIDE):
        slower(columns, out, np.arange(start, min(start + SET_ASIDE, len(out))))


def _many_chunks(schedule: _Schedule, columns: Columns, out: Array, slower: Slower, starts: Iterator[int]) -> None:
    machine, waiting, held = schedule.take(), [], 0
    for start in starts:
        part = out[start : start + schedule.width]
        for name, row in machine.inputs:
            column = columns[name]
            row[: len(part)] = column[start : start + len(part)] if len(column) > 1 else column
            if len(part) < len(row):
                row[len(part) :] = row[0]
        if (failed := machine.run(part)) is not None:
            waiting.append(start + np.flatnonzero(failed))
            if (held := held + len(waiting[-1])) > SET_ASIDE:
                slower(columns, out, np.concatenate(waiting))
                waiting, held = [], 0
    schedule.idle.append(machine)
    if waiting:
        slower(columns, out, np.concatenate(waiting))
