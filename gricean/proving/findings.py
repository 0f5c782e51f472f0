"""Decides the findings that a model ships."""

import math
import multiprocessing
import time
from collections.abc import Collection, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product
from typing import Any

from gricean.proving.deciding import budget, decide
from gricean.proving.verdicts import Verdict
from gricean_spec import BadInput, Finding, Instance, limits, load
from gricean_spec.errors import did_you_mean, shorten
from gricean_spec.loading import shipped_models

_ALONE = 1.0  # seconds of work before other processes are worth starting


@dataclass(frozen=True)
class Decided:
    model: str
    finding: Finding
    verdicts: tuple[Verdict, ...]  # one for each setting of the finding's `each`

    @property
    def name(self) -> str:
        return self.finding.name

    @property
    def expected(self) -> str:
        return "proved" if self.finding.holds else "refuted"

    @property
    def verdict(self) -> Verdict:
        """The verdict on the whole finding: one counterexample refutes it, and it is proved only at every setting."""
        return min(self.verdicts, key=lambda verdict: ("refuted", "unknown", "proved").index(verdict.verdict))

    @property
    def as_expected(self) -> bool:
        return self.verdict.verdict == self.expected

    @property
    def seconds(self) -> float:
        return sum(verdict.seconds for verdict in self.verdicts)


def _verdicts(model: Instance, finding: Finding, effort: float, time_limit: float | None) -> tuple[Verdict, ...]:
    count = math.prod(map(len, finding.each.values()))
    limits.require(count, limits.REPEATS, "repeats of one finding", "use fewer values in `each`.")
    verdicts = []
    try:
        if not count:
            raise BadInput(f"the finding {finding.name} is made at no setting", "give `each` some values.")
        for values in product(*finding.each.values()):
            settings = {**finding.settings, **dict(zip(finding.each, values, strict=True))}
            instance, allowed = model.with_settings(**settings), budget(effort, time_limit)
            verdicts.append(decide(instance, finding.claim, finding.free, finding.where, settings, allowed))
    except BadInput as error:
        error.source = error.source or finding.source
        raise
    return tuple(verdicts)


def decide_finding(model: Any, finding: Finding, *, effort: float = 1, time_limit: float | None = 60) -> Decided:
    model = load(model)
    return Decided(model.name, finding, _verdicts(model, finding, effort, time_limit))


def _in_worker(name: str, position: int, effort: float, time_limit: float | None) -> tuple[Verdict, ...]:
    model = load(name)
    return _verdicts(model, model.findings[position], effort, time_limit)


def _is_as_shipped(model: Instance) -> bool:
    """Such a model is made again in another process from its name alone."""
    defaults = all(value is model.family.arguments[name].default for name, value in model.structure.items())
    return defaults and not model.given and model.family.reference in shipped_models()


def decide_findings(
    *models: Any, names: Collection[str] | None = None, jobs: int = 1, effort: float = 1, time_limit: float | None = 60
) -> list[Decided]:
    """Decide the findings of the models (by default, all shipped ones), or those of them that are in `names`."""
    instances = [load(model) for model in models or shipped_models()]
    known = [finding.name for model in instances for finding in model.findings]
    if missing := [name for name in names or () if name not in known]:
        raise BadInput(f"there is no finding named {shorten(missing[0])}", did_you_mean(missing[0], known))
    work = [(m, i) for m in instances for i, finding in enumerate(m.findings) if names is None or finding.name in names]
    start, decided = time.monotonic(), list[Decided]()
    for done, (model, i) in enumerate(work):
        rest = work[done:]
        if jobs > 1 < len(rest) and time.monotonic() - start > _ALONE and all(_is_as_shipped(m) for m, _ in rest):
            return decided + _in_parallel(rest, jobs, effort, time_limit)
        decided.append(decide_finding(model, model.findings[i], effort=effort, time_limit=time_limit))
    return decided


def _in_parallel(work: Sequence[tuple[Instance, int]], jobs: int, effort: float, limit: float | None) -> list[Decided]:
    pool = ProcessPoolExecutor(min(jobs, len(work), 16), multiprocessing.get_context("spawn"))
    try:
        futures = [pool.submit(_in_worker, model.family.reference, i, effort, limit) for model, i in work]
        return [Decided(m.name, m.findings[i], future.result()) for (m, i), future in zip(work, futures, strict=True)]
    finally:
        pool.shutdown(cancel_futures=True)
