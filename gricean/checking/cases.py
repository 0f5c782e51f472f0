"""What passes between the checker and an implementation under test: cases one way, answers or faults the other."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from gricean_spec import BadInput, Instance
from gricean_spec.labels import plain_label
from gricean_spec.questions import Query

Floats = NDArray[np.float64]
FaultKind = Literal["crash", "timeout", "shape", "protocol"]


@dataclass(frozen=True, eq=False)
class Case:
    """One input: the model at some settings, and the table that is asked for.

    `sent` holds the settings that the candidate is told, as JSON values: numbers are floats, and tables are nested
    mappings with every cell present.
    """

    model: Instance
    query: Query
    sent: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Precision:
    """How far a source's numbers may be from those that it computed: `absolute + relative * |value|`.

    Either may be an array in the shape of the answer. `source` ends the sentence "compared to the precision of …".
    """

    relative: float | Floats = 0.0
    absolute: float | Floats = 0.0
    source: str = ""


@dataclass(frozen=True, eq=False)
class Answer:
    """A candidate's numbers for one case. NaN is undefined, and an absent cell is 0.

    `axes` names the dimensions of `values`, in the query's order and with the query's labels; None is all of them.
    An outcome axis that is left out has been summed out, and a condition axis that is left out stands for each of its
    labels. `mentioned` broadcasts to `values`, and cells where it is false are skipped and counted.
    `invalid` holds the operations in which NumPy made a NaN, each with the line of the candidate's code.
    """

    values: Floats
    axes: tuple[str, ...] | None = None
    mentioned: NDArray[np.bool_] | None = None
    precision: Precision = Precision()
    invalid: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Fault:
    """The candidate gave no answer that can be compared. `output` is its own error output or traceback."""

    kind: FaultKind
    message: str  # ends the sentence "The candidate …"
    output: str = ""


def shape_fault(error: BadInput, output: str) -> Fault:
    cure = f"; {error.hint.rstrip('.')}" if error.hint else ""
    return Fault("shape", f"gave an answer that does not fit: {error.message}{cure}", output)


def label_lists(model: Instance) -> dict[str, list[Any]]:
    """A candidate may ask for an axis in the plural, such as `states`, to get its labels."""
    return {f"{name}s": list(map(plain_label, axis.labels)) for name, axis in model.axes.items()}


class Candidate(Protocol):
    name: str
    slow_start: bool  # each call of `answer` costs a start-up, so the checker makes few calls with many cases

    def takes(self, model: Instance) -> Collection[str] | None:
        """The settings that it can be sent. None is any setting."""

    def answer(self, cases: Sequence[Case]) -> list[Answer | Fault]:
        """One reply for each case, in order. The list may end early, at a fault."""

    def replay(self, case: Case) -> str:
        """Code or a command that runs the candidate alone on this case."""

    def close(self) -> None:
        """Leave no process or file behind."""
