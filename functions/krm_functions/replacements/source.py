"""Find the value that a replacement copies."""

from contextlib import suppress
from typing import Any

from krm.kyaml.nodes import copy
from krm.kyaml.scalars import is_null, string_over, text_of
from krm.model.entries import FieldOptions, ReplacementSource
from krm.model.resources.fieldpath import MISSING, lookup, split_path
from krm.model.typed.model import encode
from krm.sdk import InputError, Resource, ResourceList, Selector
from krm_functions._shared.unmatched import nearest_to

from .whole_annotations import state_in_body


class Value:
    """The value to copy. In kustomize it is the source's own field, so a write to that field changes it."""

    def __init__(
        self, node: Any, holder: Resource | None = None, source: ReplacementSource | None = None
    ) -> None:
        self.node = node
        self.like_kustomize = False
        self.stays_text = False  # also in a field that has no type of its own
        self.holder = holder
        self.path = str(source.field_path if source else "") or "metadata.name"
        self.parts = split_path(self.path)
        self.options = source.options if source else FieldOptions()
        self.source_name = holder.current if holder else None

    def follow_creation(self, document: Any) -> None:
        """Take in a field that was just created inside the source."""
        if self.holder and self.holder.body is document and type(self.node) is dict:
            self.node = copy(lookup(document, self.parts))

    def follow_write(self, parent: Any, key: Any) -> None:
        """Take the new value, if `parent[key]` is the source's field."""
        if self.holder and not self.options.delimiter and str(key) == self.parts[-1]:
            with suppress(InputError):
                if lookup(self.holder.body, self.parts[:-1]) is parent:
                    self.node = copy(parent[key])


def source_value(resource: Resource, source: ReplacementSource) -> Any:
    path = source.field_path or "metadata.name"
    try:
        with state_in_body(resource, split_path(path)):
            value = copy(lookup(resource.body, split_path(path)))
    except InputError as error:
        raise InputError(error.code, f"{path} of {resource}: {error.message}", source.at) from None
    if value is MISSING or is_null(value) or value in ({}, []):
        raise InputError("field-path", f"{resource} has no value at {path}", source.at.child("fieldPath"))
    if not source.options.delimiter:
        return value
    pieces = text_of(value).split(source.options.delimiter)
    if type(value) in (dict, list) or not 0 <= source.options.index < len(pieces):
        message = f"{path} of {resource} has no piece with index {source.options.index}"
        raise InputError("field-path", message, source.options.at)
    return string_over(value, pieces[source.options.index])


def source_resource(items: ResourceList, source: ReplacementSource) -> Resource:
    candidates = items.index.exact(name=source.name, kind=source.kind, namespace=source.namespace)
    found = [each for each in (*candidates, *items.read_only) if _is_called(each, source)]
    if len(found) == 1:
        return found[0]
    if found:
        message = f"the source could be {found[0]} or {found[1]}"
        raise InputError("target-ambiguous", message, source.at, "add its kind, name or namespace")
    wanted = {key: value for key, value in encode(source).items() if key not in ("fieldPath", "options")}
    selector = Selector(**wanted)
    is_plain = all(value.replace("-", "").replace(".", "").isalnum() for value in wanted.values())
    help = nearest_to(items, selector) if is_plain else "a source is matched as text, not as a pattern"
    raise InputError("target-missing", f"there is no source: no resource has {selector}", source.at, help)


def _is_called(resource: Resource, source: ReplacementSource) -> bool:
    ids = [*resource.previous, (resource.kind, resource.name, resource.namespace or "default")]
    return any(
        source.selects(resource.group, resource.version, kind)
        and source.name in ("", name)
        and source.namespace in ("", namespace)
        for kind, name, namespace in ids
    )
