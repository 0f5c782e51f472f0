"""Runs a user's Python, and turns what goes wrong in it into bad input."""

import importlib.machinery
import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from gricean_spec.errors import BadInput, GriceanError, Source, did_you_mean, shorten
from gricean_spec.tables import WHAT_TABLES_DO

# Habits from papers and from NumPy, by Python's own complaint about them. The first that fits gives the hint.
_TABLE = r"\b(Table|Axis|Parameter)\b"
_HINTS = {
    rf"for \^: .*{_TABLE}": "write a power as **.",
    rf"for @: .*{_TABLE}": "tables line up by axis name: write (a * b).sum(state).",
    rf"{_TABLE}' object is not (callable|subscriptable)|Table\.at\(": 'select a label with t.at(utterance="some").',
    rf"{_TABLE}' object is not iterable|Table\.sum\(": "sum an axis out with t.sum(state).",
    r"\bnormalize\(\)": "write normalize(weights, over=state).",
    r"\bsoftmax\(\)": "write softmax(alpha * utility, over=utterance).",
    r"\bParameter\.__init__": 'write Parameter("alpha", default=1, within="(0, inf)").',
    r"\bModel\.__init__|'Finding' object is not iterable": 'write Model(tables={"L0": L0, …}, findings=[…]).',
    rf"{_TABLE}|an axis has no attribute": WHAT_TABLES_DO,
}


def _hint(error: BaseException) -> str | None:
    if isinstance(error, NameError):
        frame = list(traceback.walk_tb(error.__traceback__))[-1][0]
        names = [name for name in (*frame.f_locals, *frame.f_globals) if not name.startswith("_")]
        return did_you_mean(error.name, names)
    if isinstance(error, TypeError | AttributeError):
        return next((hint for complaint, hint in _HINTS.items() if re.search(complaint, str(error))), None)
    return None


@contextmanager
def user_code(file: str | None) -> Iterator[None]:
    """Turn what goes wrong into bad input, at the innermost line of `file`."""
    try:
        with redirect_stdout(sys.stderr):  # Standard output is for results.
            yield
    except (Exception, SystemExit) as error:
        stack = traceback.walk_tb(error.__traceback__)
        sources = [Source(file, line) for frame, line in stack if file and frame.f_code.co_filename == file]
        source = sources[-1] if sources else None
        if isinstance(error, GriceanError):
            error.source = error.source or source
            raise
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            raise BadInput(f"SyntaxError: {error.msg}", source=Source(error.filename, error.lineno)) from error
        raise BadInput(f"{type(error).__name__}: {shorten(error, 300)}", _hint(error), source) from error


def run_file(path: Path) -> Any:
    """The module that a user's Python file defines."""
    if not path.is_file():
        raise BadInput(f"there is no Python file {path}", "check the path.")
    file = str(path.resolve())
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(f"gricean_model_{path.stem}", None))
    module.__file__ = file
    sys.modules[module.__name__] = module  # dataclasses look their module up
    sys.path.insert(0, folder := os.path.dirname(file))  # as for a script, so that it may import its neighbours
    try:
        with user_code(file):
            # Compiled afresh: cached bytecode would miss an edit made within the same second.
            exec(compile(path.read_bytes(), file, "exec"), vars(module))
    finally:
        sys.path.remove(folder)
    return module
