"""A speaker who chooses one word at a time, each to be informative about the object given the words so far.

This is incremental RSA. A phrase is a noun, alone or with a colour. An unfinished phrase fits an object as far as its
completions are true of it. A second word costs `cost`, and stopping is free.
"""

from typing import Literal

from gricean import Axis, Finding, Model, Parameter, log, normalize, softmax, table


def model(order: Literal["colour_first", "noun_first"] = "colour_first") -> Model:
    thing = Axis("thing", ["red dress", "blue dress", "red hat"])
    phrase = Axis("phrase", ["dress", "hat", "red dress", "blue dress", "red hat"])
    words = {u: [*(u.split() if order == "colour_first" else reversed(u.split())), "stop"] for u in phrase}
    first, second = (Axis(name, sorted({w[k] for w in words.values()})) for k, name in enumerate(["first", "second"]))
    alpha = Parameter("alpha", default=1, within="(0, inf)")
    cost = Parameter("cost", default=0, within="[0, inf)")

    true = table(lambda u, t: set(u.split()) <= set(t.split()), phrase, thing)
    begins = table(lambda u, w: words[u][0] == w, phrase, first)
    continues = table(lambda u, w: words[u][1] == w, phrase, second)

    L0_first = normalize((begins * true).sum(phrase), over=thing)
    S1_first = softmax(alpha * log(L0_first), over=first)
    # Most pairs of words are no phrase, and nothing can follow a false start.
    L0_second = normalize((begins * continues * true).sum(phrase), over=thing, empty="zero")
    S1_second = softmax(alpha * (log(L0_second) - cost * (second != "stop")), over=second, empty="zero")
    S1 = normalize((begins * continues * S1_first * S1_second).sum(first, second), over=phrase)
    L1_first = normalize(S1_first, over=thing)
    L1 = normalize(S1, over=thing)
    return Model(
        tables={"S1_first": S1_first, "S1_second": S1_second, "S1": S1, "L1_first": L1_first, "L1": L1},
        findings=FINDINGS,
    )


REDUNDANT = 'S1[order={}](phrase="red hat" | thing="red hat")'

FINDINGS = [
    Finding(
        "colour_implies_contrast",
        'L1_first(thing="red dress" | first=red) > L1_first(thing="red hat" | first=red)',
        free=["alpha", "cost"],
        settings={"order": "colour_first"},
        says='On hearing "red", the listener already looks to the dress, since the hat needs no colour.',
    ),
    Finding(
        "word_order_and_redundant_colour",
        f"{REDUNDANT.format('colour_first')} > {REDUNDANT.format('noun_first')} iff cost > log(2)",
        free=["alpha", "cost"],
        says="A needless colour word is commoner where it comes first just when a word costs more than log 2.",
    ),
]
