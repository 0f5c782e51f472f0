"""A query as a function of its free parameters."""

from collections.abc import Mapping
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gricean_impl.arguments import Range, read
from gricean_impl.careful import Careful
from gricean_impl.layout import names
from gricean_impl.packing import pack, unpack
from gricean_spec import limits
from gricean_spec.questions import Query


class Compiled:
    def __init__(self, query: Query, defaults: Mapping[str, float], threads: int | None = None) -> None:
        self.query, self.threads = query, threads
        self.axes = names(query.axes)
        self.labels = {axis.name: axis.labels for axis in query.axes}
        self._ranges = {variable.name: Range.of(variable) for variable in query.free}
        self.parameters = tuple(self._ranges)
        self.defaults = {name: float(defaults[name]) for name in self._ranges if name in defaults}

    @cached_property
    def _careful(self) -> Careful:
        return Careful(self.query.node, self.axes)

    def __call__(self, /, **given: ArrayLike) -> NDArray[np.float64]:
        arrays, shape = read(self._ranges, self.defaults, given)
        limits.require(prod(shape) * self.query.node.size, limits.STORED_CELLS, "cells in one result", "ask for less.")
        points = {name: np.broadcast_to(array, shape).ravel() for name, array in arrays.items()}
        return self._careful(points, prod(shape)).reshape((*shape, *map(len, self.query.axes)))

    def plan(self) -> str:
        return "node by node, in wide arithmetic"

    def __getstate__(self) -> tuple[Any, ...]:
        return pack(self.query), self.defaults, self.threads

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Compiled.__init__(self, unpack(state[0]), *state[1:])
