import pickle
import shlex

import pytest

import gricean
from gricean import BadInput, Proved, Refuted, Unknown, prove
from gricean.proving import decide_finding

BLUE = "S1(utterance=blue | state=blue_circle) > S1(utterance=circle | state=blue_circle)"
IMPLICATURE = "L1(state=3 | utterance=some) < L0(state=3 | utterance=some)"


@pytest.mark.parametrize(
    ("claim", "free", "where"),
    [
        ("exp(x) >= 1 + x", ["x"], None),
        ("k * log(k) >= -exp(-1)", ["k"], None),
        ("x * x + k * k >= 2 * x * k", ["x", "k"], None),
        ("exp(k) - 2 * k > 2 - 2 * log(2) - 1e-30", ["k"], None),
        ("(k * k - 2)**2 + 1e-30 > 0", ["k"], None),
        ("k**3 * exp(-k / 1000000) < 1.35e18", ["k"], None),  # the maximum is 27e18 / e³ = 1.344e18
        ("diff(mean(S(a)), x) > 0", ["x", "k"], None),  # k times a variance
        ("x + k < 1.42", [], "x * x + k * k < 1"),
        ("k < 2", [], "k * k == 2"),
        ("x * k < 1", [], "0 < x < 1 / k"),
        ("prior(a=1) <= 1/2", ["p"], None),
        ("some(a=2) == p", [], "p > 0"),
        ("S(a=2) > S(a=0) iff x > 0", ["x", "k"], None),
        ("k**5 > k + 1 implies k > 1.167", ["k"], None),
        ("prior(a) > 0", [], "0 < p < 1"),
        ("log(prior(a=2)) < log(prior(a=0))", [], "p < 1/2"),  # −∞ at p = 0
    ],
)
def test_true_claims_are_proved(small, claim, free, where):
    verdict = prove(small, claim, free, where)
    assert isinstance(verdict, Proved), verdict
    assert gricean.verify(verdict.certificate, small).accepted


@pytest.mark.parametrize(
    ("claim", "free", "where", "counterexample"),
    [
        ("exp(x) > 1 + x", ["x"], None, {"x": "0"}),
        ("k * log(k) > -exp(-1)", ["k"], None, {"k": "exp(-1)"}),
        ("(k * k - 2)**2 > 0", ["k"], None, {"k": "2**(1/2)"}),
        ("k < 3141592.6", ["k"], None, {"k": "3141593"}),
        ("k < log(2)", [], "k <= log(2)", {"k": "log(2)"}),
        ("(7 * k - 3)**2 > 1e-30", ["k"], None, {"k": "3/7"}),
        ("prior(a=1) < 1/2", ["p"], None, {"p": "1/2"}),
        ("prior(a=0) > 0", ["p"], None, {"p": "1"}),
        ("some(a=2) == p", ["p"], None, {"p": "0"}),  # undefined there
        ("(k - 3) / (k - 3) == 1", ["k"], None, {"k": "3"}),
        ("(1 + 1/k)**k < exp(1) - 1e-20", ["k"], None, {"k": "135914091422952261768"}),  # e/2k is what is missing
        ("k > 0 and 1 > 2", [], None, {}),
    ],
)
def test_false_claims_are_refuted_at_the_simplest_point(small, claim, free, where, counterexample):
    verdict = prove(small, claim, free, where)
    assert isinstance(verdict, Refuted), verdict
    assert verdict.counterexample == counterexample


def test_a_tie_without_a_closed_form_is_given_by_its_polynomial(small):
    verdict = prove(small, "(k**5 - k - 1)**2 > 0", ["k"])
    assert verdict.counterexample["k"].startswith("the root of k**5 - k - 1 between 1.16730397826")


@pytest.mark.parametrize("where", ["k > 2 and k < 1", "k < 0", "k * k < -1", "x < k and k < x"])
def test_an_empty_range_is_bad_input(small, where):
    with pytest.raises(BadInput, match="empty"):
        prove(small, "k > 0", where=where)


def test_a_claim_with_no_defined_cell_is_bad_input(small):
    with pytest.raises(BadInput, match="no defined cell"):
        prove(small, "some(a) > 2", ["k"], p=0)


def test_rows_that_are_undefined_throughout_are_left_out():
    verdict = prove("apples-joint", "belief(state | access, observed) <= 1", ["base_rate"])
    assert "24 of 64 cells are undefined throughout" in str(verdict)  # observed > access in 6 of 16 rows


def test_a_counterexample_has_both_sides_and_replays(cli):
    verdict = prove("apples-joint", IMPLICATURE, base_rate="1/2", null_weight=4)
    assert [side.exact for side in verdict.sides] == ["55/377", "1/7"]
    assert "8/2639" in cli(*shlex.split(verdict.replay)[1:]).out


def test_a_counterexample_names_its_cell():
    verdict = prove("qing-franke", "S1(utterance | state=blue_circle) < 0.9", ["alpha"], cost=0)
    assert (verdict.counterexample, verdict.cell) == ({"alpha": "4"}, {"utterance": "blue"})  # 2^α > 9


def test_sides_with_the_same_limit_at_infinity_are_told_apart():
    game = gricean.load("reference-game", depth=2, costs={"green": 0.5, "blue": 0.5})
    smaller, larger = (f"L2(state=green_circle | utterance={word})" for word in ("circle", "green"))
    assert isinstance(prove(game, f"{smaller} < {larger}", ["alpha"]), Proved)
    assert isinstance(prove(game, f"{smaller} >= {larger}", where="alpha > 30"), Refuted)


def test_related_ranges():
    claim = "L1(state=green_square | utterance=green) > L1(state=green_circle | utterance=green)"
    # 71 + 41/e > 30 · 2^α up to α = 1.5207…
    below, above = (f"alpha < {end} and 0 < cost < 1/alpha" for end in (1.52, 1.53))
    assert isinstance(prove("qing-franke", claim, where=below, listener_prior="salience"), Proved)
    assert isinstance(prove("qing-franke", claim, where=above, listener_prior="salience"), Refuted)


def test_a_verdict_is_no_truth_value_and_pickles():
    verdict = prove("qing-franke", BLUE, ["alpha"], "cost < log(2)")
    with pytest.raises(TypeError, match="isinstance"):
        bool(verdict)
    assert pickle.loads(pickle.dumps(verdict)) == verdict


def test_running_out_of_steps_gives_unknown():
    verdict = prove("qing-franke", BLUE, ["alpha"], "cost < log(2)", effort=1e-4)
    assert isinstance(verdict, Unknown) and verdict.unsettled


def test_unknown_says_what_is_settled(small):
    # True, but the margin is lost at infinity in a way that no rung follows.
    verdict = prove(small, "(1 + 1/k)**k < exp(1 - 1/(2*k + 2))", ["k"], effort=0.02)
    assert isinstance(verdict, Unknown) and verdict.settled[0].startswith("k in (")


def test_findings_are_decided_at_each_of_their_settings():
    finding = gricean.Finding("some", "L0(state=1 | utterance=some) > 1/100", each={"n": [2, 3, 9]})
    decided = decide_finding("apples-joint", finding)
    assert [verdict.verdict for verdict in decided.verdicts] == ["proved", "proved", "refuted"]
    assert decided.verdict.settings == {"n": 9} and not decided.as_expected
