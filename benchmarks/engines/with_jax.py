"""The workloads by hand in JAX: the equations as they read, in log space, with contractions as matrix products.

Small models have the points as their last axis, along which XLA vectorises. Large ones are mapped over the points.
"""

from functools import partial

import jax.numpy as jnp
from jax.nn import log_softmax, softmax

from peer_compiling import compiled, over_points, tuning


def posterior(weights):
    """From [word, state, point] to [point, word, state]."""
    return jnp.moveaxis(weights * jnp.reciprocal(weights.sum(1, keepdims=True)), 2, 0)


def grid(values, tables):
    (alpha, cost), (log_literal, costly, salience) = values, tables
    utility = log_literal[:, :, None] - cost * costly[:, None, None]
    return posterior(softmax(alpha * utility, 0) * salience[:, None])


def log_binomial(log_choose, red, base_rate):
    return log_choose + red * jnp.log(base_rate) + (len(red) - 1 - red) * jnp.log1p(-base_rate)


def few_apples(values, tables):
    (base_rate, alpha), (log_choose, true, seen, log_weight) = values, tables
    log_prior = log_binomial(log_choose[:, None], jnp.arange(len(log_choose))[:, None], base_rate)
    prior = jnp.exp(log_prior)
    log_literal = (log_prior - jnp.log(true @ prior)[:, None, :]) * true[:, :, None]
    expected = jnp.einsum("vs,wsp->wvp", seen, log_literal * prior) / (seen @ prior)
    speaker = softmax(alpha * expected + log_weight[:, :, None], 0)
    return posterior(jnp.einsum("vs,wvp->wsp", seen, speaker) * prior)


def many_apples(base_rate, alpha, log_choose, true, seen, log_weight):
    log_prior = log_binomial(log_choose, jnp.arange(len(log_choose)), base_rate)
    prior = jnp.exp(log_prior)
    log_literal = (log_prior - jnp.log(true @ prior)[:, None]) * true
    expected = (log_literal * prior) @ seen.T / (seen @ prior)
    weights = (softmax(alpha * expected + log_weight, 0) @ seen) * prior
    return weights / weights.sum(1, keepdims=True)


def lexicon(depth, words, alpha, log_listener, _prior, log_prior, costs):
    for _ in range(depth):
        log_weights = log_prior + log_softmax(alpha * (log_listener - costs[:, None]), 0)
        log_listener = log_softmax(log_weights, 1)
    return softmax(log_weights[:words], 1)


def hyperbole(values, tables):
    (alpha,), (utility, prior) = values, tables
    speaker = softmax(alpha * utility.transpose(0, 2, 1)[..., None], 1)
    return posterior(speaker.sum(0) * prior[:, None])


def prepare(name, workload):
    sizes = workload.sizes
    if workload.model == "apples":
        batch = few_apples if sizes["n"] <= 10 else over_points(many_apples)
    elif workload.model == "lexicon":
        batch = over_points(partial(lexicon, sizes["depth"], 1 if sizes["one_word"] else None))
    else:
        batch = {"grid": grid, "hyperbole": hyperbole}[workload.model]
    return compiled(batch, workload, *tuning("jax", name))
