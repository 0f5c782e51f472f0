"""The look that all figures share."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gricean.display.listings import plain
from gricean.output.streams import printable
from gricean_spec import limits
from gricean_spec.errors import shorten

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart. Dashes do so in grey.
BLUE, RED, GREY, INK = "#0072B2", "#D55E00", "#BBBBBB", "#222222"
PALE_BLUE = "#A9CFE8"
COLORS = (BLUE, RED, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
DASHES = ("-", "--", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)), (0, (1, 2)), (0, (8, 3)))
MOST_PANELS = 64

STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "figure.titlesize": 10,
    "figure.labelsize": 9,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "image.cmap": "viridis",
    "text.usetex": False,
    "text.parse_math": True,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.hashsalt": "gricean",
}


class Picture(Figure):
    def _repr_png_(self) -> bytes:
        return render(self, "png", dpi=110)


def render(figure: Figure, format: str, dpi: int = 300, **style: Any) -> bytes:
    """The same figure gives the same bytes."""
    undated: Any = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    with matplotlib.rc_context(STYLE | style):
        figure.savefig(buffer := io.BytesIO(), format=format, dpi=dpi, metadata=undated, facecolor="white")
    return buffer.getvalue()


def label_name(label: Any) -> str:
    return f"{label:.6g}" if isinstance(label, float) else plain(label)


def text(label: Any, width: int = 40) -> str:
    """A label, which Matplotlib must not read as a formula."""
    return printable(shorten(label_name(label), width)).replace("$", r"\$")


def wrapped(label: str, inches: float) -> str:
    return "\n".join(text(line, 1000) for line in textwrap.wrap(shorten(label, 400), int(inches * 12)))


def panels(count: int, title: str, width: float, height: float, margin: float = 0.6) -> tuple[Picture, list[Axes]]:
    """A grid of `count` panels, each about that many inches, and at most a page wide where it can be."""
    limits.require(count, MOST_PANELS, "panels in one figure", "fix some labels or settings in the query.")
    columns = min(count, max(1, int(7 / width), math.isqrt(count)))
    columns = math.ceil(count / math.ceil(count / columns))
    rows = math.ceil(count / columns)
    figure = Picture(figsize=(max(columns * width + margin, 3.4), rows * height + 0.5), layout="constrained")
    figure.suptitle(wrapped(title, figure.get_figwidth()))
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def name_ticks(axis: Any, labels: Sequence[Any], inches: float) -> None:
    """Labels at 0, 1, 2 …, thinned or slanted until they fit."""
    across = axis.axis_name == "x"
    names = [text(label, 28) for label in labels]
    longest = max(map(len, names)) * 0.068 + 0.04
    short = across and not any(isinstance(label, str) for label in labels)
    step = math.ceil(len(names) * (longest + 0.05 if short else 0.15) / inches)
    slanted = across and not short and longest * len(names[::step]) > inches
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axis.set_ticks(range(0, len(names), step), names[::step], **slant)
