"""Strategic merge as kustomize does it, quirks included.

Rules say which lists merge by key. They nest like the document; `KEYS` holds a list's merge keys (none
for a list of scalars) beside the rules of its elements' fields, and `ANY_FIELD` stands for any key:

    {"spec": {"containers": {KEYS: ["name"], "ports": {KEYS: ["containerPort", "protocol"]}}}}
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.source import Path, Place, format_path, keys_in
from krm.kyaml.nodes import Map
from krm.kyaml.scalars import (
    Ambiguous,
    BadKey,
    Folded,
    Quoted,
    QuotedByPatch,
    Unquoted,
    describe_type,
    gets_quotes,
    is_guessed,
    is_null,
    tag_of,
    text_of,
    value_of,
)
from krm.model.resources.fieldpath import MISSING
from krm.model.resources.keyed_lists import key_text, merge_by_identity, merge_by_keys
from krm.model.resources.merge_rules import ANY_FIELD as ANY_FIELD
from krm.model.resources.merge_rules import KEY_DEFAULTS as KEY_DEFAULTS
from krm.model.resources.merge_rules import KEYS as KEYS
from krm.model.resources.merge_rules import Rules as Rules

_NO_RULES: Rules = {}
_DIRECTIVES = ("delete", "replace", "merge")
_PLAIN = frozenset((str, int, bool))
_SETTLED = _PLAIN | {Quoted}


class ListChange(NamedTuple):
    """A list before and after a merge. Elements that survive are the same objects in both."""

    path: Path
    keys: Sequence[str] | None  # None if the patch replaced it whole
    before: list[Any]
    patch: list[Any]
    after: list[Any]


class Merger:
    """One strategic merge, in place. The patch's nodes end up in the target, so pass a copy of the patch."""

    def __init__(self, rules_of_type: Callable[[str, str, str], Rules | None]) -> None:
        """`rules_of_type` takes a group, a version and a kind."""
        self.rules_of_type = rules_of_type
        self.changes: list[ListChange] = []

    def merge(self, target: Any, patch: Any, rules: Rules | None = None, path: Path = ()) -> Any:
        """The merged node, or MISSING if it is deleted. Either side may be MISSING."""
        if type(target) is dict and type(patch) is dict:
            return self._merge_maps(target, patch, rules, path)
        if patch is not MISSING and is_null(patch):
            return MISSING
        if patch is MISSING and is_guessed(target) and target.tag != "timestamp":
            return Quoted(target.text)
        if patch is MISSING and type(target) is Unquoted:
            return Quoted(target)
        if patch is MISSING and type(target) is Ambiguous:
            return target.after_merge()
        if target is MISSING or is_null(target):
            if patch is MISSING:
                return target if target is not MISSING and text_of(target) else MISSING
            return self._add(target, patch, rules, path)
        if patch is not MISSING and _shape(target) is not _shape(patch):
            message = (
                f"{format_path(path)} is {describe_type(target)}, but the patch has {describe_type(patch)}"
            )
            raise InputError("patch-failed", message, Place(None, path=path))
        if type(target) is dict:
            return self._merge_maps(target, patch, rules, path)
        if type(target) is list:
            return self._merge_lists(target, patch, rules, path)
        return target if patch is MISSING else _styled_like(target, patch)

    def _add(self, null: Any, patch: Any, rules: Rules | None, path: Path) -> Any:
        """Merge new content with itself, which carries out its nulls and directives."""
        if type(patch) is dict:
            if patch.get("$patch") in _DIRECTIVES and _directive(patch) == "delete":
                return MISSING
            return self._merge_fields(patch, patch, rules, path)
        if type(patch) is list and rules and KEYS in rules:
            return self._merge_elements(patch, patch, rules, path)
        if null is not MISSING:
            return _styled_like(null, patch)
        return Quoted(patch) if type(patch) is Ambiguous else patch

    def _merge_maps(self, target: Map, patch: Any, rules: Rules | None, path: Path) -> Any:
        directive = "merge" if patch is MISSING or "$patch" not in patch else _directive(patch)
        if directive == "delete":
            return MISSING
        if rules is None:
            rules = self._embedded_rules(target)
        return self._merge_fields(patch if directive == "replace" else target, patch, rules, path)

    def _merge_fields(self, target: Any, patch: Any, rules: Rules | None, path: Path) -> Any:
        if patch is MISSING:
            patch = _NO_RULES
        elif target is not patch and BadKey in map(type, patch):
            patch = _resolve_bad_keys(target, patch)
        if rules is None:
            rules = self._embedded_rules(patch)
        for key in target | patch:
            old, new = target.get(key, MISSING), patch.get(key, MISSING)
            if type(new) in _PLAIN and (old is MISSING or type(old) in _PLAIN):  # as `merge` would
                target[key] = new
                continue
            is_untouched = new is MISSING
            if is_untouched and (type(old) in _SETTLED or (type(key) is BadKey and key.repeated)):
                continue
            field_rules = rules.get(key, rules.get(ANY_FIELD)) if rules else None
            if is_untouched and self._is_settled(old, field_rules):
                continue
            value = self.merge(old, new, field_rules, (*path, key))
            if value is MISSING:
                _remove_field(target, key)
            else:
                target[key] = value
        return target

    def _is_settled(self, node: Any, rules: Rules | None) -> bool:
        """Whether a merge surely leaves this node alone, if the patch has nothing for it.

        kustomize also merges what a patch does not name. That can drop a blank value, retype a guessed one,
        or lose elements whose key is missing or repeated. Most nodes have none of those.
        """
        if type(node) is dict:
            if rules is None:
                rules = self._embedded_rules(node)
            for key, value in node.items():
                if type(value) not in _SETTLED:
                    field_rules = rules.get(key, rules.get(ANY_FIELD)) if rules else None
                    if not self._is_settled(value, field_rules):
                        return False
            return True
        if type(node) is not list:
            return not (is_null(node) or is_guessed(node) or type(node) in (Ambiguous, Unquoted))
        if not rules or KEYS not in rules:
            return True
        names = set()
        for element in node:
            name = key_text(element, rules[KEYS][0]) if rules[KEYS] else ""
            if not name or name in names or not self._is_settled(element, rules):
                return False
            names.add(name)
        return True

    def _embedded_rules(self, node: Map) -> Rules | None:
        """Return the merge rules for an object that is embedded in another.

        An object of a known type merges by that type's rules, wherever it lies.
        """
        if "kind" not in node or "apiVersion" not in node:
            return None
        group, _, version = text_of(node["apiVersion"]).rpartition("/")
        return self.rules_of_type(group, version, text_of(node["kind"]))

    def _merge_lists(self, target: list[Any], patch: Any, rules: Rules | None, path: Path) -> Any:
        if not rules or KEYS not in rules:
            if patch is MISSING:
                return target
            if target is not patch:
                self.changes.append(ListChange(path, None, target, patch, patch))
            return patch
        directive = "merge" if patch is MISSING else _list_directive(patch)
        if directive == "delete":
            return MISSING
        return self._merge_elements(patch if directive == "replace" else target, patch, rules, path)

    def _merge_elements(self, target: list[Any], patch: Any, rules: Rules, path: Path) -> list[Any]:
        keys = rules[KEYS]
        before = [] if target is patch else list(target)
        wanted = [] if patch is MISSING else [dict(e) if type(e) is dict else e for e in patch]

        # Paths are for messages: they count elements as the patch does, or else as the target does.
        indexes = {
            id(e): i for side in (target, [] if patch is MISSING else patch) for i, e in enumerate(side)
        }

        def merge_element(old: Any, new: Any) -> Any:
            return self.merge(old, new, rules, (*path, indexes.get(id(old if new is MISSING else new), 0)))

        changes = [] if patch is MISSING else patch
        if KEY_DEFAULTS not in rules:
            after = merge_by_keys(target, changes, keys, merge_element)
        elif changes:
            defaults = {key: rules[KEY_DEFAULTS].get(key, "") for key in keys}
            after = merge_by_identity(target, changes, defaults, merge_element)
        else:
            return target
        if wanted or len(after) != len(before):
            self.changes.append(ListChange(path, keys, before, wanted, after))
        return after


def rules_at(of_type: Rules | None, path: Path) -> Rules:
    """Return the merge rules of the field at a path, given those of the object's type."""
    rules = of_type or {}
    for key in keys_in(path):
        rules = rules.get(key) or rules.get(ANY_FIELD) or {}
    return rules


def _remove_field(target: dict[Any, Any], key: Any) -> None:
    """Remove a key from a map. Of a key that appears twice, the second is left, and is no fault any more."""
    if target.pop(key, MISSING) is not MISSING:
        for twin in [each for each in target if type(each) is BadKey and each.text == key][:1]:
            target[key] = target.pop(twin)


def _shape(node: Any) -> type | None:
    return type(node) if type(node) in (dict, list) else None


def _styled_like(old: Any, new: Any) -> Any:
    """Return the new value in the style of the old one.

    A patched scalar keeps its quotes, or its lack of them.
    """
    if isinstance(value_of(old), Quoted) and tag_of(new) != "binary":
        style = Folded if type(old) is Folded else Quoted if isinstance(new, str) else QuotedByPatch
        return style(text_of(new))
    if type(old) is Ambiguous and old.has_gained_quotes:
        return Quoted(text_of(new))
    if isinstance(new, Quoted):
        return Unquoted(new) if gets_quotes(new) else str(new)
    return new


def _directive(patch: Map) -> str:
    """Read and remove a map's `$patch`."""
    directive = text_of(patch.pop("$patch", "merge"))
    if directive not in _DIRECTIVES:
        raise InputError(
            "patch-failed", f'unknown directive "$patch: {directive}"', help="use delete or replace"
        )
    return directive


def _list_directive(patch: list[Any]) -> str:
    """Read and remove a lone `- $patch:` element. Only the first element with that key counts."""
    marked = next((e for e in patch if type(e) is dict and "$patch" in e), None)
    if marked is None or len(marked) > 1:
        return "merge"
    directive = _directive(dict(marked))
    patch[:] = [e for e in patch if e and not (type(e) is dict and e.get("$patch") == directive)]
    return directive


def _resolve_bad_keys(target: Map, patch: dict[Any, Any]) -> dict[Any, Any]:
    """Return the patch with its repeated and non-string keys resolved.

    In a patch the first of two equal keys wins, and `80` finds the target's `"80"`.
    """
    own_keys = {text_of(key): key for key in reversed(target)}
    return {
        own_keys.get(key.text, key) if type(key) is BadKey else key: value
        for key, value in patch.items()
        if not (type(key) is BadKey and key.repeated)
    }
