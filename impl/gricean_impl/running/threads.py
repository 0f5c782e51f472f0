"""Spreading chunks over threads, while BLAS keeps to one thread for each."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from numbers import Integral
from typing import Any

from gricean_spec.errors import BadInput, shorten

MOST_THREADS = 1024


def thread_count(asked: int | None) -> int:
    """The number asked for, else that in GRICEAN_THREADS, else that of the cores that this process may use."""
    if asked is not None:
        return _checked("threads", asked)
    if text := os.environ.get("GRICEAN_THREADS", "").strip():
        return _checked("GRICEAN_THREADS", int(text) if text.isdecimal() and len(text) < 10 else text)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _checked(name: str, value: object) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not 1 <= int(value) <= MOST_THREADS:
        raise BadInput(
            f"{name} must be a whole number from 1 to {MOST_THREADS}, not {shorten(repr(value))}",
            "leave it unset to use all cores.",
        )
    return int(value)


@cache
def _pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _BlasLimit:
    """The limit is one for the whole process, so the first call to need it sets it, and the last one lifts it."""

    def __init__(self) -> None:
        self.lock, self.users = threading.Lock(), 0
        self.limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self.lock:
            if not self.users:
                self.limit = _pools().limit(limits=1, user_api="blas")
            self.users += 1
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                if not self.users:
                    self.limit.restore_original_limits()


one_blas_thread = _BlasLimit()


def share(work: Callable[[Iterator[int]], None], jobs: range, threads: int) -> None:
    """Call `work` in each of the threads, this one among them. They draw from `jobs` until it is empty."""
    if threads == 1:
        return work(iter(jobs))
    queue, lock = iter(jobs), threading.Lock()
    errors: list[BaseException] = []

    def draw() -> int | None:
        with lock:
            return None if errors else next(queue, None)

    def guarded() -> None:
        try:
            work(iter(draw, None))
        except BaseException as error:  # Ctrl-C too: the other threads stop, and then it is raised
            errors.append(error)

    helpers = [threading.Thread(target=guarded) for _ in range(threads - 1)]
    for helper in helpers:
        helper.start()
    guarded()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
    return None
