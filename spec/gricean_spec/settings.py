"""A model at particular settings, and the questions that can be asked of it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from gricean_spec import graph, notation
from gricean_spec.constants import approximate
from gricean_spec.declarations import Finding
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.loading import Equations, Family, find
from gricean_spec.names import name_list
from gricean_spec.nodes import Dimension, Node, Variable, variables
from gricean_spec.notation.scope import Scope, check_range
from gricean_spec.notation.writing import write
from gricean_spec.questions import Claim, Formula, Query
from gricean_spec.tables import Table, as_table


@dataclass(frozen=True, eq=False)
class Instance:
    """A model with a value for each setting. A parameter's value is a number, or an expression of other parameters."""

    family: Family
    equations: Equations
    given: Mapping[str, Node]  # the parameters that do not have their default
    named: frozenset[str] = frozenset()  # every setting that was set, even to its default

    @property
    def name(self) -> str:
        return self.family.name

    @property
    def tables(self) -> Mapping[str, Table]:
        return self.equations.model.tables

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.equations.model.findings

    @property
    def axes(self) -> Mapping[str, Dimension]:
        return self.equations.axes

    @property
    def structure(self) -> Mapping[str, Any]:
        return self.equations.structure

    @property
    def parameters(self) -> Mapping[str, Variable]:
        return self.equations.parameters

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting. A parameter is a `Fraction`, or else text in the notation; `load` takes them back."""
        values: dict[str, Any] = dict(self.structure)
        for name, node in self.scope().written.items():
            values[name] = write(node) if (number := graph.rational_of(node)) is None else number
        return values

    def scope(self, free: Collection[str] = ()) -> Scope:
        return Scope.open(self.family, self.equations, self.given, free)

    def numbers(self) -> dict[str, Fraction]:
        """The value of each parameter that is not tied to others, to 100 digits where it is irrational."""
        untied = {name: node for name, node in self.scope().written.items() if not variables(node)}
        return {name: number for name, node in untied.items() if (number := approximate(node)) is not None}

    def with_settings(self, /, **settings: Any) -> "Instance":
        if not settings:
            return self
        structure = _structure(self.family, settings)
        equations = self.family.build({**self.structure, **structure}) if structure else self.equations
        instance = _instance(self.family, equations, self.given, settings)
        return replace(instance, named=self.named | instance.named)

    def query(self, text: str, free: Iterable[str] = ()) -> Query:
        return notation.read_query(text, self.scope(self._free(free)))

    def claim(
        self, text: str, free: Iterable[str] = (), where: str | None = None, fixed: Collection[str] = ()
    ) -> Claim:
        """`where` frees the parameters that it names, except those that the same command has `fixed`."""
        return notation.read_claim(text, where, self.scope(self.freed(free, where, fixed)))

    def bounds(self, where: str | None, free: Iterable[str]) -> Formula | None:
        return notation.read_bounds(where, self.scope(self._free(free)))

    def freed(self, free: Iterable[str] = (), where: str | None = None, fixed: Collection[str] = ()) -> list[str]:
        """The parameters that `free` and `where` leave symbolic, in the model's order."""
        named = self._free(free)
        groups = [{name} for name in named] + (notation.bounded_names(where, self.parameters) if where else [])
        for group in groups:
            if group and group <= set(fixed):
                raise BadInput(f"{min(group)} is both set and left free", "give it a value or a range, not both.")
        return [name for name in self.parameters if name not in fixed and any(name in group for group in groups)]

    def _free(self, free: Iterable[str]) -> list[str]:
        names = name_list(free)
        for name in names:
            if name in self.structure:
                hint = f"only parameters can be free; to repeat the work for several values, use --sweep {name}=…"
                raise BadInput(f"{name} fixes the structure of {self.name}, and cannot be free", hint)
            if name not in self.parameters:
                raise BadInput(f"{self.name} has no parameter {shorten(name)}", did_you_mean(name, self.parameters))
        return names

    def __repr__(self) -> str:
        return f"<{self.name}: {', '.join(f'{name}={shorten(value, 30)}' for name, value in self.settings.items())}>"


def _structure(family: Family, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: family.arguments[name].read(value) for name, value in settings.items() if name in family.arguments}


def _value(name: str, value: Any, equations: Equations) -> Node:
    try:
        if isinstance(value, bool):
            raise BadInput(f"{value} is not a number")
        node = notation.read_number(value, equations) if isinstance(value, str) else as_table(value).node
    except BadInput as error:
        is_array = isinstance(value, Iterable) and not isinstance(value, str)
        hint = "for many values, use evaluate or compile." if is_array else error.hint
        raise type(error)(f"{name} cannot be {shorten(repr(value), 30)}: {error.message}", hint) from None
    if node.axes:
        raise BadInput(f"{name} must be one number, and not a table")
    return node


def _instance(family: Family, equations: Equations, given: Mapping[str, Node], settings: Mapping[str, Any]) -> Instance:
    equations.require_settings(settings, family.name)
    values = {name: node for name, node in given.items() if name in equations.parameters}
    values |= {name: _value(name, value, equations) for name, value in settings.items() if name in equations.parameters}
    instance = Instance(family, equations, values, frozenset(settings))
    for name, node in instance.scope().written.items():
        if not variables(node):
            check_range(equations.parameters[name], node, blame_model=name not in values)
    return instance


def load(model: Any, /, **settings: Any) -> Instance:
    """A model at the given settings: from a shipped name, the path of a `.py` file, or a `model` function."""
    if isinstance(model, Instance):
        return model.with_settings(**settings)
    family = find(model)
    return _instance(family, family.build(_structure(family, settings)), {}, settings)
