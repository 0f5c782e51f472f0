"""Runs the examples of the README and the manual.

`python` blocks run in order in one namespace for each page. In a `console` block, `$ ` starts a command, and the
lines under it must appear in its output, in order; `...` stands for lines left out. A block whose first line is
`# file: NAME` is saved under that name.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BASH = shutil.which("bash")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def run_session(text):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, flags=re.M):
        done = subprocess.run(
            [BASH, "-c", command],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env={**os.environ, "PATH": path},
            timeout=300,
            check=False,
        )
        # An example may show a refusal or a refutation, but must then show what it prints.
        assert done.returncode in ((0, 1, 2, 3) if shown.strip() else (0,)), f"{command}\n{done.stdout}"
        rest = " ".join(done.stdout.split())
        for line in shown.splitlines():
            for piece in (" ".join(piece.split()) for piece in line.split("...")):
                assert piece in rest, f"{command}\ndoes not print: {line}\n{done.stdout}"
                rest = rest.split(piece, 1)[1] if piece else rest


@pytest.mark.skipif(BASH is None, reason="the examples are written for bash")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run_as_shown(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    namespace = {"__name__": "example"}
    for language, text in blocks(page):
        if saved := re.match(r"# file: (\S+)\n", text):
            Path(saved[1]).write_text(text[saved.end() :], encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "console":
            run_session(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"^```.*?^```$|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
