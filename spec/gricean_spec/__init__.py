"""The table language."""
