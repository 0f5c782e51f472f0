"""Reduced quotients of polynomials in generators: parameters, logs and exponentials.

Generators are treated as independent. That is sound for "is zero", and never for "is not zero". A signal cannot
interrupt FLINT, so sizes are checked before each call.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import compress, count
from typing import Literal, NoReturn, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from gricean_oracle.cells import Cell, Graph
from gricean_spec.errors import BadInput

_serials = count()


class FormulaTooLarge(BadInput):
    """A closed form past the budget. Its digits can still be had."""

    def __init__(
        self,
        message: str = "the closed form of this value is too large to write out",
        hint: str = "its certain digits are still available once every parameter has a value. For a formula, try "
        "fewer free parameters, labels or levels of recursion.",
    ) -> None:
        super().__init__(message, hint)


@dataclass
class Budget:
    """Limits on one quotient. `large_bits` is shared: once large quotients have spent it, only small ones pass."""

    terms: int = 3000
    bits: int = 330_000
    degree: int = 4096
    merged_degree: int = 256  # exp(u·m) and exp(v·m) become powers of a third generator up to this degree
    generators: int = 128  # and 8 times as many before they merge
    nesting: int = 32  # of logs and exponentials
    products: int = 300_000  # pairs of terms in one multiplication
    small_bits: int = 20_000
    large_bits: int = 100_000_000

    def charge(self, terms: int, bits: int) -> None:
        if bits > self.small_bits:
            if bits > min(self.bits, self.large_bits):
                refuse()
            self.large_bits -= bits
        if terms > self.terms:
            refuse()


def refuse() -> NoReturn:
    raise FormulaTooLarge


@dataclass(eq=False, repr=False)
class Generator:
    """A parameter, log(argument) or exp(argument). `cell` is its value."""

    kind: Literal["variable", "log", "exp"]
    cell: Cell
    argument: "Quotient" = None  # type: ignore[assignment]  # a parameter has none
    name: str = ""
    exponent: "Exponent | None" = None  # an exponential's argument is unit · exponent
    unit: fmpq = field(default_factory=lambda: fmpq(1))
    serial: int = field(default_factory=lambda: next(_serials))

    def __post_init__(self) -> None:
        inner = self.argument.generators if self.argument else ()
        self.nesting: int = 1 + max((generator.nesting for generator in inner), default=0)
        if inner and self.nesting > self.argument.budget.nesting:
            refuse()

    @property
    def family(self) -> "Generator | Exponent":
        """What it shares with the generators that are powers of the same thing."""
        return self.exponent or self

    def __repr__(self) -> str:
        return self.name or f"{self.kind}({self.argument!r})"


@dataclass(eq=False, repr=False)
class Exponent:
    """What the generators exp(u · m) have in common: m, with leading coefficient 1."""

    form: "Quotient"
    cell: Cell
    graph: Graph
    serial: int = field(default_factory=lambda: next(_serials))
    _generators: dict[tuple[fmpz, fmpz], Generator] = field(default_factory=dict)

    def generator(self, unit: fmpq) -> Generator:
        if (key := (unit.p, unit.q)) not in self._generators:
            cell = self.graph.exp(self.graph.scale(unit, self.cell))
            self._generators[key] = Generator("exp", cell, self.form.scaled(unit), exponent=self, unit=unit)
        return self._generators[key]

    @property
    def base(self) -> "Quotient | None":
        """b, when m is log b, so that exp(u · m) is b^u."""
        generator = self.form.lone_generator
        return generator.argument if generator and generator.kind == "log" else None


Generators: TypeAlias = tuple[Generator, ...]
Monomial: TypeAlias = tuple[tuple[Generator | Exponent, fmpz, fmpz], ...]  # each with its power, as p and q


@cache
def _context(size: int) -> fmpq_mpoly_ctx:
    return fmpq_mpoly_ctx.get(("g", size), "lex")


def _order(generator: Generator) -> tuple[int, int]:
    return generator.family.serial, generator.serial


def _are_unrelated(generators: Collection[Generator]) -> bool:
    return len({generator.family for generator in generators}) == len(generators)


def bits_of(polynomial: fmpq_mpoly) -> int:
    return sum(map(fmpq.height_bits, polynomial.coeffs())) + 32 * len(polynomial)


def collect(polynomial: fmpq_mpoly, generators: Generators) -> dict[Monomial, fmpq]:
    """The terms, with exp(u · m)^k read as exp(m)^(k · u): the same whatever the units."""
    terms: dict[Monomial, fmpq] = {}
    for degrees, coefficient in polynomial.terms():
        powers: dict[Generator | Exponent, fmpq] = {}
        for generator, degree in compress(zip(generators, degrees, strict=True), degrees):
            base, power = generator.family, generator.unit * degree
            powers[base] = powers[base] + power if base in powers else power
        monomial = tuple((base, power.p, power.q) for base, power in powers.items())
        terms[monomial] = terms.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in terms.items() if coefficient}


@dataclass(eq=False, repr=False, slots=True)
class Quotient:
    """numerator / denominator, coprime and with a monic denominator. Variable i of their context is generators[i]."""

    numerator: fmpq_mpoly
    denominator: fmpq_mpoly
    generators: Generators
    budget: Budget

    @staticmethod
    def number(value: fmpq | fmpz | int, budget: Budget) -> "Quotient":
        return Quotient(_context(0).constant(value), _context(0).constant(1), (), budget)

    @staticmethod
    def of(generator: Generator, budget: Budget) -> "Quotient":
        return Quotient(_context(1).gen(0), _context(1).constant(1), (generator,), budget)

    def like(self, numerator: fmpq_mpoly, denominator: fmpq_mpoly | None = None) -> "Quotient":
        """A quotient of coprime polynomials in the same generators, less those that it does not use."""
        if numerator.is_zero():
            return Quotient.number(0, self.budget)
        if denominator is None:
            denominator = _context(len(self.generators)).constant(1)
        numerator, denominator = _monic_below(numerator, denominator)
        self.budget.charge(len(numerator) + len(denominator), bits_of(numerator) + bits_of(denominator))
        degrees = list(map(max, numerator.degrees(), denominator.degrees()))
        if max(degrees, default=0) > self.budget.degree:
            refuse()
        if all(degrees):
            return Quotient(numerator, denominator, self.generators, self.budget)
        used = [i for i, degree in enumerate(degrees) if degree]
        context, places = _context(len(used)), {i: j for j, i in enumerate(used)}
        above, below = (_project(part, context, places) for part in (numerator, denominator))
        return Quotient(above, below, tuple(self.generators[i] for i in used), self.budget)

    @property
    def lone_generator(self) -> Generator | None:
        lone = len(self.generators) == 1 and self.denominator.is_one() and self.numerator == _context(1).gen(0)
        return self.generators[0] if lone else None

    @property
    def rational(self) -> fmpq | None:
        if self.numerator.is_constant() and self.denominator.is_constant():
            return self.numerator.leading_coefficient()
        if _are_unrelated(self.generators):
            return None
        # Exponentials of one m that were too far apart to merge may still cancel.
        above, below = (self._with_least_roots(collect(p, self.generators)) for p in (self.numerator, self.denominator))
        first = next(iter(below))
        ratio = above.get(first, fmpq(0)) / below[first]
        return ratio if above == {monomial: ratio * value for monomial, value in below.items() if ratio} else None

    def _with_least_roots(self, terms: dict[Monomial, fmpq]) -> dict[Monomial, fmpq]:
        """The same terms, with 2^(7/3) as 4 · 2^(1/3)."""
        reduced: dict[Monomial, fmpq] = {}
        for monomial, coefficient in terms.items():
            kept = []
            for key, p, q in monomial:
                base = key.base if p >= q and isinstance(key, Exponent) else None
                if base and not base.generators and p // q * bits_of(base.numerator) < self.budget.bits:
                    coefficient, p = coefficient * base.numerator.leading_coefficient() ** (p // q), p % q
                if p:
                    kept.append((key, p, q))
            reduced[tuple(kept)] = reduced.get(tuple(kept), 0) + coefficient
        return {monomial: coefficient for monomial, coefficient in reduced.items() if coefficient}

    @property
    def is_zero(self) -> bool:
        return self.rational == 0

    def key(self) -> tuple[frozenset[tuple[Monomial, fmpz, fmpz]], ...]:
        parts = (collect(part, self.generators) for part in (self.numerator, self.denominator))
        return tuple(frozenset((monomial, c.p, c.q) for monomial, c in part.items()) for part in parts)

    def scaled(self, coefficient: fmpq) -> "Quotient":
        if not coefficient:
            return Quotient.number(0, self.budget)
        return Quotient(self.numerator * coefficient, self.denominator, self.generators, self.budget)

    def __neg__(self) -> "Quotient":
        return self.scaled(fmpq(-1))

    def __add__(self, other: "Quotient") -> "Quotient":
        a, b = align([self, other])
        return a.like(*a._plus(a.numerator, a.denominator, b.numerator, b.denominator))

    def __sub__(self, other: "Quotient") -> "Quotient":
        return self + -other

    def __mul__(self, other: "Quotient") -> "Quotient":
        a, b = align([self, other])
        above_a, below_b = _cancel(a.numerator, b.denominator)
        above_b, below_a = _cancel(b.numerator, a.denominator)
        return a.like(a._times(above_a, above_b), a._times(below_a, below_b))

    def __truediv__(self, other: "Quotient") -> "Quotient":
        return self * other**-1

    def __pow__(self, exponent: int) -> "Quotient":
        if exponent < 0:
            return Quotient(*_monic_below(self.denominator, self.numerator), self.generators, self.budget) ** -exponent
        if exponent <= 1:
            return self if exponent else Quotient.number(1, self.budget)
        if exponent > self.budget.bits:
            if self.rational not in (0, 1, -1):
                refuse()
            exponent = 2 + exponent % 2
        half = self ** (exponent // 2)
        square = half.like(half._times(half.numerator, half.numerator), half._times(half.denominator, half.denominator))
        return square * self if exponent % 2 else square

    def _times(self, a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
        if len(a) * len(b) > self.budget.products or len(product := a * b) > self.budget.terms:
            refuse()
        return product

    def _plus(self, a: fmpq_mpoly, b: fmpq_mpoly, c: fmpq_mpoly, d: fmpq_mpoly) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        """a/b + c/d. Only what b and d have in common can cancel."""
        if b == d:
            return _cancel(a + c, b)
        common = b.gcd(d)
        b, d = b / common, d / common
        above, common = _cancel(self._times(a, d) + self._times(c, b), common)
        return above, self._times(self._times(b, d), common)

    def __repr__(self) -> str:
        return f"({self.numerator})/({self.denominator}) in {list(self.generators)}"


def _monic_below(above: fmpq_mpoly, below: fmpq_mpoly) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    lead = below.leading_coefficient()
    return (above, below) if lead == 1 else (above / lead, below / lead)


def _cancel(a: fmpq_mpoly, b: fmpq_mpoly) -> tuple[fmpq_mpoly, fmpq_mpoly]:
    if a.is_constant() or b.is_constant() or (common := a.gcd(b)).is_one():
        return a, b
    return a / common, b / common


def _project(polynomial: fmpq_mpoly, context: fmpq_mpoly_ctx, places: dict[int, int]) -> fmpq_mpoly:
    if polynomial.is_constant():
        return context.constant(polynomial.leading_coefficient())
    if polynomial.context() is context:
        # FLINT's wrapper ignores the places when the two contexts are the same.
        return polynomial.compose(*map(context.gen, places.values()))
    return polynomial.project_to_context(context, places)  # type: ignore[arg-type]


def _merged(quotients: Sequence[Quotient], generators: set[Generator]) -> dict[Generator, Generator]:
    """For each generator, the one that it is a power of: exp(2m) and exp(3m) both become powers of exp(m)."""
    target = {generator: generator for generator in generators}
    if _are_unrelated(generators):
        return target
    budget, degrees = quotients[0].budget, dict.fromkeys(generators, 0)
    for q in quotients:
        for generator, above, below in zip(q.generators, q.numerator.degrees(), q.denominator.degrees(), strict=True):
            degrees[generator] = max(degrees[generator], int(above), int(below))
    families: dict[Exponent, list[list[Generator]]] = {}
    # A merge makes cells, and their order shows in certificates, so it must not be the order of a set.
    for generator in sorted(generators, key=lambda generator: (generator.unit, generator.serial)):
        if generator.exponent:
            groups = families.setdefault(generator.exponent, [])
            for group in groups:
                unit = target[group[0]].unit.gcd(generator.unit)
                most = budget.degree // 4 if unit == group[0].unit else budget.merged_degree
                if all(member.unit * degrees[member] <= unit * most for member in (generator, *group)):
                    group.append(generator)
                    target.update(dict.fromkeys(group, generator.exponent.generator(unit)))
                    break
            else:
                groups.append([generator])
    return target


def align(quotients: Sequence[Quotient]) -> list[Quotient]:
    """The same quotients, all in the same generators."""
    distinct = {quotient.generators for quotient in quotients}
    if len(distinct) <= 1:
        return list(quotients)
    budget, everything = quotients[0].budget, set().union(*distinct)
    if len(everything) > 8 * budget.generators:
        refuse()
    target = _merged(quotients, everything)
    generators = tuple(sorted(set(target.values()), key=_order))
    if len(generators) > budget.generators:
        refuse()
    context, place = _context(len(generators)), {generator: i for i, generator in enumerate(generators)}
    aligned = []
    for quotient in quotients:
        above, below, own = quotient.numerator, quotient.denominator, quotient.generators
        if own != generators:
            if any(target[generator] is not generator for generator in own):
                powers = [int((generator.unit / target[generator].unit).p) for generator in own]
                above, below = above.inflate(powers), below.inflate(powers)
            places = {i: place[target[generator]] for i, generator in enumerate(own)}
            above, below = _project(above, context, places), _project(below, context, places)
            if len(set(places.values())) < len(places):
                above, below = _cancel(above, below)
            above, below = _monic_below(above, below)
        aligned.append(Quotient(above, below, generators, budget))
    return aligned


def total(quotients: Sequence[Quotient]) -> Quotient:
    """A sum of many, with those over one denominator added first."""
    if len(quotients) == 1:
        return quotients[0]
    # FLINT's polynomials have no hash, so denominators are filed by their length and their last coefficient.
    groups: dict[tuple[int, fmpz], list[list[fmpq_mpoly]]] = {}
    aligned = align(quotients)
    for quotient in aligned:
        above, below = quotient.numerator, quotient.denominator
        similar = groups.setdefault((len(below), below.coefficient(len(below) - 1).p), [])
        if group := next((group for group in similar[-16:] if group[1] == below), None):
            group[0] += above
            quotient.budget.charge(len(group[0]), group[0].leading_coefficient().height_bits())
        else:
            similar.append([above, below])
    first, *others = (aligned[0].like(*_cancel(*group)) for similar in groups.values() for group in similar)
    return sum(others, first)
