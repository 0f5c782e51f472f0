"""A forecaster who reads the sky, and picks the word that brings the listener closest to their own belief.

The distance is a Kullback-Leibler divergence. Forward, it punishes a word for ruling out what the speaker holds
possible; in reverse, for leaving open what the speaker doubts. Meanings are soft, so that both are finite.
"""

from typing import Literal

from gricean import Axis, Finding, Model, Parameter, log, normalize, softmax, table


def model(direction: Literal["forward", "reverse"] = "forward") -> Model:
    weather = Axis("weather", ["dry", "rain", "snow"])
    sign = Axis("sign", weather.labels)
    utterance = Axis("utterance", ["dry", "rain", "snow", "wet", "silence"])
    alpha = Parameter("alpha", default=2, within="(0, inf)")
    accuracy = Parameter("accuracy", default=0.75, within="(0, 1)")
    noise = Parameter("noise", default=0.01, within="(0, 1)")

    true = table(lambda u, w: u in (w, "silence") or (u == "wet" and w != "dry"), utterance, weather)

    prior = normalize(1, over=weather)
    seen = (sign == weather) * accuracy + (sign != weather) * (1 - accuracy) / 2
    belief = normalize(prior * seen, over=weather)
    L0 = normalize(prior * (true + noise * (1 - true)), over=weather)
    p, q = (belief, L0) if direction == "forward" else (L0, belief)
    divergence = (p * log(p / q)).sum(weather)
    S1 = softmax(-alpha * divergence, over=utterance)
    L1 = normalize(prior * (seen * S1).sum(sign), over=weather)

    # A rival speaker, who wants the listener to learn as much as possible.
    gain = (belief * log(L0 / prior)).sum(weather)
    S1_gain = softmax(alpha * gain, over=utterance)
    return Model(
        tables={"belief": belief, "L0": L0, "divergence": divergence, "S1": S1, "S1_gain": S1_gain, "L1": L1},
        findings=FINDINGS,
    )


FINDINGS = [
    Finding(
        "gain_is_forward_divergence",
        "S1 == S1_gain",
        free=["alpha", "accuracy", "noise"],
        settings={"direction": "forward"},
        says="To maximise the expected gain in information is to minimise the forward divergence.",
    ),
    Finding(
        "gain_is_reverse_divergence",
        "S1 == S1_gain",
        settings={"direction": "reverse"},
        holds=False,
        says="The reverse divergence gives another speaker.",
    ),
    Finding(
        "forward_speaker_hedges",
        "argmax(S1(utterance | sign=rain)) == silence",
        free=["alpha"],
        settings={"direction": "forward"},
        says="A speaker who is 75% sure of rain would rather keep silent than rule the other weather out.",
    ),
    Finding(
        "reverse_speaker_commits",
        "argmax(S1(utterance | sign=rain)) == rain",
        free=["alpha"],
        settings={"direction": "reverse"},
        says='With the divergence reversed, the same speaker says "rain".',
    ),
    Finding(
        "accuracy_brings_commitment",
        "diff(divergence(sign=rain, utterance=rain) - divergence(sign=rain, utterance=silence), accuracy) < 0",
        free=["accuracy", "noise"],
        settings={"direction": "forward"},
        says='The better the sign, the better "rain" does against silence.',
    ),
]
