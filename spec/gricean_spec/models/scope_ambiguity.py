"""Scope ambiguity: "every apple isn't red" may mean that none is, or that not all are.

Scontras and Pearl (2021), "When pragmatics matters more for truth-value judgments", as in Scontras, Tessler and Franke,
*Probabilistic language understanding*, chapter 4. The state is how many of three apples are red, and S2 stands for a
judgement of whether the sentence is acceptable. The chapter's cost of 1 for every utterance cancels.
"""

from collections.abc import Sequence

from gricean_spec import Axis, BadInput, Model, Parameter, log, normalize, pool, softmax, table

QUDS = ("how many?", "all red?", "none red?")


def model(quds: Sequence[str] = QUDS) -> Model:
    if any(q not in QUDS for q in quds):
        raise BadInput(f"quds cannot be {list(quds)}", f"list some of these: {', '.join(QUDS)}")
    state, scope, qud = Axis("state", range(4)), Axis("scope", ["surface", "inverse"]), Axis("qud", quds)
    utterance = Axis("utterance", ["null", "every-not"])
    alpha = Parameter("alpha", default=1, within="(0, inf)")

    true = table(lambda u, s, i: u == "null" or {"surface": s == 0, "inverse": s < 3}[i], utterance, state, scope)

    L0 = normalize(true, over=state)
    M = pool(L0, over=state, by=lambda s, q: {"how many?": s, "all red?": s == 3, "none red?": s == 0}[q], given=qud)
    S1 = softmax(alpha * log(M), over=utterance)
    L1_joint = normalize(S1, over=(state, scope, qud))
    L1 = L1_joint.sum(scope, qud)
    S2 = normalize(L1, over=utterance)
    return Model(
        tables={"L0": L0, "S1": S1, "L1_joint": L1_joint, "L1": L1, "S2": S2},
        generators={"quds": [*([q] for q in QUDS), list(QUDS[:2]), list(QUDS)]},
    )
