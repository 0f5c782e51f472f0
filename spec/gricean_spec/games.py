"""Turns a user's lexicon, prior and costs into the axes and tables of a reference game."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gricean_spec import limits
from gricean_spec.bounds import bounds
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.nodes import Constant
from gricean_spec.spelling import Spellings
from gricean_spec.tables import Axis, Table
from gricean_spec.tabulation import as_array, table

DEFAULT_LEXICON = {
    "square": {"green_square": 1},
    "circle": {"green_circle": 1, "blue_circle": 1},
    "green": {"green_square": 1, "green_circle": 1},
    "blue": {"blue_circle": 1},
}


def read_game(lexicon: Any, prior: Any, costs: Any, silence_cost: Any = None) -> tuple[Axis, Axis, Table, Table, Table]:
    """The utterances, the states, and the tables of truth values, prior weights and costs.

    `lexicon` is {utterance: {state: truth value}}, where absent is 0; or a DataFrame or array with a row for each
    utterance. States come in the order in which the lexicon first names them. Without `costs`, the last utterance
    has `silence_cost`.
    """
    utterances, states, cells = _matrix(DEFAULT_LEXICON if lexicon is None else lexicon)
    utterance, state = Axis("utterance", utterances), Axis("state", states)
    true = _not_negative(table(cells, utterance, state), "lexicon")
    weights = table(1, state) if prior is None else read_weights(prior, state, "prior", utterance)
    if costs is None:
        costs = 0 if silence_cost is None else [0] * (len(utterance) - 1) + [silence_cost]
    return utterance, state, true, weights, table(_in_order(costs, utterance, "costs", state, absent=0), utterance)


def read_weights(weights: Any, axis: Axis, name: str, other: Axis | None = None) -> Table:
    return _not_negative(table(_in_order(weights, axis, name, other), axis), name)


def positive(t: Table) -> Table:
    """1 where a cell is above 0, and 0 elsewhere."""
    # 0 ** x is 0, 1 or ∞ as x is above, at or below 0, which lets the table language test a sign.
    return 0 ** (0**t)


def largest(weights: Table, over: Axis) -> Table:
    """1 for the largest weights along an axis, unless they are 0, and 0 for the others."""
    rival = Axis(f"rival_{over.name}", over.labels)
    beaten = positive(weights.rename(**{over.dimension.name: rival}) - weights).sum(rival)
    return positive(weights) * 0**beaten


def _not_negative(t: Table, name: str) -> Table:
    if isinstance(t.node, Constant) and bounds(t.node)[t.node].low.value < 0:
        raise BadInput(f"the {name} has a negative number", "truth values and weights are 0 or more.")
    return t


def _in_order(values: Any, axis: Axis, name: str, other: Axis | None, absent: int | None = None) -> Any:
    """The values of a mapping, in the order of the axis. Anything else is left for `table` to read."""
    if not hasattr(values, "keys"):
        return values
    spellings, found = Spellings(axis.labels), {}
    for key, value in values.items():
        if (position := spellings.find(key)) is None:
            hint = did_you_mean(key, axis.labels)
            if other is not None and None not in map(Spellings(other.labels).find, values.keys()):
                hint = "the lexicon looks transposed: it needs a row for each utterance."
            elif axis.labels == tuple(range(len(axis))):
                hint = f"the lexicon only numbers each {axis.name}: name them there too, or give the {name} as a list."
            raise BadInput(f"the {name} names {shorten(repr(key))}, which is no {axis.name} of the lexicon", hint)
        if position in found:
            raise BadInput(f"the {name} names {shorten(repr(axis.labels[position]))} twice", "give it one number.")
        found[position] = value
    if absent is None and len(found) < len(axis):
        missing = next(label for position, label in enumerate(axis.labels) if position not in found)
        raise BadInput(f"the {name} has no entry for {shorten(repr(missing))}", f"give each {axis.name} a weight.")
    return [found.get(position, absent) for position in range(len(axis))]


def _matrix(lexicon: Any) -> tuple[list[Any], list[Any], NDArray[Any]]:
    if hasattr(lexicon, "columns"):  # pandas
        return list(lexicon.index), list(lexicon.columns), lexicon.to_numpy()
    if isinstance(lexicon, np.ndarray | list) and np.ndim(lexicon) == 2:
        rows, columns = np.shape(lexicon)
        return list(range(rows)), list(range(columns)), np.asarray(lexicon)
    if not isinstance(lexicon, Mapping) or not all(isinstance(row, Mapping) for row in lexicon.values()):
        raise BadInput("the lexicon must be {utterance: {state: truth value}}", 'write {"blue": {"sky": 1}}, say.')
    keys = list(chain.from_iterable(lexicon.values()))
    column = {state: i for i, state in enumerate(dict.fromkeys(keys))}
    limits.require(len(lexicon) * len(column), limits.STORED_CELLS, "cells in the lexicon", "use a smaller game.")
    values = as_array(list(chain.from_iterable(row.values() for row in lexicon.values())))
    cells = np.zeros((len(lexicon), len(column)), dtype=values.dtype)
    row_of = np.repeat(np.arange(len(lexicon)), [len(row) for row in lexicon.values()])
    cells[row_of, np.fromiter(map(column.__getitem__, keys), dtype=np.intp, count=len(keys))] = values
    return list(lexicon), list(column), cells
