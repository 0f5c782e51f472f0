"""Float evaluation on NumPy."""
