"""z3, cvc5 and SymPy alone on the seed claims, beside the prover. Needs `pip install z3-solver cvc5`.

Each solver gets the two sides as gricean's reduced formulas, which spares it the model and can only help it, and 5 s
in a process of its own. z3 has no exponential, so there exp(x) is a power of a bracketed constant e.
"""

import multiprocessing
import operator
import time
from collections import Counter
from functools import reduce

import sympy

import gricean
from gricean_oracle import exact_values
from gricean_spec.questions import Comparison, Query

SECONDS = 5
CLAIMS = {
    "apples-joint": "all_forces_full_access some_implicates_not_all some_always_implicates_not_all "
    "some_implicates_not_all_given_full_access some_state_3_beats_2 some_state_2_beats_1 some_access_2_beats_1 "
    "some_fewer_observed_is_likelier null_less_access_is_likelier prior_rises_with_state",
    "qing-franke": "speaker_prefers_unique_shape speaker_prefers_unique_color cost_breaks_symmetry no_cost_symmetry "
    "aU_speaker_prefers_unique_color bS_cost_breaks_symmetry aS_cost_breaks_symmetry circle_means_green_circle "
    "salience_reversal_circle salience_reversal_green salience_reversal_green_at_any_cost "
    "salience_reversal_green_ends_at_cost_050",
}
WORDS = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not, "implies": sympy.Implies, "iff": sympy.Equivalent}


def translate(formula, claim):
    if not isinstance(formula, Comparison):
        return WORDS[formula.kind](*(translate(part, claim) for part in formula.parts))
    sides = (Query("", node, (), (), False, claim.free) for node in (formula.left, formula.right))
    return sympy.Rel(*(exact_values(side).item().sympy() for side in sides), formula.relation)


def counterexamples(model, finding):
    """A formula that can be satisfied just when the finding is false."""
    claim = model.with_settings(**finding.settings).claim(finding.claim, finding.free, finding.where)
    parts = [~translate(claim.formula, claim), *([translate(claim.where, claim)] if claim.where else [])]
    for variable in claim.free:
        x, low, high = sympy.Symbol(variable.name), variable.within.low, variable.within.high
        parts += [x > sympy.Rational(low)] if low is not None else []
        parts += [x < sympy.Rational(high)] if high is not None else []
    return sympy.And(*parts)


def with_smt(smt, formula, exp):
    solver, logs = smt.Solver(), {}

    def log(x):
        if x not in logs:
            logs[x] = smt.Real(f"log{len(logs)}")
            solver.add(exp(solver, logs[x]) == term(x))
        return logs[x]

    def term(x):
        if x.is_Atom:
            return smt.Real(x.name) if x.is_Symbol else exp(solver, term(sympy.S.One)) if x is sympy.E else atom(x)
        if x.is_Pow and x.exp.is_Integer:
            product = reduce(operator.mul, [term(x.base)] * abs(x.exp))
            return product if x.exp > 0 else 1 / product
        if x.is_Pow or x.func is sympy.log:
            return exp(solver, term(x.exp) * log(x.base)) if x.is_Pow else log(x.args[0])
        parts = [term(part) for part in x.args]
        if x.is_Relational:
            names = {"<": "lt", "<=": "le", "==": "eq", "!=": "ne", ">=": "ge", ">": "gt"}
            return getattr(operator, names[x.rel_op])(*parts)
        if x.func is sympy.exp:
            return exp(solver, parts[0])
        binary = {sympy.Add: operator.add, sympy.Mul: operator.mul, sympy.Equivalent: operator.eq}
        return reduce(binary[x.func], parts) if x.func in binary else getattr(smt, x.func.__name__)(*parts)

    def atom(x):
        return smt.RealVal(str(x)) if x.is_Rational else smt.BoolVal(bool(x))

    solver.add(term(formula))
    return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()), "unknown")


def z3(formula):
    import z3 as smt

    def exp(solver, x):
        e = smt.Real("e")
        solver.add(e > smt.RealVal("2.718281828459"), e < smt.RealVal("2.718281828460"))
        return e**x

    return with_smt(smt, formula, exp)


def cvc5(formula):
    import cvc5.pythonic as smt

    return with_smt(smt, formula, lambda _, x: smt.Exponential(x))


def sympy_alone(formula):
    real = {
        x: sympy.Symbol(x.name, positive=True) if formula.has(x > 0) else sympy.Symbol(x.name, real=True)
        for x in formula.free_symbols
    }
    formula = sympy.simplify(formula.subs(real))
    found = (
        formula.as_set().is_empty
        if len(formula.free_symbols) == 1
        else {sympy.false: True, sympy.true: False}.get(formula)
    )
    return {True: "proved", False: "refuted", None: "unknown"}[found]


def attempt(solver, formula):
    """Whatever a solver cannot take, or does not finish, counts as unknown."""
    with multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(solver, (formula,)).get(SECONDS)
        except ImportError:
            raise
        except Exception:
            return "unknown"


if __name__ == "__main__":
    right, wrong, seconds, total = Counter(), Counter(), Counter(), 0
    solvers = {"gricean": None, "z3": z3, "cvc5": cvc5, "SymPy": sympy_alone}
    for name, chosen in CLAIMS.items():
        model = gricean.load(name)
        for finding in (f for f in model.findings if f.name in chosen.split()):
            formula, total = counterexamples(model, finding), total + 1
            for label, solver in solvers.items():
                start = time.perf_counter()
                verdict = (
                    attempt(solver, formula)
                    if solver
                    else gricean.prove(
                        model, finding.claim, finding.free, finding.where, time_limit=SECONDS, **finding.settings
                    ).verdict
                )
                seconds[label] += time.perf_counter() - start
                if verdict != "unknown":
                    (right if (verdict == "proved") == finding.holds else wrong)[label] += 1
    print(f"| Solver | Decided, of {total} | Wrong | Total time |\n|---|---|---|---|")
    for label in solvers:
        print(f"| {label} | {right[label]} | {wrong[label]} | {seconds[label]:.1f} s |")
