"""Metaphor: a man is called a whale by a speaker who wants to convey one of three features.

Kao, Bergen and Goodman (2014), as in Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter 3.
"""

from gricean_spec import Axis, Finding, Model, Parameter, log, normalize, pool, softmax, table


def model() -> Model:
    category = Axis("category", ["whale", "person"])
    goal = Axis("goal", ["large", "graceful", "majestic"])
    features = [Axis(name, [0, 1]) for name in goal]
    utterance = Axis("utterance", category.labels)
    alpha = Parameter("alpha", default=3, within="(0, inf)")

    P_category = table({"whale": 0.01, "person": 0.99}, category)
    weight = table(FEATURE_WEIGHTS, *features, category)
    world = (category, *features)

    def answer(large: int, graceful: int, majestic: int, g: str) -> int:
        return {"large": large, "graceful": graceful, "majestic": majestic}[g]

    P_features = normalize(weight, over=features)
    prior = normalize(P_category * P_features, over=world)
    L0 = normalize((category == utterance) * P_features, over=world)
    M = pool(L0.sum(category), over=features, by=answer, given=goal)
    S1 = softmax(alpha * log(M), over=utterance)
    L1 = normalize(prior * S1.sum(goal), over=world)
    return Model(tables={"prior": prior, "L0": L0, "S1": S1, "L1": L1}, findings=FINDINGS)


# Findings

FEATURES = ["large", "graceful", "majestic"]
NONLITERAL = "L1(category=person | utterance=whale) > L1(category=whale | utterance=whale)"

FINDINGS = [
    Finding(
        "whale_is_not_literal",
        NONLITERAL,
        free=["alpha"],
        says="A man who is called a whale is still taken for a person.",
    ),
    Finding(
        "features_carry_over",
        " and ".join(f"L1({f}=1 | utterance=whale) > prior({f}=1)" for f in FEATURES),
        free=["alpha"],
        says='"Whale" makes each of the three features likelier than it was.',
    ),
    Finding(
        "whale_says_more_than_person",
        " and ".join(f"L1({f}=1 | utterance=whale) > L1({f}=1 | utterance=person)" for f in FEATURES),
        free=["alpha"],
        says='Each feature is likelier after "whale" than after "person".',
    ),
]


# Data

FEATURE_WEIGHTS = {  # (large, graceful, majestic): [whale, person]
    (1, 1, 1): [0.30592786494628, 0.11687632453038],
    (1, 1, 0): [0.138078454222818, 0.105787535267869],
    (1, 0, 1): [0.179114768847673, 0.11568145784997],
    (1, 0, 0): [0.13098781834847, 0.130847056136141],
    (0, 1, 1): [0.0947267162507846, 0.15288225956497],
    (0, 1, 0): [0.0531420411185539, 0.128098151176801],
    (0, 0, 1): [0.0601520520596695, 0.114694702836614],
    (0, 0, 0): [0.0378702842057509, 0.135132512637255],
}
