"""Saved results, as cases with their answers: gricean's JSON, WebPPL's JSON, and CSV, long or wide."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from gricean.checking import games
from gricean.checking.answers.cells import Cells, Target, assemble
from gricean.checking.answers.exact import exact_value, free_in, points
from gricean.checking.answers.printing import Printing, Scale
from gricean.checking.answers.rows import VALUE_NAMES, Collector
from gricean.checking.answers.sheets import sheet_cells
from gricean.checking.cases import Answer, Case
from gricean.files import Sheet
from gricean.files.documents import FilePath, unboxed
from gricean.files.places import at
from gricean.files.reading import ROW_NAMES, is_pandas_json, json_sheet, read_document, require_rows
from gricean.files.settings import plain_json
from gricean.output.formats import json_settings
from gricean_spec import Instance
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.spelling import Spellings, fold


@dataclass
class _Part:
    """The cells that a file holds of one table at one choice of settings."""

    target: Target
    cells: Cells
    printing: Printing
    place: str
    whole: bool = False
    exact: Cells | None = None  # the same cells by their `exact` field, if they have both


class _Group:
    """Cases that make one table between them: WebPPL's results come a condition at a time."""

    def __init__(self, printed: Collector, exact: Collector, whole: bool) -> None:
        self.printed, self.exact, self.whole = printed, exact, whole
        self._cells = {frozenset(labels.items()) for labels, *_ in printed.found}

    def kind(self) -> tuple[Any, ...]:
        axes = frozenset(self.printed.found[0][0]) if self.printed.found else None
        is_printed = bool(self.printed.printing.decimals)
        return self.printed.target, self.whole, axes, is_printed, bool(self.exact.found)

    def absorbs(self, other: "_Group") -> bool:
        """Take the other's cells, unless it repeats one: then it is a second run, and is checked by itself."""
        if not self._cells.isdisjoint(other._cells):
            return False
        self._cells |= other._cells
        for ours, theirs in ((self.printed, other.printed), (self.exact, other.exact)):
            ours.found += theirs.found
            ours.empty_rows += theirs.empty_rows
        return True


def saved_document(path: FilePath, model: Instance) -> Any:
    return read_document(path, [*model.axes, *model.settings, *VALUE_NAMES, "table", "exact"])


def answers_in(document: Any, name: str, model: Instance, query: str | None, scale: Scale) -> list[tuple[Case, Answer]]:
    reader = _Reader(name, model, query, Printing(scale))
    parts = list(reader.parts(document))  # All of the file is read first: its most digits set the precision.
    pairs = [pair for part in parts for pair in reader.pairs(part)]
    if not any(answer.mentioned is None or answer.mentioned.any() for _, answer in pairs):
        raise BadInput(
            f"{reader.name} has no results" + (f" for {query}" if query else ""), "check the file and the query."
        )
    return pairs


class _Reader:
    def __init__(self, name: str, model: Instance, query: str | None, printing: Printing) -> None:
        self.name, self.model, self.query, self.printing = name, model, query, printing
        arguments = model.family.arguments
        changed = [key for key, value in model.structure.items() if _differs(value, arguments[key].default)]
        self.set = [*changed, *model.given]
        self._models: dict[str, Instance] = {}
        self._targets: dict[tuple[int, str], Target] = {}
        self._named: dict[int, list[str]] = {}

    def parts(self, value: Any) -> Iterator[_Part]:
        if isinstance(value, Sheet):
            return self._from_sheet(value)
        if isinstance(value, dict) and "cases" in value:
            return self._from_cases(value["cases"])
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, dict) and "rows" in item for item in items):
            return self._from_cases(items)
        return self._from_sheet(json_sheet(value, self.name)) if self._is_frame(value) else self._from_nested(value)

    def pairs(self, part: _Part) -> Iterator[tuple[Case, Answer]]:
        model = part.target.model
        sent = {
            key: value for key, value in json_settings(model).items() if key in self._named.get(id(model), self.set)
        }
        case = Case(model, part.target.query, sent)
        with at(part.place):
            answer = assemble(part.target, part.cells, part.printing, partial=True, whole=part.whole)
            yield case, answer
            if part.exact is not None:
                exact = assemble(part.target, part.exact, Printing(), partial=True, whole=part.whole)
                slack = answer.precision.absolute + 1e-300
                if not np.isclose(answer.values, exact.values, rtol=1e-9, atol=slack, equal_nan=True).all():
                    yield case, exact  # One of the two is wrong, and the comparison will show which.

    def _at_settings(self, settings: Mapping[str, Any]) -> Instance:
        if (key := repr(settings)) not in self._models:
            known = Spellings(self.model.settings)
            named = {
                name if (i := known.find(name)) is None else str(known.labels[i]): x for name, x in settings.items()
            }
            named = {name: _unboxed_setting(self.model, name, x) for name, x in named.items()}
            model = self._models[key] = self.model.with_settings(**named)
            self._named[id(model)] = [*self.set, *named]
            for name in named.keys() & set(self.set):
                ours, theirs = json_settings(self.model).get(name), json_settings(model).get(name)
                if ours != theirs:
                    message = f"{name} is {shorten(theirs)} here, and was set to {shorten(ours)}"
                    raise BadInput(message, f"leave out --set {name}: the file's settings are used.")
        return self._models[key]

    def _target(self, model: Instance, text: str | None) -> Target:
        if text is None:
            tables = list(model.tables)
            hint = f"give the query after the model, such as {tables[-1]}. The tables are {', '.join(tables)}."
            raise BadInput("nothing says which table these results are", hint)
        if (id(model), text) not in self._targets:
            self._targets[id(model), text] = Target(model, model.query(text))
        return self._targets[id(model), text]

    def _chosen(self, model: Instance, own: str | None) -> tuple[Target, bool] | None:
        """What to check of results that say they are `own`, and whether they are a whole table."""
        if own is None:
            return self._target(model, self.query), False
        if (i := Spellings(model.tables).find(own)) is not None:
            own = list(model.tables)[i]
        held = self._target(model, own)
        if self.query is None:
            return held, held.is_whole
        if held.table is not None and held.table != re.split(r"\W", self.query.strip())[0]:
            return None
        asked = self._target(model, self.query)
        return (asked, True) if held.is_whole else (held, False)

    def _from_cases(self, cases: Any) -> Iterator[_Part]:
        if not isinstance(cases, list):
            raise BadInput(f'{self.name}: "cases" must be a list')
        groups: dict[tuple[Any, ...], list[_Group]] = {}
        for i, case in enumerate(cases):
            place = f"{self.name}, case {i + 1}"
            with at(place):
                for group in self._case(case, place):
                    alike = groups.setdefault(group.kind(), [])
                    if not (alike and alike[-1].absorbs(group)):
                        alike.append(group)
        for group in chain.from_iterable(groups.values()):
            printed, exact = group.printed, group.exact.cells() if group.exact.found else None
            yield _Part(printed.target, printed.cells(), printed.printing, self.name, group.whole, exact)

    def _case(self, case: Any, place: str) -> Iterator[_Group]:
        settings, given, own, rows = _fields(case)
        model = self._at_settings(plain_json(settings, "settings"))
        formulas = [row["exact"] for row in rows if "exact" in row]
        is_exact_alone = bool(rows) and all(
            "exact" in row and not {"probability", "value"} & row.keys() for row in rows
        )
        free = case.get("free") or free_in(formulas, model, [*settings, *self.set]) if is_exact_alone else []
        if not isinstance(free, list) or not all(isinstance(name, str) for name in free):
            raise BadInput('"free" must be a list of names')
        for point in points(model, [name for name in free if name not in self.set]):
            here = self._at_settings({**plain_json(settings, "settings"), **point})
            if (chosen := self._chosen(here, own)) is None:
                return
            target, whole = chosen
            printed, exact = Collector(target, self.printing), Collector(target, Printing())
            labels = printed.labels(given, {})
            if unknown := [key for key in given if target.axis(key) is None]:
                raise BadInput(
                    f"{target.query.text} has no axis {shorten(unknown[0])}", did_you_mean(unknown[0], target.axes)
                )
            if not is_exact_alone and (rows or given):
                printed.add_rows(rows, labels, place)
            if formulas:
                numbers = [
                    exact_value(row["exact"], here)
                    if row.get("exact") is not None or is_exact_alone
                    else printed.found[i][1]
                    for i, row in enumerate(rows)
                ]
                exact.add_rows([{**row, "probability": x} for row, x in zip(rows, numbers, strict=True)], labels, place)
            yield _Group(exact, printed, whole) if is_exact_alone else _Group(printed, exact, whole)

    def _is_frame(self, value: Any) -> bool:
        """Whether JSON is a data frame: records of plain values, or columns."""
        if isinstance(value, list):
            records = [record for record in value if isinstance(record, dict)]
            return bool(value) and records == value and not any(_is_nested(x) for r in records for x in r.values())
        if not isinstance(value, dict) or not all(isinstance(x, dict | list) for x in value.values()):
            return False
        axes = {fold(axis) for axis in self.model.axes}
        return is_pandas_json(value) or (
            any(fold(key) in axes for key in value) and not {"probs", "support"} & value.keys()
        )

    def _from_nested(self, value: Any) -> Iterator[_Part]:
        tables = Spellings(self.model.tables)
        is_by_table = isinstance(value, dict) and bool(value) and all(tables.find(key) is not None for key in value)
        is_by_table = is_by_table and not any(map(self._is_label, value))
        for own, content in value.items() if is_by_table else [(None, value)]:
            place = f"{self.name}, {own}" if own else self.name
            with at(place):
                if chosen := self._chosen(self.model, own):
                    target, whole = chosen
                    yield _Part(target, self._nested_cells(content, target, place), self.printing, place, whole)

    def _nested_cells(self, content: Any, target: Target, place: str) -> Cells:
        if isinstance(content, list) and self._is_frame(content) and ROW_NAMES in content[0]:
            return sheet_cells(json_sheet(content, place), target, self.printing, (), None)
        collector = Collector(target, self.printing)
        collector.add_nested(content, {}, place)
        return collector.cells()

    def _is_label(self, title: str) -> bool:
        """The state s1 is not the table S1."""
        labels = [label for axis in self.model.axes.values() for label in axis.labels if isinstance(label, str)]
        return title in labels or (title not in self.model.tables and fold(title) in map(fold, labels))

    def _columns(self, sheet: Sheet, names: Iterable[str]) -> dict[str, int]:
        found = {name: i for name in names if name not in self.model.axes and (i := sheet.column(name)) is not None}
        return {name: column for name, column in found.items() if not self._is_label(sheet.header[column])}

    def _from_sheet(self, sheet: Sheet) -> Iterator[_Part]:
        if not all(re.match(r"[-+.0-9]", title) for title in sheet.header):
            require_rows(sheet)
        settings = self._columns(sheet, self.model.settings)
        tables = self._columns(sheet, [name for name in self.model.tables if name not in settings])
        table, exact = map(self._columns(sheet, ["table", "exact"]).get, ["table", "exact"])
        skipped = [column for column in (*settings.values(), table, exact) if column is not None]
        is_exact_alone = exact is not None and sheet.column(*VALUE_NAMES) is None and not tables
        for part, key in _groups(sheet, [*settings.values(), *([] if table is None else [table])]):
            with at(part.place(0) if key else self.name):
                values = dict(zip(settings, key, strict=False))
                formulas = part.cells(exact) if exact is not None else []
                free = free_in(formulas, self._at_settings(values), [*values, *self.set]) if is_exact_alone else []
                models = [self._at_settings(values | point) for point in points(self._at_settings(values), free)]
            by_column = tables if table is None and (self.query is None or len(tables) > 1) else {}
            for model in models:
                for own, value in by_column.items() or [(None if table is None else key[-1], None)]:
                    with at(self.name):
                        chosen = self._chosen(model, own)
                    if chosen is not None:
                        others = [*skipped, *by_column.values()]
                        yield self._sheet_part(part, *chosen, others, value, exact, is_exact_alone)

    def _sheet_part(
        self,
        sheet: Sheet,
        target: Target,
        whole: bool,
        skipped: list[int],
        value: int | None,
        exact: int | None,
        alone: bool,
    ) -> _Part:
        if exact is None:
            return _Part(
                target, sheet_cells(sheet, target, self.printing, skipped, value), self.printing, self.name, whole
            )
        numbers = np.array(sheet.convert(exact, lambda text: exact_value(text.removeprefix("'"), target.model)))
        if alone:
            blank = replace(sheet, rows=[[*row[:exact], "", *row[exact + 1 :]] for row in sheet.rows])
            cells = replace(sheet_cells(blank, target, Printing(), skipped, exact), printed=numbers)
            return _Part(target, cells, Printing(), self.name, whole)
        cells = sheet_cells(sheet, target, self.printing, skipped, value)
        if len(cells.printed) != len(numbers):
            raise BadInput(f"{self.name} is wide, and has a column named exact", "remove that column.")
        numbers = np.where([not text for text in sheet.cells(exact)], cells.printed, numbers)
        return _Part(target, cells, self.printing, self.name, whole, replace(cells, printed=numbers))


def _differs(value: Any, default: Any) -> bool:
    return value is not default and not (isinstance(value, str | int | float) and value == default)


def _unboxed_setting(model: Instance, name: str, value: Any) -> Any:
    """A list of one item stays a list only for a setting that may be one."""
    if name in games.PARTS and isinstance(value, dict):
        return {label: _unboxed_setting(model, name, cell) for label, cell in value.items()}
    is_single = (
        name in games.PARTS or name in model.parameters or isinstance(model.structure.get(name), str | int | float)
    )
    return unboxed(value) if is_single else value


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list)


def _fields(case: Any) -> tuple[dict[str, Any], dict[str, Any], str | None, list[dict[str, Any]]]:
    if not isinstance(case, dict) or "rows" not in case:
        raise BadInput('a case is an object with "rows"', 'write {"settings": {…}, "table": "L1", "rows": […]}.')
    # R writes an empty list as [].
    settings, given = (case.get(key) or {} for key in ("settings", "given"))
    own, rows = unboxed(case.get("query", case.get("table"))), case["rows"]
    if not isinstance(settings, dict) or not isinstance(given, dict):
        raise BadInput('"settings" and "given" must be objects', 'write "given": {"utterance": "some"}, say.')
    if not isinstance(own, str | None):
        raise BadInput('"table" must be the name of a table')
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise BadInput('"rows" must be a list of objects', 'write [{"state": 1, "probability": 0.5}], say.')
    return settings, given, own, rows


def _groups(sheet: Sheet, columns: Sequence[int]) -> list[tuple[Sheet, tuple[str, ...]]]:
    """The rows for each combination of values in these columns."""
    if not columns:
        return [(sheet, ())]
    rows: dict[tuple[str, ...], list[int]] = {}
    for row, key in enumerate(zip(*map(sheet.values, columns), strict=True)):
        rows.setdefault(key, []).append(row)
    return [(sheet.take(kept), key) for key, kept in rows.items()]
