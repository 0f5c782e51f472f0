"""Finds the speakers and listeners in any model's equations, so that a mistake can be made in them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from gricean_spec import graph
from gricean_spec.nodes import Axes, Cellwise, Node, Normalize, Sum, Variable, walk
from gricean_spec.tables import Form, Table

Rewrite = Callable[[Node], Node]


def parts(node: Node | None, operation: str) -> tuple[Node, ...]:
    return node.operands if isinstance(node, Cellwise) and node.operation == operation else ()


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
            utility = utility - (lift(self.cost) if cost_sign > 0 else -lift(self.cost))
        return lift(self.alpha) * utility if self.alpha else utility

    def choosing(self, odds: Table) -> Normalize:
        """The same speaker, with `odds` in the place of exp(score)."""
        weights = lift(self.weight) * odds if self.weight else odds
        return graph.normalize(weights.node, self.node.over, self.node.empty)

    def expectation(self) -> tuple[Table, Table, Axes] | None:
        """The belief, the listener and the axes of a gain that is Σ belief · log L."""
        factors = parts(self.gain.operands[0], "multiply") if isinstance(self.gain, Sum) else ()
        for belief, score in (factors, factors[::-1]) if factors else ():
            if (listener := parts(score, "log")) and isinstance(self.gain, Sum):
                return lift(belief), lift(listener[0]), self.gain.over
        return None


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
    prior: Node | None
    rest: Table

    @classmethod
    def of(cls, node: Node, words: Axes) -> "Listener | None":
        """`words` are the axes that the speakers choose from."""
        if not isinstance(node, Normalize) or not any(axis in node.axes and axis not in node.over for axis in words):
            return None
        if Speaker.of(node):
            return None
        prior, rest = node.operands[0], []
        while not set(prior.axes) <= set(node.over) or speaks(prior) or _is_wider_than_its_first_factor(prior):
            if not (factors := parts(prior, "multiply")):
                return cls(node, None, lift(node.operands[0]))
            first, second = (
                factors[::-1]
                if set(words) & set(factors[0].axes) and not set(words) & set(factors[1].axes)
                else factors
            )
            prior, rest = first, [second, *rest]
        product = lift(rest[0])
        for factor in rest[1:]:
            product = product * lift(factor)
        return cls(node, prior, product)

    @property
    def is_pragmatic(self) -> bool:
        return speaks(self.rest.node)

    def weighing(self, prior: Table | None) -> Normalize:
        weights = self.rest if prior is None else prior * self.rest
        return graph.normalize(weights.node, self.node.over, self.node.empty)


def _is_wider_than_its_first_factor(node: Node) -> bool:
    factors = parts(node, "multiply")
    return bool(factors) and 0 < len(factors[0].axes) < len(node.axes)
