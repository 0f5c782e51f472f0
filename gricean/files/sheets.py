"""A table of text with a header, and its cells as labels and numbers. Each error names the line."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from gricean.files.places import located
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.labels import plain_label
from gricean_spec.nodes import Dimension
from gricean_spec.numerals import parse_rational
from gricean_spec.spelling import Spellings, fold

T = TypeVar("T")

FILE_CELLS = 50_000_000
TRUTH = {"true": 1, "false": 0, "t": 1, "f": 0, "yes": 1, "no": 0}
_MISSING = frozenset({"", "na", "nan", "n/a", "<na>", "null", "none"})
_WITH_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?%?")
_WITH_POINT = re.compile(r"[-+]?[0-9]*\.[0-9]+(?:[eE][-+]?[0-9]+)?%?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_NUMERAL = re.compile(r"[-+]?(?:[0-9]+(?:[.,/][0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?|[-+]?inf(?:inity)?", re.I)


def is_missing(text: str) -> bool:
    """Where a number is wanted. As labels, these words stand for themselves."""
    return text.lower() in _MISSING


def may_have_thousands(text: str) -> bool:
    """Whether it is like 1,250 or 2.000, which some read as a whole number and others as a decimal."""
    return _MAYBE_THOUSANDS.fullmatch(text) is not None


def is_numeral(text: str) -> bool:
    return _NUMERAL.fullmatch(ascii_digits(text)) is not None


def ascii_digits(text: str) -> str:
    """Full-width digits and the typeset minus. NFKC would also turn 10² into 102, so it is kept to those."""
    if text.isascii():
        return text
    return "".join(unicodedata.normalize("NFKC", c) if "！" <= c <= "～" else c for c in text).replace("−", "-")


def find_in(axis: Dimension, spellings: Spellings, wanted: object) -> int:
    """The position of a label on `axis`."""
    if (position := spellings.find(wanted)) is not None:
        return position
    if wanted is None or wanted == "":
        hint = 'pandas reads the labels "null", "None" and "NA" as missing, unless keep_default_na=False.'
        raise BadInput(f"the {axis.name} is missing", hint)
    shown = repr(wanted) if isinstance(wanted, str) else str(wanted)
    hint = did_you_mean(wanted, map(plain_label, axis.labels))
    raise BadInput(f"{shorten(shown)} is not a label of {axis.name}", hint)


@dataclass(frozen=True, eq=False)
class Sheet:
    """Every row is as long as the header. A column with no name has "" there."""

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    lines: Sequence[int]  # of each row in its file
    separator: str = ","
    header_line: int = 1
    unit: str = "line"  # or "row", where the source has no lines

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, row: int | None, column: int | None = None) -> str:
        """Where a cell is, for a message. The row None is the header."""
        line = f"{self.unit} {self.lines[row]}" if row is not None else "header"
        if column is None:
            return f"{self.name}, {line}"
        return f"{self.name}, {line}, column {shorten((row is not None and self.header[column]) or column + 1, 30)}"

    def column(self, *names: str) -> int | None:
        """The column with the first of these names that is there, in any letter case."""
        for name in names:
            found = [i for i, title in enumerate(self.header) if fold(title) == fold(name)]
            if len(found) > 1:
                raise BadInput(
                    f"{self.name}: columns {found[0] + 1} and {found[1] + 1} are both named {name}",
                    "remove or rename one of them.",
                )
            if found:
                return found[0]
        return None

    def require(self, name: str) -> int:
        if (column := self.column(name)) is None:
            raise BadInput(f"{self.name} has no column {name}", did_you_mean(name, filter(None, self.header)))
        return column

    def cells(self, column: int) -> list[str]:
        if column not in self._columns:
            self._columns[column] = [row[column] for row in self.rows]
        return self._columns[column]

    @cached_property
    def _columns(self) -> dict[int, list[str]]:
        return {}

    def take(self, rows: Iterable[int]) -> "Sheet":
        kept = list(rows)
        part = replace(self, rows=[self.rows[i] for i in kept], lines=[self.lines[i] for i in kept])
        part.__dict__["_marks"] = self._marks  # The whole file shows how it writes numbers.
        return part

    def with_header_as_row(self) -> "Sheet":
        """For a file whose first line turns out to be data."""
        rows, lines = [self.header, *self.rows], [self.header_line, *self.lines]
        return replace(self, header=[""] * len(self.header), rows=rows, lines=lines)

    def convert(self, column: int, read: Callable[[str], T]) -> list[T]:
        """`read` of each cell, called once for each distinct text."""
        cells = self.cells(column)
        known = {}
        for text in dict.fromkeys(cells):
            try:
                known[text] = read(text)
            except BadInput as error:
                raise located(error, self.place(cells.index(text), column)) from None
        return list(map(known.__getitem__, cells))

    def positions(self, column: int, axis: Dimension) -> NDArray[np.intp]:
        spellings = Spellings(axis.labels)
        return np.array(self.convert(column, lambda text: self.position(text, axis, spellings)), dtype=np.intp)

    def find(self, text: str, spellings: Spellings) -> int | None:
        """The label that a cell or a title names, perhaps as a number with a decimal comma."""
        found = spellings.find(text)
        return spellings.find(self.numeral(text)) if found is None else found

    def position(self, text: str, axis: Dimension, spellings: Spellings) -> int:
        found = self.find(text, spellings)
        return find_in(axis, spellings, text) if found is None else found

    def numbers(self, column: int) -> list[Fraction]:
        return self.convert(column, self.number)

    def number(self, text: str) -> Fraction:
        if (number := parse_rational(self.numeral(text))) is None:
            raise BadInput(f"{shorten(repr(text))} is not a number" if text else "the cell is empty", "write a number.")
        return number

    def values(self, column: int) -> list[str]:
        """A column of settings, as text that `load` takes."""
        return self.convert(column, self.numeral)

    def numeral(self, text: str) -> str:
        """A number as Python writes it, with a decimal point. Any other text is unchanged."""
        if not is_numeral(text):
            return text
        text = ascii_digits(text)
        if may_have_thousands(text):
            marks = self._marks or ({","} if self.separator == ";" and "," in text else {"."})
            if marks != {"," if "," in text else "."}:
                raise BadInput(
                    f"{text} could have a decimal mark or a thousands separator",
                    "write numbers without thousands separators, and with one decimal mark throughout.",
                )
        return text.replace(",", ".")

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the file shows beyond doubt."""
        certain = [text for text in set(chain.from_iterable(self.rows)) if not may_have_thousands(text)]
        patterns = ((",", _WITH_COMMA), (".", _WITH_POINT))
        return {mark for mark, pattern in patterns if any(map(pattern.fullmatch, certain))}

    def is_row_numbers(self, column: int) -> bool:
        """Whether this could be the column that R and pandas add: no name, and distinct whole numbers."""
        if self.header[column]:
            return False
        cells = self.cells(column)
        return all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
