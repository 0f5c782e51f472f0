"""`gricean region`."""

from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument, Option

from gricean import plots
from gricean.cli import options
from gricean.output import Format, print_json, print_rows, progress, say
from gricean.output.formats import json_value
from gricean_spec import BadInput, load
from gricean_spec.loading import find


def command(
    model: options.ModelArgument,
    claim: Annotated[str, Argument(metavar="CLAIM", help="Such as 'L1(state=3 | utterance=some) > 1/2'.")],
    over: Annotated[list[str], Option("--over", metavar="NAME", help="The parameter to solve for, or two of them.")],
    set_: options.Set = None,
    free: options.Free = None,
    where: options.Where = None,
    sweep: options.Sweep = None,
    effort: options.Effort = 1,
    time_limit: options.TimeLimit = 60,
    format: options.FormatOption = Format.table,
    digits: options.Digits = None,
    plot: options.Plot = None,
) -> int:
    """Say where a claim holds, for all values of the other free parameters.

    Over one parameter the answer is exact intervals, and exit status 3 says that some part is unknown. Over two it is
    boxes that hold, fail or are open, with the share of each.

    Example: gricean region apples-joint 'argmax(L1(state | utterance=some)) == 3' --over base_rate
    """
    from gricean.proving.deciding import budget
    from gricean.proving.regions import DIGITS, region_of

    settings = options.read_settings(set_)
    sweeps = options.read_sweeps(sweep, settings)
    names, family, points = options.read_free(over), find(model), list(options.each_setting(sweeps))
    if plot:
        plots.check_plot_path(plot)
        if len(points) > 1:
            raise BadInput("a sweep of regions cannot be drawn in one plot", "use --set, or give --over twice.")
    regions = []
    for point in progress(points):
        fixed = settings | point
        question = load(family, **fixed).claim(claim, [*names, *options.read_free(free)], where, fixed)
        regions.append(region_of(question, tuple(names), budget(effort, time_limit), digits or DIGITS))
    if plot:
        plots.plot(regions[0], plot)
    shown = [{name: json_value(value) for name, value in point.items()} for point in points]
    if format is Format.json:
        results = [{"settings": point, **found.to_json()} for point, found in zip(shown, regions, strict=True)]
        print_json({"results": results} if sweeps else regions[0].to_json())
    elif format is Format.table:
        for point, found in zip(shown, regions, strict=True):
            say("".join(f"{name}={value}: " for name, value in point.items()) + str(found))
    else:
        ends = ["low", "low_closed", "high", "high_closed"]
        ends = ends if len(names) == 1 else [f"{name}_{end}" for name in names for end in ("low", "high")]
        rows = [(*point.values(), *row) for point, found in zip(shown, regions, strict=True) for row in _rows(found)]
        print_rows([*sweeps, "claim", *ends], rows, format)
    # Boxes always leave the boundary open, so they are unknown only if nothing at all was settled.
    unsettled = [found.unknown if len(names) == 1 else not (found.holds or found.fails) for found in regions]
    return 3 if any(unsettled) else 0


def _rows(found: Any) -> Iterator[tuple[Any, ...]]:
    for kind in ("holds", "fails", "unknown"):
        for part in getattr(found, kind):
            if hasattr(part, "low"):
                yield kind, *(field for end in (part.low, part.high) for field in (_end(end), end.closed))
            else:
                yield kind, *(json_value(end) for side in part for end in side)


def _end(end: Any) -> Any:
    return float(end) if end.decimal in ("inf", "-inf") else end.decimal
