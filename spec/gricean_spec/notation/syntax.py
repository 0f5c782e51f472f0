"""The grammar of the notation, read by precedence climbing.

    expression  operand, joined by: iff < implies < or < and < not < relations, in < + - < * / < signs < **
    operand     NUMBER | STRING | WORD | term | [items] | {items} | (expression)
    term        WORD [items] (items | items), where the settings or the round brackets may be left out

A word is a keyword only where an operator belongs, so any word may be a name or a label. No parser generator is used,
because building its tables would take longer than planning and answering most queries.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from gricean_spec import limits
from gricean_spec.errors import BadInput, shorten
from gricean_spec.numerals import DECIMAL

_TOKEN = re.compile(
    rf"""\s*(?:(?P<NUMBER>(?>{DECIMAL})(?![\w.]))|(?P<WORD>\w+)|(?P<STRING>"(?:\\.|[^"\\])*"|'[^']*')"""
    r"|(?P<MARK>\*\*|[<>=!]=|\S)|(?P<END>\Z))"
)
_AFTER_A_NAME = re.compile(r"\s*([<>=!*/)\[]|[-+]\s|\Z)")  # as in `not > 1`

_IFF, _IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _SIGN, _POWER = range(10)
# Each operator's rule, its own level, and the level of its right operand.
_OPERATORS = {
    "iff": ("iff", _IFF, _IMPLIES),
    "implies": ("implies", _IMPLIES, _IMPLIES),
    "or": ("or", _OR, _AND),
    "and": ("and", _AND, _NOT),
    "in": ("member", _RELATION, _SUM),
    **dict.fromkeys(("<", "<=", "==", "=", "!=", ">=", ">"), ("chain", _RELATION, _SUM)),
    **dict.fromkeys("+-", ("sum", _SUM, _PRODUCT)),
    **dict.fromkeys("*/", ("product", _PRODUCT, _SIGN)),
    "**": ("power", _POWER, _SIGN),
}
_KEEP_SIGNS = ("chain", "sum", "product")
_REPEAT = (*_KEEP_SIGNS, "and", "or")

_HINTS = {
    "^": "write a power as **.",
    "&": "join claims with `and`.",
    "|": "a bar belongs inside a table's brackets, once; join claims with `or`.",
    '"': "close the quotation.",
    "'": "close the quotation.",
}
_USUAL = "a query looks like L1(state | utterance=some); a label that is not one plain word goes in quotes."


@dataclass(frozen=True)
class Syntax:
    """A rule of the grammar (lower case) with its parts, or a token (upper case)."""

    kind: str
    text: str
    parts: tuple["Syntax", ...] = ()
    height: int = 0


def _require_nesting(depth: int, limit: int) -> None:
    limits.require(depth, limit, "levels of nesting", "write the expression with fewer brackets and operators.")


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.brackets, self.depth = text, 0, 0
        self.token, self.start, self.end, self.taken = Syntax("", ""), 0, 0, 0
        self.take()

    def take(self) -> Syntax:
        """The present token; the next one becomes present."""
        token, match = self.token, _TOKEN.match(self.text, self.end)
        assert match and match.lastgroup
        self.token = Syntax(match.lastgroup, match[match.lastgroup])
        self.taken, (self.start, self.end) = self.end, match.span(match.lastgroup)
        if token.kind == "MARK":
            self.brackets += (token.text in "([{") - (token.text in ")]}")
            _require_nesting(self.brackets, limits.NESTING)
        return token

    def expect(self, text: str) -> None:
        if self.token.text != text:
            raise self.error()
        self.take()

    def error(self) -> BadInput:
        start = max(self.start - 50, 0)
        excerpt = re.sub(r"\s", " ", self.text[start : self.start + 30])
        problem = f"{shorten(self.token.text, 20)} is out of place" if self.token.text else "it ends too early"
        caret = " " * (self.start - start) + "^"
        return BadInput(
            f"cannot read the notation: {problem}\n    {excerpt}\n    {caret}", _HINTS.get(self.token.text, _USUAL)
        )

    def rule(self, kind: str, start: int, parts: list[Syntax]) -> Syntax:
        _require_nesting(height := max((part.height + 1 for part in parts), default=0), 2 * limits.NESTING + 2)
        return Syntax(kind, self.text[start : self.taken], tuple(parts), height)

    def expression(self, least: int) -> Syntax:
        """Operands, joined by operators of the level `least` or tighter."""
        self.depth += 1
        _require_nesting(self.depth, 2 * limits.NESTING + 2)
        start, left, ceiling = self.start, self.operand(least), _POWER + 1
        while (operator := _OPERATORS.get(self.token.text)) and least <= operator[1] < ceiling:
            kind, ceiling, right = operator
            parts = [left]
            while len(parts) == 1 or (kind in _REPEAT and _OPERATORS.get(self.token.text) == operator):
                sign, operand = self.take(), self.expression(right)
                parts += [sign, operand] if kind in _KEEP_SIGNS else [operand]
            left = self.rule(kind, start, parts)
        self.depth -= 1
        return left

    def operand(self, least: int) -> Syntax:
        start, token = self.start, self.token
        if token.text == "not" and least <= _NOT and not _AFTER_A_NAME.match(self.text, self.end):
            self.take()
            return self.rule("not", start, [self.expression(_NOT)])
        if token.kind == "END" or (token.kind == "MARK" and token.text not in ("+", "-", "(", "[", "{")):
            raise self.error()
        self.take()
        if token.text in ("+", "-"):
            return self.rule("signed", start, [token, self.expression(_SIGN)])
        if token.text == "(":
            inner = self.expression(_IFF)
            self.expect(")")
            return self.rule("group", start, [inner])
        if token.text in ("[", "{"):
            items = self.items("list", "]", "}").parts
            self.expect("]" if token.text == "[" else "}")
            return self.rule("list", start, list(items))
        return self.term(start, token) if token.kind == "WORD" and self.token.text in ("[", "(") else token

    def term(self, start: int, name: Syntax) -> Syntax:
        parts = [name]
        if self.token.text == "[":
            opening = self.start
            self.take()
            items = self.items("overrides").parts
            self.expect("]")
            parts.append(self.rule("overrides", opening, list(items)))
        if self.token.text == "(":
            self.take()
            parts.append(self.items("left", "|", ")"))
            if self.token.text == "|":
                self.take()
                parts.append(self.items("right", ")"))
            self.expect(")")
        return self.rule("term", start, parts)

    def items(self, kind: str, *ends: str) -> Syntax:
        start, items = self.start, [] if self.token.text in ends else [self.expression(_RELATION)]
        while self.token.text == "," and items:
            self.take()
            items.append(self.expression(_RELATION))
        return self.rule(kind, start, items)


def parse(text: object) -> Syntax:
    if not isinstance(text, str):
        raise BadInput(f"{shorten(repr(text))} is not text in the notation", 'write it as a string: "L1(state)".')
    limits.require(len(text), limits.TEXT, "characters of notation", "write a shorter expression.")
    return _parse(text)


@lru_cache(maxsize=256)
def _parse(text: str) -> Syntax:
    parser = _Parser(text)
    syntax = parser.expression(_IFF)
    parser.expect("")
    return syntax
