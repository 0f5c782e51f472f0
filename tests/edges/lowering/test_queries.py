"""The corners of the notation, against values worked out by hand."""

import math
from dataclasses import replace
from fractions import Fraction as F
from typing import Literal

import pytest

from edges.reading import assert_cells, cells
from gricean_oracle import exact_doubles
from gricean_spec import Axis, BadInput, Model, Parameter, limits, load, normalize, table
from gricean_spec.errors import InvalidCell, TooLarge
from gricean_spec.nodes import Substitution, walk
from gricean_spec.notation import bounded_names, read_number, syntax
from gricean_spec.questions import Query, comparisons

NAN = math.nan


def model(n: int = 2, word: str = "a", words=("a",), anything=None, flag: bool = False):
    """P(k, mood | said) is in proportion to [[1, 2], [3, 4], [0, 10]] for `some`, and has no mass for `void`."""
    said, k, mood = Axis("said", ["some", "a b", "void"]), Axis("k", range(3)), Axis("mood", ["glad", "sad"])
    grid = Axis("grid", [0.1, 3 * 0.05, F(1, 3), 0.5])
    weights = table([[[1, 2], [3, 4], [0, 10]], [[5, 0], [1, 0], [2, 0]], 0], said, k, mood)
    a, b, c = (Parameter(name, 1) for name in "abc")
    rate = Parameter("rate", F(1, 3), "(0, 1)")
    share = Parameter("share", 0.5, "[1/4, 3/4]")
    extra = Parameter("extra", 10 * a + Parameter("more", 3), "(0, 100)") if flag else 0
    SEEN.append((n, word, words, anything))
    return Model(
        {
            "P": normalize(weights, over=(k, mood)),
            "G": normalize(1, over=grid),
            "O": normalize(1, over=Axis("only", [7])),
            "M": normalize(table([1, 2, 5], mixed := Axis("mixed", [2, "many", "a"])), over=mixed),
            "weights": weights,
            "abc": 100 * a + 10 * b + c,
            "both": rate + 10 * share + extra,
            "mean": 2 * k,
            "n": 5 * k,
        }
        | ({} if flag else {"plain": k})
    )


SEEN = []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("+2 - +1", 1),
        ("0", 0),
        ("P(k==1 | said=some)", 7 / 20),
        ("P(k > 3*rate | said=some)", 1 / 2),
        ("P(k <= exp(log(2)) | said=some)", 1),
        ("P(k >= 8**(1/3) | said=some)", 1 / 2),
        ("P(2 > k | said=some)", 1 / 2),
        ("P(1 == k | said=some)", 7 / 20),
        ("P(0 <= k < 2 > k != 0 | said=some)", 7 / 20),
        ("P(k == 1, k | said=some)", [0, 7 / 20, 0]),
        ("P(k in [1] | said=some) + P(k in [] | said=some) + P(k in {} | said=some)", 7 / 20),
        ("weights(k=1, k>0, said=some)", [3, 4]),
        ("P(k=0 | said=some, mood in {glad}) * P(k=0, mood=sad | said=some)", 1 / 40),
        ("O()", [1]),
        ("O( | )", [1]),
        ("M(mixed=n)", 1 / 8),
        ("M(mixed=many)", 2 / 8),
        ("M[a=2](mixed=a)", 5 / 8),
        ("rate", 1 / 3),
        ("mean(k=1) + mean[a=2]", [2, 4, 6]),
        ("P(k=1, k=1 | said=some)", 7 / 20),
        ("P(k=1, k>0 | said=some)", 7 / 20),
        ("P(k>0, k=1 | said=some)", 7 / 20),
        ("P(k=1, k>1 | said=some)", 0),
        ("P(k, k=1 | said=some)", [0, 7 / 20, 0]),
        ("P(k>0, k | said=some)", [0, 7 / 20, 1 / 2]),
        ("P(k, k | said=some)", [3 / 20, 7 / 20, 1 / 2]),
        ("P(mood, k=1 | said=some)", [3 / 20, 4 / 20]),
        ("P(mood=glad | said=some, k, k>0)", [3 / 7, 0]),
        ("P(mood=glad | said=some, k>0, k=1)", 3 / 7),
        ("P( | said=some, k=1)", [3 / 7, 4 / 7]),
        ("P( | said=some, k=1, mood=sad)", 1),
        ("P( | said=some, k=2, mood=glad)", NAN),
        ("P(k=0 | said in {void, some})", [3 / 20, NAN]),
        ('P(k=0 | said="a\\u0020b")', 5 / 8),
        ("weights(k>0, said=some)", [[3, 4], [0, 10]]),
        ("G(grid <= 0.15)", 1 / 2),
        ("G(grid > 0.15)", 1 / 2),
        ("G(grid < 0.1500001)", 1 / 2),
        ("G(grid <= 0.33333333333333)", 1 / 2),
        ("G(grid = 1/3)", 1 / 4),
        ("G(grid >= 0)", 1),
        ("k * 2", [0, 2, 4]),
        ("mean(k=1)", 2),
        ("mean(k in {1, 2})", [2, 4]),
        ("mean(k)", [0, 2, 4]),
        ("mean[a=2](k=1)", 2),
        ("mean(P(k | said=some))", 27 / 20),
        ("mean(k, P(k | said=some))", 27 / 20),
        ("mean(weights, P(k, mood | said=some))", 130 / 20),
        ("n", [0, 5, 10]),
        ("n + 0", 2),
        ("both[flag=true]", 1 / 3 + 5 + 13),
        ("both[flag=true, a=2]", 1 / 3 + 5 + 23),
        ("both[flag=true, more=a]", 1 / 3 + 5 + 11),
        ("abc[a=b+1, b=a+2]", 231),
    ],
)
def test_a_query_gives_the_cells_worked_by_hand(query, expected):
    assert_cells(model, expected, query)


@pytest.mark.parametrize(
    ("settings", "query", "expected"),
    [
        ({"a": "b", "b": "c"}, "abc[c=5]", 555),
        ({"c": "b", "b": "a"}, "abc[a=5]", 555),
        ({"a": "b + 1", "b": "c + 1"}, "abc", 321),
        ({"a": "b + 1", "b": "c + 1"}, "abc[b=7]", 871),
        ({"a": "b + 1", "b": "c + 1"}, "abc[a=7, c=2]", 732),
        ({"a": "b + 1", "b": "c + 1"}, "abc[n=3, c=2]", 432),
        ({"a": 2}, "diff(abc[c=3], a)", 100),
        ({"flag": True, "a": "more"}, "abc[flag=false]", 311),
    ],
)
def test_tied_parameters_follow_through_any_chain(settings, query, expected):
    assert_cells(model, expected, query, **settings)


def test_a_tie_that_lands_on_an_open_end_is_refused():
    with pytest.raises(BadInput, match=r"outside its range"):
        load(model, a=F(1, 3), rate="3*a")
    assert_cells(model, 1 / 3 + 7.5, "both", share="9*rate/4")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("rate", {-0.5: InvalidCell, 0: NAN, 0.25: 5.25, 1: NAN, 1.5: InvalidCell}),
        ("share", {0.2: InvalidCell, 0.25: 2.5 + 1 / 3, 0.75: 7.5 + 1 / 3, 0.8: InvalidCell}),
    ],
)
def test_a_free_value_is_guarded_by_the_range_of_the_parameter_that_it_stands_in_for(name, values):
    query = load(model).query(f"both[{name}=a]", free=["a"])
    for value, expected in values.items():
        at = replace(query, node=Substitution({"a": table(value).node})(query.node))
        if expected is InvalidCell:
            with pytest.raises(InvalidCell, match=rf"negative number\n +{name} = Parameter"):
                exact_doubles(at)
        else:
            assert exact_doubles(at) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("value", "guards"), [("rate/2 + 1/4", 0), ("rate/2", 1), ("rate + 1/4", 1), ("rate", 2)])
def test_a_guard_is_set_only_at_an_end_that_can_be_passed(value, guards):
    node = load(model).query(f"both[share={value}]", free=["rate"]).node
    assert sum(getattr(part, "operation", "") == "log" for part in walk(node)) == guards


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ("word=3", (2, "3", ("a",), None)),
        ("word=n", (2, "n", ("a",), None)),
        ("word='x y'", (2, "x y", ("a",), None)),
        ("word=true", (2, "true", ("a",), None)),
        ('words="x, y"', (2, "a", ["x, y"], None)),
        ("words=x", (2, "a", ["x"], None)),
        ("words=[x, 'y', true, n, 1/2, [3]]", (2, "a", ["x", "y", True, 2, F(1, 2), [3]], None)),
        ("anything=n + 1, n=4", (4, "a", ("a",), 3)),
    ],
)
def test_a_setting_in_brackets_reaches_the_model_as_its_own_type(overrides, expected):
    load(model).query(f"abc[{overrides}]")
    assert repr(SEEN[-1]) == repr(expected)


def test_equal_settings_share_a_graph_and_spaces_count_only_in_quotes():
    loaded = load(model)
    SEEN.clear()
    loaded.query("""abc[n=3] + abc[ n = 3 ] + abc[word='xy'] + abc[word='x y'] + abc[word="ab"] + abc[word="a b"]""")
    assert [word for _, word, _, _ in SEEN] == ["a", "xy", "x y", "ab", "a b"]


@pytest.mark.parametrize(
    ("text", "axes", "outcomes", "is_probability", "fixed", "table_name"),
    [
        (" P ", "said k mood", "k mood", True, {}, "P"),
        ("P(mood | said=some)", "mood", "mood", True, {"said": "some"}, "P"),
        ("P(mood | k=1)", "said mood", "mood", True, {"k": 1}, None),
        ("P(k=2, mood)", "said mood", "mood", True, {"k": 2}, None),
        ("P(k>0)", "said", "", True, {}, None),
        ("P( | k=1, mood=sad)", "said", "", True, {"k": 1, "mood": "sad"}, None),
        ("P[a=2]", "said k mood", "k mood", True, {}, None),
        ("weights(k=1)", "said mood", "", False, {"k": 1}, "weights"),
        ("weights[a=2]", "said k mood", "", False, {}, None),
        ("k + P(k)", "said k", "k", False, {}, None),
        ("mean(P(k))", "said", "", False, {}, None),
        ("mean(weights, P(k | said=some, mood=sad))", "", "", False, {}, None),
    ],
)
def test_a_query_says_what_its_cells_are(text, axes, outcomes, is_probability, fixed, table_name):
    query = load(model).query(text, free=["b"])
    assert [axis.name for axis in query.axes] == axes.split()
    assert [axis.name for axis in query.outcomes] == outcomes.split()
    assert (query.text, query.is_probability, query.table) == (text.strip(), is_probability, table_name)
    assert (dict(query.fixed), [parameter.name for parameter in query.free]) == (fixed, ["b"])


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('P(k | said="\\q")', "stray backslash"),
        ("log[a=2](1)", "is a function"),
        ("log(1 | 2)", "is a function"),
        ("mean(P(k) | said=some)", "has no axis"),
        ("sin(2)", "no table or function named sin"),
        ("'a'", "is not a number$"),
        ("[1]", "is not a number$"),
        ("diff(abc, abc)", "needs a parameter"),
        ("argmax(P(k))", "cannot be used"),
        ("plain[flag=true]", "at those settings there is no table plain"),
        ("abc[d=1]", "has no setting d"),
        ("abc[n=a]", "cannot depend on a parameter"),
        ("P(k | said in {})", "no label of said fits"),
        ("P(k == 1, k == 2)", "two labels"),
        ("(k + 1) > 0", r"^\(k \+ 1\) > 0 is not a number"),
        ("P(k in (1))", r"and not \(1\)\n"),
        ("1 + [1]", r"^\[1\] is not a number$"),
        ("1 + (not a > 1)", "^not a > 1 is not a number"),
        ("1 iff 2 iff 3", "iff is out of place"),
        ("abc[a]", "is not a setting"),
        ("abc[a + 1]", "is not a setting"),
        ("abc[a < 1]", "is not a setting"),
        ("abc[a=b=1]", "is not a setting"),
        ("abc[a=1, a=2]", "set twice"),
        ("abc[n=1, n=2]", "set twice"),
        ("abc[a=P]", "no numeric setting named P"),
        ("abc[a=diff(b, b)]", "cannot be used"),
        ("abc[rate=1/0]", "^rate = 1/0 is not a finite number"),
        ("abc[rate=1]", r"^rate = 1 is outside its range \(0, 1\)"),
        ("both[flag=true, a=10]", "outside its range"),
        ("P(k > 1/0)", "not a finite number"),
        ("P(k = c)", "c is left free"),
        ("P(k in 1)", "needs a set"),
        ("P(1 = k)", "no axis 1"),
        ("P(2 > kk)", "no axis 2"),
        ("P(k = 'n')", "'n' is not a label"),
        ("P(k = one)", "'one' is not a label"),
        ("P(k | said = n)", "'n' is not a label"),
        ("mean(k, P(k, k>0))", "is not one"),
        ("mean(k, P( | k=1, mood=sad))", "is not one"),
        ("mean(k, weights)", "is not one"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(query, message):
    with pytest.raises(BadInput, match=message):
        load(model).query(query, free=["c"])


def test_a_tied_parameter_has_no_derivative_of_its_own():
    with pytest.raises(BadInput, match=r"needs a parameter, and not a\n.*are b, c, rate, share."):
        load(model, a="b").query("diff(abc, a)")


def test_a_number_on_its_own_names_no_table():
    with pytest.raises(BadInput, match=r"^P is not a number"):
        read_number("P")
    with pytest.raises(BadInput, match=r"no table or function named P"):
        read_number("P(k)")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("1 + ) 2", ") is out of place\n    1 + ) 2\n        ^\n  hint: a query"),
        ("1 +\t2 *", "it ends too early\n    1 + 2 *\n           ^\n  hint: a query"),
        (")", ") is out of place\n    )\n    ^\n"),
        ("2^3 4", "^ is out of place\n    2^3 4\n     ^\n  hint: write a power"),
        ("1+" * 40 + "$" * 40, f"$ is out of place\n    {'1+' * 25}{'$' * 30}\n    {' ' * 50}^\n"),
        (3, "3 is not text"),
    ],
)
def test_a_caret_marks_where_the_text_stops_making_sense(text, shown):
    with pytest.raises(BadInput) as caught:
        load(model).query(text)
    assert shown in str(caught.value)


@pytest.mark.parametrize(
    ("limit", "size", "query"),
    [
        ("TEXT", 9, "1 + 11111"),
        ("NESTING", 3, "(((1))) + (2)"),
        ("NESTING", 3, "(P(k in {1}))"),
        ("NESTING", 2, 'abc[words=["((\\"(("]]'),
        ("NESTING", 3, "-------1"),
        ("NESTING", 3, "-----1 + -----1 + -1"),
        ("STORED_CELLS", 6, "weights(k > 0)"),
    ],
)
def test_a_limit_can_be_reached_and_not_passed(monkeypatch, limit, size, query):
    loaded = load(model)
    syntax._parse.cache_clear()
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(TooLarge):
        loaded.query(query)
    monkeypatch.setattr(limits, limit, size)
    assert loaded.query(query).text == query


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a < 2 <= 3*b", [("a", "<", "2"), ("2", "<=", "3*b")]),
        ("argmax(O(only)) == 7", [("O(only=7)", "==", "O(only=7)")]),
        ("argmax(P(mood, k=1 | said)) == sad", [("P(mood=sad, k=1 | said)", ">", "P(mood=glad, k=1 | said)")]),
        ("argmax(P[a=2](mood)) == glad", [("P[a=2](mood=glad)", ">", "P[a=2](mood=sad)")]),
        ("argmax(-P(mood)) == glad", [("(-P(mood)) at mood=glad", ">", "(-P(mood)) at mood=sad")]),
        (
            "argmax(weights(said=some, k=1)) == sad",
            [("(weights(said=some, k=1)) at mood=sad", ">", "(weights(said=some, k=1)) at mood=glad")],
        ),
        ("log(2) == exp(1)", [("log(2)", "==", "exp(1)")]),
    ],
)
def test_a_comparison_quotes_its_sides(text, expected):
    parts = comparisons(load(model).claim(text).formula)
    assert [(part.left_text, part.relation, part.right_text) for part in parts] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rate < 2*rate <= 7", [(1 / 3, 2 / 3), (2 / 3, 7)]),
        ("argmax(P(k | said=some)) == 1", [(7 / 20, 3 / 20), (7 / 20, 1 / 2)]),
        ("2 != argmax(P(k | said=some))", [(1 / 2, 3 / 20), (1 / 2, 7 / 20)]),
    ],
)
def test_a_comparison_holds_its_sides_in_order(text, expected):
    parts = comparisons(load(model).claim(text).formula)
    sides = [[exact_doubles(Query("", node, (), (), False, ())) for node in (c.left, c.right)] for c in parts]
    assert sides == [list(pair) for pair in expected]


def test_a_claim_has_the_axes_of_all_its_sides_and_its_range():
    claim = load(model).claim("P(mood) > 0 and 1 < weights(k, said=some, mood=sad)", where="a < n")
    assert [axis.name for axis in claim.axes] == ["said", "k", "mood"]
    assert (claim.where_text, claim.where.left.name, claim.where.right.rational(0)) == ("a < n", "a", 2)
    claim = load(model).claim("argmax(P(k)) == 1", where="")
    assert ([axis.name for axis in claim.axes], claim.where, claim.where_text) == (["said"], None, None)


@pytest.mark.parametrize(
    ("text", "where", "message"),
    [
        ("a + 1", None, "is not a claim"),
        ("a = 1", None, "compares with ="),
        ("argmax(P) == 1", None, "needs one axis"),
        ("argmax(abc) == 1", None, "needs one axis"),
        ("argmax(P(k)) < 1", None, "cannot be used"),
        ("argmax(P(k)) == 1 == 1", None, "cannot be used"),
        ("argmax(P(k), 1) == 1", None, "cannot be used"),
        ("1 > 0", "abc > 1", "no numeric setting named abc"),
    ],
)
def test_a_bad_claim_is_refused_with_its_cause(text, where, message):
    with pytest.raises(BadInput, match=message):
        load(model).claim(text, where=where)


def test_a_range_names_parameters_and_not_functions():
    assert bounded_names("log(a) < b + n and not (c > 'a')", ["a", "b", "c", "log"]) == [{"a", "b"}, {"c"}]
    assert cells(model, "abc") == 111


def test_brackets_that_change_a_default_must_say_which_value_is_meant():
    def spread(n: int = 2):
        return Model({"T": n * Parameter("each", F(1, n))})

    for free in ([], ["each"]):
        with pytest.raises(BadInput, match=r"change the default of each\n.*each=1/4 .* each=each"):
            load(spread).query("T[n=4]", free)
    assert_cells(spread, 1, "T[n=4, each=1/4]")
    assert_cells(spread, 2, "T[n=4, each=each]")
    assert_cells(spread, 12, "T[n=4]", each=3)


@pytest.mark.parametrize("text", ["-" * 5000 + "1", "1" + "**1" * 5000, "-" * 202 + "1", "(1+1*" * 70 + "1" + ")" * 70])
def test_deep_nesting_is_refused_before_the_stack_runs_out(text):
    with pytest.raises(TooLarge, match=r"^203 levels"):
        read_number(text)


@pytest.mark.parametrize(
    ("text", "kind"),
    [("not a > 1", "not"), ("not not a > 1", "not"), ("not -a > 1", "not"), ("not - a > 1", "chain"), ("not", "WORD")],
)
def test_not_is_a_keyword_only_before_a_claim(text, kind):
    assert syntax.parse(text).kind == kind
    assert syntax.parse(f"1 > 0 and {text}").parts[1].kind == kind


def test_an_irrational_setting_in_brackets_stays_exact():
    def stepped(step: float = 0.5, mode: Literal["1.0", "1"] = "1"):
        return Model({"T": step * table(len(mode))})

    assert_cells(stepped, 0, "T[step=log(2)] - log(2)")
    assert_cells(stepped, 1.5, "T[mode=1.0]")


def test_a_long_rational_made_of_settings_stays_exact():
    loaded = load(model, a=1 + F(1, 3**2000))
    assert_cells(loaded, 1 / 2, "P(k >= a + 0 | said=some)")


def test_a_circle_of_ties_is_named():
    with pytest.raises(BadInput, match=r"the value of a and b depends on itself"):
        load(model, a="b", b="a")


def test_settings_in_brackets_reach_the_labels_and_change_nothing_else():
    assert_cells(model, 1 / 2, "P[a=2](k=a | said=some)")
    loaded = load(model)
    SEEN.clear()
    left, right = loaded.query("abc[a=2] + abc[a = 2]", ["b"]).node.operands
    assert left is right and not SEEN
    assert loaded.claim("a > 0").text == "a > 0"


def test_nesting_to_the_left_counts_too():
    assert cells(model, "(" * 67 + "1" + "*1+1)" * 67 + "*1") == 68
    with pytest.raises(TooLarge, match=r"^203 levels"):
        read_number("(" * 67 + "1" + "*1+1)" * 67 + "*1+1")
    with pytest.raises(TooLarge):
        read_number("1e" + "0" * 100)


@pytest.mark.parametrize(("within", "value"), [("(0, inf)", "1/c"), ("(-inf, 1)", "log(c)")])
def test_a_stand_in_that_reaches_infinity_is_undefined_there(within, value):
    k, c = Parameter("k", 0.5, within), Parameter("c", 1, "[0, 1]")
    query = load(Model({"T": 1 / (1 + k * k), "U": c})).query(f"T[k={value}]", free=["c"])
    at_zero = replace(query, node=Substitution({"c": table(0).node})(query.node))
    assert math.isnan(exact_doubles(at_zero))


def test_a_structure_in_brackets_that_narrows_a_range_refuses_the_value_in_force():
    def narrowing(n: int = 5):
        return Model({"T": Parameter("k", 1, f"[0, {n}]")})

    assert_cells(narrowing, 3, "T[n=3]", k=3)
    with pytest.raises(BadInput, match=r"k = 3 is outside its range \[0, 2\]"):
        cells(narrowing, "T[n=2]", k=3)


def test_a_whole_query_may_be_one_setting():
    assert_cells(load(model), 1 / 3, "rate")


def test_brackets_between_powers_do_not_hide_their_nesting():
    with pytest.raises(TooLarge, match="levels of nesting"):
        syntax.parse("(1)**" * 1000 + "1")


def test_an_axis_keeps_its_place_when_it_is_narrowed():
    loaded = load(model)
    assert loaded.query("mean(k > 0)").axes[0].serial == loaded.query("mean").axes[0].serial


def test_a_quoted_label_may_hold_a_tab():
    assert_cells(table([1, 2], Axis("said", ["a", "a\tb"])), 2, 'T(said="a\tb")')


def test_a_name_is_an_axis_before_it_is_a_label():
    kind, size = Axis("kind", ["size", "colour"]), Axis("size", [1, 3])
    assert_cells(normalize(size, over=(kind, size)), [1 / 4, 3 / 4], "T(size)")


def test_a_table_named_as_a_function_is_the_table_with_settings_or_a_bar():
    assert_cells(load(model), [0, 2, 4], "mean[n=3]")
    with pytest.raises(BadInput, match="2 is a label"):
        load(model).query("mean(2 | k)")
