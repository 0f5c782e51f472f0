"""An altered certificate is rejected by its digest. One that is sealed again must still get past the checker."""

import copy
import json
import random
from contextlib import suppress

import pytest

from gricean import BadInput, load, prove, verify
from gricean.proving import sources
from gricean.proving.certificates import digest_of, seal
from gricean.proving.sources import source_digest
from gricean_spec.errors import Undecided

MODEL = """from gricean_spec import *
def model():
    a, k = Axis("a", [0, 1]), Parameter("k", default=1, within="(0, inf)")
    return Model(tables={"S": softmax(k * a, over=a)})
"""
# A true claim, and a false one of the same shape.
PAIRS = [
    ("exp(x) >= 1 + x", "exp(x) > 1 + x", ["x"], None),
    ("k * exp(-k) < 0.3679", "k * exp(-k) < 0.3678", ["k"], None),
    ("k**3 - 3 * k + 2.001 > 0", "k**3 - 3 * k + 1.999 > 0", ["k"], None),
    ("S(a=2) > S(a=1) iff x > 0", "S(a=2) > S(a=1) iff x >= 0", ["x", "k"], None),
    ("prior(a=0) >= 0", "prior(a=0) > 0", ["p"], None),
    ("x * k < 1", "x * k < 0.999", [], "0 < x < 1 / k"),
]
JUNK = [None, 0, 1, -1, 2, 10**9, "", "0", "1/0", "-1", "x", "goal", "exp", [], {}, [None], True, 1.5, {"number": "1"}]


def mutated(data, draw):
    data, places = copy.deepcopy(data), []
    pending = [data]
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            pending += [holder[key]] if isinstance(holder[key], dict | list) else []
    holder, key = draw.choice(places)
    if (kind := draw.random()) < 0.25:
        del holder[key]
    else:
        other, at = draw.choice(places)
        holder[key] = copy.deepcopy(draw.choice(JUNK) if kind < 0.65 else other[at])
    return data


@pytest.mark.parametrize(("true", "false", "free", "where"), PAIRS)
def test_no_proof_of_a_true_claim_can_be_bent_to_prove_a_false_one(small, true, false, free, where):
    proof, claim = prove(small, true, free, where).certificate["proof"], small.claim(false, free, where)
    draw = random.Random(0)
    for attempt in [proof, *(mutated(proof, draw) for _ in range(120))]:
        assert not verify(seal(small, claim, attempt), small).accepted


def test_any_alteration_is_noticed(small):
    certificate, draw = prove(small, "exp(x) >= 1 + x", ["x"]).certificate, random.Random(1)
    for altered in (mutated(certificate, draw) for _ in range(200)):
        with suppress(BadInput):
            assert verify(altered, small).accepted == (json.dumps(altered) == json.dumps(certificate))


def test_a_wider_range_is_rejected_even_when_sealed_again(small):
    proof = prove(small, "k < 2", where="k < 2").certificate["proof"]
    assert "does not follow" in verify(seal(small, small.claim("k < 2", where="k <= 2"), proof), small).reason


def test_a_changed_model_is_rejected_and_a_changed_file_is_not_run(tmp_path):
    model, path, trace = tmp_path / "mine.py", tmp_path / "proof.json", tmp_path / "ran"
    model.write_text(MODEL)
    prove(model, "S(a=1) > 1/2", ["k"]).save(path)
    assert verify(path).accepted
    model.write_text(MODEL + f"open({str(trace)!r}, 'w').close()\n")
    assert "has changed" in verify(path).reason and not trace.exists()
    assert verify(path, model).accepted
    model.write_text(MODEL.replace("k * a", "2 * k * a"))
    assert verify(path, model).reason == "the model has changed"


def test_settings_travel_with_the_certificate(tmp_path):
    game = load("reference-game", lexicon={"hat": {"A": 1, "B": 1}, "glasses": {"B": 0.5}}, costs={"hat": 0.1})
    prove(game, "L1(state=A | utterance=hat) > 1/2", ["alpha"]).save(tmp_path / "proof.json")
    assert verify(tmp_path / "proof.json").accepted


@pytest.mark.parametrize("change", [{"version": 2}, {"format": "other"}, {"proof": None}, {"claim": 3}])
def test_what_is_no_certificate_is_bad_input(small, change):
    certificate = prove(small, "k > 0", ["k"]).certificate | change
    with pytest.raises(BadInput):
        verify(certificate | {"digest": digest_of(certificate)}, small)


def test_a_tower_of_powers_in_a_certificate_does_not_hang(small):
    tower = [["variable", "k"], ["number", "3"], ["sum", ["1", "1"], 0, 1]]
    tower += [["power", 100000, i] for i in range(2, 40)]
    lemmas = [{"rule": "rewrite", "of": 0, "with": [{"expression": 40}]}]
    proof = [{"reads_claim": False, "expressions": tower, "lemmas": lemmas}]
    assert not verify(seal(small, small.claim("k < 1", ["k"]), proof), small).accepted


PLAIN = [{"expressions": [], "lemmas": [], "reads_claim": True}]


@pytest.mark.parametrize(
    ("claim", "where"), [("x*x >= 0", "x*x - 2*x + 2 < 0"), ("exp(k) < 1 + k", "exp(k) < 1 + k"), ("x > 0", "x*x < -1")]
)
def test_a_proof_over_an_empty_range_is_bad_input(small, claim, where):
    with pytest.raises(BadInput, match="range is empty"):
        verify(seal(small, small.claim(claim, where=where), PLAIN), small)


def test_a_proof_need_not_show_the_settings_of_a_narrow_range(small):
    assert verify(seal(small, small.claim("x*x >= 0", where="7.0001 < x < 7.0002"), PLAIN), small).accepted


def test_a_range_that_may_be_empty_is_not_accepted(small, monkeypatch):
    monkeypatch.setattr("gricean.proving.certificates.STEPS", 1000)
    with pytest.raises(Undecided, match="may be empty"):
        verify(seal(small, small.claim("x*x >= 0", where="exp(x) < x"), PLAIN), small)


def naming(small, path):
    certificate = seal(small, small.claim("k > 0", ["k"]), PLAIN) | {
        "model": str(path),
        "source": source_digest(str(path)),
    }
    return certificate | {"digest": digest_of(certificate)}


@pytest.mark.parametrize(
    "script",
    [
        "",
        "import gricean",
        "def model(): ...",
        "import gricean\ndef main():\n    model = 1",
        "# import gricean\nmodel = 1",
    ],
)
def test_a_certificate_cannot_run_a_file_that_is_no_model(small, tmp_path, script):
    path, trace = tmp_path / "script.py", tmp_path / "ran"
    path.write_text(f"open({str(trace)!r}, 'w').close()\n{script}\n")
    with pytest.raises(BadInput, match="was not run"):
        verify(naming(small, path))
    assert not trace.exists()


def test_a_path_on_a_network_share_is_refused_unread(monkeypatch):
    monkeypatch.setattr(sources, "_text", pytest.fail)
    for path in (r"\\server\share\m.py", "//server/share/m.py"):
        with pytest.raises(BadInput, match="network share"):
            sources.named_model(path, None)


@pytest.mark.parametrize("field", ["model", "claim", "where", "free", "settings"])
def test_text_in_a_certificate_is_not_run(small, tmp_path, field):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    certificate = seal(small, small.claim("k > 0", ["k"]), PLAIN)
    certificate[field] = {"free": [code], "settings": {"p": code}}.get(field, code)
    with suppress(BadInput):
        assert not verify(certificate | {"digest": digest_of(certificate)}, None if field == "model" else small)
    assert not (tmp_path / "ran").exists()


def test_a_verification_says_at_which_settings_the_claim_holds():
    result = verify(prove("apples-joint", "L1(state=1 | utterance=some) > 0", n=1))
    assert (result.accepted, result.model, result.settings) == (True, "apples-joint", {"n": 1})
