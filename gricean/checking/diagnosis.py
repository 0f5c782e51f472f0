"""Names a mistake, but only one that reproduces every answer and that no rival reproduces too."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from gricean.checking.candidates import Answer, Case, Fault
from gricean.checking.comparison import Comparison, compare
from gricean.checking.functions import Transposed
from gricean.checking.mistakes import Kind, computed, kinds
from gricean_oracle import exact_doubles
from gricean_spec.nodes import walk

TRANSPOSED = Kind("Transposed", "the table is transposed")

_WORK = 1_500_000  # cells of all the tables of all the rivals that are tried
_LEAST_DIGITS = 8  # of agreement with a rival where the model disagrees; less could be chance


@dataclass(frozen=True, eq=False)
class Trial:
    """One input and what came of it. `comparison` is None after a fault."""

    case: Case
    reply: Answer | Fault
    comparison: Comparison | None

    @classmethod
    def of(cls, case: Case, reply: Answer | Fault, tolerance: float | None) -> "Trial":
        if isinstance(reply, Fault):
            return cls(case, reply, None)
        return cls(case, reply, compare(case, reply, exact_doubles(case.query), tolerance))

    @property
    def passes(self) -> bool:
        return self.comparison is not None and self.comparison.matches


@dataclass(frozen=True)
class Diagnosis:
    named: tuple[Kind, ...] = ()
    tied: tuple[str, ...] = ()  # rivals that the inputs do not tell apart


def work(case: Case) -> int:
    return sum(node.size for node in walk(case.query.node))


def diagnose(trials: Sequence[Trial], varied: Collection[str], tolerance: float | None) -> Diagnosis:
    turned = [trial for trial in (_transposed(trial, tolerance) for trial in trials) if trial]
    if len(turned) == len(trials):
        if all(trial.passes for trial in turned):
            return Diagnosis((TRANSPOSED,))
        if any(isinstance(trial.reply, Transposed) for trial in trials):
            rest = _explain(turned, varied, tolerance)
            return replace(rest, named=(TRANSPOSED, *rest.named)) if rest.named else rest
    # A crash is reproduced by nothing.
    return _explain(trials, varied, tolerance) if all(trial.comparison for trial in trials) else Diagnosis()


def _transposed(trial: Trial, tolerance: float | None) -> Trial | None:
    reply = trial.reply
    if isinstance(reply, Transposed) and reply.answer:
        return Trial.of(trial.case, reply.answer, tolerance)
    if (
        isinstance(reply, Answer)
        and reply.axes is None
        and reply.values.ndim > 1
        and reply.values.T.shape == reply.values.shape
    ):
        precision = replace(reply.precision, absolute=np.transpose(reply.precision.absolute))
        return Trial.of(trial.case, replace(reply, values=reply.values.T, precision=precision), tolerance)
    return None


def _digits(trial: Trial) -> float:
    """How clearly the answer departs from the model, summed over distinct cells."""
    c = trial.comparison
    assert c is not None
    with np.errstate(all="ignore"):
        gaps = np.nan_to_num(np.log10(abs(c.actual - c.expected) / c.allowed), nan=4).clip(0, 4)
    return float(
        sum(
            dict(
                zip(map(repr, zip(c.expected[c.wrong], c.actual[c.wrong], strict=True)), gaps[c.wrong], strict=True)
            ).values()
        )
    )


def _explain(trials: Sequence[Trial], varied: Collection[str], tolerance: float | None) -> Diagnosis:
    # The clearest failure goes first, since it rules out most rivals at one stroke.
    order = sorted(trials, key=lambda trial: (trial.passes, -min(_digits(trial), 24), work(trial.case)))
    first, budget = order[0].case, _WORK
    options = kinds(first.model, varied)

    def reproduces(chosen: Sequence[Kind]) -> bool:
        nonlocal budget
        says_something = False
        for i, trial in enumerate(order):
            assert isinstance(trial.reply, Answer)
            budget -= work(trial.case)
            if (cells := computed(trial.case, chosen)) is None:
                if not trial.passes:
                    return False
                continue
            result = compare(trial.case, trial.reply, cells, tolerance)
            if not result.matches:
                order.insert(0, order.pop(i))
                return False
            says_something |= bool((result.compared & (np.nan_to_num(result.expected) != 0)).any())
        return says_something  # Many faults give nothing but NaN, so that names none of them.

    for size in (1, 2):
        fitting = []
        for chosen in _choices(options, size):
            if size == 2 and budget < 0:
                return Diagnosis()  # Some pairs are untried, so one that fits may have a rival.
            if reproduces(chosen):
                fitting.append(chosen)
        distinct: dict[frozenset[str], tuple[Kind, ...]] = {}
        for chosen in fitting:
            distinct.setdefault(frozenset(kind.name for kind in chosen), chosen)
        if len(distinct) > 1:
            distinct = _without_wider(distinct)
        if len(distinct) == 1 and sum(map(_digits, trials)) >= _LEAST_DIGITS:
            return Diagnosis(next(iter(distinct.values())))
        if distinct:
            return Diagnosis(tied=tuple(" and ".join(kind.says for kind in chosen) for chosen in distinct.values()))
    return Diagnosis()


def _without_wider(found: dict[frozenset[str], tuple[Kind, ...]]) -> dict[frozenset[str], tuple[Kind, ...]]:
    """NoPrior is two kinds at once, and says no more than one of them where the other cannot show."""
    narrower = {
        (names - {"NoPrior"}) | {part}
        for names in found
        if "NoPrior" in names
        for part in ("FlatLiteralListener", "PriorMissing")
    }
    return {names: chosen for names, chosen in found.items() if "NoPrior" not in names or not narrower & found.keys()}


def _choices(options: Sequence[Kind], size: int) -> Iterator[tuple[Kind, ...]]:
    for chosen in combinations([kind for kind in options if size == 1 or kind.pairs], size):
        names = [name for kind in chosen for name in (kind.name, *kind.settings)]
        if len(set(names)) == len(names):
            yield chosen
