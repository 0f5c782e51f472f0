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
