"""Scalar implicature when the listener knows neither what the speaker could see nor what they saw.

Buenagua, Kephart, Malone and Tran, after Scontras, Tessler and Franke, *Probabilistic language understanding*,
chapter 2. Of n apples, `state` are red. The speaker looks at `access` of them, and sees `observed` red ones.
"""

from gricean_spec import Axis, Finding, Model, Parameter, binomial, hypergeometric, log, normalize, softmax, table


def model(n: int = 3) -> Model:
    state, access, observed = (Axis(name, range(n + 1)) for name in ("state", "access", "observed"))
    utterance = Axis("utterance", ["all", "some", "none", "null"])
    base_rate = Parameter("base_rate", default=0.8, within="(0, 1)")
    alpha = Parameter("alpha", default=1, within="(0, inf)")
    null_weight = Parameter("null_weight", default=1e-7, within="(0, inf)")

    seen = hypergeometric(observed, population=n, successes=state, draws=access)
    prior = binomial(state, n, base_rate)
    true = table(lambda u, s: {"all": s == n, "some": s > 0, "none": s == 0, "null": True}[u], utterance, state)
    weight = table({"all": 1, "some": 1, "none": 1, "null": null_weight}, utterance)

    L0 = normalize(prior * true, over=state)
    belief = normalize(prior * seen, over=state)
    S1 = softmax(alpha * (belief * log(L0)).sum(state), over=utterance, weight=weight)
    L1 = normalize(prior * seen * S1, over=(state, access, observed))
    return Model(
        tables={"prior": prior, "L0": L0, "belief": belief, "S1": S1, "L1": L1},
        findings=[
            Finding(
                "all_forces_full_access",
                "L1(access=n | utterance=all) == 1",
                free=["base_rate", "alpha", "null_weight"],
            ),
        ],
    )
