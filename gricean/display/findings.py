"""How far a finding is claimed, in words."""

from typing import Any

from gricean.output.formats import setting_text
from gricean_spec import Finding
from gricean_spec.errors import shorten
from gricean_spec.names import name_list


def _several(values: Any) -> str:
    if isinstance(values, range) and values.step == 1 and len(values) > 2:
        return f"from {values[0]} to {values[-1]}"
    return "of " + ", ".join(shorten(setting_text(value)) for value in values)


def fixed_parts(finding: Finding) -> list[str]:
    """The settings at which it is claimed. A verdict's range leaves them out."""
    parts = [f"for each {name} {_several(values)}" for name, values in finding.each.items()]
    settings = ", ".join(f"{name}={shorten(setting_text(value))}" for name, value in finding.settings.items())
    return [*parts, f"at {settings}"] if settings else parts


def scope(finding: Finding) -> str:
    free = name_list(finding.free)
    parts = [f"for every {', '.join(free)}"] if free else []
    parts += [f"where {finding.where}"] if finding.where else []
    return "; ".join(parts + fixed_parts(finding)) or "at the model's settings"


def reach(opening: str, finding: Finding) -> str:
    """`opening` is what a verdict says of the free parameters."""
    return "; ".join(filter(None, [opening, *fixed_parts(finding)]))
