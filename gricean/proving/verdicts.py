"""The three answers to a claim."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NoReturn, TypeAlias

from gricean.display import Displayed
from gricean.output import write_file
from gricean.output.formats import json_value
from gricean_spec.errors import shorten


def assignments(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {shorten(json_value(value), 300)}" for name, value in values.items())


def scope(range_: str, settings: Mapping[str, Any]) -> list[str]:
    return [f"{word} {text}" for word, text in (("for", range_), ("with", assignments(settings))) if text]


@dataclass(frozen=True, repr=False, kw_only=True)
class _Answer(Displayed):
    verdict: ClassVar[str]
    model: str
    claim: str
    range: str  # empty if no parameter is free
    settings: Mapping[str, Any]  # those that are neither free nor at their default
    seconds: float = field(compare=False)

    def __bool__(self) -> NoReturn:
        raise TypeError("a verdict is proved, refuted or unknown, and not true or false: use isinstance(v, Proved)")

    def _details(self) -> list[str]:
        raise NotImplementedError

    def __str__(self) -> str:
        return "\n  ".join([f"{self.verdict}: {self.claim}", *scope(self.range, self.settings), *self._details()])

    __repr__ = __str__

    def to_json(self) -> dict[str, Any]:
        about = {"model": self.model, "claim": self.claim, "verdict": self.verdict, "counterexample": None}
        return {**about, "range": self.range, "settings": dict(self.settings), "seconds": round(self.seconds, 3)}


@dataclass(frozen=True, repr=False, kw_only=True)
class Proved(_Answer):
    """The claim holds throughout its range, and the checker has accepted `certificate`."""

    verdict = "proved"
    account: tuple[str, ...]
    certificate: dict[str, Any]

    def _details(self) -> list[str]:
        return list(self.account)

    def to_json(self) -> dict[str, Any]:
        return {**super().to_json(), "account": list(self.account)}

    def save(self, path: str | os.PathLike[str]) -> None:
        fields = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in self.certificate.items())
        write_file(path, "{\n" + ",\n".join(fields) + "\n}\n")


@dataclass(frozen=True)
class Side:
    """One side of a comparison, at a counterexample. `exact` is None where there is no short closed form."""

    text: str
    exact: str | None
    decimal: str

    def __str__(self) -> str:
        if self.decimal == "nan":
            return f"{self.text} is undefined"
        exact = self.exact if self.exact and len(self.exact) <= 70 else None
        written = f" = {exact}" if exact and exact != self.text else ""
        return self.text + written + ("" if self.decimal in (exact, self.text) else f" ≈ {self.decimal}")


@dataclass(frozen=True, repr=False, kw_only=True)
class Refuted(_Answer):
    """The claim is false, or has no value, at `counterexample`, in the cell with the labels `cell`."""

    verdict = "refuted"
    counterexample: Mapping[str, str]
    cell: Mapping[str, Any]
    why: str
    sides: tuple[Side, ...]
    replay: str

    def _details(self) -> list[str]:
        place = assignments({**self.counterexample, **self.cell})
        shown = [f"  {side}" for side in self.sides[:8] if str(side) != side.text]
        return [f"At {place}, {self.why}" if place else self.why.capitalize(), *shown, f"replay: {self.replay}"]

    def to_json(self) -> dict[str, Any]:
        place = {"counterexample": dict(self.counterexample), "cell": json_value(self.cell)}
        return {**super().to_json(), **place, "sides": list(map(vars, self.sides)), "replay": self.replay}


@dataclass(frozen=True, repr=False, kw_only=True)
class Unknown(_Answer):
    """Neither a proof nor a counterexample was found. The claim is proved on each of the `settled` ranges."""

    verdict = "unknown"
    reason: str
    settled: tuple[str, ...]
    unsettled: tuple[str, ...]

    def _details(self) -> list[str]:
        lines = [f"No counterexample was found, but {self.reason}."]
        for title, parts in (("holds for", self.settled), ("open for", self.unsettled)):
            lines += [f"{title} {part}" for part in parts[:6]]
            lines += [f"{title} {len(parts) - 6} more parts"] if len(parts) > 6 else []
        return [*lines, "hint: bound each parameter with --where, free fewer of them, or raise --effort."]

    def to_json(self) -> dict[str, Any]:
        parts = {"settled": list(self.settled), "unsettled": list(self.unsettled)}
        return {**super().to_json(), "reason": self.reason, **parts}


Verdict: TypeAlias = Proved | Refuted | Unknown
