"""Rational Speech Act models, written once: exact answers, fast floats, proofs, and a checker for other code."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Names are imported on first use, so that the command line and the pytest plugin start quickly.
_EXPORTS = {
    "gricean_spec": (
        "Axis BadInput Finding GriceanError Instance Model Parameter Study Table Undecided Variant "
        "beta binomial exp hypergeometric load log normal normalize pool shipped_models softmax table"
    ),
    "gricean_oracle": "FormulaTooLarge",
    "gricean.api": "compile evaluate exact",
    "gricean.proving": "Proved Refuted Region Unknown decide_findings prove region verify",
    "gricean.checking": "Mismatch WebPPL check vectors",
    "gricean.testing": "conformance_tests finding_tests",
    "gricean.fitting": "Comparison Fit compare dataset fit log_likelihood",
    "gricean.plots": "plot",
    "gricean.display": "latex",
    "gricean.reporting": "report",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_HOMES)

if TYPE_CHECKING:
    # For editors and type checkers.
    from gricean.api import compile, evaluate, exact  # noqa: F401
    from gricean.checking import Mismatch, WebPPL, check, vectors  # noqa: F401
    from gricean.display import latex  # noqa: F401
    from gricean.fitting import Comparison, Fit, compare, dataset, fit, log_likelihood  # noqa: F401
    from gricean.plots import plot  # noqa: F401
    from gricean.proving import Proved, Refuted, Region, Unknown, decide_findings, prove, region, verify  # noqa: F401
    from gricean.reporting import report  # noqa: F401
    from gricean.testing import conformance_tests, finding_tests  # noqa: F401
    from gricean_oracle import FormulaTooLarge  # noqa: F401
    from gricean_spec import *  # noqa: F403

if "IPython" in sys.modules:
    import_module("gricean.display").register()


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("gricean")
    if name not in _HOMES:
        raise AttributeError(f"module 'gricean' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
