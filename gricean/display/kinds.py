"""Tells gricean's results apart by their attributes, since importing all their classes would be slow."""

from typing import Any, Literal

Kind = Literal["array", "comparison", "fit", "spans", "boxes", "verdict"]

_MARKS: dict[Kind, tuple[str, ...]] = {
    "array": ("dims", "attrs"),
    "comparison": ("ranked",),
    "fit": ("problem", "integral"),
    "boxes": ("holds", "over", "shares"),  # a region of two parameters
    "spans": ("holds", "over"),
    "verdict": ("verdict", "claim"),
}


def kind_of(thing: Any) -> Kind | None:
    return next((kind for kind, names in _MARKS.items() if all(hasattr(thing, name) for name in names)), None)


def array_title(result: Any) -> str:
    return ": ".join(str(result.attrs[key]) for key in ("model", "query") if key in result.attrs)
