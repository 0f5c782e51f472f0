"""Exact evaluation and proofs."""
