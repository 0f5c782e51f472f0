"""The table language, the notation, and the shipped models with their findings. Computes no posterior."""

from gricean_spec.declarations import Finding, Model, Study, Variant
from gricean_spec.distributions import beta, binomial, hypergeometric, normal, normalize, pool, softmax
from gricean_spec.errors import BadInput, GriceanError, Undecided
from gricean_spec.loading import shipped_models
from gricean_spec.settings import Instance, load
from gricean_spec.tables import Axis, Parameter, Table, exp, log
from gricean_spec.tabulation import table

__all__ = [
    "Axis",
    "BadInput",
    "Finding",
    "GriceanError",
    "Instance",
    "Model",
    "Parameter",
    "Study",
    "Table",
    "Undecided",
    "Variant",
    "beta",
    "binomial",
    "exp",
    "hypergeometric",
    "load",
    "log",
    "normal",
    "normalize",
    "pool",
    "shipped_models",
    "softmax",
    "table",
]
