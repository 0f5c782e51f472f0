"""Where a claim holds: `charts` along one parameter, and `tilings` over two.

A region has no certificate. Each stretch between roots is a checked proof, but the steps taken here are trusted.
"""
