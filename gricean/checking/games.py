"""Whole reference games as inputs, for a model that takes a `lexicon`, a `prior` and `costs`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from gricean_oracle import exact_doubles
from gricean_spec import Instance
from gricean_spec.games import read_game
from gricean_spec.labels import plain_label
from gricean_spec.questions import Query

PARTS = ("lexicon", "prior", "costs")

_SHAPES = [(2, 2), (3, 2), (2, 3), (4, 3), (3, 4), (3, 3), (5, 3), (4, 3), (5, 4)]  # words, states
_WEIGHTS = [1, 3, 2, 5, 8, 13]
_COSTS = [0, 1, 2, Fraction(1, 2), Fraction(1, 4), Fraction(13, 10), Fraction(1, 3)]
_TINY = [Fraction(1, 10**5), Fraction(1, 10**30), 0]

Game = dict[str, Any]
Pick = Callable[[Sequence[Any]], Any]  # one of some values


def is_game(model: Instance) -> bool:
    return set(PARTS) <= model.structure.keys() and {"utterance", "state"} <= model.axes.keys()


def _shuffled(labels: list[str], pick: Pick) -> list[str]:
    """Out of alphabetical order, which shows code that sorts names and then matches by position."""
    return [labels.pop(pick(range(len(labels)))) for _ in range(len(labels))]


def draw(model: Instance, parts: Collection[str], pick: Pick, extreme: bool) -> Game:
    game: Game = {}
    words, states = (list(model.axes[name].labels) for name in ("utterance", "state"))
    if "lexicon" in parts:
        rows, columns = pick(_SHAPES)
        words = [*_shuffled(list("abcde"[:rows]), pick)]
        states = [*_shuffled([f"s{i + 1}" for i in range(columns)], pick)]
        lexicon = game["lexicon"] = {word: {state: pick([1, 0]) for state in states} for word in words}
        if not (extreme and pick([False, False, True])):
            for row in (row for row in lexicon.values() if not any(row.values())):
                row[pick(states)] = 1
            for state in (state for state in states if not any(row[state] for row in lexicon.values())):
                lexicon[pick(words)][state] = 1
    if "prior" in parts:
        weights = _WEIGHTS + _TINY * (extreme and pick([False, False, True]))
        game["prior"] = {state: pick(weights if i else _WEIGHTS) for i, state in enumerate(states)}
    if "costs" in parts:
        game["costs"] = {word: pick(_COSTS) for word in words}
    return game


def as_settings(settings: Game) -> Game:
    """With the prior as probabilities, since an implementation may take it for normalised."""
    if "prior" not in settings:
        return settings
    total = sum(settings["prior"].values())
    return {**settings, "prior": {state: Fraction(weight) / total for state, weight in settings["prior"].items()}}


def as_floats(cells: Any) -> Any:
    return {label: as_floats(cell) for label, cell in cells.items()} if isinstance(cells, Mapping) else float(cells)


def written_out(model: Instance) -> Game:
    """The lexicon, the prior and the costs, as mappings of floats with every cell."""
    utterance, state, true, prior, cost = read_game(*(model.structure[name] for name in PARTS))
    words, states = ([plain_label(label) for label in axis] for axis in (utterance, state))
    axes = (utterance.dimension, state.dimension)
    asked = ((true, axes), (prior / prior.sum(state), axes[1:]), (cost, axes[:1]))
    cells = [exact_doubles(Query("", t.node, order, (), False, ())).tolist() for t, order in asked]
    return {
        "lexicon": {word: dict(zip(states, row, strict=True)) for word, row in zip(words, cells[0], strict=True)},
        "prior": dict(zip(states, cells[1], strict=True)),
        "costs": dict(zip(words, cells[2], strict=True)),
    }


def transposed_lexicon(model: Instance) -> Game:
    lexicon = written_out(model)["lexicon"]
    return {state: {word: row[state] for word, row in lexicon.items()} for state in next(iter(lexicon.values()))}


def is_whole(lexicon: Mapping[Any, Mapping[Any, Any]]) -> bool:
    """Whether each word is true of something, and each state has a word."""
    rows = [list(row.values()) for row in lexicon.values()]
    return all(map(any, rows)) and all(map(any, zip(*rows, strict=True)))


def _restricted(game: Game, words: Sequence[Any], states: Sequence[Any]) -> Game:
    smaller = {"lexicon": {word: {state: game["lexicon"][word][state] for state in states} for word in words}}
    for name, labels in (("prior", states), ("costs", words)):
        if name in game:
            smaller[name] = {label: game[name][label] for label in labels}
    return smaller


def _smaller(game: Game) -> Iterator[Game]:
    lexicon = game["lexicon"]
    words, states = list(lexicon), list(next(iter(lexicon.values())))
    fewer_words, fewer_states = (
        [[x for x in labels if x != y] for y in labels[::-1] if len(labels) > 1] for labels in (words, states)
    )
    yield from (
        _restricted(game, some, others)
        for some in fewer_words
        for others in fewer_states
        if len(some) > 1 < len(others)
    )
    yield from (_restricted(game, some, states) for some in fewer_words)
    yield from (_restricted(game, words, some) for some in fewer_states)
    if words != sorted(words) or states != sorted(states):
        yield _restricted(game, sorted(words), sorted(states))
    for word in words:
        yield from ({"lexicon": {**lexicon, word: {**lexicon[word], s: 1}}} for s in states if not lexicon[word][s])


def simpler(game: Game, extreme: bool) -> Iterator[Game]:
    for smaller in _smaller(game) if "lexicon" in game else ():
        if (extreme or is_whole(smaller["lexicon"])) and any(smaller.get("prior", {0: 1}).values()):
            yield smaller
    for name, ladder in (("prior", _WEIGHTS + _TINY), ("costs", _COSTS)):
        values = game.get(name, {})
        if set(values.values()) - {ladder[0]}:
            yield {name: dict.fromkeys(values, ladder[0])}
        for label, value in values.items():
            yield from ({name: {**values, label: x}} for x in ladder[: min(ladder.index(value), 2)])
