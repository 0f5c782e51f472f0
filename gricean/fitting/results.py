"""What a fit found, and how several fits compare."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gricean.display import Displayed
from gricean.display.listings import as_text
from gricean.fitting import sampling
from gricean.fitting.arrays import Array, Integral, Marginal
from gricean.fitting.posteriors import Maximum, log_mass
from gricean.fitting.problems import Problem, read_where, unfitted
from gricean.fitting.search import scatter
from gricean.output import json_settings
from gricean.output.formats import json_value
from gricean_spec import BadInput, Instance, limits
from gricean_spec.errors import shorten

if TYPE_CHECKING:
    from pandas import DataFrame

LEVEL = 0.95
_PREDICTIVE_POINTS = 2048


@dataclass(frozen=True)
class Prediction:
    """One answer in one situation. `predicted` is at the maximum, and `posterior` is the mean over the posterior."""

    labels: dict[str, Any]
    outcomes: int  # how many of the labels, at the end, are the answer
    count: int
    trials: int
    predicted: float | None
    posterior: float | None

    @property
    def observed(self) -> float:
        return self.count / self.trials

    def to_json(self) -> dict[str, Any]:
        numbers = ("count", "trials", "observed", "predicted", "posterior")
        return {"labels": json_value(self.labels), **{name: getattr(self, name) for name in numbers}}


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Displayed):
    """A model fitted to data.

    With a parameter unbounded, `log_evidence` is None and there is no posterior. With an `impossible` answer it is −∞,
    and there are no estimates either.
    """

    problem: Problem
    maximum: Maximum | None
    integral: Integral | None
    log_evidence: float | None
    log_evidence_error: float | None
    impossible: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def model(self) -> Instance:
        return self.problem.model

    @property
    def query(self) -> str:
        return self.problem.source.query

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.problem.support.names

    @property
    def bounds(self) -> dict[str, tuple[float, float]]:
        return self.problem.support.bounds

    @property
    def settings(self) -> dict[str, Any]:
        """Those that are neither fitted nor given by the data, as JSON holds them."""
        varying = (*self.parameters, *self.problem.source.answers.settings)
        return {name: value for name, value in json_settings(self.model).items() if name not in varying}

    @property
    def trials(self) -> int:
        return int(sum(term.counts.sum() for term in self.problem.source.terms))

    @property
    def estimates(self) -> dict[str, float]:
        """The maximum-likelihood values, for this fit's own data."""
        return dict(self.maximum.estimates) if self.maximum else {}

    @property
    def log_likelihood(self) -> float:
        return self.maximum.height if self.maximum else -math.inf

    @cached_property
    def means(self) -> dict[str, float]:
        return self._by_name(self.integral.weights @ self.integral.points) if self.integral else {}

    @cached_property
    def deviations(self) -> dict[str, float]:
        if not self.integral:
            return {}
        return self._by_name(np.sqrt(self.integral.weights @ (self.integral.points - list(self.means.values())) ** 2))

    @property
    def marginals(self) -> dict[str, Marginal]:
        return dict(zip(self.parameters, self.integral.marginals, strict=True)) if self.integral else {}

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """Central 95% posterior intervals."""
        return {name: self.interval(name) for name in self.marginals}

    def interval(self, name: str, level: float = LEVEL) -> tuple[float, float]:
        self._posterior()
        if name not in self.parameters or not 0 < level < 1:
            raise BadInput(f"there is no {level} interval of {shorten(name)}", "name a fitted parameter and a share.")
        low, high = self.marginals[name].quantile([(1 - level) / 2, (1 + level) / 2])
        return float(low), float(high)

    def _by_name(self, values: Array) -> dict[str, float]:
        return dict(zip(self.parameters, values.tolist(), strict=True))

    def _posterior(self) -> Integral:
        if not self.integral or not self.parameters:
            raise BadInput("this fit has no posterior", "bound each parameter, and see that every answer is possible.")
        return self.integral

    def probability(self, event: str) -> float:
        """The posterior probability of a statement about the parameters, such as "cost > 0"."""
        integral, problem = self._posterior(), self.problem
        if others := unfitted(problem, event):
            raise BadInput(f"{others[0]} was not fitted", f"the fitted parameters are {', '.join(self.parameters)}.")
        free = [name for name in self.parameters if name in self.model.parameters]
        if (part := problem.support.within(read_where(self.model, free, event, problem.fixed))) is None:
            return 0.0
        try:
            starts = np.concatenate([integral.resample(256), scatter(part, np.random.default_rng(0))])
        except BadInput:  # The event and the bounds have nothing in common.
            return 0.0
        mass, _ = log_mass(problem.likelihood(*problem.earlier, problem.source), part, starts[part.contains(starts)])
        return math.exp(min(mass - integral.log_value, 0))

    def sample(self, count: int = 4000) -> Array:
        """[draw, parameter], from the posterior. The same call gives the same draws."""
        integral, problem = self._posterior(), self.problem
        limits.require(count, 10**7, "draws", "ask for fewer.")
        if integral.method == "quadrature":  # Its nodes lie on a few lines, which draws should not.
            joint = problem.likelihood(*problem.earlier, problem.source)
            integral = sampling.integrate(joint, problem.support, integral.resample(16), tolerance=1) or integral
        return np.random.default_rng(0).permutation(integral.resample(count))

    def draws(self, count: int = 4000) -> "DataFrame":
        """`sample`, with a column for each parameter."""
        from pandas import DataFrame

        return DataFrame(self.sample(count), columns=list(self.parameters))

    @cached_property
    def predictions(self) -> tuple[Prediction, ...]:
        source, values = self.problem.source, self.problem.likelihood().values
        found = []
        for tally, term in zip(source.answers.tallies, source.terms, strict=True):
            best: Any = np.full(tally.counts.shape, None)
            mean: Any = best
            if self.maximum:
                best = term.chances(values(self.maximum.point[None]), 1)[0]
            if self.integral:
                chunks = term.chunks(values(self.integral.resample(_PREDICTIVE_POINTS)), _PREDICTIVE_POINTS)
                mean = sum(term.chances(*chunk).sum(axis=0) for chunk in chunks) / _PREDICTIVE_POINTS
            totals, outcomes = tally.counts.sum(axis=1), len(tally.query.outcomes)
            found += [
                Prediction(
                    tally.labels(*cell), outcomes, int(n), int(totals[cell[0]]), best.item(cell), mean.item(cell)
                )
                for cell, n in np.ndenumerate(tally.counts)
            ]
        return tuple(found)

    def prediction_rows(self) -> tuple[list[str], list[list[Any]]]:
        names = list(dict.fromkeys(name for row in self.predictions for name in row.labels))
        rows = [
            [*map(row.labels.get, names), row.count, row.trials, row.observed, row.predicted, row.posterior]
            for row in self.predictions
        ]
        return [*names, "count", "trials", "observed", "predicted", "posterior"], rows

    @property
    def predicted(self) -> "DataFrame":
        """Predicted beside observed: a row for each answer in each situation of the data."""
        from pandas import DataFrame

        columns, rows = self.prediction_rows()
        return DataFrame(rows, columns=columns)

    def to_json(self) -> dict[str, Any]:
        posterior = {
            name: {"mean": mean, "sd": self.deviations[name], "interval": list(self.interval(name))}
            for name, mean in self.means.items()
        }
        return {
            "settings": self.settings,
            "estimates": self.estimates,
            "log_likelihood": self.log_likelihood,
            "log_evidence": self.log_evidence,
            "log_evidence_error": self.log_evidence_error,
            "method": self.integral and self.integral.method,
            "posterior": posterior,
            "bounds": {name: list(ends) for name, ends in self.bounds.items()},
            "trials": self.trials,
            "impossible": list(self.impossible),
            "predictions": [row.to_json() for row in self.predictions],
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        from gricean.display.fits import fit_parts

        return as_text(fit_parts(self))


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayed):
    """The fits of several models to the same data, in the order of the sweep."""

    swept: tuple[str, ...]
    fits: tuple[Fit, ...]

    def __iter__(self) -> Iterator[Fit]:
        return iter(self.fits)

    def __len__(self) -> int:
        return len(self.fits)

    def __getitem__(self, index: int) -> Fit:
        return self.fits[index]

    @cached_property
    def ranked(self) -> tuple[Fit, ...]:
        """Best first: by evidence, or by likelihood where there is none. Ties keep the order of the sweep."""
        by_evidence = all(fit.log_evidence is not None for fit in self.fits)

        def score(fit: Fit) -> float:
            return round(fit.log_evidence if by_evidence and fit.log_evidence is not None else fit.log_likelihood, 6)

        return tuple(sorted(self.fits, key=score, reverse=True))

    @property
    def best(self) -> Fit:
        return self.ranked[0]

    def log_bayes_factor(self, fit: Fit) -> float | None:
        """How far the evidence favours the best model over this one."""
        best = self.best.log_evidence
        if best is None or fit.log_evidence is None or best == -math.inf:
            return None
        return max(best - fit.log_evidence, 0.0)

    def is_tied(self, fit: Fit) -> bool:
        """Whether the numerical errors leave this model level with the best."""
        gap = self.log_bayes_factor(fit)
        return gap is not None and gap <= (fit.log_evidence_error or 0) + (self.best.log_evidence_error or 0)

    def share(self, fit: Fit) -> float | None:
        """The model's posterior probability, if all were equally likely beforehand."""
        if (gap := self.log_bayes_factor(fit)) is None:
            return None
        return math.exp(-gap) / sum(math.exp(-(self.log_bayes_factor(other) or 0)) for other in self.fits)

    def rows(self) -> tuple[list[str], list[list[Any]]]:
        """One row of plain values for each model."""
        names = list(dict.fromkeys(name for fit in self.fits for name in fit.parameters))
        columns = [*self.swept, "log_likelihood", "log_evidence", "log_evidence_error"]
        columns += ["log_bayes_factor", "model_probability"]
        columns += [f"{name}_{part}" for name in names for part in ("estimate", "mean", "sd", "low", "high")]
        rows = []
        for fit in self.fits:
            row = [*map(fit.settings.get, self.swept), fit.log_likelihood, fit.log_evidence, fit.log_evidence_error]
            row += [self.log_bayes_factor(fit), self.share(fit)]
            for name in names:
                row += [fit.estimates.get(name), fit.means.get(name), fit.deviations.get(name)]
                row += fit.intervals.get(name, (None, None))
            rows.append(row)
        return columns, rows

    def to_frame(self) -> "DataFrame":
        from pandas import DataFrame

        columns, rows = self.rows()
        return DataFrame(rows, columns=columns)

    def to_json(self) -> dict[str, Any]:
        results = [
            fit.to_json() | {"log_bayes_factor": self.log_bayes_factor(fit), "model_probability": self.share(fit)}
            for fit in self.fits
        ]
        return {"model": self.best.model.name, "query": self.best.query, "results": results}

    def __repr__(self) -> str:
        from gricean.display.fits import comparison_parts

        return as_text(comparison_parts(self))
