"""A cell as a polynomial in some of its parts, so that the signs of the coefficients can be read."""

from collections.abc import Sequence

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from gricean_oracle.cells import Cell, walk
from gricean_oracle.orthants import MOST_TERMS
from gricean_oracle.prover.checker.rejection import require

_MOST_DEGREE = 5000


def as_polynomial(root: Cell, atoms: Sequence[Cell]) -> fmpq_mpoly:
    context = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")
    made = dict(zip(atoms, context.gens(), strict=True))
    for cell in walk(root, known=made):
        x = [made[operand] for operand in cell.operands]
        if cell.kind == "number":
            made[cell] = context.constant(cell.value)
        elif cell.kind == "sum":
            made[cell] = sum((k * term for k, term in zip(cell.value, x, strict=True)), context.constant(0))
        elif cell.kind == "multiply" and len(x[0]) * len(x[1]) <= MOST_TERMS:
            made[cell] = x[0] * x[1]
        else:
            require(cell.kind == "power" and cell.operands[0] in atoms, "an expression is not a short polynomial")
            made[cell] = x[0] ** cell.value
        require(made[cell].total_degree() <= _MOST_DEGREE, "a polynomial's degree is too high")
    return made[root]
