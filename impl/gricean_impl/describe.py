"""A plan, for a reader."""

import numpy as np

from gricean_impl.engine import Engine
from gricean_impl.planning.rules import RULES
from gricean_impl.program import Step
from gricean_impl.running.scalars import pays
from gricean_spec.errors import shorten

_SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/", "power": "**"}


def describe(text: str, engine: Engine) -> str:
    if not (program := engine.program):
        return f"{text}\nruns node by node in wide arithmetic, because {engine.obstacle}"
    varying, cells = len(program.cells), len(program.fixed)
    lines = [text, f"{cells:,} cells, of which {cells - varying:,} are known beforehand", "", "rules:"]
    lines += [f"  {name:<16} {says}" for name, says in RULES.items() if name in program.rules]
    names: dict[Step, str] = {}
    rows: list[tuple[str, int, str]] = []
    for step in program.steps:
        if step.constant:
            with np.errstate(all="ignore"):
                names[step] = f"{step.constant.doubles()[0]:.6g}" if step.size == 1 else f"[{step.size:,} numbers]"
        elif step.name:
            names[step] = shorten(step.name)
        else:
            names[step] = f"x{len(rows) + 1}"
            formula = _formula(step, [names[operand] for operand in step.operands], names[step])
            rows.append((formula, step.size, step.table or ""))
    if rows:
        width = max(len(formula) for formula, _, _ in rows)
        lines += ["", f"{'steps:':<{width + 2}} {'values':>9}  for"]
        lines += [f"  {formula:<{width}} {count:>9,}  {table}".rstrip() for formula, count, table in rows]
    if program.result:
        lines.append(f"  the result is read from {names[program.result]}")
    way = "straight-line scalar code" if pays(program) else "NumPy calls"
    return "\n".join([*lines, "", f"{program.work:,} operations for each point; a single point runs as {way}"])


def _formula(step: Step, operands: list[str], name: str) -> str:
    if step.operation == "require":
        return f"require {operands[0]} > 0"
    if matrix := step.matrix:
        return f"{name} = [{matrix.height:,} x {matrix.width:,}, {step.work:,} nonzero] @ {operands[0]}"
    if step.operation in _SIGNS:
        return f"{name} = {operands[0]} {_SIGNS[step.operation]} {operands[1]}"
    return f"{name} = {step.operation}({', '.join(operands)})"
