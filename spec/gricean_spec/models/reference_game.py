"""Plain RSA on any reference game, to any depth.

Frank and Goodman (2012), with a prior, costs and recursion. The settings after `depth` are conventions on which
implementations differ. A word that is true of nothing, or a state with no true word, has an undefined row and leaves
the other rows alone.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Literal

from gricean_spec import BadInput, Model, Parameter, Table, Variant, exp, log, normalize, softmax
from gricean_spec.games import largest, positive, read_game, read_weights

VARIANTS = [
    Variant("FlatLiteralListener", {"literal_prior": False}, "the literal listener ignores the prior"),
    Variant("PriorSkippedInTheMiddle", {"middle_prior": False}, "the prior is skipped between L0 and the top level"),
    Variant("CostOutsideAlpha", {"cost_inside_alpha": False}, "cost is applied outside alpha"),
    Variant("CostAdded", {"cost_added": True}, "cost is added to the utility, and not subtracted"),
    Variant(
        "ProbabilityAsUtility", {"utility": "truthful"}, "the utility of a true word is a probability, not its log"
    ),
    Variant("FalseWordsSaid", {"utility": "probability"}, "the utility is a probability, so false words are said too"),
    Variant("CostFromProbability", {"utility": "linear"}, "cost is taken from the probability, and not from its log"),
    Variant("DefaultCostOnLastWord", {"silence_cost": 5}, "the last word has a cost when no costs are given"),
    *(
        Variant("SoftMeanings", {"softness": delta}, "meanings are soft: false is a little over 0, and true under 1")
        for delta in (0.001, 0.1, 0.05, 0.01, 1e-4, 1e-5, 1e-6)
    ),
    Variant("LiteralSpeakerFirst", {"literal_speaker": True}, "the first listener inverts a literal speaker"),
    Variant("DepthOffByOne", {"level_shift": -1}, "depth is off by one: it is one level too shallow"),
    Variant("DepthOffByOne", {"level_shift": 1}, "depth is off by one: it is one level too deep"),
    Variant("BestResponse", {"best_response": True}, "the speaker says only the best words, whatever alpha is"),
]

# The values of alpha that `check` tries, simplest first.
ALPHAS: list[float | Fraction]
ALPHAS = [1, 2, 3, Fraction(1, 2), Fraction(1, 10), Fraction(3, 2), 5, Fraction(1, 4), 0.7, 2.4, 3.7, 10, 1.1]


def model(
    lexicon: Mapping[Any, Mapping[Any, Any]] | None = None,
    prior: Mapping[Any, Any] | None = None,
    costs: Mapping[Any, Any] | None = None,
    depth: int = 1,
    literal_prior: bool = True,
    middle_prior: bool = True,
    cost_inside_alpha: bool = True,
    cost_added: bool = False,
    utility: Literal["log", "truthful", "probability", "linear"] = "log",
    best_response: bool = False,
    literal_speaker: bool = False,
    level_shift: Literal[0, -1, 1] = 0,
    silence_cost: float | None = None,
    softness: float | None = None,
    grain: Mapping[Any, Any] | None = None,
) -> Model:
    if not 0 <= depth <= 1000:
        raise BadInput(f"depth must be from 0 to 1000, and is {depth}")
    # With the default conventions, L[0] ∝ P · true, S[k] ∝ exp(alpha · (log L[k - 1] - cost)) and L[k] ∝ P · S[k].
    utterance, state, true, P, cost = read_game(lexicon, prior, costs, silence_cost)
    alpha = Parameter("alpha", default=1, within="(0, inf)")
    if softness is not None:
        true = softness + (1 - 2 * softness) * true
    if cost_added:
        cost = -cost

    def speaker(L: Table) -> Table:
        if utility == "linear":
            weight = positive(L**alpha - cost) * (L**alpha - cost)
            return normalize(largest(weight, utterance) if best_response else weight, over=utterance, empty="zero")
        U = log(L) if utility == "log" else L
        sayable = positive(L) if utility == "truthful" else 1
        if best_response:
            return normalize(largest(sayable * exp(U - cost), utterance), over=utterance, empty="zero")
        score = alpha * (U - cost) if cost_inside_alpha else alpha * U - cost
        return softmax(score, over=utterance, weight=sayable, empty="zero")

    S = [normalize(true, over=utterance, empty="zero")]
    heard = S[0] if literal_speaker else true
    if grain is not None:  # how many finer states each state stands for
        heard = read_weights(grain, state, "grain") * heard
    L = [normalize(P * heard if literal_prior else heard, over=state, empty="zero")]
    top = depth + level_shift
    for k in range(1, top + 1):
        S.append(speaker(L[-1]))
        L.append(normalize(P * S[k] if middle_prior or k == top else S[k], over=state, empty="zero"))

    tables = {"L0": L[level_shift]} if level_shift >= 0 else {}
    for k in range(1, depth + 1):
        tables |= {f"S{k}": S[k + level_shift], f"L{k}": L[k + level_shift]}
    # Each level multiplies the scores by alpha, and plain code should not underflow unless `check` is asked to try.
    alphas = [x for x in ALPHAS if x ** min(depth, 20) <= 10]
    return Model(tables=tables, generators={"alpha": alphas}, variants=VARIANTS)
