"""From a file or a DataFrame of people's answers to counts by the cells of a query."""

from gricean.fitting.data.sources import Data

__all__ = ["Data"]
