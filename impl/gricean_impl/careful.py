"""The equations as they read, in as many digits as each point needs. Slow, and right at any point."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, DecimalException, localcontext
from fractions import Fraction
from functools import cached_property
from math import inf, log2
from typing import Any

import numpy as np

from gricean_impl import decimals
from gricean_impl.arguments import Range
from gricean_impl.cancellation import LOST_BITS, fragile
from gricean_impl.decimals import Decimals
from gricean_impl.graphs import downstream, operation_of, rebuilt
from gricean_impl.layout import Array, Names, Points, names, only, spread
from gricean_impl.literal import Pass
from gricean_impl.rationals import fold
from gricean_impl.wide import Wide
from gricean_spec import limits
from gricean_spec.errors import InvalidCell
from gricean_spec.nodes import Constant, Node, Normalize, Sum, Variable, variables, walk

CHUNK_CELLS = 100_000
DECIMAL_CELLS = 2_000_000  # in one table
WIDE = 16  # as a number of digits: wide arithmetic, and not decimals
DIGITS = (40, 120, 400)  # each is tried where the one before loses too many
KEPT_DIGITS = 22  # of a difference in decimals
NOISE_BITS = 50  # a difference of doubles that is this far below them has no correct digit


class Careful:
    """Evaluates one graph: in wide arithmetic, and again in decimals at the points where a difference cancels.

    `relative` asks for the digits of the result even if it is itself a difference.
    """

    def __init__(self, root: Node, order: Names, *, relative: bool = False) -> None:
        self.root, self.order = fold(root, small_tables=True), order
        nodes = list(walk(self.root))
        self.largest = max(node.size for node in nodes)
        self._require_room(limits.STORED_CELLS, "written out")
        varying = downstream(nodes, lambda node: isinstance(node, Variable))
        self.varying = [node for node in nodes if node in varying]
        self.fixed = [node for node in nodes if node not in varying]
        self.rounded = downstream(nodes, lambda node: isinstance(node, Sum | Normalize) or operation_of(node) == "log")
        self.fragile = fragile(nodes, relative=relative)
        self.uses = Counter(part for node in nodes for part in node.operands)
        self.always_zero: dict[Node, Array] = {}
        self._begun: dict[tuple[int, bool], Pass[Any]] = {}

    def _require_room(self, limit: int, how: str) -> None:
        what = f"cells in a table that has to be {how} at these settings"
        limits.require(self.largest, limit, what, "use fewer labels, or less extreme parameters.")

    def __call__(self, points: Points, count: int) -> Array:
        """The result as [point, cell]."""
        result = np.empty((count, self.root.size))
        chunk = max(1, CHUNK_CELLS // self.largest)
        for start in range(0, count, chunk):
            here, out = only(points, slice(start, start + chunk)), result[start : start + chunk]
            done = self._run(here, WIDE)
            if any(cells.any() for cells in done.vanished.values()) and self.always_zero is not self._identities:
                self.always_zero, self._begun = self._identities, {}
                done = self._run(here, WIDE)
            if len(doubtful := self._write(done, out)):
                out[doubtful] = self._in_decimals(only(here, doubtful), len(doubtful), DIGITS)
        return result

    def _in_decimals(self, points: Points, count: int, digits: tuple[int, ...]) -> Array:
        out = np.empty((count, self.root.size))
        try:
            doubtful = self._write(self._run(points, digits[0], last=len(digits) == 1), out)
        except (InvalidCell, DecimalException):
            if count > 1:
                return np.concatenate(
                    [self._in_decimals(only(points, slice(at, at + 1)), 1, digits) for at in range(count)]
                )
            # Doubles have the last word: 1 − 0.8 − 0.2 is a weight of 0, though exactly it is just below.
            doubtful = self._write(self._run(points, WIDE, last=True), out)
        if len(doubtful):
            out[doubtful] = self._in_decimals(only(points, doubtful), len(doubtful), digits[1:])
        return out

    def _run(self, points: Points, digits: int, *, last: bool = False) -> Pass[Any]:
        """The `last` pass leaves no point in doubt."""
        with localcontext(decimals.context(digits)):
            if not (begun := self._begun.get((digits, last))):
                begun = self._begun[digits, last] = self._begin(digits, last)
            copies: Any = {name: {**getattr(begun, name)} for name in ("tables", "lost", "vanished", "parts")}
            rest = replace(begun, points=points, **copies)
            rest.run(self.varying, self.uses)
        return rest

    def _begin(self, digits: int, last: bool) -> Pass[Any]:
        """A pass as far as it goes without parameters."""
        arithmetic: Any = Wide
        noise_bits, spare_bits = float(NOISE_BITS), float(LOST_BITS)
        if digits != WIDE:
            self._require_room(DECIMAL_CELLS, "worked out in decimals, since a subtraction cancels")
            arithmetic = Decimals
            noise_bits = spare_bits = (digits - KEPT_DIGITS) * log2(10)
        begun = Pass(arithmetic, noise_bits, inf if last else spare_bits, self.fragile, self.rounded, self.always_zero)
        begun.run(self.fixed, self.uses)
        return begun

    def _write(self, done: Pass[Any], out: Array) -> Array:
        """Returns the points that are in doubt."""
        with np.errstate(all="ignore"):
            cells = spread(done.tables[self.root].doubles() + 0.0, names(self.root.axes), self.order)
        out[...] = cells.reshape(self.root.size, -1).T
        return np.flatnonzero(np.broadcast_to(done.in_doubt(self.root), len(out)))

    @cached_property
    def _identities(self) -> dict[Node, Array]:
        """The cells that cancel to a hundred digits at an ordinary point, and so are taken to be 0 by an identity."""
        parameters = enumerate(variables(self.root).items())
        point = {name: np.array([_ordinary(Range.of(variable), place)]) for place, (name, variable) in parameters}
        with suppress(InvalidCell, DecimalException):
            return self._run(point, DIGITS[1], last=True).vanished
        return {}

    def as_constant(self) -> Constant | None:
        """A table without parameters, if doubles would lose its digits and it has no special cell."""
        with suppress(InvalidCell, DecimalException):
            if not self._run({}, WIDE).in_doubt(self.root).any():
                return None
            passes = (self._run({}, digits, last=digits == DIGITS[-1]) for digits in DIGITS)
            done = next(done for done in passes if not done.in_doubt(self.root).any())
            cells: list[Decimal] = done.tables[self.root].cells.ravel().tolist()
            if all(cell.is_finite() and (not cell or abs(cell.adjusted()) < 5000) for cell in cells):
                numbers = np.array([Fraction(cell) for cell in cells], dtype=object)
                codes = np.arange(len(cells)).reshape(self.root.shape)
                return Constant(self.root.axes, (), numbers, codes, source=self.root.source)
        return None


def with_precise_constants(root: Node) -> Node:
    """The same graph, with numbers in the place of parameter-free differences that cancel, as 1 − exp(−1e-9) does."""
    nodes = list(walk(root))
    varying = downstream(nodes, lambda node: isinstance(node, Variable))
    inexact = downstream(nodes, lambda node: operation_of(node) in ("exp", "log", "power")) - varying
    if not inexact or not (suspects := fragile(nodes) & inexact):
        return root
    done: dict[Node, Node] = {}
    for node in nodes:
        done[node] = rebuilt(node, done)
        if node in suspects:
            done[node] = Careful(done[node], names(node.axes), relative=True).as_constant() or done[node]
    return done[root]


def _ordinary(allowed: Range, place: int) -> float:
    """A value of moderate size that stands in no simple relation to those at other places."""
    share = 0.1 + 0.2 * ((place + 1) * 5**0.5 % 1)
    start = min(max(0.0, allowed.low), max(allowed.low, allowed.high - 1))
    return start + share * min(1.0, allowed.high - start)
