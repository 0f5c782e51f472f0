"""`fit`, `compare` and `log_likelihood`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import inf, isinf, prod
from typing import Any

import numpy as np

from gricean.fitting.answers import read_data, setting_columns
from gricean.fitting.arrays import Array, Integral
from gricean.fitting.likelihood import LogLikelihood
from gricean.fitting.posteriors import Maximum, distinct, flat, integrate, log_mass, maximise
from gricean.fitting.problems import Problem, pose
from gricean.fitting.results import Comparison, Fit
from gricean.fitting.search import scatter, summits
from gricean.output import progress
from gricean_spec import BadInput, limits, load
from gricean_spec.errors import shorten

MOST_MODELS = 10_000
_DOUBTFUL = 0.01  # an error in the log evidence that deserves a remark


def fit(
    model: Any,
    query: str,
    data: Any,
    where: str | None = None,
    free: Iterable[str] = (),
    *,
    count: str | None = None,
    lapse: Any = None,
    informed_by: Fit | tuple[str, Any] | None = None,
    **settings: Any,
) -> Fit:
    """Fit the parameters that `where` or `free` names to people's answers, under a flat prior within those bounds.

    `data` is a path or a DataFrame, with a row for each trial or a column of counts, which `count` names if it is not
    "count". `lapse` is a share of answers that are guesses, or a range (low, high) over which to fit that share.
    `informed_by` is an earlier fit, or a query and its data, whose posterior becomes the prior.
    """
    only = compare(model, query, data, {}, where, free, count=count, lapse=lapse, informed_by=informed_by, **settings)
    return only[0]


def compare(
    model: Any,
    query: str,
    data: Any,
    sweep: Mapping[str, Sequence[Any]],
    where: str | None = None,
    free: Iterable[str] = (),
    *,
    count: str | None = None,
    lapse: Any = None,
    informed_by: Fit | tuple[str, Any] | None = None,
    **settings: Any,
) -> Comparison:
    """`fit` at each combination of the settings in `sweep`, with Bayes factors.

    Where `informed_by` is a query and its data, each model has its own posterior for them as its prior.
    """
    if lapse is not None and "lapse" in load(model, **settings).settings:
        hint = "for the model's own, pass load(model, lapse=…); to mix in guesses as well, rename it."
        raise BadInput("`lapse` is both an option of fit and a setting of this model", hint)
    return compare_at(model, query, data, sweep, where, free, count, lapse, informed_by, settings)


def compare_at(
    model: Any,
    query: str,
    data: Any,
    sweep: Mapping[str, Sequence[Any]],
    where: str | None,
    free: Iterable[str],
    count: str | None,
    lapse: Any,
    prior: Fit | tuple[str, Any] | None,
    settings: Mapping[str, Any],
) -> Comparison:
    """`compare`, for settings that may themselves be called `data`, `lapse` or `count`."""
    for name, values in sweep.items():
        if name in settings:
            raise BadInput(f"{name} is both set and swept", "give it one value, or several.")
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise BadInput(f"{name} is swept over {shorten(repr(values))}", "give a list of its values.")
    limits.require(
        prod(map(len, sweep.values())), MOST_MODELS, "models to compare", "fit a parameter; do not sweep it."
    )
    points = [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]
    instances = [load(model, **settings, **point) for point in points]
    data, free = read_data(data, instances[0], count), [free] if isinstance(free, str) else list(free)
    earlier: Any = prior.problem if isinstance(prior, Fit) else None
    if isinstance(prior, tuple) and len(prior) == 2 and isinstance(prior[0], str):
        earlier = prior[0], read_data(prior[1], instances[0], count)
    elif prior is not None and earlier is None:
        hint = 'give an earlier fit, or ("S1", its data).'
        raise BadInput(f"informed_by cannot be {shorten(repr(prior))}", hint)
    fixed = [*settings, *sweep]
    problems = [
        pose(instance, query, data, free=free, where=where, fixed=fixed, count=count, lapse=lapse, prior=earlier)
        for instance in instances
    ]
    return Comparison(tuple(sweep), tuple(map(solve, progress(problems))))


def log_likelihood(
    model: Any,
    query: str,
    data: Any,
    where: str | None = None,
    free: Iterable[str] = (),
    *,
    count: str | None = None,
    lapse: Any = None,
    **settings: Any,
) -> LogLikelihood:
    """A vectorised, picklable function from the parameters to the log likelihood, for emcee or an optimiser.

    Its `parameters` are those that `free` and `where` name, `free` first; or else all that are not set, tied or data.
    """
    instance = load(model, **settings)
    sheet, defaults = read_data(data, instance, count), instance.numbers()
    if not (free := [free] if isinstance(free, str) else list(free)) and not where:
        free = [name for name in defaults if name not in (*settings, *setting_columns(sheet, instance, count))]
    problem = pose(instance, query, sheet, free=free, where=where, fixed=settings, count=count, lapse=lapse)
    likelihood = problem.likelihood(problem.source)
    if impossible := problem.source.impossible(likelihood, _starts(problem)):
        raise BadInput(f"the model gives probability 0 to {impossible[0]}", "allow for guessing with lapse=0.01, say.")
    return LogLikelihood(likelihood, problem.support, {name: float(x) for name, x in defaults.items()})


def _starts(problem: Problem) -> Array:
    return scatter(problem.support, np.random.default_rng(0)) if problem.support.names else np.empty((1, 0))


def solve(problem: Problem) -> Fit:
    support, starts = problem.support, _starts(problem)
    own, joint = problem.likelihood(problem.source), problem.likelihood(*problem.earlier, problem.source)
    notes = [note for source in (*problem.earlier, problem.source) for note in source.answers.notes]
    for source in problem.earlier:
        if impossible := source.impossible(joint, starts):
            raise BadInput(
                f"the prior's data gives no posterior: the model gives probability 0 to {impossible[0]}",
                "allow for guessing with --lapse, or leave that answer out.",
            )
    if impossible := problem.source.impossible(own, starts):
        return Fit(problem, None, None, -inf, 0.0, tuple(impossible), tuple(notes))

    peaks, heights = summits(own, support, starts) if support.names else (starts, own(starts))
    integral, log_evidence, error = None, None, None
    if not support.unbounded:
        tops = summits(joint, support, starts) if problem.earlier and support.names else (peaks, heights)
        integral = integrate(joint, support, distinct(support, *tops))
    if integral is not None:
        prior = problem.likelihood(*problem.earlier) if problem.earlier else flat
        mass, mass_error = log_mass(prior, support, starts)
        log_evidence = integral.log_value - mass
        error = integral.error + mass_error + joint.rounding
        # The integral has looked everywhere, and may have found a peak that the climbs did not.
        found = integral.resample(256)
        if support.names and own(found).max() > heights.max(initial=-inf):
            peaks, heights = summits(own, support, np.concatenate([peaks[:2], found]))
    if not len(heights):
        raise BadInput(
            "each answer is possible somewhere within the bounds, but no values were found that allow them all",
            "allow for guessing with --lapse, or narrow the bounds to where the model is defined.",
        )
    maximum = maximise(own, support, peaks, heights)
    notes += _remarks(problem, maximum, integral, error)
    return Fit(problem, maximum, integral, log_evidence, error, (), tuple(notes))


def _remarks(problem: Problem, maximum: Maximum, integral: Integral | None, error: float | None) -> list[str]:
    support, notes = problem.support, []
    if not support.names:
        notes.append("No parameter is fitted, so the evidence is the likelihood. Name some with --where or --free.")
    if support.unbounded:
        notes.append(
            f"There is no evidence or posterior, since a flat prior needs bounds and {' and '.join(support.unbounded)} "
            f"{'has' if len(support.unbounded) == 1 else 'have'} no finite range. Give two numbers for each in --where."
        )
    used = set().union(*(term.uses for term in problem.source.terms))
    if unused := [name for name in support.names if name not in used]:
        notes.append(f"{problem.source.query} does not depend on {', '.join(unused)}, so the estimate is arbitrary.")
    for name in maximum.at_bound:
        end = maximum.estimates[name]
        where = f"as {name} goes to {end}" if isinf(end) else f"at the bound {name} = {end:g}"
        notes += [f"The likelihood is greatest {where}."] * (name in used)
    if loose := [name for name in maximum.undetermined if name in used]:
        notes.append(f"The maximum is not unique: other values of {', '.join(loose)} fit as well.")
    if integral is not None and error is not None and error > _DOUBTFUL:
        notes.append(f"The posterior is hard to integrate: the log evidence may be off by {error:.2g} or more.")
    return notes
