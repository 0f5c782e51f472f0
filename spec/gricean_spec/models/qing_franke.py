"""Four speakers and four listeners in a reference game with three objects.

Qing and Franke (2015), "Variations on a Bayesian theme: comparing Bayesian models of referential reasoning".
The colour words cost `cost`. With `truthful`, an action-oriented speaker says only true words; Eq. 9 does not ask that.
"""

from fractions import Fraction
from typing import Literal

from gricean_spec import Axis, Model, Parameter, log, normalize, softmax, table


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
    return Model(tables={"L0": L0, "S1": S1, "L1": L1})
