"""Certificates that a release wrote are accepted by every later one. Never make these files again."""

from pathlib import Path

import pytest

import gricean

STORED = sorted((Path(__file__).parent / "data" / "certificates-version-1").glob("*.json"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_stored_certificate_is_accepted(path):
    verification = gricean.verify(path)
    assert verification.accepted, verification.reason
