"""The places in a graph at which a subtraction can cost the result its digits."""

from fractions import Fraction

from gricean_spec.graph import rational_of
from gricean_spec.nodes import Cellwise, Constant, Node, Normalize, Rename, Select, Sum, Variable

LOST_BITS = 10  # a double can spare this many, within the promised accuracy


def fragile(nodes: list[Node], *, relative: bool = False) -> set[Node]:
    """The sums that may cancel, and the logarithms that may be near 0, whose *relative* error matters.

    That of a utility does not: an `exp` turns its absolute error into a relative one. Each node is after its
    operands, and `relative` says which error matters in the last.
    """
    delicate = {nodes[-1]} if relative else set()
    for node in reversed(nodes):
        match node:
            case Normalize() | Cellwise(operation="log"):
                delicate.update(node.operands)
            case Cellwise(operation="exp"):
                pass
            case Cellwise(operation="power", operands=(base, exponent)):
                if node in delicate or not _is_natural(exponent):
                    delicate.add(base)
                if _may_be_zero(base):  # 0 ** x turns on the sign of x, however small
                    delicate.add(exponent)
            case _ if node in delicate:
                delicate.update(node.operands)
            case Cellwise(operation="divide"):
                delicate.add(node.operands[1])

    signed: set[Node] = set()
    given: set[Node] = set()  # numbers and parameters as they came, whose differences are as good as they are
    for node in nodes:
        if not node.operands or (isinstance(node, Select | Rename) and node.operands[0] in given):
            given.add(node)
        if _may_be_negative(node, signed):
            signed.add(node)
    return {node for node in delicate & signed if _may_cancel(node, given)}


def _is_natural(node: Node) -> bool:
    number = rational_of(node)
    return number is not None and number > 0 and number.denominator == 1


def _may_be_zero(node: Node) -> bool:
    match node:
        case Constant():
            return bool((node.numbers == 0).any())
        case Variable():
            return Fraction(0) in node.within
    return True


def _may_be_negative(node: Node, signed: set[Node]) -> bool:
    match node:
        case Constant():
            return bool((node.numbers < 0).any())
        case Variable():
            return node.within.low is None or node.within.low < 0
        case Normalize() | Cellwise(operation="exp"):
            return False
        case Cellwise(operation="subtract" | "negate" | "log"):
            return True
        case Cellwise(operation="power"):
            return node.operands[0] in signed
    return not signed.isdisjoint(node.operands)


def _may_cancel(node: Node, given: set[Node]) -> bool:
    match node:
        case Cellwise(operation="add" | "subtract"):
            return not given.issuperset(node.operands)
        case Cellwise(operation="log"):
            return not isinstance(node.operands[0], Variable)
    return isinstance(node, Sum)
