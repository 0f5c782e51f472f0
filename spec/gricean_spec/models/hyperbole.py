"""Hyperbole and pragmatic halo: the price named for a kettle may be about the price, about being upset, or both.

Kao, Wu, Bergen and Goodman (2014), as in Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter
3. Affect 1 is being upset. Numbers that are not round cost more.
"""

from gricean_spec import Axis, Finding, Model, Parameter, binomial, log, normalize, pool, softmax, table


def model() -> Model:
    price = Axis("price", [50, 51, 500, 501, 1000, 1001, 5000, 5001, 10000, 10001])
    affect = Axis("affect", [0, 1])
    qud = Axis("qud", ["price", "affect", "price+affect", "rough", "rough+affect"])
    utterance = Axis("utterance", price.labels)
    alpha = Parameter("alpha", default=1, within="(0, inf)")
    sharp_cost = Parameter("sharp_cost", default=1, within="[0, inf)")

    weight = table([0.4205, 0.3865, 0.0533, 0.0538, 0.0223, 0.0211, 0.0112, 0.0111, 0.0083, 0.0120], price)
    upset = table([0.3173, 0.3173, 0.7920, 0.7920, 0.8933, 0.8933, 0.9524, 0.9524, 0.9864, 0.9864], price)
    sharp = table(lambda u: u != round(u, -1), utterance)

    def answer(p: int, a: int, q: str) -> object:
        r = round(p, -1)
        return {"price": p, "affect": a, "price+affect": (p, a), "rough": r, "rough+affect": (r, a)}[q]

    feeling = binomial(affect, 1, upset)
    prior = normalize(weight * feeling, over=(price, affect))
    L0 = normalize((price == utterance) * feeling, over=(price, affect))
    M = pool(L0, over=(price, affect), by=answer, given=qud)
    S1 = softmax(alpha * (log(M) - sharp_cost * sharp), over=utterance)
    L1 = normalize(prior * S1.sum(qud), over=(price, affect))
    return Model(tables={"prior": prior, "L0": L0, "S1": S1, "L1": L1}, findings=FINDINGS)


# Findings

NONLITERAL = "L1(price<10000 | utterance=10000) > L1(price>=10000 | utterance=10000)"
AFFECT = "L1(affect=1 | price=50, utterance=10000) > prior(affect=1 | price=50)"
HALO = "L1(price=51 | utterance=50) > L1(price=50 | utterance=51)"

FINDINGS = [
    Finding(
        "implausible_price_is_not_literal",
        f"{NONLITERAL} and L0(price<10000 | utterance=10000) == 0",
        free=["alpha", "sharp_cost"],
        says="A kettle said to cost 10000 probably cost less, which a literal listener rules out.",
    ),
    Finding(
        "exaggeration_conveys_affect",
        AFFECT,
        free=["alpha", "sharp_cost"],
        says="A speaker who says 10000 of a kettle that cost 50 is likelier than usual to be upset.",
    ),
    Finding(
        "round_numbers_are_looser",
        HALO,
        where="alpha >= 1 and sharp_cost >= 0.3",
        says="A round number is taken for its sharp neighbour more readily than the other way round.",
    ),
    Finding(
        "halo_needs_a_cost",
        f"(sharp_cost >= 0.2734 implies {HALO}) and ({HALO} implies sharp_cost > 0.2733)",
        free=["sharp_cost"],
        says="At the published alpha, the halo appears just when a sharp number costs more than 0.2733.",
    ),
    Finding(
        "round_numbers_are_looser_at_no_cost",
        HALO,
        settings={"sharp_cost": 0},
        holds=False,
        says="The halo rests on the cost of sharp numbers: without it, the order reverses.",
    ),
]
