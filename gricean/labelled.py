"""Results as xarray's labelled arrays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gricean_spec import Instance
from gricean_spec.labels import plain_label
from gricean_spec.questions import Query

if TYPE_CHECKING:
    from xarray import DataArray


def coordinate(labels: Iterable[Any]) -> NDArray[Any]:
    if isinstance(labels, np.ndarray):
        return labels
    plain = [plain_label(label) for label in labels]
    # NumPy would turn the 3 of ["all", 3] into a string.
    if all(isinstance(label, int | float) for label in plain) or all(isinstance(label, str) for label in plain):
        return np.array(plain)
    return np.fromiter(plain, dtype=object, count=len(plain))


def describe(result: "DataArray", model: Instance, query: Query) -> "DataArray":
    """`result`, whose last dimensions are the query's axes, with their labels and with what a plot needs to know."""
    result = result.assign_coords({axis.name: coordinate(axis.labels) for axis in query.axes})
    result.name = "probability" if query.is_probability else "value"
    result.attrs = {
        "model": model.name,
        "query": query.text,
        "outcomes": tuple(axis.name for axis in query.outcomes),
        "swept": result.dims[: result.ndim - len(query.axes)],
        "is_probability": query.is_probability,
    }
    return result


def labelled(cells: NDArray[Any], model: Instance, query: Query, swept: Mapping[str, Iterable[Any]]) -> "DataArray":
    from xarray import DataArray

    coords = {name: coordinate(values) for name, values in swept.items()}
    return describe(DataArray(cells, coords, [*swept, *(axis.name for axis in query.axes)]), model, query)


def stacked(parts: Sequence[Any], name: str, values: Iterable[Any]) -> "DataArray":
    """Results for several values of a setting, side by side. A label that only some of them have is NaN elsewhere."""
    import pandas as pd
    import xarray as xr

    arrays = [part if isinstance(part, xr.DataArray) else xr.DataArray(np.array(part)) for part in parts]
    # An outer join would sort the labels, and lose the model's order.
    order = {dim: pd.unique(np.concatenate([part[dim].values for part in arrays])) for dim in arrays[0].dims}
    result: DataArray = xr.concat([part.reindex(order) for part in arrays], pd.Index(coordinate(values), name=name))
    result.attrs["swept"] = (name, *result.attrs.get("swept", ()))
    return result
