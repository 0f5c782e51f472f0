"""Float evaluation on NumPy: rewrites a model's algebra, plans it and runs it."""

from gricean_impl.compiled import Compiled

__all__ = ["Compiled"]
