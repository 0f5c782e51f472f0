"""The names that a model gives to its axes, settings, tables and arguments."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gricean_spec.errors import BadInput, shorten

RESERVED = (
    "model",
    "query",
    "claim",
    "free",
    "where",
    "over",
    "settings",
    "probability",
    "value",
    "exact",
    "digits",
    "threads",
)


def name_list(names: Iterable[str]) -> list[str]:
    """One name, or any number of them."""
    return [names] if isinstance(names, str) else list(names)


def check_name(name: object, what: str) -> None:
    if not isinstance(name, str) or not name.isidentifier():
        raise BadInput(f"{shorten(repr(name))} cannot name {what}", "use one word of letters, digits and underscores.")
    if name in RESERVED and what != "a table":
        raise BadInput(f'"{name}" cannot name {what}', f"gricean uses these names itself: {', '.join(RESERVED)}.")


def check_argument_order(function: Callable[..., Any], axes: Sequence[str]) -> None:
    """Refuse `lambda s, u: …` over (utterance, state), which would often run and give a table of zeros."""
    arguments = list(inspect.signature(function).parameters) if inspect.isfunction(function) else []
    misplaced = {name: axis for name, axis in zip(arguments, axes, strict=False) if not axis.startswith(name)}
    swapped = [name for name in misplaced if any(axis.startswith(name) for axis in misplaced.values())]
    if len(swapped) > 1:
        raise BadInput(
            f"the function takes ({', '.join(arguments)}), and is given the labels of ({', '.join(axes)})",
            "put its arguments in the order of the axes; if they are, name them after their own axes.",
        )
