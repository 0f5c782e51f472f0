"""Writes integers as products of pairwise coprime bases, without factoring large ones, which could hang."""

from collections import Counter
from functools import cache

from flint import fmpz

_SMALL = 1 << 15  # Primes below this are always found.
_FACTORED_BITS = 64
_COMPARED = 1000  # large bases


@cache
def _small_primes() -> fmpz:
    return fmpz.primorial_ui(fmpz(_SMALL))


def _strip(number: fmpz, base: fmpz) -> tuple[fmpz, int]:
    """What is left of the number, and how many times the base went into it."""
    if number % base:
        return number, 0
    rest, pairs = _strip(number // base, base * base)
    return (rest, 2 * pairs + 1) if rest % base else (rest // base, 2 * pairs + 2)


def _root(number: fmpz) -> fmpz:
    """The least r of which the number is a power."""
    degree = 2
    while number.is_perfect_power():
        while number.root(degree) ** degree != number:
            degree += 1
        number = number.root(degree)
    return number


class CoprimeBasis:
    def __init__(self) -> None:
        self.large: list[fmpz] = []
        self.splits = 0  # Rises when a base turns out to be a product, so that earlier answers are out of date.

    def factor(self, number: fmpz) -> Counter[fmpz]:
        """A positive integer, as {base: multiplicity}."""
        factors: Counter[fmpz] = Counter()
        if number.bit_length() > _FACTORED_BITS:
            for prime, _ in number.gcd(_small_primes()).factor():
                number, factors[prime] = _strip(number, prime)
        if number.bit_length() <= _FACTORED_BITS:
            for prime, times in number.factor():
                factors[prime] = int(times)
                if prime > _SMALL:
                    self._admit(prime)
            return factors
        self._admit(number)
        for base in self.large:
            number, times = _strip(number, base)
            if times:
                factors[base] = times
        if number != 1:
            factors[number] = 1
        return factors

    def _admit(self, number: fmpz) -> None:
        pending = [number]
        while pending and len(self.large) < _COMPARED:
            number = pending.pop()
            for base in self.large:
                if (common := number.gcd(base)) == base:
                    number = _strip(number, base)[0]
                    common = number.gcd(base)
                if common != 1:
                    self.large.remove(base)
                    self.splits += 1
                    pending += [common, base // common, number // common]
                    break
            else:
                if number != 1:
                    self.large.append(_root(number))
