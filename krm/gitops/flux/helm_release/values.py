"""Compose the values of a HelmRelease from `valuesFrom` and `values`, in helm-controller's very steps."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.base.suggestion import did_you_mean
from krm.gitops.charts.assignments import parse_assignments
from krm.gitops.charts.values import Values, placeholder
from krm.gitops.core.lost_values import lost_values
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.repository import ClusterSettings
from krm.gitops.core.units import OuterValues
from krm.gitops.flux.helm_release.generated_values import generated_from
from krm.gitops.flux.helm_release.spec import Spec, ValuesReference
from krm.gitops.flux.helm_release.unit import HelmReleaseUnit
from krm.kyaml.nodes import Map, dig, leaves, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import describe_type
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.masking.masks import holds_secret_value
from krm.model.masking.notes import note_copied
from krm.model.resources.resource import Resource, string_map
from krm.sdk.common.flux_variables import decoded_data

_ENCRYPTED = "ENC[AES256_GCM,"
_GIVE_A_COPY = "give a plain copy of it with --vars-from FILE"


class Composed(NamedTuple):
    values: Values
    has_secrets: bool
    has_placeholders: bool


class ValuesUnknown(InputError):
    """A whole document of values cannot be seen, so nothing can be said about the release."""

    def __init__(self, why: str, reference: ValuesReference, key: Key) -> None:
        super().__init__("helm-values-unseen", why, reference.at, _GIVE_A_COPY)
        self.key = key


class _Content(NamedTuple):
    text: str
    at: Place
    holder: Resource


def compose_values(
    release: Resource, spec: Spec, objects: ClusterObjects, settings: ClusterSettings, results: list[Result]
) -> Composed:
    at = spec.at.child("values")
    inline = _as_map(to_yaml11_data(dig(release.body, "spec", "values")), at)
    values, has_secrets = Values(), False
    stood_in: dict[str, Place] = {}  # why there are placeholders
    for reference in spec.values_from:
        key = reference.key(Key.of(release).namespace)
        content = _content(reference, key, objects, settings)
        if content is None:
            continue
        if isinstance(content, str):
            if not reference.target_path:
                raise ValuesUnknown(content, reference, key)
            stood_in.setdefault(content, reference.at)
            values.merge(inline, at)
            values.set_text(
                reference.target_path, placeholder(reference.values_key or key.name), reference.at
            )
        elif reference.target_path:
            values.merge(inline, at)
            _set(values, reference, content)
            has_secrets |= _is_secret(content)
        else:
            document, place = _document(content, key, results)
            if "sops" in document and _ENCRYPTED in content.text:
                stood_in.setdefault(f"the {key.kind} {key.full_name} is encrypted", reference.at)
                document = _without_ciphertext(document, reference, key)
            if key.kind == "Secret":
                _note_secret(document)
            has_secrets |= _is_secret(content)
            values.merge(document, place)
    values.merge(inline, at)
    if stood_in:
        message = f"{', and '.join(stood_in)}, so {release} is rendered with placeholders"
        results.append(
            Result("warning", "helm-values-unseen", message, next(iter(stood_in.values())), _GIVE_A_COPY)
        )
    return Composed(values, has_secrets, bool(stood_in))


def read_without_chart(unit: HelmReleaseUnit, spec: Spec, objects: ClusterObjects) -> None:
    """Note the entries of `valuesFrom` that the controller will refuse, and the values in ConfigMaps."""
    values = Values()
    for reference in spec.values_from:
        key = reference.key(unit.key.namespace)
        with unit.noting_refusal():
            content = _content(reference, key, objects, unit.renderer.context.settings)
            if not isinstance(content, _Content) or reference.target_path:
                continue
            is_public = key.kind == "ConfigMap" and _ENCRYPTED not in content.text
            if "${" not in content.text:
                document = _document(content, key, unit.results)
                if is_public:
                    values.merge(*document)
            elif is_public and "disabled" not in content.holder.annotations.values():
                with suppress(InputError):  # the text may parse once the cluster has filled in its variables
                    values.merge(*_document(content, key, unit.results))
    if values.data:
        if type(inline := dig(unit.declaration.body, "spec", "values")) is dict:
            values.merge(inline, spec.at.child("values"))
        unit.outer_values = [OuterValues(("spec", "values"), values.data, values.place_of)]


def _is_secret(content: _Content) -> bool:
    """Return whether the text is a Secret's, or a variable has put a Secret's value into it."""
    if content.holder.kind == "Secret":
        return True
    return holds_secret_value({content.at.path[-1] if content.at.path else "": content.text})


def _note_secret(value: Any, keys: Sequence[str] = ()) -> None:
    note_copied(value, keys)
    for _, number in leaves(value):
        if isinstance(number, int) and abs(number) >= 1_000_000:  # a template prints it as 1.234567e+06
            digits = str(abs(number))
            note_copied(f"{digits[0]}.{digits[1:]}".rstrip("0").rstrip(".") + f"e+{len(digits) - 1:02}")


def _content(
    reference: ValuesReference, key: Key, objects: ClusterObjects, settings: ClusterSettings
) -> _Content | str | None:
    """Return the entry's text, or why it cannot be seen, or None for an optional one that is not there."""
    if key.kind not in ("ConfigMap", "Secret"):
        raise InputError(
            "field-value", "valuesFrom takes a ConfigMap or a Secret", reference.at.child("kind")
        )
    subject, name = f"the {key.kind} {key.full_name}", reference.values_key or "values.yaml"
    if (found := objects.get(key)) is None:
        is_skipped = reference.optional and not (settings.exists(key) or objects.is_made_by_an_operator(key))
        return None if is_skipped else f"{subject} was not found"
    written = string_map(found.body.get("data"))
    inline = string_map(found.body.get("stringData")) if key.kind == "Secret" else {}
    if name not in written | inline:
        if not (written or inline):
            return f"{subject} is filled in only in the cluster"
        if reference.optional:
            return None
        help = did_you_mean(name, written | inline, "name one of its keys with valuesKey")
        raise InputError(
            "helm-values", f'{subject} has no key "{name}"', reference.at.child("valuesKey"), help
        )
    text: str | None = (written | inline)[name]
    if (written | inline)[name].startswith(_ENCRYPTED):
        return f"{subject} is encrypted"
    at = found.at.child("stringData" if name in inline else "data", name)
    if key.kind == "Secret" and name not in inline:
        text = decoded_data(found)[name]
    if text is None:
        if "${" in written[name]:
            return f"{subject} holds a variable that is not known"
        raise InputError("value-invalid", f"data.{name} of {found} is not base64", at)
    if reference.target_path and _ENCRYPTED in text:
        return f"{subject} is encrypted"
    return _Content(text, at, found)


def _set(values: Values, reference: ValuesReference, content: _Content) -> None:
    text, path = content.text, reference.target_path
    is_quoted = text[:1] in ("'", '"') and text.endswith(text[0])
    assignment = f"{path}=" + (text.strip("'\"") if is_quoted else text)
    if reference.kind == "Secret":
        note_copied(text, keys=[path.rpartition(".")[2]])
    if reference.literal:
        values.set_text(path, text, content.at)
        return
    for steps, value in parse_assignments(assignment, reference.at.child("targetPath"), as_string=is_quoted):
        if reference.kind == "Secret":
            _note_secret(value, keys=[str(steps[-1])])
    values.set(assignment, content.at, as_string=is_quoted)


def _document(content: _Content, key: Key, results: list[Result]) -> tuple[Map, Place]:
    try:
        file = generated_from(content.holder, str(content.at.path[-1]), content.text)
        document, at = read_document(file or Source.embedded(content.text, content.at))
    except InputError as error:
        if key.kind == "Secret":  # the parser quotes what it stumbled over
            raise InputError(
                error.code, f"the values in the Secret {key.full_name} are not YAML", content.at
            ) from None
        raise
    if key.kind != "Secret":
        results += lost_values(document)
    return _as_map(to_yaml11_data(document), at), at


def _as_map(document: Any, at: Place) -> Map:
    if document is not None and type(document) is not dict:
        raise InputError("helm-values", f"values must be a map, not {describe_type(document)}", at)
    return document or {}


def _without_ciphertext(document: Map, reference: ValuesReference, key: Key) -> Map:
    """Return a file that SOPS encrypted value by value, with a placeholder for each text."""

    def replaced(node: Any, name: str) -> Any:
        if type(node) is dict:
            return {field: replaced(value, field) for field, value in node.items()}
        if type(node) is list:
            return [replaced(each, name) for each in node if not str(each).endswith(",type:comment]")]
        if not (isinstance(node, str) and node.startswith(_ENCRYPTED)):
            return node
        # A hidden switch or number may decide which objects there are, and `data` is a whole hidden file.
        if not node.endswith(",type:str]") or set(document) == {"data", "sops"}:
            raise ValuesUnknown(f"the {key.kind} {key.full_name} is encrypted", reference, key)
        return placeholder(name)

    return {field: replaced(value, field) for field, value in document.items() if field != "sops"}
