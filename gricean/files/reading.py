"""A sheet from a file, from JSON or from a DataFrame."""

import json
import os
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from gricean.files.delimited import parse_delimited
from gricean.files.documents import FilePath, is_json, parse_json, read_text
from gricean.files.sheets import FILE_CELLS, Sheet
from gricean_spec import limits
from gricean_spec.errors import BadInput

ROW_NAMES = "_row"  # the field in which jsonlite writes them
_LAST_VALUE = re.compile(r"\nundefined\s*\Z")  # what the webppl command prints after a program's own output


def read_document(path: FilePath, names: Collection[str] = ()) -> Any:
    """The value in a JSON file, or else a `Sheet`. `names` are the columns hoped for."""
    text, name = read_text(path), Path(path).name
    return parse_json(_LAST_VALUE.sub("", text), name) if is_json(path, text) else parse_delimited(text, name, names)


def read_sheet(source: Any, names: Collection[str] = ()) -> Sheet:
    """From a path, a DataFrame, a list of records or a mapping of columns. `names` are the columns hoped for."""
    if isinstance(source, str | os.PathLike):
        content = read_document(source, names)
        sheet = content if isinstance(content, Sheet) else json_sheet(content, Path(source).name)
    elif hasattr(source, "iloc") and hasattr(source, "columns"):
        sheet = _frame_sheet(source)
    elif hasattr(source, "to_dicts"):  # Polars
        sheet = json_sheet(source.to_dicts(), "the DataFrame")
    else:
        sheet = json_sheet(source, "the data")
    return require_rows(sheet)


def require_rows(sheet: Sheet) -> Sheet:
    if not sheet.rows:
        raise BadInput(f"{sheet.name} has no rows below its header", "check the step that writes it.")
    return sheet


def is_pandas_json(value: Any) -> bool:
    """Whether it is a DataFrame in the "split" or the "table" form."""
    return isinstance(value, dict) and "data" in value and ("columns" in value or "schema" in value)


def json_sheet(value: Any, name: str) -> Sheet:
    """From records, from columns as jsonlite and pandas write them, or from pandas' "split" and "table" forms."""
    if isinstance(value, Mapping) and "schema" in value and "data" in value:
        value = value["data"]
    if isinstance(value, Mapping) and {"columns", "data"} <= set(value) <= {"columns", "data", "index"}:
        return _split_sheet(value, name)
    if _is_list(value) and all(isinstance(record, Mapping) for record in value):
        return _from_records(value, name)
    if isinstance(value, Mapping) and all(isinstance(column, Mapping) for column in value.values()):
        index = list(dict.fromkeys(chain.from_iterable(value.values())))
        _require_cells(len(index) * len(value), name)
        return _sheet(name, ["", *value], [[key, *(column.get(key) for column in value.values())] for key in index])
    if isinstance(value, Mapping) and all(map(_is_list, value.values())) and len(set(map(len, value.values()))) == 1:
        return _sheet(name, list(value), list(zip(*value.values(), strict=True)))
    raise BadInput(f"{name} is not a table", 'give a list of records, such as [{"utterance": "some", "state": 2}].')


def _is_list(value: Any) -> bool:
    return (isinstance(value, Sequence) and not isinstance(value, str | bytes)) or getattr(value, "ndim", 0) == 1


def _require_cells(cells: int, name: str) -> None:
    limits.require(cells, FILE_CELLS, f"cells in {name}", "split the file.")


def _from_records(records: Sequence[Mapping[Any, Any]], name: str) -> Sheet:
    keys = sorted(dict.fromkeys(chain.from_iterable(records)), key=lambda key: key != ROW_NAMES)
    _require_cells(len(keys) * len(records), name)
    header = ["" if key == ROW_NAMES else key for key in keys]
    return _sheet(name, header, [[record.get(key) for key in keys] for record in records])


def _split_sheet(value: Mapping[str, Any], name: str) -> Sheet:
    header, rows, index = value["columns"], value["data"], value.get("index")
    is_table = _is_list(header) and _is_list(rows) and all(_is_list(row) and len(row) == len(header) for row in rows)
    if not is_table or not (index is None or (_is_list(index) and len(index) == len(rows))):
        raise BadInput(f"the columns, index and data of {name} do not have the same lengths")
    if index is None:
        return _sheet(name, header, rows)
    return _sheet(name, ["", *header], [[key, *row] for key, row in zip(index, rows, strict=True)])


def _frame_sheet(frame: Any) -> Sheet:
    named = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(level=named) if named else frame
    columns = [frame.iloc[:, i].astype(str).where(frame.iloc[:, i].notna(), "") for i in range(frame.shape[1])]
    rows = list(zip(*(map(str.strip, column.tolist()) for column in columns), strict=True))
    return Sheet("the DataFrame", list(map(_title, frame.columns)), rows, range(len(rows)), unit="row")


def _title(column: Any) -> str:
    """Under a pivot table's several rows of titles, a column is named by the lowest."""
    levels = column if isinstance(column, tuple) else (column,)
    return next(filter(None, map(_text, reversed(levels))), "")


def _sheet(name: str, header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> Sheet:
    cells = [list(map(_text, row)) for row in rows]
    return Sheet(name, list(map(_text, header)), cells, range(1, len(rows) + 1), unit="row")


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, default=str)
    return "" if value is None else str(value).strip()
