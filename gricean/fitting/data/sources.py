"""Experimental data as a sheet: from a file, a DataFrame or a shipped data set, under the model's names."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from gricean.files import Sheet, read_sheet
from gricean_spec import BadInput, Instance, models
from gricean_spec.errors import did_you_mean, shorten
from gricean_spec.spelling import fold

Count = str | Literal[False] | None  # the column of counts; or that there is none; or that the data must show

_SHIPPED = {path.stem: path for path in sorted(Path(models.__file__).with_name("data").glob("*.csv"))}


@dataclass(frozen=True, eq=False)
class Data:
    """What a user brings, and says of it. `columns` gives the column of each axis or setting that it names."""

    source: Any
    count: Count = None
    columns: Mapping[str, str] = field(default_factory=dict)

    def read(self, model: Instance) -> "Records":
        sheet = self._sheet(model)
        return Records(
            _renamed(sheet, {name: sheet.require(title) for name, title in self.columns.items()}), self.count
        )

    def read_like(self, source: Any, model: Instance) -> "Records":
        """Other data, to which what was said of this applies only as far as it has those columns and needs them."""
        sheet = replace(self, source=source)._sheet(model)
        found = {name: sheet.column(title) for name, title in self.columns.items() if sheet.column(name) is None}
        count = self.count if self.count and sheet.column(self.count) is not None else None
        return Records(_renamed(sheet, {name: column for name, column in found.items() if column is not None}), count)

    def _sheet(self, model: Instance) -> Sheet:
        source, names = self.source, model_names(model)
        if not isinstance(self.columns, Mapping) or not all(isinstance(title, str) for title in self.columns.values()):
            hint = 'give {"state": "response"}, say. A setting that is called columns goes through load.'
            raise BadInput(f"columns cannot be {shorten(repr(self.columns))}", hint)
        if not (isinstance(self.count, str | None) or self.count is False):
            hint = "give the name of a column, or False if each row is one trial."
            raise BadInput(f"count cannot be {shorten(repr(self.count))}", hint)
        for name, title in self.columns.items():
            if name not in names:
                hint = f"the model's name comes first: {title}={name}." if title in names else did_you_mean(name, names)
                raise BadInput(f"{model.name} has no axis or setting {shorten(name)}", hint)
        if isinstance(source, str) and source in _SHIPPED and not os.path.exists(source):
            source = dataset(source)
        elif hasattr(source, "to_frame") and hasattr(source, "iloc"):  # a Series, as from value_counts() or size()
            source = source.to_frame("count" if source.name is None else source.name)
        return read_sheet(source, [*names, *self.columns.values(), self.count or "count"])


@dataclass(frozen=True, eq=False)
class Records:
    """A sheet of trials or of counts, with its columns under the model's names."""

    sheet: Sheet
    count: Count


def dataset(name: str) -> Path:
    """The path of a shipped data set, such as "qing-franke-speaker". Its credit is in the README beside it."""
    if name not in _SHIPPED:
        raise BadInput(f"there is no shipped data set named {shorten(name)}", did_you_mean(name, _SHIPPED))
    return _SHIPPED[name]


def model_names(model: Instance) -> list[str]:
    return [*model.axes, *model.structure, *model.parameters]


def _renamed(sheet: Sheet, columns: Mapping[str, int]) -> Sheet:
    names = {column: name for name, column in columns.items()}
    if len(names) < len(columns):
        raise BadInput(f"one column of {sheet.name} is given two names", "name a different column for each.")
    taken = set(map(fold, columns))
    others = [f"its own {title}" if fold(title) in taken else title for title in sheet.header]
    return replace(sheet, header=[names.get(column, title) for column, title in enumerate(others)])
