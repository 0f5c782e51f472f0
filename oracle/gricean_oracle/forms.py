"""The normal form of a cell: a reduced quotient of polynomials in generators.

- A log splits into logs of primes and of irreducible polynomials, each signed to be positive.
- exp(k · log b) is b^k for a whole k. Any other term u · m of an exponent gives a generator exp(u · m).
- That is the fine basis, which finds identities. The coarse basis keeps α · (a sum of logs) as one exponent, which
  keeps bounds such as Z^α < 1 in sight.

A form is right wherever the graph's conditions hold on a connected set that holds the sample point.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import reduce

from flint import fmpq, fmpq_mpoly, fmpz

from gricean_oracle.balls import Point, Refinement, ball_sign
from gricean_oracle.cells import ONE, Cell, Graph
from gricean_oracle.integers import CoprimeBasis
from gricean_oracle.quotients import (
    Budget,
    Exponent,
    FormulaTooLarge,
    Generator,
    Generators,
    Quotient,
    align,
    bits_of,
    refuse,
    total,
)

_RESTARTS = 8


def factor(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """A constant and factors with whole, coprime coefficients. They are irreducible unless that would be slow."""
    if len(polynomial) <= 400 and polynomial.total_degree() <= 160 and bits_of(polynomial) <= 40_000:
        constant, factors = polynomial.factor()
        return constant, [(part, int(times)) for part, times in factors]
    return take_out_content(polynomial)


def take_out_content(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """Like `factor`, but takes out only a constant and a monomial."""
    monomial = polynomial.term_content()
    constant = reduce(fmpq.gcd, polynomial.coeffs(), fmpq(0))
    constant = constant if polynomial.leading_coefficient() > 0 else -constant
    variables = zip(polynomial.context().gens(), map(int, monomial.degrees()), strict=True)
    factors = [*variables, (polynomial / monomial / constant, 1)]
    return constant, [(part, times) for part, times in factors if times and not part.is_one()]


class NormalForms:
    def __init__(
        self, graph: Graph, sample: Point | None = None, coarse: bool = False, budget: Budget | None = None
    ) -> None:
        self.graph, self.coarse, self.budget = graph, coarse, budget or Budget()
        self._balls = Refinement(sample)
        self._forms: dict[Cell, Quotient | None] = {}  # None: too large
        self._generators: dict[Hashable, Generator] = {}
        self._exponents: dict[Hashable, Exponent] = {}
        self._basis = CoprimeBasis()
        self._restarts = 0

    def __call__(self, cell: Cell) -> Quotient:
        return self._each([cell])[0]

    def together(self, cells: Sequence[Cell]) -> list[Quotient]:
        """The forms of several cells, in the same generators."""
        return align(self._each(cells))

    def _each(self, cells: Sequence[Cell]) -> list[Quotient]:
        while True:
            splits = self._basis.splits
            forms = [self._without_whole_powers(self._find(cell) or refuse()) for cell in cells]
            if splits == self._basis.splits or self._restarts == _RESTARTS:
                return forms
            self._restarts += 1
            self._forms = {cell: None for cell, form in self._forms.items() if form is None}

    def _find(self, root: Cell) -> Quotient | None:
        """Depth first, so that one part that is too large ends the work on all that stands on it."""
        forms = self._forms
        path: list[tuple[Cell, Iterator[Cell]]] = [] if root in forms else [(root, reversed(root.operands))]
        try:
            while path:
                cell, remaining = path[-1]
                for operand in remaining:
                    if operand not in forms:
                        path.append((operand, reversed(operand.operands)))
                        break
                    if forms[operand] is None:
                        refuse()
                else:
                    forms[cell] = self._form(cell)
                    path.pop()
        except FormulaTooLarge:
            forms.update((cell, None) for cell, _ in path)
        return forms[root]

    def _form(self, cell: Cell) -> Quotient:
        operands = [self._forms[operand] or refuse() for operand in cell.operands]
        match cell.kind:
            case "number":
                return self.number(cell.value)
            case "variable":
                generator = self._generators.setdefault(cell.value, Generator("variable", cell, name=cell.value))
                return Quotient.of(generator, self.budget)
            case "sum":
                terms = [form.scaled(coefficient) for coefficient, form in zip(cell.value, operands, strict=True)]
                return total(terms)
            case "multiply":
                return operands[0] * operands[1]
            case "divide":
                return operands[0] / operands[1]
            case "power":
                return operands[0] ** int(cell.value)
            case "exp":
                return self.exp(self._without_whole_powers(operands[0]))
            case "log":
                return self.log(self._without_whole_powers(operands[0]))
        raise ValueError(f"{cell!r} has no normal form")

    def number(self, value: fmpq | fmpz | int) -> Quotient:
        return Quotient.number(value, self.budget)

    def cell_of(self, polynomial: fmpq_mpoly, generators: Generators) -> Cell:
        graph, terms = self.graph, []
        for degrees, coefficient in polynomial.terms():
            powers = (graph.power(g.cell, int(k)) for g, k in zip(generators, degrees, strict=True) if k)
            terms.append((coefficient, reduce(graph.multiply, powers, ONE)))
        return graph.combine(terms)

    def is_negative(self, polynomial: fmpq_mpoly, generators: Generators) -> bool:
        """At the sample point."""
        signs = {coefficient.p > 0 for coefficient in polynomial.coeffs()}
        if len(signs) == 1 and all(generator.cell.sign == 1 for generator in generators):
            return not signs.pop()
        cell = self.cell_of(polynomial, generators)
        return (cell.sign or next(filter(None, map(ball_sign, self._balls(cell))), None) or refuse()) < 0

    def log(self, form: Quotient) -> Quotient:
        """The log of a positive quotient. Neither of its polynomials can vanish, so each factor keeps one sign."""
        (above, factors_above), (below, factors_below) = factor(form.numerator), factor(form.denominator)
        constant = abs(above / below)
        terms = [self.number(0)]
        for sign, number, factors in ((1, constant.p, factors_above), (-1, constant.q, factors_below)):
            parts = [(self.number(base), times) for base, times in self._basis.factor(number).items()]
            parts += [(form.like(polynomial), times) for polynomial, times in factors]
            terms += [self._log_of_size(part).scaled(fmpq(sign * times)) for part, times in parts]
        return total(terms)

    def _log_of_size(self, form: Quotient) -> Quotient:
        """log |f|, for a factor f."""
        if (generator := form.lone_generator) and generator.kind == "exp":
            return generator.argument
        if (key := form.key()) not in self._generators:
            if self.is_negative(form.numerator, form.generators):
                form = -form
            cell = self.cell_of(form.numerator, form.generators)
            self._generators[key] = Generator("log", self.graph.log(cell), form)
        return Quotient.of(self._generators[key], self.budget)

    def exp(self, form: Quotient) -> Quotient:
        product = self.number(1)
        for part in self._parts_of_exponent(form):
            unit = part.numerator.leading_coefficient()
            monic = part.scaled(1 / unit)
            if (key := monic.key()) not in self._exponents:
                above, below = (self.cell_of(p, monic.generators) for p in (monic.numerator, monic.denominator))
                self._exponents[key] = Exponent(monic, self.graph.divide(above, below), self.graph)
            power = Quotient.of(self._exponents[key].generator(abs(unit)), self.budget)
            if unit.q == 1:
                power = self._without_whole_powers(power)
            product = product * power if unit > 0 else product / power
        return product

    def _parts_of_exponent(self, form: Quotient) -> list[Quotient]:
        if not form.denominator.is_one():
            return [form]
        if not self.coarse and len(form.numerator) > self.budget.generators:
            refuse()
        context, is_log = form.numerator.context(), [generator.kind == "log" for generator in form.generators]
        parts: dict[Hashable, dict[tuple[int, ...], fmpq]] = {}
        for degrees, coefficient in form.numerator.terms():
            others = tuple(0 if log else degree for log, degree in zip(is_log, degrees, strict=True))
            whole_power = sum(degrees) == 1 and coefficient.q == 1
            grouped = self.coarse and others != degrees and not whole_power
            parts.setdefault((grouped, others if grouped else degrees), {})[degrees] = coefficient
        return [form.like(context.from_dict(terms)) for terms in parts.values()]

    def _without_whole_powers(self, form: Quotient) -> Quotient:
        """Uses the one known relation between generators, (b^(p/q))^q = b^p: late, as it hides common factors."""
        for generator in form.generators:
            if generator.exponent and generator in form.generators and (base := generator.exponent.base):
                i, period = form.generators.index(generator), generator.unit.q
                if max(form.numerator.degrees()[i], form.denominator.degrees()[i]) >= period:
                    # A power too large to write out, such as 2^(10^290), stays a generator.
                    with suppress(FormulaTooLarge):
                        whole = base ** int(generator.unit.p)
                        divisor = form.numerator.context().gen(i) ** period
                        above, below = (_replace(form, p, divisor, whole) for p in (form.numerator, form.denominator))
                        form = above / below
        return form


def _replace(form: Quotient, polynomial: fmpq_mpoly, monomial: fmpq_mpoly, value: Quotient) -> Quotient:
    """A polynomial in the generators of `form`, with a value in the place of a monomial."""
    digits = []
    while not polynomial.is_zero():
        polynomial, digit = divmod(polynomial, monomial)
        digits.append(form.like(digit))
    return reduce(lambda higher, digit: higher * value + digit, reversed(digits))
