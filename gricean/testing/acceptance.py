"""Whether the result of a check is what a known deviation records, and no more."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from gricean.checking import Report
from gricean.checking.mistakes.catalogue import kinds
from gricean.output.formats import json_value
from gricean.pytest_plugin import DEVIATIONS
from gricean.testing.deviations import VERSION, Deviation


def objection(check: Callable[..., Report], test: str, entry: Deviation | None) -> str | None:
    """Why the test fails, if it does."""
    report = check(exhaustive=True) if entry else check()  # so that one mistake does not hide another
    if entry is None:
        return (
            f"{report}{_offer(report, test, f'add this to {DEVIATIONS}, under `version = {VERSION}`')}"
            if report.failure
            else None
        )
    if not report.failure:
        return f"the known deviation no longer applies: remove {test} from {entry.file}\n  ({entry.reason})\n{report}"
    if entry.tolerance:
        if not (report := check(tolerance=entry.tolerance)).failure:
            return None
    elif _is_recorded(report, entry):
        return None
    accepted = " and ".join(entry.kinds) or (
        f"errors up to {entry.tolerance:g}" if entry.tolerance else "other numbers"
    )
    heading = f"this is not the known deviation: {entry.file} accepts {accepted} ({entry.reason})"
    return f"{heading}\n{report}{_offer(report, test, 'replace the entry with this')}"


def _is_recorded(report: Report, entry: Deviation) -> bool:
    if entry.answers:
        return entry.answers == _digest(report)
    # A diagnosis reproduces every answer, so a further mistake either changes it or leaves none.
    found = _description(report)
    return (
        sorted(entry.kinds) == found.get("kinds")
        and entry.settings == found.get("settings", {})
        and set(found.get("says", ())) <= set(entry.says) <= {kind.says for kind in report.diagnosis}
    )


def _description(report: Report) -> dict[str, Any]:
    """The fields that pin this failure down. Empty if nothing can, as for a crash."""
    assert report.failure
    if not report.diagnosis:
        return {"answers": _digest(report)} if report.seed is None else {}  # Only saved results have no seed.
    versions = Counter(kind.name for kind in kinds(report.failure.case.model))
    fields = {
        "kinds": sorted(kind.name for kind in report.diagnosis),
        "settings": {name: json_value(x) for kind in report.diagnosis for name, x in kind.settings.items()},
        "says": [kind.says for kind in report.diagnosis if not kind.settings and versions[kind.name] > 1],
    }
    return {name: value for name, value in fields.items() if value}


def _digest(report: Report) -> str:
    cells = [
        [
            t.case.query.text,
            json_value(t.case.sent),
            index.tolist(),
            f"{c.actual[tuple(index)]:.12g}",
            f"{c.expected[tuple(index)]:.12g}",
        ]
        for t in report.trials
        if (c := t.comparison)
        for index in np.argwhere(c.wrong)
    ]
    lines = sorted(json.dumps(cell, sort_keys=True) for cell in cells)
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _offer(report: Report, test: str, action: str) -> str:
    if not (fields := _description(report)):
        return ""
    lines = [f"{name} = {_toml(value)}" for name, value in {"test": test, **fields, "reason": ""}.items()]
    return "\n  ".join([f"\nIf it is meant, {action}, and give the reason:", "[[deviation]]", *lines])


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (
            f"{key if key.isidentifier() and key.isascii() else _toml(key)} = {_toml(x)}" for key, x in value.items()
        )
        return "{ " + ", ".join(pairs) + " }"
    return json.dumps(value, ensure_ascii=False)
