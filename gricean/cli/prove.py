"""`gricean prove`."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gricean.cli import options
from gricean.display.findings import reach
from gricean.output import Format, check_folder, note, print_json, print_rows, progress, say
from gricean.output.formats import json_value
from gricean_spec import BadInput, load, shipped_models
from gricean_spec.loading import find

if TYPE_CHECKING:
    from gricean.proving import Verdict


def command(
    model: Annotated[str | None, Argument(metavar="[MODEL]", help="Without it, every shipped model.")] = None,
    claim: Annotated[str | None, Argument(metavar="[CLAIM]", help="Or a finding's name. Without it, all.")] = None,
    set_: options.Set = None,
    free: options.Free = None,
    where: options.Where = None,
    sweep: options.Sweep = None,
    certificate: Annotated[
        Path | None, Option(metavar="FILE", help="Save the proof. A sweep saves FILE-1, FILE-2 and so on.")
    ] = None,
    effort: options.Effort = 1,
    time_limit: options.TimeLimit = 60,
    format: options.FormatOption = Format.table,
    digits: options.Digits = None,
) -> int:
    """Decide a claim over a whole range of the parameters, or decide a model's findings.

    Exit status: 0 proved, or every finding as expected; 1 refuted, or a finding not as expected; 3 unknown.

    Example: gricean prove apples-joint 'L1(access=n | utterance=all) == 1' --free base_rate --sweep n=1..20
    """
    from gricean.proving import Proved
    from gricean.proving.deciding import budget, decide

    settings = options.read_settings(set_)
    sweeps = options.read_sweeps(sweep, settings)
    if certificate:
        check_folder(certificate)
    if claim is None or not re.search("[<>=≤≥≠(]", claim):  # Every claim compares, so this is a finding's name.
        if free or where:
            raise BadInput("a finding has its own range", "give a claim to go with --free or --where.")
        if (model is None and (settings or sweeps)) or (claim is None and certificate):
            raise BadInput("this needs a model, and --certificate a claim too", "write gricean prove MODEL CLAIM.")
        return _findings(model, claim, settings, sweeps, certificate, format, effort, time_limit)

    family = find(model)
    points = list(options.each_setting(sweeps))
    verdicts = []
    for point in progress(points, len(points)):
        fixed = settings | point
        instance, allowed = load(family, **fixed), budget(effort, time_limit)
        verdicts.append(decide(instance, claim, options.read_free(free), where, fixed, allowed, digits))
    if format is Format.json:
        print_json({"results": [{"name": None, **verdict.to_json()} for verdict in verdicts]})
    elif format is Format.table and len(verdicts) == 1:
        say(str(verdicts[0]))
    else:
        rows = [
            (*map(json_value, p.values()), v.verdict, v.range, _detail(v))
            for p, v in zip(points, verdicts, strict=True)
        ]
        print_rows([*sweeps, "verdict", "range", "detail"], rows, format, title=claim)
        if format is Format.table and (unproved := [v for v in verdicts if not isinstance(v, Proved)]):
            say(f"\n{unproved[0]}")
    _save(verdicts, certificate)
    kinds = {verdict.verdict for verdict in verdicts}
    return 1 if "refuted" in kinds else 3 if "unknown" in kinds else 0


def _detail(verdict: "Verdict") -> str:
    found = {**getattr(verdict, "counterexample", {}), **getattr(verdict, "cell", {})}
    place = ", ".join(f"{name} = {value}" for name, value in found.items())
    return f"fails at {place}" if place else str(getattr(verdict, "reason", ""))


def _save(verdicts: Sequence["Verdict"], path: Path | None) -> None:
    from gricean.proving import Proved

    if path is None:
        return
    for i, verdict in enumerate(verdicts, start=1):
        target = path if len(verdicts) == 1 else path.with_stem(f"{path.stem}-{i}")
        if isinstance(verdict, Proved):
            verdict.save(target)
        note(f"Saved {target}." if isinstance(verdict, Proved) else f"There is no proof to save as {target}.")


def _findings(
    model: str | None,
    name: str | None,
    settings: Mapping[str, Any],
    sweeps: Mapping[str, Sequence[Any]],
    certificate: Path | None,
    format: Format,
    effort: int,
    time_limit: float,
) -> int:
    from gricean.proving import decide_findings

    references = [model] if model else shipped_models()
    runs = [
        (point, decided)
        for point in progress(options.each_setting(sweeps), prod(map(len, sweeps.values())))
        for decided in decide_findings(
            *(load(reference, **settings, **point) for reference in references),
            names=[name] if name else None,
            jobs=os.cpu_count() or 1,
            effort=effort,
            time_limit=time_limit,
        )
    ]
    if not runs:
        raise BadInput(f"{model} has no findings", "give a claim, or add Finding(…) to the model.")
    if format is Format.json:
        about = ({"name": d.name, "model": d.model, "says": d.finding.says} for _, d in runs)
        outcomes = ({**d.verdict.to_json(), "expected": d.expected, "as_expected": d.as_expected} for _, d in runs)
        print_json({"results": [{**b, **a} for a, b in zip(about, outcomes, strict=True)]})
    elif format is Format.table and name and len(runs) == 1:
        say(f"{runs[0][1].finding.says}\n{runs[0][1].verdict}".strip())
    else:
        rows = [
            (
                *[d.model] * (model is None),
                *map(json_value, point.values()),
                d.name,
                d.verdict.verdict,
                "yes" if d.as_expected else "NO",
                reach(_detail(d.verdict) or d.verdict.range, d.finding),
            )
            for point, d in runs
        ]
        print_rows([*["model"] * (model is None), *sweeps, "finding", "verdict", "as expected", "range"], rows, format)
    _save([verdict for _, d in runs for verdict in d.verdicts], certificate)
    counts = Counter(d.verdict.verdict for _, d in runs)
    surprises = {d.name: d.verdict.verdict for _, d in runs if not d.as_expected}
    tally = ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))
    note(f"{tally}. " + (f"Not as expected: {', '.join(surprises)}." if surprises else "Every finding is as expected."))
    wrong = {d.verdict.verdict for _, d in runs if not d.as_expected}
    return 1 if wrong - {"unknown"} else 3 if wrong else 0
