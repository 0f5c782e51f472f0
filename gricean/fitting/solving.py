"""Solves one problem: its maximum, its evidence, and what a reader should be told of them."""

from math import inf, isinf

import numpy as np

from gricean.fitting.numerics.arrays import Integral
from gricean.fitting.numerics.posteriors import Maximum, distinct, flat, integrate, log_mass, maximise
from gricean.fitting.numerics.search import summits
from gricean.fitting.problems import Problem, starting_points
from gricean.fitting.results import Fit
from gricean_spec import BadInput

_DOUBTFUL = 0.01  # an error in the log evidence that deserves a remark


def solve(problem: Problem) -> Fit:
    support, starts = problem.support, starting_points(problem)
    own, joint = problem.likelihood(problem.source), problem.joint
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
        if name in used:
            notes.append(f"The likelihood is greatest {where}.")
    if loose := [name for name in maximum.undetermined if name in used]:
        notes.append(f"The maximum is not unique: other values of {', '.join(loose)} fit as well.")
    if integral is not None and error is not None and error > _DOUBTFUL:
        notes.append(f"The posterior is hard to integrate: the log evidence may be off by {error:.2g} or more.")
    return notes
