"""Figures hold the numbers that they claim to, and labels stay text."""

from xml.etree import ElementTree

import numpy as np
import pytest
import sympy

import gricean
from gricean import BadInput, display
from gricean.plots import style

ODD = ["$5 or $6", r"$\frac{$", "_quiet", "<b>&amp;"]
ODD_GAME = {"lexicon": {word: dict.fromkeys(ODD[: i + 1], 1) for i, word in enumerate(ODD)}}


def texts(figure):
    svg = ElementTree.fromstring(style.render(figure, "svg", **{"svg.fonttype": "none"}))
    return {(element.text or "").strip() for element in svg.iter()}


def test_bars_are_the_exact_posterior():
    (plot,) = gricean.plot(gricean.exact("apples-joint", "L0(state | utterance=some)")).axes
    assert [bar.get_height() for bar in plot.patches] == pytest.approx([0, 3 / 31, 12 / 31, 16 / 31])


def test_a_sweep_is_a_curve_for_each_outcome():
    rates = np.linspace(0.1, 0.9, 30)
    (plot,) = gricean.plot(gricean.evaluate("apples-joint", "prior", base_rate=rates)).axes
    assert plot.lines[3].get_xydata() == pytest.approx(np.column_stack([rates, rates**3]))


def test_two_sweeps_are_a_heat_map_with_the_first_across():
    alpha, cost = np.linspace(1, 3, 12), np.linspace(-1, 1, 10)
    result = gricean.evaluate("qing-franke", "S1(utterance=circle | state=green_circle)", alpha=alpha, cost=cost)
    plot = gricean.plot(result).axes[0]
    assert (plot.get_xlabel(), plot.get_ylabel()) == ("alpha", "cost")
    assert np.asarray(plot.collections[0].get_array()) == pytest.approx(1 / (1 + np.exp(-np.outer(cost, alpha))))


def test_a_fit_shows_the_observed_shares_and_the_posterior():
    fit = gricean.fit("qing-franke", "S1", "qing-franke-speaker", "0 < alpha < 11 and -0.4 < cost < 0.4")
    data, alpha, _ = gricean.plot(fit).axes
    assert [bar.get_width() * 144 for bar in data.patches] == pytest.approx([135, 9, 81, 63, 25, 119])
    places, density = alpha.lines[0].get_data()
    assert np.trapezoid(places * density, places) == pytest.approx(2.9863, abs=1e-3)
    assert len(gricean.plot(fit, kind="posterior").axes) == 3


@pytest.mark.parametrize("sweep", [{}, {"alpha": [1, 2, 3]}])
def test_labels_are_drawn_as_they_are_written(sweep):
    assert set(ODD) <= texts(gricean.plot(gricean.evaluate("reference-game", "L1", **ODD_GAME, **sweep)))


@pytest.mark.parametrize("suffix, start", [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<?xml")])
def test_the_command_writes_the_format_that_is_named(cli, tmp_path, suffix, start):
    assert cli("eval", "apples-joint", "prior", "--plot", path := tmp_path / f"a.{suffix}").status == 0
    assert path.read_bytes().startswith(start)


def test_a_formula_and_a_number_are_refused():
    with pytest.raises(BadInput, match="sweep the parameter"):
        gricean.plot(gricean.exact("apples-joint", "prior", free=["base_rate"]))
    with pytest.raises(BadInput, match="no plot"):
        gricean.plot(0.5)


def test_latex_has_exact_fractions_and_escaped_labels():
    assert gricean.latex(sympy.Rational(-3, 31)) == r"-\frac{3}{31}"
    assert gricean.latex(sympy.Symbol("base_rate") ** sympy.Symbol("alpha")) == r"\textit{base\_rate}^{\alpha}"
    assert gricean.latex(sympy.Rational(1, 10**5000)) == rf"\frac{{1}}{{1{'0' * 5000}}}"
    table = gricean.latex(gricean.exact("reference-game", "L0", **ODD_GAME))
    assert r"\$5 or \$6 & $1$ & $0$" in table and r"\_quiet & $\frac{1}{3}$" in table


def test_a_notebook_gets_mathml_and_escaped_labels():
    page = display.html(gricean.exact("reference-game", "L0", **ODD_GAME))
    assert "<mfrac><mn>1</mn><mn>3</mn></mfrac>" in page and "&lt;b&gt;&amp;amp;" in page and "<b>" not in page


def test_ipython_shows_models_and_exact_results_and_leaves_other_arrays_alone():
    shell = pytest.importorskip("IPython.core.interactiveshell").InteractiveShell.instance()
    display.register()

    def shown(thing):
        return shell.display_formatter.format(thing)[0]["text/html"]

    assert "<math" in shown(gricean.load("apples-joint"))
    assert "<mfrac>" in shown(gricean.exact("apples-joint", "prior"))
    assert "xr-wrap" in shown(gricean.evaluate("apples-joint", "prior"))
    shell.clear_instance()


CHEAP = "S1(utterance=blue | state=blue_circle) > S1(utterance=circle | state=blue_circle)"


def test_a_region_on_a_line_names_its_exact_end():
    region = gricean.region("qing-franke", CHEAP, over="cost", free=["alpha"])
    assert {"log(2)", "holds", "fails"} <= texts(gricean.plot(region))
    assert "holds & (-inf, log(2))" in gricean.latex(region)


def test_a_map_shades_only_where_the_claim_holds():
    region = gricean.region("qing-franke", CHEAP, over=("alpha", "cost"), where="1 < alpha < 3 and 0 < cost < 1")
    holds, fails, _ = gricean.plot(region).axes[0].collections
    assert 0.6 < max(path.vertices[:, 1].max() for path in holds.get_paths()) <= np.log(2)
    assert 0.8 > min(path.vertices[:, 1].min() for path in fails.get_paths()) >= np.log(2)


def test_a_verdict_is_shown_with_its_counterexample():
    verdict = gricean.prove("qing-franke", CHEAP, free=["cost"])
    assert "refuted" in verdict._repr_html_() and "fails at & cost=" in gricean.latex(verdict)
    assert gricean.latex(verdict).isascii()  # pdfLaTeX has no ≈
