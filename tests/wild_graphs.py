"""Random graphs of nodes with no regard for sense: any operation on any tables, with infinities and errors."""

import random
from fractions import Fraction

import numpy as np

from gricean_spec.intervals import Interval
from gricean_spec.nodes import Cellwise, Constant, Dimension, Normalize, Rename, Select, Sum, Variable, union
from gricean_spec.questions import Query

ZERO, ONE = Fraction(0), Fraction(1)
PARAMETERS = {
    "alpha": (Interval(ZERO), [0.375, 1.0, 2.0, 2.75]),
    "gain": (Interval(ZERO, None, True), [0.0, 0.625, 1.0, 3.0]),
    "p": (Interval(ZERO, ONE), [0.125, 0.5, 0.8125]),
    "mix": (Interval(ZERO, ONE, True, True), [0.0, 0.3125, 0.75, 1.0]),
    "cost": (Interval(), [-1.5, 0.0, 0.4375, 1.0]),
}
VARIABLES = {name: Variable((), (), name, within) for name, (within, _) in PARAMETERS.items()}
CELLS = [[0, 1], [0, 1, 1, 1], [1, 2, 3, Fraction(1, 4)], [0, 1, 2, Fraction(3, 10), 5], [-1, 0, 1, 2]]


def cellwise(operation, *operands):
    return Cellwise(union(*(operand.axes for operand in operands)), operands, operation)


def wild_query(seed, longest=3):
    """A query, and a few points at which to ask it."""
    rng = random.Random(seed)
    axes = [Dimension(name, tuple(range(rng.randint(1 if rng.random() < 0.1 else 2, longest)))) for name in "abcd"]
    made = []

    def constant():
        own, numbers = union(rng.sample(axes, rng.choice([0, 1, 1, 2, 2, 2, 3]))), rng.choice(CELLS)
        codes = np.random.default_rng(rng.getrandbits(32)).integers(len(numbers), size=[len(axis) for axis in own])
        return Constant(own, (), np.array(numbers, dtype=object), np.asarray(codes))

    def operand():
        if made and rng.random() < 0.6:
            return rng.choice(made[-3:])
        return constant() if rng.random() < 0.6 else rng.choice(list(VARIABLES.values()))

    def normalized(table):
        over = union(rng.sample(table.axes, rng.randint(1, min(2, len(table.axes)))))
        return Normalize(table.axes, (table,), over, rng.choice(["undefined", "undefined", "zero", "uniform"]))

    def step():
        table = made[-1] if made and rng.random() < 0.7 else operand()
        kinds = ["multiply"] * 4 + ["add", "add", "subtract", "divide", "power", "negate", "exp", "log", "complement"]
        kind = rng.choice(kinds + ["normalize"] * 4 + ["softmax"] * 3 + ["sum"] * 3 + ["select", "rename", "expect"])
        if kind in ("negate", "exp", "log"):
            return cellwise(kind, table)
        if kind == "complement":
            return cellwise("subtract", Constant((), (), np.array([1], dtype=object), np.zeros((), dtype=int)), table)
        if kind in kinds:
            return cellwise(kind, *rng.sample([table, operand()], 2))
        if not table.axes:
            return cellwise("multiply", table, constant())
        axis = rng.choice(table.axes)
        rest = tuple(other for other in table.axes if other != axis)
        if kind == "softmax":
            utility = cellwise("subtract", cellwise("log", table), cellwise("multiply", VARIABLES["cost"], constant()))
            return normalized(cellwise("exp", cellwise("multiply", VARIABLES[rng.choice(["alpha", "gain"])], utility)))
        if kind == "expect":
            table = cellwise("multiply", operand(), cellwise("log", table))
        if kind in ("sum", "expect"):
            over = union([axis, rng.choice(table.axes)])
            return Sum(tuple(other for other in table.axes if other not in over), (table,), over)
        if kind == "select":
            return Select(rest, (table,), axis, rng.randrange(len(axis)))
        twins = [other for other in axes if other not in table.axes and len(other) == len(axis)]
        if kind == "rename" and twins:
            return Rename(union(rest, twins[:1]), (table,), axis, twins[0])
        return normalized(table)

    for _ in range(rng.randint(1, 10)):
        made.append(step())
    order = tuple(rng.sample(made[-1].axes, len(made[-1].axes)))
    points = [{name: rng.choice(values) for name, (_, values) in PARAMETERS.items()} for _ in range(4)]
    return Query(f"wild {seed}", made[-1], order, (), False, tuple(VARIABLES.values())), points
