"""Matches the names and labels in people's files, however they were typed, to those of a model."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from gricean_spec.errors import BadInput, shorten
from gricean_spec.labels import nearly_equal
from gricean_spec.numerals import as_rational, parse_rational

_BETWEEN_WORDS = re.compile(r"(?<=[^\W_])[\s_.-]+(?=[^\W_])")  # R turns a space in a name into a full stop.
_R_NUMBER = re.compile(r"X(?=[0-9])")  # R names the column for the label 3 "X3".
_SPREADSHEET_GUARD = re.compile(r"^'(?=[-+=@])")
_TRUTH = {"true": Fraction(1), "false": Fraction(0)}


def fold(text: str) -> str:
    """Equal for spellings that differ only in letter case, Unicode form, or what stands between the words."""
    plain = unicodedata.normalize("NFKC", text).casefold().strip()
    return _BETWEEN_WORDS.sub("_", _SPREADSHEET_GUARD.sub("", plain))


def _number(label: object) -> Fraction | None:
    return parse_rational(unicodedata.normalize("NFKC", label)) if isinstance(label, str) else as_rational(label)


class Spellings:
    """Finds a label by its exact spelling, else as a number to 12 digits, else by its folded spelling."""

    def __init__(self, labels: Iterable[object]) -> None:
        self.labels = tuple(labels)
        self._exact = {label: position for position, label in enumerate(self.labels)}

    def find(self, wanted: object) -> int | None:
        if isinstance(wanted, str | int | float) and wanted in self._exact:
            return self._exact[wanted]
        found = self._candidates(wanted)
        if len(found) > 1:
            first, second = (shorten(repr(self.labels[position])) for position in found[:2])
            raise BadInput(
                f"{shorten(repr(wanted))} could be {first} or {second}, which differ only in letter case or spelling",
                "write it exactly as one of them.",
            )
        return found[0] if found else None

    def _candidates(self, wanted: object) -> list[int]:
        if isinstance(wanted, bool) and str(wanted).lower() in self._folded:
            return self._folded[str(wanted).lower()]
        if (number := _number(wanted)) is not None:
            return self._near(number)
        if not isinstance(wanted, str):
            return []
        if (folded := fold(wanted)) in self._folded:
            return self._folded[folded]
        if folded in _TRUTH and {number for number, _ in self._numbers} <= set(_TRUTH.values()):
            return self._near(_TRUTH[folded])
        number = _number(wanted[1:] if _R_NUMBER.match(wanted) else _SPREADSHEET_GUARD.sub("", wanted))
        return [] if number is None else self._near(number)

    def _near(self, number: Fraction) -> list[int]:
        start = bisect_left(self._numbers, (number, 0))
        around = self._numbers[max(start - 2, 0) : start + 2]
        equal = [position for value, position in around if value == number]
        found = equal or [position for value, position in around if nearly_equal(value, number)]
        return [position for position in found if not isinstance(self.labels[position], str)] or found

    @cached_property
    def _numbers(self) -> list[tuple[Fraction, int]]:
        numbers = ((_number(label), position) for position, label in enumerate(self.labels))
        return sorted((number, position) for number, position in numbers if number is not None)

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        folded: dict[str, list[int]] = {}
        for position, label in enumerate(self.labels):
            if isinstance(label, str) and _number(label) is None:
                folded.setdefault(fold(label), []).append(position)
        return folded
