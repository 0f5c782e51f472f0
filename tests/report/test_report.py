"""The report of a user's own model, as markup and in Chromium."""

import html
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

import gricean

ODD = "<img src=x> $5 & $6"
MODEL = f'''"""A coin whose <b>sides</b> have odd names."""
from gricean import Axis, Finding, Model, Parameter, Study, normalize, table

def model():
    side = Axis("side", ["{ODD}", "tails"])
    p = Parameter("p", default=0.25, within="(0, 1)")
    T = normalize(table([p, 1 - p], side), over=side)
    return Model(
        tables={{"T": T}},
        findings=[
            Finding("possible", "T(side=tails) > 0", free=["p"], says="Tails is <i>always</i> possible."),
            Finding("likely", "T(side=tails) > 1/2", free=["p"], holds=False, says="Tails is not always likelier."),
            Finding("mistaken", "T(side=tails) == 1/2", says="The coin is fair."),
        ],
        studies=[Study("Nine flips", "T", "flips.csv", where="0 < p < 1", credit="Simulated.")],
    )
'''


class Reading(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def coin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coin")
    (folder / "coin.py").write_text(MODEL)
    (folder / "flips.csv").write_text(f"side,count\n{ODD},2\ntails,7\n")
    return folder / "coin.py"


@pytest.fixture(scope="module")
def page(coin):
    return gricean.report(coin)


def test_it_has_equations_posteriors_verdicts_and_the_fit(page):
    text = Reading(page).text
    assert "<mfrac><mn>3</mn><mn>4</mn></mfrac>" in page and {"math", "svg"} <= Reading(page).tags
    assert "1 proved2 refuted0 unknown" in text
    assert re.search(r"proved Tails is <i>always</i> possible.*p in \(0, 1\)", text)
    assert re.search(r"refuted Tails is not always likelier.*fails atp=", text)
    assert re.search(r"Not as expected\s+coin refuted expected proved The coin is fair", text)
    assert "−2.30259" in text  # Under a flat prior, each count of nine flips has probability 1/10.


def test_it_stands_alone_and_labels_stay_text(page):
    reading = Reading(page)
    assert not reading.tags & {"script", "link", "img", "iframe"}
    assert ODD in reading.text and "<b>sides</b>" in reading.text
    ids = [value for name, value in reading.attributes if name == "id"]
    links = [value for name, value in reading.attributes if name.endswith(("href", "src"))]
    assert len(set(ids)) == len(ids) and links and all(link[1:] in ids or link.startswith("data:") for link in links)


def test_the_command_writes_a_page_and_leaves_other_files_alone(cli, tmp_path, coin):
    assert cli("report", "reference-game", "--query", "L0", "--out", tmp_path / "page.html").status == 0
    assert "<code>L0</code>" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert cli("report", "--out", coin).status == 2 and coin.read_text() == MODEL


def chromium(folder, *arguments):
    program = shutil.which("chromium") or pytest.fail("chromium is not on the PATH")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    command = [program, *flags, f"--user-data-dir={folder / 'profile'}", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180, check=True).stdout


MEASURE = """
const inside = frames[0].document;
const boxes = name => [...inside.querySelectorAll(name)].map(e => e.getBoundingClientRect());
document.querySelector("pre").textContent = JSON.stringify({
  overflow: inside.documentElement.scrollWidth - inside.documentElement.clientWidth,
  names: Math.min(...boxes(".overview td:first-child").map(box => box.width)),
  charts: boxes("svg").map(box => box.width),
  stacked: [...inside.querySelectorAll("details[open] mfrac")].map(
    e => e.children[0].getBoundingClientRect().top < e.children[1].getBoundingClientRect().top),
});
"""


@pytest.fixture(scope="module")
def seeds(coin):
    return gricean.report("apples-knowledge", "qing-franke", coin)


@pytest.mark.browser
@pytest.mark.parametrize("width", [360, 1280])
def test_in_a_browser_nothing_spills_and_fractions_are_typeset(tmp_path, seeds, width):
    frame = f'<iframe width={width} height=800 srcdoc="{html.escape(seeds)}"></iframe>'
    harness = f"<meta charset=utf-8><pre></pre>{frame}<script>onload = () => {{{MEASURE}}}</script>"
    (tmp_path / "frame.html").write_text(harness, encoding="utf-8")
    found = json.loads(
        re.search("<pre>(.*?)</pre>", chromium(tmp_path, "--dump-dom", (tmp_path / "frame.html").as_uri()))[1]
    )
    assert found["overflow"] == 0 and found["names"] > 100 and min(found["charts"]) > 200
    assert found["stacked"] and all(found["stacked"])


@pytest.mark.browser
def test_in_print_each_model_starts_a_page(tmp_path, coin):
    gricean.report(coin, "reference-game", out=tmp_path / "page.html")
    chromium(tmp_path, f"--print-to-pdf={tmp_path / 'page.pdf'}", (tmp_path / "page.html").as_uri())
    assert 3 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "page.pdf").read_bytes())) <= 7
