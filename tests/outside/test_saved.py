"""Saved results. The small game's listener is worked by hand: L1(· | a) = (1, 0, 0), L1(· | b) = (1/9, 4/9, 4/9)."""

import json
import math
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from damage import damage
from gricean.checking.answers.saved import answers_in, saved_document
from gricean.files import read_setting
from gricean_impl import Compiled
from gricean_spec import BadInput, load

GAME = load("reference-game", lexicon={"a": {"s1": 1}, "b": {"s1": 1, "s2": 1, "s3": 1}})
L1 = np.array([[1, 0, 0], [1 / 9, 4 / 9, 4 / 9]])
FRAME = pd.DataFrame(L1, ["a", "b"], ["s1", "s2", "s3"])
LONG = FRAME.stack().rename_axis(["utterance", "state"]).rename("probability").reset_index()
WEBPPL = {"a": {"probs": [1], "support": ["s1"]}, "b": {"probs": [4 / 9, 4 / 9, 1 / 9], "support": ["s3", "s2", "s1"]}}
CASES = {"cases": [{"settings": {"alpha": 1}, "table": "L1", "given": {}, "rows": LONG.to_dict("records")}]}

FORMS = {
    "long": LONG.to_csv(index=False),
    "long with an index": LONG.to_csv(),
    "long without zeros": LONG[LONG.probability > 0].to_csv(index=False),
    "long under other names": LONG.set_axis(["word", "object", "posterior_mean"], axis=1).to_csv(sep="\t"),
    "long without a header": LONG.to_csv(index=False, header=False),
    "an R matrix without dimnames": FRAME.set_axis([1, 2]).set_axis(["V1", "V2", "V3"], axis=1).to_csv(),
    "stacked": FRAME.stack().to_csv(),
    "stacked the other way": FRAME.T.stack().to_csv(),
    "wide": FRAME.to_csv(),
    "wide the other way": FRAME.T.to_csv(sep=";", decimal=","),
    "wide with blanks": FRAME.replace(0, np.nan).to_csv(),
    "wide without row labels": FRAME.to_csv(index=False),
    "savetxt": FRAME.to_csv(header=False, index=False, sep=" ", float_format="%.18e"),
    "pandas JSON": FRAME.to_json(),
    "pandas JSON, split": FRAME.to_json(orient="split"),
    "pandas JSON, long": LONG.to_json(),
    "records": LONG.to_json(orient="records"),
    "JSON lines": LONG.to_json(orient="records", lines=True),
    "array": json.dumps(L1.T.tolist()),
    "by table": json.dumps({"L1": FRAME.to_dict("index")}),
    "jsonlite's list of frames": json.dumps({"L1": FRAME.assign(_row=FRAME.index).to_dict("records")}),
    "WebPPL by label": json.dumps(WEBPPL) + "\nundefined\n",
    "WebPPL in order": json.dumps(list(WEBPPL.values())),
    "WebPPL with labels": json.dumps([{"utterance": word, "dist": dist} for word, dist in WEBPPL.items()]),
    "cases": json.dumps(CASES),
    "cases, boxed by jsonlite": json.dumps(
        {
            "table": ["L1"],
            "settings": {"alpha": [1], "depth": [1], "costs": {"a": [0]}},
            "rows": LONG.to_dict("records"),
        }
    ),
}


def read_saved(path, model, query, scale="plain"):
    return answers_in(saved_document(path, model), path.name, model, query, scale)


@pytest.fixture
def read(tmp_path):
    def read(text, query="L1", model=GAME, scale="plain"):
        (tmp_path / "saved.txt").write_text(text, encoding="utf-8", newline="")
        return read_saved(tmp_path / "saved.txt", model, query, scale)

    return read


def agrees(case, answer):
    expected = Compiled(case.query, {})()
    slack = answer.precision.absolute + 1e-9 * abs(np.nan_to_num(expected)) + 1e-300
    same = (abs(answer.values - expected) <= slack) | (np.isnan(expected) & (np.nan_to_num(answer.values) == 0))
    return bool(same[answer.mentioned].all())


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_cells(read, form):
    ((_, answer),) = read(FORMS[form])
    assert answer.axes == ("utterance", "state")
    assert answer.mentioned.all()
    np.testing.assert_allclose(answer.values, L1, atol=1e-10, rtol=0)


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parents[1] / "data/reference").glob("*.json")), ids=lambda p: p.stem
)
def test_the_reference_tables_are_read_whole_and_at_full_precision(path):
    content = json.loads(path.read_text(encoding="utf-8"))
    pairs = read_saved(path, load(content["model"]), None)
    assert sum(answer.values[answer.mentioned].sum() for _, answer in pairs) == pytest.approx(len(content["cases"]))
    assert not any(answer.precision.source for _, answer in pairs)
    assert agrees(*pairs[-1])


def test_a_query_selects_from_a_larger_table(read):
    ((_, answer),) = read(FORMS["long"], "L1(state | utterance=b)")
    assert answer.values.tolist() == L1[1].tolist()
    ((_, answer),) = read(FORMS["cases"], "L1(state=s2 | utterance)")
    assert answer.values.tolist() == L1[:, 1].tolist()


@pytest.mark.parametrize(
    "query", ["L1(state | utterance)", "L1(state | utterance=some, access=2)", "L1(state | access)"]
)
def test_a_joint_table_gives_its_marginals_and_conditionals(query):
    pairs = read_saved(Path(__file__).parents[1] / "data/reference/apples-joint.json", load("apples-joint"), query)
    assert all(agrees(*pair) for pair in pairs)


def test_a_state_is_not_taken_for_the_table_of_that_name(read):
    ((_, answer),) = read(FORMS["wide"], model=GAME.with_settings(depth=3))
    assert answer.values.tolist() == L1.tolist()


def test_conditions_that_are_never_mentioned_are_skipped(read):
    ((_, answer),) = read("utterance,state,p\na,s1,1\n")
    assert answer.mentioned.tolist() == [[True] * 3, [False] * 3]


def test_a_column_of_settings_makes_a_case_for_each_value(read):
    pairs = read("alpha;utterance;state;L1\n0,5;a;s1;1\n2;a;s1;1\n", None)
    assert [case.sent["alpha"] for case, _ in pairs] == [0.5, 2]


@pytest.mark.parametrize(
    ("numbers", "scale", "errors"),
    [
        (["0.1111", "0.4444", "0.5"], "plain", [5e-5] * 3),
        (["1.23e-05", "0.444", "0.5"], "plain", [5e-8, 5e-4, 5e-4]),
        (["0", "1", "0"], "plain", [0] * 3),
        (["0.1111111111111111", "0.04444444444444445", "0.5"], "plain", [0] * 3),
        (["11", "44", "44%"], "percent", [5e-3] * 3),
        (["-2.20", "-0.81", "-Inf"], "log", [math.exp(-2.2) * 0.005, math.exp(-0.81) * 0.005, 0]),
    ],
)
def test_precision_is_the_most_digits_in_the_file(read, numbers, scale, errors):
    ((_, answer),) = read("s1,s2,s3\n" + ",".join(numbers), "L1(state | utterance=b)", scale=scale)
    np.testing.assert_allclose(answer.precision.absolute + np.zeros(3), errors, rtol=0.01)


def test_an_infinite_value_agrees_with_its_exact_form(read):
    ((_, answer),) = read("utterance,state,value,exact\na,s2,-Inf,-1/0\n", "log(L0)")
    assert answer.values[0, 1] == -np.inf


def test_webppl_records_spell_their_labels(read):
    support = [{"shape": "circle", "color": "green"}, {"shape": "square", "color": "green"}]
    text = json.dumps({"probs": [0.25, 0.75], "support": support})
    ((case, answer),) = read(text, "L1(state | utterance=green)", load("reference-game"))
    cells = dict(zip(case.query.axes[0].labels, answer.values, strict=True))
    assert cells == {"green_square": 0.75, "green_circle": 0.25, "blue_circle": 0}


def test_null_is_undefined_but_a_null_score_is_zero(read):
    text = '{"s1": 0, "s2": null}'
    np.testing.assert_equal(read(text, "L1(state | utterance=a)")[0][1].values, [0, np.nan, 0])
    np.testing.assert_equal(read(text, "L1(state | utterance=a)", scale="log")[0][1].values, [1, 0, 0])


@pytest.mark.parametrize(
    "options",
    [
        "exact --format json",
        "exact --format csv --free alpha",
        "exact --format json --free alpha",
        "eval --format csv --sweep alpha=1,2",
    ],
)
def test_our_own_output_reads_back(read, options):
    command, *rest = options.split()
    query = "L1(state | utterance=green)"
    run = [sys.executable, "-c", "from gricean.cli import main; main()", command, "qing-franke", query, *rest]
    text = subprocess.run(run, capture_output=True, text=True, check=True).stdout
    pairs = read(text, query if "csv" in options else None, load("qing-franke"))
    assert all(agrees(*pair) and pair[1].values.sum() == pytest.approx(1) for pair in pairs)


@pytest.mark.parametrize(
    "fields", [{"probability": 1, "exact": "9/10"}, {"probability": 0.5, "exact": "1"}, {"exact": "alpha"}]
)
def test_a_wrong_exact_value_or_decimal_does_not_pass(read, fields):
    case = {"table": "L1", "rows": [{"utterance": "a", "state": "s1", **fields}]}
    assert not all(agrees(*pair) for pair in read(json.dumps(case)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (FORMS["long"] + "a,s1,1\n", "line 8: the cell utterance=a, state=s1 is duplicated from saved.txt, line 2"),
        (FORMS["long"].replace("b,s3", "b,s4"), "line 7, column state: 's4' is not a label"),
        (FORMS["wide"].replace("s3", "s4"), "'s4' is not a label"),
        (FORMS["wide the other way"].replace(";b", ";c"), "'c' is not a label"),
        ("utterance,state,first,second\na,s1,1,0.5\n", "several columns of numbers"),
        ("utterance,probability\na,1\nb,1\n", "no state is named"),
        ("utterance,state,probability\n", "no rows"),
        ("utterance,state,probability\na,s1,100%\n", "--percent"),
        (json.dumps(WEBPPL["a"]), "does not say which utterance"),
        ('{"cases": []}', "no results"),
        ('{"cases": [{"table": "L1", "rows": []}]}', "no results"),
        ('{"table": "L1", "rows": [{"state": "s1", "exact": "L1(state=s1 | utterance=a)"}]}', "not arithmetic"),
        (FORMS["cases"].replace('"L1"', '"S1"'), "no results for L1"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_read_gets_its_cause(read, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


def test_a_setting_cannot_be_both_set_and_saved_differently(read):
    with pytest.raises(BadInput, match="alpha is 1 here, and was set to 2"):
        read(FORMS["cases"], model=GAME.with_settings(alpha=2))


def test_any_damaged_file_gives_cells_or_a_message(read):
    random_, outcomes = random.Random(0), set()
    exact = '{"table": "L1", "given": {"utterance": "a"}, "rows": [{"state": "s1", "probability": 1, "exact": "1"}]}'
    for _ in range(int(os.environ.get("GRICEAN_FUZZ", 1500))):
        text = damage(random_, random_.choice([*FORMS.values(), exact, "state,alpha,exact\ns1,2,alpha/2\n"]))
        try:
            outcomes.add(type(read(text, random_.choice(["L1", "L1", "L1(state | utterance=a)", None]))))
        except BadInput:
            outcomes.add(BadInput)
    assert outcomes == {list, BadInput}


@pytest.mark.peers
def test_files_that_r_writes(tmp_path):
    script = """
    m <- matrix(c(1, 1/9, 0, 4/9, 0, 4/9), 2, dimnames = list(c("a", "b"), c("s1", "s2", "s3")))
    tables <- list(m, t(m), as.data.frame(as.table(m)), data.frame(utterance = rownames(m), m, row.names = NULL))
    for (i in seq_along(tables)) for (writer in c("write.csv", "write.csv2", "write.table"))
      match.fun(writer)(tables[[i]], paste0(writer, i))
    """
    (tmp_path / "make.R").write_text(script)
    subprocess.run(["Rscript", "make.R"], cwd=tmp_path, check=True)
    files = list(tmp_path.glob("write*"))
    assert len(files) == 12
    for file in files:
        np.testing.assert_allclose(read_saved(file, GAME, "L1")[0][1].values, L1, rtol=1e-14)
        if not file.name.endswith("2"):
            lexicon = read_setting(file, "lexicon")
            np.testing.assert_allclose([list(lexicon[word].values()) for word in "ab"], L1, rtol=1e-14)
