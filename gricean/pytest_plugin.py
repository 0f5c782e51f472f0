"""The pytest plugin. Every suite on the machine loads it, so the work is in `gricean.testing`, imported on use."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

DEVIATIONS = "gricean-deviations.toml"


def pytest_addoption(parser: "pytest.Parser") -> None:
    group = parser.getgroup("gricean")
    group.addoption("--gricean-seed", type=int, metavar="N", help="choose other inputs for conformance tests")
    group.addoption("--gricean-cases", type=int, metavar="N", help="how many inputs each conformance test tries")
    parser.addini("gricean_deviations", f"the file of known deviations, from the root folder (default: {DEVIATIONS})")


def pytest_configure(config: "pytest.Config") -> None:
    named = config.getini("gricean_deviations")
    path = config.rootpath / (named or DEVIATIONS)
    if named or path.exists():
        from gricean.testing.session import Deviations

        config.pluginmanager.register(Deviations(path), Deviations.NAME)
