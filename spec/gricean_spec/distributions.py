"""Distributions: from weights, from scores and by name. And pooling by a question under discussion."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from gricean_spec import graph, limits
from gricean_spec.bounds import bounds
from gricean_spec.constants import align, rational_cells
from gricean_spec.errors import BadInput, did_you_mean
from gricean_spec.intervals import Interval
from gricean_spec.names import check_argument_order
from gricean_spec.nodes import Axes, Dimension, Empty, Node, as_created, union
from gricean_spec.numerals import whole_number
from gricean_spec.tables import Axis, Form, Operand, Over, Table, as_table, dimension_of, exp, listed

_MOST_TRIALS = 20_000


def _distribution(weights: Table, over: Over, empty: Empty, kind: str, operands: tuple[Table, ...]) -> Table:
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
    form = Form(kind, operands, {"over": as_created(outcomes), "empty": empty})
    return Table(node, form, outcomes, shown)


def normalize(t: Operand, over: Over, empty: Empty = "undefined") -> Table:
    """A distribution over the axes `over`, in proportion to `t`, for each label of the other axes.

    A row without mass is undefined. With `empty="zero"` later tables read it as zeros; with "uniform" it is flat.
    """
    return _distribution(weights := as_table(t), over, empty, "normalize", (weights,))


def softmax(t: Operand, over: Over, weight: Operand = 1, empty: Empty = "undefined") -> Table:
    """normalize(weight * exp(t), over)."""
    scores, weights = as_table(t), as_table(weight)
    if graph.rational_of(weights.node) == 1:
        return _distribution(exp(scores), over, empty, "softmax", (scores,))
    return _distribution(weights * exp(scores), over, empty, "softmax", (scores, weights))


def _counts(**tables: Table) -> tuple[Axes, list[NDArray[np.int32]]]:
    """Tables of whole numbers as arrays that broadcast over the union of their axes."""
    axes = union(*(t.axes for t in tables.values()))
    limits.require(prod(map(len, axes)), limits.STORED_CELLS, "cells in one distribution", "use a smaller setting.")
    arrays = []
    for name, t in tables.items():
        values = [whole_number(cell, name) for cell in rational_cells(t.node, name).flat]
        limits.require(max(map(abs, values)), _MOST_TRIALS, f"for {name}", "use a smaller count, or normal().")
        arrays.append(align(np.array(values, dtype=np.int32), t.axes, axes))
    return axes, arrays


def _compact(axes: Axes, numbers: list[Any], codes: NDArray[Any]) -> Node:
    """A constant over only those axes along which `codes` is not broadcast."""
    kept = [axis for axis, length in zip(axes, codes.shape, strict=True) if length == len(axis)]
    return graph.constant(kept, numbers, codes.reshape([len(axis) for axis in kept]))


def _choose(axes: Axes, n: NDArray[np.int32], k: NDArray[np.int32], invert: bool = False) -> Node:
    """C(n, k) or its reciprocal, and 0 unless 0 ≤ k ≤ n."""
    numbers, starts = [0], np.zeros(max(int(n.max()), 0) + 1, dtype=np.int32)
    rows = sorted(set(n[n >= 0].tolist()))  # np.unique would import numpy.ma
    limits.require(sum(row * row for row in rows), 10**10, "bits of binomial coefficients", "use smaller counts.")
    for row in rows:
        starts[row] = len(numbers)
        numbers.append(1)
        for i in range(row):
            numbers.append(numbers[-1] * (row - i) // (i + 1))
    codes = (starts[np.maximum(n, 0)] + k) * ((k >= 0) & (k <= n))
    return _compact(axes, [x and Fraction(1, x) for x in numbers] if invert else numbers, np.asarray(codes))


def _exponents(axes: Axes, cells: NDArray[np.int32]) -> Table:
    """A negative count belongs to an impossible cell, which is 0 whatever its exponent."""
    cells = np.asarray(np.maximum(cells, 0))
    return Table(_compact(axes, list(range(int(cells.max()) + 1)), cells), Form("table"))


def _outcomes_if_whole(axis: Dimension, k: NDArray[np.int32], fewest: Any, most: Any) -> list[Dimension]:
    """The axis, if it has every possible count. Otherwise the cells do not sum to 1, and are no distribution."""
    counts = np.sort(k, axis=None)
    present = counts.searchsorted(most, "right") - counts.searchsorted(fewest)
    return [axis] if np.all(present > most - fewest) else []


def _at_least_zero(t: Table, what: str) -> Table:
    if bounds(t.node)[t.node].low.value >= 0:
        return t
    if graph.rational_of(t.node) is not None:
        raise BadInput(f"{what} is out of range")
    return Table(graph.nonnegative(t.node), t.form)


def binomial(axis: Axis, n: Operand, p: Operand) -> Table:
    """The number of successes in n trials: C(n, k) · p^k · (1 − p)^(n − k), for each label k of `axis`."""
    outcome, trials, rate = dimension_of(axis), as_table(n), as_table(p)
    axes, (k, total) = _counts(**{"the labels of a binomial": axis, "n": trials})
    success, failure = (_at_least_zero(t, "p, a probability,") for t in (rate, 1 - rate))
    ways = Table(_choose(axes, total, k), Form("table"))
    cells = ways * success ** _exponents(axes, k) * failure ** _exponents(axes, total - k)
    return Table(cells.node, Form("binomial", (axis, trials, rate)), _outcomes_if_whole(outcome, k, 0, total))


def hypergeometric(axis: Axis, population: Operand, successes: Operand, draws: Operand) -> Table:
    """The number of successes in draws without replacement: C(K, k) · C(N − K, n − k) / C(N, n), or 0 if impossible."""
    outcome = dimension_of(axis)
    given = {"population": as_table(population), "successes": as_table(successes), "draws": as_table(draws)}
    axes, (k, size, marked, drawn) = _counts(**{"the labels of a hypergeometric": axis}, **given)
    ways = graph.cellwise("multiply", _choose(axes, marked, k), _choose(axes, size - marked, drawn - k))
    node = graph.cellwise("multiply", ways, _choose(axes, size, drawn, invert=True))
    outcomes = _outcomes_if_whole(outcome, k, np.maximum(drawn - (size - marked), 0), np.minimum(marked, drawn))
    return Table(node, Form("hypergeometric", (axis, *given.values())), outcomes)


def normal(axis: Axis, mean: Operand, sd: Operand) -> Table:
    """A normal density, normalised on the labels of `axis`."""
    centre, spread = as_table(mean), as_table(sd)
    density = exp(-((axis - centre) ** 2) / (2 * _at_least_zero(spread, "sd") ** 2))
    return _distribution(density, axis, "undefined", "normal", (axis, centre, spread))


def beta(axis: Axis, a: Operand, b: Operand) -> Table:
    """A beta density, x^(a − 1) · (1 − x)^(b − 1), normalised on the labels x of `axis`."""
    labels = graph.labels_of(dimension_of(axis))
    if not bounds(labels)[labels].inside(Interval(Fraction(0), Fraction(1), True, True)):
        raise BadInput(f"a beta distribution needs labels from 0 to 1, and {axis.name} has others")
    first, second = as_table(a), as_table(b)
    density = axis ** (first - 1) * (1 - axis) ** (second - 1)
    return _distribution(density, axis, "undefined", "beta", (axis, first, second))


def _answer(said: Any) -> Hashable:
    """What `by` returned, in a form that is equal for equal answers."""
    if isinstance(said, Table):  # Each would count as an answer of its own, and nothing would be pooled.
        raise BadInput("`by` returned a table or parameter", "use the labels that it is given, and not the axes.")
    if isinstance(said, np.ndarray):
        return _answer(said.tolist())
    if isinstance(said, list | tuple):
        return tuple(map(_answer, said))
    return frozenset(said) if isinstance(said, set) else said


def pool(t: Table, over: Over, by: Callable[..., Hashable], given: Over = ()) -> Table:
    """Each cell becomes the total of the cells along `over` with the same `by(*over_labels, *given_labels)`."""
    t = as_table(t)
    pooled, questions = (
        [t.axis(axis) if isinstance(axis, str) else dimension_of(axis) for axis in listed(group)]
        for group in (over, given)
    )
    axes = [*pooled, *questions]
    if not pooled or len(union(axes)) < len(axes):
        raise BadInput("pool needs at least one axis in `over`, and no axis twice in `over` and `given`")
    if not callable(by):
        raise BadInput("`by` must be a function of the labels", "write by=lambda state: state > 0, say.")
    check_argument_order(by, [axis.name for axis in axes])
    shape = tuple(map(len, axes))
    limits.require(prod(shape), limits.CALLED_CELLS, "cells to pool", "use fewer labels.")
    # Answers are numbered afresh for each question, so that the axis of answers stays short.
    numbering: dict[tuple[Any, ...], dict[Hashable, int]] = {}
    codes = []
    for labels in product(*(axis.labels for axis in axes)):
        known = numbering.setdefault(labels[len(pooled) :], {})
        codes.append(known.setdefault(_answer(by(*labels)), len(known)))
    answer = Dimension("answer'", tuple(range(max(codes) + 1)))
    limits.require(len(codes) * len(answer), limits.STORED_CELLS, "cells times answers to pool", "use fewer labels.")
    member = graph.indicator([*axes, answer], np.reshape(codes, shape)[..., None] == np.arange(len(answer)))
    totals = graph.total(graph.cellwise("multiply", member, t.node), pooled)
    node = graph.total(graph.cellwise("multiply", member, totals), [answer])
    return Table(node, Form("pool", (t,), {"over": tuple(pooled), "given": tuple(questions), "by": by}))
