"""The labels of an axis: finding the one that a user means, and writing one down."""

import json
import math
import re
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.nodes import Dimension, Label
from gricean_spec.numerals import NOISE, as_rational, parse_rational, rational_text


def as_label(value: object) -> Label:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | Fraction):
        return value
    if (number := as_rational(value)) is None:
        raise BadInput(f"a label is a string or a finite number, and not {shorten(repr(value))}", "use str() on it.")
    if isinstance(value, float):
        return float(value)
    return number.numerator if number.denominator == 1 else number


def label_key(label: object) -> object:
    """Equal for 0.05 and 1/20, and for 3 and 3.0."""
    return label if isinstance(label, str | int) else as_rational(label)


def find_label(axis: Dimension, wanted: object) -> int | None:
    """The position of a label. Numbers match to 12 digits, since `3 * 0.05` is not 0.15, and "3" matches 3."""
    if isinstance(wanted, str):
        if wanted in axis.labels:
            return axis.labels.index(wanted)
        if wanted.lower() in ("true", "false") and isinstance(axis.labels[0], bool):
            wanted = wanted.lower() == "true"
    number = parse_rational(wanted) if isinstance(wanted, str) else as_rational(wanted)
    if number is None:
        return None
    values = [parse_rational(label) if isinstance(label, str) else as_rational(label) for label in axis.labels]
    equal = [i for i, value in enumerate(values) if value == number]
    found = equal or [i for i, value in enumerate(values) if value is not None and nearly_equal(value, number)]
    numeric = [i for i in found if not isinstance(axis.labels[i], str)] or found
    return numeric[0] if len(numeric) == 1 else None


def nearly_equal(label: Fraction, number: Fraction) -> bool:
    """Whole numbers are exact; others may have passed through floats."""
    if label.denominator == number.denominator == 1:
        return label == number
    return abs(label - number) * 10**12 <= abs(label)


def drifted(labels: Sequence[Label]) -> dict[float, float]:
    """The labels of an even grid that rounding has moved too far to be recognised, and the decimals that were meant.

    np.arange(-3, 3, 0.1) has 2.7e-15 for 0. Only its neighbours tell that from a small number.
    """
    if len(labels) < 3 or not all(isinstance(label, float) and abs(label) < 1e100 for label in labels):
        return {}
    grid = np.array(labels, dtype=float)
    step = abs(grid[1] - grid[0])
    if step < 1e-6 or np.ptp(np.diff(grid)) > 1e-6 * step:
        return {}
    meant = np.round(grid, 3 - math.floor(math.log10(step))) + 0.0  # and not -0.0
    error = abs(grid - meant)
    moved = (error > float(NOISE) / 2 * abs(grid)) & (error < 1e-8 * step)  # half, to overlap without_noise
    return dict(zip(grid[moved].tolist(), meant[moved].tolist(), strict=True))


def position_of(axis: Dimension, wanted: object) -> int:
    if (position := find_label(axis, wanted)) is None:
        number = as_rational(wanted)
        shown = repr(wanted) if number is None else rational_text(number)
        hint = did_you_mean(wanted if number is None else shown, map(plain_label, axis.labels))
        raise BadInput(f"{shorten(shown)} is not a label of {axis.name}", hint)
    return position


def plain_label(label: Label) -> str | int | float:
    """The label as JSON, CSV and xarray hold it."""
    if isinstance(label, Fraction):
        return label.numerator if label.denominator == 1 else float(label)
    return label


def label_text(label: Label) -> str:
    """The label as the notation writes it."""
    if isinstance(label, str):
        plain = re.fullmatch(r"\w+", label) and parse_rational(label) is None
        return label if plain else json.dumps(label, ensure_ascii=False)
    if isinstance(label, bool):
        return str(label).lower()
    return rational_text(label) if isinstance(label, Fraction) else repr(label)


def is_numeric(axis: Dimension) -> bool:
    return not any(isinstance(label, str) for label in axis.labels)
