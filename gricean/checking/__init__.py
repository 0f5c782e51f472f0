"""Tests other implementations against the oracle, shrinks a failure, and names the mistake."""

import os
from collections.abc import Collection
from typing import Any

from gricean.checking.answers.printing import Scale
from gricean.checking.candidates.functions import Function
from gricean.checking.candidates.programs import Program
from gricean.checking.candidates.webppl import WebPPL
from gricean.checking.cases import Candidate
from gricean.checking.inputs import Space
from gricean.checking.judging import judge
from gricean.checking.reports import Mismatch, Report
from gricean.checking.search import search
from gricean.checking.suites import vectors
from gricean_spec import BadInput, limits, load
from gricean_spec.errors import shorten

__all__ = ["Mismatch", "Report", "WebPPL", "check", "vectors"]

TIMEOUT = 30.0


def check(
    model: Any,
    query: str | None = None,
    candidate: Any = None,
    *,
    results: str | os.PathLike[str] | None = None,
    scale: Scale = "plain",
    vary: Collection[str] | None = None,
    extreme: bool = False,
    seed: int = 0,
    cases: int | None = None,
    exhaustive: bool = False,
    tolerance: float | None = None,
    timeout: float = TIMEOUT,
    **settings: Any,
) -> Report:
    """Test an implementation against the oracle. Returns a report, or raises `Mismatch`, an AssertionError.

    `candidate` is a function that names the settings that it takes, a command as a list of words, a `WebPPL`, or the
    path of saved results, whose numbers `scale` may say are "log" or "percent". Settings that are given do not vary.
    The search ends once a failure is plain, unless it is `exhaustive`.
    """
    __tracebackhide__ = True
    if tolerance is not None and not 0 <= tolerance < 1:
        raise BadInput(
            f"the tolerance is {tolerance}", "it is relative: give a number from 0 to below 1, such as 1e-6."
        )
    if not 0 < timeout < 1e6 or (cases is not None and cases < 1):
        raise BadInput("the timeout and the number of cases must be above 0")
    limits.require(cases or 0, limits.REPEATS, "cases", "ask for fewer.")
    if (candidate is None) == (results is None):
        raise BadInput("check needs one thing to test", "give a function, a program, a WebPPL file or saved results.")
    instance = load(model, **settings)
    if isinstance(path := results or candidate, str | os.PathLike):
        report = judge(path, instance, query, scale, tolerance)
    elif query is None:
        raise BadInput("nothing says which table to check", f"give a query, such as {list(instance.tables)[-1]}.")
    else:
        tested = _candidate(candidate, timeout)
        try:
            takes = tested.takes(instance)
            listed = [vary] if isinstance(vary, str) else vary
            # What a function takes must be sent, so there `vary` only holds the others still.
            held = set(takes) - set(listed) if takes is not None and listed is not None else set()
            if listed is not None and takes is not None and (extra := set(listed) - set(takes)):
                raise BadInput(f"{tested.name} does not take {min(extra)}", "vary only what it takes.")
            space = Space.of(instance, query, listed if takes is None else takes, {*settings, *held}, extreme)
            report = search(space, tested, seed, cases, tolerance, exhaustive)
        finally:
            tested.close()
    if report.failure:
        raise Mismatch(report)
    return report


def _candidate(thing: Any, timeout: float) -> Candidate:
    if isinstance(thing, Function | Program | WebPPL):
        return thing
    if isinstance(thing, list | tuple) and all(isinstance(word, str | os.PathLike) for word in thing):
        return Program([os.fspath(word) for word in thing], timeout)
    if not callable(thing):
        raise BadInput(f"{shorten(repr(thing))} cannot be checked", "give a function, a command, or a path.")
    return Function(thing, timeout)
