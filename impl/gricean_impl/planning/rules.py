"""One rule for each kind of node: from the operands' factored forms to that of the result."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gricean_impl.layout import Array
from gricean_impl.planning import factors, masks, terms
from gricean_impl.planning.context import Axes, Context, Factor, Known, Masks, Unplannable, Varying, size, span, touches
from gricean_impl.planning.contraction import split_by
from gricean_impl.planning.factors import apply, number
from gricean_impl.planning.masks import NOWHERE, Pattern, both, either, minus, outside, somewhere
from gricean_impl.planning.terms import Term, of_factor, of_nonzero, times
from gricean_impl.wide import Wide
from gricean_spec.nodes import Empty

RULES = {
    "zero-pattern": "zeros, infinities and undefined rows are found once, and never reach the arrays",
    "log-of-product": "the log of a product is a sum of logs, each over its own axes",
    "log-of-power": "the log of a power is a multiple of the log of its base",
    "exp-of-sum": "the exp of a sum of logs is a product of powers, each over its own axes",
    "whole-power": "a small whole power of a product is the product of the powers",
    "cancel": "a factor that a row has throughout, or that is also a divisor, is never computed",
    "factor-out": "a factor without the summed axes moves out of the sum",
    "sum-first": "a marginal sums the weights first, and normalises the small table",
    "select-first": "a fixed condition selects the weights first, and normalises one row",
    "rescale": "a deep recursion drops the common scale of a factor before raising it to a power",
    "assume-positive": "a difference used as a weight is taken to be positive, and checked at each point",
    "merge-equal": "cells and rows that are equal at every point are computed once",
    "matrix-product": "a sum of products is a product with a parameter-free matrix",
    "certain-rows": "a row with one possible outcome is 1 there",
    "needed-cells": "cells that the result does not depend on are dropped",
}
MOST_TERMS = 24  # that a sum keeps apart


@dataclass(frozen=True)
class Table:
    """The sum of `terms`, except in cells that are special. Of those, `unknown` outranks the infinities.

    An unknown cell is one that the rules make no claim about. It does no harm unless it reaches the result, and even
    then none if it is among the `undefined`, which are the unknown cells that are undefined for certain.
    """

    terms: tuple[Term, ...]
    above: Pattern = NOWHERE  # +∞
    below: Pattern = NOWHERE  # −∞
    unknown: Pattern = NOWHERE
    undefined: Pattern = NOWHERE

    @property
    def special(self) -> Pattern:
        return self.above + self.below + self.unknown

    @property
    def support(self) -> Pattern:
        """The cells whose finite part may be other than 0."""
        return tuple(term.masks for term in self.terms)


def constant(context: Context, axes: Axes, numbers: Array, codes: Array) -> Table:
    wide = Wide.of_rationals(numbers)
    nonzero = wide.mantissa != 0
    where: Masks = ()
    if not nonzero.all():
        where = masks.tidy([masks.intern(context, axes, nonzero[codes])])
        if where:
            context.rules.add("zero-pattern")
        # Under the mask any number will do, and a repeat leaves a 0/1 table with no other factor.
        wide = wide.map(lambda part: np.where(nonzero, part, part[nonzero.argmax()]))
    if np.abs(wide.exponent).max() > 1000:
        factor: Factor = factors.wide_constant(context, axes, wide, codes)
    elif ((values := wide.doubles()) == values[0]).all():  # a large 0/1 table is never written out as doubles
        factor = factors.known(context, (), values[0])
    else:
        factor = factors.known(context, axes, values[codes])
    return Table((times(context, of_factor(context, factor), Term(masks=where)),))


def moved(context: Context, table: Table, move: Callable[[Factor], Factor]) -> Table:
    def pattern(parts: Pattern) -> Pattern:
        return either(context, tuple(terms.moved_masks(part, move) for part in parts))

    special = map(pattern, (table.above, table.below, table.unknown, table.undefined))
    return Table(tuple(terms.moved(context, term, move) for term in table.terms), *special)


def negate(table: Table) -> Table:
    return replace(table, terms=tuple(map(terms.negated, table.terms)), above=table.below, below=table.above)


def add(context: Context, left: Table, right: Table) -> Table:
    """Terms without a logarithm are added at once, so that a product with 1 − p never becomes x − x·p."""
    every = list(left.terms)
    for term in right.terms:
        if terms.negated(term) in every:
            context.rules.add("cancel")
            every.remove(terms.negated(term))
        else:
            every.append(term)
    kept = tuple(term for term in every if term.logarithmic) if len(every) <= MOST_TERMS else ()
    if (plain := [term for term in every if not (kept and term.logarithmic)]) or not kept:
        kept += (terms.collapsed(context, plain),)
    above, below = either(context, left.above, right.above), either(context, left.below, right.below)
    unknown, undefined = either(context, left.unknown, right.unknown), either(context, left.undefined, right.undefined)
    return _clashing(context, Table(kept, above, below, unknown, undefined))


def _clashing(context: Context, table: Table) -> Table:
    """∞ − ∞ is undefined."""
    clash = both(context, table.above, table.below)
    undefined = either(context, table.undefined, minus(context, clash, table.unknown))
    return replace(table, unknown=either(context, table.unknown, clash), undefined=undefined)


def _one_term(context: Context, table: Table) -> Term:
    return table.terms[0] if len(table.terms) == 1 else terms.collapsed(context, table.terms)


def _product(context: Context, table: Table) -> Term:
    """The finite part as one term without a logarithm, whose masks then show every zero that is known."""
    return terms.without_logarithm(context, _one_term(context, table))


def multiply(context: Context, left: Table, right: Table) -> Table:
    if len(left.terms) > 1 and len(right.terms) > 1:
        right = replace(right, terms=(_one_term(context, right),))
    above = below = unknown = undefined = NOWHERE
    for one, other in ((left, right), (right, left)):
        if one.above or one.below:
            plus, less = _signs(context, other, one.above + one.below)
            infinite = other.above + other.below
            plus, less = minus(context, plus, infinite) + other.above, minus(context, less, infinite) + other.below
            above += both(context, one.above, plus) + both(context, one.below, less)
            below += both(context, one.below, plus) + both(context, one.above, less)
        # 0 · undefined = 0, so an undefined cell stays so for certain only beside one that is certainly not 0.
        unknown += both(context, one.unknown, other.support + other.special)
        if one.undefined:
            nonzero = other.support if len(other.terms) == 1 and other.terms[0].is_nonzero else NOWHERE
            nonzero = minus(context, nonzero + other.above + other.below, other.unknown) + other.undefined
            undefined += both(context, one.undefined, nonzero)
    finite = tuple(times(context, one, other) for one in left.terms for other in right.terms)
    return Table(finite, *(either(context, pattern) for pattern in (above, below, unknown, undefined)))


def _signs(context: Context, table: Table, among: Pattern) -> tuple[Pattern, Pattern]:
    """Where the finite part is positive, and where negative. What varies is assumed positive, in the cells `among`."""
    term = _product(context, table)
    if varying := tuple(item for item in term.powers if isinstance(item[0], Varying) and not item[0].positive):
        for where in among:
            terms.assumed_positive(context, Term(varying, term.masks), where + outside(context, table.special))
    signed = tuple(item for item in term.powers if isinstance(item[0], Known) and not item[0].positive)
    if not isinstance(sign := terms.written_out(context, Term(signed, (), term.sign)), Known):
        raise Unplannable("the sign of an infinite cell is out of reach")
    plus = masks.intern(context, sign.axes, sign.values > 0)
    return (masks.tidy([plus, *term.masks]),), (masks.tidy([masks.invert(context, plus), *term.masks]),)


def divide(context: Context, left: Table, right: Table) -> Table:
    term = _product(context, right)
    for factor, _ in term.powers:
        if isinstance(factor, Varying) and not factor.positive:
            where = masks.tidy(term.masks + outside(context, right.special))
            factors.require_positive(context, apply(context, "absolute", factor), where)
    infinite = right.above + right.below
    zero = minus(context, masks.complement(context, term.masks), right.special)
    if zero:
        left = replace(left, terms=(_product(context, left),))
    inverse = Term(terms.raised(term.powers, -1), masks.tidy(term.masks + outside(context, infinite)), term.sign)
    result = multiply(context, left, Table((inverse,), above=zero))
    clash = minus(context, zero, left.special + left.support)  # 0/0
    clash += minus(context, both(context, left.above + left.below, infinite), left.unknown + right.unknown)  # ∞/∞
    unknown = either(context, left.unknown, right.unknown, clash)
    return replace(result, unknown=unknown, undefined=either(context, left.undefined, right.undefined, clash))


def weights(context: Context, table: Table) -> Table:
    """A table that may not be negative, as one term of positive factors."""
    if masks.occurs(context, minus(context, table.below, table.unknown)):
        raise Unplannable("a number is negative where it may not be")
    term = _one_term(context, table)
    if not term.is_positive:
        term = terms.assumed_positive(context, term, outside(context, table.special))
    return replace(table, terms=(term,))


def log(context: Context, table: Table) -> Table:
    table = weights(context, table)
    (term,) = table.terms
    groups: dict[Axes, list[tuple[Factor, int]]] = {}
    for item in term.powers:
        groups.setdefault(item[0].axes, []).append(item)
    if len(groups) > 1:
        context.rules.add("log-of-product")
    finite = tuple(_log_of(context, *factors.quotient(context, group)) for group in groups.values())
    below = minus(context, masks.complement(context, term.masks), table.above)
    return replace(table, terms=finite or (terms.zero(context),), below=below)


def _log_of(context: Context, factor: Factor, sign: int) -> Term:
    if isinstance(factor, Varying) and factor.power_of:
        context.rules.add("log-of-power")
        base, exponent = factor.power_of
        return times(context, Term(sign=sign, logarithm=base, logarithmic=True), of_factor(context, exponent))
    return Term(sign=sign, logarithm=factor, logarithmic=True)


def exp(context: Context, table: Table) -> Table:
    result = Term(masks=outside(context, table.below))
    if len(table.terms) > 1:
        context.rules.add("exp-of-sum")
    # Terms over the same axes share one exp, and logs over the same axes one power.
    plain: dict[Axes, list[Term]] = {}
    bases: dict[tuple[Axes, Term], list[tuple[Factor, int]]] = {}
    for term in table.terms:
        term = replace(term, masks=tuple(mask for mask in term.masks if _matters(context, mask, table)))
        if term.logarithm:
            coefficient = Term(term.powers, term.masks)
            bases.setdefault((term.logarithm.axes, coefficient), []).append((term.logarithm, term.sign))
        else:
            plain.setdefault(span(term.factors), []).append(term)
    for (_, coefficient), group in bases.items():
        base, sign = factors.quotient(context, terms.gathered(group))
        result = times(context, result, _to_the(context, base, sign, coefficient, table.special))
    for alike in plain.values():
        term = terms.collapsed(context, alike)
        factor = apply(context, "exp", terms.written_out(context, replace(term, sign=1)))
        result = times(context, result, of_nonzero(factor, term.sign))
    return replace(table, terms=(result,), below=NOWHERE)


def _matters(context: Context, mask: Known, table: Table) -> bool:
    """A mask that is false only in special cells changes nothing, but would tie its term to more axes."""
    zero = masks.tidy([masks.invert(context, mask)])
    return not table.special or masks.occurs(context, (masks.tidy(zero + outside(context, table.special)),))


def _to_the(context: Context, base: Factor, sign: int, coefficient: Term, special: Pattern) -> Term:
    """base ** (sign · coefficient). In the `special` cells the base may be anything, even negative."""
    parts = [base]
    if coefficient != Term():
        exponent = terms.written_out(context, coefficient)
        if not exponent.axes and base.axes and _drifts(base):
            # Each level of a recursion multiplies the log of this scale by alpha. Apart, it cancels.
            context.rules.add("rescale")
            where = masks.project(context, outside(context, special), base.axes)
            total = terms.summed(context, Term(((base, 1),), where), base.axes)
            scale = factors.product(context, (*total.powers, (number(context, size(base.axes)), -1)))
            parts = [scale, apply(context, "divide", base, scale)]
        parts = [apply(context, "power", part, exponent) for part in parts]
    return Term(terms.gathered(item for part in parts for item in of_nonzero(part, sign).powers))


def _drifts(base: Factor) -> bool:
    """Whether its scale may be far from 1, and is worth the three steps that take it out."""
    if isinstance(base, Varying):
        return base.powers >= (1 if size(base.axes) >= 32 else 2)
    assert isinstance(base, Known)
    return not 1e-8 < base.values.mean() < 1e8


def power(context: Context, base: Table, exponent: Table) -> Table:
    whole = _small_whole_number(context, exponent)
    first = base.terms[0]
    if whole and not (base.above or base.below) and (abs(whole) <= 2 or len(base.terms) > 1 or not first.is_positive):
        term = _product(context, base)
        if all(abs(power * whole) <= 64 for _, power in term.powers):
            context.rules.add("whole-power")
            result = replace(base, terms=(terms.whole_power(term, abs(whole)),))
            return result if whole > 0 else divide(context, Table((Term(),)), result)
    result = exp(context, multiply(context, exponent, log(context, base)))
    unknown = either(context, base.unknown, exponent.unknown)  # unlike a product, even beside a 0
    return replace(result, unknown=unknown, undefined=either(context, base.undefined, exponent.undefined))


def _small_whole_number(context: Context, table: Table) -> int | None:
    term = table.terms[0]
    if table.special or len(table.terms) > 1 or term.masks or term.logarithm:
        return None
    if any(factor.axes or not isinstance(factor, Known) for factor, _ in term.powers):
        return None
    value = terms.written_out(context, term)
    return int(value.values) if isinstance(value, Known) and abs(value.values) <= 64 and value.values % 1 == 0 else None


def total(context: Context, table: Table, over: Axes) -> Table:
    above, below, unknown, undefined = (
        somewhere(context, pattern, over) for pattern in (table.above, table.below, table.unknown, table.undefined)
    )
    finite = tuple(terms.summed(context, term, over) for term in table.terms)
    return _clashing(context, Table(finite, above, below, unknown, undefined))


@dataclass(frozen=True)
class Distribution:
    """A `Normalize` that has not been carried out, so that sums and selections can still reach its weights."""

    weights: Table
    over: Axes
    empty: Empty


def distribution(context: Context, table: Table, over: Axes, empty: Empty) -> Distribution:
    if masks.occurs(context, minus(context, table.above, table.unknown)):
        raise Unplannable("a weight is infinite")
    return Distribution(weights(context, table), over, empty)


def normalize(context: Context, rows: Distribution, *, last: bool = False) -> Table:
    """The `last` one divides the very weights that it added up, so that no probability is over 1."""
    table, over = rows.weights, rows.over
    inner, outer = split_by(table.terms[0].powers, over)
    if outer:
        context.rules.add("cancel")
    term = Term(inner, table.terms[0].masks)
    if last:
        term = replace(of_nonzero(factors.product(context, inner, term.masks)), masks=term.masks)
    totals = terms.summed(context, Term(term.powers, tuple(mask for mask in term.masks if touches(mask, over))), over)
    result = Term(terms.gathered(term.powers + terms.raised(totals.powers, -1)), term.masks)
    unknown, undefined = somewhere(context, table.unknown, over), somewhere(context, table.undefined, over)
    empty = masks.complement(context, masks.exists(context, term.masks, over))
    if rows.empty == "undefined":
        unknown, undefined = either(context, unknown, empty), either(context, undefined, minus(context, empty, unknown))
    elif rows.empty == "uniform" and empty:
        result = terms.plus(context, result, Term(((number(context, size(over)), -1),), masks.union(context, empty)))
    return Table((result,), unknown=unknown, undefined=undefined)
