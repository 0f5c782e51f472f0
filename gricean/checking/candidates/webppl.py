"""An unmodified WebPPL program as a candidate. One process compiles it once, and answers every case."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from gricean.checking.answers.cells import Target, assemble
from gricean.checking.answers.printing import Printing
from gricean.checking.answers.rows import Collector
from gricean.checking.candidates.child import Child, Flood, Silence, readable
from gricean.checking.cases import Answer, Case, Fault, label_lists, shape_fault
from gricean.files import read_text
from gricean.files.documents import FilePath
from gricean_impl import Compiled
from gricean_spec import Instance
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.labels import label_text, plain_label

_PACKAGE = Path(__file__).with_name("webppl_package")
_START_SECONDS = 60
_VARIABLE = re.compile(r"(?!\d)[\w$]+")

Row = dict[str, int]  # a position on each axis that the call is given


def find_webppl(*starts: Path) -> str | None:
    """On PATH, or else in a node_modules folder at or above one of `starts` or the working folder."""
    folders = [folder for start in (*starts, Path.cwd()) for folder in (start.resolve(), *start.resolve().parents)]
    local = os.pathsep.join(str(folder / "node_modules" / ".bin") for folder in folders)
    return shutil.which("webppl") or shutil.which("webppl", path=local)


class WebPPL:
    slow_start = True

    def __init__(self, path: FilePath, call: str, bind: Mapping[str, str], time_limit: float = 30) -> None:
        self.path, self.call, self.bind, self.time_limit = Path(path), call, dict(bind), time_limit
        self.name, self._source = self.path.name, read_text(path)
        variables = list(self.bind.values())
        for variable in variables:
            if not _VARIABLE.fullmatch(variable):
                raise BadInput(f"{shorten(repr(variable))} is not the name of a variable", "write --bind alpha=alpha.")
            if variables.count(variable) > 1:
                raise BadInput(f"two settings are bound to {variable}", "bind each to a variable of its own.")
        if (command := find_webppl(self.path.parent)) is None:
            raise BadInput("the webppl command is not on PATH or in node_modules", "install it: npm install webppl.")
        self._command = command
        self._child: Child | None = None

    def takes(self, model: Instance) -> Collection[str] | None:
        for name in self.bind.keys() - model.settings.keys() - label_lists(model).keys():
            raise BadInput(f"{model.name} has no setting {shorten(name)}", did_you_mean(name, model.settings))
        return [name for name in self.bind if name in model.settings]

    def replay(self, case: Case) -> str:
        bound = zip(self.bind.values(), self._bound(case), strict=True)
        lines = [f"var {variable} = {json.dumps(value)}" for variable, value in bound]
        head = (
            f"// In {shlex.quote(self.name)}, with these in place of its own:\n" + "\n".join(lines) + "\n"
            if lines
            else ""
        )
        names = ", ".join(_arguments(Target(case.model, case.query)))
        return f"{head}{self.call}" + (f"  // for each {names}" if names else "")

    def close(self) -> None:
        if self._child is not None:
            self._child.stop()
        self._child = None

    def answer(self, cases: Sequence[Case]) -> list[Answer | Fault]:
        replies: list[Answer | Fault] = []
        for case in cases:
            replies.append(self._answer(case))
            if self._child is None:
                break
        return replies

    def _answer(self, case: Case) -> Answer | Fault:
        target = Target(case.model, case.query)
        if self._child is None and (fault := self._start(target)) is not None:
            return fault
        rows = _rows(case, target)
        labels = [[plain_label(target.axes[name].labels[i]) for name, i in row.items()] for row, _ in rows]
        sent = [{"labels": some, "defined": defined} for some, (_, defined) in zip(labels, rows, strict=True)]
        reply = self._ask({"bound": self._bound(case), "rows": sent}, self.time_limit)
        if isinstance(reply, Fault):
            return reply
        if "error" in reply:
            where = f" in {self._called(target, rows[reply['row']][0])}" if "row" in reply else ""
            return Fault("crash", f"failed{where}: {reply['error']}", readable(reply["output"].encode()))
        collector = Collector(target, Printing())
        try:
            for (row, _), value in zip(rows, reply["values"], strict=True):
                if isinstance(value, dict) and "noValue" in value:
                    raise BadInput(f"{self._called(target, row)} is {value['noValue']}", "it must be a distribution.")
                if value is not None:
                    collector.add_nested(value, row, self._called(target, row))
            return assemble(target, collector.cells(), Printing(), partial=False)
        except BadInput as error:
            return shape_fault(error, readable(reply["output"].encode()))

    def _called(self, target: Target, row: Row) -> str:
        labels = ", ".join(f"{name}={label_text(target.axes[name].labels[i])}" for name, i in row.items())
        return f"{self.call} at {labels}" if labels else self.call

    def _bound(self, case: Case) -> list[Any]:
        lists = label_lists(case.model)
        return [case.sent[name] if name in case.sent else lists[name] for name in self.bind]

    def _start(self, target: Target) -> Fault | None:
        self._child = Child([self._command, str(_PACKAGE / "empty.wppl"), "--require", str(_PACKAGE)])
        names = _arguments(target)
        job = {"file": self.name, "source": self._source, "call": self.call, "names": names}
        reply = self._ask(job | {"variables": list(self.bind.values())}, _START_SECONDS)
        if isinstance(reply, Fault) or "used" in reply:
            return reply if isinstance(reply, Fault) else None
        self.close()
        if "badCall" in reply:
            hint = f"write an expression, such as 'listener({', '.join(names)})'."
            raise BadInput(f"cannot read the call {shorten(self.call)}: {reply['badCall']}", hint)
        if "badVariable" in reply:
            variable = reply["badVariable"]
            raise BadInput(
                f"{self.name} has no top-level variable {variable}", did_you_mean(variable, reply["declared"])
            )
        return Fault("crash", "does not compile", reply["error"])

    def _ask(self, request: Mapping[str, Any], seconds: float) -> dict[str, Any] | Fault:
        child = self._child
        assert child is not None
        child.send(json.dumps(request))
        try:
            if (line := child.read_line(seconds)) is not None:
                reply: dict[str, Any] = json.loads(line)
                return reply
            fault = Fault("crash", f"{child.failure(1) or 'ended'} without an answer")
        except Silence:
            hint = 'With no method named, Infer samples for ever on an impossible condition: try method: "enumerate"'
            fault = Fault("timeout", f"gave no answer in {seconds:g} s. {hint}")
        except (Flood, ValueError):
            fault = Fault("protocol", "wrote straight to standard output, and not through display or console.log")
        self.close()
        return Fault(fault.kind, fault.message, child.errors())


def _arguments(target: Target) -> list[str]:
    """The axes whose labels the call is given: the conditions, fixed or not."""
    return [name for name in target.axes if name not in target.outcomes]


def _rows(case: Case, target: Target) -> list[tuple[Row, bool]]:
    """Each row of the result, and whether the model defines it. The defined ones come first."""
    conditions = [axis for axis in case.query.axes if axis.name not in target.outcomes]
    values = Compiled(case.query, {})()
    defined = ~np.isnan(values).reshape(*map(len, conditions), -1).all(axis=-1).ravel()
    names = [axis.name for axis in conditions]
    fixed = {name: target.fixed[name] for name in _arguments(target) if name not in names}
    positions = product(*([target.position(axis.name, label) for label in axis.labels] for axis in conditions))
    rows = [dict(zip(names, cell, strict=True)) | fixed for cell in positions]
    return sorted(zip(rows, defined.tolist(), strict=True), key=lambda row: not row[1])
