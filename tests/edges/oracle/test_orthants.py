"""The sign of a polynomial on a box, from its coefficients. Each root here is known beforehand."""

from fractions import Fraction as F

import pytest
from flint import fmpq, fmpq_mpoly_ctx

from gricean_oracle import orthants
from gricean_oracle.orthants import orthant_sign
from gricean_spec.intervals import Interval

VARIABLES = x, y, z = fmpq_mpoly_ctx.get(("x", "y", "z"), "lex").gens()
LINE, POSITIVE, UNIT = Interval(), Interval(F(0)), Interval(F(0), F(1))
ENDS = [(0, None), (2, None), (-3, None), (None, 0), (None, 3), (None, -2), (0, 1), (2, 5), (-3, -1), (-1, 2)]


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(("low", "high"), ENDS)
def test_a_line_has_a_sign_just_when_its_root_lies_outside(low, high, place):
    box = [LINE] * 3
    box[place] = within = Interval(*(None if end is None else F(end) for end in (low, high)))
    for quarters in range(-16, 24):
        root = F(quarters, 4)
        expected = None if root in within else 1 if low is not None and root <= low else -1
        assert orthant_sign(VARIABLES[place] - fmpq(quarters, 4), box) == expected, root


@pytest.mark.parametrize(
    ("polynomial", "box", "sign"),
    [
        (0 * x, [LINE] * 3, 0),
        (0 * x - 2, [LINE] * 3, -1),
        (x + 1, [LINE] * 3, None),
        (1 - x * y * z, [UNIT] * 3, 1),
        (99 - 100 * x * y * z, [UNIT] * 3, None),
        (x + y - z + 1, [POSITIVE, POSITIVE, UNIT], 1),
        (x + y + z, [POSITIVE, POSITIVE, Interval(F(-1))], None),
        (x**3 - x**2, [UNIT] * 3, -1),
        (x * y**2 - z * y**3, [Interval(F(1)), UNIT, UNIT], 1),
        (x * y**3 - z * y**2, [Interval(F(1)), UNIT, UNIT], None),
    ],
)
def test_a_sign_on_a_box_in_several_variables(polynomial, box, sign):
    assert orthant_sign(polynomial, box) == sign


@pytest.mark.parametrize(("polynomial", "terms"), [(x**9 + y**9 + 1, 30), ((x + 1) ** 3 * (y + 1) ** 2, 12)])
def test_a_polynomial_that_may_grow_past_the_limit_is_not_expanded(monkeypatch, polynomial, terms):
    for limit, sign in ((terms, 1), (terms - 1, None)):
        monkeypatch.setattr(orthants, "MOST_TERMS", limit)
        assert orthant_sign(polynomial, [UNIT, POSITIVE, LINE]) == sign


def test_only_the_variables_that_move_are_charged_for():
    """A stored certificate must be checked within the steps that were enough when it was written."""
    costs = []
    assert orthant_sign(x**5 + y**2 + 1, [UNIT, POSITIVE, UNIT], costs.append) == 1
    assert costs == [6 * 3 * (3 + 2)]
