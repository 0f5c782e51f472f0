"""Signs, infinities, undefined cells and errors, on graphs that no one would write."""

import os
from dataclasses import replace

import numpy as np
import pytest

from float_paths import every_path, oracle_at
from gricean_impl import Compiled
from gricean_impl.careful import DIGITS, Careful
from gricean_impl.planning import factors, masks
from gricean_spec.errors import InvalidCell, Undecided
from gricean_spec.graph import scalar
from wild_graphs import cellwise, wild_query

GRAPHS = 5000 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 400


def outcome(function, *arguments, **named):
    try:
        return function(*arguments, **named)
    except InvalidCell:
        return None


@pytest.mark.parametrize("part", range(4))
def test_a_wild_graph_gets_the_value_that_the_oracle_gives_it(part, monkeypatch):
    if part % 2:  # plan them as large tables are planned
        monkeypatch.setattr(masks, "SLAB", 5)
        monkeypatch.setattr(masks, "SMALL", 2)
        monkeypatch.setattr(factors, "SMALL", 2)
    compared = 0
    for seed in range(part, GRAPHS, 4):
        query, points = wild_query(seed)
        function = Compiled(query, {})
        for point in points[:2]:
            try:
                expected = outcome(oracle_at, query, point)
            except Undecided:
                continue
            # Either evaluator may, but need not, refuse a bad cell that does not reach the result.
            if expected is None or (paths := outcome(list, every_path(function, point, point))) is None:
                continue
            for path, actual in paths:
                np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-11, err_msg=f"{seed} {path} {point}")
            compared += 1
    assert compared > GRAPHS / 4


def test_one_minus_a_wild_graph_is_right_as_rewritten_and_in_decimals():
    compared = 0
    for seed in range(GRAPHS // 3):
        query, (point, *_) = wild_query(seed)
        query = replace(query, node=cellwise("subtract", scalar(1), query.node))
        function = Compiled(query, {})
        columns = {name: np.array([value]) for name, value in point.items()}
        try:
            expected, rewritten = oracle_at(query, point), function(**point)
            decimals = Careful(query.node, function.axes)._in_decimals(columns, 1, DIGITS)
        except (Undecided, InvalidCell):
            continue
        for actual in (rewritten, decimals.reshape(rewritten.shape)):
            np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-11, err_msg=f"{seed} {point}")
        compared += 1
    assert compared > GRAPHS / 10
