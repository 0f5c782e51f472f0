"""A query as a function of its free parameters."""

from collections.abc import Mapping
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gricean_impl.arguments import Range, column, one_point, plain_list, read
from gricean_impl.describe import describe
from gricean_impl.engine import Engine
from gricean_impl.layout import Array, names
from gricean_impl.packing import pack, unpack
from gricean_impl.running.scalars import PointFunction, pays, point_function
from gricean_impl.running.threads import thread_count
from gricean_spec import limits
from gricean_spec.questions import Query


def _declines(given: dict[str, Any]) -> None:
    return None


class Compiled:
    """Call it with a float or an array for any of `parameters`; the others keep their `defaults`.

    The result has the arguments' broadcast shape, then `axes`, with NaN in undefined cells. The first call makes the
    plan. It can be pickled, and called from several threads at once.
    """

    def __init__(self, query: Query, defaults: Mapping[str, float], threads: int | None = None) -> None:
        self.query, self.threads = query, threads
        self.axes = names(query.axes)
        self.labels = {axis.name: axis.labels for axis in query.axes}
        self._ranges = {variable.name: Range.of(variable) for variable in query.free}
        self.parameters = tuple(self._ranges)
        self.defaults = {name: float(defaults[name]) for name in self._ranges if name in defaults}
        self._shape = tuple(map(len, query.axes))
        self._cells = prod(self._shape)
        self._default_columns = {name: np.array([value]) for name, value in self.defaults.items()}
        self._threads = thread_count(threads)
        self._scalar_code: PointFunction = _declines
        self._scalar_code_is_due = True

    @cached_property
    def _engine(self) -> Engine:
        self._require_room(1)
        return Engine(self.query.node, self.axes, self.query.is_probability, self._ranges, self._threads)

    def __call__(self, /, **given: ArrayLike) -> NDArray[np.float64]:
        result = self._scalar_code(given)
        return self._evaluate(given) if result is None else result

    def _evaluate(self, given: dict[str, Any]) -> Array:
        if found := one_point(self._ranges, self.defaults, given):
            values, shape = found
            if self._scalar_code_is_due:
                if (program := self._engine.program) and pays(program):
                    self._scalar_code = point_function(program, self._ranges, self.defaults, self._shape)
                self._scalar_code_is_due = False
            result = self._scalar_code(values)
            return (self._engine.point(values) if result is None else result).reshape(shape + self._shape)
        if listed := plain_list(self._ranges, self._default_columns, given):
            columns, count = listed
            shape = (count,)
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

    def _require_room(self, points: int) -> None:
        hint = "pass fewer points at a time, or ask for a marginal or for one row."
        limits.require(points * self._cells, limits.STORED_CELLS, "cells in one result", hint)

    def plan(self) -> str:
        """The rules that apply to the query, and the steps that are left for each point."""
        return describe(self.query.text, self._engine)

    def __repr__(self) -> str:
        return f"<compiled {self.query.text}: ({', '.join(self.parameters)}) -> [{', '.join(self.axes)}]>"

    def __getstate__(self) -> tuple[Any, ...]:
        return pack(self.query), self.defaults, self.threads

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Compiled.__init__(self, unpack(state[0]), *state[1:])
