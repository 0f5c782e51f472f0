"""The envelope of a certificate: which claim about which model it proves. And `verify`."""

import hashlib
import json
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from gricean.output.formats import json_value
from gricean.proving.accounts import range_of
from gricean.proving.sources import named_model, source_digest
from gricean_oracle.cells import to_fmpq
from gricean_oracle.prover.checker.certificates import check
from gricean_oracle.prover.checker.effort import Effort, Exhausted
from gricean_oracle.prover.checker.rejection import Rejected, require
from gricean_oracle.prover.search.splitting import STEPS, require_inhabited
from gricean_spec import BadInput, Instance, load
from gricean_spec.errors import Undecided, shorten
from gricean_spec.nodes import Constant, Node, walk
from gricean_spec.questions import Claim, comparisons

FORMAT, VERSION = "gricean-certificate", 1
_FIELDS: dict[str, Any] = {
    "model": str,
    "source": str | None,
    "settings": dict,
    "claim": str,
    "free": list,
    "where": str | None,
    "equations": str,
    "proof": list,
    "digest": str,
}


@dataclass(frozen=True)
class Verification:
    accepted: bool
    reason: str
    claim: str
    range: str
    model: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)  # those that are neither free nor at their default

    def __bool__(self) -> bool:
        return self.accepted


def changed_settings(model: Instance, claim: Claim) -> dict[str, Any]:
    """The settings that are neither free nor at their default, as JSON values."""
    free, defaults = {variable.name for variable in claim.free}, model.family.arguments
    values = {name: json_value(value) for name, value in model.settings.items() if name not in free}
    return {
        name: value
        for name, value in values.items()
        if name in model.given or (name in defaults and value != json_value(defaults[name].default))
    }


def _equations(claim: Claim) -> str:
    """A digest of all that the claim's truth rests on. Comments, and tables that it does not use, are not in it."""
    parts = [part for formula in (claim.formula, claim.where) if formula for part in comparisons(formula)]
    digest, positions = hashlib.sha256(), dict[Node, int]()
    for node in walk(*claim.free, *(side for part in parts for side in (part.left, part.right))):
        positions[node] = len(positions)
        own = [getattr(node, f.name) for f in fields(node) if f.name in ("operation", "position", "empty", "within")]
        digest.update(repr((type(node).__name__, node.shape, [positions[x] for x in node.operands], own)).encode())
        if isinstance(node, Constant):
            digest.update(" ".join(str(to_fmpq(node.rational(i))) for i in range(len(node.numbers))).encode())
            digest.update(np.ascontiguousarray(node.codes, dtype="<i8").tobytes())
    return digest.hexdigest()


def digest_of(certificate: Mapping[str, Any]) -> str:
    content = {key: value for key, value in certificate.items() if key != "digest"}
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=float).encode()).hexdigest()


def seal(model: Instance, claim: Claim, proof: list[Any]) -> dict[str, Any]:
    certificate = {
        "format": FORMAT,
        "version": VERSION,
        "model": model.family.reference,
        "source": source_digest(model.family.reference),
        "settings": changed_settings(model, claim),
        "claim": claim.text,
        "free": [variable.name for variable in claim.free],
        "where": claim.where_text,
        "equations": _equations(claim),
        "proof": proof,
    }
    return {**certificate, "digest": digest_of(certificate)}


def _read(certificate: Any) -> Mapping[str, Any]:
    if isinstance(certificate, str | os.PathLike):
        from gricean.files import read_json

        certificate = read_json(certificate)
    certificate = getattr(certificate, "certificate", certificate)
    if not isinstance(certificate, Mapping) or certificate.get("format") != FORMAT:
        raise BadInput("this is not a gricean certificate", "make one with `gricean prove … --certificate FILE`.")
    if certificate.get("version") != VERSION:
        version = shorten(repr(certificate.get("version")))
        raise BadInput(f"the certificate has version {version}, and gricean reads {VERSION}", "prove the claim again.")
    if wrong := [key for key, kind in _FIELDS.items() if not isinstance(certificate.get(key, ...), kind)]:
        raise BadInput(f"the certificate's field {wrong[0]} is missing or malformed", "prove the claim again.")
    return certificate


def verify(certificate: Any, model: Any = None, *, time_limit: float = 600) -> Verification:
    """Re-check a certificate (a path, its JSON or a `Proved`) against the model that it names, or against `model`."""
    content = _read(certificate)
    about = {"claim": content["claim"], "range": ""}
    try:
        try:
            require(digest_of(content) == content["digest"], "the certificate was altered")
        except (RecursionError, TypeError, ValueError):
            raise Rejected("the certificate is malformed") from None
        instance = load(named_model(content["model"], content["source"]) if model is None else model)
        try:
            settings = json.loads(json.dumps(content["settings"], default=float))
            free = list(map(str, content["free"]))
            fixed = [name for name in instance.parameters if name in settings]
            instance = instance.with_settings(**settings)
            claim = instance.claim(content["claim"], free, content["where"], fixed)
        except BadInput as error:
            raise Rejected(f"the claim does not fit the model: {error.message}") from None
        about |= {
            "range": range_of(claim),
            "model": instance.family.reference,
            "settings": changed_settings(instance, claim),
        }
        require(_equations(claim) == content["equations"], "the model has changed")
        deadline = time.monotonic() + time_limit
        leaves = check(claim, content["proof"], Effort(1000 * STEPS, deadline))
        require_inhabited(claim, leaves, Effort(STEPS, deadline))
    except Rejected as error:
        return Verification(False, str(error), **about)
    except Exhausted as error:
        raise Undecided(f"the certificate could not be checked: {error}") from None
    return Verification(True, "", **about)
