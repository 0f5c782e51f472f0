"""The quickest way from a table to its numbers."""

import numpy as np

from gricean_oracle import exact_doubles
from gricean_spec import Instance, Model, Table, load


def cells(source, query="T", **settings):
    """The nearest doubles to a query's cells. A bare table is the table T of a model."""
    model = Model({"T": source}) if isinstance(source, Table) else source
    loaded = model if isinstance(model, Instance) and not settings else load(model, **settings)
    return exact_doubles(loaded.query(query))


def assert_cells(source, expected, query="T", **settings):
    actual = cells(source, query, **settings)
    assert actual.shape == np.shape(expected)
    np.testing.assert_allclose(actual, np.asarray(expected, dtype=float), rtol=1e-13)
