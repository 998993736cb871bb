"""Warn where a merge patch removes more than it says, or says to remove something and does not."""

from collections.abc import Iterator
from typing import Any

from krm.base.source import Path
from krm.base.suggestion import Suggestion, differ_in_digits_only, nearest
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import is_null, text_of
from krm.model.resources.named_paths import element_name, named_path, values_at
from krm.sdk import Resource, ResourceList, Selector

from .merge_audit import MergeAudit

_DELETE = {"$patch": "delete"}
# People write these as `{}` for what that means, or to be sure that the map is there.
_MEANINGFUL_WHEN_EMPTY = ("annotations", "emptyDir", "labels", "metadata", "spec", "status")


def report_wide_delete(items: ResourceList, patch: Resource, target: Selector, found: list[Resource]) -> None:
    """Warn if a patch that deletes names one resource, while its target picks all of that kind."""
    others = [each for each in found if all(name.name != patch.name for name in each.names)]
    if others and len(others) < len(found) and not (target.label_selector or target.annotation_selector):
        message = f'the patch names "{patch.name}", but its target also deletes {others[0]}'
        items.warn(
            "write-erases", message, at=patch.at, help="give the target that name, or remove the target"
        )


class Removals:
    """The check of a merge patch's deletions. Create it before the merge, and call `report` afterwards."""

    def __init__(self, audit: MergeAudit, *, is_specific: bool) -> None:
        self.audit = audit
        self.patch = audit.patch.body
        # `kubectl create -o yaml` prints `resources: {}` and the like, which then mean nothing.
        is_printed = "status" in self.patch or "creationTimestamp" in self.patch["metadata"]
        self.empty_means_remove = is_specific and not is_printed
        self.before = [
            (path, value, _shallow_copy(self._target_value(path))) for path, value in _removals(self.patch)
        ]

    def _target_value(self, path: Path) -> Any:
        found = values_at(self.audit.resource.body, named_path(self.patch, path))
        return found[0][1] if found else None

    def report(self) -> None:
        for path, value, old in self.before:
            if is_null(value):
                self._check_null(path, value, old)
            elif not value:
                self._check_empty(path, value, old)
            elif type(value) is list:
                self._check_lone_directive(path, old)
            else:
                self._check_delete(path, value, old)

    def _check_null(self, path: Path, value: Any, old: Any) -> None:
        if old and type(old) in (dict, list) and not text_of(value) and self._target_value(path) is None:
            help = "remove the line to keep them, or write null"
            self.audit.warn(
                "write-erases", path, "is blank in the patch, which deletes all that was in it", help
            )
        if old is not None or not text_of(value):
            return
        if path[:2] == ("spec", "values") and self.audit.resource.kind == "HelmRelease":
            if self._target_value(path) is None:
                problem = "does not become null: a merge drops the key, so the chart's default stays"
                self.audit.warn("patch-ignored", path, problem, "use a JSON patch with value: null")
        elif type(parent := self._target_value(path[:-1])) is dict and isinstance(key := path[-1], str):
            others = parent.keys() - {key} - dig(self.patch, *path[:-1]).keys()
            match = nearest(key, sorted(map(str, others)), cutoff=0.92)
            if match and not differ_in_digits_only(match, key):
                self.audit.warn("patch-unmatched", path, "is not there to delete", Suggestion(key, match))

    def _check_empty(self, path: Path, value: Any, old: Any) -> None:
        if (
            self.empty_means_remove
            and old
            and path[-1] not in _MEANINGFUL_WHEN_EMPTY
            and self._target_value(path)
        ):
            problem = f"does not become empty: merging {'[]' if value == [] else '{}'} changes nothing"
            self.audit.warn("patch-ignored", path, problem, "write null to remove it")

    def _check_lone_directive(self, path: Path, old: Any) -> None:
        if old and self._target_value(path) is None:
            problem = 'is deleted whole, since "$patch: delete" is an element of its own'
            self.audit.warn("write-erases", path, problem, "remove the dash before it")

    def _check_delete(self, path: Path, value: dict[Any, Any], old: Any) -> None:
        named = value.keys() - {"$patch"}
        if path == ("metadata",):
            problem = 'has "$patch: delete", which does not delete the resource'
            self.audit.warn("patch-ignored", path, problem, "write it at the top, beside kind")
        elif type(old) is not dict or not named < old.keys():
            return
        elif (
            isinstance(path[-1], str)
            and named
            and not any(type(each) in (dict, list) for each in value.values())
        ):
            problem = f"is deleted whole, and not only its {', '.join(sorted(map(str, named)))}"
            self.audit.warn("write-erases", path, problem, "to delete a key, set it to null")
        elif "image" in old.keys() - named and any(_lists_names(each) for each in value.values()):
            problem = f'is deleted whole, since "$patch: delete" stands beside the name {element_name(value)}'
            self.audit.warn("write-erases", path, problem, "move it into the element to delete")


def _removals(node: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield each null, each empty map or list, and each map or list that holds a `$patch: delete`."""
    for key, value in node.items() if type(node) is dict else enumerate(node):
        here = (*path, key)
        if type(value) not in (dict, list) or not value:
            if type(node) is dict and (is_null(value) or value in ({}, [])):
                yield here, value
        elif type(value) is list and _DELETE in value:
            if len(value) > 1:
                yield here, value
        elif type(value) is dict and value.get("$patch") == "delete":
            yield here, value
        else:
            yield from _removals(value, here)


def _shallow_copy(node: Any) -> Any:
    """Return a copy of the node's top level, since the merge works in place."""
    return node.copy() if type(node) in (dict, list) else node


def _lists_names(value: Any) -> bool:
    return type(value) is list and any(map(element_name, value))
