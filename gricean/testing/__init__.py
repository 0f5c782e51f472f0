"""Makes pytest tests of an implementation, and of a model's findings."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from gricean_spec import BadInput, GriceanError, load

if TYPE_CHECKING:
    from gricean.checking import Report

__all__ = ["conformance_tests", "finding_tests"]


def conformance_tests(
    model: Any, query: str | Sequence[str] | None = None, candidate: Any = None, **options: Any
) -> Callable[..., None]:
    """A test for each query, to be given a name that starts with `test_`. The arguments are those of `check`.

    `extreme=True` adds a second test for each query. A path is looked for beside the test file first.
    """
    import pytest

    model, candidate = _beside_caller(model), _beside_caller(options.pop("results", candidate))
    queries = [query] if query is None or isinstance(query, str) else list(query)
    if not queries:
        raise BadInput("there is no query to test", "give one, such as L1.")
    ranges = {"": False, "-extreme": True} if options.pop("extreme", False) else {"": False}
    runs = [
        pytest.param((text, wide), id=(text or "results") + end) for text in queries for end, wide in ranges.items()
    ]

    def test(request: pytest.FixtureRequest, run: tuple[str | None, bool]) -> None:
        from gricean.checking import Mismatch, check
        from gricean.testing.acceptance import objection
        from gricean.testing.session import Deviations

        chosen = {name: request.config.getoption(f"gricean_{name}", None) for name in ("seed", "cases")}
        arguments = {**options, **{name: x for name, x in chosen.items() if x is not None}, "extreme": run[1]}

        def report(**changes: Any) -> "Report":
            try:
                return check(model, run[0], candidate, **{**arguments, **changes})
            except Mismatch as mismatch:
                return mismatch.report

        known: Deviations | None = request.config.pluginmanager.get_plugin(Deviations.NAME)
        entry = known.entries.get(request.node.nodeid) if known else None
        try:
            problem = objection(report, request.node.nodeid, entry)
        except GriceanError as error:
            problem = str(error)
        if problem:
            pytest.fail(problem, pytrace=False)
        if entry:
            pytest.xfail(f"known deviation: {entry.reason}")

    test.is_conformance_test = True  # type: ignore[attr-defined]
    return pytest.mark.parametrize("run", runs)(test)


def finding_tests(
    model: Any, *, effort: float = 1, time_limit: float | None = 60, **settings: Any
) -> Callable[..., None]:
    """A test for each finding of the model, to be given a name that starts with `test_`. `unknown` fails."""
    import pytest

    try:
        instance = load(_beside_caller(model), **settings)
        unusable = None if instance.findings else f"{instance.name} has no findings: add some to its Model."
    except GriceanError as error:
        unusable = str(error)
    if unusable:
        # One failing test, and not an error in collection, which would stop the whole suite.
        return lambda: pytest.fail(unusable, pytrace=False)

    def test(finding: Any) -> None:
        from gricean.proving.findings import decide_finding

        try:
            decided = decide_finding(instance, finding, effort=effort, time_limit=time_limit)
            if decided.as_expected:
                return
            says = f"\n  {finding.says}" if finding.says else ""
            problem = f"{finding.name} should be {decided.expected}, and is {decided.verdict.verdict}{says}"
            problem += f"\n{decided.verdict}"
        except GriceanError as error:
            problem = str(error)
        pytest.fail(problem, pytrace=False)

    findings = [pytest.param(finding, id=finding.name) for finding in instance.findings]
    return cast(Callable[..., None], pytest.mark.parametrize("finding", findings)(test))


def _beside_caller(thing: Any) -> Any:
    """So that a suite runs from any folder."""
    caller = sys._getframe(2).f_globals.get("__file__")
    if caller and isinstance(thing, str | os.PathLike) and Path(thing).suffix:
        path = Path(caller).parent / thing
        return path if path.is_file() else thing
    return thing
