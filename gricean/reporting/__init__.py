"""One self-contained HTML page: each model's equations, posteriors, findings and fits."""

import os
from collections.abc import Sequence
from itertools import islice
from typing import Any

from gricean.output import progress, write_file
from gricean_spec import load, shipped_models

__all__ = ["report"]


def report(
    *models: Any, out: str | os.PathLike[str] | None = None, queries: Sequence[str] = (), jobs: int = 1, **settings: Any
) -> str:
    """The page for `models`, or for all the shipped ones, which is also written to `out` if that is given.

    `queries` replaces the posteriors that are shown by default, which are those of a model's last two distributions.
    `jobs` is the number of processes that decide the findings of shipped models.
    """
    from gricean.proving import decide_findings
    from gricean.reporting.chapters import examine
    from gricean.reporting.page import page

    # The models with most to say come first.
    shipped = sorted(map(load, shipped_models()), key=lambda model: -len(model.findings)) if not models else []
    instances = [load(model, **settings) for model in models or shipped]
    asked = [queries] if isinstance(queries, str) else queries
    for model in instances:  # A slip in a query should show before the proofs start.
        for query in asked:
            model.query(query)
    decided = iter(decide_findings(*instances, jobs=jobs))
    text = page([examine(model, asked, list(islice(decided, len(model.findings)))) for model in progress(instances)])
    if out is not None:
        write_file(out, text)
    return text
