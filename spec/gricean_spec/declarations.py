"""What a model function returns: its named tables, its findings, and what `check` may vary."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any

from gricean_spec import graph
from gricean_spec.errors import BadInput, Source, shorten
from gricean_spec.names import check_name
from gricean_spec.numerals import as_rational
from gricean_spec.tables import Axis, Operand, Parameter, Table, as_table


def _is_list(value: object) -> bool:
    return isinstance(value, Sized) and isinstance(value, Iterable) and not isinstance(value, str)


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_note(value: object) -> bool:
    return isinstance(value, str | None)


def _are_names(value: Any) -> bool:
    return (_is_text(value) or _is_list(value)) and all(map(_is_text, value))


def _are_settings(value: object) -> bool:
    return isinstance(value, Mapping) and _are_names(value)


def _are_sweeps(value: Any) -> bool:
    return _are_settings(value) and all(map(_is_list, value.values()))


# What each field of a declaration may hold, and an example.
_FIELDS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "name": (_is_text, '"some_means_not_all"'),
    "claim": (_is_text, '"L1(state=3 | utterance=some) < 1/3"'),
    "query": (_is_text, '"L1(state | utterance)"'),
    "free": (_are_names, '["alpha"]'),
    "where": (_is_note, '"0 < alpha < 10"'),
    "settings": (_are_settings, '{"alpha": 2}'),
    "holds": (lambda value: as_rational(value) in (0, 1), "False for a claim that should be refuted"),
    "each": (_are_sweeps, '{"n": [2, 3]}'),
    "sweep": (_are_sweeps, '{"n": [2, 3]}'),
    "prior": (lambda value: value is None or (_is_list(value) and len(value) == 2), '("S1", "speakers.csv")'),
    "says": (_is_note, '"One sentence."'),
    "credit": (_is_note, '"One sentence."'),
}


class _Declaration:
    """Checked where it is written. Its fields are read much later, by code that cannot tell whose slip it meets."""

    def __post_init__(self) -> None:
        for name, (fits, example) in _FIELDS.items():
            if name in vars(self) and not fits(value := getattr(self, name)):
                message = f"a {type(self).__name__} cannot have {name}={shorten(repr(value))}"
                raise BadInput(message, f"write {name}={example}.")


@dataclass(frozen=True)
class Finding(_Declaration):
    """A claim about a model, over the range that `free` and `where` give, at `settings`.

    `holds` says whether it should be proved or refuted, and `says` is one plain sentence. With `each`, such as
    `{"n": range(1, 21)}`, the claim is made for every combination of those settings.
    """

    name: str
    claim: str
    free: Sequence[str] = ()
    where: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    holds: bool = True
    says: str = ""
    each: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    source: Source | None = field(default_factory=graph.caller, compare=False, repr=False)


@dataclass(frozen=True)
class Variant(_Declaration):
    """A rival convention or a known mistake, as the settings under which the model computes it."""

    name: str
    settings: Mapping[str, Any]
    says: str = ""


@dataclass(frozen=True)
class Study(_Declaration):
    """People's answers to a query, for the report to fit. `data` is a DataFrame, or a path from the model's file.

    `sweep` lists the models to compare, and `prior` is a query and its data, whose posterior is this study's prior.
    """

    name: str
    query: str
    data: Any
    where: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    sweep: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    prior: tuple[str, Any] | None = None
    says: str = ""
    credit: str = ""


class Model:
    """Named tables, with findings about them.

    For `check`, `generators` gives the values that a setting may take (a sequence, simplest first, or a function
    that returns a Hypothesis strategy), and `variants` the known ways to depart from the model.
    """

    def __init__(
        self,
        tables: Mapping[str, Operand],
        findings: Iterable[Finding] = (),
        generators: Mapping[str, Sequence[Any] | Callable[..., Any]] | None = None,
        variants: Iterable[Variant] = (),
        studies: Iterable[Study] = (),
    ) -> None:
        if not isinstance(tables, Mapping) or not tables:
            raise BadInput("a model needs named tables", 'write Model(tables={"L0": L0, …}).')
        self.tables = {name: as_table(t) for name, t in tables.items()}
        self.findings, self.generators, self.variants = tuple(findings), dict(generators or {}), tuple(variants)
        self.studies = tuple(studies)
        for name in self.tables:
            check_name(name, "a table")
        for group, kind, example in (
            ("findings", Finding, '"claim"'),
            ("variants", Variant, '{"setting": value}'),
            ("studies", Study, '"query", "data.csv"'),
        ):
            if not all(isinstance(item, kind) for item in getattr(self, group)):
                what = kind.__name__
                raise BadInput(f"each of `{group}` must be a {what}", f'write {what}("name", {example}).')
        names = [finding.name for finding in self.findings]
        if twice := [name for name in names if names.count(name) > 1]:
            raise BadInput(f"two findings are named {twice[0]}", "give each its own name.")
        # Equations and errors speak of a table by the name that its author gave it, listed or not.
        for name, t in [*self.tables.items(), *sys._getframe(1).f_locals.items()]:
            if isinstance(t, Table) and not isinstance(t, Axis | Parameter) and t.name is None:
                t.name = name
                for source in filter(None, (t.node.source, t.shown.source)):
                    source.table = source.table or name

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.tables)}>"
