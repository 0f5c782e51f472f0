"""What planning works on: factors, and the memory that makes equal factors one object, so that they can cancel."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from itertools import count
from math import inf, prod
from typing import Any, TypeAlias, TypeVar, TypeVarTuple

import numpy as np

from gricean_impl.layout import Array
from gricean_impl.program import Step

Axis: TypeAlias = tuple[str, int]  # name and length
Axes: TypeAlias = tuple[Axis, ...]  # sorted
Slots: TypeAlias = tuple[Step, Array]  # a vector, and the slot in it of each cell

Arguments = TypeVarTuple("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")


class Unplannable(Exception):
    """The rules cannot settle this query, so it runs node by node. The message says why."""


@dataclass(frozen=True, eq=False)
class Codes:
    """An array of slots that can be a key, since `Context.shared` makes one for all equal arrays."""

    array: Array


@dataclass
class Context:
    limit: float  # parameter-free numbers between 1/limit and limit are worked out while planning
    lost_bits: int  # a difference that loses more than these is not trusted
    rules: set[str] = field(default_factory=set)  # the names of those that applied
    steps: list[Step] = field(default_factory=list)
    required: list[tuple["Factor", "Masks"]] = field(default_factory=list)  # to be positive where the masks hold
    memory: dict[Hashable, Any] = field(default_factory=dict)
    table: str | None = None  # the model's table that is being planned

    def shared(self, codes: Array) -> "Codes":
        """One object for equal arrays. The levels of a recursion have the same codes, and so share their planning."""
        sample = codes.flat[:: 1 + codes.size // 1021 * 2].tobytes()
        alike: list[Codes] = self.memory.setdefault((Codes, codes.shape, sample), [])
        for other in alike:
            if other.array is codes or np.array_equal(other.array, codes):
                return other
        alike.append(Codes(codes))
        return alike[-1]

    def emit(self, step: Step) -> Step:
        self.steps.append(step)
        return step


def remembered(function: Callable[[Context, *Arguments], Result]) -> Callable[[Context, *Arguments], Result]:
    """Within one planning, the same arguments give the same object."""

    @wraps(function)
    def once(context: Context, /, *arguments: *Arguments) -> Result:
        key = (function, arguments)
        if key not in context.memory:
            context.memory[key] = function(context, *arguments)
        result: Result = context.memory[key]
        return result

    return once


_serials = count()


@dataclass(eq=False, repr=False)
class Factor:
    """A table of finite numbers, over only the axes that it depends on."""

    axes: Axes
    positive: bool
    serial: int = field(default_factory=lambda: next(_serials), init=False)  # gives products a repeatable order

    def __lt__(self, other: "Factor") -> bool:
        return self.serial < other.serial


@dataclass(eq=False, repr=False)
class Known(Factor):
    """A factor without parameters. One of Booleans is a *mask*."""

    values: Array


@dataclass(eq=False, repr=False)
class Varying(Factor):
    """A factor that the program computes. Its steps are made on demand, since many factors cancel first.

    `build` takes the slots of `inputs`. `powers` counts the powers nested in it. If its sign or its being 0 comes to
    matter, each of `doubts` adds a requirement: that a difference behind it is more than rounding error.
    """

    inputs: tuple[Factor, ...]
    build: Callable[..., Slots]
    powers: int = 0
    doubts: tuple[Callable[[], None], ...] = ()
    rounded: bool = True  # as all are but a parameter
    table: str | None = None
    bounds: tuple[float, float] = (-inf, inf)
    power_of: tuple[Factor, Factor] | None = None  # its base and exponent


Masks: TypeAlias = tuple[Known, ...]  # true where all of them are


def span(factors: Iterable[Factor]) -> Axes:
    return tuple(sorted({axis for factor in factors for axis in factor.axes}))


def shape(axes: Axes) -> tuple[int, ...]:
    return tuple(length for _, length in axes)


def size(axes: Iterable[Axis]) -> int:
    return prod(length for _, length in axes)


def without(axes: Axes, others: Axes) -> Axes:
    return tuple(axis for axis in axes if axis not in others)


def nested(items: Iterable[Item], axes_of: Callable[[Item], Axes]) -> list[list[Item]]:
    """The items in groups, each led by one whose axes include those of the others."""
    groups: list[list[Item]] = []
    for item in sorted(items, key=lambda item: -len(axes_of(item))):
        if home := next((group for group in groups if set(axes_of(item)) <= set(axes_of(group[0]))), None):
            home.append(item)
        else:
            groups.append([item])
    return groups


def touches(factor: Factor, axes: Axes) -> bool:
    return any(axis in axes for axis in factor.axes)
