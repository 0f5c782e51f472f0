"""A proof as plain data, and the check that it proves a claim.

A proof has one tree for each face of the range. A node of a tree holds lemmas, and either splits its piece in three
or is a leaf, where the claim must follow from the signs that the lemmas give.
"""

import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from flint import fmpq

from gricean_oracle.cells import Cell, split, to_fmpq, to_fraction, walk
from gricean_oracle.prover.checker.calculus import build
from gricean_oracle.prover.checker.effort import Effort
from gricean_oracle.prover.checker.lemmas import Lemma, apply
from gricean_oracle.prover.checker.pieces import Piece, faces
from gricean_oracle.prover.checker.rejection import EmptyRange, NothingDefined, Rejected, require
from gricean_spec.errors import GriceanError
from gricean_spec.questions import Claim

_RATIONAL = re.compile(r"-?[0-9]{1,100000}(/[1-9][0-9]{0,100000})?")
_MOST_EXPONENT = 100_000


@dataclass
class Tree:
    piece: Piece
    lemmas: Sequence[Lemma]
    split: tuple[str, Cell] | None = None
    parts: list["Tree"] = field(default_factory=list)

    def leaves(self) -> Iterator["Tree"]:
        if not self.parts:
            yield self
        for part in self.parts:
            yield from part.leaves()


def _goals(piece: Piece) -> list[Cell]:
    """The model's own cells, which a proof names by position: each statement's differences, then their numerators."""
    goals = []
    for statement in piece.statements:
        rests = [split(cell)[1] for cell in statement.differences.values()]
        goals += rests + [split(rest.operands[0])[1] for rest in rests if rest.kind == "divide"]
    return goals


def write(tree: Tree) -> dict[str, Any]:
    expressions: list[list[Any]] = []
    positions: dict[Cell, int] = {}
    reads_claim = "statements" in vars(tree.piece)  # They are cached once read.
    goals = {cell: i for i, cell in enumerate(_goals(tree.piece))} if reads_claim else {}

    def position(root: Cell) -> int:
        if root in positions:
            return positions[root]
        # In the order of their making, so that a deep expression needs no recursion.
        for cell in [root] if root in goals else walk(root, known=ChainMap(positions, goals)):
            if cell in goals and cell.operands:
                entry: list[Any] = ["goal", goals[cell]]
            else:
                value = list(map(str, cell.value)) if cell.kind == "sum" else cell.value
                entry = [cell.kind, str(value) if cell.kind == "number" else value, *map(position, cell.operands)]
            positions[cell] = len(expressions)
            expressions.append(entry)
        return positions[root]

    def plain(thing: Any) -> Any:
        if isinstance(thing, Lemma):
            return {"rule": thing.rule, "of": position(thing.cell), "with": plain(thing.data)}
        if isinstance(thing, Cell):
            return {"expression": position(thing)}
        if isinstance(thing, Fraction):
            return {"number": str(to_fmpq(thing))}
        return list(map(plain, thing)) if isinstance(thing, list | tuple) else thing

    node = {"reads_claim": reads_claim, "expressions": expressions, "lemmas": plain(tree.lemmas)}
    return node | ({"split": plain(tree.split), "parts": list(map(write, tree.parts))} if tree.split else {})


def _rational(text: Any) -> fmpq:
    require(isinstance(text, str) and _RATIONAL.fullmatch(text), "a number is not a fraction")
    return fmpq(text)


def _read(node: Any, piece: Piece) -> tuple[list[Lemma], Any]:
    cells: list[Cell] = []
    goals = _goals(piece) if node["reads_claim"] else []

    def item(among: list[Cell], i: Any) -> Cell:
        require(type(i) is int and 0 <= i < len(among), "an expression is missing")
        return among[int(i)]

    for kind, value, *operands in node["expressions"]:
        piece.effort.spend(5 + len(operands))
        if kind == "goal":
            cells.append(item(goals, value))
            continue
        if kind in ("number", "sum"):
            value = _rational(value) if kind == "number" else list(map(_rational, value))
        require(kind != "power" or (type(value) is int and 2 <= value <= _MOST_EXPONENT), "a power is out of range")
        require(kind != "variable" or value in piece.box, "an expression names a parameter that is not free")
        cells.append(build(piece.graph, kind, value, [item(cells, i) for i in operands]))

    def typed(thing: Any) -> Any:
        match thing:
            case {"rule": str(rule), "of": of, "with": list(data)}:
                return Lemma(rule, item(cells, of), typed(data))
            case {"expression": i}:
                return item(cells, i)
            case {"number": text}:
                return to_fraction(_rational(text))
            case list():
                return list(map(typed, thing))
        require(thing is None or type(thing) in (int, str), "a value is of no known kind")
        return thing

    return typed(node["lemmas"]), typed(node.get("split"))


def _leaves(node: Any, piece: Piece) -> Iterator[Piece]:
    """The pieces that may lie within `where`, each once the claim is shown on it."""
    lemmas, division = _read(node, piece)
    for lemma in lemmas:
        apply(piece.facts, lemma)
    if division is not None:
        for part, smaller in zip(node["parts"], piece.split(*division), strict=True):
            yield from _leaves(part, smaller)
    elif not piece.is_outside():
        require(piece.keeps_support(), "a table may change its support")
        require(all(map(piece.holds, piece.defined.values())), "the claim does not follow from the lemmas")
        yield piece


def check(claim: Claim, proof: Any, effort: Effort) -> list[Piece]:
    """Return if `proof`, which may be any JSON value, proves the claim. Raise otherwise.

    The pieces returned cover the range. A proof may show that the range is empty, but never that it is not.
    """
    try:
        trees = zip(proof, faces(claim, effort), strict=True)
        leaves = [leaf for node, face in trees for leaf in _leaves(node, face)]
    except GriceanError as error:
        raise Rejected(error.message) from error
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Rejected("the proof is malformed") from error
    if not leaves:
        raise EmptyRange(claim)
    require(all(leaf.defined.keys() == leaves[0].defined.keys() for leaf in leaves), "the claim is undefined in places")
    if not leaves[0].has_content():
        raise NothingDefined
    return leaves
