"""The processor's floating-point flags, which not every platform's NumPy passes on."""

from functools import cache

import numpy as np


@cache
def flags_work() -> bool:
    """Whether this platform reports underflow and overflow."""
    cases: list[tuple[np.ufunc, list[float]]] = [(np.multiply, [1e-200, 1e-110]), (np.divide, [1e200, 1e-200])]
    cases += [(np.power, [1e-100, 3.1]), (np.exp, [-720.0]), (np.exp, [-800.0]), (np.exp, [800.0])]
    for function, operands in [*cases, (np.log, [0.0]), (np.log, [-1.0]), (np.subtract, [np.inf, np.inf])]:
        try:
            with np.errstate(all="raise"):
                function(*(np.full(17, operand) for operand in operands))
        except FloatingPointError:
            continue
        return False
    return True
