"""Candidates that are processes: the line protocol, WebPPL, and every way in which they fail."""

import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from gricean.checking.candidates.programs import Program
from gricean.checking.candidates.webppl import WebPPL
from gricean.checking.cases import Case, Fault
from gricean_impl import Compiled
from gricean_spec import BadInput, load

EXAMPLES = Path(__file__).parents[2] / "examples" / "implementations"
LEXICON = {"a": {"s1": 1, "s2": 0}, "b": {"s1": 1, "s2": 1}}
HEAD = """
import json, os, sys, time
ROWS = json.dumps({"rows": [{"utterance": "a", "state": "s1", "probability": 1.0}]})
for line in sys.stdin:
    alpha = json.loads(line)["settings"]["alpha"]
"""


def case(model="reference-game", query="L1", **settings):
    instance = load(model, **settings)
    return Case(instance, instance.query(query), settings)


def run(body, time_limit=20):
    with closing(Program([sys.executable, "-S", "-c", HEAD + "    " + body], time_limit)) as program:
        return program.answer([case(lexicon=LEXICON, alpha=alpha) for alpha in (1, 2, 3, 4)])


def test_a_program_need_not_flush_and_may_talk_on_standard_error():
    answers = run("print(ROWS); print('x' * 100000, file=sys.stderr)")
    assert [answer.values.tolist() for answer in answers] == [[[1, 0], [0, 0]]] * 4
    assert all(answer.mentioned is None for answer in answers)


def test_a_short_answer_is_not_taken_for_a_rounded_one():
    assert np.max(run("print(ROWS.replace('1.0', '0.5'))")[0].precision.absolute) <= 5e-5


def test_nan_is_passed_on_as_undefined():
    assert np.isnan(run("print(ROWS.replace('1.0', 'NaN'))")[0].values[0, 0])


def test_a_row_from_which_jsonlite_dropped_nan_is_undefined():
    assert np.isnan(run("""print('[{"utterance": "a", "state": "s1"}]')""")[0].values[0, 0])


@pytest.mark.parametrize(
    ("failure", "kind", "words"),
    [
        ("1 / 0", "crash", "ZeroDivisionError"),
        ("os._exit(7)", "crash", "status 7"),  # which loses the answers that it had not flushed
        ("print('working...')", "protocol", "working..."),
        ("print('[1] 4 3')", "protocol", "no answer: [1] 4 3"),
        ("print(ROWS + ROWS)", "protocol", "no line end"),
        ("print(ROWS[:20])", "protocol", "half a line"),
        ("sys.exit(print(ROWS[:20], end=''))", "protocol", "half a line"),
        ("print(ROWS.replace('s1', 's9'))", "shape", "'s9' is not a label"),
        ("print('[[1, 0], [0, 1]]')", "shape", "list of objects"),
        ("sys.exit()", "protocol", "must answer every line"),
    ],
)
def test_a_fault_is_laid_to_the_case_that_caused_it(failure, kind, words):
    *answers, fault = run(f"{failure} if alpha == 3 else print(ROWS)")
    assert (len(answers), fault.kind) == (2, kind)
    assert words in fault.message + fault.output


def test_a_crash_that_needs_earlier_cases_still_counts():
    *answers, fault = run("assert ROWS, 'second line'; print(ROWS); ROWS = ''")
    assert (len(answers), fault.kind) == (1, "crash")


def test_more_lines_than_cases_are_a_fault():
    assert "more lines" in run("print(ROWS); print(ROWS)")[-1].message


def test_a_hang_is_laid_to_its_case():
    *answers, fault = run("time.sleep(60) if alpha == 2 else print(ROWS)", time_limit=1)
    assert (len(answers), fault.kind) == (1, "timeout")


@pytest.mark.parametrize("ending", ["close", "kill"])
def test_no_process_is_left_behind(ending):
    # The candidate's own child holds a connection to this test, which closes only when that child dies.
    with socket.create_server(("127.0.0.1", 0)) as server:
        grandchild = f"import socket, time; s = socket.create_connection({server.getsockname()}); time.sleep(60)"
        child = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {grandchild!r}])"
        checker = (
            "import sys; from gricean.checking.candidates.child import Child;"
            f"child = Child([sys.executable, '-c', {child!r}]); print(flush=True); sys.stdin.read(); child.stop()"
        )
        server.settimeout(30)
        with subprocess.Popen(
            [sys.executable, "-c", checker], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process:
            connection, _ = server.accept()
            process.stdout.readline()
            if ending == "kill":
                process.kill()
        with connection:
            connection.settimeout(30)
            assert connection.recv(1) == b""


def test_a_missing_program_is_bad_input():
    with pytest.raises(BadInput, match="cannot run"):
        Program(["no-such-program-here"], 1).answer([case(lexicon=LEXICON)])


def assert_right(candidate, cases):
    with closing(candidate):
        for asked, answer in zip(cases, candidate.answer(cases), strict=True):
            assert not isinstance(answer, Fault), answer
            np.testing.assert_allclose(answer.values, np.nan_to_num(Compiled(asked.query, {})()), rtol=1e-9)


@pytest.mark.peers
@pytest.mark.parametrize("command", [["Rscript", "reference_game.R"], ["node", "reference_game.js"]])
def test_the_example_programs_are_right(command):
    game = {"lexicon": LEXICON | {'"c"': {"s1": 0, "s2": 1}}, "prior": {"s1": 1, "s2": 3}, "alpha": 2.5}
    costs = {"a": 0, "b": 0.7, '"c"': 1}
    cases = [case(query=query, costs=costs, **game) for query in ("L0", "S1", "L1", "L1(state | utterance=b)")]
    assert_right(Program([command[0], str(EXAMPLES / command[1])], 30), cases)


@pytest.mark.peers
@pytest.mark.parametrize(
    ("query", "call"),
    [
        ("L1", "listener(utterance)"),
        ("L1(state | utterance=some)", "listener(utterance)"),
        ("S1", "speaker(access, observed)"),
    ],
)
def test_the_example_webppl_program_is_right(query, call):
    program = WebPPL(EXAMPLES / "apples.wppl", call, {"n": "n", "base_rate": "baseRate", "alpha": "alpha"}, 30)
    assert_right(program, [case("apples-joint", query, n=n, base_rate=0.3, alpha=n / 2) for n in (1, 4, 2)])


LITERAL = """var lexicon = {}
var alpha = 1
var literal = function(word) {
  return Infer({model: function() {
    var state = uniformDraw(_.keys(lexicon[word]))
    condition(alpha > 2 ? missing(state) : lexicon[word][state] > 0)
    return state
  }})
}
var spin = function() { return spin() }
display('loading')
viz.table(literal('not a word'))
"""


@pytest.fixture
def literal(tmp_path):
    (tmp_path / "literal.wppl").write_text(LITERAL)
    bound = {"lexicon": "lexicon", "alpha": "alpha"}
    return lambda call="literal(utterance)", bind=bound, limit=30: WebPPL(tmp_path / "literal.wppl", call, bind, limit)


@pytest.mark.peers
def test_labels_stay_text_and_an_impossible_condition_does_not_hang(literal):
    lexicon = LEXICON | {"\"'); error('run\n\\": {"s1": 0, "s2": 1}, "never": {"s1": 0, "s2": 0}}
    assert_right(literal(), [case(query="L0", lexicon=lexicon, alpha=1)])


@pytest.mark.peers
def test_a_webppl_error_names_its_line_and_the_next_case_still_runs(literal):
    with closing(literal()) as program:
        fault, answer = program.answer([case(query="L0", lexicon=LEXICON, alpha=alpha) for alpha in (3, 1)])
    assert "utterance=a" in fault.message
    assert "missing is not defined" in fault.message
    assert "at literal.wppl:" in fault.output
    assert answer.values.tolist() == [[1, 0], [0.5, 0.5]]


@pytest.mark.peers
def test_a_webppl_hang_ends(literal):
    with closing(literal("spin()", limit=1)) as program:
        assert program.answer([case(lexicon=LEXICON, alpha=1)])[0].kind == "timeout"


@pytest.mark.peers
def test_a_variable_that_the_program_lacks_is_bad_input(literal):
    with closing(literal(bind={"alpha": "alpah"})) as program, pytest.raises(BadInput, match='did you mean "alpha"'):
        program.answer([case(alpha=1)])
