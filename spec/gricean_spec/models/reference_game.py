"""Plain RSA on any reference game, to any depth.

Frank and Goodman (2012), "Predicting pragmatic reasoning in language games", with a prior, costs and recursion.
"""

from collections.abc import Mapping
from typing import Any

from gricean_spec import BadInput, Model, Parameter, log, normalize, softmax
from gricean_spec.games import read_game


def model(
    lexicon: Mapping[Any, Mapping[Any, Any]] | None = None,
    prior: Mapping[Any, Any] | None = None,
    costs: Mapping[Any, Any] | None = None,
    depth: int = 1,
) -> Model:
    if not 0 <= depth <= 1000:
        raise BadInput(f"depth must be from 0 to 1000, and is {depth}")
    utterance, state, true, P, cost = read_game(lexicon, prior, costs)
    alpha = Parameter("alpha", default=1, within="(0, inf)")

    tables = {"L0": normalize(P * true, over=state)}
    for k in range(1, depth + 1):
        tables[f"S{k}"] = softmax(alpha * (log(tables[f"L{k - 1}"]) - cost), over=utterance)
        tables[f"L{k}"] = normalize(P * tables[f"S{k}"], over=state)
    return Model(tables=tables)
