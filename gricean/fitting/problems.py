"""What is to be fitted: the free parameters and their range, the answers, and the answers behind the prior."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from gricean.fitting.data.answers import Answers, count_answers
from gricean.fitting.data.columns import setting_columns
from gricean.fitting.data.sources import Records
from gricean.fitting.likelihood import Lapse, Likelihood, Term
from gricean.fitting.numerics.arrays import Array
from gricean.fitting.numerics.search import scatter
from gricean.fitting.numerics.support import Support
from gricean_spec import BadInput, Instance, limits
from gricean_spec.constants import approximate
from gricean_spec.errors import shorten
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Variable
from gricean_spec.notation import bounded_names, read_bounds, read_number
from gricean_spec.questions import Formula

MOST_PARAMETERS = 16


@dataclass(frozen=True, eq=False)
class Source:
    """One data set, with the model's account of it."""

    query: str
    answers: Answers
    terms: Sequence[Term]

    def impossible(self, likelihood: Likelihood, points: Array) -> list[str]:
        """The answers that have probability 0 at every one of `points`. One that is undefined is bad input."""
        found, values = [], likelihood.values(points)
        for tally, term in zip(self.answers.tallies, self.terms, strict=True):
            logs = np.concatenate([term.logs(*chunk) for chunk in term.chunks(values, len(points))])
            for cell in np.flatnonzero(~(logs > -np.inf).any(axis=0)):
                answer = self.answers.describe(tally, term.situation[cell], term.outcome[cell])
                if np.isnan(logs[:, cell]).all():
                    raise BadInput(
                        f"{shorten(self.query)} is undefined for {answer}",
                        "the model has no prediction there: `gricean eval` says why. Leave those rows out.",
                    )
                found.append(f"{int(term.counts[cell]):,} × {answer}")
            totals = term.chances(*term.chunks(values, len(points))[0]).sum(axis=2)
            if (wrong := abs(totals - 1) > 1e-6).any():
                raise BadInput(
                    f"{shorten(self.query)} is not a distribution: a row sums to {totals[wrong][0]:.6g}",
                    "name the outcomes left of the bar, and put events right of it: 'L1(state | utterance, state>0)'.",
                )
        return found


@dataclass(frozen=True, eq=False)
class Problem:
    model: Instance
    variables: Sequence[Variable]
    wheres: Sequence[tuple[str, Formula]]
    support: Support
    fixed: Collection[str]
    lapse: Lapse
    source: Source
    earlier: Sequence[Source]  # the prior is flat, times their likelihood

    def likelihood(self, *sources: Source) -> Likelihood:
        return Likelihood(self.support.names, [term for source in sources for term in source.terms])

    @property
    def joint(self) -> Likelihood:
        """Of all the data, and so the posterior but for a constant."""
        return self.likelihood(*self.earlier, self.source)


def _rate(text: str) -> Fraction | None:
    try:
        return approximate(read_number(f"({text[:-1]})/100" if text.endswith("%") else text))
    except BadInput:
        return None


def _lapse(given: Any, model: Instance) -> tuple[Lapse, list[Variable]]:
    """A rate, or the range over which to fit one: (low, high) or "low:high"."""
    if given is None:
        return 0.0, []
    parts = given.split(":") if isinstance(given, str) else given if isinstance(given, Sequence) else [given]
    rates = [rate for part in parts if (rate := _rate(str(part))) is not None]
    if len(rates) != len(parts) or len(rates) not in (1, 2) or not 0 <= rates[0] <= rates[-1] <= 1:
        hint = "give the share of guesses, such as 0.02, or a range over which to fit it, such as 0:0.2."
        raise BadInput(f"the lapse rate cannot be {shorten(given)}", hint)
    if rates[0] == rates[-1]:
        return float(rates[0]), []
    name = "lapse"
    while name in (*model.parameters, *model.structure):
        name += "_rate"
    return name, [Variable((), (), name, Interval(rates[0], rates[1], True, True))]


def _source(
    model: Instance, query: str, records: Records, free: Sequence[str], fixed: Collection[str], lapse: Lapse
) -> Source:
    for name in setting_columns(records, model):
        if name in free or name in fixed:
            role = "fitted" if name in free else "set or swept"
            raise BadInput(
                f"{name} is {role}, and is also a column of {records.sheet.name}",
                "a column named for a setting gives its value in each row: rename the column, or leave the setting be.",
            )
    answers = count_answers(model, query, records, free)
    return Source(query, answers, [Term(tally, lapse) for tally in answers.tallies])


def pose(
    model: Instance,
    query: str,
    records: Records,
    *,
    free: Sequence[str],
    where: str | None,
    fixed: Collection[str],
    lapse: Any,
    prior: "Problem | tuple[str, Records] | None" = None,
) -> Problem:
    """`fixed` names the settings of the same call, which `where` may mention without freeing them."""
    inherited = list(prior.variables) if isinstance(prior, Problem) else []
    shared = [variable.name for variable in inherited if variable.name in model.parameters]
    names = list(dict.fromkeys([*free, *model.freed([*free, *shared], where, fixed)]))
    rate, extra = _lapse(lapse, model)
    by_name = {v.name: v for v in (*(model.parameters[name] for name in names), *extra)}
    variables = [*by_name.values(), *(v for v in inherited if v.name not in by_name)]
    limits.require(len(variables), MOST_PARAMETERS, "free parameters", "fix some, or sample `log_likelihood` by MCMC.")

    wheres = list(prior.wheres) if isinstance(prior, Problem) else []
    if where and where not in dict(wheres) and (bounds := model.bounds(where, names)) is not None:
        wheres.append((where, bounds))
    support = Support.of([*variables, *inherited], [formula for _, formula in wheres])
    if support is None:
        declared = ", ".join(f"{v.name} in {v.within}" for v in variables)
        text = " and ".join(dict(wheres))
        raise BadInput(f"{shorten(text, 100)} leaves no range to fit over", f"the model allows {declared}.")

    source = _source(model, query, records, names, fixed, rate)
    if isinstance(prior, Problem):
        earlier = [*prior.earlier, prior.source]
    elif prior is None:
        earlier = []
    else:
        earlier = [_source(model, *prior, names, fixed, rate)]
    return Problem(model, variables, wheres, support, fixed, rate, source, earlier)


def starting_points(problem: Problem) -> Array:
    """The points from which a search sets out."""
    return scatter(problem.support, np.random.default_rng(0)) if problem.support.names else np.empty((1, 0))


def read_event(problem: Problem, text: str) -> Formula:
    """A statement about the fitted parameters, of which some, such as a lapse rate, may not be the model's own."""
    model, fitted = problem.model, problem.support.names
    if others := set().union(*bounded_names(text, model.parameters)) - {*fitted, *problem.fixed}:
        raise BadInput(f"{min(others)} was not fitted", f"the fitted parameters are {', '.join(fitted)}.")
    scope = model.scope([name for name in fitted if name in model.parameters])
    values = {**{variable.name: variable for variable in problem.variables}, **scope.values}
    if (formula := read_bounds(text, replace(scope, values=values))) is None:
        raise BadInput("the event is empty", "write one such as 'cost > 0'.")
    return formula
