"""The notation of queries and claims. It is parsed and lowered to nodes, and never run as Python."""

from gricean_spec.notation.claims import bounded_names, read_bounds, read_claim
from gricean_spec.notation.expressions import read_number, read_query

__all__ = ["bounded_names", "read_bounds", "read_claim", "read_number", "read_query"]
