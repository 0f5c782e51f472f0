"""A query as a function of its free parameters."""

from collections.abc import Mapping
from functools import cached_property
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gricean_impl.arguments import column, one_point, plain_list, ranges_of, read
from gricean_impl.cancellation import LOST_BITS
from gricean_impl.describe import describe
from gricean_impl.engine import Engine
from gricean_impl.layout import Array, names
from gricean_impl.packing import pack, unpack
from gricean_impl.recent import recent_engine
from gricean_impl.running.scalars import PointFunction
from gricean_impl.running.threads import thread_count
from gricean_spec import limits
from gricean_spec.questions import Query


class Compiled:
    """Call it with a float or an array for any of `parameters`; the others keep their `defaults`.

    The result has the arguments' broadcast shape, then `axes`, with NaN in undefined cells. The first call makes the
    plan. It can be pickled, and called from several threads at once.
    """

    def __init__(
        self, query: Query, defaults: Mapping[str, float], threads: int | None = None, lost_bits: int = LOST_BITS
    ) -> None:
        self.query, self.threads, self._lost_bits = query, threads, lost_bits
        self.axes = names(query.axes)
        self.labels = {axis.name: axis.labels for axis in query.axes}
        self._ranges = ranges_of(query.free)
        self.parameters = tuple(self._ranges)
        self.defaults = {name: float(defaults[name]) for name in self._ranges if name in defaults}
        self._shape = tuple(map(len, query.axes))
        self._cells = prod(self._shape)
        self._default_columns = {name: np.array([value]) for name, value in self.defaults.items()}
        self._threads = thread_count(threads)
        self._new_engine = Engine.of
        self._scalar_code: PointFunction | None = None

    def sharing_plans(self) -> Self:
        """Use the plan of a recent query with the same content, if there is one, and keep this one's for the next."""
        self._new_engine = recent_engine
        return self

    @cached_property
    def _engine(self) -> Engine:
        self._require_room(1)
        return self._new_engine(self.query, self._threads, self._lost_bits)

    def __call__(self, /, **given: ArrayLike) -> NDArray[np.float64]:
        if self._scalar_code and (result := self._scalar_code(given)) is not None:
            return result
        if point := one_point(self._ranges, self.defaults, given):
            return self._at_point(point[0]).reshape(point[1] + self._shape)
        if listed := plain_list(self._ranges, self._default_columns, given):
            columns, count = listed
            shape: tuple[int, ...] = (count,)
        else:
            arrays, shape = read(self._ranges, self.defaults, given)
            self._require_room(count := prod(shape))
            columns = {name: column(array, shape) for name, array in arrays.items()}
        if count * self._cells > limits.STORED_CELLS:
            self._require_room(count)
        out = np.empty((count, self._cells))
        if count:
            self._engine.fill(columns, out)
        return out.reshape(shape + self._shape)

    def _at_point(self, values: dict[str, float]) -> Array:
        if not self._scalar_code and (with_defaults := self._engine.scalar_code):
            self._scalar_code = with_defaults(self._shape, *map(self.defaults.get, self._ranges))
        if self._scalar_code and (result := self._scalar_code(values)) is not None:
            return result
        return self._engine.point(values)

    def _require_room(self, points: int) -> None:
        hint = "pass fewer points at a time, or ask for a marginal or for one row."
        limits.require(points * self._cells, limits.STORED_CELLS, "cells in one result", hint)

    def plan(self) -> str:
        """The rules that apply to the query, and the steps that are left for each point."""
        return describe(self.query.text, self._engine)

    def __repr__(self) -> str:
        return f"<compiled {self.query.text}: ({', '.join(self.parameters)}) -> [{', '.join(self.axes)}]>"

    def __getstate__(self) -> tuple[Any, ...]:
        return pack(self.query), self.defaults, self.threads, self._lost_bits

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Compiled.__init__(self, unpack(state[0]), *state[1:])
