"""A fit against its data, the posterior of its parameters, and the ranking of several models."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes

from gricean.display.listings import plain
from gricean.plots.style import BLUE, GREY, INK, PALE_BLUE, RED, Picture, panels, text, wrapped
from gricean_spec import BadInput, limits

if TYPE_CHECKING:
    from gricean.fitting import Comparison, Fit
    from gricean.fitting.results import Prediction

_MOST_ROWS = 24


def _wilson(rows: Sequence["Prediction"]) -> Any:
    """How far the 95% interval of each observed share reaches below it and above it."""
    share, pull = np.array([row.observed for row in rows]), 1.96**2 / np.array([row.trials for row in rows])
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return abs((share + pull / 2 + np.array([-reach, reach])) / (1 + pull) - share)


def _against_data(plot: Axes, fit: "Fit", rows: Sequence["Prediction"]) -> None:
    predicted: Any = [row.posterior if fit.is_informed else row.predicted for row in rows]
    name = "model (posterior mean)" if fit.is_informed else "model (max. likelihood)"
    observed = [row.observed for row in rows]
    if len(rows) > _MOST_ROWS:
        plot.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
        errors = _wilson(rows) if len(rows) <= 300 else None
        plot.errorbar(predicted, observed, errors, fmt="o", ms=3, color=BLUE, elinewidth=0.6, alpha=0.7)
        plot.set(xlabel=name, ylabel="people (95% interval)", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect=1)
        return
    given = [", ".join(map(plain, list(row.labels.values())[: -row.outcomes])) for row in rows]
    answers = [", ".join(map(plain, list(row.labels.values())[-row.outcomes :])) for row in rows]
    places = np.arange(len(rows)) + 0.5 * np.cumsum([a != b for a, b in zip(given, given[:1] + given, strict=False)])
    lines = {"ecolor": INK, "elinewidth": 0.8}
    keys: list[Any] = [plot.barh(places, observed, 0.75, xerr=_wilson(rows), color=PALE_BLUE, error_kw=lines)]
    if fit.maximum:
        keys += plot.plot(predicted, places, "D", color=RED, ms=4.5, clip_on=False, zorder=3)
    names = [text(f"{a} → {b}" if a else b, 50) for a, b in zip(given, answers, strict=True)]
    plot.set_yticks(places, names)
    plot.set(xlim=(0, 1), xlabel="share of answers", ylim=(places[-1] + 0.6, -0.6))
    labels = ["people (95% interval)", name][: len(keys)]
    plot.legend(keys, labels, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, fontsize=8, borderaxespad=0)


def _window(fit: "Fit", name: str) -> tuple[float, float]:
    low, high = fit.interval(name, 0.999)
    return max(low - 0.1 * (high - low), fit.bounds[name][0]), min(high + 0.1 * (high - low), fit.bounds[name][1])


def _marginal(plot: Axes, fit: "Fit", name: str) -> None:
    edges = np.linspace(*_window(fit, name), 161 if len(fit.parameters) <= 2 else 61)
    places, density = (edges[1:] + edges[:-1]) / 2, fit.marginals[name].density(edges)
    central = np.linspace(*fit.interval(name), 200)
    plot.fill_between(central, np.interp(central, places, density), color=PALE_BLUE, linewidth=0)
    plot.plot(places, density, color=BLUE)
    plot.set(xlabel=text(name), yticks=[], xlim=(edges[0], edges[-1]), ylim=(0, 1.08 * density.max()))
    plot.locator_params(axis="x", nbins=4)
    plot.spines["left"].set_visible(False)


def _corner(fit: "Fit", title: str) -> Picture:
    names, size = fit.parameters, len(fit.parameters)
    side = min(max(1.7 * size, 3.2), 8)
    figure = Picture(figsize=(side + 0.4, side + 0.2), layout="constrained")
    figure.suptitle(wrapped(title, side) + "\nposterior, with 95% shaded")
    draws = fit.sample(3000)
    for row, up in enumerate(names):
        for column, across in enumerate(names[: row + 1]):
            plot = figure.add_subplot(size, size, row * size + column + 1)
            if row == column:
                _marginal(plot, fit, up)
            else:
                plot.scatter(draws[:, column], draws[:, row], 3, BLUE, alpha=0.2, linewidths=0, rasterized=True)
                plot.set(xlim=_window(fit, across), ylim=_window(fit, up), xlabel=text(across), ylabel=text(up))
                plot.locator_params(nbins=4)
            plot.label_outer()
    return figure


def draw(fit: "Fit", kind: str | None) -> Picture:
    title = f"{fit.model.name}: {fit.query}"
    if kind == "posterior":
        fit.require_posterior()
        return _corner(fit, title)
    rows = fit.notable_predictions
    if not fit.maximum and len(rows) > _MOST_ROWS:
        raise BadInput("this fit has no predictions, since an answer is impossible", "allow for it with --lapse.")
    names = [] if kind == "data" else list(fit.means)
    columns = 2 if len(names) == 4 else min(len(names), 3) or 1
    heights = [3.6 if len(rows) > _MOST_ROWS else 0.9 + 0.23 * len(rows), 1.35 * math.ceil(len(names) / columns) + 0.2]
    figure = Picture(figsize=(5.8, heights[0] + heights[1] + 0.3), layout="constrained")
    figure.suptitle(wrapped(title, 5.8))
    parts: Any = figure.subfigures(2, 1, height_ratios=heights) if names else [figure]
    _against_data(parts[0].add_subplot(), fit, rows)
    for i, name in enumerate(names):
        parts[1].suptitle("posterior, with 95% shaded", fontsize=9)
        _marginal(parts[1].add_subplot(math.ceil(len(names) / columns), columns, i + 1), fit, name)
    return figure


def ranking(comparison: "Comparison") -> Picture:
    fits = comparison.ranked
    limits.require(len(fits), 200, "models in one figure", "compare fewer, or plot the table of --format csv.")
    best = comparison.best
    title = ", ".join(dict.fromkeys(f"{fit.model.name}: {fit.query}" for fit in comparison))
    figure, (plot,) = panels(1, title, 5.4, 0.9 + 0.22 * len(fits))
    for place, fit in enumerate(fits):
        score = comparison.score(fit)
        plot.axhline(place, color="#E5E5E5", linewidth=0.6, zorder=0)
        if score == -np.inf:
            where = {"transform": plot.get_yaxis_transform(), "va": "center", "backgroundcolor": "white"}
            plot.text(0.02, place, "−∞: an answer is impossible", fontsize=7, color="#555555", **where)  # type: ignore[arg-type]
            continue
        leads = fit is best or comparison.is_tied(fit)
        plot.plot(score, place, "D" if leads else "o", color=RED if leads else BLUE, ms=5)
        shown = f"{score:.2f}".replace("-", "−")
        plot.annotate(shown, (score, place), (6, 0), textcoords="offset points", va="center", fontsize=7)
    names = [", ".join(text(value, 20) for value in comparison.key(fit).values()) for fit in fits]
    plot.set_yticks(range(len(fits)), names)
    plot.margins(x=0.16)
    plot.set(xlabel="log evidence" if comparison.has_evidence else "log likelihood", ylim=(len(fits) - 0.4, -0.6))
    plot.set_title(wrapped("rows: " + ", ".join(comparison.swept), 4.6), fontsize=8, loc="right")
    return figure
