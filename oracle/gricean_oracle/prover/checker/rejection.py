"""How the checker says no."""


class Rejected(Exception):
    """A step of a proof that does not hold."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)
