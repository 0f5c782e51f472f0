"""The model file that a certificate names. A certificate may come from anyone, and loading a file runs it."""

import ast
import hashlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from gricean_oracle.prover.checker.rejection import require
from gricean_spec import BadInput
from gricean_spec.errors import shorten
from gricean_spec.loading import shipped_models

_HINT = "if you trust the model, name it with --model."


def _text(reference: str) -> bytes | None:
    with suppress(OSError, ValueError):
        if reference.lower().endswith(".py") and Path(reference).is_file():
            return Path(reference).read_bytes().replace(b"\r\n", b"\n")
    return None


def source_digest(reference: str) -> str | None:
    text = _text(reference)
    return None if text is None else hashlib.sha256(text).hexdigest()


def _bound_names(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Assign(targets=targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
        case ast.ImportFrom(names=names):
            return [alias.asname or alias.name for alias in names]
    return []


def _is_model(text: bytes) -> bool:
    """Whether it imports gricean and defines `model` at its top level. The text is parsed, and not run."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return False
    modules = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    uses_gricean = any(module.partition(".")[0] in ("gricean", "gricean_spec") for module in modules)
    return uses_gricean and any("model" in _bound_names(statement) for statement in tree.body)


def named_model(reference: str, digest: str | None) -> str:
    """`reference`, if it is a shipped model, or a model file on this machine that has the digest."""
    if reference in shipped_models():
        return reference
    name = shorten(reference)
    if PureWindowsPath(reference).drive.startswith("\\\\"):
        raise BadInput(f"the certificate's model, {name}, is on a network share, and was not run", _HINT)
    if (text := _text(reference)) is None:
        raise BadInput(f"cannot find the certificate's model, {name}", "name it with --model.")
    hint = "to check against it as it is now, name it with --model"
    require(source_digest(reference) == digest, f"the model file {name} has changed; {hint}")
    if not _is_model(text):
        raise BadInput(f"{name} does not both import gricean and define `model`, so it was not run", _HINT)
    return reference
