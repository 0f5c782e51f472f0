"""`prove`: one claim, from its text to a verdict."""

import math
import time
from collections.abc import Collection, Iterable
from numbers import Real
from typing import Any

from gricean.proving import accounts, certificates, counterexamples
from gricean.proving.verdicts import Proved, Refuted, Unknown, Verdict
from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.search.cores import proved_core, restricted
from gricean_oracle.prover.search.splitting import STEPS, Open, Proof, Search
from gricean_spec import BadInput, Instance, load
from gricean_spec.errors import shorten


def budget(effort: float, time_limit: float | None) -> Effort:
    for name, value in (("effort", effort), ("time_limit", math.inf if time_limit is None else time_limit)):
        if not isinstance(value, Real) or not value >= 0:
            raise BadInput(f"{name} must be a number, 0 or more, and is {shorten(repr(value))}")
    return Effort(STEPS * effort, time.monotonic() + (math.inf if time_limit is None else time_limit))


def refuse_ambiguity(model: Instance, free: Collection[str], **is_given: bool) -> None:
    """A model may have a setting by the name of an argument, and then either may be meant."""
    for name in is_given:
        if is_given[name] and name in model.settings and name not in model.named and name not in free:
            hint = f"give the setting first, as in gricean.load(model, {name}=…), and then this is the argument."
            raise BadInput(f"{name} is both an argument of this function and a setting of {model.name}", hint)


def prove(
    model: Any,
    claim: str,
    /,
    free: Iterable[str] = (),
    where: str | None = None,
    *,
    effort: float = 1,
    time_limit: float | None = 60,
    **settings: Any,
) -> Verdict:
    """Decide `claim` for every value of the `free` parameters, and of those that `where` bounds.

    `effort` multiplies the budget of steps. Running out of steps, or of `time_limit` seconds, gives `Unknown`.
    """
    model = load(model, **settings)
    free = model.freed(free, where, list(settings))
    refuse_ambiguity(model, free, effort=effort != 1, time_limit=time_limit != 60)
    return decide(model, claim, free, where, list(settings), budget(effort, time_limit))


def decide(
    model: Instance,
    text: str,
    free: Iterable[str],
    where: str | None,
    fixed: Collection[str],
    effort: Effort,
    digits: int | None = None,
) -> Verdict:
    start, steps = time.perf_counter(), effort.steps
    claim = model.claim(text, free, where, fixed)
    outcome = Search(claim, effort).run()
    settings = certificates.changed_settings(model, claim)
    about: dict[str, Any] = {
        "model": model.name,
        "claim": text,
        "range": accounts.range_of(claim),
        "settings": settings,
    }
    if isinstance(outcome, Proof):
        about |= {"account": accounts.account(outcome), "certificate": certificates.seal(model, claim, outcome.data)}
        return Proved(**about, seconds=time.perf_counter() - start)
    if isinstance(outcome, Open):
        outcome.settled.sort(key=lambda piece: -len(piece.box))
        settled, unsettled = (tuple(map(accounts.piece_text, x)) for x in (outcome.settled, outcome.unsettled))
        has_volume = any(len(piece.box) == len(claim.free) for piece in outcome.settled)
        if not has_volume and (core := proved_core(claim, Effort(steps / 3, effort.deadline))):
            settled, unsettled = (accounts.range_of(restricted(claim, core)),), ("the rest of the range",)
        about |= {"reason": outcome.reason, "settled": settled, "unsettled": unsettled or (about["range"],)}
        return Unknown(**about, seconds=time.perf_counter() - start)
    about |= counterexamples.describe(model, outcome, settings, digits or counterexamples.DIGITS)
    return Refuted(**about, seconds=time.perf_counter() - start)
