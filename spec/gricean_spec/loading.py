"""Finds a model by name or path, and runs its function."""

import importlib
import inspect
import os
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from gricean_spec import limits, models
from gricean_spec.declarations import Model
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.nodes import Dimension, Variable, as_created, walk
from gricean_spec.programs import run_file, user_code
from gricean_spec.structure import REQUIRED, Argument, arguments_of
from gricean_spec.tables import created


def shipped_models() -> list[str]:
    names = (module.name for module in pkgutil.iter_modules(models.__path__))
    return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))


@dataclass(frozen=True, eq=False)
class Equations:
    """What a model function returned for one structure."""

    model: Model
    structure: Mapping[str, Any]
    parameters: Mapping[str, Variable]
    axes: Mapping[str, Dimension]  # in the order of their creation

    def require_settings(self, names: Iterable[str], model: str) -> None:
        known = {**self.structure, **self.parameters}
        for name in names:
            if name not in known:
                raise BadInput(f"{model} has no setting {shorten(name)}", did_you_mean(name, known))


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
            # A shipped model fails only on its settings, so its lines would tell the user nothing.
            with user_code(None if self.file.startswith(models.__path__[0]) else self.file):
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
        for axis in as_created({axis for node in nodes for axis in node.axes}):
            if axis.name in parameters or axis.name in structure:
                source = parameters[axis.name].source if axis.name in parameters else None
                raise BadInput(f"an axis and a setting are both named {axis.name}", "give each its own name.", source)
            if axis.name.isidentifier():
                axes.setdefault(axis.name, axis)
        return Equations(model, structure, parameters, axes)


def find(source: Any) -> Family:
    """The model that `source` stands for: a shipped name, a `.py` file, a function, its module or a `Model`."""
    if isinstance(source, Family):
        return source
    if isinstance(source, Model):
        return Family("model", "model", lambda: source, {}, "")
    if isinstance(source, ModuleType):
        return _family(source.__name__, source.__file__ or source.__name__, source)
    if callable(source):
        name = getattr(source, "__name__", "model")
        return Family(name, name, source, arguments_of(source), inspect.getdoc(source) or "")
    if not isinstance(source, str | os.PathLike):
        raise BadInput(f"{shorten(repr(source))} is not a model", "give a name, a path or a `model` function.")
    reference = os.fspath(source)
    if reference.lower().endswith(".py"):
        return _family(Path(reference).stem, reference, run_file(Path(reference)))
    if reference in shipped_models():
        module = importlib.import_module(f"{models.__name__}.{reference.replace('-', '_')}")
        return _family(reference, reference, module)
    hint = did_you_mean(reference, shipped_models()) + " A model of your own is the path of a .py file."
    if os.path.isfile(f"{reference}.py"):
        hint = f"did you mean the file {reference}.py?"
    raise BadInput(f"there is no model named {shorten(reference)}", hint)


def _family(name: str, reference: str, module: ModuleType) -> Family:
    if not callable(getattr(module, "model", None)):
        raise BadInput(f"{reference} has no function named model", "define `def model() -> Model:` in it.")
    description = inspect.cleandoc(module.__doc__ or module.model.__doc__ or "")
    return Family(name, reference, module.model, arguments_of(module.model), description)
