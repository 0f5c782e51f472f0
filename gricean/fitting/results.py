"""What a fit found."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gricean.display import Displayed
from gricean.display.listings import as_text
from gricean.fitting.numerics import sampling
from gricean.fitting.numerics.arrays import Array, Integral, Marginal
from gricean.fitting.numerics.posteriors import Maximum, log_mass
from gricean.fitting.numerics.search import scatter
from gricean.fitting.problems import Problem, read_event
from gricean.output import json_settings
from gricean.output.formats import json_value
from gricean_spec import BadInput, Instance, limits
from gricean_spec.errors import shorten
from gricean_spec.questions import Connective, Formula

if TYPE_CHECKING:
    from pandas import DataFrame

LEVEL = 0.95
SUMMARY = ("estimate", "mean", "sd", "low", "high")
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
    def is_informed(self) -> bool:
        """Whether there is a posterior, and it rests on earlier data too."""
        return bool(self.problem.earlier and self.means)

    @property
    def marginals(self) -> dict[str, Marginal]:
        return dict(zip(self.parameters, self.integral.marginals, strict=True)) if self.integral else {}

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """Central 95% posterior intervals."""
        return {name: self.interval(name) for name in self.marginals}

    def interval(self, name: str, level: float = LEVEL) -> tuple[float, float]:
        self.require_posterior()
        if name not in self.parameters or not 0 < level < 1:
            raise BadInput(f"there is no {level} interval of {shorten(name)}", "name a fitted parameter and a share.")
        low, high = self.marginals[name].quantile([(1 - level) / 2, (1 + level) / 2])
        return float(low), float(high)

    def _by_name(self, values: Array) -> dict[str, float]:
        return dict(zip(self.parameters, values.tolist(), strict=True))

    def require_posterior(self) -> Integral:
        if not self.integral or not self.parameters:
            raise BadInput("this fit has no posterior", "bound each parameter, and see that every answer is possible.")
        return self.integral

    def probability(self, event: str) -> float:
        """The posterior probability of a statement about the parameters, such as "cost > 0"."""
        self.require_posterior()
        formula = read_event(self.problem, event)
        share = self._share(formula)
        # An integral's error is relative, so of an event and its opposite the rarer is known better.
        return share if share <= 0.5 else 1 - self._share(Connective("not", (formula,)))

    def _share(self, event: Formula) -> float:
        integral = self.require_posterior()
        if (part := self.problem.support.within(event)) is None:
            return 0.0
        try:
            starts = np.concatenate([integral.resample(256), scatter(part, np.random.default_rng(0))])
        except BadInput:  # The event and the bounds have nothing in common.
            return 0.0
        mass, _ = log_mass(self.problem.joint, part, starts[part.contains(starts)])
        return math.exp(min(mass - integral.log_value, 0))

    def sample(self, count: int = 4000) -> Array:
        """[draw, parameter], from the posterior. The same call gives the same draws."""
        integral, problem = self.require_posterior(), self.problem
        limits.require(count, 10**7, "draws", "ask for fewer.")
        if integral.method == "quadrature":  # Its nodes lie on a few lines, which draws should not.
            integral = (
                sampling.integrate(problem.joint, problem.support, integral.resample(16), tolerance=1) or integral
            )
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

    @property
    def notable_predictions(self) -> list[Prediction]:
        """Without the answers that nobody gave and that the model rules out."""
        return [row for row in self.predictions if row.count or row.predicted]

    @property
    def prediction_labels(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.predictions for name in row.labels))

    def prediction_rows(self) -> tuple[list[str], list[list[Any]]]:
        names = self.prediction_labels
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

    def summary(self, name: str) -> list[float | None]:
        """The values of `SUMMARY` for one parameter, as far as there are any."""
        low, high = self.intervals.get(name, (None, None))
        return [self.estimates.get(name), self.means.get(name), self.deviations.get(name), low, high]

    def to_frame(self) -> "DataFrame":
        """A row for each parameter: its estimate, and its posterior mean, deviation and 95% interval."""
        from pandas import DataFrame, Index

        index = Index(self.parameters, name="parameter")
        return DataFrame(list(map(self.summary, self.parameters)), index, list(SUMMARY), dtype=float)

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
