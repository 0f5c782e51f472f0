"""The rungs for sums of exponentials: comparing terms by their logs, and paying for small terms with large ones."""

from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING, Any

from gricean_oracle.balls import Balls
from gricean_oracle.cells import ONE, ZERO, Cell
from gricean_oracle.forms import NormalForms, factor
from gricean_oracle.prover.search.points import at_share
from gricean_oracle.quotients import Quotient

if TYPE_CHECKING:
    from gricean_oracle.prover.search.ladder import Ladder

_MOST_TERMS = 120
_FAR = Fraction(1, 10**4)  # the share of an infinite range that lies beyond the point where terms are ranked


def exponential_terms(form: Quotient, forms: NormalForms) -> list[tuple[Cell, Cell]]:
    """The polynomial as Σ coefficient · exp(exponent), where no coefficient holds an exponential that varies."""
    graph, context = forms.graph, form.numerator.context()
    varies = [generator.kind == "exp" and not generator.cell.constant for generator in form.generators]
    groups: dict[tuple[int, ...], dict[tuple[int, ...], Any]] = {}
    for degrees, coefficient in form.numerator.terms():
        key = tuple(int(degree) if inside else 0 for degree, inside in zip(degrees, varies, strict=True))
        groups.setdefault(key, {})[tuple(int(d) - k for d, k in zip(degrees, key, strict=True))] = coefficient
    terms = []
    for key, group in groups.items():
        powers = [(graph.number(k).value, graph.log(g.cell)) for g, k in zip(form.generators, key, strict=True) if k]
        terms.append((forms.cell_of(context.from_dict(group), form.generators), graph.combine(powers)))
    return terms


def by_logs(ladder: "Ladder", cell: Cell, form: Quotient, forms: NormalForms, depth: int) -> None:
    """Two terms of opposite signs compare as their logs do."""
    graph, terms = ladder.graph, exponential_terms(form, forms)
    if len(terms) == 2:
        signs = [ladder.sign(coefficient, depth) for coefficient, _ in terms]
        parts = [graph.multiply(coefficient, graph.exp(exponent)) for coefficient, exponent in terms]
        if None in signs:
            return
        if signs[0] == signs[1]:
            ladder.add("rewrite", cell, graph.add(*parts))
            return
        above, below = parts[signs.index(1)], graph.negate(parts[signs.index(-1)])
    elif 2 < len(terms) <= 12 and all(g.cell.sign == 1 for g in form.generators) and len(ladder.sampled(cell)) == 1:
        context = form.numerator.context()
        sides = [context.from_dict({k: s * c for k, c in form.numerator.terms() if s * c > 0}) for s in (1, -1)]
        if any(side.is_zero() or any(len(part) > 2 for part, _ in factor(side)[1]) for side in sides):
            return
        if all(len(side) > 1 for side in sides) or depth < 4:
            return
        above, below = (forms.cell_of(side, form.generators) for side in sides)
        depth -= 2
    else:
        return
    if ladder.add("logs", cell, above, below):
        ladder.sign(graph.subtract(graph.log(above), graph.log(below)), depth)


def by_exp(ladder: "Ladder", cell: Cell, form: Quotient, depth: int) -> None:
    """A sum of whole multiples of logs is the log of a quotient, which is compared with 1."""
    logs = [i for i, g in enumerate(form.generators) if g.kind == "log" and not g.cell.constant]
    with_logs = [(k, c) for k, c in form.numerator.terms() if any(k[i] for i in logs)]
    if with_logs and all(sum(k) == 1 and abs(c) <= 64 for k, c in with_logs) and ladder.add("exp", cell):
        ladder.sign(ladder.graph.subtract(ladder.graph.exp(cell), ONE), depth)


def _exceeds(ladder: "Ladder", a: Cell, b: Cell, depth: int) -> Cell | None:
    """exp(a − b) − 1, if it is shown not to be negative."""
    graph = ladder.graph
    if -1 in ladder.sampled(graph.subtract(a, b)):
        return None
    ratio = graph.exp(graph.subtract(a, b))
    gap = graph.subtract(ratio, ONE)
    ladder.sign(graph.log(ratio), depth)
    if -1 in ladder.facts.signs(gap) and -1 not in ladder.facts.signs(graph.log(ratio)):
        ladder.add("logs", gap, ratio, ONE)
    return None if -1 in ladder.facts.signs(gap) else gap


def by_dominance(ladder: "Ladder", cell: Cell, form: Quotient, forms: NormalForms, depth: int) -> None:
    """Pay for each negative term with terms whose exponents are larger. What they have left over is passed down."""
    graph, terms, seen = ladder.graph, exponential_terms(form, forms), ladder.sampled(cell)
    if not 2 < len(terms) <= _MOST_TERMS or len(seen) != 1:
        return
    sign = graph.number(min(seen)).value
    terms = sorted(((graph.scale(sign, k), e) for k, e in terms), key=lambda term: -ladder.size_at(term[1]))
    funds: list[tuple[Cell, Cell]] = []
    paid = []
    for coefficient, exponent in terms:
        for i in reversed(range(len(funds))):
            if -1 not in ladder.sampled(coefficient):
                break
            fund, larger = funds[i]
            if fund is ZERO or (gap := _exceeds(ladder, larger, exponent, depth)) is None:
                continue
            is_plain = fund.small and coefficient.small and fund.value + coefficient.value > 0
            taken = graph.negate(coefficient) if is_plain else fund
            funds[i] = graph.subtract(fund, taken), larger
            coefficient = graph.add(coefficient, taken)
            paid.append((taken, gap, exponent))
        ladder.sign(coefficient, depth)
        if -1 in ladder.facts.signs(coefficient):
            return
        funds.append((coefficient, exponent))
    shift = graph.exp(ONE)  # A common factor, so that no term is a bare sum.
    parts = [[taken, gap, graph.exp(exponent)] for taken, gap, exponent in paid]
    parts += [[fund, graph.exp(exponent)] for fund, exponent in funds]
    total = graph.add(*(reduce(graph.multiply, part, shift) for part in parts))
    ladder.add("rewrite", cell, graph.scale(sign, graph.divide(total, shift)))


def by_pairs(ladder: "Ladder", cell: Cell, form: Quotient, forms: NormalForms, depth: int) -> None:
    """Pay for each term of the wrong sign with one whole term of the right sign."""
    graph, terms, seen = ladder.graph, exponential_terms(form, forms), ladder.sampled(cell)
    if not 2 < len(terms) <= 12 or len(seen) != 1:
        return
    sign, shift = min(seen), graph.exp(ONE)
    funds = [graph.multiply(k, graph.exp(e)) for k, e in terms if ladder.sign(k, depth) == sign]
    debts = [graph.multiply(k, graph.exp(e)) for k, e in terms if ladder.sign(k, depth) != sign]
    paid = []
    for debt in debts:
        for fund in funds:
            if -sign not in ladder.sampled(pair := graph.add(fund, debt)):
                ladder.sign(pair, depth)
                if -sign not in ladder.facts.signs(pair):
                    break
        else:
            return
        funds.remove(fund)
        paid.append(pair)
    ladder.add("rewrite", cell, graph.divide(graph.add(*(graph.multiply(x, shift) for x in paid + funds)), shift))


def over_largest(ladder: "Ladder", cell: Cell, form: Quotient, forms: NormalForms, name: str) -> Cell | None:
    """The sum divided by the term that is largest at infinity, so that interval arithmetic can bound its tail."""
    graph, terms, within = ladder.graph, exponential_terms(form, forms), ladder.facts.box[name]
    if len(terms) > 4 * _MOST_TERMS:
        return None
    far = Balls({name: at_share(within, 1 - _FAR if within.high is None else _FAR)}, 512)
    largest = max((exponent for _, exponent in terms), key=lambda exponent: far(exponent).mid())
    parts = []
    for coefficient, exponent in terms:
        ladder.effort.spend(300)
        parts.append(graph.multiply(coefficient, graph.exp(_tidied(ladder, graph.subtract(exponent, largest), far))))
    scaled = graph.add(*parts)
    scale = graph.exp(largest)
    if not ladder.define(scaled) or scaled is cell:
        return scaled if scaled is cell else None
    if ladder.add("rewrite", cell, graph.multiply(scale, scaled)):
        ladder.add("rewrite", scaled, graph.divide(cell, scale))
        return scaled
    return None


def _tidied(ladder: "Ladder", exponent: Cell, far: Balls) -> Cell:
    """An exponent in Horner's form, with log(1 + e^x) as x + log(1 + e^−x) where x is large."""
    graph, forms = ladder.graph, ladder.facts.forms[0]
    form = forms(exponent)
    if not form.denominator.is_one():
        return exponent
    variable = next((g.cell for g in form.generators if g.kind == "variable"), None)
    if variable is None:
        return exponent
    powers: dict[int, list[Cell]] = {}
    for degrees, coefficient in form.numerator.terms():
        used = {g: int(k) for g, k in zip(form.generators, degrees, strict=True) if k}
        power = sum(used.pop(g) for g in list(used) if g.kind == "variable")
        product = reduce(graph.multiply, (graph.power(g.cell, k) for g, k in used.items()), ONE)
        if len(used) == 1 and (g := next(iter(used))).kind == "log" and used[g] == 1 and not g.cell.constant:
            inner = exponential_terms(g.argument, forms)
            largest = max((e for _, e in inner), key=lambda e: far(e).mid())
            rate = ladder.simplified(graph.divide(largest, variable))
            if rate.constant:
                gaps = [(k, _tidied(ladder, graph.subtract(e, largest), far)) for k, e in inner]
                product = graph.log(graph.add(*(graph.multiply(k, graph.exp(gap)) for k, gap in gaps)))
                powers.setdefault(power + 1, []).append(graph.scale(coefficient, rate))
        powers.setdefault(power, []).append(graph.scale(coefficient, product))
    total = ZERO
    for power in reversed(range(max(powers, default=0) + 1)):
        own = graph.add(*powers.get(power, [ZERO]))
        total = graph.add(graph.multiply(total, variable), ladder.simplified(own) if own.constant else own)
    return total
