"""`gricean verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gricean.cli.options import FormatOption
from gricean.output import Format, print_json, print_rows, say


def command(
    certificates: Annotated[list[Path], Argument(metavar="FILE...", help="From `gricean prove --certificate`.")],
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="Check against this, and not the one that is named.")
    ] = None,
    format: FormatOption = Format.table,
) -> int:
    """Re-check certificates against their model, with a small checker that does no search.

    A model file that a certificate names is a Python program. It is run, if it is unchanged since the proof.

    Exit status: 0 accepted; 1 rejected, because the certificate was altered or its model has changed.
    """
    from gricean.proving import verify
    from gricean.proving.verdicts import assignments, scope

    results = [verify(path, model) for path in certificates]
    records = [
        {
            "file": str(path),
            "verdict": "accepted" if result.accepted else "rejected",
            **{field: getattr(result, field) for field in ("claim", "range", "reason", "model", "settings")},
        }
        for path, result in zip(certificates, results, strict=True)
    ]
    if format is Format.json:
        print_json({"results": records})
    elif format is Format.table:
        for record, result in zip(records, results, strict=True):
            lines = [result.claim, *scope(result.range, result.settings), result.model and f"in {result.model}"]
            say("\n  ".join(filter(None, [f"{record['verdict']}: {record['file']}", *lines, result.reason])))
    else:
        rows = [tuple({**record, "settings": assignments(record["settings"])}.values()) for record in records]
        print_rows(list(records[0]), rows, format)
    return 0 if all(result.accepted for result in results) else 1
