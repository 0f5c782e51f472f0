"""The implementations that can be run: a Python function, any program, and a WebPPL file."""
