"""Reads people's answers, and counts them by the cells of a query."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gricean.files import Sheet, read_sheet
from gricean.fitting.arrays import Array
from gricean_spec import BadInput, Instance, graph, limits, models
from gricean_spec.errors import did_you_mean, shorten
from gricean_spec.labels import label_text, plain_label
from gricean_spec.questions import Query
from gricean_spec.spelling import Spellings

MOST_TRIALS = 10**10  # past this, rounding in a double shows in the log likelihood
MOST_STRUCTURES = 1000
_SHIPPED = {path.stem: path for path in sorted(Path(models.__file__).with_name("data").glob("*.csv"))}


def dataset(name: str) -> Path:
    """The path of a shipped data set, such as "qing-franke-speaker". Its credit is in the README beside it."""
    if name not in _SHIPPED:
        raise BadInput(f"there is no shipped data set named {shorten(name)}", did_you_mean(name, _SHIPPED))
    return _SHIPPED[name]


def read_data(data: Any, model: Instance, count: str | None) -> Sheet:
    if isinstance(data, Sheet):
        return data
    if isinstance(data, str) and data in _SHIPPED and not os.path.exists(data):
        data = dataset(data)
    return read_sheet(data, [*model.axes, *model.structure, *model.parameters, count or "count"])


@dataclass(frozen=True, eq=False)
class Tally:
    """The answers that share a structure. A situation is a row of the query, at one of the parameters' `levels`."""

    query: Query
    structure: Mapping[str, Any]  # as far as the data gives it
    levels: Mapping[str, Array]  # the values of the parameters that the data gives
    level: Array  # of each situation
    row: Array  # of each situation
    counts: Array  # [situation, outcome]
    first: Array  # [situation, outcome]: the first row of the sheet with that answer

    def labels(self, situation: int, outcome: int) -> dict[str, Any]:
        found = dict(self.structure) | {name: float(v[self.level[situation]]) for name, v in self.levels.items()}
        found |= {name: plain_label(label) for name, label in self.query.fixed}
        cell = self.row[situation] * self.counts.shape[1] + outcome
        places = np.unravel_index(cell, tuple(map(len, self.query.axes)))
        return found | {axis.name: plain_label(axis.labels[i]) for axis, i in zip(self.query.axes, places, strict=True)}


@dataclass(frozen=True, eq=False)
class Answers:
    sheet: Sheet
    tallies: Sequence[Tally]
    settings: Sequence[str]  # that the data gives, row by row
    notes: Sequence[str]

    def describe(self, tally: Tally, situation: int, outcome: int) -> str:
        labels = [f"{name}={_text(label)}" for name, label in tally.labels(situation, outcome).items()]
        given, answer = labels[: -len(tally.query.outcomes)], labels[-len(tally.query.outcomes) :]
        place = self.sheet.place(int(tally.first[situation, outcome]))
        return f"{', '.join(answer)}{' given ' * bool(given)}{', '.join(given)} ({place})"


def _text(label: Any) -> str:
    return label_text(label) if isinstance(label, str | int | float) else shorten(label, 30)


def _counts(sheet: Sheet, column: int | None) -> Array:
    def whole(text: str) -> int:
        number = sheet.number(text)
        if number < 0 or number.denominator != 1:
            raise BadInput(f"{shorten(text)} is not a count", "a count is a whole number, 0 or more; not a proportion.")
        return int(number)

    counts = [1] * len(sheet) if column is None else sheet.convert(column, whole)
    limits.require(sum(counts), MOST_TRIALS, "trials", "check the count column.")
    if not any(counts):
        raise BadInput(f"every count in {sheet.name} is 0", "there is nothing to fit.")
    return np.array(counts, dtype=float)


def _columns(sheet: Sheet, names: Collection[str]) -> dict[str, int]:
    """A model may have both `n` and `N`, so a column goes to the name that it matches exactly."""
    header = list(sheet.header)
    found = {name: header.index(name) if header.count(name) == 1 else sheet.column(name) for name in names}
    return {name: i for name, i in found.items() if i is not None and (header[i] == name or header[i] not in names)}


def setting_columns(sheet: Sheet, model: Instance, count: str | None) -> dict[str, int]:
    counted = sheet.require(count) if count else None
    columns = _columns(sheet, [*model.axes, *model.structure, *model.parameters])
    return {name: column for name, column in columns.items() if name not in model.axes and column != counted}


def _structures(sheet: Sheet, model: Instance, columns: Mapping[str, int]) -> Iterator[tuple[Instance, Array]]:
    """The model at each structure that the data gives, with its rows. "3" and "3.0" are one structure."""
    if not columns:
        yield model, np.arange(len(sheet))
        return
    values: dict[str, Any] = {}

    def read(name: str, text: str) -> str:
        if not text:
            raise BadInput(f"{name} is missing", "give it in every row.")
        value = model.family.arguments[name].read(sheet.numeral(text))
        values[repr(value)] = value
        return repr(value)

    keys = [sheet.convert(column, lambda text, name=name: read(name, text)) for name, column in columns.items()]  # type: ignore[misc]
    groups: dict[tuple[str, ...], list[int]] = {}
    for row, key in enumerate(zip(*keys, strict=True)):
        groups.setdefault(key, []).append(row)
    limits.require(len(groups), MOST_STRUCTURES, "structures in the data", "make a setting that varies so a Parameter.")
    for key, rows in groups.items():
        try:
            instance = model.with_settings(**{name: values[text] for name, text in zip(columns, key, strict=True)})
        except BadInput as error:
            raise type(error)(f"{sheet.place(rows[0])}: {error.message}", error.hint, error.source) from None
        yield instance, np.array(rows)


def _levels(sheet: Sheet, model: Instance, name: str, column: int) -> list[float]:
    def read(text: str) -> float:
        number = model.with_settings(**{name: sheet.numeral(text)}).numbers().get(name) if text else None
        if number is None or abs(number) > 10**300:
            raise BadInput(f"{name} is not a number here", "give it in every row.")
        return float(number)

    return sheet.convert(column, read)


def _answered(query: Query, sheet: Sheet, columns: Mapping[str, int], notes: list[str]) -> Query:
    """`query`, with the outcomes that the data does not record summed out."""
    if not query.outcomes:
        hint = "name a distribution, as in 'S1' or 'L1(state | utterance)'; normalize() makes one of any table."
        raise BadInput(f"{shorten(query.text)} has no outcomes for people to choose among", hint)
    unseen = [axis for axis in query.outcomes if axis.name not in columns]
    for axis in query.axes:
        if axis.name not in columns and (axis not in unseen or len(unseen) == len(query.outcomes)):
            fix = f" Or fix it in the query, with {axis.name}=… after the bar." * (axis not in unseen)
            raise BadInput(f"{sheet.name} has no column {axis.name}", did_you_mean(axis.name, sheet.header) + fix)
    for name, label in query.fixed:
        if name in columns and (others := [t for t in set(sheet.cells(columns[name])) if not _is(sheet, t, label)]):
            row = min(map(sheet.cells(columns[name]).index, others))
            raise BadInput(
                f"{sheet.place(row, columns[name])}: the query fixes {name}={label_text(label)}, and this row does not",
                f"leave {name} open in the query, or keep only its rows.",
            )
    if unseen:
        notes.append(f"{sheet.name} has no column for {', '.join(a.name for a in unseen)}, summed out of the query.")
    axes, outcomes = (tuple(axis for axis in group if axis not in unseen) for group in (query.axes, query.outcomes))
    return replace(query, node=graph.total(query.node, unseen), axes=axes, outcomes=outcomes)


def _is(sheet: Sheet, text: str, label: Any) -> bool:
    spellings = Spellings([label])
    return spellings.find(text) is not None or spellings.find(sheet.numeral(text)) is not None


def _tally(
    sheet: Sheet, rows: Array, counts: Array, model: Instance, query: Query, columns: Mapping[str, int]
) -> Tally:
    part = sheet if len(rows) == len(sheet) else sheet.take(rows.tolist())
    positions = [part.positions(columns[axis.name], axis) for axis in query.axes]
    given = {name: _levels(part, model, name, column) for name, column in columns.items() if name in model.parameters}
    levels, level = np.zeros((1, 0)), np.zeros(len(rows), dtype=int)
    if given:
        levels, level = np.unique(np.column_stack(list(given.values())), axis=0, return_inverse=True)
    outcomes = int(np.prod([len(axis) for axis in query.outcomes]))
    row, outcome = np.divmod(np.ravel_multi_index(positions, tuple(map(len, query.axes))), outcomes)
    seen = counts[rows] > 0
    size = query.node.size // outcomes
    situations, situation = np.unique((level.ravel() * size + row)[seen], return_inverse=True)
    limits.require(len(situations) * outcomes, limits.CALLED_CELLS, "predictions", "use fewer situations or outcomes.")
    table, first = np.zeros((len(situations), outcomes)), np.full((len(situations), outcomes), len(sheet))
    np.add.at(table, (situation, outcome[seen]), counts[rows][seen])
    np.minimum.at(first, (situation, outcome[seen]), rows[seen])
    structure = {name: value for name, value in model.structure.items() if name in columns}
    return Tally(query, structure, dict(zip(given, levels.T, strict=True)), *np.divmod(situations, size), table, first)


def count_answers(model: Instance, text: str, sheet: Sheet, free: Sequence[str], count: str | None) -> Answers:
    settings = setting_columns(sheet, model, count)
    taken = [*model.axes, *model.structure, *model.parameters]
    counted = sheet.require(count) if count else None if "count" in taken else sheet.column("count")
    counts = _counts(sheet, counted)
    tallies, used = [], {counted, *settings.values()}
    notes = [f"{sheet.name} gives {', '.join(settings)} row by row."] if settings else []
    for instance, rows in _structures(sheet, model, {n: i for n, i in settings.items() if n in model.structure}):
        query = instance.query(text, [name for name in (*free, *settings) if name in instance.parameters])
        axes = [*(axis.name for axis in query.axes), *(name for name, _ in query.fixed)]
        columns = {name: i for name, i in _columns(sheet, {*axes, *taken}).items() if name in axes and i != counted}
        used |= set(columns.values())
        tallies.append(
            _tally(sheet, rows, counts, instance, _answered(query, sheet, columns, notes), settings | columns)
        )
    if ignored := [name for i, name in enumerate(sheet.header) if name and i not in used]:
        each = " Each row counts as one trial." if counted is None else ""
        notes.append(f"Ignored in {sheet.name}: {shorten(', '.join(ignored), 200)}.{each}")
    return Answers(sheet, [tally for tally in tallies if tally.counts.size], list(settings), list(dict.fromkeys(notes)))
