"""Holds the known deviations for one run of pytest, and fails on those whose test is gone."""

from collections.abc import Generator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import pytest

from gricean.testing.deviations import read_deviations
from gricean_spec import BadInput


class Deviations:
    NAME = "gricean-deviations"

    def __init__(self, path: Path) -> None:
        try:
            self.path, self.entries = path, read_deviations(path)
        except BadInput as error:
            raise pytest.UsageError(str(error)) from None
        self._children: dict[str, set[str]] = {}  # of each module and class that this run looked into

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, obj: object) -> Generator[None, Any, Any]:
        made = yield
        children = self._children.setdefault(collector.nodeid, set())
        if isinstance(made, pytest.Class):
            children.add(made.nodeid)
        elif isinstance(made, list) and hasattr(obj, "is_conformance_test"):
            children.update(item.nodeid for item in made)
        return made

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        if gone := [test for test in self.entries if self._is_gone(test, session.config.rootpath)]:
            lines = [f"{self.path.name} names tests that are not conformance tests here: remove or rename them", *gone]
            item = _Failure.from_parent(session, name="unused", nodeid=f"{self.path.name}::unused", path=self.path)
            item.message = "\n  ".join(lines)
            items.append(item)

    def _is_gone(self, test: str, root: Path) -> bool:
        """A file that this run leaves out says nothing about its tests."""
        path = list(accumulate(test.split("::"), lambda parent, name: f"{parent}::{name}"))
        return (
            len(path) < 2
            or not (root / path[0]).is_file()
            or any(child not in self._children.get(parent, {child}) for parent, child in pairwise(path))
        )


class _Failure(pytest.Item):
    message = ""

    def runtest(self) -> None:
        pytest.fail(self.message, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, "unused known deviations"
