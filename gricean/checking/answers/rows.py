"""Cells from JSON values: rows of labels, WebPPL's distributions, nested mappings and bare arrays."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from gricean.checking.answers.cells import Cells, Target
from gricean.checking.answers.printing import Printing
from gricean.files.places import at, located
from gricean.files.reading import ROW_NAMES
from gricean_spec.errors import BadInput, shorten
from gricean_spec.spelling import fold

Labels = Mapping[str, int]  # a position on each of some axes

VALUE_NAMES = ("probability", "value", "prob", "probs", "p", "posterior", "freq", "percent", "log_prob", "score")


def value_names(target: Target) -> list[str]:
    return [*VALUE_NAMES[:2], *([fold(target.table)] if target.table else []), *VALUE_NAMES[2:]]


def is_distribution(value: Any) -> bool:
    return isinstance(value, Mapping) and "support" in value and ("probs" in value or "scores" in value)


class Collector:
    """Gathers the cells of one table. All of them must name the same axes."""

    def __init__(self, target: Target, printing: Printing) -> None:
        self.target, self.printing = target, printing
        self.found: list[tuple[Labels, float, str, int]] = []
        self.empty_rows: list[Labels] = []
        self._axes: dict[str, str | None] = {}

    def labels(self, record: Mapping[str, Any], given: Labels) -> Labels:
        """`given`, and the labels in the record. Keys that are no axis are left for the caller."""
        labels = dict(given)
        for key, label in record.items():
            if key not in self._axes:
                self._axes[key] = self.target.axis(str(key))
            if (axis := self._axes[key]) is not None:
                position = self.target.position(axis, label)
                if labels.setdefault(axis, position) != position:
                    raise BadInput(f"the {axis} is given twice, with different labels", "give it once.")
        return labels

    def add_rows(self, rows: Any, given: Labels, place: str) -> None:
        if not isinstance(rows, list) or not all(isinstance(row, Mapping) for row in rows):
            example = ", ".join(f'"{axis.name}": …' for axis in self.target.query.axes)
            raise BadInput(f"{place}: the rows must be a list of objects", f'write [{{{example}, "probability": …}}].')
        if not rows:
            self.empty_rows.append(given)
        key: str | None = "probability"
        i = 0
        try:
            for i, row in enumerate(rows):
                key = key if key in row else self._value_key(row)
                number = math.nan if key is None else self.printing.read(row[key])
                self.found.append((self.labels(row, given), number, place, i))
        except BadInput as error:
            raise located(error, f"{place}, row {i + 1}") from None

    def _value_key(self, row: Mapping[str, Any]) -> str | None:
        keys = {fold(str(key)): key for key in row if self.target.axis(str(key)) is None}
        if row and not keys.keys() - {ROW_NAMES}:
            return None  # jsonlite leaves out a field that is NaN.
        for name in value_names(self.target):
            if name in keys:
                return keys[name]
        measure = "probability" if self.target.query.is_probability else "value"
        raise BadInput(
            f'there is no "{measure}", only {shorten(", ".join(map(str, row)))}', "write null if it is undefined."
        )

    def add_distribution(self, distribution: Mapping[str, Any], given: Labels, place: str) -> None:
        """WebPPL's two parallel lists. It does not record the condition, which must be in `given` or the query."""
        with at(place):
            support, numbers = distribution["support"], distribution.get("probs", distribution.get("scores"))
            if not isinstance(support, list) or not isinstance(numbers, list) or len(support) != len(numbers):
                raise BadInput("support and probs must be lists of one length")
            if "probs" not in distribution and self.printing.scale != "log":
                raise BadInput("scores are logarithms", "add --log.")
            if lacking := self._conditions(given):
                example = f"{self.target.table or 'L1'}({self._outcomes(given, 'state')[0]} | {lacking[0]}=LABEL)"
                hint = f"fix it in the query, as '{example}', or save an object with a distribution for each label."
                raise BadInput(f"a WebPPL distribution does not say which {lacking[0]} it is for", hint)
            if not support:
                self.empty_rows.append(given)
            totals: dict[tuple[tuple[str, int], ...], tuple[float, int]] = {}
            combine = np.logaddexp if self.printing.scale == "log" else np.add
            for i, (record, number) in enumerate(zip(self._records(support, given), numbers, strict=True)):
                key, printed = tuple(sorted(self.labels(record, given).items())), self.printing.read(number)
                # Values that differ only in a field which the table lacks are one outcome.
                totals[key] = (float(combine(totals[key][0], printed)), i) if key in totals else (printed, i)
            self.found += [(dict(key), printed, place, i) for key, (printed, i) in totals.items()]

    def _conditions(self, given: Labels) -> list[str]:
        query = self.target.query
        return [axis.name for axis in query.axes if axis not in query.outcomes and axis.name not in given]

    def _outcomes(self, given: Labels, *otherwise: str) -> list[str]:
        asked = [axis.name for axis in self.target.query.outcomes]
        asked = asked or [name for name in self.target.fixed if name in self.target.outcomes]
        return [name for name in asked if name not in given] or list(otherwise)

    def _records(self, support: list[Any], given: Labels) -> list[Mapping[str, Any]]:
        """Each value of a support as {axis: label}."""
        outcomes = self._outcomes(given)
        if not outcomes:
            raise BadInput(f"this is a distribution, and {self.target.query.text} is none")
        if all(isinstance(value, Mapping) for value in support):
            keys = {key: self.target.axis(key) for value in support for key in value}
            if any(keys.values()):
                lacking = [name for name in outcomes if name not in keys.values()]
                if lacking and (unknown := [key for key, axis in keys.items() if axis is None]):
                    hint = f"rename it, or leave {lacking[0]} out of the query."
                    raise BadInput(f"the values have the field {shorten(unknown[0])}, and no {lacking[0]}", hint)
                return support
        if len(outcomes) > 1 and all(isinstance(value, list) and len(value) == len(outcomes) for value in support):
            return [dict(zip(outcomes, value, strict=True)) for value in support]
        fitting = outcomes
        if len(outcomes) > 1:
            fitting = [name for name in self.target.fitting(list(map(_word, support)), given) if name in outcomes]
        if len(fitting) != 1:
            example = f"{self.target.table}({outcomes[0]} | …)"
            raise BadInput(f"the values do not say which of {', '.join(outcomes)} they are", f"name it: '{example}'.")
        return [{fitting[0]: self._label(fitting[0], value)} for value in support]

    def _label(self, axis: str, value: Any) -> Any:
        """The record {shape: "square", color: "blue"} is the label "blue square"."""
        if isinstance(value, Mapping) and 1 < len(value) < 4:
            words = sorted(fold(str(part)) for part in value.values())
            labels = self.target.axes[axis].labels
            same = [label for label in labels if sorted(fold(str(label)).split("_")) == words]
            if len(same) == 1:
                return same[0]
        return _word(value)

    def add_nested(self, value: Any, given: Labels, place: str) -> None:
        """Any JSON whose keys, or else whose order, give the labels."""
        if is_distribution(value):
            self.add_distribution(value, self._with_labels(value, given, place), place)
        elif (
            isinstance(value, Mapping)
            and (inner := [key for key in value if is_distribution(value[key])])
            and (len(inner) == 1 and any(self.target.axis(key) for key in value))
        ):
            self.add_distribution(value[inner[0]], self._with_labels(value, given, place), place)
        elif isinstance(value, Mapping):
            self._add_keyed([(value, given, place)])
        elif isinstance(value, list) and (len(value) != 1 or self._unlabelled(given)):
            self._add_list(value, given, place)
        else:
            with at(place):
                self.found.append((given, self.printing.read(value), place, -1))

    def _with_labels(self, record: Mapping[str, Any], given: Labels, place: str) -> Labels:
        with at(place):
            return self.labels(
                record, self.labels(record["given"], given) if isinstance(record.get("given"), Mapping) else given
            )

    def _unlabelled(self, given: Labels) -> list[str]:
        return [axis.name for axis in self.target.query.axes if axis.name not in given]

    def _add_keyed(self, level: Sequence[tuple[Mapping[str, Any], Labels, str]]) -> None:
        """The keys of all the mappings at one depth together decide the axis: pandas puts the columns first."""
        _, given, place = level[0]
        keys = list(dict.fromkeys(key for mapping, _, _ in level for key in mapping))
        with at(place):
            fitting = self.target.fitting(keys, given)
            if not fitting:
                free = self._unlabelled(given)
                if not free:
                    raise BadInput(f"the keys {shorten(', '.join(keys))} are on no axis of {self.target.query.text}")
                spellings = self.target.spellings
                fitting = [max(free, key=lambda axis: sum(spellings[axis].find(key) is not None for key in keys))]
            axis, deeper = fitting[0], []
            for mapping, given, place in level:
                if not mapping:
                    self.empty_rows.append(given)
                for key, value in mapping.items():
                    entry = value, {**given, axis: self.target.position(axis, key)}, f"{place}, {shorten(key, 30)}"
                    if isinstance(value, Mapping) and not is_distribution(value):
                        deeper.append(entry)
                    else:
                        self.add_nested(*entry)
        if deeper:
            self._add_keyed(deeper)

    def _add_list(self, items: list[Any], given: Labels, place: str) -> None:
        if not all(isinstance(item, Mapping) for item in items):
            return self.add_array(items, given, place)
        if not any(is_distribution(item) or any(map(is_distribution, item.values())) for item in items):
            return self.add_rows(items, given, place)
        conditions = self._conditions(given)
        if any(key == "given" or self.target.axis(key) for item in items for key in item) or not conditions:
            rows: list[Labels] = [given] * len(items)
        else:
            rows = self._in_order(conditions, given)
            if len(rows) != len(items):
                hint = "save an object with the labels as its keys."
                message = (
                    f"{len(items)} distributions have no labels, and there are {len(rows)} of {' by '.join(conditions)}"
                )
                raise BadInput(f"{place}: {message}", hint)
        for i, (item, row) in enumerate(zip(items, rows, strict=True)):
            self.add_nested(item, row, f"{place}, item {i + 1}")
        return None

    def _in_order(self, names: Sequence[str], given: Labels) -> list[Labels]:
        labels = {axis.name: axis.labels for axis in self.target.query.axes}
        positions = ([self.target.position(name, label) for label in labels[name]] for name in names)
        return [{**given, **dict(zip(names, cell, strict=True))} for cell in product(*positions)]

    def add_array(self, items: list[Any], given: Labels, place: str) -> None:
        """Numbers without labels, in the query's order of axes and labels; or transposed, if their shape says so."""
        names = self._unlabelled(given)
        shape, flat = [len(items)], items
        while flat and all(isinstance(item, list) and len(item) == len(flat[0]) for item in flat):
            shape, flat = [*shape, len(flat[0])], [cell for item in flat for cell in item]
        wanted = [len(axis) for axis in self.target.query.axes if axis.name in names]
        found = [length for length in shape if length != 1]
        lengths = [length for length in wanted if length != 1]
        is_matrix = len(shape) == 2 and len(flat) == math.prod(wanted) and bool(wanted) and shape[0] == wanted[0]
        if found != lengths and found == lengths[::-1]:
            names.reverse()
        elif found != lengths and not is_matrix:
            needs = " × ".join(f"{length} ({name})" for length, name in zip(wanted, names, strict=True)) or "one number"
            message = (
                f"the numbers have no labels and the shape {' × '.join(map(str, shape))}, and the query needs {needs}"
            )
            raise BadInput(f"{place}: {message}", "label the rows and the columns.")
        with at(place):
            self.found += [
                (labels, self.printing.read(cell), place, -1)
                for labels, cell in zip(self._in_order(names, given), flat, strict=True)
            ]

    def _place(self, cell: int) -> str:
        _, _, place, row = self.found[cell]
        return place if row < 0 else f"{place}, row {row + 1}"

    def cells(self) -> Cells:
        names = self.found[0][0].keys() if self.found else self.target.axes.keys()
        for i, (labels, *_) in enumerate(self.found):
            if labels.keys() != names:
                axis = min(labels.keys() ^ names)
                lacks, has = (i, 0) if axis in names else (0, i)
                raise BadInput(
                    f"{self._place(lacks)} has no {axis}, and {self._place(has)} has", "label all cells alike."
                )
        positions = {name: np.array([cell[0][name] for cell in self.found], dtype=np.intp) for name in names}
        return Cells(positions, np.array([cell[1] for cell in self.found], dtype=float), self._place, self.empty_rows)


def _word(value: Any) -> Any:
    """A list or a record of words as the one label that they spell."""
    if isinstance(value, list | Mapping):
        parts = list(value.values() if isinstance(value, Mapping) else value)
        return parts[0] if len(parts) == 1 and not isinstance(parts[0], list | Mapping) else " ".join(map(str, parts))
    return "null" if value is None else value
