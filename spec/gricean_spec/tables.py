"""The table language: axes, parameters, arithmetic, and the two ways to make a distribution."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import islice
from typing import Any, TypeAlias, get_args

import numpy as np

from gricean_spec import graph, limits
from gricean_spec.constants import align, rational_cells
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.intervals import Interval
from gricean_spec.labels import as_label, label_key, position_of
from gricean_spec.nodes import Axes, Dimension, Empty, Label, Node, Operation, Variable, union
from gricean_spec.numerals import as_rational, parse_rational

Number: TypeAlias = int | float | Fraction | Decimal
Operand: TypeAlias = "Table | Number"
Over: TypeAlias = "Axis | str | Iterable[Axis | str]"

RESERVED = (
    "model",
    "query",
    "claim",
    "free",
    "where",
    "over",
    "settings",
    "probability",
    "value",
    "exact",
    "digits",
    "threads",
)

# The parameters made while a model function runs: each is a setting, even if no table uses it.
created: ContextVar[list[Variable] | None] = ContextVar("created", default=None)


@dataclass(frozen=True, eq=False)
class Form:
    """How a table was written, for showing its equation: a construct of the language and what it was given."""

    kind: str
    operands: tuple["Table", ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)


class Table:
    """One number for each combination of labels of its axes. A distribution also has `outcomes`."""

    __array_ufunc__ = None  # so that a NumPy number on the left leaves the arithmetic to the table

    def __init__(self, node: Node, form: Form, outcomes: Iterable[Dimension] = (), shown: Node | None = None) -> None:
        self.node, self.form, self.outcomes = node, form, tuple(outcomes)
        self.shown = shown or node  # what a query sees: with empty="zero", later tables read something else
        self.name: str | None = None

    @property
    def axes(self) -> Axes:
        return self.node.axes

    @property
    def conditions(self) -> Axes:
        return tuple(axis for axis in self.axes if axis not in self.outcomes)

    def axis(self, wanted: "Axis | str") -> Dimension:
        name = wanted.dimension.name if isinstance(wanted, Axis) else wanted
        names = [axis.name for axis in self.axes]
        if not isinstance(name, str) or name not in names:
            raise BadInput(f"{self.name or 'this table'} has no axis {shorten(name)}", did_you_mean(name, names))
        if isinstance(wanted, Axis):
            union(self.axes, [wanted.dimension])
        return self.axes[names.index(name)]

    def _derive(self, change: Callable[[Node], Node], form: Form, outcomes: Iterable[Dimension]) -> "Table":
        outcomes = tuple(outcomes)
        shown = change(self.shown) if outcomes and self.shown is not self.node else None
        return Table(change(self.node), form, outcomes, shown)

    def sum(self, *axes: Over) -> "Table":
        """Sum the axes out. A distribution stays one while some of its outcomes, and all its conditions, are left."""
        over = [self.axis(axis) for group in axes for axis in listed(group)]
        if not over:
            raise BadInput("sum needs the axes to sum over", "write t.sum(state), for example.")
        left = [axis for axis in self.outcomes if axis not in over] if set(over) <= set(self.outcomes) else []
        return self._derive(lambda node: graph.total(node, over), Form("sum", (self,), {"over": tuple(over)}), left)

    def at(self, /, **labels: Label) -> "Table":
        """Select one label of each named axis."""
        chosen = {self.axis(name): position_of(self.axis(name), label) for name, label in labels.items()}
        form = Form("at", (self,), {"labels": {axis.name: axis.labels[i] for axis, i in chosen.items()}})
        return self._derive(
            lambda node: reduce(lambda part, axis: graph.select(part, axis, chosen[axis]), chosen, node),
            form,
            self.outcomes if chosen.keys().isdisjoint(self.outcomes) else (),
        )

    def rename(self, /, **axes: "Axis") -> "Table":
        """Move each named axis to another with the same labels. Two axes may trade places."""
        moves = {self.axis(name): dimension_of(new) for name, new in axes.items()}
        names = [moves.get(axis, axis).name for axis in self.axes]
        for old, new in moves.items():
            if names.count(new.name) > 1:
                raise BadInput(f"the table would have two axes named {new.name}", "rename to an axis that it lacks.")
            if set(map(label_key, old.labels)) != set(map(label_key, new.labels)):
                raise BadInput(f"{old.name} and {new.name} have different labels", "rename needs the same labels.")

        def move(node: Node) -> Node:
            steps = list(moves.items())
            if len(steps) > 1:
                parked = [Dimension(f"{old.name}'", old.labels) for old in moves]
                steps = [*zip(moves, parked, strict=True), *zip(parked, moves.values(), strict=True)]
            return reduce(lambda part, step: _move(part, *step), steps, node)

        form = Form("rename", (self,), {"axes": {old.name: new.name for old, new in moves.items()}})
        return self._derive(move, form, (moves.get(axis, axis) for axis in self.outcomes))

    def __add__(self, other: Operand) -> "Table":
        return _cellwise("add", self, other)

    def __radd__(self, other: Operand) -> "Table":
        return _cellwise("add", other, self)

    def __sub__(self, other: Operand) -> "Table":
        return _cellwise("subtract", self, other)

    def __rsub__(self, other: Operand) -> "Table":
        return _cellwise("subtract", other, self)

    def __mul__(self, other: Operand) -> "Table":
        return _cellwise("multiply", self, other)

    def __rmul__(self, other: Operand) -> "Table":
        return _cellwise("multiply", other, self)

    def __truediv__(self, other: Operand) -> "Table":
        return _cellwise("divide", self, other)

    def __rtruediv__(self, other: Operand) -> "Table":
        return _cellwise("divide", other, self)

    def __pow__(self, other: Operand) -> "Table":
        return _cellwise("power", self, other)

    def __rpow__(self, other: Operand) -> "Table":
        return _cellwise("power", other, self)

    def __neg__(self) -> "Table":
        return _cellwise("negate", self)

    def __lt__(self, other: Operand) -> "Table":
        return _compare(self, "<", other)

    def __le__(self, other: Operand) -> "Table":
        return _compare(self, "<=", other)

    def __gt__(self, other: Operand) -> "Table":
        return _compare(self, ">", other)

    def __ge__(self, other: Operand) -> "Table":
        return _compare(self, ">=", other)

    def __eq__(self, other: object) -> "Table":  # type: ignore[override]
        return _compare(self, "==", other)

    def __ne__(self, other: object) -> "Table":  # type: ignore[override]
        return _compare(self, "!=", other)

    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        raise BadInput(
            "a table or parameter is neither true nor false",
            "multiply conditions in place of `and`; to branch on a setting, make it an argument of the model function.",
        )

    def __float__(self) -> float:
        raise BadInput("a table or parameter is not a float", "use exp and log from gricean, and not from math.")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name or ''}({', '.join(axis.name for axis in self.axes)})>"


class Axis(Table):
    """A named set of labels. In arithmetic, a numeric axis is the table of its labels."""

    def __init__(self, name: str, labels: Iterable[Label]) -> None:
        check_name(name, "an axis")
        if isinstance(labels, str | set | frozenset) or not isinstance(labels, Iterable):
            raise BadInput(f"the labels of {name} must be a list, in order", 'write ["a", "b"] or range(3), say.')
        given = list(islice(labels, limits.LABELS + 1))
        size = len(labels) if isinstance(labels, Sized) and not isinstance(labels, range) else len(given)
        limits.require(size, limits.LABELS, f"or more labels on {name}", "use a coarser grid or a smaller setting.")
        if not given:
            raise BadInput(f"the axis {name} has no labels", "check the settings that its labels come from.")
        self.labels = tuple(map(as_label, given))
        keys = {label_key(label): i for i, label in enumerate(self.labels)}
        if len(keys) < len(self.labels):
            twice = next(label for i, label in enumerate(self.labels) if keys[label_key(label)] != i)
            raise BadInput(f"the axis {name} has the label {twice!r} twice", "give each label once.")
        self.dimension = Dimension(name, self.labels)
        self.name, self.form, self.outcomes = name, Form("axis"), ()

    def __getattr__(self, attribute: str) -> Node:
        # Made on first use, since only a numeric axis has them.
        if attribute not in ("node", "shown"):
            raise AttributeError(f"an axis has no attribute {attribute!r}")
        self.node = self.shown = graph.labels_of(self.dimension)
        return self.node

    @property
    def axes(self) -> Axes:
        return (self.dimension,)

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.labels)


class Parameter(Table):
    """A real number that may stay symbolic. `within` is its range, such as "[0, inf)"."""

    def __init__(self, name: str, default: "Operand | str", within: str = "(-inf, inf)") -> None:
        check_name(name, "a parameter")
        variable = Variable((), (), name, _interval(within), as_table(default).node, source=graph.caller())
        super().__init__(variable, Form("parameter"))
        self.name = name
        if (parameters := created.get()) is not None:
            parameters.append(variable)


def check_name(name: object, what: str) -> None:
    if not isinstance(name, str) or not name.isidentifier():
        raise BadInput(f"{shorten(repr(name))} cannot name {what}", "use one word of letters, digits and underscores.")
    if name in RESERVED and what != "a table":
        raise BadInput(f'"{name}" cannot name {what}', f"gricean uses these names itself: {', '.join(RESERVED)}.")


def _interval(text: str) -> Interval:
    if match := re.fullmatch(r"\s*([(\[])([^,]+),([^,]+)([)\]])\s*", str(text)):
        low, high = parse_rational(match[2]), parse_rational(match[3])
        low_known = low is not None or match[2].strip() in ("-inf", "-∞")
        high_known = high is not None or match[3].strip() in ("inf", "+inf", "∞")
        if low_known and high_known and (low is None or high is None or low < high):
            return Interval(low, high, low is not None and match[1] == "[", high is not None and match[4] == "]")
    raise BadInput(f"within={text!r} is not a range", 'write rational ends, low to high: "(0, 1)" or "[0, inf)".')


def listed(over: Over) -> list["Axis | str"]:
    return [over] if isinstance(over, Table | str) else list(over)


def dimension_of(axis: object) -> Dimension:
    if not isinstance(axis, Axis):
        raise BadInput(f"an Axis is needed here, and not {shorten(repr(axis))}", 'make one with Axis("name", labels).')
    return axis.dimension


def _move(node: Node, old: Dimension, new: Dimension) -> Node:
    old_keys, new_keys = (np.array(list(map(label_key, axis.labels)), dtype=object) for axis in (old, new))
    if (old_keys == new_keys).all():
        return graph.rename(node, old, new)
    # The same labels in another order: a permutation matrix lines them up.
    parked = Dimension(f"{old.name}''", old.labels)
    permutation = graph.indicator([parked, new], old_keys[:, None] == new_keys)
    return graph.total(graph.cellwise("multiply", permutation, graph.rename(node, old, parked)), [parked])


def as_table(value: Any) -> Table:
    """A table as it is, or a number: Python's, NumPy's, SymPy's, or text in the notation such as "log(2)"."""
    if isinstance(value, Table):
        return value
    if (number := parse_rational(value) if isinstance(value, str) else as_rational(value)) is not None:
        return Table(graph.scalar(number), Form("number", options={"value": number}))
    if isinstance(value, str):
        from gricean_spec.notation import read_number  # the notation is itself built on tables

        return Table(read_number(value), Form("text", options={"text": value}))
    if isinstance(value, float) and np.isinf(value):
        return log(0) if value < 0 else -log(0)
    if type(value).__module__.startswith("sympy.") and (rule := _SYMPY.get(type(value).__name__)):
        return rule(*map(as_table, value.args))
    hint = "give it axes with table(source, *axes)." if isinstance(value, Iterable) or callable(value) else None
    raise BadInput(f"{shorten(repr(value))} is not a number or a table", hint)


def _cellwise(operation: Operation, *operands: Operand) -> Table:
    tables = tuple(map(as_table, operands))
    return Table(graph.cellwise(operation, *(part.node for part in tables)), Form(operation, tables))


RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def _compare(left: Table, relation: str, right: Any) -> Table:
    """1 where the relation holds and 0 elsewhere. Axes of words can be tested for equality."""
    by_label = relation in ("==", "!=") and isinstance(left, Axis) and isinstance(right, Axis | str)
    if isinstance(left, Axis) and isinstance(right, str) and by_label:
        label = left.labels[position_of(left.dimension, right)]
        truth = [RELATIONS[relation](other, label) for other in left.labels]
        return Table(
            graph.indicator(left.axes, truth), Form("compare", (left,), {"relation": relation, "label": label})
        )
    sides = (left, as_table(right))
    axes = union(*(side.axes for side in sides))
    limits.require(Node(axes, ()).size, limits.STORED_CELLS, "cells in one comparison", "use fewer labels.")
    cells = [
        np.array(list(map(label_key, side.axes[0].labels)), dtype=object)
        if by_label
        else rational_cells(side.node, "each side of a comparison")
        for side in sides
    ]
    # Ranks compare as the values do, and far faster than fractions.
    values = {value for side in cells for value in side.flat}
    rank = {value: i for i, value in enumerate(values if by_label else sorted(values))}
    ranks = [np.array([rank[value] for value in side.flat]) for side in cells]
    truth = RELATIONS[relation](*(align(r, side.axes, axes) for r, side in zip(ranks, sides, strict=True)))
    return Table(graph.indicator(axes, truth), Form("compare", sides, {"relation": relation}))


def exp(t: Operand) -> Table:
    """The exponential of each cell; exp(−∞) = 0."""
    return _cellwise("exp", t)


def log(t: Operand) -> Table:
    """The natural logarithm of each cell; log 0 = −∞."""
    return _cellwise("log", t)


_SYMPY: dict[str, Callable[..., Table]] = {
    "Add": lambda *terms: reduce(operator.add, terms),
    "Mul": lambda *factors: reduce(operator.mul, factors),
    "Pow": operator.pow,
    "exp": exp,
    "log": log,
    "Exp1": lambda: exp(1),
}


def distribution(weights: Table, over: Over, empty: Empty, kind: str, operands: tuple[Table, ...]) -> Table:
    if empty not in get_args(Empty):
        raise BadInput(f"empty={empty!r} is not a rule for rows without mass", did_you_mean(empty, get_args(Empty)))
    outcomes = union(weights.axis(axis) if isinstance(axis, str) else dimension_of(axis) for axis in listed(over))
    if not outcomes:
        raise BadInput(f"{kind} needs at least one axis", "write over=state, or over=(state, access).")
    # One number stands for a flat table; a table that lacks the axis is more likely a slip.
    if weights.axes and {axis.name for axis in weights.axes}.isdisjoint(axis.name for axis in outcomes):
        names = ", ".join(axis.name for axis in outcomes)
        raise BadInput(
            f"{kind} is over {names}, and its table has only the axes {', '.join(a.name for a in weights.axes)}",
            f"name an axis of the table; for a flat distribution write normalize(1, over={outcomes[0].name}).",
        )
    node = graph.normalize(weights.node, outcomes, empty)
    shown = replace(node, empty="undefined") if empty == "zero" else None
    form = Form(kind, operands, {"over": tuple(sorted(outcomes, key=lambda axis: axis.serial)), "empty": empty})
    return Table(node, form, outcomes, shown)


def normalize(t: Operand, over: Over, empty: Empty = "undefined") -> Table:
    """A distribution over the axes `over`, in proportion to `t`, for each label of the other axes.

    A row without mass is undefined. With `empty="zero"` later tables read it as zeros; with "uniform" it is flat.
    """
    return distribution(weights := as_table(t), over, empty, "normalize", (weights,))


def softmax(t: Operand, over: Over, weight: Operand = 1, empty: Empty = "undefined") -> Table:
    """normalize(weight * exp(t), over)."""
    scores, weights = as_table(t), as_table(weight)
    if graph.rational_of(weights.node) == 1:
        return distribution(exp(scores), over, empty, "softmax", (scores,))
    return distribution(weights * exp(scores), over, empty, "softmax", (scores, weights))
