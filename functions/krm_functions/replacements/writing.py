"""Write a replacement's value into a resource, or into JSON or YAML that one of its strings holds."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from krm.base import limits
from krm.base.source import Source
from krm.kyaml import nodes
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import (
    BLANK,
    QuotedByPatch,
    Untyped,
    binary_scalar,
    describe_type,
    fault_of,
    guess_type,
    is_guessed,
    mistyped,
    parse_plain,
    string_over,
    tag_of,
    text_of,
    value_of,
)
from krm.model.entries import FieldOptions
from krm.model.resources.fieldpath import MISSING, find_slots, lookup, split_path
from krm.model.typed.model import Text
from krm.sdk import InputError, Resource
from krm_functions._shared.set_images import set_images

from .source import Value
from .whole_annotations import state_in_body

# Only a container or a long text can make a resource grow fast.
_LONG_TEXT = 10_000
# These are numbers in every kind, and their source is often a ConfigMap, which holds only text.
_NUMBER_FIELDS = ("replicas", "minReplicas", "maxReplicas", "port", "containerPort", "targetPort", "nodePort")


class _Created:
    """A field that did not exist, and so has no type to keep."""


# A map or list, a key in it, and the value that was there.
Written = tuple[Any, Any, Any]


def write_value(resource: Resource, path: Text, value: Value, options: FieldOptions) -> list[Written]:
    """Return the fields that were written, which are none if the path goes on inside a string."""

    def with_place(error: InputError) -> InputError:
        message = f"cannot set {path} of {resource}: {error.message}"
        return InputError(error.code, message, path.at, error.help)

    parts = split_path(path)
    written = []
    try:
        with state_in_body(resource, parts):
            if not _write_embedded(resource.body, parts, value, options):
                untyped = set_images(resource) if parts[-1] == "image" else ()
                written = _write(resource.body, parts, value, options, untyped)
        if (
            type(value.node) in (dict, list)
            or len(text_of(value.node)) > _LONG_TEXT
            or len(parts) > limits.NESTING_DEPTH // 4
        ):
            nodes.require_bounded(resource.body)
    except InputError as error:
        raise with_place(error) from None
    for parent, key, _ in written:
        if (fault := fault_of(parent[key])) and fault.at is None:
            if not value.like_kustomize:
                raise with_place(fault)
            parent[key].fault = with_place(fault)  # a later step may still overwrite or drop it
    return written


def _write(
    document: Any, parts: tuple[str, ...], value: Value, options: FieldOptions, untyped: Collection[str] = ()
) -> list[Written]:
    """Write the value at a field path.

    `untyped` are the texts that `images:` wrote. kustomize gives those no type to keep.
    """
    created = type(value.node)() if type(value.node) in (dict, list) else _Created()
    slots = find_slots(document, parts, created if options.create else MISSING)
    if not slots:
        help = "" if options.create else 'to add it, set "options: {create: true}"'
        raise InputError("field-path", "there is no such field", help=help)
    if options.create and parts[: len(value.parts)] == value.parts:
        value.follow_creation(document)
    annotations = nodes.dig(document, "metadata", "annotations")
    written = [(parent, key, parent[key]) for parent, key in slots]
    for parent, key, old in written:
        if type(old) not in (dict, list, _Created) and parent is annotations:
            old = string_over(old, text_of(old))  # they all become text in the end
        if type(old) not in (dict, list):
            text = _spliced(old, text_of(value.node), options)
            if type(value_of(old)) is QuotedByPatch and value.like_kustomize:
                parent[key] = _typed_like_patch(old, text)
            elif not _is_untyped(old, untyped):
                parent[key] = _typed_like(old, text)
            elif value.stays_text and key not in _NUMBER_FIELDS:
                parent[key] = str(text)
            else:
                parent[key] = guess_type(text)
        elif options.delimiter:
            raise InputError("field-type", f"a delimiter needs a string, not {describe_type(old)}")
        else:
            parent[key] = nodes.copy(value.node)
        if options.delimiter:
            value.follow_write(parent, key)
    return written


def _spliced(old: Any, text: str, options: FieldOptions) -> str:
    if not options.delimiter:
        return text
    pieces = ("" if isinstance(old, _Created) else text_of(old)).split(options.delimiter)
    start = max(options.index, 0)
    pieces[start : start + (options.index >= 0)] = [text]
    return options.delimiter.join(pieces)


def _is_untyped(old: Any, images: Collection[str]) -> bool:
    return isinstance(old, (_Created, Untyped)) or is_guessed(old) or (type(old) is str and old in images)


def _typed_like(old: Any, text: str) -> Any:
    """Return the text with the type of the old value."""
    if isinstance(old, str):
        return string_over(old, text)
    if tag_of(old) == "binary":
        return binary_scalar(text)
    new = parse_plain(str(text))
    if tag_of(new) == tag_of(old) or (tag_of(old), tag_of(new)) == ("float", "int"):
        return new
    help = 'give the field a string first, such as ""' if old is BLANK or old is None else ""
    message = f"it is {describe_type(old)}, and the value is {describe_type(new)}"
    return mistyped(str(text), tag_of(old), InputError("field-type", message, help=help))


def _typed_like_patch(old: Any, text: str) -> Any:
    """Return the text inside the old value's quotes, and with the type that a patch gave that value."""
    patched = old if fault_of(old) else parse_plain(str(old))
    new = _typed_like(patched, text)
    if fault := fault_of(new):
        fault.help = "a patch gave it that type; put the value in quotes there"
        return mistyped(QuotedByPatch(text), new.tag, fault)
    return QuotedByPatch(text) if tag_of(new) == tag_of(patched) else new


def _write_embedded(body: Any, parts: tuple[str, ...], value: Value, options: FieldOptions) -> bool:
    """Write where the path runs into a string and goes on inside it; false if it does not."""
    for length in range(1, len(parts)):
        found = MISSING
        with suppress(InputError):
            found = lookup(body, parts[:length])
        if isinstance(found, str):
            document, _ = read_document(Source("", found.encode()))
            for holder, field, _ in _write(document, parts[length:], value, options.replace(delimiter="")):
                if fault := fault_of(holder[field]):
                    raise fault
            parent = lookup(body, parts[: length - 1])
            key = parts[length - 1] if type(parent) is dict else parent.index(found)
            parent[key] = string_over(found, _formatted(document, found))
            return True
        if found is MISSING:
            break
    return False


def _formatted(document: Any, original: str) -> str:
    if original.lstrip().startswith(("{", "[")):
        is_indented = "\n" in original and "  " in original
        return nodes.go_json(nodes.to_json_data(document), indent=2 if is_indented else None)
    from krm.kyaml.edit.editing import rewrite_document
    from krm.kyaml.write.reformat import reformat

    return reformat(rewrite_document(original, document)).strip()
