"""One minus a probability: where the subtraction goes, and that the oracle finds the same cells without it."""

from dataclasses import replace

import numpy as np
import pytest

from edges.rewrites.small_tables import NAMES, POINT, exact, exact_of, lines, question
from gricean_impl import Compiled, complements
from gricean_impl.complements import without_complements
from gricean_impl.graphs import operation_of
from gricean_spec import Axis, normalize
from gricean_spec.nodes import Sum, variables, walk


def subtractions(root):
    """Those with a parameter in them, other than 1 − p itself."""
    return sum(
        operation_of(node) == "subtract" and bool(node.operands[1].operands and variables(node)) for node in walk(root)
    )


def rewritten(text):
    """The graph, once it is seen to be well formed and to have the cells of the text."""
    root = without_complements((query := question(text)).node)
    assert root.axes == query.node.axes
    for node in walk(root):
        assert len({axis.name for axis in node.axes}) == len(node.axes)
        assert not isinstance(node, Sum) or set(node.operands[0].axes) == {*node.axes, *node.over}
    np.testing.assert_array_equal(exact_of(replace(query, node=root)), exact(text))
    return root


@pytest.mark.parametrize(
    "text",
    lines("""
1 - normalize(a**j * G, j)
1 - normalize(a**j * G, j, 'uniform')
1 - normalize(a**j * G * K, (j, k))
1 - normalize(a**j * W * K, (i, j, k))
1 - normalize(a**k + 0 * one, (k, one))
1 - normalize(a**j * G * K, (j, k)).sum(k)
1 - normalize(a**j * G, j).at(i=2)
1 - normalize(a**j * G, j).at(j=2)
1 - normalize(a**j * G * K, (j, k)).at(j=1)
1 - normalize(a**j * G, j).at(j=2).rename(i=m)
1 - normalize(a**j * G, i).rename(i=m)
1 - normalize(a**j * G, j).rename(i=m)
1 - normalize(a**u, u)
1 - normalize(a**w, w)
1 - normalize(a + Axis('z', range(7)), 'z')
1 - normalize(a + Axis('z', range(12)), 'z')
1 - normalize(a + Axis('z', range(37)), 'z')
1 - (1 - normalize(a * G, j, 'zero')).at(i=0)
1 - (1 - a * U)
1 - (normalize(a**j * G, j) * (j > 0)).sum(j)
1 - (normalize(a**j * G, j).at(i=2) * (j > 0)).sum(j)
1 - (normalize(a**i * G, i).rename(i=m) * (m > 0)).sum(m)
1 - ((j < 4) * normalize(a**j * G, j)).sum(j)
1 - (normalize(a**j * G, j) * S).sum(j)
1 - (normalize(a**j * G, j) * normalize(G, j).rename(i=m)).sum(j)
1 - (normalize(a**j * G * K, (j, k)) * (j > 0)).sum(j)
1 - (normalize(a**j * G * K, (j, k)) * (j > k)).sum(j, k)
1 - (normalize(a**j * W, j) * normalize(b**k * K, k, 'uniform')).sum(j)
1 - (normalize(a**j * W, j) * (1 - p)).sum(j)
1 - a / (a + b)
1 - a / (b + a)
1 - c / (c + S)
1 - S / (S + c)
1 - 1 / (1 + exp(c * S))
1 - 2 / (exp(c / 3) + 2)
1 - 1 / (1 + exp(c / a + c / n + c / W))
1 - 1 / (1 + normalize(G**a, j))
1 - exp(a * I) / (1 + exp(a * I))
1 - -(-(-(-(-(-a))))) / (b + -(-(-(-(-(-a))))))
"""),
)
def test_one_minus_a_probability_has_no_subtraction(text):
    assert not subtractions(rewritten(text))


@pytest.mark.parametrize(
    "text",
    lines("""
2 - normalize(a**j * W, j)
I - normalize(a**j * W, j)
1 - normalize(a**j * G, j, 'zero')
1 - normalize(a**i + 0 * one, one)
1 - normalize(a**j * W, j).sum(i)
1 - normalize(a**j * W, j).sum(i, j)
1 - normalize(a**j * W * K, (j, k)).sum(i, j)
1 - normalize(a**j * W, j) * b
1 - (a * W).at(i=0)
1 - (normalize(a**j * W, j) * (i > 0)).sum(i)
1 - (normalize(a**j * W, j) * (i > j)).sum(i, j)
1 - (normalize(a**j * W, j) + (j > 0)).sum(j)
1 - (normalize(a**j * W, j) * b**j).sum(j)
1 - (normalize(a**j * W, j) * (1 / M)).sum(j)
1 - (normalize(a**j + 0 * one, (j, one)) * (j > 0)).sum(j)
1 - a / (b + p)
1 - a / (a * b)
1 - a * (a + b)
1 - 2 / (1 + a)
1 - 2 / (b + a)
1 - I / (J + a)
1 - exp(a) / (1 + exp(b))
1 - (a + b) / (1 + a * b)
1 - (a + b) / (1 + (a + p))
1 - (a * W).sum(i) / (1 + (a * W).sum(j))
1 - 1 / (1 + a / M)
1 - 1 / (1 + a / (0 * a))
1 - 1 / (1 + a / g)
1 - 1 / (1 + a / M / 2)
1 - 1 / (1 + a * log(M))
1 - 1 / (1 + M**n)
1 - -(-(-(-(-(-(-a)))))) / (b + -(-(-(-(-(-(-a)))))))
"""),
)
def test_any_other_difference_stays_beside_one_that_goes(text):
    assert subtractions(rewritten(f"({text}) * (1 - p / (p + q))")) == 1


@pytest.mark.parametrize(
    "text",
    lines("""
1 - (normalize(a**j * G, j) * (G > 2)).sum(j)
1 - (normalize(a**j * G * K, (j, k)) * (G > 2)).sum(j)
1 - (normalize(a**j * G, j) * (1 - (1 - a * G))).sum(j)
1 - (normalize(a**j * G, j) * -G).sum(j)
"""),
)
def test_a_chance_of_0_is_missed_for_certain_even_in_an_undefined_row(text):
    function = Compiled(question(text), POINT)
    assert (function()[1] == 1).all()
    np.testing.assert_allclose(function().ravel(), exact(text), rtol=1e-13)


@pytest.mark.parametrize("weights", ["exp(I)", "log(I)", "I**0.5"])
def test_a_distribution_of_irrational_numbers_is_rewritten_too(weights):
    assert "subtract" not in map(operation_of, walk(rewritten(f"1 - normalize({weights}, i)")))


def test_rational_numbers_are_left_to_exact_arithmetic():
    root = question("(1 - normalize(W, j)) * (1 - p)").node
    assert without_complements(root) is root


@pytest.mark.parametrize(("cells", "left"), [(96, 0), (95, 1)])
def test_a_distribution_too_large_to_pair_with_itself_keeps_its_subtraction(monkeypatch, cells, left):
    monkeypatch.setattr(complements, "MOST_CELLS", cells)
    assert subtractions(rewritten("1 - normalize(a**j * W * K, (j, k))")) == left  # 24 cells, by 4 outcomes


@pytest.mark.parametrize(("selections", "left"), [(2, 0), (3, 1)])
def test_a_distribution_is_looked_for_only_so_deep(monkeypatch, selections, left):
    monkeypatch.setattr(complements, "MOST_DEPTH", 3)
    labels = ", ".join(["i=0", "j=0", "k=0"][:selections])
    assert subtractions(rewritten(f"1 - normalize(a**j * W * K, (i, j, k)).at({labels})")) == left


def test_the_other_outcomes_are_added_up_once_for_all_who_ask():
    def sums(text):
        return sum(isinstance(node, Sum) for node in walk(rewritten(f"(lambda T: {text})(normalize(a**j, j))")))

    assert sums("(1 - T.at(j=0)) * (1 - T.at(j=1))") == sums("1 - T") == 1


def test_the_total_of_many_outcomes_comes_from_blocks():
    long = Axis("long", range(216))
    root = without_complements((1 - normalize(NAMES["a"] + long, long)).node)
    summed = sorted(len(node.over[0]) for node in walk(root) if isinstance(node, Sum))
    assert summed == [6, 6, 36, 36, 36, 216, 216]
