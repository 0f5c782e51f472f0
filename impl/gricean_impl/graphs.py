"""What the passes over a graph before planning have in common."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from gricean_spec.nodes import Cellwise, Node, Operation


def operation_of(node: Node) -> Operation | None:
    return node.operation if isinstance(node, Cellwise) else None


def rebuilt(node: Node, done: Mapping[Node, Node]) -> Node:
    """The node on the replacements of its operands. Where none changed it is the same node, and so stays shared."""
    operands = tuple(done[part] for part in node.operands)
    return node if operands == node.operands else replace(node, operands=operands)


def downstream(nodes: Iterable[Node], is_source: Callable[[Node], bool]) -> set[Node]:
    """The sources, and all that is computed from one. Each node is after its operands."""
    reached: set[Node] = set()
    for node in nodes:
        if is_source(node) or not reached.isdisjoint(node.operands):
            reached.add(node)
    return reached
