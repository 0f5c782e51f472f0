"""The last few plans, found again by what their graphs say. A model that has changed in any way gets a new one."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache

from gricean_impl.engine import Engine
from gricean_impl.packing import pack
from gricean_spec.nodes import Constant, walk
from gricean_spec.questions import Query

PLANS = 8
MOST_CELLS = 2_000_000  # in the tables of numbers of a model whose plan is kept


@dataclass(frozen=True)
class _Request:
    content: Hashable
    threads: int
    lost_bits: int
    query: Query = field(compare=False)


def recent_engine(query: Query, threads: int, lost_bits: int) -> Engine:
    if sum(node.size for node in walk(query.node) if isinstance(node, Constant)) > MOST_CELLS:
        return Engine.of(query, threads, lost_bits)
    return _engine(_Request(_content(query), threads, lost_bits, query))


@lru_cache(maxsize=PLANS)
def _engine(request: _Request) -> Engine:
    return Engine.of(request.query, request.threads, request.lost_bits)


def _content(query: Query) -> Hashable:
    nodes = []
    for kind, operands, fields in pack(query)[0]:
        fields.pop("default", None)  # a plan holds for every value of a parameter
        fields["source"] = repr(fields["source"])  # which its errors name
        if kind is Constant:
            numbers, codes = fields["numbers"], fields["codes"]
            fields["numbers"] = tuple(numbers.tolist()) if numbers.dtype == object else numbers.tobytes()
            fields["codes"] = codes.dtype, codes.tobytes()
        nodes.append((kind, *operands, *fields.values()))
    free = tuple((variable.name, variable.within) for variable in query.free)
    return tuple(nodes), query.axes, free, query.is_probability
