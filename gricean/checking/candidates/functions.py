"""A Python function as a candidate. It names the settings that it takes, as a test names fixtures."""

import contextvars
import ctypes
import inspect
import io
import threading
import traceback
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gricean.checking.answers.cells import Target, assemble
from gricean.checking.answers.printing import Printing
from gricean.checking.answers.rows import Collector
from gricean.checking.cases import Answer, Case, Fault, Precision, label_lists, shape_fault
from gricean.checking.comparison import SINGLE
from gricean_spec import BadInput, Instance
from gricean_spec.errors import did_you_mean, shorten
from gricean_spec.labels import plain_label
from gricean_spec.nodes import Axes


@dataclass(frozen=True)
class Transposed(Fault):
    """An array that would fit with its axes reversed, and what it says if they are."""

    answer: Answer | None = None


class _InvalidOperations(dict[str, str]):
    """A log for NumPy: the first line on which each operation made a NaN."""

    def write(self, message: str) -> None:
        frame = traceback.extract_stack(limit=2)[0]
        self.setdefault(message.split()[-1], f"{Path(frame.filename).name}:{frame.lineno}")


class Function:
    slow_start = False

    def __init__(self, function: Callable[..., Any], time_limit: float, imported: str = "") -> None:
        self.function, self.time_limit, self.imported = function, time_limit, imported
        self.name = str(getattr(function, "__name__", "candidate")).replace("<lambda>", "candidate")
        self.arguments: list[str] = []
        self.positional = 0  # how many of them cannot be passed by name

    def takes(self, model: Instance) -> Collection[str]:
        known = [*model.settings, *label_lists(model)]
        bound = getattr(self.function, "keywords", None) or {}  # by functools.partial
        self.arguments, self.positional = [], 0
        try:
            parameters = inspect.signature(self.function).parameters
        except ValueError:
            raise BadInput(f"{self.name} does not say what it takes", "wrap it in a function that does.") from None
        for name, parameter in parameters.items():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD) or name in bound:
                continue
            if name in known:
                self.arguments.append(name)
                self.positional += parameter.kind is parameter.POSITIONAL_ONLY
            elif parameter.default is parameter.empty:
                raise BadInput(
                    f"{self.name} takes {name}, which is no setting of {model.name}", did_you_mean(name, known)
                )
        return [name for name in self.arguments if name in model.settings]

    def _given(self, case: Case) -> dict[str, Any]:
        labels = label_lists(case.model)
        return {name: _as_array(case.sent[name]) if name in case.sent else labels.get(name) for name in self.arguments}

    def replay(self, case: Case) -> str:
        written = (
            f"{name}=" * (i >= self.positional) + (f"np.array({x.tolist()})" if isinstance(x, np.ndarray) else repr(x))
            for i, (name, x) in enumerate(self._given(case).items())
        )
        return "\n".join(filter(None, ["import numpy as np", self.imported, f"{self.name}({', '.join(written)})"]))

    def close(self) -> None:
        pass

    def answer(self, cases: Sequence[Case]) -> list[Answer | Fault]:
        replies: list[Answer | Fault] = []
        for case in cases:
            replies.append(self._answer(case))
            if getattr(replies[-1], "kind", None) == "timeout":
                break
        return replies

    def _answer(self, case: Case) -> Answer | Fault:
        replies: list[Answer | Fault] = []
        printed, given = io.StringIO(), self._given(case)
        first = [given.pop(name) for name in self.arguments[: self.positional]]

        def run() -> None:
            invalid = _InvalidOperations()
            try:
                with np.errstate(invalid="log", call=invalid) if np.geterr()["invalid"] == "warn" else nullcontext():
                    result = self.function(*first, **given)
            except BaseException as error:
                trace = "".join(traceback.format_exception(type(error), error, error.__traceback__.tb_next))  # type: ignore[union-attr]
                replies.append(Fault("crash", f"raised {shorten(repr(error), 200)}", printed.getvalue() + trace))
                return
            try:
                reply = _read(result, case)
                replies.append(replace(reply, invalid=invalid) if isinstance(reply, Answer) else reply)
            except BadInput as error:
                replies.append(shape_fault(error, printed.getvalue()))
            except Exception as error:  # from the result's own conversions
                replies.append(Fault("shape", f"returned {shorten(repr(result))}, which is no table: {shorten(error)}"))

        # In a thread, so that the time limit holds on any system.
        worker = threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True)
        with redirect_stdout(printed), redirect_stderr(printed), warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # Right code takes the log of 0.
            worker.start()
            worker.join(self.time_limit)
        if worker.is_alive():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(worker.ident or 0), ctypes.py_object(SystemExit))
            return Fault("timeout", f"gave no answer in {self.time_limit:g} s", printed.getvalue())
        return replies[0]


def _as_array(value: Any) -> Any:
    def nested(item: Any) -> Any:
        return [nested(part) for part in item.values()] if isinstance(item, Mapping) else item

    try:
        return np.array(nested(value), dtype=float) if isinstance(value, Mapping) else value
    except ValueError:  # words, or rows of different lengths
        return value


def _read(result: Any, case: Case) -> Answer | Fault:
    names = [axis.name for axis in case.query.axes]
    is_single = "float32" in str(getattr(result, "dtype", None)) + str(getattr(result, "dtypes", None))
    if hasattr(result, "dims"):  # xarray
        result = result.transpose(*names) if set(result.dims) == set(names) else result
        result = (
            result.to_series() if result.dims and all(dim in result.coords for dim in result.dims) else result.values
        )
    if hasattr(result, "iloc"):  # pandas
        result = _from_pandas(result, case.query.axes)
    if isinstance(result, Mapping) or (isinstance(result, list) and result and isinstance(result[0], Mapping)):
        collector = Collector(Target(case.model, case.query), Printing())
        collector.add_nested(_plain(result), {}, "its answer")
        answer = assemble(collector.target, collector.cells(), Printing(), partial=False)
        return replace(answer, precision=SINGLE) if is_single else answer
    if result is None or isinstance(result, str):
        raise BadInput(
            f"it returned {shorten(repr(result))}", "return an array, a DataFrame, a DataArray or a mapping."
        )
    values = np.asarray(result.detach().cpu() if hasattr(result, "detach") else result)
    if values.dtype.kind in "cSU":
        raise BadInput(f"it returned {shorten(repr(result))}", "return real numbers.")
    values = values.astype(float)  # a copy, since the function may use its array again
    shape, precision = tuple(map(len, case.query.axes)), SINGLE if is_single else Precision()
    if values.shape == shape:
        return Answer(values, precision=precision)
    message = f"returned the shape {values.shape}, where {shape} is needed, for ({', '.join(names)})"
    if values.shape == shape[::-1]:
        return Transposed("shape", message, answer=Answer(values.T, precision=precision))
    return Fault("shape", message)


def _from_pandas(frame: Any, axes: Axes) -> Any:
    names = [axis.name for axis in axes]
    if frame.ndim == 2 and (keys := [name for name in names if name in frame.columns]):
        others = {*frame.columns} - {*keys}
        if not any(others and others <= {*map(plain_label, axis.labels)} for axis in axes if axis.name not in keys):
            return frame.reset_index(drop=not any(frame.index.names)).to_dict("records")  # long
        frame = frame.set_index(keys)
    if all(type(index).__name__ == "RangeIndex" for index in frame.axes):
        return frame.to_numpy()
    levels = [name for index in frame.axes for name in index.names]
    if frame.ndim == 2:
        cells = {(*_key(row), *_key(column)): x for row, line in frame.iterrows() for column, x in line.items()}
    else:
        cells = {_key(row): x for row, x in frame.items()}
    if len(cells) < frame.size:
        raise BadInput("a label is repeated", "give each cell once.")
    if set(levels) <= set(names):
        return [{**dict(zip(levels, key, strict=True)), "probability": x} for key, x in cells.items()]
    return cells


def _key(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _plain(value: Any) -> Any:
    """As JSON would hold it: tuple keys nested, and NumPy's numbers as Python's."""
    if isinstance(value, Mapping):
        nested: dict[Any, Any] = {}
        for key, item in value.items():
            *path, last = map(_plain, _key(key))
            place = nested
            for label in path:
                place = place.setdefault(label, {})
            place[last] = _plain(item)
        return nested
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value
