"""A claim on a smaller range, for when the whole of it cannot be decided."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.search.points import at_share
from gricean_oracle.prover.search.splitting import Proof, Search
from gricean_oracle.ranges import narrowed
from gricean_spec.errors import BadInput
from gricean_spec.intervals import Interval
from gricean_spec.questions import Claim


def restricted(claim: Claim, ranges: Mapping[str, Interval]) -> Claim:
    return replace(claim, free=tuple(replace(v, within=ranges.get(v.name, v.within)) for v in claim.free))


def proved_core(claim: Claim, effort: Effort) -> dict[str, Interval] | None:
    """For a claim that is undecided over its whole range: a box well inside the range on which it is proved."""
    ranges = {variable.name: variable.within for variable in claim.free}
    ranges = narrowed(ranges, claim.where) if claim.where else ranges
    for margin in (Fraction(1, 101), Fraction(1, 11), Fraction(1, 3)) if ranges else ():
        core = {name: Interval(at_share(w, margin), at_share(w, 1 - margin)) for name, w in ranges.items()}
        with suppress(BadInput):
            allowed = Effort(effort.steps / 3, effort.deadline)
            if isinstance(Search(restricted(claim, core), allowed).run(), Proof):
                return core
    return None
