"""A query as a flat list, since `pickle` recurses and a graph can be deeper than the stack."""

from dataclasses import fields
from typing import Any, TypeAlias

from gricean_spec.nodes import Node, walk
from gricean_spec.questions import Query

Packed: TypeAlias = tuple[list[tuple[type[Node], list[int], dict[str, Any]]], dict[str, Any]]


def _fields(thing: Node | Query, but: str) -> dict[str, Any]:
    return {field.name: getattr(thing, field.name) for field in fields(thing) if field.name != but}


def pack(query: Query) -> Packed:
    places = {node: place for place, node in enumerate(walk(query.node))}
    nodes = [(type(node), [places[part] for part in node.operands], _fields(node, "operands")) for node in places]
    return nodes, _fields(query, "node")


def unpack(packed: Packed) -> Query:
    nodes: list[Node] = []
    for kind, operands, rest in packed[0]:
        nodes.append(kind(operands=tuple(nodes[place] for place in operands), **rest))
    return Query(node=nodes[-1], **packed[1])
