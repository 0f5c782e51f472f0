"""Where a sheet of data has the parts of a query, long or wide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gricean.files import Sheet
from gricean.fitting.data.columns import (
    corner_column,
    label_columns,
    named_columns,
    no_column,
)
from gricean.fitting.data.counts import first_repeat, has_numbers
from gricean.fitting.data.sources import Records, model_names
from gricean.fitting.numerics.arrays import Array
from gricean_spec import BadInput, Instance, graph
from gricean_spec.errors import shorten
from gricean_spec.labels import label_text
from gricean_spec.questions import Query
from gricean_spec.spelling import Spellings


@dataclass(frozen=True, eq=False)
class Layout:
    """Where a sheet has the parts of a query."""

    query: Query  # with the outcomes that the sheet does not record summed out
    summed: Sequence[str]
    columns: Mapping[str, int]  # of axes and settings
    labels: Mapping[int, int]  # in a wide table, the column of each outcome


def layout_of(records: Records, sheet: Sheet, model: Instance, query: Query) -> Layout:
    if not query.outcomes:
        hint = "name a distribution, as in 'S1' or 'L1(state | utterance)'; normalize() makes one of any table."
        raise BadInput(f"{shorten(query.text)} has no outcomes for people to choose among", hint)
    asked = {*(axis.name for axis in query.axes), *(name for name, _ in query.fixed)}
    named = named_columns(records, {*asked, *model_names(model)})
    columns = {name: column for name, column in named.items() if name in asked or name not in model.axes}
    conditions = [axis for axis in query.axes if axis not in query.outcomes]
    outcomes, labels = [axis for axis in query.outcomes if axis.name in columns], {}
    if not outcomes and not records.count:
        across = {axis: found for axis in query.outcomes if (found := label_columns(sheet, axis, named.values()))}
        if len(across) == 1:
            outcomes, (labels,) = list(across), across.values()
            columns |= corner_column(sheet, conditions, columns)
    for axis in (*conditions, *(() if outcomes else query.outcomes)):
        if axis.name not in columns:
            raise no_column(sheet, axis, named.values(), axis in conditions)
    summed = [axis for axis in query.outcomes if axis not in outcomes]
    node = graph.total(query.node, summed)
    query = replace(query, node=node, axes=(*conditions, *outcomes), outcomes=tuple(outcomes))
    return Layout(query, [axis.name for axis in summed], columns, labels)


def require_fixed(sheet: Sheet, layout: Layout) -> None:
    for name, label in layout.query.fixed:
        if (column := layout.columns.get(name)) is not None:
            sheet.convert(column, partial(_require_label, sheet, name, label))


def _require_label(sheet: Sheet, name: str, label: Any, text: str) -> None:
    if sheet.find(text, Spellings([label])) is None:
        raise BadInput(
            f"the query fixes {name}={label_text(label)}, and this row does not",
            f"leave {name} open in the query, or keep only its rows.",
        )


def require_distinct(sheet: Sheet, situations: Array, layout: Layout) -> None:
    """Rows of a wide table add up only where another column, such as the participant, tells them apart."""
    others = [i for i in range(min(layout.labels.values())) if sheet.header[i] and i not in layout.columns.values()]
    others += [i for i in range(max(layout.labels.values()) + 1, len(sheet.header)) if not has_numbers(sheet, i)]
    if repeat := first_repeat(sheet, others, situations):
        raise BadInput(
            f"{sheet.place(repeat[0])} has the same situation as {sheet.unit} {sheet.lines[repeat[1]]}",
            "remove it if it is a copy or a row of totals, or add a column that tells the two apart.",
        )
