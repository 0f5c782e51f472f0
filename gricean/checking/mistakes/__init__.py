"""Known mistakes: makes them in any model's equations, and finds the one that explains a candidate's answers."""
