"""Warn when a replacement erases fields, undoes an earlier write or copies a value in the wrong encoding."""

import re
from contextlib import suppress
from typing import Any

from krm.base.source import Path, format_path
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import BLANK, describe_type, text_of
from krm.model.entries import FieldOptions, Replacement
from krm.model.resources.fieldpath import MISSING, find_slots, lookup, split_path
from krm.model.resources.named_paths import NamedPath, named_path, path_to_field
from krm.model.typed.model import Text
from krm.sdk import Config, InputError, Resource, ResourceList
from krm.sdk.common.outcomes.earlier_writes import (
    Write,
    declared_at,
    remember_writes,
    report_undone,
    standing_writes,
)
from krm_functions._shared.set_images import set_images

from .source import Value
from .writing import Written

_BASE64 = r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
_ENTRY = "an earlier replacement"
# Of the places that one path matches, only the first are checked, since finding each costs a search.
_MOST_CHECKED = 8
# Maps and lists that people copy into to add to them.
_ADDED_TO = ("annotations", "containers", "data", "env", "labels", "matchLabels", "stringData", "volumes")
_STAND_IN = "(?i)placeholder|dummy|(change|replace).?me"
_CONTAINER_TEXTS = ("args", "command", "env")


def report_ignored_options(items: ResourceList, replacement: Replacement) -> None:
    all_options = [target.options for target in replacement.targets]
    if replacement.source and replacement.source.options.create:
        at = replacement.source.options.at.child("create")
        items.warn("field-ignored", '"create" is ignored in a source', at=at, help="give it to the target")
    for options in [*all_options, *([replacement.source.options] if replacement.source else [])]:
        if options.encoding:
            help = "kustomize neither encodes nor decodes; copy from or to stringData"
            items.warn("field-ignored", '"encoding" is ignored', at=options.at.child("encoding"), help=help)
        if options.index and not options.delimiter:
            message = '"index" is ignored without "delimiter", so the whole value is used'
            items.warn("field-ignored", message, at=options.at.child("index"), help="add the delimiter")


class Audit:
    """The warnings about one target field. Create it before the write, and call `report` afterwards."""

    def __init__(self, items: ResourceList, resource: Resource, path: Text, config: Config) -> None:
        self.items = items
        self.resource = resource
        self.path = path
        self.config = config
        # It is a replacement's job to fill in what a patch wrote, so only other replacements count.
        self.parts = split_path(path)
        earlier = standing_writes(resource, config, self.parts[-1])
        self.earlier = [write for write in earlier if write.entry == _ENTRY]

    def will_create(self) -> None:
        """Warn if `create: true` is about to hide a typo in the path."""
        from .path_typos import fix_for_path

        # In annotations, the map that a key with dots becomes is reported as a changed value.
        if self.parts[:2] != ("metadata", "annotations") and (
            fix := fix_for_path(self.resource.body, self.path)
        ):
            message = f"{self.path} names no field of {self.resource}, so a stray one is created"
            self.items.warn(
                "replacement-overreach", message, at=self.path.at, help=fix, resource=self.resource
            )

    def is_lost_in_null(self) -> bool:
        """Warn and return true if the field would be created inside a `null`, where kustomize drops it."""
        from .path_typos import null_on_path

        start = null_on_path(self.resource.body, self.path)
        if not start or "*" in self.parts or lookup(self.resource.body, start) is BLANK:
            return False
        message = f"{self.path} of {self.resource} is not created, since {'.'.join(start)} is null"
        self._warn("field-ignored", start, message, "remove that field, or make it {} or []")
        return True

    def is_missing(self, options: FieldOptions) -> bool:
        """Warn and return true if the target lacks the field, and it is not to be created."""
        if options.create or not _lacks_field(self.resource.body, self.parts):
            return False
        message = f"{self.resource} is skipped: it has no {self.path}"
        help = 'narrow select, or set "options: {create: true}"'
        self._warn("replacement-unmatched", (), message, help)
        return True

    def report(
        self, written: list[Written], value: Value, options: FieldOptions, *, is_specific: bool
    ) -> None:
        items, resource, at = self.items, self.resource, self.path.at
        if not written and options.delimiter:
            message = (
                f'"delimiter" is ignored where {self.path} goes on inside a string, so the whole value is set'
            )
            items.warn("field-ignored", message, at=options.at.child("delimiter"), resource=resource)
        if self.earlier and not options.delimiter:
            report_undone(items, resource, self.earlier, at, "leave this resource out of one of the two")
        if len(written) == 1 and self._is_plain(*written[0][1:], value, options):
            if is_specific:
                self._remember(named_path(resource.body, self.parts), text_of(value.node))
            return
        for parent, key, old in written[:_MOST_CHECKED]:
            location = path_to_field(resource.body, parent, key)
            path = named_path(resource.body, location)
            if type(old) in (dict, list) or type(value.node) in (dict, list):
                self._report_erased(location, old, value.node)
            if key == "image" and options.delimiter == ":":
                self._report_registry_port(location, text_of(old), options.index)
            if key == "image" and not options.delimiter and old != parent[key]:
                self._report_image_undone(location, text_of(old))
            if options.create or key in ("type", "operator"):
                from krm.sdk.common.outcomes.exclusive_fields import report_exclusive_fields

                report_exclusive_fields(items, resource, [path], at)
            if options.create:
                self._report_stray_container(location)
            if value.holder and not options.delimiter:
                self._report_encoding(location, value, parent[key])
            if is_specific and not options.delimiter and type(parent[key]) not in (dict, list):
                self._remember(path, text_of(parent[key]))

    def _is_plain(self, key: Any, old: Any, value: Value, options: FieldOptions) -> bool:
        """Return true for the usual write, of one string over another, which needs no checks."""
        kinds = self.resource.kind, value.holder.kind if value.holder else ""
        is_text = isinstance(old, str) and isinstance(value.node, str) and not options.delimiter
        return is_text and key not in ("image", "operator", "type") and "Secret" not in kinds

    def _remember(self, path: NamedPath, text: str) -> None:
        if () not in path:
            remember_writes(self.resource, self.config, [Write(path, str(text), None, _ENTRY, True)])

    def _report_erased(self, location: Path, old: Any, new: Any) -> None:
        """Check a write in which the old value, the new one or both are a map or a list."""
        from krm.sdk.common.outcomes.erasures import lost_paths, report_erased

        place = f"{format_path(location)} of {self.resource}"
        if isinstance(old, str):
            message = f"{place} becomes empty: it is a string, and the source is {describe_type(new)}"
            self._warn(
                "write-erases", location, message, "copy a single value, or make the field {} or [] first"
            )
        elif type(old) in (dict, list) and old and type(old) is not type(new):
            message = f"{place} was {describe_type(old)}, and is replaced whole by {describe_type(new)}"
            self._warn("write-erases", location, message, "let the path go on to a key or an element")
        elif location[-1] in _ADDED_TO and (
            lost := [each for each in lost_paths(old, new) if not re.search(_STAND_IN, str(each))]
        ):
            path = named_path(self.resource.body, location)
            report_erased(self.items, self.resource, path, lost, self.path.at, "copy each by its own path")

    def _report_registry_port(self, location: Path, old: str, index: int) -> None:
        if index == 1 and "/" in "".join(old.split(":")[1:2]):
            place = f"{format_path(location)} of {self.resource}"
            message = f'{place} loses its repository, since the first ":" is before the port of its registry'
            self._warn("write-erases", location, message, "the tag has index 2")

    def _report_image_undone(self, location: Path, old: str) -> None:
        if set_images(self.resource).get(old) == declared_at(self.config)[0]:
            message = f"this undoes what images: did to {format_path(location)} of {self.resource}"
            self._warn(
                "entry-undone", location, message, "replacements run after images:; remove one of the two"
            )

    def _report_stray_container(self, location: Path) -> None:
        for length, part in enumerate(location[:-1]):
            container = dig(self.resource.body, *location[: length + 2])
            is_new = type(container) is dict and len(container) == 2 and "name" in container
            if (
                part in ("containers", "initContainers")
                and is_new
                and "image" not in container
                and "." not in self.resource.group
            ):
                message = (
                    f"{self.path} matches no container of {self.resource}, so one without an image is added"
                )
                self._warn("replacement-overreach", location, message, "correct the name, or narrow select")

    def _report_encoding(self, location: Path, value: Value, new: Any) -> None:
        assert value.holder
        is_encoded = value.holder.kind == "Secret" and value.parts[0] == "data"
        wants_encoded = self.resource.kind == "Secret" and location[0] == "data"
        wants_text = location[0] in ("data", "stringData") or (
            not set(location).isdisjoint(_CONTAINER_TEXTS) and location[-1] != "name"
        )
        place = f"{format_path(location)} of {self.resource}"
        if type(new) in (dict, list):
            return
        if wants_encoded and not is_encoded and not re.fullmatch(_BASE64, text_of(new).replace("\n", "")):
            self._warn(
                "value-encoding",
                location,
                f"{place} needs base64, and gets plain text",
                "write to stringData",
            )
        elif is_encoded and wants_text and not wants_encoded and not _asks_for_base64(self.path):
            help = "a replacement does not decode; use a secretKeyRef, or copy from stringData"
            self._warn("value-encoding", location, f"{place} gets a Secret's value still in base64", help)

    def _warn(self, code: str, location: Path, message: str, help: str) -> None:
        self.items.warn(code, message, at=self.path.at, help=help, resource=self.resource, field=location)


def _lacks_field(body: Any, parts: tuple[str, ...]) -> bool:
    """Return whether the path ends at an absent key or element, and not at a value of the wrong type."""
    with suppress(InputError):
        return not find_slots(body, parts)
    with suppress(InputError):
        return lookup(body, parts) is MISSING  # which, unlike a target's search, lets an index be too large
    return False


def _asks_for_base64(path: str) -> bool:
    return re.search("(?i)b(ase)?_?64|cabundle", path) is not None
