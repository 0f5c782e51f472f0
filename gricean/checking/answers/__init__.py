"""Reads a candidate's numbers, from a saved file or from its reply, into the cells that a query asks for."""
