"""Four speakers and four listeners in a reference game with three objects.

Qing and Franke (2015), "Variations on a Bayesian theme: comparing Bayesian models of referential reasoning".
The colour words cost `cost`. With `truthful`, an action-oriented speaker says only true words; Eq. 9 does not ask that.
"""

from fractions import Fraction
from typing import Literal

from gricean_spec import Axis, Finding, Model, Parameter, log, normalize, softmax, table
from gricean_spec.models._qing_franke_studies import STUDIES


def model(
    speaker_goal: Literal["belief", "action"] = "belief",
    speaker_belief: Literal["uniform", "salience"] = "uniform",
    listener_prior: Literal["uniform", "salience"] = "uniform",
    listener_goal: Literal["belief", "action"] = "belief",
    truthful: bool = False,
) -> Model:
    state = Axis("state", ["green_square", "green_circle", "blue_circle"])
    utterance = Axis("utterance", ["square", "circle", "green", "blue"])
    alpha = Parameter("alpha", default=1, within="(0, inf)")
    cost = Parameter("cost", default=Fraction(1, 2), within="(-inf, inf)")
    listener_alpha = Parameter("listener_alpha", default=1, within="(0, inf)")

    true = table(lambda u, s: u in s.split("_"), utterance, state)
    colour = table(lambda u: u in ("green", "blue"), utterance)
    priors = {"uniform": [1, 1, 1], "salience": [71, 30, 139]}
    y, v = table(priors[speaker_belief], state), table(priors[listener_prior], state)

    L0 = normalize(y * true, over=state)  # Eq. 1
    if speaker_goal == "belief":
        S1 = softmax(alpha * (log(L0) - cost * colour), over=utterance)  # Eq. 10
    else:
        S1 = softmax(alpha * (L0 - cost * colour), over=utterance, weight=true if truthful else 1)  # Eq. 9
    rho = normalize(v * S1, over=state)  # Eq. 15
    L1 = rho if listener_goal == "belief" else softmax(listener_alpha * rho, over=state)  # Eq. 14
    return Model(tables={"L0": L0, "S1": S1, "L1": L1}, findings=FINDINGS, studies=STUDIES)


# Findings

ALL = ["alpha", "cost"]
SHAPE = "S1(utterance=square | state=green_square) > S1(utterance=green | state=green_square)"
COLOR = "S1(utterance=blue | state=blue_circle) > S1(utterance=circle | state=blue_circle)"
CHEAP = "S1(utterance=circle | state=green_circle) > S1(utterance=green | state=green_circle)"
BASELINE = {"speaker_goal": "belief", "speaker_belief": "uniform", "listener_goal": "belief"}


def preferences(prefix: str, goal: str, belief: str, shape: str, color: str, cheap: str) -> list[Finding]:
    """A speaker's three preferences, each with the costs at which it holds."""
    settings = {"speaker_goal": goal, "speaker_belief": belief}
    each = {"truthful": [False, True]} if goal == "action" else {}
    who = f"The {goal}-oriented speaker with a {belief} L0"
    return [
        Finding(
            prefix + name,
            f"{claim} iff {costs}",
            free=ALL,
            settings=settings,
            each=each,
            says=f"{who} {does} just when {costs}.",
        )
        for name, claim, costs, does in [
            ("speaker_prefers_unique_shape", SHAPE, shape, 'prefers "square" for the green square'),
            ("speaker_prefers_unique_color", COLOR, color, 'prefers "blue" for the blue circle'),
            ("cost_breaks_symmetry", CHEAP, cheap, 'prefers "circle" for the green circle'),
        ]
    ]


def reversal(word: str, rival: str, exactly: str, always: str, ends: dict[float, tuple[float, float]]) -> list[Finding]:
    """The green circle wins after `word` under the uniform prior, and `rival` under salience, up to some alpha."""
    uniform, salience = (
        " > ".join(f"L1[listener_prior={prior}](state={state} | utterance={word})" for state in order)
        for prior, order in [("uniform", ["green_circle", rival]), ("salience", [rival, "green_circle"])]
    )
    name, thing = f"salience_reversal_{word}", rival.replace("_", " ")
    return [
        Finding(
            f"{word}_means_green_circle",
            uniform,
            free=ALL,
            settings=BASELINE,
            says=f'With a uniform prior, "{word}" goes to the green circle, which has no word of its own.',
        ),
        Finding(
            name,
            f"{uniform} and {salience} iff {exactly}",
            free=ALL,
            settings=BASELINE,
            says=f'Salience turns "{word}" from the green circle to the {thing} just when this inequality holds.',
        ),
        Finding(
            f"{name}_at_any_cost",
            f"{uniform} and {salience}",
            free=ALL,
            where=f"alpha <= {always}",
            settings=BASELINE,
            says=f"The reversal holds at every cost while alpha is at most {always}, and so at alpha = 1.",
        ),
        *(
            Finding(
                f"{name}_ends_at_cost_{round(100 * cost):03}",
                f"(alpha <= {low} implies {salience}) and ({salience} implies alpha < {high})",
                free=["alpha"],
                settings={**BASELINE, "cost": cost},
                says=f"At a cost of {cost}, the reversal ends at an alpha between {low} and {high}.",
            )
            for cost, (low, high) in ends.items()
        ),
    ]


FINDINGS = [
    *preferences("", "belief", "uniform", "cost > -log(2)", "cost < log(2)", "cost > 0"),
    *preferences("aU_", "action", "uniform", "cost > -1/2", "cost < 1/2", "cost > 0"),
    *preferences("bS_", "belief", "salience", "cost > log(71/101)", "cost < log(169/139)", "cost > log(169/101)"),
    *preferences("aS_", "action", "salience", "cost > -30/101", "cost < 30/169", "cost > 2040/17069"),
    Finding(
        "no_cost_symmetry",
        CHEAP.replace(">", "=="),
        free=["alpha"],
        settings={**BASELINE, "cost": 0},
        says="Without a cost, the two words for the green circle tie exactly.",
    ),
    Finding(
        "aU_ties_at_cost_one_half",
        COLOR.replace(">", "=="),
        free=["alpha"],
        settings={**BASELINE, "speaker_goal": "action", "cost": 0.5},
        each={"truthful": [False, True]},
        says="At a cost of 1/2, the action-oriented speaker's two words for the blue circle tie exactly.",
    ),
    *reversal(
        "circle",
        "blue_circle",
        exactly="139 * (1 + exp(-alpha * cost)) > 30 * (1 + exp(-alpha * cost) * 2**alpha)",
        always="log(139/30) / log(2)",
        ends={0: (3.0473, 3.0474), 0.15: (3.4197, 3.4198), 0.5: (6.8864, 6.8865)},
    ),
    *reversal(
        "green",
        "green_square",
        exactly="71 + 41 * exp(-alpha * cost) > 30 * 2**alpha",
        always="log(71/30) / log(2)",
        ends={0: (1.9004, 1.9005), 0.15: (1.7716, 1.7717), 0.5: (1.5788, 1.5789)},
    ),
    Finding(
        "salience_reversal_green_at_fitted_settings",
        "L1(state=green_square | utterance=green) > L1(state=green_circle | utterance=green)",
        settings={**BASELINE, "listener_prior": "salience", "alpha": 2.9863, "cost": 0.1304},
        holds=False,
        says='The reversal for "green" is gone at the alpha and cost that fit the speaker data.',
    ),
]
