"""Runs a candidate on many inputs, shrinks a failure, and finds out what does hold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gricean.checking import games
from gricean.checking.candidates import Answer, Candidate, Case, Fault
from gricean.checking.comparison import compare
from gricean.checking.diagnosis import Trial, diagnose, work
from gricean.checking.inputs import Settings, Space
from gricean.checking.reports import Report
from gricean.output.formats import json_value
from gricean_oracle import exact_doubles
from gricean_spec import BadInput, Undecided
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

    def cases(self, inputs: Iterable[Settings]) -> Iterator[tuple[Settings, Case]]:
        """Those inputs at which the model has an answer."""
        for settings in inputs:
            if case := self.space.case(settings):
                try:
                    exact_doubles(case.query) if self.space.extreme else None
                except (InvalidCell, Undecided):
                    continue
                yield settings, case

    def run(self, inputs: Iterable[Settings]) -> list[tuple[Settings, Trial]]:
        asked = list(self.cases(inputs))
        replies = self.candidate.answer([case for _, case in asked]) if asked else []
        trials = []
        for (settings, case), reply in zip(asked, replies, strict=False):
            try:
                trials.append((settings, Trial.of(case, reply, self.tolerance)))
            except InvalidCell:  # A range may be declared wider than the equations allow.
                if not settings:
                    raise
        return trials

    def shrink(self, settings: Settings, trial: Trial) -> Trial:
        """Step by step to a simpler input that fails in the same way. A slow candidate is asked a step's worth at once."""
        kind, slow = getattr(trial.reply, "kind", None), self.candidate.slow_start
        rounds = 0 if kind == "timeout" else _SLOW_ROUNDS if slow else _ROUNDS
        for _ in range(rounds):
            steps = list(self.space.simpler(settings))
            tried = (pair for batch in ([steps] if slow else [[step] for step in steps]) for pair in self.run(batch))
            found = next(((s, t) for s, t in tried if not t.passes and getattr(t.reply, "kind", None) == kind), None)
            if found is None:
                break
            settings, trial = found
        return trial

    def holds(self, failing: Sequence[Settings]) -> list[str]:
        """The settings whose neutral value cures every failure that is tried."""
        found = []
        for name in (name for name in self.space.varied if name != "lexicon"):
            probes = [{key: x for key, x in s.items() if key != name} for s in failing[:_PROBES]]
            trials = self.run(probes) if all(name in settings for settings in failing) else []
            if len(trials) == len(probes) and all(trial.passes for _, trial in trials):
                neutral = {"prior": "with a flat prior", "costs": "without costs"} if self.space.game else {}
                found.append(
                    f"right {neutral.get(name) or f'when {name} = {json_value(self.space.model.settings[name])}'}"
                )
        if all("lexicon" in settings and not games.is_whole(settings["lexicon"]) for settings in failing):
            found.append("right when each word is true of something, and each state has a word")
        return found


def search(space: Space, candidate: Candidate, seed: int, count: int | None, tolerance: float | None) -> Report:
    finder, default = Search(space, candidate, tolerance), space.case({})
    assert default is not None
    most = _SLOW_CASES if candidate.slow_start else MOST_CASES
    results = finder.run(space.generate(count or int(np.clip(_WORK // work(default), FEWEST_CASES, most)), seed))
    trials = [trial for _, trial in results]
    report = Report(space.model.name, candidate.name, trials, space.varied, seed=seed)
    failing = [(settings, trial) for settings, trial in results if not trial.passes]
    if not failing:
        return _not_vacuous(report)
    # The defaults cannot be shrunk, so a generated input of the same size goes before them.
    settings, trial = min(
        failing, key=lambda pair: (getattr(pair[1].reply, "kind", "") != "timeout", work(pair[1].case), not pair[0])
    )
    smallest = finder.shrink(settings, trial)
    found = diagnose([*trials, smallest], space.varied, tolerance)
    is_stuck = isinstance(trial.reply, Fault) and trial.reply.kind in ("timeout", "protocol")
    holds = [] if found.named or is_stuck else finder.holds([settings for settings, _ in failing])
    return replace(report, failure=smallest, found=found, holds=holds, replay=candidate.replay(smallest.case))


def judge(model: str, name: str, answers: Sequence[tuple[Case, Answer]], tolerance: float | None) -> Report:
    """Compares and diagnoses answers that were saved."""
    trials = [Trial.of(case, answer, tolerance) for case, answer in answers]
    report = Report(model, name, trials)
    if not (failing := [trial for trial in trials if not trial.passes]):
        return _not_vacuous(report)
    smallest = min(failing, key=lambda trial: work(trial.case))
    stated = {
        name for trial in trials for name in trial.case.sent if trial.case.sent[name] != smallest.case.sent.get(name)
    }
    tables = dict.fromkeys(trial.case.query.text for trial in trials)
    holds = [f"{text} is right" for text in tables if all(t.case.query.text != text for t in failing)][:_PROBES]
    scales: dict[str, Any] = {"--percent": lambda x: x / 100, "--log": np.exp}
    for flag, undo in scales.items():
        with np.errstate(all="ignore"):
            if all(
                compare(c, replace(a, values=undo(a.values)), exact_doubles(c.query), 0.02).matches for c, a in answers
            ):
                holds.append(f"the numbers look right as {flag} would read them")
    return replace(report, failure=smallest, found=diagnose(trials, stated, tolerance), holds=holds)


def _not_vacuous(report: Report) -> Report:
    if not any(trial.comparison and trial.comparison.informative for trial in report.trials):
        raise BadInput(
            "there is nothing to compare: the model is undefined in every cell given",
            "check the query and the settings.",
        )
    return report
