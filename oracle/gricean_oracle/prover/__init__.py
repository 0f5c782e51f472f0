"""Decides claims over ranges of parameters. Each package imports only those listed before it.

- `checker` is trusted. `proved` and `refuted` rest on it, and it never searches.
- `search` is not trusted. It offers proofs and counterexamples to the checker, so its faults can only give `unknown`.
- `regions` finds where a claim holds. It has no certificates, so its own steps are trusted.
"""
