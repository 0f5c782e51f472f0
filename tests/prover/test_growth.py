import random
from fractions import Fraction

from gricean_oracle.balls import Balls, ball_sign
from gricean_oracle.cells import ONE, ZERO, Graph
from gricean_oracle.prover.checker.growth import without_growth
from gricean_spec.intervals import Interval


def positive(graph, draw, depth):
    x = graph.variable("x")
    if not depth:
        return draw.choice([x, ONE, graph.exp(graph.multiply(graph.number(Fraction(draw.randint(-4, 4), 3)), x))])
    a, b = (positive(graph, draw, depth - 1) for _ in range(2))
    raised = graph.exp(graph.multiply(x, graph.log(graph.divide(a, graph.add(a, b)))))
    return draw.choice([graph.add(a, b), graph.multiply(a, b), graph.divide(a, b), graph.power(a, 2), raised])


def test_the_sign_is_kept_at_every_point_whichever_term_is_taken_for_the_largest():
    draw, graph, compared = random.Random(0), Graph({"x": Interval(Fraction(0))}), 0
    for _ in range(200):
        cell = graph.subtract(positive(graph, draw, 3), positive(graph, draw, 3))
        rest = without_growth(graph, cell, "x", {"x": Fraction(draw.choice([1, 1000]))}, lambda x: x is ZERO)
        for at in (Fraction(1, 3), Fraction(7, 5), Fraction(6)):
            balls = Balls({"x": at}, 512)
            if sign := ball_sign(balls(cell)):
                assert ball_sign(balls(rest)) == sign
                compared += 1
    assert compared > 500
