"""The longer of two synonyms comes to mean the rarer thing, over five levels of reasoning.

The division of pragmatic labour, from the lexical uncertainty of Bergen, Levy and Goodman (2016): the first listener
does not know whether each form has been narrowed to one meaning, and the later levels amplify what it infers.
"""

from itertools import product

from gricean import Axis, Finding, Model, Parameter, log, normalize, softmax, table


def model(depth: int = 5) -> Model:
    meaning = Axis("meaning", ["common", "rare"])
    utterance = Axis("utterance", ["short", "long", "silence"])
    lexicon = Axis("lexicon", [f"{a}/{b}" for a, b in product(["common", "rare", "either"], repeat=2)])
    alpha = Parameter("alpha", default=2, within="(0, inf)")
    rarity = Parameter("rarity", default=0.3, within="(0, 1)")
    long_cost = Parameter("long_cost", default=1, within="[0, inf)")
    silence_cost = Parameter("silence_cost", default=5, within="[0, inf)")

    def is_true(lex: str, u: str, m: str) -> bool:
        return u == "silence" or lex.split("/")[u == "long"] in (m, "either")

    true = table(is_true, lexicon, utterance, meaning)
    prior = table([1 - rarity, rarity], meaning)
    cost = table([0, long_cost, silence_cost], utterance)

    L0 = normalize(prior * true, over=meaning)
    S1 = softmax(alpha * (log(L0) - cost), over=utterance)
    tables = {"L0": L0, "S1": S1, "L1": normalize(prior * S1.sum(lexicon), over=meaning)}
    for k in range(2, depth + 1):
        tables[f"S{k}"] = softmax(alpha * (log(tables[f"L{k - 1}"]) - cost), over=utterance)
        tables[f"L{k}"] = normalize(prior * tables[f"S{k}"], over=meaning)
    return Model(tables=tables, findings=FINDINGS, generators={"depth": [5]})


FINDINGS = [
    Finding(
        "first_listener_divides_the_labour",
        "L1(meaning=rare | utterance=long) > 1/2",
        holds=False,
        says="One level of reasoning is not enough for the long form to mean the rare thing.",
    ),
    Finding(
        "fifth_listener_divides_the_labour",
        "L5(meaning=rare | utterance=long) > 1/2 > L5(meaning=rare | utterance=short)",
        where="0.5 <= long_cost <= 2",
        settings={"depth": 5},
        says="Five levels are enough: the long form means the rare thing, and the short form the common one.",
    ),
    Finding(
        "each_level_strengthens_it",
        " < ".join(f"L{k}(meaning=rare | utterance=long)" for k in range(1, 6)),
        settings={"depth": 5},
        says="Each listener is surer than the last that the long form means the rare thing.",
    ),
]
