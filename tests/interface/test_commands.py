"""`list`, `exact` and `eval`: formats, sweeps, exit statuses and refusals."""

import csv
import io
import json
import math
import signal
import subprocess
import sys
from fractions import Fraction

import pytest

import gricean
from gricean.output import write_file

SOME = "L1(state | utterance=some)"
GRICEAN = [sys.executable, "-m", "gricean"]
HOSTILE = ["=1+1", 'a,"b"\nc', r"\input{x}%", "[red]:100:", "\x1b[2J"]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_list_names_every_model(cli):
    assert [model["name"] for model in json.loads(cli("list", "--format", "json").out)["models"]] == (
        gricean.shipped_models()
    )
    assert all(name in cli("list").out for name in gricean.shipped_models())


def test_a_table_shows_the_decimal_a_bar_and_the_exact_value(cli):
    done = cli("exact", "apples-joint", SOME)
    assert (done.status, done.err) == (0, "")
    assert done.out.splitlines()[-1].split() == ["3", "0.496334", "█████████▉", "17187500744/34628907583"]


def test_json_has_the_settings_and_every_label(cli):
    content = json.loads(cli("exact", "apples-joint", "L0(state | utterance=some)", "--format", "json").out)
    (case,) = content["cases"]
    assert (content["model"], case["table"]) == ("apples-joint", "L0")
    assert case["settings"] == {"n": 3, "base_rate": 0.8, "alpha": 1, "null_weight": 1e-7}
    assert case["rows"][:2] == [
        {"utterance": "some", "state": 0, "probability": 0, "exact": "0"},
        {"utterance": "some", "state": 1, "probability": 3 / 31, "exact": "3/31"},
    ]


def test_a_formula_stands_alone_and_reads_back(cli):
    done = cli("exact", "apples-joint", SOME, "--free", "base_rate", "--format", "json")
    (case,) = json.loads(done.out)["cases"]
    assert set(case["rows"][3]) == {"utterance", "state", "exact"}
    assert str(gricean.exact("apples-joint", case["rows"][3]["exact"])) == "17187500744/34628907583"


def test_digits_are_certain_to_the_last(cli):
    done = cli("exact", "apples-joint", "L0(state=1 | utterance=some)", "--digits", "40", "--format", "csv")
    assert abs(Fraction(rows(done.out)[0]["probability"]) - Fraction(3, 31)) <= Fraction(5, 10**42)


@pytest.mark.parametrize("command", ["exact", "eval"])
def test_undefined_cells_are_null_and_their_cause_is_named(cli, command):
    done = cli(command, "apples-joint", "S1(utterance | access=1, observed=2)", "--format", "json")
    assert [row["probability"] for row in json.loads(done.out)["cases"][0]["rows"]] == [None] * 4
    assert "belief has no mass at access=1, observed=2" in done.err
    done = cli(command, "apples-joint", "log(L0(state=0 | utterance=all))", "--format", "json")
    assert json.loads(done.out)["cases"][0]["rows"][0]["value"] == -math.inf


@pytest.mark.parametrize("command", ["exact", "eval"])
def test_sweeps_give_every_combination(cli, command):
    sweeps = ["--sweep", "n=1..2", "--sweep", "base_rate=0.01:0.99:99", "--sweep", "alpha=1,log(2)"]
    table = rows(cli(command, "apples-joint", "prior(state=n)", *sweeps, "--format", "csv").out)
    expected = [(n, i / 100) for n in (1, 2) for i in range(1, 100) for _ in range(2)]
    assert [(int(row["n"]), float(row["base_rate"])) for row in table] == expected
    assert [float(row["probability"]) for row in table] == pytest.approx([p**n for n, p in expected], rel=1e-14)
    cases = json.loads(cli(command, "apples-joint", "prior(state=n)", *sweeps, "--format", "json").out)["cases"]
    assert [(case["settings"]["n"], case["settings"]["base_rate"]) for case in cases] == expected


def test_a_sweep_of_many_blocks_is_one_document(cli):
    done = cli("eval", "apples-joint", "L1", "--sweep", "alpha=1:2:1000", "--format", "json")
    cases = json.loads(done.out)["cases"]
    assert (len(cases), {len(case["rows"]) for case in cases}, cases[-1]["settings"]["alpha"]) == (1000, {256}, 2)


def test_labels_stay_text_in_every_format(cli, tmp_path):
    file = tmp_path / "hostile.py"
    file.write_text(
        f"from gricean_spec import *\ndef model():\n    print('chatter')\n    word = Axis('word', {HOSTILE!r})\n"
        "    return Model({'T': normalize(1, over=word)})\n"
    )
    shown = {format: cli("eval", file, "T", "--format", format).out for format in ("json", "csv", "latex", "table")}
    assert [row["word"] for row in json.loads(shown["json"])["cases"][0]["rows"]] == HOSTILE
    assert [row["word"] for row in rows(shown["csv"])] == ["'=1+1", *HOSTILE[1:]]
    assert r"\textbackslash{}input\{x\}\%" in shown["latex"]
    assert "[red]:100:" in shown["table"] and "\x1b" not in shown["table"]


@pytest.mark.filterwarnings("error")
def test_latex_sets_exact_values_as_mathematics(cli):
    done = cli("exact", "apples-joint", "L0(state | utterance=some)", "--format", "latex")
    assert (done.status, done.err) == (0, "")
    assert r"1 & $0.0967742$ & $\frac{3}{31}$ \\" in done.out


def test_a_query_may_start_with_a_minus(cli):
    assert rows(cli("exact", "apples-joint", "-alpha/4", "--format", "csv").out) == [
        {"value": "-0.25", "exact": "-1/4"}
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("exact apples L1", "no model named apples"),
        ("exact apples-joint L2", "L2"),
        ("exact apples-joint L1 --set alpha", "NAME=VALUE"),
        ("exact apples-joint L1 --set alpha=0", "outside its range"),
        ("exact apples-joint L1 --set alpha=1 --set alpha=2", "given twice"),
        ("exact apples-joint L1 --set alpha=1 --free alpha", "both set and left free"),
        ("exact apples-joint L1 --free n", "cannot be free"),
        ("exact apples-joint L1 --set n=1000000", "past the limit"),
        ("exact apples-joint L1 --set n=5000", "past the limit"),
        ("exact apples-joint L1 --sweep alpha=1:2:1e8", "past the limit"),
        ("exact apples-joint L1 --digits 1000000", "--digits"),
        ("exact apples-joint L1 --set alpha=9**9**9**9", "past the limit"),
        ("exact apples-joint L1 --set alpha=1e999999999", "past the limit"),
        ("eval apples-joint L1 --sweep alpha=1:2:1e11", "past the limit"),
        ("eval apples-joint L1 --sweep alpha=2:0:1000000", "outside its range"),
        ("eval apples-joint L1 --sweep alpha=1:2", "number of points"),
        ("eval apples-joint L1 --sweep n=3..1", "no points"),
        ("eval apples-joint L1 --sweep alpah=1:2:3", 'did you mean "alpha"'),
        ("eval apples-joint L1 --sweep alpha=1,2 --set alpha=1", "both set and swept"),
        ("eval reference-game L1 --set lexicon=@absent.csv", "absent.csv"),
        ("eval reference-game L1 --set lexicon=game.csv", "@FILE"),
        ("eval apples-joint L1 --format xml", "xml"),
        ("evaluate", "evaluate"),
    ],
)
def test_bad_input_exits_with_2_and_prints_no_result(cli, arguments, message):
    done = cli(*arguments.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err and "Traceback" not in done.err


def test_a_fault_in_gricean_exits_with_4(cli, monkeypatch):
    monkeypatch.setattr("gricean.cli.results.print_blocks", lambda *_: 1 / 0)
    assert cli("eval", "apples-joint", SOME).status == 4


def test_version(cli):
    assert cli("--version").out == f"gricean {gricean.__version__}\n"


POSIX = sys.platform != "win32"


@pytest.mark.parametrize(("stop", "status"), [("close", 141), *[("interrupt", 130)] * POSIX])
def test_a_closed_pipe_and_ctrl_c_end_quietly(stop, status):
    command = [*GRICEAN, "eval", "apples-joint", SOME, "--sweep", "alpha=1:2:1e9", "--format", "csv"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=(lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) if POSIX else None,
    ) as process:
        assert process.stdout.readline().rstrip() == b"alpha,utterance,state,probability"
        if stop == "close":
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        assert (process.wait(60), process.stderr.read().strip()) == (status, b"")


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    file = tmp_path / "result.txt"
    write_file(file, "old")
    monkeypatch.setattr("shutil.copymode", full)
    with pytest.raises(gricean.BadInput, match="No space left"):
        write_file(file, "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("result.txt", "old")]
