"""What a query is planned into: steps on flat vectors, with no axes, zeros or undefined cells left in them.

A step's vector has one *slot* for each distinct value that it computes, and each slot holds one number for each point.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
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

    `powers` holds the powers 0, 1, 2, … of the one slot that it picks.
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
    rules: Counter[str] = field(default_factory=Counter)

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

    def need(step: Step, slots: Array) -> None:
        needed.setdefault(step, np.zeros(step.size, dtype=bool))[slots] = True

    if program.result:
        need(program.result, program.slots)
    kept: list[tuple[Step, Step]] = []
    for step in reversed(program.steps):
        if step.operation == "require" or (step.operation == "powers" and step in needed):
            need(step, np.arange(step.size))
        if step in needed:
            smaller = step if needed[step].all() and not step.matrix else _restrict(step, np.flatnonzero(needed[step]))
            program.rules["needed-cells"] += smaller.size < step.size and bool(step.operands)
            for operand, picks in zip(smaller.operands, smaller.picks, strict=True):
                need(operand, picks)
            kept.append((step, smaller))

    def renumbered(step: Step, slots: Array) -> Array:
        return slots if needed[step].all() else (np.cumsum(needed[step]) - 1)[slots]

    done: dict[Step, Step] = {}
    for step, smaller in reversed(kept):
        picked = tuple(map(renumbered, smaller.operands, smaller.picks))
        done[step] = replace(smaller, operands=tuple(done[operand] for operand in step.operands), picks=picked)
    if not program.result:
        return replace(program, steps=list(done.values()))
    slots = renumbered(program.result, program.slots)
    return replace(program, steps=list(done.values()), result=done[program.result], slots=slots)


def _restrict(step: Step, slots: Array) -> Step:
    if step.constant:
        return replace(step, size=len(slots), constant=step.constant.map(lambda part: part[slots]))
    if step.matrix:
        matrix, columns = step.matrix.only_rows(slots).without_empty_columns
        return replace(step, size=len(slots), matrix=matrix, picks=(step.picks[0][columns],))
    return replace(step, size=len(slots), picks=tuple(picks[slots] for picks in step.picks))
