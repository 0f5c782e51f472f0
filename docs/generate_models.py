"""Writes models.md from the shipped model files. Run `python docs/generate_models.py` after changing one."""

from pathlib import Path

from gricean import Instance, load, shipped_models
from gricean.cli.show import setting_rows, signature
from gricean.display.findings import scope
from gricean.equations import equations

PAGE = Path(__file__).with_name("models.md")

HEAD = """\
# Shipped models

<!-- Written by generate_models.py from the model files. Edit those, and run it again. -->

Each model is one file in `spec/gricean_spec/models/`, in the language that [your own models](writing-models.md) use. To
[extend one](writing-models.md#extend-a-shipped-model), save what `gricean show MODEL --source` prints.
`gricean show MODEL` prints what is below, with the given values and each finding's claim, and `gricean prove MODEL`
decides the findings.

`f(a | b) ∝ g` means g divided by its sum over a, and `[p]` is 1 where p holds and 0 elsewhere. A finding marked
**false** is a statement that gricean refutes. Settings that a finding's range does not name have their defaults.
"""

TAIL = """\
## Examples of other kinds

These files in `examples/` show what else the language can say. Every command takes their paths.
"""

EXAMPLES = ("divergence_speaker", "word_by_word", "comparison_class", "deep_recursion")


def table(columns: list[str], rows: list[list[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *([cell.replace("|", "\\|") for cell in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def summary(model: Instance) -> str:
    return " ".join(model.family.description.split("\n\n")[0].split())


def section(model: Instance) -> list[str]:
    lines = [[line.text for line in equations(model) if line.kind == kind] for kind in ("axis", "formula")]
    settings = [[f"`{name}`", f"`{value}`" if value else "", takes] for name, value, takes in setting_rows(model)]
    findings = [
        [
            f"`{finding.name}`" + ("" if finding.holds else " **false**"),
            finding.says,
            scope(finding).replace("*", "\\*"),
        ]
        for finding in model.findings
    ]
    return [
        f"## {model.name}\n",
        model.family.description + "\n",
        table(["Setting", "Default", "Takes"], settings),
        "```text\n" + "\n\n".join(map("\n".join, lines)) + "\n```\n",
        "Tables to query: " + ", ".join(f"`{signature(name, t)}`" for name, t in model.tables.items()) + ".\n",
        *([table(["Finding", "Says", "Range"], findings)] if findings else []),
    ]


def page() -> str:
    models = [load(name) for name in shipped_models()]
    contents = [[f"[{model.name}](#{model.name})", summary(model), str(len(model.findings))] for model in models]
    examples = [
        [f"[{name}.py](../examples/{name}.py)", summary(load(PAGE.parents[1] / "examples" / f"{name}.py"))]
        for name in EXAMPLES
    ]
    sections = [part for model in models for part in section(model)]
    parts = [HEAD, table(["Model", "About", "Findings"], contents), *sections, TAIL, table(["File", "About"], examples)]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
