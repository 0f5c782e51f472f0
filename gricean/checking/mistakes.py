"""Known mistakes and rival conventions. Each is a variant of a model in the table language, which the oracle evaluates.

A model may declare its own as settings. The others are rewrites that fit the equations of any model.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from math import comb
from typing import Any

import numpy as np

from gricean.checking.anatomy import Listener, Speaker, lift, parts, reasons, rewritten, speaks, summed
from gricean.checking.candidates import Case
from gricean.checking.comparison import Floats
from gricean_oracle import exact_doubles
from gricean_spec import GriceanError, Instance, Table, exp, graph, log
from gricean_spec.games import largest, positive
from gricean_spec.nodes import Axes, Constant, Empty, Node, Normalize, Substitution, walk
from gricean_spec.tables import Axis

Change = Node | Table | None
Rule = Callable[[Node, Axes], Change]  # from a node and the axes that speakers choose from


@dataclass(frozen=True, eq=False)
class Kind:
    """One version of a named kind. Only those that `pair` are tried two at a time."""

    name: str
    says: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    rule: Rule | None = None
    pairs: bool = True


def _speakers(change: Callable[[Speaker], Change]) -> Rule:
    def rule(node: Node, words: Axes) -> Change:
        return change(speaker) if (speaker := Speaker.of(node)) and set(speaker.node.over) <= set(words) else None

    return rule


def _costly(change: Callable[[Speaker], Table]) -> Rule:
    return _speakers(lambda s: s.choosing(exp(change(s))) if s.cost else None)


def _uncertain(change: Callable[[Speaker, Table, Table, Axes], Change]) -> Rule:
    return _speakers(lambda s: change(s, *found) if (found := s.expectation()) else None)


def _listeners(pragmatic: bool | None, change: Callable[[Listener], Change]) -> Rule:
    def rule(node: Node, words: Axes) -> Change:
        listener = Listener.of(node, words)
        return change(listener) if listener and pragmatic in (None, listener.is_pragmatic) else None

    return rule


def _priors(pragmatic: bool | None, change: Callable[[Table], Table | None]) -> Rule:
    return _listeners(pragmatic, lambda heard: heard.weighing(change(lift(heard.prior))) if heard.prior else None)


def _logs(change: Callable[[Table], Table]) -> Rule:
    return lambda node, _: change(lift(inner[0])) if (inner := parts(node, "log")) and reasons(inner[0]) else None


def _fine_grain(heard: Listener) -> Change:
    axis, n = heard.node.over[0], len(heard.node.over[0]) - 1
    if len(heard.node.over) > 1 or axis.labels != tuple(range(n + 1)):
        return None
    return heard.weighing(lift(graph.constant([axis], [comb(n, k) for k in range(n + 1)], np.arange(n + 1))))


def _latent_prior(node: Node, words: Axes) -> Change:
    """Drops the weights of a goal, a lexicon or a question from a product with a speaker."""
    factors = parts(node, "multiply")
    for weight, speaker in (factors, factors[::-1]) if factors else ():
        if len(weight.axes) == 1 and weight.axes[0].name != "state" and Speaker.of(speaker) and not speaks(weight):
            return speaker
    return None


def _weights_added(s: Speaker) -> Change:
    def add(node: Node) -> Change:
        factors = parts(node, "multiply")
        plain = [factor for factor in factors if not reasons(factor) and not set(factor.axes) & set(s.node.over)]
        # Only in this speaker's own utility, whose terms are logs and means over the words.
        is_own = len(plain) == 1 and not any(isinstance(factor, Normalize) for factor in factors)
        return lift(factors[0]) + lift(factors[1]) if is_own and set(s.node.over) <= set(node.axes) else None

    terms, own = [s.gain], []
    while terms:
        term = terms.pop()
        terms += parts(term, "add")
        own += [] if parts(term, "add") else [add(term) if add(term) is not None else term]
    nodes = [term.node if isinstance(term, Table) else term for term in own if term is not None]
    return s.choosing(exp(s.score(lift(graph.add_all(nodes))))) if len(nodes) > 1 else None


def _other_axis(node: Normalize) -> Change:
    others = [axis for axis in node.axes if axis not in node.over]
    return graph.normalize(node.operands[0], others, node.empty) if others else None


def _lists(change: Callable[[Constant], Node | None], of_words: bool | None) -> Rule:
    """Changes the numbers that are listed along one axis: costs if it is that of the words, and else a prior."""

    def rule(node: Node, words: Axes) -> Change:
        is_list = isinstance(node, Constant) and len(node.axes) == 1 and not isinstance(node.axes[0].labels[0], int)
        return (
            change(node)
            if is_list and isinstance(node, Constant) and of_words in (None, node.axes[0] in words)
            else None
        )

    return rule


def _permuted(way: str, node: Constant) -> Node:
    order = np.argsort(list(map(str, node.axes[0].labels)))
    ways = {"sorted": order, "unsorted": np.argsort(order), "reversed": np.arange(len(order))[::-1]}
    return replace(node, codes=node.codes[ways[way]])


def _rounded(places: int, node: Constant) -> Node:
    numbers = [round(node.rational(code), places) for code in range(len(node.numbers))]
    return replace(node, numbers=np.array(numbers, dtype=object))


def _empty_rows(empty: Empty, node: Node, words: Axes, speakers: bool | None = None) -> Change:
    fits = isinstance(node, Normalize) and speakers in (None, set(node.over) <= set(words))
    return replace(node, empty=empty) if fits and isinstance(node, Normalize) and node.empty != empty else None


def _prior_for_nothing(heard: Listener) -> Change:
    """With false as a huge negative score, a word that is true of nothing is true of everything."""
    nothing = 0 ** summed(heard.rest, heard.node.over)
    return replace(heard, rest=heard.rest + nothing).weighing(lift(heard.prior) if heard.prior else None)


def _underflow(least: int, shifted: bool, empty: Empty, s: Speaker) -> Change:
    odds = lift(s.node) if shifted else exp(s.score())
    flushed = positive(odds - Fraction(1, 2**least)) * odds
    return flushed if shifted else replace(s.choosing(flushed), empty=empty)


def _best(s: Speaker) -> Change:
    if len(s.node.over) > 1:
        return None
    words = Axis(s.node.over[0].name, s.node.over[0].labels)
    return graph.normalize(largest(exp(s.score()), words).node, s.node.over, s.node.empty)


def _rewrites() -> Iterator[Kind]:
    def kind(name: str, says: str, rule: Rule, pairs: bool = True) -> Kind:
        return Kind(name, says, {}, rule, pairs)

    yield kind("FlatLiteralListener", "the literal listener ignores the prior", _priors(False, lambda _: None))
    yield kind("PriorMissing", "the prior is missing from the pragmatic listener", _priors(True, lambda _: None))
    yield kind("NoPrior", "the prior is ignored by every listener", _priors(None, lambda _: None))
    yield kind("PriorCountedTwice", "the pragmatic listener counts the prior twice", _priors(True, lambda p: p * p))
    yield kind(
        "CostOutsideAlpha",
        "cost is applied outside alpha",
        _costly(lambda s: s.score(cost_sign=0) - lift(s.cost or s.gain)),
    )
    yield kind(
        "CostAdded", "cost is added to the utility, and not subtracted", _costly(lambda s: s.score(cost_sign=-1))
    )
    yield kind("CostDropped", "cost is dropped, and has no effect", _costly(lambda s: s.score(cost_sign=0)))
    yield kind(
        "LiteralNotNormalised",
        "the literal listener is not normalised",
        _listeners(False, lambda x: x.node.operands[0]),
    )
    yield kind("FalseWordsSaid", "the utility is a probability, so false words are said too", _logs(lambda p: p))
    yield kind(
        "ProbabilityAsUtility",
        "the utility of a true word is a probability, not its log",
        _logs(lambda p: p + log(positive(p))),
    )
    for digits in (10, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 20, 30, 100, 300):
        tiny = Fraction(1, 10**digits)
        says = f"smoothing lets false words be said: log L becomes log(L + 1e-{digits})"
        yield kind("Smoothing", says, _logs(partial(lambda e, p: log(p + e), tiny)), digits == 10)
        says = f"smoothing lets false words be said: log L becomes log max(L, 1e-{digits})"
        yield kind("Smoothing", says, _logs(partial(lambda e, p: log(p + positive(e - p) * (e - p)), tiny)), False)
    yield kind(
        "ZeroTimesLogZero",
        "0 · log 0 is NaN in the speaker's expectation, wherever a state is ruled out",
        _uncertain(
            lambda s, b, p, over: s.choosing(
                exp(s.score(lift(s.gain) + summed(lift(graph.defined_only(log(b + p).node)), over)))
            )
        ),
    )
    says = "a row with nothing to normalise"
    yield kind(
        "NothingToNormalise", f"{says} gives NaN, which spreads to other rows", partial(_empty_rows, "undefined")
    )
    yield kind("NothingToNormalise", f"{says} is taken to be uniform", partial(_empty_rows, "uniform"), False)
    yield kind("NothingToNormalise", f"{says} gets the prior", _listeners(False, _prior_for_nothing), False)
    for least, width in ((1075, "double"), (150, "single")):
        says = f"exp underflows in {width} precision: subtract the largest score first, and stay in logs"
        versions: list[tuple[bool, Empty]] = [(False, "undefined"), (False, "zero"), (True, "zero")]
        yield from (
            kind("Underflow", says, _speakers(partial(_underflow, least, *version)), False) for version in versions
        )
    yield kind(
        "AveragedSpeakers",
        "the uncertain speaker averages the speakers of each state, and not their utilities",
        _uncertain(
            lambda s, b, p, over: summed(b * lift(replace(s.choosing(exp(s.score(log(p)))), empty="zero")), over)
        ),
    )
    yield kind(
        "AveragedWeights",
        "the uncertain speaker averages weights, L0 ** alpha, and not log probabilities",
        _uncertain(lambda s, b, p, over: s.choosing(summed(b * exp(s.score(log(p))), over))),
    )
    yield kind("LatentPriorIgnored", "the prior over lexicons, goals or questions is ignored", _latent_prior)
    says = "weights are added to utilities, and not multiplied"
    yield kind("WeightsAdded", f"{says}, so they have no effect", _speakers(_weights_added))
    yield kind(
        "AlphaIgnored",
        "alpha has no effect: it is dropped, or added to the utility",
        _speakers(lambda s: s.choosing(exp(replace(s, alpha=None).score())) if s.alpha else None),
    )
    yield kind("WrongAxis", "the speaker is normalised over the wrong axis", _speakers(lambda s: _other_axis(s.node)))
    for pragmatic, which in ((True, "pragmatic"), (False, "literal")):
        says = f"the {which} listener is normalised over the wrong axis"
        yield kind("WrongAxis", says, _listeners(pragmatic, lambda heard: _other_axis(heard.node)), False)
    for of_words, what in ((True, "costs are"), (False, "the prior is"), (None, "costs and the prior are")):
        for way in ("sorted", "unsorted", "reversed"):
            says = f"{what} matched by position, and not by label, in {way.removeprefix('un')} order"
            yield kind(
                "MatchedByPosition",
                says,
                _lists(partial(_permuted, way), of_words),
                way == "sorted" and of_words is True,
            )
        for places in (4, 2, 3, 6):
            says = f"{what} rounded to {places} decimals on the way in"
            yield kind(
                "InputsRounded", says, _lists(partial(_rounded, places), of_words), places == 4 and of_words is None
            )
    yield kind(
        "GrainOfStates",
        "the literal listener is flat over fine states (which ones), not counts",
        _listeners(False, _fine_grain),
    )
    yield kind("BestResponse", "the speaker says only the best words, whatever alpha is", _speakers(_best))
    says = "when no word is safe, the speaker"
    yield kind("NoSafeWord", f"{says} picks any word", _uncertain(lambda s, *_: replace(s.node, empty="uniform")))
    yield kind(
        "NoSafeWord",
        f"{says} is silent: the word that is always true is never said",
        _uncertain(
            lambda s, _, p, over: replace(s.choosing(positive(summed(0**p, over)) * exp(s.score())), empty="zero")
        ),
    )


def kinds(model: Instance, varied: Collection[str] = ()) -> list[Kind]:
    """The model's own variants, its other choices of structure, and the rewrites that it has no setting for."""
    found: list[Kind] = []
    for variant in model.equations.model.variants:
        is_first = not any(
            k.name == variant.name and any(isinstance(x, float) for x in k.settings.values()) for k in found
        )
        found.append(Kind(variant.name, variant.says or variant.name, variant.settings, pairs=is_first))
    declared = [dict(kind.settings) for kind in found]
    for name, argument in model.family.arguments.items():
        for value in argument.choices or (False, True) * (argument.kind == "boolean"):
            if {name: value} not in declared:
                text = f"{name}={str(value).lower() if isinstance(value, bool) else value}"
                found.append(Kind(text, f"it computes the model with {text}", {name: value}))
    names = {kind.name for kind in found}
    now = model.settings
    found = [
        k for k in found if not k.settings.keys() & set(varied) and any(now.get(n) != x for n, x in k.settings.items())
    ]
    return found + [kind for kind in _rewrites() if kind.name not in names]


def computed(case: Case, chosen: Sequence[Kind]) -> Floats | None:
    """What the model gives with these mistakes in it. None if one of them does not fit, or the result has no meaning."""
    try:
        model = case.model.with_settings(**{name: x for kind in chosen for name, x in kind.settings.items()})
        # Rewrites look for alpha, so it is put in after them.
        values = {name: node for name, node in model.scope().written.items() if name in model.numbers()}
        query = model.query(case.query.text, free=list(values))
        node, words = query.node, _words(model)
        for kind in chosen:
            if kind.rule and node is (node := rewritten(node, partial(_apply, kind.rule, words))):
                return None
        return (
            exact_doubles(replace(query, node=Substitution(values)(node), free=()))
            if query.axes == case.query.axes
            else None
        )
    except GriceanError:
        return None


def _apply(rule: Rule, words: Axes, node: Node) -> Change:
    return rule(node, words)


def _words(model: Instance) -> Axes:
    """The axes that the first speaker chooses from."""
    nodes = walk(*(t.node for t in model.tables.values()))
    return next((node.over for node in nodes if isinstance(node, Normalize) and speaks(node)), ())
