"""Test vectors: exact answers at fixed inputs, for implementations that cannot be run from Python."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from gricean.checking import games
from gricean.checking.cases import Answer, Case, Floats
from gricean.checking.comparison import compare
from gricean.checking.inputs import Space, conventions
from gricean.checking.mistakes.catalogue import TRANSPOSED, Kind, kinds
from gricean.checking.mistakes.diagnosis import Allowance, work
from gricean.checking.mistakes.rivals import Rivals
from gricean.output.formats import json_settings
from gricean_oracle import FormulaTooLarge, Value, exact_doubles, exact_values
from gricean_spec import Instance, Undecided, load
from gricean_spec.errors import InvalidCell
from gricean_spec.labels import plain_label
from gricean_spec.questions import Query

VERSION = 1
_LATER_KINDS = {"Recycled"}  # A version keeps its bytes, so it has no flags for these.

_INPUTS, _DEEPER_INPUTS, _EXTREME_INPUTS = 8, 3, 40
_WORK = 60_000  # cells of all the tables of the inputs
_FLAG_WORK = 350_000  # the same for the mistakes that are tried on them
_OVERHEAD, _ROW_WORK = 400, 6  # of one evaluation and of one written row, in cells
_LONGEST_EXACT, _MOST_EXPONENTIALS = 2000, 60
_FORMULA_TEXT = 100_000  # characters for one table, beyond its rationals
_RATIONAL = re.compile(r"[-0-9/]+")
_PATIENCE = 3  # formulas of one table that may prove too long, before its others are left out
_CLEARLY = 1e-6  # A flag promises a difference that a careful test would see.


def vectors(model: Any, query: str | None = None, *, inputs: bool = False, **settings: Any) -> dict[str, Any]:
    """A suite for every table of a model, or for one query. The same call always gives the same suite.

    With `inputs`, each case also has its settings as a program is sent them.
    """
    instance = load(model, **settings)
    queries = [query] if query else list(instance.tables)[::-1]
    space, extreme = (Space.of(instance, queries[0], None, settings, flag) for flag in (False, True))
    default = space.case({})
    assert default is not None
    written = sum(instance.query(text).node.size for text in queries)
    count = int(np.clip(_WORK // (work(default) + _ROW_WORK * written), 1, _INPUTS)) if space.varied else 0
    suite, allowance = _Suite(kinds(instance, space.varied), inputs), Allowance(_WORK, work(default))
    usual = [case for case in map(space.case, [{}, *space.spread(count)]) if case and allowance(case)]
    for text in queries:
        for case in usual:
            suite.add(Case(case.model, case.model.query(text), case.sent), is_extreme=False)
    if games.is_game(instance) and not query and "depth" in instance.structure.keys() - instance.named:
        # Some mistakes show only above the first level.
        deeper = instance.with_settings(depth=instance.structure["depth"] + 1)
        space = Space.of(deeper, list(deeper.tables)[-1], None, settings, extreme=False)
        for case in filter(None, map(space.case, space.spread(_DEEPER_INPUTS, seed=1))):
            suite.add(case, is_extreme=False)
    for given in extreme.spread(_EXTREME_INPUTS) if count == _INPUTS else ():
        if suite.budget > -_FLAG_WORK / 2 and (found := extreme.case(given)) and allowance(found):
            suite.add(found, is_extreme=True)
    return {
        "format": "gricean-vectors",
        "version": VERSION,
        "model": instance.name,
        "flags": dict(sorted(suite.caught.items())),
        "cases": list(suite.cases.values()),
    }


class _Suite:
    def __init__(self, options: list[Kind], with_inputs: bool) -> None:
        self.with_inputs = with_inputs
        firsts = {kind.name: kind for kind in options[::-1] if kind.name not in _LATER_KINDS}
        self.options = [kind for kind in options if kind.pairs or kind is firsts.get(kind.name)]
        self.cases: dict[str, dict[str, Any]] = {}
        self.caught: dict[str, str] = {}
        self.too_long, self.written = Counter[str](), Counter[str]()
        self.budget = _FLAG_WORK

    def add(self, case: Case, is_extreme: bool) -> None:
        """An extreme input stays only if it catches something new, such as an empty row or underflow."""
        query, settings = case.query, _settings(case.model)
        # The id depends on the input alone, so it stays the same when cases are added.
        digest = hashlib.sha256(json.dumps([settings, query.text]).encode()).hexdigest()[:10]
        if (name := f"{case.model.name}/{query.table or 'query'}/{digest}") in self.cases:
            return
        with suppress(InvalidCell, Undecided):
            flags = self._flags(case, is_extreme)
            if flags or not is_extreme:
                self.cases[name] = {
                    "id": name,
                    "flags": sorted(flags),
                    "extreme": is_extreme,
                    "settings": settings,
                    **({"inputs": dict(case.sent)} if self.with_inputs else {}),
                    "table": query.table or query.text,
                    "query": query.text,
                    "given": {},
                    "rows": list(self._rows(query)),
                }
                self.caught = flags | self.caught

    def _flags(self, case: Case, is_extreme: bool) -> dict[str, str]:
        """The kinds whose usual version a case catches. Once the budget is spent, only new ones are looked for."""
        expected, rivals, found = exact_doubles(case.query), Rivals(case), dict[str, str]()
        cost = work(case) + _OVERHEAD
        for kind in self.options:
            is_wanted = (
                self.budget > -_FLAG_WORK / 2 if kind.name not in self.caught else self.budget > 0 and not is_extreme
            )
            # Underflow is costly to predict, and ordinary inputs do not reach it.
            if not is_wanted or kind.name in found or (kind.blurred and not is_extreme) or not rivals.applies(kind):
                continue
            self.budget -= cost
            if (cells := rivals([kind])) is not None and _differs(case, cells, expected):
                found[kind.name] = kind.says
        is_turned = expected.ndim > 1 and (expected.T.shape != expected.shape or _differs(case, expected.T, expected))
        return found | ({TRANSPOSED.name: TRANSPOSED.says} if is_turned and (found or not is_extreme) else {})

    def _rows(self, query: Query) -> Iterator[dict[str, Any]]:
        labels = product(*([(axis.name, plain_label(label)) for label in axis.labels] for axis in query.axes))
        has_formulas = self.too_long[query.text] < _PATIENCE and self.written[query.text] < _FORMULA_TEXT
        for cell, value in zip(labels, exact_values(query).flat, strict=True):
            number, exact = value.double(), None
            if has_formulas and value.defined:
                exact = _formula(value)
                self.too_long[query.text] += exact is None
                self.written[query.text] += len(exact) if exact and not _RATIONAL.fullmatch(exact) else 0
                has_formulas = exact is not None and self.written[query.text] < _FORMULA_TEXT
            finite = number if math.isfinite(number) else None if math.isnan(number) else str(number)
            key = "probability" if query.is_probability else "value"
            yield {**dict(query.fixed), **dict(cell), key: finite, "exact": exact}


def _formula(value: Value) -> str | None:
    """None if it is long. With many exponentials it would be, and finding that out takes seconds."""
    if value.exponentials <= _MOST_EXPONENTIALS:
        with suppress(FormulaTooLarge):
            return text if len(text := value.text()) <= _LONGEST_EXACT else None
    return None


def _differs(case: Case, cells: Floats, expected: Floats) -> bool:
    with np.errstate(invalid="ignore"):
        return bool((compare(case, Answer(cells), expected, _CLEARLY).wrong & ~(abs(cells - expected) < 1e-12)).any())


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
