"""`gricean list`."""

from gricean.cli.options import FormatOption
from gricean.output import Format, json_settings, print_json, print_rows
from gricean_spec import load, shipped_models


def command(format: FormatOption = Format.table) -> None:
    """List the shipped models."""
    models = [
        (model, " ".join(model.family.description.split("\n\n")[0].split())) for model in map(load, shipped_models())
    ]
    if format is Format.json:
        entries = [
            {"name": model.name, "description": about, "tables": [*model.tables], "settings": json_settings(model)}
            for model, about in models
        ]
        print_json({"models": entries})
    else:
        rows = [(model.name, len(model.findings), about) for model, about in models]
        print_rows(["model", "findings", "about"], rows, format)
