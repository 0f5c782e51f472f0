"""Scalar implicature when the listener knows how many apples the speaker could see.

The program of Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter 2. Its speaker averages
weights over beliefs, and not utilities; `goodman-stuhlmuller` is the model of the paper that it follows.
"""

from fractions import Fraction

from gricean_spec import Axis, Finding, Model, Parameter, binomial, hypergeometric, normalize, table


def model(n: int = 3) -> Model:
    utterance = Axis("utterance", ["all", "some", "none"])
    state, access, observed = (Axis(name, range(n + 1)) for name in ("state", "access", "observed"))
    base_rate = Parameter("base_rate", default=0.8, within="(0, 1)")
    alpha = Parameter("alpha", default=1, within="(0, inf)")

    seen = hypergeometric(observed, population=n, successes=state, draws=access)
    prior = binomial(state, n, base_rate)
    true = table(lambda u, s: {"all": s == n, "some": s > 0, "none": s == 0}[u], utterance, state)
    # The literal listener is flat over the 2ⁿ patterns of red and other apples, of which Z make a word true.
    patterns = 2**n * binomial(state, n, Fraction(1, 2))
    Z = (true * patterns).sum(state)

    L0 = normalize(patterns * true, over=state)
    belief = normalize(prior * seen, over=state)
    S1 = normalize((belief * true).sum(state) * Z**-alpha, over=utterance)
    L1 = normalize(prior * (seen * S1).sum(observed), over=state)
    return Model(
        tables={"prior": prior, "L0": L0, "belief": belief, "S1": S1, "L1": L1},
        findings=FINDINGS,
        generators={"n": [1, 2, 3, 4, 5]},
    )


# Findings

ALL = ["base_rate", "alpha"]
THREE = {"n": 3}
FROM_1, FROM_2 = {"n": range(1, 7)}, {"n": range(2, 7)}

FINDINGS = [
    Finding(
        "all_and_none_are_exact_at_full_access",
        "L1(state=n | utterance=all, access=n) == L1(state=0 | utterance=none, access=n) == 1",
        free=ALL,
        each=FROM_1,
        says='From a speaker who saw every apple, "all" and "none" settle the state.',
    ),
    Finding(
        "no_access_keeps_the_prior",
        "L1(state | utterance, access=0) == prior(state)",
        free=ALL,
        each=FROM_1,
        says="No word tells the listener anything if the speaker saw nothing.",
    ),
    Finding(
        "some_at_full_access",
        "L1(state=2 | utterance=some, access=3) > L1(state=1 | utterance=some, access=3) "
        "> L1(state=3 | utterance=some, access=3) > L1(state=0 | utterance=some, access=3) == 0",
        where="1/2 < base_rate < 0.83 and alpha >= 1",
        settings=THREE,
        says='With full access, "some" makes two red apples likeliest, then one, then three, and rules out zero.',
    ),
    Finding(
        "some_at_partial_access_allows_none",
        "L1(state=0 | utterance=some, access=n-1) > 0",
        free=ALL,
        each=FROM_2,
        says='A speaker who missed an apple may say "some" when none is red.',
    ),
    Finding(
        "some_at_partial_access",
        "argmax(L1(state | utterance=some, access=2)) == 2 "
        "and -0.01 < L1(state=3 | utterance=some, access=2) - L1(state=1 | utterance=some, access=2) < 0.01",
        settings=THREE,
        says='With two apples seen, "some" makes two red apples likeliest, and one and three nearly tie.',
    ),
    Finding(
        "all_at_partial_access_is_a_guess",
        "L1(state=n | utterance=all, access=n-1) == base_rate "
        "and L1(state=n-1 | utterance=all, access=n-1) == 1 - base_rate",
        free=ALL,
        each=FROM_2,
        says='After "all" from a speaker who missed one apple, that apple is red only at the base rate.',
    ),
    Finding(
        "partial_access_weakens_the_implicature",
        "L1(state=3 | utterance=some, access=2) > L1(state=3 | utterance=some, access=3)",
        free=ALL,
        settings=THREE,
        says='"Some" leaves three red apples likelier if the speaker saw two apples than if they saw all three.',
    ),
    Finding(
        "unseen_apple_keeps_base_rate",
        "belief(state=n | access=n-1, observed=n-1) == base_rate",
        free=ALL,
        each=FROM_2,
        says="A speaker who misses one apple, and sees only red ones, gives all red the base rate.",
    ),
    Finding(
        "none_is_exact_at_partial_access",
        "L1(state=0 | utterance=none, access=2) == 1",
        settings=THREE,
        holds=False,
        says='The write-up implies that "none" always settles the state; an apple out of sight may still be red.',
    ),
    Finding(
        "none_at_partial_access_is_a_guess",
        "L1(state=1 | utterance=none, access=n-1) == base_rate "
        "and L1(state=0 | utterance=none, access=n-1) == 1 - base_rate",
        free=ALL,
        each=FROM_2,
        says='After "none" from a speaker who missed one apple, that apple is still red at the base rate.',
    ),
]
