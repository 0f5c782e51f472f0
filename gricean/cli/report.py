"""`gricean report`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gricean.cli import options
from gricean.output import check_folder, note
from gricean_spec import BadInput, load, shipped_models


def command(
    models: Annotated[
        list[str] | None, Argument(metavar="[MODEL]...", help="Names, or paths of .py files.  [default: all shipped]")
    ] = None,
    out: Annotated[Path, Option("--out", metavar="FILE", help="The page to write.")] = Path("report.html"),
    set_: options.Set = None,
    query: Annotated[
        list[str] | None, Option("--query", metavar="QUERY", help="A posterior to show, in place of the usual ones.")
    ] = None,
) -> None:
    """Write one HTML page, which needs no network: equations, findings, posteriors and fits to data.

    Example: gricean report apples-joint qing-franke --out report.html
    """
    from gricean.reporting import report

    check_folder(out)
    if out.suffix.lower() not in (".html", ".htm") and out.is_file():
        raise BadInput(f"{out} exists and is not a page, so it is left alone", "end the name with .html.")
    settings = options.read_settings(set_)
    instances = [load(model, **settings) for model in models or (shipped_models() if settings else ())]
    report(*instances, out=out, queries=query or (), jobs=os.cpu_count() or 1)
    note(f"Wrote {out}.")
