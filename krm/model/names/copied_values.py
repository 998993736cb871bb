"""Remember what replacements copied, to find the copies whose source a later step has changed."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.kyaml.nodes import dig, leaves
from krm.kyaml.scalars import is_null, text_of
from krm.model.names.affixes import Rivals
from krm.model.resources.annotation_names import COPIED_VALUES
from krm.model.resources.fieldpath import MISSING, find_slots, lookup, split_path
from krm.model.resources.resource import Name, Resource

# The characters kept for one resource, so that a long row of replacements stays linear. The oldest go first.
_LONGEST_MARK = 200_000


class Copy(NamedTuple):
    target_path: str
    target_delimiter: str
    target_index: int
    text: str
    source: Name
    source_path: str
    source_delimiter: str
    source_index: int


class StaleCopy(NamedTuple):
    holder: Resource
    copy: Copy
    source: Resource


def comparable_text(value: Any) -> str:
    """Return a scalar's text, or for a map or a list a text that is equal only if they are."""
    if type(value) in (dict, list):
        return json.dumps(sorted((str(path), text_of(leaf)) for path, leaf in leaves(value)))
    return str(text_of(value))


def remember_copy(holder: Resource, copy: Copy) -> None:
    mark = f"{holder.marks.get(COPIED_VALUES, '')}{json.dumps(copy)}\n"
    if len(mark) > _LONGEST_MARK:
        mark = mark[-_LONGEST_MARK // 2 :].partition("\n")[2]
    holder.marks = holder.marks | {COPIED_VALUES: mark}


def stale_copies(resources: Collection[Resource]) -> Iterator[StaleCopy]:
    """Yield each copy that is still in its place, while its source holds something else by now."""
    sources = _Sources(resources)
    for holder in resources:
        if COPIED_VALUES not in holder.marks or holder.is_local_config:
            continue
        copies = (Copy(*json.loads(line)) for line in holder.marks[COPIED_VALUES].splitlines())
        # Of several writes to one place, the last counts.
        for copy in {each[:3]: each for each in copies}.values():
            source = sources.of(copy, holder)
            now = _source_texts(source, copy) if source and not _is_unchanged(source, copy) else []
            if source and now and copy.text not in now and _holds(holder, copy, copy.text, unless=now[0]):
                yield StaleCopy(holder, copy, source)


class _Sources:
    def __init__(self, resources: Collection[Resource]) -> None:
        self._resources = resources
        self._rivals: dict[tuple[Name, str], Rivals] = {}

    @cached_property
    def _once_called(self) -> dict[Name, list[Resource]]:
        found: dict[Name, list[Resource]] = {}
        for resource in self._resources:
            for name in {*resource.names}:
                found.setdefault(name, []).append(resource)
        return found

    @cached_property
    def _by_namespace(self) -> dict[tuple[Name, str], list[Resource]]:
        found: dict[tuple[Name, str], list[Resource]] = {}
        for name, twins in self._once_called.items():
            if len(twins) <= 1:
                continue
            for resource in twins:
                found.setdefault((name, resource.effective_namespace), []).append(resource)
        return found

    def _closest(self, name: Name, holder: Resource) -> Sequence[Resource]:
        """Return the resources with this former id nearest to the holder, by namespace, then affixes."""
        twins = self._once_called.get(name, [])
        if len(twins) < 2:
            return twins
        key = name, holder.effective_namespace
        key = key if key in self._by_namespace else (name, "")
        if key not in self._rivals:
            self._rivals[key] = Rivals(self._by_namespace.get(key, twins))
        return self._rivals[key].closest_to(holder)

    def of(self, copy: Copy, holder: Resource) -> Resource | None:
        """Return what became of the source, or None if it is gone or cannot be told from its twins."""
        found = self._closest(Name(*copy.source), holder)
        if len(found) != 1:
            return None
        # The name of an object that is never deployed is only data, which a prefix is not meant for.
        is_identity = copy.source_path in ("metadata.name", "metadata.namespace")
        return None if is_identity and found[0].is_local_config else found[0]


def _is_unchanged(source: Resource, copy: Copy) -> bool:
    """Return true for the usual case, a whole string that is still the same."""
    if copy.source_path == "metadata.name":
        return source.name == copy.text
    return bool(dig(source.body, *split_path(copy.source_path)) == copy.text)


def _source_texts(source: Resource, copy: Copy) -> list[str]:
    """Return the text now at the copy's source path, and the texts at that path under other list indexes."""
    parts = split_path(copy.source_path)
    value = MISSING
    with suppress(InputError):
        value = lookup(source.body, parts)
    if value is MISSING or is_null(value):
        return []
    texts = [comparable_text(each) for each in (value, *_at_any_index(source, parts))]
    if not copy.source_delimiter:
        return texts
    index = copy.source_index
    return [piece for text in texts for piece in text.split(copy.source_delimiter)[index : index + 1]]


def _holds(holder: Resource, copy: Copy, text: str, unless: str) -> bool:
    """Return whether the target has `text`, whole or as a piece, and not `unless`."""
    parts, edge = split_path(copy.target_path), copy.target_delimiter
    if values := _at_any_index(holder, parts):
        with suppress(InputError):
            in_place = lookup(holder.body, parts)
            if not edge and in_place is not MISSING and comparable_text(in_place) == text:
                return True
        texts = [comparable_text(value) for value in values]
        if not edge:
            return text in texts and unless not in texts
        return any(
            edge + text + edge in (whole := edge + each + edge) and edge + unless + edge not in whole
            for each in texts
        )
    for length in range(1, len(parts)):  # the path may go on inside a string of JSON or YAML
        for value in _at_any_index(holder, parts[:length]):
            if isinstance(value, str):
                return text in value and (unless not in value or unless in text)
    return False


def _at_any_index(resource: Resource, parts: tuple[str, ...]) -> list[Any]:
    """Return the values at a path, whatever their index, since a patch may have reordered a list."""
    with suppress(InputError):
        slots = find_slots(resource.body, tuple("*" if part.isdecimal() else part for part in parts))
        return [parent[key] for parent, key in slots]
    return []
