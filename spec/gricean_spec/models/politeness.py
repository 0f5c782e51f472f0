"""Polite speech: a speaker who rates a performance weighs being informative, being kind, and appearing to be both.

Yoon, Tessler, Goodman and Frank (2020), as in Scontras, Tessler and Franke, *Probabilistic language understanding*,
chapter 9, last model. The state is 0 to 3 hearts, and is also its value to the listener. `phi` is the first speaker's
weight on being informative.
"""

from gricean_spec import Axis, Finding, Model, Parameter, log, normalize, softmax, table


def model() -> Model:
    state, phi = Axis("state", range(4)), Axis("phi", [k / 20 for k in range(20)])
    goal, utterance = Axis("goal", ["inform", "kind", "both"]), Axis("utterance", list(TRUTH))
    alpha = Parameter("alpha", default=4, within="(0, inf)")
    alpha2 = Parameter("alpha2", default=4, within="(0, inf)")
    cost_not = Parameter("cost_not", default=0.35, within="[0, inf)")

    true = table(TRUTH, utterance, state)
    negated = table(lambda u: u.startswith("not "), utterance)
    phi_shown = table({"inform": 0.5, "kind": 0.35, "both": 0.35}, goal)
    w_inf = table({"inform": 0.35, "kind": 0.25, "both": 0.35}, goal)
    w_soc = table({"inform": 0.05, "kind": 0.30, "both": 0.10}, goal)
    w_pres = table({"inform": 0.60, "kind": 0.45, "both": 0.55}, goal)

    cost = cost_not * negated
    L0 = normalize(true, over=state)
    V0 = (state * L0).sum(state)
    S1 = softmax(alpha * (phi * log(L0) + (1 - phi) * V0 - cost), over=utterance)
    L1 = normalize(S1, over=(state, phi))
    L1_state, L1_phi = L1.sum(phi), L1.sum(state)
    V1 = (state * L1_state).sum(state)
    shown = ((phi == phi_shown) * L1_phi).sum(phi)
    S2 = softmax(alpha2 * (w_inf * log(L1_state) + w_soc * V1 + w_pres * log(shown) - cost), over=utterance)
    return Model(
        tables={"L0": L0, "S1": S1, "L1": L1, "L1_state": L1_state, "L1_phi": L1_phi, "S2": S2}, findings=FINDINGS
    )


# Findings


def indirect(state: int, goal: str) -> str:
    return f'S2(utterance in {{"not terrible", "not bad", "not good", "not amazing"}} | state={state}, goal={goal})'


BOTH_GOALS = f"{indirect(0, 'both')} > {indirect(0, 'inform')}"
BAD_NEWS = f"{indirect(0, 'both')} > {indirect(3, 'both')}"
LESS_BLUNT = "S2(utterance=terrible | state=0, goal=kind) < S2(utterance=terrible | state=0, goal=inform)"

FINDINGS = [
    Finding(
        "two_goals_bring_indirect_speech",
        BOTH_GOALS,
        where="1 <= alpha2 <= 10",
        says="Of the worst performance, a speaker who wants to be kind as well as informative uses more negation.",
    ),
    Finding(
        "two_goals_bring_indirect_speech_at_low_alpha",
        BOTH_GOALS,
        settings={"alpha": 0.4},
        holds=False,
        says="The order reverses if the first speaker is barely rational.",
    ),
    Finding(
        "indirect_speech_is_for_bad_news",
        BAD_NEWS,
        where="1 <= alpha2 <= 10",
        says="That speaker uses more negation of the worst performance than of the best.",
    ),
    Finding(
        "kind_speaker_is_less_blunt",
        LESS_BLUNT,
        free=["alpha2"],
        says='A kind speaker calls the worst performance "terrible" less often than an informative one.',
    ),
]


# Data

TRUTH = {  # for 0, 1, 2 and 3 hearts
    "terrible": [0.9999, 0.3142, 0.0708, 0.0198],
    "bad": [0.9999, 0.8777, 0.1759, 0.005],
    "good": [0.0145, 0.1126, 0.9893, 0.9999],
    "amazing": [0.0004, 0.0002, 0.1048, 0.9788],
    "not terrible": [0.2749, 0.5285, 0.728, 0.9203],
    "not bad": [0.0967, 0.365, 0.7597, 0.9174],
    "not good": [0.9909, 0.736, 0.2552, 0.2228],
    "not amazing": [0.9652, 0.9857, 0.7873, 0.0018],
}
