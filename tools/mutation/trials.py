"""Tries mutants. Tests are collected once; each mutant then lives only in the memory of one forked process."""

import ast
import gc
import inspect
import os
import resource
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NoReturn

import coverage
import pytest
from hypothesis import Phase, settings

from mutants import Mutant

_MEMORY = 4 * 2**30
_FAILED = 1


@cache
def _source(file: str) -> str:
    return Path(file).read_text(encoding="utf-8")


def _compiled(mutant: Mutant) -> tuple[CodeType, ast.arguments]:
    """The mutated function. It keeps its file name and has no wrapper, so stack frames look as they always do."""
    tree: Any = ast.parse(mutant.apply(_source(mutant.file)))
    names = mutant.function.split(".")
    tree.body = [part for part in tree.body if getattr(part, "name", None) == names[0]]
    code = compile(tree, os.path.abspath(mutant.file), "exec")
    for name in names:
        tree = [part for part in tree.body if getattr(part, "name", None) == name][-1]
        code = [part for part in code.co_consts if getattr(part, "co_name", None) == name][-1]
    return code, tree.args


def _install(function: FunctionType, code: CodeType, arguments: ast.arguments) -> None:
    def value(default: ast.expr) -> Any:
        return eval(ast.unparse(default), function.__globals__)

    function.__code__ = code
    function.__defaults__ = tuple(map(value, arguments.defaults))
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    function.__kwdefaults__ = {name.arg: value(default) for name, default in named if default}


def _inner(code: CodeType) -> Iterator[CodeType]:
    for part in code.co_consts:
        if isinstance(part, CodeType):
            yield part
            yield from _inner(part)


class Trials:
    """A pytest plugin that takes the place of the loop over tests."""

    def __init__(
        self,
        mutants: Sequence[Mutant],
        patience: float,
        killers: Mapping[str, str],
        record: Callable[[Mutant, str, str], None],
    ) -> None:
        self.mutants, self.patience, self.record = mutants, patience, record
        self.killers = killers  # the test that last killed each mutant, by its key
        self.files = {os.path.abspath(mutant.file): mutant.file for mutant in mutants}
        self.items: dict[str, pytest.Item] = {}
        self.seconds: dict[str, float] = {}  # of each test that passes
        self.covering: dict[tuple[str, int], set[str]] = defaultdict(set)
        self.kills: dict[object, Counter[str]] = defaultdict(Counter)  # by line and by function
        self.trusted: set[str] = set()
        self.in_trial = self.passed = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        settings.register_profile("mutation", settings(), phases=[Phase.explicit, Phase.generate])
        settings.load_profile("mutation")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo is not None:
            if self.in_trial:
                os._exit(_FAILED)  # Writing the traceback would take longer than the test.
            self.passed = False

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.items = {item.nodeid: item for item in session.items}
        self._measure()
        self._prepare()
        for mutant in self.mutants:
            self.record(mutant, *self._judge(mutant))
        return True

    def _run(self, test: str) -> None:
        self.items[test].ihook.pytest_runtest_protocol(item=self.items[test], nextitem=None)

    def _measure(self) -> None:
        """Which lines each test runs, and for how long."""
        tracer = coverage.Coverage(data_file=None, include=list(self.files), config_file=False)
        tracer.set_option("run:disable_warnings", ["no-data-collected"])
        tracer.set_option("run:core", "ctrace")
        with tracer.collect():
            for test in self.items:
                tracer.switch_context(test)
                start, self.passed = time.process_time(), True
                self._run(test)
                if self.passed:
                    self.seconds[test] = time.process_time() - start
        if unusable := [test for test in self.items if test not in self.seconds]:
            print(f"{len(unusable)} tests do not pass as it is, such as {unusable[0]}", file=sys.stderr)
        for path, file in self.files.items():
            for line, tests in tracer.get_data().contexts_by_lineno(path).items():
                self.covering[file, line] = self.seconds.keys() & tests

    def _prepare(self) -> None:
        self.functions: dict[tuple[str, str], list[FunctionType]] = defaultdict(list)
        self.caches: list[Any] = []
        gc.unfreeze()  # What an earlier area froze would not be listed.
        for thing in gc.get_objects():
            if type(thing) is FunctionType and thing.__code__.co_filename in self.files:
                self.functions[self.files[thing.__code__.co_filename], thing.__code__.co_qualname].append(thing)
            elif type(thing) is type(_source) and str(thing.__module__).startswith("gricean"):
                self.caches.append(thing)
                if inspect.signature(thing).parameters:  # The others hold what is slow to make, such as the parser.
                    thing.cache_clear()
        gc.collect()
        gc.freeze()

    def _tests(self, mutant: Mutant) -> Iterator[str]:
        """The tests that reach the mutant: its last killer, those of its neighbours, then quick and unlike ones."""
        reaching, around = (
            set().union(*(self.covering[mutant.file, line] for line in lines))
            for lines in (mutant.lines, mutant.statement)
        )
        near, far = self.kills[mutant.file, mutant.lines[0]], self.kills[mutant.file, mutant.function]
        by_line = [tests for line in mutant.body if (tests := self.covering[mutant.file, line])]
        kinds: Counter[object] = Counter()
        cost = {}
        for test in sorted((reaching or around) & self.seconds.keys(), key=lambda test: (self.seconds[test], test)):
            kinds[kind := (test.partition("[")[0], *(test in tests for tests in by_line))] += 1
            cost[test] = self.seconds[test] * kinds[kind] / (1 + 30 * near[test] + 10 * far[test])
        if (killer := self.killers.get(mutant.key)) in cost:
            cost[killer] = -1.0
        spent = 0.0
        for test in sorted(cost, key=cost.__getitem__):
            if not spent or spent + self.seconds[test] <= self.patience:
                spent += self.seconds[test]
                yield test

    def _judge(self, mutant: Mutant) -> tuple[str, str]:
        while tests := list(self._tests(mutant)):
            outcome, test = self._fork(mutant, tests)
            if outcome in ("survived", "unreached"):
                return outcome, ""
            # A test that fails in a forked process without any mutant has killed nothing.
            if test in self.trusted or self._fork(None, [test])[0] == "survived":
                self.trusted.add(test)
                for place in (mutant.lines[0], mutant.function):
                    self.kills[mutant.file, place][test] += 1
                return outcome, test
            print(f"{test} does not pass in a forked process", file=sys.stderr)
            del self.seconds[test]
        return "unreached", ""

    def _fork(self, mutant: Mutant | None, tests: Sequence[str]) -> tuple[str, str]:
        reading, writing = os.pipe()
        if not (child := os.fork()):
            self._trial(mutant, tests, writing)
        os.close(writing)
        with open(reading, "rb") as progress:
            started = len(progress.read())
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if not started:
            return "unreached", ""  # It could not be installed, as when it drops a call of `super`.
        outcomes = {0: "survived", -signal.SIGPROF: "timed out", -signal.SIGALRM: "timed out"}
        return outcomes.get(status, "killed"), tests[started - 1]

    def _trial(self, mutant: Mutant | None, tests: Sequence[str], progress: int) -> NoReturn:
        status = _FAILED
        try:
            self.in_trial = True
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
            if mutant:
                code, arguments = _compiled(mutant)
                for function in self.functions[mutant.file, mutant.function]:
                    _install(function, code, arguments)
                for inner in _inner(code):  # A decorator made its wrappers at import.
                    for function in self.functions[mutant.file, inner.co_qualname] * inner.co_name.isidentifier():
                        if function.__code__.co_freevars == inner.co_freevars:
                            function.__code__ = inner
                for cached in self.caches:
                    if cached.__qualname__ == mutant.function:
                        cached.cache_clear()
            for test in tests:
                os.write(progress, b".")
                allowed = 1 + 5 * self.seconds[test]
                signal.setitimer(signal.ITIMER_PROF, allowed)  # CPU time, so that a busy machine kills no mutant
                signal.alarm(int(100 * allowed))
                self._run(test)
            status = 0
        finally:
            os._exit(status)
