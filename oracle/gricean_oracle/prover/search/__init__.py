"""Not trusted: looks for a proof or a counterexample, and offers it to the checker.

`splitting` cuts the range into pieces, and on each the `ladder` looks for the signs of cells.
"""
