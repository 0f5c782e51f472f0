"""A model's equations as its author wrote them, in plain text, LaTeX and MathML."""

from dataclasses import dataclass
from typing import Literal

from gricean.equations.outline import Outline
from gricean.equations.styles import Latex, MathML, Text
from gricean.equations.writer import Writer
from gricean_spec import Instance

__all__ = ["Equation", "equations", "latex_block"]

Kind = Literal["axis", "values", "formula"]


@dataclass(frozen=True)
class Equation:
    """One definition: an axis with its index, a table of given values, or a formula."""

    name: str
    kind: Kind
    listed: bool  # a query can ask for it
    text: str
    latex: str  # for math mode
    mathml: str  # a whole <math> element


def equations(model: Instance) -> list[Equation]:
    """The axes, then the given values, then the formulas, each after all that it uses."""
    outline = Outline(model)
    writers = [Writer(outline, style) for style in (Text(), Latex(), MathML())]
    found = [
        Equation(axis.name, "axis", False, *(writer.axis(axis) for writer in writers)) for axis in outline.axes.values()
    ]
    for kind in ("values", "formula"):
        for name, table in outline.definitions:
            if outline.is_given(name, table) == (kind == "values"):
                lines = (writer.definition(name, table) for writer in writers)
                found.append(Equation(name, kind, name in model.tables, *lines))
    return found


def latex_block(model: Instance) -> str:
    """All the equations as one display, which needs amsmath and may run over several pages."""
    lines = " \\\\\n".join(f"&{equation.latex}" for equation in equations(model))
    return f"{{\\allowdisplaybreaks\n\\begin{{align*}}\n{lines}\n\\end{{align*}}}}"
