"""Exact values and labelled results, as cells and tables."""

import math
from decimal import Decimal
from itertools import product
from typing import Any

from gricean.display.listings import Cell, Listing, Maths, escape, plain
from gricean_spec import limits

_MOST_COLUMNS = 8
_MOST_DIGITS = 3000  # Python refuses to write a longer integer
_MOST_MARKUP = 20_000
_MOST_CELLS = 100_000


def formula(value: Any) -> str:
    """LaTeX for a SymPy value, whose symbols are users' names."""
    from sympy import nan
    from sympy.printing.latex import LatexPrinter, greek_letters_set

    from gricean.output import latex_text

    class Printer(LatexPrinter):  # type: ignore[misc]
        def _print_Symbol(self, symbol: Any, style: str = "plain") -> str:
            name = str(symbol.name)
            if name in greek_letters_set and name != "omicron":
                return "\\" + name
            return name if len(name) == 1 and name.isascii() else rf"\textit{{{latex_text(name)}}}"

        def _print_Rational(self, number: Any) -> str:
            top, bottom = (f"{Decimal(abs(int(part))):f}" for part in (number.p, number.q))  # str() has a limit
            return "-" * bool(number.p < 0) + (top if number.q == 1 else rf"\frac{{{top}}}{{{bottom}}}")

    return r"\mathrm{undefined}" if value is nan else str(Printer().doprint(value))


def _mathml(value: Any) -> str:
    from sympy.printing.mathml import MathMLPresentationPrinter

    class Printer(MathMLPresentationPrinter):  # type: ignore[misc]
        def _print_Symbol(self, symbol: Any, style: str = "plain") -> Any:
            element = self.dom.createElement("mi")
            element.appendChild(self.dom.createTextNode(symbol.name))
            return element

    if any(max(abs(x.p), x.q).bit_length() > 3 * _MOST_DIGITS for x in value.atoms() if x.is_Rational):
        return ""
    # SymPy writes entities as text, which the DOM then escapes.
    markup = str(Printer().doprint(value)).replace("&amp;", "&")
    return f'<math displaystyle="true">{markup}</math>' if len(markup) < _MOST_MARKUP else ""


def cell(value: Any, digits: int | None) -> Cell:
    if isinstance(value, str | Maths):
        return value
    if not hasattr(value, "free_symbols"):
        return "undefined" if math.isnan(value) else f"{value:.{digits or 6}g}"
    if value.is_Float or (digits and value.is_number and value.is_finite):
        return str(value if digits is None else value.evalf(digits))
    if (source := formula(value)) == r"\mathrm{undefined}":
        return "undefined"
    markup = _mathml(value)
    if value.is_number and value.is_finite and not value.is_Integer:
        markup += f" ≈ {escape(value.evalf(6))}"
    return Maths(source, source, markup or "a formula too long to show")


def array_listing(result: Any, digits: int | None) -> Listing:
    """A short last dimension runs across; a long one runs down, with the others."""
    limits.require(result.size, _MOST_CELLS, "cells in a typeset table", "select some, or save them as CSV.")
    labels = [[plain(label) for label in result[dim].values.tolist()] for dim in result.dims]
    wide = result.ndim > 1 and result.shape[-1] <= _MOST_COLUMNS
    heads = [f"{result.dims[-1]} = {label}" for label in labels.pop()] if wide else [str(result.name or "value")]
    cells = result.values.reshape(-1, len(heads))
    rows = [[*row, *(cell(x, digits) for x in values)] for row, values in zip(product(*labels), cells, strict=True)]
    return Listing([*map(str, result.dims[: len(labels)]), *heads], rows)
