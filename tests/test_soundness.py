"""No wrong verdict on generated claims: each `proved` is tried at points with Arb, and each counterexample replayed.

The claims have constants a hair either side of the truth, ties, closed ends where the support changes, and divisors
that vanish. Their truth at a point is worked out here from certain digits, without the prover or its lowering.
"""

import itertools
import operator
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction as F

import numpy as np
from hypothesis import Phase, assume, given, note, settings
from hypothesis import strategies as st

import gricean
from gricean_oracle import exact_values
from gricean_spec.constants import approximate
from gricean_spec.labels import label_text
from gricean_spec.nodes import variables
from gricean_spec.notation import read_number
from strategies import games, programs

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
WORDS = {"and": operator.and_, "or": operator.or_, "implies": operator.le, "iff": operator.eq}
MARKS = [F(x) for x in ("-3", "-1/2", "0", "1/10", "1/3", "1/2", "4/5", "1", "2", "7")]
HAIR = F(1, 10**35)
SHIPPED = ["qing-franke", "apples-joint", "apples-knowledge", "goodman-stuhlmuller", "irony", "scope-ambiguity"]


@dataclass(frozen=True)
class Bound:
    name: str
    low: F | None
    high: F | None
    closed: tuple

    def text(self):
        signs = ["<=" if closed else "<" for closed in self.closed]
        return [
            f"{a} {sign} {b}"
            for a, sign, b in zip((self.low, self.name), signs, (self.name, self.high), strict=True)
            if None not in (a, b)
        ]

    def holds(self, x):
        above = self.low is None or x > self.low or (self.closed[0] and x == self.low)
        return above and (self.high is None or x < self.high or (self.closed[1] and x == self.high))

    def trials(self):
        ends = [end + step for end in (self.low, self.high) if end is not None for step in (0, HAIR, -HAIR)]
        middle = [] if None in (self.low, self.high) else [(self.low * 37 + self.high * 64) / 101]
        return [x for x in dict.fromkeys([*ends, *middle, *MARKS, F(61), F(-61)]) if self.holds(x)]


@st.composite
def bounds(draw, parameter):
    within = parameter.within
    declared = Bound(parameter.name, within.low, within.high, (within.low_closed, within.high_closed))
    marks = sorted(
        draw(st.lists(st.sampled_from([x for x in MARKS if x in within]), min_size=2, max_size=2, unique=True))
    )
    low, high = ((mark, draw(st.booleans())) if draw(st.booleans()) else None for mark in marks)
    low, high = low or (declared.low, declared.closed[0]), high or (declared.high, declared.closed[1])
    return Bound(parameter.name, low[0], high[0], (low[1], high[1]))


@st.composite
def models(draw):
    kind = draw(st.sampled_from(["program", "program", "game", "shipped"]))
    if kind == "shipped":
        model = gricean.load(draw(st.sampled_from(SHIPPED)))
        return model, draw(st.sampled_from(["S1", "L1"]))
    if kind == "game":
        game = draw(games(most=3, depth=2))
        note(game)
        return gricean.load("reference-game", **game), draw(st.sampled_from("SL")) + str(game["depth"])
    return draw(programs(steps=2)).load(), "T"


@st.composite
def cells(draw, model, name):
    """Mostly one that is neither 0, 1 nor undefined, since those leave little to prove."""
    t = model.tables[name]
    function = gricean.compile(model, f"{name}({t.outcomes[0].name})")
    values = function()
    inner = np.argwhere((values > 0) & (values < 1)).tolist()
    index = draw(st.sampled_from(inner if inner and draw(st.integers(0, 7)) < 7 else list(np.ndindex(values.shape))))
    *given, outcome = (f"{a}={label_text(function.labels[a][i])}" for a, i in zip(function.axes, index, strict=True))
    return f"{name}({outcome} | {', '.join(given)})"


def value(model, text, point):
    (cell,) = exact_values(model.with_settings(**point).query(text)).flat
    return cell


@st.composite
def comparisons(draw, model, table, box):
    cell, other = draw(cells(model, table)), draw(cells(model, table))
    point = {bound.name: draw(st.sampled_from(bound.trials())) for bound in box}
    name, at = box[0].name, f"({point[box[0].name]})"
    there = cell.replace("(", f"[{', '.join(f'{key}={x}' for key, x in point.items())}](", 1)
    pairs = [
        (cell, other),
        (cell, other),
        (cell, there),
        (cell, f"{there} + {draw(st.sampled_from(['1e-30', '-1e-30', '1e-4', '-1e-4']))}"),
        (cell, draw(st.sampled_from(["0", "1", "1/2", "1/3"]))),
        (f"({cell} - {there})**2", "0"),
        (f"{cell} * ({name} - {at}) / ({name} - {at})", cell),
        (f"{cell} / ({name} - {at})**2", "0"),
        (f"{cell} / {other}", "1"),
        (f"log({cell})", f"log({other})"),
        (f"diff({cell}, {name})", "0"),
        (name, f"{at} + {draw(st.sampled_from(['0', 'log(2)/1000']))}"),
    ]
    left, right = draw(st.sampled_from(pairs))
    relation = draw(st.sampled_from(list(RELATIONS)))
    # Most random claims are plainly false, so take one that holds at a point.
    witness = {bound.name: draw(st.sampled_from(bound.trials())) for bound in box}
    true = [r for r in RELATIONS if truth(model, (left, r, right), witness)]
    return left, relation if relation in true or not true else draw(st.sampled_from(true)), right


def truth(model, claim, point):
    """None where the claim is undefined."""
    left, word, right = claim
    if word in WORDS:
        parts = truth(model, left, point), truth(model, right, point)
        return None if None in parts else WORDS[word](*parts)
    sides = [value(model, text, point) for text in (left, right)]
    if not all(side.defined for side in sides):
        return None
    digits = [side.decimal(3) for side in sides]
    if any("inf" in text for text in digits):
        return RELATIONS[word](*(float(text) if "inf" in text else 0 for text in digits))
    difference = value(model, f"({left}) - ({right})", point).decimal(3).split("e")[0]
    return RELATIONS[word](float(difference), 0)


def written(claim):
    left, word, right = claim
    return f"({written(left)}) {word} ({written(right)})" if word in WORDS else f"{left} {word} {right}"


def judge(draw):
    model, table = draw(models())
    used = sorted(variables(model.tables[table].node))
    assume(used)
    free = draw(st.lists(st.sampled_from(used), min_size=1, max_size=3, unique=True))
    box = [draw(bounds(model.parameters[name])) for name in free]
    claim = draw(comparisons(model, table, box))
    if draw(st.integers(0, 3)) == 3:
        claim = (claim, draw(st.sampled_from(list(WORDS))), draw(comparisons(model, table, box)))
    where = " and ".join(text for bound in box for text in bound.text()) or None
    note(f"{model!r}\n{written(claim)}\nfree={free} where={where}")
    points = [dict(zip(free, values, strict=True)) for values in itertools.product(*(b.trials() for b in box))]
    points = points[:: len(points) // 24 + 1] + [
        dict(zip(free, c, strict=True)) for c in itertools.product(*(b.trials()[:2] for b in box))
    ]
    try:
        verdict = gricean.prove(model, written(claim), free=free, where=where, time_limit=3)
    except gricean.BadInput:
        assert any(truth(model, claim, point) is None for point in points)
        return "refused"
    if verdict.verdict == "proved":
        assert [point for point in points if not truth(model, claim, point)] == []
    elif verdict.verdict == "refuted":
        try:
            numbers = {name: approximate(read_number(text)) for name, text in verdict.counterexample.items()}
        except gricean.BadInput:
            return "refuted at a root without a closed form"
        assert all(bound.holds(numbers[bound.name]) for bound in box)
        assert not truth(model, claim, verdict.counterexample)
    return verdict.verdict


def test_no_generated_claim_gets_a_wrong_verdict():
    outcomes = Counter()

    @settings(max_examples=settings().max_examples, phases=[Phase.generate])
    @given(st.data())
    def run(data):
        try:
            outcomes[judge(data.draw)] += 1
        except (gricean.BadInput, gricean.Undecided):  # The truth at a point could not be had.
            outcomes["not judged"] += 1

    run()
    print(dict(outcomes))
    assert min(outcomes["proved"], outcomes["refuted"]) > outcomes.total() / 10
