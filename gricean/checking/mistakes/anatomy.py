"""Finds the speakers and listeners in any model's equations, so that a mistake can be made in them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import mul

from gricean_spec import Instance, exp, graph
from gricean_spec.nodes import Axes, Cellwise, Dimension, Node, Normalize, Sum, Variable, walk
from gricean_spec.tables import Form, Table


def parts(node: Node | None, operation: str) -> tuple[Node, ...]:
    return node.operands if isinstance(node, Cellwise) and node.operation == operation else ()


def factorings(node: Node | None) -> Iterator[tuple[Node, Node]]:
    """The two factors of a product, both ways round."""
    if factors := parts(node, "multiply"):
        yield factors[0], factors[1]
        yield factors[1], factors[0]


def lift(node: Node) -> Table:
    return Table(node, Form("table"))


def summed(t: Table, over: Axes) -> Table:
    return lift(graph.total(t.node, over))


def rewritten(root: Node, rule: Callable[[Node], Node | Table | None]) -> Node:
    """The graph with `rule` tried at each node, from the leaves up. It is `root` itself if the rule never applies."""
    done: dict[Node, Node] = {}
    for node in walk(root):
        operands = tuple(done[operand] for operand in node.operands)
        current = node if operands == node.operands else replace(node, operands=operands)
        new = rule(current)
        done[node] = current if new is None else graph.broadcast(new.node if isinstance(new, Table) else new, node.axes)
    return done[root]


def reasons(node: Node) -> bool:
    """Whether a distribution stands behind the node."""
    return any(isinstance(part, Normalize) for part in walk(node))


@dataclass(frozen=True)
class Speaker:
    """softmax(alpha * (gain - cost), weight), where the gain comes from a listener. Absent parts are None."""

    node: Normalize
    weight: Node | None
    alpha: Node | None
    gain: Node
    cost: Node | None

    @classmethod
    def of(cls, node: Node) -> "Speaker | None":
        if not isinstance(node, Normalize):
            return None
        weight, factors = None, parts(node.operands[0], "multiply") or node.operands
        scores = [score for factor in factors for score in parts(factor, "exp") if reasons(score)]
        if len(scores) != 1:
            return None
        weight = next((factor for factor in factors if parts(factor, "exp") != (scores[0],)), None)
        scaled = parts(scores[0], "multiply")
        alpha = next((factor for factor in scaled if isinstance(factor, Variable)), None)
        utility = next(factor for factor in scaled if factor is not alpha) if alpha else scores[0]
        terms = parts(utility, "subtract")
        if terms and not reasons(terms[1]):
            return cls(node, weight, alpha, *terms)
        return cls(node, weight, alpha, utility, None)

    def score(self, gain: Table | None = None, cost_sign: int = 1) -> Table:
        utility = lift(self.gain) if gain is None else gain
        if self.cost and cost_sign:
            utility = utility - cost_sign * lift(self.cost)
        return lift(self.alpha) * utility if self.alpha else utility

    def choosing(self, odds: Table) -> Normalize:
        """The same speaker, with `odds` in the place of exp(score)."""
        weights = lift(self.weight) * odds if self.weight else odds
        return graph.normalize(weights.node, self.node.over, self.node.empty)

    def scoring(self, gain: Table) -> Normalize:
        return self.choosing(exp(self.score(gain)))


@dataclass(frozen=True)
class Uncertain:
    """A speaker with a belief over states, whose gain is Σ belief · log listener."""

    speaker: Speaker
    belief: Table
    listener: Table
    states: Axes

    @classmethod
    def of(cls, node: Node) -> "Uncertain | None":
        if (speaker := Speaker.of(node)) and isinstance(gain := speaker.gain, Sum):
            for belief, score in factorings(gain.operands[0]):
                if listener := parts(score, "log"):
                    return cls(speaker, lift(belief), lift(listener[0]), gain.over)
        return None

    @classmethod
    def behind(cls, node: Node) -> "Uncertain | None":
        """The speaker whose weights are Σ belief · L ** alpha, also written (Σ belief · true) · Z ** -alpha."""
        if not isinstance(node, Normalize):
            return None
        found = None
        for total, scale in [(node.operands[0], None), *factorings(node.operands[0])]:
            for belief, weight in factorings(total.operands[0]) if isinstance(total, Sum) else ():
                if not isinstance(belief, Normalize) or not (power := parts(scale or weight, "power")):
                    continue
                alpha = next(iter(parts(power[1], "negate")), None) if scale else power[1]
                if isinstance(alpha, Variable):
                    listener = lift(weight) / lift(power[0]) if scale else lift(power[0])
                    found = cls(Speaker(node, None, alpha, total, None), lift(belief), listener, belief.over)
        return found

    def mean(self, t: Table) -> Table:
        return summed(self.belief * t, self.states)


def speaks(node: Node) -> bool:
    """Whether a speaker stands behind the node: a distribution over what another is conditioned on."""
    given: set[str] = set()
    for part in walk(node):
        if isinstance(part, Normalize):
            if given.intersection(axis.name for axis in part.over):
                return True
            given.update(axis.name for axis in part.axes if axis not in part.over)
    return False


@dataclass(frozen=True)
class Listener:
    """normalize(prior * rest). It is pragmatic if a speaker stands behind the rest."""

    node: Normalize
    prior: Table | None
    rest: tuple[Node, ...]  # the other factors

    @classmethod
    def of(cls, node: Node, words: Axes) -> "Listener | None":
        """`words` are the axes that the speakers choose from."""
        if not isinstance(node, Normalize) or not set(words) & (set(node.axes) - set(node.over)) or Speaker.of(node):
            return None
        factors = _factors(node.operands[0])
        for i, factor in enumerate(factors):
            if factor.axes and set(factor.axes) <= set(node.over) and not speaks(factor):
                return cls(node, lift(factor), (*factors[:i], *factors[i + 1 :]))
        return cls(node, None, tuple(factors))

    @property
    def is_pragmatic(self) -> bool:
        weights = self.node.operands[0]
        return speaks(weights) or any(map(Speaker.of, walk(weights)))

    @property
    def evidence(self) -> Table:
        return reduce(mul, map(lift, self.rest))

    def weighing(self, prior: Table | None) -> Normalize:
        weights = self.evidence if prior is None else prior * self.evidence
        return graph.normalize(weights.node, self.node.over, self.node.empty)


def _factors(node: Node) -> list[Node]:
    """The factors of a product, from left to right. A plain table on one axis, such as a binomial, stays whole."""
    factors = parts(node, "multiply")
    is_whole = not factors or (len(node.axes) <= 1 and not reasons(node))
    return [node] if is_whole else [part for factor in factors for part in _factors(factor)]


@dataclass(frozen=True)
class Roles:
    """The axes that speakers choose from, and those of what is talked about. Any others are latent."""

    words: Axes
    states: frozenset[Dimension]

    @classmethod
    def of(cls, model: Instance) -> "Roles":
        nodes = [node for node in walk(*(t.node for t in model.tables.values())) if isinstance(node, Normalize)]
        words = next((node.over for node in nodes if speaks(node) or Uncertain.behind(node)), ())
        listeners = [listener for node in nodes if (listener := Listener.of(node, words))]
        states = [listener.prior.node.axes for listener in listeners if listener.prior is not None]
        return cls(words, frozenset().union(*states, *(listener.node.over for listener in listeners[:1])))

    def is_latent(self, node: Node) -> bool:
        return bool(node.axes) and self.states.union(self.words).isdisjoint(node.axes)
