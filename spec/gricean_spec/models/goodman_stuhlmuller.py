"""Knowledge and implicature: a speaker with partial access says only what is safe.

Goodman and Stuhlmüller (2013). The listener knows the access. A numeral means "at least".
"""

from typing import Literal

from gricean_spec import Axis, Finding, Model, Parameter, binomial, hypergeometric, log, normalize, softmax, table


def model(n: int = 3, words: Literal["quantifiers", "numerals"] = "quantifiers") -> Model:
    meanings = {
        "quantifiers": {"none": range(1), "some": range(1, n + 1), "all": range(n, n + 1)},
        "numerals": {word: range(k, n + 1) for k, word in enumerate(["one", "two", "three"][:n], start=1)},
    }[words]
    utterance = Axis("utterance", list(meanings))
    state, access, observed = (Axis(name, range(n + 1)) for name in ("state", "access", "observed"))
    base_rate = Parameter("base_rate", default=0.62, within="(0, 1)")
    alpha = Parameter("alpha", default=3.4, within="(0, inf)")

    seen = hypergeometric(observed, population=n, successes=state, draws=access)
    prior = binomial(state, n, base_rate)
    true = table(lambda u, s: s in meanings[u], utterance, state)

    L0 = normalize(true, over=state)
    belief = normalize(prior * seen, over=state)
    S1 = softmax(alpha * (belief * log(L0)).sum(state), over=utterance, empty="zero")  # silent if no word is safe
    L1 = normalize(prior * (seen * S1).sum(observed), over=state)
    return Model(
        tables={"prior": prior, "L0": L0, "belief": belief, "S1": S1, "L1": L1},
        findings=FINDINGS,
        generators={"n": [1, 2, 3, 4, 5]},
    )


# Findings

ALL = ["base_rate", "alpha"]
QUANTIFIERS, NUMERALS = {"n": 3, "words": "quantifiers"}, {"n": 3, "words": "numerals"}

FINDINGS = [
    Finding(
        "full_access_implicates_not_all",
        "L1(state=n | utterance=some, access=n) < prior(state=n | state>0)",
        free=ALL,
        settings={"words": "quantifiers"},
        each={"n": range(2, 7)},
        says='From a speaker who saw every apple, "some" counts against all being red.',
    ),
    Finding(
        "partial_access_cancels_the_implicature",
        "L1(state=n | utterance=some, 0<access<n) > prior(state=n | state>0)",
        free=ALL,
        settings={"words": "quantifiers"},
        each={"n": range(2, 7)},
        says='From a speaker who missed an apple, "some" counts in favour of all being red.',
    ),
    Finding(
        "some_at_full_access_means_two",
        "argmax(L1(state | utterance=some, access=3)) == 2",
        free=["alpha"],
        where="1/2 < base_rate < 0.85",
        settings=QUANTIFIERS,
        says='With full access, two red apples are the likeliest state after "some".',
    ),
    Finding(
        "all_and_none_need_full_access",
        "S1(utterance in {all, none} | access<n) == 0",
        free=ALL,
        settings={"words": "quantifiers"},
        each={"n": range(2, 7)},
        says='A speaker who has not seen every apple never says "all" or "none".',
    ),
    Finding(
        "numerals_are_exact_at_full_access",
        " and ".join(
            f"argmax(L1(state | utterance={word}, access=3)) == {k}"
            for k, word in [(1, "one"), (2, "two"), (3, "three")]
        ),
        free=["alpha"],
        where="base_rate <= 0.62",
        settings=NUMERALS,
        says='With full access, a numeral that means "at least" is understood as "exactly".',
    ),
    Finding(
        "numerals_are_exact_at_a_high_base_rate",
        "argmax(L1(state | utterance=one, access=3)) == 1",
        settings={**NUMERALS, "base_rate": 0.9},
        holds=False,
        says='At a base rate of 0.9 the prior wins, and "one" is no longer taken for exactly one.',
    ),
    Finding(
        "two_of_two_has_no_upper_bound",
        "L1(state=3 | utterance=two, access=2) == base_rate",
        free=ALL,
        settings=NUMERALS,
        says='"Two" from a speaker who saw two apples says nothing about the third.',
    ),
    Finding(
        "one_of_one_is_like_some",
        "L1(state | utterance=one, access=1) == L1[words=quantifiers](state | utterance=some, access=1)",
        free=ALL,
        settings=NUMERALS,
        says='From a speaker who saw one apple, "one" tells the listener just what "some" does.',
    ),
    Finding(
        "one_of_two_is_a_partial_implicature",
        "L1(state=3 | utterance=one, access=2) < L1(state=3 | utterance=one, access=1) "
        "and L1(state=2 | utterance=one, access=2) > L1(state=1 | utterance=one, access=2)",
        free=["alpha"],
        where="base_rate >= 0.62",
        settings=NUMERALS,
        says='"One" from a speaker who saw two apples counts against three red ones, but leaves two ahead of one.',
    ),
]
