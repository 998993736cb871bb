"""Warn where a strategic merge does something else than its patch says."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from krm.base.source import Path, format_path, format_pointer
from krm.base.suggestion import Suggestion, did_you_mean, nearest
from krm.kyaml.nodes import dig, leaves, map_at
from krm.kyaml.scalars import is_null, text_of
from krm.model.entries import PatchOptions
from krm.model.items.results import Result
from krm.model.resources.keyed_lists import key_text
from krm.model.resources.merge import KEYS, ListChange, rules_at
from krm.sdk import Resource, ResourceList

_UNSUPPORTED = ("$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList")
_PLACEHOLDER = (
    r"(?i)^(\W*|_|x+|all|any|name|none)$|\*|ignore"
    r"|(not|un)-?(used|important)|matter|relevant|placeholder|dummy|whatever|patch"
)
_CONTAINER_LISTS = ("containers", "initContainers")


class MergeAudit:
    def __init__(self, items: ResourceList, resource: Resource, patch: Resource) -> None:
        self.items = items
        self.resource = resource
        self.patch = patch

    def warn(self, code: str, path: Path, problem: str, help: str, proposed: str = "") -> None:
        message = f"{format_path(path)} of {self.resource} {problem}"
        at = self.patch.at.child(*path)
        self.items.results.append(
            Result("warning", code, message, at, help, self.resource, path, proposed=proposed)
        )

    def check_nulls_as_text(self, field: str) -> None:
        for key, value in map_at(self.patch.body, "metadata", field).items():
            if is_null(value) and text_of(value):
                path = ("metadata", field, text_of(key))
                help = f"to delete it, use a JSON patch with {{op: remove, path: {format_pointer(path)}}}"
                self.warn("patch-null-string", path, f'is set to the string "{text_of(value)}"', help)

    def check_identity(self, options: PatchOptions, *, has_other_changes: bool) -> None:
        """Warn if the patch gives a name, namespace or type that the merge will ignore.

        Call this before the merge, for a patch that is for one resource or holds nothing but an id.
        """
        resource, patch = self.resource, self.patch
        may_be_moved = not resource.cluster_scoped and not _is_placeholder(patch.namespace)
        is_moved = may_be_moved and all(patch.namespace != name.namespace for name in resource.names)
        if is_moved:
            problem = f'does not become "{patch.namespace}": a merge patch cannot move its target'
            self.warn(
                "patch-ignored", ("metadata", "namespace"), problem, "use a JSON patch", patch.namespace
            )
        is_new_name = not options.allow_name_change and all(
            patch.name != each.name for each in resource.names
        )
        if is_new_name and (
            self._reads_like_a_rename() if has_other_changes else not (is_moved or self._is_filler_name())
        ):
            help = 'add "options: {allowNameChange: true}" to the entry'
            self.warn(
                "patch-ignored", ("metadata", "name"), f'does not become "{patch.name}"', help, patch.name
            )
        if _is_placeholder(patch.kind) or (has_other_changes and patch.name != resource.name):
            return
        if patch.kind != resource.kind:
            if not options.allow_kind_change:
                help = 'add "options: {allowKindChange: true}" to the entry'
                self.warn("patch-ignored", ("kind",), f"does not become {patch.kind}", help)
        elif patch.api_version not in ("", resource.api_version) and not has_other_changes:
            self.warn(
                "patch-ignored", ("apiVersion",), f"does not become {patch.api_version}", "use a JSON patch"
            )

    def _is_filler_name(self) -> bool:
        """Return whether the name is there only because a patch needs one, or is another target's."""
        name = self.patch.name
        namesakes = self.items.index.exact(name=name)
        return _is_placeholder(name) or any(each.name == name for each in namesakes)

    def _reads_like_a_rename(self) -> bool:
        name = self.patch.name
        if self._is_filler_name():
            return False
        is_related = self.resource.name in name or not {*name.split("-")}.isdisjoint(
            self.resource.name.split("-")
        )
        return is_related or sum(value == name for _, value in leaves(self.patch.body)) > 1

    def check_directives(self) -> None:
        source = self.patch.at.source
        if source and not any(each.encode() in source.data for each in _UNSUPPORTED):
            return
        for path in _unsupported_directives(self.patch.body):
            self.warn(
                "patch-ignored", path, "is not supported, and is copied to the output", "use a JSON patch"
            )

    def check_lists(self, changes: list[ListChange]) -> None:
        for change in changes:
            if change.keys is None:
                self._check_replaced(change)
            elif change.keys:
                self._check_merged(change, change.keys)
                self._check_order(change)
                self._check_strays(change)

    def _check_replaced(self, change: ListChange) -> None:
        """Check a list that the patch replaced whole, since no merge key is in force."""
        if any(type(element) is dict and "$patch" in element for element in change.patch):
            problem = "has no merge key, so the patch replaces it and its $patch is copied to the output"
            self.warn("patch-ignored", change.path, problem, "give the whole list, or use a JSON patch")
        elif loss := self._lost_despite_keys(change) or _lost_images(change):
            self.warn("patch-lost-element", change.path, *loss)
        elif change.before and type(change.before[0]) is dict:
            from .replaced_lists import report_partial_list

            report_partial_list(self.items, self.resource, self.patch, change)

    def _lost_despite_keys(self, change: ListChange) -> tuple[str, str] | None:
        """Return the problem and its fix, if elements are lost that the type's own keys would have kept."""
        keys = self._declared_keys(change.path)
        if not keys or not change.patch:
            return None
        kept = {key_text(element, keys[0]) for element in change.patch}
        lost = [each for each in change.before if key_text(each, keys[0]) not in kept]
        if not lost:
            return None
        help = "list the CRD under crds:, or give the whole list"
        if self.items.schema.kustomize_scopes or "." not in self.resource.group:
            help = "give the whole list, or build without --compat and list any CRD under crds:"
        return f"is replaced, not merged by {keys[0]}, and loses {_names(lost, keys)}", help

    def _check_strays(self, change: ListChange) -> None:
        """Warn of what the patch adds beside the thing that it was meant to change."""
        known = [key_text(each, "name") for each in change.before]
        if change.path[-1] == "env" and change.patch:
            for element in change.after:
                if key_text(element, "value") and dig(element, "valueFrom"):
                    problem = f"now has both value and valueFrom in {_names([element], ['name'])}"
                    self.warn("patch-stray", change.path, problem, "set the other one to null in the patch")
        if not known:
            return
        for element in change.patch:
            name = key_text(element, "name")
            if not name or name in known:
                continue
            if dig(element, "$patch") == "delete":
                if match := nearest(name, known, cutoff=0.75):
                    self.warn(
                        "patch-unmatched",
                        change.path,
                        f'has no "{name}" to delete',
                        Suggestion(name, match),
                    )
            elif change.path[-1] in _CONTAINER_LISTS and not dig(element, "image"):
                problem = f'has no "{name}", so the patch adds a container without an image'
                self.warn("patch-stray", change.path, problem, did_you_mean(name, known, "narrow the target"))

    def _declared_keys(self, path: Path) -> Sequence[str]:
        resource = self.resource
        rules = self.items.schema.known_merge_rules(resource.group, resource.version, resource.kind)
        keys: Sequence[str] = rules_at(rules, path).get(KEYS, ())
        return keys

    def _check_merged(self, change: ListChange, keys: Sequence[str]) -> None:
        after: dict[str, list[Any]] = {}
        for element in change.after:
            after.setdefault(key_text(element, keys[0]), []).append(element)
        deleted = {key_text(each, keys[0]) for each in change.patch if dig(each, "$patch") == "delete"}
        help = f"give every element its own {' and '.join(keys)}, in the resource and in the patch"
        lost = [
            element
            for element in change.before
            if element
            and (name := key_text(element, keys[0])) not in deleted
            and element not in after.get(name, [])
        ]
        if lost:
            self.warn("patch-lost-element", change.path, f"loses {_names(lost, keys)} in the merge", help)
        ignored = [
            element
            for element in change.patch
            if type(element) is dict and not _took_effect(element, after.get(key_text(element, keys[0]), []))
        ]
        if keys[0] != "name" and "" in deleted:
            for element in change.patch:
                name = key_text(element, "name")
                is_kept = name and any(key_text(each, "name") == name for each in change.after)
                if is_kept and dig(element, "$patch") == "delete" and not key_text(element, keys[0]):
                    problem = f'keeps "{name}", since its elements are known by their {keys[0]}'
                    self.warn(
                        "patch-ignored", change.path, problem, f"give the {keys[0]} of the one to delete"
                    )
        if ignored:
            help = "use a JSON patch" if dig(ignored[0], "$patch") == "replace" else help
            self.warn("patch-ignored", change.path, f"does not get the patch's {_names(ignored, keys)}", help)

    def _check_order(self, change: ListChange) -> None:
        if change.path[-1] not in ("initContainers", "env"):
            return
        before, patched, after = ([key_text(e, "name") for e in side] for side in change[2:])
        help = "patched elements move to the front; list the earlier ones in the patch too, by name alone"
        if change.path[-1] == "env":
            known = _used_too_early(change.before)
            for name, used in sorted(_used_too_early(change.after) - known):
                self.warn(
                    "patch-reordered",
                    change.path,
                    f"now has {name} use $({used}) before its definition",
                    help,
                )
        elif any(name not in patched for name in before):
            survivors = [name for name in after if name in before]
            if survivors != [name for name in dict.fromkeys(before) if name in after]:
                self.warn("patch-reordered", change.path, f"now runs in the order {', '.join(after)}", help)


def _is_placeholder(text: str) -> bool:
    return re.search(_PLACEHOLDER, text) is not None


def _lost_images(change: ListChange) -> tuple[str, str] | None:
    if change.path[-1] not in _CONTAINER_LISTS:
        return None
    had_image = {key_text(each, "name") for each in change.before if dig(each, "image")}
    bare = [each for each in change.patch if key_text(each, "name") in had_image and not dig(each, "image")]
    if not bare:
        return None
    problem = f"has no merge key, so the patch replaces it and {_names(bare, ['name'])} loses its image"
    return problem, "give the whole list, or use a JSON patch"


def _took_effect(element: dict[str, Any], namesakes: list[Any]) -> bool:
    directive = element.get("$patch")
    values = {k: text_of(v) for k, v in element.items() if k != "$patch" and not is_null(v) and text_of(v)}
    present = [e for e in namesakes if all(k in e and text_of(e[k]) == text for k, text in values.items())]
    if directive == "delete":
        return not present
    if directive == "replace":
        return not values or any(each.keys() <= element.keys() for each in present)
    return bool(present) or not element


def _used_too_early(env: list[Any]) -> set[tuple[str, str]]:
    """Return each variable that refers to a later one, paired with that one."""
    first = {key_text(element, "name"): index for index, element in reversed(list(enumerate(env)))}
    return {
        (key_text(element, "name"), used)
        for index, element in enumerate(env)
        for used in re.findall(r"\$\$|\$\(([^()]+)\)", key_text(element, "value"))
        if first.get(used, -1) > index
    }


def _unsupported_directives(node: Any) -> Iterator[Path]:
    for key, value in node.items() if type(node) is dict else enumerate(node):
        if type(key) is str and key.startswith(_UNSUPPORTED):
            yield (key,)
        elif type(value) in (dict, list):
            yield from ((key, *path) for path in _unsupported_directives(value))


def _names(elements: list[Any], keys: Sequence[str]) -> str:
    def name(element: Any) -> str:
        pairs = [
            f"{key}: {text}" for key in dict.fromkeys(("name", *keys)) if (text := key_text(element, key))
        ]
        return f"{{{', '.join(pairs)}}}" if pairs else f"element without {keys[0]}"

    return ", ".join(map(name, elements))
