"""A reference game: one word picks out one of three objects.

Frank and Goodman (2012), as in Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter 1. The
prior is flat; the article gives L1 a measured salience prior.
"""

from gricean_spec import Axis, Finding, Model, Parameter, log, normalize, softmax, table


def model() -> Model:
    object = Axis("object", ["blue square", "blue circle", "green square"])
    utterance = Axis("utterance", ["blue", "green", "square", "circle"])
    alpha = Parameter("alpha", default=1, within="(0, inf)")

    true = table(lambda u, o: u in o.split(), utterance, object)

    L0 = normalize(true, over=object)
    S1 = softmax(alpha * log(L0), over=utterance)
    L1 = normalize(S1, over=object)
    return Model(tables={"L0": L0, "S1": S1, "L1": L1}, findings=FINDINGS)


# Findings

FINDINGS = [
    Finding(
        "narrower_word_is_preferred",
        'S1(utterance=circle | object="blue circle") > S1(utterance=blue | object="blue circle")',
        free=["alpha"],
        says="The speaker prefers the word that fits fewer objects.",
    ),
    Finding(
        "blue_means_blue_square",
        'L1(object="blue square" | utterance=blue) > L1(object="blue circle" | utterance=blue) '
        'and L0(object="blue square" | utterance=blue) == L0(object="blue circle" | utterance=blue)',
        free=["alpha"],
        says='"Blue" goes to the object with no better name, although its literal meaning favours neither.',
    ),
    Finding(
        "square_means_blue_square",
        'L1(object="blue square" | utterance=square) > L1(object="green square" | utterance=square)',
        free=["alpha"],
        says='"Square" goes to the blue square too, since the green one would be called "green".',
    ),
    Finding(
        "inference_grows_with_alpha",
        'diff(L1(object="blue square" | utterance=blue), alpha) > 0 and L1(object="blue square" | utterance=blue) < 1',
        free=["alpha"],
        says="The more rational the speaker, the surer the listener, who is never certain.",
    ),
]
