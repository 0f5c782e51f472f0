"""The plan alone, with no slower path to cover for it, must give what the oracle gives, or decline."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

import gricean_spec
from edges.rewrites.small_tables import NAMES, POINT, exact, i, planned, program_of, question
from gricean_impl.planning import contraction, factors, masks
from gricean_impl.planning.context import Context, Unplannable
from gricean_impl.planning.planner import plan
from gricean_impl.program import Operation
from gricean_impl.running.rescue import rescue
from gricean_spec import Axis, Model, Parameter, limits, load, table


def lines(text):
    return [line for line in text.strip().splitlines() if line]


CASES = lines("""
U + V
U - V
a * U + b * V
(U + V) + U.rename(u=v)
a + U
(V - V) * (U + 0)
(U * U - U * U + 1 / (u != 1)) / (V * V)
a / (U + V)
log(a * P + V * V)
(a * I) ** (u / u)
(a * I) ** (2 + 0 * (1 / u) + u / u - 1)
exp(a * U) ** 2
(-log(a * (u < 4) / 9)) ** 2
U * V
(a * U) * (b * V)
(-a * U) * V
(a * U) * (V * V)
(U * U) * -V
U / V
(a * U) / (b * V)
(a * U) / -V
U / (V * V)
(U + V) / V
U / (V + 1)
(U * V) * U
(U - V) * V
(U / V) * (V * a)
(U / V) / U
log(P) * (V * (v < 5))
(V * (v < 5)) * log(P)
log(P) / V
exp(a * U)
exp(U + V)
exp(-U) * V
log(a * P)
log(P * P.rename(u=v))
log(exp(a * U))
P ** V
(a * P) ** (v - 2)
P ** a
P ** -a
(a * P) ** 2
(a * S) ** -1
(a * P) ** -2
(a * P) ** 0
(a * S / S) ** 2
(a * S / S) ** -1
(U * table([1, 1, 1, 1, 0, 0], u)).sum(u)
(a * U * (u <= v)).sum(u)
(a * U * (u >= v)).sum(u)
(a * U * (u + v == 5) + U * (u == v)).sum(u)
(a * U * (u != v) * (u < 5)).sum(u)
(a * U + V).at(u=3)
(a * U + V).at(v=5)
(a * U).rename(u=v) * U
normalize(a * P * (u != 4) * (u <= v), u)
normalize(P * (u != 4) * (u <= v) * a**u, u, 'zero') * 1
normalize(P * (u != 4) * (u <= v) * a**u, u, 'uniform')
normalize(exp(U + V) * (u != 3) * (v != 3), u, 'uniform') * (v != 3)

a
-a
c + n
a - b
a - a
(a + b) - (a + b)
a * W - W * a
a * b / (b * a)
1 / a
1 / (a * b)
-2 * a / -W
table(0) * a
table([0, 0, 0], i) + a
table([-2, -2, -2], i) * a
table([-2, 0, -1], i) * a
table([-1, 0, -1], i) * a
table([-1, 0, 1], i).at(i=0) * table([1, 0, 2], i).at(i=1) + a
(a / S.at(i=2).at(j=2) / (S + 7) ** 2 * table([-2, 3, 1], i) ** 2).at(i=0)
(table([1e-200, 1e-190, 1e-200], i) * table([1e-200, 2e-200, 1e-190, 1e-200], j) * M).sum(i, j) * 10**380 * a
(table([1e200, 1e190, 1e200], i) * table([1e200, 2e200, 1e190, 1e200], j) * M).sum(i, j) / 10**380 * a
(table([1e-200, 1e-190, 1e-200], i) * table([1e-200, 2e-200, 1e-190, 1e-200], j) * (a + W) * M).sum(i, j) * 10**380
(table([1e298, 1.5e298, 1.25e298], i) * table([1.5e10, 1e10, 1e10], i) * (a + j) * (a + M) * M).sum(i) / 10**300
table([F(1, 10**400), 0, 1], i) * a * 10**400
table([F(-1, 10**400), 2, 10**400], i) * a / table([F(1, 10**400), 1, 10**400], i)
table([1e-200, 1, 1e200], i) * table([1e-200, 2, 1e200], i) * a / table([1e-300, 1, 1e300], i)
(table([1e-200, 1, 1e200], i) * table([1e-200, 2, 1e200], i) * W * a**j).sum(i) * 1e-300
(table([1e-200, 1, 2], i) * table([1e-200, 2, 3, 4], j) * W * a**k).sum(i, j)
(table([1e-200, 1e-200, 2e-200], i) * W * 1e-200 * table([1e-200, 2e-200], k) * K).sum(i, j) * 10**600
(table([1e200, 1, 2], i) * (1e200 * W + 1) * M * a**i).sum(i) * 1e-300
log(exp(-800 * I)) + exp(-800 * I) * exp(800 * I + 1)
log(exp(-740 * I / I.at(i=0)) * J + exp(-741))
W + a
S + a
S * a + G * b
G * a + M * b
G * a - M * b
-G * a - M * b
-G * a + M * b
a * W + a * J
a * M * J + a * M * I
M * a + (1 - M) * b
G * a / b + G * p / b
1 - p * M
W * (1 - p) + S
(a + S) * (b + G)
(a + I) / (b + J)
S / (c + J)
(a * G) / (b * M)
S * a / (S * n)
log(W * a) / M
(log(W + 1) + log(a)) / G

log(a)
log(W)
log(1 / a)
log(a / b)
log(a * G)
log(M)
log(a * I * J / W)
log(a**b)
log(1 / a**b)
log((a * W)**b * J)
log((a * I)**J)
log(1 - p)
log(-n)
log(c * W)
log(S * S)
log(n * -G)
log(a + c)
log(a) + log(b) - log(a * b)
log(a * W) - log(b * J) + I
log(a * W) * log(b * J)
log(a * W) * (log(b * J) + c)
(log(a * W) + 1) * (log(b * J) + c)
(log(a) + log(W)) ** 2
1 / log(a * W)
log(log(a * W + 2))
log(a * W) * log(M)
log(W) * log(M)
-log(a + W) * log(M)
(log(a * W) + log(J)).sum(j)
(G * log(a * G)).sum(j)
(I * log(a + I) * J).sum(j)
(G * log(b * J)).sum(i)
sum(log(a + x) for x in range(30))
log(a * G).at(j=2)
log(a * G).rename(i=m)
(-log(a + I)).at(i=1) * J

exp(a)
exp(-a)
exp(a * S)
exp(-a * G)
exp(c * I - b * J + W)
exp(a * I + log(b + I) - c * I)
exp(log(a) + log(b))
exp(log(a * G))
exp(-log(a * W))
exp(a * log(G))
exp(a * (log(G) - c * J))
exp(-a * log(W * b))
exp(M * log(W * a))
exp(M * a * log(G + 0 * W))
exp(a * log(W) - a * log(W + 1))
exp(a * log(b + W) + p * log(W))
exp(J * log(a * I))
exp(log(M) + M * a)
exp(log(M) + G * a + (j > 0) * b)
exp(0 * log(a))
exp((M * log(a + W) + log(b)).at(i=1, j=0))
exp((I * log(a) - table([2, 5, 1], m) * log(a)).at(i=0, m=0)) * b
(I * log(a) - table([2, 5, 1], m) * log(a)).at(i=0, m=0) + b
(I * log(a) - table([2, 5, 1], m) * log(a)).at(i=0, m=0)
a / log(1 + G)
a / (2 * G + 1 - exp(log(2 * G + 1) * (j > 9)))
M ** (u / u)
(a * I) ** (2 + log(u > 0))
(-log(u > 0) - 5) * (V * (v < 5))
(log(u > 0) + 5) * (V * (v < 5))
(a * table([1, 2, 4, 8], j) * table([8, 4, 2, 1], j)).sum(j)
(a * table([[1, 1, 2, 2], [3, 1, 2, 2], [1, 1, 1, 2]], i, j) * table([[1, 2], [-1, 1], [2, 3], [-2, 1]], j, k)).sum(j)
a * table([[[2, 2], [3, 3], [5, 5]]], Axis("h", [0]), i, k)
sum(log(i + j != x) + log(j + k != x + 3) + log(i * k != x + 2) for x in (0, 2, 4)) + a
exp(a * log(1e9 * W)) * 1e-9
exp(a * log(1e-10 * G))
((W**a + 1)**a + G)**a
(((G**a + G)**a + G)**b).sum(i)
(a * S) ** 2
(a * S) ** 3
(-a * W) ** 2
(-a * W) ** 4
(a * W) ** 1.5
(c + I) ** 2.5
(a * W) ** (2 + log(a))
(a * W) ** (2 * log(a))
(a * W) ** (2 * I * b)
(a * W) ** (2 * I)
((c + I) ** 64) ** 2 / (c + I) ** 64
(-a * W) ** -3
(c - I) ** 5
(c - I) ** 64
(a * G) ** -2
(a * G) ** 1
(a * W) ** 3
(a * W) ** 65
((a * W / 4) ** 2 * a) ** 2
(a * W) ** 0.5
(a * W) ** I
(a * W) ** (i > 0)
(a * W) ** (2 * a / a)
(a * W) ** log(2)
(a * W) ** (log(2) + log(3))
(a * G) ** (i - 0)
W ** c
G ** g
(1 - p) ** j * p ** (3 - j)

(a * W).sum(i)
(a * W).sum(i, j)
(a + W).sum(j)
(a**i * G).sum(i)
(a**i * S).sum(i)
(a**i * M).sum(i)
(a**j * M * I).sum(j)
(a**j * (j == i)).sum(j)
(a**j * (j == i) * 2 * W).sum(j)
(a**j * G * K).sum(j)
(a**j * b**k * G * K).sum(j, k)
(a**j * b**i * W * K * I).sum(i, j, k)
(c * j + S).sum(j)
((c + j) * S * J).sum(j)
(a**j / W).sum(j)
(1 / (a + W)).sum(j)
(G * K).sum(j) * a
(S * K).sum(j) * a
(M * K).sum(j, k) * a
(M * (k > 0)).sum(i, j, k) * a
(a + 0 * W).sum(i, j)
(a * I + 0 * J).sum(j)
(a * I + 0 * W * K).sum(i, j, k)
(log(a * I) + 0 * W).sum(j)
(S * J * I * K).sum(j) * a
(a**j * S * J).sum(j)
(a**i * b**j * W * K * I * J * M).sum(j)
(a + I) * (b + J) * (p + k) * (a + W) * (b + K) / (a + i * k)
(M * (1 - M) * a**j).sum(j)
(G * (j == 3) * a**j).sum(j)
(W * J * I * a).sum(j)
(a**j * W).at(j=2)
(a * G).at(i=1)
(a * S).at(j=1)
(a / (S + 9)).at(j=1)
(a / table([-2, 3, 1], i)).at(i=0)
((a * S) ** 2).at(j=1)
(a**i * G).rename(i=m) * W
(a**i * G).rename(i=m).at(m=2)
((a + W)**b).at(j=1) * log(((a + W)**b).at(j=2))
log(((a + W)**b).rename(i=m))

normalize(a**j * W, j)
normalize(a**j * G, j)
normalize(a**j * G, j) * M
normalize(a**j * G, i)
normalize(a**j * G, (i, j))
normalize(a**j * G * I * b, j, 'zero') + 1
normalize(a**j * G, j, 'uniform')
normalize(a**j * G, j, 'uniform') * b
normalize(a**j * W, j, 'uniform')
normalize(a**j * M, j)
normalize(M, j)
normalize(G, j) * a
normalize(a, j)
normalize(a * (i > 0) + 0 * j, j)
normalize(a**j * (i > 0), j, 'uniform')
normalize(0 * a * j, j)
normalize(0 * a * j, j, 'uniform')
normalize(a**i * (i > 0) + 0 * one, one)
normalize(c + W, j)
normalize(c * G, j)
normalize(-n * G, j)
normalize(S * S * a**j, j)
normalize(log(a + W), j)
normalize(a**j * G * K, (j, k)) ? T(j)
normalize(a**j * G * K, (j, k), 'uniform') ? T(k)
normalize(a**j * G * K, (j, k)) ? T(j | i=2)
normalize(a**j * G * K, (j, k)) ? T(j=2 | i=0)
normalize(a**j * G * K, (j, k)) ? T(j=0, k=0)
normalize(a**j * G * K, (j, k)) ? T(j>0)
normalize(a**j * G * K, (j, k)) ? T(k | j)
normalize(a**j * G * K, (j, k)) ? mean(T(j))
normalize(a**j * G * K, (j, k)).sum(j, k)
normalize(a**j * G, i).sum(j)
normalize(a**j * G, j).at(j=0).at(i=2) * b
normalize(a**j * G, j).rename(i=m)
normalize(normalize(a**j * G, j) * W * (i != 1), i)
normalize(normalize(a**j * G, j), i)
softmax(a * (log(normalize(b**j * M, j)) - c * i), i)
softmax(a * (normalize(b**j * G, j, 'zero') * log(normalize(K, j))).sum(j), k)
softmax(a * log(normalize(J * softmax(a * log(normalize(J * softmax(a * log(W), i), j)), i), j)), i)
""")


@pytest.mark.parametrize("text", CASES)
def test_a_plan_gives_the_exact_cells(text, monkeypatch):
    np.testing.assert_allclose(planned(text), exact(text), rtol=1e-11, atol=0)
    # Large tables take other routes. These are the same routes, on tables small enough to check.
    monkeypatch.setattr(masks, "SLAB", 3 + len(text) % 8)
    for small in (3, 8):
        for module in (masks, factors):
            monkeypatch.setattr(module, "SMALL", small)
        np.testing.assert_allclose(planned(text), exact(text), rtol=1e-11, atol=0)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("log(c)", {"c": -1}),
        ("log(g)", {"g": 0}),
        ("log(c * W)", {"c": 0}),
        ("log(c - n)", {"c": -2}),
        ("log(1 - a)", {"a": 2}),
        ("log(1 - a)", {"a": 1}),
        ("log(1 - 2 * p)", {"p": 0.75}),
        ("log(1 + c)", {"c": -2}),
        ("log(a * c + 1)", {"c": -2}),
        ("log(a * g + g)", {"g": 0}),
        ("log(log(a))", {"a": 0.5}),
        ("log(1 + log(a))", {"a": 0.25}),
        ("log(-log(a))", {}),
        ("log((a**j * S).sum(j))", {}),
        ("log(((c + j) * W).sum(j))", {"c": -9}),
        ("log(a * table([1, 2, -1], i) + 1)", {}),
        ("log(a * table([F(1, 10**400), 1, -1], i))", {}),
        ("1 / c", {"c": 0}),
        ("1 / (c - I)", {"c": 3}),
        ("M / (g * W)", {"g": 0}),
        ("c * log(M)", {"c": -1}),
        ("log(M) * (c + I)", {"c": -3}),
        ("c / M", {"c": 0}),
        ("G ** g", {"g": 0}),
        ("normalize(c * W, j)", {"c": -1}),
        ("normalize(g * W, j)", {"g": 0}),
        ("normalize(a - j, j)", {}),
        # Differences that are 0, or of either sign, but for rounding.
        ("1 / (a * 0.1 + a * 0.2 - 0.3 * b)", {"a": 1, "b": 1}),
        ("1 / (a * 0.1 + 0.2 + c * 0.3)", {"a": 1, "c": -1}),
        ("1 / (b * (a / 49 * 49 + a / 3 - b * 4 / 3))", {"a": 1, "b": 1}),
        ("log(exp(log(3 + a) / 2) ** 2 - 3 - b + 1e-15)", {"a": 2, "b": 2}),
        ("1 / log(a * 0.1 + a * 0.7 + 0.2 + 1e-15)", {"a": 1}),
        ("1 / (a**i * table([0.1, 0.2, -0.3], i)).sum(i)", {"a": 1}),
        ("normalize((a * table([0.1, 0.2, -0.3], i) * J).sum(i), j)", {}),
        ("1 / log(table([1.1, 1.3, F(100, 143)], i)).sum(i)", {}),
        ("1 / ((a**i * table([0.1, 0.2, -0.3], i)).sum(i) * b**j + 0 * j).sum(j)", {"a": 1}),
        ("1 / ((a * 0.1 + a * 0.2 - 0.3 * b) * J + 0 * c).sum(j)", {"a": 1, "b": 1}),
        ("1 / (a * 0.1 - b)", {"a": 1, "b": 0.10009}),  # more than ten bits are lost
        ("1 / (exp(1) * exp(2) - exp(3) * (1 + 1e-15))", {}),
        ("1 / (exp(1) * exp(2) * (1 + 1e-15) - exp(3))", {}),
        ("normalize((exp(1) * exp(2) * (1 + 1e-15) - exp(3)) * J * a, j)", {}),
        ("log(exp(1) * exp(2) * (1 + 1e-15) - exp(3) + a)", {"a": 1e-20}),
        ("1 / log(exp(1e-15))  + 1 / log(exp(1) / exp(1 - 1e-15) + 0 * a)", {}),
        ("1 / log(1 + table([1e-15, 1, 2], i))", {}),
        ("1 / (exp(1) * exp(2) + -exp(3) * (1 + 1e-15) * table([1, -1], k))", {}),
        ("1 / (exp(I) * 1e9 - exp(I + 1e-13) * 1e9)", {}),
        ("1 / (((a * 0.1 + a * 0.2 - 0.3 * b) + 0 * J) * (b + J)).sum(j)", {"a": 1, "b": 1}),
        ("1 / (1e9 * a**i * table([0.1, 0.2, -0.3], i)).sum(i)", {"a": 1}),
        ("log(table([3, 0.5, 2], i) - p)", {"p": 0.75}),
        ("log(1 / (1 + a) - p)", {"p": 0.75}),
        ("log(g * g)", {"g": 0}),
        ("log(exp(c) - 0.5)", {"c": -2}),
        ("log(W - p)", {"p": 0.75}),
        ("log(log(a) - n)", {"a": 0.01}),
        ("1 / (a**i * table([1e-21, 2e-21, -3e-21], i) * W.at(j=0) / W.at(j=0)).sum(i)", {"a": 1}),
        ("1 / (a**i * table([1e-21, 2e-21, -3.00000000001e-21], i)).sum(i)", {"a": 1}),
        ("1 / ((a + J) * 0.1 + (b + J) * 0.2 - (p + J) * 0.30000000000001).sum(j)", {"a": 0.5, "b": 0.5, "p": 0.5}),
        ("1 / (table([1, -1], k) * exp(1) * exp(2) + table([-1, 3], k) * exp(3 + 1e-14))", {}),
    ],
)
@pytest.mark.parametrize("small", [3, 4096])
def test_a_plan_declines_where_what_it_assumed_is_not_sure(monkeypatch, text, point, small):
    monkeypatch.setattr(factors, "SMALL", small)
    try:
        assert planned(text, **point) is None
    except Unplannable as reason:
        assert "negative" in str(reason)


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("1 / c", {"c": -2}),
        ("1 / (a - b)", {"a": 1, "b": 1 + 2**-50}),
        ("1 / (a * 0.1 - b)", {"a": 1, "b": 0.1001}),
        ("log(M * (c + j))", {"c": 0.5}),
        ("log((j > 0) * (c + j))", {"c": -0.5}),
        ("log((c + j) * (j > 0) / (j > 0))", {"c": -0.5}),
        ("(c + j) * log(j < 2)", {"c": -1.5}),
        ("(j > 0) / ((c + j) * (j > 0))", {"c": 0}),
        ("log(a * S * (S > 0))", {}),
        ("a * c + g", {"c": -1, "g": 0}),
        ("(c * W) ** 2", {"c": -1}),
        ("((((u + b)**a + 1)**a - 45) * (u > 4)) ** -a", {}),  # negative where u <= 4, and so on average
    ],
)
def test_a_plan_assumes_nothing_of_cells_that_do_not_need_it(text, point):
    np.testing.assert_allclose(planned(text, **point), exact(text, **point), rtol=1e-8)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("log(a * S)", "negative"),
        ("log(-a)", "negative"),
        ("log(log(M))", "negative"),
        ("log(2 * a * M) ** 2", "negative"),
        ("normalize(a / M, j)", "infinite"),
        ("c * (M / M)", "depends on the parameters"),
        ("(M / M) * (a + log(b))", "depends on the parameters"),
        ("log(a * W) * (M / M)", "depends on the parameters"),
        ("(c * (M / M)) * (a + W)", "depends on the parameters"),
        ("(c * (M / M)) - 1 / M + 1 / M", "depends on the parameters"),
        ("normalize(g * (M / M) * M.at(i=0), j)", "depends on the parameters"),
    ],
)
def test_what_the_rules_cannot_settle_is_not_planned(text, reason):
    with pytest.raises(Unplannable, match=reason):
        program_of(text)


@pytest.mark.parametrize(
    ("text", "most", "rules"),
    [
        ("a * b / (b * a)", 0, "cancel"),
        ("a * W - W * a", 0, "cancel"),
        ("(a + b) - (a + b)", 0, "cancel"),
        ("1 * a", 0, ""),
        ("a * W", 11, "merge-equal"),
        ("a * M", 0, "zero-pattern"),
        ("a * table([2, 2, 2], i)", 1, ""),
        ("a * table([2, 5, 2], i)", 2, "merge-equal"),
        ("a * I * J * W", 27, ""),
        ("a * W + a * J", 11, "merge-equal"),
        ("a * M + b * M", 1, "zero-pattern"),
        ("(a * I * b**j).sum(j)", 9, "factor-out matrix-product zero-pattern"),
        ("(a**j * W).sum(j)", 7, "matrix-product zero-pattern"),
        ("(a**j * M).sum(j)", 6, "matrix-product needed-cells zero-pattern"),
        ("(a**j * (j == i)).sum(j)", 3, "needed-cells zero-pattern"),
        ("(a**i * b**j * p**k).sum(i, j, k)", 14, "factor-out matrix-product zero-pattern"),
        ("(a**i * W * K * b**k).sum(i, j, k)", 15, "factor-out matrix-product merge-equal zero-pattern"),
        ("(W * K).sum(j) * a", 6, "zero-pattern"),
        ("exp(log(a) + log(b))", 1, "exp-of-sum"),
        ("exp(a * log(W))", 11, "merge-equal"),
        ("exp(a * (log(I * b) + log(J)))", 23, "exp-of-sum log-of-product"),
        ("exp(a * I + b * J)", 31, ""),
        ("exp(a * I + b * I)", 7, ""),
        ("exp(a * (log(M * J) - c * I))", 16, "exp-of-sum needed-cells zero-pattern"),
        ("log(a * I * J)", 27, "log-of-product"),
        ("log((a + I) ** b)", 9, "log-of-power"),
        ("log(((a + I) ** b) ** a)", 10, "log-of-power"),
        ("(a * I) ** 2", 4, "whole-power"),
        ("(a + I) ** 3", 6, ""),
        ("(c + I) ** 4", 9, "whole-power"),
        ("(c + I) ** 3", 9, "whole-power"),
        ("(c + I) ** 64", 21, "whole-power"),
        ("log(1 - p)", 2, ""),
        ("log(2 - a)", 3, "assume-positive"),
        ("1 / (a ** c)", 2, ""),
        ("normalize(a**j * I * b, j)", 9, "cancel matrix-product zero-pattern"),
        ("normalize(a**j * W, j)", 31, "matrix-product zero-pattern"),
        ("normalize(a**j * W, j).at(i=1)", 13, "matrix-product select-first zero-pattern"),
        ("normalize(a**j * W * K, (j, k)).sum(k)", 27, "factor-out matrix-product needed-cells sum-first zero-pattern"),
        ("normalize(a**j * W, j).at(j=1)", 22, "matrix-product needed-cells zero-pattern"),
        ("normalize(a**j * (i == j), j)", 0, "certain-rows zero-pattern"),
        ("(a + W).at(i=0)", 4, "merge-equal needed-cells"),
        ("(a + W) * M", 6, "merge-equal needed-cells zero-pattern"),
        ("(a + W) / (b + W) * M", 18, "merge-equal needed-cells zero-pattern"),
        ("((W**a + 1)**a + 1)**a", 80, "matrix-product merge-equal rescale"),
        ("log(a**j * G).sum(i)", 0, "log-of-product zero-pattern"),
        ("(a * M).sum(j) + (a * (1 - M)).sum(j)", 1, "factor-out zero-pattern"),
    ],
)
def test_the_rules_that_a_shape_calls_for_fire_and_keep_its_values_few(text, most, rules):
    """`most` is a budget: the values that the plan computes for each point, which no change should raise."""
    program = program_of(text)
    assert sum(step.size for step in program.steps if step.operands) <= most
    assert sorted(program.rules) == rules.split()
    np.testing.assert_allclose(planned(text), exact(text), rtol=1e-11)


@pytest.mark.parametrize(
    "text",
    [
        "log(exp(c) + a)",
        "log(a**c * I + 1)",
        "log(3 - p)",
        "log((a * G + b * M).sum(j) + 1)",
        "log((a**j * G).sum(j))",
        "log((G * K).sum(j) + a)",
        "log(a * table([F(1, 10**400), 1, 2], i) + 1)",
        "log(a * table([1e-305, 1, 2], i) + exp(-800 * I))",
        "log((a * G) ** 2)",
        "log(exp(c) - n)",
        "log(g * g - n)",
        "log((1 - p) * (2 - p))",
        "log(table([3, 1, 2], i) - p)",
    ],
)
def test_what_is_plainly_positive_is_not_checked_at_each_point(text):
    steps = program_of(text).steps
    assert "require" not in {step.operation for step in steps}
    assert all(step.positive for step in steps if step.operation in ("matrix", "exp", "power") or step.name == "a")


@pytest.mark.parametrize(
    "text",
    [
        "g + c",
        "g * a + g * g",
        "1 - 2 * p",
        "I - 3 * a",
        "table([1, 2, 1.25], i) - a",
        "p - 1 + a * n",
        "(a + g * I) - 2",
        "exp(c) + log(p)",
        "(a**j * S).sum(j)",
        "(a**j * S * J).sum(j)",
        "((c - j) * W).sum(j)",
        "a * table([F(-1, 10**400), 1, 2], i) + 1",
        "S * a + S * S",
    ],
)
def test_a_step_is_marked_positive_only_if_it_is(text):
    program = program_of(text)
    point = {name: np.array([x]) for name, x in (POINT | {"g": 0.0, "c": -1.0, "p": 0.75}).items()}
    for step in program.steps:
        assert step.operation in get_args(Operation)
        assert not step.positive or step.constant or (rescue(replace(program, result=step), point, 1)[0] > 0).all()
        assert not (step.positive and step.constant) or (step.constant.mantissa > 0).all()


@pytest.mark.parametrize("query", ["T(j=2)", "T(j>=1)", "T", "T(j=2, k=0 | i=0)"])
def test_no_probability_is_rounded_to_more_than_one(query):
    text = f"normalize(a**j * exp(99 * (j == 2) * (k == 0)) * W * I / (b + J) * (K + 1), (j, k)) ? {query}"
    program = program_of(text)
    for a in np.linspace(0.3, 3, 25):
        values = rescue(program, {name: np.array([x]) for name, x in (POINT | {"a": a}).items()}, 1)[0]
        assert 1 - 1e-14 < values[0].take(program.slots).max() <= 1


def test_a_cell_alone_in_its_row_is_exactly_one():
    for text in ("normalize(a**i + 0 * one, one)", "normalize(a**j * W * (i == j), j)"):
        assert not program_of(text).steps and set(planned(text)) <= {0, 1}


def test_each_step_names_the_table_that_it_was_made_for():
    def model():
        a = Parameter("a", 1)
        weights = (a + NAMES["I"]) * NAMES["W"]
        shares = gricean_spec.normalize(weights, i)
        return Model({"T": gricean_spec.exp(shares * shares)})

    query = load(model).query("T", ["a"])
    tables = {step.operation: step.table for step in plan(query.node, ("i", "j"), False).steps}
    assert [tables[name] for name in ("add", "matrix", "exp")] == ["weights", "shares", "T"]
    assert tables["require"] is not None


@pytest.mark.parametrize(
    ("module", "limit", "size", "reason"),
    [(limits, "STORED_CELLS", 12, "too large"), (contraction, "MOST_ENTRIES", 12, "too many")],
)
def test_a_table_past_a_limit_is_not_planned(monkeypatch, module, limit, size, reason):
    question(text := "(a**j * W).sum(j)")
    monkeypatch.setattr(module, limit, size)
    program_of(text)
    monkeypatch.setattr(module, limit, size - 1)
    with pytest.raises(Unplannable, match=reason):
        program_of(text)


@pytest.mark.parametrize("repeats", [0, 5, 150])
def test_a_large_table_keeps_its_values_whether_or_not_they_repeat(monkeypatch, repeats):
    monkeypatch.setattr(factors, "SMALL", 10)
    values = np.random.default_rng(0).permutation(
        np.r_[3 * np.arange(200 - repeats) + 1.5, [7.25, 3.25, 7.25, 7.25, 99.25] * (repeats // 5)]
    )
    t = table(values, Axis("long", range(200))) + NAMES["a"]
    program = plan(load(Model({"T": t})).query("T", ["a"]).node, ("long",), False)
    np.testing.assert_array_equal(rescue(program, {"a": np.array([2.0])}, 1)[0][0].take(program.slots), values + 2)
    assert program.work <= (200 if repeats < 100 else 120)


def test_equal_codes_are_one_object_and_unequal_ones_are_not():
    context, codes = Context(1e300), np.arange(5000)
    changed = codes.copy()
    changed[1] = 0
    assert context.shared(codes) is context.shared(codes.copy()) is not context.shared(changed)


def test_only_a_probability_is_held_to_one():
    query, point = question("a * I / 4"), {"a": np.array([1.0])}
    for is_probability, expected in ((False, [0.5, 0.75, 1.75]), (True, [0.5, 0.75, 1])):
        program = plan(query.node, ("i",), is_probability)
        assert rescue(program, point, 1)[0][0].take(program.slots).tolist() == expected


def test_a_table_without_parameters_needs_no_steps():
    assert not program_of("normalize(G, j) * exp(I) + log(J)").steps


def test_a_drifting_scale_is_taken_out_before_a_power():
    def rescales(text):
        return "rescale" in program_of(text).rules

    assert [rescales(f"table([{x}, 2 * {x}], k) ** a") for x in (1e-9, 1e-7, 1e7, 1e9)] == [1, 0, 0, 1]
    assert [rescales(f"((Axis('w', range(1, {n} + 1)) + b)**a + 1)**a") for n in (31, 32)] == [0, 1]
    # With its scale out, a table of equal huge numbers is not raised to the power at all.
    text = "normalize(table([1e200, 2e200], k) ** a, k)"
    assert max(step.constant.doubles().max() for step in program_of(text).steps if step.constant) < 2


@pytest.mark.parametrize(
    ("factor", "point"),
    [
        ("exp(c) - 0.5", {"c": -2}),
        ("W - p", {"p": 0.75}),
        ("log(a) - n", {"a": 0.01}),
        ("log(a) + b", {"a": 0.01}),
        ("g + g * g", {"g": 0}),
        ("a + c", {"c": -2}),
    ],
)
def test_bounds_do_not_vouch_for_the_sign_of_an_infinity_that_they_cannot_know(monkeypatch, factor, point):
    monkeypatch.setattr(factors, "SMALL", 3)
    assert planned(f"({factor}) * log(k)", **point) is None
