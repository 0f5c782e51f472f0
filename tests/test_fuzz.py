"""Damaged input ends in a result or in exit status 2, through the command. GRICEAN_FUZZ sets the number of tries."""

import json
import os
import random
from pathlib import Path

import pytest

from damage import damage
from gricean.proving.certificates import digest_of

TRIES = int(os.environ.get("GRICEAN_FUZZ", 1500)) // 25
TESTS = Path(__file__).parent
CERTIFICATES = sorted((TESTS / "data" / "certificates-version-1").glob("*.json"))
ODD_VALUES = [None, True, -1, 0, 1, 2, 10**30, 0.5, "", "0", "1/0", "-1", "1e999", "alpha", "goal", [], [[]], {}, [0]]
TRIALS = "state,utterance,count\ngreen_circle,green,3\ngreen_circle,circle,9\nblue_circle,blue,7\n"
QUERIES = [
    "L1(state | utterance=green)",
    "S1[cost=log(2)](utterance in {green, circle} | state=green_circle) ** 2 / (1 - alpha / 3)",
    "diff(L1(state=blue_circle | utterance=circle), alpha) - exp(-1e-7)",
]
CLAIMS = [
    "0 < S1(utterance=blue | state=blue_circle) <= 1 and not cost > 1",
    "argmax(L1(state | utterance=blue)) == blue_circle iff alpha > 0",
]


def statuses(cli, commands):
    seen = set()
    for command, text in commands:
        outcome = cli(*command)
        assert outcome.status in (0, 1, 2, 3), f"{text}\n{outcome.err}"
        assert outcome.status != 2 or (outcome.err and not outcome.out), text
        seen.add(outcome.status)
    return seen


def damaged_files(path, texts, *command, tries=TRIES):
    choices = random.Random(0)
    for _ in range(tries):
        path.write_text(text := damage(choices, choices.choice(texts)), encoding="utf-8")
        yield [*command, path], text


def places(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ():
        yield tree, key
        yield from places(tree[key])


def test_certificates(cli, tmp_path):
    texts = [path.read_text(encoding="utf-8") for path in CERTIFICATES]
    # Few are still JSON, and the others are refused at once.
    assert statuses(cli, damaged_files(tmp_path / "proof.json", texts, "verify", tries=5 * TRIES)) >= {1, 2}


def test_certificates_with_a_fresh_digest(cli, tmp_path):
    """The digest would turn nearly all damage away before the checker saw it."""

    def commands(choices, path):
        for _ in range(TRIES):
            certificate = json.loads(choices.choice(CERTIFICATES).read_bytes())
            (tree, key), (other, its_key) = choices.choices(list(places(certificate)), k=2)
            tree[key] = json.loads(json.dumps(choices.choice([other[its_key], choices.choice(ODD_VALUES)])))
            path.write_text(text := json.dumps(certificate | {"digest": digest_of(certificate)}), encoding="utf-8")
            yield ["verify", path], text

    assert statuses(cli, commands(random.Random(0), tmp_path / "proof.json")) >= {0, 1, 2}


def test_vectors(cli, tmp_path):
    text = (TESTS / "checking" / "vectors-version-1.json").read_text(encoding="utf-8")
    commands = damaged_files(tmp_path / "vectors.json", [text], "check", json.loads(text)["model"], "--results")
    assert statuses(cli, commands) >= {0, 2}


def test_trials(cli, tmp_path):
    commands = damaged_files(tmp_path / "trials.csv", [TRIALS], "fit", "qing-franke", "S1", "--data")
    assert statuses(cli, commands) >= {0, 2}


@pytest.mark.parametrize(("command", "texts"), [("eval", QUERIES), ("exact", QUERIES), ("prove", CLAIMS)])
def test_notation(cli, command, texts):
    choices = random.Random(0)
    damaged = (damage(choices, choices.choice(texts)) for _ in range(TRIES))
    assert statuses(cli, (([command, "qing-franke", "--", text], text) for text in damaged)) >= {0, 2}
