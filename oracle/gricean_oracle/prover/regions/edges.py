"""The sign that a factor takes near the ends of some parameters' ranges.

A claim that must hold for every cost can begin to fail only in the limit of a large cost. No single cost then refutes
it on the whole of a stretch, but the limit does.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from gricean_oracle.cells import Cell
from gricean_oracle.prover.checker.calculus import derivative, names_in
from gricean_oracle.prover.search.exponentials import exponential_terms
from gricean_oracle.prover.search.ladder import Ladder
from gricean_oracle.quotients import FormulaTooLarge

_MOST_TERMS, _MOST_ORDER, _MOST_NAMES = 16, 4, 3


def _rescaled(ladder: Ladder, cell: Cell, name: str) -> Iterator[Cell]:
    """Cells with the sign of `cell`: itself, and its numerator over each of its exponentials and powers."""
    yield cell
    graph, forms = ladder.graph, ladder.facts.forms[0]
    form = forms(cell)
    sign = ladder.sign(forms.cell_of(form.denominator, form.generators), 3)
    if not sign or len(terms := exponential_terms(form, forms)) > _MOST_TERMS:
        return
    for _, largest in terms:
        gaps = [ladder.simplified(graph.subtract(exponent, largest)) for _, exponent in terms]
        parts = [graph.multiply(k, graph.exp(gap)) for (k, _), gap in zip(terms, gaps, strict=True)]
        yield graph.multiply(graph.number(sign), graph.add(*parts))
    for generator, degree in zip(form.generators, form.numerator.degrees(), strict=True):
        if generator.name == name and generator.cell.sign == 1 and degree > 0:
            parts = []
            for degrees, k in form.numerator.terms():
                kept = [0 if g is generator else d for g, d in zip(form.generators, degrees, strict=True)]
                rest = forms.cell_of(form.numerator.context().from_dict({tuple(kept): sign * k}), form.generators)
                parts.append(graph.divide(rest, graph.power(generator.cell, int(degree + sum(kept) - sum(degrees)))))
            yield graph.add(*parts)


def _edge(ladder: Ladder, cell: Cell, name: str, side: int) -> Cell | None:
    graph = ladder.graph
    with suppress(FormulaTooLarge):
        for scaled in _rescaled(ladder, cell, name):
            for _ in range(_MOST_ORDER):
                if not ladder.define(scaled) or (limit := ladder.limit(scaled, name, side, 3)) is None:
                    break
                if not limit.finite or ladder.sign(limit) != 0:
                    return limit
                if not ladder.facts.end(name, side).finite:
                    break
                # What starts from 0 takes the sign of its slope, read inwards.
                scaled = graph.multiply(graph.number(-side), derivative(graph, scaled, name))
    return None


def edges(ladder: Ladder, cell: Cell, others: Sequence[str]) -> Iterator[Cell]:
    """Cells without the `others`. Where one of them is not 0, `cell` has its sign at some value of the others."""
    names = [name for name in others if cell.finite and name in names_in(cell)]
    if not names:
        if not cell.finite or ladder.define(cell):
            ladder.sign(cell)
            yield cell
    elif len(names) <= _MOST_NAMES:
        for side in (-1, 1):
            if edge := _edge(ladder, cell, names[0], side):
                yield from edges(ladder, edge, names[1:])
