"""What the names in a query stand for: the model's tables, at the settings in force."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from gricean_spec import graph
from gricean_spec.bounds import bounds
from gricean_spec.constants import approximate
from gricean_spec.errors import BadInput, shorten
from gricean_spec.loading import Equations, Family
from gricean_spec.nodes import Node, Substitution, Variable, variables
from gricean_spec.notation.writing import write


def check_range(parameter: Variable, value: Node, blame_model: bool = False) -> None:
    number = approximate(value)
    if number is None or number not in parameter.within:
        what = f"outside its range {parameter.within}" if number is not None else "not a finite number of usable size"
        raise BadInput(
            f"{parameter.name} = {shorten(write(value))} is {what}",
            f"give {parameter.name} a value in {parameter.within}.",
            parameter.source if blame_model else None,
        )


def _in_range(parameter: Variable, value: Node, fix: Substitution) -> Node:
    """`value`, made an error wherever it leaves the range of the parameter that it stands in for."""
    fixed = fix(value)
    if not variables(fixed):
        check_range(parameter, fixed)
        return value
    reach, within = bounds(fixed)[fixed], parameter.within
    for end, closed, other, side in (
        (within.low, within.low_closed, replace(within, high=None, high_closed=False), 1),
        (within.high, within.high_closed, replace(within, low=None, low_closed=False), -1),
    ):
        if end is not None and not reach.inside(other):
            margin = graph.cellwise(
                "multiply", graph.scalar(side), graph.cellwise("subtract", value, graph.scalar(end))
            )
            logarithm = replace(graph.cellwise("log", margin), source=parameter.source)
            guard = graph.cellwise("exp", logarithm) if closed else logarithm
            value = graph.cellwise("add", value, graph.defined_only(guard))
    return value


def _require_same_default(here: Variable, there: Variable) -> None:
    """Either value could be meant, and a compiled function cannot tell whether it will be passed one."""
    if there is not here and (default := write(there.default or there)) != write(here.default or here):
        name = here.name
        hint = f"add {name}={shorten(default)} to the brackets for that default, or {name}={name} to keep its value."
        raise BadInput(f"the settings in brackets change the default of {name}", hint)


@dataclass(frozen=True, eq=False)
class Scope:
    """Terms are lowered with every untied parameter symbolic, so that `diff` sees it; `fix` then puts values in."""

    family: Family
    equations: Equations
    written: Mapping[str, Node]  # the value of each parameter that is not free, as given
    values: Mapping[str, Node]  # each parameter, in terms of the untied ones
    bind: Substitution  # from the model's own graphs to those terms
    fix: Substitution
    free: tuple[Variable, ...]
    given: Collection[str]  # the parameters that were set
    overridden: dict[str, "Scope"] = field(default_factory=dict)  # by text, so that equal terms share a graph

    @classmethod
    def open(cls, family: Family, equations: Equations, given: Mapping[str, Node], free: Collection[str]) -> "Scope":
        parameters = equations.parameters
        written = {name: given.get(name, p.default or p) for name, p in parameters.items() if name not in free}
        depends = {name: list(variables(node)) for name, node in written.items()}
        fix = Substitution({name: node for name, node in written.items() if not depends[name]})
        values: dict[str, Node] = dict(parameters)
        try:
            for name in TopologicalSorter(depends).static_order():
                if depends.get(name):
                    values[name] = _in_range(parameters[name], Substitution(values)(written[name]), fix)
        except CycleError as error:
            names = " and ".join(sorted(set(error.args[1])))
            raise BadInput(f"the value of {names} depends on itself", "tie it to another parameter.") from None
        chosen = tuple(parameter for name, parameter in parameters.items() if name in free)
        return cls(family, equations, written, values, Substitution(values), fix, chosen, given)

    def override(self, structure: Mapping[str, Any], parameters: Mapping[str, Node]) -> "Scope":
        """The scope of one term with other settings."""
        read = {name: self.family.arguments[name].read(value) for name, value in structure.items()}
        equations = self.family.build({**self.equations.structure, **read}) if read else self.equations
        equations.require_settings(parameters, self.family.name)
        for name in equations.parameters:
            if name in self.values and name not in parameters and name not in self.given:
                _require_same_default(self.equations.parameters[name], equations.parameters[name])
        # A tied parameter follows the one that it is tied to, here as everywhere.
        ties = {name: node for name, node in self.written.items() if variables(node)}
        ties |= {name: p.default or p for name, p in equations.parameters.items() if name not in self.values}
        values = {**self.values, **parameters}
        depends = {name: variables(ties[name]) if name in ties else () for name in {**values, **ties}}
        for name in TopologicalSorter(depends).static_order():
            if name in ties and name not in parameters:
                values[name] = Substitution(values)(ties[name])
            unchanged = values[name] is self.values.get(name) and equations is self.equations
            if name in equations.parameters and not unchanged:
                values[name] = _in_range(equations.parameters[name], values[name], self.fix)
        values = {name: values[name] for name in equations.parameters}
        return replace(self, equations=equations, values=values, bind=Substitution(values), overridden={})
