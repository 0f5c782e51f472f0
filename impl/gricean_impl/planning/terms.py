"""The finite part of a table, as a product of factors that are never multiplied out before they have to be."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from gricean_impl.planning import factors, masks
from gricean_impl.planning.context import (
    Axes,
    Context,
    Factor,
    Known,
    Masks,
    Unplannable,
    Varying,
    size,
    span,
    touches,
    without,
)
from gricean_impl.planning.contraction import contract, next_to_sum, split_by
from gricean_impl.planning.factors import Powers, apply, doubted, number, product


@dataclass(frozen=True)
class Term:
    """`sign · Π factor**power · log(logarithm)` where the masks hold, and 0 elsewhere. No known factor has a zero.

    A term that is `logarithmic` came from a logarithm, and stays apart in a sum: an `exp` may yet make it a factor.
    """

    powers: Powers = ()
    masks: Masks = ()
    sign: int = 1
    logarithm: Factor | None = None
    logarithmic: bool = False

    @property
    def factors(self) -> list[Factor]:
        """Those of its powers and its masks."""
        return [*(factor for factor, _ in self.powers), *self.masks]

    @property
    def is_zero(self) -> bool:
        return masks.is_empty(self.masks)

    @property
    def is_positive(self) -> bool:
        return self.sign > 0 and not self.logarithm and all(factor.positive for factor, _ in self.powers)

    @property
    def is_nonzero(self) -> bool:
        """Whether the masks show all of its zeros."""
        return not self.logarithm and all(factor.positive or isinstance(factor, Known) for factor, _ in self.powers)


def of_factor(context: Context, factor: Factor) -> Term:
    """A known factor gives up its zeros to a mask."""
    if factor.positive or not isinstance(factor, Known):
        return of_nonzero(factor)
    if factor.values.max() <= 0 and factor.values.any():
        return negated(of_factor(context, masks.intern(context, factor.axes, -factor.values)))
    if (nonzero := np.asarray(factor.values != 0)).all():
        return of_nonzero(factor)
    filled = of_nonzero(masks.intern(context, factor.axes, np.where(nonzero, factor.values, 1.0)))
    return replace(filled, masks=masks.tidy([masks.intern(context, factor.axes, nonzero)]))


def of_nonzero(factor: Factor, power: int = 1) -> Term:
    """A whole power of a factor that has no known zeros."""
    is_one = isinstance(factor, Known) and not factor.axes and factor.values == 1
    return Term() if is_one else Term(((factor, power),))


def zero(context: Context) -> Term:
    return Term(masks=(masks.intern(context, (), np.array(False)),))


def negated(term: Term) -> Term:
    return replace(term, sign=-term.sign)


def gathered(powers: Iterable[tuple[Factor, int]]) -> Powers:
    total: dict[Factor, int] = {}
    for factor, power in powers:
        total[factor] = total.get(factor, 0) + power
    return tuple(sorted(item for item in total.items() if item[1]))


def raised(powers: Powers, exponent: int) -> Powers:
    return tuple((factor, power * exponent) for factor, power in powers)


def whole_power(term: Term, exponent: int) -> Term:
    """A power of a term without a logarithm, in the cells of its masks."""
    return Term(raised(term.powers, exponent), term.masks, term.sign if exponent % 2 else 1)


def times(context: Context, left: Term, right: Term) -> Term:
    if left.is_zero or right.is_zero:
        return zero(context)
    if left.logarithm and right.logarithm:
        right = without_logarithm(context, right)
    powers = gathered(left.powers + right.powers)
    if len(powers) < len(dict(left.powers + right.powers)):
        context.rules.add("cancel")
    logarithm, logarithmic = left.logarithm or right.logarithm, left.logarithmic or right.logarithmic
    return Term(powers, masks.tidy(left.masks + right.masks), left.sign * right.sign, logarithm, logarithmic)


def without_logarithm(context: Context, term: Term) -> Term:
    """The same term, with its logarithm as one more factor."""
    if not (base := term.logarithm):
        return term
    if isinstance(base, Known) and factors.has_noise(base.values - 1, base.values):
        base = factors.deferred(context, base)
    taken = doubted(context, apply(context, "log", base), lambda: number(context, 1), ())
    return times(context, replace(term, logarithm=None), of_factor(context, taken))


def moved(context: Context, term: Term, move: Callable[[Factor], Factor]) -> Term:
    """The term with each factor selected or renamed."""
    result = Term(
        (), moved_masks(term.masks, move), term.sign, term.logarithm and move(term.logarithm), term.logarithmic
    )
    for factor, power in term.powers:
        part = of_factor(context, move(factor))
        result = times(context, result, whole_power(part, power))
    return result


def moved_masks(where: Masks, move: Callable[[Factor], Factor]) -> Masks:
    return masks.tidy(cast(Known, move(mask)) for mask in where)


def written_out(context: Context, term: Term, where: Masks = ()) -> Factor:
    """A term without a logarithm as one factor, zeros and sign included."""
    sign = ((number(context, -1), 1),) if term.sign < 0 else ()
    whole = product(context, term.powers + sign, masks.tidy(where + term.masks))
    if not (zeros := tuple(mask for mask in term.masks if mask not in where)):
        return whole
    return apply(context, "multiply", whole, masks.meet(context, zeros), where=where)


def plus(context: Context, left: Term, right: Term) -> Term:
    """The sum of two terms without a logarithm, as one term. Factors that both have stay outside it."""
    if left.is_zero or right.is_zero:
        return right if left.is_zero else left
    if left.sign < right.sign:
        left, right = right, left
    common = Term(
        tuple(item for item in left.powers if item in right.powers),
        tuple(mask for mask in left.masks if mask in right.masks),
        left.sign,
    )
    own = [Term(gathered(term.powers + raised(common.powers, -1)), term.masks) for term in (left, right)]
    support = tuple(tuple(mask for mask in term.masks if mask not in common.masks) for term in own)
    where = masks.tidy(masks.union(context, masks.either(context, support)) + common.masks)
    first, second = (written_out(context, term, where) for term in own)
    total = apply(context, "add" if left.sign == right.sign else "subtract", first, second, where=where)

    if left.sign == right.sign and all(term.is_positive for term in own):
        if isinstance(total, Varying) and not total.positive:
            total = factors.as_positive(context, total)
    elif _may_cancel_to_noise(first, second, subtracted=left.sign != right.sign):
        total = doubted(context, total, lambda: first, where)
    return times(context, replace(common, masks=where), of_factor(context, total))


def _may_cancel_to_noise(first: Factor, second: Factor, *, subtracted: bool) -> bool:
    """A parameter is exact, so a small difference from a known number or another parameter is real."""
    varying = [part for part in (first, second) if isinstance(part, Varying)]
    if varying and not any(part.rounded for part in varying):
        return False
    low, high = factors.bounds(second)
    return factors.bounds(first)[0] < 0 or (high > 0 if subtracted else low < 0)


def collapsed(context: Context, terms: Iterable[Term]) -> Term:
    """A sum of terms as one term. Logarithms with one coefficient become one logarithm, so that log(x/x) is 0."""
    parts: list[Term] = []
    logarithms: dict[tuple[Powers, Masks], list[tuple[Factor, int]]] = {}
    for term in terms:
        if term.logarithm:
            logarithms.setdefault((term.powers, term.masks), []).append((term.logarithm, term.sign))
        else:
            parts.append(term)
    for (powers, where), bases in logarithms.items():
        base, sign = factors.quotient(context, gathered(bases))
        parts.append(without_logarithm(context, Term(powers, where, sign, base)))
    parts.sort(key=lambda term: size(span(term.factors)))  # small tables meet each other first
    total = parts[0] if parts else zero(context)
    for part in parts[1:]:
        total = plus(context, total, part)
    return replace(total, logarithmic=False)


def summed(context: Context, term: Term, over: Axes) -> Term:
    """Factors without a summed axis move out of the sum. A distribution's own total then cancels, leaving 1."""
    if term.logarithm and touches(term.logarithm, over):
        term = without_logarithm(context, term)
    while over:
        now = next_to_sum(term.factors, over)
        inner, outer = split_by(term.powers, now)
        if outer:
            context.rules.add("factor-out")
        where = tuple(mask for mask in term.masks if touches(mask, now))
        total = of_factor(context, contract(context, inner, where, now))
        term = times(context, replace(term, powers=outer, masks=masks.exists(context, term.masks, now)), total)
        over = without(over, now)
    return term


def assumed_positive(context: Context, term: Term, care: Masks) -> Term:
    """The same term in positive factors. What may be 0 or negative in the cells of `care` is checked at each point."""
    term = without_logarithm(context, term)
    where = masks.tidy(term.masks + care)
    sure = tuple(item for item in term.powers if item[0].positive)
    unsure = written_out(context, Term(tuple(item for item in term.powers if item not in sure), (), term.sign), where)
    if isinstance(unsure, Varying):
        context.rules.add("assume-positive")
        factors.require_positive(context, unsure, where)
        unsure = factors.as_positive(context, unsure)
    else:
        assert isinstance(unsure, Known)
        if masks.occurs(context, (masks.tidy([masks.intern(context, unsure.axes, unsure.values < 0), *where]),)):
            raise Unplannable("a number is negative where it may not be")
        unsure = apply(context, "absolute", unsure)
    return times(context, Term(sure, term.masks), of_nonzero(unsure))
