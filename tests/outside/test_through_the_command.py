"""Programs, WebPPL and saved results, from the words of `gricean check` to its exit status and its report."""

import json
import math
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from gricean import load, shipped_models
from gricean.checking.mistakes.catalogue import kinds

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "implementations"
REFERENCE = sorted((ROOT / "tests" / "data" / "reference").glob("*.json"))


@pytest.fixture
def gricean(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(words, *more):
        done = cli(*shlex.split(words), *more)
        return done.status, done.out or done.err

    return run


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def changed(example, old, new):
    text = (EXAMPLES / example).read_text(encoding="utf-8")
    assert text.count(old) == 1
    return write(example, text.replace(old, new))


def named(result):
    status, text = result
    assert status == 1, text
    return [kind["kind"] for kind in json.loads(text)["diagnosis"]]


@pytest.mark.peers
@pytest.mark.parametrize("digits", ["NA", "4"])
def test_the_jsonlite_example_matches_with_all_digits_or_the_default(gricean, digits):
    if subprocess.run(["Rscript", "-e", "library(jsonlite)"], capture_output=True, check=False).returncode:
        pytest.skip("jsonlite is not installed")
    program = changed("reference_game_jsonlite.R", "digits = NA", f"digits = {digits}")
    status, text = gricean("check reference-game L1 --", "Rscript", program)
    assert status == 0, text


@pytest.mark.peers
@pytest.mark.parametrize("vary", ["", "--vary lexicon,alpha"])
@pytest.mark.parametrize(("runner", "example"), [("node", "reference_game.js"), ("Rscript", "reference_game.R")])
def test_the_example_programs_match(gricean, runner, example, vary):
    status, text = gricean(f"check reference-game L1 {vary} --", runner, EXAMPLES / example)
    assert status == 0, text
    assert ("varied: lexicon, alpha" if vary else "varied: lexicon, prior, costs, alpha") in text


@pytest.mark.peers
@pytest.mark.parametrize(
    ("runner", "example", "old", "new", "kind"),
    [
        ("node", "reference_game.js", "P(state) * S1[s][u]", "S1[s][u]", "PriorMissing"),
        ("Rscript", "reference_game.R", "alpha * (log(L0) - costs)", "alpha * log(L0) - costs", "CostOutsideAlpha"),
    ],
)
def test_a_mistake_in_a_program_is_shrunk_and_named(gricean, runner, example, old, new, kind):
    result = gricean("check reference-game L1 --format json --", runner, changed(example, old, new))
    assert named(result) == [kind]
    lexicon = json.loads(result[1])["input"]["lexicon"]
    assert sum(map(len, lexicon.values())) <= 4


@pytest.mark.parametrize(
    "example", ["reference_game.py", pytest.param("reference_game_memo.py", marks=pytest.mark.peers)]
)
def test_the_example_functions_match(gricean, example):
    if "memo" in example:
        pytest.importorskip("memo")
    status, text = gricean("check reference-game L1 --cases 20 --python", f"{EXAMPLES / example}:listener")
    assert status == 0, text


WEBPPL = "check apples-joint L1 --call 'listener(utterance)' --bind base_rate=baseRate"


@pytest.mark.peers
@pytest.mark.parametrize("more", ["", "--bind n=n --bind alpha=alpha"])
def test_the_webppl_example_matches(gricean, more):
    status, text = gricean(f"{WEBPPL} {more} --webppl", EXAMPLES / "apples.wppl")
    assert status == 0, text


@pytest.mark.peers
def test_a_mistake_in_webppl_is_shrunk_and_named(gricean):
    file = changed("apples.wppl", "factor(alpha * expectation", "factor(expectation")
    result = gricean(f"{WEBPPL} --bind n=n --bind alpha=alpha --format json --webppl", file)
    assert named(result) == ["AlphaIgnored"]
    assert json.loads(result[1])["input"]["n"] <= 2


APPLES = """
import json, sys
from math import comb, exp, inf, log

for line in sys.stdin:
    n, p, alpha, null = map(json.loads(line)["settings"].get, ("n", "base_rate", "alpha", "null_weight"))
    counts = range(n + 1)
    chance = lambda red, apples: comb(apples, red) * p**red * (1 - p) ** (apples - red) if 0 <= red <= apples else 0
    true = {"all": [n], "some": counts[1:], "none": [0], "null": counts}
    literal = lambda u, s: log(chance(s, n) / sum(chance(t, n) for t in true[u])) if s in true[u] else -inf

    def weight(u, a, o):
        utility = sum(chance(s - o, n - a) * literal(u, s) for s in range(o, o + n - a + 1))
        return exp(alpha * utility) * (null if u == "null" else 1)

    rows = []
    for u in true:
        joint = {
            (s, a, o): chance(o, a) * chance(s - o, n - a) * weight(u, a, o) / sum(weight(v, a, o) for v in true)
            for s in counts for a in counts for o in range(a + 1)
        }
        total = sum(joint.values())
        for (s, a, o), x in joint.items():
            rows.append(dict(utterance=u, state=s, access=a, observed=o, probability=x / total))
    print(json.dumps({"rows": rows}))
"""


def test_a_program_for_the_apples_model_matches(gricean):
    status, text = gricean("check apples-joint L1 --cases 8 --", sys.executable, write("apples.py", APPLES))
    assert status == 0, text


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("sys.exit('out of cheese')", ["without an answer", "out of cheese"]),
        ("time.sleep(60)", ["gave no answer in 0.5 s"]),
        ("print('loading...')", ["a line that is no answer", "loading...", "standard error"]),
        ("print('{\"rows\": [', end=''); break", ["half a line"]),
        ("print(json.dumps({'rows': [{'utterance': 'nonsense', 'state': 1, 'probability': 1}]}))", ["nonsense"]),
        ("print(json.dumps({'rows': [[0.5, 0.5]]}))", ["does not fit"]),
        (
            "print(json.dumps({'rows': [dict(utterance='blue', state='blue_circle', probability=float('nan'))]}))",
            ["NaN"],
        ),
    ],
    ids=["crash", "hang", "chatter", "half a line", "wrong label", "wrong shape", "NaN"],
)
def test_a_fault_is_reported_with_its_input(gricean, body, said):
    program = write("mine.py", f"import json, sys, time\nfor line in sys.stdin:\n    {body}\n")
    limit = 0.5 if "sleep" in body else 30
    status, text = gricean(
        f"check reference-game L1 --vary alpha --cases 2 --timeout {limit} --", sys.executable, program
    )
    assert status == 1
    assert [words for words in [*said, "alpha = ", "replay:"] if words not in text] == [], text


def test_a_missing_program_is_bad_input(gricean):
    status, text = gricean("check reference-game L1 -- no-such-program")
    assert status == 2
    assert "no-such-program" in text


# At alpha = 2: S1(some | whole) = (1/4) / (1/4 + 1) = 1/5.
GAME = """--set 'lexicon={"some": {"part": 1, "whole": 1}, "all": {"whole": 1}}' --set alpha=2"""
CELLS = [("some", "part", 5 / 6), ("some", "whole", 1 / 6), ("all", "whole", 1.0)]


@pytest.mark.parametrize(
    ("suffix", "flag", "scale"),
    [("csv", "", float), ("json", "--log", math.log), ("csv", "--percent", lambda p: 100 * p)],
)
def test_saved_numbers_match_at_their_settings_and_scale_only(gricean, suffix, flag, scale):
    rows = [{"utterance": u, "state": s, "p": round(scale(p), 5)} for u, s, p in CELLS]
    lines = ["utterance,state,p", *(",".join(map(str, row.values())) for row in rows)]
    file = write(f"saved.{suffix}", json.dumps(rows) if suffix == "json" else "\n".join(lines))
    command = f"check reference-game L1 --results {file} {GAME}"
    assert gricean(f"{command} {flag}")[0] == 0
    status, text = gricean(command if flag else command.replace("alpha=2", "alpha=2.01"))
    assert status == 1
    assert flag in text


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize(
    ("command", "query", "options"),
    [
        ("eval", "L1", ""),
        ("exact", "S1", ""),
        ("eval", "L1(state | utterance=some)", "--sweep alpha=1:3:3"),
        ("eval", "L1(state)", "--sweep n=1..3"),
        ("exact", "L1(state=3 | utterance=some)", ""),
        ("exact", "L0", "--free base_rate"),
    ],
)
def test_our_own_output_reads_back(gricean, command, query, options, form):
    status, text = gricean(f"{command} apples-joint '{query}' {options} --set null_weight=0.1 --format {form}")
    assert status == 0
    asked = f"'{query}' --set null_weight=0.1" if form == "csv" else ""
    status, text = gricean(f"check apples-joint {asked} --results", write(f"out.{form}", text))
    assert status == 0, text


@pytest.mark.parametrize("file", REFERENCE, ids=lambda file: file.stem)
def test_the_reference_files_match(gricean, file):
    status, text = gricean(f"check {file.stem} --results", file)
    assert status == 0, text


def test_the_guide_lists_every_kind():
    guide = (ROOT / "docs" / "checking.md").read_text(encoding="utf-8")
    names = {kind.name for model in shipped_models() for kind in kinds(load(model)) if "=" not in kind.name}
    assert sorted(name for name in names if f"`{name}`" not in guide) == []
