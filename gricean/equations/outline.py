"""Which tables get a line of their own, in what order, and what they and their indices are called."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, product
from math import prod

import numpy as np

from gricean.equations.styles import GREEK
from gricean_spec import Axis, Instance, Parameter, Table
from gricean_spec.nodes import Dimension, as_created
from gricean_spec.tables import Form

_MOST_ROWS, _MOST_COLUMNS = 24, 12
_LONGEST = 60  # operations on one line
_LONGEST_REPEATED = 8
_OWN_LINE = ("table", "normalize", "softmax", "pool")


def fits(axes: tuple[Dimension, ...]) -> bool:
    """Whether a table over `axes` is small enough to print, with the last axis across."""
    return prod(map(len, axes[:-1])) <= _MOST_ROWS and prod(map(len, axes[-1:])) <= _MOST_COLUMNS


def _parts(table: Table) -> list[Table]:
    """The tables that its equation mentions."""
    form = table.form
    if form.kind == "table" and "cells" in form.options and form.options["cells"].dtype == object:
        return [cell for cell in form.options["cells"].flat if isinstance(cell, Table)]
    return list(form.operands)


def _in_order_of_use(roots: list[Table]) -> Iterator[Table]:
    """Each table once, after its parts. A loop and not recursion, since a model may be thousands of levels deep."""
    seen: set[int] = set()
    stack = [(table, False) for table in reversed(roots)]
    while stack:
        table, ready = stack.pop()
        if ready:
            yield table
        elif id(table) not in seen:
            seen.add(id(table))
            stack += [(table, True), *((part, False) for part in reversed(_parts(table)))]


class Outline:
    """`definitions` lists the lines; `names` and `answers` go by the id of a table, since tables compare by cell."""

    def __init__(self, model: Instance) -> None:
        tables = list(_in_order_of_use(list(model.tables.values())))
        used = {axis for table in tables for axis in table.axes}
        self.axes = {axis.name: axis for axis in as_created(used)}
        self.definitions: list[tuple[str, Table]] = []
        self.names: dict[int, str] = {}
        self.answers: dict[int, Table] = {}  # for each pool, the table of what its function returns
        self._taken = {*model.tables, *model.parameters}
        self._spare = (f"T{k}" for k in count(1))

        listed: dict[int, list[str]] = {}
        for name, table in model.tables.items():
            listed.setdefault(id(table), []).append(name)
        uses = Counter(id(part) for table in tables for part in _parts(table))
        self._authors = {table.name for table in tables}
        length: dict[int, int] = {}
        for table in tables:
            names = listed.get(id(table), [])
            size = 1 + sum(length[id(part)] for part in table.form.operands)
            if table.form.kind == "pool":
                self._add_answers(table)
            if not isinstance(table, Axis | Parameter):
                is_long = size > (_LONGEST_REPEATED if uses[id(table)] > 1 else _LONGEST)
                if not names and (table.name or is_long or table.form.kind in _OWN_LINE):
                    names = [self._fresh(table.name)]
                if names:
                    self.names[id(table)] = names[0]
            length[id(table)] = 1 if names else size
            self.definitions += [(name, table) for name in names]
        self.indices = {name: self._index(name) for name in self.axes}

    def is_given(self, name: str, table: Table) -> bool:
        """Whether the line lists values that depend on no other line."""
        is_own = table.form.kind == "table" and self.names[id(table)] == name
        return is_own and not any(id(part) in self.names for part in _in_order_of_use(_parts(table)))

    def _fresh(self, wanted: str | None) -> str:
        name = wanted or next(name for name in self._spare if name not in self._authors)
        while name in self._taken:
            name += "′"
        self._taken.add(name)
        return name

    def _add_answers(self, pool: Table) -> None:
        axes, by = (*pool.form.options["over"], *pool.form.options["given"]), pool.form.options["by"]
        options = {"axes": axes}
        if fits(axes):
            said = (str(by(*labels)) for labels in product(*(axis.labels for axis in axes)))
            options["cells"] = np.fromiter(said, dtype=object)  # type: ignore[assignment]
        answers = self.answers[id(pool)] = Table(pool.node, Form("table", options={**options, "words": True}))
        wanted = getattr(by, "__name__", "")
        name = self.names[id(answers)] = self._fresh(wanted if wanted.isidentifier() else "answer")
        self.definitions.append((name, answers))

    def _index(self, axis: str) -> str:
        """The shortest start of the axis's name that nothing else is called, with any number that ends it."""
        stem, number = re.fullmatch(r"(.+?)(\d*)", axis, re.DOTALL).groups()  # type: ignore[union-attr]
        starts = [stem[:k] + number for k in range(1, len(stem))] if stem not in GREEK else []
        free = (start for start in starts if start not in self._taken and start not in self.axes and start.isalnum())
        return self._fresh(next(free, axis))
