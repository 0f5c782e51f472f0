"""Tables without parameters, which the peers get ready-made: working them out is not in their times."""

from math import comb

import numpy as np

from workloads import game


def _log(table):
    return np.log(table, out=np.full(table.shape, -np.inf), where=table > 0)


def _log_literal(true, prior):
    weights = true * prior
    return _log(weights / weights.sum(1, keepdims=True))


def grid():
    """log L0 [word, object], which words cost, and the objects' salience. Qing and Franke (2015)."""
    true = np.array([[1.0, 0, 0], [0, 1, 1], [1, 1, 0], [0, 0, 1]])
    return _log_literal(true, 1), np.array([0.0, 0, 1, 1]), np.array([71.0, 30, 139])


def apples(n):
    """log C(n, s); truth [word, state]; likelihood [view, state]; and the log weight [word, view], −∞ if unsayable."""
    states = np.arange(n + 1)
    choose = np.array([[float(comb(total, part)) for part in range(n + 1)] for total in range(n + 1)])
    access, observed = (index[:, None] for index in np.tril_indices(n + 1))
    seen = choose[states, observed] * choose[n - states, access - observed] / choose[n, access]
    true = np.array([states == n, states > 0, states == 0, states >= 0], dtype=float)
    sayable = (1 - true) @ seen.T == 0
    return np.log(choose[n]), true, seen, _log(sayable * np.array([[1], [1], [1], [1e-7]]))


def lexicon(**sizes):
    """log L0 [word, state], the prior, its log, and the costs."""
    true, prior, costs = game(**sizes)
    return _log_literal(true, prior), prior, np.log(prior), costs


def hyperbole():
    """The utility [question, state, word] and the prior, where a state is a price and an affect. Kao et al. (2014)."""
    weight = np.array([0.4205, 0.3865, 0.0533, 0.0538, 0.0223, 0.0211, 0.0112, 0.0111, 0.0083, 0.0120])
    upset = np.array([0.3173, 0.7920, 0.8933, 0.9524, 0.9864]).repeat(2)
    price, affect = np.indices((10, 2)).reshape(2, -1)
    feeling = np.where(affect, upset[price], 1 - upset[price])
    literal = (price == np.arange(10)[:, None]) * feeling
    answers = [price, affect, 2 * price + affect, price // 2, price // 2 * 2 + affect]
    pooled = np.array([(answer[:, None] == answer) @ literal.T for answer in answers])
    return _log(pooled) - np.arange(10) % 2, weight[price] * feeling
