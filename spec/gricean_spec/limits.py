"""Limits on size and nesting. Each is far above real use, and is checked before memory is taken."""

from gricean_spec.errors import TooLarge

LABELS = 200_000  # on one axis
STORED_CELLS = 200_000_000  # in a table that is written out, or in a result held in memory
CELLS = 20_000_000_000  # in any table of an equation; the float implementation need not store these
CALLED_CELLS = 20_000_000  # in a table that calls a Python function for each cell
NODES = 200_000  # in one model
SWEEP_POINTS = 1_000_000_000  # in floats
REPEATS = 1_000_000  # of work that is done afresh for each point: exact values, proofs, fits, other structures
NESTING = 100  # of brackets and operators in the notation
TEXT = 1_000_000  # characters in one query, claim or number
NUMBER_DIGITS = 100_000  # in a number that a user writes, or makes with a power
PRINTED_DIGITS = 10_000
FILE_BYTES = 500_000_000


def require(size: int, limit: int, what: str, hint: str) -> None:
    """Refuse `size` of `what` (a plural noun phrase) when it is past `limit`."""
    if size > limit:
        amount = f"{size:,}" if size < 10**30 else "over 1e30"
        raise TooLarge(f"{amount} {what} is past the limit of {limit:,}", hint)
