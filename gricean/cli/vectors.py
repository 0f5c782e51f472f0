"""`gricean vectors`."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gricean.cli import options
from gricean.output import Format, note, write_file
from gricean_spec import BadInput, load


def command(
    model: Annotated[str | None, Argument(metavar="MODEL", help="A shipped model's name, or a .py file.")] = None,
    query: Annotated[str | None, Argument(metavar="[QUERY]", help="Without it, every table.")] = None,
    set_: options.Set = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write here, and not to standard output.")] = None,
    inputs: Annotated[bool, Option("--inputs", help="Add the settings as plain doubles and whole tables.")] = False,
    schema: Annotated[bool, Option("--schema", help="Write the JSON Schema of the format.")] = False,
    format: Annotated[Format, Option("--format", hidden=True)] = Format.json,
) -> None:
    """Write test vectors as JSON: exact answers, nearest doubles, and the mistakes that each case catches."""
    from gricean.checking import vectors

    if format is not Format.json or not (model or schema):
        raise BadInput("vectors are written for one model, as JSON", "write gricean vectors MODEL.")
    if schema:
        text = files("gricean.checking").joinpath("vectors.schema.json").read_text(encoding="utf-8")
    else:
        suite = vectors(load(model, **options.read_settings(set_)), query, inputs=inputs)
        cases = ",\n".join(json.dumps(case, ensure_ascii=False) for case in suite.pop("cases"))
        text = f'{json.dumps(suite, ensure_ascii=False, indent=1)[:-2]},\n "cases": [\n{cases}\n]}}\n'
    if out:
        write_file(out, text)
        note(f"Saved {out}.")
    else:
        print(text, end="")
