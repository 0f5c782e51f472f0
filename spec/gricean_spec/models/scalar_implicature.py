"""Scalar implicature with a fully informed speaker: "some" suggests "not all".

Goodman and Stuhlmüller (2013), as in Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter 2,
first model. The state is how many of three apples are red. The chapter's cost of 1 for every word cancels.
"""

from gricean_spec import Axis, Model, Parameter, log, normalize, softmax, table


def model() -> Model:
    state = Axis("state", range(4))
    utterance = Axis("utterance", ["none", "some", "all"])
    alpha = Parameter("alpha", default=1, within="(0, inf)")

    true = table(lambda u, s: {"none": s == 0, "some": s >= 1, "all": s == 3}[u], utterance, state)

    L0 = normalize(true, over=state)
    S1 = softmax(alpha * log(L0), over=utterance)
    L1 = normalize(S1, over=state)
    return Model(tables={"L0": L0, "S1": S1, "L1": L1})
