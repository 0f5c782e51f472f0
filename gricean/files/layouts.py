"""Works out which columns of a sheet are labels and which are values."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gricean.files.cells import Value, cell_value
from gricean.files.headings import AXIS_WORDS, VALUE_WORDS, with_plurals
from gricean.files.mappings import read_across, read_long, read_wide
from gricean.files.orientation import Note, check_orientation, transposed
from gricean.files.reading import require_rows
from gricean.files.sheets import TRUTH, Sheet, is_missing, is_numeral
from gricean_spec.errors import BadInput, shorten
from gricean_spec.spelling import fold

GAME_AXES = {"lexicon": ("utterance", "state"), "prior": ("state",), "costs": ("utterance",)}
_ONLY_AXES = with_plurals("utterance state var1 var2 var3 level_0 level_1")  # never the label of a state
_LABEL_WORDS = _ONLY_AXES.union(with_plurals("variable name label key index"), *AXIS_WORDS.values())
_NOTE_WORDS = with_plurals("note comment remark gloss description source")


def setting_from(sheet: Sheet, name: str, note: Note) -> Any:
    axes = GAME_AXES.get(name)
    if not sheet.header:
        raise BadInput(f"{sheet.name} has no columns", "check the step that writes it.")
    if axes is None and not sheet.rows and len(sheet.header) > 1:
        return [_any_value(sheet, text) for text in sheet.header]
    if len(sheet.header) == 1:
        return _list(sheet, name)
    sheet = require_rows(_with_header(sheet, name))
    labels, values = _roles(sheet, name)
    if axes is not None and len(axes) == 1:
        return _one_axis(sheet, name, labels, values)
    if axes is not None:
        return _lexicon(sheet, labels, values, note)
    if not labels and len(sheet) == 1:
        return read_across(sheet, values)
    if len(labels) + len(values) == 1:
        return sheet.convert((labels or values)[0], lambda text: _any_value(sheet, text))
    if not labels:
        labels, values = values[:1], values[1:]
    if not values:
        return read_long(
            sheet, labels[:-1], labels[-1], sheet.convert(labels[-1], lambda text: _any_value(sheet, text))
        )
    if len(values) > 1 and _says_value(sheet.header[values[-1]], name) and _repeats(sheet, labels):
        labels, values = sorted(labels + values[:-1]), values[-1:]
    return read_long(sheet, labels, values[0]) if len(values) == 1 else read_wide(sheet, labels, values)


def _is_value(text: str) -> bool:
    if is_numeral(text) or text.lower() in TRUTH:
        return True
    with suppress(BadInput):
        return "(" in text and cell_value(text) is not None
    return False


def _any_value(sheet: Sheet, text: str) -> Value:
    return cell_value(sheet.numeral(text)) if is_numeral(text) or not text else text


def _is_titled(title: str, name: str) -> bool:
    return fold(title).removesuffix("s") == fold(name).removesuffix("s")


def _says_value(title: str, name: str) -> bool:
    return fold(title) in VALUE_WORDS or _is_titled(title, name)


def _repeats(sheet: Sheet, columns: Sequence[int]) -> bool:
    return len({tuple(row[column] for column in columns) for row in sheet.rows}) < len(sheet)


def _list(sheet: Sheet, name: str) -> list[Value]:
    title = sheet.header[0]
    if name == "lexicon":
        raise BadInput(
            f"{sheet.name} has one column", "a lexicon has a row for each utterance and a column for each state."
        )
    is_named = _says_value(title, name) or fold(title) in _LABEL_WORDS
    if is_numeral(title):
        sheet = sheet.with_header_as_row()
    elif not is_named and not all(map(is_numeral, sheet.cells(0))):
        hint = f"put a line with the word {name} above the items."
        raise BadInput(f"{sheet.name}: {shorten(repr(title))} could be the header or the first item", hint)
    if name in GAME_AXES:
        axis = GAME_AXES[name][0]
        raise BadInput(
            f"{sheet.name} has one column, so no {axis} has a number", f"give the columns {axis} and {name}."
        )
    return require_rows(sheet).convert(0, lambda text: _any_value(sheet, text))


def _with_header(sheet: Sheet, name: str) -> Sheet:
    """A long table may come without a header. A wide one whose header could be a row of values is refused."""
    *first, last = sheet.header
    if len(GAME_AXES.get(name, ())) == len(first) == 1 and first[0] and not _is_value(first[0]) and last != "0":
        return sheet.with_header_as_row() if is_numeral(last) or ("(" in last and _is_value(last)) else sheet
    if not _is_value(last) or fold(last) in VALUE_WORDS or not first[0] or any(fold(t) in _LABEL_WORDS for t in first):
        return sheet
    if not any(map(_is_value, first)):
        if not is_numeral(last) and "(" not in last:
            return sheet  # a column that is named "yes" or "f"
        if last != "0" or name in GAME_AXES:  # pandas heads a Series that has no name with 0.
            return sheet.with_header_as_row()
    elif (
        len(GAME_AXES.get(name, ())) == 1
        and all(map(is_numeral, sheet.header))
        and (len(first) == 1) != (len(sheet) == 1)
    ):
        return sheet.with_header_as_row() if len(first) == 1 else sheet
    elif not all(map(_is_value, sheet.header[1:])) or _heads_beyond_values(sheet):
        return sheet
    axis = GAME_AXES.get(name, ("label",))[0]
    raise BadInput(
        f"{sheet.name}, line {sheet.header_line} could be a header or a row of values",
        f'start with a header that names the columns, with "{axis}" above the labels.',
    )


def _heads_beyond_values(sheet: Sheet) -> bool:
    """Whether the header counts upwards in whole numbers that are no truth values, as 1, 2, 3 does."""
    heads = sheet.header[1:]
    if _is_value(sheet.header[0]) or len(heads) < 3 or not all(head.isdecimal() and len(head) < 20 for head in heads):
        return False
    numbers = list(map(int, heads))
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _roles(sheet: Sheet, name: str) -> tuple[list[int], list[int]]:
    """The columns of labels and the columns of values. Notes and row numbers are in neither."""
    labels: list[int] = []
    values: list[int] = []
    for column, title in enumerate(sheet.header):
        top = {row[column] for row in sheet.rows[:50] if not is_missing(row[column])}
        is_text = 2 * sum(map(_is_value, top)) < len(top) and not _says_value(title, name)
        if fold(title) in _NOTE_WORDS and (is_text or not top) and len(sheet.header) > 2:
            continue
        (labels if is_text or not title or fold(title) in _ONLY_AXES else values).append(column)
    if not values and not sheet.header[-1] and _is_value(sheet.rows[0][labels[-1]]):
        values.append(labels.pop())
    has_row_numbers = bool(labels) and sheet.is_row_numbers(labels[0])
    # Numbers under "target" are a state's truth values, unless nothing else could label the rows.
    if len(labels) == has_row_numbers and len(sheet) > 1 and values and fold(sheet.header[values[0]]) in _LABEL_WORDS:
        labels.append(values.pop(0))
    if has_row_numbers and len(labels) > 1:
        return (labels[1:] if sheet.header[labels[1]] else labels), values
    is_vector = name not in GAME_AXES and sheet.header[1:] == ["x"]  # R's name for a vector
    if has_row_numbers and name != "lexicon" and (is_vector or (len(sheet) == 1 and len(values) > 1)):
        return [], values
    return labels, values


def _axis_named(sheet: Sheet, columns: Sequence[int], axis: str) -> int | None:
    found = [column for column in columns if fold(sheet.header[column]) in AXIS_WORDS[axis]]
    exact = [column for column in found if fold(sheet.header[column]) == axis]
    if len(exact or found) > 1:
        titles = " and ".join(sheet.header[column] for column in (exact or found)[:2])
        raise BadInput(f"{sheet.name}: the columns {titles} could both be the {axis}", f'name just one "{axis}".')
    return next(iter(exact or found), None)


def _value_column(sheet: Sheet, values: Sequence[int], name: str) -> int:
    own = [column for column in values if _is_titled(sheet.header[column], name)]
    found = own or [column for column in values if _says_value(sheet.header[column], name)] or values
    if len(found) != 1:
        titles = shorten(", ".join(sheet.header[column] for column in found))
        problem = f"several columns of numbers ({titles})" if found else "no column of numbers"
        raise BadInput(f"{sheet.name} has {problem}", f'name the one that you mean "{name}".')
    return found[0]


def _one_axis(sheet: Sheet, name: str, labels: list[int], values: list[int]) -> Any:
    """A prior or costs: a column of labels and one of numbers, or the labels across and one row of numbers."""
    (axis,) = GAME_AXES[name]
    column = _axis_named(sheet, labels, axis)
    if len(sheet) == 1 and len(values) > 1 and (column is None or _says_value(sheet.rows[0][column], name)):
        if column is not None:
            _require_own(sheet, sheet.rows[0][column], name)
        return read_across(sheet, values)
    if column is None and not labels and len(values) == 2:
        labels = [column for column in values if not _says_value(sheet.header[column], name)][:1]
        values = [column for column in values if column not in labels]
    if column is None and len(labels) != 1:
        raise BadInput(f"{sheet.name} has no column {axis}", f"give the columns {axis} and {name}.")
    column = labels[0] if column is None else column
    value = _value_column(sheet, values or [i for i in labels if i != column], name)
    _require_own(sheet, sheet.header[value], name)
    return read_long(sheet, [column], value)


def _require_own(sheet: Sheet, title: str, name: str) -> None:
    other = "costs" if name == "prior" else "prior"
    if _is_titled(title, other):
        raise BadInput(f"{sheet.name} holds the {other}, and is given as the {name}", f'name its numbers "{name}".')


def _lexicon(sheet: Sheet, labels: list[int], values: list[int], note: Note) -> Any:
    utterance, state = (_axis_named(sheet, labels, axis) for axis in GAME_AXES["lexicon"])
    if not labels:
        hint = 'put the utterances in a first column, headed "utterance".'
        raise BadInput(f"{sheet.name} has no column of utterances", hint)
    if len(labels) == 1 and not values:
        raise BadInput(f"{sheet.name} has no states", "give it a column for each state.")
    if len(labels) == 1 and state is not None:
        raise transposed(f"the lexicon in {sheet.name}", f"its rows are headed {sheet.header[state]}")
    if len(labels) == 1 and len(values) == 2 and _says_value(sheet.header[values[1]], "lexicon"):
        if not _repeats(sheet, labels):
            first, second = (sheet.header[column] for column in values)
            hint = f'if {first} lists the states, name it "state"; if it is a state, rename the state {second}.'
            raise BadInput(f"the lexicon in {sheet.name} could be long or wide", hint)
        labels, values = [*labels, values[0]], values[1:]
    is_long = len(labels) > 1 and (len(values) < 2 or None not in (utterance, state))
    if not is_long:
        rows = labels[0] if utterance is None else utterance
        columns = sorted({*labels, *values} - {rows})
        lexicon = read_wide(sheet, [rows], columns, is_lexicon=True)
        if utterance is None:
            check_orientation(sheet.name, sheet.cells(rows), [sheet.header[i] for i in columns], note)
        return lexicon
    others = [column for column in labels if column not in (utterance, state)]
    if utterance is None or state is None:
        if len(labels) > 2:
            raise BadInput(f"{sheet.name} has over two columns of text", 'name two of them "utterance" and "state".')
        if len(others) == 2:
            check_orientation(sheet.name, sheet.cells(others[0]), sheet.cells(others[1]), note)
        utterance = others.pop(0) if utterance is None else utterance
        state = others.pop(0) if state is None else state
    if values or others:
        return read_long(sheet, [utterance, state], _value_column(sheet, values or others, "lexicon"))
    return read_long(sheet, [utterance, state], state, [1] * len(sheet))  # a list of the pairs that are true
