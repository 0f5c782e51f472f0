"""Compiles a peer's function of a batch of points, in the way that was fastest for each workload."""

import json
import os
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

import peer_tables
from workloads import parameters

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)

TUNING = Path(__file__).with_name("tuning.json")


def tuning(peer, name):
    """The points in each step of the loop; whether tables are compiled in; whether XLA writes its own loops."""
    return json.loads(os.environ.get("PEER_TUNING") or "null") or json.loads(TUNING.read_text())[peer][name]


def over_points(one_point):
    return lambda values, tables: jax.vmap(lambda *point: one_point(*point, *tables))(*values)


def compiled(batch, workload, chunk, constants, own_loops):
    """`batch(values, tables)` at all the workload's points. The inputs are on the device before any timing."""
    jax.clear_caches()
    tables = tuple(map(jnp.asarray, getattr(peer_tables, workload.model)(**workload.sizes)))
    count, steps = workload.points, -(-workload.points // chunk)
    shape = (steps, chunk) if steps > 1 else (count,)
    values = tuple(jnp.asarray(np.resize(array, shape)) for array in parameters(workload).values())

    def everywhere(values, tables=tables):
        if steps == 1:
            return batch(values, tables)
        blocks = jax.lax.map(lambda block: batch(block, tables), values)
        return blocks.reshape(steps * chunk, *blocks.shape[2:])

    options = {"xla_cpu_prefer_vector_width": 512} | ({"xla_cpu_experimental_ynn_fusion_type": ""} if own_loops else {})
    function, arguments = jax.jit(everywhere, compiler_options=options), (values,) if constants else (values, tables)
    return lambda: np.asarray(function(*arguments))[:count]
