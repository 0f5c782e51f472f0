"""Scalar implicature with a fully informed speaker: "some" suggests "not all".

Goodman and Stuhlmüller (2013), as in Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter 2,
first model. The state is how many of three apples are red. The chapter's cost of 1 for every word cancels.
"""

from gricean_spec import Axis, Finding, Model, Parameter, log, normalize, softmax, table


def model() -> Model:
    state = Axis("state", range(4))
    utterance = Axis("utterance", ["none", "some", "all"])
    alpha = Parameter("alpha", default=1, within="(0, inf)")

    true = table(lambda u, s: {"none": s == 0, "some": s >= 1, "all": s == 3}[u], utterance, state)

    L0 = normalize(true, over=state)
    S1 = softmax(alpha * log(L0), over=utterance)
    L1 = normalize(S1, over=state)
    return Model(tables={"L0": L0, "S1": S1, "L1": L1}, findings=FINDINGS)


# Findings

FINDINGS = [
    Finding(
        "speaker_prefers_all",
        "S1(utterance=all | state=3) > S1(utterance=some | state=3)",
        free=["alpha"],
        says='When every apple is red, the speaker prefers "all" to "some".',
    ),
    Finding(
        "some_implicates_not_all",
        "L1(state=3 | utterance=some) < L1(state=2 | utterance=some) == L1(state=1 | utterance=some) "
        "and L1(state=3 | utterance=some) < L0(state=3 | utterance=some)",
        free=["alpha"],
        says='"Some" makes three red apples less likely than one or two, and than its literal meaning does.',
    ),
    Finding(
        "implicature_is_no_entailment",
        "L1(state=3 | utterance=some) > 0",
        free=["alpha"],
        says='"Some" never rules out that every apple is red.',
    ),
    Finding(
        "implicature_grows_with_alpha",
        "diff(L1(state=3 | utterance=some), alpha) < 0",
        free=["alpha"],
        says="The more rational the speaker, the stronger the implicature.",
    ),
]
