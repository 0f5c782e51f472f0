"""The algebra of masks, against NumPy on the tables written out."""

import numpy as np
import pytest

from edges.rewrites.small_tables import take_as_large
from gricean_impl.planning import masks
from gricean_impl.planning.context import Context, nested, shape

X, Y, Z = ("x", 4), ("y", 9), ("z", 7)


@pytest.fixture
def context():
    return Context(1e300, lost_bits=10)


def random_mask(context, *axes, seed=0):
    return masks.intern(context, axes, np.random.default_rng([seed, *shape(axes)]).random(shape(axes)) < 0.6)


@pytest.mark.parametrize("slab", [1, 5, 20, 70, 1000])
def test_slabs_hold_each_true_cell_once_and_none_is_over_its_size(monkeypatch, context, slab):
    take_as_large(monkeypatch, 3, slab)
    left, right = random_mask(context, X, Y), random_mask(context, Y, Z)
    slabs = list(masks.slabs_of(context, (left, right), (X, Y, Z)))
    found = sorted(cell for cells in slabs for cell in zip(cells[X], cells[Y], cells[Z], strict=True))
    np.testing.assert_array_equal(found, np.argwhere(left.values[:, :, None] & right.values))
    assert max(len(cells[X]) for cells in slabs) <= slab
    assert len(slabs) <= 2 * -(-4 * 9 * 7 // slab)  # they are half full, or more


@pytest.mark.parametrize("kept", ["", "x", "y", "z", "xy", "xz"])
def test_a_product_that_is_summed_in_slices_is_the_sum_of_the_whole(monkeypatch, context, kept):
    take_as_large(monkeypatch, 3, slab=1)
    left, right = random_mask(context, X, Y), random_mask(context, Y, Z)
    total = masks.sum_product([left, right], tuple(axis for axis in (X, Y, Z) if axis[0] in kept), float)
    np.testing.assert_array_equal(total, np.einsum(f"xy,yz->{kept}", left.values * 1, right.values * 1))


def test_a_small_intersection_is_seen_to_be_empty(context):
    mask = random_mask(context, X, Y)
    assert masks.both(context, ((mask,),), masks.complement(context, (mask,))) == masks.NOWHERE


def test_a_large_intersection_stays_in_its_masks(monkeypatch, context):
    take_as_large(monkeypatch, 100)
    left, right = random_mask(context, X, Y), random_mask(context, Y, Z)
    assert masks.both(context, ((left,),), ((right,),)) == ((left, right),)


def test_a_union_with_everywhere_is_everywhere(context):
    assert masks.either(context, ((random_mask(context, X),),), masks.EVERYWHERE) == masks.EVERYWHERE


def test_a_pattern_stays_short_however_many_are_joined(context):
    parts = [masks.intern(context, (Y, Z), np.arange(63).reshape(9, 7) == place) for place in range(40)]
    pattern = masks.either(context, tuple((part,) for part in parts))
    assert len(pattern) < 10
    assert np.flatnonzero(sum(masks.conjunction(part, (Y, Z)) for part in pattern)).tolist() == list(range(40))


def test_the_complement_of_the_complement_of_a_large_mask_is_that_very_mask(monkeypatch, context):
    take_as_large(monkeypatch, 3)
    mask = random_mask(context, X, Y)
    assert masks.outside(context, masks.complement(context, (mask,))) == (mask,)


def test_a_large_table_is_not_copied_to_be_remembered(monkeypatch, context):
    take_as_large(monkeypatch, 30)
    random_mask(context, Y, Z)
    assert not context.memory


def test_each_table_joins_one_whose_axes_include_its_own():
    groups = nested([(X,), (Y, Z), (X, Y), (Z,), (X, Y)], lambda axes: axes)
    assert sorted(groups) == [[(X, Y), (X, Y), (X,)], [(Y, Z), (Z,)]]
