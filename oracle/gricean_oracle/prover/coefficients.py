"""A polynomial is positive on an open box if, once the box is mapped to the positive orthant, its coefficients are."""

from collections.abc import Sequence
from math import prod

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from gricean_oracle.cells import Cell, sign_of, to_fmpq, walk
from gricean_oracle.prover.boxes import Effort, require
from gricean_spec.intervals import Interval

_TERMS, _DEGREE = 200_000, 5000


def as_polynomial(root: Cell, atoms: Sequence[Cell]) -> fmpq_mpoly:
    context = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")
    made = dict(zip(atoms, context.gens(), strict=True))
    for cell in walk(root, known=made):
        x = [made[operand] for operand in cell.operands]
        if cell.kind == "number":
            made[cell] = context.constant(cell.value)
        elif cell.kind == "sum":
            made[cell] = sum((k * term for k, term in zip(cell.value, x, strict=True)), context.constant(0))
        elif cell.kind == "multiply" and len(x[0]) * len(x[1]) <= _TERMS:
            made[cell] = x[0] * x[1]
        else:
            require(cell.kind == "power" and cell.operands[0] in atoms, "an expression is not a short polynomial")
            made[cell] = x[0] ** cell.value
        require(made[cell].total_degree() <= _DEGREE, "a polynomial's degree is too high")
    return made[root]


def orthant_sign(polynomial: fmpq_mpoly, ranges: Sequence[Interval], effort: Effort) -> int | None:
    """Put low + t, high − t or (high + low · t)/(1 + t) for each variable, and clear the denominators."""
    context = polynomial.context()
    variables = context.gens()
    for i, within in enumerate(ranges):
        if (degree := int(polynomial.degrees()[i])) <= 0 or (within.low == 0 and within.high is None):
            continue
        if within.low is None and within.high is None:
            return None
        size = min(len(polynomial) * (degree + 1), prod(int(d) + 1 for d in polynomial.degrees()))
        if size > _TERMS:
            return None
        effort.spend(size * (3 + degree // 2))

        def put(into: fmpq_mpoly, value: fmpq_mpoly, i: int = i) -> fmpq_mpoly:
            return into.compose(*variables[:i], value, *variables[i + 1 :])

        t = variables[i]
        if within.low is None:
            polynomial = put(polynomial, to_fmpq(within.high or 0) - t)
        elif within.high is None:
            polynomial = put(polynomial, to_fmpq(within.low) + t)
        else:
            unit = put(polynomial, to_fmpq(within.low) + to_fmpq(within.high - within.low) * t)
            reverse = {(*k[:i], degree - k[i], *k[i + 1 :]): coefficient for k, coefficient in unit.terms()}
            polynomial = put(context.from_dict(reverse), 1 + t)
    signs = set(map(sign_of, polynomial.coeffs())) or {0}
    return signs.pop() if len(signs) == 1 else None
