"""Lowers claims: comparisons, `argmax`, and the words that join them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, cast

from gricean_spec import graph
from gricean_spec.errors import BadInput, shorten
from gricean_spec.labels import label_text
from gricean_spec.nodes import Node, union
from gricean_spec.notation.expressions import Reader, arguments
from gricean_spec.notation.scope import Scope
from gricean_spec.notation.syntax import Syntax, parse
from gricean_spec.notation.terms import Term, combined
from gricean_spec.questions import Claim, Comparison, Connective, Formula, Relation, comparisons


def _all(parts: list[Formula]) -> Formula:
    return parts[0] if len(parts) == 1 else Connective("and", tuple(parts))


@dataclass
class _Formulas:
    reader: Reader
    scope: Scope
    terms: list[Term] = field(default_factory=list)

    def read(self, syntax: Syntax) -> Formula:
        if syntax.kind == "group":
            return self.read(syntax.parts[0])
        if syntax.kind in ("and", "or", "not", "implies", "iff"):
            return Connective(cast(Any, syntax.kind), tuple([self.read(part) for part in syntax.parts]))
        if syntax.kind != "chain":
            raise BadInput(f"{shorten(syntax.text)} is not a claim", "compare it with something, as in x > 1/2.")
        sides, relations = syntax.parts[::2], [cast(Relation, part.text) for part in syntax.parts[1::2]]
        if "=" in cast(list[str], relations):
            raise BadInput(f"{shorten(syntax.text)} compares with =", "write == to claim that two numbers are equal.")
        if len(sides) == 2 and relations[0] in ("==", "!="):
            for call, label in (sides, sides[::-1]):
                if call.kind == "term" and call.parts[0].text == "argmax" and len(arguments(call)) == 1:
                    wins = self._argmax(arguments(call)[0], label)
                    return wins if relations[0] == "==" else Connective("not", (wins,))
        terms = [self.reader.term(side) for side in sides]
        self.terms += terms
        return _all(
            [
                self._compare(terms[i].node, relation, terms[i + 1].node, sides[i].text, sides[i + 1].text)
                for i, relation in enumerate(relations)
            ]
        )

    def _compare(self, left: Node, relation: Relation, right: Node, left_text: str, right_text: str) -> Comparison:
        return Comparison(self.scope.fix(left), relation, self.scope.fix(right), left_text, right_text)

    def _argmax(self, query: Syntax, label: Syntax) -> Formula:
        """The label's cell is strictly greater than each other cell of its row."""
        term = self.reader.term(query)
        self.terms.append(term)
        if len(axes := term.outcomes or term.conditions) != 1:
            raise BadInput(
                f"argmax needs one axis to choose from, and {shorten(query.text)} has {len(axes)}",
                "name one outcome left of the bar: argmax(L1(state | utterance=some)) == 2.",
            )
        axis = axes[0]
        winner = self.reader.position(axis, label)
        cells = [graph.select(term.node, axis, position) for position in range(len(axis))]
        texts = [_selected(query, axis.name, label_text(other)) for other in axis.labels]
        rivals = [i for i in range(len(axis)) if i != winner]
        relation: Relation = ">" if rivals else "=="
        return _all([self._compare(cells[winner], relation, cells[i], texts[winner], texts[i]) for i in rivals or [0]])


def _selected(query: Syntax, axis: str, label: str) -> str:
    """The text of a query, with one label chosen on an axis in each of its tables."""
    if query.kind != "term" or not any(part.text == axis for side in query.parts[1:] for part in side.parts):
        return f"({query.text}) at {axis}={label}"
    sides = {part.kind: part for part in query.parts[1:]}
    left = ", ".join(f"{axis}={label}" if part.text == axis else part.text for part in sides["left"].parts)
    overrides = sides["overrides"].text if "overrides" in sides else ""
    return f"{query.parts[0].text}{overrides}({left}{' | ' + sides['right'].text if 'right' in sides else ''})"


def bounded_names(where: str, parameters: Collection[str]) -> list[set[str]]:
    """The parameters that each comparison of a range names."""

    def names(syntax: Syntax) -> set[str]:
        own = {syntax.text} if syntax.kind == "WORD" and syntax.text in parameters else set()
        inner = syntax.parts[1:] if syntax.kind == "term" else syntax.parts  # a function's name is no parameter
        return own.union(*map(names, inner))

    def groups(syntax: Syntax) -> list[set[str]]:
        return [names(syntax)] if syntax.kind == "chain" else [group for part in syntax.parts for group in groups(part)]

    if not isinstance(where, str):
        raise BadInput(f"where={shorten(repr(where))} is not text in the notation", 'write where="0 < alpha < 10".')
    return groups(parse(where))


def read_bounds(where: str | None, scope: Scope) -> Formula | None:
    """A range, which compares settings and names no table."""
    return _Formulas(Reader(Reader.of(scope).settings), scope).read(parse(where)) if where else None


def read_claim(text: str, where: str | None, scope: Scope) -> Claim:
    formulas = _Formulas(Reader.of(scope), scope)
    formula = formulas.read(parse(text))
    axes = union(*(side.axes for part in comparisons(formula) for side in (part.left, part.right)))
    order = combined(Node(axes, ()), formulas.terms)
    bounds = read_bounds(where, scope)
    return Claim(text, formula, (*order.conditions, *order.outcomes), scope.free, bounds, where or None)
