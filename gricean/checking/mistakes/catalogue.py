"""Known mistakes and rival conventions. Each is a variant of a model in the table language, for the oracle to evaluate.

A model may declare its own as settings. The others are rewrites that fit the equations of any model.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

from gricean.checking.mistakes import rewrites
from gricean.checking.mistakes.anatomy import speaks
from gricean.checking.mistakes.rewrites import (
    Listed,
    Rule,
    averagers,
    costs,
    either,
    listeners,
    logs,
    priors,
    speakers,
    uncertain,
)
from gricean_spec import Instance, exp, log
from gricean_spec.games import positive
from gricean_spec.nodes import Empty


@dataclass(frozen=True, eq=False)
class Kind:
    """One version of a named kind. Only the usual versions, which have `pairs`, are tried two at a time.

    It gives way to the kinds in `narrower`, which say the same more precisely wherever they fit too. Floats cannot
    be predicted in the cells that change when the rules `blurred` replace `rules`, nor in those that `cancel`.
    """

    name: str
    says: str
    rules: Sequence[Rule] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    pairs: bool = True
    narrower: Collection[str] = ()
    blurred: Sequence[Rule] = ()
    cancel: bool = False


TRANSPOSED = Kind("Transposed", "the table is transposed")
ZERO_TIMES_LOG_ZERO = "ZeroTimesLogZero"

_LISTED: dict[Listed, str] = {"both": "costs and the prior are", "costs": "costs are", "prior": "the prior is"}


def _of_listeners() -> Iterator[Kind]:
    yield Kind("FlatLiteralListener", "the literal listener ignores the prior", [priors("literal", lambda _: None)])
    yield Kind(
        "PriorMissing", "the prior is missing from the pragmatic listener", [priors("pragmatic", lambda _: None)]
    )
    halves = ("FlatLiteralListener", "PriorMissing", "PriorSkippedInTheMiddle")
    yield Kind("NoPrior", "the prior is ignored by every listener", [priors("every", lambda _: None)], narrower=halves)
    says = "the pragmatic listener counts the prior twice"
    yield Kind("PriorCountedTwice", says, [priors("pragmatic", lambda prior: prior * prior)])
    says = "the literal listener is not normalised"
    yield Kind("LiteralNotNormalised", says, [listeners("literal", partial(rewrites.not_normalised, False))])
    yield Kind(
        "LiteralNotNormalised", says, [listeners("literal", partial(rewrites.not_normalised, True))], pairs=False
    )
    says = "the prior over lexicons, goals or questions is ignored"
    yield Kind("LatentPriorIgnored", says, [rewrites.latent_prior_ignored])
    says = "the literal listener is flat over fine states (which ones), and not over counts"
    yield Kind("GrainOfStates", says, [listeners("literal", rewrites.fine_grain)])
    says = "the literal listener is flat over counts, and not over fine states (which ones)"
    yield Kind("GrainOfStates", says, [averagers(rewrites.coarse_grain)])


def _of_speakers() -> Iterator[Kind]:
    says = "cost is applied outside alpha"
    yield Kind("CostOutsideAlpha", says, [costs(lambda speaker, cost: speaker.score(cost_sign=0) - cost)])
    says = "cost is added to the utility, and not subtracted"
    yield Kind("CostAdded", says, [costs(lambda speaker, _: speaker.score(cost_sign=-1))])
    yield Kind(
        "CostDropped", "cost is dropped, and has no effect", [costs(lambda speaker, _: speaker.score(cost_sign=0))]
    )
    says = "cost is taken from the probability, and not from its log"
    for with_alpha, clipped in ((True, False), (False, False), (True, True), (False, True)):
        rules = [speakers(partial(rewrites.cost_from_probability, with_alpha, clipped)), rewrites.plain_division]
        text = says + ", and alpha has no effect" * (not with_alpha)
        yield Kind("CostFromProbability", text, rules, pairs=False, cancel=True)
    says = "the utility of a true word is a probability, not its log"
    yield Kind("ProbabilityAsUtility", says, [logs(lambda listener: listener + log(positive(listener)))])
    says = "the utility is a probability, so false words are said too"
    yield Kind("FalseWordsSaid", says, [logs(lambda listener: listener)])
    says = "weights are added to utilities, and not multiplied, so they have no effect"
    yield Kind("WeightsAdded", says, [speakers(rewrites.weights_added)])
    rule = speakers(lambda speaker: rewrites.weights_added(speaker) if speaks(speaker.gain) else None)
    yield Kind("WeightsAdded", f"above the first speaker, {says}", [rule], pairs=False)
    rule = either(
        speakers(lambda speaker: speaker.alpha and speaker.choosing(exp(replace(speaker, alpha=None).score()))),
        averagers(lambda unsure: unsure.speaker.choosing(unsure.mean(unsure.listener))),
    )
    yield Kind("AlphaIgnored", "alpha has no effect: it is dropped, or added to the utility", [rule])
    says = "the speaker says only the best words, whatever alpha is"
    yield Kind("BestResponse", says, [speakers(rewrites.best_response)])


def _of_uncertain_speakers() -> Iterator[Kind]:
    says = "0 · log 0 is NaN in the speaker's expectation, wherever a state is ruled out"
    yield Kind(ZERO_TIMES_LOG_ZERO, says, [uncertain(rewrites.zero_times_log_zero)])
    rules = [uncertain(rewrites.zero_times_log_zero_hidden)]
    yield Kind(ZERO_TIMES_LOG_ZERO, f"{says}, and is then read as 0", rules, pairs=False)
    says = "0 · log 0 is NaN in the utility of a false word"
    rules = [speakers(rewrites.false_word_undefined), partial(rewrites.empty_rows, "undefined")]
    yield Kind(ZERO_TIMES_LOG_ZERO, says, rules, pairs=False)
    says = "the uncertain speaker averages the speakers of each state"
    yield Kind("AveragedSpeakers", says, [either(*(at(rewrites.averaged_speakers) for at in (uncertain, averagers)))])
    says = "the uncertain speaker averages weights, L0 ** alpha, and not log probabilities"
    yield Kind("AveragedWeights", says, [uncertain(rewrites.averaged_weights)])
    says = "the uncertain speaker averages log probabilities, and not weights, L0 ** alpha"
    empties: list[Empty] = ["zero", "undefined", "uniform"]
    for empty in empties:
        yield Kind("AveragedUtilities", says, [averagers(partial(rewrites.averaged_utilities, empty))])
    says = "when no word is safe, the speaker"
    rule = uncertain(lambda unsure: replace(unsure.speaker.node, empty="uniform"))
    yield Kind("NoSafeWord", f"{says} picks any word", [rule])
    rule = uncertain(rewrites.null_word_unsaid)
    yield Kind("NoSafeWord", f"{says} is silent: the word that is always true is never said", [rule])
    for weight in ("1", "1e-7"):
        rule = uncertain(partial(rewrites.null_word_added, Fraction(weight)))
        yield Kind("NoSafeWord", f"{says} has a null word, of weight {weight}", [rule], pairs=False)


def _of_bookkeeping() -> Iterator[Kind]:
    says = "is normalised over the wrong axis"
    yield Kind("WrongAxis", f"the speaker {says}", [speakers(lambda speaker: rewrites.other_axis(speaker.node))])
    for level in ("pragmatic", "literal"):
        rule = listeners(level, lambda listener: rewrites.other_axis(listener.node))
        yield Kind("WrongAxis", f"the {level} listener {says}", [rule], pairs=False, narrower=["LiteralNotNormalised"])
    for which, what in reversed(_LISTED.items()):
        for way in ("sorted", "unsorted", "reversed"):
            says = f"{what} matched by position, and not by label, in {way.removeprefix('un')} order"
            rule = rewrites.lists(which, partial(rewrites.permuted, way))
            yield Kind("MatchedByPosition", says, [rule], pairs=(way, which) == ("sorted", "costs"))


def _of_recycling() -> Iterator[Kind]:
    def kind(what: str, *rules: Rule) -> Kind:
        return Kind("Recycled", f"R recycles {what} down the columns of the matrix: use sweep", rules, pairs=False)

    prior, totals = listeners("every", rewrites.recycled_prior), speakers(rewrites.recycled_speaker_totals)
    yield kind("the prior", prior)
    for level in ("literal", "pragmatic"):
        yield kind(f"the {level} listener's prior", listeners(level, rewrites.recycled_prior))
    yield kind("the speaker's totals", totals)
    yield kind("the prior and the speaker's totals", prior, totals)
    yield kind("the costs", speakers(rewrites.recycled_costs))


def _of_numbers() -> Iterator[Kind]:
    for digits in (10, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 20, 30, 100, 300):
        tiny, says = Fraction(1, 10**digits), "smoothing lets false words be said: log L becomes"
        yield Kind(
            "Smoothing", f"{says} log(L + 1e-{digits})", [logs(partial(rewrites.added, tiny))], pairs=digits == 10
        )
        yield Kind("Smoothing", f"{says} log max(L, 1e-{digits})", [logs(partial(rewrites.floored, tiny))], pairs=False)
    for which, what in reversed(_LISTED.items()):
        for places in (4, 2, 3, 6):
            rule = rewrites.lists(which, partial(rewrites.rounded, places))
            says = f"{what} rounded to {places} decimals on the way in"
            yield Kind("InputsRounded", says, [rule], pairs=(places, which) == (4, "both"))
    # Just above the smallest float, few digits are left.
    for least, safe, width in ((1075, 900, "double"), (150, 100, "single")):
        versions: list[tuple[bool, Empty]] = [(False, "undefined"), (False, "zero"), (True, "zero")]
        for shifted, empty in versions:
            says = f"exp underflows in {width} precision: subtract the largest score first, and stay in logs"
            rule, blurred = (speakers(partial(rewrites.underflow, bits, shifted, empty)) for bits in (least, safe))
            yield Kind("Underflow", says, [rule], pairs=empty == "undefined" or shifted, blurred=[blurred])
    says = "a row with nothing to normalise"
    spreading = partial(rewrites.empty_rows, "undefined")
    for rule in (spreading, either(spreading, rewrites.zero_times_undefined)):
        yield Kind("NothingToNormalise", f"{says} gives NaN, which spreads to other rows", [rule])
    rule = partial(rewrites.empty_rows, "uniform")
    yield Kind("NothingToNormalise", f"{says} is taken to be uniform", [rule], pairs=False, narrower=["NoSafeWord"])
    rule = listeners("literal", rewrites.prior_for_nothing)
    yield Kind("NothingToNormalise", f"{says} gets the prior", [rule], pairs=False)


# Pairs are made in this order: a rule that finds a speaker goes before one that changes the speaker's shape.
_REWRITES = [
    *_of_listeners(),
    *_of_uncertain_speakers(),
    *_of_speakers(),
    *_of_bookkeeping(),
    *_of_recycling(),
    *_of_numbers(),
]


def _of_settings(model: Instance) -> Iterator[Kind]:
    """The model's own variants, then its other choices of structure."""
    variants, tuned = model.equations.model.variants, set[str]()
    for variant in variants:
        yield Kind(variant.name, variant.says or variant.name, (), variant.settings, pairs=variant.name not in tuned)
        if any(isinstance(value, float) for value in variant.settings.values()):
            tuned.add(variant.name)  # The first value of a constant is the usual one.
    for name, argument in model.family.arguments.items():
        for value in argument.choices or (False, True) * (argument.kind == "boolean"):
            if all(variant.settings != {name: value} for variant in variants):
                text = f"{name}={str(value).lower() if isinstance(value, bool) else value}"
                yield Kind(text, f"it computes the model with {text}", (), {name: value})


def kinds(model: Instance, varied: Collection[str] = ()) -> list[Kind]:
    """What may be made of the model by changing settings that do not vary, or else by rewriting it."""
    own, now = list(_of_settings(model)), model.settings
    names = {kind.name for kind in own}
    changing = [
        kind
        for kind in own
        if kind.settings.keys().isdisjoint(varied) and any(now.get(name) != x for name, x in kind.settings.items())
    ]
    return changing + [kind for kind in _REWRITES if kind.name not in names or kind.cancel]
