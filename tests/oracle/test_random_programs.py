"""Random programs: the oracle against a dense evaluation in mpmath, and its forms against each other."""

from fractions import Fraction
from itertools import product

import mpmath
import numpy as np
import sympy
from hypothesis import given
from hypothesis import strategies as st

from gricean_oracle import FormulaTooLarge, exact_doubles, exact_values
from gricean_oracle.balls import Balls
from gricean_oracle.forms import NormalForms
from gricean_oracle.rules import Rules
from gricean_oracle.tables import Tables
from gricean_spec import nodes
from strategies import RANGES, programs

inside = st.sampled_from([Fraction(1, 2), Fraction(1, 3), Fraction(9, 10), Fraction(237, 1000)])
positive = inside | st.sampled_from([Fraction(1), Fraction(2), Fraction(5, 2)])
interior = st.fixed_dictionaries(
    {"alpha": positive, "gain": positive, "p": inside, "mix": inside, "cost": positive | positive.map(lambda x: -x)}
)
ends = st.sampled_from([{}, {"gain": 0}, {"mix": 0}, {"mix": 1}, {"cost": 0}])
freed = st.lists(st.sampled_from(list(RANGES)), unique=True, min_size=1)


def times(a, b):
    return mpmath.mpf(0) if a == 0 or b == 0 else a * b


OPERATIONS = {
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
    "multiply": times,
    "divide": lambda a, b: a / b if b else a * mpmath.inf,
    "power": lambda a, b: mpmath.nan if mpmath.isnan(a) else mpmath.exp(times(b, mpmath.log(a))),
    "negate": lambda a: -a,
    "exp": mpmath.exp,
    "log": mpmath.log,
}


def positions(axes):
    return [dict(zip([a.name for a in axes], index, strict=True)) for index in product(*(range(len(a)) for a in axes))]


def dense(query):
    """Every cell of every node, as the docstrings of the nodes read."""
    known = {}

    def cell(node, at):
        key = (node, index := tuple(at[axis.name] for axis in node.axes))
        if key not in known:
            known[key] = compute(node, at, index)
        return known[key]

    def compute(node, at, index):
        match node:
            case nodes.Constant():
                number = node.rational(node.codes[index])
                return mpmath.mpf(number.numerator) / number.denominator
            case nodes.Cellwise():
                return OPERATIONS[node.operation](*(cell(operand, at) for operand in node.operands))
            case nodes.Select():
                return cell(node.operands[0], at | {node.axis.name: node.position})
            case nodes.Rename():
                return cell(node.operands[0], at | {node.old.name: at[node.new.name]})
        row = [cell(node.operands[0], at | place) for place in positions(node.over)]
        if isinstance(node, nodes.Sum):
            return sum(row)
        if sum(row) == 0:
            return {"undefined": mpmath.nan, "zero": mpmath.mpf(0), "uniform": mpmath.mpf(1) / len(row)}[node.empty]
        return cell(node.operands[0], at) / sum(row)

    return [cell(query.node, at) for at in positions(query.axes)]


@given(programs(), interior, ends, st.booleans())
def test_digits_agree_with_mpmath(program, point, end, marginal):
    model = program.load(**point | end)
    query = model.query("T")
    if marginal:
        query = model.query(f"T({query.outcomes[0].name})")
    with mpmath.workdps(120):
        for value, double, expected in zip(
            exact_values(query).flat, exact_doubles(query).flat, dense(query), strict=True
        ):
            assert value.defined == (not mpmath.isnan(expected))
            np.testing.assert_equal([value.double(), double], [float(mpmath.nstr(expected, 100))] * 2)
            if value.defined:
                assert abs(mpmath.mpf(value.decimal(40)) - expected) <= expected * mpmath.mpf("5.001e-40")


@given(programs(steps=3), interior, freed)
def test_a_formula_at_a_point_is_the_exact_value_there(program, point, free):
    model = program.load(**point)
    formulas = exact_values(program.load(**{k: x for k, x in point.items() if k not in free}).query("T", free=free))
    at = {sympy.Symbol(name): sympy.Rational(point[name]) for name in free}
    for formula, value in list(zip(formulas.flat, exact_values(model.query("T")).flat, strict=True))[:6]:
        assert formula.defined == value.defined
        try:
            text = formula.text()
        except FormulaTooLarge:
            continue
        if len(text) < 3000:
            read_back = exact_values(model.query(text)).item()
            assert read_back.defined == value.defined
            if value.defined:
                digits = sympy.Float(value.decimal(30), 40)
                assert abs(sympy.Float(read_back.decimal(30), 40) - digits) <= digits * 1e-28
                assert len(text) > 500 or abs(formula.sympy().evalf(40, subs=at) - digits) <= digits * 1e-28


@given(programs(), interior, st.booleans())
def test_the_normal_form_agrees_with_arb_on_the_graph(program, point, coarse):
    query = program.load().query("T", free=list(RANGES))
    rules = Rules({variable.name: variable.within for variable in query.free})
    forms, balls = NormalForms(rules.graph, rules.sample, coarse), Balls(point, 512)
    for cell in {cell: None for cell in Tables(rules).table(query.node).flat if cell.finite}:
        try:
            form = forms(cell)
        except FormulaTooLarge:
            continue
        above, below = (forms.cell_of(part, form.generators) for part in (form.numerator, form.denominator))
        assert abs(balls(rules.graph.divide(above, below)) - balls(cell)) < 1e-60
        assert cell.sign is None or cell.sign * balls(cell) >= 0
