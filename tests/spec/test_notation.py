"""Queries and claims, against sums and quotients of a joint table taken by hand."""

import contextlib
import math
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import gricean
from gricean import Axis, BadInput, Model, Parameter, Undecided, binomial, log, normalize, softmax, table
from gricean_spec.notation import read_number
from gricean_spec.notation.writing import write
from gricean_spec.questions import Comparison, comparisons

# [word, count, mood]
WEIGHTS = np.array([[[1, 2], [3, 4], [0, 10]], [[5, 0], [1, 0], [2, 0]], [[0, 0], [0, 0], [0, 0]]])


def model(n: int = 2, kind: str = "plain"):
    word, count = Axis("word", ["some", "not all", "void"]), Axis("count", range(3))
    mood = Axis("mood", ["glad", "sad"])
    scale = Parameter("scale", default=2, within="(0, inf)")
    rate = Parameter("rate", default=0.5, within="(0, 1)")
    weights = table(WEIGHTS, word, count, mood)
    return Model(
        tables={
            "P": normalize(weights, over=(mood, count)),
            "size": scale * count * (1 if kind == "plain" else 10) + n,
            "weights": weights,
            "B": binomial(Axis("hits", range(n + 1)), n, rate),
        }
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("P(count=1, mood=sad | word=some)", F(4, 20)),
        ("P(count=1 | word=some)", F(7, 20)),
        ("P(count>=1 | word=some)", F(17, 20)),
        ("P(count>1 | word=some)", F(10, 20)),
        ("P(count<1 | word=some)", F(3, 20)),
        ("P(count<=0.5 | word=some)", F(3, 20)),
        ("P(count!=1 | word=some)", F(13, 20)),
        ("P(0 < count < 2 | word=some)", F(7, 20)),
        ("P(1 <= count | word=some)", F(17, 20)),
        ("P(count>0, count<2 | word=some)", F(7, 20)),
        ("P(count in {0, n} | word=some)", F(13, 20)),
        ("P(count>5 | word=some)", 0),
        ("P(count=n-1 | word=some)", F(7, 20)),
        ("P(count=1.0 | word=some)", F(7, 20)),
        ("P(count=scale | word=some)", F(10, 20)),
        ('P(count=0 | word="not all")', F(5, 8)),
        ("P(count=0 | word='not all')", F(5, 8)),
        ("P(count=1 | word=some, mood=glad)", F(3, 4)),
        ("P(mood=glad | word=some, count>=1)", F(3, 17)),
        ("P(count=2 | word=some, count>=1)", F(10, 17)),
        ("P(count=2 | word=some, count=1)", 0),
        ("mean(P(count | word=some))", F(27, 20)),
        ("mean(P(count | word=some, mood=glad))", F(3, 4)),
        ("mean(size, P(count | word=some))", F(27, 10) + 2),
        ("mean(count**2, P(count, mood | word=some))", F(47, 20)),
        ("mean(weights, P(count | word=some, mood=glad))", F(1 + 9, 4)),
        ("size(count=2)", 6),
        ("size[scale=1/2](count=2)", 3),
        ("size[scale=2*scale, n=n+1](count=2)", 11),
        ("size[kind=large](count=1) - size(count=1)", 18),
        ("B[n=4](hits=n) / B(hits=n)", F(1, 4)),
        ("diff(B(hits=2), rate)", 1),
        ("diff(diff(B[n=3](hits=3), rate), rate)", 3),
        ("diff(size[scale=scale**2](count=1), scale)", 4),
        ("diff(size[scale=3](count=1), scale)", 0),
        ("2 - 3 - 4 / 2 / 4 * -n", 0),
        ("-2**2 + 2**-1 + 2**3**2", F(1017, 2)),
        ("exp(2 * log(3)) + 1e-3 + .5", F(9501, 1000)),
    ],
)
def test_a_query_gives_the_number_worked_by_hand(query, expected):
    assert gricean.exact(model, query) == sympy.Rational(expected)
    if "count=scale" not in query:  # In floats a parameter is never fixed, so it cannot pick a label.
        assert gricean.evaluate(model, query) == pytest.approx(float(expected), rel=1e-12)


@pytest.mark.parametrize(
    "query",
    [
        "P(count=1 | word=void)",
        "P(count>5 | word=void)",
        'P(count=1 | word="not all", mood=sad)',
        "P(count=1 | word=some, count>5)",
        "diff(P(count=1 | word=void), rate)",
    ],
)
def test_nothing_is_said_of_a_row_without_mass(query):
    assert gricean.exact(model, query) is sympy.nan
    assert math.isnan(gricean.evaluate(model, query))


@pytest.mark.parametrize(
    ("query", "dims"),
    [
        ("P", ("word", "count", "mood")),
        ("P(mood, count)", ("word", "mood", "count")),
        ("P(count | word)", ("word", "count")),
        ("P(count | mood)", ("mood", "word", "count")),
        ("P(count | word, mood)", ("word", "mood", "count")),
        ("P( | word=some)", ("count", "mood")),
        ("P(mood, count>0 | word=some)", ("mood",)),
        ("weights(mood, word)", ("mood", "word", "count")),
        ("size * P(mood)", ("count", "word", "mood")),
    ],
)
def test_conditions_come_first_in_the_order_of_the_query(query, dims):
    assert gricean.evaluate(model, query).dims == dims


def test_axes_that_stay_hold_the_right_cells():
    some = WEIGHTS[0] / 20
    np.testing.assert_allclose(gricean.evaluate(model, "P(mood, count | word=some)"), some.T)
    np.testing.assert_allclose(gricean.evaluate(model, "P(count | word=some, mood)"), (some / some.sum(0)).T)
    np.testing.assert_allclose(gricean.evaluate(model, "P(count | word=some, count>0)"), [0, 7 / 17, 10 / 17])
    narrowed = gricean.evaluate(model, "P(count=0 | word != void)")
    assert list(narrowed.word.values) == ["some", "not all"]
    np.testing.assert_allclose(narrowed, [3 / 20, 5 / 8])


@pytest.mark.parametrize("name", ["and", "or", "not", "in", "iff", "implies", "mean", "log", "exp", "lambda", "E", "α"])
def test_a_keyword_may_be_a_name_or_a_label(name):
    def as_axis():
        axis = Axis(name, [name, "other"])
        return Model({"T": normalize(table([1, 3], axis), over=axis)})

    def as_parameter():
        axis = Axis("axis", [0, 1])
        return Model({"T": normalize(axis + Parameter(name, default=1, within="(0, inf)"), over=axis)})

    assert gricean.exact(as_axis, f"T({name}={name}) + T({name} in {{other}})") == 1
    assert gricean.exact(as_parameter, f"{name} * T[{name}={name}+1](axis=0)") == sympy.Rational(2, 5)
    assert gricean.compile(as_parameter, "T(axis=0)")(**{name: 2}) == pytest.approx(0.4)
    claim = gricean.load(as_parameter).claim(f"{name} > 1 and not T(axis=0) > {name}", where=f"{name} < 2")
    assert [variable.name for variable in claim.free] == [name]


def shape(formula):
    if isinstance(formula, Comparison):
        return f"{formula.left_text}{formula.relation}{formula.right_text}"
    return (formula.kind, *map(shape, formula.parts))


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("1<2<=3", ("and", "1<2", "2<=3")),
        ("not 1<2 and 3<4 or 5<6", ("or", ("and", ("not", "1<2"), "3<4"), "5<6")),
        ("1<2 implies 3<4 implies 5<6", ("implies", "1<2", ("implies", "3<4", "5<6"))),
        ("1<2 iff 3<4 implies not (5<6 or 7<8)", ("iff", "1<2", ("implies", "3<4", ("not", ("or", "5<6", "7<8"))))),
        ("argmax(P(mood | word=some)) == sad", "P(mood=sad | word=some)>P(mood=glad | word=some)"),
        ("sad != argmax(P(mood))", ("not", "P(mood=sad)>P(mood=glad)")),
    ],
)
def test_the_words_of_a_claim_bind_as_in_logic(claim, expected):
    assert shape(gricean.load(model).claim(claim).formula) == expected


def test_argmax_compares_the_label_with_each_rival():
    claim = gricean.load(model).claim("argmax(B(hits)) == n - 1")
    sides = [(part.left_text, part.relation, part.right_text) for part in comparisons(claim.formula)]
    assert sides == [("B(hits=1)", ">", "B(hits=0)"), ("B(hits=1)", ">", "B(hits=2)")]


def test_where_frees_what_it_names_unless_it_is_set():
    loaded = gricean.load(model)
    assert loaded.freed(where="rate < 1/scale and n > 1") == ["scale", "rate"]
    assert loaded.freed(where="rate < 1/scale", fixed=["scale"]) == ["rate"]
    for conflict in ({"where": "scale > 1"}, {"free": ["scale"]}):
        with pytest.raises(BadInput, match="scale is both set and left free"):
            loaded.freed(fixed=["scale"], **conflict)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("Q", "no table or numeric setting named Q"),
        ("P(cuont)", 'did you mean "count"'),
        ("P(count | word=sme)", 'did you mean "some"'),
        ("P(count=3)", "3 is not a label of count"),
        ("P(count=1.0000001)", "not a label of count"),
        ("P(word=some)", r"condition of P\n.*P\(count, mood \| word\)"),
        ("P(mood>glad)", "no order"),
        ("P(count=1, count=2)", "two labels"),
        ("P(count | count)", "both sides"),
        ("P(count | word in {})", "no label of word fits"),
        ("size(count | word)", "no axis word"),
        ("size( | count=1)", "not a distribution"),
        ("mean(P)", "one axis"),
        ("mean(P(mood))", "its labels are words"),
        ("mean(P(count, mood=sad))", "is not one"),
        ("mean(size, P(mood))", "sums out"),
        ("B[rate=2]", "outside its range"),
        ("B[rat=0.5]", 'did you mean "rate"'),
        ("B[n=1.5]", "whole number"),
        ("B[n=3] - B", "two axes are named hits"),
        ("B[n=scale]", "cannot depend on a parameter"),
        ("B[n=log(2)]", "must be a rational number"),
        ("1 < 2 iff 1 < 2 iff 1 < 2", "iff is out of place"),
        ("diff(B, n)", "needs a parameter"),
        ("log(1, 2)", "cannot be used"),
        ("2^3", r"\*\*"),
        ("P(count", "ends too early"),
        ("", "ends too early"),
        ("P(count=1) > 0", "a comparison is a claim"),
        ("__import__('os').getcwd()", "out of place"),
        ("9**9**9**9", "past the limit"),
        ("1e999999999", "past the limit"),
        pytest.param("(" * 20_000 + "1" + ")" * 20_000, "levels of nesting", id="brackets"),
        pytest.param("-" * 20_000 + "1", "levels of nesting", id="signs"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(query, message):
    with pytest.raises(BadInput, match=message):
        gricean.load(model).query(query)


def test_an_irrational_structure_stays_exact():
    def stepped(step: float = 0.5):
        return Model({"T": step * table(1)})

    assert gricean.exact(stepped, "T[step=log(2)] - log(2)") == 0


def test_the_limit_on_nesting_can_be_reached():
    assert gricean.exact(model, "(" * 100 + "1" + ")" * 100) == 1
    assert gricean.exact(model, "exp(log(" * 50 + "2" + "))" * 50) == 2


def test_a_setting_that_leaves_its_range_in_one_term_is_an_error():
    function = gricean.compile(model, "size[rate=scale](count=1) + B[rate=scale](hits=0)")
    assert function(scale=0.25) == pytest.approx(2.25 + 0.5625)
    with pytest.raises(BadInput):
        function(scale=2)


def test_derivatives_match_those_of_the_closed_form():
    alpha, cost = sympy.symbols("alpha cost")
    k = sympy.exp(-alpha * cost)
    says_green = k / 2**alpha / (k / 2**alpha + 1), k / (k + 1)  # of the green square and the green circle
    closed = says_green[0] / sum(says_green)
    for name in ("alpha", "cost"):
        expected = float(sympy.diff(closed, name).subs({alpha: 1.5, cost: 0.25}))
        query = f"diff(L1(state=green_square | utterance=green), {name})"
        assert gricean.evaluate("qing-franke", query, alpha=1.5, cost=0.25) == pytest.approx(expected, rel=1e-10)
        assert float(gricean.exact("qing-franke", query, alpha=1.5, cost=0.25)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("name", gricean.shipped_models())
def test_derivatives_of_shipped_models_match_finite_differences(name):
    loaded = gricean.load(name)
    last = list(loaded.tables)[-1]
    function = gricean.compile(loaded, last)
    for parameter, at in function.defaults.items():
        if at == 0:
            continue
        slope = (function(**{parameter: at * (1 + 1e-5)}) - function(**{parameter: at * (1 - 1e-5)})) / 2e-5
        np.testing.assert_allclose(at * gricean.compile(loaded, f"diff({last}, {parameter})")(), slope, atol=1e-7)


def test_a_derivative_is_never_lost_to_zero_times_infinity():
    def vanishing(within: str = "[0, 1]"):
        state = Axis("state", [0, 1])
        weight = Parameter("weight", default=0, within=within)
        return Model({"T": softmax(log(table([weight, 1], state)), over=state)})

    # T(state=0) is weight/(1 + weight), whose slope at 0 is 1. The chain rule through log 0 would give 0.
    assert gricean.exact(vanishing, "diff(T(state=0), weight)", weight=1) == sympy.Rational(1, 4)
    assert gricean.exact(vanishing, "diff(T(state=0), weight)") is sympy.nan
    with pytest.raises(BadInput, match="cannot differentiate"):
        gricean.exact(vanishing, "diff(T(state=0), weight)", within="(-1, 1)")
    with pytest.raises(BadInput, match="cannot differentiate"):
        gricean.exact(model, "diff(exp(log((rate - 1/2)**2) / 2), rate)")


ARITHMETIC = st.recursive(
    st.sampled_from(["2", "0.5", "3/7", "-1", "log(2)"]),
    lambda inner: st.one_of(
        st.builds("({}){}({})".format, inner, st.sampled_from("+-*/"), inner),
        st.builds("-({})".format, inner),
        st.builds("(({})**2)**({})".format, inner, st.sampled_from(["-1", "1/2"])),
    ),
    max_leaves=6,
)


@given(ARITHMETIC)
def test_a_number_is_written_back_as_the_same_number(text):
    with contextlib.suppress(ZeroDivisionError):
        expected = eval(text, {"log": math.log})
        assert eval(write(read_number(text)), {"log": math.log}) == pytest.approx(expected, abs=1e-7)


PIECES = "P size B count word mood some rate n ( ) ( ) [ ] { } | , = == < >= != + - * / ** 0 1 2.5 1e400 \" ' \\"
PIECES += " in and not iff mean diff argmax log exp \x00 é P(count B[n= P(count=1|word=some)"


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=9).map(" ".join) | st.text(max_size=12))
def test_any_text_gives_a_result_or_bad_input(text):
    loaded = gricean.load(model)
    with contextlib.suppress(BadInput, Undecided):
        assert loaded.claim(text).text == text
    with contextlib.suppress(BadInput, Undecided):
        assert loaded.claim("1 > 0", where=text).text == "1 > 0"
    with contextlib.suppress(BadInput, Undecided):
        assert np.ndim(gricean.exact(loaded, text, digits=3)) == len(loaded.query(text).axes)
