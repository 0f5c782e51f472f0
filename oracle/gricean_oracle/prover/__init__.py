"""Decides claims over ranges of parameters.

Trusted: `boxes`, `calculus`, `enclosures`, `coefficients`, `growth`, `facts`, `pieces` and `certificates`, which
check a proof and never search. The other modules search, and a fault in them cannot make a false claim
pass as proved.
"""
