"""One query's answer by each of the ways in which the float implementation can come to it."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from gricean_impl import Compiled
from gricean_impl.careful import Careful
from gricean_impl.running.rescue import rescue
from gricean_impl.running.sweep import UNROLLED_POINTS
from gricean_oracle import exact_doubles
from gricean_spec.nodes import Constant, Substitution


def oracle_at(query, point):
    """The correctly rounded cells at the exact values of the doubles."""
    values = {name: Constant((), (), np.array([Fraction(x)]), np.zeros((), dtype=int)) for name, x in point.items()}
    return exact_doubles(replace(query, node=Substitution(values)(query.node), free=()))


def every_path(function: Compiled, point, neighbour):
    """Pairs of a path's name and its cells. In a batch the point alternates with `neighbour`, which may be tamer."""
    shape, engine = tuple(map(len, function.query.axes)), function._engine
    yield "one point", function(**point)
    yield "one point on arrays", engine.point(point).reshape(shape)
    columns = {name: np.array([x]) for name, x in point.items()}
    yield "node by node", Careful(function.query.node, function.axes)(columns, 1).reshape(shape)
    if engine.program and engine.program.result:
        values, failed = rescue(engine.program, columns, 1)
        if not failed[0]:
            cells = engine.program.fixed.copy()
            cells[engine.program.cells] = values[0, engine.program.slots]
            yield "wide exponents", cells.reshape(shape)
    for count in (20, UNROLLED_POINTS):
        batch = {name: np.full(count, neighbour[name]) for name in point}
        for name, column in batch.items():
            column[[3, -1]] = point[name]
        cells = function(**batch)
        yield from ((f"place {place} of {count}", cells[place]) for place in (3, -1))
    name = next(iter(point))
    yield f"only {name} swept", function(**{**point, name: [neighbour[name], point[name]] * 5})[-1]
