"""What people write out of habit from papers, NumPy and WebPPL either works or is refused with its cure."""

import math
import operator
import warnings
from fractions import Fraction

import numpy as np
import pytest

import gricean
from gricean import Axis, BadInput, Model, Parameter, binomial, hypergeometric, log, normalize, pool, softmax, table

state = Axis("state", [0, 1, 2])
word = Axis("word", ["none", "some"])
p = Parameter("p", default=0.25, within="(0, 1)")


def cells(t, query="T", **settings):
    return np.asarray(gricean.evaluate(Model(tables={"T": t}), query, **settings)).tolist()


@pytest.mark.parametrize(
    "meaning", [lambda s, w: w == "some" and s > 0, lambda state, word: word == "some" and state > 0]
)
def test_arguments_in_the_wrong_order_do_not_give_a_table_of_zeros(meaning):
    assert cells(table(meaning, state, word)) == [[0, 0], [0, 1], [0, 1]]
    with pytest.raises(BadInput, match=r"takes \(s\w*, w\w*\), and is given the labels of \(word, state\)"):
        table(meaning, word, state)
    with pytest.raises(BadInput, match="order of the axes"):
        pool(state, over=word, by=meaning, given=state)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: a - b,
        lambda s, t: s - t,
        lambda o, s: o - s,
        lambda s, x, w=0: s - x,
        lambda *a: a[0] - a[1],
        operator.sub,
    ],
)
def test_other_names_of_arguments_are_taken_by_position(function):
    assert cells(table(function, Axis("size", [5]), Axis("shape", [3]))) == [[2]]


def test_one_argument_with_the_initial_of_another_axis_is_no_swap():
    assert cells(table(lambda r, x: r - x, Axis("guess", [5]), Axis("rate", [3]))) == [[2]]


def test_the_rows_of_a_mapping_may_be_functions_or_extensions():
    expected = [[1, 0], [0, 1], [0, 1]]
    assert cells(table({"none": lambda s: s == 0, "some": lambda s: s > 0}, word, state)) == expected
    assert cells(table({"none": {0}, "some": frozenset({2, 1})}, word, state)) == expected
    with pytest.raises(BadInput, match="3 is not a label of state"):
        table({"none": {0}, "some": {3}}, word, state)
    with pytest.raises(BadInput, match="the cell at word=none, state=0"):
        table({"none", "some"}, word, state)


@pytest.mark.parametrize(
    ("counts", "is_distribution"),
    [([0, 1, 2], True), ([3, 2, 1, 0, -1], True), ([0, 1], False), ([1, 2, 3], False), ([-1, 0, 2], False)],
)
def test_a_binomial_is_a_distribution_only_on_all_its_counts(counts, is_distribution):
    flips = binomial(Axis("k", counts), 2, p)
    if is_distribution:
        assert cells(flips, "mean(T)") == pytest.approx(2 * 0.25)
    else:
        with pytest.raises(BadInput, match="mean needs a distribution"):
            cells(flips, "mean(T)")


def test_a_binomial_that_is_cut_short_can_be_normalised():
    k = Axis("k", [1, 2])
    assert cells(normalize(binomial(k, 2, Fraction(1, 2)), over=k)) == pytest.approx([2 / 3, 1 / 3])
    assert not binomial(Axis("k", [0, 1]), state, p).outcomes  # enough for two of the three rows


@pytest.mark.parametrize(
    ("successes", "draws", "possible"), [(4, 3, [2, 3]), (2, 4, [1, 2]), (2, 2, [0, 1, 2]), (1, 3, [0, 1])]
)
def test_a_hypergeometric_is_a_distribution_only_on_all_its_counts(successes, draws, possible):
    def seen(counts):
        return hypergeometric(Axis("k", counts), population=5, successes=successes, draws=draws)

    assert cells(seen(possible), "mean(T)") == pytest.approx(draws * successes / 5)
    assert not seen(possible[1:]).outcomes
    assert not seen(possible[:-1]).outcomes


@pytest.mark.parametrize("name", ["exp", "log", "sqrt", "negative", "absolute"])
def test_numpy_functions_of_one_table(name):
    function = getattr(np, name)
    assert cells(function(state + p)) == pytest.approx(function(np.array([0.25, 1.25, 2.25])))


@pytest.mark.parametrize(
    "name",
    [
        "add",
        "subtract",
        "multiply",
        "divide",
        "power",
        "less",
        "less_equal",
        "equal",
        "not_equal",
        "greater_equal",
        "greater",
    ],
)
def test_a_numpy_number_on_the_left(name):
    function = getattr(np, name)
    assert cells(function(np.float64(2), state + 1)) == pytest.approx(function(2.0, np.array([1, 2, 3])) * 1.0)


@pytest.mark.parametrize(
    "attempt", [lambda: np.maximum(p, 1), lambda: np.add.outer(state, state), lambda: np.exp(p, dtype=int)]
)
def test_other_numpy_functions_are_refused_with_what_tables_can_do(attempt):
    with pytest.raises(BadInput, match=r"(?s)np\.\w+ cannot be used.*table\(lambda"):
        attempt()


def test_a_distance_without_parameters_is_exact_and_can_be_compared():
    said = Axis("said", [0.1, 0.4])
    assert cells(abs(said - 0.3) - 0.1) == [0.1, 0]
    assert cells(abs(state - 1)) == [1, 0, 1]
    assert cells(abs(state - said) <= 0.6) == [[1, 1], [0, 1], [0, 0]]
    assert cells((state - 1) ** 2 > 0) == [1, 0, 1]
    assert cells(2**-state == 0.25) == [0, 0, 1]
    for power in (0.5, -1):
        with pytest.raises(BadInput, match="fractional power, or divides by 0"):
            _ = state**power > 0


def test_a_rational_root_can_be_compared():
    assert cells(table([Fraction(4, 9), 0, 4], state) ** 1.5 == Fraction(8, 27)) == [1, 0, 0]
    for base, power in ((-4, 0.5), (Fraction(4, 3), 0.5), (4, 0.25), (4, Fraction(1, 3))):
        with pytest.raises(BadInput, match="fractional power"):
            _ = table(base, state) ** power > 0


@pytest.mark.parametrize(("steps", "scale"), [(10, 1), (9, 1), (10, 1e-9), (10, -7.3)])
def test_ties_on_grids_of_floats_are_ties(steps, scale):
    whole = np.arange(steps + 1)
    degree, theta = Axis("degree", whole * (scale / steps)), Axis("theta", scale - whole[::-1] / steps * scale)
    assert degree.labels != theta.labels
    rising = whole * np.sign(scale)
    assert cells(degree > theta) == np.greater.outer(rising, rising).tolist()
    assert cells(degree == theta) == np.eye(steps + 1).tolist()
    assert cells(abs(degree - theta) <= abs(scale) / steps) == (abs(np.subtract.outer(whole, whole)) <= 1).tolist()
    assert cells(degree != theta.labels[3]) == (whole != 3).tolist()


@pytest.mark.parametrize(
    ("low", "high"),
    [
        (1, 1.0000000000001),
        (10**15, 10**15 + 1),
        (1, 1 + Fraction(1, 10**30)),
        (0, 1e-300),
        (1e-20, 1.000000000001e-20),
    ],
)
def test_close_numbers_that_are_no_rounding_stay_apart(low, high):
    assert cells(Axis("x", [low, high]) > low) == [0, 1]


def test_abs_of_parameters_and_infinities():
    assert cells(abs(p - state)) == pytest.approx([0.25, 0.75, 1.75])
    assert cells(abs(log(state / 2))) == pytest.approx([math.inf, math.log(2), 0])


def test_abs_and_sqrt_in_the_notation():
    assert cells(state, "abs(1 - 2*T)") == [1, 1, 3]
    assert cells(state + p, "sqrt(T)") == pytest.approx([0.5, 1.25**0.5, 1.5])
    assert cells(state - p, "abs(T(state=0))") == pytest.approx(0.25)


def test_conditions_join_as_in_numpy():
    a, b = Axis("a", [False, True]), Axis("b", [False, True])
    assert cells(a & b) == [[0, 0], [0, 1]]
    assert cells(a | b) == [[0, 1], [1, 1]]
    assert cells(~a) == [1, 0]
    assert (cells(True & a), cells(False | a)) == ([0, 1], [0, 1])
    for attempt in (lambda: a & state, lambda: state & a, lambda: a | state, lambda: ~state, lambda: a & 0.5):
        with pytest.raises(BadInput, match="need tables of 0 and 1"):
            attempt()


def test_sum_takes_over_as_normalize_does():
    t = state * table([1, 10], word)
    assert cells(t.sum(over=state)) == [3, 30]
    assert cells(t.sum(word, over=state)) == 33
    with pytest.raises(BadInput, match="no axis 0"):
        t.sum(0)


@pytest.mark.parametrize("by", [state > 0, "state"])
def test_a_question_under_discussion_must_be_a_function(by):
    with pytest.raises(BadInput, match="must be a function of the labels"):
        pool(state, over=state, by=by)


@pytest.mark.parametrize(
    ("slip", "cure"),
    [
        (lambda L0: L0 ^ 2, r"power as \*\*"),
        (lambda L0: L0 @ L0, r"\(a \* b\)\.sum"),
        (lambda L0: L0["some"], r"t\.at\("),
        (lambda L0: L0("some"), r"t\.at\("),
        (lambda L0: L0.at("some"), r"t\.at\("),
        (lambda L0: np.sum(L0, axis=0), r"\.sum\(axis\)"),
        (lambda L0: sum(L0), r"t\.sum\(state\)"),
        (lambda L0: normalize(L0, axis=1), r"normalize\(weights, over"),
        (lambda L0: softmax(L0, state, alpha=2), r"softmax\(alpha \* utility"),
        (lambda L0: Parameter("alpha"), "default=1"),
        (lambda L0: Model(L0=L0), r"Model\(tables="),
        (lambda L0: L0.max(state), r"table\(lambda"),
        (lambda L0: state.size, r"table\(lambda"),
        (lambda L0: state % 2, r"table\(lambda"),
    ],
)
def test_pythons_complaint_about_a_table_comes_with_the_cure(slip, cure):
    with pytest.raises(BadInput, match=f"hint: .*{cure}"):
        gricean.load(lambda: slip(normalize(1, over=state)))


def test_a_label_without_its_axis_is_told_which_axis_has_it():
    with pytest.raises(BadInput, match=r"(?s)some is a label.*write utterance=some\.$"):
        gricean.evaluate("scalar-implicature", "L1(state | some)")
    with pytest.raises(BadInput, match="write price=50 or utterance=50"):
        gricean.evaluate("hyperbole", "L1(50)")
    with pytest.raises(BadInput, match="has no axis stat"):
        gricean.evaluate("scalar-implicature", "L1(stat)")
    assert cells(normalize(1, over=Axis("a", ["a", "b"])), "T(a)") == [0.5, 0.5]


def test_a_mixture_is_told_how_to_become_a_distribution():
    with pytest.raises(BadInput, match="pass it through normalize"):
        cells((1 - p) * normalize(state * table(1, word), over=state) + p / 3, "T(state | word=some)")


def test_bounds_that_are_no_text_get_an_example_of_bounds():
    with pytest.raises(BadInput, match='where="0 < alpha < 10"'):
        gricean.load("hyperbole").freed(where={"alpha": (0, 10)})


@pytest.mark.parametrize("call", [np.mean, np.cumsum, lambda t: np.dot(t, t), lambda t: np.dot(p, b=t)])
def test_numpy_does_not_take_a_table_for_one_number(call):
    with pytest.raises(BadInput, match=r"(?s)np\.\w+ cannot be used on a table.*\.sum\(axis\)"):
        call(state + 1)


@pytest.mark.parametrize("t", [state, state + 1])
def test_a_table_is_not_wrapped_in_an_array_of_one_cell(t):
    with pytest.raises(BadInput, match=r"(?s)is not an array.*axis\.labels"):
        np.array(t).mean()


def test_numpy_may_place_a_parameter_in_an_array():
    assert cells(table(np.where([True, False], p, 0), word)) == [0.25, 0]
    assert cells(table(np.full(2, p), word)) == [0.25, 0.25]
    assert cells(table(np.array([p, 1 - p]), word)) == [0.25, 0.75]
    assert cells(np.dot([1, 2], [p, p])) == 0.75
    with pytest.raises(BadInput, match=r"choose with condition \* a"):
        np.where(state > 0, 1, 2)


def test_a_numpy_boolean_joins_a_condition_from_the_left():
    assert cells(np.True_ & (state > 0)) == cells(np.False_ | (state > 0)) == [0, 1, 1]
    assert (cells(np.False_ & (state > 0)), cells(np.True_ | (state > 0))) == ([0, 0, 0], [1, 1, 1])


@pytest.mark.parametrize("by", [lambda s: state > 0, lambda s: (s > 0, state > 1), lambda s: [p]])
def test_a_question_about_the_axis_in_place_of_the_label_is_refused(by):
    with pytest.raises(BadInput, match="use the labels"):
        pool(state + 1, over=state, by=by)


@pytest.mark.parametrize("wrap", [lambda x: {x}, lambda x: [[x], 1], lambda x: np.array([x]), np.array])
def test_an_answer_may_be_any_collection(wrap):
    assert cells(pool(state + 1, over=state, by=lambda s: wrap(s > 0))) == [1, 5, 5]


def test_a_distribution_is_not_compared_and_its_weights_are():
    with pytest.raises(BadInput, match="true > 0 in place of L0 > 0"):
        operator.gt(normalize(state, over=state), 0)


def test_a_default_is_one_number():
    with pytest.raises(BadInput, match="the default of cost is a table"):
        Parameter("cost", default=state)


@pytest.mark.parametrize(
    ("grid", "meant"),
    [(np.arange(-3, 3, 0.1), "0.0"), (np.arange(1, -1, -0.1), "0.0"), (np.linspace(-3, 3, 601), "-?0.01")],
)
def test_a_grid_that_has_drifted_from_its_decimals_is_warned_of(grid, meant):
    with pytest.warns(UserWarning, match=rf"which is not {meant} .*np\.round\(grid, 10\)") as caught:
        Axis("degree", grid)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        degree = Axis("degree", np.round(grid, 10))
    assert cells((degree == 0).sum(degree)) == 1


@pytest.mark.filterwarnings("ignore:the axis")
@pytest.mark.parametrize(
    ("grid", "first", "per_unit"),
    [(np.arange(-3, 3, 0.1), -30, 10), (np.linspace(-3, 3, 601), -300, 100), (np.arange(-20, 20, 0.05), -400, 20)],
)
def test_a_grid_that_has_drifted_is_compared_as_it_was_meant(grid, first, per_unit):
    steps = np.arange(len(grid)) + first
    degree, exact = Axis("degree", grid), Axis("meant", [Fraction(int(step), per_unit) for step in steps])
    assert cells(degree > 0) == (steps > 0).tolist()
    assert cells(abs(degree - 1) <= 1) == (abs(steps - per_unit) <= per_unit).tolist()
    assert cells((degree == exact).sum(degree)) == [1] * len(grid)
    assert cells((degree <= exact).sum(degree)) == list(range(1, len(grid) + 1))


@pytest.mark.parametrize(
    "grid",
    [np.linspace(0, 1, 11), np.linspace(0, 1, 7), [1e-20, 1e-10, 1.0], [1e-15, 0.1, 0.5], [1e-300, 2e-300, 3e-300]],
)
def test_other_grids_pass_in_silence(grid):
    with warnings.catch_warnings(action="error"):
        assert Axis("degree", grid).labels == tuple(grid)


@pytest.mark.parametrize(
    ("field", "slip"),
    [
        ("name", 1),
        ("claim", ["p > 0", "p < 1"]),
        ("free", [p]),
        ("free", p),
        ("free", True),
        ("where", ["p > 0"]),
        ("settings", {p: 0.5}),
        ("settings", "p=0.5"),
        ("holds", "refuted"),
        ("each", {"n": 3}),
        ("each", {"n": "34"}),
        ("each", ["n"]),
        ("says", ("One", "two")),
    ],
)
def test_a_slip_in_a_finding_is_refused_with_an_example(field, slip):
    with pytest.raises(BadInput, match=rf"(?s)a Finding cannot have {field}=.*write {field}="):
        gricean.Finding(**{"name": "small", "claim": "p < 1", field: slip})


def test_studies_and_variants_are_checked_as_findings_are():
    for field, slip in [("query", state), ("sweep", {"n": 3}), ("prior", "earlier.csv"), ("credit", 2015)]:
        with pytest.raises(BadInput, match=f"a Study cannot have {field}="):
            gricean.Study(**{"name": "first", "query": "T", "data": "answers.csv", field: slip})
    with pytest.raises(BadInput, match="a Variant cannot have settings="):
        gricean.Variant("Flat", "prior=flat")
    for group in ("studies", "variants"):
        with pytest.raises(BadInput, match=f"each of `{group}` must be"):
            Model({"T": p}, **{group: ["answers.csv"]})


def test_a_bad_claim_blames_the_line_of_its_finding():
    model = Model({"T": p}, [gricean.Finding("slip", "L3 > 0")])
    with pytest.raises(BadInput, match=r"(?s)^test_habits.py:\d+: there is no table.*Finding\(\"slip\""):
        gricean.decide_findings(model)
