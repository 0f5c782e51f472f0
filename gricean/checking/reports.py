"""What a check found, for a reader and as JSON."""

import json
import shlex
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gricean.checking.cases import Answer, Fault
from gricean.checking.mistakes.catalogue import Kind
from gricean.checking.mistakes.diagnosis import Diagnosis, Trial, has_numbers
from gricean.output.formats import json_value
from gricean_oracle import FormulaTooLarge, exact_values
from gricean_spec.errors import BadInput, shorten
from gricean_spec.labels import plain_label

_MOST_ROWS = 12
_MOST_OUTPUT = 4000


def _flags(settings: Mapping[str, Any]) -> str:
    texts = {name: x if isinstance(x := json_value(value), str) else json.dumps(x) for name, value in settings.items()}
    return " ".join(f"--set {shlex.quote(f'{name}={text}')}" for name, text in texts.items())


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@dataclass(frozen=True, eq=False)
class Report:
    """`failure` is the simplest input that fails. `holds` says under which conditions the candidate is right."""

    model: str
    candidate: str
    trials: Sequence[Trial]
    varied: Sequence[str] = ()
    failure: Trial | None = None
    found: Diagnosis = field(default_factory=Diagnosis)
    holds: Sequence[str] = ()
    replay: str = ""
    seed: int | None = None

    @property
    def verdict(self) -> str:
        return "mismatch" if self.failure else "match"

    @property
    def cells(self) -> int:
        return sum(int(t.comparison.compared.sum()) for t in self.trials if t.comparison)

    @property
    def skipped(self) -> int:
        return sum(int((~t.comparison.compared).sum()) for t in self.trials if t.comparison)

    @property
    def precision(self) -> str:
        sources = dict.fromkeys(t.comparison.precision for t in self.trials if t.comparison and t.comparison.precision)
        return f"the precision of {list(sources)[-1]}" if sources else "1e-9"

    @property
    def diagnosis(self) -> tuple[Kind, ...]:
        return self.found.named

    @property
    def input(self) -> dict[str, Any] | None:
        return dict(self.failure.case.sent) if self.failure else None

    def differences(self) -> list[dict[str, Any]]:
        """The first cells that differ at the failing input, with their exact values."""
        if not self.failure or not (c := self.failure.comparison):
            return []
        query = self.failure.case.query
        axes = [axis for axis in query.axes if axis.name in c.axes]
        values = exact_values(query) if len(axes) == len(query.axes) else None
        rows = []
        for index in map(tuple, np.argwhere(c.wrong)[:_MOST_ROWS]):
            exact = None
            with suppress(FormulaTooLarge):
                exact = values[index].text() if values is not None and values[index].defined else None
            numbers = {"expected": c.expected[index], "actual": c.actual[index]}
            rows.append(
                {
                    "cell": {axis.name: plain_label(axis.labels[i]) for axis, i in zip(axes, index, strict=True)},
                    **{
                        key: float(x) if np.isfinite(x) else None if np.isnan(x) else str(x)
                        for key, x in numbers.items()
                    },
                    "exact": exact,
                }
            )
        return rows

    def to_json(self) -> dict[str, Any]:
        reply = self.failure.reply if self.failure else None
        fault = (
            {"kind": reply.kind, "message": reply.message, "output": reply.output} if isinstance(reply, Fault) else None
        )
        return {
            "verdict": self.verdict,
            "cells": self.cells,
            "input": self.input,
            "diagnosis": [{"kind": k.name, "says": k.says, "settings": json_value(k.settings)} for k in self.diagnosis],
            "model": self.model,
            "query": self.failure.case.query.text if self.failure else None,
            "cases": len(self.trials),
            "skipped": self.skipped,
            "precision": self.precision,
            "varied": list(self.varied),
            "seed": self.seed,
            "differences": self.differences(),
            "fault": fault,
            "not_separated": list(self.found.tied),
            "holds": list(self.holds),
            "replay": self.replay or None,
        }

    def __str__(self) -> str:
        scope = f"{_count(self.cells, 'cell')} in {_count(len(self.trials), 'case')}, compared to {self.precision}"
        scope += f"; {_count(self.skipped, 'cell')} never mentioned, and skipped" if self.skipped else ""
        scope += f"; varied: {', '.join(self.varied) or 'nothing'} (seed {self.seed})" if self.seed is not None else ""
        if not self.failure:
            return f"match: {self.candidate} agrees with {self.model}\n  {scope}"
        reply, failing = self.failure.reply, sum(not trial.passes for trial in self.trials)
        what = (
            reply.message
            if isinstance(reply, Fault)
            else f"differs from {self.failure.case.query.text} of {self.model}"
        )
        settings = [
            f"  {name} = {shorten(json.dumps(x, ensure_ascii=False), 400)}" for name, x in (self.input or {}).items()
        ]
        lines = [f"{failing:,} failing; {scope}", "input:" if settings else "input: the defaults", *settings]
        lines += self._defaults() + self._table() + self._explanation() + self._nan_origins()
        if isinstance(reply, Fault) and reply.output.strip():
            lines += ["its output:", textwrap.indent(reply.output.rstrip()[-_MOST_OUTPUT:], "  ")]
        if self.replay:
            lines += ["replay:", textwrap.indent(self.replay, "  ")]
        return f"mismatch: {self.candidate} {what}\n" + textwrap.indent("\n".join(lines), "  ")

    def _defaults(self) -> list[str]:
        """Saved results are easily compared at settings that the user forgot to give."""
        assert self.failure
        numbers = self.failure.case.model.numbers() if self.seed is None else {}
        unsaid = [f"{name} = {json_value(x)}" for name, x in numbers.items() if name not in self.failure.case.sent]
        return [f"  by default, unless you --set them: {shorten(', '.join(unsaid), 200)}"] if unsaid else []

    def _nan_origins(self) -> list[str]:
        if (
            not self.failure
            or not isinstance(reply := self.failure.reply, Answer)
            or not (c := self.failure.comparison)
        ):
            return []
        places = ", ".join(f"{operation} at {place}" for operation, place in reply.invalid.items())
        return [f"NumPy made NaN in {places}"] if places and np.isnan(c.actual[c.wrong]).any() else []

    def _table(self) -> list[str]:
        if not (found := self.differences()):
            return []

        def shown(x: Any) -> str:
            return "NaN" if x is None else f"{x:.12g}" if isinstance(x, float) else str(x)

        rows = [[*found[0]["cell"], "actual", "expected", "exact"]]
        for row in found:
            rows.append(
                [
                    *map(str, row["cell"].values()),
                    shown(row["actual"]),
                    shown(row["expected"]),
                    shorten(row["exact"] or "", 90),
                ]
            )
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        assert self.failure and self.failure.comparison
        more = int(self.failure.comparison.wrong.sum()) - len(found)
        return lines + [f"… and {_count(more, 'more cell')}"] * (more > 0)

    def _explanation(self) -> list[str]:
        holds = [f"  {sentence}" for sentence in self.holds]
        if self.diagnosis:
            settings = {name: x for kind in self.diagnosis for name, x in kind.settings.items()}
            cure = f"; with `{_flags(settings)}` it matches" if all(kind.settings for kind in self.diagnosis) else ""
            names = ", ".join(kind.name for kind in self.diagnosis)
            return [f"diagnosis ({names}): {', and '.join(kind.says for kind in self.diagnosis)}{cure}"]
        if self.found.tied:
            heading = "diagnosis: none, since these inputs are too few to settle it. They would fit:"
            if not has_numbers(self.trials):
                heading = (
                    "diagnosis: none, since the answers hold only NaN or 0. Check an earlier table. These would fit:"
                )
            return [heading, *(f"  - {says}" for says in self.found.tied[:6]), *holds]
        is_fault = self.failure is not None and isinstance(self.failure.reply, Fault)
        return holds if is_fault else ["diagnosis: no known kind fits", *holds]


def nearly(trials: Sequence[Trial]) -> list[str]:
    """A sentence for answers that are only a little off, as after rounding or with some steps in single floats."""
    found = [trial.comparison for trial in trials if trial.comparison]
    if len(found) < len(trials):
        return []
    actual = np.concatenate([cells.actual[cells.wrong] for cells in found])
    expected = np.concatenate([cells.expected[cells.wrong] for cells in found])
    given = np.concatenate([cells.actual[np.isfinite(cells.actual)] for cells in found])
    with np.errstate(all="ignore"):
        places = next((places for places in range(10) if (given == given.round(places)).all()), 0)
        if places and (abs(actual - expected) <= 0.5000001 * 10.0**-places).all():
            return [f"right but for rounding to {_count(places, 'decimal')}: give more digits"]
        worst = np.nan_to_num(abs(actual / expected - 1), nan=1).max(initial=0)
    return [f"right to a relative error of {worst:.2g}, which --tolerance can allow"] if worst < 1e-3 else []


def not_vacuous(report: Report) -> Report:
    if not any(trial.informative for trial in report.trials):
        raise BadInput(
            "there is nothing to compare: the model is undefined in every cell given",
            "check the query and the settings.",
        )
    return report


class Mismatch(AssertionError):
    """The candidate is wrong. `report` says how."""

    def __init__(self, report: Report) -> None:
        super().__init__(str(report))
        self.report = report

    def __reduce__(self) -> tuple[Any, ...]:
        return AssertionError, self.args
