"""What is to be fitted: the free parameters and their range, the answers, and the answers behind the prior."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from gricean.fitting.answers import Answers, count_answers, read_data, setting_columns
from gricean.fitting.arrays import Array
from gricean.fitting.likelihood import Lapse, Likelihood, Term
from gricean.fitting.support import Support
from gricean_spec import BadInput, Instance, limits
from gricean_spec.constants import approximate
from gricean_spec.errors import shorten
from gricean_spec.intervals import Interval
from gricean_spec.nodes import Variable
from gricean_spec.notation import bounded_names, read_number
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


def read_where(model: Instance, free: Iterable[str], where: str, fixed: Collection[str]) -> Formula:
    formula = model.claim("0 < 1", free, where, fixed).where
    assert formula is not None
    return formula


def _lapse(given: Any, model: Instance) -> tuple[Lapse, list[Variable]]:
    """A rate, or the range over which to fit one: (low, high) or "low:high"."""
    if given is None:
        return 0.0, []
    parts = given.split(":") if isinstance(given, str) else given if isinstance(given, Sequence) else [given]
    rates: list[Fraction] = []
    for part in parts:
        try:
            rates.append(Fraction(-1) if (rate := approximate(read_number(str(part)))) is None else rate)
        except BadInput:
            rates.append(Fraction(-1))
    if len(rates) not in (1, 2) or not 0 <= rates[0] <= rates[-1] <= 1:
        hint = "give the share of guesses, such as 0.02, or a range over which to fit it, such as 0:0.2."
        raise BadInput(f"the lapse rate cannot be {shorten(given)}", hint)
    if rates[0] == rates[-1]:
        return float(rates[0]), []
    name = "lapse"
    while name in (*model.parameters, *model.structure):
        name += "_rate"
    return name, [Variable((), (), name, Interval(rates[0], rates[1], True, True))]


def _source(
    model: Instance, query: str, data: Any, free: Sequence[str], fixed: Collection[str], count: str | None, lapse: Lapse
) -> Source:
    sheet = read_data(data, model, count)
    for name in setting_columns(sheet, model, count):
        if name in free or name in fixed:
            raise BadInput(
                f"{name} is {'fitted' if name in free else 'set or swept'}, and is also a column of {sheet.name}",
                "a column named for a setting gives its value in each row: rename the column, or leave the setting be.",
            )
    answers = count_answers(model, query, sheet, free, count)
    return Source(query, answers, [Term(tally, lapse) for tally in answers.tallies])


def pose(
    model: Instance,
    query: str,
    data: Any,
    *,
    free: Iterable[str],
    where: str | None,
    fixed: Collection[str],
    count: str | None,
    lapse: Any,
    prior: "Problem | tuple[str, Any] | None" = None,
) -> Problem:
    """`fixed` names the settings of the same call, which `where` may mention without freeing them."""
    asked = [free] if isinstance(free, str) else list(free)
    inherited = list(prior.variables) if isinstance(prior, Problem) else []
    shared = [variable.name for variable in inherited if variable.name in model.parameters]
    names = list(dict.fromkeys([*asked, *model.freed([*asked, *shared], where, fixed)]))
    rate, extra = _lapse(lapse, model)
    by_name = {v.name: v for v in (*(model.parameters[name] for name in names), *extra)}
    variables = [*by_name.values(), *(v for v in inherited if v.name not in by_name)]
    limits.require(len(variables), MOST_PARAMETERS, "free parameters", "fix some, or sample `log_likelihood` by MCMC.")

    wheres = list(prior.wheres) if isinstance(prior, Problem) else []
    if where and where not in dict(wheres):
        wheres.append((where, read_where(model, names, where, fixed)))
    support = Support.of([*variables, *inherited], [formula for _, formula in wheres])
    if support is None:
        declared = ", ".join(f"{v.name} in {v.within}" for v in variables)
        text = " and ".join(dict(wheres))
        raise BadInput(f"{shorten(text, 100)} leaves no range to fit over", f"the model allows {declared}.")

    source = _source(model, query, data, names, fixed, count, rate)
    if isinstance(prior, Problem):
        earlier = [*prior.earlier, prior.source]
    elif prior is None:
        earlier = []
    else:
        sheet = read_data(prior[1], model, count)
        counted = count if count and sheet.column(count) is not None else None
        earlier = [_source(model, prior[0], sheet, names, fixed, counted, rate)]
    return Problem(model, variables, wheres, support, fixed, rate, source, earlier)


def unfitted(problem: Problem, text: str) -> list[str]:
    """The parameters that `text` names and that the fit neither frees nor sets."""
    named = set().union(*bounded_names(text, problem.model.parameters))
    return sorted(named - {*problem.support.names, *problem.fixed})
