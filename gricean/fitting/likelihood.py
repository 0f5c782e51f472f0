"""The multinomial likelihood of counted answers, at many values of the parameters at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum, lgamma
from typing import Any

import numpy as np

from gricean.fitting.data.answers import Tally
from gricean.fitting.numerics.arrays import Array
from gricean.fitting.numerics.support import Support
from gricean_impl import Compiled
from gricean_spec import BadInput, graph
from gricean_spec.errors import did_you_mean, shorten
from gricean_spec.nodes import variables

_CHUNK_CELLS = 1_000_000
_UNDERFLOW = 1e-290
# A posterior may sit where a share such as 1 − a − b is tiny. Doubles still give it ten digits, which is plenty here.
_LOST_BITS = 20

Lapse = float | str  # a fixed rate of guessing, or the name under which it is fitted
Values = Mapping[str, Array]  # [point] for each parameter


class Term:
    """The part of the likelihood that one tally gives. It pickles, since it holds no model."""

    def __init__(self, tally: Tally, lapse: Lapse) -> None:
        query = tally.query
        logs = replace(query, node=graph.cellwise("log", query.node), is_probability=False)
        self.function, self.log_function = (Compiled(one, {}, lost_bits=_LOST_BITS) for one in (query, logs))
        self.levels, self.level, self.row, self.lapse = tally.levels, tally.level, tally.row, lapse
        self.uses = {*variables(query.node), *([lapse] if isinstance(lapse, str) else [])}
        self.outcomes = tally.counts.shape[1]
        self.size = query.node.size
        self.width = self.size * max(map(len, self.levels.values()), default=1)
        self.situation, self.outcome = np.nonzero(tally.counts)
        self.counts = tally.counts[self.situation, self.outcome]
        self.starts = self.level * self.size + self.row * self.outcomes
        self.observed = self.starts[self.situation] + self.outcome
        orders = [*(lgamma(n + 1) for n in tally.counts.sum(axis=1)), *(-lgamma(k + 1) for k in self.counts)]
        self.log_coefficient = fsum(orders)

    def _cells(self, function: Compiled, values: Values, count: int, cells: Array) -> Array:
        given = {name: values[name][:, None] for name in function.parameters if name not in self.levels}
        table = function(**given, **{name: level[None] for name, level in self.levels.items()})
        return np.broadcast_to(table.reshape(-1, self.width), (count, self.width))[:, cells]

    def _guessing(self, values: Values, chances: Array) -> Array:
        rate: Any = values[self.lapse][:, None] if isinstance(self.lapse, str) else self.lapse
        mixed: Array = (1 - rate) * chances + rate / self.outcomes if self.lapse else chances
        return mixed

    def chances(self, values: Values, count: int) -> Array:
        """[point, situation, outcome]"""
        cells = (self.starts[:, None] + np.arange(self.outcomes)).ravel()
        return self._guessing(values, self._cells(self.function, values, count, cells)).reshape(
            count, -1, self.outcomes
        )

    def logs(self, values: Values, count: int) -> Array:
        """[point, observed cell]: the log of its probability, even where that is too small for a double."""
        chances = self._guessing(values, self._cells(self.function, values, count, self.observed))
        with np.errstate(divide="ignore", invalid="ignore"):
            logs: Array = np.log(chances)
        if (tiny := chances < _UNDERFLOW).any():
            some = tiny.any(axis=1)
            part = {name: column[some] for name, column in values.items()}
            exact = self._cells(self.log_function, part, int(some.sum()), self.observed)
            logs[some] = np.where(tiny[some], exact, logs[some])
        return logs

    def chunks(self, values: Values, count: int) -> list[tuple[Values, int]]:
        step = max(1, _CHUNK_CELLS // self.width)
        return [
            ({name: column[start : start + step] for name, column in values.items()}, min(step, count - start))
            for start in range(0, count, step)
        ]


@dataclass(frozen=True, eq=False)
class Likelihood:
    """From [point, parameter] to the log likelihood, which is −∞ where the model is undefined."""

    names: Sequence[str]
    terms: Sequence[Term]

    @property
    def rounding(self) -> float:
        """What doubles lose in the multinomial coefficients, and in the sums that nearly cancel them."""
        trials = sum(term.counts.sum() for term in self.terms)
        return float(4 * np.finfo(float).eps * trials * np.log(trials + 2))

    def values(self, points: Array) -> Values:
        return dict(zip(self.names, np.ascontiguousarray(points.T), strict=True))

    def __call__(self, points: Array) -> Array:
        total, values = np.zeros(len(points)), self.values(points)
        for term in self.terms if len(points) else ():
            with np.errstate(all="ignore"):
                sums = [term.logs(*chunk) @ term.counts for chunk in term.chunks(values, len(points))]
            total += np.concatenate(sums) + term.log_coefficient
        total[np.isnan(total)] = -np.inf
        return total


class LogLikelihood:
    """The log likelihood as a function of the `parameters`, multinomial coefficients included; −∞ outside `bounds`.

    Call it with an array whose last dimension follows `parameters`, or with arrays by name, which broadcast.
    """

    def __init__(self, likelihood: Likelihood, support: Support, defaults: Mapping[str, float]) -> None:
        self._likelihood, self._support, self._defaults = likelihood, support, defaults
        self.parameters = support.names
        self.bounds = support.bounds

    def __call__(self, points: Any = None, /, **named: Any) -> Any:
        if points is not None and named:
            raise BadInput("the parameters are given both as an array and by name", "use one of the two.")
        try:
            points = self._stack(named) if points is None else np.asarray(points, dtype=float)
        except (TypeError, ValueError) as error:
            if isinstance(error, BadInput):
                raise
            raise BadInput(f"the parameters must be numbers, in arrays that broadcast: {error}") from None
        if points.ndim == 0 and len(self.parameters) == 1:
            points = points[None]
        if points.shape[-1:] != (len(self.parameters),):
            raise BadInput(
                f"the last dimension must hold {', '.join(self.parameters)}, and the shape is {points.shape}",
                "choose the parameters with free=[…], or pass them by name.",
            )
        flat = points.reshape(int(np.prod(points.shape[:-1])), len(self.parameters))
        logs = self._support.restrict(self._likelihood)(flat).reshape(points.shape[:-1])
        return logs if logs.ndim else float(logs)

    def _stack(self, named: Mapping[str, Any]) -> Array:
        if unknown := [name for name in named if name not in self.parameters]:
            raise BadInput(f"{shorten(unknown[0])} is not a free parameter", did_you_mean(unknown[0], self.parameters))
        given = {**self._defaults, **named}
        if missing := [name for name in self.parameters if name not in given]:
            raise BadInput(f"{missing[0]} has no value", f"pass {missing[0]}=… in the call.")
        columns = np.broadcast_arrays(*(np.asarray(given[name], dtype=float) for name in self.parameters))
        return np.stack(columns, axis=-1) if columns else np.empty(0)

    def __repr__(self) -> str:
        return f"<log likelihood of ({', '.join(self.parameters)})>"
