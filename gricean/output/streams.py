"""The two streams, the progress bar, and files that are written whole or not at all."""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from pathlib import Path
from typing import TypeVar

from gricean_spec import BadInput

T = TypeVar("T")

_QUIET_SECONDS = 0.5


def printable(text: str) -> str:
    """`text` without the control characters by which a label could command a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def say(text: str = "") -> None:
    print(printable(text))


def note(text: str) -> None:
    sys.stdout.flush()  # so that the two streams stay in order on one screen
    print(printable(text), file=sys.stderr)


def progress(items: Iterable[T], total: int | None = None) -> Iterator[T]:
    """`items`, with a bar on a terminal once the work has kept the user waiting."""
    total = len(items) if total is None and isinstance(items, Sized) else total
    rest, done, start = iter(items), 0, time.monotonic()
    for item in rest:
        yield item
        done += 1
        if time.monotonic() - start > _QUIET_SECONDS and done != total and sys.stderr.isatty():
            break
    else:
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("working", total=total, completed=done)
        for item in rest:
            yield item
            bar.advance(task)


def check_folder(path: Path) -> None:
    """Call it before long work, so that a slip in the name of its result costs nothing."""
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise BadInput(f"cannot write {path}", "name a file in a folder that exists.")


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace a file in one step, so that a failed run leaves the old one."""
    data = content.encode() if isinstance(content, str) else content
    target = Path(path).resolve()
    draft = target.parent / f".gricean-{os.getpid()}.part"
    try:
        if Path(path).exists() and not Path(path).is_file():  # a device or a pipe is written to, never replaced
            Path(path).write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(
            f"cannot write {path}: {error.strerror}", "name a file in a folder that you can write to."
        ) from None
