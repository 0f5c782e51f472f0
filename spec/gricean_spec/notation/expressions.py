"""Lowers the numbers of the notation: arithmetic on settings, tables, means and derivatives."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from gricean_spec import graph
from gricean_spec.comparing import RELATIONS
from gricean_spec.constants import approximate
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.labels import find_label, is_numeric, nearly_equal, position_of
from gricean_spec.loading import Equations
from gricean_spec.nodes import Dimension, Node, Operation, Variable, variables
from gricean_spec.notation.derivatives import differentiate
from gricean_spec.notation.scope import Scope
from gricean_spec.notation.syntax import Syntax, parse
from gricean_spec.notation.terms import Choice, Side, Term, choose_rows, combined, probability
from gricean_spec.notation.writing import write
from gricean_spec.numerals import as_rational, parse_rational
from gricean_spec.questions import Query
from gricean_spec.structure import plain_value
from gricean_spec.tables import Table, as_table

_OPERATIONS: dict[str, Operation] = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
_FUNCTIONS = ("exp", "log", "sqrt", "abs", "mean", "diff", "argmax")
_MIRRORED = str.maketrans("<>", "><")


def unquote(syntax: Syntax) -> str:
    if syntax.kind != "STRING":
        return syntax.text
    try:
        return str(json.loads(syntax.text, strict=False)) if syntax.text[0] == '"' else syntax.text[1:-1]
    except ValueError:
        raise BadInput(f"{shorten(syntax.text)} has a stray backslash", "write a backslash as \\\\.") from None


def arguments(syntax: Syntax) -> tuple[Syntax, ...]:
    """The arguments of a function such as `log`."""
    name, *rest = syntax.parts
    if [part.kind for part in rest] != ["left"]:
        raise BadInput(f"{name.text} is a function, and takes neither [settings] nor a bar: {shorten(syntax.text)}")
    return rest[0].parts


@dataclass(frozen=True)
class Reader:
    """Reads expressions of `settings`, and of the tables of `scope` where there is one."""

    settings: Mapping[str, Node]
    scope: Scope | None = None

    @classmethod
    def of(cls, scope: Scope) -> "Reader":
        return cls(_settings(scope.equations, scope.values), scope)

    @property
    def tables(self) -> Mapping[str, Table]:
        return self.scope.equations.model.tables if self.scope else {}

    def term(self, syntax: Syntax) -> Term:
        parts = syntax.parts
        match syntax.kind:
            case "NUMBER":
                return Term(graph.scalar(parse_rational(syntax.text) or 0))
            case "WORD":
                return self._name(syntax)
            case "group":
                return self.term(parts[0])
            case "signed":
                return self._apply("negate", self.term(parts[1])) if parts[0].text == "-" else self.term(parts[1])
            case "power":
                return self._apply("power", self.term(parts[0]), self.term(parts[1]))
            case "sum" | "product":
                result = self.term(parts[0])
                for sign, part in zip(parts[1::2], parts[2::2], strict=True):
                    result = self._apply(_OPERATIONS[sign.text], result, self.term(part))
                return result
            case "term" if parts[0].text in self.tables and not self._is_function(syntax):
                return self._table(parts[0].text, {part.kind: part for part in parts[1:]})
            case "term":
                return self._function(syntax)
        is_claim = syntax.kind not in ("STRING", "list", "member")
        hint = "a comparison is a claim: decide it with `gricean prove`." if is_claim else None
        raise BadInput(f"{shorten(syntax.text)} is not a number", hint)

    def _apply(self, operation: Operation, *terms: Term) -> Term:
        return combined(graph.cellwise(operation, *(term.node for term in terms)), terms)

    def _name(self, syntax: Syntax) -> Term:
        name = syntax.text
        axes = self.scope.equations.axes if self.scope else {}
        if name in self.settings:
            return Term(self.settings[name])
        if name in self.tables:
            return self._table(name, {})
        if name in axes:
            return Term(graph.labels_of(axes[name]), (axes[name],))
        known = [*self.tables, *self.settings]
        if not known:
            raise BadInput(f"{shorten(name)} is not a number", "write a number as 0.8, 4/5, 1e-7 or log(2).")
        what = "table or numeric setting" if self.tables else "numeric setting"
        raise BadInput(f"there is no {what} named {shorten(name)}", did_you_mean(name, known))

    def _is_function(self, syntax: Syntax) -> bool:
        """Whether `mean(…)` is the function, in a model that also has a table of that name."""
        name, first = syntax.parts[:2]
        if name.text not in _FUNCTIONS or first.kind != "left" or len(syntax.parts) > 2:
            return False
        names = [axis.name for axis in self.tables[name.text].axes]
        return any(part.kind not in ("chain", "member") and part.text not in names for part in first.parts)

    def _function(self, syntax: Syntax) -> Term:
        name = syntax.parts[0].text
        if name not in _FUNCTIONS:
            raise BadInput(
                f"there is no table or function named {shorten(name)}", did_you_mean(name, [*self.tables, *_FUNCTIONS])
            )
        match name, arguments(syntax):
            case "exp", [argument]:
                return self._apply("exp", self.term(argument))
            case "log", [argument]:
                return self._apply("log", self.term(argument))
            case "sqrt" | "abs", [argument]:
                term = self.term(argument)
                return combined(graph.square_root(term.node) if name == "sqrt" else graph.absolute(term.node), [term])
            case "mean", [query]:
                return _mean(None, self.term(query), query)
            case "mean", [quantity, query]:
                return _mean(self.term(quantity), self.term(query), query)
            case "diff", [argument, parameter] if self.scope:
                variable = self.settings.get(parameter.text)
                if not isinstance(variable, Variable) or variable.name != parameter.text:
                    untied = [name for name, node in self.settings.items() if getattr(node, "name", None) == name]
                    raise BadInput(
                        f"diff needs a parameter, and not {shorten(parameter.text)}",
                        did_you_mean(parameter.text, untied),
                    )
                term = self.term(argument)
                return combined(differentiate(term.node, variable), [term])
        raise BadInput(
            f"{name} cannot be used as in {shorten(syntax.text)}",
            "write exp(x), log(x), sqrt(x), abs(x), mean(query), mean(table, query), diff(x, parameter), "
            "or argmax(query) == label.",
        )

    def _table(self, name: str, parts: Mapping[str, Syntax]) -> Term:
        scope = self._override(parts.get("overrides"))
        reader = Reader.of(scope)
        if name not in reader.tables:
            raise BadInput(f"at those settings there is no table {name}", did_you_mean(name, reader.tables))
        table = reader.tables[name]
        left, right = (reader._side(table, parts.get(side)) for side in ("left", "right"))
        order = sorted(table.axes, key=lambda axis: scope.equations.axes[axis.name].serial)
        node = scope.bind(table.shown)
        if not table.outcomes:
            if "right" in parts:
                raise BadInput(
                    f"{name} is not a distribution, so it has no conditions",
                    f"select from it without a bar, as in {name}({', '.join(f'{a.name}=…' for a in order)}); "
                    "or, in the model, pass it through normalize(…, over=…).",
                )
            return replace(choose_rows(node, order, left), table=None if "overrides" in parts else name)
        conditions = [axis for axis in order if axis not in table.outcomes]
        outcomes = [axis for axis in order if axis in table.outcomes]
        if misplaced := [axis.name for axis in left if axis in conditions]:
            signature = " | ".join(", ".join(axis.name for axis in group) for group in (outcomes, conditions))
            raise BadInput(f"{misplaced[0]} is a condition of {name}", f"put it after the bar: {name}({signature}).")
        term = probability(node, conditions, outcomes, left, right)
        is_plain = term.is_distribution and "overrides" not in parts and right.keys().isdisjoint(outcomes)
        return replace(term, table=name if is_plain else None)

    def _override(self, syntax: Syntax | None) -> Scope:
        assert self.scope is not None
        if syntax is None:
            return self.scope
        key = "".join(syntax.text.split()) if "'" not in syntax.text and '"' not in syntax.text else syntax.text
        if key not in self.scope.overridden:
            structure, parameters = {}, {}
            for item in syntax.parts:
                if item.kind != "chain" or len(item.parts) != 3 or item.parts[1].text != "=":
                    raise BadInput(f"{shorten(item.text)} is not a setting", "write [name=value].")
                name, value = item.parts[0].text, item.parts[2]
                if name in structure or name in parameters:
                    raise BadInput(f"{name} is set twice in {shorten(syntax.text)}", "set it once.")
                if name in self.scope.family.arguments:
                    structure[name] = self._structure(value, self.scope.family.arguments[name].kind)
                else:
                    parameters[name] = Reader(self.settings).term(value).node
            self.scope.overridden[key] = self.scope.override(structure, parameters)
        return self.scope.overridden[key]

    def _structure(self, syntax: Syntax, kind: str) -> Any:
        if syntax.kind == "list":
            return [self._structure(part, "any") for part in syntax.parts]
        if syntax.kind == "STRING":
            return [unquote(syntax)] if kind == "list" else unquote(syntax)
        if kind in ("word", "choice") or (syntax.kind == "WORD" and syntax.text not in self.settings):
            return plain_value(syntax.text) if kind == "any" else syntax.text
        node = Reader(self.settings).term(syntax).node
        if moving := list(variables(node)):
            hint = f"write a number in place of {moving[0]}."
            raise BadInput(f"the structure of a model cannot depend on a parameter, as in {shorten(syntax.text)}", hint)
        if (number := graph.rational_of(node)) is None:
            return as_table(write(node))
        return number.numerator if number.denominator == 1 else number

    def number(self, syntax: Syntax) -> Fraction:
        """An expression of settings that must have one value, as in `access=n`."""
        node = Reader(self.settings).term(syntax).node
        node = self.scope.fix(node) if self.scope else node
        if moving := list(variables(node)):
            hint = f"write a number in place of {moving[0]}."
            raise BadInput(f"{shorten(syntax.text)} must have one value here, and {moving[0]} is left free", hint)
        if (number := approximate(node)) is None:
            raise BadInput(f"{shorten(syntax.text)} is not a finite number")
        return number

    def position(self, axis: Dimension, syntax: Syntax) -> int:
        """A value after `=` is a label, or else an expression of settings."""
        text = unquote(syntax)
        if (position := find_label(axis, text)) is not None:
            return position
        is_word = syntax.kind == "STRING" or (syntax.kind == "WORD" and text not in self.settings)
        has_numbers = not all(isinstance(label, str) for label in axis.labels)
        return position_of(axis, self.number(syntax) if has_numbers and not is_word else text)

    def _side(self, table: Table, syntax: Syntax | None) -> Side:
        chosen: dict[Dimension, Choice] = {}
        for item in syntax.parts if syntax else ():
            for axis, choice in self._item(table, item):
                if axis in chosen and chosen[axis].single and choice.single and chosen[axis] != choice:
                    raise BadInput(f"{axis.name} is given two labels", f"for either, write {axis.name} in {{a, b}}.")
                chosen[axis] = chosen.get(axis, choice) & choice
        return chosen

    def _item(self, table: Table, item: Syntax) -> list[tuple[Dimension, Choice]]:
        if item.kind == "member":
            axis, labels = table.axis(item.parts[0].text), item.parts[1]
            if labels.kind != "list":
                raise BadInput(f"`in` needs a set of labels, and not {shorten(labels.text)}", "write in {a, b}.")
            return [(axis, Choice(frozenset(self.position(axis, label) for label in labels.parts)))]
        if item.kind != "chain":
            _refuse_bare_label(table, item)
            return [(table.axis(item.text), Choice(kept=True))]
        names, events = [axis.name for axis in table.axes], []
        for subject, sign, value in zip(item.parts[::2], item.parts[1::2], item.parts[2::2], strict=False):
            relation = sign.text
            if subject.text not in names and value.text in names and relation != "=":
                subject, relation, value = value, relation.translate(_MIRRORED), subject
            axis = table.axis(subject.text)
            events.append((axis, self._event(axis, relation, value)))
        return events

    def _event(self, axis: Dimension, relation: str, value: Syntax) -> Choice:
        if relation in ("=", "=="):
            return Choice(frozenset([self.position(axis, value)]), single=True)
        if relation == "!=":
            return Choice(frozenset(range(len(axis))) - {self.position(axis, value)})
        if not is_numeric(axis):
            raise BadInput(f"the labels of {axis.name} have no order", f"write {axis.name} in {{a, b}}.")
        labels = [as_rational(label) or Fraction(0) for label in axis.labels]
        bound = self.number(value)
        if bound not in labels:  # A label made by float arithmetic, such as 3 * 0.05, stands for 0.15.
            floats = (x for x, label in zip(labels, axis.labels, strict=True) if isinstance(label, float))
            bound = next((x for x in floats if nearly_equal(x, bound)), bound)
        return Choice(frozenset(i for i, label in enumerate(labels) if RELATIONS[relation](label, bound)))


def _refuse_bare_label(table: Table, item: Syntax) -> None:
    """Papers write L1(all | some), which does not say what the labels are labels of."""
    if any(axis.name == item.text for axis in table.axes):
        return
    if owners := [axis.name for axis in table.axes if find_label(axis, unquote(item)) is not None]:
        hint = f"write {' or '.join(f'{name}={shorten(item.text)}' for name in owners)}."
        raise BadInput(f"{shorten(item.text)} is a label, and needs the name of its axis", hint)


def _mean(quantity: Term | None, query: Term, syntax: Syntax) -> Term:
    if not query.is_distribution or (quantity is None and len(query.outcomes) > 1):
        raise BadInput(
            f"mean needs a distribution over {'one axis' if quantity is None else 'some axes'}, "
            f"and {shorten(syntax.text)} is not one",
            "name the axis left of the bar, and put events right of it: mean(L1(state | utterance=some)).",
        )
    quantity = quantity or Term(graph.labels_of(query.outcomes[0]))
    node = quantity.node
    if lost := [axis.name for axis in node.axes if axis in query.summed]:
        raise BadInput(
            f"the mean is of a table over {lost[0]}, which {shorten(syntax.text)} sums out", "name it left of the bar."
        )
    for axis, position in query.fixed.items():
        node = graph.select(node, axis, position)
    return combined(graph.total(graph.cellwise("multiply", query.node, node), query.outcomes), [query, quantity])


def _settings(equations: Equations, parameters: Mapping[str, Node]) -> dict[str, Node]:
    numbers = {name: as_rational(value) for name, value in equations.structure.items()}
    return {name: graph.scalar(number) for name, number in numbers.items() if number is not None} | dict(parameters)


def read_number(text: str, equations: Equations | None = None) -> Node:
    """A number such as `4/5` or `log(2)`, which may also name the settings of `equations`."""
    if (number := parse_rational(text)) is not None:
        return graph.scalar(number)
    return Reader(_settings(equations, equations.parameters) if equations else {}).term(parse(text)).node


def read_query(text: str, scope: Scope) -> Query:
    syntax, reader = parse(text), Reader.of(scope)
    if syntax.kind == "WORD" and syntax.text in reader.tables:  # A whole query names the table, not the setting.
        syntax = replace(syntax, kind="term", parts=(syntax, Syntax("left", "")))
    term = reader.term(syntax)
    axes = (*term.conditions, *term.outcomes)
    fixed = tuple((axis.name, axis.labels[position]) for axis, position in term.fixed.items())
    node = scope.fix(term.node)
    return Query(text.strip(), node, axes, term.outcomes, term.is_probability, scope.free, fixed, term.table)
