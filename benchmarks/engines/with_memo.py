# ruff: noqa: F821
# fmt: off
"""The workloads in memo (github.com/kach/memo), mapped over the points and compiled.

A choice is written `wpp=exp(...)`, which memo turns into a stable softmax, and every weight is a float64.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from memo import memo

import peer_tables
from peer_compiling import compiled, over_points, tuning
from with_jax import log_binomial

# memo looks its domains up when it traces a model, so `prepare` sets them for each workload.
Word = State = View = Question = np.arange(1)


@jax.jit
def cell(table, *position):
    return table[position]


@memo
def grid[heard: Word, meant: State](alpha, cost, log_literal: ..., costly: ..., salience: ...):
    listener: thinks[
        speaker: given(state in State, wpp=cell(salience, state)),
        speaker: chooses(word in Word, wpp=exp(alpha * (cell(log_literal, word, state) - cost * cell(costly, word)))),
    ]
    listener: observes[speaker.word] is heard
    listener: knows(meant)
    return listener[Pr[speaker.state == meant]]


@memo
def literal_where_true[word: Word, meant: State](prior: ..., true: ...):
    literal: knows(word)
    literal: chooses(state in State, wpp=cell(true, word, state) * cell(prior, state))
    return log(Pr[literal.state == meant] + (1 - cell(true, word, meant)))


@memo
def apples_speaker[view: View, said: Word](alpha, prior: ..., true: ..., seen: ..., log_weight: ...):
    speaker: knows(view)
    speaker: thinks[
        table: knows(view),
        table: chooses(state in State, wpp=cell(seen, view, state) * cell(prior, state)),
    ]
    speaker: chooses(
        word in Word,
        wpp=exp(alpha * E[literal_where_true[word, table.state](prior, true)] + cell(log_weight, word, view)),
    )
    return Pr[speaker.word == said]


@memo
def apples_listener[heard: Word, meant: State](alpha, prior: ..., true: ..., seen: ..., log_weight: ...):
    listener: thinks[
        speaker: given(state in State, wpp=cell(prior, state)),
        speaker: given(view in View, wpp=cell(seen, view, state)),
        speaker: chooses(word in Word, wpp=apples_speaker[view, word](...)),
    ]
    listener: observes[speaker.word] is heard
    listener: knows(meant)
    return listener[Pr[speaker.state == meant]]


@memo
def next_listener[heard: Word, meant: State](alpha, log_listener: ..., prior: ..., costs: ...):
    listener: thinks[
        speaker: given(state in State, wpp=cell(prior, state)),
        speaker: chooses(word in Word, wpp=exp(alpha * (cell(log_listener, word, state) - cell(costs, word)))),
    ]
    listener: observes[speaker.word] is heard
    listener: knows(meant)
    return listener[Pr[speaker.state == meant]]


@memo
def hyperbole[heard: Word, meant: State](alpha, utility: ..., prior: ...):
    listener: thinks[
        speaker: given(state in State, wpp=cell(prior, state)),
        speaker: given(question in Question, wpp=1),
        speaker: chooses(word in Word, wpp=exp(alpha * cell(utility, question, state, word))),
    ]
    listener: observes[speaker.word] is heard
    listener: knows(meant)
    return listener[Pr[speaker.state == meant]]


def apples(base_rate, alpha, log_choose, *tables):
    return apples_listener(alpha, jnp.exp(log_binomial(log_choose, jnp.arange(len(log_choose)), base_rate)), *tables)


def lexicon(depth, words, alpha, log_listener, prior, _log_prior, costs):
    for _ in range(depth):
        listener = next_listener(alpha, log_listener, prior, costs)
        log_listener = jnp.log(listener)
    return listener[:words]


def prepare(name, workload):
    global Word, State, View, Question
    sizes = workload.sizes
    tables = getattr(peer_tables, workload.model)(**sizes)
    if workload.model == "apples":
        (Word, State), View, one_point = map(np.arange, tables[1].shape), np.arange(len(tables[2])), apples
    elif workload.model == "hyperbole":
        (Question, State, Word), one_point = map(np.arange, tables[0].shape), hyperbole
    elif workload.model == "lexicon":
        Word, State = map(np.arange, tables[0].shape)
        one_point = partial(lexicon, sizes["depth"], 1 if sizes["one_word"] else None)
    else:
        (Word, State), one_point = map(np.arange, tables[0].shape), grid
    return compiled(over_points(one_point), workload, *tuning("memo", name))
