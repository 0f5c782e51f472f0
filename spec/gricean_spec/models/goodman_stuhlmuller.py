"""Knowledge and implicature: a speaker with partial access says only what is safe.

Goodman and Stuhlmüller (2013), "Knowledge and implicature: modeling language understanding as social cognition".
The listener knows the access. A numeral means "at least".
"""

from typing import Literal

from gricean_spec import Axis, Model, Parameter, binomial, hypergeometric, log, normalize, softmax, table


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
    return Model(tables={"prior": prior, "L0": L0, "belief": belief, "S1": S1, "L1": L1})
