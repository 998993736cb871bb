"""The variables of Flux's `postBuild`, which both `flux-substitute` and `krm flux build` gather."""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from krm.kyaml.errors import InputError
from krm.kyaml.model import EMPTY, Model, Text
from krm.kyaml.nodes import dig
from krm.kyaml.resource import Resource, string_map
from krm.kyaml.source import Path
from krm.sdk.resource_list import ResourceList

_SECRET_FIELDS = "internal.config.kubernetes.io/secretFields"
_PASS_IT = "give a plain copy of it with krm flux build --vars-from FILE"


class VariableSource(Model):
    kind: Literal["ConfigMap", "Secret"]
    name: str
    optional: bool = False


class PostBuild(Model):
    substitute: Mapping[str, Text] = EMPTY
    """Variables by name. They win over those of `substituteFrom`."""
    substitute_from: Sequence[VariableSource] = ()
    """ConfigMaps and Secrets whose keys are variables. A later one wins."""
    substitute_strategy: Literal["WithVariables", "Always"] = "WithVariables"
    """With `WithVariables`, nothing is substituted unless there is at least one variable."""


class Variable(NamedTuple):
    value: Text
    is_secret: bool = False


def gather_variables(
    post_build: PostBuild, find: Callable[[VariableSource], Resource | None], items: ResourceList
) -> dict[str, Variable]:
    """The variables by name. A source that gives none is reported to `items`."""
    variables: dict[str, Variable] = {}
    for source in post_build.substitute_from:
        found, subject = find(source), f'the {source.kind} "{source.name}"'
        if found is None:
            message = f"{subject} was not found, so its variables are unset"
            severity: Literal["info", "warning"] = "info" if source.optional else "warning"
            items.warn("flux-variables-missing", message, at=source.at, help=_PASS_IT, severity=severity)
        elif _is_encrypted(found):
            message = f"{subject} is encrypted with SOPS, so its variables are unset"
            items.warn("flux-variables-encrypted", message, at=source.at, help=_PASS_IT)
        else:
            variables |= _variables_in(found)
    return variables | {name: Variable(value) for name, value in post_build.substitute.items()}


def decoded_data(secret: Resource) -> dict[str, str | None]:
    """A Secret's `data` as text, with None for a value that is not base64."""
    return {key: _decoded(text) for key, text in string_map(secret.body.get("data")).items()}


def _decoded(text: str) -> str | None:
    try:
        data = base64.b64decode(text.replace("\n", "").replace("\r", ""), validate=True)
    except ValueError:
        return None
    return data.decode(errors="replace")


def is_sops_text(text: str | None) -> bool:
    """Whether this is a whole encrypted file, as a generator reads it."""
    return text is not None and "sops" in text and "ENC[" in text


def _is_encrypted(source: Resource) -> bool:
    texts = [*decoded_data(source).values(), *string_map(source.body.get("stringData")).values()]
    return dig(source.body, "sops", "mac") is not None or any(
        text and (is_sops_text(text) or text.startswith("ENC[AES256_GCM,")) for text in texts
    )


def _variables_in(source: Resource) -> dict[str, Variable]:
    is_secret = source.kind == "Secret"
    fields: dict[str, Mapping[str, str | None]] = {"data": string_map(source.body.get("data"))}
    if is_secret:
        fields = {"data": decoded_data(source), "stringData": string_map(source.body.get("stringData"))}
    variables = {}
    for field, values in fields.items():
        for name, text in values.items():
            at = source.at.child(field, name)
            if text is None:
                raise InputError("value-invalid", f"data.{name} of {source} is not base64", at)
            is_blank = not dig(source.body, field, name) and text in ("null", "~")
            value = Text.written("" if is_blank else text, at)
            variables[name] = Variable(value, is_secret or is_secret_field(source, (field, name)))
    return variables


def mark_secret_fields(resource: Resource, paths: Sequence[Path]) -> None:
    if paths:
        resource.marks = resource.marks | {_SECRET_FIELDS: json.dumps([*secret_fields(resource), *paths])}


def secret_fields(resource: Resource) -> list[Path]:
    """The fields into which a Secret's value was substituted. All that lies below them is secret."""
    return [tuple(path) for path in json.loads(resource.marks.get(_SECRET_FIELDS, "[]"))]


def is_secret_field(resource: Resource, path: Path) -> bool:
    return any(path[: len(field)] == field for field in secret_fields(resource))
