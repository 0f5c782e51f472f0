"""A child process that is spoken to in lines, can never block the checker, and is never left behind."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, Full, Queue, SimpleQueue
from signal import strsignal
from threading import Thread
from typing import IO

from gricean.checking.candidates import reaper
from gricean_spec.errors import BadInput, shorten

LINE_BYTES = 200_000_000
_KEPT_ERRORS = 8_000  # bytes of error output, from its end
_CHUNK = 2**16
_POLL = 0.05
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def readable(output: bytes | bytearray) -> str:
    """A program's output, safe to show on a terminal."""
    return _CONTROLS.sub("", _COLOURS.sub("", output.decode(errors="replace"))).strip("\n")


class Silence(Exception):
    """No whole line came in time."""


class Flood(Exception):
    """A line grew past the limit."""


def _start(arguments: Sequence[str], output: int) -> subprocess.Popen[bytes]:
    """In a group of its own, so that one signal ends it with its children, and Ctrl-C is the checker's to handle."""
    return subprocess.Popen(
        arguments,
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        bufsize=0,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


class Child:
    def __init__(self, arguments: Sequence[str]) -> None:
        try:
            command = [shutil.which(arguments[0]) or arguments[0], *arguments[1:]]
            self._process = _start(command, subprocess.PIPE)
        except (OSError, ValueError) as error:
            hint = "give a command that runs in this terminal, with its interpreter and no quotes: -- Rscript mine.R."
            raise BadInput(f"cannot run {shorten(arguments[0])}: {getattr(error, 'strerror', error)}", hint) from None
        # If the checker is killed, the reaper's input closes, and it ends the child in the checker's place.
        watch = [sys.executable, "-I", "-S", reaper.__file__, str(self._process.pid)]
        self._reaper = _start(watch, subprocess.DEVNULL)
        self.unread = bytearray()  # output that is not yet a whole line
        self._errors = bytearray()
        self._input: SimpleQueue[bytes | None] = SimpleQueue()
        self._output: Queue[bytes] = Queue(maxsize=64)
        self._is_stopped = self._is_drained = False
        self._error_reader = Thread(target=self._keep_errors, args=(self._process.stderr,), daemon=True)
        self._error_reader.start()
        Thread(target=self._feed, args=(self._process.stdin,), daemon=True).start()
        Thread(target=self._drain, args=(self._process.stdout,), daemon=True).start()

    def send(self, line: str) -> None:
        self._input.put(line.encode() + b"\n")

    def end_input(self) -> None:
        self._input.put(None)

    def read_line(self, seconds: float) -> bytes | None:
        """The next line that is not blank, or None at the end of the output."""
        deadline, searched = time.monotonic() + seconds, 0
        while True:
            if (end := self.unread.find(b"\n", searched)) >= 0:
                line, searched = bytes(self.unread[:end]), 0
                del self.unread[: end + 1]
                if line.strip():
                    return line
                self.unread = self.unread.lstrip()
                continue
            if self._is_drained:
                return None
            if (searched := len(self.unread)) > LINE_BYTES:
                raise Flood
            if time.monotonic() > deadline:
                raise Silence
            self._wait_for_output()

    def _wait_for_output(self) -> None:
        has_ended = self._process.poll() is not None
        try:
            chunk = self._output.get(timeout=10 * _POLL if has_ended else _POLL)
        except Empty:
            self._is_drained = has_ended  # A child of its own may still hold the pipe open.
        else:
            self.unread += chunk
            self._is_drained = not chunk

    def failure(self, seconds: float) -> str | None:
        """How it ended, if that was badly. It has `seconds` to end."""
        with suppress(subprocess.TimeoutExpired):
            if (status := self._process.wait(seconds)) < 0:
                return f"was ended by a signal ({strsignal(-status)})"
            return f"exited with status {status}" if status else None
        return None

    def errors(self) -> str:
        return readable(bytes(self._errors))

    def stop(self) -> None:
        if self._is_stopped:
            return
        self._is_stopped = True
        reaper.end_tree(self._process.pid)
        for process in (self._process, self._reaper):
            process.kill()
            process.wait()
        assert self._reaper.stdin is not None
        self._reaper.stdin.close()
        self.end_input()
        self._error_reader.join(10 * _POLL)

    def _feed(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # A program that stops reading is found out by its missing answer.
            while (line := self._input.get()) is not None:
                rest = memoryview(line)
                while rest:
                    rest = rest[pipe.write(rest) :]

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            chunk = None
            while chunk != b"" and not self._is_stopped:
                chunk = pipe.read(_CHUNK)
                while not self._is_stopped:
                    with suppress(Full):
                        self._output.put(chunk, timeout=_POLL)
                        break

    def _keep_errors(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(_CHUNK):
                self._errors += chunk
                del self._errors[:-_KEPT_ERRORS]
