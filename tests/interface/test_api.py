"""`exact`, `evaluate` and `compile`, as a user calls them."""

import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy
import xarray as xr

import gricean

SOME = "L1(state | utterance=some)"
SAYS_BLUE = "S1(utterance=blue | state=blue_circle)"


def says_blue(alpha, cost):
    return 1 / (1 + np.exp(alpha * (cost - np.log(2))))


def test_the_apples_posterior_is_the_published_fraction():
    result = gricean.exact("apples-joint", SOME)
    assert result.dims == ("state",)
    assert result.sel(state=3).item() == sympy.Rational(17187500744, 34628907583)
    assert gricean.exact("apples-joint", "L1(state=3 | utterance=some)") == sympy.Rational(17187500744, 34628907583)


def test_free_and_where_leave_parameters_symbolic():
    p = sympy.Symbol("base_rate")
    assert gricean.exact("apples-joint", "prior(state=3)", free=["base_rate"]) == p**3
    assert gricean.exact("apples-joint", "prior(state=n)", where="base_rate > 1/2", n=5) == p**5


def test_digits_come_where_the_formula_is_refused():
    query, deep = "L12(state=green_square | utterance=green)", {"depth": 12, "alpha": 3}
    with pytest.raises(gricean.BadInput):
        gricean.exact("reference-game", query, **deep)
    digits = gricean.exact("reference-game", query, digits=40, **deep)
    assert float(digits) == pytest.approx(gricean.evaluate("reference-game", query, **deep), rel=1e-8)


def test_each_array_adds_a_dimension():
    alphas, costs = np.linspace(0.5, 3, 6), [0, Fraction(1, 4), "log(2)"]
    result = gricean.evaluate("qing-franke", SAYS_BLUE, cost=costs, alpha=alphas)
    assert result.dims == ("cost", "alpha")
    np.testing.assert_allclose(result, says_blue(alphas, np.c_[[0, 0.25, np.log(2)]]))
    assert isinstance(gricean.evaluate("qing-franke", SAYS_BLUE), float)


def test_structure_and_exact_values_sweep_too():
    result = gricean.evaluate("apples-joint", "prior", n=[1, 2], base_rate=[0.5])
    assert result.dims == ("n", "base_rate", "state")
    np.testing.assert_allclose(result[:, 0], [[0.5, 0.5, np.nan], [0.25, 0.5, 0.25]])
    assert list(gricean.exact("apples-joint", "prior(state=0)", base_rate=[0.5, 0.9]).values) == [
        sympy.Rational(1, 8),
        sympy.Rational(1, 1000),
    ]


def test_a_loop_over_evaluate_plans_once(monkeypatch):
    gricean.evaluate("qing-franke", SAYS_BLUE, alpha=1, cost=0.5)
    monkeypatch.delattr("gricean_impl.engine.plan")
    for alpha in (2, 3.5):
        assert gricean.evaluate("qing-franke", SAYS_BLUE, alpha=alpha, cost=0.1) == pytest.approx(says_blue(alpha, 0.1))


def test_data_arrays_broadcast_by_name():
    alpha, cost = xr.DataArray([1.0, 2.0], dims="person"), xr.DataArray([0.1, 0.9], dims="person")
    result = gricean.evaluate("qing-franke", SAYS_BLUE, alpha=alpha, cost=cost)
    assert result.dims == ("person",)
    np.testing.assert_allclose(result, says_blue(alpha, cost))


def test_dask_input_stays_lazy_and_runs_on_a_cluster():
    distributed = pytest.importorskip("dask.distributed")
    alpha = xr.DataArray(np.linspace(0.5, 9, 1000), dims="draw").chunk(250)
    lazy = gricean.evaluate("qing-franke", "S1(utterance | state=blue_circle)", alpha=alpha, cost=[0.1, 0.9])
    assert lazy.chunks[0] == (250,) * 4
    with distributed.Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        result = lazy.compute()
    np.testing.assert_allclose(result.sel(utterance="blue"), says_blue(alpha.values[:, None], np.array([0.1, 0.9])))


def test_a_compiled_model_broadcasts_and_pickles():
    speaker = pickle.loads(pickle.dumps(gricean.compile("qing-franke", "S1", cost=0.3)))
    assert speaker.axes == ("state", "utterance")
    alphas, costs = np.c_[1.0:3.0], np.r_[0.0:0.3:0.1]
    np.testing.assert_allclose(speaker(alpha=alphas, cost=costs)[..., 2, 3], says_blue(alphas, costs))
    np.testing.assert_allclose(speaker()[2, 3], says_blue(1, 0.3))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"alpha": [1, -1]}, "alpha"),
        ({"alpha": np.ones((2, 2))}, "2 dimensions"),
        ({"alpah": [1, 2]}, 'did you mean "alpha"'),
        ({"alpha": "1e-400"}, "beyond the range of floats"),
        ({"n": []}, "no values"),
        ({"alpha": range(1, 10**6), "base_rate": np.full(10**6, 0.5)}, "past the limit"),
    ],
)
def test_bad_sweeps_are_refused(settings, message):
    with pytest.raises(gricean.BadInput, match=message):
        gricean.evaluate("apples-joint", SOME, **settings)


def test_floats_need_none_of_the_heavy_libraries():
    program = (
        "import sys, gricean; assert 'numpy' not in sys.modules; gricean.compile('apples-joint', 'L1')();"
        "print([name for name in ('sympy', 'flint', 'pandas', 'xarray', 'scipy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_every_public_name_exists():
    assert all(getattr(gricean, name) for name in dir(gricean))
