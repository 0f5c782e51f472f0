"""Puts proofs, ranges and values into words."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from gricean_oracle import FormulaTooLarge, Value
from gricean_oracle.cells import Cell, split, to_fmpq
from gricean_oracle.formulas import Formulas
from gricean_oracle.prover.checker.certificates import Tree
from gricean_oracle.prover.checker.lemmas import Lemma
from gricean_oracle.prover.checker.pieces import Piece
from gricean_oracle.prover.checker.witnesses import Root
from gricean_oracle.prover.search.splitting import Proof
from gricean_spec.errors import Undecided
from gricean_spec.questions import Claim

_SHORT = 90  # characters in a formula that is worth showing
_METHODS = {
    "logs": "compares two terms by their logarithms",
    "coefficients": "expands polynomials so that all their terms have one sign",
    "monotone": "follows a quantity from one end of the range, by the sign of its derivative",
    "growth": "divides out the exponential growth that the terms share",
    "boxes": "bounds values by interval arithmetic",
}


def value_of(piece: Piece, cell: Cell) -> Value:
    return Value(cell, piece.rules, Formulas(piece.rules.forms))


def formula(piece: Piece, cell: Cell, longest: int | None = None) -> str | None:
    with suppress(FormulaTooLarge, Undecided):
        text = value_of(piece, cell).text()
        return text if longest is None or len(text) <= longest else None
    return None


def decimal_bracket(root: Root, digits: int) -> tuple[Fraction, Fraction]:
    """Two decimals of about that many digits, just outside the root's bracket."""
    size = to_fmpq(abs(root.low))
    step = Fraction(10) ** (len(str(size.p)) - len(str(size.q)) - digits)
    return math.floor(root.low / step) * step, math.ceil(root.high / step) * step


def range_of(claim: Claim) -> str:
    declared = ", ".join(f"{variable.name} in {variable.within}" for variable in claim.free)
    return " ".join(filter(None, [declared, claim.where_text and f"where {claim.where_text}"]))


def piece_text(piece: Piece) -> str:
    """A variable that runs from a split to an end is written with a prime."""
    parts, moved = [], [name for name in piece.box if piece.values[name].kind != "variable"]
    for name, value in piece.values.items():
        if value.kind == "variable" and value.value == name:
            parts.append(f"{name} in {piece.box[name]}")
            continue
        text = formula(piece, value) or "an expression of the others"
        for other in moved:
            text = text.replace(other, other + "′")
        parts.append(f"{name} = {text}" + (f" for {name}′ in {piece.box[name]}" if name in moved else ""))
    return ", ".join(parts) or "these settings"


def _lemmas(tree: Tree) -> Iterator[Lemma]:
    pending = list(tree.lemmas)
    while pending:
        yield (lemma := pending.pop())
        pending += [inner for proof in lemma.data[2:] for inner in proof] if lemma.rule == "split" else []
    for part in tree.parts:
        yield from _lemmas(part)


def _about_signs(tree: Tree) -> Iterator[str]:
    piece = tree.piece
    differences = {c: part for s in piece.defined.values() for part, c in s.differences.items()}
    is_plain = all(value.kind == "variable" or value.constant for value in piece.values.values())
    if all(piece.facts.sign(cell) == 0 for cell in differences):
        yield "The two sides are equal: their difference cancels exactly."
    elif not piece.box:
        yield "Nothing is free, so both sides were worked out exactly, or to enough certain digits to tell them apart."
    elif factors := piece.open_factors(*differences):
        if is_plain and (text := formula(piece, factors[0], _SHORT)):
            yield f"The comparisons turn on the sign of {text}, and the claim is true whichever sign it can have."
    elif len(differences) == 1:
        (cell,) = differences
        rewritten = any(lemma.rule == "rewrite" for lemma in tree.lemmas) or piece.size < 300
        text = formula(piece, cell, _SHORT) if is_plain and rewritten and split(cell)[1].finite else None
        sign = "positive" if piece.facts.sign(cell) == 1 else "negative"
        yield f"The left side minus the right is {f'{text}, which is ' if text else ''}{sign} throughout."
    else:
        yield "In each comparison, the difference between the two sides keeps one sign throughout."


def account(proof: Proof) -> tuple[str, ...]:
    leaves = [leaf for tree in proof.trees for leaf in tree.leaves() if not leaf.piece.is_outside()]
    statements = leaves[0].piece.statements
    sentences = list(_about_signs(leaves[0])) if len(leaves) == 1 else []
    if len(leaves) > 1:
        cuts = [(tree.piece, *tree.split) for tree in proof.trees if tree.split]
        places = [f"{name} = {text}" for piece, name, at in cuts[:1] if (text := formula(piece, at, _SHORT))]
        reason = f", first at {places[0]}" if places else ", with each closed end as one"
        sentences.append(f"The range is split into {len(leaves)} cases{reason}. The claim holds in each.")
    used = {lemma.rule for tree in proof.trees for lemma in _lemmas(tree)}
    if methods := [words for rule, words in _METHODS.items() if rule in used]:
        sentences.append(f"The proof {'; it '.join(methods)}.")
    if left_out := sum(not statement.defined for statement in statements):
        sentences.append(f"{left_out} of {len(statements)} cells are undefined throughout, and are left out.")
    elif any(statement.axes for statement in statements):
        sentences.append(f"This covers all {len(statements)} cells of the claim.")
    return (*sentences, "The checker has accepted the certificate.")
