"""One pass over the equations as they read, in one arithmetic, noting how many bits its subtractions lose."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Generic, TypeVar

import numpy as np

from gricean_impl.decimals import Decimals
from gricean_impl.graphs import operation_of
from gricean_impl.layout import Array, Names, Points, names, renamed, spread
from gricean_impl.wide import Wide
from gricean_spec.nodes import (
    Cellwise,
    Constant,
    Node,
    Normalize,
    Problem,
    Rename,
    Select,
    Sum,
    Variable,
    invalid_cell,
    variables,
)

Table = TypeVar("Table", Wide, Decimals)  # with the points as its last axis


@dataclass
class Pass(Generic[Table]):
    arithmetic: type[Table]
    noise_bits: float  # a difference this far below its operands has no correct digit, and is taken as 0
    spare_bits: float  # a point that loses more is in doubt: another pass will take it, and find its errors
    fragile: set[Node]
    rounded: set[Node]
    always_zero: Mapping[Node, Array]  # the cells of fragile tables that cancel at any point
    tables: dict[Node, Table] = field(default_factory=dict)
    lost: dict[Node, Array] = field(default_factory=dict)  # bits, at each point, on the worst way to each table
    vanished: dict[Node, Array] = field(default_factory=dict)  # the cells of fragile tables that were taken as 0
    parts: dict[Node, list[Table]] = field(default_factory=dict)  # of tables that hold a vast logarithm: it, the rest
    points: Points = field(default_factory=dict)

    def run(self, nodes: Iterable[Node], uses: Counter[Node]) -> None:
        """A table is let go after its last use."""
        uses = uses.copy()
        with np.errstate(all="ignore"):
            for node in nodes:
                for part in self.lost.keys() & node.operands if self.lost else ():
                    self.lost[node] = np.maximum(self.lost[part], self.lost.get(node, 0.0))
                operands = [self.tables[part] for part in node.operands]
                self.tables[node] = self._table(node, operands)
                if node not in self.fragile and (parts := self._parts(node, operands)):
                    self.parts[node] = parts
                for part in node.operands:
                    uses[part] -= 1
                    if not uses[part]:
                        del self.tables[part]
                        self.parts.pop(part, None)

    def in_doubt(self, node: Node) -> Array:
        return self.lost.get(node, np.zeros(1)) > self.spare_bits

    def _filled(self, value: float) -> Table:
        return self.arithmetic.of(np.array([float(value)]))

    def _table(self, node: Node, operands: list[Table]) -> Table:
        if isinstance(node, Constant):
            return self.arithmetic.of_rationals(node.numbers).map(lambda part: part[node.codes[..., None]])
        if isinstance(node, Variable):
            return self.arithmetic.of(self.points[node.name])
        first, have, want = operands[0], names(node.operands[0].axes), names(node.axes)
        if isinstance(node, Select):
            return first.map(lambda part: part.take(node.position, have.index(node.axis.name)))
        if isinstance(node, Rename):
            return first.map(lambda part: spread(part, renamed(node), want))
        if isinstance(node, Cellwise):
            lined_up = [_lined_up(table, part, want) for table, part in zip(operands, node.operands, strict=True)]
            return self._cellwise(node, lined_up[0], lined_up[-1])
        assert isinstance(node, Sum | Normalize)
        over = tuple(have.index(name) for name in names(node.over))
        if isinstance(node, Normalize):
            return self._normalize(node, first, over)
        total = first.sum(over)
        if node in self.fragile:
            total = self._watched(node, total, abs(first).sum(over))
        elif (first.mantissa < 0).any() and (first.mantissa > 0).any():
            total = self._without_noise(total, abs(first).sum(over))
        return total.map(lambda part: part.squeeze(over))

    def _parts(self, node: Node, operands: list[Table]) -> list[Table]:
        """A logarithm of −1e18 would swallow a cost. It stays apart through linear steps, until an `exp`."""
        operation, found = operation_of(node), [self.parts.get(operand) for operand in node.operands]
        if operation == "log" and isinstance(first := operands[0], Wide) and first.far is not None:
            return list(first.log_in_parts())
        if not any(found):
            return []
        if operation in ("add", "subtract", "negate") or isinstance(node, Sum | Select | Rename):
            pairs = [pair or [self._filled(0) * whole, whole] for pair, whole in zip(found, operands, strict=True)]
        elif (operation == "multiply" and not all(found)) or (operation == "divide" and not found[1]):
            pairs = [pair or [whole, whole] for pair, whole in zip(found, operands, strict=True)]
        else:
            return []
        return [self._table(node, list(side)) for side in zip(*pairs, strict=True)]

    def _cellwise(self, node: Cellwise, left: Table, right: Table) -> Table:
        match node.operation:
            case "add":
                return self._add(node, left, right)
            case "subtract":
                return self._add(node, left, -right)
            case "multiply":
                return left * right
            case "divide":
                return left / right
            case "power":
                return self._power(node, left, right)
            case "negate":
                return -left
            case "exp":
                parts = self.parts.get(node.operands[0])
                return left.exp_in_parts(*parts) if parts and isinstance(left, Wide) else left.exp()
            case "log":
                self._refuse(node, "log of a negative", left.mantissa < 0)
                return self._watched(node, left.log(), self._filled(1)) if node in self.fragile else left.log()

    def _add(self, node: Node, left: Table, right: Table) -> Table:
        total = left + right
        if node in self.fragile:
            return self._watched(node, total, abs(left) + abs(right))
        return self._without_noise(total, left) if node in self.rounded else total

    def _without_noise(self, total: Table, bulk: Table) -> Table:
        """1 minus probabilities that sum to 1 is 0, and not a tiny number whose sign an infinity would take."""
        if total.far is not None:
            return total
        noise = (total.exponent < bulk.exponent - self.noise_bits) & np.isfinite(total.mantissa)
        return self._filled(0).where(noise & (bulk.mantissa != 0), total) if noise.any() else total

    def _watched(self, node: Node, total: Table, bulk: Table) -> Table:
        """`total`, whose rounding error is that of a number of size `bulk`."""
        share = total / bulk
        lost = np.where(share.mantissa == 0, np.inf, -share.exponent)
        lost = np.where(np.isfinite(share.mantissa), lost, 0.0)
        vanished = self.vanished[node] = lost > self.noise_bits
        if node in self.always_zero:
            lost = np.where(vanished & self.always_zero[node], 0.0, lost)
        self.lost[node] = self.lost.get(node, 0.0) + lost.reshape(node.size, -1).max(0, initial=0.0)
        return self._filled(0).where(vanished, total) if vanished.any() else total

    def _power(self, node: Node, base: Table, power: Table) -> Table:
        if not (negative := base.mantissa < 0).any():
            return base**power
        exponent = power.doubles()
        whole = np.isfinite(power.mantissa) & (exponent == np.rint(exponent))
        whole &= (exponent != 0) | (power.mantissa == 0)
        self._refuse(node, "power of a negative", negative & ~whole & ~np.isnan(exponent))
        size = abs(base) ** power
        return (-size).where(negative & (exponent % 2 == 1), size)

    def _normalize(self, node: Normalize, weights: Table, over: tuple[int, ...]) -> Table:
        self._refuse(node, "negative weight", weights.mantissa < 0)
        self._refuse(node, "infinite weight", np.isinf(weights.mantissa))
        total = weights.sum(over)
        if node.empty == "undefined":
            return weights / total
        filler = self._filled(node.empty == "uniform") / self._filled(prod(map(len, node.over)))
        return filler.where(total.mantissa == 0, weights / total)

    def _refuse(self, node: Node, problem: Problem, bad: Array) -> None:
        if not (bad.any() and (bad := bad & ~self.in_doubt(node)).any()):
            return
        *cell, point = np.unravel_index(bad.argmax(), bad.shape)
        at: dict[str, object] = {axis.name: axis.labels[place] for axis, place in zip(node.axes, cell, strict=True)}
        at |= {name: float(self.points[name][point % len(self.points[name])]) for name in variables(node)}
        raise invalid_cell(node, problem, at)


def _lined_up(table: Table, node: Node, want: Names) -> Table:
    return table.map(lambda part: spread(part, names(node.axes), want))
