"""From the way in which a table was written to its equation, with only the brackets that it needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction
from itertools import product
from typing import Any

from gricean.equations.outline import Outline, fits
from gricean.equations.styles import Text
from gricean_spec import Table
from gricean_spec.nodes import Dimension, Label, as_created
from gricean_spec.numerals import as_float, as_rational, rational_text, without_noise
from gricean_spec.tables import as_table

Indices = Mapping[str, str]  # what stands for each axis: an index, a primed one, or a label

_MOST_LABELS = 12
_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}
_DISTRIBUTIONS = ("binomial", "hypergeometric", "normal", "beta")


class Binding(IntEnum):
    SUM = 0
    NEGATIVE = 1
    OPEN = 2  # Σ x, log x and a / b, which a following factor would seem to join
    PRODUCT = 3
    POWER = 4
    ATOM = 5


@dataclass(frozen=True)
class Written:
    text: str
    binding: Binding = Binding.ATOM


def _arguments(table: Table) -> tuple[Sequence[Dimension], Sequence[Dimension]]:
    """The axes left and right of the bar."""
    if table.form.kind == "table":
        return table.form.options["axes"], ()
    if not table.outcomes:
        return as_created(table.axes), ()
    return as_created(table.outcomes), as_created(table.conditions)


def _meant(label: Label) -> Fraction:
    """0.3 for the label 3 * 0.1, as queries and comparisons read it."""
    number = as_rational(label) or Fraction(0)
    return without_noise(number) if isinstance(label, float) else number


@dataclass(frozen=True)
class Writer:
    outline: Outline
    style: Text

    def axis(self, axis: Dimension) -> str:
        style, labels = self.style, axis.labels
        if len(labels) > _MOST_LABELS:
            shown = [*map(self._label, labels[:3]), style.sign("…"), self._label(labels[-1])]
        else:
            shown = list(map(self._label, labels))
        about = axis.name + (f", {len(labels):,} labels" if len(labels) > _MOST_LABELS else "")
        members = style.fence("{}", self._list(shown))
        return style.line(self._index(axis), style.sign("∈"), members, style.sign("gap"), style.words(f"({about})"))

    def definition(self, name: str, table: Table) -> str:
        style, form = self.style, table.form
        at = {axis.name: self._index(axis) for group in _arguments(table) for axis in group}
        left = self._call(name, table, at)
        if self.outline.names.get(id(table)) != name:
            return style.line(left, style.sign("="), self._write(table, at).text)
        if form.kind == "table":
            return style.line(left, style.sign("="), self._values(form.options))
        if form.kind not in ("normalize", "softmax"):
            return style.line(left, style.sign("="), self._expand(table, at).text)
        weights = self._write(form.operands[0], at)
        if form.kind == "softmax":
            weights = self._function("exp", weights)
            if len(form.operands) == 2:
                weights = self._product(self._write(form.operands[1], at), weights)
        rule = {"zero": "(zeros in a row without mass)", "uniform": "(flat in a row without mass)"}
        remark = [style.sign("gap"), style.words(rule[empty])] if (empty := form.options["empty"]) in rule else []
        return style.line(left, style.sign("∝"), weights.text, *remark)

    def _values(self, options: Mapping[str, Any]) -> str:
        axes, style = options["axes"], self.style
        if not fits(axes):
            return style.words(f"a table of {' by '.join(f'{len(axis):,}' for axis in axes)} values")
        is_words = options.get("words")
        cells = [
            style.words(cell) if is_words else self._write(as_table(cell), {}).text for cell in options["cells"].flat
        ]
        if not axes:
            return cells[0]
        *down, across = axes
        stubs = [*map(self._index, down or [across])]
        if down:
            stubs[-1] = style.row(stubs[-1], style.sign("\\"), self._index(across))
        rows = [[*stubs, *map(self._label, across.labels)]]
        for i, labels in enumerate(product(*(axis.labels for axis in down))):
            rows.append(
                [*(map(self._label, labels) if down else [""]), *cells[i * len(across) : (i + 1) * len(across)]]
            )
        return style.grid(rows, len(stubs))

    def _index(self, axis: Dimension) -> str:
        return self.style.name(self.outline.indices[axis.name])

    def _label(self, label: Label) -> str:
        if isinstance(label, str | bool):
            return self.style.words(f'"{label}"' if "," in str(label) or not str(label).strip() else str(label))
        return self._number(_meant(label)).text

    def _number(self, number: Fraction) -> Written:
        # As people write given values: 0.5 beside 0.35, and 1/3 only where no decimal is exact.
        is_decimal = number.denominator > 1 and abs(number) < 10**15 and as_float(number) is not None
        text = repr(float(number)) if is_decimal else rational_text(number)
        is_compound = "/" in text or ("e" in text and not self.style.is_flat)
        binding = Binding.NEGATIVE if number < 0 else Binding.OPEN if is_compound else Binding.ATOM
        return Written(self.style.number(text), binding)

    def _list(self, parts: Iterable[str]) -> str:
        return self.style.row(self.style.sign(",").join(parts))

    def _call(self, name: str, table: Table, at: Indices) -> str:
        style = self.style
        sides = [self._list(at[axis.name] for axis in side) for side in _arguments(table) if side]
        return style.row(style.name(name), style.fence("()", style.sign("|").join(sides)) if sides else "")

    def _write(self, table: Table, at: Indices) -> Written:
        name = self.outline.names.get(id(table))
        return Written(self._call(name, table, at)) if name else self._expand(table, at)

    def _tight(self, part: Written, binding: Binding) -> Written:
        return part if part.binding >= binding else Written(self.style.fence("()", part.text))

    def _function(self, name: str, *arguments: Written) -> Written:
        style = self.style
        return Written(style.row(style.function(name), style.fence("()", self._list(a.text for a in arguments))))

    def _product(self, left: Written, right: Written) -> Written:
        right = self._tight(right, Binding.OPEN)
        left = left if left.binding is Binding.NEGATIVE else self._tight(left, Binding.PRODUCT)
        text = self.style.row(left.text, self.style.sign("·"), right.text)
        if left.binding is Binding.NEGATIVE and right.binding is Binding.OPEN:
            return Written(text, Binding.SUM)  # open at both ends
        return Written(text, min(left.binding, right.binding, Binding.PRODUCT))

    def _quotient(self, top: Written, bottom: Written) -> Written:
        if self.style.is_flat:
            top, bottom = self._tight(top, Binding.PRODUCT), self._tight(bottom, Binding.POWER)
        binding = Binding.OPEN if self.style.is_flat else Binding.PRODUCT
        return Written(self.style.fraction(top.text, bottom.text), binding)

    def _bind(self, axes: Iterable[Dimension], at: Indices) -> tuple[str, Indices]:
        """The sign of a sum over `axes`, and the indices under it, primed where they would hide others."""
        inner = dict(at)
        indices: list[str] = []
        for axis in axes:
            index = self.outline.indices[axis.name]
            while self.style.name(index) in (*at.values(), *indices):
                index += "′"
            inner[f"{index} in use"] = inner[axis.name] = self.style.name(index)
            indices.append(inner[axis.name])
        return self.style.sum(indices), inner

    def _expand(self, table: Table, at: Indices) -> Written:
        style, kind, options = self.style, table.form.kind, table.form.options
        match kind:
            case "axis":
                return Written(at[table.axes[0].name])
            case "parameter":
                return Written(style.name(table.name or ""))
            case "number":
                return self._number(options["value"])
            case "text":
                return Written(style.words(options["text"]), Binding.SUM)
            case "at":
                chosen = {axis: self._selected(label) for axis, label in options["labels"].items()}
                return self._write(table.form.operands[0], {**at, **chosen})
            case "rename":
                moved = {old: at[new] for old, new in options["axes"].items()}
                return self._write(table.form.operands[0], {**at, **moved})
            case "sum" | "pool":
                sign, inner = self._bind(options["over"], at)
                body = self._write(table.form.operands[0], inner)
                if kind == "pool":
                    answers = self.outline.answers[id(table)]
                    body = self._product(body, self._test(self._write(answers, inner), "==", self._write(answers, at)))
                return Written(style.row(sign, self._tight(body, Binding.OPEN).text), Binding.OPEN)
        parts = [self._write(part, at) for part in table.form.operands]
        if kind in _DISTRIBUTIONS:
            inside = style.row(parts[0].text, style.sign("|"), self._list(part.text for part in parts[1:]))
            return self._function(kind.capitalize(), Written(inside))
        if kind == "compare":
            other = Written(self._label(options["label"])) if "label" in options else parts[1]
            return self._test(parts[0], options["relation"], other)
        return self._arithmetic(kind, parts, table.form.operands)

    def _selected(self, label: Label) -> str:
        if isinstance(label, str | bool):
            return self._label(label)
        return self._tight(self._number(_meant(label)), Binding.ATOM).text

    def _test(self, left: Written, relation: str, right: Written) -> Written:
        style = self.style
        return Written(
            style.fence("[]", style.row(left.text, style.sign(_RELATIONS.get(relation, relation)), right.text))
        )

    def _arithmetic(self, kind: str, parts: list[Written], operands: Sequence[Table]) -> Written:
        style = self.style
        match kind, parts:
            case "add", [_, right] if operands[0].form.options.get("value") == 0:  # how Python's sum() starts
                return right
            case "multiply", [_, right] if operands[0].form.options.get("value") == 1:  # and math.prod()
                return right
            case "or", _:
                sides = [self._tight(part, Binding.PRODUCT).text for part in parts]
                return Written(style.fence("()", style.row(sides[0], style.sign("∨"), sides[1])))
            case "abs", [part]:
                return Written(style.fence("||", part.text))
            case "add" | "subtract", [left, right]:
                sign = style.sign("+" if kind == "add" else "−")
                return Written(style.row(left.text, sign, self._tight(right, Binding.OPEN).text), Binding.SUM)
            case "multiply", [left, right]:
                return self._product(left, right)
            case "divide", [top, bottom]:
                return self._quotient(top, bottom)
            case "power", [base, exponent]:
                exponent = self._tight(exponent, Binding.ATOM) if style.is_flat else exponent
                return Written(style.power(self._tight(base, Binding.ATOM).text, exponent.text), Binding.POWER)
            case "negate", [part]:
                text = style.row(style.sign("negative"), self._tight(part, Binding.PRODUCT).text)
                return Written(text, Binding.NEGATIVE)
            case "log", [part] if id(operands[0]) in self.outline.names:
                return Written(style.row(style.function("log"), style.sign(" "), part.text), Binding.OPEN)
        return self._function(kind, *parts)
