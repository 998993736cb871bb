"""Repair the references to resources that were renamed, hashed or moved.

repair_references(resources, default_tables().name_reference)
"""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import Any

from krm.base.errors import InputError
from krm.kyaml.nodes import dig, maps_at
from krm.kyaml.scalars import (
    describe_type,
    gets_quotes,
    is_null,
    needs_quotes,
    string_over,
    text_of,
    untyped_over,
)
from krm.model.names.referents import Referents, Viewpoint
from krm.model.resources.fieldspec import TypeFilter, steps_of
from krm.model.resources.path_tree import PathTree
from krm.model.resources.resource import Resource
from krm.model.schema.field_tables import NameReference

# A name that was changed: the referrer, the map or list and key that hold it, the old name, the referent.
Rewrite = tuple[Resource, Any, Any, str, Resource]


def repair_references(
    resources: Collection[Resource], table: Sequence[NameReference], *, like_kustomize: bool = False
) -> list[Rewrite]:
    """Point references at current names, and return the rewrites that may have followed the wrong resource.

    `like_kustomize` writes `123` over an unquoted name as a number.
    """
    rewrites: list[Rewrite] = []
    referents = Referents(resources)
    by_type: dict[tuple[str, str, str], tuple[list[tuple[NameReference, str]], PathTree]] = {}
    for referrer in resources:
        kind = referrer.previous[0].kind if referrer.previous else referrer.kind
        for former in referrer.previous:
            if "," in former.namespace and like_kustomize:
                message = f"a namespace of {referrer} has a comma, over which kustomize crashes"
                raise InputError("field-value", message, referrer.at)
        tag = referrer.group, referrer.version, kind
        if tag not in by_type:
            by_type[tag] = _fields_of_type(tuple(table), tag)
        fields, tree = by_type[tag]
        if fields and like_kustomize and referrer.version and is_null(referrer.body["apiVersion"]):
            message = f"{referrer} has null for its apiVersion"
            raise InputError("resource-invalid", message, referrer.at.child("apiVersion"), "give it one")
        if hits := tree.find(referrer):
            repair = _Repair(referents, referrer, rewrites, like_kustomize)
            for number, parent, key in hits:
                repair.field(parent, key, *fields[number])
    return rewrites


# A command that runs many builds meets the same tables and types in each.
@lru_cache(maxsize=1024)
def _fields_of_type(
    table: tuple[NameReference, ...], tag: tuple[str, str, str]
) -> tuple[list[tuple[NameReference, str]], PathTree]:
    """Return each path at which this type refers to another, with that other type, and the tree of them."""
    fields = [(entry, spec.path) for entry in table for spec in entry.field_specs if spec.selects(*tag)]
    return fields, PathTree(path for _, path in fields)


class _Repair:
    def __init__(
        self, referents: Referents, referrer: Resource, rewrites: list[Rewrite], like_kustomize: bool
    ) -> None:
        self.referents = referents
        self.rewrites = rewrites
        self.like_kustomize = like_kustomize
        self.referrer = referrer
        subjects = maps_at(referrer.body, "subjects") if referrer.kind == "RoleBinding" else []
        if like_kustomize and referrer.kind == "RoleBinding":
            self.require_readable_subjects()
        accounts = [each for each in subjects if each.get("kind") == "ServiceAccount" and "namespace" in each]
        if not all(isinstance(each["namespace"], str) for each in accounts):
            raise self.error(
                "field-value",
                "has a namespace that is blank or no string",
                "subjects",
                "write one, or remove the key",
            )
        self.viewpoint = Viewpoint(
            referrer.effective_namespace, frozenset(text_of(each["namespace"]) for each in accounts)
        )

    def require_readable_subjects(self) -> None:
        """Refuse the subjects over which kustomize crashes."""
        subjects = self.referrer.body.get("subjects")
        if type(subjects) is not list:
            return
        for subject in subjects:
            if type(subject) is not dict:
                problem = f"holds {describe_type(subject)} where a subject belongs"
                raise self.error("field-type", problem, "subjects")
            if "namespace" in subject and not isinstance(subject.get("kind", ""), str):
                raise self.error("field-type", "has a kind that is no string", "subjects")

    def field(self, parent: Any, key: Any, target: TypeFilter, path: str) -> None:
        value = parent[key]
        if type(value) is list:
            if type(parent) is list:
                raise self.error("field-type", f"holds {describe_type(value)} where a name belongs", path)
            for index in range(len(value)):
                self.field(value, index, target, path)
        elif type(value) is dict:
            self.name_and_namespace(value, target, path)
        elif not is_null(value) and (referent := self.find(text_of(value), None, target, path, is_map=False)):
            self.rename(parent, key, referent)

    def name_and_namespace(self, reference: dict[str, Any], target: TypeFilter, path: str) -> None:
        if "name" not in reference:
            raise self.error("field-missing", "has a reference without a name", path)
        written = text_of(reference["namespace"]) if "namespace" in reference else None
        if referent := self.find(text_of(reference["name"]), written, target, path, is_map=True):
            self.rename(reference, "name", referent)
            # Written again, even the same `123` can turn into a number.
            if referent.namespace and (referent.namespace != written or needs_quotes(referent.namespace)):
                self.write(reference, "namespace", referent.namespace)

    def rename(self, parent: Any, key: Any, referent: Resource) -> None:
        old_name = text_of(parent[key])
        if old_name == referent.name:
            return
        is_own_kind = type(parent) is dict and parent.get("kind", referent.kind) == referent.kind
        if not is_own_kind or old_name in self.referents.current_names:
            self.rewrites.append((self.referrer, parent, key, old_name, referent))
        self.write(parent, key, referent.name)

    def write(self, parent: Any, key: Any, text: str) -> None:
        old = parent.get(key) if type(parent) is dict else parent[key]
        new = untyped_over(old, text)
        if isinstance(new, str) or (old is None and gets_quotes(text)) or not self.like_kustomize:
            new = string_over(old, text)
        parent[key] = new

    def find(
        self, name: str, namespace: str | None, target: TypeFilter, path: str, is_map: bool
    ) -> Resource | None:
        if name not in self.referents.by_name:
            return None
        types = (target, *self.role_type()) if path.endswith("roleRef/name") else (target,)
        found = self.referents.rivals(name, types, self.viewpoint, namespace).closest_to(self.referrer)
        if len(found) > 1 and len({(each.name, each.namespace if is_map else "") for each in found}) > 1:
            message = f'refers to "{name}", which could be ' + " or ".join(map(str, found[:4]))
            help = "give them different names in their bases, or write the final name"
            raise self.error("reference-ambiguous", message, path, help)
        return found[0] if found else None

    def role_type(self) -> list[TypeFilter]:
        role = dig(self.referrer.body, "roleRef")
        if type(role) is not dict or "apiGroup" not in role or "kind" not in role:
            return []
        return [_type_filter(text_of(role["apiGroup"]), text_of(role["kind"]))]

    def error(self, code: str, problem: str, path: str, help: str = "") -> InputError:
        names = [name for name, _ in steps_of(path)]
        message = f"{'.'.join(names)} of {self.referrer} {problem}"
        return InputError(code, message, self.referrer.at.child(*names), help)


@cache
def _type_filter(group: str, kind: str) -> TypeFilter:
    """Return the same object for each type, since look-ups are remembered by it."""
    return TypeFilter(group=group, kind=kind)
