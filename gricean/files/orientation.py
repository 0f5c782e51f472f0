"""Which way round a lexicon is, when no heading says. Its numbers cannot show it: any transpose is a lexicon too."""

import re
from collections.abc import Callable, Collection, Iterable

from gricean_spec.errors import BadInput, shorten
from gricean_spec.spelling import fold

Note = Callable[[str], object]

_NUMBERED = re.compile(r"([a-z]+)_?[0-9]+")
_STATE_STEMS = {"state", "object", "obj", "world", "referent", "ref"}
_UTTERANCE_STEMS = {"utterance", "utt", "word", "message", "msg"}
# A letter alone proves nothing: s1 may be a signal or a sentence, and w1 a word or a world.
_STATE_LETTERS, _UTTERANCE_LETTERS = set("sorwt"), set("um")


def transposed(lexicon: str, reason: str) -> BadInput:
    return BadInput(
        f"{lexicon} looks transposed: {reason}",
        "give it a row for each utterance and a column for each state; in R, save t(lexicon). "
        'If it is right as it stands, save it as CSV with "utterance" above the utterances.',
    )


def check_orientation(file: str, first: Iterable[object], second: Iterable[object], note: Note) -> None:
    """The first labels are taken for the utterances, unless the names show that they are the states."""
    rows, columns = (list(map(str, dict.fromkeys(labels))) for labels in (first, second))
    utterances, states = (shorten(", ".join(labels[:60]), 50) for labels in (rows, columns))
    reading = f"the utterances would be {utterances}, and the states {states}"
    if _are_numbered_as_states(rows, columns) or _are_made_of(rows, columns):
        raise transposed(f"the lexicon in {file}", reading)
    note(f"{file} does not name its axes, so the utterances are taken to be {utterances}, and the states {states}.")


def _stem(labels: Collection[str]) -> str | None:
    """The "obj" of obj1, obj2 and obj3."""
    stems = {match[1] if (match := _NUMBERED.fullmatch(label.casefold())) else None for label in labels}
    return stems.pop() if len(stems) == 1 else None


def _are_numbered_as_states(rows: Collection[str], columns: Collection[str]) -> bool:
    down, across = _stem(rows), _stem(columns)
    if down in _UTTERANCE_STEMS or across in _STATE_STEMS:
        return False
    return (
        down in _STATE_STEMS or across in _UTTERANCE_STEMS or (down in _STATE_LETTERS and across in _UTTERANCE_LETTERS)
    )


def _are_made_of(rows: Collection[str], columns: Collection[str]) -> bool:
    """Objects are named by their features, as blue_square is, and the features are the words.

    Messages that name sets of states look alike, but there any two states may come together. Blue and green never do.
    """
    words = set(map(fold, columns))
    names = [fold(label).split("_") for label in rows]
    if len(names) < 2 or len({len(name) for name in names}) > 1 or len(names[0]) < 2:
        return False
    features = [set(values) for values in zip(*names, strict=True)]
    are_apart = sum(map(len, features)) == len(words) and all(len(values) > 1 for values in features)
    return are_apart and set().union(*features) == words
