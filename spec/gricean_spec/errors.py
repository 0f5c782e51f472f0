"""What can go wrong, and how it is told: where, what, why and what to do."""

import difflib
import linecache
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Source:
    """The line of a model file that made a table, and the table's name once the model gives it one."""

    file: str
    line: int
    table: str | None = None

    def __str__(self) -> str:
        return f"{Path(self.file).name}:{self.line}"

    @property
    def text(self) -> str:
        return linecache.getline(self.file, self.line).strip()


class GriceanError(Exception):
    """The base of every error that gricean raises on purpose."""

    def __init__(self, message: str, hint: str | None = None, source: Source | None = None) -> None:
        super().__init__(message)
        self.message, self.hint, self.source = message, hint, source

    def describe(self, prefix: str = "") -> str:
        lines = [f"{self.source}: {prefix}{self.message}" if self.source else prefix + self.message]
        if self.source and self.source.text:
            lines.append(f"    {self.source.text}")
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.describe()


class BadInput(GriceanError, ValueError):
    """A model, setting, query or file that cannot be used. Exit status 2."""


class TooLarge(BadInput):
    """Input past one of the stated limits."""


class InvalidCell(BadInput):
    """A negative or infinite weight, the log of a negative number, or a fractional power of one."""


class Undecided(GriceanError):
    """Exact arithmetic could not settle a sign or a digit within its budget. Exit status 3."""


def shorten(thing: object, width: int = 60) -> str:
    text = str(thing)
    return text if len(text) <= width else text[: width - 1] + "…"


def did_you_mean(word: object, choices: Iterable[object]) -> str:
    """A hint for a name that is not among the choices."""
    names = [str(choice) for choice in choices]
    folded = {name.casefold(): name for name in names}
    listed = ", ".join(map(shorten, names[:12])) + (f", … ({len(names)} in all)" if len(names) > 12 else "")
    if close := difflib.get_close_matches(shorten(word).casefold(), folded, n=1):
        return f'did you mean "{folded[close[0]]}"? The choices are {listed}.'
    return f"the choices are {listed}." if names else "there is none to choose from."
