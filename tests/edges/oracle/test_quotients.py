"""Normal forms: what cancels, what must not, and where the budget stops the work."""

import math
from itertools import count

import pytest
from flint import fmpq, fmpq_mpoly_ctx, fmpz

from gricean_oracle import balls, integers
from gricean_oracle.forms import NormalForms, factor, take_out_content
from gricean_oracle.integers import CoprimeBasis
from gricean_oracle.quotients import Budget, FormulaTooLarge, align, bits_of, collect, total
from gricean_oracle.rules import Rules
from gricean_oracle.tables import Tables
from gricean_spec import Model, Parameter, load

MODEL = load(Model({"T": sum(Parameter(name, 1, "(0, inf)") for name in "abc")}))
P, Q, R = 2**61 - 1, 2**89 - 1, 2**107 - 1  # primes


def prepared(*texts, coarse=False, **budget):
    rules = Rules({name: variable.within for name, variable in MODEL.parameters.items()})
    cells = [Tables(rules).cell(MODEL.query(text, free=list("abc")).node) for text in texts]
    return NormalForms(rules.graph, rules.sample, coarse, Budget(**budget)), cells


def form(text, **options):
    forms, (cell,) = prepared(text, **options)
    return forms(cell)


@pytest.mark.parametrize("merged_degree", [1, 256])
@pytest.mark.parametrize(
    ("text", "rational"),
    [
        ("exp(a/2)*exp(a/3) - exp(5*a/6)", 0),
        ("3*exp(a/2)*exp(a/3) / exp(5*a/6)", 3),
        ("exp(a/2)*exp(a/3) - exp(a/6)", None),
        ("(exp(a/2)*exp(a/3) + 1) / (exp(5*a/6) + 1)", 1),
        ("(exp(a/2)*exp(a/3) + 2) / (exp(5*a/6) + 1)", None),
        ("(exp(a/2)*exp(a/3) + b) / (exp(5*a/6) + 1)", None),
        ("exp(a/2) / exp(a/3)", None),
        ("exp(a/2)**2 * exp(a/3)**3 / exp(2*a)", 1),
        ("(6*exp(a/2)*exp(a/3) + 2) / (exp(a/2)*exp(a/3) + 2*exp(5*a/6) + 1)", 2),
        ("(6*exp(a/2)*exp(a/3) + 2) / (exp(a/2)*exp(a/3) + 2*exp(5*a/6) + 9)", None),
        ("(6*exp(a/2)*exp(a/3) + 2*exp(a) + 10) / (3*exp(5*a/6) + exp(a) + 5)", 2),
        ("7 * 5**(1/2) * 5**(1/3) * 5**(1/6) / (5**(1/2) * 5**(1/3) * 5**(1/6) + 2)", 5),
        ("(exp(a/2) + 2*exp(b)) / (3*exp(a/2) + exp(b)) - (exp(a/6)**3 + 2*exp(b)) / (3*exp(a/6)**3 + exp(b))", 0),
        ("1/(exp(a/2) + 2*exp(a/3)**2) * (exp(a/6)**3 + 2*exp(a/6)**4)", 1),
        ("5**(1/2) * 5**(1/3) * 5**(1/6) + 1", 6),
        ("5**(2/3) * 5**(3/5) - 5 * 5**(4/15)", 0),
        ("5**(2/3) * 5**(3/5) - 5**(4/15)", None),
        ("5**(2/3) * 5**(3/5) * 5**(11/15)", 25),
        ("(5**(2/3) * 5**(3/5) + 5**(4/15)) / 5**(4/15)", 6),
        ("exp(2/3) * exp(3/5) / exp(4/15)", None),
        ("(a + 1)**(2/3) * (a + 1)**(3/5) / (a + 1)**(4/15)", None),
        ("(2**(1/2) + 1)**2 - 2*2**(1/2)", 3),
        ("1/(2**(1/2) + 1)**2 * (3 + 2*2**(1/2))", 1),
        ("((a + 1)**(1/2) + 1)**2 - 2*(a + 1)**(1/2) - a", 2),
        ("(3**(1/3))**7 / 3**(1/3)", 9),
        ("log((2**(1/2) + 1)**2) - log(3 + 2*2**(1/2))", 0),
        ("exp((2**(1/2) + 1)**2) / exp(3 + 2*2**(1/2))", 1),
        ("log(exp(a/2)*exp(a/3) + 2) - log(exp(5*a/6) + 2)", 0),
        ("log(a + 1) - log(a + 2)", None),
        ("log(a/2 + 1) - log(a + 2) + log(2)", 0),
        ("exp(1/(a + 1)) - exp(1/(a + 2))", None),
        ("exp(2/(a + 1)) / exp(1/(a + 1))**2", 1),
        ("((a + 1)**2 - a**2 - 2*a - 2)**1000001", -1),
        ("((a + 1)**2 - a**2 - 2*a - 2)**1000000", 1),
        ("((a + 1)**2 - a**2 - 2*a - 2)**400002", 1),
        ("((a + 1)**2 - a**2 - 2*a - 2)**400003", -1),
        ("((a + 1)**2 - a**2 - 2*a)**1000000", 1),
        ("((a + 1)**2 - a**2 - 2*a - 1)**1000000", 0),
        (f"log({Q * R}) - log({Q}) - log({R})", 0),
        (f"log({Q}) + log({R}) - log({Q * R})", 0),
        (f"log({P * Q}) + log({Q * R}) - log({P * R}) - 2*log({Q})", 0),
        (f"log({Q * R}) - log({Q})", None),
    ],
    ids=lambda part: str(part)[:50],
)
def test_a_form_is_rational_only_if_its_value_is(text, rational, merged_degree):
    found = form(text, merged_degree=merged_degree)
    assert found.rational == rational
    assert found.is_zero == (rational == 0)


@pytest.mark.parametrize(
    ("text", "options", "kinds"),
    [
        ("exp(a*log(6))", {}, 2),
        ("exp(a*log(6))", {"coarse": True}, 1),
        ("exp(a*log(6) + b*log(10) + c + a*b)", {"coarse": True}, 4),
        ("exp(a*log(6) + a)", {"coarse": True}, 2),
        ("exp(log(6)/2)", {"coarse": True}, 1),
        ("exp(a*log(6) + log(4)/2 + log(9)/2)", {"coarse": True}, 1),
        ("exp(a/2) + exp(a/3)", {"merged_degree": 3}, 1),
        ("exp(a/2) + exp(a/3)", {"merged_degree": 2}, 2),
        ("exp(a/2)**2 + exp(a/3)", {"merged_degree": 5}, 2),
        ("1/exp(a/2)**2 + exp(a/3)", {"merged_degree": 5}, 2),
        ("exp(a/2)**2 + exp(a/3)", {"merged_degree": 6}, 1),
        ("exp(a) + exp(10*a)", {"merged_degree": 2, "degree": 40}, 1),
        ("exp(a) + exp(11*a)", {"merged_degree": 2, "degree": 40}, 2),
        ("exp(a/2) + exp(a/3) + exp(b/2) + exp(b/3) + a", {}, 3),
        ("(a + b) * c / (a + b + 0*c) + exp(a) - exp(a/2)**2", {}, 1),
        ("exp(1e290*log(2))", {}, 1),
    ],
)
def test_how_many_generators_a_form_needs(text, options, kinds):
    assert len(form(text, **options).generators) == kinds


@pytest.mark.parametrize(
    ("text", "limit", "needed"),
    [
        ("(a + b + 1)**2", "terms", 7),
        ("a**3 + 1/b", "degree", 3),
        ("a + 1/b**3", "degree", 3),
        ("a*b*c", "generators", 3),
        ("(a**3 + 1)*(b + 1)", "degree", 3),
        ("exp(a + b + a*b)", "generators", 3),
        ("exp(exp(exp(a)))", "nesting", 4),
        ("log(exp(a) + b)", "nesting", 3),
        ("(a + b + 1)*(a + 2)", "products", 6),
    ],
)
def test_a_budget_can_be_reached_and_not_passed(text, limit, needed):
    assert form(text, **{limit: needed}).generators
    with pytest.raises(FormulaTooLarge):
        form(text, **{limit: needed - 1})


def test_large_forms_draw_on_a_shared_allowance():
    budget = Budget(terms=5, bits=100, small_bits=10, large_bits=150)
    budget.charge(5, 100)
    budget.charge(5, 10)
    for terms, bits in [(6, 1), (1, 51)]:
        with pytest.raises(FormulaTooLarge):
            budget.charge(terms, bits)
    budget.charge(1, 50)
    assert budget.large_bits == 0
    with pytest.raises(FormulaTooLarge):
        Budget(bits=100, small_bits=10).charge(1, 101)
    for text in ["(a + 2**600)*(a + 1)", "a/(a + 2**1000)", "(a + 2)**1001", "(a + a*a - a*a + 1)**1000000"]:
        with pytest.raises(FormulaTooLarge):
            form(text, bits=1000, small_bits=0)


def test_what_stands_on_a_form_that_is_too_large_is_too_large():
    forms, (large, above, beside) = prepared("a**9", "exp(a**9) + b", "a + b", degree=8)
    for cell in (large, above, large):
        with pytest.raises(FormulaTooLarge):
            forms(cell)
    assert len(forms(beside).numerator) == 2


def test_quotients_are_a_field():
    forms, cells = prepared("(a + 1)/(2*b + 4)", "c/(3*a)", "a")
    x, y, a = map(forms, cells)
    assert (x + y - x - y).is_zero and (x * y / x / y).rational == 1 and (-x + x).is_zero
    assert (x**0).rational == 1 and (x**-2 * x**3 / x).rational == 1 and x.scaled(fmpq(0)).is_zero
    assert (a.lone_generator.name, (a + a).lone_generator, (a**-1).lone_generator) == ("a", None, None)
    assert (x**-1).denominator.leading_coefficient() == 1 and repr(a) == "(g0)/(1) in [a]"
    halved = x.like(x.numerator, 2 * x.denominator)
    assert (halved / x).rational == fmpq(1, 2) and halved.denominator.leading_coefficient() == 1
    assert ((x**0 + x.scaled(fmpq(0))) * a).lone_generator and (x.scaled(fmpq(0)) + a).lone_generator
    first, second = forms.together(cells[:2])
    assert first.generators == second.generators and (first - x).is_zero and (second - y).is_zero
    assert (first - second).key() == (x - y).key() != (x + y).key()


def test_factors_multiply_back():
    x, y = fmpq_mpoly_ctx.get(("x", "y"), "lex").gens()
    assert take_out_content(-fmpq(2, 3) * x**2 * (x**2 - 2 * y)) == (fmpq(-2, 3), [(x, 2), (x**2 - 2 * y, 1)])
    assert take_out_content(x * y / 2) == (fmpq(1, 2), [(x, 1), (y, 1)])
    assert factor(-2 * (x + y) ** 2) == (-2, [(x + y, 2)])
    # Factoring a large polynomial could hang, so only its content is taken out.
    for large in ((x + 1) * (x**160 + 2), (x + 1) * (x + 2**20_000), (x + 1) ** 20 * (y + 1) ** 19):
        assert factor(3 * large) == (3, [(large, 1)])
    assert len(factor((x + 1) * (x**159 + 2))[1]) == len(factor((x + 1) ** 19 * (y + 1) ** 19)[1]) == 2


@pytest.mark.parametrize(
    "steps",
    [
        [{2: 3, 3: 1, 65537: 2}],
        [{2: 70, 3: 5, 32749: 6, Q: 1}],
        [{Q: 6}, {Q: 1}],
        [{Q: 35}, {Q: 4}, {Q: 7, 5: 1}],
        [{Q: 1}, {R: 1}, {Q: 2, R: 3}],
        [{P: 1}, {P: 1, Q: 1}, {65537: 1}, {65537: 3, R: 1}],
        [{Q * R: 2}, {Q: 1}, {Q: 1, R: 2}],
        [{Q * R: 1}, {Q: 1, P: 1}, {R: 1}],
        [{P * Q: 1}, {P: 2, Q: 1}, {P: 3, Q: 5}],
        [{P * Q * R: 1}, {P * Q: 1}, {P: 1, Q: 2, R: 3}],
        [{P * Q: 1}, {R: 1}, {P: 1, R: 1}, {Q: 1, 2**127 - 1: 1}],
        [{}],
    ],
)
def test_an_integer_is_split_as_far_as_those_before_it_show(steps):
    basis = CoprimeBasis()
    for factors in steps:
        assert dict(basis.factor(fmpz(math.prod(base**times for base, times in factors.items())))) == factors


def test_bases_that_are_not_compared_still_multiply_back(monkeypatch):
    monkeypatch.setattr(integers, "_COMPARED", 1)
    basis = CoprimeBasis()
    assert [dict(basis.factor(fmpz(n))) for n in (Q, R**2 * Q)] == [{Q: 1}, {Q: 1, R**2: 1}]
    assert basis.splits == 0 and basis.large == [Q]


def test_the_refusal_says_what_is_still_to_be_had():
    with pytest.raises(FormulaTooLarge, match=r"too large to write out\n.*digits"):
        form("a**9", degree=8)


def test_the_sign_of_a_single_term_goes_into_its_constant():
    (x,) = fmpq_mpoly_ctx.get(("x",), "lex").gens()
    assert take_out_content(-x / 2) == (fmpq(-1, 2), [(x, 1)])


def test_zero_has_no_generators():
    x = form("a/(b + 1)")
    assert (x - x).generators == () and (x - x).denominator == 1


def test_the_bits_of_both_polynomials_count():
    assert form("(a + 2**600)/(a + 1)", bits=1000, small_bits=0).generators
    with pytest.raises(FormulaTooLarge):
        form("(a + 2**600)/(a + 2**601)", bits=1000, small_bits=0)


def test_a_number_needs_no_degree():
    assert (form("2", degree=0) * form("3")).rational == 6


def test_a_power_of_a_log_is_within_the_budget_too():
    with pytest.raises(FormulaTooLarge):
        form("log(a)**9", degree=8)


def test_a_whole_power_in_an_exponent_takes_no_generator():
    assert len(form("exp((a + 1)*log(6))*b", generators=4).generators) == 3


def test_only_the_fine_basis_needs_a_generator_for_each_term_of_an_exponent():
    text = "exp((a + b)*log(30))"
    assert len(form(text, coarse=True, generators=5).generators) == 2
    with pytest.raises(FormulaTooLarge):
        form(text, generators=5)


def test_eight_times_the_generators_may_meet_if_they_then_merge():
    forms, cells = prepared(*(f"exp({k}*a)" for k in range(1, 18)), generators=2)
    assert len(forms.together(cells[:16])[0].generators) == 1
    with pytest.raises(FormulaTooLarge):
        forms.together(cells)


def test_the_highest_degree_in_any_term_decides_a_merge():
    forms, cells = prepared("exp(a/2)**2", "exp(a/2)", "exp(a/3)", merged_degree=5)
    assert len(forms.together(cells)[0].generators) == 2


def test_a_denominator_stays_monic_when_its_generators_merge():
    forms, cells = prepared("1/(exp(a/2) + 2*exp(a/200))", "exp(a/1000)", degree=8, merged_degree=2)
    apart = list(map(forms, cells))
    forms.budget.degree = 4000
    merged, _ = align(apart)
    assert (len(apart[0].generators), len(merged.generators), merged.denominator.leading_coefficient()) == (2, 1, 1)


def test_no_work_is_spent_beside_a_part_that_is_too_large():
    forms, (_, large, total) = prepared("(b + 2**600)*(b + 1)", "a**9", "(b + 2**600)*(b + 1) + a**9", degree=8)
    forms.budget.small_bits = 1000
    for cell in (large, total):
        with pytest.raises(FormulaTooLarge):
            forms(cell)
    assert forms.budget.large_bits == Budget().large_bits


def test_a_form_is_paid_for_once():
    forms, (cell,) = prepared("(b + 2**600)*(b + 1)", small_bits=0)
    left = forms(cell).budget.large_bits
    assert forms(cell).budget.large_bits == left < Budget().large_bits


def test_a_sum_is_refused_as_soon_as_it_passes_the_budget():
    forms, cells = prepared("a + b", "c + 1", "-a - b", terms=3)
    with pytest.raises(FormulaTooLarge):
        total(list(map(forms, cells)))


def test_terms_over_one_denominator_are_added_first():
    # In the order given, the first two alone would need a denominator of four terms.
    forms, cells = prepared("1/(a + 1)", "1/(b + 1)", "-1/(a + 1)", "b/(b + 1)", terms=4)
    assert total(list(map(forms, cells))).rational == 1


def test_quotients_over_one_denominator_add_without_multiplying():
    forms, cells = prepared("(a + b)/(c + 1)", "(a - b)/(c + 1)")
    x, y = map(forms, cells)
    forms.budget.products = 0
    assert len((x + y).numerator) == 1


def test_forms_start_again_when_a_base_splits_but_not_for_ever(monkeypatch):
    primes = [next(n for n in count(10**k) if fmpz(n).is_prime()) for k in range(20, 26)]
    pairs = list(zip(primes[::2], primes[1::2], strict=True))
    monkeypatch.setattr("gricean_oracle.forms._RESTARTS", 2)
    forms, cells = prepared("a", *(f"log({p * q})" for p, q in pairs), *(f"log({p * q}/{p}**2)" for p, q in pairs))
    for cell in cells[:4]:
        assert len(forms(cell).generators) == 1
    generators = []
    for product, ratio in zip(cells[1:4], cells[4:], strict=True):
        generators.append(len(forms.together([product, ratio])[0].generators))
    assert generators == [2, 2, 3]


@pytest.mark.parametrize(("low", "high"), [(P, Q), (Q, R)])
def test_the_bases_stay_coprime_when_one_number_splits_several(low, high):
    basis, others = CoprimeBasis(), (2**127 - 1, 2**521 - 1)
    for number in (low * others[0], high * others[1], low * high):
        basis.factor(fmpz(number))
    assert sorted(basis.large) == [low, high, *others]


def test_a_multiple_of_a_base_does_not_split_it():
    basis = CoprimeBasis()
    for number in (Q, Q**3 * R):
        basis.factor(fmpz(number))
    assert basis.splits == 0


def test_a_number_of_64_bits_is_factored_whole():
    p, q = 2**32 - 5, 2**32 - 17
    assert CoprimeBasis().factor(fmpz(p * q)) == {p: 1, q: 1}


def test_unmerged_powers_of_one_exponential_multiply_and_add():
    apart = form("exp(a/2)*exp(a/3) + 2*exp(5*a/6)", merged_degree=1)
    assert len(apart.generators) == 3
    assert [(p, q, c) for ((_, p, q),), c in collect(apart.numerator, apart.generators).items()] == [(5, 6, 3)]


def test_an_exponential_is_rescaled_beside_a_generator_that_is_not():
    assert form("b*exp(a/2) * exp(a/3) / (b*exp(5*a/6))").rational == 1


def test_a_quotient_is_reduced_again_when_its_generators_merge():
    forms, cells = prepared("(exp(a/2) + exp(a/3))/(exp(a/2) + 2*exp(a/3))", "exp(a/6)", merged_degree=1)
    merged, _ = forms.together(cells)
    (x,) = merged.numerator.context().gens()
    assert (merged.numerator, merged.denominator) == (x + 1, x + 2)


def test_the_degree_of_each_generator_is_limited():
    with pytest.raises(FormulaTooLarge):
        form("a**3 * b**3 * a + 1", degree=3)


def test_a_quotient_shows_its_generators():
    assert repr(form("a/(b + 1)")) in ("(g0)/(g1 + 1) in [a, b]", "(g1)/(g0 + 1) in [b, a]")


def test_the_largest_polynomial_that_is_factored():
    x, y = fmpq_mpoly_ctx.get(("x", "y"), "lex").gens()
    many = (x + 1) ** 19 * (y + 1) ** 18 + (x + 1) ** 20 * y**19
    assert len(many) == 401 and factor(many) == (1, [(many, 1)])
    long, longer = x**2 - 4**19_967, x**2 - 9 * 4**19_966
    assert (bits_of(long), bits_of(longer)) == (40_000, 40_001)
    assert (len(factor(long)[1]), len(factor(longer)[1])) == (2, 1)


def test_a_polynomial_of_plain_sign_needs_no_ball(monkeypatch):
    forms, (cell,) = prepared("-a*exp(b) - 2")
    found = forms(cell)
    monkeypatch.setattr(NormalForms, "cell_of", lambda *_: pytest.fail("A cell for each term is slow."))
    assert [forms.is_negative(k * found.numerator, found.generators) for k in (1, -1)] == [True, False]


def test_a_polynomial_too_close_to_zero_to_sign_is_refused(monkeypatch):
    monkeypatch.setattr(balls, "PRECISIONS", (128,))
    forms, (cell,) = prepared("(3 + 8**(1/2))**(1/2) - 1 - 2**(1/2)")
    found = forms(cell)
    with pytest.raises(FormulaTooLarge):
        forms.is_negative(found.numerator, found.generators)


def test_an_exponent_with_too_many_terms_is_refused_before_any_is_worked_on():
    forms, (cell,) = prepared("exp((a + b + c)**2)", generators=5)
    with pytest.raises(FormulaTooLarge):
        forms(cell)
    assert not forms._exponents


def test_the_coarse_basis_keeps_a_term_without_logs_out_of_a_sum_of_logs():
    assert len(form("exp(a/2 + a*log(2) + a*log(3))", coarse=True).generators) == 2


def test_terms_over_one_denominator_meet_across_many_others():
    others = [f"1/(b + {k})" for k in range(2, 22)]
    forms, cells = prepared("1/(a + 1)", *others, *(f"-{text}" for text in others), terms=4)
    assert (total(list(map(forms, cells))) - forms(cells[0])).is_zero


def test_a_sum_is_refused_as_soon_as_a_coefficient_is_too_long():
    forms, cells = prepared("a/3**40", "a/5**40", "-a/5**40")
    parts = list(map(forms, cells))
    forms.budget.small_bits = forms.budget.bits = 150  # 15^40 has 157 bits
    with pytest.raises(FormulaTooLarge):
        total(parts)


def test_what_needs_no_aligning_or_adding_is_not_copied():
    forms, cells = prepared("a/(b + 1)", "a*b")
    parts = list(map(forms, cells))
    assert align(parts) == parts and total(parts[:1]) is parts[0]


def test_generators_merge_in_the_order_in_which_they_were_made():
    forms, cells = prepared(*(" + ".join(f"exp(a**{k}/{q})" for k in range(1, 13)) for q in (2, 3)))
    merged = forms.together(cells)[0].generators
    assert len(merged) == 12 and list(merged) == sorted(merged, key=lambda generator: generator.cell.serial)
