"""Picks that follow a pattern need no copying: they are a strided view."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gricean_impl.layout import Array


@dataclass(frozen=True)
class Strides:
    """Pick number `i · inner + j` is `first + i · across + j · along`."""

    first: int
    across: int
    along: int


def strides_of(picks: Array, inner: int) -> Strides | None:
    grid = picks.reshape(-1, inner)
    first = int(grid[0, 0])
    across, along = int(grid[1 % len(grid), 0]) - first, int(grid[0, 1 % inner]) - first
    if grid[-1, -1] != first + (len(grid) - 1) * across + (inner - 1) * along:
        return None
    expected = first + np.arange(len(grid))[:, None] * across + np.arange(inner) * along
    return Strides(first, across, along) if (grid == expected).all() else None


def best_grid(every: Sequence[Array]) -> tuple[int, list[Strides | None]]:
    """The length of row at which most of an operation's picks are strided, and their strides."""
    count = len(every[0])
    best = count, [strides_of(picks, count) for picks in every]
    for picks, found in zip(every, best[1], strict=True):
        if found is None:
            gaps = np.diff(picks)
            inner = int((gaps != gaps[0]).argmax()) + 1
            if count % inner == 0:
                strides = [strides_of(other, inner) for other in every]
                if strides.count(None) < best[1].count(None):
                    best = inner, strides
    return best
