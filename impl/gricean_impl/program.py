"""What a query is planned into: steps on flat vectors, with no axes, zeros or undefined cells left in them.

A step's vector has one *slot* for each distinct value that it computes, and each slot holds one number for each point.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from gricean_impl.layout import Array
from gricean_impl.matrices import Matrix
from gricean_impl.wide import Wide

Operation: TypeAlias = Literal[
    "parameter", "constant", "matrix", "require", "add", "subtract", "multiply", "divide", "power", "minimum",
    "exp", "log", "absolute", "powers",
]  # fmt: skip


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """Slot i is `operation` on slot `picks[k][i]` of each operand k, but a matrix multiplies all the picked slots.

    `powers` holds the powers 0, 1, 2, … of the slots that it picks, one power of them all after another.
    `require` computes nothing: the plan holds only at points where the slots that it picks are positive.
    """

    operation: Operation
    size: int
    operands: tuple["Step", ...] = ()
    picks: tuple[Array, ...] = ()
    positive: bool = False
    name: str = ""
    constant: Wide | None = None
    matrix: Matrix | None = None
    table: str | None = None  # the model's table that the step was made for

    @cached_property
    def doubles(self) -> Array | None:
        """A constant's values, unless one is outside the range of a double."""
        if not self.constant:
            return None
        exponent = self.constant.exponent
        if exponent.min() < -1021 or exponent.max() > 1024:
            return None
        values: Array = np.ldexp(self.constant.mantissa, exponent.astype(np.intc))
        return values

    @property
    def work(self) -> int:
        return len(self.matrix.values) if self.matrix else self.size if self.operands else 0


@dataclass(frozen=True)
class Program:
    """Cell `cells[i]` of the flat result is slot `slots[i]` of `result`. The others are as in `fixed`."""

    steps: list[Step]  # each after its operands
    result: Step | None
    cells: Array
    slots: Array
    fixed: Array
    rules: set[str] = field(default_factory=set)

    @property
    def work(self) -> int:
        return sum(step.work for step in self.steps)

    def required_of(self) -> set[str]:
        """The parameters that some `require` step depends on."""
        behind: set[Step] = set()
        for step in reversed(self.steps):
            if step.operation == "require" or step in behind:
                behind.update(step.operands)
        return {step.name for step in behind if step.operation == "parameter"}


def prune(program: Program) -> Program:
    """The program without the slots that neither the result nor a requirement depends on."""
    needed: dict[Step, Array] = {}
    whole: set[Step] = set()
    covering: dict[tuple[int, int], Array] = {}  # large picks recur, and are looked through once

    def need(step: Step, slots: Array) -> None:
        if step not in whole and (id(slots), step.size) not in covering:
            used = np.zeros(step.size, dtype=bool)
            used[slots] = True
            if used.all():
                covering[id(slots), step.size] = slots
            else:
                needed[step] = used | needed.get(step, False)
                if not needed[step].all():
                    return
        whole.add(step)

    if program.result:
        need(program.result, program.slots)
    kept: list[tuple[Step, Step]] = []
    for step in reversed(program.steps):
        if step.operation == "require" or (step.operation == "powers" and step in needed):
            whole.add(step)
        if step in whole or step in needed:
            smaller = _restrict(step, None if step in whole else np.flatnonzero(needed[step]))
            if smaller.size < step.size and step.operands:
                program.rules.add("needed-cells")
            for operand, picks in zip(smaller.operands, smaller.picks, strict=True):
                need(operand, picks)
            kept.append((step, smaller))

    def renumbered(step: Step, slots: Array) -> Array:
        return slots if step in whole else (np.cumsum(needed[step]) - 1)[slots]

    done: dict[Step, Step] = {}
    for step, smaller in reversed(kept):
        picked = tuple(map(renumbered, smaller.operands, smaller.picks))
        operands = tuple(done[operand] for operand in step.operands)
        done[step] = replace(smaller, operands=operands, picks=picked) if operands else smaller
    if not program.result:
        return replace(program, steps=list(done.values()))
    slots = renumbered(program.result, program.slots)
    return replace(program, steps=list(done.values()), result=done[program.result], slots=slots)


def _restrict(step: Step, slots: Array | None) -> Step:
    if step.matrix:
        matrix, columns = (step.matrix if slots is None else step.matrix.only_rows(slots)).without_empty_columns
        picks = step.picks if matrix.width == step.matrix.width else (step.picks[0][columns],)
        return replace(step, size=matrix.height, matrix=matrix, picks=picks)
    if slots is None:
        return step
    if step.constant:
        return replace(step, size=len(slots), constant=step.constant.map(lambda part: part[slots]))
    return replace(step, size=len(slots), picks=tuple(picks[slots] for picks in step.picks))
