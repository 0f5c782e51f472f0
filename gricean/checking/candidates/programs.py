"""Any program as a candidate: it reads one case a line, and answers each with one line of rows."""

import json
import re
import shlex
from collections.abc import Collection, Sequence
from typing import Any

from gricean.checking.answers.cells import Cells, Target, assemble
from gricean.checking.answers.printing import JSONLITE_DECIMALS, Printing
from gricean.checking.answers.rows import Collector
from gricean.checking.candidates.child import LINE_BYTES, Child, Flood, Silence, readable
from gricean.checking.cases import Answer, Case, Fault, FaultKind, shape_fault
from gricean.files.documents import json_values
from gricean_spec import Instance
from gricean_spec.errors import BadInput, shorten

Reply = Cells | Fault

_GRACE = 1.0  # seconds for a program to exit once it has answered everything
_READ_INPUT = 'It must read standard input, which in R is file("stdin") and not stdin(), and print its answers'
_ONE_LINE = "Standard output is for one line of JSON for each case; messages go to standard error"


class Program:
    """Each batch is one run, with all its cases and then the end of input, so a program need not flush its output."""

    slow_start = True

    def __init__(self, arguments: Sequence[str], time_limit: float) -> None:
        if not arguments:
            raise BadInput("there is no program after --", "write -- Rscript mine.R, say.")
        self.arguments, self.time_limit = list(arguments), time_limit
        self.name = shlex.join(arguments)
        self._printing = Printing(fewest=JSONLITE_DECIMALS)  # The answer 0.5 is not excused by being short.
        self._child: Child | None = None

    def takes(self, model: Instance) -> Collection[str] | None:
        return None

    def replay(self, case: Case) -> str:
        return f"echo {shlex.quote(_request(case))} | {self.name}"

    def close(self) -> None:
        if self._child is not None:
            self._child.stop()

    def answer(self, cases: Sequence[Case]) -> list[Answer | Fault]:
        targets = [Target(case.model, case.query) for case in cases]
        replies, is_unsure = self._run(cases, targets)
        if is_unsure:
            replies = self._located(cases, targets, replies)
        return [self._assembled(target, reply) for target, reply in zip(targets, replies, strict=False)]

    def _located(self, cases: Sequence[Case], targets: Sequence[Target], first: list[Reply]) -> list[Reply]:
        """A program that holds its answers back may have failed on a later case than the first unanswered one."""
        *replies, fault = first
        is_timeout = isinstance(fault, Fault) and fault.kind == "timeout"
        size = 1 if is_timeout else (len(cases) - len(replies)) // 2
        while len(replies) < len(cases):
            batch = slice(len(replies), len(replies) + size)
            some, is_unsure = self._run(cases[batch], targets[batch])
            if is_unsure:
                size = max(1, (len(cases[batch]) - len(some) + 1) // 2)
            elif isinstance(some[-1], Fault):
                return replies + some
            replies += some[:-1] if is_unsure else some
        # No case fails alone. A silent run may just have been long, but any other fault stands.
        return replies if is_timeout and len(first) == 1 else first

    def _assembled(self, target: Target, reply: Reply) -> Answer | Fault:
        try:
            return (
                reply
                if isinstance(reply, Fault)
                else assemble(target, reply, self._printing, partial=False, whole=True)
            )
        except BadInput as error:
            return shape_fault(error, "")

    def _run(self, cases: Sequence[Case], targets: Sequence[Target]) -> tuple[list[Reply], bool]:
        """The replies up to the first fault, and whether that fault may belong to a later case."""
        child = self._child = Child(self.arguments)
        replies: list[Reply] = []
        try:
            for case in cases:
                child.send(_request(case))
            child.end_input()
            for target in targets:
                replies.append(self._reply(child, target, len(replies)))
                if isinstance(fault := replies[-1], Fault):
                    flushes = len(replies) > 1 and not child.unread
                    is_unsure = fault.kind == "crash" or (fault.kind == "timeout" and not flushes)
                    return replies, is_unsure and len(replies) < len(cases)
            if (fault_at_end := self._ending(child)) is not None:
                replies[-1] = fault_at_end
            return replies, False
        finally:
            child.stop()

    def _reply(self, child: Child, target: Target, answered: int) -> Reply:
        try:
            line = child.read_line(self.time_limit)
        except Silence:
            half = f", after half a line: {_quote(child.unread)}" if child.unread.strip() else ""
            return _fault(child, "timeout", f"gave no answer in {self.time_limit:g} s{half}")
        except Flood:
            return _fault(child, "protocol", f"wrote a line of over {LINE_BYTES:,} bytes: {_quote(child.unread)}")
        if line is None:
            line, child.unread = bytes(child.unread), bytearray()
            if not _json(line):  # A last line may lack its line end.
                return _ended_early(child, line, answered)
        values = _json(line)
        reply = values[0] if len(values) == 1 else None
        rows = reply.get("rows") if isinstance(reply, dict) else reply
        if not isinstance(rows, list):
            problem = _what_is_wrong(line, values)
            crash = f", and {failure}" if (failure := child.failure(_GRACE / 4)) else ""
            return _fault(child, "protocol", f"wrote {problem}: {_quote(line)}{crash}. {_ONE_LINE}")
        try:
            collector = Collector(target, self._printing)
            given = reply.get("given") if isinstance(reply, dict) else None
            collector.add_rows(rows, collector.labels(given, {}) if isinstance(given, dict) else {}, "its answer")
            return collector.cells()
        except BadInput as error:
            child.stop()
            return shape_fault(error, child.errors())

    def _ending(self, child: Child) -> Fault | None:
        try:
            extra = child.read_line(_GRACE) or child.unread
        except (Silence, Flood):
            extra = child.unread
        if extra.strip():
            return _fault(child, "protocol", f"wrote more lines than it had cases: {_quote(extra)}. {_ONE_LINE}")
        crash = child.failure(_GRACE / 4)
        return _fault(child, "crash", f"answered, and then {crash}") if crash else None


def _request(case: Case) -> str:
    table = Target(case.model, case.query).table
    if table is None:
        hint = f"give a table, such as {list(case.model.tables)[-1]}."
        raise BadInput(f"a program answers with the rows of a table, and {case.query.text} is none", hint)
    return json.dumps({"settings": dict(case.sent), "table": table})


def _json(line: bytes) -> list[Any]:
    """The values on a line, or none if it is not JSON. There may be several: R prints the number 4 as `[1] 4`."""
    try:
        return list(json_values(line.decode("utf-8-sig"), "the answer"))
    except (BadInput, UnicodeDecodeError):
        return []


def _what_is_wrong(line: bytes, values: Sequence[Any]) -> str:
    if len(values) > 1 and all(isinstance(value, dict | list) for value in values):
        return "several answers with no line end between them"
    if not values and re.match(rb"\s*(\[\s*)?(\{|$)", line):
        return "half a line, or one that is not valid JSON"
    return "a line that is no answer"


def _quote(output: bytes | bytearray) -> str:
    return shorten(readable(output[:400]), 120)


def _fault(child: Child, kind: FaultKind, message: str) -> Fault:
    child.stop()
    return Fault(kind, message, child.errors())


def _ended_early(child: Child, rest: bytes, answered: int) -> Fault:
    crash = child.failure(_GRACE)
    if rest.strip():
        return _fault(child, "crash" if crash else "protocol", f"{crash or 'ended'} after half a line: {_quote(rest)}")
    if crash:
        return _fault(child, "crash", f"{crash} without an answer")
    if not answered:
        return _fault(child, "crash", f"ended without an answer. {_READ_INPUT}")
    cases = "1 case" if answered == 1 else f"{answered} cases"
    return _fault(child, "protocol", f"ended after {cases}, and must answer every line until its input ends")
