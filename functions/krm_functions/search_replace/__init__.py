"""Find fields by their value, path or file, and set their value or comment, as kpt's search-replace does."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from krm.sdk import InputError, KptConfig, Resource, ResourceList, function
from krm.sdk.text import path_glob, regular_expression, text_of, value_for

from . import paths
from .paths import Path

_FILE = "internal.config.kubernetes.io/path"
_LEGACY_FILE = "config.kubernetes.io/path"
_GROUP = re.compile(r"\$\{([0-9]+)\}")


class SearchReplace(KptConfig):
    """Find the fields for which all the `by-` fields hold, and apply the `put-` fields to them."""

    spellings: ClassVar[Mapping[str, str]] = {
        name: name.replace("_", "-")
        for name in ("by_value", "by_value_regex", "by_path", "by_file_path", "put_value", "put_comment")
    }

    by_value: str = ""
    """The whole value."""
    by_value_regex: str = ""
    """A regular expression that occurs in the value."""
    by_path: str = ""
    """The field's path, in which `*` is one key, `**` any number of keys, and `[*]` any index."""
    by_file_path: str = ""
    """A glob for the item's file."""
    put_value: str = ""
    """The new value. `${1}` is the first group of `by-value-regex`."""
    put_comment: str = ""
    """The new comment on the field's line, with groups as in `put-value`."""

    def check(self) -> None:
        if self.by_value and self.by_value_regex:
            raise InputError("field-value", "give by-value or by-value-regex, not both", self.at)

    @property
    def has_value_matcher(self) -> bool:
        return bool(self.by_value or self.by_value_regex)


@function("search-replace", SearchReplace)
def run(items: ResourceList, config: SearchReplace) -> None:
    is_in_file = path_glob(config.by_file_path) if config.by_file_path else None
    count = 0
    for resource in (*items, *items.read_only):
        annotations = resource.annotations
        if is_in_file and not is_in_file(annotations.get(_FILE) or annotations.get(_LEGACY_FILE, "")):
            continue
        comments = {}
        for path, parent, groups in _matches(resource, config):
            count += 1
            is_list = type(parent[path[-1]]) is list
            if config.put_comment:
                comments[path] = _filled(config.put_comment, groups)
            if config.put_value and not is_list:
                parent[path[-1]] = value_for(resource, path, _filled(config.put_value, groups))
            verb = "set" if config.put_value or config.put_comment else "matched"
            message = f"{verb} {paths.dotted(path)} of {resource}: {text_of(parent[path[-1]]) or '...'}"
            items.warn("step-report", message, resource=resource, field=path, severity="info")
        if items.comments:
            items.comments.put(resource, comments)
        items.changed(resource)
    if not count:
        items.warn("step-report", "no matches", at=config.at, severity="info")


def _matches(resource: Resource, config: SearchReplace) -> Iterator[tuple[Path, Any, list[str] | None]]:
    """Yield the path, the map or list that holds it, and the groups of each field that matches."""
    pattern = config.by_path.split(".")
    if config.put_value and paths.is_literal(config.by_path) and not config.has_value_matcher:
        _create(resource, config.by_path)
    expression = regular_expression(config.by_value_regex) if config.by_value_regex else None
    for path, parent in list(_fields(resource.body, ())):
        value, groups = parent[path[-1]], None
        if type(value) is list:  # it can only get a comment
            is_wanted = bool(config.put_comment and config.by_path) and isinstance(path[-1], str)
        elif expression:
            is_wanted = bool(found := expression.search(text_of(value)))
            groups = [group or "" for group in found.groups()] if found else None
        else:
            is_wanted = config.by_value == text_of(value) if config.by_value else bool(config.by_path)
        if is_wanted and (not config.by_path or paths.matches(pattern, path)):
            yield path, parent, groups


def _fields(node: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    """Yield the path and the parent of each scalar and list."""
    for key, value in node.items() if type(node) is dict else enumerate(node):
        if type(value) is not dict:
            yield (*path, key), node
        if type(value) in (dict, list):
            yield from _fields(value, (*path, key))


def _create(resource: Resource, literal_path: str) -> None:
    """Make the path lead to a scalar, unless a key with dots in it already spells it."""
    path = tuple(literal_path.split("."))
    is_there = any(
        paths.dotted(found) == literal_path and type(parent[found[-1]]) is not list
        for found, parent in _fields(resource.body, ())
    )
    if not is_there:
        resource.set(path, None)


def _filled(template: str, groups: list[str] | None) -> str:
    def group(reference: re.Match[str]) -> str:
        if not 0 < int(reference[1][:9]) <= len(groups or ()):
            raise InputError("field-value", f"by-value-regex has no group for {reference[0]}")
        return (groups or [])[int(reference[1]) - 1]

    return template if groups is None else _GROUP.sub(group, template)
