import math
from fractions import Fraction

import pytest

from gricean import BadInput, region

BLUE = "S1(utterance=blue | state=blue_circle) > S1(utterance=circle | state=blue_circle)"
GREEN = "L1(state=green_square | utterance=green) > L1(state=green_circle | utterance=green)"


def first_line(found):
    assert not found.unknown
    return str(found).splitlines()[0]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "cost < log(2)"),
        ({"speaker_goal": "action"}, "cost < 1/2"),
        ({"speaker_belief": "salience"}, "cost < log(169/139)"),
    ],
)
def test_thresholds_in_closed_form(settings, expected):
    assert first_line(region("qing-franke", BLUE, "cost", ["alpha"], **settings)) == expected


@pytest.mark.parametrize(
    ("claim", "over", "free", "where", "expected"),
    [
        ("some(a=2) <= 1/3", "p", [], None, "0 < p <= 1/3"),  # undefined at 0
        ("prior(a) > 0", "p", [], None, "0 < p < 1"),
        ("x * x - k * x + 1 > 0", "k", ["x"], None, "k < 2"),
        ("k * k == 2", "k", [], None, "k = 2**(1/2)"),
        ("(k * k - 2)**2 > 0", "k", [], "k < 5", "k < 2**(1/2) or 2**(1/2) < k < 5"),
        ("k <= 1e7 * log(3)", "k", [], None, "k <= 10000000*log(3)"),
        ("1 / (k - 2) < 0", "k", [], None, "k < 2"),
        ("k > 0", "k", [], None, "every k"),
        ("k < 0", "k", [], None, "no k satisfies the claim"),
        ("x > exp(exp(-300)) - 1", "x", [], None, "x > exp(exp(-300)) - 1"),
        ("k > log(2) and 0/0 > 0", "k", [], None, "no k satisfies the claim"),
        (
            "(1 - a)*(p + (a - 2)**2)/(p + (a - 2)**2) >= 0",
            "p",
            [],
            None,
            "no p satisfies the claim",
        ),  # a=2 fails or is undefined
        ("k > x", "k", [], "0 < x < 3", "k >= 3"),
    ],
)
def test_ends_are_exact_and_open_or_closed(small, claim, over, free, where, expected):
    assert first_line(region(small, claim, over, free, where)) == expected


def test_two_roots_close_together_are_both_found(small):
    found = region(small, "k * exp(-k) < 0.3678794", "k")
    (gap,) = found.fails
    assert [float(end) * math.exp(-float(end)) for end in (gap.low, gap.high)] == pytest.approx([0.3678794] * 2, 1e-13)
    assert gap.low.closed and float(gap.low) < 1 < float(gap.high) and not found.unknown


def test_an_algebraic_end_has_its_polynomial():
    (span,) = region("apples-joint", "L1(state=3 | utterance=some) > L1(state=2 | utterance=some)", "base_rate").holds
    assert span.low.decimal.startswith("0.77517420237") and "base_rate**6" in span.low.polynomial
    assert not span.low.closed and span.high.exact == "1"


def test_a_transcendental_end_has_a_bracket():
    (span,) = region("qing-franke", GREEN, "alpha", listener_prior="salience", digits=8).holds
    low, high = (71 + 41 * math.exp(-alpha / 2) - 30 * 2**alpha for alpha in map(float, span.high.bracket))
    assert low > 0 > high and span.high.decimal == "1.5788339" and span.high.exact is None


def test_an_end_that_is_reached_only_in_a_limit():
    found = region("qing-franke", GREEN, "alpha", ["cost"], listener_prior="salience")
    assert first_line(found) == "alpha <= log(71/30)/log(2)"


def test_boxes_hold_the_true_area(small):
    found = region(small, "x * x + k * k < 1", ("k", "x"), where="k < 1 and 0 < x < 1", effort=0.1)
    shares = found.shares
    assert shares["holds"] < math.pi / 4 < shares["holds"] + shares["unknown"] and shares["unknown"] < Fraction(1, 25)
    assert all(k[1] ** 2 + x[1] ** 2 <= 1 for k, x in found.holds)
    assert all(k[0] ** 2 + x[0] ** 2 >= 1 for k, x in found.fails)


@pytest.mark.parametrize(
    ("over", "where", "message"),
    [(("k", "x"), None, "bounded"), (("k", "x", "p"), None, "one parameter"), ("k", "k < 0", "empty")],
)
def test_bad_ranges(small, over, where, message):
    with pytest.raises(BadInput, match=message):
        region(small, "k > 1", over, where=where)


def test_boxes_of_a_claim_with_no_defined_cell_are_bad_input(small):
    with pytest.raises(BadInput, match="no defined cell"):
        region(small, "x > k and 0/0 > 0", ("k", "x"), where="k < 1 and 0 < x < 1")


def test_digits_before_an_ellipsis_are_not_rounded_up(small):
    (span,) = region(small, "k**3 + k < 1", "k", digits=5).holds  # 0.6823278…
    assert (span.high.decimal, str(span.high)) == ("0.68233", "0.68232…")


def test_a_region_says_when_its_time_ran_out(small):
    assert "time limit" in str(region(small, "k > 1", "k", time_limit=0))
    assert "time limit" in str(region(small, "k > x", ("k", "x"), where="k < 1 and 0 < x < 1", time_limit=0))
