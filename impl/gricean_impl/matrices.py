"""Parameter-free matrices, stored by rows without their zeros."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gricean_impl.layout import Array, distinct


@dataclass(frozen=True, eq=False)
class Matrix:
    """Row i has `values[starts[i]:starts[i + 1]]`, in the same part of `columns`. No row is empty."""

    starts: Array
    columns: Array
    values: Array
    width: int

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def all_ones(self) -> bool:
        return bool((self.values == 1).all())

    @cached_property
    def dense(self) -> Array:
        dense = np.zeros((self.height, self.width))
        dense[np.repeat(np.arange(self.height), self.lengths), self.columns] = self.values
        return dense

    @cached_property
    def padded(self) -> tuple[Array, Array]:
        """The columns and the values as [row, entry], where a short row ends in zeros."""
        places = np.arange(self.lengths.max())
        if self.lengths.min() == len(places):
            return self.columns.reshape(self.height, -1), self.values.reshape(self.height, -1)
        entries = self.starts[:-1, None] + np.minimum(places, self.lengths[:, None] - 1)
        return self.columns[entries], self.values[entries] * (places < self.lengths[:, None])

    @cached_property
    def is_plain_sum(self) -> bool:
        return self.all_ones and bool(self.lengths.min() == self.lengths.max())

    @cached_property
    def least(self) -> float:
        return float(self.values.min())

    @cached_property
    def most(self) -> float:
        return float(self.values.max())

    @cached_property
    def sparse(self) -> Any:
        from scipy.sparse import csr_array

        index = np.int32 if len(self.values) < 2**31 else np.int64
        parts = self.values, self.columns.astype(index), self.starts.astype(index)
        return csr_array(parts, shape=(self.height, self.width))

    @cached_property
    def without_empty_columns(self) -> tuple["Matrix", Array]:
        used, columns = distinct(self.columns, self.width)
        return self if len(used) == self.width else Matrix(self.starts, columns, self.values, len(used)), used

    def _entries(self, rows: Array) -> tuple[Array, Array]:
        lengths = self.lengths[rows]
        starts = np.concatenate(([0], np.cumsum(lengths)))
        return starts, np.arange(starts[-1]) + np.repeat(self.starts[rows] - starts[:-1], lengths)

    def only_rows(self, rows: Array) -> "Matrix":
        """`rows` are distinct, and in rising order."""
        if len(rows) == self.height:
            return self
        starts, entries = self._entries(rows)
        return Matrix(starts, self.columns[entries], self.values[entries], self.width)

    def merge_equal_rows(self) -> tuple["Matrix", Array]:
        """The distinct rows, and the place of each row among them. A hash proposes, and the entries decide."""
        bits = self.values.view(np.uint64)
        mixed = (bits ^ (bits >> np.uint64(31))) + self.columns.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
        mixed *= mixed | np.uint64(1)
        _, first, group = np.unique(np.add.reduceat(mixed, self.starts[:-1]), return_index=True, return_inverse=True)
        every = np.arange(self.height)
        if len(first) == self.height:
            return self, every
        twin = np.where(self.lengths[first[group]] == self.lengths, first[group], every)
        _, entries = self._entries(twin)
        same = (self.columns[entries] == self.columns) & (self.values[entries] == self.values)
        rows, places = distinct(np.where(np.logical_and.reduceat(same, self.starts[:-1]), twin, every), self.height)
        return self.only_rows(rows), places


def added_up(keys: Array, values: Array, bound: int) -> tuple[Array, Array]:
    """The distinct keys, and the total of the values for each."""
    found, places = distinct(keys, bound)
    return found, np.bincount(places, values, len(found))


def assemble(keys: Array, values: Array, height: int, width: int) -> tuple[Matrix, Array]:
    """The matrix with these entries at `row · width + column`, and the place in it of each row that has any."""
    found, totals = added_up(keys, values, height * width)
    rows = found // width
    columns = found - rows * width
    starts = np.concatenate(([0], np.flatnonzero(rows[1:] != rows[:-1]) + 1, [len(rows)]))
    matrix, merged = Matrix(starts, columns, totals, width).merge_equal_rows()
    codes = np.zeros(height, dtype=np.intp)
    codes[rows[starts[:-1]]] = merged
    return matrix, codes
