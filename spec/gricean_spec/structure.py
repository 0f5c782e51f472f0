"""The arguments of a model function: their defaults, and values read as the argument's own type."""

import inspect
import json
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from gricean_spec import graph
from gricean_spec.errors import BadInput, did_you_mean, shorten
from gricean_spec.names import check_name
from gricean_spec.numerals import as_float, as_rational, parse_rational, whole_number
from gricean_spec.tables import Table, as_table

Kind = Literal["choice", "boolean", "whole", "real", "word", "list", "table", "any"]
REQUIRED: Any = inspect.Parameter.empty

_KINDS: tuple[tuple[Any, Kind], ...] = (
    (bool, "boolean"),
    (int, "whole"),
    (float | Fraction, "real"),
    (str, "word"),
    (Mapping, "table"),
    (Sequence, "list"),
)


@dataclass(frozen=True)
class Argument:
    name: str
    default: Any
    kind: Kind
    choices: tuple[Any, ...] = ()

    def read(self, value: Any) -> Any:
        """`value` as the model function expects it. Text is what the command line, JSON and the notation give."""
        if value is self.default or (self.default is None and isinstance(value, str) and value in ("None", "null")):
            return self.default
        match self.kind:
            case "choice":
                return self._choose(value, self.choices)
            case "boolean":
                return self._choose(value, (False, True))
            case "whole":
                return whole_number(self._rational(value), self.name)
            case "real":
                return self._real(value)
            case "word" if isinstance(value, str):
                return value
            case "word":
                raise BadInput(f"{self.name} must be a word, and is {shorten(repr(value))}")
        if isinstance(value, str):
            return self._from_text(value.strip())
        return value

    def _choose(self, value: Any, choices: tuple[Any, ...]) -> Any:
        number = parse_rational(value) if isinstance(value, str) else as_rational(value)
        for choice in choices:
            # The command line writes True and None in lower case, but the case of a word matters.
            spelt = isinstance(value, str) and (
                value == str(choice) or (not isinstance(choice, str) and value.capitalize() == str(choice))
            )
            if spelt or (number is not None and number == as_rational(choice)):
                return choice
        names = [str(choice).lower() if isinstance(choice, bool) else choice for choice in choices]
        raise BadInput(f"{self.name} cannot be {shorten(repr(value))}", did_you_mean(value, names))

    def _number(self, value: Any) -> Table:
        try:
            return as_table(value)
        except BadInput as error:
            raise type(error)(f"{self.name} must be a number: {error.message}", error.hint) from None

    def _rational(self, value: Any) -> Fraction:
        if isinstance(value, bool) or (number := graph.rational_of(self._number(value).node)) is None:
            raise BadInput(f"{self.name} must be a rational number, and is {shorten(value)}")
        return number

    def _real(self, value: Any) -> Any:
        number = graph.rational_of(self._number(value).node)
        if number is None:
            return self._number(value)
        decimal = as_float(number)
        return number if decimal is None or isinstance(self.default, Fraction) else decimal

    def _from_text(self, text: str) -> Any:
        if text.startswith(("[", "{")):
            try:
                return json.loads(text)
            except (ValueError, RecursionError) as error:
                raise BadInput(f"{self.name} is not valid JSON: {error}", "put words in double quotes.") from None
        if self.kind == "table":
            hint = f"read it from a file with --set {self.name}=@FILE, or write it as JSON."
            raise BadInput(f"{self.name} must be a table, and is {shorten(repr(text))}", hint)
        if self.kind == "list":
            return [plain_value(item.strip()) for item in text.split(",")]
        return plain_value(text)


def plain_value(text: str) -> Any:
    """Text whose type nothing declares: a number or a Boolean if it reads as one."""
    if (number := parse_rational(text)) is not None:
        return number.numerator if number.denominator == 1 else number
    return {"true": True, "false": False}.get(text.lower(), text)


def _argument(parameter: inspect.Parameter, hint: Any) -> Argument:
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        options = [option for option in typing.get_args(hint) if option is not type(None)]
        hint = float if float in options and int in options else options[0]
    if typing.get_origin(hint) is Literal:
        return Argument(parameter.name, parameter.default, "choice", typing.get_args(hint))
    declared = typing.get_origin(hint) or hint
    example = declared if isinstance(declared, type) and declared is not Any else type(parameter.default)
    kind: Kind = next((kind for base, kind in _KINDS if issubclass(example, base)), "any")
    # An argument that defaults to 1 and has no annotation may well take 1.5.
    return Argument(parameter.name, parameter.default, "any" if kind == "whole" and hint is None else kind)


def arguments_of(function: Callable[..., Any]) -> dict[str, Argument]:
    try:
        hints = typing.get_type_hints(function)
    except (NameError, TypeError):  # Annotations are optional, and need not resolve.
        hints = {}
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise BadInput(f"the model function takes {parameter}", "give each setting a name and a default.")
        check_name(name, "a setting")
        arguments[name] = _argument(parameter, hints.get(name))
    return arguments
