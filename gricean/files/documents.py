"""From a path to text, and from text to JSON values, within the limits."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from gricean_spec import limits
from gricean_spec.errors import BadInput, TooLarge, shorten

FilePath = str | os.PathLike[str]

_SPACE = re.compile(r"\s*")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[-\[\]{"0-9ntfNI])')
_SAVE_AS_CSV = 'save it as "CSV UTF-8" or as JSON; from R, with write.csv.'


def read_text(path: FilePath) -> str:
    file = Path(path).expanduser()
    try:
        limits.require(file.stat().st_size, limits.FILE_BYTES, f"bytes in {file.name}", "split the file.")
        with file.open(encoding="utf-8-sig") as stream:
            pieces = []
            while piece := stream.read(2**24):  # A pipe has no size to check beforehand.
                pieces.append(piece)
                limits.require(sum(map(len, pieces)), limits.FILE_BYTES, f"bytes in {file.name}", "split the file.")
                if "\0" in piece:
                    raise BadInput(f"{file.name} is not plain UTF-8 text: it holds NUL bytes", _SAVE_AS_CSV)
    except OSError as error:
        raise BadInput(f"cannot read {shorten(path, 200)}: {error.strerror}", "check the path.") from None
    except UnicodeDecodeError:
        raise BadInput(
            f"{file.name} is not UTF-8 text: a workbook, R data, or in another encoding", _SAVE_AS_CSV
        ) from None
    text = "".join(pieces)
    if not text or text.isspace():
        raise BadInput(f"{file.name} is empty", "check the step that writes it.")
    return text


def is_json(path: FilePath, text: str) -> bool:
    return Path(path).suffix.lower() in (".json", ".jsonl", ".ndjson") or bool(_JSON_START.match(text))


def unboxed(value: Any) -> Any:
    """R has no single values, so jsonlite writes 2 as [2]."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def read_json(path: FilePath) -> Any:
    return parse_json(read_text(path), Path(path).name)


def parse_json(text: str, name: str) -> Any:
    """One JSON value, or a list of them if the text holds several. Decimals keep their digits, as `Decimal`."""
    values = list(json_values(text, name))
    return values[0] if len(values) == 1 else values


def json_values(text: str, name: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_without_repeats)
    position = _after_space(text, 0)
    while True:
        try:
            value, position = decoder.raw_decode(text, position)
            _require_shallow(value, name)
        except json.JSONDecodeError as error:
            found = repr(shorten(text[error.pos : error.pos + 40].split("\n")[0], 30))
            where = "where the text ends" if error.pos >= len(text.rstrip()) else f"at {found}"
            message = f"{name}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}) {where}"
            raise BadInput(
                message, "JSON has no comments or trailing commas, and puts text in double quotes."
            ) from None
        except _Repeated as error:
            raise BadInput(f"{name}: the key {error} appears twice in one object", "keep one of them.") from None
        except RecursionError:
            raise TooLarge(f"{name} is nested past the limit of {limits.NESTING} levels") from None
        except TooLarge:
            raise
        except (ValueError, ArithmeticError):
            raise TooLarge(f"{name} holds a number with too many digits", "write long numbers as text.") from None
        yield value
        if (position := _after_space(text, position)) == len(text):
            return


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


class _Repeated(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise _Repeated(shorten(repr(Counter(key for key, _ in pairs).most_common(1)[0][0])))
    return mapping


def _require_shallow(value: Any, name: str) -> None:
    level = [value] if type(value) in (dict, list) else []
    for _ in range(limits.NESTING):
        children = (parent.values() if type(parent) is dict else parent for parent in level)
        if not (level := [child for group in children for child in group if type(child) in (dict, list)]):
            return
    raise TooLarge(f"{name} is nested past the limit of {limits.NESTING} levels")
