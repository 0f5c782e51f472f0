"""The text of a cell as a label or as an exact value, where no model says yet what the labels are."""

import re
import unicodedata
from fractions import Fraction

from gricean.files.places import located
from gricean.files.sheets import TRUTH, ascii_digits, is_missing, is_numeral
from gricean_spec import notation
from gricean_spec.errors import BadInput, TooLarge, shorten
from gricean_spec.nodes import Label
from gricean_spec.numerals import as_float, parse_rational
from gricean_spec.spelling import fold

Value = int | float | Fraction | str


def plain_number(number: Fraction) -> int | float | Fraction:
    if number.denominator == 1:
        return number.numerator
    return as_float(number) or number


def as_double(text: str) -> float | None:
    """The quick way through a large table: a decimal below 1 that is the shortest form of its double."""
    try:
        return number if text.startswith("0.") and repr(number := float(text)) == text else None
    except ValueError:
        return None


def cell_value(text: str, expressions: bool = True) -> Value:
    """A number, a truth value as 1 or 0, or arithmetic in the notation, such as log(2), which stays text."""
    if (number := parse_rational(text.removesuffix("%"))) is not None:
        return plain_number(number / 100 if text.endswith("%") else number)
    if text.lower() in TRUTH:
        return TRUTH[text.lower()]
    if is_missing(text):
        raise BadInput(f"the number is missing ({text or 'an empty cell'})", "write a number, or 0.")
    if text.startswith("(") and text.endswith(")") and is_numeral(inner := text[1:-1].strip()) and inner[0] != "-":
        hint = f"write -{inner} or {inner}. In a spreadsheet, the accounting format puts negative numbers in brackets."
        raise BadInput(f"{shorten(text)} could be negative or positive", hint)
    if expressions and "(" in text:  # Without a bracket, 1-2 is more likely a range or a date than arithmetic.
        try:
            notation.read_number(text)
        except TooLarge:
            raise
        except BadInput:
            pass
        else:
            return text
    raise BadInput(f"{shorten(repr(text))} is not a finite number", "write 0.8, 4/5, 1e-7, log(2), true or false.")


class Labels:
    """The labels of one axis as a file names them. Two that would be confused are refused."""

    def __init__(self) -> None:
        self._by_text: dict[str, Label] = {}
        self._by_spelling: dict[object, Label] = {}

    def read(self, text: str) -> Label:
        if text in self._by_text:
            return self._by_text[text]
        word = unicodedata.normalize("NFC", text.strip())
        if not word:
            raise BadInput("the label is missing", "name each row and each column.")
        is_code = len(word) > 100 or re.match(r"0[0-9]|.*/|.*[eE][-+]?[0-9]{3}", word)  # 007, 1/2 and 3e750 are names.
        number = None if is_code else parse_rational(ascii_digits(word))
        label = word if number is None else plain_number(number)
        known = self._by_spelling.setdefault(
            (fold(word).removesuffix(".") or word) if number is None else number, label
        )
        if known != label:
            both = f"{shorten(repr(known))} and {shorten(repr(label))}"
            raise BadInput(
                f"the labels {both} differ only in letter case, spacing or a full stop",
                "spell them alike if they are one label, or make them clearly different.",
            )
        self._by_text[text] = label
        return label

    def new(self, text: str, where: str) -> Label:
        """A label that has not been read before."""
        try:
            count, label = len(self._by_spelling), self.read(text)
            if len(self._by_spelling) == count:
                raise BadInput(f"the label {shorten(repr(text))} is duplicated", "keep one of them.")
        except BadInput as error:
            raise located(error, where) from None
        return label
