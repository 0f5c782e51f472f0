"""`gricean show`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from gricean.cli import options
from gricean.display.findings import scope
from gricean.equations import equations, latex_block
from gricean.output import Format, json_settings, latex_text, print_json, print_rows, say
from gricean.output.formats import json_value, setting_text
from gricean_spec import BadInput, Instance, Table, load
from gricean_spec.errors import shorten
from gricean_spec.labels import plain_label
from gricean_spec.nodes import as_created
from gricean_spec.structure import Argument

_KINDS = {
    "boolean": "false or true",
    "whole": "a whole number",
    "real": "a number",
    "word": "a word",
    "list": "a list",
    "table": "a table",
    "any": "any value",
}


def command(
    model: options.ModelArgument,
    set_: options.Set = None,
    format: options.FormatOption = Format.table,
    source: Annotated[bool, Option("--source", help="Print the model's Python file, to save and extend.")] = False,
) -> None:
    """Show a model's settings, equations and findings.

    f(a | b) ∝ g means g divided by its sum over a. [p] is 1 where p holds and 0 elsewhere. With --format latex, the
    equations are one display for amsmath. The findings are listed, not decided: `gricean prove MODEL` decides them.

    Example: gricean show qing-franke --set speaker_goal=action
    """
    if source and (set_ or format is not Format.table):
        raise BadInput("--source prints the file as it is", "leave out --set and --format.")
    instance = load(model, **options.read_settings(set_))
    if source:
        text = Path(instance.family.file).read_text(encoding="utf-8")
        print(text.replace("from gricean_spec import ", "from gricean import "), end="")
        return
    {Format.table: _terminal, Format.json: _json, Format.csv: _csv, Format.latex: _latex}[format](instance)


def signature(name: str, table: Table) -> str:
    """The query for a whole table, with its axes."""
    sides = [table.outcomes, table.conditions] if table.outcomes else [table.axes]
    names = [", ".join(axis.name for axis in as_created(side)) for side in sides if side]
    return f"{name}({' | '.join(names)})" if names else name


def _takes(argument: Argument) -> str:
    return " or ".join(map(setting_text, argument.choices)) or _KINDS[argument.kind]


def setting_rows(model: Instance) -> list[tuple[str, str, str]]:
    """Each setting with its value, and the values that it may take."""
    takes = {name: _takes(argument) for name, argument in model.family.arguments.items()}
    takes |= {name: f"a parameter in {parameter.within}" for name, parameter in model.parameters.items()}
    return [
        (name, "" if value is None else shorten(setting_text(value), 60), takes[name])
        for name, value in model.settings.items()
    ]


def _terminal(model: Instance) -> None:
    def section(title: str, lines: Iterator[str] | list[str]) -> None:
        if text := "\n".join(lines):
            say(f"\n{title}\n" + "\n".join(f"  {line}".rstrip() for line in text.split("\n")))

    say("\n\n".join(filter(None, [model.name, model.family.description])))
    rows = setting_rows(model)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    section("Settings", ["  ".join(map(str.ljust, row, widths)) for row in rows])
    lines = equations(model)
    for title, kind in (("Axes", "axis"), ("Given", "values"), ("Equations", "formula")):
        section(title, [line.text for line in lines if line.kind == kind])
    section("Tables to query", [signature(name, table) for name, table in model.tables.items()])
    findings = [
        [finding.name + ("" if finding.holds else " (false)"), finding.says, finding.claim, scope(finding)]
        for finding in model.findings
    ]
    section("Findings", ["\n    ".join(filter(None, parts)) for parts in findings])


def _json(model: Instance) -> None:
    tables = {
        name: {
            "outcomes": [axis for axis in model.axes if axis in [outcome.name for outcome in table.outcomes]],
            "conditions": [axis for axis in model.axes if axis in [other.name for other in table.conditions]],
        }
        for name, table in model.tables.items()
    }
    findings = [
        {
            "name": finding.name,
            "claim": finding.claim,
            "holds": finding.holds,
            "says": finding.says,
            "free": json_value(finding.free),
            "where": finding.where,
            "settings": json_value(finding.settings),
            "each": json_value(finding.each),
        }
        for finding in model.findings
    ]
    lines = equations(model)
    print_json(
        {
            "model": model.name,
            "description": model.family.description,
            "settings": json_settings(model),
            "structure": {name: _takes(argument) for name, argument in model.family.arguments.items()},
            "parameters": {name: str(parameter.within) for name, parameter in model.parameters.items()},
            "axes": {name: list(map(plain_label, axis.labels)) for name, axis in model.axes.items()},
            "tables": tables,
            "equations": [{"name": e.name, "kind": e.kind, "text": e.text, "latex": e.latex} for e in lines],
            "findings": findings,
        }
    )


def _csv(model: Instance) -> None:
    rows = [("setting", name, value, takes, "") for name, value, takes in setting_rows(model)]
    rows += [(line.kind, line.name, line.text, "", "") for line in equations(model)]
    rows += [
        ("finding" if finding.holds else "false finding", finding.name, finding.claim, scope(finding), finding.says)
        for finding in model.findings
    ]
    print_rows(["kind", "name", "content", "range", "says"], rows, Format.csv)


def _latex(model: Instance) -> None:
    print(f"% {latex_text(model.name)}. Needs \\usepackage{{amsmath}}.\n{latex_block(model)}\n")
    if rows := setting_rows(model):
        print_rows(["setting", "value", "takes"], rows, Format.latex)
    if model.findings:
        print("\n\\begin{description}\\raggedright")
        for finding in model.findings:
            name, claim = latex_text(finding.name + ("" if finding.holds else " (false)")), latex_text(finding.claim)
            print(f"\\item[{{{name}}}] {latex_text(finding.says)} \\texttt{{{claim}}}, {latex_text(scope(finding))}.")
        print("\\end{description}")
