"""The table language: axes, parameters and arithmetic."""

import operator
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from contextvars import ContextVar
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from gricean_spec import graph, limits
from gricean_spec.comparing import RELATIONS, compare_cells, compare_labels
from gricean_spec.constants import rational_cells
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.intervals import parse_interval
from gricean_spec.labels import as_label, drifted, label_key, position_of
from gricean_spec.names import check_name
from gricean_spec.nodes import Axes, Dimension, Label, Node, Operation, Variable, union
from gricean_spec.numerals import as_rational, parse_rational

Number: TypeAlias = int | float | Fraction | Decimal
Operand: TypeAlias = "Table | Number"
Over: TypeAlias = "Axis | str | Iterable[Axis | str]"

WHAT_TABLES_DO = (
    "tables have + - * / **, comparisons, exp, log, abs, .sum(axis), .at(axis=label) and .rename(axis=other); "
    "for any other function of the labels, write table(lambda …)."
)
_CHOOSING = "join conditions with & | ~, and choose with condition * a + (1 - condition) * b."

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

    def sum(self, *axes: Over, over: Over = ()) -> "Table":
        """Sum the axes out. A distribution stays one while some of its outcomes, and all its conditions, are left."""
        summed = tuple(self.axis(axis) for group in (*axes, over) for axis in listed(group))
        if not summed:
            raise BadInput("sum needs the axes to sum over", "write t.sum(state), for example.")
        left = [axis for axis in self.outcomes if axis not in summed] if set(summed) <= set(self.outcomes) else []
        return self._derive(lambda node: graph.total(node, summed), Form("sum", (self,), {"over": summed}), left)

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
            return reduce(lambda part, step: graph.move(part, *step), steps, node)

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

    def __abs__(self) -> "Table":
        return Table(graph.absolute(self.node), Form("abs", (self,)))

    def __and__(self, other: Operand) -> "Table":
        return _truth(self) * _truth(other)

    def __or__(self, other: Operand) -> "Table":
        other = as_table(other)
        return Table((1 - ~self * ~other).node, Form("or", (self, other)))

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> "Table":
        return 1 - _truth(self)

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

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Operand, **options: Any) -> "Table":
        """`np.exp(t)`, and arithmetic with a NumPy number on the left."""
        if method != "__call__" or options or ufunc not in _NUMPY:
            raise BadInput(f"np.{ufunc.__name__} cannot be used here on a table or parameter", WHAT_TABLES_DO)
        return _NUMPY[ufunc](*map(as_table, operands))

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        """NumPy takes a table for one object, so np.mean(t) would be t, and np.dot(a, b) a * b without a sum."""
        if any(isinstance(t, Table) and t.axes for t in (*arguments, *options.values())):
            hint = _CHOOSING if function is np.where else WHAT_TABLES_DO
            raise BadInput(f"np.{function.__name__} cannot be used on a table", hint)
        # A parameter is one number, as in np.where(mask, cost, 0).
        return np.empty(0).__array_function__(function, (np.ndarray,), arguments, options)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if self.axes:  # or np.array(t).sum() would be t
            hint = "write axis.labels for labels, t.sum(axis) for a total, and sum or math.prod for a list of tables."
            raise BadInput("a table or axis is not an array", hint)
        cell = np.empty((), dtype=object)
        cell.flat[0] = self
        return cell

    def __bool__(self) -> bool:
        raise BadInput(
            "a table or parameter is neither true nor false",
            f"{_CHOOSING} To branch on a setting, make it an argument of the model function.",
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
        if drift := drifted(self.labels):
            label = min(drift, key=abs)
            message = f"the axis {name} has the label {label!r}, which is not {drift[label]!r} to your own functions"
            warnings.warn(f"{message}: write np.round(grid, 10).", stacklevel=2)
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
        if (default := as_table(default)).axes:
            raise BadInput(f"the default of {name} is a table", "a parameter is one number; multiply a table by it.")
        variable = Variable((), (), name, parse_interval(within), default.node, source=graph.caller())
        super().__init__(variable, Form("parameter"))
        self.name = name
        if (parameters := created.get()) is not None:
            parameters.append(variable)


def listed(over: Over) -> list["Axis | str"]:
    return list(over) if isinstance(over, Iterable) and not isinstance(over, Table | str) else [over]


def dimension_of(axis: object) -> Dimension:
    if not isinstance(axis, Axis):
        raise BadInput(f"an Axis is needed here, and not {shorten(repr(axis))}", 'make one with Axis("name", labels).')
    return axis.dimension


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


def _compare(left: Table, relation: str, right: Any) -> Table:
    """1 where the relation holds and 0 elsewhere. Axes of words can be tested for equality."""
    by_label = relation in ("==", "!=") and isinstance(left, Axis)
    if by_label and isinstance(right, str):
        (axis,) = left.axes
        label = axis.labels[position_of(axis, right)]
        truth = [RELATIONS[relation](other, label) for other in axis.labels]
        return Table(graph.indicator([axis], truth), Form("compare", (left,), {"relation": relation, "label": label}))
    right = as_table(right)
    if by_label and isinstance(right, Axis):
        node = compare_labels(left.axes[0], relation, right.dimension)
    else:
        node = compare_cells(left.node, relation, right.node)
    return Table(node, Form("compare", (left, right), {"relation": relation}))


def _truth(value: Operand) -> Table:
    t = as_table(value)
    if not set(rational_cells(t.node, "each side of &, | or ~").flat) <= {0, 1}:
        raise BadInput("&, | and ~ need tables of 0 and 1", "bracket each comparison: (state > 0) & (state < 3).")
    return t


def exp(t: Operand) -> Table:
    """The exponential of each cell; exp(−∞) = 0."""
    return _cellwise("exp", t)


def log(t: Operand) -> Table:
    """The natural logarithm of each cell; log 0 = −∞."""
    return _cellwise("log", t)


_NUMPY: dict[np.ufunc, Callable[..., Table]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.power: operator.pow,
    np.negative: operator.neg,
    np.absolute: operator.abs,
    np.exp: exp,
    np.log: log,
    np.sqrt: lambda t: t ** Fraction(1, 2),
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
    np.greater_equal: operator.ge,
    np.greater: operator.gt,
}

_SYMPY: dict[str, Callable[..., Table]] = {
    "Add": lambda *terms: reduce(operator.add, terms),
    "Mul": lambda *factors: reduce(operator.mul, factors),
    "Pow": operator.pow,
    "exp": exp,
    "log": log,
    "Exp1": lambda: exp(1),
}
