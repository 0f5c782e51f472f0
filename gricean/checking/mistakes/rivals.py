"""What a model gives at one input, with mistakes made in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from gricean.checking.cases import Case, Floats
from gricean.checking.mistakes.anatomy import Roles, rewritten
from gricean.checking.mistakes.catalogue import Kind
from gricean_oracle import exact_doubles
from gricean_spec import GriceanError
from gricean_spec.nodes import Node, Substitution
from gricean_spec.questions import Query


@dataclass(frozen=True)
class _Equations:
    """Rewrites look for alpha, so the parameters stay free until `fill` is called."""

    query: Query
    roles: Roles
    fill: Substitution


class Rivals:
    def __init__(self, case: Case) -> None:
        self.case = case
        self._equations: dict[str, _Equations | None] = {}
        self._rewritten: dict[tuple[Node, Kind], Node] = {}
        self._cells: dict[Node, Floats | None] = {}

    def __call__(self, chosen: Sequence[Kind]) -> Floats | None:
        """The cells, over the query's axes. None if the mistakes leave the query without a meaning."""
        if (equations := self._at(chosen)) is None:
            return None
        node = self._rewrite(equations, chosen)
        if node not in self._cells:
            try:
                self._cells[node] = exact_doubles(replace(equations.query, node=equations.fill(node), free=()))
            except GriceanError:
                self._cells[node] = None
        return self._cells[node]

    def applies(self, kind: Kind) -> bool:
        """Whether the equations have a place for it. It may still leave the numbers as they are."""
        equations = self._at([kind])
        return bool(equations and (kind.settings or self._rewrite(equations, [kind]) is not equations.query.node))

    def _rewrite(self, equations: _Equations, chosen: Sequence[Kind]) -> Node:
        node = equations.query.node
        for kind in chosen:
            if (node, kind) not in self._rewritten:
                new = node
                for rule in kind.rules:
                    if (new := rewritten(new, partial(rule, equations.roles))) is node:
                        break  # Its later rules only follow from the first.
                self._rewritten[node, kind] = new
            node = self._rewritten[node, kind]
        return node

    def _at(self, chosen: Sequence[Kind]) -> _Equations | None:
        settings = {name: value for kind in chosen for name, value in kind.settings.items()}
        if (key := repr(settings)) not in self._equations:
            self._equations[key] = None
            try:
                model = self.case.model.with_settings(**settings)
                numbers = model.numbers()
                values = {name: node for name, node in model.scope().written.items() if name in numbers}
                query = model.query(self.case.query.text, free=list(values))
            except GriceanError:
                return None
            if query.axes == self.case.query.axes:
                self._equations[key] = _Equations(query, Roles.of(model), Substitution(values))
        return self._equations[key]
