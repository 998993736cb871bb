"""Substitute into one object as Flux does: print it, replace in the text, and read that as YAML 1.1."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from krm.base.source import Path, Source, format_path
from krm.kyaml.nodes import Map, copy, to_json_data, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.write.writer import format_canonical
from krm.sdk import InputError, Resource
from krm.sdk.common.flux_templates import Template

from .expansion import MOST_PRODUCED, Expansion
from .syntax import Reference, SubstitutionError, VariableNameError

_ESCAPE_HELP = (
    'write "$${" for a literal "${", or annotate the object kustomize.toolkit.fluxcd.io/substitute: disabled'
)
_NAME_HELP = f'use "_" in names, and ":-" before a default; or {_ESCAPE_HELP}'
_QUOTE_HELP = "the value is pasted into YAML as text; put quotes inside the value, as in '\"a: b\"'"


def substituted(
    resource: Resource, templates: Sequence[Template], values: Mapping[str, str]
) -> tuple[Map, list[Reference]]:
    """Return the new body, and the references to unset variables."""
    with suppress(SubstitutionError, InputError, _LeavesItsField):
        return _field_by_field(resource.body, templates, values)
    printed = format_canonical([resource.body])
    try:
        expansion = Expansion(printed, values)
        return _reread(expansion), expansion.unset
    except (SubstitutionError, InputError) as error:
        path = next((each.path for each in templates if _fails_alone(each, values)), ())
        subject, at = f"{format_path(path)} of {resource}" if path else resource, resource.at.child(*path)
        if isinstance(error, SubstitutionError):
            help = _NAME_HELP if isinstance(error, VariableNameError) else _ESCAPE_HELP
            raise InputError("flux-substitute-syntax", f"{subject}: {error}", at, help) from None
        # The reader's own message could quote a Secret's value.
        message = f"{subject} is not valid YAML after substitution"
        raise InputError("flux-substitute-yaml", message, at, _QUOTE_HELP) from None


class _LeavesItsField(Exception):
    """A substitution changes more than one value, so only the whole text tells the result."""


def _field_by_field(
    body: Map, templates: Sequence[Template], values: Mapping[str, str]
) -> tuple[Map, list[Reference]]:
    """Return what `_reread` gives for the whole body. Clusters repeat their fields, so each is done once."""
    body, unset, produced = body.copy(), [], 0
    copies: dict[Path, Any] = {(): body}
    for template in templates:
        if template.is_key:
            raise _LeavesItsField
        if "${" not in template.text and "$$" not in template.text:  # as in a pattern or a shell script
            continue
        used = [
            (name, values[name], type(values[name])) for name in names_in(template.text) if name in values
        ]
        value, missing, size = _substituted_field(_nesting(template.path), template.text, tuple(used))
        unset += missing
        if (produced := produced + size) > MOST_PRODUCED:
            raise _LeavesItsField
        _copy_at(template.path[:-1], copies)[template.path[-1]] = copy(value)
    return body, unset


def _copy_at(path: Path, copies: dict[Path, Any]) -> Any:
    """Return the map or list at a path, after making it and those above it copies."""
    if path not in copies:
        parent = _copy_at(path[:-1], copies)
        copies[path] = parent[path[-1]] = parent[path[-1]].copy()
    return copies[path]


@lru_cache(maxsize=4096)
def names_in(text: str) -> list[str]:
    """Return the variables that a text may use.

    Unlike `Template.names` this counts what looks escaped, since "$$" is no escape within a default.
    """
    return re.findall(r"\$\{#?(\w+)", text)


@lru_cache(maxsize=4096)
def _nesting(path: Path) -> Path:
    return tuple(part if isinstance(part, str) else 0 for part in path)


@lru_cache(maxsize=4096, typed=True)
def _substituted_field(
    path: Path, text: str, used: tuple[tuple[str, str, type], ...]
) -> tuple[Any, list[Reference], int]:
    """Substitute in a document of this one field. It keeps its keys, since they decide where lines fold."""
    node: Any = text
    for part in reversed(path):
        node = {part: node} if isinstance(part, str) else [node]
    expansion = Expansion(format_canonical([node]), {name: value for name, value, _ in used})
    node = _reread(expansion)
    for part in path:
        if type(node) not in (dict, list) or list(node if type(node) is dict else range(len(node))) != [part]:
            raise _LeavesItsField
        node = node[part]
    return node, expansion.unset, len(expansion.text)


def _reread(expansion: Expansion) -> Map:
    document, _ = read_document(Source("", expansion.text.encode(errors="surrogateescape")))
    if type(document) is not dict:
        raise InputError("resource-invalid", "not an object")
    body: Map = to_yaml11_data(document)
    return body


def _fails_alone(template: Template, values: Mapping[str, str]) -> bool:
    entry = {template.text: ""} if template.is_key else {"key": template.text}
    try:
        _reread(Expansion(format_canonical([entry]), values))
    except (SubstitutionError, InputError):
        return True
    return False


def updated(old: Any, new: Any, rekeyed: list[Path], path: Path = ()) -> Any:
    """Return `new` with the key order and unchanged scalars of `old`. Maps that gain keys go in `rekeyed`."""
    if old is new:
        return old
    if type(old) is dict and type(new) is dict:
        kept = {
            key: value if value is new[key] else updated(value, new[key], rekeyed, (*path, key))
            for key, value in old.items()
            if key in new
        }
        if len(kept) == len(new):
            return kept
        rekeyed.append(path)
        return kept | {key: value for key, value in new.items() if key not in kept}
    if type(old) is list and type(new) is list and len(old) == len(new):
        return [updated(each, new[index], rekeyed, (*path, index)) for index, each in enumerate(old)]
    before = old if type(old) is str else to_json_data(old)
    return old if type(before) is type(new) and before == new else new
