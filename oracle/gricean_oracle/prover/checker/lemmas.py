"""The rules by which a lemma adds to the facts.

A lemma names a cell, a rule and the rule's data. It never states its conclusion: the rule works that out, so no lemma
can make the checker believe something false. A rule gives the cell's signs, or another cell with the same sign.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from gricean_oracle.cells import ONE, Cell, to_fmpq, walk
from gricean_oracle.orthants import orthant_sign
from gricean_oracle.prover.checker.boxes import cut, halves
from gricean_oracle.prover.checker.calculus import derivative, limit
from gricean_oracle.prover.checker.coefficients import as_polynomial
from gricean_oracle.prover.checker.enclosures import Enclosure
from gricean_oracle.prover.checker.facts import Facts, Signs, plus, times
from gricean_oracle.prover.checker.growth import without_growth
from gricean_oracle.prover.checker.rejection import require
from gricean_spec.intervals import Interval

Cuts: TypeAlias = Sequence[Sequence[Any] | None]  # a tree in preorder: (what is split, where), or None for a leaf
MOST_PRECISION = 16384


class Lemma(NamedTuple):
    rule: str
    cell: Cell
    data: Sequence[Any] = ()


def apply(facts: Facts, lemma: Lemma) -> None:
    facts.effort.spend(100)
    facts.require_defined(lemma.cell)
    require(lemma.rule in _RULES, "a rule is unknown")
    result = _RULES[lemma.rule](facts, lemma.cell, *lemma.data)
    if isinstance(result, Cell):
        facts.link(lemma.cell, result)
    else:
        facts.learn(lemma.cell, result)


def _rewrite(facts: Facts, cell: Cell, equal: Cell) -> Cell:
    """An equal expression, such as a product of factors or a sum of terms of one sign."""
    facts.require_equal(cell, equal)
    return equal


def _logs(facts: Facts, cell: Cell, a: Cell, b: Cell) -> Cell:
    """For positive a and b, a − b has the sign of log a − log b."""
    for side in (a, b):
        facts.require_defined(side)
        require(facts.sign(side) == 1, "logs are taken of terms that may not be positive")
    facts.require_equal(cell, facts.graph.subtract(a, b))
    return facts.graph.subtract(facts.graph.log(a), facts.graph.log(b))


def _exp(facts: Facts, cell: Cell) -> Cell:
    """x has the sign of exp x − 1."""
    return facts.graph.subtract(facts.graph.exp(cell), ONE)


def _growth(facts: Facts, cell: Cell, name: str, far: Fraction) -> Cell:
    """The cell, divided by an exponential of one parameter."""
    facts.effort.spend(sum(40 * len(part.operands) for part in walk(cell)))
    return without_growth(facts.graph, cell, name, {**facts.sample, name: far}, lambda x: facts.sign(x) == 0)


def _coefficients(facts: Facts, cell: Cell, atoms: Sequence[Sequence[Any]], cuts: Cuts) -> Signs:
    """A polynomial in atoms, each strictly between two bounds, has the sign of its coefficients in each part."""
    graph, ranges = facts.graph, []
    for atom, low, high in atoms:
        facts.require_defined(atom)
        if atom.kind == "variable":
            low, high = facts.box[atom.value].low, facts.box[atom.value].high
        else:
            for end, sign in ((low, 1), (high, -1)):
                holds = end is None or facts.sign(graph.subtract(atom, graph.number(end))) == sign
                require(holds, "a bound on a term is not shown")
        ranges.append(Interval(low, high))
    pending, signs = [(as_polynomial(cell, [atom for atom, _, _ in atoms]), ranges)], set()
    for step in cuts:
        polynomial, ranges = pending.pop()
        if step is None:
            signs.add(orthant_sign(polynomial, ranges, facts.effort.spend))
            continue
        i, at = step
        require(0 <= i < len(ranges), "a split names no term")
        below, above = ([*ranges[:i], half, *ranges[i + 1 :]] for half in cut(ranges[i], at))
        pending += [(polynomial, above), (polynomial, below), (polynomial.subs({i: to_fmpq(at)}), ranges)]
    return _covered(pending, signs)


def _boxes(facts: Facts, cell: Cell, precision: int, cuts: Cuts) -> Signs:
    """Interval arithmetic gives the sign on each of some closed boxes that cover the range."""
    require(2 <= precision <= MOST_PRECISION, "a precision is out of range")
    enclosure, pending, signs = Enclosure(cell, facts.recorded_sign, precision), [facts.box], set()
    for step in cuts:
        box = pending.pop()
        if step is None:
            facts.effort.spend(enclosure.size * (2 + len(enclosure.names)) * (1 + precision // 512))
            signs.add(enclosure.sign(box))
        else:
            pending += reversed(halves(box, *step))
    return _covered(pending, signs)


def _covered(pending: Sequence[Any], signs: set[int | None]) -> Signs:
    require(not pending, "the parts do not cover the range")
    require(None not in signs, "the sign on one part is not shown")
    return frozenset(sign for sign in signs if sign is not None)


def _monotone(facts: Facts, cell: Cell, name: str, side: int) -> Signs:
    """A cell is its limit at one end of a range, plus the integral of its slope from there."""
    require(side in (-1, 1), "a range has two ends")
    slope = derivative(facts.graph, cell, name)
    start = limit(facts.graph, cell, name, facts.end(name, side), facts.sign)
    facts.require_defined(start)
    change = times(facts.signs(slope), frozenset((-side,)))
    return plus(facts.signs(start), change)


def _split(facts: Facts, cell: Cell, name: str, at: Fraction, *proofs: Sequence[Lemma]) -> Signs:
    """Separate lemmas below, at and above a value of one parameter."""
    signs: Signs = frozenset()
    for (part, subject), lemmas in zip(facts.parts(cell, name, at), proofs, strict=True):
        for lemma in lemmas:
            apply(part, lemma)
        signs |= part.signs(subject)
    return signs


_RULES: dict[str, Any] = {
    "rewrite": _rewrite,
    "logs": _logs,
    "exp": _exp,
    "growth": _growth,
    "coefficients": _coefficients,
    "boxes": _boxes,
    "monotone": _monotone,
    "split": _split,
}
