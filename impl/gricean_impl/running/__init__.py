"""Three ways to run one `Program`: as scalar code, as NumPy calls on chunks of points, and in wide arithmetic."""
