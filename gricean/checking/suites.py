"""Test vectors: exact answers at fixed inputs, for implementations that cannot be run from Python."""

import hashlib
import json
import math
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from gricean.checking import games
from gricean.checking.candidates import Answer, Case
from gricean.checking.comparison import compare
from gricean.checking.diagnosis import work
from gricean.checking.inputs import Settings, Space, conventions
from gricean.checking.mistakes import Kind, computed, kinds
from gricean.output.formats import json_settings
from gricean_oracle import FormulaTooLarge, exact_doubles, exact_values
from gricean_spec import Instance, Undecided, load
from gricean_spec.errors import InvalidCell
from gricean_spec.labels import plain_label

VERSION = 1

_INPUTS, _EXTREME_INPUTS = 8, 24
_WORK = 150_000  # cells of all the tables of the inputs
_FLAG_WORK = 600_000  # the same for the mistakes that are tried on them
_LONGEST_EXACT = 2000
_CLEARLY = 1e-6  # A flag promises a difference that a careful test would see.


def vectors(model: Any, query: str | None = None, **settings: Any) -> dict[str, Any]:
    """A suite for every table of a model, or for one query. The same call always gives the same suite."""
    instance = load(model, **settings)
    queries = [query] if query else list(instance.tables)
    space = Space.of(instance, queries[-1], None, settings, extreme=False)
    options, default = kinds(instance, space.varied), space.case({})
    assert default is not None
    count = int(np.clip(_WORK // work(default), 1, _INPUTS)) if space.varied else 0
    inputs: list[Settings] = [{}, *space.spread(count)]
    # Extreme inputs stay only if they catch something new, such as an empty row or underflow.
    extreme = Space.of(instance, queries[-1], None, settings, extreme=True)
    extras = extreme.spread(_EXTREME_INPUTS) if count == _INPUTS else []
    cases, caught, budget = {}, {}, _FLAG_WORK
    for i, given in enumerate([*inputs, *extras]):
        if (whole := space.case(given)) is None:
            continue
        is_extra = i >= len(inputs)
        for text in queries[-1:] if is_extra else queries[::-1]:
            case = Case(whole.model, whole.model.query(text), whole.sent)
            with suppress(InvalidCell, Undecided):
                tried = [kind for kind in options if not (is_extra and kind.name in caught)] if budget > 0 else []
                flags, spent = _flags(case, tried)
                budget -= spent * work(case)
                if flags or not is_extra:
                    caught |= {name: says for name, says in flags.items() if name not in caught}
                    entry = _entry(case, sorted(flags), is_extra)
                    cases[entry["id"]] = entry
    return {
        "format": "gricean-vectors",
        "version": VERSION,
        "model": instance.name,
        "flags": dict(sorted(caught.items())),
        "cases": list(cases.values()),
    }


def _flags(case: Case, options: list[Kind]) -> tuple[dict[str, str], int]:
    """The kinds whose usual version a case catches, and how many were evaluated."""
    expected, found, spent = exact_doubles(case.query), dict[str, str](), 0
    firsts = {kind.name: kind for kind in options[::-1]}
    for kind in (kind for kind in options if kind.pairs or kind is firsts[kind.name]):
        if kind.name not in found and (cells := computed(case, [kind])) is not None:
            spent += 1
            if (compare(case, Answer(cells), expected, _CLEARLY).wrong & ~(abs(cells - expected) < 1e-12)).any():
                found[kind.name] = kind.says
    if expected.ndim == 2 and (expected.shape[0] != expected.shape[1] or not np.allclose(expected, expected.T)):
        found["Transposed"] = "the table is transposed"
    return found, spent


def _settings(model: Instance) -> dict[str, Any]:
    unused = {
        name
        for name in conventions(model)
        if model.structure.get(name) is getattr(model.family.arguments.get(name), "default", 0)
    }
    settings = {name: x for name, x in json_settings(model).items() if name not in unused}
    if games.is_game(model) and "lexicon" not in settings:
        settings = {"lexicon": games.written_out(model)["lexicon"], **settings}
    return settings


def _entry(case: Case, flags: list[str], is_extreme: bool) -> dict[str, Any]:
    query, settings = case.query, _settings(case.model)
    labels = product(*([(axis.name, plain_label(label)) for label in axis.labels] for axis in query.axes))
    rows = []
    for cell, value in zip(labels, exact_values(query).flat, strict=True):
        number, exact = value.double(), None
        with suppress(FormulaTooLarge):
            exact = value.text() if value.defined and len(value.text()) <= _LONGEST_EXACT else None
        finite = number if math.isfinite(number) else None if math.isnan(number) else str(number)
        rows.append(
            {
                **dict(query.fixed),
                **dict(cell),
                "probability" if query.is_probability else "value": finite,
                "exact": exact,
            }
        )
    # The id depends on the input alone, so it stays the same when cases are added.
    digest = hashlib.sha256(json.dumps([settings, query.text]).encode()).hexdigest()[:10]
    return {
        "id": f"{case.model.name}/{query.table or 'query'}/{digest}",
        "flags": flags,
        "extreme": is_extreme,
        "settings": settings,
        "table": query.table or query.text,
        "query": query.text,
        "given": {},
        "rows": rows,
    }
