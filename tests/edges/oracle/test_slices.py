"""The oracle builds only the slices that it needs. Each must equal the same cells worked out whole, in NumPy."""

from fractions import Fraction as F

import numpy as np
import pytest

import gricean_spec
from edges.reading import assert_cells, cells
from gricean_oracle import exact_values, tables
from gricean_oracle.balls import Balls
from gricean_oracle.cells import ZERO
from gricean_oracle.rules import Rules
from gricean_oracle.tables import Tables
from gricean_spec import Axis, Model, Parameter, load, log, normalize, table
from gricean_spec.errors import InvalidCell, TooLarge

x, y, z, v = Axis("x", range(2)), Axis("y", range(3)), Axis("z", range(4)), Axis("v", range(4))
w = (np.arange(24).reshape(2, 3, 4) * 7 % 11).astype(float)
u = np.array([[1.0, 0, 2], [3, 5, 0]])
W, U = table(w, x, y, z), table(u, x, y)
u = u[..., None]


def shares(weights, *axes):
    return weights / weights.sum(axes, keepdims=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("W - U", w - u),
        ("U * W + U * W", 2 * u * w),
        ("(U + W) * (U - W)", u * u - w * w),
        ("W.sum(y)", w.sum(1)),
        ("(W * U).sum(x, z)", (w * u).sum((0, 2))),
        ("(W + U).sum(x)", (w + u).sum(0)),
        ("W.rename(z=v)", w.transpose(2, 0, 1)),
        ("W.rename(z=v).at(v=1) + W.at(z=2)", w[..., 1] + w[..., 2]),
        ("W.rename(z=v).sum(y) * W.sum(y)", w.sum(1).T[:, :, None] * w.sum(1)),
        ("normalize(W, x)", shares(w, 0)),
        ("normalize(W, (x, z))", shares(w, 0, 2)),
        ("normalize(W, (x, z)).sum(x)", shares(w, 0, 2).sum(0)),
        ("normalize(W, (x, z)).sum(x, z)", np.ones(3)),
        ("normalize(W, (x, z)).sum(y)", shares(w, 0, 2).sum(1)),
        ("normalize(W, (x, z)).sum(y, z)", shares(w, 0, 2).sum((1, 2))),
        ("normalize(W, (x, z)).at(y=1).sum(z)", shares(w, 0, 2)[:, 1].sum(1)),
        ("normalize(W, (x, z)).at(x=1).sum(z)", shares(w, 0, 2)[1].sum(1)),
        ("normalize(W, z).at(x=1, y=2).sum(z)", np.ones(())),
        ("normalize(W * 0, (x, z), 'uniform').sum(x)", np.full((3, 4), 1 / 4)),
        ("softmax(W, y)", shares(np.exp(w), 1)),
        ("softmax(W, y, weight=U)", shares(u * np.exp(w), 1)),
        ("normalize(exp(U) * W, (y, z)).sum(y)", shares(w * np.exp(u), 1, 2).sum(1)),
        ("normalize(W * U, (y, z))", shares(w * u, 1, 2)),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_a_slice_holds_the_cells_of_the_whole(text, expected):
    t = eval(text, {**vars(gricean_spec), **globals()})
    names, last = [axis.name for axis in t.axes], tuple(length - 1 for length in expected.shape)
    for chosen in [[], *([name] for name in names), names]:
        at = {name: len(t.axis(name)) - 1 for name in chosen}
        index = tuple(slice(at[name], None) if name in at else slice(None) for name in names)
        built = Tables(Rules())
        found = np.vectorize(lambda cell: float(Balls()(cell)))(built.table(t.node, at))
        assert found.shape == expected[index].shape
        np.testing.assert_allclose(found, expected[index], rtol=1e-12, atol=1e-12)
    built.table(t.node)
    for index in (last, (0,) * len(last)):
        assert float(Balls()(built.cell(t.node, index))) == pytest.approx(expected[index], abs=1e-12)


def test_a_result_is_in_the_order_of_the_query():
    query = load(Model({"T": W})).query("T(z, x)")
    assert [[[cell.rational for cell in row] for row in plane] for plane in exact_values(query)] == w.transpose(
        2, 0, 1
    ).tolist()


def test_a_value_may_stand_in_for_a_parameter():
    rules = Rules()
    node = (Parameter("p", 1) - 2 * Parameter("q", 1)).node
    assert Balls({"q": F(1)})(Tables(rules, {"p": rules.graph.number(5)}).cell(node)) == 3


@pytest.mark.parametrize(
    ("text", "query", "message"),
    [
        ("log(5 - W)", "T(x=1, z=1)", "log of a negative number at x=1, y=1, z=1\n"),
        ("log(W * 0 + 3 - y * z)", "T(x=1)", "at x=1, y=2, z=2\n"),
        ("normalize(3 - y * z + x, z)", "T", "negative weight at x=0, y=2\n"),
        ("normalize(3 - y * z + x, (x, z))", "T(x)", "T has a negative weight at x=0, y=2\n"),
        ("normalize(1 / (2 - y + 0 * z), z)", "T(z | y=2)", "infinite weight at y=2\n"),
        ("softmax(1 / z, z)", "T", "infinite weight\n"),
        ("(-y) ** 0.5", "T", "power of a negative number at y=1\n"),
    ],
)
def test_a_cell_without_meaning_is_named_by_its_labels(text, query, message):
    with pytest.raises(InvalidCell, match=message):
        cells(eval(text, {**vars(gricean_spec), **globals()}), query)


def test_a_cell_without_meaning_names_the_parameters_that_are_left_free():
    rules = Rules(sample={"p": F(1, 2), "q": F(3)})
    with pytest.raises(InvalidCell, match=r"negative number at p=0.5\n"):
        Tables(rules, {"q": rules.graph.number(1)}).cell(log(Parameter("p", 1) - Parameter("q", 1)).node)


def test_the_limit_on_cells_counts_the_slice_and_not_the_table(monkeypatch):
    monkeypatch.setattr(tables, "EXACT_CELLS", 12)
    assert_cells(normalize(W, z), shares(w, 2)[1], "T(z | x=1)")
    with pytest.raises(TooLarge, match=r"^24 cells.*\n  hint: ask for fewer"):
        cells((U * z).sum(x))


def test_only_the_slices_and_the_products_that_are_needed_are_built(monkeypatch):
    built = []
    original = Tables._build
    monkeypatch.setattr(Tables, "_build", lambda self, node, *rest: built.append(node) or original(self, node, *rest))
    exponential, product = gricean_spec.exp(W), W * U
    weighted, joint = exponential * U, normalize(W, (y, z))
    for t, skipped in [
        (normalize(exponential, z), exponential),
        (normalize(weighted, y), weighted),
        (normalize(U * exponential, y), exponential),
        (product.sum(z), product),
        (joint.sum(z), joint),
        (joint.at(x=1).sum(z), joint),
    ]:
        built.clear()
        cells(t)
        assert t.node in built and skipped.node not in built


@pytest.mark.parametrize(("empty", "expected"), [("undefined", np.nan), ("zero", 0), ("uniform", 0.5)])
def test_a_softmax_without_mass_follows_its_rule(empty, expected):
    assert_cells(1 * gricean_spec.softmax(x, x, weight=0, empty=empty), [expected] * 2)


def test_a_cell_needs_a_position_on_each_axis():
    with pytest.raises(ValueError, match="longer"):
        Tables(Rules()).cell(U.node, (0, 0, 0))


def test_a_slice_of_a_table_that_is_already_whole_is_not_built_again(monkeypatch):
    built, node = Tables(Rules()), (W + U).node
    built.table(node)
    monkeypatch.setattr(Tables, "_build", lambda *_: pytest.fail("It is built again."))
    assert built.cell(node, (1, 1, 1)).value == int(w[1, 1, 1] + u[1, 1, 0])


def test_one_share_needs_its_own_row_and_no_other():
    # The rows at y = 2 have a negative weight.
    assert Tables(Rules()).cell(normalize(3 - y * z, z).node, (1, 0)).value * 2 == 1


def test_products_with_zero_are_skipped(monkeypatch):
    factors, multiply = [], Rules.multiply
    monkeypatch.setattr(Rules, "multiply", lambda rules, *pair: factors.extend(pair) or multiply(rules, *pair))
    assert_cells(gricean_spec.exp(log(W)) * U, w * u)
    assert factors and ZERO not in factors
