"""Lexical uncertainty: "Anne" and "Anne or both" have the same plain truth conditions, and are understood differently.

Bergen, Levy and Goodman (2016), as in Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter 8,
with two lexica. Anne (A), Bob (B) or both (AB) came to a party, and a belief is the set of those worlds that the
speaker holds possible.
"""

from gricean_spec import Axis, Finding, Model, Parameter, log, normalize, softmax, table


def model() -> Model:
    true_in = {
        "Anne": {"exhaustive": "A", "plain": "A,AB"},
        "Bob": {"exhaustive": "B", "plain": "B,AB"},
        "both": {"exhaustive": "AB", "plain": "AB"},
        "Anne or Bob": {"exhaustive": "A,B", "plain": "A,B,AB"},
        "Anne or both": {"exhaustive": "A,AB", "plain": "A,AB"},
        "Bob or both": {"exhaustive": "B,AB", "plain": "B,AB"},
        "Anne or Bob or both": {"exhaustive": "A,B,AB", "plain": "A,B,AB"},
    }
    world, belief = Axis("world", ["A", "B", "AB"]), Axis("belief", ["A", "B", "AB", "A,B", "A,AB", "B,AB", "A,B,AB"])
    lexicon, utterance = Axis("lexicon", ["exhaustive", "plain"]), Axis("utterance", list(true_in))
    expertise = Axis("expertise", range(4))
    alpha = Parameter("alpha", default=5, within="(0, inf)")
    cost_or = Parameter("cost_or", default=0.2, within="[0, inf)")
    cost_both = Parameter("cost_both", default=0.1, within="[0, inf)")

    true = table(lambda u, lex, w: w in true_in[u][lex].split(","), utterance, lexicon, world)
    possible = table(lambda b, w: w in b.split(","), belief, world)
    n_or, n_both = table(lambda u: u.count(" or "), utterance), table(lambda u: u.count("both"), utterance)

    cost = n_or * cost_or + n_both * cost_both
    size = possible.sum(world)
    P_belief = softmax(-expertise * size, over=belief)
    prior = normalize(P_belief.sum(expertise), over=belief)
    L0 = normalize(true, over=world)
    utility = (possible * log(L0)).sum(world) / size
    S1 = softmax(alpha * (utility - cost), over=utterance)
    L1 = normalize(prior * S1, over=(belief, lexicon))
    return Model(tables={"prior": prior, "L0": L0, "S1": S1, "L1": L1}, findings=FINDINGS)


# Findings

EXHAUSTIVE = 'L1(belief=A | utterance=Anne) > L1(belief="A,AB" | utterance=Anne)'
IGNORANCE = 'L1(belief="A,AB" | utterance="Anne or both") > L1(belief=A | utterance="Anne or both")'
LEXICON = 'L1(lexicon=exhaustive | utterance="Anne or both") > L1(lexicon=plain | utterance="Anne or both")'

FINDINGS = [
    Finding(
        "bare_name_is_exhaustive",
        EXHAUSTIVE,
        free=["alpha", "cost_or", "cost_both"],
        says='"Anne" suggests that the speaker knows that Anne came alone.',
    ),
    Finding(
        "disjunction_signals_ignorance",
        IGNORANCE,
        where="alpha >= 2.71 and cost_or >= 0.2 and cost_both >= 0.1",
        says='"Anne or both" suggests that the speaker does not know whether Bob came.',
    ),
    Finding(
        "disjunction_signals_ignorance_at_low_alpha",
        IGNORANCE,
        settings={"alpha": 2},
        holds=False,
        says="At alpha = 2 the prior for expert speakers wins, and the inference of ignorance is lost.",
    ),
    Finding(
        "disjunction_signals_the_lexicon",
        LEXICON,
        where="alpha >= 3.65",
        says='"Anne or both" points to the lexicon in which it is not redundant.',
    ),
    Finding(
        "costly_disjunction_signals_the_lexicon",
        LEXICON,
        where="cost_or >= 0.139",
        says='At the published alpha, that lasts while "or" costs at least 0.139.',
    ),
    Finding(
        "disjunction_signals_the_lexicon_at_alpha_3",
        LEXICON,
        settings={"alpha": 3},
        holds=False,
        says="At alpha = 3 it points to the other lexicon, although the finding holds at both 2 and 4.",
    ),
]
