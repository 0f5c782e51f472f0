"""A reference game: one word picks out one of three objects.

Frank and Goodman (2012), "Predicting pragmatic reasoning in language games", as in Scontras, Tessler and Franke,
*Probabilistic language understanding*, chapter 1. The prior is flat; the article gives L1 a measured salience prior.
"""

from gricean_spec import Axis, Model, Parameter, log, normalize, softmax, table


def model() -> Model:
    object = Axis("object", ["blue square", "blue circle", "green square"])
    utterance = Axis("utterance", ["blue", "green", "square", "circle"])
    alpha = Parameter("alpha", default=1, within="(0, inf)")

    true = table(lambda u, o: u in o.split(), utterance, object)

    L0 = normalize(true, over=object)
    S1 = softmax(alpha * log(L0), over=utterance)
    L1 = normalize(S1, over=object)
    return Model(tables={"L0": L0, "S1": S1, "L1": L1})
