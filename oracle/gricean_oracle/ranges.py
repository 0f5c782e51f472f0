"""The box over which a formula must hold: the declared ranges, narrowed by the plain bounds of a `where`."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from gricean_oracle.balls import Balls
from gricean_oracle.cells import ONE, Cell, terms_of, to_fraction
from gricean_oracle.rules import Rules
from gricean_oracle.tables import Tables
from gricean_spec.errors import BadInput
from gricean_spec.intervals import Interval
from gricean_spec.nodes import variables
from gricean_spec.questions import Comparison, Formula, conjuncts


def rational_beyond(cell: Cell, upward: bool) -> Fraction | None:
    """A rational just past a constant, unless that is enormous or minute."""
    size = abs(ball := Balls()(cell))
    if not 1e-300 < size < 1e300:
        return None
    return Fraction(math.nextafter(float(ball.upper() if upward else ball.lower()), math.inf if upward else -math.inf))


def narrowed(ranges: Mapping[str, Interval], where: Formula) -> dict[str, Interval]:
    """A box that holds every point of `where`. Only linear bounds on a single parameter narrow it."""
    box = dict(ranges)
    for bound in conjuncts(where):
        if not (isinstance(bound, Comparison) and (found := _end_set_by(bound, ranges))):
            continue
        name, end, is_high = found
        within = box[name]
        if is_high and (within.high is None or end < within.high):
            within = replace(within, high=end, high_closed=False)
        elif not is_high and (within.low is None or end > within.low):
            within = replace(within, low=end, low_closed=False)
        if within.low is not None and within.high is not None and within.low >= within.high:
            raise BadInput(f"the bounds leave no range for {name}", f"it is declared within {ranges[name]}.")
        box[name] = within
    return box


def _end_set_by(bound: Comparison, ranges: Mapping[str, Interval]) -> tuple[str, Fraction, bool] | None:
    """For an inequality that is linear in one parameter: its name, the end rounded outward, and whether it is high."""
    names = list(variables(bound.left, bound.right))
    if bound.relation in ("==", "!=") or len(names) != 1 or names[0] not in ranges:
        return None
    rules = Rules(ranges)
    left, right = map(Tables(rules).cell, (bound.left, bound.right))
    excess = rules.subtract(left, right) if bound.relation[0] == ">" else rules.subtract(right, left)
    moving = [(slope, term) for slope, term in terms_of(excess) if not term.constant]
    if rules.conditions or len(moving) != 1 or moving[0][1].kind != "variable":
        return None
    slope, parameter = moving[0]
    root = rules.graph.combine([(ONE.value, parameter), (-1 / slope, excess)])
    if not root.constant:
        return None
    is_high = slope < 0
    end = to_fraction(root.value) if root.kind == "number" else rational_beyond(root, upward=is_high)
    return None if end is None else (names[0], end, is_high)
