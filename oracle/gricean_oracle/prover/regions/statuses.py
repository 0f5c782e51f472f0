"""What is known of a claim on a part of its range."""

from collections.abc import Collection
from typing import Literal, TypeAlias

Status: TypeAlias = Literal["holds", "fails", "unknown", "outside", "undefined"]


def overall(statuses: Collection[Status]) -> Status:
    """Of a claim that must hold on each of some pieces."""
    order: tuple[Status, ...] = ("fails", "unknown", "holds")
    return next((status for status in order if status in statuses), "outside")
