"""Puts a counterexample into the model's own names, with the values of both sides and a command to replay it."""

import math
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb, ctx

from gricean.output.formats import setting_text
from gricean.proving.accounts import decimal_bracket, formula, value_of
from gricean.proving.verdicts import Side
from gricean_oracle.balls import Balls
from gricean_oracle.cells import Cell, to_fmpq
from gricean_oracle.prover.checker.statements import SATISFYING
from gricean_oracle.prover.checker.witnesses import Root, Witness
from gricean_oracle.prover.search.ladder import Ladder
from gricean_oracle.prover.search.roots import narrow
from gricean_oracle.rounding import ball_to_decimal, rational_to_decimal
from gricean_spec import Instance
from gricean_spec.errors import Undecided
from gricean_spec.questions import Comparison

DIGITS = 10
_WORDS = {
    "<": "less",
    "<=": "no greater",
    "==": "equal to the right",
    "!=": "different",
    ">=": "no less",
    ">": "greater",
}


def _sides(witness: Witness, part: Comparison, ball: Balls | None, least: int) -> list[Side]:
    """With `least` digits, or enough to tell the two apart."""
    piece, cells = witness.piece, witness.statement.sides[part]

    def decimal(cell: Cell, digits: int) -> str:
        if ball and not cell.constant:
            return ball_to_decimal(ball(cell), digits, ball.precision) or ball(cell).str(digits)
        with suppress(Undecided):
            return value_of(piece, cell).decimal(digits)
        return Balls(precision=256)(cell).str(digits)

    differ = not ball and witness.statement.defined and piece.facts.sign(witness.statement.differences[part])
    for digits in (least, *(more for more in (DIGITS, 20, 40, 80) if more > least)):
        if len(set(decimals := [decimal(cell, digits) for cell in cells])) > 1 or not differ:
            break
    exact = [formula(piece, cell, 2000) if cell.constant and piece.size < 20_000 else None for cell in cells]
    return list(map(Side, (part.left_text, part.right_text), exact, decimals))


def _root_text(root: Root) -> str:
    what = f"the root of {root.polynomial}" if root.polynomial else "the point where the sides tie"
    ends = decimal_bracket(root, 20)
    return f"{what} between " + " and ".join(rational_to_decimal(to_fmpq(end), 30) for end in ends)


def _replay(model: Instance, text: str, settings: Mapping[str, Any]) -> str:
    flags = [word for name, value in settings.items() for word in ("--set", f"{name}={setting_text(value)}")]
    return shlex.join(["gricean", "exact", model.family.reference, text, *flags])


def describe(model: Instance, witness: Witness, settings: Mapping[str, Any], digits: int) -> dict[str, Any]:
    piece, statement, root = witness.piece, witness.statement, witness.root
    values = {name: formula(piece, cell) or "" for name, cell in piece.values.items()}
    replayed, ball, parts = dict(values), None, list(statement.sides)
    if root:
        piece.effort.steps = piece.effort.deadline = math.inf  # A fixed number of bisections follows.
        tight = narrow(Ladder(piece.facts), root.factor, root.name, root.low, root.high, Fraction(1, 10**40))
        with ctx.workprec(256):
            ball = Balls({root.name: arb(to_fmpq(tight.low)).union(arb(to_fmpq(tight.high)))}, 256)
        values[root.name], replayed[root.name] = (
            _root_text(replace(root, low=tight.low, high=tight.high)),
            rational_to_decimal(to_fmpq(tight.low), 30),
        )
    if not statement.defined:
        parts = [part for part in parts if not statement.differences[part].finite]
        why = "the claim is undefined, though it has a value elsewhere in its range:"
    elif root:
        why = "the claim fails at a tie:"
    elif isinstance(statement.formula, Comparison):
        is_tie = piece.facts.sign(statement.differences[statement.formula]) == 0
        words = _WORDS[statement.formula.relation]
        why = f"the left side should be {words}, but" + (" the two are equal:" if is_tie else "")
    else:
        truths = [piece.facts.signs(statement.differences[part]) <= SATISFYING[part.relation] for part in parts]
        told = [
            f"{p.left_text} {p.relation} {p.right_text} is {str(t).lower()}" for p, t in zip(parts, truths, strict=True)
        ]
        why = " and ".join(told[:3]) + ":"
    sides = tuple(dict.fromkeys(side for part in parts[:8] for side in _sides(witness, part, ball, digits)))
    # One query shows the failure: the difference of the sides that decide it, or the side that has no value.
    culprit = parts[0]
    query = f"({culprit.left_text}) - ({culprit.right_text})"
    if culprit.right_text == "0" or not statement.defined:
        query = (
            culprit.right_text if statement.sides[culprit][0].finite and not statement.defined else culprit.left_text
        )
    return {
        "counterexample": values,
        "cell": {axis.name: axis.labels[i] for axis, i in zip(statement.axes, statement.index, strict=True)},
        "why": why,
        "sides": sides,
        "replay": _replay(model, query, {**settings, **replayed}),
    }
