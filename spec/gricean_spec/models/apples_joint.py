"""Scalar implicature when the listener knows neither what the speaker could see nor what they saw.

Buenagua, Kephart, Malone and Tran, after Scontras, Tessler and Franke, *Probabilistic language understanding*,
chapter 2. Of n apples, `state` are red. The speaker looks at `access` of them, and sees `observed` red ones.
"""

from gricean_spec import Axis, Finding, Model, Parameter, binomial, hypergeometric, log, normalize, softmax, table


def model(n: int = 3) -> Model:
    state, access, observed = (Axis(name, range(n + 1)) for name in ("state", "access", "observed"))
    utterance = Axis("utterance", ["all", "some", "none", "null"])
    base_rate = Parameter("base_rate", default=0.8, within="(0, 1)")
    alpha = Parameter("alpha", default=1, within="(0, inf)")
    null_weight = Parameter("null_weight", default=1e-7, within="(0, inf)")

    seen = hypergeometric(observed, population=n, successes=state, draws=access)
    prior = binomial(state, n, base_rate)
    true = table(lambda u, s: {"all": s == n, "some": s > 0, "none": s == 0, "null": True}[u], utterance, state)
    weight = table({"all": 1, "some": 1, "none": 1, "null": null_weight}, utterance)

    L0 = normalize(prior * true, over=state)
    belief = normalize(prior * seen, over=state)
    S1 = softmax(alpha * (belief * log(L0)).sum(state), over=utterance, weight=weight)
    L1 = normalize(prior * seen * S1, over=(state, access, observed))
    return Model(
        tables={"prior": prior, "L0": L0, "belief": belief, "S1": S1, "L1": L1},
        findings=FINDINGS,
        generators={"n": [1, 2, 3, 4, 5]},
    )


# Findings

ALL = ["base_rate", "alpha", "null_weight"]
THREE = {"n": 3}
FROM_1, FROM_2 = {"n": range(1, 11)}, {"n": range(2, 11)}
IMPLICATURE = "L1(state=n | utterance=some) < L0(state=n | utterance=some)"


def above(low: str, high: str, claim: str) -> str:
    """`claim` holds just when the base rate is above a threshold between `low` and `high`."""
    return f"(base_rate >= {high} implies {claim}) and ({claim} implies base_rate > {low})"


FINDINGS = [
    Finding(
        "all_forces_full_access",
        "L1(state=n, access=n, observed=n | utterance=all) == 1",
        free=ALL,
        each=FROM_1,
        says='After "all", every apple is red and the speaker saw them all.',
    ),
    Finding(
        "none_forces_full_access",
        "L1(state=0, access=n, observed=0 | utterance=none) == 1",
        free=ALL,
        each=FROM_1,
        says='After "none", no apple is red and the speaker saw them all.',
    ),
    Finding(
        "some_needs_a_red_apple_seen",
        "L1(state=0 | utterance=some) == L1(access=0 | utterance=some) == L1(observed=0 | utterance=some) == 0",
        free=ALL,
        each=FROM_1,
        says='After "some", the speaker has seen at least one red apple.',
    ),
    Finding(
        "some_implicates_not_all",
        IMPLICATURE,
        free=["base_rate"],
        settings=THREE,
        says='At any base rate, "some" makes three red apples less likely than its literal meaning does.',
    ),
    Finding(
        "some_implicates_not_all_for_more_apples",
        IMPLICATURE,
        each={"n": range(2, 21)},
        says="The implicature does not depend on there being three apples.",
    ),
    Finding(
        "some_always_implicates_not_all",
        IMPLICATURE,
        free=ALL,
        settings=THREE,
        holds=False,
        says="The implicature does not hold everywhere: more red apples make it likelier that the speaker sees one.",
    ),
    Finding(
        "some_implicates_not_all_given_full_access",
        "L1(state=n | utterance=some, access=n) < L0(state=n | utterance=some)",
        free=ALL,
        each=FROM_2,
        says="If the speaker is known to have seen every apple, the implicature never fails.",
    ),
    Finding(
        "some_state_3_beats_2",
        above("0.775174202372", "0.775174202374", "L1(state=3 | utterance=some) > L1(state=2 | utterance=some)"),
        free=["base_rate"],
        settings=THREE,
        says='After "some", three red apples are likelier than two just when the base rate is above 0.77517.',
    ),
    Finding(
        "some_state_2_beats_1",
        "L1(state=2 | utterance=some) > L1(state=1 | utterance=some) iff base_rate > 3/7",
        free=ALL,
        settings=THREE,
        says='After "some", two red apples are likelier than one just when the base rate is above 3/7.',
    ),
    Finding(
        "some_two_or_more_exceeds_base_rate",
        "L1(state>=2 | utterance=some) > base_rate",
        free=ALL,
        settings=THREE,
        says='After "some", the chance of two or three red apples exceeds the base rate.',
    ),
    Finding(
        "some_access_2_beats_1",
        "L1(access=2 | utterance=some) > L1(access=1 | utterance=some)",
        free=ALL,
        settings=THREE,
        says='A speaker who says "some" is likelier to have seen two apples than one.',
    ),
    Finding(
        "some_access_1_beats_3",
        above("0.712383751892", "0.712383751894", "L1(access=1 | utterance=some) > L1(access=3 | utterance=some)"),
        free=["base_rate"],
        settings=THREE,
        says="Having seen one apple is likelier than three just when the base rate is above 0.71238.",
    ),
    Finding(
        "some_access_2_beats_3",
        above("0.518184412484", "0.518184412486", "L1(access=2 | utterance=some) > L1(access=3 | utterance=some)"),
        free=["base_rate"],
        settings=THREE,
        says="Having seen two apples is likelier than three just when the base rate is above 0.51818.",
    ),
    Finding(
        "some_fewer_observed_is_likelier",
        "L1(observed=1 | utterance=some) > L1(observed=2 | utterance=some) > L1(observed=3 | utterance=some) > 0",
        free=ALL,
        settings=THREE,
        says='After "some", one red apple seen is likelier than two, and two than three, which stays possible.',
    ),
    Finding(
        "some_observed_3_is_rare",
        "0.05 < L1(observed=3 | utterance=some) < 0.1",
        settings=THREE,
        says='Between 5% and 10% of speakers who say "some" saw three red apples.',
    ),
    Finding(
        "null_less_access_is_likelier",
        " > ".join(f"L1(access={a} | utterance=null)" for a in range(4)),
        free=ALL,
        settings=THREE,
        says="The more apples a speaker saw, the worse that explains their silence.",
    ),
    Finding(
        "null_leaves_most_apples_red",
        "L1(state>=2 | utterance=null) > 0.8",
        free=["alpha", "null_weight"],
        settings=THREE,
        says="After silence, two or three red apples still have more than 80%.",
    ),
    Finding(
        "all_and_none_need_full_access",
        "S1(utterance in {all, none} | access<n) == 0",
        free=ALL,
        each=FROM_1,
        says='A speaker who has not seen every apple never says "all" or "none".',
    ),
    Finding(
        "no_access_forces_null",
        "S1(utterance=null | access=0, observed=0) == 1",
        free=ALL,
        each=FROM_1,
        says="A speaker who has seen nothing keeps silent.",
    ),
    Finding(
        "prior_rises_with_state",
        "prior(state=0) < prior(state=1) < prior(state=2) < prior(state=3) iff base_rate > 3/4",
        free=ALL,
        settings=THREE,
        says="Each further red apple is likelier in the prior just when the base rate is above 3/4.",
    ),
    Finding(
        "prior_favours_two_and_three",
        "prior(state=2) > prior(state<=1) and prior(state=3) > prior(state<=1) iff 3 * base_rate**2 - base_rate**3 > 1",
        free=ALL,
        settings=THREE,
        says="Two and three red apples each outweigh zero and one together just when the base rate is above 0.6527.",
    ),
    Finding(
        "unseen_apple_keeps_base_rate",
        "belief(state=2 | access=2, observed=1) == base_rate",
        free=ALL,
        settings=THREE,
        says="To the speaker, an apple out of sight is red at the base rate.",
    ),
    # The write-up reads six claims off bar charts that are not true as stated. Each has the nearest truth below it.
    Finding(
        "null_means_no_red_observed",
        "L1(observed=0 | utterance=null) == 1",
        settings=THREE,
        holds=False,
        says="The write-up has silence mean that no red apple was seen, which is only very likely.",
    ),
    Finding(
        "null_nearly_means_no_red_observed",
        "1 - 2e-7 < L1(observed=0 | utterance=null) < 1",
        settings=THREE,
        says="After silence, the chance that a red apple was seen is below two in ten million.",
    ),
    Finding(
        "null_rules_out_full_access",
        "L1(access=3 | utterance=null) == 0",
        settings=THREE,
        holds=False,
        says="The write-up has silence rule out full access, which is only very unlikely.",
    ),
    Finding(
        "null_nearly_rules_out_full_access",
        "0 < L1(access=3 | utterance=null) < null_weight",
        free=ALL,
        settings=THREE,
        says="After silence, the chance of full access is positive, and smaller than the weight of silence.",
    ),
    Finding(
        "null_no_access_at_base_rate",
        "L1(access=0 | utterance=null) == base_rate",
        settings=THREE,
        holds=False,
        says="The write-up gives no access the base rate after silence; it has 0.8065, near 0.8 by accident.",
    ),
    Finding(
        "null_no_access_tends_to_25_31",
        "0 < 25/31 - L1(access=0 | utterance=null) < 2 * null_weight",
        free=["null_weight"],
        settings=THREE,
        says="That chance tends to 25/31 as the weight of silence goes to 0.",
    ),
    Finding(
        "null_keeps_the_prior",
        "L1(state | utterance=null) == prior(state)",
        settings=THREE,
        holds=False,
        says="The write-up has silence leave the prior as it was; three red apples fall from 0.512 to 0.413.",
    ),
    Finding(
        "null_levels_states_2_and_3",
        "0 < L1(state=3 | utterance=null) - L1(state=2 | utterance=null) < 2e-8",
        settings=THREE,
        says="Silence all but removes the lead that three red apples have over two in the prior.",
    ),
    Finding(
        "some_rules_out_full_access",
        "L1(access=3 | utterance=some) == 0",
        settings=THREE,
        holds=False,
        says='The write-up has "some" rule out full access, which keeps a probability of 0.27.',
    ),
    Finding(
        "some_leaves_full_access_open",
        "0.27 < L1(access=3 | utterance=some) < 0.28",
        settings=THREE,
        says='More than a quarter of speakers who say "some" saw every apple.',
    ),
    Finding(
        "speaker_picks_the_best_word",
        "S1(utterance=all | access=3, observed=3) == 1",
        settings=THREE,
        holds=False,
        says='The write-up has the speaker pick the best word; on seeing three red apples, "some" still has 0.34.',
    ),
    Finding(
        "speaker_prefers_the_best_word",
        "S1(utterance=all | access=n, observed=n) > S1(utterance=some | access=n, observed=n) > 0",
        free=ALL,
        each=FROM_2,
        says='A speaker who sees only red apples prefers "all", and sometimes says "some".',
    ),
]
