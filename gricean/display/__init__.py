"""Models and results as equations and tables, in Jupyter and in LaTeX."""

import sys
from collections.abc import Callable
from typing import Any

__all__ = ["Displayed", "html", "latex", "register"]


def latex(thing: Any, digits: int | None = None) -> str:
    """LaTeX for a manuscript: a model's equations, or a table of a result, verdict, region, fit or comparison.

    One exact value gives bare maths, without dollars. Only amsmath is needed.
    """
    from gricean.display.things import as_latex_source

    return as_latex_source(thing, digits)


def html(thing: Any) -> str:
    """What a notebook shows for any of the things that `latex` takes. It needs no script."""
    from gricean.display.things import as_html_fragment

    return as_html_fragment(thing)


class Displayed:
    """A base for results that a notebook shows as tables."""

    def _repr_html_(self) -> str:
        return html(self)


def register() -> None:
    """Have a running IPython display gricean's objects. The specification cannot: it knows nothing of this package."""
    if (shell := getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()) is None:
        return
    formatter = shell.display_formatter.formatters["text/html"]

    def ours(fallback: Callable[[Any], Any] | None = None) -> Callable[[Any], Any]:
        def show(thing: Any) -> Any:
            from gricean.display.things import is_shown

            return html(thing) if is_shown(thing) else fallback and fallback(thing)

        return show

    # By name, so that nothing is imported before it is needed. Other people's arrays keep xarray's own display.
    formatter.for_type_by_name("gricean_spec.settings", "Instance", ours())
    formatter.for_type_by_name("xarray.core.dataarray", "DataArray", ours(lambda array: array._repr_html_()))
