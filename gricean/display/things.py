"""Each kind of object, as paragraphs and tables."""

import os
from dataclasses import replace
from inspect import isroutine
from typing import Any

from gricean.display.findings import reach
from gricean.display.fits import comparison_parts, fit_parts
from gricean.display.kinds import array_title, kind_of
from gricean.display.listings import Listing, Maths, Part, as_html, as_latex, assignments, cell_latex, escape
from gricean.display.values import array_listing, cell, formula
from gricean.equations import equations, latex_block
from gricean.output import json_settings
from gricean_spec import BadInput, Instance, Model, load
from gricean_spec.errors import shorten

_MOST_NOTEBOOK_CELLS = 400


def is_shown(thing: Any) -> bool:
    """Whether a notebook should show it in gricean's way: of arrays, only small ones of exact values."""
    if isinstance(thing, Instance):
        return True
    return "query" in thing.attrs and thing.dtype == object and thing.size <= _MOST_NOTEBOOK_CELLS


def verdict_rows(verdict: Any) -> list[tuple[str, str]]:
    """What a reader needs beside the claim: its range, and the counterexample or the reason for no verdict."""
    rows = [("range", verdict.range)] if verdict.range else []
    if verdict.verdict == "refuted":
        if place := assignments([*verdict.counterexample.items(), *verdict.cell.items()], width=200):
            rows.append(("fails at", place))
        sides = [replace(side, exact=None) if len(side.exact or "") > 30 else side for side in verdict.sides[:8]]
        rows += [("where", str(side)) for side in sides if str(side) != side.text]
    elif verdict.verdict == "unknown":
        rows.append(("because", verdict.reason))
    return rows


def _region(region: Any) -> list[Part]:
    kinds = ("holds", "fails", "unknown")
    heading: list[Part] = [region.claim] if hasattr(region, "claim") else []
    if kind_of(region) == "boxes":
        shares = [[kind, f"{float(region.shares[kind]):.4f}"] for kind in kinds]
        return [*heading, Listing(["the claim", f"share of the box in {' and '.join(region.over)}"], shares)]

    def interval(low: Any, high: Any) -> str:
        return f"{'[' if low.closed else '('}{low}, {high}{']' if high.closed else ')'}"

    rows = [[kind, interval(span.low, span.high)] for kind in kinds for span in getattr(region, kind)]
    return [*heading, Listing(["the claim", f"for {region.over} in"], rows)]


def _parts(thing: Any, digits: int | None) -> list[Part]:
    match kind_of(thing):
        case "array":
            return [*filter(None, [array_title(thing)]), array_listing(thing, digits)]
        case "comparison":
            return comparison_parts(thing, digits)
        case "fit":
            return fit_parts(thing, digits)
        case "spans" | "boxes":
            return _region(thing)
        case "verdict" if isinstance(thing.verdict, str):
            rows = [("with", assignments(thing.settings.items()))] if thing.settings else []
            return [Listing([thing.verdict, thing.claim], rows + verdict_rows(thing)), *getattr(thing, "account", ())]
    if isinstance(thing, list | tuple) and thing and all(hasattr(item, "finding") for item in thing):
        found = [[d.name, d.verdict.verdict, reach(d.verdict.range, d.finding), d.finding.says] for d in thing]
        return [Listing(["finding", "verdict", "range", "says"], found)]
    hint = "give a model, or a result of exact, evaluate, prove, region, fit or compare."
    raise BadInput(f"cannot typeset {shorten(repr(thing))}", hint)


def _is_model(thing: Any) -> bool:
    return isinstance(thing, Instance | Model | str | os.PathLike) or isroutine(thing)


def as_latex_source(thing: Any, digits: int | None) -> str:
    if _is_model(thing):
        return latex_block(load(thing))
    if hasattr(thing, "free_symbols") and digits is None:
        return formula(thing)
    if hasattr(thing, "free_symbols") or isinstance(thing, int | float):
        shown = cell(thing, digits)
        return shown.latex if isinstance(shown, Maths) else cell_latex(shown).strip("$")
    return as_latex(_parts(thing, digits))


def equations_html(model: Instance) -> str:
    return "\n".join(f'<div style="overflow-x:auto;padding:.3em 0">{line.mathml}</div>' for line in equations(model))


def as_html_fragment(thing: Any) -> str:
    if _is_model(thing):
        model = load(thing)
        settings = escape(assignments(json_settings(model).items()))
        return f"<p><b>{escape(model.name)}</b> {settings}</p>\n{equations_html(model)}"
    return as_html(_parts(thing, None))
