"""Scalar implicature when the listener knows how many apples the speaker could see.

The program of Scontras, Tessler and Franke, *Probabilistic language understanding*, chapter 2. Its speaker averages
weights over beliefs, and not utilities; `goodman-stuhlmuller` is the model of the paper that it follows.
"""

from fractions import Fraction

from gricean_spec import Axis, Model, Parameter, binomial, hypergeometric, normalize, table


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
    return Model(tables={"prior": prior, "L0": L0, "belief": belief, "S1": S1, "L1": L1})
