"""A formula is returned only if the conditions that it rests on hold throughout the parameters' ranges."""

from collections.abc import Sequence

from gricean_oracle.rules import Condition, Rules
from gricean_spec.errors import Undecided


def require_throughout(conditions: Sequence[Condition], rules: Rules) -> None:
    for condition in conditions:
        raise Undecided(f"cannot show that {condition.why} keeps one sign throughout the range")
