"""Names a mistake, but only one that reproduces every answer and that no rival reproduces too."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from gricean.checking.candidates.functions import Transposed
from gricean.checking.cases import Answer, Case, Fault
from gricean.checking.comparison import Comparison, compare
from gricean.checking.mistakes.catalogue import TRANSPOSED, ZERO_TIMES_LOG_ZERO, Kind, kinds
from gricean.checking.mistakes.rivals import Rivals
from gricean_oracle import exact_doubles
from gricean_spec.nodes import walk

Choice = tuple[Kind, ...]

_WORK = 1_500_000  # cells of all the tables of all the rivals that are tried
_LEAST_DIGITS = 8  # of agreement with a rival where the model disagrees; less could be chance
_PROBES = 6  # inputs on which a kind must show, to be tried in pairs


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

    @property
    def informative(self) -> bool:
        return self.comparison is not None and self.comparison.informative > 0

    @cached_property
    def work(self) -> int:
        return work(self.case)

    @cached_property
    def rivals(self) -> Rivals:
        return Rivals(self.case)

    @cached_property
    def digits(self) -> float:
        """How clearly the answer departs from the model, summed over distinct cells."""
        if (found := self.comparison) is None:
            return 0
        expected, actual, allowed = (cells[found.wrong] for cells in (found.expected, found.actual, found.allowed))
        with np.errstate(all="ignore"):
            gaps = np.nan_to_num(np.log10(abs(actual - expected) / allowed), nan=4).clip(0, 4)
        return float(sum({f"{x} {y}": gap for x, y, gap in zip(expected, actual, gaps, strict=True)}.values()))


@dataclass(frozen=True)
class Diagnosis:
    named: Choice = ()
    tied: tuple[str, ...] = ()  # rivals that the inputs do not tell apart


def work(case: Case) -> int:
    return sum(node.size for node in walk(case.query.node))


@dataclass
class Allowance:
    """Lets cases through while there is work to spare, and after that only those that are not unusually large."""

    left: int
    usual: int

    def __call__(self, case: Case) -> bool:
        is_allowed = (needed := work(case)) <= max(self.left, 4 * self.usual)
        self.left -= needed * is_allowed
        return is_allowed


def diagnose(trials: Sequence[Trial], varied: Collection[str], tolerance: float | None) -> Diagnosis:
    turned = [found for trial in trials if (found := _transposed(trial, tolerance))]
    can_turn, are_answers = len(turned) == len(trials), all(trial.comparison for trial in trials)
    if can_turn and all(trial.passes for trial in turned):
        rivals = _Inquiry(trials, varied, tolerance).fitting(1) if are_answers else []
        return _verdict([(TRANSPOSED,), *rivals], is_clear=not are_answers or _is_clear(trials))
    if are_answers:
        return _Inquiry(trials, varied, tolerance).diagnosis()
    if not can_turn:
        return Diagnosis()  # A crash is reproduced by nothing.
    rest = _Inquiry(turned, varied, tolerance).diagnosis()
    return replace(rest, named=(TRANSPOSED, *rest.named)) if rest.named else rest


def _transposed(trial: Trial, tolerance: float | None) -> Trial | None:
    reply = trial.reply
    if isinstance(reply, Transposed) and reply.answer:
        return Trial.of(trial.case, reply.answer, tolerance)
    if not isinstance(reply, Answer) or reply.axes is not None or not trial.comparison:
        return None
    if reply.values.ndim < 2 or reply.values.T.shape != reply.values.shape or not trial.comparison.compared.all():
        return None
    precision = replace(reply.precision, absolute=np.transpose(reply.precision.absolute))
    reply = replace(reply, values=reply.values.T, precision=precision)
    return Trial(trial.case, reply, compare(trial.case, reply, trial.comparison.expected, tolerance))


def has_numbers(trials: Sequence[Trial]) -> bool:
    return any(t.comparison and np.nan_to_num(t.comparison.actual[t.comparison.compared]).any() for t in trials)


def _only_products_failed(trials: Sequence[Trial]) -> bool:
    """Whether NumPy saw every NaN arise as 0 · ∞, and none as 0/0 or ∞ − ∞."""
    operations = {name for trial in trials if isinstance(trial.reply, Answer) for name in trial.reply.invalid}
    return bool(operations) and operations <= {"multiply", "matmul", "dot"}


def _is_clear(trials: Sequence[Trial]) -> bool:
    """Many faults give nothing but NaN, so that names none of them."""
    return has_numbers(trials) and sum(trial.digits for trial in trials) >= _LEAST_DIGITS


def _verdict(fitting: Sequence[Choice], is_clear: bool) -> Diagnosis:
    distinct: dict[frozenset[str], Choice] = {}
    for chosen in fitting:
        distinct.setdefault(frozenset(kind.name for kind in chosen), chosen)
    left = [
        chosen
        for names, chosen in distinct.items()
        if not any(names - {kind.name} | {other} in distinct for kind in chosen for other in kind.narrower)
    ]
    if len(left) == 1 and is_clear:
        return Diagnosis(left[0])
    return Diagnosis(tied=tuple(" and ".join(f"{kind.says} ({kind.name})" for kind in chosen) for chosen in left))


class _Inquiry:
    """Tries kinds, alone and then in pairs, against all the answers."""

    def __init__(self, trials: Sequence[Trial], varied: Collection[str], tolerance: float | None) -> None:
        # A clear and small failure goes first, since it rules out most rivals at one stroke.
        self.trials = sorted(trials, key=lambda trial: (trial.passes, -min(trial.digits, _LEAST_DIGITS), trial.work))
        self.options = kinds(self.trials[0].case.model, varied)
        self.tolerance, self.budget = tolerance, _WORK

    def diagnosis(self) -> Diagnosis:
        fitting = self.fitting(1) or self.fitting(2)
        products = [chosen for chosen in fitting if [kind.name for kind in chosen] == [ZERO_TIMES_LOG_ZERO]]
        if products and _only_products_failed(self.trials):
            return Diagnosis(products[0])
        return _verdict(fitting, _is_clear(self.trials))

    def fitting(self, size: int) -> list[Choice]:
        found: dict[frozenset[str], Choice] = {}
        choices = list(self._choices(size))
        if size > 1 and len(choices) * self.trials[0].work > self.budget / 3:
            return []  # The model is too large to try pairs in.
        for chosen in choices:
            if size > 1 and self.budget < 0:
                return []  # Some pairs are untried, so one that fits may have a rival.
            if (names := frozenset(kind.name for kind in chosen)) not in found and self._reproduces(chosen):
                found[names] = chosen
        return list(found.values())

    def _choices(self, size: int) -> Iterator[Choice]:
        options = self.options
        if size > 1:
            probes = sorted(self.trials, key=lambda trial: -trial.digits)[:_PROBES]
            options = [kind for kind in options if kind.pairs and any(trial.rivals.applies(kind) for trial in probes)]
        for chosen in combinations(options, size):
            names = [name for kind in chosen for name in {kind.name, *kind.settings}]
            if len(set(names)) == len(names):
                yield chosen

    def _reproduces(self, chosen: Choice) -> bool:
        """Whether the rival gives every answer that it can predict, and those hold a fair share of the failures."""
        explained = 0
        for i, trial in enumerate(self.trials):
            self.budget -= trial.work
            if (found := self._compared(trial, chosen)) is None or not found.matches:
                self.trials.insert(0, self.trials.pop(i))
                return False
            explained += bool(trial.comparison and (trial.comparison.wrong & found.compared).any())
        return 4 * explained >= sum(not trial.passes for trial in self.trials)

    def _compared(self, trial: Trial, chosen: Choice) -> Comparison | None:
        """The answer beside the rival's, in the cells that floats would give reliably."""
        if not isinstance(trial.reply, Answer):
            return None
        cancel = any(kind.cancel for kind in chosen)
        if (cells := trial.rivals(chosen)) is None:
            if not cancel or not np.isnan(trial.reply.values).any():
                return None
            cells = np.full(tuple(map(len, trial.case.query.axes)), np.nan)  # as a power of a negative number gives
        found = compare(trial.case, trial.reply, cells, self.tolerance)
        if found.matches:
            return found
        is_sure = np.ones_like(found.wrong)
        if cancel:  # Digits are lost where terms of both signs are added.
            size = np.nan_to_num(abs(found.expected), nan=np.inf, posinf=np.inf).max()
            with np.errstate(invalid="ignore"):
                slack = (1 + size) ** 2 * (1e-4 if found.precision else 1e-11)
                is_sure = (abs(found.actual - found.expected) > slack) | (np.isnan(found.actual) & (size < np.inf))
        elif any(kind.blurred for kind in chosen):
            blurred = trial.rivals([_blurred(kind) for kind in chosen])
            if blurred is not None and blurred.shape == is_sure.shape:
                is_sure = np.isclose(blurred, cells, rtol=1e-12, atol=0, equal_nan=True)
        return replace(found, compared=found.compared & is_sure, wrong=found.wrong & is_sure)


def _blurred(kind: Kind) -> Kind:
    return replace(kind, rules=kind.blurred) if kind.blurred else kind
