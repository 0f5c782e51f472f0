"""Makes mistakes in a model's equations. A rule gives what a node becomes, or None where it does not apply."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from math import comb
from typing import Literal

import numpy as np

from gricean.checking.mistakes.anatomy import (
    Listener,
    Roles,
    Speaker,
    Uncertain,
    factorings,
    lift,
    parts,
    reasons,
    speaks,
    summed,
)
from gricean_spec import Axis, Table, exp, graph, log
from gricean_spec.games import largest, positive
from gricean_spec.labels import is_numeric
from gricean_spec.nodes import Axes, Constant, Dimension, Empty, Node, Normalize

Change = Node | Table | None
Rule = Callable[[Roles, Node], Change]
Level = Literal["literal", "pragmatic", "every"]
Listed = Literal["costs", "prior", "both"]

_MOST_RECYCLED = 10_000  # cells of the table that says which number meets which cell

# Where a change is made


def speakers(change: Callable[[Speaker], Change]) -> Rule:
    def rule(roles: Roles, node: Node) -> Change:
        speaker = Speaker.of(node)
        return change(speaker) if speaker and set(speaker.node.over) <= set(roles.words) else None

    return rule


def costs(score: Callable[[Speaker, Table], Table]) -> Rule:
    return speakers(lambda speaker: speaker.cost and speaker.choosing(exp(score(speaker, lift(speaker.cost)))))


def uncertain(change: Callable[[Uncertain], Change]) -> Rule:
    return lambda _, node: change(found) if (found := Uncertain.of(node)) else None


def averagers(change: Callable[[Uncertain], Change]) -> Rule:
    """In the speakers that average weights over their beliefs."""
    return lambda _, node: change(found) if (found := Uncertain.behind(node)) else None


def listeners(level: Level, change: Callable[[Listener], Change]) -> Rule:
    def rule(roles: Roles, node: Node) -> Change:
        listener = Listener.of(node, roles.words)
        if listener and level in ("every", "pragmatic" if listener.is_pragmatic else "literal"):
            return change(listener)
        return None

    return rule


def priors(level: Level, change: Callable[[Table], Table | None]) -> Rule:
    return listeners(
        level, lambda listener: None if listener.prior is None else listener.weighing(change(listener.prior))
    )


def logs(change: Callable[[Table], Table]) -> Rule:
    """In the place of the log of a listener."""
    return lambda _, node: change(lift(inner[0])) if (inner := parts(node, "log")) and reasons(inner[0]) else None


def lists(which: Listed, change: Callable[[Constant], Node]) -> Rule:
    """In numbers that are listed by name along one axis: costs if it is that of the words, and else a prior."""

    def rule(roles: Roles, node: Node) -> Change:
        if not isinstance(node, Constant) or len(node.axes) != 1 or is_numeric(node.axes[0]):
            return None
        is_even = len(set(node.numbers[node.codes])) == 1 and node.numbers[node.codes[0]] in (0, 1)
        return (
            change(node)
            if not is_even and which in ("both", "costs" if node.axes == roles.words else "prior")
            else None
        )

    return rule


def either(*rules: Rule) -> Rule:
    return lambda roles, node: next((new for rule in rules if (new := rule(roles, node)) is not None), None)


# Listeners


def fine_grain(listener: Listener) -> Change:
    axis = listener.node.over[0]
    n = len(axis) - 1
    if len(listener.node.over) > 1 or axis.labels != tuple(range(n + 1)):
        return None
    return listener.weighing(lift(graph.constant([axis], [comb(n, k) for k in range(n + 1)], np.arange(n + 1))))


def not_normalised(with_prior: bool, listener: Listener) -> Change:
    # The last term is 0. It keeps a distribution behind the speaker, by which the next level is recognised.
    return (lift(listener.node.operands[0]) if with_prior else listener.evidence) + 0 * lift(listener.node)


def prior_for_nothing(listener: Listener) -> Change:
    """With false as a huge negative score, a word that is true of nothing is true of everything."""
    nothing = 0 ** summed(listener.evidence, listener.node.over)
    return replace(listener, rest=((listener.evidence + nothing).node,)).weighing(listener.prior)


def latent_prior_ignored(roles: Roles, node: Node) -> Change:
    for weight, speaker in factorings(node):
        if roles.is_latent(weight) and Speaker.of(speaker) and not speaks(weight):
            return speaker
    if (listener := Listener.of(node, roles.words)) and listener.is_pragmatic:
        kept = tuple(factor for factor in listener.rest if not roles.is_latent(factor))
        return replace(listener, rest=kept).weighing(listener.prior) if kept != listener.rest else None
    return None


# Speakers


def weights_added(speaker: Speaker) -> Change:
    def terms(node: Node) -> list[Node]:
        return [term for part in parts(node, "add") for term in terms(part)] or [node]

    def unweighted(term: Node) -> Node:
        """An added weight is the same for every word, so it cancels."""
        for weight, utility in factorings(term):
            if not reasons(weight) and set(weight.axes).isdisjoint(speaker.node.over):
                return utility
        return term

    weighted = terms(speaker.gain)
    plain = list(map(unweighted, weighted))
    return speaker.scoring(lift(graph.add_all(plain))) if plain != weighted else None


def cost_from_probability(with_alpha: bool, clipped: bool, speaker: Speaker) -> Change:
    if not speaker.cost or not (listener := parts(speaker.gain, "log")):
        return None
    power = lift(speaker.alpha) if with_alpha and speaker.alpha else 1
    weight = lift(listener[0]) ** power - lift(speaker.cost)
    return replace(speaker.choosing(positive(weight) * weight if clipped else weight), empty="undefined")


def underflow(least: int, shifted: bool, empty: Empty, speaker: Speaker) -> Change:
    """Weights below 2 ** -least are 0. If the largest score was subtracted first, they are the probabilities."""
    odds = lift(speaker.node) if shifted else exp(speaker.score())
    flushed = positive(odds - Fraction(1, 2**least)) * odds
    return (
        replace(speaker.node, operands=(flushed.node,)) if shifted else replace(speaker.choosing(flushed), empty=empty)
    )


def best_response(speaker: Speaker) -> Change:
    if len(speaker.node.over) > 1:
        return None
    words = Axis(speaker.node.over[0].name, speaker.node.over[0].labels)
    return graph.normalize(largest(exp(speaker.score()), words).node, speaker.node.over, speaker.node.empty)


def false_word_undefined(speaker: Speaker) -> Change:
    if not parts(speaker.gain, "log"):
        return None
    return speaker.scoring(lift(speaker.gain) + lift(graph.defined_only(speaker.gain)))


# Uncertain speakers


def zero_times_log_zero(unsure: Uncertain) -> Change:
    spoiled = lift(graph.defined_only(log(unsure.belief + unsure.listener).node))
    return unsure.speaker.scoring(lift(unsure.speaker.gain) + summed(spoiled, unsure.states))


def zero_times_log_zero_hidden(unsure: Uncertain) -> Change:
    """The rows that were NaN have been replaced with zeros."""
    speaker = unsure.speaker
    spoiled = summed(0 ** (unsure.belief + unsure.listener), (*unsure.states, *speaker.node.over))
    return replace(speaker.choosing(0**spoiled * exp(speaker.score())), empty="zero")


def averaged_speakers(unsure: Uncertain) -> Change:
    return unsure.mean(lift(replace(unsure.speaker.scoring(log(unsure.listener)), empty="zero")))


def averaged_weights(unsure: Uncertain) -> Change:
    return unsure.speaker.choosing(unsure.mean(exp(unsure.speaker.score(log(unsure.listener)))))


def averaged_utilities(empty: Empty, unsure: Uncertain) -> Change:
    return replace(unsure.speaker.scoring(unsure.mean(log(unsure.listener))), empty=empty)


def coarse_grain(unsure: Uncertain) -> Change:
    flat = graph.normalize(positive(unsure.listener).node, unsure.states)
    return averaged_weights(replace(unsure, listener=lift(flat)))


def null_word_unsaid(unsure: Uncertain) -> Change:
    is_ever_false = positive(summed(0**unsure.listener, unsure.states))
    return replace(unsure.speaker.choosing(is_ever_false * exp(unsure.speaker.score())), empty="zero")


def null_word_added(weight: Fraction, unsure: Uncertain) -> Change:
    """It is true of every state, leaves a flat listener flat, and is missing from the table."""
    speaker, states = unsure.speaker, summed(lift(graph.scalar(1)), unsure.states)
    odds = lift(speaker.node.operands[0])
    return odds / (summed(odds, speaker.node.over) + weight * exp(speaker.score(-log(states), cost_sign=0)))


# R's recycling, by which `matrix * vector` runs down the columns even if the vector has a number for each column


def _recycled(vector: Node, node: Node) -> Table | None:
    """What each cell of `node` meets, as a matrix whose columns are the labels of `vector`."""
    rows = [axis for axis in node.axes if axis not in vector.axes]
    if len(vector.axes) != 1 or len(rows) != 1 or node.size * vector.size > _MOST_RECYCLED:
        return None
    (down,), (across,) = rows, vector.axes
    source = Dimension(f"recycled {across.name}", across.labels)
    row, column, position = np.indices((len(down), len(across), len(source)))
    meets = graph.indicator([down, across, source], (row + column * len(down)) % len(source) == position)
    return summed(lift(meets) * lift(graph.rename(vector, across, source)), (source,))


def recycled_prior(listener: Listener) -> Change:
    prior = None if listener.prior is None else _recycled(listener.prior.node, listener.node)
    return None if prior is None else listener.weighing(prior)


def recycled_costs(speaker: Speaker) -> Change:
    cost = None if speaker.cost is None else _recycled(speaker.cost, speaker.node)
    return None if cost is None else replace(speaker, cost=cost.node).scoring(lift(speaker.gain))


def recycled_speaker_totals(speaker: Speaker) -> Change:
    odds = lift(speaker.node.operands[0])
    totals = _recycled(summed(odds, speaker.node.over).node, speaker.node)
    return None if totals is None else odds / totals + 0 * lift(speaker.node)  # as in `not_normalised`


# Any table


def other_axis(node: Normalize) -> Change:
    others: Axes = tuple(axis for axis in node.axes if axis not in node.over)
    return graph.normalize(node.operands[0], others, node.empty) if others else None


def empty_rows(empty: Empty, _: Roles, node: Node) -> Change:
    return replace(node, empty=empty) if isinstance(node, Normalize) and node.empty != empty else None


def zero_times_undefined(_: Roles, node: Node) -> Change:
    """In floats, not even a factor of 0 stops NaN."""
    for __, factor in factorings(node):
        if isinstance(factor, Normalize):
            return lift(node) + lift(graph.defined_only(factor))
    return None


def plain_division(_: Roles, node: Node) -> Change:
    """Normalises as plain code does, with no objection to a negative weight."""
    return lift(node.operands[0]) / summed(lift(node.operands[0]), node.over) if isinstance(node, Normalize) else None


def permuted(way: str, node: Constant) -> Node:
    order = np.argsort(list(map(str, node.axes[0].labels)))
    ways = {"sorted": order, "unsorted": np.argsort(order), "reversed": np.arange(len(order))[::-1]}
    return replace(node, codes=node.codes[ways[way]])


def rounded(places: int, node: Constant) -> Node:
    numbers = [round(node.rational(code), places) for code in range(len(node.numbers))]
    return replace(node, numbers=np.array(numbers, dtype=object))


def added(tiny: Fraction, listener: Table) -> Table:
    return log(listener + tiny)


def floored(tiny: Fraction, listener: Table) -> Table:
    return log(listener + positive(tiny - listener) * (tiny - listener))
