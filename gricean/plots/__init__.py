"""Figures for papers: posteriors, sweeps, the regions of claims, and fits."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gricean.display.kinds import kind_of
from gricean.output import check_folder, write_file
from gricean_spec import BadInput
from gricean_spec.errors import did_you_mean, shorten

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["check_plot_path", "plot"]

_FORMATS = ("png", "svg", "pdf")


def check_plot_path(path: str | os.PathLike[str]) -> str:
    """The format that the name asks for. Call it before long work, so that a slip costs nothing."""
    path = Path(path)
    if (format := path.suffix.lower()[1:]) not in _FORMATS:
        raise BadInput(f"cannot tell what kind of picture {path} is", "end its name with .png, .svg or .pdf.")
    check_folder(path)
    return format


def plot(thing: Any, path: str | os.PathLike[str] | None = None, kind: str | None = None) -> "Figure":
    """A Matplotlib figure of a result of `exact`, `evaluate`, `region`, `fit` or `compare`, saved if `path` is given.

    For a fit, `kind` is "data" (the model against the data) or "posterior"; by default the figure has both.
    """
    format = None if path is None else check_plot_path(path)
    import matplotlib

    from gricean.plots import fits, regions, results, style

    form = kind_of(thing)
    kinds = ("data", "posterior") if form == "fit" else ()
    if kind is not None and kind not in kinds:
        raise BadInput(f"there is no plot of the kind {shorten(kind)} for this", did_you_mean(kind, kinds))
    with matplotlib.rc_context(style.STYLE):
        match form:
            case "array":
                figure = results.draw(thing)
            case "boxes":
                figure = regions.boxes(thing)
            case "spans":
                figure = regions.spans(thing)
            case "comparison":
                figure = fits.ranking(thing)
            case "fit":
                figure = fits.draw(thing, kind)
            case _:
                hint = "plot a result of exact, evaluate, region, fit or compare; sweep one number, or open an axis."
                raise BadInput(f"there is no plot of {shorten(repr(thing))}", hint)
    if path is not None and format is not None:
        write_file(path, style.render(figure, format))
    return figure
