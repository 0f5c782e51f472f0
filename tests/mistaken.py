"""RSA in plain NumPy, with each known mistake as a switch. It shares no code with gricean.

Each function takes the names of its switches first, so `partial(game, {"cost added"}, "L1")` is a candidate.
"""

from dataclasses import dataclass, field
from functools import partial
from math import comb

import numpy as np

import gricean
from gricean.checking import Mismatch


def normalize(x, on=(), axis=-1):
    total = x.sum(axis, keepdims=True)
    if "empty rows are uniform" in on:
        return np.where(total == 0, x.dtype.type(1 / x.shape[axis]), x / total)
    if "empty rows are guarded" in on:
        return np.where(total == 0, 0, x / total)
    return x / total


def recycled(vector, matrix):
    """As R repeats a vector to fill a matrix: down the columns."""
    return np.resize(vector, matrix.size).reshape(matrix.shape, order="F")


def speak(on, listener, costs, alpha):
    """From [utterance, state] to [state, utterance]."""
    p = listener.T
    if "cost from probability" in on:
        return normalize(p**alpha - costs, on)
    utility = np.log(p + 1e-10) if "smoothing" in on else np.log(p + 3e-10) if "odd smoothing" in on else np.log(p)
    if "false words said" in on:
        utility = p
    if "probability as utility" in on:
        utility = np.where(p > 0, p, -np.inf)
    if "truth times log" in on:
        utility = (p > 0) * np.log(p)
    if "log base 2" in on:
        utility = np.log2(p)
    if "cost squared" in on:
        costs = costs**2
    costs = -costs if "cost added" in on else 0 * costs if "cost dropped" in on else costs
    alpha = 1 / alpha if "alpha as temperature" in on else 1 if "alpha ignored" in on else alpha
    score = alpha * utility - costs if "cost outside alpha" in on else alpha * (utility - costs)
    if "best response" in on:
        return normalize(np.isclose(score, score.max(1, keepdims=True), 1e-6, 1e-6).astype(p.dtype), on)
    if "totals recycled" in on:
        return np.exp(score) / recycled(np.exp(score).sum(1), listener).T
    return normalize(np.exp(score), on, axis=0 if "wrong axis" in on else 1)


def game(on, table, lexicon, prior, costs, alpha, utterances):
    kind = np.float32 if "single" in on else np.float64
    if "rounded" in on:
        prior, costs = prior.round(4), costs.round(4)
    lexicon, prior, costs = (x.astype(kind) for x in (lexicon, prior, costs))
    if "prior recycled" in on:
        prior = recycled(prior, lexicon)
    if "by position" in on:
        costs = costs[np.argsort(utterances)]
    if "soft meanings" in on:
        lexicon = np.where(lexicon > 0, 0.999, 0.001).astype(kind)
    depth = int(table[1]) + ("too deep" in on) - ("too shallow" in on)
    speaker = normalize(lexicon.T, on)
    meaning = speaker.T if "literal speaker" in on else lexicon
    listener = normalize(meaning if "flat literal" in on else meaning * prior, on)
    if "not normalised" in on:
        listener = lexicon
    for level in range(1, depth + 1):
        speaker = speak(on, listener, costs, alpha)
        skips = "prior missing" in on or ("prior skipped" in on and level < depth)
        power = 0 if skips else 2 if "prior twice" in on else 0.5 if "root of prior" in on else 1
        listener = normalize(speaker.T * prior**power, on)
    result = speaker if table[0] == "S" else listener
    return result.T if "transposed" in on else result


def game_without_costs(on, table, lexicon, prior, alpha, utterances):
    costs = np.zeros(len(lexicon))
    costs[-1] = 5 * ("default cost" in on)
    return game(on, table, lexicon, prior, costs, alpha, utterances)


def game_in_logs(on, table, lexicon, prior, costs, alpha):
    """Right at any input. Without its guard, a row with no mass gives NaN."""

    def log_normalize(x):
        top = x.max(1, keepdims=True)
        result = x - top - np.log(np.exp(x - top).sum(1, keepdims=True))
        return result if "unguarded" in on else np.where(top == -np.inf, -np.inf, result)

    if "rounded" in on:
        prior, costs = prior.round(4), costs.round(4)
    listener = log_normalize(np.log(lexicon) + np.log(prior))
    for _ in range(int(table[1])):
        speaker = log_normalize(alpha * (listener.T - costs))
        listener = log_normalize(speaker.T + np.log(prior))
    return np.exp(speaker if table[0] == "S" else listener)


def apples(model, on, table, n, base_rate, alpha, null_weight=0):
    s = np.arange(n + 1)
    patterns = np.array([comb(n, k) for k in s], float)
    prior = patterns * base_rate**s * (1 - base_rate) ** (n - s)
    seen = np.array(
        [[[comb(k, o) * comb(n - k, a - o) / comb(n, a) if o <= a else 0 for k in s] for o in s] for a in s]
    )
    words = {
        "joint": [s == n, s > 0, s == 0, s >= 0],
        "paper": [s == 0, s > 0, s == n],
        "book": [s == n, s > 0, s == 0],
    }
    true = np.array(words[model], float)
    weight = np.array([1, 1, 1, null_weight * ("silent" not in on)])[: len(true)]
    if model == "book":
        L0 = normalize(true) if "other grain" in on else true / (true @ patterns)[:, None]
    else:
        L0 = normalize(true * (patterns if "other grain" in on else prior if model == "joint" else 1))
    belief = normalize(seen * prior)  # [access, observed, state]
    if "averaged speakers" in on:
        S1 = belief @ normalize(weight * L0.T**alpha)
    elif "averaged weights" in on or (model == "book" and "averaged utilities" not in on):
        S1 = normalize(weight * (belief @ L0.T**alpha))
    else:
        terms = belief[:, :, None, :] * np.log(L0 + 1e-10 if "smoothing" in on else L0)
        if "0 log 0" not in on:
            terms = np.where(belief[:, :, None, :] == 0, 0, terms)
        odds = weight * np.exp(alpha * terms.sum(-1))
        S1 = normalize(odds, ["empty rows are uniform" if "any word" in on else "empty rows are guarded"])
    if table == "S1":
        return S1
    joint = np.where(seen[..., None] == 0, 0, prior[:, None] * seen[..., None] * S1[:, :, None, :])
    joint = joint.transpose(3, 2, 0, 1)  # [utterance, state, access, observed]
    return normalize(joint, axis=(1, 2, 3)) if model == "joint" else normalize(joint.sum(3).transpose(0, 2, 1))


def joint(on, table, n, base_rate, alpha, null_weight):
    return apples("joint", on, table, n, base_rate, alpha, null_weight)


def paper(on, table, n, base_rate, alpha):
    return apples("paper", on, table, n, base_rate, alpha)


def book(on, table, n, base_rate, alpha):
    return apples("book", on, table, n, base_rate, alpha)


def irony(on, table, alpha, weight_state, weight_valence, weight_arousal):
    valence, arousal = (
        np.array([[0.99, 0.01], [0.5, 0.5], [0.01, 0.99]]),
        np.array([[0.1, 0.9], [0.9, 0.1], [0.1, 0.9]]),
    )
    feelings = valence[:, :, None] * arousal[:, None, :]
    L0 = np.eye(3)[:, :, None, None] * feelings  # [utterance, state, valence, arousal]
    speakers = [normalize(L0.sum(rest, keepdims=True) ** alpha, axis=0) for rest in [(2, 3), (1, 3), (1, 2)]]
    weights = [1, 1, 1] if "latent prior ignored" in on else [weight_state, weight_valence, weight_arousal]
    mixed = sum(weight * speaker for weight, speaker in zip(weights, speakers, strict=True))
    return normalize(np.array([1, 50, 50])[:, None, None] * feelings * mixed, axis=(1, 2, 3))


def politeness(on, table, alpha, cost_not):
    from gricean_spec.models.politeness import TRUTH  # the published ratings

    L0 = normalize(np.array(list(TRUTH.values())))
    phi, informative, kind = np.arange(20)[:, None] / 20, np.log(L0.T)[:, None], L0 @ np.arange(4)
    weigh = np.add if "weights added" in on else np.multiply
    utility = weigh(phi, informative) + weigh(1 - phi, kind)
    return normalize(np.exp(alpha * (utility - cost_not * (np.arange(8) >= 4))))


MODELS = {joint: "apples-joint", paper: "goodman-stuhlmuller", book: "apples-knowledge"}
MODELS |= {irony: "irony", politeness: "politeness"}


@dataclass(frozen=True)
class Trial:
    """An implementation with some switches on, and the kinds that should be named."""

    row: str
    switches: str
    names: str
    function: object = game
    table: str = "L1"
    options: dict = field(default_factory=dict)

    def __str__(self):
        return f"{self.switches} in {self.table} of {self.model}" + " (extreme)" * ("extreme" in self.options)

    @property
    def model(self):
        return MODELS.get(self.function, "reference-game")

    @property
    def candidate(self):
        return partial(self.function, set(self.switches.split(", ")), self.table)

    def report(self, **options):
        depth = {"depth": int(self.table[1])} if self.model == "reference-game" else {}
        try:
            return gricean.check(self.model, self.table, self.candidate, **depth, **self.options, **options)
        except Mismatch as mismatch:
            return mismatch.report

    def is_named_in(self, report):
        return {kind.name for kind in report.diagnosis} == set(self.names.split())


EXTREME = {"extreme": True}

# Row 15, alpha = 0, is outside the range of every shipped model.
SINGLES = [
    Trial("1", "flat literal", "FlatLiteralListener"),
    Trial("2", "prior missing", "PriorMissing"),
    Trial("3", "prior skipped", "PriorSkippedInTheMiddle", table="L2"),
    Trial("4", "prior twice", "PriorCountedTwice"),
    Trial("5", "cost outside alpha", "CostOutsideAlpha"),
    Trial("6", "cost added", "CostAdded"),
    Trial("7", "cost dropped", "CostDropped"),
    Trial("8", "probability as utility", "ProbabilityAsUtility"),
    Trial("9", "false words said", "FalseWordsSaid"),
    Trial("10", "not normalised", "LiteralNotNormalised"),
    Trial("11", "cost from probability", "CostFromProbability"),
    Trial("12", "default cost", "DefaultCostOnLastWord", game_without_costs),
    Trial("13", "smoothing", "Smoothing"),
    Trial("14", "soft meanings", "SoftMeanings"),
    Trial("16", "0 log 0", "ZeroTimesLogZero", joint, "S1"),
    Trial("17", "unguarded", "NothingToNormalise", game_in_logs, options=EXTREME),
    Trial("18", "empty rows are guarded", "Underflow", options=EXTREME),
    Trial("19", "averaged speakers", "AveragedSpeakers", joint),
    Trial("20", "averaged weights", "AveragedWeights", joint),
    Trial("21", "latent prior ignored", "LatentPriorIgnored", irony),
    Trial("22", "weights added", "WeightsAdded", politeness, "S1"),
    Trial("23", "wrong axis", "WrongAxis"),
    Trial("24", "by position", "MatchedByPosition"),
    Trial("25", "other grain", "GrainOfStates", paper),
    Trial("26", "rounded", "InputsRounded", game_in_logs, options=EXTREME),
    Trial("27", "literal speaker", "LiteralSpeakerFirst"),
    Trial("28", "too shallow", "DepthOffByOne"),
    Trial("29", "best response", "BestResponse"),
    Trial("30", "any word", "NoSafeWord", paper),
    Trial("-", "transposed", "Transposed"),
    Trial("-", "alpha ignored", "AlphaIgnored"),
]

IN_R = [
    Trial("-", "prior recycled", "Recycled"),
    Trial("-", "totals recycled", "Recycled"),
    Trial("16", "truth times log", "ZeroTimesLogZero"),
]

_PLAIN = [trial for trial in SINGLES if trial.function in (game, game_without_costs) and not trial.options]
ELSEWHERE = [
    *(Trial(t.row, t.switches, t.names, t.function, "S1") for t in _PLAIN if t.row not in ("2", "3", "4")),
    *(Trial(t.row, t.switches, t.names, t.function, "L2") for t in _PLAIN if t.row not in ("3", "29")),
    Trial("29", "best response, empty rows are guarded", "BestResponse", table="L2"),
    Trial("29+17", "best response", "BestResponse NothingToNormalise", table="L2"),  # A word goes unsaid: 0/0.
    *(Trial(t.row, f"{t.switches}, single", t.names, t.function, t.table) for t in _PLAIN),
    Trial("18", "empty rows are guarded, single", "Underflow", options=EXTREME),
    Trial("19", "averaged speakers", "AveragedSpeakers", paper),
    Trial("19", "averaged speakers", "AveragedSpeakers", book),
    Trial("19", "averaged speakers", "AveragedSpeakers", joint, "S1"),
    Trial("20", "averaged weights", "AveragedWeights", paper),
    Trial("20", "averaged weights", "AveragedWeights", joint, "S1"),
    Trial("20", "averaged utilities", "AveragedUtilities", book),
    Trial("25", "other grain", "GrainOfStates", joint),
    Trial("25", "other grain", "GrainOfStates", book),
    Trial("26", "rounded", "InputsRounded"),
    Trial("28", "too deep", "DepthOffByOne"),
    Trial("30", "silent", "NoSafeWord", joint),
    Trial("30", "smoothing", "Smoothing", paper),
]

PAIRS = [
    Trial("1+2", "flat literal, prior missing", "NoPrior"),
    Trial("1+2+7", "flat literal, prior missing, cost dropped", "NoPrior CostDropped"),
    Trial("1+5", "flat literal, cost outside alpha", "FlatLiteralListener CostOutsideAlpha"),
    Trial("2+6", "prior missing, cost added", "PriorMissing CostAdded"),
    Trial("3+5", "prior skipped, cost outside alpha", "PriorSkippedInTheMiddle CostOutsideAlpha", table="L2"),
    Trial("4+7", "prior twice, cost dropped", "PriorCountedTwice CostDropped"),
    Trial("5+13", "cost outside alpha, smoothing", "CostOutsideAlpha Smoothing"),
    Trial("1+14", "flat literal, soft meanings, single", "FlatLiteralListener SoftMeanings"),
    Trial("8+24", "probability as utility, by position", "ProbabilityAsUtility MatchedByPosition", table="S1"),
    Trial("27+28", "literal speaker, too deep", "LiteralSpeakerFirst DepthOffByOne"),
    Trial("5+T", "cost outside alpha, transposed", "CostOutsideAlpha Transposed"),
    Trial("17+18", "nothing", "NothingToNormalise Underflow", options=EXTREME),
    Trial("19+25", "averaged speakers, other grain", "AveragedSpeakers GrainOfStates", paper),
]

# These return no number at all, as many other faults would. The kind is listed as one that would fit.
ALL_NAN = [Trial("16", "0 log 0", "", *where) for where in ((joint, "L1"), (paper, "S1"), (paper, "L1"))]

UNLISTED = [
    Trial("-", switches, "")
    for switches in ("cost squared", "root of prior", "alpha as temperature", "log base 2", "odd smoothing")
]

CORRECT = [
    *(Trial("-", on, "", game, table) for on in ("nothing", "single") for table in ("L1", "S1", "L2", "L4")),
    Trial("-", "nothing", "", game_without_costs),
    Trial("-", "nothing", "", game_in_logs, "L2", EXTREME),
    *(Trial("-", "nothing", "", function, table) for function in (joint, paper, book) for table in ("S1", "L1")),
    Trial("-", "nothing", "", irony),
    Trial("-", "nothing", "", politeness, "S1"),
]
