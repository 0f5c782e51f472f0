"""Verbal irony: a remark on the weather may be about the weather, how the speaker feels, or how strongly.

Kao and Goodman (2015), as in the three-state example of Scontras, Tessler and Franke, *Probabilistic language
understanding*, chapter 3. That program fixes alpha at 1.
"""

from gricean_spec import Axis, Finding, Model, Parameter, log, normalize, pool, softmax, table


def model() -> Model:
    state = Axis("state", ["terrible", "ok", "amazing"])
    valence, arousal = Axis("valence", ["negative", "positive"]), Axis("arousal", ["low", "high"])
    goal = Axis("goal", ["state", "valence", "arousal"])
    utterance = Axis("utterance", state.labels)
    alpha = Parameter("alpha", default=1, within="(0, inf)")
    G = table([Parameter(f"weight_{g}", default=1, within="[0, inf)") for g in goal], goal)

    weight = table({"terrible": 1, "ok": 50, "amazing": 50}, state)
    P_valence = table({"terrible": [0.99, 0.01], "ok": [0.5, 0.5], "amazing": [0.01, 0.99]}, state, valence)
    P_arousal = table({"terrible": [0.1, 0.9], "ok": [0.9, 0.1], "amazing": [0.1, 0.9]}, state, arousal)
    world = (state, valence, arousal)

    prior = normalize(weight * P_valence * P_arousal, over=world)
    L0 = normalize((state == utterance) * P_valence * P_arousal, over=world)
    M = pool(L0, over=world, by=lambda s, v, a, g: {"state": s, "valence": v, "arousal": a}[g], given=goal)
    S1 = softmax(alpha * log(M), over=utterance)
    L1 = normalize(prior * (G * S1).sum(goal), over=world)
    return Model(tables={"prior": prior, "L0": L0, "S1": S1, "L1": L1}, findings=FINDINGS)


# Findings

IRONY = "L1(state=amazing | utterance=terrible) > L1(state=terrible | utterance=terrible)"
LITERAL = IRONY.replace(">", "<")
NO_AROUSAL = {"weight_valence": 2, "weight_arousal": 0}
AROUSAL = "L1(arousal=high | utterance=terrible) > L1(arousal=low | utterance=terrible)"

FINDINGS = [
    Finding(
        "terrible_can_mean_amazing",
        IRONY,
        free=["alpha"],
        where="weight_state <= weight_arousal >= weight_valence and weight_arousal > 0",
        says='Where bad weather is rare, "terrible" is likelier to mean amazing than terrible.',
    ),
    Finding(
        "irony_needs_the_arousal_goal",
        LITERAL,
        where="alpha >= 0.8",
        settings=NO_AROUSAL,
        says="Without the goal of conveying arousal, the order reverses.",
    ),
    Finding(
        "irony_needs_the_arousal_goal_at_low_alpha",
        LITERAL,
        settings={**NO_AROUSAL, "alpha": 0.5},
        holds=False,
        says='At alpha = 1/2 the prior wins, and "terrible" leans to amazing even without that goal.',
    ),
    Finding(
        "terrible_signals_arousal",
        AROUSAL,
        free=["alpha", "weight_state"],
        where="weight_valence <= 1",
        says='"Terrible" signals strong feeling.',
    ),
    Finding(
        "terrible_signals_arousal_when_valence_matters",
        AROUSAL,
        settings={"weight_valence": 2},
        holds=False,
        says="The signal of strong feeling is lost once valence is twice as likely a goal as each of the others.",
    ),
    Finding(
        "ironic_reading_is_likeliest",
        "argmax(L1(state | utterance=terrible)) == amazing",
        holds=False,
        says='At the published settings, ok weather is likelier still after "terrible".',
    ),
]
