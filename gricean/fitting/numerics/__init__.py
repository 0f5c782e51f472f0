"""Maxima and integrals of a log density over a bounded range. Nothing here knows of models or of data."""
