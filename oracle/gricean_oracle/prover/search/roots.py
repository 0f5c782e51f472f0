"""Finds where a factor vanishes: as an expression of the other parameters, or within a narrow bracket."""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import ctx, fmpq, fmpq_poly

from gricean_oracle.balls import Balls
from gricean_oracle.cells import ZERO, Cell, to_fraction, walk
from gricean_oracle.formulas import Formulas
from gricean_oracle.prover.checker.calculus import derivative, names_in, substitute
from gricean_oracle.prover.checker.witnesses import Root, sign_at
from gricean_oracle.prover.search.ladder import Ladder
from gricean_oracle.prover.search.points import at_share, fraction_of, simplest
from gricean_oracle.quotients import FormulaTooLarge
from gricean_spec.intervals import Interval

NARROW = Fraction(1, 10**15)  # a bracket's width, relative to its root
_MOST_DEGREE = 400


def solve(ladder: Ladder, factor: Cell, name: str) -> tuple[Cell, Cell] | None:
    """The slope a and the root −b/a, if the factor is a · x + b in the parameter x."""
    graph, forms = ladder.graph, ladder.facts.forms[0]
    if ladder.is_intricate(factor):
        return None
    with suppress(FormulaTooLarge):
        form = forms(factor)
        used = [(i, g) for i, g in enumerate(form.generators) if name in names_in(g.cell)]
        used = [(i, g) for i, g in used if form.numerator.degrees()[i] > 0]
        if len(used) == 1 and used[0][1].kind == "variable" and form.numerator.degrees()[used[0][0]] == 1:
            slope, start = form.numerator.derivative(used[0][0]), form.numerator.subs({used[0][0]: 0})
            a, b = (forms.cell_of(part, form.generators) for part in (slope, start))
            return a, graph.negate(graph.divide(b, a))
    return None


def narrow(ladder: Ladder, factor: Cell, name: str, low: Fraction, high: Fraction, width: Fraction) -> Root:
    """Bisect a change of sign. A point at which no sign can be found may be the root itself."""
    first, size = sign_at(factor, {name: low}), sum(1 for _ in walk(factor))
    while high - low > width * min(abs(low), abs(high)):
        ladder.effort.spend(size)
        at = Fraction(0) if low < 0 < high else simplest(low + (high - low) * 3 / 8, low + (high - low) * 5 / 8)
        if (sign := sign_at(factor, {name: at})) is None:
            return Root(name, factor, low, high, ladder.graph.number(at))
        low, high = (at, high) if sign == first else (low, at)
    guess = simplest(low, high)
    is_root = guess.denominator**2 * (high - low) < Fraction(1, 1000) and sign_at(factor, {name: guess}) is None
    return Root(name, factor, low, high, ladder.graph.number(guess) if is_root else None)


def _of_polynomial(ladder: Ladder, factor: Cell, name: str) -> list[Root] | None:
    """Every simple root, if the factor is a polynomial in the parameter or in one power of it."""
    graph, forms, within = ladder.graph, ladder.facts.forms[0], ladder.facts.box[name]
    form = forms(factor)
    used = [i for i, degree in enumerate(form.numerator.degrees()) if degree > 0]
    if len(used) != 1 or form.numerator.total_degree() > _MOST_DEGREE:
        return None
    generator = form.generators[used[0]]
    rate = ZERO if generator.kind != "exp" else derivative(graph, graph.log(generator.cell), name)
    is_power = rate.constant and rate is not ZERO and substitute(graph, generator.cell, {name: ZERO}).value == 1
    if generator.kind != "variable" and not is_power:
        return None
    by_degree = {int(degrees[used[0]]): coefficient for degrees, coefficient in form.numerator.terms()}
    polynomial = fmpq_poly([by_degree.get(k, 0) for k in range(max(by_degree) + 1)])
    ladder.effort.spend(30 * polynomial.degree() ** 2)
    with ctx.workprec(256):
        isolated: list[Any] = polynomial.complex_roots()
        found = [root.real for root, _ in isolated if root.imag.is_zero()]
        balls = [(x, x.log() / Balls(precision=256)(rate) if is_power else x) for x in found if not is_power or x > 0]
    centres = [(x, centre) for x, ball in balls if (centre := fraction_of(ball)) is not None]
    text = Formulas(forms)(form.like(form.numerator)).text
    roots = []
    for value, centre in centres:
        gaps = [abs(other - centre) for _, other in centres if other != centre]
        gaps += [abs(end - centre) for end in (within.low, within.high) if end is not None]
        margin = min([abs(centre) * NARROW, *(gap / 4 for gap in gaps)])
        if centre not in within or not margin or margin < abs(centre) / 10**70:
            continue
        low, high = (
            simplest(centre - margin / 2, centre - margin / 8),
            simplest(centre + margin / 8, centre + margin / 2),
        )
        exact = _by_radicals(ladder, polynomial, fraction_of(value) or Fraction(0))
        exact = graph.divide(graph.log(exact), rate) if exact and is_power else exact
        roots.append(Root(name, factor, low, high, exact, text))
    return sorted(roots, key=lambda root: root.low)


def _by_radicals(ladder: Ladder, polynomial: fmpq_poly, near: Fraction) -> Cell | None:
    """The root of a · x^n + b, or of a quadratic."""
    graph, k, degree = ladder.graph, polynomial.coeffs(), polynomial.degree()

    def radical(number: fmpq, index: int, sign: int) -> Cell:
        return graph.scale(fmpq(sign), graph.exp(graph.scale(fmpq(1, index), graph.log(graph.number(abs(number))))))

    if k[0] and not any(k[1:-1]):
        return radical(k[0] / k[-1], degree, 1 if near > 0 else -1)
    if degree == 2:
        centre = -k[1] / (2 * k[2])
        offset = radical(centre * centre - k[0] / k[2], 2, 1 if near > to_fraction(centre) else -1)
        return graph.add(graph.number(centre), offset)
    return None


def roots_of(ladder: Ladder, factor: Cell, extra: Iterable[Fraction] = (), scan: int = 48) -> list[Root]:
    """Changes of sign of a factor in one parameter. Where they are found by scanning, some may be missed."""
    (name,) = names_in(factor)
    with suppress(FormulaTooLarge):
        if not ladder.is_intricate(factor) and (roots := _of_polynomial(ladder, factor, name)) is not None:
            return roots
    within: Interval = ladder.facts.box[name]
    shares = [Fraction(i, scan) for i in range(1, scan)]
    shares += [share for k in (2, 3, 4, 6, 9, 15) for share in (Fraction(1, 10**k), 1 - Fraction(1, 10**k))]
    values = sorted({*(at_share(within, share) for share in shares), *(x for x in extra if x in within)})
    ladder.effort.spend(len(values) * sum(1 for _ in walk(factor)))
    signed = [(x, sign) for x in values if (sign := sign_at(factor, {name: x}, 512))]
    changes = [(a, b) for (a, before), (b, after) in pairwise(signed) if before != after]
    return [narrow(ladder, factor, name, low, high, NARROW) for low, high in changes]
