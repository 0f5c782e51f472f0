"""The grammar of the notation."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from gricean_spec import limits
from gricean_spec.errors import BadInput, shorten
from gricean_spec.numerals import DECIMAL

if TYPE_CHECKING:
    from lark import Lark

# Lark's lexer tries only the tokens that fit where it stands, so a keyword is a plain name wherever a name belongs.
_GRAMMAR = rf"""
?iff: implies (_IFF implies)?
?implies: or (_IMPLIES implies)?
?or: and (_OR and)*
?and: negation (_AND negation)*
?negation: _NOT negation -> not | chain
?chain: sum (RELATION sum)*
?sum: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: SIGN signed | power
?power: atom (_POWER signed)?
?atom: NUMBER | STRING | WORD | term | list | "(" iff ")" -> group
term: WORD (overrides | overrides? "(" left ("|" right)? ")")
overrides: "[" _items "]"
list: "[" _items? "]" | "{{" _items? "}}"
left: _items?
right: _items?
_items: item ("," item)*
?item: chain | sum _IN atom -> member

_IFF: /iff\b/
_IMPLIES: /implies\b/
_OR: /or\b/
_AND: /and\b/
_IN: /in\b/
_NOT.2: /not\b(?!\s*([<>=!*\/)\[]|[-+]\s|$))/
_POWER.2: "**"
RELATION: /[<>=!]=|[<>=]/
SIGN: /[-+]/
TIMES: /[*\/]/
NUMBER.2: /{DECIMAL}(?![\w.])/
WORD: /\w+/
STRING: /"(\\.|[^"\\])*"|'[^']*'/
%ignore /\s+/
"""

_HINTS = {
    "^": "write a power as **.",
    "&": "join claims with `and`.",
    "|": "a bar belongs inside a table's brackets, once; join claims with `or`.",
    '"': "close the quotation.",
    "'": "close the quotation.",
}


@dataclass(frozen=True)
class Syntax:
    """A rule of the grammar (lower case) with its parts, or a token (upper case)."""

    kind: str
    text: str
    parts: tuple["Syntax", ...] = ()


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start="iff", parser="lalr", propagate_positions=True)


def _require_nesting(depth: int, limit: int) -> None:
    limits.require(depth, limit, "levels of nesting", "write the expression with fewer brackets and operators.")


def _convert(tree: Any, text: str, depth: int) -> Syntax:
    _require_nesting(depth, 2 * limits.NESTING + 2)
    if isinstance(tree, str):
        return Syntax(getattr(tree, "type", ""), str(tree))
    span = "" if tree.meta.empty else text[tree.meta.start_pos : tree.meta.end_pos]
    return Syntax(str(tree.data), span, tuple([_convert(child, text, depth + 1) for child in tree.children]))


def parse(text: object) -> Syntax:
    if not isinstance(text, str):
        raise BadInput(f"{shorten(repr(text))} is not text in the notation", 'write it as a string: "L1(state)".')
    return _parse(text)


@lru_cache(maxsize=256)
def _parse(text: str) -> Syntax:
    from lark import UnexpectedInput

    limits.require(len(text), limits.TEXT, "characters of notation", "write a shorter expression.")
    brackets = re.findall(r"[][(){}]", re.sub(r'"(\\.|[^"\\])*"', "", text))
    _require_nesting(max(accumulate(1 if mark in "([{" else -1 for mark in brackets), default=0), limits.NESTING)
    try:
        return _convert(_parser().parse(text), text, 0)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        place = len(text) if ended else error.pos_in_stream or 0
    start = max(place - 50, 0)
    excerpt = re.sub(r"\s", " ", text[start : place + 30])
    problem = "it ends too early" if ended else f"{shorten(text[place:].split()[0], 20)} is out of place"
    usual = "a query looks like L1(state | utterance=some); a label that is not one plain word goes in quotes."
    raise BadInput(
        f"cannot read the notation: {problem}\n    {excerpt}\n    {' ' * (place - start)}^",
        _HINTS.get(text[place : place + 1], usual),
    )
