"""Saved results that are right, but are rounded or wrongly described.

With a true of s1 and b true of both, L1(s1 | b) = 1 / (2 + 2 ** alpha), and L1(s1 | a) = 1.
"""

import json

import pytest

import gricean

LEXICON = {"a": {"s1": 1}, "b": {"s1": 1, "s2": 1}}
TRANSPOSED = {"s1": {"a": 1, "b": 1}, "s2": {"b": 1}}
AT_ALPHA_3 = ",s1,s2\na,1,0\nb,0.100000,0.900000\n"


@pytest.fixture
def judge(tmp_path):
    def judge(text, query="L1", lexicon=LEXICON, **settings):
        (tmp_path / "saved.txt").write_text(text, encoding="utf-8")
        try:
            return gricean.check("reference-game", query, tmp_path / "saved.txt", lexicon=lexicon, **settings)
        except gricean.Mismatch as mismatch:
            return mismatch.report

    return judge


def test_a_forgotten_parameter_is_found_and_is_still_a_mismatch(judge):
    report = judge(AT_ALPHA_3)
    assert report.verdict == "mismatch"
    assert "right with `--set alpha=3`" in str(report)
    assert "unless you --set them: alpha = 1" in str(report)


def test_a_parameter_that_was_given_is_not_second_guessed(judge):
    assert "--set alpha" not in str(judge(AT_ALPHA_3, alpha=2))


def test_no_value_is_offered_for_numbers_that_no_value_gives(judge):
    assert not judge(AT_ALPHA_3.replace("a,1,0", "a,0.5,0.5")).holds


def test_one_row_without_its_condition_is_recognised(judge):
    assert judge('"","x"\n"s1",0.1\n"s2",0.9\n', alpha=3).holds == ["right as the query 'L1(state | utterance=b)'"]


def test_results_show_that_the_lexicon_is_transposed(judge):
    assert "right with the lexicon transposed" in str(judge(AT_ALPHA_3, lexicon=TRANSPOSED, alpha=3))
    with pytest.raises(gricean.BadInput, match="lexicon looks transposed"):
        judge("utterance" + AT_ALPHA_3, lexicon=TRANSPOSED, alpha=3)


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        ([0.3333, 0.6666, 0, 3.3332e-07], "match"),  # as jsonlite writes them
        ([0.3334, 0.6666, 0, 3.3332e-07], "mismatch"),
        ([0.3333, 0.6666, 0, 3.3342e-07], "mismatch"),
        ([0.33332, 0.66665, 0, 3.33324e-07], "mismatch"),  # With five decimals, it would have shown the third.
    ],
)
def test_a_tiny_number_does_not_raise_the_precision_of_the_others(judge, cells, verdict):
    prior = {"s1": 1, "s2": 2, "s3": 8e-5, "s4": 1e-6}  # over 3.000081: 0.333324, 0.666649, 2.7e-5, 3.33324e-7
    text = json.dumps([{"utterance": "a", "state": s, "probability": x} for s, x in zip(prior, cells, strict=True)])
    assert judge(text, "L0", {"a": dict.fromkeys(prior, 1)}, prior=prior).verdict == verdict


def test_zeros_that_pad_do_not_make_single_floats(judge):
    report = judge("   s1        s2\na 1.0000000 0.0000000\nb 0.1666667 0.8333333\n", alpha=2)
    assert report.precision == "the precision of its 7 decimals"


def test_a_function_that_rounds_is_told_so():
    with pytest.raises(gricean.Mismatch, match="rounding to 2 decimals"):
        gricean.check("reference-game", "L1", lambda: [[1, 0], [0.17, 0.83]], lexicon=LEXICON, alpha=2)
