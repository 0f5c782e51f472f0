"""Formulas: each has the value that mpmath gives the query, as text, for SymPy and as a normal form."""

import re
from fractions import Fraction as F

import mpmath
import pytest
import sympy
from flint import fmpq

from gricean_oracle import FormulaTooLarge, exact_values, expressions, formulas
from gricean_oracle.balls import Balls
from gricean_oracle.forms import NormalForms
from gricean_oracle.quotients import Budget
from gricean_oracle.rules import Rules
from gricean_oracle.tables import Tables
from gricean_spec import Model, Parameter, load

RANGES = {"a": "(0, inf)", "b": "(0, inf)", "p": "(0, 1)", "c": "(-inf, inf)", "n": "(-inf, 0)", "m": "(-inf, 0)"}
POINT = {"a": F(7, 5), "b": F(2, 9), "p": F(3, 11), "c": F(-5, 7), "n": F(-4, 3), "m": F(-1, 8)}
MODEL = load(Model({"T": sum(Parameter(name, POINT[name], within) for name, within in RANGES.items())}))


def number(text):
    names = {name: mpmath.mpf(x.numerator) / x.denominator for name, x in POINT.items()}
    return eval(re.sub(r"[\d.]+(e-?\d+)?", r"mpf('\g<0>')", text), vars(mpmath), names)


def formula(text):
    return exact_values(MODEL.query(text, free=list(RANGES))).item()


# A query, and its formula if that is written in another way. "?" is for several ways that read as well.
CASES = """
-a
2*a/3
-1/a
1/(2*a)
a/(b*p)
a**2*b**3
b*a -> a*b
a - 1
1 - p
1 - a*b
c + 2*a - 3 -> ?
(a + 1)**2
(p - 1)**3 -> -(1 - p)**3
(p - 1)**2 -> (1 - p)**2
2*(a + 1)/(3*(b + 2))
(a**2 - b**2)/(a + b) -> a - b
(a + 1)*(a*b + b**2 + 3)
a**7 - 1 -> ?
a**7*b - b -> ?
(2*a + 4)/(6*a**2) -> (a + 2)/(3*a**2)
1/a + 1/b -> (a + b)/(a*b)
1/(a + 1) + a/(a + 1) -> 1
1/(a*(a + 1)) + 1/(a + 1) -> 1/a
1/(a + 1) + 1/(b + 1) + b/(a + 1) - 1/(b + 1) -> (b + 1)/(a + 1)
(a/b)**-2 -> b**2/a**2
(2*a/b)**3 -> 8*a**3/b**3
(2*a + 2)**-1 -> 1/(2*(a + 1))
(a + b - b)**5/a**5 -> 1
n**3
1/n
log(-n)
log(2)
log(1/2) -> -log(2)
log(8) -> 3*log(2)
log(2/3) -> -log(3/2)
log(2) + log(3) + 1 -> log(6) + 1
a*log(2) + a*log(3) -> a*log(6)
a*log(2) + b*log(3)
log(2)*log(3) + 1
log(2)**2 + log(3)
log(2)**2/log(3)
log(a*b) -> ?
log(a**2/b**3) -> 2*log(a) - 3*log(b)
log(1 - p)
log((1 - p)**2*(a + 1)) -> ?
log(3*exp(c)/2) -> c + log(3/2)
log(a*exp(2*c)) - log(a) -> 2*c
log(exp(c) + 1)
log(log(2) + a) -> ?
exp(1)
exp(-c)
exp(c/2)*exp(c/3) -> exp(5*c/6)
exp(a)*exp(b)/exp(c) -> ?
exp(1/a)
exp(1/a)*exp(b)/exp(1/(b + 1)) -> ?
exp(exp(c))
(exp(2*c) - 1)/(exp(c) + 1) -> exp(c) - 1
(exp(c) - exp(c/2))/exp(c/2) -> exp(c/2) - 1
exp(2*c) + exp(3*c) -> exp(2*c)*(exp(c) + 1)
a*exp(c) + b*exp(c) + 1 -> exp(c)*(a + b) + 1
a*exp(c) + a + 1
1 - a*exp(c) - exp(c) -> ?
exp(c/1000) + exp(c/1001) + exp(c) -> ?
2**(1/2)
8**(1/2) -> 2**(3/2)
2**(-1/2) -> 1/2**(1/2)
6**(1/3)
12**(1/3)
(2/3)**(1/2)
2**(1/2)*3**(1/3) -> 72**(1/6)
2**(1/2)*3**(1/1001) -> 3**(1/1001)*2**(1/2)
2**(1/2) + 1
(2**(1/2) + 1)*(2**(1/2) - 1) -> 1
2**(2/3)*2**(2/3) -> 2**(4/3)
1/(2**(2/3)*2**(2/3) + 1) -> 1/(2**(4/3) + 1)
2**a
2**-a -> 1/2**a
4**a -> 2**(2*a)
6**a
(2/3)**a
2**a*3**b -> ?
2**(a + 1) -> 2*2**a
2**(a*b)
2**(1/a) -> exp(log(2)/a)
2**(a*log(3)) -> ?
2**log(2) -> exp(log(2)**2)
a**b
a**-b -> 1/a**b
a**(1/2)
a**(3/2)
a**(1/2)*a**(1/2) -> a
(a + 1)**c
(a*b)**c -> a**c*b**c
(1 - p)**(2*a)
p**a/(p**a + (1 - p)**a)
exp(2*log(a) - 3*log(b) + c) -> a**2*exp(c)/b**3
exp(-log(a)) -> 1/a
exp(2000*log(a)) -> a**2000
(-a)*2 -> -2*a
2**(a/2)*3**(a/1007) -> ?
(b*exp(a/6)) * (exp(a/2)*exp(a/3)) * 1007 -> 1007*b*exp(a)
(exp(a/2) + 1007*exp(a/3)) * (exp(a/6)*a) -> ?
(a*exp(a/6)) / (exp(a/2) + 1007*exp(a/3)) -> ?
(a*exp(a/6)) / (1007*exp(a/2) + exp(a/3)) -> ?
log(-n*a - m) -> ?
exp(a/2)*exp(a/3) * (b*exp(a/6)) -> b*exp(a)
(exp(a/2) + 2*exp(a/3)) * (b*exp(a/6)) -> ?
(2*exp(a/3) + exp(a/2)) * (exp(a/6) + b) -> ?
1/(2*exp(a/3) + exp(a/2)) * (exp(a/6) + b) -> ?
1/(exp(a/2) + 2*exp(a/3)) + exp(a/6) -> ?
(exp(a/2) + 1)/(exp(a/3) + 3*exp(a/2)**2 + 2) + b*exp(a/6) -> ?
(exp(a/2) + 1)/(exp(a/3)**3 + 2*exp(a/2) + 1) * exp(a/6) -> ?
2**a*3**b*5**(1/2)*7**p -> ?
2**(a/2)*2**(a/1001) -> 2**(1003*a/2002)
b*exp(a/2)*exp(a/1001)/(b + 1) -> ?
1 - a - b*exp(c) -> ?
2**(1/2)*3**(1/600) -> ?
a**(1/2)*b/a**(1/2)*p**b -> ?
a**2*exp(-2*log(a) + b*log(p)) -> p**b
a**(b + 1)/a**(b + 1)*(p + 1) -> p + 1
2**a*3**(1/2) -> 3**(1/2)*2**a
b*2**a -> 2**a*b
a**c*b -> b*a**c
a**2 + 3*a + 2 -> (a + 1)*(a + 2)
a**(b - p) -> ?
a**(-b - p) -> ?
1/(a + 1)**b
log(2) - log(3) + log(5)*a -> ?
log(2) - 2*log(3) + 1 -> ?
(a + log(6))/(a*log(2) + 1) -> ?
1/(2*a + 1)
(3*a + 1)/(2*b + 3)
log(1/(2*a + 1)) -> -log(2*a + 1)
log((3*a + 1)/(2*b + 3)) -> ?
exp(log(p) + 2*(a + b + c + n + log(a))) -> ?
exp(c - 2*(a + b + p + n - 3*(a*b + a*p + b*p + c*p + log(b)))) -> ?
exp(a/1000)**3*exp(a/1001)**2 -> exp(5003*a/1001000)
(exp(a/1000)*exp(a/1001) + 2*exp(2001*a/1001000))**2*(b + 1) -> ?
(exp(a/1000)*exp(a/1001)*b + 2*b*exp(2001*a/1001000))**3*(p + 1)**2 -> ?
(exp(a/1000)*exp(a/1001) + 1)/(2*exp(2001*a/1001000) + b) -> ?
(log(2) + log(3))**3*(a + 1)**2 -> log(6)**3*(a + 1)**2
(2*log(2) + 2*log(3) + 3*log(5) + 3*log(7))**2 -> ?
(log(4) + log(9) + 0*a)**3*b -> 8*b*log(6)**3
a + log(2) - log(3) -> ?
a + log(3)/2**b + 1/3**b -> ?
1 + a/2**b -> ?
1 + log(6)/2**b -> ?
2**a/3**a + 1 -> ?
6**(1/3)*5**a*7**b*3**a -> ?
(1/6)**(a + b) -> ?
(a + 1)**(b - p) -> ?
(a + 1)**(-b - p) -> ?
2**(a - 1/3) -> ?
(a + 1)**(1/2)/(a + 1)**b -> ?
-(a + 1)/(b + 2)
-(a + 1)*(b + 12)
(a*p - b)*c -> ?
b*(a**70 - 1)/(a - 1 + 2) -> ?
a**6 + a**5 + a**4 + a**3 + a**2 + a + 1
a**12 + 1
(2*a + b)/(a + 2*b) + 1/(2*b + p) -> ?
1 - a - b -> 1 - b - a
p + 1 - a - b -> ?
(a - 1)/2
(b - 2*a)/6
(1 - a)*(b + 1)/2 -> ?
-(c + a)
log(2) - 2*log(3) + a -> a - log(9/2)
a*log(3) - a*log(5) + 1 -> 1 - a*log(5/3)
a*exp(c) + 1
b*log(a)*exp(c)
a**(p - b)/b
(1/2)**(1/2) -> 1/2**(1/2)
a/a**(1/2)/a**(1/1001)/a**(999/2002)*b*p**b -> b*p**b
(a + 1)**(1/2)*(a + 1)**(1/1001)*(a + 1)**(999/2002)*b -> ?
(exp(71*c/2) + 1)/(exp(c/3) + exp(c/2)) -> ?
(exp(71*c/6) + 1)/(exp(c/2)/exp(c/3) + 1) -> ?
(2*a + 2*b + 1)/2 - 2*p -> ?
2**(1/2)*1009**(1/3) -> 8144648**(1/6)
1009**(1/2)*2**(1/70) -> 2**(1/70)*1009**(1/2)
(1009**4*1013**4*1019**4*1021**4*1031**4*2)**a -> 2889793484567170466872096193331804093387519940182572016898082**a
exp(a*(log(2) + 1) + 2*log(3) + log(b)/2) -> 9*2**a*b**(1/2)*exp(a)
"""
CASES = [[side.strip() for side in line.split("->")] for line in CASES.strip().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_a_formula_has_the_value_of_its_query_and_reads_as_it_would_be_written(case):
    value = formula(case[0])
    assert case[-1] in (value.text(), "?")
    with mpmath.workdps(50):
        assert abs(number(value.text()) / number(case[0]) - 1) < 1e-40


@pytest.mark.parametrize("case", CASES[::3], ids=lambda case: case[0])
def test_sympy_gets_the_same_value(case):
    with mpmath.workdps(50):
        assert abs(number(str(formula(case[0]).sympy()).replace("E", "exp(1)")) / number(case[0]) - 1) < 1e-40


@pytest.mark.parametrize(("coarse", "merged_degree"), [(False, 1), (True, 256)])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_the_graph_and_its_normal_form_have_the_same_value(case, coarse, merged_degree):
    query = MODEL.query(case[0], free=list(RANGES))
    rules = Rules({variable.name: variable.within for variable in query.free})
    forms = NormalForms(rules.graph, rules.sample, coarse, Budget(merged_degree=merged_degree))
    cell = Tables(rules).cell(query.node)
    form, balls = forms(cell), Balls(POINT, 200)
    above, below = (forms.cell_of(part, form.generators) for part in (form.numerator, form.denominator))
    assert form.denominator.leading_coefficient() == 1 and form.numerator.gcd(form.denominator) == 1
    with mpmath.workdps(50):
        expected = number(case[0])
        for ball in (balls(cell), balls(rules.graph.divide(above, below))):
            assert abs(mpmath.mpf(ball.mid().str(50, radius=False)) / expected - 1) < 1e-40
    assert cell.sign in (None, mpmath.sign(expected))


def test_a_radical_reaches_sympy_prime_by_prime():
    two, three, power = sympy.Integer(2), sympy.Integer(3), sympy.Rational(7310587, 10**7)
    assert formula("(3/2)**0.7310587").sympy() == three**power * two**-power
    assert formula("6**-0.7310587").sympy() == 1 / (three**power * two**power)


@pytest.mark.parametrize("text", ["a + b + 1", "2*a*b*p"])
def test_a_formula_past_the_longest_text_is_refused(monkeypatch, text):
    monkeypatch.setattr(expressions, "LONGEST_TEXT", len(text))
    assert repr(formula(text)) == f"Value({text})"
    monkeypatch.setattr(expressions, "LONGEST_TEXT", len(text) - 1)
    value = formula(text)
    assert repr(value) == "Value(too large to write)"
    for write in (value.text, value.sympy):
        with pytest.raises(FormulaTooLarge):
            write()


def test_a_long_sum_is_refused_before_its_last_terms_are_written(monkeypatch):
    monkeypatch.setattr(expressions, "LONGEST_TEXT", 5)
    terms = [expressions.Product(fmpq(k)) for k in (100, 200, 300)]
    with pytest.raises(FormulaTooLarge):
        _ = expressions.Total(terms).text
    assert "text" not in vars(terms[-1])


def test_a_negated_product_keeps_its_divisor():
    assert (-expressions.Product(fmpq(2), [expressions.Name("a")], [expressions.Name("b")])).text == "-2*a/b"


def test_a_denominator_that_cells_share_is_factored_once(monkeypatch):
    query = MODEL.query("a", free=list(RANGES))
    rules = Rules({variable.name: variable.within for variable in query.free})
    factored, factor, write = [], formulas.factor, formulas.Formulas(rules.forms)
    monkeypatch.setattr(formulas, "factor", lambda polynomial: factored.append(str(polynomial)) or factor(polynomial))
    for k in (1, 2, 3):
        cell = Tables(rules).cell(MODEL.query(f"(a + {k})/(a**2 + 7)", free=["a"]).node)
        assert write(rules.forms(cell)).text == f"(a + {k})/(a**2 + 7)"
    assert len(factored) == len(set(factored)) == 4


def test_a_formula_that_is_too_large_is_tried_once(monkeypatch):
    value = formula("(a + 1)**5000")
    with pytest.raises(FormulaTooLarge):
        value.text()
    monkeypatch.setattr(NormalForms, "__call__", lambda *_: pytest.fail("It is tried again."))
    with pytest.raises(FormulaTooLarge):
        value.sympy()


def test_a_radical_too_large_to_write_is_refused():
    with pytest.raises(FormulaTooLarge):
        formula("3**(200000 + 1/2)").text()


@pytest.mark.parametrize(
    ("text", "written"),
    [("a*a**b", "a**(b + 1)"), ("a**b/a**p", "a**(b - p)"), ("a**-b/a", "1/a**(b + 1)")],
)
def test_the_exponents_of_one_base_are_added(text, written):
    assert formula(text).text() == written


def test_a_sum_stays_in_brackets_when_its_exponents_add_up_to_one():
    text = formula("b*(a + 1)**(1/2)*(a + 1)**(1/1001)*(a + 1)**(999/2002)").text()
    assert number(text) == pytest.approx(number("b*(a + 1)"))


def test_a_common_factor_stays_if_cancelling_it_would_make_a_formula_long():
    assert formula("(exp(71*c) + 1)/(exp(3*c) + 1)").text() == "(exp(71*c) + 1)/(exp(3*c) + 1)"


@pytest.mark.parametrize("text", ["(c - a)/2", "(a - c)/2", "-(c + a)/2", "(n - c)/2", "(c - n)/2"])
def test_a_sum_opens_with_a_positive_term_and_takes_in_a_minus_sign_if_it_can(text):
    assert formula(text).text() == text


def test_sympy_gets_a_radical_that_would_hang_it_whole():
    assert float(formula("24**0.7310587").sympy()) == pytest.approx(24**0.7310587)
