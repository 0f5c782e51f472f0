"""`gricean check`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gricean.cli import options, program_arguments
from gricean.output import Format, print_json, print_rows, say
from gricean_spec import BadInput, load
from gricean_spec.errors import did_you_mean
from gricean_spec.programs import run_file


def command(
    model: options.ModelArgument,
    query: Annotated[str | None, Argument(metavar="[QUERY]", help="The table that the candidate computes.")] = None,
    python: Annotated[str | None, Option(metavar="FILE:FUNCTION", help="A function that names its settings.")] = None,
    webppl: Annotated[Path | None, Option(metavar="FILE", help="An unmodified WebPPL program.")] = None,
    call: Annotated[str | None, Option(metavar="EXPRESSION", help="What to evaluate in the WebPPL program.")] = None,
    bind: Annotated[list[str] | None, Option(metavar="SETTING=VARIABLE", help="Set a WebPPL variable.")] = None,
    results: Annotated[Path | None, Option(metavar="FILE", help="Saved results, as JSON or CSV.")] = None,
    log: Annotated[bool, Option("--log", help="The saved numbers are natural logarithms.")] = False,
    percent: Annotated[bool, Option("--percent", help="The saved numbers are percentages.")] = False,
    set_: options.Set = None,
    vary: Annotated[list[str] | None, Option(metavar="NAMES", help="Send a program only these settings.")] = None,
    extreme: Annotated[bool, Option("--extreme", help="Add underflow, empty rows and tiny priors.")] = False,
    seed: Annotated[int, Option(metavar="N", help="Chooses the inputs.")] = 0,
    cases: Annotated[int | None, Option(metavar="N", help="How many inputs to try.  [default: up to 100]")] = None,
    tolerance: Annotated[float | None, Option(metavar="X", help="Relative; replaces the source's precision.")] = None,
    timeout: Annotated[float, Option(metavar="SECONDS", help="For one case.")] = 30,
    format: options.FormatOption = Format.table,
) -> int:
    """Test an implementation against the exact answers, shrink a failure, and name the mistake.

    Give one of --python, --webppl and --results, or a program after --, as in
    gricean check reference-game L1 -- Rscript mine.R

    Exit status: 0 match; 1 mismatch, or a fault in the candidate.
    """
    from gricean.checking import Mismatch, WebPPL, check

    program = program_arguments()
    if sum(map(bool, (python, webppl, results, program))) != 1:
        raise BadInput("check needs one thing to test", "give --python, --webppl, --results, or a program after --.")
    if bool(webppl) != bool(call) or (bind and not webppl):
        raise BadInput("--webppl, --call and --bind go together", "write --webppl FILE --call 'listener(utterance)'.")
    if (log and percent) or ((log or percent) and not results):
        raise BadInput("--log or --percent says what the numbers of --results are", "give one of them, with --results.")
    settings = options.read_settings(set_)
    instance = load(model, **settings)
    candidate: Any = results or program
    if python:
        candidate = _function(python, timeout)
    elif webppl and call:
        candidate = WebPPL(webppl, call, options.assignments(bind, "--bind", "write --bind alpha=alpha."), timeout)
    try:
        report = check(
            instance,
            query,
            candidate,
            scale="log" if log else "percent" if percent else "plain",
            vary=options.read_free(vary) if vary else None,
            extreme=extreme,
            seed=seed,
            cases=cases,
            tolerance=tolerance,
            timeout=timeout,
        )
    except Mismatch as mismatch:
        report = mismatch.report
    if format is Format.json:
        print_json(report.to_json())
    elif format is Format.table:
        say(str(report))
    else:
        row = (
            report.verdict,
            len(report.trials),
            report.cells,
            report.skipped,
            "; ".join(k.says for k in report.diagnosis),
        )
        print_rows(["verdict", "cases", "cells", "skipped", "diagnosis"], [row], format)
    return 1 if report.failure else 0


def _function(reference: str, timeout: float) -> Any:
    from gricean.checking.candidates.functions import Function

    file, _, name = reference.rpartition(":")
    if not file or not name.isidentifier():
        raise BadInput(f"--python {reference} names no function", "write --python mine.py:listener.")
    if Path(file).suffix.lower() in (".r", ".js", ".jl", ".m", ".wppl"):
        hint = "give a program after --, as in -- Rscript mine.R; or use --webppl, or save its --results."
        raise BadInput(f"--python takes a Python file, and {file} is none", hint)
    module = run_file(Path(file))
    if not callable(function := getattr(module, name, None)):
        names = [key for key, value in vars(module).items() if callable(value)]
        raise BadInput(f"{file} has no function {name}", did_you_mean(name, names))
    stem = Path(file).stem
    is_importable = stem.isidentifier() and Path(file).parent == Path()
    loads = (
        f"from {stem} import {name}" if is_importable else f"import runpy\n{name} = runpy.run_path({file!r})[{name!r}]"
    )
    tested = Function(function, timeout, loads)
    tested.name = name
    return tested
