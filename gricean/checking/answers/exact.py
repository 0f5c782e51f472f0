"""The `exact` field of saved results, which is arithmetic in the notation, as numbers that can be compared."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from typing import Any

from gricean.checking.answers.printing import to_float
from gricean_spec import Instance
from gricean_spec.constants import approximate
from gricean_spec.errors import BadInput, shorten
from gricean_spec.nodes import variables
from gricean_spec.numerals import parse_rational

# Unremarkable shares of a range: two different formulas do not agree at all of them by chance.
_SHARES = (Fraction(37, 101), Fraction(83, 107), Fraction(17, 113), Fraction(61, 109), Fraction(97, 103))
_POINTS = 3
_INFINITE = {"1/0": math.inf, "-1/0": -math.inf, "log(0)": -math.inf, "-log(0)": math.inf}


def exact_value(text: Any, model: Instance) -> float:
    if text is None or text == "":
        return math.nan
    text = str(text)
    if (number := parse_rational(text)) is None:
        if text in _INFINITE:
            return _INFINITE[text]
        query = model.query(text)
        if query.axes or _reads_a_table(text, model):
            raise BadInput(f"{shorten(repr(text))} is not arithmetic of numbers and parameters")
        number = approximate(query.node)
    return math.nan if number is None else to_float(number)


def _reads_a_table(text: str, model: Instance) -> bool:
    """A cell that quotes the model's own table would match whatever the source computed."""
    return any(word in model.tables and word not in model.parameters for word in re.findall(r"\w+", text))


def free_in(formulas: Iterable[Any], model: Instance, fixed: Collection[str]) -> list[str]:
    """The parameters that the formulas use, and that have been given no value."""
    open_ = [name for name in model.parameters if name not in fixed]
    texts = {text for text in formulas if isinstance(text, str) and any(name in text for name in open_)}
    used = {name for text in texts for name in variables(model.query(text, free=open_).node)}
    return [name for name in open_ if name in used]


def points(model: Instance, free: Collection[str]) -> Iterator[dict[str, Fraction]]:
    """Values of the free parameters at which to compare formulas."""
    names = model.freed(free)
    for point in range(_POINTS if names else 1):
        values = {}
        for i, name in enumerate(names):
            within, share = model.parameters[name].within, _SHARES[(point + 2 * i) % len(_SHARES)]
            low = within.low if within.low is not None else (within.high or 0) - 2 - (within.high is not None) * 2
            high = within.high if within.high is not None else low + 4
            values[name] = Fraction(round((low + (high - low) * share) * 10**4), 10**4)
            if values[name] not in within:
                values[name] = low + (high - low) * share
        yield values
