"""Rational Speech Act models."""
