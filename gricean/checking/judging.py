"""Judges saved results. They cannot be run again, so after a mismatch it asks whether they were described wrongly."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from gricean.checking import games
from gricean.checking.answers.printing import Scale
from gricean.checking.answers.saved import answers_in, saved_document
from gricean.checking.cases import Answer
from gricean.checking.comparison import compare
from gricean.checking.mistakes.diagnosis import Trial, diagnose
from gricean.checking.reports import Report, nearly, not_vacuous
from gricean.files.documents import FilePath
from gricean.files.orientation import transposed
from gricean_spec import BadInput, GriceanError, Instance
from gricean_spec.labels import label_text

_MOST_TABLES = 10
_GUESS_WORK = 20_000  # cells of all the tables of a file's cases, past which no other description is tried
_VALUES = np.outer(10.0 ** np.arange(-2, 2), np.arange(100, 1000) / 100).ravel()  # 0.01 to 99.9, in three digits


@dataclass(frozen=True)
class _Saved:
    document: Any
    name: str
    scale: Scale
    tolerance: float | None

    def trials(self, model: Instance, query: str | None) -> list[Trial]:
        answers = answers_in(self.document, self.name, model, query, self.scale)
        return [Trial.of(case, answer, self.tolerance) for case, answer in answers]

    def matches(self, model: Instance, query: str | None, **settings: Any) -> bool:
        with suppress(GriceanError):
            trials = self.trials(model.with_settings(**settings), query)
            return all(trial.passes for trial in trials) and any(trial.informative for trial in trials)
        return False

    def matches_transposed(self, model: Instance, query: str | None) -> bool:
        if not games.is_game(model) or model.structure["lexicon"] is None:
            return False
        is_small = len(model.axes["utterance"]) * len(model.axes["state"]) <= _GUESS_WORK
        return is_small and self.matches(model, query, lexicon=games.transposed_lexicon(model))


def judge(path: FilePath, model: Instance, query: str | None, scale: Scale, tolerance: float | None) -> Report:
    saved = _Saved(saved_document(path, model), Path(path).name, scale, tolerance)
    try:
        trials = saved.trials(model, query)
    except BadInput:
        if saved.matches_transposed(model, query):
            raise transposed("the lexicon", f"{saved.name} fits it only the other way round") from None
        raise
    report = Report(model.name, saved.name, trials)
    if not (failing := [trial for trial in trials if not trial.passes]):
        return not_vacuous(report)
    smallest = min(failing, key=lambda trial: trial.work)
    stated = {name for trial in trials for name, x in trial.case.sent.items() if x != smallest.case.sent.get(name)}
    found = diagnose(trials, stated, tolerance)
    tables = dict.fromkeys(trial.case.query.text for trial in trials)
    holds = [f"{text} is right" for text in tables if all(t.case.query.text != text for t in failing)][:_MOST_TABLES]
    holds += [f"the numbers look right as {flag} would read them" for flag in _scales(trials)]
    if not found.named and sum(trial.work for trial in trials) <= _GUESS_WORK:
        holds += _other_descriptions(saved, model, query, smallest)
    return replace(report, failure=smallest, found=found, holds=holds + nearly(trials))


def _scales(trials: Sequence[Trial]) -> list[str]:
    found = [trial.comparison for trial in trials if trial.comparison]
    actual = np.concatenate([cells.actual[cells.compared & ~np.isnan(cells.expected)] for cells in found])
    expected = np.concatenate([cells.expected[cells.compared & ~np.isnan(cells.expected)] for cells in found])
    with np.errstate(all="ignore"):
        readings = {"--percent": actual / 100}
        if (actual < 0).any():  # A 0 is either log 1 or an absent cell.
            readings["--log"] = np.where(actual == 0, expected.round(), np.exp(np.nan_to_num(actual, nan=-np.inf)))
        return [flag for flag, read in readings.items() if np.allclose(read, expected, rtol=0.02, atol=0.006)]


def _other_descriptions(saved: _Saved, model: Instance, query: str | None, failure: Trial) -> Iterator[str]:
    """Each is a guess, and is told only if the whole file then agrees with the oracle."""
    if saved.matches_transposed(model, query):
        yield "right with the lexicon transposed: give it a row for each utterance"
    if query is not None:
        for other in _other_queries(model, query, failure):
            if saved.matches(model, other):
                yield f"right as the query '{other}'"
    for name in model.numbers():
        if name not in failure.case.sent:
            value = _fitting_value(failure, name, saved.tolerance)
            if value is not None and saved.matches(model, query, **{name: value}):
                yield f"right with `--set {name}={value:g}`, if that is what the results were computed at"


def _other_queries(model: Instance, query: str, failure: Trial) -> Iterator[str]:
    """Results that name no condition stand for each of its labels, but are more often the row of one."""
    asked, reply = failure.case.query, failure.reply
    if query not in model.tables or not isinstance(reply, Answer) or reply.axes is None:
        return
    unnamed = [axis for axis in asked.axes if axis not in asked.outcomes and axis.name not in reply.axes]
    outcomes = ", ".join(axis.name for axis in asked.outcomes if axis.name in reply.axes)
    if len(unnamed) == 1 and outcomes:
        yield from (f"{query}({outcomes} | {unnamed[0].name}={label_text(label)})" for label in unnamed[0].labels[:100])


def _fitting_value(failure: Trial, name: str, tolerance: float | None) -> float | None:
    """The shortest decimal that would explain a failure, found in floats, if the user forgot to give this parameter."""
    from gricean_impl import Compiled

    case, reply, found = failure.case, failure.reply, failure.comparison
    if not isinstance(reply, Answer) or found is None or case.query.node.size * len(_VALUES) > 4_000_000:
        return None
    within = case.model.parameters[name].within
    decimals = (f"{x:.3g}" for x in (*_VALUES, 0, *-_VALUES))
    values = np.array([float(text) for text in sorted(decimals, key=len) if Fraction(text) in within])
    try:
        tables = Compiled(case.model.query(case.query.text, free=[name]), {})(**{name: values})
    except GriceanError:
        return None
    summed = tuple(i + 1 for i, axis in enumerate(case.query.axes) if axis.name not in found.axes)
    with np.errstate(invalid="ignore"):
        gaps = abs(tables.sum(summed) - found.actual) - found.allowed
    near = np.flatnonzero((gaps[:, found.wrong] <= 1e-3).all(axis=1))
    return next((float(values[i]) for i in near[:200] if compare(case, reply, tables[i], tolerance).matches), None)
