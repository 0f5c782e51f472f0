"""Streams the cells of a query, block by block, so that a sweep of any length takes little memory."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from gricean.output.formats import (
    LATEX_FOOT,
    Format,
    csv_field,
    json_settings,
    json_value,
    latex_head,
    latex_number,
    latex_text,
)
from gricean.output.streams import note, printable
from gricean_spec import Instance
from gricean_spec.labels import plain_label
from gricean_spec.questions import Query

Texts = NDArray[Any]  # of str

_BAR_WIDTH = 20
_BARS = np.array(
    [("█" * (i // 8) + " ▏▎▍▌▋▊▉"[i % 8]).rstrip().ljust(_BAR_WIDTH) for i in range(8 * _BAR_WIDTH + 1)], dtype=object
)
_MOST_WIDE_CELLS = 8
_MOST_ZERO_ROWS = 64
_LONGEST_ON_SCREEN = 600


@dataclass(frozen=True)
class Block:
    """The cells of one model's query at some points of a sweep. Arrays have a row for each point."""

    model: Instance
    query: Query
    points: Mapping[str, Sequence[Any] | NDArray[np.float64]]  # the value of each swept setting
    floats: NDArray[np.float64] | None  # None for formulas
    decimals: Texts | None = None  # certain digits, in place of those of the floats
    exact: Texts | None = None  # in the notation (in LaTeX for that format), or None where there is none

    @property
    def shape(self) -> tuple[int, ...]:
        return next(array.shape for array in (self.floats, self.exact) if array is not None)

    @property
    def measure(self) -> str:
        return "probability" if self.query.is_probability else "value"

    def columns(self, fixed: bool) -> list[str]:
        names = [*(name for name, _ in self.query.fixed if fixed), *(axis.name for axis in self.query.axes)]
        return [
            *self.points,
            *names,
            *[self.measure] * (self.floats is not None),
            *["exact"] * (self.exact is not None),
        ]

    def labels(self, write: Callable[[str, Any], str], fixed: bool = True) -> Texts:
        """The labels of each cell, as one text."""
        axes = [(name, [label]) for name, label in self.query.fixed if fixed]
        axes += [(axis.name, list(axis.labels)) for axis in self.query.axes]
        texts = [[write(name, plain_label(label)) for label in labels] for name, labels in axes]
        return _texts(map("".join, product(*texts)))

    def point(self, name: str, write: Callable[[Any], str]) -> Texts:
        """A column of the values of a swept setting."""
        values = self.points[name]
        texts = _shortest(values) if isinstance(values, np.ndarray) else _texts(write(json_value(x)) for x in values)
        return texts[:, None]

    def numbers(self, digits: int | None, nan: str, inf: str) -> Texts:
        assert self.floats is not None
        if self.decimals is not None:
            texts = self.decimals.copy()
        elif digits is None or digits >= 17:
            texts = _shortest(self.floats)
        else:
            texts = _texts(map(f"%.{digits}g".__mod__, self.floats.ravel().tolist())).reshape(self.shape)
        if not np.isfinite(self.floats).all():
            # An exact value may be finite, and yet past the largest double.
            open_ = True if self.decimals is None else np.isin(self.decimals, ["inf", "-inf"])
            texts[np.isnan(self.floats)] = nan
            texts[np.isposinf(self.floats) & open_], texts[np.isneginf(self.floats) & open_] = inf, "-" + inf
        return texts

    def formulas(self, write: Callable[[str], str], absent: str) -> Texts:
        assert self.exact is not None
        return _texts(absent if text is None else write(text) for text in self.exact.flat).reshape(self.shape)


def _texts(texts: Iterable[str]) -> Texts:
    return np.fromiter(texts, dtype=object)


def _shortest(floats: NDArray[np.float64]) -> Texts:
    """Each double's shortest decimal; orjson writes them ten times as fast as repr."""
    text = orjson.dumps(np.ascontiguousarray(floats).ravel(), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return np.array(text[1:-1].split(","), dtype=object).reshape(floats.shape)


def _join(shape: tuple[int, ...], *pieces: str | Texts) -> str:
    """The pieces of each cell in turn. They broadcast, so that no Python loop runs over the cells."""
    grid = np.empty((*shape, len(pieces)), dtype=object)
    for i, piece in enumerate(pieces):
        grid[..., i] = piece
    return "".join(grid.ravel().tolist())


def _separated(block: Block, write: Callable[[Any], str], gap: str, end: str, fixed: bool, *values: Texts) -> str:
    points = sum((block.point(name, write) + gap for name in block.points), start=np.array("", dtype=object))
    labels = block.labels(lambda _, label: write(label) + gap, fixed)
    return _join(block.shape, points, labels, *[piece for texts in values for piece in (texts, gap)][:-1], end)


def _csv(block: Block, digits: int | None, first: bool) -> str:
    values = [] if block.floats is None else [block.numbers(digits, "NaN", "Inf")]
    if block.exact is not None:  # In brackets, -log(2) is still the notation, and no formula to a spreadsheet.
        values.append(block.formulas(lambda text: f"({text})" if re.match(r"-.*[^\d/]", text) else text, ""))
    head = ",".join(map(csv_field, block.columns(fixed=True))) + "\n" if first else ""
    return head + _separated(block, csv_field, ",", "\n", True, *values)


def _latex(block: Block, digits: int | None, first: bool) -> str:
    values = []
    if block.floats is not None:
        numbers = block.numbers(digits, r"\mathrm{undefined}", r"\infty").flat
        values.append(_texts(f"${latex_number(text)}$" for text in numbers).reshape(block.shape))
    if block.exact is not None:
        values.append(block.formulas("${}$".format, ""))
    head = latex_head(block.columns(fixed=False)) if first else ""
    return head + _separated(block, latex_text, " & ", " \\\\\n", False, *values)


def _json(block: Block, digits: int | None, first: bool) -> str:
    dump = partial(json.dumps, ensure_ascii=False)
    query, is_formula = block.query, block.floats is None
    free = [variable.name for variable in query.free] if is_formula else []
    settings = {name: x for name, x in json_settings(block.model).items() if name not in (*block.points, *free)}
    fields = [np.array(f"{dump(name)}: {dump(value)}", dtype=object) for name, value in settings.items()]
    fields += [f"{dump(name)}: " + block.point(name, dump) for name in block.points]
    opening = np.full((block.shape[0], 1), ',\n  {"settings": {', dtype=object)
    if first:
        opening[0] = f'{{"model": {dump(block.model.name)}, "cases": [\n  {{"settings": {{'
    for i, field in enumerate(fields):
        opening = opening + (", " * (i > 0) + field)
    about = {"table": query.table or query.text, "query": query.text, "given": {}} | ({"free": free} if free else {})
    before = np.full(block.shape, ",", dtype=object)
    before[:, :1] = opening + f'}}, {dump(about)[1:-1]}, "rows": ['
    after = np.full(block.shape[1], "}", dtype=object)
    after[-1] = "}]}"
    labels = "\n    {" + block.labels(lambda name, label: f"{dump(name)}: {dump(label)}, ")
    # JSON has no infinity, and every reader takes 1e999 for one.
    values: list[str | Texts] = (
        [] if is_formula else [labels + f'"{block.measure}": ', block.numbers(digits, "null", "1e999")]
    )
    if block.exact is not None:
        values += [labels + '"exact": ' if is_formula else ', "exact": ', block.formulas(dump, "null")]
    return _join(block.shape, before, *values, after)


def _abridged(text: str) -> str:
    if len(text) <= _LONGEST_ON_SCREEN or not sys.stdout.isatty():
        return text
    return f"{text[:30]}… ({len(text):,} characters; --format csv gives them all)"


class _Terminal:
    """Aligned columns, whose widths only grow from block to block."""

    def __init__(self) -> None:
        self.widths: dict[int, int] = {}
        self.heading: list[str] = []
        self.zeros = 0

    def __call__(self, block: Block, digits: int | None, first: bool) -> str:
        columns = [(name, block.point(name, str)) for name in block.points]
        names = block.labels(lambda _, label: printable(str(label)).replace("\n", "\\n") + "\0", fixed=False)
        labels = np.array([text.split("\0")[:-1] for text in names], dtype=object)
        numbers = None if block.floats is None else block.numbers(digits, "NaN", "inf")
        shown = np.ones(block.shape, dtype=bool)
        if numbers is not None and block.exact is None and block.shape[0] > 1 and 1 < len(names) <= _MOST_WIDE_CELLS:
            # A sweep of a few cells reads best with one line for each point.
            heads = block.labels(lambda name, label: printable(f"{name}={label},"), fixed=False)
            columns += [(head[:-1], numbers[:, i : i + 1]) for i, head in enumerate(heads)]
            shown = shown[:, :1]
        else:
            columns += [(axis.name, labels[:, i]) for i, axis in enumerate(block.query.axes)]
            columns += self._values(block, numbers)
            if block.query.is_probability and len(names) > _MOST_ZERO_ROWS:
                shown = columns[len(block.points) + len(block.query.axes)][1] != "0"
                self.zeros += int((~shown).sum())
        return self._lines(
            [(name, np.broadcast_to(texts, shown.shape)[shown]) for name, texts in columns], block, first
        )

    def _values(self, block: Block, numbers: Texts | None) -> list[tuple[str, Texts]]:
        columns = [] if numbers is None else [(block.measure, numbers)]
        if block.floats is not None and block.query.is_probability:
            columns.append(("", _BARS[np.rint(np.nan_to_num(block.floats).clip(0, 1) * 8 * _BAR_WIDTH).astype(int)]))
        if block.exact is not None:  # last, where a long formula can run on
            columns.append(("exact", block.formulas(_abridged, "NaN" if numbers is None else "")))
        return columns

    def _lines(self, columns: list[tuple[str, Texts]], block: Block, first: bool) -> str:
        heading = [name for name, _ in columns]
        for i, (name, texts) in enumerate(columns):
            self.widths[i] = max(self.widths.get(i, 0), len(name), max(map(len, texts), default=0) * (name != "exact"))
        line = "  ".join(f"{{:<{self.widths[i]}}}" for i in range(len(columns))).format
        lines = [printable(f"{block.model.name}: {block.query.text}")] * first
        if heading != self.heading:
            lines += [line(*heading), line(*("─" * self.widths[i] * bool(name) for i, name in enumerate(heading)))]
        self.heading = heading
        return "".join(text.rstrip() + "\n" for text in chain(lines, map(line, *(texts for _, texts in columns))))


def print_blocks(blocks: Iterable[Block], format: Format, digits: int | None) -> None:
    terminal = _Terminal()
    writers: dict[Format, Callable[[Block, int | None, bool], str]]
    writers = {Format.table: terminal, Format.csv: _csv, Format.json: _json, Format.latex: _latex}
    for i, block in enumerate(blocks):
        sys.stdout.write(writers[format](block, digits, i == 0))
    sys.stdout.write({Format.json: "\n]}\n", Format.latex: LATEX_FOOT}.get(format, ""))
    if terminal.zeros:
        note(f"{terminal.zeros:,} cells that are 0 are not shown; --format csv lists every cell.")
