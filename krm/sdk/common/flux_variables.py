"""The variables of Flux's `postBuild`, which both `flux-substitute` and `krm flux build` gather."""

import json
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Literal, NamedTuple

from krm.base.base64_text import decoded_text
from krm.base.errors import InputError, Severity
from krm.base.source import Path
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import is_null
from krm.model.items.resource_list import ResourceList
from krm.model.masking.notes import note_resources
from krm.model.resources.annotation_names import SECRET_FIELDS
from krm.model.resources.resource import Resource, string_map
from krm.model.typed.model import EMPTY, Model, Text

_ENCRYPTED = "ENC[AES256_GCM,"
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


class Encrypted(Text):
    """Stands for a value that only the cluster has. Neither an empty one nor a default would be true."""


class PerhapsUnset(Encrypted):
    """Stands for a variable that the cluster may have or lack, so that its default may count."""


def gather_variables(
    post_build: PostBuild,
    find: Callable[[VariableSource], Resource | None],
    items: ResourceList,
    *,
    strict: bool,
) -> dict[str, Variable]:
    """Return the variables by name. A source that cannot be read is reported to `items`."""
    variables: dict[str, Variable] = {}
    for source in post_build.substitute_from:
        found, subject = find(source), f'the {source.kind} "{source.name}"'
        if found is None:
            message = f"{subject} was not found, so its variables are unset"
            severity: Severity = "info" if source.optional else "error" if strict else "warning"
            items.warn("flux-variables-missing", message, at=source.at, help=_PASS_IT, severity=severity)
            continue
        variables |= (added := _variables_in(found))
        if any(isinstance(variable.value, Encrypted) for variable in added.values()):
            message = f"{subject} is encrypted with SOPS, so references to its variables stay in the output"
            items.warn("flux-variables-encrypted", message, at=found.at, help=_PASS_IT)
    return variables | {name: Variable(value) for name, value in post_build.substitute.items()}


def decoded_data(secret: Resource) -> dict[str, str | None]:
    """Return a Secret's `data` as text, with None for a value that is not base64."""
    return {key: decoded_text(text, "replace") for key, text in string_map(secret.body.get("data")).items()}


def is_sops_text(text: str | None) -> bool:
    """Return whether the text is a whole file that SOPS has encrypted, as a generator reads it."""
    return text is not None and "sops" in text and "ENC[" in text


def _variables_in(source: Resource) -> dict[str, Variable]:
    is_secret = source.kind == "Secret"
    if not is_secret:  # a credential among them is followed as one under `substitute` is
        note_resources([SimpleNamespace(body={"substitute": source.body.get("data")}, at=source.at)])
    variables = {}
    for field in ("data", "stringData") if is_secret else ("data",):
        for name, written in string_map(source.body.get(field)).items():
            at = source.at.child(field, name)
            text = "" if is_null(dig(source.body, field, name)) else written
            if is_secret and field == "data" and not text.startswith(_ENCRYPTED):
                if (decoded := decoded_text(text, "replace")) is None:
                    raise InputError("value-invalid", f"data.{name} of {source} is not base64", at)
                text = decoded
            if text.startswith(_ENCRYPTED) or (is_secret and is_sops_text(text)):
                variables[name] = Variable(Encrypted.written(f"${{{name}}}", at))
            else:
                variables[name] = Variable(
                    Text.written(text, at), is_secret or is_secret_field(source, (field, name))
                )
    return variables


def mark_secret_fields(resource: Resource, paths: Sequence[Path]) -> None:
    if paths:
        resource.marks = resource.marks | {SECRET_FIELDS: json.dumps([*secret_fields(resource), *paths])}


def secret_fields(resource: Resource) -> list[Path]:
    """Return the fields into which a Secret's value was substituted. All below them is secret."""
    return [tuple(path) for path in json.loads(resource.marks.get(SECRET_FIELDS, "[]"))]


def is_secret_field(resource: Resource, path: Path) -> bool:
    return any(path[: len(field)] == field for field in secret_fields(resource))
