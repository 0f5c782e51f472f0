"""Hypothesis strategies: random programs in the table language, random games, and parameter values."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

import gricean_spec

RANGES = {"alpha": "(0, inf)", "gain": "[0, inf)", "p": "(0, 1)", "mix": "[0, 1]", "cost": "(-inf, inf)"}


def values(within, extreme=False):
    """Doubles in a declared range. `extreme` adds those next to its ends, and very large ones."""
    low = -8.0 if within.low is None else float(within.low)
    high = max(low, 0) + 8.0 if within.high is None else float(within.high)
    options = [
        st.sampled_from([1.0, 2.0, 0.5, 0.25, 3.0, 0.0, -1.0, low, high]),
        st.integers(1, 999).map(lambda i: low + (high - low) * i / 1000),
    ]
    if extreme:
        tiny = st.sampled_from([1e-3, 1e-9, 1e-16, 1e-60, 1e-300])
        huge = st.sampled_from([50.0, 800.0, 1e5, 1e15, 1e290])
        options.append(huge.map(lambda x: -min(x, 1e5)) if within.low is None else tiny.map(lambda x: low + x))
        options.append(huge if within.high is None else tiny.map(lambda x: high - x))
    return st.one_of(options).filter(lambda x: Fraction(x) in within)


def points(model, extreme=False):
    """A double for each parameter of a loaded model."""
    return st.fixed_dictionaries({name: values(p.within, extreme) for name, p in model.parameters.items()})


def at_doubles(model, point):
    """The model at the exact values of doubles, which are not their shortest decimals."""
    return model.with_settings(**{name: Fraction(x) for name, x in point.items()})


def assert_within_promise(actual, expected, sensitivity):
    """The promise on floats: within max(1e-11, 1e-14·K) relatively, down to 1e-300; undefined cells agree."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape
    np.testing.assert_array_equal(np.isnan(actual), np.isnan(expected))
    bound = max(1e-11, 1e-14 * sensitivity)
    if bound < 1:
        np.testing.assert_allclose(actual, expected, rtol=bound, atol=1e-300)
    else:
        assert ((actual >= 0) & (actual <= 1 + 1e-11) | np.isnan(actual)).all()


@st.composite
def games(draw, most=5, depth=3):
    """Settings of `reference-game`. A word may be true of nothing, and a state may have no word."""
    words, states = ([f"{letter}{i}" for i in range(draw(st.integers(1, most)))] for letter in "us")
    truth = st.sampled_from([1, 0, 1, 0, 1, 0.5, 0.001] if draw(st.booleans()) else [1, 0])
    return {
        "lexicon": {u: {s: draw(truth) for s in states} for u in words},
        "prior": {s: draw(st.sampled_from([1, 2, 7, 0.3, 1e-9, 0, 1])) for s in states},
        "costs": {u: draw(st.sampled_from([0, 1, 0.5, 2.25, -1])) for u in words},
        "depth": draw(st.integers(1, depth)),
    }


@dataclass(frozen=True, repr=False)
class Program:
    """The source of a model whose table `T` is a distribution."""

    source: str
    scales: tuple  # the parameters that multiply a utility or stand as an exponent, once for each use

    def load(self, **settings):
        namespace = dict(vars(gricean_spec))
        exec(self.source, namespace)
        return gricean_spec.load(namespace["model"], **settings)

    def sensitivity(self, point):
        """K of the promise on floats."""
        cost = 2 * max(1, abs(point["cost"]))
        return (1 + cost) * math.prod(max(1, point.get(name, 2)) for name in self.scales)

    def __repr__(self):
        return f"Program('''\n{self.source}''', {self.scales})"


@dataclass
class _Writer:
    draw: object
    sizes: dict
    lines: list = field(default_factory=list)
    weights: list = field(default_factory=list)  # (name, axes) of tables that are finite and not negative
    scales: list = field(default_factory=list)

    def pick(self, options):
        return self.draw(st.sampled_from(list(options)))

    def some(self, axes, least=1, most=3):
        axes = sorted(axes)
        return self.draw(st.lists(st.sampled_from(axes), min_size=least, max_size=most, unique=True))

    def constant(self, cells):
        axes = self.some(self.sizes, most=2)
        shape = [self.sizes[axis] for axis in axes]
        listed = np.array([self.pick(cells) for _ in range(math.prod(shape))], dtype=object).reshape(shape).tolist()
        return f"table({str(listed).replace(chr(39), '')}, {', '.join(axes)})", set(axes)

    def scale(self):
        self.scales.append(self.pick(["alpha", "alpha", "gain", "2"]))
        return self.scales[-1]

    def weight(self):
        kind = self.pick(["earlier"] * 4 * bool(self.weights) + ["truth", "truth", "graded", "symbolic", "binomial"])
        if kind == "earlier":
            return self.pick(self.weights[::-1])
        if kind == "binomial":
            axis = self.pick(self.sizes)
            return f"binomial({axis}, {self.sizes[axis] - 1}, {self.pick(['p', 'mix'])})", {axis}
        cells = {"truth": [1, 0, 1], "graded": [1, 3, 0.25, 0, 1e-7, 0.7], "symbolic": [1, "p", "1 - p", "gain", 0]}
        return self.constant(cells[kind])

    def utility(self):
        text, axes = self.weight()
        kind = self.pick(["log", "log", "expected", "plain"])
        text = f"log({text})" if kind != "plain" else f"normalize({text}, over={self.pick(sorted(axes))})"
        if kind == "expected":
            (belief, others), over = self.weight(), self.pick(sorted(axes))
            if over in others and len(axes | others) > 1:
                text, axes = f"(normalize({belief}, over={over}) * {text}).sum({over})", (axes | others) - {over}
        if self.pick([False, True]):
            costs, others = self.constant([0, 1, 2])
            text, axes = f"({text} - {self.pick(['cost * ', ''])}{costs})", axes | others
        return text, axes

    def distribution(self):
        empty = self.pick(["", "", ', empty="zero"', ', empty="uniform"'])
        factor, others = self.weight() if self.pick([True, False]) else ("1", set())
        if self.pick([True, False]):
            text, axes = self.utility()
            over = ", ".join(self.some(axes | others, most=2))
            return f"softmax({self.scale()} * {text}, over=[{over}], weight={factor}{empty})", axes | others
        text, axes = self.weight()
        over = ", ".join(self.some(axes | others, most=2))
        return f"normalize({factor} * {text}, over=[{over}]{empty})", axes | others

    def step(self):
        kind = self.pick(["distribution"] * 5 + ["product", "mixture", "power", "sum", "at", "rename", "pool", "ratio"])
        if kind == "distribution":
            return self.distribution()
        text, axes = self.weight()
        axis, rest = self.pick(sorted(axes)), sorted(set(self.sizes) - axes)
        if kind in ("product", "mixture", "ratio"):
            other, others = self.weight()
            form = {"product": "{} * {}", "mixture": "mix * {} + (1 - mix) * {}", "ratio": "{} / (1 + {})"}[kind]
            return form.format(text, other), axes | others
        if kind == "power":
            return f"{text} ** {self.scale()}", axes
        if kind == "pool":
            given = f", given={rest[0]}" if rest else ""
            return f"pool({text}, over={axis}, by=lambda x, q=0: x > q{given})", axes | set(rest[:1])
        if kind == "rename" and (twins := [other for other in rest if self.sizes[other] == self.sizes[axis]]):
            return f"{text}.rename({axis}={twins[0]})", axes - {axis} | {twins[0]}
        if len(axes) == 1:
            return text, axes
        return f"{text}.sum({axis})" if kind == "sum" else f"{text}.at({axis}=0)", axes - {axis}


@st.composite
def programs(draw, steps=5, most=3):
    """Random models with the parameters of RANGES. They have zeros and undefined rows, and no invalid cell."""
    writer = _Writer(draw, {axis: draw(st.integers(2, most)) for axis in "abc"})
    writer.lines += [f'{axis} = Axis("{axis}", range({size}))' for axis, size in writer.sizes.items()]
    writer.lines += [f'{name} = Parameter("{name}", default=0.5, within="{r}")' for name, r in RANGES.items()]
    for i in range(draw(st.integers(0, steps))):
        text, axes = writer.step()
        writer.lines.append(f"t{i} = {text}")
        writer.weights.append((f"t{i}", axes))
    writer.lines += [f"T = {writer.distribution()[0]}", 'return Model(tables={"T": T})']
    return Program("def model():\n" + "".join(f"    {line}\n" for line in writer.lines), tuple(writer.scales))
