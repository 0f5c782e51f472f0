"""The plan alone, with no slower path to cover for it, must give what the oracle gives."""

import numpy as np
import pytest

from edges.rewrites.small_tables import NAMES, assert_exact, lines, planned, take_as_large
from gricean_spec import Axis, table


def cases(text):
    """Each line, with its tables taken as small, and as large."""
    pairs = [(line, small) for line in lines(text) for small in (4096, 8, 3)]
    return pytest.mark.parametrize(("text", "small"), pairs)


@pytest.fixture
def check(monkeypatch):
    def check(text, small):
        take_as_large(monkeypatch, small, slab=small + len(text) % 8)
        assert_exact(text)

    return check


@cases("""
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
log(M) * (c + 1 / (j > 0))
a / (c + 1 / (j > 0))
a / (1 / M)
log(1 / M)
log(log(M) + M / M + 5)
normalize(1 / M + M / M + a, j)
(1 / (i + j) * (k > 0) * a).sum(j)
exp(log(0 * a) + log(b))
exp(log(0 * a) + b)
""")
def test_zeros_infinities_and_undefined_cells_combine_as_the_semantics_say(check, text, small):
    check(text, small)


@cases("""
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
(a + W) * (b + W) * M * (1 - M) + b
(a + (i == m)).sum(m) * (b + J)
(a + (i == m)).sum(m) * (b + k)
""")
def test_arithmetic_gives_the_exact_cells(check, text, small):
    check(text, small)


@cases("""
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
""")
def test_numbers_beyond_the_range_of_a_double_keep_their_digits(check, text, small):
    check(text, small)


@cases("""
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
log((a + I) ** -1.5)
""")
def test_a_logarithm_gives_the_exact_cells(check, text, small):
    check(text, small)


@cases("""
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
exp(a * (log(table([1e9, 2e9, 5e9], i)) + log(M)))
""")
def test_an_exponential_gives_the_exact_cells(check, text, small):
    check(text, small)


@cases("""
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
(c + I) ** 2 + b
b - (c - I) ** 2
(log(W + 1).sum(j) - 50) ** 3
""")
def test_a_power_gives_the_exact_cells(check, text, small):
    check(text, small)


@cases("""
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
(M * (K > 0)).sum(j) * a
(a**j * M * (1 - M)).sum(j) + b
""")
def test_a_sum_gives_the_exact_cells(check, text, small):
    check(text, small)


@cases("""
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
""")
def test_selecting_and_renaming_give_the_exact_cells(check, text, small):
    check(text, small)


@cases("""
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
def test_a_distribution_gives_the_exact_cells(check, text, small):
    check(text, small)


@pytest.mark.parametrize("special", ["1 / (w != x)", "log(w != x)", "(w != x) / (w != x)"])
@pytest.mark.parametrize("operation", ["+", "-", "*", "/"])
def test_many_special_cells_each_keep_their_place(special, operation):
    left, right = (f"sum({special} + 2 for x in {places})" for places in (range(5), range(3, 8)))
    assert_exact(f"{left} {operation} {right}")


@pytest.mark.parametrize(
    "text",
    [
        "log(a * prod(w != x for x in range(8)))",
        "sum((w != x) / (w != x) for x in range(4)) ** sum((w != x) / (w != x) for x in range(4, 8))",
        "normalize(sum((w != x) / (w != x) for x in range(6)) * (w != 7) * a**k, k)",
        "sum((w != x) / (w != x) for x in range(6)) + 1 / (w != 7) + log(w != 7)",
    ],
)
def test_many_zeros_and_undefined_cells_each_keep_their_place(text):
    assert_exact(text)


@pytest.mark.parametrize("text", ["log(exp(-400 * I))", "log((I / 8) ** (J * 300.5))"])
def test_underflow_is_found_on_a_platform_that_does_not_report_it(monkeypatch, text):
    assert_exact(text)
    errstate = np.errstate
    monkeypatch.setattr(np, "errstate", lambda **_: errstate(all="ignore"))
    assert_exact(text)


def test_a_sum_may_overflow_though_none_of_its_terms_does(monkeypatch):
    long = Axis("long", range(200))
    steps = np.arange(200)[:, None] / 1000
    left, right = 1 + steps * [1, 0.5], 1 + steps * [0.25, 0.5, 1]
    monkeypatch.setitem(NAMES, "Left", table(left * 1e153, long, NAMES["k"]))
    monkeypatch.setitem(NAMES, "Right", table(right * 1e153, long, NAMES["m"]))
    monkeypatch.setitem(NAMES, "long", long)
    np.testing.assert_allclose(planned("(Left * Right).sum(long) * 1e-306"), (left.T @ right).ravel(), rtol=1e-12)


@pytest.mark.parametrize(
    "text",
    lines("""
log(1 + G) / M
log(a * G + b * (j == 1))
normalize(a * G + b * M * (i != 1), j)
(a * W) ** (log(exp(k)).sum(k) + b)
W ** (a - a)
(b + I) * (a + (u == v)).sum(v)
"""),
)
def test_a_zero_or_a_single_number_is_not_lost_from_sight(text):
    assert_exact(text)


@cases("""
normalize(log(1 + a * W), over=j)
normalize(b * log(W + 1), over=j)
log(log(2 + a * W))
log(1 + a * W) ** b
log(a * W) ** 3
""")
def test_a_logarithm_as_a_weight_or_a_base(check, text, small):
    check(text, small)
