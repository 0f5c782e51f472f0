"""Runs a whole process and measures it. Needs `resource`, which Windows lacks."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

GRICEAN = str(Path(sys.executable).with_name("gricean"))


@dataclass
class Run:
    status: int | None  # None at the time limit
    seconds: float
    cpu_seconds: float
    mebibytes: float
    output: bytes
    errors: str

    def expect(self, status: int) -> "Run":
        if self.status != status:
            sys.exit(f"A command ended with status {self.status}, and not {status}:\n{self.errors}")
        return self


def run(command: list[str], time_limit: float = 600) -> Run:
    # An installed package has its bytecode. A source tree gets it from a first run.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output")
        # A child's peak memory starts from its parent's, so a small process stands between.
        launch = [sys.executable, __file__, str(output), str(time_limit), *command]
        done = subprocess.run(launch, capture_output=True, encoding="utf-8", env=environment, check=True)
        return Run(*json.loads(done.stdout), output.read_bytes(), done.stderr)


def _launch(output: str, time_limit: str, *command: str) -> None:
    with open(output, "wb") as file:
        start = time.perf_counter()
        try:
            # With a pipe to wait on, the end is seen at once, and not at the next poll.
            done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, timeout=float(time_limit))
        except subprocess.TimeoutExpired:
            done = None
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([done and done.returncode, seconds, usage.ru_utime + usage.ru_stime, peak]))
    sys.stderr.buffer.write(done.stderr if done else b"")


if __name__ == "__main__":
    _launch(*sys.argv[1:])
