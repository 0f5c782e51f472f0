"""Bounds on a cell over a box, which may be unbounded. The cell must be defined throughout the box.

A bound is an Arb ball that holds a true bound, or None where there is none. Two bounds, unlike one ball, keep a
positive number positive across many orders of magnitude. On a bounded box each cell is also held within its
mean-value form: its value at the centre, plus its slopes times the distance from the centre.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TypeAlias

from flint import arb, ctx

from gricean_oracle.balls import Balls, ball_power
from gricean_oracle.cells import ONE, Cell, to_fmpq, walk
from gricean_oracle.prover.checker.boxes import Box, is_bounded
from gricean_spec.intervals import Interval

Bounds: TypeAlias = tuple[arb | None, arb | None]

_ZERO, _ONE, _ANY, _HUGE = arb(0), arb(1), arb("nan"), arb(2) ** 40
_SHORT_ROW = 24


def _ball(number: Fraction | None) -> arb | None:
    return None if number is None else arb(to_fmpq(number))


def _hull(x: Bounds) -> arb:
    return _ANY if x[0] is None or x[1] is None else x[0].union(x[1])


def _negated(x: Bounds) -> Bounds:
    return None if x[1] is None else -x[1], None if x[0] is None else -x[0]


def _sum(terms: Iterable[tuple[arb, Bounds]]) -> Bounds:
    low: arb | None = _ZERO
    high: arb | None = _ZERO
    for coefficient, bounds in terms:
        a, b = bounds if coefficient > 0 else bounds[::-1]
        low = None if low is None or a is None else low + a * coefficient
        high = None if high is None or b is None else high + b * coefficient
    return low, high


def _product(x: Bounds, y: Bounds) -> Bounds:
    (a, b), (c, d) = x, y
    if a is not None and a >= 0:
        if c is not None and c >= 0:
            return a * c, None if b is None or d is None else b * d
        low = None if b is None or c is None else (b * c).min(a * c)
        return low, None if d is None else a * d if d <= 0 else None if b is None else (b * d).max(a * d)
    if c is not None and c >= 0:
        return _product(y, x)
    if b is not None and b <= 0:
        return _negated(_product(_negated(x), y))
    if d is not None and d <= 0:
        return _negated(_product(_negated(y), x))
    if a is None or b is None or c is None or d is None:
        return None, None
    return (a * c).min(a * d).min(b * c).min(b * d), (a * c).max(a * d).max(b * c).max(b * d)


def _inverse(x: Bounds, sign: int | None) -> Bounds:
    low, high = x
    if sign == 1 or (low is not None and low > 0):
        return 1 / high if high is not None and high > 0 else _ZERO, 1 / low if low is not None and low > 0 else None
    if sign == -1 or (high is not None and high < 0):
        return _negated(_inverse(_negated(x), 1))
    return None, None


def _power(x: Bounds, exponent: int) -> Bounds:
    low, high = (None if end is None else ball_power(end, exponent) for end in x)
    if exponent % 2 or (x[0] is not None and x[0] >= 0):
        return low, high
    if x[1] is not None and x[1] <= 0:
        return high, low
    return _ZERO, None if low is None or high is None else low.max(high)


def _exp(x: Bounds) -> Bounds:
    low, high = x
    return (
        _ZERO if low is None or not low > -_HUGE else low.min(_HUGE).exp(),
        None if high is None or not high < _HUGE else high.max(-_HUGE).exp(),
    )


def sign_within(x: Bounds) -> int | None:
    return 1 if x[0] is not None and x[0] > 0 else -1 if x[1] is not None and x[1] < 0 else None


class Enclosure:
    """Encloses one cell over any number of boxes. `sign` gives a cell's sign where it is known to have only one."""

    def __init__(self, root: Cell, sign: Callable[[Cell], int | None], precision: int = 64) -> None:
        self.root, self.precision = root, precision
        cells = list(walk(root))
        self.cells = [cell for cell in cells if not cell.constant]
        self.names: list[str] = sorted(cell.value for cell in cells if cell.kind == "variable")
        self.size = sum(len(cell.operands) for cell in self.cells) + 10
        self.signs = {cell: sign(cell) for cell in self.cells}
        balls = Balls(precision=precision)
        balls.evaluate(*(cell for cell in cells if cell.constant))
        self.constants = balls.known
        self.fixed: dict[Cell, Bounds] = {c: (x, x) if x.is_finite() else (None, None) for c, x in balls.known.items()}
        with ctx.workprec(precision):
            self.weights = {cell: [arb(k) for k in cell.value] for cell in cells if cell.kind == "sum"}
        self.slopes: dict[str, arb] = {}  # of the root, over the last box

    def __call__(self, box: Box) -> Bounds:
        self.slopes = {}
        with ctx.workprec(self.precision):
            if self.cells and all(is_bounded(box[name]) for name in self.names):
                return self._centred(box)
            bounds = dict(self.fixed)
            for cell in self.cells:
                bounds[cell] = self._bounds(cell, bounds, box)
            return bounds[self.root]

    def _bounds(self, cell: Cell, known: dict[Cell, Bounds], box: Box) -> Bounds:
        x = [known[operand] for operand in cell.operands]
        match cell.kind:
            case "sum":
                low, high = _sum(zip(self.weights[cell], x, strict=True))
            case "multiply":
                low, high = _product(*x)
            case "divide":
                low, high = self._quotient(cell, known)
            case "exp":
                low, high = _exp(x[0])
            case "log":
                low, high = (end.log() if end is not None and end > 0 else None for end in x[0])
            case "power":
                low, high = _power(x[0], cell.value)
            case _:
                low, high = _ball(box[cell.value].low), _ball(box[cell.value].high)
        if self.signs[cell] == 1 and (low is None or not low >= 0):
            low = _ZERO
        elif self.signs[cell] == -1 and (high is None or not high <= 0):
            high = _ZERO
        return low, high

    def _quotient(self, cell: Cell, known: dict[Cell, Bounds]) -> Bounds:
        """A share w / (k · w + rest) is 1 / (k + rest / w), in which w occurs once."""
        weight, total = cell.operands
        is_share = total.kind == "sum" and len(total.operands) <= _SHORT_ROW and weight in total.operands
        if not is_share or weight is ONE or weight.sign != 1:
            return _product(known[weight], _inverse(known[total], self.signs.get(total)))
        terms = dict(zip(total.operands, self.weights[total], strict=True))
        own = terms.pop(weight)
        odds = _product(_sum((k, known[term]) for term, k in terms.items()), _inverse(known[weight], 1))
        return _inverse(_sum([(own, (_ONE, _ONE)), (_ONE, odds)]), self.signs.get(total))

    def _centred(self, box: Box) -> Bounds:
        ends = {name: (box[name].low or Fraction(0), box[name].high or Fraction(0)) for name in self.names}
        centre = Balls({name: (low + high) / 2 for name, (low, high) in ends.items()}, self.precision)
        centre.known = dict(self.constants)
        centre.evaluate(self.root)
        radii = [arb(to_fmpq((high - low) / 2)) for low, high in ends.values()]
        bounds, balls = dict(self.fixed), dict(self.constants)
        slopes: dict[Cell, list[arb]] = {}
        for cell in self.cells:
            low, high = self._bounds(cell, bounds, box)
            slopes[cell] = own = self._slopes(cell, _hull((low, high)), bounds, balls, slopes)
            reach = _ZERO
            for slope, radius in zip(own, radii, strict=True):
                reach += slope.abs_upper() * radius
            least, most = centre.known[cell] - reach, centre.known[cell] + reach
            if least.is_finite():
                low = least if low is None or least > low else low
                high = most if high is None or most < high else high
            bounds[cell], balls[cell] = (low, high), _hull((low, high))
        self.slopes = dict(zip(self.names, slopes[self.root], strict=True))
        return bounds[self.root]

    def _slopes(
        self, cell: Cell, ball: arb, bounds: dict[Cell, Bounds], balls: dict[Cell, arb], slopes: dict[Cell, list[arb]]
    ) -> list[arb]:
        if cell.kind == "variable":
            return [arb(int(name == cell.value)) for name in self.names]
        first, last = cell.operands[0], cell.operands[-1]
        match cell.kind:
            case "sum":
                factors = self.weights[cell]
            case "multiply":
                factors = [balls[last], balls[first]]
            case "exp":
                factors = [ball]
            case "power":
                factors = [cell.value * ball_power(balls[first], cell.value - 1)]
            case _:
                inverse = _hull(_inverse(bounds[last], None))
                factors = [inverse] if cell.kind == "log" else [inverse, -ball * inverse]
                if cell.kind == "divide" and last.kind == "sum" and len(last.operands) <= _SHORT_ROW:
                    # The chain rule through the total, so that a share's own weight counts once.
                    shares = {term: factors[1] * k for term, k in zip(last.operands, self.weights[last], strict=True)}
                    own = self.weights[last][last.operands.index(first)] if first in shares else _ZERO
                    shares[first] = (1 - own * ball) * inverse
                    return self._chain(shares.items(), slopes)
        return self._chain(zip(cell.operands, factors, strict=True), slopes)

    def _chain(self, factors: Iterable[tuple[Cell, arb]], slopes: dict[Cell, list[arb]]) -> list[arb]:
        total = [_ZERO] * len(self.names)
        for operand, factor in factors:
            if not operand.constant:
                total = [so_far + factor * slope for so_far, slope in zip(total, slopes[operand], strict=True)]
        return total

    def sign(self, box: Box) -> int | None:
        """Where the cell only rises or only falls with a parameter, its extremes lie on two faces of the box."""
        if found := sign_within(self(box)):
            return found
        slopes = self.slopes
        steady = {name: 1 if slope > 0 else -1 for name, slope in slopes.items() if slope > 0 or slope < 0}
        for sign in (1, -1) if steady else ():
            face = dict(box)
            for name, direction in steady.items():
                end = box[name].low if direction == sign else box[name].high
                face[name] = Interval(end, end)
            if sign_within(self(face)) == sign:
                return sign
        self.slopes = slopes
        return None
