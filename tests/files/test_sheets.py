"""Rows of data, and their labels on a model's axes."""

import pandas as pd
import pytest

from gricean.files import read_sheet
from gricean_spec import BadInput
from gricean_spec.nodes import Dimension
from gricean_spec.spelling import Spellings

WORDS = Dimension("utterance", ("some", "null", "NA"))


@pytest.mark.parametrize(
    ("wanted", "position"),
    [
        *[("Blue Square", 0), ("blue.square", 0), ("3.0", 1), ("X3", 1), ("0.15000000000000002", 2), ("-3", 3)],
        *[("'=x", 4), ("cafe\u0301", 5), ("0.1501", None), ("blue", None), ("x", None), ("true", None)],
    ],
)
def test_a_label_is_found_however_it_is_spelt(wanted, position):
    assert Spellings(["blue_square", 3, 0.15, -3, "=x", "café"]).find(wanted) == position


def test_labels_that_differ_in_case_are_found_only_exactly():
    assert Spellings(["ab", "AB"]).find("AB") == 1
    with pytest.raises(BadInput, match="differ only"):
        Spellings(["ab", "AB"]).find("Ab")


def test_rows_keep_their_lines(tmp_path):
    (tmp_path / "trials.csv").write_text('Study 1\n\nUtterance ;note\nSome;"two\nlines"\n\nnull;\nNA;\nsom;\n')
    sheet = read_sheet(tmp_path / "trials.csv", ["utterance"])
    assert sheet.lines == [4, 7, 8, 9]
    assert sheet.take(range(3)).positions(sheet.require("utterance"), WORDS).tolist() == [0, 1, 2]
    with pytest.raises(BadInput, match="line 9, column Utterance: 'som' is not a label"):
        sheet.positions(0, WORDS)


def test_a_label_that_pandas_lost_is_not_guessed():
    sheet = read_sheet(pd.DataFrame({"utterance": ["some", None], "count": [3.0, 1.0]}))
    assert sheet.numbers(1) == [3, 1]
    with pytest.raises(BadInput, match="keep_default_na"):
        sheet.positions(0, WORDS)
