"""Labelled results: bars for a posterior, curves for one swept setting, and heat maps for two."""

from collections.abc import Sequence
from itertools import compress, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from gricean.display.kinds import array_title
from gricean.plots.style import BLUE, COLORS, DASHES, Picture, label_name, name_ticks, panels, text, wrapped
from gricean_spec import BadInput

Array = NDArray[Any]
Facet = dict[str, Any]  # the labels that one panel fixes
_MOST_BAR_PANELS = 16
_MOST_BARS = 60
_MOST_POINTS = 20_000  # along one curve; a printed figure shows no more


def _floats(result: Any) -> Any:
    if result.dtype != object:
        return result.astype(float)
    if any(getattr(cell, "free_symbols", None) for cell in result.values.flat):
        raise BadInput("a formula in free parameters cannot be drawn", "sweep the parameter, and do not leave it free.")
    return result.copy(data=np.array([float(cell) for cell in result.values.flat]).reshape(result.shape))


def _facets(result: Any, *kept: str) -> tuple[list[Facet], Array]:
    """Each combination of the other dimensions' labels, and the cells as [combination, *kept]."""
    others = [dim for dim in result.dims if dim not in kept]
    cells = result.transpose(*others, *kept).values.reshape(-1, *(result.sizes[dim] for dim in kept))
    cells = np.where(np.isfinite(cells), cells, np.nan)
    combinations = product(*(result[dim].values.tolist() for dim in others))
    facets = [dict(zip(others, labels, strict=True)) for labels in combinations]
    defined: Any = ~np.isnan(cells).reshape(len(cells), -1).all(axis=1)
    if len(cells) > 8 and defined.any():  # In a small figure, an undefined row is worth its place.
        return list(compress(facets, defined)), cells[defined]
    return facets, cells


def _title(facet: Facet) -> str:
    return "\n".join(f"{text(dim)} = {text(label, 24)}" for dim, label in facet.items())


def _is_geometric(values: Array) -> bool:
    return len(values) > 3 and values.min() > 0 and values.max() > 30 * values.min() and _even(np.log(values))


def _even(values: Array) -> bool:
    gaps = np.diff(np.sort(values))
    return bool(gaps.max() < 3 * gaps.min())


def draw(result: Any) -> Picture:
    if not result.dims or not result.size:
        raise BadInput("one number makes no plot", "leave an axis open in the query, or sweep a setting.")
    result = _floats(result)
    swept = [dim for dim in result.attrs.get("swept", ()) if dim in result.dims]
    numeric = [dim for dim in swept if result[dim].dtype.kind in "fiu" and result.sizes[dim] > 1]
    numeric.sort(key=lambda dim: result.sizes[dim] <= len(COLORS))
    for dim in numeric:
        result = result.sortby(dim).isel({dim: slice(None, None, result.sizes[dim] // _MOST_POINTS + 1)})
    title = array_title(result)
    rest = [dim for dim in result.dims if dim not in numeric[:1]]
    if not numeric:
        return _bars(result, title)
    if len(numeric) > 1 and result.sizes[numeric[1]] > len(COLORS):
        return _maps(result, title, numeric[0], numeric[1])
    series = numeric[1] if len(numeric) > 1 else rest[-1] if rest else None
    if series is not None and result.sizes[series] > len(COLORS):
        return _maps(result, title, numeric[0], series)
    return _curves(result, title, numeric[0], series)


def _finish(result: Any, plots: Sequence[Axes], facets: Sequence[Facet], across: str) -> None:
    low, high = min(plot.get_ylim()[0] for plot in plots), max(plot.get_ylim()[1] for plot in plots)
    for plot, facet in zip(plots, facets, strict=True):
        plot.set(title=_title(facet), xlabel=text(across), ylim=(low, high))
        place = plot.get_subplotspec()
        if place is not None and place.is_first_col():
            plot.set_ylabel(text(result.name or "value"))
        else:
            plot.tick_params(labelleft=False)


def _bars(result: Any, title: str) -> Picture:
    across = result.dims[-1]
    labels = result[across].values.tolist()
    facets, cells = _facets(result, across)
    if len(cells) > _MOST_BAR_PANELS or len(labels) > 10 * _MOST_BARS:
        return _grid(result, title, [", ".join(map(label_name, facet.values())) for facet in facets], cells)
    width = float(np.clip(0.36 * len(labels) + 0.25, 1.65, 6.4 if len(cells) == 1 else 3.3))
    figure, plots = panels(len(cells), title, width, 2.0 + 0.13 * max(len(facets[0]) - 1, 0))
    for plot, row in zip(plots, cells, strict=True):
        if len(labels) > _MOST_BARS:
            plot.stairs(np.nan_to_num(row), np.arange(len(row) + 1) - 0.5, fill=True, color=BLUE)
        else:
            bars = plot.bar(range(len(row)), np.nan_to_num(row), 0.72, color=BLUE)
        if np.isnan(row).all():
            plot.text(0.5, 0.5, "undefined", ha="center", color="#666666", transform=plot.transAxes)
        elif len(labels) * 0.3 < width:
            plot.bar_label(bars, list(map(_bar_text, row)), fontsize=7, padding=1.5)
        plot.set_ylim(1.15 * np.nanmin(cells, initial=0), 1.15 * np.nanmax(cells, initial=0) or 1)
        name_ticks(plot.xaxis, labels, width - 0.2)
    _finish(result, plots, facets, across)
    return figure


def _bar_text(value: float) -> str:
    """Only an exact 0 or 1 is shown as one."""
    if np.isnan(value) or value in (0, 1) or not 0 < value < 1:
        return "–" if np.isnan(value) else f"{value:.3g}"
    return "<.01" if value < 0.005 else ">.99" if value >= 0.995 else f"{value:.2f}"[1:]


def _grid(result: Any, title: str, rows: Sequence[str], cells: Array) -> Picture:
    """Too many rows for bars: one line of colour for each."""
    height = float(np.clip(0.17 * len(rows), 1.5, 6))
    figure, (plot,) = panels(1, title, 5.5, height + 0.7)
    image = plot.imshow(cells, aspect="auto", vmin=0 if result.attrs.get("is_probability") else None)
    name_ticks(plot.xaxis, result[result.dims[-1]].values.tolist(), 4)
    name_ticks(plot.yaxis, rows, height)
    plot.set(xlabel=text(result.dims[-1]), ylabel=wrapped(", ".join(result.dims[:-1]), height))
    figure.colorbar(image, ax=plot, label=text(result.name or "value"), aspect=30)
    return figure


def _curves(result: Any, title: str, across: str, series: str | None) -> Picture:
    facets, cells = _facets(result, *([series] if series else []), across)
    places = result[across].values
    single = len(cells) == 1
    figure, plots = panels(len(cells), title, 4.2 if single else 2.2, 2.7 if single else 2.0, 1.3 if series else 0.5)
    for plot, table in zip(plots, cells.reshape(len(cells), -1, len(places)), strict=True):
        for row, color, dashes in zip(table, COLORS, DASHES, strict=False):
            plot.plot(places, row, color=color, linestyle=dashes, marker="o" if len(row) <= 20 else "", markersize=3)
        if _is_geometric(places):
            plot.set_xscale("log")
        elif places.dtype.kind in "iu":
            plot.locator_params(axis="x", integer=True)
    _finish(result, plots, facets, across)
    if series:
        names = [f" {text(label)}" for label in result[series].values.tolist()]  # A leading _ would hide an entry.
        figure.legend(plots[0].lines, names, title=text(series), loc="outside right center")
    return figure


def _maps(result: Any, title: str, across: str, up: str) -> Picture:
    facets, cells = _facets(result, up, across)
    single = len(cells) == 1
    figure, plots = panels(len(cells), title, 3.8 if single else 2.3, 3.0 if single else 2.2, 1.0)
    known = cells[~np.isnan(cells)]
    low, high = (known.min(), known.max()) if known.size else (0, 1)
    for plot, facet, table in zip(plots, facets, cells, strict=True):
        edges = []
        for dim, axis, scale in ((across, plot.xaxis, plot.set_xscale), (up, plot.yaxis, plot.set_yscale)):
            places = result[dim].values
            if places.dtype.kind not in "fiu" or not (np.diff(places) > 0).all():
                name_ticks(axis, places.tolist(), 1.8)
                places = np.arange(len(places))
            if geometric := _is_geometric(places):
                scale("log")
                places = np.log(places)
            middles = (places[1:] + places[:-1]) / 2
            ends = np.r_[2 * places[0] - middles[0], middles, 2 * places[-1] - middles[-1]]
            edges.append(np.exp(ends) if geometric else ends)
        image = plot.pcolormesh(edges[0], edges[1], table, vmin=low, vmax=high, rasterized=True)
        plot.set(title=_title(facet), xlabel=text(across), ylabel=text(up))
    figure.colorbar(image, ax=plots, label=text(result.name or "value"), aspect=30)
    return figure
