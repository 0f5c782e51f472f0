"""Proves or refutes claims over whole ranges of parameters, re-checks certificates, and finds regions."""

from gricean.proving.certificates import Verification, verify
from gricean.proving.deciding import prove
from gricean.proving.findings import Decided, decide_finding, decide_findings
from gricean.proving.regions import BoxRegion, End, Region, Span, region
from gricean.proving.verdicts import Proved, Refuted, Side, Unknown, Verdict

__all__ = [
    "BoxRegion",
    "Decided",
    "End",
    "Proved",
    "Refuted",
    "Region",
    "Side",
    "Span",
    "Unknown",
    "Verdict",
    "Verification",
    "decide_finding",
    "decide_findings",
    "prove",
    "region",
    "verify",
]
