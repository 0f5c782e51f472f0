"""Exact evaluation of a model's equations, cell by cell, and the prover that stands on it.

`tables` turns nodes into cells by `rules`. `forms` reduces a cell to a quotient of polynomials, which `formulas`
writes out, and `balls` encloses it in an Arb ball, which `rounding` turns into digits.
"""

from gricean_oracle.quotients import FormulaTooLarge
from gricean_oracle.values import Value, exact_doubles, exact_values

__all__ = ["FormulaTooLarge", "Value", "exact_doubles", "exact_values"]
