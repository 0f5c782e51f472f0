"""From a shipped model to one's own, and options that are given twice."""

import importlib
import math

import pytest

import gricean
from gricean.equations import equations


@pytest.mark.parametrize("name", gricean.shipped_models())
def test_the_source_of_a_shipped_model_is_a_model_of_ones_own(cli, tmp_path, name):
    copy = tmp_path / "mine.py"
    copy.write_text(cli("show", name, "--source").out, encoding="utf-8")
    assert "from gricean import " in copy.read_text(encoding="utf-8")
    mine, shipped = gricean.load(copy), gricean.load(name)
    assert (mine.settings, mine.findings, [*mine.tables]) == (shipped.settings, shipped.findings, [*shipped.tables])
    assert all((tmp_path / study.data).is_file() for study in mine.equations.model.studies)


def test_the_source_takes_no_settings(cli):
    assert cli("show", "hyperbole", "--source", "--set", "alpha=2").status == 2


def test_a_module_is_a_model():
    module = importlib.import_module("gricean_spec.models.scalar_implicature")
    assert gricean.evaluate(module, "L1(state=3 | utterance=some)") == pytest.approx(1 / 9)
    assert repr(module.model()) == "<Model of L0, S1, L1>"


def test_a_file_named_without_its_ending_is_suggested(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").touch()
    assert "did you mean the file mine.py?" in cli("show", "mine").err


def test_bad_settings_do_not_blame_a_line_of_a_shipped_model(cli):
    done = cli("eval", "reference-game", "L1", "--set", "lexicon=[[1, 1], [0, 1]]", "--set", 'prior={"a": 1, "b": 2}')
    assert done.err.startswith("error: the prior names 'a'")
    assert "the lexicon only numbers each state" in done.err


def test_every_where_holds(cli):
    query = ["exact", "qing-franke", "abs(cost) + abs(alpha - 1)", "--format", "csv"]
    done = cli(*query, "--where", "cost < 0", "--where", "alpha > 1")
    assert eval(done.out.split("\n")[1], {"cost": -2, "alpha": 4}) == 5


def test_an_option_with_one_value_is_refused_the_second_time(cli):
    done = cli("eval", "hyperbole", "prior", "--plot", "a.png", "--plot", "b.png")
    assert (done.status, done.out) == (2, "")
    assert "--plot is given more than once" in done.err


def test_equations_show_a_distance_and_leave_out_the_1_that_starts_a_product():
    x, p = gricean.Axis("x", [1, 2]), gricean.Parameter("p", 1)
    model = gricean.load(gricean.Model({"d": math.prod([p, abs(x - p)])}))
    assert equations(model)[-1].text == "d(x) = p · |x − p|"


def test_two_settings_in_one_set_are_told_to_part(cli):
    assert "give each its own --set" in cli("eval", "hyperbole", "prior", "--set", "alpha=2,sharp_cost=0").err


COIN = """
from gricean import Axis, Finding, Model, Parameter, normalize, table

def model(n: int = 2):
    side, bias = Axis("side", ["heads", "tails"]), Parameter("bias", default=0.5, within="(0, 1)")
    weight = Parameter("weight", default=1, within="(0, inf)")
    likely = Finding("heads-are likely", "flip(side=heads) > 1/2", settings={"bias": 0.75}, each={"n": range(1, 4)})
    return Model({"flip": normalize(table([weight * bias, 1 - bias], side), over=side)}, [likely])
"""


@pytest.fixture
def coin(tmp_path):
    (tmp_path / "coin.py").write_text(COIN)
    return tmp_path / "coin.py"


def test_a_finding_whose_name_is_no_identifier_is_found(cli, coin):
    assert cli("prove", coin, "heads-are likely").out.startswith("proved")


def test_no_verdict_is_shown_without_its_settings(cli, coin):
    reach = "for each n from 1 to 3; at bias=0.75"
    assert reach in cli("prove", coin).out
    assert reach in gricean.latex(gricean.decide_findings(coin))
    assert "with & bias=0.75" in gricean.latex(gricean.prove(coin, "flip(side=heads) > 1/2", bias=0.75))


def test_a_counterexample_has_the_digits_that_are_asked_for(cli, coin):
    assert "1/3 ≈ 0.333\n" in cli("prove", coin, "bias < 1/3", "--digits", 3).out
    assert "1/3 ≈ 0.3333333333\n" in cli("prove", coin, "0.3334 < 1/3", "--digits", 3).out


def test_a_parameter_is_free_at_every_point_of_a_sweep(coin):
    formulas = gricean.exact(coin, "flip(side=heads)", free=iter(["bias"]), weight=[1, 2]).values
    assert [float(formula.subs("bias", 0.2)) for formula in formulas] == pytest.approx([0.2, 1 / 3])


def test_a_plan_is_not_plotted(cli, coin):
    assert cli("eval", coin, "flip", "--plan", "--plot", coin.with_suffix(".png")).status == 2


def test_a_power_of_ten_is_not_typeset_as_a_sum_with_e(coin):
    tiny = gricean.exact(coin, "flip(side=heads)", bias=1e-16)
    assert gricean.latex(tiny) == r"\frac{1}{10000000000000000}"


def test_a_typeset_region_marks_an_end_that_is_cut_short(coin):
    # The real root of x⁵ + x − 1 is the reciprocal of the plastic number, 0.75487766624669276…
    assert "0.754877666246692…" in gricean.latex(gricean.region(coin, "bias**5 + bias < 1", "bias"))


def test_equations_show_a_disjunction_and_a_grid_as_they_were_meant():
    degree = gricean.Axis("degree", [0.1, 3 * 0.1])
    extreme = (degree < 0.2) | ~(degree <= 0.9)
    model = gricean.load(gricean.Model({"extreme": extreme, "last": extreme.at(degree=0.3)}))
    axis, formula, last = equations(model)
    assert axis.text == "d ∈ {0.1, 0.3}  (degree)"
    assert (formula.text, last.text) == ("extreme(d) = ([d < 0.2] ∨ (1 − [d ≤ 0.9]))", "last = extreme(0.3)")
    assert r"\lor" in formula.latex
