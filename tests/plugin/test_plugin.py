"""The plugin, as a user's suite meets it."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

# pytester forgets the modules that a run imports, and extension modules cannot be imported twice.
import gricean.checking
import gricean.proving
import gricean.testing.acceptance
import gricean.testing.session

STORED = (Path(__file__).parent / "deviations-version-1.toml").read_text(encoding="utf-8")
COST = STORED[: STORED.rindex("[[deviation]]")]
MINE = """
import numpy as np
import gricean

def make(outside=False, power=1, sign=1, error=0, crash=False):
    def listener(lexicon, prior, costs, alpha):
        assert not (crash and alpha > 1)
        literal = lexicon * prior / (lexicon * prior).sum(1, keepdims=True)
        speaker = np.exp(alpha * np.log(literal) - sign * (1 if outside else alpha) * costs[:, None])
        joint = speaker / speaker.sum(0) * prior**power
        return joint / joint.sum(1, keepdims=True) * (1 + error)
    return listener

def conform(**mistakes):
    return gricean.conformance_tests("reference-game", "L1", make(**mistakes), cases=12)
"""


@pytest.fixture(scope="module", autouse=True)
def imported():
    import hypothesis.strategies  # noqa: F401
    import sympy  # noqa: F401

    gricean.exact("reference-game", "L1")


@pytest.fixture
def suite(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(tests, deviations=None, *arguments):
        pytester.makepyfile(test_mine=MINE + tests)
        if deviations is not None:
            (pytester.path / "gricean-deviations.toml").write_text(deviations, encoding="utf-8")
        quick = ["--assert=plain", "-p", "no:unraisableexception"]  # which collects all garbage after each run
        return pytester.runpytest_inprocess("-p", "gricean.pytest_plugin", *quick, *arguments)

    return run


def offered(result):
    lines = result.outlines[result.outlines.index("  [[deviation]]") :]
    return "version = 1\n" + textwrap.dedent("\n".join(lines[: lines.index('  reason = ""')])) + '\nreason = "Meant."'


def test_a_right_function_passes_and_a_wrong_one_is_explained(suite):
    result = suite("test_right = conform()\ntest_cost = conform(outside=True)", None, "--gricean-seed=7")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["mismatch: listener *", "*(seed 7)", "*diagnosis (CostOutsideAlpha)*", "*replay:"])
    result.stdout.no_fnmatch_line("*raise *")
    suite("test_cost = conform(outside=True)", offered(result)).assert_outcomes(xfailed=1)


def test_extreme_inputs_are_a_test_of_their_own(suite):
    result = suite("test_x = gricean.conformance_tests('reference-game', 'L1', make(), extreme=True, cases=20)")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["FAILED *test_x?L1-extreme?*"])


def test_the_stored_file_of_version_1_still_works(suite):
    result = suite("test_cost = conform(outside=True)\ntest_rough = conform(error=1e-6)", STORED, "-rx")
    result.assert_outcomes(xfailed=2)
    result.stdout.fnmatch_lines(["*known deviation: We follow the paper*"])


@pytest.mark.parametrize("mistakes", ["sign=-1", "outside=True, power=2", "outside=True, crash=True"])
def test_another_or_a_further_mistake_still_fails(suite, mistakes):
    result = suite(f"test_cost = conform({mistakes})", COST)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["this is not the known deviation: * accepts CostOutsideAlpha*"])


def test_a_known_deviation_does_not_end_the_search_early(suite):
    late = """
calls = iter(range(1000))
def listener(lexicon, prior, costs, alpha):
    assert next(calls) != 27
    return make(outside=True)(lexicon, prior, costs, alpha)
test_cost = gricean.conformance_tests("reference-game", "L1", listener, cases=40)
"""
    suite(late, COST).assert_outcomes(failed=1)


def test_a_mended_mistake_and_an_error_past_the_tolerance_fail(suite):
    result = suite("test_cost = conform()\ntest_rough = conform(error=1e-4)", STORED)
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["*no longer applies: remove test_mine.py::test_cost*", "*errors up to 1e-05*"])


def test_another_version_of_the_same_kind_fails(suite):
    smoothed = """
def listener(lexicon, alpha):
    speaker = (lexicon / lexicon.sum(1, keepdims=True) + {}) ** alpha
    speaker /= speaker.sum(0)
    return speaker / speaker.sum(1, keepdims=True)
test_x = gricean.conformance_tests("reference-game", "L1", listener, cases=12)
"""
    entry = offered(suite(smoothed.format(1e-10)))
    assert "Smoothing" in entry
    suite(smoothed.format(1e-10), entry).assert_outcomes(xfailed=1)
    suite(smoothed.format(1e-6), entry).assert_outcomes(failed=1)


def test_a_misprint_in_saved_results_is_accepted_and_no_other(suite, pytester):
    tests = "test_table = gricean.conformance_tests('reference-game', 'L0', 'table.csv')"
    table = "utterance,state,p\ngreen,green_circle,{}\ngreen,green_square,0.500"
    pytester.makefile(".csv", table=table.format(0.512))
    entry = offered(suite(tests))
    suite(tests, entry).assert_outcomes(xfailed=1)
    pytester.makefile(".csv", table=table.format(0.513))
    suite(tests, entry).assert_outcomes(failed=1)


@pytest.mark.parametrize(
    "test", ["gone.py::test_cost[L1]", "test_mine.py::test_cost[S1]", "test_mine.py::test_plain", "test_mine.py"]
)
def test_an_entry_for_no_conformance_test_fails(suite, test):
    entry = COST.replace("test_mine.py::test_cost[L1]", test)
    result = suite("test_cost = conform()\ndef test_plain(): pass", entry, "test_mine.py::test_plain")
    result.assert_outcomes(passed=1, failed=1)
    assert f"  {test}" in result.outlines


@pytest.mark.parametrize("chosen", [["test_mine.py::test_plain"], ["-k", "plain"], ["test_other.py"]])
def test_an_entry_for_a_test_that_is_left_out_does_not_fail(suite, pytester, chosen):
    pytester.makepyfile(test_other="def test_other(): pass")
    assert suite("test_cost = conform()\ndef test_plain(): pass", COST, *chosen).ret == 0


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("version = 1", "", "does not say its version"),
        ("version = 1", "version = 2", "upgrade gricean"),
        ("version = 1", "version = one", "not valid TOML*line 2"),
        ("[[deviation]]", "[deviation]", "double brackets"),
        ("[[deviation]]", "[[deviations]]", "unknown key deviations"),
        ("kinds", "kind", 'did you mean "kinds"'),
        ('["CostOutsideAlpha"]', '"CostOutsideAlpha"', "a list of names"),
        ('["CostOutsideAlpha"]', "[]", "must say what is accepted"),
        ("reason", "# reason", "deviation 1: it has no reason"),
        ("reason", "tolerance = inf\nreason", "between 0 and 1"),
        ("version = 1", COST, "has an entry already"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(suite, old, new, said):
    result = suite("", COST.replace(old, new))
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*{said}*"])


def test_a_named_file_must_exist(suite):
    suite("", None, "-o", "gricean_deviations=gone.toml").stderr.fnmatch_lines(["*cannot read *gone.toml*"])


COIN = """
from gricean import Axis, Finding, Model, Parameter, normalize, table

def model():
    side, bias = Axis("side", ["heads", "tails"]), Parameter("bias", default=2, within="(0, inf)")
    return Model(
        tables={"P": normalize(table({"heads": bias, "tails": 1}, side), over=side)},
        findings=[
            Finding("possible", "P(side=heads) > 0", free=["bias"]),
            Finding("not_fair", "P(side=heads) == 1/2", holds=False),
            Finding("likelier", "P(side=heads) > 1/2", free=["bias"], says="Heads come up more."),
        ],
    )
"""


def test_each_finding_is_a_test_and_the_model_is_found_beside_the_test_file(suite, pytester):
    pytester.makepyfile(
        **{"deep/coin": COIN, "deep/test_coin": "import gricean\ntest_coin = gricean.finding_tests('coin.py')"}
    )
    result = suite("")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["likelier should be proved, and is refuted", "*Heads come up more.", "*At bias = *"])


def test_bad_input_fails_its_own_test_only(suite):
    result = suite(
        "test_a = gricean.finding_tests('gone.py')\n"
        "test_b = gricean.conformance_tests('reference-game', 'L1', lambda alfa: 0)\n"
        "def test_c(): pass"
    )
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines(["*gone.py*", '*did you mean "alpha"*'])


def test_loading_the_plugin_imports_nothing_else():
    code = (
        "import sys, pytest; old = {*sys.modules}; import gricean.pytest_plugin; print(*sorted({*sys.modules} - old))"
    )
    added = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert added.split() == ["gricean", "gricean.pytest_plugin"]
