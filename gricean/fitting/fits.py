"""`fit`, `compare` and `log_likelihood`."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from gricean.fitting.comparisons import Comparison
from gricean.fitting.data.columns import setting_columns
from gricean.fitting.data.sources import Count, Data
from gricean.fitting.likelihood import LogLikelihood
from gricean.fitting.problems import pose, starting_points
from gricean.fitting.results import Fit
from gricean.fitting.solving import solve
from gricean.output import progress
from gricean_spec import BadInput, limits, load
from gricean_spec.errors import shorten
from gricean_spec.names import name_list

MOST_MODELS = 10_000


def fit(
    model: Any,
    query: str,
    data: Any,
    where: str | None = None,
    free: Iterable[str] = (),
    *,
    count: Count = None,
    columns: Mapping[str, str] | None = None,
    lapse: Any = None,
    informed_by: Fit | tuple[str, Any] | None = None,
    **settings: Any,
) -> Fit:
    """Fit the parameters that `where` or `free` names to people's answers, under a flat prior within those bounds.

    `data` is a path or a DataFrame, of trials or of counts. `count` names the column of counts, or is False if each row
    is one trial. `columns` gives the column of each axis or setting that has another name there: {"state": "response"}.
    `lapse` is a share of answers that are guesses, or a range (low, high) over which to fit that share.
    `informed_by` is an earlier fit, or a query and its data, whose posterior becomes the prior.
    """
    options: dict[str, Any] = {"count": count, "columns": columns, "lapse": lapse, "informed_by": informed_by}
    return compare(model, query, data, {}, where, free, **options, **settings)[0]


def compare(
    model: Any,
    query: str | None = None,
    data: Any = None,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    where: str | None = None,
    free: Iterable[str] = (),
    *,
    count: Count = None,
    columns: Mapping[str, str] | None = None,
    lapse: Any = None,
    informed_by: Fit | tuple[str, Any] | None = None,
    **settings: Any,
) -> Comparison:
    """`fit` at each combination of the settings in `sweep`, with Bayes factors.

    Where `informed_by` is a query and its data, each model has its own posterior for them as its prior.
    Fits that are already made, of any models to the same answers, are compared by name: compare({"a": a, "b": b}).
    """
    if query is None and isinstance(model, Mapping) and model and all(isinstance(one, Fit) for one in model.values()):
        return Comparison.of(("model",), [(name,) for name in model], list(model.values()))
    if query is None or not isinstance(sweep, Mapping):
        hint = 'give a model, a query, data and a sweep; or fits by name, as in compare({"a": a, "b": b}).'
        raise BadInput("there is nothing to compare", hint)
    if lapse is not None and "lapse" in load(model, **settings).settings:
        hint = "for the model's own, pass load(model, lapse=…); to mix in guesses as well, rename it."
        raise BadInput("`lapse` is both an option of fit and a setting of this model", hint)
    return compare_at(model, query, Data(data, count, columns or {}), sweep, settings, where, free, lapse, informed_by)


def compare_at(
    model: Any,
    query: str,
    data: Data,
    sweep: Mapping[str, Sequence[Any]],
    settings: Mapping[str, Any],
    where: str | None,
    free: Iterable[str] = (),
    lapse: Any = None,
    prior: Fit | tuple[str, Any] | None = None,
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
    records, free = data.read(instances[0]), name_list(free)
    earlier: Any = prior.problem if isinstance(prior, Fit) else None
    if isinstance(prior, tuple) and len(prior) == 2 and isinstance(prior[0], str):
        earlier = prior[0], data.read_like(prior[1], instances[0])
    elif prior is not None and earlier is None:
        hint = 'give an earlier fit, or ("S1", its data).'
        raise BadInput(f"informed_by cannot be {shorten(repr(prior))}", hint)
    fixed = [*settings, *sweep]
    problems = [
        pose(instance, query, records, free=free, where=where, fixed=fixed, lapse=lapse, prior=earlier)
        for instance in instances
    ]
    fits = list(map(solve, progress(problems)))
    return Comparison.of(tuple(sweep), [tuple(map(one.settings.get, sweep)) for one in fits], fits)


def log_likelihood(
    model: Any,
    query: str,
    data: Any,
    where: str | None = None,
    free: Iterable[str] = (),
    *,
    count: Count = None,
    columns: Mapping[str, str] | None = None,
    lapse: Any = None,
    **settings: Any,
) -> LogLikelihood:
    """A vectorised, picklable function from the parameters to the log likelihood, for emcee or an optimiser.

    Its `parameters` are those that `free` and `where` name, `free` first; or else all that are not set, tied or data.
    """
    instance = load(model, **settings)
    records, defaults = Data(data, count, columns or {}).read(instance), instance.numbers()
    if not (free := name_list(free)) and not where:
        free = [name for name in defaults if name not in (*settings, *setting_columns(records, instance))]
    problem = pose(instance, query, records, free=free, where=where, fixed=settings, lapse=lapse)
    likelihood = problem.likelihood(problem.source)
    if impossible := problem.source.impossible(likelihood, starting_points(problem)):
        raise BadInput(f"the model gives probability 0 to {impossible[0]}", "allow for guessing with lapse=0.01, say.")
    return LogLikelihood(likelihood, problem.support, {name: float(x) for name, x in defaults.items()})
