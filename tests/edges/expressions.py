"""Cells of the parameters x, y and z, from text, over a box."""

from fractions import Fraction

from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.checker.facts import Facts
from gricean_oracle.rules import Rules
from gricean_spec import Model, Parameter, graph, load
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Variable, walk

MODEL = load(Model({"T": sum(Parameter(name, 1) for name in "xyz")}))


def box_of(text):
    """From "x 0 1, y - 2": open ranges, with - for an infinite end."""
    rows = [row.split() for row in text.split(",")]
    return {name: Interval(*(None if end == "-" else Fraction(end) for end in ends)) for name, *ends in rows}


def cell_of(cells, text):
    """Built as written, with no check that it is defined."""
    made = {}
    for node in walk(root := MODEL.query(text, list("xyz")).node):
        if isinstance(node, Variable):
            made[node] = cells.variable(node.name)
        elif not node.operands:
            made[node] = cells.number(graph.rational_of(node))
        elif node.operation == "power":
            made[node] = cells.power(made[node.operands[0]], int(graph.rational_of(node.operands[1])))
        else:
            made[node] = getattr(cells, node.operation)(*(made[operand] for operand in node.operands))
    return made[root]


def facts_on(box):
    """A checker whose graph knows no ranges, so that each sign comes from the checker itself."""
    return Facts(Rules(), box_of(box), Effort(1e9))
