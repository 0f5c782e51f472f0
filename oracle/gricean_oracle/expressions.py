"""Small expression trees, written out in gricean's notation or handed to SymPy."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from flint import fmpq, fmpz

from gricean_oracle.quotients import refuse

LONGEST_TEXT = 250_000


@dataclass(eq=False)
class Expression:
    @cached_property
    def text(self) -> str:
        text = self._write()
        return text if len(text) <= LONGEST_TEXT else refuse()

    @cached_property
    def sympy(self) -> Any:
        import sympy

        return self._build(sympy)

    @property
    def bracketed(self) -> str:
        """The text, fit to be a base or an exponent."""
        return f"({self.text})"

    def _write(self) -> str:
        raise NotImplementedError

    def _build(self, sympy: Any) -> Any:
        raise NotImplementedError


def _rational(sympy: Any, number: fmpq) -> Any:
    return sympy.Rational(int(number.p), int(number.q))


@dataclass(eq=False)
class Name(Expression):
    name: str

    @property
    def bracketed(self) -> str:
        return self.name

    def _write(self) -> str:
        return self.name

    def _build(self, sympy: Any) -> Any:
        return sympy.Symbol(self.name)


@dataclass(eq=False)
class Call(Expression):
    function: Literal["exp", "log"]
    argument: Expression

    @property
    def bracketed(self) -> str:
        return self.text

    def _write(self) -> str:
        return f"{self.function}({self.argument.text})"

    def _build(self, sympy: Any) -> Any:
        return getattr(sympy, self.function)(self.argument.sympy)


@dataclass(eq=False)
class Power(Expression):
    base: Expression
    exponent: Expression
    # The same power of a rational, prime by prime. SymPy hangs on 24**(7310587/10000000), but not on its primes.
    primes: list[tuple[fmpz, fmpq]] = field(default_factory=list)

    def _write(self) -> str:
        return f"{self.base.bracketed}**{self.exponent.bracketed}"

    def _build(self, sympy: Any) -> Any:
        if self.primes:
            return sympy.Mul(*(sympy.Integer(int(prime)) ** _rational(sympy, power) for prime, power in self.primes))
        return self.base.sympy**self.exponent.sympy


@dataclass(eq=False)
class Product(Expression):
    """coefficient · above / below. With no factors it is a number."""

    coefficient: fmpq
    above: list[Expression] = field(default_factory=list)
    below: list[Expression] = field(default_factory=list)

    def __neg__(self) -> "Product":
        return Product(-self.coefficient, self.above, self.below)

    @property
    def _only(self) -> Expression | None:
        return self.above[0] if len(self.above) == 1 and not self.below and self.coefficient == 1 else None

    @property
    def bracketed(self) -> str:
        return self._only.bracketed if self._only else self.text if self.text.isdigit() else f"({self.text})"

    def _write(self) -> str:
        if self._only:
            return self._only.text
        above, below = (
            [str(number)] * (number != 1) + [f.bracketed if isinstance(f, Total) else f.text for f in factors]
            for number, factors in ((abs(self.coefficient.p), self.above), (self.coefficient.q, self.below))
        )
        divisor = f"/({'*'.join(below)})" if len(below) > 1 else f"/{below[0]}" if below else ""
        return "-" * (self.coefficient.p < 0) + ("*".join(above) or "1") + divisor

    def _build(self, sympy: Any) -> Any:
        factors = [factor.sympy for factor in self.above] + [1 / factor.sympy for factor in self.below]
        return sympy.Mul(_rational(sympy, self.coefficient), *factors)


@dataclass(eq=False)
class Total(Expression):
    terms: list[Product]

    def _write(self) -> str:
        texts, length = [], 0
        for term in self.terms:
            texts.append(f" - {term.text[1:]}" if term.coefficient.p < 0 else f" + {term.text}")
            if (length := length + len(term.text)) > LONGEST_TEXT:
                refuse()
        return self.terms[0].text + "".join(texts[1:])

    def _build(self, sympy: Any) -> Any:
        return sympy.Add(*(term.sympy for term in self.terms))
