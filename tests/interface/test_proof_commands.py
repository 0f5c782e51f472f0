"""`prove`, `verify` and `region` on the command line. The thresholds come from the models' closed forms."""

import json
import math
import shlex
from fractions import Fraction

import pytest

CIRCLE = "S1(utterance=circle | state=green_circle) > S1(utterance=green | state=green_circle)"
BLUE = "S1(utterance=blue | state=blue_circle) > S1(utterance=circle | state=blue_circle)"
MODEL = """
from gricean import *
def model():
    state = Axis("state", [0, 1])
    alpha = Parameter("alpha", default=1, within="(0, inf)")
    findings = [Finding("rises", "T(state=1) > 1/2", free=["alpha"], holds={holds})]
    return Model({{"T": softmax({gain} * alpha * state, over=state)}}, findings)
"""


def test_a_proof_is_saved_and_verified(cli, tmp_path):
    file = tmp_path / "proof.json"
    done = cli("prove", "qing-franke", CIRCLE, "--free", "alpha", "--where", "cost > 0", "--certificate", file)
    assert done.status == 0 and "proved" in done.out
    assert cli("verify", file).status == 0
    file.write_text(file.read_text().replace("cost > 0", "cost >= 0"))
    assert cli("verify", file).status == 1


def test_a_certificate_is_rejected_once_its_model_has_changed(cli, tmp_path):
    model, file = tmp_path / "mine.py", tmp_path / "proof.json"
    model.write_text(MODEL.format(gain=1, holds=True))
    assert cli("prove", model, "rises", "--certificate", file).status == 0
    assert cli("verify", file, "--model", model).status == 0
    model.write_text(MODEL.format(gain=2, holds=True))
    assert cli("verify", file, "--model", model).status == 1


def test_a_refutation_gives_the_tie_and_a_command_that_replays_it(cli, tmp_path):
    file = tmp_path / "proof.json"
    file.write_text("old")
    arguments = ["prove", "qing-franke", BLUE, "--free", "alpha", "--where", "cost <= log(2)"]
    done = cli(*arguments, "--format", "json", "--certificate", file)
    (result,) = json.loads(done.out)["results"]
    assert (done.status, result["verdict"], result["counterexample"]["cost"]) == (1, "refuted", "log(2)")
    assert file.read_text() == "old"
    replay = next(line for line in cli(*arguments).out.splitlines() if "gricean " in line)
    assert cli(*shlex.split(replay.split("gricean ", 1)[1])).status in (0, 1)


def test_a_sweep_proves_each_structure(cli):
    claim = "L1(state=n | utterance=some, access=n) < L0(state=n | utterance=some)"
    done = cli("prove", "apples-joint", claim, "--free", "base_rate,alpha", "--sweep", "n=1..4", "--format", "json")
    assert [result["verdict"] for result in json.loads(done.out)["results"]] == ["refuted", *["proved"] * 3]
    assert done.status == 1


@pytest.mark.parametrize(("holds", "status"), [(True, 0), (False, 1)])
@pytest.mark.parametrize("format", ["table", "json", "csv", "latex"])
def test_findings_exit_with_0_only_when_they_are_as_expected(cli, tmp_path, holds, status, format):
    (model := tmp_path / "mine.py").write_text(MODEL.format(gain=1, holds=holds))
    done = cli("prove", model, "--format", format)
    assert done.status == status and "rises" in done.out and "proved" in done.out


def test_a_setting_may_share_its_name_with_an_option(cli, tmp_path):
    (model := tmp_path / "mine.py").write_text(MODEL.format(gain="Parameter('effort', 1)", holds=True))
    claim = ["T(state=1) > 1/2", "--free", "alpha", "--effort", "2"]
    assert [cli("prove", model, *claim, "--set", f"effort={x}").status for x in (3, -3)] == [0, 1]


def test_a_time_limit_can_only_give_unknown(cli):
    claim = "L3(state=green_square | utterance=green) < L2(state=green_square | utterance=green)"
    assert cli("prove", "reference-game", claim, "--set", "depth=3", "--free", "alpha", "--time-limit", "0").status == 3


def test_a_region_has_exact_ends(cli):
    arguments = ["region", "qing-franke", BLUE, "--over", "cost", "--free", "alpha"]
    assert "cost < log(2)" in cli(*arguments).out
    done = cli(*arguments, "--format", "json")
    found = json.loads(done.out)
    ((low, high),) = [(span["low"], span["high"]) for span in found["holds"]]
    assert (done.status, found["unknown"], low["decimal"], high["exact"], high["closed"]) == (
        0,
        [],
        "-inf",
        "log(2)",
        False,
    )
    assert float(Fraction(high["bracket"][0])) <= math.log(2) <= float(Fraction(high["bracket"][1]))
    assert cli(*arguments, "--format", "csv").out.splitlines()[1].startswith("holds,-inf,False,0.6931")


@pytest.mark.parametrize(
    "arguments",
    [
        ["prove", "qing-franke", BLUE, "--where", "1 < cost < 0"],
        ["prove", "qing-franke", "S1(utterance=blue | state=blue_circle)"],
        ["prove", "qing-franke", "no_such_finding"],
        ["prove", "qing-franke", "--free", "alpha"],
        ["prove", "qing-franke", BLUE, "--set", "alpha=1", "--free", "alpha"],
        ["prove", "apples-joint", "S1(utterance=all | access=0, observed=1) == 0"],
        ["prove", "--set", "alpha=2"],
        ["region", "qing-franke", BLUE, "--over", "truthful"],
        ["verify", "absent.json"],
    ],
)
def test_bad_input_exits_with_2(cli, arguments):
    done = cli(*arguments)
    assert (done.status, done.out) == (2, "") and done.err.startswith("error: ")
