"""Queries and claims once they are lowered to nodes: what the evaluators and the prover are asked.

Parameters with a fixed value have been substituted, so each `Variable` left in a graph is free.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

from gricean_spec.nodes import Axes, Label, Node, Variable

Relation: TypeAlias = Literal["<", "<=", "==", "!=", ">=", ">"]


@dataclass(frozen=True)
class Comparison:
    """Two tables compared cell by cell. `left_text` and `right_text` are queries that give the two sides."""

    left: Node
    relation: Relation
    right: Node
    left_text: str
    right_text: str


@dataclass(frozen=True)
class Connective:
    """`not` has one part, `implies` and `iff` two, and the others two or more."""

    kind: Literal["and", "or", "not", "implies", "iff"]
    parts: tuple["Formula", ...]


Formula: TypeAlias = Comparison | Connective


def comparisons(formula: Formula) -> Iterator[Comparison]:
    if isinstance(formula, Comparison):
        yield formula
    else:
        for part in formula.parts:
            yield from comparisons(part)


def conjuncts(formula: Formula) -> Iterator[Formula]:
    """The parts that must all hold: those of a top-level `and`, or else the formula itself."""
    if isinstance(formula, Comparison) or formula.kind != "and":
        yield formula
    else:
        for part in formula.parts:
            yield from conjuncts(part)


@dataclass(frozen=True)
class Query:
    text: str
    node: Node
    axes: Axes  # the node's axes, in the order of the result: conditions, then outcomes
    outcomes: Axes  # the last of `axes`
    is_probability: bool  # cells of a distribution, and not a mean, a utility or other arithmetic
    free: tuple[Variable, ...]  # in the model's order, whether or not the graph uses them
    fixed: tuple[tuple[str, Label], ...] = ()  # the labels that the query selected, by axis name
    table: str | None = None  # the model's table, if the result is whole rows of it or of a marginal


@dataclass(frozen=True)
class Claim:
    """`formula` is claimed in every cell of `axes`, wherever the `free` parameters are in range and `where` holds.

    Chains and `argmax` have become conjunctions. Cells that are undefined throughout the range are left out.
    """

    text: str
    formula: Formula
    axes: Axes
    free: tuple[Variable, ...]
    where: Formula | None  # compares expressions of the free parameters, without axes
    where_text: str | None
