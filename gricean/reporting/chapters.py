"""Works out what the report says about one model."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gricean.api import evaluate
from gricean.display.listings import Cell, Listing, Maths
from gricean.display.values import array_listing
from gricean.fitting import Comparison
from gricean.fitting.data import Data
from gricean.fitting.fits import compare_at
from gricean.proving.findings import Decided
from gricean_oracle import FormulaTooLarge, Value, exact_values
from gricean_spec import Instance, Study, Undecided
from gricean_spec.nodes import walk

_MOST_TABLE_CELLS = 250
_MOST_CHART_CELLS = 1_000_000
_MOST_EXACT_WORK = 60_000  # cells in all the tables behind a posterior
_MOST_EXACT_TEXT = 30


@dataclass(frozen=True, eq=False)
class Posterior:
    query: str
    floats: Any  # a DataArray, or one number
    listing: Listing | None
    is_exact: bool


@dataclass(frozen=True, eq=False)
class Chapter:
    model: Instance
    posteriors: Sequence[Posterior]
    findings: Sequence[Decided]
    studies: Sequence[tuple[Study, Comparison]]


def _queries(model: Instance) -> list[str]:
    """Each outcome of the last distribution, and of the one before: as a rule, the listener and the speaker."""
    queries = []
    for name, table in [pair for pair in model.tables.items() if pair[1].outcomes][:-3:-1]:
        axes = [axis for axis in model.axes if any(axis == own.name for own in table.axes)]
        outcomes = [axis for axis in axes if any(axis == own.name for own in table.outcomes)]
        given = ", ".join(axis for axis in axes if axis not in outcomes)
        queries += [f"{name}({outcome}{' | ' * bool(given)}{given})" for outcome in outcomes[:3]]
    return [query for query in queries if model.query(query).node.size <= _MOST_CHART_CELLS]


def _exact_cell(value: Value) -> Cell:
    """The certain digits, with the fraction beside them if it is short."""
    if not value.defined:
        return "undefined"
    decimal = value.decimal(6)
    try:
        text = value.text() if value.rational is not None else ""
    except FormulaTooLarge:
        text = ""
    if "/" not in text or len(text) > _MOST_EXACT_TEXT:
        return decimal
    top, bottom = text.split("/")
    return Maths(text, text, f"<math><mfrac><mn>{top}</mn><mn>{bottom}</mn></mfrac></math> <small>{decimal}</small>")


def _posterior(model: Instance, text: str) -> Posterior:
    query, floats = model.query(text), evaluate(model, text)
    if query.node.size > _MOST_TABLE_CELLS:
        return Posterior(text, floats, None, False)
    cells, is_exact = np.array(floats, dtype=object), False
    if sum(node.size for node in walk(query.node)) <= _MOST_EXACT_WORK:
        try:
            for index, value in np.ndenumerate(exact_values(query)):
                cells[index] = _exact_cell(value)
            is_exact = True
        except Undecided:
            cells = np.array(floats, dtype=object)
    from xarray import DataArray

    listing = array_listing(floats.copy(data=cells) if query.axes else DataArray(cells), None)
    defined = [row for row in listing.rows if row[-1] != "undefined" or row.count("undefined") == 1]
    return Posterior(text, floats, Listing(listing.columns, defined), is_exact)


def _fitted(model: Instance, study: Study) -> Comparison:
    def located(data: Any) -> Any:
        return Path(model.family.file).parent / data if isinstance(data, str | os.PathLike) else data

    prior = (study.prior[0], located(study.prior[1])) if study.prior else None
    return compare_at(
        model, study.query, Data(located(study.data)), study.sweep, study.settings, study.where, prior=prior
    )


def examine(model: Instance, queries: Sequence[str], findings: Sequence[Decided]) -> Chapter:
    posteriors = [_posterior(model, text) for text in queries or _queries(model)]
    studies = [(study, _fitted(model, study)) for study in model.equations.model.studies]
    return Chapter(model, posteriors, findings, studies)
