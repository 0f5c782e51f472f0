"""Trusted: all that `proved` and `refuted` rest on, beside the oracle. Nothing here searches.

`certificates` checks a proof and `witnesses` a counterexample. Both read the claim on `pieces` of its range, as
`statements` whose truth follows from `facts` about signs. `lemmas` add to the facts, with the help of `calculus`,
`coefficients`, `enclosures` and `growth`.
"""
