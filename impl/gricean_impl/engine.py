"""Sends each point down the fastest path that is right for it.

1. The plan, in doubles.
2. The plan in wide arithmetic, where a double underflows or overflows.
3. A plan of its own for a parameter at 0 or at a closed end of its range, where cells may turn to 0.
4. The equations as they read, in decimals where a difference cancels. This path also finds the cell behind an error.
"""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from gricean_impl.arguments import Range, ranges_of
from gricean_impl.careful import Careful, with_precise_constants
from gricean_impl.complements import without_complements
from gricean_impl.layout import Array, Names, names, only
from gricean_impl.planning.context import Unplannable
from gricean_impl.planning.planner import plan
from gricean_impl.program import Program
from gricean_impl.running.rescue import rescue
from gricean_impl.running.scalars import PointFunction, pays, point_functions
from gricean_impl.running.sweep import Columns, Sweep, in_batches
from gricean_spec.nodes import Constant, Node, Substitution
from gricean_spec.questions import Query

MOST_SPECIAL_PLANS = 64
BATCH_CELLS = 2_000_000  # of results in hand on the slower paths


class Engine:
    def __init__(
        self, root: Node, order: Names, is_probability: bool, ranges: Mapping[str, Range], threads: int, lost_bits: int
    ) -> None:
        root = with_precise_constants(without_complements(root))
        self.root, self.order, self.is_probability, self.ranges = root, order, is_probability, ranges
        self.threads, self.lost_bits, self.cells = threads, lost_bits, root.size
        self.program: Program | None = None
        self.obstacle = ""
        try:
            self.program = plan(root, order, is_probability, lost_bits)
        except Unplannable as reason:
            self.obstacle = str(reason)
        self.sweep = Sweep(self.program, threads) if self.program and self.program.result else None
        required = self.program.required_of() if self.program else ()
        self.ends = {name: ranges[name].ends for name in ranges if name in required and ranges[name].ends}
        self.special: dict[tuple[tuple[str, float], ...], Engine] = {}

    @staticmethod
    def of(query: Query, threads: int, lost_bits: int) -> "Engine":
        return Engine(query.node, names(query.axes), query.is_probability, ranges_of(query.free), threads, lost_bits)

    @cached_property
    def scalar_code(self) -> Callable[..., PointFunction] | None:
        return point_functions(self.program, self.ranges) if self.program and pays(self.program) else None

    @cached_property
    def careful(self) -> Careful:
        return Careful(self.root, self.order)

    def point(self, values: Mapping[str, float]) -> Array:
        """The result as [1, cell]."""
        if self.ends and (special := self._special(values)):
            return special.point(values)
        out = np.empty((1, self.cells))
        if not (self.sweep and self.sweep.point(values, out)):
            self._slower({name: np.array([value]) for name, value in values.items()}, out, np.arange(1))
        return out

    def fill(self, columns: Columns, out: Array) -> None:
        """Fill `out`, which is [point, cell]."""
        if len(out) == 1:
            out[...] = self.point({name: float(column[0]) for name, column in columns.items()})
        elif self.ends and (
            special := self._special({n: float(columns[n][0]) for n in self.ends if len(columns[n]) == 1})
        ):
            special.fill(columns, out)
        elif self.sweep:
            self.sweep(columns, out, self._slower)
        else:
            in_batches(columns, out, self._slower)

    def _special(self, values: Mapping[str, float]) -> "Engine | None":
        """The engine for those of the values that are at an end of their range, if any are."""
        at = tuple((name, values[name]) for name, ends in self.ends.items() if values.get(name) in ends)
        if at and at not in self.special and len(self.special) < MOST_SPECIAL_PLANS:
            fixed = {name: Constant((), (), np.array([value]), np.zeros((), dtype=np.intp)) for name, value in at}
            rest = {name: allowed for name, allowed in self.ranges.items() if name not in fixed}
            self.special[at] = Engine(
                Substitution(fixed)(self.root), self.order, self.is_probability, rest, self.threads, self.lost_bits
            )
        return self.special.get(at)

    def _slower(self, columns: Columns, out: Array, failed: Array) -> None:
        batch = max(1, BATCH_CELLS // max(self.cells, 8))
        for start in range(0, len(failed), batch):
            left = failed[start : start + batch]
            if self.program:
                left = self._rescued(self.program, columns, out, left)
            if len(left) and self.ends:
                left = self._at_ends(columns, out, left)
            if len(left):
                out[left] = self.careful(only(columns, left), len(left))

    def _rescued(self, program: Program, columns: Columns, out: Array, chosen: Array) -> Array:
        if not program.steps:
            out[chosen] = program.fixed
            return chosen[:0]
        values, failed = rescue(program, only(columns, chosen), len(chosen))
        rows = np.empty((len(chosen), len(program.fixed)))
        rows[:] = program.fixed
        rows[:, program.cells] = values.take(program.slots, 1) + 0.0
        out[chosen] = rows
        left: Array = chosen[failed]
        return left

    def _at_ends(self, columns: Columns, out: Array, chosen: Array) -> Array:
        """Group the points by which parameters are at which ends. Returns those that got no plan."""
        points, left = only(columns, chosen), []
        at_end = [np.where(np.isin(points[name], ends), points[name] + 0.0, np.inf) for name, ends in self.ends.items()]
        kinds, kind = np.unique(np.stack(np.broadcast_arrays(chosen, *at_end)[1:], axis=1), axis=0, return_inverse=True)
        for place, row in enumerate(kinds.tolist()):
            group = chosen[kind.ravel() == place]
            if special := self._special(dict(zip(self.ends, row, strict=True))):
                part = np.empty((len(group), self.cells))
                special.fill(only(columns, group), part)
                out[group] = part
            else:
                left.append(group)
        return np.concatenate(left) if left else chosen[:0]
