"""Makes the mutants of a file: mutmut's operators and three more, on the body of every function and method."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import libcst as cst
import libcst.matchers as m
from libcst.metadata import MetadataWrapper, WhitespaceInclusivePositionProvider
from mutmut.mutation.mutators import mutation_operators, operator_match

_OPPOSITES = {"any": "all", "all": "any", "min": "max", "max": "min"}
_PROSE = re.compile(r"[A-Za-z},:] [A-Za-z]{2}|[A-Za-z]{2} \{")
_MESSAGE_NAMES = m.Name("hint") | m.Name("what") | m.Name("why") | m.Name("message")


@dataclass(frozen=True)
class Mutant:
    file: str
    function: str  # its qualified name
    lines: range  # of the code that changes
    statement: range  # the lines of the statement around it
    body: range  # and of the function
    start: int
    old: str
    new: str
    key: str  # stays the same for as long as the function does

    def apply(self, source: str) -> str:
        return source[: self.start] + self.new + source[self.start + len(self.old) :]

    def __str__(self) -> str:
        old, new = (" ".join(text.split()) or "(nothing)" for text in (self.old, self.new))
        return f"{self.file}:{self.lines[0]} {self.function}: {old}  ->  {new}"


def _changes(node: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, cst.CSTNode | None]]:
    """Pairs of a node and what takes its place."""
    for kind, _, operator in mutation_operators:
        if isinstance(node, kind) and operator is not operator_match:
            yield from ((node, mutated) for mutated in operator(node))
    if isinstance(node, cst.Match) and len(node.cases) > 1:
        yield from ((case, None) for case in node.cases)
    # mutmut never leaves a check out, and a missing check is how a wrong proof would pass.
    if isinstance(node, cst.If):
        test = node.test.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])  # It may assign a name.
        yield node.test, cst.BooleanOperation(test, cst.And(), cst.Name("False"))
    if isinstance(node, cst.Expr) and isinstance(node.value, cst.Call):
        yield node, cst.Pass()
    if isinstance(node, cst.Call) and isinstance(node.func, cst.Name) and node.func.value in _OPPOSITES:
        yield node.func, cst.Name(_OPPOSITES[node.func.value])


class _Finder(cst.CSTVisitor):
    def __init__(self, file: str, source: str) -> None:
        wrapper = MetadataWrapper(cst.parse_module(source), unsafe_skip_copy=True)
        self.file, self.source, self.module = file, source, wrapper.module
        self.places = wrapper.resolve(WhitespaceInclusivePositionProvider)
        self.offsets = [0, 0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self.path: list[cst.CSTNode] = []
        self.found: list[Mutant] = []

    def _span(self, node: cst.CSTNode) -> tuple[int, int]:
        start, end = self.places[node].start, self.places[node].end
        return self.offsets[start.line] + start.column, self.offsets[end.line] + end.column

    def _text(self, node: cst.CSTNode) -> str:
        return self.source[slice(*self._span(node))]

    def _lines(self, node: cst.CSTNode) -> range:
        start, end = self.places[node].start, self.places[node].end
        return range(start.line, end.line + bool(end.column))

    def _is_message(self, node: cst.CSTNode) -> bool:
        """A `raise` statement, a string of several words, or an assignment to hint, what, why or message."""
        if isinstance(node, cst.Arg):
            return self._is_message(node.value)
        if isinstance(node, cst.BaseString):
            return bool(_PROSE.search(self._text(node)))
        if isinstance(node, cst.Assign):
            return m.matches(node.targets[0].target, _MESSAGE_NAMES)
        return isinstance(node, cst.Raise)

    def on_visit(self, node: cst.CSTNode) -> bool:
        self.path.append(node)
        if isinstance(node, cst.Annotation | cst.Decorator | cst.BaseParenthesizableWhitespace) or self._is_message(
            node
        ):
            return False
        scopes: list[Any] = [part for part in self.path if isinstance(part, cst.FunctionDef | cst.ClassDef)]
        depth = next((i for i, part in enumerate(scopes) if isinstance(part, cst.FunctionDef)), None)
        if depth is None:
            return True
        name = ".".join(part.name.value for part in scopes[: depth + 1])
        for old, new in _changes(node):
            if isinstance(old, cst.Call) and isinstance(new, cst.Call):
                dropped = [argument for argument in old.args if argument not in new.args]
                if any(map(self._is_message, dropped)):
                    continue
            self._add(name, scopes[depth], old, "" if new is None else self.module.code_for_node(new))
        return True

    def on_leave(self, original_node: cst.CSTNode) -> None:
        self.path.pop()

    def _add(self, name: str, function: cst.CSTNode, old: cst.CSTNode, new: str) -> None:
        statement = next(part for part in reversed(self.path) if isinstance(part, cst.BaseStatement))
        start, text = self._span(old)[0], self._text(old)
        identity = self.file, self._text(function), start - self._span(function)[0], text, new
        key = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
        lines, around, body = map(self._lines, (old, statement, function))
        self.found.append(Mutant(self.file, name, lines, around, body, start, text, new, key))


def mutants_of(file: str) -> list[Mutant]:
    finder = _Finder(file, Path(file).read_text(encoding="utf-8"))
    finder.module.visit(finder)
    return list({mutant.key: mutant for mutant in finder.found}.values())
