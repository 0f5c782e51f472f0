"""Turns a normal form into a formula that reads well: factored where that is shorter, with its primes put back."""

from collections.abc import Hashable, Iterable, Mapping
from functools import reduce
from math import prod

from flint import fmpq, fmpq_mpoly, fmpz

from gricean_oracle.expressions import Call, Expression, Name, Power, Product, Total
from gricean_oracle.forms import NormalForms, factor, take_out_content
from gricean_oracle.quotients import Exponent, Generator, Monomial, Quotient, collect, refuse, total

Powers = Mapping[Generator | Exponent, fmpq]

_RECOMBINED_BITS = 256  # how much longer one base may be than the primes that it replaces


def _powers(monomial: Monomial) -> dict[Generator | Exponent, fmpq]:
    return {base: fmpq(p, q) for base, p, q in monomial}


def _integer_of_log(generator: Generator | Exponent) -> fmpz | None:
    if isinstance(generator, Generator) and generator.kind == "log" and not generator.argument.generators:
        return generator.argument.numerator.leading_coefficient().p
    return None


def _recombine(primes: list[tuple[fmpz, fmpq]]) -> list[tuple[fmpq, fmpq, list[tuple[fmpz, fmpq]]]]:
    """Π prime^power as one base^unit, or prime by prime if that base would be long. Each with its own primes."""
    unit = reduce(fmpq.gcd, (power for _, power in primes), fmpq(0))
    if sum((abs(power / unit) - 4) * prime.bit_length() for prime, power in primes) > _RECOMBINED_BITS:
        return [(fmpq(prime), power, [(prime, power)]) for prime, power in primes]
    base = prod((fmpq(prime) ** int((power / unit).p) for prime, power in primes), start=fmpq(1))
    return [(1 / base, -unit, primes) if base.p == 1 else (base, unit, primes)]


def _raised(base: Expression, power: fmpq | int) -> Expression:
    return base if power == 1 else Power(base, Product(fmpq(power)))


def _positive_first(terms: list[Product]) -> list[Product]:
    if terms[0].coefficient < 0:
        terms.reverse()
    first = next((i for i, term in enumerate(terms) if term.coefficient > 0), 0)
    return [terms.pop(first), *terms]


class Formulas:
    """Writes the forms of one graph. What cells have in common, such as a denominator, is written once."""

    def __init__(self, forms: NormalForms) -> None:
        self.forms = forms
        self._generators: dict[Generator, Expression] = {}
        self._polynomials: dict[Hashable, list[tuple[fmpq_mpoly, Product, Powers]]] = {}
        self._powers: dict[Exponent, tuple[Generator, Quotient, Hashable] | None] = {}
        self._monomials: dict[Hashable, Product] = {}

    def __call__(self, form: Quotient) -> Product:
        if (rational := form.rational) is not None:
            return Product(rational)
        (top, above), (bottom, below) = (self._polynomial(form, part) for part in (form.numerator, form.denominator))
        shared = self._monomial({base: above.get(base, 0) - below.get(base, fmpq(0)) for base in {**above, **below}})
        coefficient, sums = top.coefficient / bottom.coefficient, list(top.above)
        for i, part in enumerate(sums):
            if coefficient < 0 and isinstance(part, Total) and any(term.coefficient < 0 for term in part.terms):
                coefficient, sums[i] = -coefficient, Total(_positive_first([-term for term in part.terms]))
        return Product(coefficient, shared.above + sums, shared.below + bottom.above)

    def _polynomial(self, form: Quotient, polynomial: fmpq_mpoly) -> tuple[Product, Powers]:
        """A polynomial, as a product of sums and the monomial that divides it."""
        lead = polynomial.leading_coefficient()
        similar = self._polynomials.setdefault((form.generators, len(polynomial), polynomial.degrees()), [])
        monic = polynomial / lead
        known = next((entry for entry in similar[-32:] if entry[0] == monic), None)
        if known is None:
            plain, factored = take_out_content(monic), factor(monic)
            choices = [self._factors(form, *way) for way in ([factored] if factored == plain else [factored, plain])]
            factors_read_better = len(choices[0][0].text) <= 1.2 * len(choices[-1][0].text) + 4
            similar.append(known := (monic, *choices[0 if factors_read_better else -1]))
        _, product, powers = known
        return Product(product.coefficient * lead, product.above), powers

    def _factors(
        self, form: Quotient, constant: fmpq, factors: Iterable[tuple[fmpq_mpoly, int]]
    ) -> tuple[Product, Powers]:
        sums: list[Expression] = []
        powers: dict[Generator | Exponent, fmpq] = {}
        for polynomial, times in factors:
            if len(polynomial) == 1:
                for base, power in _powers(*collect(polynomial, form.generators)).items():
                    powers[base] = powers.get(base, 0) + power * times
                continue
            # 1 − p, and not −(p − 1): each sum is written the way round that is positive.
            if self.forms.is_negative(polynomial, form.generators):
                polynomial, constant = -polynomial, constant * (-1) ** times
            terms = self._terms(form, polynomial)
            if len(terms) == 1:
                constant *= terms[0].coefficient ** times
                sums += [_raised(part, times) for part in terms[0].above]
            else:
                sums.append(_raised(Total(terms), times))
        return Product(constant, sorted(sums, key=lambda part: len(part.text))), powers

    def _terms(self, form: Quotient, polynomial: fmpq_mpoly) -> list[Product]:
        """The terms of a sum, one for each exponential in it, and a positive one first."""
        groups: dict[Hashable, dict[tuple[int, ...], fmpq]] = {}
        exponentials = [i for i, generator in enumerate(form.generators) if generator.kind == "exp"]
        for degrees, coefficient in polynomial.terms():
            groups.setdefault(tuple(degrees[i] for i in exponentials), {})[degrees] = coefficient
        if 1 < len(groups) < len(polynomial):
            terms = [self(form.like(polynomial.context().from_dict(group))) for group in groups.values()]
        else:
            terms = self._plain_terms(collect(polynomial, form.generators))
        return _positive_first(terms)

    def _plain_terms(self, terms: Mapping[Monomial, fmpq]) -> list[Product]:
        """One for each monomial, but with log 2 + log 3 as log 6."""
        groups: dict[Hashable, tuple[Monomial, list[tuple[fmpz, fmpq]]]] = {}
        for monomial, coefficient in terms.items():
            logs = [entry for entry in monomial if _integer_of_log(entry[0])]
            lone = _integer_of_log(logs[0][0]) if len(logs) == 1 and logs[0][1] == 1 else None
            rest = tuple(entry for entry in monomial if not lone or entry is not logs[0])
            groups.setdefault((rest, bool(lone)), (rest, []))[1].append((lone or fmpz(0), coefficient))
        written = []
        for rest, members in groups.values():
            factors = self._monomial(_powers(rest)).above  # A polynomial has no negative powers.
            if not members[0][0]:
                written.append(Product(members[0][1], factors))
                continue
            for base, unit, _ in _recombine(members):
                base, unit = (1 / base, -unit) if base < 1 else (base, unit)
                written.append(Product(unit, [*factors, Call("log", Product(base))]))
        return written

    def _monomial(self, powers: Powers) -> Product:
        key = tuple((base, power.p, power.q) for base, power in powers.items() if power)
        if key not in self._monomials:
            self._monomials[key] = self._write_monomial(_powers(key))
        return self._monomials[key]

    def _write_monomial(self, powers: Powers) -> Product:
        primes: dict[Hashable, tuple[Quotient, list[tuple[fmpz, fmpq]]]] = {}  # by the x of prime**x
        raised: dict[str, tuple[Expression, list[Quotient]]] = {}  # each base, with the terms of its exponent
        exponents: list[Quotient] = []

        def multiply_by(base: Expression, exponent: Quotient) -> None:
            raised.setdefault(base.text, (base, []))[1].append(exponent)

        # Parameters come first, by name: "~" sorts after every letter.
        for key, power in sorted(powers.items(), key=lambda entry: getattr(entry[0], "name", "") or "~"):
            if isinstance(key, Generator):
                multiply_by(self._generator(key), self.forms.number(power))
            elif as_power := self._as_power(key):
                log, rest, rest_key = as_power
                if prime := _integer_of_log(log):
                    primes.setdefault(rest_key, (rest, []))[1].append((prime, power))
                else:
                    multiply_by(self(log.argument), rest.scaled(power))
            else:
                exponents.append(key.form.scaled(power))

        above: list[Expression] = []
        below: list[Expression] = []
        for rest, members in primes.values():
            for number, unit, own in _recombine(members):
                if rest.generators:
                    multiply_by(Product(number), rest.scaled(unit))
                else:
                    (above if unit > 0 else below).append(self._radical(number, unit, own))
        for base, terms in sorted(raised.values(), key=lambda entry: not entry[0].text[0].isdigit()):
            exponent = total(terms)
            if not exponent.numerator.is_zero():
                is_below = all(coefficient < 0 for coefficient in exponent.numerator.coeffs())
                written = self(-exponent if is_below else exponent)
                power_of_base = base if written.text == "1" and not isinstance(base, Product) else Power(base, written)
                (below if is_below else above).append(power_of_base)
        if polynomials := [form for form in exponents if form.denominator.is_one()]:
            above.append(Call("exp", self(total(polynomials))))
        above += [Call("exp", self(form)) for form in exponents if not form.denominator.is_one()]
        return Product(fmpq(1), above, below)

    def _radical(self, number: fmpq, unit: fmpq, primes: list[tuple[fmpz, fmpq]]) -> Power:
        """number ** |unit|. SymPy would multiply out its whole part, so that must be within the budget."""
        if abs(unit) * number.height_bits() > self.forms.budget.bits:
            refuse()
        return Power(Product(number), Product(abs(unit)), [(p, power if unit > 0 else -power) for p, power in primes])

    def _as_power(self, exponent: Exponent) -> tuple[Generator, Quotient, Hashable] | None:
        """log b, x and a key for x, when the exponent is x · log b, so that its exponential is b**x."""
        if exponent not in self._powers:
            form, self._powers[exponent] = exponent.form, None
            logs = [(g, k) for g, k in zip(form.generators, form.numerator.degrees(), strict=True) if g.kind == "log"]
            if len(form.numerator) == 1 and form.denominator.is_one() and len(logs) == 1 and logs[0][1] == 1:
                rest = form / Quotient.of(logs[0][0], form.budget)
                self._powers[exponent] = logs[0][0], rest, rest.key()
        return self._powers[exponent]

    def _generator(self, generator: Generator) -> Expression:
        if generator not in self._generators:
            is_name = generator.kind == "variable"
            self._generators[generator] = Name(generator.name) if is_name else Call("log", self(generator.argument))
        return self._generators[generator]
