"""How several fits to the same answers compare."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gricean.display import Displayed
from gricean.display.listings import as_text
from gricean.fitting.results import SUMMARY, Fit
from gricean_spec import BadInput
from gricean_spec.errors import did_you_mean, shorten
from gricean_spec.labels import label_text
from gricean_spec.spelling import fold

if TYPE_CHECKING:
    from pandas import DataFrame

_REGROUPED = (
    "The models group the trials into different situations, so all log likelihoods and evidences here have the "
    "multinomial coefficients of the first model given."
)


def _answer_counts(fit: Fit) -> Counter[frozenset[str]]:
    """How often each answer was given, in all situations together."""
    counts: Counter[frozenset[str]] = Counter()
    for tally in fit.problem.source.answers.tallies:
        totals = tally.counts.sum(axis=0)
        for outcome in np.flatnonzero(totals).tolist():
            answer = list(tally.labels(0, outcome).values())[-len(tally.query.outcomes) :]
            counts[frozenset(fold(label_text(label)) for label in answer)] += int(totals[outcome])
    return counts


def _log_coefficient(fit: Fit) -> float:
    return math.fsum(term.log_coefficient for term in fit.problem.source.terms)


def _shifted(fit: Fit, shift: float) -> Fit:
    maximum = fit.maximum and replace(fit.maximum, height=fit.maximum.height + shift)
    log_evidence = None if fit.log_evidence is None else fit.log_evidence + shift
    return replace(fit, maximum=maximum, log_evidence=log_evidence, notes=(*fit.notes, _REGROUPED))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayed):
    """The fits of several models to the same data, in the order of the sweep."""

    swept: tuple[str, ...]
    keys: tuple[tuple[Any, ...], ...]  # of each fit, its value of each of `swept`
    fits: tuple[Fit, ...]

    @classmethod
    def of(cls, swept: tuple[str, ...], keys: Sequence[tuple[Any, ...]], fits: Sequence[Fit]) -> "Comparison":
        counts = list(map(_answer_counts, fits)) if len(fits) > 1 else []
        for key, fit, own in zip(keys, fits, counts, strict=False):
            if own != counts[0]:
                first, other = (", ".join(map(str, named)) for named in (keys[0], key))
                raise BadInput(
                    f"{first} and {other} are fitted to different answers ({fits[0].trials:,} and {fit.trials:,})",
                    "evidence compares models only on the same answers, with the same labels.",
                )
        # A model that tells two groups apart has other coefficients than one that pools them, which is no evidence.
        shifts = [_log_coefficient(fits[0]) - _log_coefficient(fit) for fit in fits]
        if max(map(abs, shifts)) > 1e-9:
            fits = list(map(_shifted, fits, shifts))
        elif len(set(fits)) < len(fits):  # Each name needs a fit of its own.
            fits = [replace(fit) for fit in fits]
        return cls(swept, tuple(keys), tuple(fits))

    @property
    def is_named(self) -> bool:
        """Whether the fits were made one by one, and not by a sweep. No setting may be called "model"."""
        return self.swept == ("model",)

    def key(self, fit: Fit) -> dict[str, Any]:
        """What tells this fit from the others."""
        return dict(zip(self.swept, self._keys[self._own(fit)], strict=True))

    def _own(self, fit: Fit) -> Fit:
        """A fit from outside may have other multinomial coefficients than its copy here."""
        if fit not in self._keys:
            raise BadInput("this fit is not the comparison's own", 'take it from there, as in comparison["name"].')
        return fit

    @cached_property
    def _keys(self) -> dict[Fit, tuple[Any, ...]]:
        return dict(zip(self.fits, self.keys, strict=True))

    def __iter__(self) -> Iterator[Fit]:
        return iter(self.fits)

    def __len__(self) -> int:
        return len(self.fits)

    def __getitem__(self, index: int | str) -> Fit:
        """By position, or by the name that a fit was given."""
        if not isinstance(index, str):
            return self.fits[index]
        named = {key[0]: fit for fit, key in self._keys.items()} if self.is_named else {}
        if index not in named:
            hint = did_you_mean(index, named) if named else "a sweep's fits go by position."
            raise BadInput(f"there is no fit named {shorten(index)}", hint)
        return named[index]

    @cached_property
    def ranked(self) -> tuple[Fit, ...]:
        """Best first: by evidence, or by likelihood where there is none. Ties keep the order of the sweep."""
        return tuple(sorted(self.fits, key=lambda fit: round(self.score(fit), 6), reverse=True))

    @cached_property
    def has_evidence(self) -> bool:
        return all(fit.log_evidence is not None for fit in self.fits)

    def score(self, fit: Fit) -> float:
        fit = self._own(fit)
        return fit.log_evidence if self.has_evidence and fit.log_evidence is not None else fit.log_likelihood

    @property
    def best(self) -> Fit:
        return self.ranked[0]

    def log_bayes_factor(self, fit: Fit) -> float | None:
        """How far the evidence favours the best model over this one."""
        best = self.score(self.best)
        return max(best - self.score(fit), 0.0) if self.has_evidence and best > -math.inf else None

    def is_tied(self, fit: Fit) -> bool:
        """Whether the numerical errors leave this model level with the best."""
        gap = self.log_bayes_factor(fit)
        return gap is not None and gap <= (fit.log_evidence_error or 0) + (self.best.log_evidence_error or 0)

    def share(self, fit: Fit) -> float | None:
        """The model's posterior probability, if all were equally likely beforehand."""
        return None if (gap := self.log_bayes_factor(fit)) is None else math.exp(-gap) / self._total_odds

    @cached_property
    def _total_odds(self) -> float:
        return sum(math.exp(-(self.log_bayes_factor(fit) or 0)) for fit in self.fits)

    def rows(self) -> tuple[list[str], list[list[Any]]]:
        """One row of plain values for each model."""
        names = list(dict.fromkeys(name for fit in self.fits for name in fit.parameters))
        columns = [*self.swept, "log_likelihood", "log_evidence", "log_evidence_error"]
        columns += ["log_bayes_factor", "model_probability"]
        columns += [f"{name}_{part}" for name in names for part in SUMMARY]
        rows = []
        for fit in self.fits:
            row = [*self.key(fit).values(), fit.log_likelihood, fit.log_evidence, fit.log_evidence_error]
            row += [self.log_bayes_factor(fit), self.share(fit)]
            rows.append([*row, *(value for name in names for value in fit.summary(name))])
        return columns, rows

    def to_frame(self) -> "DataFrame":
        from pandas import DataFrame

        columns, rows = self.rows()
        return DataFrame(rows, columns=columns)

    def to_json(self) -> dict[str, Any]:
        results = [
            (self.key(fit) if self.is_named else {})
            | fit.to_json()
            | {"log_bayes_factor": self.log_bayes_factor(fit), "model_probability": self.share(fit)}
            for fit in self.fits
        ]
        return {"model": self.best.model.name, "query": self.best.query, "results": results}

    def __repr__(self) -> str:
        from gricean.display.fits import comparison_parts

        return as_text(comparison_parts(self))
