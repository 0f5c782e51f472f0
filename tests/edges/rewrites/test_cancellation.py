"""Which differences need their own digits. Each case is marked by hand."""

import pytest

from edges.rewrites.small_tables import NAMES, lines
from gricean_impl.cancellation import fragile
from gricean_impl.graphs import operation_of
from gricean_spec.nodes import walk

DIFFERENCE = "(1 - exp(a * I))"


def found(text, **options):
    return sorted(operation_of(node) or "sum" for node in fragile(list(walk(eval(text, NAMES).node)), **options))


@pytest.mark.parametrize(
    "use",
    lines("""
normalize(D, i)
log(D)
a / D
D**a
D**0.5
D**1.5
D**-1
D**0
1 / D**2
1 / (D / a)
1 / (a * -D)
1 / D.at(i=0)
exp(1 / D)
0**D
G**D
g**D
(a * G)**D
"""),
)
def test_a_difference_needs_its_digits_as_a_weight_a_divisor_a_base_a_power_of_0_or_under_a_log(use):
    assert found(use.replace("D", DIFFERENCE)) == ["subtract"]


@pytest.mark.parametrize(
    "use",
    ["D", "D * a", "D / a", "D**1", "D**2", "D.sum(i)", "1 / exp(D)", "1 / a**D", "2**D", "W**D", "softmax(D, i)"],
)
def test_a_utility_or_a_result_does_not(use):
    assert not found(use.replace("D", DIFFERENCE))


def test_a_result_does_on_request():
    assert found(f"a * {DIFFERENCE}", relative=True) == found(DIFFERENCE, relative=True) == ["subtract"]


@pytest.mark.parametrize(
    ("divisor", "expected"),
    [
        ("exp(a) + c", "add"),
        ("exp(a) + n", "add"),
        ("exp(a) + Parameter('d', 0, '(-0.5, 1)')", "add"),
        ("exp(a) + table([0, -0.5], k)", "add"),
        ("exp(a) + -b", "add"),
        ("exp(a) + log(b)", "add"),
        ("exp(a) + b * c", "add"),
        ("exp(a) + c**3", "add"),
        ("a + (c * I).at(i=0)", "add"),
        ("(a * S).sum(j)", "sum"),
        ("S.sum(j) + a", "add sum"),
        ("log(a * b)", "log"),
        ("log(W)", "log"),
        ("exp(a) + g + G + p**c", ""),
        ("a + exp(c)", ""),
        ("a + normalize(c * S * S, j)", ""),
        ("(a * W).sum(j)", ""),
        ("c * a", ""),
        ("log(a)", ""),
        ("1 - p", ""),
        ("a + c", ""),
        ("W.at(j=0).rename(i=m) - p", ""),
    ],
)
def test_a_sum_may_cancel_only_if_it_has_a_negative_term_and_a_rounded_one(divisor, expected):
    assert found(f"1 / ({divisor})") == expected.split()
