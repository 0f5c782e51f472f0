"""Warm for winter, or warm for the year? A mixture of priors with two thresholds, on a grid of 200,000 cells.

It is winter. The listener infers the temperature, the thresholds of "warm" and "cold", and whether the speaker compares
the day with the season or with the whole year, whose temperatures are a mixture of those of the four seasons.
"""

from gricean import Axis, Finding, Model, Parameter, log, normal, normalize, softmax, table


def model() -> Model:
    degrees = Axis("degrees", range(-15, 35))
    warm, cold = Axis("warm", range(-9, 30, 2)), Axis("cold", range(-9, 30, 2))
    season = Axis("season", ["winter", "spring", "summer", "autumn"])
    compared = Axis("compared", ["season", "year"])
    utterance = Axis("utterance", ["warm", "cold", "not warm", "not cold", "silence"])
    alpha = Parameter("alpha", default=2, within="(0, inf)")
    cost = Parameter("cost", default=1, within="[0, inf)")
    spread = Parameter("spread", default=5, within="(0, inf)")

    usual = table({"winter": 0, "spring": 10, "summer": 20, "autumn": 10}, season)
    length = table(lambda u: 0 if u == "silence" else len(u.split()), utterance)
    meanings = {
        "warm": degrees > warm,
        "cold": degrees < cold,
        "not warm": degrees <= warm,
        "not cold": degrees >= cold,
        "silence": 1,
    }
    true = sum((utterance == u) * meanings[u] for u in utterance)

    seasonal = normal(degrees, usual, spread)
    prior = seasonal.at(season="winter")
    background = (compared == "season") * prior + (compared == "year") * seasonal.sum(season) / 4
    L0 = normalize(background * true, over=degrees)
    S1 = softmax(alpha * (log(L0) - cost * length), over=utterance)
    L1 = normalize(prior * S1, over=(degrees, warm, cold, compared))
    return Model(tables={"prior": prior, "L0": L0, "S1": S1, "L1": L1}, findings=FINDINGS)


FINDINGS = [
    Finding(
        "the_word_reveals_the_comparison",
        "L1(compared=season | utterance=warm) > 1/2 > L1(compared=season | utterance=cold)",
        says='A winter day called "warm" is taken to be warm for the season, and one called "cold" cold for the year.',
    ),
]
