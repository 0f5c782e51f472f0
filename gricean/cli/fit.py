"""`gricean fit`."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gricean import plots
from gricean.cli import options
from gricean.output import Format, csv_field, note, print_rows, say, write_file
from gricean_spec import BadInput

if TYPE_CHECKING:
    from gricean.fitting import Comparison

_DATA = "A CSV file of trials or of counts; or shipped data, such as qing-franke-speaker."
_COUNT = "The column of counts, or none if each row is one trial.  [default: count]"


def command(
    model: options.ModelArgument,
    query: options.QueryArgument,
    data: Annotated[str, Option("--data", metavar="FILE", help=_DATA)],
    where: options.Where = None,
    free: options.Free = None,
    set_: options.Set = None,
    sweep: options.Sweep = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME=COLUMN", help="The column of an axis or a setting: state=response.")
    ] = None,
    count: Annotated[str | None, Option(metavar="COLUMN", help=_COUNT)] = None,
    lapse: Annotated[
        str | None, Option(metavar="RATE", help="The share of answers that are guesses: 0.02, or 0:0.2 to fit it.")
    ] = None,
    prior_data: Annotated[
        str | None, Option(metavar="FILE", help="Earlier data, whose posterior is the prior.")
    ] = None,
    prior_query: Annotated[
        str | None, Option(metavar="QUERY", help="What the earlier data answers.  [default: QUERY]")
    ] = None,
    probability: Annotated[
        list[str] | None, Option(metavar="EVENT", help="Also give the posterior probability of, say, 'cost > 0'.")
    ] = None,
    predictions: Annotated[Path | None, Option(metavar="FILE", help="Save predicted beside observed, as CSV.")] = None,
    format: options.FormatOption = Format.table,
    digits: options.Digits = None,
    plot: options.Plot = None,
) -> None:
    """Fit parameters to people's answers, and compare models by their evidence.

    The prior is flat within the bounds of --where. --sweep compares models, and --set listener_alpha=alpha ties one
    parameter to another.

    Example: gricean fit qing-franke S1 --data qing-franke-speaker --where '0 < alpha < 11 and -0.4 < cost < 0.4'
    """
    from gricean.fitting.data import Data
    from gricean.fitting.fits import compare_at

    if prior_query and not prior_data:
        raise BadInput("--prior-query needs --prior-data", "name the file that holds the answers to that query.")
    if predictions and predictions.exists():
        inputs = [Path(name) for name in (data, prior_data, model) if name and Path(name).exists()]
        if any(map(predictions.samefile, inputs)):
            raise BadInput(f"--predictions would overwrite {predictions}, which is an input", "name another file.")
    if plot:
        plots.check_plot_path(plot)
    settings = options.read_settings(set_)
    columns = options.assignments(column, "--column", "write --column state=response.")
    comparison = compare_at(
        model,
        query,
        Data(data, False if count == "none" else count, columns),
        options.read_sweeps(sweep, settings),
        settings,
        where,
        options.read_free(free),
        lapse=lapse,
        prior=(prior_query or query, prior_data) if prior_data else None,
    )
    events = {
        event: [fit.probability(event) if fit.maximum else None for fit in comparison] for event in probability or ()
    }
    _print(comparison, events, format, digits and min(digits, 17))
    if predictions:
        write_file(predictions, _predictions(comparison))
    if plot:
        plots.plot(comparison if len(comparison) > 1 else comparison.best, plot)


def _print(comparison: "Comparison", events: dict[str, list[float | None]], format: Format, digits: int | None) -> None:
    from gricean.display.fits import comparison_parts, probability_text
    from gricean.display.listings import as_latex, as_text

    if format is Format.json:
        content = comparison.to_json()
        for i, result in enumerate(content["results"] if events else ()):
            result["probabilities"] = {event: chances[i] for event, chances in events.items()}
        text = json.dumps(content, indent=2, ensure_ascii=False)
        # JSON has no infinity, and every reader takes 1e999 for one.
        print(re.sub(r'("(?:\\.|[^"\\])*")|Infinity', lambda match: match[1] or "1e999", text))
    elif format is Format.csv:
        columns, rows = comparison.rows()
        rows = [[*row, *(chances[i] for chances in events.values())] for i, row in enumerate(rows)]
        rounded = [[float(f"{x:.{digits}g}") if digits and isinstance(x, float) else x for x in row] for row in rows]
        print_rows([*columns, *(f"P({event})" for event in events)], rounded, format)
    else:
        parts, best = comparison_parts(comparison, digits), comparison.fits.index(comparison.best)
        if events and comparison.best.maximum:
            parts.append("\n".join(probability_text(event, p[best] or 0.0, digits) for event, p in events.items()))
        say((as_latex if format is Format.latex else as_text)(parts))
        return
    for answer in dict.fromkeys(answer for fit in comparison for answer in fit.impossible):
        note(f"probability 0: {answer}")
    for remark in comparison.best.notes:
        note(remark)


def _predictions(comparison: "Comparison") -> str:
    lines: list[list[Any]] = []
    for fit in comparison:
        columns, rows = fit.prediction_rows()
        if not lines:
            lines.append([*comparison.swept, *columns])
        lines += [[*comparison.key(fit).values(), *row] for row in rows]
    return "".join(",".join(map(csv_field, line)) + "\n" for line in lines)
