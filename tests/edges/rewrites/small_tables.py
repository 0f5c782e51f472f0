"""Small tables of every kind, and an expression of them as the oracle has it and as its plan alone gives it."""

import math
from dataclasses import replace
from fractions import Fraction as F
from functools import cache

import numpy as np

import gricean_spec
from gricean_impl.planning import factors, masks
from gricean_impl.planning.planner import plan
from gricean_impl.running.rescue import rescue
from gricean_oracle import exact_doubles
from gricean_spec import Axis, Model, Parameter, load, table
from gricean_spec.nodes import Substitution

RANGES = {"a": "(0, inf)", "b": "(0, inf)", "p": "(0, 1)", "g": "[0, inf)", "c": "(-inf, inf)", "n": "(-inf, 0)"}
RANGES["q"] = "[0, 1]"
POINT = {"a": 1.375, "b": 2.5, "p": 0.3125, "g": 0.75, "c": 0.4375, "n": -1.25, "q": 0.625}
i, j, k, m = Axis("i", range(3)), Axis("j", range(4)), Axis("k", range(2)), Axis("m", range(3))
u, v, one = Axis("u", range(6)), Axis("v", range(6)), Axis("one", [0])
w = Axis("w", range(9))
NAMES = {
    **vars(gricean_spec),
    **{name: Parameter(name, POINT[name], within) for name, within in RANGES.items()},
    **{axis.name: axis for axis in (i, j, k, m, u, v, w, one)},
    "F": F,
    "inf": math.inf,
    "np": np,
    "prod": math.prod,
    "W": table([[1, 2, 3, 5], [7, 0.5, 4, 9], [6, 8, 0.25, 3]], i, j),  # positive
    "G": table([[1, 0, 3, 0], [0, 0, 0, 0], [2, 5, 0.5, 0]], i, j),  # with gaps
    "S": table([[1, -2, 0, 3], [-1, -4, 2, 0], [0, 5, -0.5, 1]], i, j),  # signed
    "M": table([[1, 0, 1, 0], [0, 1, 0, 0], [1, 1, 1, 0]], i, j),  # a mask
    "K": table([[1, 0], [2, 3], [0, 0], [0.5, 4]], j, k),
    "X": table(np.arange(2, 38).reshape(6, 6) / 8, u, v),  # with no two cells alike
    "I": table([2, 3, 7], i),
    "J": table([3, 0.5, 2, 5], j),
    # Each kind of cell: 0, a positive and a negative number, both infinities, and undefined.
    "U": table([0, 2, -3, 1, -1, 0], u) / table([1, 1, 1, 0, 0, 0], u),
    "V": table([0, 5, -2, 1, -1, 0], v) / table([1, 1, 1, 0, 0, 0], v),
    "P": table([0, 2, 0.5, 1, 1, 0], u) / table([1, 1, 1, 1, 0, 0], u),  # the same, but not negative
}


@cache
def question(text):
    source, _, query = text.partition(" ? ")
    return load(Model({"T": eval(source, NAMES), "all": sum(NAMES[name] for name in RANGES)})).query(
        query or "T", RANGES
    )


@cache
def exact(text, **point):
    return exact_of(question(text), **point)


def exact_of(query, **point):
    values = {name: table(F(value)).node for name, value in (POINT | point).items()}
    return exact_doubles(replace(query, node=Substitution(values)(query.node))).ravel()


def program_of(text):
    query = question(text)
    return plan(query.node, tuple(axis.name for axis in query.axes), query.is_probability)


def planned(text, **point):
    """None if a requirement of the plan fails at the point."""
    program = program_of(text)
    cells = program.fixed.copy()
    if program.steps:
        values, failed = rescue(program, {name: np.array([x]) for name, x in (POINT | point).items()}, 1)
        if failed[0]:
            return None
        if program.result:
            cells[program.cells] = values[0].take(program.slots)
    return cells


def assert_exact(text):
    np.testing.assert_allclose(planned(text), exact(text), rtol=1e-11, atol=0)


def take_as_large(monkeypatch, small, slab=3):
    """Large tables take other routes. These are the same routes, on tables small enough to check."""
    monkeypatch.setattr(masks, "SLAB", slab)
    for module in (masks, factors):
        monkeypatch.setattr(module, "SMALL", small)


def lines(text):
    return text.strip().splitlines()
