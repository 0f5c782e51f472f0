"""The file of known deviations: differences from a model that a project has accepted, one for each test."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gricean.files import read_text
from gricean_spec.errors import BadInput, did_you_mean, shorten

VERSION = 1

_FIELDS: dict[str, tuple[type, str]] = {
    "test": (str, "the id of a test, as pytest prints it"),
    "reason": (str, "text"),
    "kinds": (list, 'a list of names, such as ["CostOutsideAlpha"]'),
    "settings": (dict, "a table, such as { cost_inside_alpha = false }"),
    "says": (list, "a list of sentences"),
    "tolerance": (float, "a number between 0 and 1, such as 1e-6"),
    "answers": (str, "text, as the failing test prints it"),
}


@dataclass(frozen=True)
class Deviation:
    """`settings` and `says` tell apart the versions of `kinds`. `answers` is a digest of saved numbers that differ."""

    file: str
    test: str
    reason: str
    kinds: list[str] = field(default_factory=list)
    settings: Mapping[str, Any] = field(default_factory=dict)
    says: list[str] = field(default_factory=list)
    tolerance: float | None = None
    answers: str | None = None


def read_deviations(path: Path) -> dict[str, Deviation]:
    try:
        document = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path.name} is not valid TOML: {error}", "text goes in double quotes.") from None
    if type(version := document.get("version")) is not int or version < 1:
        raise BadInput(f"{path.name} does not say its version", f"start it with the line: version = {VERSION}")
    if version > VERSION:
        raise BadInput(f"{path.name} has version {version}, and this gricean reads {VERSION}", "upgrade gricean.")
    for key in sorted(document.keys() - {"version", "deviation"}):
        raise BadInput(f"{path.name} has the unknown key {shorten(key)}", "start each entry with [[deviation]].")
    entries = document.get("deviation", [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BadInput(f"{path.name} has no list of deviations", "start each with [[deviation]], in double brackets.")
    found: dict[str, Deviation] = {}
    for number, entry in enumerate(entries, 1):
        _validate(entry, where := f"{path.name}, deviation {number}")
        if entry["test"] in found:
            raise BadInput(f"{where}: {entry['test']} has an entry already", "list its kinds in one entry.")
        found[entry["test"]] = Deviation(path.name, **entry)
    return found


def _validate(entry: Mapping[str, Any], where: str) -> None:
    for key, value in entry.items():
        if key not in _FIELDS:
            raise BadInput(f"{where}: there is no field {shorten(key)}", did_you_mean(key, _FIELDS))
        kind, wanted = _FIELDS[key]
        if (
            not isinstance(value, kind)
            or (isinstance(value, list) and not all(isinstance(item, str) for item in value))
            or (isinstance(value, float) and not 0 < value < 1)
        ):
            raise BadInput(f"{where}: {key} is {shorten(repr(value))}", f"it must be {wanted}.")
    for key in ("test", "reason"):
        if not entry.get(key, "").strip():
            raise BadInput(f"{where}: it has no {key}", "each entry names its test, and says why it is accepted.")
    if sum(bool(entry.get(key)) for key in ("kinds", "tolerance", "answers")) != 1:
        raise BadInput(f"{where}: it must say what is accepted", "give just one of kinds, tolerance and answers.")
    if not entry.get("kinds") and entry.keys() & {"settings", "says"}:
        raise BadInput(f"{where}: settings and says go with kinds", "remove them.")
