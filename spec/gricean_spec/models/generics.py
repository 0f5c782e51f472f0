"""Generic statements: a generic says that a property's prevalence in a kind exceeds an unknown threshold.

Tessler and Goodman (2019), as in Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter 7. A
share `mix` of kinds can have the property, with a prevalence around `mean`; in the others it is nearly absent. The
chapter's cost of 1 for every utterance cancels.
"""

from gricean_spec import Axis, Finding, Model, Parameter, beta, log, normalize, softmax


def model() -> Model:
    prevalence = Axis("prevalence", [k / 100 for k in range(1, 100, 2)])
    threshold = Axis("threshold", [k / 100 for k in range(2, 100, 2)])
    utterance = Axis("utterance", ["generic", "silence"])
    alpha = Parameter("alpha", default=2, within="(0, inf)")
    mix = Parameter("mix", default=0.01, within="[0, 1]")
    mean = Parameter("mean", default=0.01, within="(0, 1)")
    concentration = Parameter("concentration", default=5, within="(0, inf)")

    true = (utterance == "generic") * (prevalence > threshold) + (utterance == "silence")

    present = beta(prevalence, mean * concentration, (1 - mean) * concentration)
    absent = beta(prevalence, 1, 99)  # mean 0.01, concentration 100
    prior = normalize(mix * present + (1 - mix) * absent, over=prevalence)
    L0 = normalize(prior * true.sum(threshold), over=prevalence)
    S1 = softmax(alpha * log(L0), over=utterance)
    return Model(tables={"prior": prior, "L0": L0, "S1": S1}, findings=FINDINGS)


# Findings

RARE = "S1(utterance=generic | prevalence=0.03) > 1/2"
KINDS = [f"mean={g}, concentration={d}" for g, d in [(0.01, 5), (0.5, 10), (0.5, 50), (0.35, 7.5)]]

FINDINGS = [
    Finding(
        "rare_property_supports_a_generic",
        RARE,
        free=["alpha"],
        says="A property that few kinds have supports a generic at a prevalence of 3%, as with mosquitoes and malaria.",
    ),
    Finding(
        "rare_enough_property_supports_a_generic",
        RARE,
        where="mix <= 0.385",
        says="That lasts while up to 38.5% of kinds can have the property.",
    ),
    Finding(
        "commoner_property_supports_a_generic",
        RARE,
        settings={"mix": 0.4},
        holds=False,
        says="Once 40% of kinds can have the property, a prevalence of 3% is no longer enough.",
    ),
    Finding(
        "endorsement_depends_on_the_prior",
        "S1[mix=0.3, mean=0.5, concentration=10](utterance=generic | prevalence=0.49) > 1/2 "
        "> S1[mix=0.99, mean=0.5, concentration=50](utterance=generic | prevalence=0.49)",
        free=["alpha"],
        says='At the same prevalence, "birds lay eggs" is endorsed and "birds are female" is not.',
    ),
    Finding(
        "generic_raises_expected_prevalence",
        " and ".join(
            f"mean(L0[{kind}](prevalence | utterance=generic)) > mean(prior[{kind}](prevalence))" for kind in KINDS
        ),
        free=["alpha", "mix"],
        says="A generic raises the expected prevalence, under each of four shapes of prior.",
    ),
]
