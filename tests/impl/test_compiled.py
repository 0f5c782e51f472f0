"""Calling a compiled query: arguments, threads, memory and other processes."""

import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gricean
from gricean import Axis, Model, Parameter, softmax
from gricean_impl.running import buffers
from gricean_spec.errors import BadInput, TooLarge

SHAPE_WORD = "S1(utterance=square | state=green_square)"


def shape_word(alpha, cost):
    return 1 / (1 + np.exp(-alpha * cost) / 2**alpha)


@pytest.mark.parametrize(
    ("alpha", "cost"),
    [
        (2, np.float32(0.25)),
        (np.array([[2.0]]), np.array([0.25])),
        ([1, 2, 3], 0.25),
        (np.linspace(1, 2, 70)[:, None], np.linspace(-1, 1, 90)),
        (np.linspace(1, 2, 6000).reshape(60, 100).T[::-1], np.linspace(-1, 1, 120)[::2]),
        (np.linspace(1, 2, 3)[:, None, None], np.linspace(-1, 1, 800_000).reshape(2, -1)),
        (np.ones((0, 3)), 0.25),
    ],
)
def test_arguments_broadcast_as_in_numpy(alpha, cost):
    actual = gricean.compile("qing-franke", SHAPE_WORD)(alpha=alpha, cost=cost)
    expected = shape_word(np.asarray(alpha, dtype=float), np.asarray(cost, dtype=float))
    assert type(actual) is np.ndarray
    np.testing.assert_allclose(actual, expected, rtol=1e-13, strict=True)


def test_an_unused_parameter_is_checked_and_shapes_the_result():
    function = gricean.compile("qing-franke", "L0")
    assert function(listener_alpha=[1, 2]).shape == (2, 4, 3)
    assert function().shape == (4, 3)
    with pytest.raises(BadInput, match="listener_alpha"):
        function(listener_alpha=-1.0)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"alhpa": 1.0}, 'did you mean "alpha"'),
        ({"alpha": 0.0}, r"alpha=0.0 is outside its range \(0, inf\)"),
        ({"alpha": np.inf}, "outside its range"),
        ({"cost": np.nan}, "cost=nan"),
        ({"cost": [1, np.nan]}, "cost=nan"),
        ({"alpha": "2"}, "real number"),
        ({"alpha": None}, "real number"),
        ({"alpha": 1j}, "real number"),
        ({"alpha": 10**400}, "real number"),
        ({"alpha": np.ma.masked_equal([1, 2], 2)}, "masked"),
        ({"alpha": [1, 2], "cost": [1, 2, 3]}, "do not broadcast"),
    ],
)
def test_bad_arguments_are_refused_on_the_fast_path_too(given, message):
    function = gricean.compile("qing-franke", "L1")
    function()
    with pytest.raises(BadInput, match=message):
        function(**given)


def test_a_result_past_the_limit_is_refused_before_it_is_made():
    with pytest.raises(TooLarge, match="cells in one result"):
        gricean.compile("qing-franke", "L1")(alpha=np.ones((100_000, 1)), cost=np.ones(100_000))


@pytest.mark.parametrize("name", ["lambda", "self", "given", "result", "p0", "α"])
def test_a_parameter_may_have_any_name(name):
    def model():
        x = Axis("x", [0, 1])
        return Model(tables={"T": softmax(Parameter(name, default=1, within="[0.1, 5]") * x, over=x)})

    assert gricean.compile(model, "T")(**{name: 0.1})[1] == pytest.approx(1 / (1 + np.exp(-0.1)), rel=1e-14)


def test_a_result_is_the_callers_own():
    for function in (gricean.compile("qing-franke", "L0"), gricean.compile("hyperbole", "L1")):
        for alpha in (2.0, [1.0, 2.0]):
            first = function(alpha=alpha)
            kept = first.copy()
            first[...] = -1
            np.testing.assert_array_equal(function(alpha=alpha), kept)


def test_a_graph_deeper_than_the_stack_runs_and_pickles():
    function = gricean.compile("reference-game", "L250", depth=250)
    weights = np.array([[1.0, 0, 0], [0, 1, 1], [1, 1, 0], [0, 0, 1]])
    for _ in range(251):
        listener = weights / weights.sum(1, keepdims=True)
        weights = listener**0.5 / (listener**0.5).sum(0)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(function))(alpha=0.5), listener, rtol=1e-11)


def test_threads_may_share_one_function():
    function = gricean.compile("qing-franke", SHAPE_WORD, threads=3)
    alphas = [np.linspace(0.1, 5, count) + shift for shift in range(4) for count in (1, 50, 150_000)]
    with ThreadPoolExecutor(4) as pool:
        for alpha, actual in zip(alphas, pool.map(lambda alpha: function(alpha=alpha, cost=0.5), alphas), strict=True):
            np.testing.assert_allclose(actual, shape_word(alpha, 0.5), rtol=1e-13)


@pytest.mark.parametrize("method", ["dense", "sparse", "gather", "padded"])
@pytest.mark.parametrize("graded", [False, True])
def test_each_way_to_multiply_by_a_matrix_gives_the_listener(method, graded, monkeypatch):
    from threadpoolctl import threadpool_info

    monkeypatch.setattr(buffers, "choose", lambda *_: method)
    random, alphas = np.random.default_rng(3), np.linspace(0.5, 3, 400)
    true = random.random((70, 70)) if graded else (random.random((70, 70)) < 0.1) | np.eye(70, dtype=bool)
    weights = (true / true.sum(1, keepdims=True)) ** alphas[:, None, None]
    weights /= weights.sum(1, keepdims=True)
    expected = weights / weights.sum(2, keepdims=True)
    function, blas = gricean.compile("reference-game", "L1", threads=2, lexicon=true), threadpool_info()
    for chosen in (0, slice(3), slice(None)):
        np.testing.assert_allclose(function(alpha=alphas[chosen]), expected[chosen], rtol=1e-12)
    assert all(pool in threadpool_info() for pool in blas)


@pytest.mark.parametrize("text", ["0", "two", "-1", "1.5"])
def test_a_bad_number_of_threads_is_named(text, monkeypatch):
    monkeypatch.setenv("GRICEAN_THREADS", text)
    with pytest.raises(BadInput, match="GRICEAN_THREADS must be a whole number"):
        gricean.compile("qing-franke", "L1")


def test_a_sweep_takes_little_more_memory_than_its_result():
    function = gricean.compile("apples-joint", "L1(state=3 | utterance=some)", threads=2)
    tracemalloc.start()
    result = function(alpha=np.linspace(1, 2, 2000)[:, None], base_rate=np.linspace(0.1, 0.9, 2000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < result.nbytes + 16 * 2**20


def test_a_small_query_loads_no_heavy_library():
    code = "import gricean, sys; gricean.compile('apples-joint', 'L1(state)', n=30)(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "sympy", "xarray", "pandas", "threadpoolctl"} & set(modules)


def test_a_shared_plan_serves_only_the_same_model():
    def speaker(costs, within="(0, inf)", query="S", **settings):
        def model():
            u, alpha = Axis("u", range(2)), Parameter("alpha", default=1, within=within)
            return Model(tables={"S": softmax(-alpha * gricean.table(costs, u), over=u)})

        return gricean.compile(model, query, **settings).sharing_plans()

    costs = np.array([0.0, 1.0])
    first, again = speaker(costs), speaker(costs, alpha=2)
    assert first._engine is again._engine
    np.testing.assert_allclose([first()[0], again()[0]], 1 / (1 + np.exp([-1, -2])))
    costs[1] = 3
    assert speaker(costs)()[0] == pytest.approx(1 / (1 + np.exp(-3)))
    assert speaker([1, 0])()[0] == speaker([0, 1], query="S(u=1)")() == pytest.approx(1 / (1 + np.e))
    assert speaker([0.0, 1.0], "(-inf, inf)")(alpha=-1.0)[0] == pytest.approx(1 / (1 + np.e))
    assert speaker(np.array([0.0, 1.0]))(alpha=[1e-300, 1e290]).tolist() == [[0.5, 0.5], [1, 0]]
