"""Judge what one patch leaves of one resource, whether it is a merge or a list of operations."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from krm.common.outcomes.earlier_writes import (
    MOST_WRITES,
    Write,
    declared_at,
    remember_writes,
    remembered_writes,
    report_undone,
)
from krm.common.outcomes.exclusive_fields import report_exclusive_fields
from krm.kyaml.model.nodes import Map, dig
from krm.kyaml.model.scalars import is_null, text_of
from krm.kyaml.model.source import Place
from krm.resources.named_paths import (
    NamedPath,
    element_name,
    element_step,
    named_leaves,
    named_path,
    texts_at,
    values_at,
)
from krm.sdk import Config, Resource, ResourceList

Leaves = list[tuple[NamedPath, Any]]


def merge_leaves(patch: Resource) -> Leaves:
    """Return what a merge patch sets, which leaves out the fields that only identify its target."""
    leaves = []
    for key, value in patch.body.items():
        if key == "metadata" and type(value) is dict:
            for field in value:
                if field not in ("name", "namespace"):
                    leaves += named_leaves(value[field], ("metadata", text_of(field)))
        elif key not in ("apiVersion", "kind"):
            leaves += named_leaves(value, (text_of(key),))
    return leaves


class _Overwrite(NamedTuple):
    """An `add` operation that found a map or a list in its place."""

    path: NamedPath
    old: Any
    at: Place


class Outcome:
    """Make one before the patch is applied, tell it each change beforehand, and then `report`."""

    def __init__(self, items: ResourceList, resource: Resource, config: Config, *, is_specific: bool) -> None:
        self.items = items
        self.resource = resource
        self.config = config
        self.is_specific = is_specific
        self.entry = declared_at(config)[1]
        self.out_of_reach = remembered_writes(resource, config)
        self.earlier: list[Write] = []  # those that the patch could undo, and that held before it
        self.written: list[NamedPath] = []
        self.removed: list[NamedPath] = []
        self.writes: list[Write] = []
        self.overwrites: list[_Overwrite] = []

    def will_merge(self, leaves: Leaves) -> None:
        for path, value in leaves:
            if self.out_of_reach:
                self._watch_around(self.resource.body, path[:-1] if path[-1] == "$patch" else path)
            if path[-1] == "$patch":
                self.removed.append(path[:-2] if path[-2:-1] == ((),) else path[:-1])
            else:
                self._will_set(self.resource.body, path, value)

    def will_apply(self, body: Map, name: str, pointer: str, parent: Any, value: Any, at: Place) -> None:
        """Note one JSON operation. `parent` holds what the pointer ends in."""
        parts = [part.replace("~1", "/").replace("~0", "~") for part in pointer.split("/")[1:]]
        path = named_path(body, parts)
        self._watch_around(body, path)
        if name == "remove":
            self._will_set(body, path, None)
            return
        if type(parent) is list:
            path = (*path[:-1], element_step(value))
        elif name == "add" and type(old := dig(parent, parts[-1])) in (dict, list) and old:
            self.overwrites.append(_Overwrite(path, old, at))
        elif parts[-1] == "name":
            self.forget_earlier()  # the paths into a renamed element no longer lead there
        for leaf_path, leaf in named_leaves(value, path):
            self._will_set(body, leaf_path, leaf)

    def forget_earlier(self) -> None:
        self.earlier, self.out_of_reach = [], []

    def _watch_around(self, body: Map, path: NamedPath) -> None:
        """Watch the earlier writes above or below the path, or in the same list."""
        root = next((path[:length] for length, step in enumerate(path) if type(step) is tuple), path)
        near = [write for write in self.out_of_reach if write.path[: len(root)] == root[: len(write.path)]]
        for write in near:
            self.out_of_reach.remove(write)
            if write.text in texts_at(body, write.path):
                self.earlier.append(write)

    def _will_set(self, body: Map, path: NamedPath, value: Any) -> None:
        text = None if is_null(value) else str(text_of(value))
        (self.removed if text is None else self.written).append(path)
        if len(self.written) + len(self.removed) > MOST_WRITES or type(value) in (dict, list):
            return
        before = texts_at(body, path)
        if text not in before and (before or text is not None):
            self.writes.append(Write(path, text, before[0] if before else None, self.entry, self.is_specific))

    def report(self, at: Place, *, is_merge: bool) -> None:
        items, resource = self.items, self.resource
        undone = []
        if self.earlier:
            help = "join the two patches, or let the later one set single fields; a narrower patch goes last"
            undone = report_undone(items, resource, self._to_keep(), at, help)
        for overwrite in self.overwrites:
            if not any(_is_below(write.path, [overwrite.path]) for write in undone):
                self._report_overwrite(overwrite)
        report_exclusive_fields(items, resource, self.written, at, with_env=not is_merge)
        remember_writes(resource, self.config, self.writes)

    def _to_keep(self) -> list[Write]:
        """Return the earlier writes that this patch should keep. It may make exceptions to a broad one."""
        named = {*self.written}
        return [
            write
            for write in self.earlier
            if write.is_specific or not (write.path in named or _is_below(write.path, self.removed))
        ]

    def _report_overwrite(self, overwrite: _Overwrite) -> None:
        from krm.common.outcomes.erasures import lost_paths, report_erased

        path, old, at = overwrite
        for _, new in values_at(self.resource.body, path)[:1]:
            if type(old) is not type(new) or not _is_meant_to_extend(old, new):
                continue
            lost = list(lost_paths(old, new))
            if not lost and type(old) is list and not element_name(old[0]):
                lost = [()]
            if lost:
                way = (
                    'end the path in "/-" to append' if type(old) is list else "add each key by its own path"
                )
                report_erased(self.items, self.resource, path, lost, at, f"{way}, or say op: replace")


def _is_meant_to_extend(old: Any, new: Any) -> bool:
    """Return whether the new map or list repeats nothing of the old one, as a rewritten one would."""
    if type(old) is dict:
        return not any(key in new and new[key] == value for key, value in old.items())
    return bool(new) and not any(element in new for element in old[:MOST_WRITES])


def _is_below(path: NamedPath, ancestors: Iterable[NamedPath]) -> bool:
    return any(path[: len(ancestor)] == ancestor for ancestor in ancestors)
