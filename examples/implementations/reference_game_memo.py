"""Plain RSA on any reference game in memo (Python 3.12; pip install memo-lang), as a function that gricean can check:

gricean check reference-game L1 --python reference_game_memo.py:listener
"""

# memo reads these functions as a language of its own.
# ruff: noqa: F821

import jax
import jax.numpy as jnp
from memo import memo

# memo fixes its domains when it compiles, so a game is padded to this size with words and states of no weight.
Word = jnp.arange(12)
Thing = jnp.arange(12)


@jax.jit
def item(vector, i):
    return vector[i]


@jax.jit
def cell(matrix, i, j):
    return matrix[i, j]


@memo
def literal[w: Word, t: Thing](meaning: ..., prior: ...):
    hearer: knows(w)
    hearer: chooses(t in Thing, wpp=item(prior, t) * cell(meaning, w, t))
    return Pr[hearer.t == t]


@memo
def pragmatic[w: Word, t: Thing](meaning: ..., prior: ..., costs: ..., alpha):
    hearer: thinks[
        talker : given(t in Thing, wpp=item(prior, t)),
        talker : chooses(w in Word, wpp=exp(alpha * (log(literal[w, t](meaning, prior)) - item(costs, w)))),
    ]
    hearer: observes[talker.w] is w
    hearer: knows(t)
    return hearer[Pr[talker.t == t]]


def listener(lexicon, prior, costs, alpha):
    def padded(array):
        return jnp.pad(array, [(0, len(Word) - size) for size in array.shape])

    words, things = lexicon.shape
    return pragmatic(padded(lexicon), padded(prior), padded(costs), alpha)[:words, :things]
