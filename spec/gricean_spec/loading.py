"""Finds a model by name or path, and runs its function."""

import importlib
import importlib.machinery
import importlib.util
import inspect
import os
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gricean_spec import limits, models
from gricean_spec.declarations import Model
from gricean_spec.errors import BadInput, GriceanError, Source, did_you_mean, shorten
from gricean_spec.nodes import Dimension, Variable, walk
from gricean_spec.structure import REQUIRED, Argument, arguments_of
from gricean_spec.tables import created


def shipped_models() -> list[str]:
    names = (module.name for module in pkgutil.iter_modules(models.__path__))
    return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))


@contextmanager
def user_code(file: str) -> Iterator[None]:
    """Turn what goes wrong in a model file into bad input, at the innermost line of that file."""
    try:
        with redirect_stdout(sys.stderr):  # Standard output is for results.
            yield
    except (Exception, SystemExit) as error:
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == file]
        source = Source(file, lines[-1]) if lines else None
        if isinstance(error, GriceanError):
            error.source = error.source or source
            raise
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            raise BadInput(f"SyntaxError: {error.msg}", source=Source(error.filename, error.lineno)) from error
        hint = None
        if isinstance(error, NameError):
            frame = list(traceback.walk_tb(error.__traceback__))[-1][0]
            names = [name for name in (*frame.f_locals, *frame.f_globals) if not name.startswith("_")]
            hint = did_you_mean(error.name, names)
        raise BadInput(f"{type(error).__name__}: {shorten(error, 300)}", hint, source) from error


@dataclass(frozen=True, eq=False)
class Equations:
    """What a model function returned for one structure."""

    model: Model
    structure: Mapping[str, Any]
    parameters: Mapping[str, Variable]
    axes: Mapping[str, Dimension]  # in the order of their creation


@dataclass(frozen=True, eq=False)
class Family:
    """A model function. `name` is for results, and `reference` is how a command names it."""

    name: str
    reference: str
    function: Callable[..., Model]
    arguments: Mapping[str, Argument]
    description: str

    @property
    def file(self) -> str:
        return str(getattr(getattr(self.function, "__code__", None), "co_filename", ""))

    def build(self, given: Mapping[str, Any]) -> Equations:
        structure = {name: given.get(name, argument.default) for name, argument in self.arguments.items()}
        if missing := [name for name, value in structure.items() if value is REQUIRED]:
            raise BadInput(f"{self.name} has no default for {missing[0]}", f"give it with --set {missing[0]}=…")
        made: list[Variable] = []
        token = created.set(made)
        try:
            with user_code(self.file):
                model = self.function(**structure)
        finally:
            created.reset(token)
        if not isinstance(model, Model):
            hint = 'end it with return Model(tables={"L0": L0, …}).'
            raise BadInput(f"the model function of {self.name} returned {shorten(repr(model))}", hint)
        nodes = list(walk(*(t.node for t in model.tables.values())))
        limits.require(len(nodes), limits.NODES, "operations in one model", "use a smaller depth.")
        parameters: dict[str, Variable] = {}
        for variable in [*made, *(node for node in nodes if isinstance(node, Variable))]:
            if parameters.setdefault(variable.name, variable) is not variable or variable.name in structure:
                raise BadInput(f"two settings are named {variable.name}", "give each its own name.", variable.source)
        axes: dict[str, Dimension] = {}
        for axis in sorted({axis for node in nodes for axis in node.axes}, key=lambda axis: axis.serial):
            if axis.name in parameters or axis.name in structure:
                source = parameters[axis.name].source if axis.name in parameters else None
                raise BadInput(f"an axis and a setting are both named {axis.name}", "give each its own name.", source)
            if axis.name.isidentifier():
                axes.setdefault(axis.name, axis)
        return Equations(model, structure, parameters, axes)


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


def find(source: Any) -> Family:
    """The model that `source` stands for: a shipped name, the path of a `.py` file, a function or a `Model`."""
    if isinstance(source, Family):
        return source
    if isinstance(source, Model):
        return Family("model", "model", lambda: source, {}, "")
    if callable(source):
        name = getattr(source, "__name__", "model")
        return Family(name, name, source, arguments_of(source), inspect.getdoc(source) or "")
    if not isinstance(source, str | os.PathLike):
        raise BadInput(f"{shorten(repr(source))} is not a model", "give a name, a path or a `model` function.")
    reference = os.fspath(source)
    if reference.lower().endswith(".py"):
        name, module = Path(reference).stem, run_file(Path(reference))
        if not callable(getattr(module, "model", None)):
            raise BadInput(f"{reference} has no function named model", "define `def model() -> Model:` in it.")
    elif reference in shipped_models():
        name, module = reference, importlib.import_module(f"{models.__name__}.{reference.replace('-', '_')}")
    else:
        hint = did_you_mean(reference, shipped_models()) + " A model of your own is the path of a .py file."
        raise BadInput(f"there is no model named {shorten(reference)}", hint)
    description = inspect.cleandoc(module.__doc__ or module.model.__doc__ or "")
    return Family(name, reference, module.model, arguments_of(module.model), description)
