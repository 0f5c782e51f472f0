"""The options that commands share. A setting has its default unless one of these names it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import lcm, prod
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from typer import Argument, Option

from gricean.output import Format, note
from gricean_spec import BadInput, limits
from gricean_spec.constants import approximate
from gricean_spec.errors import shorten
from gricean_spec.graph import rational_of
from gricean_spec.notation import read_number
from gricean_spec.numerals import parse_rational, whole_number

ModelArgument = Annotated[str, Argument(metavar="MODEL", help="A shipped model's name, or the path of a .py file.")]
QueryArgument = Annotated[str, Argument(metavar="QUERY", help="Such as 'L1(state | utterance=some)'.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Fix a setting: alpha=2, cost=log(2), lexicon=@game.csv."),
]
Free = Annotated[list[str] | None, Option("--free", metavar="NAME", help="Leave a parameter symbolic over its range.")]
Where = Annotated[
    str | None, Option("--where", metavar="BOUNDS", help="Free the parameters named, within bounds: '0 < cost < 1'.")
]
Sweep = Annotated[
    list[str] | None,
    Option("--sweep", metavar="NAME=VALUES", help="Repeat the work: alpha=0.5:5:100, n=1..20, or a list a,b,c."),
]
FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="How to write the results.")]
Digits = Annotated[
    int | None, Option("--digits", metavar="N", min=1, max=limits.PRINTED_DIGITS, help="Significant digits.")
]
Plot = Annotated[Path | None, Option("--plot", metavar="FILE", help="Also draw the result, as PNG, SVG or PDF.")]
Effort = Annotated[int, Option(metavar="N", min=1, max=1000, help="Multiplies the budget of steps.")]
TimeLimit = Annotated[float, Option(metavar="SECONDS", min=0, help="For each claim. Past it, the answer is unknown.")]

_SWEEPS = "write alpha=0.5:5:100 (from, to, points), n=1..20, or speaker_goal=belief,action."


def assignments(texts: list[str] | None, flag: str, hint: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value:
            raise BadInput(f"{flag} {shorten(text)} is not of the form NAME=VALUE", hint)
        if name in found:
            raise BadInput(f"{name} is given twice with {flag}", "give it once.")
        found[name] = value
    return found


def _value(name: str, text: str) -> Any:
    if text.startswith("@"):
        from gricean.files import read_setting

        return read_setting(Path(text[1:]).expanduser(), name, note)
    quoted = re.fullmatch(r"\"([^\"]*)\"|'([^']*)'", text)
    return text[1:-1] if quoted else text


def read_settings(set_: list[str] | None) -> dict[str, Any]:
    texts = assignments(set_, "--set", "write --set alpha=2.")
    for name, text in texts.items():
        if re.match(r"[-+./0-9]+,\s*\w+=", text):
            raise BadInput(f"--set {name}={shorten(text)} names several settings", "give each its own --set.")
    return {name: _value(name, text) for name, text in texts.items()}


def read_free(free: list[str] | None) -> list[str]:
    return [name.strip() for names in free or () for name in names.split(",")]


class Steps(Sequence[Any]):
    """Evenly spaced exact values, made on demand."""

    def __init__(self, low: str, high: str, points: int) -> None:
        self.texts, self.points = (low, high), points
        nodes = [read_number(text) for text in self.texts]
        ends = [approximate(node) for node in nodes]
        if ends[0] is None or ends[1] is None:
            raise BadInput(f"a sweep from {shorten(low)} to {shorten(high)} needs finite ends", _SWEEPS)
        self.low, self.high = ends[0], ends[1]
        self.is_rational = all(rational_of(node) is not None for node in nodes)

    def __len__(self) -> int:
        return self.points

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(self.points)[index]]
        share = Fraction(range(self.points)[index], max(self.points - 1, 1))
        if self.is_rational:
            value = self.low + (self.high - self.low) * share
            return value.numerator if value.denominator == 1 else value
        low, high = self.texts
        return low if share == 0 else high if share == 1 else f"({low})*({1 - share}) + ({high})*({share})"

    def floats(self, indices: NDArray[np.intp]) -> NDArray[np.float64]:
        gaps, scale = max(self.points - 1, 1), lcm(self.low.denominator, self.high.denominator)
        if max(abs(self.low), abs(self.high), Fraction(1)) * scale * gaps < 2**53:
            # Whole numbers until the last division, so that the seventh step of 0.01 is 0.07 to the last digit.
            return (int(self.low * scale) * (gaps - indices) + int(self.high * scale) * indices) / (scale * gaps)
        share, low, high = indices / gaps, float(self.low), float(self.high)
        return np.clip(low * (1 - share) + high * share, min(low, high), max(low, high))


def _count(text: str, what: str) -> int:
    if (number := parse_rational(text)) is None:
        raise BadInput(f"{what} must be a whole number, and is {shorten(text)}", _SWEEPS)
    return whole_number(number, what)


def _sweep(name: str, text: str) -> Sequence[Any]:
    if text.startswith("@") or "," in text or not re.search(r":|\.\.", text):
        values = re.findall(r"""(?:"[^"]*"|\[[^]]*\]|[^,])+""", text)
        if not values:
            raise BadInput(f"--sweep {name}={text} has no values", _SWEEPS)
        return [_value(name, value.strip()) for value in values]
    if ".." in text:
        low, high = (_count(end, "each end of a sweep with ..") for end in text.split("..", 1))
        ends, points = [str(low), str(high)], high - low + 1
    else:
        *ends, last = text.split(":")
        if len(ends) != 2:
            raise BadInput(f"--sweep {name}={shorten(text)} needs from, to and the number of points", _SWEEPS)
        points = _count(last, "the number of points")
    if points < 1:
        raise BadInput(f"--sweep {name}={shorten(text)} has no points", _SWEEPS)
    limits.require(points, limits.SWEEP_POINTS, "points in a sweep", "use fewer points.")
    return Steps(ends[0], ends[1], points)


def read_sweeps(sweep: list[str] | None, settings: Mapping[str, Any]) -> dict[str, Sequence[Any]]:
    sweeps = {name: _sweep(name, text) for name, text in assignments(sweep, "--sweep", _SWEEPS).items()}
    if both := [name for name in sweeps if name in settings]:
        raise BadInput(f"{both[0]} is both set and swept", "use either --set or --sweep for it.")
    limits.require(prod(map(len, sweeps.values())), limits.SWEEP_POINTS, "points in a sweep", "use fewer points.")
    return sweeps


def each_setting(sweeps: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    """Every combination of the swept values; the last setting changes fastest."""
    limits.require(prod(map(len, sweeps.values())), limits.REPEATS, "repeats of this work", "use fewer points.")
    return (dict(zip(sweeps, values, strict=True)) for values in product(*sweeps.values()))
