"""The workloads: their sizes, random games and parameter points. Every engine reads them from here.

Each asks for a pragmatic listener, as [point, utterance, state].
"""

from dataclasses import dataclass, field

import numpy as np

SEED = 2012


@dataclass(frozen=True)
class Workload:
    model: str
    points: int
    sizes: dict = field(default_factory=dict)


def _lexicon(points, words, states, density, depth, one_word=False):
    sizes = {"words": words, "states": states, "density": density, "depth": depth, "one_word": one_word}
    return Workload("lexicon", points, sizes)


STANDARD = {
    "grid-point": Workload("grid", 1),
    "grid-sweep": Workload("grid", 1_000_000),
    "apples3-point": Workload("apples", 1, {"n": 3}),
    "apples3-sweep": Workload("apples", 100_000, {"n": 3}),
    "apples30-sweep": Workload("apples", 1_000, {"n": 30}),
    "apples100-point": Workload("apples", 1, {"n": 100}),
    "apples100-sweep": Workload("apples", 100, {"n": 100}),
    "lexicon1000-point": _lexicon(1, 1000, 1000, 0.05, 5),
    "lexicon200-sweep": _lexicon(1_000, 200, 200, 0.05, 3, one_word=True),
    "hyperbole-sweep": Workload("hyperbole", 10_000),
}
OTHER = {
    "grid-batch": Workload("grid", 300),
    "grid-short": Workload("grid", 20_000),
    "apples3-batch": Workload("apples", 100, {"n": 3}),
    "apples6-point": Workload("apples", 1, {"n": 6}),
    "apples10-sweep": Workload("apples", 20_000, {"n": 10}),
    "apples40-point": Workload("apples", 1, {"n": 40}),
    "apples70-sweep": Workload("apples", 300, {"n": 70}),
    "lexicon12-deep": _lexicon(20_000, 12, 9, 0.3, 4),
    "lexicon60-dense": _lexicon(1_000, 60, 80, 0.5, 2),
    "lexicon400-deep": _lexicon(1, 400, 400, 0.2, 10),
    "lexicon500-thin": _lexicon(200, 500, 300, 0.01, 2, one_word=True),
    "hyperbole-long": Workload("hyperbole", 100_000),
}
ALL = STANDARD | OTHER

# For each parameter: its value at a single point, the range of a sweep, and its stream of random numbers.
_PARAMETERS = {
    "grid": {"alpha": (2.0, 0.1, 10.0, 0), "cost": (0.25, -1.0, 1.0, 1)},
    "apples": {"base_rate": (0.8, 0.2, 0.8, 2), "alpha": (1.0, 0.1, 4.0, 3)},
    "lexicon": {"alpha": (1.5, 0.5, 3.0, 5)},
    "hyperbole": {"alpha": (1.0, 0.1, 10.0, 6)},
}


def parameters(workload):
    """An array of values for each parameter."""
    return {
        name: np.random.default_rng([SEED, stream]).uniform(low, high, workload.points)
        if workload.points > 1
        else np.array([single])
        for name, (single, low, high, stream) in _PARAMETERS[workload.model].items()
    }


def game(words, states, density, **_):
    """A random lexicon [word, state] with no empty row or column, a prior and costs."""
    random = np.random.default_rng([SEED, 4, words])
    prior = random.uniform(0.1, 1.0, states)
    true = random.random((words, states)) < density
    diagonal = np.arange(max(words, states))
    true[diagonal % words, diagonal % states] = True
    return true, prior / prior.sum(), random.uniform(0.0, 1.0, words)
