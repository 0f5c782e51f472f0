"""Scope ambiguity: "every apple isn't red" may mean that none is, or that not all are.

Scontras and Pearl (2021), as in Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter 4. The
state is how many of three apples are red, and S2 stands for a judgement of whether the sentence is acceptable. The
chapter's cost of 1 for every utterance cancels.
"""

from collections.abc import Sequence

from gricean_spec import Axis, BadInput, Finding, Model, Parameter, log, normalize, pool, softmax, table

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
        findings=FINDINGS,
        generators={"quds": [*([q] for q in QUDS), list(QUDS[:2]), list(QUDS)]},
    )


# Findings


def endorsement(qud: str) -> str:
    return f'S2[quds=["{qud}"]](utterance="every-not" | state=2)'


FINDINGS = [
    Finding(
        "qud_moves_endorsement",
        " > ".join(map(endorsement, ["all red?", "how many?", "none red?"])),
        free=["alpha"],
        says='With two red apples, the sentence does best as an answer to "all red?", and worst to "none red?".',
    ),
    Finding(
        "endorsement_falls_with_state",
        " > ".join(f'S2(utterance="every-not" | state={s})' for s in (0, 2, 3)),
        free=["alpha"],
        settings={"quds": QUDS},
        says="The sentence is endorsed less as more apples are red.",
    ),
    Finding(
        "inverse_scope_is_likelier",
        'L1_joint(scope=inverse | utterance="every-not") > L1_joint(scope=surface | utterance="every-not")',
        free=["alpha"],
        settings={"quds": QUDS},
        says='The listener favours the reading "not all" over "none".',
    ),
]
