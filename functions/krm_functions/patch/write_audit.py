"""Warn when a merge or JSON patch undoes an earlier write, erases fields or writes stray ones."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from krm.base.source import Place, split_pointer
from krm.kyaml.nodes import Map, dig
from krm.kyaml.scalars import is_null, text_of
from krm.model.resources.annotation_names import EARLIER_WRITES
from krm.model.resources.named_paths import (
    NamedPath,
    element_name,
    element_step,
    format_named_path,
    named_leaves,
    named_path,
    texts_at,
    values_at,
)
from krm.sdk import Config, Resource, ResourceList
from krm.sdk.common.outcomes.earlier_writes import (
    MOST_WRITES,
    Write,
    declared_at,
    others_list_writes,
    remember_writes,
    remembered_writes,
    report_undone,
)
from krm.sdk.common.outcomes.exclusive_fields import report_exclusive_fields

from .strays import report_strays

Leaves = list[tuple[NamedPath, Any]]
_MERGED_BY_NAME = ("containers", "env", "initContainers", "volumes")
_BY_PATH = "op: remove goes by the path alone; put an op: test before it to check the value"
_ONE_BY_ONE = "add each element with an operation of its own"


def merge_leaves(patch: Resource) -> Leaves:
    """Return the fields that a merge patch sets, without those that only identify its target."""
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
    """An `add`, `copy` or `move` operation that found a map or a list in its place."""

    path: NamedPath
    old: Any
    at: Place


class WriteAudit:
    """The writes of one patch to one resource. Announce each with `will_...`, and `report` at the end."""

    def __init__(self, items: ResourceList, resource: Resource, config: Config, *, is_specific: bool) -> None:
        self.items = items
        self.resource = resource
        self.config = config
        self.is_specific = is_specific
        self.entry = declared_at(config)[1]
        self.selector = "" if is_specific else _selector_text(config)
        self.unwatched = remembered_writes(resource, config)
        self.earlier: list[Write] = []  # those that the patch could undo, and that held before it
        self.written: list[NamedPath] = []
        self.removed: list[NamedPath] = []
        self.writes: list[Write] = []
        self.overwrites: list[_Overwrite] = []
        self.others: list[Write] = []  # what another file put into lists that this patch may replace
        self.files: list[tuple[NamedPath, str, str]] = []  # texts of several lines, before and after

    def will_merge(self, leaves: Leaves) -> None:
        if "[]" in self.resource.marks.get(EARLIER_WRITES, "") and any(() in path for path, _ in leaves):
            writes = others_list_writes(self.resource, self.config)
            self.others = [each for each in writes if each.text and each.holds_in(self.resource)]
        for path, value in leaves:
            if self.unwatched:
                self._watch_around(self.resource.body, self._reach_of_merge(path))
            if path[-1] == "$patch":
                self.removed.append(path[:-2] if path[-2:-1] == ((),) else path[:-1])
            else:
                self._will_set(self.resource.body, path, value)

    def will_apply(self, body: Map, name: str, pointer: str, parent: Any, value: Any, at: Place) -> None:
        """Note one JSON operation. `parent` holds what the pointer ends in."""
        parts = split_pointer(pointer)
        path = named_path(body, parts)
        if type(parent) is not list or name in ("remove", "replace"):
            self._watch_around(body, path)
        if name == "remove":
            if value is not None:
                self._report_ignored_value(body, path, parent, parts[-1], value, at)
            self._will_set(body, path, None)
            return
        if type(parent) is list:
            if type(value) is list and not any(type(each) is list for each in parent):
                self._warn("patch-stray", path[:-1], "gets a list as one of its elements", at, _ONE_BY_ONE)
            path = (*path[:-1], element_step(value))
        elif name != "replace" and type(old := dig(parent, parts[-1])) in (dict, list) and old:
            self.overwrites.append(_Overwrite(path, old, at))
        elif parts[-1] == "name":
            self.forget_earlier()  # the paths into a renamed element no longer lead there
        for leaf_path, leaf in named_leaves(value, path):
            self._will_set(body, leaf_path, leaf)

    def _report_ignored_value(
        self, body: Map, path: NamedPath, parent: Any, key: str, value: Any, at: Place
    ) -> None:
        """Warn if the `value` of a `remove` names something else than the path, which alone counts."""
        old = parent[int(key)] if type(parent) is list else parent[key]
        wanted = value if type(value) is list else [value]
        if type(parent) is list and value != old and value in parent:
            self._warn(
                "patch-ignored", path[:-1], f"loses its element {key}, whatever the value", at, _BY_PATH
            )
        elif type(old) is list and wanted and len(wanted) < len(old) and all(each in old for each in wanted):
            self._warn("write-erases", path, "is removed whole, whatever the value", at, _BY_PATH)

    def _warn(self, code: str, path: NamedPath, problem: str, at: Place, help: str) -> None:
        message = f"{format_named_path(path)} of {self.resource} {problem}"
        self.items.warn(code, message, at=at, help=help, resource=self.resource)

    def forget_earlier(self) -> None:
        self.earlier, self.unwatched = [], []

    def _reach_of_merge(self, path: NamedPath) -> NamedPath:
        """Return the start of a leaf's path below which a merge may change things: a list may be replaced."""
        if path[-1] == "$patch":
            path = path[:-1]
        is_built_in = "." not in self.resource.group
        for length, step in enumerate(path):
            if type(step) is tuple and not (step and is_built_in and path[length - 1] in _MERGED_BY_NAME):
                return path[:length]
        return path

    def _watch_around(self, body: Map, root: NamedPath) -> None:
        """Watch the earlier writes above or below the path."""
        near = [write for write in self.unwatched if write.path[: len(root)] == root[: len(write.path)]]
        for write in near:
            self.unwatched.remove(write)
            found = texts_at(body, write.path)
            # To remove and then add again is a way to replace, unless a broad patch happens to do it.
            if write.text in found or (
                not found and write.text is None and write.is_specific > self.is_specific
            ):
                self.earlier.append(write)

    def _will_set(self, body: Map, path: NamedPath, value: Any) -> None:
        text = None if is_null(value) else str(text_of(value))
        (self.removed if text is None else self.written).append(path)
        if len(self.written) + len(self.removed) > MOST_WRITES or type(value) in (dict, list):
            return
        before = texts_at(body, path)
        if text not in before and (before or text is not None):
            old = before[0] if before else None
            self.writes.append(Write(path, text, old, self.entry, self.is_specific, self.selector))
            if old and text and "\n" in old and () not in path:
                self.files.append((path, old, text))

    def report(self, at: Place, *, is_merge: bool) -> None:
        items, resource = self.items, self.resource
        undone = []
        if self.earlier:
            help = "join the two patches, or let the later one set single fields; a narrower patch goes last"
            if all("Generator[" in write.entry for write in self.earlier):
                help = "generators run before patches; set the key in one of the two, or merge in an overlay"
            undone = report_undone(items, resource, self._writes_to_keep(), at, help)
        for overwrite in self.overwrites:
            if not any(_is_below(write.path, [overwrite.path]) for write in undone):
                self._report_overwrite(overwrite)
        if self.files and is_merge and resource.kind != "Secret":
            self._report_files(at)
        if self.others:
            self._note_others(at)
        report_strays(items, resource, self.written, at, is_merge=is_merge)
        report_exclusive_fields(items, resource, self.written, at, with_env=not is_merge)
        remember_writes(resource, self.config, self.writes)

    def _writes_to_keep(self) -> list[Write]:
        """Return the earlier writes that the patch must not undo. A narrow patch may override a broad one."""
        named = {*self.written}
        return [
            write
            for write in self.earlier
            if write.is_specific
            or write.selector == self.selector
            or not (write.path in named or _is_below(write.path, self.removed))
        ]

    def _report_files(self, at: Place) -> None:
        from krm.sdk.common.outcomes.erasures import lost_settings, report_erased

        for path, old, new in self.files:
            if lost := lost_settings(old, new):
                help = "a merge does not look into a string; give the whole text, or use a replacement"
                report_erased(self.items, self.resource, path, lost, at, help)

    def _note_others(self, at: Place) -> None:
        """Give a note, since an overlay may do this. `krm build` makes it a warning in a Component."""
        lists = dict.fromkeys(each.path[: each.path.index(())] for each in self.others if () in each.path)
        for path in lists:
            writes = [each for each in self.others if each.path[: len(path)] == path]
            if not _is_below(path, self.removed) and self._loses_an_element(writes):
                place = f"{format_named_path(path)} of {self.resource}"
                message = f"{place} is replaced whole, and loses what another patch put there"
                help = 'this list has no merge key; append to it with a JSON patch whose path ends in "/-"'
                self.items.warn(
                    "write-erases", message, at=at, help=help, resource=self.resource, severity="info"
                )

    def _loses_an_element(self, writes: list[Write]) -> bool:
        """Return false if the new list reads like the old one with a value changed."""
        lost = [each for each in writes if not each.holds_in(self.resource)]
        return len(lost) == len(writes) or any(each.path[-1] in ("key", "name") for each in lost)

    def _report_overwrite(self, overwrite: _Overwrite) -> None:
        from krm.sdk.common.outcomes.erasures import lost_paths, report_erased

        path, old, at = overwrite
        for _, new in values_at(self.resource.body, path)[:1]:
            if is_null(new) or (type(old) is type(new) and not _is_meant_to_extend(old, new)):
                continue
            lost = list(lost_paths(old, new if type(old) is type(new) else type(old)()))
            if not lost and type(old) is list and not element_name(old[0]):
                lost = [()]
            if lost:
                way = (
                    'end the path in "/-" to append' if type(old) is list else "add each key by its own path"
                )
                report_erased(self.items, self.resource, path, lost, at, f"{way}, or say op: replace")


def _is_meant_to_extend(old: Any, new: Any) -> bool:
    """Return whether the new map or list repeats too little of the old one to be that one rewritten."""
    if type(old) is dict:
        if list(old.values()) == [{}]:  # a bare choice, such as `emptyDir: {}`, gives way to another
            return False
        repeated = sum(key in new and new[key] == value for key, value in old.items())
        return not repeated or (bool(new.keys() - old.keys()) and len(old.keys() - new.keys()) > 2 * repeated)
    return bool(new) and not any(element in new for element in old[:MOST_WRITES])


def _selector_text(config: Config) -> str:
    return str(getattr(config, "target", None))


def _is_below(path: NamedPath, ancestors: Iterable[NamedPath]) -> bool:
    return any(path[: len(ancestor)] == ancestor for ancestor in ancestors)
