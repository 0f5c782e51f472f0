"""A polynomial is positive on an open box if, once the box is mapped to the positive orthant, its coefficients are."""

from collections.abc import Callable, Sequence
from math import prod

from flint import fmpq_mpoly

from gricean_oracle.cells import sign_of, to_fmpq
from gricean_spec.intervals import Interval

MOST_TERMS = 200_000


def orthant_sign(
    polynomial: fmpq_mpoly, ranges: Sequence[Interval], spend: Callable[[int], object] | None = None
) -> int | None:
    """The sign inside the ranges, if the coefficients show it. `spend` is told the cost of each step beforehand."""
    for i, within in enumerate(ranges):
        if (degree := int(polynomial.degrees()[i])) <= 0 or (within.low == 0 and within.high is None):
            continue
        size = min(len(polynomial) * (degree + 1), prod(int(d) + 1 for d in polynomial.degrees()))
        if size > MOST_TERMS or (within.low is None and within.high is None):
            return None
        if spend:
            spend(size * (3 + degree // 2))
        polynomial = _on_half_line(polynomial, i, within)
    signs = set(map(sign_of, polynomial.coeffs())) or {0}
    return signs.pop() if len(signs) == 1 else None


def _on_half_line(polynomial: fmpq_mpoly, i: int, within: Interval) -> fmpq_mpoly:
    """Put low + t, high − t or (high + low · t)/(1 + t) for variable i, and clear the denominators."""
    context = polynomial.context()
    variables, t = context.gens(), context.gen(i)

    def put(into: fmpq_mpoly, value: fmpq_mpoly) -> fmpq_mpoly:
        return into.compose(*variables[:i], value, *variables[i + 1 :])

    if within.low is None:
        return put(polynomial, to_fmpq(within.high or 0) - t)
    if within.high is None:
        return put(polynomial, to_fmpq(within.low) + t)
    unit = put(polynomial, to_fmpq(within.low) + to_fmpq(within.high - within.low) * t)
    degree = polynomial.degrees()[i]
    reverse = {(*k[:i], degree - k[i], *k[i + 1 :]): coefficient for k, coefficient in unit.terms()}
    return put(context.from_dict(reverse), 1 + t)
