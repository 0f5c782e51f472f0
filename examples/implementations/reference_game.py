"""Plain RSA on any reference game, as a function that gricean can check:

gricean check reference-game L1 --python reference_game.py:listener
"""

import numpy as np


def normalize(weights, axis):
    return weights / weights.sum(axis, keepdims=True)


def listener(lexicon, prior, costs, alpha):
    """`lexicon` and the result have a row for each utterance and a column for each state."""
    literal = normalize(lexicon * prior, axis=1)
    speaker = normalize(np.exp(alpha * (np.log(literal) - costs[:, None])), axis=0)
    return normalize(speaker * prior, axis=1)
