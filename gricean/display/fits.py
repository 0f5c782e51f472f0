"""Fits and comparisons, as paragraphs and tables."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gricean.display.listings import Listing, Part, Text, assignments, brief, plain

if TYPE_CHECKING:
    from gricean.fitting import Comparison, Fit

_MOST_PREDICTIONS = 60
_MOST_IMPOSSIBLE = 10


def _number(value: float | None, digits: int | None, spread: float = math.inf) -> str:
    """Five digits, or as many as it takes to show differences the size of `spread`."""
    if value is None:
        return ""
    needed = math.ceil(math.log10(abs(value) / spread)) + 2 if 0 < spread < abs(value) < math.inf else 0
    return _padded(value, digits) if digits else f"{value:.{max(5, needed)}g}"


def _padded(value: float, digits: int) -> str:
    """With its trailing zeros, as a paper prints it."""
    return f"{value:#.{digits}g}".replace(".e", "e").removesuffix(".") if value else "0"


def _log(value: float | None, error: float | None, digits: int | None) -> str:
    """To five decimals, or to the first that the error reaches."""
    if value is None or digits or abs(value) > 1e15:
        return _number(value, digits)
    return f"{value:.{min(5, max(0, math.ceil(-math.log10(error)))) if error else 5}f}"


def _error(error: float | None) -> str:
    """One digit, rounded up."""
    if not error:
        return ""
    unit = 10.0 ** math.floor(math.log10(error))
    return f"{math.ceil(error / unit) * unit:.1g}"


def _factor(log: float | None) -> str:
    if log is None or log == math.inf:
        return "" if log is None else "inf"
    power, rest = divmod(log / math.log(10), 1)
    return f"{math.exp(log):.3g}" if power < 3 else f"{min(10**rest, 9.9):.1f}e+{power:.0f}"


def _heading(fit: "Fit", swept: Sequence[str] = ()) -> str:
    problem = fit.problem
    lines = [f"{fit.model.name}: {fit.query}, fitted to {fit.trials:,} answers in {problem.source.answers.sheet.name}"]
    if settings := assignments(pair for pair in fit.settings.items() if pair[0] not in swept):
        lines.append(f"settings: {settings}")
    if problem.lapse and not isinstance(problem.lapse, str):
        lines.append(f"lapse: {problem.lapse:g} of answers are guesses")
    if fit.parameters:
        ranges = [f"{name} in ({low:g}, {high:g})" for name, (low, high) in fit.bounds.items()]
        cuts = f", where {' and '.join(dict(problem.wheres))}" if problem.support.cuts else ""
        after = "".join(f", then updated on {s.answers.sheet.name} by {s.query}" for s in problem.earlier)
        lines.append(f"{'range:' if problem.support.unbounded else 'prior: flat on'} {', '.join(ranges)}{cuts}{after}")
    return "\n".join(lines)


def _impossible(answers: Sequence[str], opening: str) -> str:
    more = [f"and {len(answers) - _MOST_IMPOSSIBLE:,} more"] * (len(answers) > _MOST_IMPOSSIBLE)
    return "\n  ".join([opening, *answers[:_MOST_IMPOSSIBLE], *more])


def parameter_listing(fit: "Fit", digits: int | None = None) -> Listing:
    rows = []
    for name, estimate in fit.estimates.items():
        spread = fit.deviations.get(name, math.inf)
        posterior = [fit.means[name], *fit.interval(name)] if fit.means else []
        rows.append([Text(name), *(_number(x, digits, spread) for x in (estimate, *posterior))])
    return Listing(["parameter", "max. likelihood", *(["posterior mean", "2.5%", "97.5%"] if fit.means else [])], rows)


def prediction_parts(fit: "Fit", digits: int | None = None) -> list[Part]:
    rows, names = fit.notable_predictions, fit.prediction_labels
    # With a prior from other data, the maximum alone leaves that data out.
    shares = ["observed", "predicted", "posterior"] if fit.is_informed else ["observed", "predicted"]
    shown = []
    for row in rows[:_MOST_PREDICTIONS]:
        numbers = [_padded(x, digits) if digits else f"{x:.4f}" for x in (getattr(row, name) for name in shares)]
        shown.append([*map(plain, (*map(row.labels.get, names), row.count, row.trials)), *numbers])
    parts: list[Part] = [Listing([*names, "count", "trials", *shares], shown)]
    if len(rows) > len(shown):
        parts.append(f"… and {len(rows) - len(shown):,} more rows: see --predictions, or .predicted in Python.")
    return parts


def probability_text(event: str, chance: float, digits: int | None) -> str:
    """A chance near 1 keeps two digits of its distance from 1."""
    needed = min(math.ceil(-math.log10(1 - chance)) + 1, 16) if chance < 1 else 1
    return f"P({event} | data) = {chance:.{digits or max(4, needed)}g}"


def _details(fit: "Fit", digits: int | None) -> list[Part]:
    if not fit.maximum:
        return []
    return [*([parameter_listing(fit, digits)] if fit.parameters else []), *prediction_parts(fit, digits)]


def fit_parts(fit: "Fit", digits: int | None = None) -> list[Part]:
    scores = [["log likelihood", _log(fit.log_likelihood, None, digits), ""]]
    if fit.log_evidence is not None:
        error = fit.log_evidence_error
        scores.append(["log evidence", _log(fit.log_evidence, error, digits), _error(error)])
    parts: list[Part] = [_heading(fit), Listing(["", "value", "error"], scores), *_details(fit, digits)]
    if fit.impossible:
        opening = "The model gives probability 0 to these answers. To allow for guessing, use --lapse."
        parts.append(_impossible(fit.impossible, opening))
    return [*parts, "\n".join(fit.notes)] if fit.notes else parts


def ranking_listing(comparison: "Comparison", digits: int | None = None) -> Listing:
    best, rows = comparison.best, []
    names = list(dict.fromkeys(name for fit in comparison for name in fit.parameters))
    weighed = comparison.log_bayes_factor(best) is not None
    for fit in comparison.ranked:
        row = list(map(brief, comparison.key(fit).values()))
        if weighed:
            error, gap = fit.log_evidence_error, comparison.log_bayes_factor(fit)
            row += [_log(fit.log_evidence, error, digits), _error(error), _factor(gap)]
        row.append(_log(fit.log_likelihood, 1e-3, digits))
        rows.append(row + [_number((fit.means if weighed else fit.estimates).get(name), digits) for name in names])
    scores = ["log evidence", "error", "Bayes factor"] * weighed + ["log likelihood"]
    return Listing([*comparison.swept, *scores, *(f"mean {name}" if weighed else name for name in names)], rows)


def verdict_on(comparison: "Comparison") -> str:
    best = comparison.best
    if not best.maximum:
        return "No model allows all the answers."
    tied = [fit for fit in comparison.ranked if comparison.is_tied(fit)] or [best]
    names = [assignments(comparison.key(fit).items()) for fit in tied]
    if not comparison.has_evidence:
        return f"Greatest likelihood: {names[0]}."
    return f"Best: {names[0]}." if len(tied) == 1 else f"Tied for best, within numerical error: {'; '.join(names)}."


def comparison_parts(comparison: "Comparison", digits: int | None = None) -> list[Part]:
    if len(comparison) == 1:
        return fit_parts(comparison.best, digits)
    if comparison.is_named:
        headings = [f"{assignments(comparison.key(fit).items())} is {_heading(fit)}" for fit in comparison]
    else:
        headings = [_heading(comparison.best, comparison.swept)]
    parts: list[Part] = [*headings, ranking_listing(comparison, digits)]
    lines = [verdict_on(comparison)]
    if comparison.log_bayes_factor(comparison.best) is not None:
        lines.append("A Bayes factor says how many times likelier the data are under the best model than under this.")
    parts.append("\n".join(lines))
    if ruled_out := [fit for fit in comparison if fit.impossible]:
        answers = list(dict.fromkeys(answer for fit in ruled_out for answer in fit.impossible))
        opening = f"The {len(ruled_out)} with -inf give probability 0 to an answer. To allow for guessing, use --lapse."
        parts.append(_impossible(answers, opening))
    if comparison.best.maximum:
        parts += ["The first model in the table:", *_details(comparison.best, digits)]
    return [*parts, "\n".join(comparison.best.notes)] if comparison.best.notes else parts
