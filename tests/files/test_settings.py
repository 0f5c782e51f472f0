"""Lexicons, priors, costs and other settings, in the forms that R, pandas and spreadsheets write."""

import json
import os
import random
from fractions import Fraction

import pytest

from damage import damage
from gricean.files import read_setting
from gricean_spec import BadInput, limits, load
from gricean_spec.errors import TooLarge

WIDE = "utterance,sky,grass\nblue,1,0\nnull,1,0.5\nNA,0,1\n"
LEXICON = {"blue": {"sky": 1, "grass": 0}, "null": {"sky": 1, "grass": 0.5}, "NA": {"sky": 0, "grass": 1}}
LONG = [(utterance, state, value) for utterance, row in LEXICON.items() for state, value in row.items()]
PRIOR = {"sky": 0.25, "grass": 0.75}


def lines(header, form):
    return header + "\n" + "".join(form.format(*row, i=i + 1) + "\n" for i, row in enumerate(LONG))


@pytest.fixture
def read(tmp_path):
    def read(text, name="lexicon"):
        (tmp_path / "game.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_setting(tmp_path / "game.txt", name)

    return read


LEXICONS = {
    "clean": WIDE,
    "byte-order mark and CRLF": "\ufeff" + WIDE.replace("\n", "\r\n"),
    "tabs": WIDE.replace(",", "\t"),
    "write.csv": '"","sky","grass"\n"blue",1,0\n"null",1,0.5\n"NA",0,1\n',
    "write.csv2": '"";"sky";"grass"\n"blue";1;0\n"null";1;5,0e-01\n"NA";0;1\n',
    "write.table": '"sky" "grass"\n"blue" 1 0\n"null" 1 0.5\n"NA" 0 1\n',
    "row numbers": '"","word","sky","grass"\n"1","blue",TRUE,FALSE\n"2","null",1,0.5\n"3","NA",0,1\n',
    "title": "My game, version 2\n\n" + WIDE,
    "padded title": "My game,,\n,,\n" + WIDE + ",,\n",
    "title over an empty corner": "My game\n" + WIDE.removeprefix("utterance"),
    "export details": "Exported,today,noon\nRows,3,\n\n" + WIDE,
    "Excel's hint": "sep=;\n" + WIDE.replace(",", ";").replace(".", ","),
    "spaces and empty rows": WIDE.replace(",", " , ").replace("\n", "\n\n"),
    "trailing separator": WIDE.replace("\n", ",\n"),
    "labels last": "sky,grass,Utterance\n1,0,blue\n1,1/2,null\n0,1,NA\n",
    "notes": "utterance,sky,grass,notes\nblue,1,0,fine\nnull,1,0.5,\nNA,0,1,odd\n",
    "blank for false": "utterance,sky,grass\nblue,1,\nnull,1,0.5\nNA,,1\n",
    "long": lines("utterance,state,true", "{},{},{}"),
    "long, in another order": lines("Value,State,Utterance", "{2},{1},{0}"),
    "long from R": lines('"","Var1","Var2","Freq"', '"{i}","{}","{}",{}'),
    "stacked by pandas": lines(",,0", "{},{},{}"),
    "long without a header": lines("", "{},{},{}"),
    "JSON": json.dumps(LEXICON),
    "JSON of a whole game": json.dumps({"lexicon": LEXICON, "prior": PRIOR}),
    "JSON records": json.dumps([{"utterance": u, "state": s, "value": x} for u, s, x in LONG]),
}


@pytest.mark.parametrize(
    "text",
    [
        '"sky" "grass"\n"word" TRUE FALSE\n"green" FALSE TRUE\n',
        '"sky" "grass"\n"word" 1 0\n"green" 0 1\n',
        "sky grass\ngreen FALSE TRUE\nword TRUE FALSE\n",
        '{"word": "sky", "green": "grass"}',
    ],
)
def test_the_first_row_of_an_r_matrix_is_not_taken_for_its_header(read, text):
    true = {word: [state for state in row if row[state]] for word, row in read(text).items()}
    assert true == {"word": ["sky"], "green": ["grass"]}


def test_a_state_may_be_named_as_a_column_might_be(read):
    assert read('"x"\n"target" 0.75\n"other" 0.25\n', "prior") == {"target": 0.75, "other": 0.25}


def matrix(rows, columns, corner=""):
    return "\n".join([f"{corner},{columns}", *(row + ",1" * len(columns.split(",")) for row in rows.split(","))])


@pytest.mark.parametrize(
    ("states", "utterances"),
    [
        ("blue_square,blue circle,green_square", "blue,green,square,circle"),
        ("obj1,obj2", "hat,glasses"),
        ("cat,dog", "word1,word2"),
        ("s1,s2", "u1,u2"),
    ],
)
def test_names_can_show_that_a_lexicon_is_transposed(read, states, utterances):
    with pytest.raises(BadInput, match="looks transposed"):
        read(matrix(states, utterances))
    assert list(read(matrix(utterances, states))) == utterances.split(",")
    assert list(read(matrix(states, utterances, "utterance"))) == states.split(",")


@pytest.mark.parametrize(("rows", "columns"), [("s1,s2", "t1,t2"), ("a_b,b_c,a_c", "a,b,c"), ("a,b,a or b", "a,b")])
def test_signals_and_disjunctions_are_not_taken_for_states(read, rows, columns):
    assert list(read(matrix(rows, columns))) == rows.split(",")


@pytest.mark.parametrize(("corner", "count"), [("", 1), ("word", 0)])
def test_the_user_is_told_how_a_lexicon_without_headings_was_read(tmp_path, corner, count):
    (tmp_path / "game.csv").write_text(matrix("hat,face", "ann,bob", corner), encoding="utf-8")
    notes = []
    read_setting(tmp_path / "game.csv", "lexicon", notes.append)
    assert len(notes) == count
    assert all("utterances are taken to be hat, face, and the states ann, bob" in note for note in notes)


@pytest.mark.parametrize("form", LEXICONS)
def test_a_lexicon_reads_as_the_clean_one(read, form):
    assert read(LEXICONS[form]) == LEXICON


@pytest.mark.parametrize(
    "text",
    [
        "state,prior\nsky,0.25\ngrass,0.75\n",
        "sky,0.25\ngrass,0.75\n",
        '"","x"\n"sky",0.25\n"grass",0.75\n',
        '"x"\n"sky" 0.25\n"grass" 0.75\n',
        ",0\nsky,0.25\ngrass,0.75\n",
        "state;p\nsky;0,25\ngrass;0,75\n",
        "sky;0,25\ngrass;0,75\n",
        "sky,grass\n1/4,75%\n",
        ",sky,grass\n0,0.25,0.75\n",
        "Salience\nstate,count,prior\nsky,7,0.25\ngrass,9,0.75\n",
        '{"sky": [0.25], "grass": "3/4"}',
    ],
)
def test_a_prior_reads_as_the_clean_one(read, text):
    assert read(text, "prior") == PRIOR


def test_a_number_in_brackets_is_not_taken_for_positive(read):
    with pytest.raises(BadInput, match=r"line 3, column cost: \(0.5\) could be negative"):
        read("utterance,cost\na,1\nb,(0.5)\n", "costs")


def test_a_prior_may_be_a_matrix_of_one_row(read):
    assert read("[[0.25, 0.75]]", "prior") == [0.25, 0.75]
    with pytest.raises(BadInput, match="item 1 holds several values"):
        read("[[0.25, 0.75], [1, 0]]", "prior")


def test_a_prior_may_run_across_from_its_titles(read):
    assert read("state,sky,grass\nprior,0.25,0.75\n", "prior") == PRIOR
    with pytest.raises(BadInput, match="holds the costs"):
        read("state,sky,grass\ncost,0.25,0.75\n", "prior")


def test_numbers_stay_exact(read):
    costs = read("utterance,cost\na,1/3\nb,log(2)\nc,0.1000000000000000000001\nd,−2\n", "costs")
    assert costs == {"a": Fraction(1, 3), "b": "log(2)", "c": Fraction(10**21 + 1, 10**22), "d": -2}


def test_a_label_written_with_a_point_is_the_whole_number(read):
    assert read("utterance,state,true\nsome,3.0,1\nall,3,1\n") == {"some": {3: 1}, "all": {3: 1}}
    assert read("utterance,0,1.0\nsome,0,1\n") == {"some": {0: 0, 1: 1}}


def test_a_lexicon_may_list_what_is_true(read):
    expected = {"blue": {"sky": 1, "sea": 1}, "green": {"grass": 1}}
    assert read("utterance,state\nblue,sky\nblue,sea\ngreen,grass\n") == expected
    assert read('{"blue": ["sky", "sea"], "green": ["grass"]}') == expected


def test_a_label_may_be_a_word_that_also_heads_columns(read):
    expected = {"hat": {"target": 1, "foil": 0}, "word": {"target": 1, "foil": 1}}
    assert read("utterance,target,foil\nhat,1,0\nword,1,1\n") == expected
    assert read("target,foil,\n1,0,hat\n1,1,word\n") == expected
    assert read("word,1\nhat,2\n", "costs") == {"word": 1, "hat": 2}
    assert read("target,foil\n3,1\n", "prior") == {"target": 3, "foil": 1}


def test_an_empty_line_never_turns_the_rows_above_it_into_a_title(read):
    assert read("a,1\n\nb,log(2)\nc,2\n", "costs") == {"a": 1, "b": "log(2)", "c": 2}


def test_other_settings_are_lists_and_mappings(read):
    assert read("quds\nhow many?\nall red?\n", "quds") == ["how many?", "all red?"]
    assert read("1\n2.5\n", "prices") == [1, 2.5]
    assert read("item,price,weight\nbook,2,0.5\nbook,6,1\n", "beliefs") == {"book": {2: 0.5, 6: 1}}
    assert read("adjective,1,2,3\ngood,0,0.5,1\n", "meanings") == {"good": {1: 0, 2: 0.5, 3: 1}}


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("state,blue,null\nsky,1,1\ngrass,0,1\n", "lexicon", "transposed"),
        (WIDE + "blue,0,1\n", "lexicon", "line 5: blue is duplicated from line 2"),
        (WIDE + "Blue,0,1\n", "lexicon", "differ only in letter case"),
        (WIDE.replace("grass", "Sky"), "lexicon", "differ only in letter case"),
        (lines("utterance,state,true", "{},{},{}") + "blue,sky,0\n", "lexicon", "blue, sky is duplicated"),
        (WIDE + "blue.,0,1\n", "lexicon", "full stop"),
        ("utterance,q,p\na,1,0\nb,0,1\n", "lexicon", "long or wide"),
        (WIDE + "Total,2,1.5\n", "lexicon", "adds up"),
        (WIDE.replace("0.5", ""), "lexicon", "line 3, column grass: the number is missing"),
        (WIDE.replace("0.5", "#DIV/0!"), "lexicon", "not a finite number"),
        (WIDE.replace("0.5", "0,5"), "lexicon", "line 3 has 4 cells"),
        (WIDE[:-3], "lexicon", "line 4 has 2 cells"),
        (WIDE.replace("null", '"null'), "lexicon", "not valid CSV"),
        ("blue,1,0\ngreen,1,1\n", "lexicon", "header or a row of values"),
        ("sky,grass\n1,0\n0,1\n", "lexicon", "no column of utterances"),
        ("utterance,sky,grass\n", "lexicon", "no rows"),
        ("state\tprior\nsky\t1,250\ngrass\t3\n", "prior", "thousands separator"),
        ("state,cost\nsky,1\ngrass,3\n", "prior", "holds the costs"),
        ("utterance,cost\nblue,__import__('os')\n", "costs", "not a finite number"),
        ('{"sky": 1, "sky": 2}', "prior", "appears twice"),
        ('{"sky": NaN}', "prior", "missing"),
        ("blue\ngreen\n", "words", "header or the first item"),
        (WIDE.encode("utf-16"), "lexicon", "not UTF-8"),
        ("", "lexicon", "empty"),
    ],
)
def test_what_is_ambiguous_gets_its_cause(read, text, name, cause):
    with pytest.raises(BadInput, match=cause):
        read(text, name)


@pytest.mark.parametrize("text", ["[" * 100_000, "[" * 200 + "]" * 200, "[1e999999999]", f"[{'9' * 10_000}]"], ids=len)
def test_json_past_the_limits_is_refused(read, text):
    with pytest.raises(TooLarge):
        read(text, "anything")


def test_a_file_past_the_size_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(TooLarge, match="bytes"):
        read(WIDE)


def test_a_large_lexicon_keeps_each_cell(read):
    rows = (f"u{i}," + ",".join(str(int(j % (i + 1) == 0)) for j in range(400)) for i in range(300))
    lexicon = read("\n".join(["," + ",".join(f"s{j}" for j in range(400)), *rows]))
    assert (lexicon["u6"]["s14"], lexicon["u6"]["s15"]) == (1, 0)
    assert len(load("reference-game", lexicon=lexicon).axes["state"]) == 400


@pytest.mark.parametrize("name", ["lexicon", "prior", "other"])
def test_any_damaged_file_gives_a_value_or_a_message(read, name):
    random_, outcomes = random.Random(name), set()
    for _ in range(int(os.environ.get("GRICEAN_FUZZ", 700))):
        try:
            outcomes.add(type(read(damage(random_, random_.choice(list(LEXICONS.values()))), name)))
        except BadInput:
            outcomes.add(BadInput)
    assert {dict, BadInput} <= outcomes
