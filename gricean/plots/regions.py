"""Maps of where a claim holds."""

import math
from typing import Any

from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from gricean.plots.style import BLUE, GREY, RED, Picture, panels, text

_KINDS = {"holds": BLUE, "fails": "#F3C9A5", "unknown": GREY}  # dark, light and grey, so that print keeps them apart


def boxes(region: Any) -> Picture:
    figure, (plot,) = panels(1, getattr(region, "claim", ""), 4.2, 3.9)
    keys = []
    for kind, color in _KINDS.items():
        corners = [[(a, c), (b, c), (b, d), (a, d)] for (a, b), (c, d) in getattr(region, kind)]
        shapes = [[(float(x), float(y)) for x, y in box] for box in corners]
        plot.add_collection(PolyCollection(shapes, color=color, linewidths=0.3, rasterized=len(shapes) > 2000))
        if shapes:
            keys.append(Patch(color=color, label=f"{kind} ({float(region.shares[kind]):.1%})"))
    across, up = (tuple(map(float, ends)) for ends in region.bounds)
    plot.set(xlim=across, ylim=up, xlabel=text(region.over[0]), ylabel=text(region.over[1]))
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def spans(region: Any) -> Picture:
    """A line for each verdict. A filled end belongs to its span, a hollow one does not, and an arrow runs on."""
    rows = {kind: getattr(region, kind) for kind in _KINDS if getattr(region, kind)}
    ends = [end for found in rows.values() for span in found for end in (span.low, span.high)]
    finite = {float(end): end for end in ends if math.isfinite(float(end))}
    low, high = min(finite, default=0), max(finite, default=0)
    room = 0.4 * (high - low) or max(abs(low), 1)
    low, high = low - room * (-math.inf in map(float, ends)), high + room * (math.inf in map(float, ends))
    figure, (plot,) = panels(1, getattr(region, "claim", ""), 5.4, 0.9 + 0.35 * len(rows))
    for height, (kind, found) in enumerate(rows.items()):
        color = RED if kind == "fails" else _KINDS[kind]
        for span in found:
            places = [min(max(float(end), low), high) for end in (span.low, span.high)]
            plot.plot(places, [height] * 2, color=color, linewidth=3.5, solid_capstyle="butt")
            for end, place, arrow in zip((span.low, span.high), places, "<>", strict=True):
                endless = math.isinf(float(end))
                fill = color if end.closed or endless else "white"
                plot.plot(place, height, arrow if endless else "o", color=color, mfc=fill, ms=8, mew=1.5)
    for place in finite:
        plot.axvline(place, color=GREY, linewidth=0.6, zorder=0)
    if 0 < len(finite) <= 6:
        names = [end.exact if end.exact and len(end.exact) < 20 else f"{place:.6g}" for place, end in finite.items()]
        plot.set_xticks(list(finite), list(map(text, names)))
    plot.set_yticks(range(len(rows)), list(rows))
    plot.set(xlabel=text(region.over), ylim=(len(rows) - 0.4, -0.6))
    plot.spines["left"].set_visible(False)
    plot.tick_params(left=False)
    return figure
