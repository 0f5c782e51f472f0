"""The inputs of a check: which settings vary, over which values, and what is simpler than a given input."""

import random
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from gricean.checking import games
from gricean.checking.cases import Case
from gricean.checking.mistakes.anatomy import Speaker
from gricean.output.formats import json_value
from gricean_spec import BadInput, Instance
from gricean_spec.errors import did_you_mean, shorten
from gricean_spec.nodes import Variable, walk

Settings = dict[str, Any]

_PLAIN = [Fraction(x) for x in "1 2 1/2 0 3 1/4 3/4 1/10 -1/2 3/2 3/10 13/20 9/10 12/5 -6/5 5".split()]  # noqa: SIM905
_FACTORS = [Fraction(x) for x in ("2", "1/2", "13/10", "7/10")]
_EXTREME = [Fraction(x) for x in ("200", "3000", "100000", "1e-3", "1e-12", "0.999999")]


def conventions(model: Instance) -> set[str]:
    """Settings that choose between rival conventions, or that are off by default. They are sent only on request."""
    chosen = {name for variant in model.equations.model.variants for name in variant.settings}
    unset = {name for name, value in model.structure.items() if value is None}
    return chosen | (unset - set(games.PARTS if games.is_game(model) else ()))


@dataclass(frozen=True, eq=False)
class Space:
    """`sent` settings reach the candidate, and those that are not `fixed` vary."""

    model: Instance
    query: str
    sent: tuple[str, ...]
    fixed: Collection[str] = ()
    extreme: bool = False

    @classmethod
    def of(
        cls, model: Instance, query: str, names: Collection[str] | None, fixed: Collection[str], extreme: bool
    ) -> "Space":
        known = list(model.settings)
        for name in names or ():
            if name not in known:
                raise BadInput(f"{model.name} has no setting {shorten(name)}", did_you_mean(name, known))
        fixed = {*fixed, *model.given, *model.named}
        names = set(known) - (conventions(model) - fixed) if names is None else names
        model.query(query)  # so that a bad query is refused before the candidate starts
        return cls(model, query, tuple(name for name in known if name in names), fixed, extreme)

    @cached_property
    def game(self) -> list[str]:
        parts = [name for name in games.PARTS if name in self.sent and name not in self.fixed]
        # A prior, costs or a query that name labels tie the game to its present ones.
        asked = self.model.query(self.query)
        whole = asked.table is not None and not asked.fixed and set(asked.axes) <= set(self.model.axes.values())
        tied = not whole or any(self.model.structure.get(name) is not None for name in ("prior", "costs", "grain"))
        return [name for name in parts if not (tied and name == "lexicon")] if games.is_game(self.model) else []

    @cached_property
    def options(self) -> dict[str, Any]:
        """The values of each setting that varies on its own, simplest first; or a Hypothesis strategy."""
        found: dict[str, Any] = {}
        generators, numbers = self.model.equations.model.generators, self.model.numbers()
        for name in (name for name in self.sent if name not in self.fixed):
            argument, declared = self.model.family.arguments.get(name), generators.get(name)
            if callable(declared):
                found[name] = declared()
            elif name in numbers:
                found[name] = self._values(self.model.parameters[name], numbers[name], declared)
            elif declared is not None:
                found[name] = list(declared)
            elif argument and argument.kind in ("choice", "boolean"):
                found[name] = list(dict.fromkeys([argument.default, *(argument.choices or (False, True))]))
        return found

    @cached_property
    def _extremes(self) -> list[Fraction]:
        """Each speaker multiplies rounding errors by alpha. Past a gain of 1e5, no code in doubles is right to 1e-9."""
        if not self.extreme:
            return []
        levels = sum(Speaker.of(node) is not None for node in walk(self.model.query(self.query).node))
        return [min(x, Fraction(round(max(_EXTREME) ** (1 / max(levels, 1))))) for x in _EXTREME]

    def _values(self, parameter: Variable, default: Fraction, declared: Sequence[Any] | None) -> list[Any]:
        low, high = parameter.within.low, parameter.within.high
        inside = [low + (high - low) * x for x in _PLAIN if 0 <= x <= 1] if low is not None and high is not None else []
        usual = declared or [default, *_PLAIN, *inside, *(default * factor for factor in _FACTORS)]
        return list(
            dict.fromkeys(x for x in [*usual, *self._extremes] if x in (declared or ()) or x in parameter.within)
        )

    def neutral(self, name: str) -> list[Settings]:
        """Ways to set one setting that hide most mistakes: its default, which is to leave it out, and 1 or 0."""
        values, default = self.options.get(name), self.model.numbers().get(name)
        if default is None or not isinstance(values, list):
            return [{}]
        return [{}, *({name: x} for x in (1, 0) if x in values and x != default)]

    @property
    def varied(self) -> list[str]:
        return [*self.game, *self.options]

    def draw(self, pick: games.Pick, draw: Callable[[Any], Any] | None = None) -> Settings:
        settings = games.draw(self.model, self.game, pick, self.extreme) if self.game else {}
        for name, values in self.options.items():
            if isinstance(values, list):
                settings[name] = pick(values)
            elif draw:
                settings[name] = draw(values)
        return settings

    def spread(self, count: int, seed: int = 0) -> list[Settings]:
        """Inputs with no leaning toward the simple, which are the same on every machine."""
        source = random.Random(seed)
        return [self.draw(lambda values: values[int(source.random() * len(values))]) for _ in range(count)]

    def batches(self, count: int, seed: int) -> Iterator[list[Settings]]:
        """The defaults and spread inputs; then Hypothesis's, which favour edge cases and repeated values.

        The second batch is not made until it is asked for, unless the model's own strategies need Hypothesis anyway.
        """
        has_strategies = not all(isinstance(values, list) for values in self.options.values())
        spread = min(count - 1, count // (4 if has_strategies else 2)) if self.varied else 0
        seen: set[str] = set()

        def fresh(inputs: list[Settings]) -> list[Settings]:
            found = {key: settings for settings in inputs if (key := repr(settings)) not in seen}
            seen.update(found)
            return list(found.values())

        first = fresh([{}, *self.spread(spread, seed)])
        if not has_strategies:
            yield first
        rest = fresh(self._from_hypothesis(count - spread - 1, seed)) if self.varied and count > spread + 1 else []
        yield first + rest if has_strategies else rest

    def _from_hypothesis(self, count: int, seed: int) -> list[Settings]:
        import hypothesis
        from hypothesis import configuration, strategies

        found, bit = [], strategies.booleans()

        @hypothesis.seed(seed)
        @hypothesis.settings(
            hypothesis.settings.get_profile("default"),
            max_examples=count,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(strategies.data())
        def collect(data: Any) -> None:
            # From bits: to draw an integer, Hypothesis reads every local module for constants. That is slow, and
            # would make the inputs depend on what else is imported.
            def pick(values: Sequence[Any]) -> Any:
                bits = (len(values) - 1).bit_length()
                return values[sum(data.draw(bit) << i for i in range(bits)) % len(values)]

            found.append(self.draw(pick, data.draw))

        with tempfile.TemporaryDirectory() as folder:  # or it would leave .hypothesis/ in the user's folder
            configuration.set_hypothesis_home_dir(folder)
            try:
                collect()
            finally:
                configuration.set_hypothesis_home_dir(None)
        return found

    def simpler(self, settings: Settings) -> Iterator[Settings]:
        """Inputs one step simpler, the longest steps first."""
        if self.game:
            yield from ({**settings, **game} for game in games.simpler(settings, self.extreme))
        for name, values in self.options.items():
            if name in settings and isinstance(values, list):
                yield from ({**settings, name: x} for x in values[: min(values.index(settings[name]), 5)])
            elif name in settings:
                yield {key: value for key, value in settings.items() if key != name}

    def case(self, settings: Settings) -> Case | None:
        """None where the query does not fit, as `state=3` does not at n = 2."""
        settings = games.as_settings(settings) if self.game else settings
        try:
            model = self.model.with_settings(**settings)
            query = model.query(self.query)
        except BadInput:
            if not settings:
                raise
            return None
        drawn = {name: games.as_floats(settings[name]) for name in self.game if name in settings}
        is_missing = games.is_game(model) and any(name in games.PARTS and name not in drawn for name in self.sent)
        tables = games.written_out(model) if is_missing else drawn
        values = {**model.structure, **{name: float(x) for name, x in model.numbers().items()}, **tables}
        return Case(model, query, {name: _plain(values[name]) for name in self.sent if name in values})


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return float(value) if isinstance(value, float | Fraction) else json_value(value)
