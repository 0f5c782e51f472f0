"""Runs a candidate on many inputs, shrinks a failure, and finds out what does hold."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice, starmap

import numpy as np

from gricean.checking import games
from gricean.checking.cases import Answer, Candidate, Case, Fault, Floats
from gricean.checking.comparison import SINGLE, compare, fits_single, is_single
from gricean.checking.inputs import Settings, Space
from gricean.checking.mistakes.diagnosis import Allowance, Trial, diagnose, work
from gricean.checking.reports import Report, nearly, not_vacuous
from gricean.output.formats import json_value
from gricean_oracle import exact_doubles
from gricean_spec import Undecided
from gricean_spec.errors import InvalidCell

MOST_CASES, FEWEST_CASES = 100, 8
_WORK = 400_000  # cells of all the tables of all the cases
_SLOW_CASES, _SLOW_ROUNDS, _ROUNDS = 60, 12, 60
_PROBES = 10


@dataclass
class Search:
    space: Space
    candidate: Candidate
    tolerance: float | None
    is_single: bool = False  # An answer such as (1, 0) does not show its precision, but the candidate's others do.

    def cases(self, inputs: Iterable[Settings], allowance: Allowance | None) -> Iterator[tuple[Settings, Case, Floats]]:
        """Those inputs at which the model has an answer: a range may be declared wider than the equations allow."""
        for settings in inputs:
            if (case := self.space.case(settings)) and (allowance is None or allowance(case)):
                with suppress(*(InvalidCell, Undecided) if settings else ()):
                    yield settings, case, exact_doubles(case.query)

    def run(self, inputs: Iterable[Settings], allowance: Allowance | None = None) -> list[tuple[Settings, Trial]]:
        asked = list(self.cases(inputs, allowance))
        replies = self.candidate.answer([case for _, case, _ in asked]) if asked else []
        self.is_single |= any(isinstance(reply, Answer) and is_single(reply.values) for reply in replies)
        return [
            (settings, self._trial(case, reply, expected))
            for (settings, case, expected), reply in zip(asked, replies, strict=False)
        ]

    def _trial(self, case: Case, reply: Answer | Fault, expected: Floats) -> Trial:
        if isinstance(reply, Fault):
            return Trial(case, reply, None)
        if self.is_single and not reply.precision.source and fits_single(reply.values):
            reply = replace(reply, precision=SINGLE)
        return Trial(case, reply, compare(case, reply, expected, self.tolerance))

    def shrink(self, settings: Settings, trial: Trial) -> Trial:
        """Step by step to a simpler input that fails in the same way. A slow candidate is asked many at once."""
        kind, slow = getattr(trial.reply, "kind", None), self.candidate.slow_start
        rounds = 0 if kind == "timeout" else _SLOW_ROUNDS if slow else _ROUNDS
        passed: set[str] = set()
        for _ in range(rounds):
            steps = [step for step in self.space.simpler(settings) if repr(step) not in passed]
            found = None
            for batch in [steps] if slow else [[step] for step in steps]:
                alike = ((s, t) for s, t in self.run(batch) if not t.passes and getattr(t.reply, "kind", None) == kind)
                if found := next(alike, None):
                    break
                passed.update(map(repr, batch))
            if found is None:
                break
            settings, trial = found
        return trial

    def holds(self, failing: Sequence[Settings]) -> list[str]:
        """The neutral values that cure every failure that is tried: each alone, or else two together."""
        names = [name for name in self.space.varied if name != "lexicon"]
        cures: list[dict[str, Settings]] = [{name: way} for name in names for way in self.space.neutral(name)]
        found = [cure for cure in cures if self._cures(cure, failing)]
        if not found and not self.candidate.slow_start:
            pairs = (first | second for first, second in combinations(cures, 2) if first.keys() != second.keys())
            found = [cure for cure in islice(pairs, _PROBES) if self._cures(cure, failing)]
        sentences = ["right " + " and ".join(starmap(self._described, cure.items())) for cure in found]
        if all("lexicon" in settings and not games.is_whole(settings["lexicon"]) for settings in failing):
            sentences.append("right when each word is true of something, and each state has a word")
        return sentences

    def _cures(self, cure: dict[str, Settings], failing: Sequence[Settings]) -> bool:
        changes = {name: x for way in cure.values() for name, x in way.items()}
        probes = [{name: x for name, x in settings.items() if name not in cure} | changes for settings in failing]
        if any(probe in failing for probe in probes):
            return False
        batches = [probes[:_PROBES]] if self.candidate.slow_start else [probes[:2], probes[2 : 3 * _PROBES]]
        for batch in batches:
            trials = self.run(batch)
            if len(trials) < len(batch) or not all(trial.passes for _, trial in trials):
                return False
        return True

    def _described(self, name: str, way: Settings) -> str:
        if name in self.space.game:
            return {"prior": "with a flat prior", "costs": "without costs"}[name]
        return f"when {name} = {json_value(way.get(name, self.space.model.settings[name]))}"


def search(
    space: Space, candidate: Candidate, seed: int, count: int | None, tolerance: float | None, exhaustive: bool
) -> Report:
    finder, default = Search(space, candidate, tolerance), space.case({})
    assert default is not None
    most = _SLOW_CASES if candidate.slow_start else MOST_CASES
    batches = space.batches(count or int(np.clip(_WORK // work(default), FEWEST_CASES, most)), seed)
    allowance = None if count else Allowance(_WORK, work(default))
    results: list[tuple[Settings, Trial]] = []
    for batch in [chain.from_iterable(batches)] if candidate.slow_start else batches:
        results += finder.run(batch, allowance)
        is_plain = sum(not trial.passes for _, trial in results) >= _PROBES
        if (is_plain and not exhaustive) or any(_is_stuck(trial) for _, trial in results):
            break
    trials = [trial for _, trial in results]
    report = Report(space.model.name, candidate.name, trials, space.varied, seed=seed)
    failing = [(settings, trial) for settings, trial in results if not trial.passes]
    if not failing:
        return not_vacuous(report)
    # The defaults cannot be shrunk, so a generated input of the same size goes before them.
    settings, trial = min(failing, key=lambda pair: (not _is_stuck(pair[1]), pair[1].work, not pair[0]))
    smallest = finder.shrink(settings, trial)
    found = diagnose([*trials, smallest], space.varied, tolerance)
    holds = [] if found.named or _is_stuck(trial) else finder.holds([settings for settings, _ in failing])
    holds += nearly(trials)
    return replace(report, failure=smallest, found=found, holds=holds, replay=candidate.replay(smallest.case))


def _is_stuck(trial: Trial) -> bool:
    return isinstance(trial.reply, Fault) and trial.reply.kind in ("timeout", "protocol")
