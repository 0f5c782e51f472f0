"""`gricean show`, and the equations behind it."""

import csv
import io
import json
import math
import re
import shutil
import subprocess
from functools import reduce
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gricean
from gricean import Axis, Finding, Model, Parameter, exp, log, normalize, softmax, table
from gricean.equations import equations, latex_block
from strategies import programs

AWKWARD = [r"\input{x} $5 & 10%", "<script>a</script>", "a_b^c #1 ~", "\x1b[31m", "=1+1"]


def lines(model, style="text", **settings):
    return {line.name: getattr(line, style) for line in equations(gricean.load(model, **settings))}


def awkward_model():
    word = Axis("_word__1", AWKWARD)
    rate = Parameter("x_y_z", default=1e-9)
    return Model(
        {"my_table": softmax(rate * (word == AWKWARD[0]), word)}, [Finding("a_]b", "x_y_z > 0", says="100% $")]
    )


def test_apples_reads_like_its_page():
    written = lines("apples-joint")
    assert written["state"] == "s ∈ {0, 1, 2, 3}  (state)"
    assert written["L0"] == "L0(s | u) ∝ prior(s) · true(u, s)"
    assert written["S1"] == "S1(u | a, o) ∝ weight(u) · exp(alpha · Σ_s belief(s | a, o) · log L0(s | u))"
    assert [row.split() for row in written["true"].splitlines()[2:4]] == [["all", *"0001"], ["some", *"0111"]]
    assert written["weight"].split()[-4:] == ["1", "1", "1", "null_weight"]


def test_latex_has_subscripts_greek_and_sums():
    assert lines("scope-ambiguity", "latex")["S1"] == (
        r"S_{1}(u \mid s, \mathrm{sc}, q) \propto \exp(\alpha \cdot \log M(s, \mathrm{sc}, q, u))"
    )
    assert (
        lines("politeness", "latex")["L1_state"]
        == r"L_{1,\mathrm{state}}(s \mid u) = \sum_{\phi} L_{1}(s, \phi \mid u)"
    )


def test_equations_follow_the_structure():
    assert "log L0" in lines("qing-franke")["S1"]
    assert "log L0" not in lines("qing-franke", speaker_goal="action")["S1"]


def test_indices_follow_selections_renamings_and_sums():
    def model():
        x, y = Axis("x", [-1, 2]), Axis("y", [-1, 2])
        t = table([[1, 2], [3, 4]], x, y)
        tables = {
            "swapped": t.rename(x=y, y=x),
            "chosen": (t * x**2).at(x=-1),
            "share": t / t.sum(x),
            "moved": (t / t.sum(x)).sum(y).rename(x=y),
        }
        return Model(tables)

    written = lines(model)
    assert written["swapped"] == "swapped(x, y) = t(y, x)"
    assert written["chosen"] == "chosen(y) = t((−1), y) · (−1)^2"
    assert written["share"] == "share(x, y) = t(x, y) / (Σ_x′ t(x′, y))"
    assert written["moved"] == "moved(y) = Σ_y′ t(y, y′) / (Σ_x t(x, y′))"


def test_each_name_has_one_meaning():
    def model():
        state, s = Axis("state", [1, 2]), Parameter("s", default=1)
        L = normalize(s * state, state)
        return Model({"L": 2 * normalize(L * L, state), "twin": s, "T1": L.sum(state)})

    assert list(lines(model).values())[1:] == [
        "twin = s",
        "L′(st) ∝ s · st",
        "T2(st) ∝ L′(st) · L′(st)",
        "L(st) = 2 · T2(st)",
        "T1 = Σ_st L′(st)",
    ]


def test_deep_and_shared_expressions_stay_short():
    def model():
        x = Parameter("x", default=1)
        return Model({"deep": sum([x] * 5000), "shared": reduce(lambda t, _: t * t + 1, range(200), x)})

    assert max(map(len, lines(model).values())) < 300


EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "y", "(x * -2)", "(-3 * y)", "(0.5 * x)"]),
    lambda part: st.one_of(
        st.builds("({} {} {})".format, part, st.sampled_from("+-*/"), part),
        st.builds("({} ** {})".format, part, st.sampled_from(["2", "-1"])),
        st.builds(
            str.format, st.sampled_from(["(-{})", "exp(-{} ** 2)", "log(1 + {} ** 2)", "(y ** exp(-{} ** 2))"]), part
        ),
    ),
    max_leaves=6,
)


@given(EXPRESSIONS)
def test_brackets_keep_the_value(source):
    def model():
        x, y = Parameter("x", default=1), Parameter("y", default=1)
        return Model({"t": eval(source, {"x": x, "y": y, "exp": exp, "log": log})})

    names = {"x": 0.7319, "y": 1.3877, "exp": math.exp, "log": math.log}
    try:
        expected = eval(source, dict(names))
    except ZeroDivisionError:
        return
    for line in lines(model).values():
        exec(line.replace("·", "*").replace("−", "-").replace("^", "**"), names)
    assert names["t"] == pytest.approx(expected, rel=1e-9, abs=1e-12)


@given(programs())
def test_any_program_has_well_formed_equations(program):
    written = equations(program.load())
    assert written[-1].name == "T"
    for line in written:
        ElementTree.fromstring(line.mathml)
        assert line.latex.count("{") == line.latex.count("}")


def test_labels_stay_text():
    written = equations(gricean.load(awkward_model))
    assert not any(re.search(r"\\input|(?<!\\)[$&%#]", line.latex) or "\x1b" in line.text for line in written)
    shown = "".join(ElementTree.fromstring(written[0].mathml).itertext())
    assert "<script>a</script>" in shown


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(cli, tmp_path):
    pages = [cli("show", name, "--format", "latex").out for name in gricean.shipped_models()]
    body = "\n".join([*pages, latex_block(gricean.load(awkward_model))])
    source = r"\documentclass{article}\usepackage{amsmath}\begin{document}" + f"\n{body}\n" + r"\end{document}"
    (tmp_path / "all.tex").write_text(source, encoding="utf-8")
    run = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, timeout=60)
    assert run.returncode == 0, run.stdout[-500:]


def test_show_gives_settings_equations_and_findings(cli):
    shown = cli("show", "apples-joint", "--set", "n=5", "--set", "alpha=log(3)")
    assert (shown.status, shown.err) == (0, "")
    assert re.search(r"alpha +log\(3\) +a parameter in \(0, inf\)", shown.out)
    for part in ("Binomial(s | 5, base_rate)", "S1(utterance | access, observed)", "null_keeps_the_prior (false)"):
        assert part in shown.out


def test_show_as_json_and_csv(cli):
    shown = json.loads(cli("show", "qing-franke", "--format", "json").out)
    assert shown["axes"]["utterance"] == ["square", "circle", "green", "blue"]
    assert shown["tables"]["S1"] == {"outcomes": ["utterance"], "conditions": ["state"]}
    assert (shown["settings"]["cost"], shown["parameters"]["cost"]) == (0.5, "(-inf, inf)")
    rows = list(csv.DictReader(io.StringIO(cli("show", "qing-franke", "--format", "csv").out)))
    claims = {row["name"]: row["content"] for row in rows if row["kind"].endswith("finding")}
    assert claims == {finding["name"]: finding["claim"] for finding in shown["findings"]}
    assert claims["cost_breaks_symmetry"].endswith("iff cost > 0")


def test_show_takes_a_file_with_no_settings_axes_or_findings(cli, tmp_path):
    file = Path(tmp_path, "tiny.py")
    file.write_text('from gricean import Model\ndef model():\n    return Model({"half": 0.5})\n')
    for format in ("table", "json", "csv", "latex"):
        shown = cli("show", file, "--format", format)
        assert (shown.status, "0.5" in shown.out) == (0, True)
