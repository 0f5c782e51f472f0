"""How the checker says no."""

from gricean_spec.errors import BadInput
from gricean_spec.questions import Claim


class Rejected(Exception):
    """A step of a proof that does not hold."""


class EmptyRange(BadInput):
    def __init__(self, claim: Claim) -> None:
        hint = "; ".join(f"{variable.name} is declared within {variable.within}" for variable in claim.free)
        super().__init__(f"the range is empty: no setting has {claim.where_text}", f"{hint or 'widen it'}.")


class NothingDefined(BadInput):
    def __init__(self) -> None:
        hint = "a row with no mass is undefined; `gricean exact` on each side shows which."
        super().__init__("the claim, or a part of it, has no defined cell", hint)


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)
