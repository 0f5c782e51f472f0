"""Takes a graph through the rules, and writes out the cells of its result."""

from dataclasses import replace

import numpy as np

from gricean_impl.arguments import Range
from gricean_impl.cancellation import LOST_BITS
from gricean_impl.layout import Array, Names, spread
from gricean_impl.planning import factors, masks, rules, terms
from gricean_impl.planning.context import Axes, Context, Factor, Known, Masks, Unplannable, shape, without
from gricean_impl.planning.rules import Distribution, Table
from gricean_impl.planning.terms import Term
from gricean_impl.program import Program, Step, prune
from gricean_impl.rationals import fold
from gricean_spec import nodes
from gricean_spec.nodes import Cellwise, Constant, Node, Normalize, Rename, Select, Sum, Variable, walk

WRITTEN_OUT = 20_000  # cells in a distribution that is worth writing out whole for the sake of one outcome


def plan(root: Node, order: Names, is_probability: bool, lost_bits: int = LOST_BITS) -> Program:
    """The program for `root`, whose result has its axes in `order`."""
    root = fold(root, small_tables=False)
    for limit in (1e300, 1e25):
        try:
            with np.errstate(all="ignore"):
                return _Planner(Context(limit, lost_bits)).program(root, order, is_probability)
        except FloatingPointError:
            continue  # parameter-free numbers left the range of a double: leave more of them to the program
    raise Unplannable("parameter-free numbers are too far apart")


def _axes(dimensions: nodes.Axes) -> Axes:
    return tuple(sorted((axis.name, len(axis)) for axis in dimensions))


def _table_names(root: Node) -> dict[Node, str | None]:
    """For each node, after its operands, the model's table that it is part of, or else one that it is made from."""
    names: dict[Node, str | None] = dict.fromkeys(walk(root))
    for node in reversed(list(names)):
        names[node] = (node.source and node.source.table) or names[node]
        names |= dict.fromkeys(node.operands, names[node])
    for node in names:
        names[node] = names[node] or next(filter(None, map(names.get, node.operands)), None)
    return names


class _Planner:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.forms: dict[Node, Table | Distribution] = {}
        self.normalized: dict[Node, Table] = {}

    def program(self, root: Node, order: Names, is_probability: bool) -> Program:
        context = self.context
        for node, name in _table_names(root).items():
            context.table = name
            self.forms[node] = self._form(node)

        step, slots, fixed = self._result(root, is_probability)
        for factor, where in dict.fromkeys(context.required):
            vector, codes = factors.slots_of(context, factor)
            picks = np.unique(masks.at_cells(codes, factor.axes, masks.cells_of(context, where, factor.axes)))
            if len(picks):
                context.emit(Step("require", len(picks), (vector,), (picks,), table=vector.table))
        have = tuple(axis.name for axis in root.axes)
        slots, fixed = (spread(array, have, order).ravel() for array in (slots, fixed))
        cells = np.flatnonzero(slots >= 0)
        return prune(Program(context.steps, step if len(cells) else None, cells, slots[cells], fixed, context.rules))

    def _table(self, node: Node) -> Table:
        if isinstance(form := self.forms[node], Table):
            return form
        if node not in self.normalized:
            outer, self.context.table = self.context.table, (node.source and node.source.table) or self.context.table
            self.normalized[node] = rules.normalize(self.context, form)
            self.context.table = outer
        return self.normalized[node]

    def _form(self, node: Node) -> Table | Distribution:
        context = self.context
        if isinstance(node, Constant):
            return rules.constant(context, masks.storable(_axes(node.axes)), node.numbers, node.codes)
        if isinstance(node, Variable):
            allowed = Range.of(node)
            return Table((Term(((factors.parameter(context, node.name, allowed.low, allowed.high), 1),)),))
        if isinstance(node, Cellwise):
            return self._cellwise(node, self._table(node.operands[0]), self._table(node.operands[-1]))
        (operand,) = node.operands
        form = self.forms[operand]
        if isinstance(node, Normalize):
            return rules.distribution(context, self._table(operand), _axes(node.over), node.empty)
        if isinstance(node, Sum):
            over = _axes(node.over)
            if isinstance(form, Distribution) and set(over) <= set(form.over):
                context.rules.add("sum-first")
                return Distribution(rules.total(context, form.weights, over), without(form.over, over), form.empty)
            return rules.total(context, self._table(operand), over)
        if isinstance(node, Select):
            (axis,) = _axes((node.axis,))

            def selected(table: Table) -> Table:
                return rules.moved(context, table, lambda factor: factors.select(context, factor, axis, node.position))

            if isinstance(form, Distribution) and axis not in form.over:
                context.rules.add("select-first")
                return replace(form, weights=selected(form.weights))
            return selected(self._table(operand))
        assert isinstance(node, Rename)
        (old,), (new,) = _axes((node.old,)), _axes((node.new,))
        return rules.moved(context, self._table(operand), lambda factor: factors.rename(context, factor, old, new))

    def _cellwise(self, node: Cellwise, left: Table, right: Table) -> Table:
        match node.operation:
            case "add":
                return rules.add(self.context, left, right)
            case "subtract":
                return rules.add(self.context, left, rules.negate(right))
            case "multiply":
                return rules.multiply(self.context, left, right)
            case "divide":
                return rules.divide(self.context, left, right)
            case "power":
                return rules.power(self.context, left, right)
            case "negate":
                return rules.negate(left)
            case "exp":
                return rules.exp(self.context, left)
            case "log":
                return rules.log(self.context, left)

    def _result(self, root: Node, is_probability: bool) -> tuple[Step | None, Array, Array]:
        """A vector, the slot in it of each cell or else −1, and the values of those other cells."""
        context, node, selections = self.context, root, []
        # An outcome is read from its whole distribution, whose last normalisation keeps it within 1.
        while isinstance(node, Select) and isinstance(self.forms[node], Table) and node.operands[0].size <= WRITTEN_OUT:
            selections.append(node)
            node = node.operands[0]
        form, certain = self.forms[node], masks.NOWHERE
        if isinstance(form, Distribution):
            table, certain = rules.normalize(context, form, last=True), self._certain(form)
        else:
            node, selections, table = root, [], self._table(root)
        term = terms.collapsed(context, table.terms)
        live = masks.tidy(term.masks + masks.outside(context, table.special + certain))
        factor = terms.written_out(context, replace(term, masks=()), live)
        if is_probability and not isinstance(form, Distribution):
            factor = factors.apply(context, "minimum", factor, factors.number(context, 1), where=live)

        step, slots, fixed = self._cells(masks.storable(_axes(node.axes)), factor, live, table, certain)
        for selection in reversed(selections):
            place = selection.operands[0].axes.index(selection.axis)
            fixed, slots = (np.asarray(array.take(selection.position, place)) for array in (fixed, slots))
        if slots.min() < -1:
            raise Unplannable("whether a cell is defined depends on the parameters")
        return step, slots, fixed

    def _cells(
        self, axes: Axes, factor: Factor, live: Masks, table: Table, certain: masks.Pattern
    ) -> tuple[Step | None, Array, Array]:
        """The table, which is `factor` where `live`. A cell that may or may not be defined has the slot −2."""
        context = self.context
        fixed: Array = np.zeros(shape(axes))
        slots: Array = np.full(shape(axes), -1, dtype=np.int32)
        step = None
        if isinstance(factor, Known):
            np.copyto(fixed, spread(factor.values, factor.axes, axes), where=masks.conjunction(live, axes))
        else:
            step, codes = factors.slots_of(context, factor)
            cells = masks.cells_of(context, live, axes)
            slots.reshape(-1)[masks.flat_index(axes, cells)] = masks.at_cells(codes, factor.axes, cells)
        special = [(certain, 1.0), (table.above, np.inf), (table.below, -np.inf), (table.unknown, np.nan)]
        for pattern, value in special:
            for where in pattern:
                fixed[masks.conjunction(where, axes)] = value
        for where in masks.minus(context, table.unknown, table.undefined):
            slots[masks.conjunction(where, axes)] = -2
        return step, slots, fixed

    def _certain(self, rows: Distribution) -> masks.Pattern:
        """The cells that are alone in their row."""
        context = self.context
        support: Masks = rows.weights.terms[0].masks
        count = terms.written_out(context, replace(terms.summed(context, Term(masks=support), rows.over), masks=()))
        assert isinstance(count, Known)
        alone = masks.intern(context, count.axes, count.values == 1)
        if pattern := masks.either(context, (masks.tidy([alone, *support]),)):
            context.rules.add("certain-rows")
        return pattern
