import runpy
from pathlib import Path

import gricean

DOCS = Path(__file__).resolve().parents[2] / "docs"


def test_the_page_of_models_has_not_drifted():
    page = runpy.run_path(str(DOCS / "generate_models.py"))["page"]()
    assert (DOCS / "models.md").read_text(encoding="utf-8") == page, "run python docs/generate_models.py"


def test_every_finding_has_its_plain_sentence():
    findings = [finding for name in gricean.shipped_models() for finding in gricean.load(name).findings]
    assert [finding.name for finding in findings if not finding.says.endswith(".")] == []
