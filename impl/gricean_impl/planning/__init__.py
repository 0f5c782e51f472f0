"""Finds the algebra of a query, and turns it into a `Program`. Each module stands on those before it:

context, masks, factors, contraction, terms, rules, planner.
"""
