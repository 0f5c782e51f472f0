"""Fits a model's parameters to people's answers, and compares models by their evidence."""

from gricean.fitting.comparisons import Comparison
from gricean.fitting.data.sources import dataset
from gricean.fitting.fits import compare, fit, log_likelihood
from gricean.fitting.results import Fit

__all__ = ["Comparison", "Fit", "compare", "dataset", "fit", "log_likelihood"]
