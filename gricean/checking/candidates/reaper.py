"""Ends a process and all that it started. Run as a script, it does so once its standard input closes."""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def end_tree(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses to signal a group of zombies.
            os.killpg(leader, signal.SIGKILL)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    end_tree(int(sys.argv[1]))
