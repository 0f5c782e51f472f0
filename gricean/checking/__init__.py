"""Tests other implementations against the oracle, shrinks a failure, and names the mistake."""
