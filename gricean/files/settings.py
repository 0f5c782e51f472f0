"""A setting from a file: a lexicon, a prior, costs, or any mapping or list that a model takes."""

from decimal import Decimal
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

from gricean.files.cells import Labels, cell_value, plain_number
from gricean.files.documents import FilePath, unboxed
from gricean.files.headings import HEADINGS
from gricean.files.layouts import GAME_AXES, setting_from
from gricean.files.orientation import Note, check_orientation
from gricean.files.places import located
from gricean.files.reading import is_pandas_json, json_sheet, read_document
from gricean.files.sheets import Sheet, is_numeral
from gricean_spec.errors import BadInput, shorten
from gricean_spec.numerals import as_rational


def read_setting(path: FilePath, name: str, note: Note = lambda _: None) -> Any:
    """The value for the setting `name`. Numbers are exact: an int, a float for its shortest decimal, or a Fraction.

    `note` is told how a lexicon was read, if its file does not say which labels are the utterances.
    """
    value, file = read_document(path, HEADINGS | {name}), Path(path).name
    if isinstance(value, Sheet):
        return setting_from(value, name, note)
    if isinstance(value, dict) and name in value and name in GAME_AXES and _holds_game(value):
        value = value[name]
    is_records = isinstance(value, list) and bool(value) and all(isinstance(record, dict) for record in value)
    if is_pandas_json(value) or (name in GAME_AXES and (is_records or _is_columns(value))):
        return setting_from(json_sheet(value, file), name, note)
    if name not in GAME_AXES:
        return plain_json(value, file)
    if len(GAME_AXES[name]) == 1 and isinstance(row := unboxed(value), list):
        value = row  # a matrix of one row
    table = _game_table(value, len(GAME_AXES[name]), file)
    if name == "lexicon" and isinstance(table, dict) and all(isinstance(row, dict) for row in table.values()):
        check_orientation(file, table, chain.from_iterable(table.values()), note)
    return table


def _holds_game(value: dict[str, Any]) -> bool:
    """One file may hold the lexicon, the prior and the costs, each under its name."""
    return all(isinstance(value[name], dict | list) for name in GAME_AXES if name in value) and (
        "lexicon" not in value
        or not isinstance(value["lexicon"], dict)
        or all(isinstance(row, dict | list) for row in value["lexicon"].values())
    )


def _is_columns(value: Any) -> bool:
    """A data frame keyed by column, as pandas and jsonlite write it."""
    if not isinstance(value, dict) or not all(isinstance(column, dict | list) for column in value.values()):
        return False
    return any(key.casefold() in ("utterance", "state") for key in value) and len(set(map(len, value.values()))) == 1


def plain_json(value: Any, where: str) -> Any:
    """JSON with its decimals as the exact numbers that settings hold."""
    if isinstance(value, dict):
        return {key: plain_json(item, where) for key, item in value.items()}
    if isinstance(value, list):
        return [plain_json(item, where) for item in value]
    if isinstance(value, Decimal | float):
        if (number := as_rational(value)) is None:
            raise BadInput(f"{where} holds {value}, which is not a finite number")
        return plain_number(number)
    return value


def _game_table(value: Any, depth: int, where: str) -> Any:
    if depth == 0:
        cell = unboxed(value)
        if isinstance(cell, int | Fraction):
            return cell
        if isinstance(cell, list | dict):
            raise BadInput(f"{where} holds several values, where one number is wanted", 'write {"label": 1}, say.')
        try:
            return cell_value("null" if cell is None else str(cell), expressions=isinstance(cell, str))
        except BadInput as error:
            raise located(error, where) from None
    labels = Labels()
    if isinstance(value, dict) and value:
        return {
            labels.new(key, where): _row(item, depth - 1, f"{where}, {shorten(key)}") for key, item in value.items()
        }
    if isinstance(value, list) and value:
        rows = [_game_table(item, depth - 1, f"{where}, item {i + 1}") for i, item in enumerate(value)]
        if depth > 1 and len({len(row) for row in rows}) > 1:
            raise BadInput(f"the rows of {where} differ in length", "give each a number for each state.")
        return rows
    raise BadInput(f"{where} must map labels to numbers, and is {shorten(value, 30)}", 'write {"label": 1}, say.')


def _row(value: Any, depth: int, where: str) -> Any:
    if depth == 1 and isinstance(value, str) and not is_numeral(value):
        value = [value]  # jsonlite's auto_unbox
    if depth == 1 and (value == {} or (isinstance(value, list) and all(isinstance(state, str) for state in value))):
        labels = Labels()  # An utterance may list the states of which it is true.
        return {labels.new(state, where): 1 for state in value}
    return _game_table(value, depth, where)
