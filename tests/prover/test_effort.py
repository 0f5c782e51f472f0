"""The search spends no work on a method that is all but sure to fail."""

import pytest

from gricean import Proved, prove
from gricean_oracle.forms import NormalForms
from gricean_spec import Axis, Model, Parameter, exp, table


def test_bounds_come_before_algebra_on_hundreds_of_exponentials(monkeypatch):
    k = Axis("k", range(1, 301))
    x = Parameter("x", 1, "(0, 2)")
    # The mean of the weights lies between 1 and e, and x² − 2x + 1.1 is at least 0.1.
    weights = exp(1 / table(list(range(1, 301)), k))
    model = Model({"T": weights.sum(k) / 300 * (x * x - 2 * x + 1.1)})
    monkeypatch.setattr(NormalForms, "__call__", lambda *_: pytest.fail("The normal form is past the budget."))
    assert isinstance(prove(model, "T > 1/20", free=["x"]), Proved)
