"""Who is running the function, which items are not the function's to edit, and whose annotations to keep."""

from collections.abc import Container, Iterable, Sequence
from typing import Any, Literal

from krm.kyaml.model.nodes import in_metadata
from krm.kyaml.model.scalars import text_of
from krm.names.history import STATE_ANNOTATIONS
from krm.resources.resource import Resource
from krm.runner.wire import annotated
from krm.runner.wire_results import file_of, reference_to

# "kustomize-generator" is kustomize showing a function nothing but its config. "other" is kpt or a pipe.
Host = Literal["kustomize", "kustomize-generator", "other"]

_KUSTOMIZE_ID = "kustomize.config.k8s.io/id"
_FUNCTION = ("config.kubernetes.io/function", "config.k8s.io/function", "config.kubernetes.io/container")
_CONFIG_GROUPS = ("krm", "kpt.dev", "fn.kpt.dev", "kustomize.config.k8s.io")
_INTERNAL = "internal.config.kubernetes.io/"
PATHS = (_INTERNAL + "path", "config.kubernetes.io/path")
PACKAGE_PATH = _INTERNAL + "package-path"
# On the items when kpt shows a function only some of the package.
KPT_SELECTED = "internal.config.k8s.io/kpt-resource-id"
# Hosts number the items with these, and no function has a reason to change them.
_SERIALS = (_INTERNAL + "id", _INTERNAL + "annotations-migration-resource-id")
# No two items may share these.
_IDS = (
    _KUSTOMIZE_ID,
    *_SERIALS,
    _INTERNAL + "index",
    "config.k8s.io/id",
    "config.kubernetes.io/index",
    KPT_SELECTED,
)
_HOST_ANNOTATIONS = frozenset((*_IDS, *PATHS, PACKAGE_PATH, _INTERNAL + "seqindent"))
GENERATED = "krm/generated"
# These describe one item, and mean nothing or do harm in a copy.
_BOOKKEEPING = _HOST_ANNOTATIONS | {GENERATED}


def detect_host(items: Sequence[Resource], config: Resource | None) -> Host:
    """`config` is the incoming one. A kpt package may share it with kustomize, but its items have files."""
    if any(_KUSTOMIZE_ID in item.annotations for item in items):
        return "kustomize"
    if config is None or any(map(file_of, items)):
        return "other"
    if config.annotations.keys().isdisjoint(_FUNCTION) and not in_metadata(config.body, "configFn"):
        return "other"
    return "kustomize-generator" if all(is_config(item, [config]) for item in items) else "kustomize"


def is_config(item: Resource, configs: Iterable[Resource]) -> bool:
    return any(reference_to(item) == reference_to(config) for config in configs)


def is_read_only(item: Resource, configs: Iterable[Resource]) -> bool:
    """Outside kustomize, the items include a package's own machinery."""
    if item.group in _CONFIG_GROUPS or item.is_local_config or is_config(item, configs):
        return True
    if item.name:
        return False
    file_name = (file_of(item) or {"path": ""})["path"].rpartition("/")[2]
    return item.kind in ("Kustomization", "Component") or file_name.lower().startswith("kustomization")


def host_annotations(item: Resource) -> dict[str, str]:
    return {key: value for key, value in item.annotations.items() if key in _HOST_ANNOTATIONS}


def bookkeeping(item: Resource) -> dict[str, str]:
    return {key: value for key, value in item.annotations.items() if key in _BOOKKEEPING}


def restore_annotations(item: Resource, before: dict[str, str] | None) -> None:
    """Give back what was wiped or copied over. A new item, with no `before`, loses the ids that it copies."""
    present = in_metadata(item.body, "annotations")
    present = present if type(present) is dict else {}
    if before is None:
        if not present.keys().isdisjoint(_IDS):
            item.set_metadata("annotations", _without(present, _IDS))
    elif any(key in before and key in present and text_of(present[key]) != before[key] for key in _SERIALS):
        item.set_metadata("annotations", _without(present, _BOOKKEEPING) | before)
    else:
        item.body = annotated(item.body, _without(before, present))


def drop_nested_annotations(item: Resource) -> None:
    """A host cleans only `metadata.annotations`, not a copy of that map in a pod template."""
    pending: list[Any] = [item.body]
    while pending:
        parent = pending.pop()
        for key, value in parent.items() if type(parent) is dict else enumerate(parent):
            if type(value) is dict and not value.keys().isdisjoint(_SERIALS):
                if parent is not item.body.get("metadata"):
                    parent[key] = _without(value, _BOOKKEEPING | STATE_ANNOTATIONS)
            elif type(value) in (dict, list):
                pending.append(value)


def _without(annotations: dict[str, Any], keys: Container[str]) -> dict[str, Any]:
    return {key: value for key, value in annotations.items() if key not in keys}
