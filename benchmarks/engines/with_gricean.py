"""The workloads through `gricean.compile`, on the shipped models as they are written."""

import gricean
import gricean.api
from workloads import game, parameters


def prepare(name, workload):
    """Builds the model. The first call of the result compiles the query, and plans it."""
    query, sizes = "L1(state | utterance)", workload.sizes
    if workload.model == "grid":
        model = gricean.load("qing-franke", listener_prior="salience")
    elif workload.model == "apples":
        model = gricean.load("apples-joint", **sizes)
    elif workload.model == "hyperbole":
        model, query = gricean.load("hyperbole"), "L1(price, affect | utterance)"
    else:
        true, prior, costs = game(**sizes)
        model = gricean.load("reference-game", lexicon=true, prior=prior, costs=costs, depth=sizes["depth"])
        query = f"L{sizes['depth']}(state | utterance{'=0' * sizes['one_word']})"
    values = {key: array if workload.points > 1 else array.item() for key, array in parameters(workload).items()}
    listener = None

    def run():
        nonlocal listener
        if listener is None:
            listener = gricean.compile(model, query)
        return listener(**values)

    return run
