"""Read the references of an object from the table of reference fields.

for reference in references_of(deployment):
    reference.field, reference.target    # ("spec", ..., "name"), Key("Secret", "shop", "db")
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from krm.base.source import Path
from krm.kyaml.nodes import Map, dig, text_at
from krm.kyaml.scalars import value_of
from krm.model.cluster.keys import Key
from krm.model.cluster.reference_fields import ReferenceField, built_in_fields
from krm.model.resources.derived import once_if_frozen
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema

_ANY_KEYS = "**"
_VOLUME_TYPES = {"configMap": "ConfigMap", "secret": "Secret"}
_RELEASE_NAME = re.compile(r"\{\{-? *\.Release\.Name *-?\}\}")
_NO_OBJECTS = ("User", "Group")


class Reference(NamedTuple):
    owner: Resource
    field: Path
    """The field that holds the target's name."""
    target: Key
    """The namespace is empty for a cluster-scoped kind."""
    entry: Map
    """The map that holds the name, perhaps beside a `key` or a `port`."""
    is_optional: bool = False

    @property
    def is_in_values(self) -> bool:
        """Whether the field is among a chart's values, so that only convention makes it a reference."""
        return _is_in_values(self.field)


class _Node:
    """The rows of one kind, as a tree of their paths."""

    def __init__(self, rows: Iterable[ReferenceField] = ()) -> None:
        self.children: dict[str, _Node] = {}
        self.row: ReferenceField | None = None
        for row in rows:
            node = self
            for key in re.split(r"(?<!\\)\.", row.path):
                node = node.children.setdefault(key.replace("\\", ""), _Node())
            node.row = row


def references_of(resource: Resource, more_fields: Sequence[ReferenceField] = ()) -> list[Reference]:
    """Return the references in the built-in fields of an object, and in `more_fields`."""
    own = [row for row in more_fields if row.group == resource.group and row.kind in ("*", resource.kind)]
    if not own:
        return _built_in_references(resource)
    return _references_in(resource, _Node([*built_in_fields(resource.group, resource.kind), *own]))


@once_if_frozen
def _built_in_references(resource: Resource) -> list[Reference]:
    return _references_in(resource, _built_in_tree(resource.group, resource.kind))


def _references_in(resource: Resource, tree: _Node) -> list[Reference]:
    found: list[Reference] = []
    if tree.children:
        _collect_references(resource, resource.body, tree, (), found)
    return found


@cache
def _built_in_tree(group: str, kind: str) -> _Node:
    return _Node(built_in_fields(group, kind))


def _collect_references(owner: Resource, value: Any, node: _Node, path: Path, found: list[Reference]) -> None:
    if type(value) is list:
        for index, element in enumerate(value):
            _collect_references(owner, element, node, (*path, index), found)
    elif type(value) is dict:
        for key, child in node.children.items():
            if key == _ANY_KEYS:
                _search(owner, value, child, path, found)
            elif (inner := value.get(key)) is None:
                continue
            elif child.row is None:
                _collect_references(owner, inner, child, (*path, key), found)
            elif isinstance(inner, str):
                _add(owner, (*path, key), inner, value, child.row, found)
            elif type(inner) is list:
                for index, name in enumerate(inner):
                    _add(owner, (*path, key, index), name, {}, child.row, found)


def _search(owner: Resource, value: Any, node: _Node, path: Path, found: list[Reference]) -> None:
    """Collect at every depth, except in what a chart's values switch off."""
    if type(value) is dict:
        if value_of(value.get("enabled")) is False:
            return
        if "apiVersion" in value and "metadata" in value and not _is_in_values(path):  # for another place
            return
        if not node.children.keys().isdisjoint(value):
            _collect_references(owner, value, node, path, found)
    for key, inner in value.items() if type(value) is dict else enumerate(value):
        if type(inner) is dict or type(inner) is list:
            _search(owner, inner, node, (*path, key), found)


def _add(
    owner: Resource, field: Path, name: Any, entry: Map, row: ReferenceField, found: list[Reference]
) -> None:
    if reference := reference_at(owner, field, name, entry, row.target, row.optional):
        found.append(reference)


def reference_at(
    owner: Resource, field: Path, name: Any, entry: Map, kind: str, is_optional: bool = False
) -> Reference | None:
    """Return the reference in a field. `kind` is that of the target, unless `entry` has another."""
    namespace, group = "", ""
    if field[-1] == "name" and len(entry) > 1:
        kind = text_at(entry, "kind") or kind or _VOLUME_TYPES.get(text_at(entry, "type"), "")
        namespace = text_at(entry, "namespace")
        group = text_at(entry, "group") or text_at(entry, "apiVersion").rpartition("/")[0]
    elif field[-1] == "secretName":
        namespace = text_at(entry, "secretNamespace")
    elif kind == "Issuer":
        kind = text_at(entry, "cert-manager.io/issuer-kind") or kind
    if not (isinstance(name, str) and name and kind) or kind in _NO_OBJECTS:
        return None
    if "{{" in name and owner.kind == "HelmRelease" and _is_in_values(field):
        name = _RELEASE_NAME.sub(lambda _: release_name(owner), name)
    if is_cluster_scoped(kind, group):
        namespace = ""
    elif owner.kind == "ClusterIssuer":  # the chart's default for --cluster-resource-namespace
        namespace = "cert-manager"
    elif not namespace:
        namespace = target_namespace(owner) if _is_in_values(field) else ""
        namespace = namespace or Key.of(owner).namespace
    is_optional = is_optional or value_of(dig(entry, "optional")) is True
    return Reference(owner, field, Key(kind, namespace, name), entry, is_optional)


def release_name(release: Resource) -> str:
    """Return the name under which Helm installs a HelmRelease."""
    prefixed = "-".join(filter(None, (target_namespace(release), release.name)))
    return text_at(release.body, "spec", "releaseName") or prefixed


def _is_in_values(field: Path) -> bool:
    return field[:2] == ("spec", "values") or "valuesObject" in field


def target_namespace(declaration: Resource) -> str:
    """Return the namespace that a Flux object or an Application says it deploys into, if it says one."""
    spec = declaration.body.get("spec")
    return text_at(spec, "targetNamespace") or text_at(spec, "destination", "namespace")


@cache
def is_cluster_scoped(kind: str, group: str = "") -> bool:
    """Return the scope of a kind that a reference names, which seldom gives the group."""
    if kind.endswith(("Class", "ProviderConfig")) or (kind.startswith("Cluster") and kind != "Cluster"):
        return True
    group = group or ("admissionregistration.k8s.io" if "Admission" in kind else "")
    return bool(Schema().known_scope(group, "v1", kind))
