"""Models and results as equations and tables, in Jupyter and in LaTeX."""
