"""Turns a user's lexicon, prior and costs into the axes and tables of a reference game."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gricean_spec import limits
from gricean_spec.bounds import bounds
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.labels import find_label
from gricean_spec.nodes import Constant
from gricean_spec.tables import Axis, Table
from gricean_spec.tabulation import as_array, table

DEFAULT_LEXICON = {
    "square": {"green_square": 1},
    "circle": {"green_circle": 1, "blue_circle": 1},
    "green": {"green_square": 1, "green_circle": 1},
    "blue": {"blue_circle": 1},
}


def read_game(lexicon: Any, prior: Any, costs: Any) -> tuple[Axis, Axis, Table, Table, Table]:
    """The utterances, the states, and the tables of truth values, prior weights and costs.

    `lexicon` is {utterance: {state: truth value}}, where absent is 0; or a DataFrame or array with a row for each
    utterance. States come in the order in which the lexicon first names them.
    """
    utterances, states, cells = _matrix(DEFAULT_LEXICON if lexicon is None else lexicon)
    utterance, state = Axis("utterance", utterances), Axis("state", states)
    true = table(cells, utterance, state)
    weights = table(1 if prior is None else _known(prior, state, "prior"), state)
    if isinstance(costs, Mapping):
        given = {find_label(utterance.dimension, key): cost for key, cost in _known(costs, utterance, "costs").items()}
        costs = [given.get(position, 0) for position in range(len(utterance))]
    for name, t in (("lexicon", true), ("prior", weights)):
        if isinstance(t.node, Constant) and bounds(t.node)[t.node].low.value < 0:
            raise BadInput(f"the {name} has a negative number", "truth values and weights are 0 or more.")
    return utterance, state, true, weights, table(0 if costs is None else costs, utterance)


def _known(values: Any, axis: Axis, name: str) -> Any:
    labels = set(axis.labels)
    for key in values.keys() if hasattr(values, "keys") else ():
        if key not in labels and find_label(axis.dimension, key) is None:
            message = f"the {name} names {shorten(repr(key))}, which is no {axis.name} of the lexicon"
            raise BadInput(message, did_you_mean(key, axis.labels))
    return values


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
