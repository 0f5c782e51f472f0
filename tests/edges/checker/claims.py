"""Claims about a small model with the parameters x and y."""

from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.checker.pieces import faces
from gricean_spec import Axis, Model, Parameter, load, log, normalize, table

i, j = Axis("i", range(2)), Axis("j", range(3))


def model(within: str):
    x, y = Parameter("x", 1.75 if within.startswith(("(1", "[1", "(3")) else 0.5, within), Parameter("y", 0.5, "(0, 1)")
    gaps = normalize(table([[1, 0, 3], [0, 0, 0]], i, j), over=j)
    tables = {"gaps": gaps, "grid": table([[1, 2, 3], [4, 5, 6]], i, j), "L": log(i)}
    return Model(tables | {"P": normalize(table([x, y], i), over=i), "U": x * (i / i)})


def claim_of(text):
    """From "claim | range of x | where". y is free if it is named."""
    claim, within, where = (*text.split(" | "), None, None)[:3]
    return load(model, within=within or "(-inf, inf)").claim(claim, ["x", "y"][: 1 + ("y" in text)], where)


def piece_of(text):
    """The inside of the range."""
    return next(faces(claim_of(text), Effort(1e9)))
