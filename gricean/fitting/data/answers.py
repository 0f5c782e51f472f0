"""Counts people's answers by the cells of a query."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod
from typing import Any

import numpy as np

from gricean.files import Sheet
from gricean.fitting.data.columns import (
    setting_columns,
    trial_rows,
)
from gricean.fitting.data.counts import count_column, first_repeat
from gricean.fitting.data.layouts import Layout, layout_of, require_distinct, require_fixed
from gricean.fitting.data.responses import Responses, long_responses, require_trials, rows_of, wide_responses
from gricean.fitting.data.sources import Records
from gricean.fitting.numerics.arrays import Array
from gricean_spec import BadInput, Instance, limits
from gricean_spec.errors import shorten
from gricean_spec.labels import label_text, plain_label
from gricean_spec.questions import Query

MOST_STRUCTURES = 1000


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


def _structures(records: Records, model: Instance, columns: Mapping[str, int]) -> list[tuple[Instance, Array]]:
    """The model at each structure that the data gives, with its rows. "3" and "3.0" are one structure."""
    sheet = records.sheet
    if not columns:
        return [(model, np.arange(len(sheet)))]
    values: dict[str, Any] = {}

    def read(name: str, text: str) -> str:
        if not text:
            raise BadInput(f"{name} is missing", "give it in every row.")
        value = model.family.arguments[name].read(sheet.numeral(text))
        values[repr(value)] = value
        return repr(value)

    kept = trial_rows(records, model)
    part = rows_of(sheet, kept)
    keys = [part.convert(column, partial(read, name)) for name, column in columns.items()]
    groups: dict[tuple[str, ...], list[int]] = {}
    for row, key in zip(kept.tolist(), zip(*keys, strict=True), strict=True):
        groups.setdefault(key, []).append(row)
    limits.require(len(groups), MOST_STRUCTURES, "structures in the data", "make a setting that varies so a Parameter.")
    found = []
    for key, rows in groups.items():
        try:
            instance = model.with_settings(**{name: values[text] for name, text in zip(columns, key, strict=True)})
        except BadInput as error:
            raise type(error)(f"{sheet.place(rows[0])}: {error.message}", error.hint, error.source) from None
        found.append((instance, np.array(rows)))
    return found


def _levels(sheet: Sheet, model: Instance, name: str, column: int) -> list[float]:
    def read(text: str) -> float:
        number = model.with_settings(**{name: sheet.numeral(text)}).numbers().get(name) if text else None
        if number is None or abs(number) > 10**300:
            raise BadInput(f"{name} is not a number here", "give it in every row.")
        return float(number)

    return sheet.convert(column, read)


def _tally(sheet: Sheet, rows: Array, responses: Responses, model: Instance, layout: Layout) -> Tally:
    """`rows` are those of `sheet` that have this structure, and `responses` counts from them."""
    query, columns = layout.query, layout.columns
    answered, entry = np.unique(responses.row, return_inverse=True)
    part = rows_of(sheet, rows[answered])
    require_fixed(part, layout)
    row = np.zeros(len(part), dtype=np.intp)
    for axis in query.axes[: -len(query.outcomes)]:
        row = row * len(axis) + part.positions(columns[axis.name], axis)
    given = {name: _levels(part, model, name, column) for name, column in columns.items() if name in model.parameters}
    levels, level = np.zeros((1, 0)), np.zeros(len(part), dtype=int)
    if given:
        levels, level = np.unique(np.column_stack(list(given.values())), axis=0, return_inverse=True)
    outcomes = prod(map(len, query.outcomes))
    size = query.node.size // outcomes
    codes, seen = level.ravel() * size + row, responses.count > 0
    if layout.labels:
        require_distinct(part, codes, layout)
    situations, situation = np.unique(codes[entry][seen], return_inverse=True)
    limits.require(len(situations) * outcomes, limits.CALLED_CELLS, "predictions", "use fewer situations or outcomes.")
    table, first = np.zeros((len(situations), outcomes)), np.full((len(situations), outcomes), len(sheet))
    np.add.at(table, (situation, responses.outcome[seen]), responses.count[seen])
    np.minimum.at(first, (situation, responses.outcome[seen]), rows[responses.row][seen])
    structure = {name: value for name, value in model.structure.items() if name in columns}
    return Tally(query, structure, dict(zip(given, levels.T, strict=True)), *np.divmod(situations, size), table, first)


def _doubts(sheet: Sheet, tallies: Sequence[Tally], keys: Sequence[int]) -> Iterator[str]:
    """What is odd in a table of counts, but may be meant. `keys` are the columns that tell a long one's rows apart."""
    if keys and (repeat := first_repeat(sheet, keys)):
        row, earlier = repeat
        yield f"{sheet.place(row)} has the same cell as {sheet.unit} {sheet.lines[earlier]}. Their counts are added."
    totals = np.concatenate([tally.counts.sum(axis=1) for tally in tallies])
    if len(totals) > 1 and (abs(totals - 100) <= 1).all():
        yield "Each situation has about 100 answers. If these are percentages, the errors and the evidence are wrong."


def count_answers(model: Instance, text: str, records: Records, free: Sequence[str]) -> Answers:
    sheet, settings = records.sheet, setting_columns(records, model)
    structures = _structures(records, model, {name: i for name, i in settings.items() if name in model.structure})
    layouts = []
    for instance, rows in structures:
        query = instance.query(text, [name for name in (*free, *settings) if name in instance.parameters])
        layouts.append(layout_of(records, rows_of(sheet, rows), instance, query))
    used = {column for layout in layouts for column in (*layout.columns.values(), *layout.labels.values())}
    is_wide = any(layout.labels for layout in layouts)
    answer = {i for one in layouts for axis in one.query.outcomes if (i := one.columns.get(axis.name)) is not None}
    counted = None if is_wide else count_column(records, model, used - answer, answer)
    ignored = [i for i, title in enumerate(sheet.header) if title and i not in used and i != counted]

    tallies, unanswered = [], np.ones(len(sheet), dtype=bool)
    for (instance, rows), layout in zip(structures, layouts, strict=True):
        part = rows_of(sheet, rows)
        if layout.labels:
            responses = wide_responses(part, layout.labels)
        else:
            outcomes = {layout.columns[axis.name]: axis for axis in layout.query.outcomes}
            responses = long_responses(part, outcomes, counted)
        unanswered[rows[responses.row]] = False
        if responses.count.any():
            tallies.append(_tally(sheet, rows, responses, instance, layout))
    if not tallies:
        what = "count in {} is 0" if is_wide or not unanswered.all() else "answer in {} is missing"
        raise BadInput(f"every {what.format(sheet.name)}", "there is nothing to fit.")
    require_trials(sum(tally.counts.sum() for tally in tallies))

    notes = [f"{sheet.name} gives {', '.join(settings)} row by row."] if settings else []
    if summed := dict.fromkeys(name for layout in layouts for name in layout.summed):
        notes.append(f"{sheet.name} has no column for {', '.join(summed)}, summed out of the query.")
    if unanswered.any():
        notes.append(
            f"Left out, with no answer: {unanswered.sum():,} of {len(sheet):,} rows "
            f"(the first is {sheet.place(int(unanswered.argmax()))})."
        )
    if counted is not None and not records.count and sheet.header[counted].lower() != "count":
        notes.append(f"The counts in {sheet.name} are those of its column {sheet.header[counted]}.")
    if is_wide or counted is not None:
        notes += _doubts(sheet, tallies, [*used, *ignored] if counted is not None else [])
    if ignored:
        each = " Each row counts as one trial." if counted is None and not is_wide else ""
        notes.append(f"Ignored in {sheet.name}: {shorten(', '.join(sheet.header[i] for i in ignored), 200)}.{each}")
    return Answers(sheet, tallies, list(settings), notes)
