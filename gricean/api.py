"""`exact`, `evaluate` and `compile`: the answer to a query."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gricean.labelled import describe, labelled, stacked
from gricean_impl import Compiled
from gricean_spec import BadInput, Instance, limits, load
from gricean_spec.loading import Family, find
from gricean_spec.names import name_list
from gricean_spec.nodes import variables


def exact(
    model: Any,
    query: str,
    free: Iterable[str] = (),
    where: str | None = None,
    digits: int | None = None,
    **settings: Any,
) -> Any:
    """The exact answer: a DataArray of SymPy values, or one value if no axis is left. An undefined cell is NaN.

    The parameters that `free` or `where` names stay symbols. With `digits`, cells are decimals with that many certain
    digits, which come at once even where the formula is too large to write. A list of values adds a dimension.
    """
    import sympy

    from gricean_oracle import exact_values

    model, free = _found(model), name_list(free)  # a sweep reads it many times
    if name := _first_swept(model, settings, parameters=True):
        return _sweep(partial(exact, model, query, free, where, digits), name, settings)
    instance = load(model, **settings)
    question = instance.query(query, free := instance.freed(free, where, settings))
    if digits is not None:
        require_digits(digits)
        if variables(question.node):
            raise BadInput("a formula in free parameters has no digits", "leave out either `digits` or `free`.")
    cells = exact_values(question, instance.bounds(where, free))
    result = np.empty(cells.shape, dtype=object)
    for index, value in np.ndenumerate(cells):
        finite = digits is not None and value.defined and value.decimal(digits).lstrip("-")[0].isdigit()
        result[index] = sympy.Float(value.decimal(digits), digits) if finite else value.sympy()
    return labelled(result, instance, question, {}) if question.axes else result.item()


def require_digits(digits: int) -> None:
    if not isinstance(digits, int) or digits < 1:
        raise BadInput(f"the number of digits must be a whole number, 1 or more, and is {digits}")
    limits.require(digits, limits.PRINTED_DIGITS, "digits", "ask for fewer.")


def compile(model: Any, query: str, threads: int | None = None, **settings: Any) -> Compiled:
    """A fast, picklable function from the parameters, given by name, to the answer in floats.

    Its result has the arguments' broadcast shape, and then its `axes`. A parameter that is left out keeps its value
    from `settings`. `threads` limits the cores that a large sweep takes.
    """
    return compile_instance(load(model, **settings), query, threads)


def compile_instance(model: Instance, query: str, threads: int | None = None, free: Iterable[str] = ()) -> Compiled:
    """`free` adds parameters that the model ties to others."""
    defaults = {}
    for name, number in model.numbers().items():
        if number and not Fraction(1, 2**1075) < abs(number) < 2**1024 - 2**971:
            raise BadInput(f"{name} is beyond the range of floats", "`exact` takes it.")
        defaults[name] = float(number)
    return Compiled(model.query(query, [*defaults, *free]), defaults, threads)


def evaluate(model: Any, query: str, threads: int | None = None, **settings: Any) -> Any:
    """The answer in floats: a DataArray, or one number if no axis is left. An undefined cell is NaN.

    Each list or array of values adds a dimension. DataArrays broadcast by their dimensions' names, and if they are
    backed by Dask the result is lazy.
    """
    model = _found(model)
    if name := _first_swept(model, settings, parameters=False):
        return _sweep(partial(evaluate, model, query, threads), name, settings)
    arguments = _arguments(model)
    many = {name: value for name, value in settings.items() if name not in arguments and _is_many(value)}
    instance = load(model, **{name: value for name, value in settings.items() if name not in many})
    function = compile_instance(instance, query, threads, many).sharing_plans()
    grids = {name: _grid(instance, name, values) for name, values in many.items() if not hasattr(values, "dims")}
    if len(grids) < len(many):
        return _by_dimension(function, instance, many, grids)
    cells = function(**dict(zip(grids, np.ix_(*grids.values()), strict=True)))
    return labelled(cells, instance, function.query, grids) if cells.ndim else float(cells)


def _found(model: Any) -> Instance | Family:
    """So that a model's file is run once."""
    return model if isinstance(model, Instance) else find(model)


def _arguments(model: Instance | Family) -> Mapping[str, Any]:
    return (model.family if isinstance(model, Instance) else model).arguments


def _is_many(value: Any) -> bool:
    is_list = isinstance(value, Sequence) and not isinstance(value, str)
    return is_list or hasattr(value, "dims") or getattr(value, "ndim", 0) > 0


def _first_swept(model: Any, settings: Mapping[str, Any], parameters: bool) -> str | None:
    """A setting that takes one value, and was given several."""
    many, arguments = [name for name, value in settings.items() if _is_many(value)], _arguments(model)
    single = ("choice", "boolean", "whole", "real", "word")
    return next((n for n in many if (arguments[n].kind in single if n in arguments else parameters)), None)


def _sweep(answer: Callable[..., Any], name: str, settings: Mapping[str, Any]) -> Any:
    values = settings[name]
    if not len(values):
        raise BadInput(f"{name} is given no values")
    limits.require(len(values), limits.REPEATS, f"values of {name}", "use fewer values.")
    values = values.to_numpy() if hasattr(values, "to_numpy") else values
    return stacked([answer(**{**settings, name: value}) for value in values], name, values)


def _grid(model: Instance, name: str, values: Any) -> NDArray[np.float64]:
    limits.require(len(values), limits.STORED_CELLS, f"values of {name}", "use fewer, or a Dask-backed DataArray.")
    if np.asarray(values).dtype.kind not in "fiu":  # Fractions, or text such as "log(2)"
        values = [model.with_settings(**{name: value}).numbers().get(name, np.nan) for value in values]
    if np.ndim(values) != 1:
        hint = "pass a DataArray with named dimensions, or use compile, which broadcasts as NumPy does."
        raise BadInput(f"{name} is an array of {np.ndim(values)} dimensions", hint)
    return np.asarray(values, dtype=float)


def _by_dimension(function: Compiled, model: Instance, many: Mapping[str, Any], grids: Mapping[str, Any]) -> Any:
    import xarray as xr

    inputs = [xr.DataArray(grids[name], {name: grids[name]}, [name]) if name in grids else many[name] for name in many]
    if clash := [dim for array in inputs for dim in array.dims if dim in function.axes]:
        raise BadInput(f"a parameter has the dimension {clash[0]}, which is an axis of the result", "rename it.")
    result = xr.apply_ufunc(
        partial(_call, function, tuple(many)),
        *inputs,
        output_core_dims=[function.axes],
        dask="parallelized",
        output_dtypes=[float],
        dask_gufunc_kwargs={"output_sizes": {name: len(labels) for name, labels in function.labels.items()}},
    )
    return describe(result, model, function.query)


def _call(function: Compiled, names: Sequence[str], *arrays: NDArray[np.float64]) -> NDArray[np.float64]:
    return function(**dict(zip(names, arrays, strict=True)))
