"""Installs gricean as users do, in new environments outside the checkout, and runs the main job in each.

Usage: python tools/installs.py PYTHON [PYTHON ...]   the wheel, the source distribution and a git URL
       python tools/installs.py --lowest PYTHON       the tests, with the lowest declared versions of the dependencies
"""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UV = [sys.executable, "-m", "uv", "--quiet"]
SOME = "L1(state | utterance=some)"
# Each command, and something that it must print.
JOB = [
    (["exact", "apples-joint", SOME], "17187500744/34628907583"),
    (["exact", "apples-joint", SOME, "--free", "base_rate"], "base_rate"),
    (["eval", "apples-joint", SOME, "--plot", "some.png"], "0.496334"),
    (["check", "apples-joint", "--results", str(ROOT / "tests/data/reference/apples-joint.json")], "match"),
    (["prove", "qing-franke", "cost_breaks_symmetry"], "proved"),
    (["vectors", "--schema"], "gricean-vectors"),
    (
        ["fit", "qing-franke", "S1", "--data", "qing-franke-speaker", "--where", "alpha < 11 and -0.4 < cost < 0.4"],
        "12.711",
    ),
]


def environment(python: str, folder: Path, *requirements: str) -> Path:
    subprocess.run([*UV, "venv", "--python", python, folder], check=True)
    scripts = folder / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run([*UV, "pip", "install", "--python", folder, *requirements], check=True)
    return scripts


def installs(pythons: list[str], scratch: Path) -> None:
    subprocess.run([*UV, "build", "--out-dir", scratch, ROOT], check=True)
    sources = [*map(str, (*scratch.glob("*.whl"), *scratch.glob("*.tar.gz"))), f"git+{ROOT.as_uri()}"]
    for i, (python, source) in enumerate((python, source) for python in pythons for source in sources):
        scripts = environment(python, scratch / f"environment{i}", source)
        for arguments, expected in JOB:
            printed = subprocess.check_output([scripts / "gricean", *arguments], cwd=scratch, encoding="utf-8")
            if expected not in printed:
                sys.exit(f"{python}, {source}: gricean {' '.join(arguments)} printed\n{printed}")
        print(f"{python}: {Path(source).name} runs the main job", flush=True)


def lowest(python: str, scratch: Path) -> None:
    scripts = environment(python, scratch / "lowest", "--resolution", "lowest-direct", f"{ROOT}[test]")
    subprocess.run([scripts / "pytest", "-q", "-n", "auto"], cwd=ROOT, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1] == "--lowest":
            lowest(sys.argv[2], Path(folder))
        else:
            installs(sys.argv[1:], Path(folder))
