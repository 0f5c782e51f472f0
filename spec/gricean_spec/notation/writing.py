"""Writes a number, or an expression of parameters, back in the notation."""

from gricean_spec import graph
from gricean_spec.errors import BadInput
from gricean_spec.nodes import Cellwise, Node, Variable, walk
from gricean_spec.numerals import rational_text

_SUM, _PRODUCT, _SIGNED, _POWER, _ATOM = range(5)
# The sign, its own level, and the least level of each operand that needs no brackets.
_INFIX = {
    "add": (" + ", _SUM, _SUM, _PRODUCT),
    "subtract": (" - ", _SUM, _SUM, _PRODUCT),
    "multiply": ("*", _PRODUCT, _PRODUCT, _POWER),
    "divide": ("/", _PRODUCT, _PRODUCT, _POWER),
    "power": ("**", _POWER, _ATOM, _ATOM),
}


def write(root: Node) -> str:
    written: dict[Node, tuple[str, int]] = {}

    def operand(node: Node, least: int) -> str:
        text, level = written[node]
        return text if level >= least else f"({text})"

    for node in walk(root):
        if (number := graph.rational_of(node)) is not None:
            text = rational_text(number)
            written[node] = text, _PRODUCT if "/" in text else _SIGNED if number < 0 else _ATOM
        elif isinstance(node, Variable):
            written[node] = node.name, _ATOM
        elif not isinstance(node, Cellwise):
            raise BadInput("a single number is needed here, and not a table")
        elif node.operation in _INFIX:
            sign, level, *least = _INFIX[node.operation]
            written[node] = sign.join(map(operand, node.operands, least)), level
        elif node.operation == "negate":
            written[node] = "-" + operand(node.operands[0], _POWER), _SIGNED
        else:
            written[node] = f"{node.operation}({operand(node.operands[0], _SUM)})", _ATOM
    return written[root][0]
