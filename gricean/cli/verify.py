"""`gricean verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gricean.cli.options import FormatOption
from gricean.output import Format, print_json, print_rows, say


def command(
    certificates: Annotated[list[Path], Argument(metavar="FILE...", help="From `gricean prove --certificate`.")],
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="The model to check against, if it is not a shipped one.")
    ] = None,
    format: FormatOption = Format.table,
) -> int:
    """Re-check certificates against their model, with a small checker that does no search.

    Exit status: 0 accepted; 1 rejected, because the certificate was altered or its model has changed.
    """
    from gricean.proving import verify

    results = [verify(path, model) for path in certificates]
    columns = ["file", "verdict", "claim", "range", "reason"]
    rows = [
        (str(path), "accepted" if result.accepted else "rejected", result.claim, result.range, result.reason)
        for path, result in zip(certificates, results, strict=True)
    ]
    if format is Format.json:
        print_json({"results": [dict(zip(columns, row, strict=True)) for row in rows]})
    elif format is Format.table:
        for file, verdict, claim, range_, reason in rows:
            lines = [f"{verdict}: {file}", claim, range_ and f"for {range_}", reason]
            say("\n  ".join(filter(None, lines)))
    else:
        print_rows(columns, rows, format)
    return 0 if all(result.accepted for result in results) else 1
