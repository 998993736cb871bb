"""JSON 6902 patches. The `jsonpatch` library applies them, once each operation is put in its terms:
kustomize's own library also takes negative indexes, and `replace` of a key that is not there.
"""

import re
from typing import Any, NamedTuple

from krm.base import limits
from krm.base.source import Place, format_pointer, split_pointer
from krm.base.suggestion import Suggestion, did_you_mean, nearest
from krm.kyaml import nodes
from krm.kyaml.scalars import (
    describe_type,
)
from krm.model.names.history import state_annotations
from krm.model.resources.annotation_names import KRM_PREFIX
from krm.model.resources.manifests import require_identity
from krm.sdk import InputError, Resource, ResourceList
from krm.sdk.common.linked_pairs import cut_links
from krm_functions._shared.set_images import forget_set_images

from .restyling import through_json
from .write_audit import WriteAudit

_OPERATIONS = ("add", "remove", "replace", "move", "copy", "test")


class Operation(NamedTuple):
    fields: nodes.Map
    at: Place


def read_operations(documents: list[tuple[Any, Place]], *, may_be_empty: bool) -> list[Operation]:
    document, at = documents[0] if documents else ([], None)
    if type(document) is not list or not (document or may_be_empty):
        raise InputError("patch-invalid", "a JSON patch must be a list of operations", at)
    operations = [
        Operation(fields, at.child(i)) for i, fields in enumerate(nodes.to_yaml11_data(document)) if at
    ]
    for fields, at in operations:
        if type(fields) is not dict:
            raise InputError("patch-invalid", f"an operation must be a map, not {describe_type(fields)}", at)
    return operations


def apply_operations(
    items: ResourceList,
    resource: Resource,
    operations: list[Operation],
    writes: WriteAudit,
    *,
    like_kustomize: bool,
) -> None:
    if resource.has_build_state:
        # kustomize keeps that state in annotations, so for a patch the map is there.
        metadata = resource.body.get("metadata")
        if type(metadata) is not dict:  # only what is named like a list gets this far without a name
            message = f"cannot patch the {resource.kind}: its metadata is {describe_type(metadata)}"
            raise InputError("resource-invalid", message, resource.at.child("metadata"))
        metadata["annotations"] = metadata.get("annotations") or {}
    body = resource.body
    if like_kustomize:
        body = through_json(body)
        operations = [Operation(through_json(nodes.copy(fields)), at) for fields, at in operations]
    for operation in operations:
        try:
            body = _apply(items, resource, body, operation, writes, like_kustomize)
            if (
                "from" in operation.fields
                or str(operation.fields["path"]).count("/") > limits.NESTING_DEPTH // 4
            ):
                nodes.require_bounded(body)
        except InputError as error:
            error.message = f"cannot patch {resource}: {error.message}"
            error.at = operation.at
            raise
    if type(body) is not dict:
        raise InputError(
            "patch-failed", f"the patch turns {resource} into {describe_type(body)}", operations[0].at
        )
    resource.body = body
    cut_links(resource)
    forget_set_images(resource)
    resource.stringify_annotations()
    items.changed(resource)
    require_identity(resource)


def _apply(
    items: ResourceList,
    resource: Resource,
    body: Any,
    operation: Operation,
    writes: WriteAudit,
    like_kustomize: bool,
) -> Any:
    fields = operation.fields
    name, value = fields.get("op"), nodes.copy(fields.get("value"))
    if name not in _OPERATIONS:
        raise InputError("patch-invalid", f"op must be one of {', '.join(_OPERATIONS)}")
    if fields.get("path") == "" and name == "replace":
        writes.forget_earlier()
        return value
    if name in ("move", "copy"):
        source, parent, key = _resolve_pointer(body, fields.get("from"), inserting=False)
        value = nodes.copy(nodes.dig(parent, key))
        if like_kustomize and source == "/metadata/annotations" != fields.get("path") and type(value) is dict:
            # kustomize keeps name history there, so a copy has it too.
            state = state_annotations(resource).items()
            value |= {name: text for name, text in state if not name.startswith(KRM_PREFIX)}
        if name == "move":  # first, since an index in the path counts what is left
            _require_key(parent, key, source)
            writes.forget_earlier()
            body = _apply_standard(body, "remove", source, None)
        name = "add"
    path, parent, key = _resolve_pointer(body, fields.get("path"), inserting=name == "add")
    if not fields["path"].startswith("/"):
        message = f'"{fields["path"]}" does not start with "/", so it is read as "{path}"'
        items.warn("patch-ignored", message, at=operation.at, help='add the "/"', resource=resource)
    if name == "test" and value is None and nodes.dig(parent, key) is None:
        return body
    if name in ("remove", "test"):
        _require_key(parent, key, path)
    if name != "test":
        writes.will_apply(body, fields["op"], path, parent, value, operation.at)
    if name == "replace" and type(parent) is dict and key not in parent:
        name = "add"
        if match := nearest(key, parent, cutoff=0.9):
            message = f'{resource} has no "{path}" to replace, so it is added'
            items.warn(
                "patch-stray", message, at=operation.at, help=Suggestion(key, match), resource=resource
            )
    return _apply_standard(body, name, path, value)


def _require_key(parent: Any, key: Any, pointer: str) -> None:
    if type(parent) is dict and key not in parent:
        raise InputError("patch-failed", f'"{pointer}" does not exist', help=did_you_mean(key, parent))


def _apply_standard(body: Any, name: str, pointer: str, value: Any) -> Any:
    import jsonpatch

    try:
        return jsonpatch.JsonPatch.operations[name]({"op": name, "path": pointer, "value": value}).apply(body)
    except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException):
        # The library's own message quotes values, which may be a Secret's.
        problem = "has another value" if name == "test" else f"cannot take this {name}"
        raise InputError("patch-failed", f'"{pointer}" {problem}') from None


def _resolve_pointer(body: Any, text: Any, *, inserting: bool) -> tuple[str, Any, Any]:
    """Return a standard pointer for what kustomize would take `text` for, with its parent and last key."""
    if not isinstance(text, str) or "/" not in text:
        help = f"write it as /{text.replace('.', '/')}" if isinstance(text, str) and text else ""
        raise InputError("patch-invalid", 'the operation needs a path that starts with "/"', help=help)
    parts = split_pointer(text)
    pointer, node = "", body
    for depth, part in enumerate(parts, 1):
        parent, is_last = node, depth == len(parts)
        key: Any = _index(parent, part, pointer, inserting and is_last) if type(parent) is list else part
        pointer += format_pointer((key,))
        if not is_last and type(node := nodes.dig(parent, key)) not in (dict, list):
            help = _help_for_missing(
                parent if node is None and type(parent) is dict else {}, parts[depth - 1 :]
            )
            raise InputError("patch-failed", f'there is no map or list at "{pointer}"', help=help)
    return pointer, parent, key


def _help_for_missing(parent: nodes.Map, rest: list[str]) -> str:
    """Return the fix for a pointer whose `rest` starts with a key that the map lacks."""
    if "/".join(rest) in parent or (len(rest) == 2 and "." in rest[0]):
        return f'a "/" in a key is written "~1": {"~1".join(rest)}'
    if rest[1:] == ["-"]:
        return did_you_mean(
            rest[0], parent, 'there is no list to append to; drop "/-", and give a list as value'
        )
    return did_you_mean(rest[0], parent, "add it first")


def _index(elements: list[Any], part: str, pointer: str, inserting: bool) -> int:
    size = len(elements) + inserting
    if part == "-" and inserting:
        return size - 1
    if not re.fullmatch(r"[-+]?[0-9]{1,18}", part) or not -size <= int(part) < size:
        is_search = not part.lstrip("-+").isdecimal() and part != "-"
        help = "a JSON patch knows only indexes; to go by name, use a merge patch" if is_search else ""
        message = f'the list of {len(elements)} at "{pointer}" has no index "{part}"'
        raise InputError("patch-failed", message, help=help)
    return int(part) % size
