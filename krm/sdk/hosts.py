"""Who is running the function, which items are not the function's to edit, and whose annotations to keep."""

from collections.abc import Iterable, Sequence
from typing import Literal

from krm.kyaml.nodes import dig
from krm.kyaml.resource import Resource
from krm.sdk.wire import annotated
from krm.sdk.wire_results import file_of, reference_to

# "kustomize-generator" is kustomize showing a function nothing but its config. "other" is kpt or a pipe.
Host = Literal["kustomize", "kustomize-generator", "other"]

_KUSTOMIZE_ID = "kustomize.config.k8s.io/id"
_FUNCTION = ("config.kubernetes.io/function", "config.k8s.io/function", "config.kubernetes.io/container")
_CONFIG_GROUPS = ("krm", "kpt.dev", "fn.kpt.dev", "kustomize.config.k8s.io")
_INTERNAL = "internal.config.kubernetes.io/"
PATHS = (_INTERNAL + "path", "config.kubernetes.io/path")
PACKAGE_PATH = _INTERNAL + "package-path"
# No two items may share these.
_IDS = (
    _KUSTOMIZE_ID,
    _INTERNAL + "id",
    _INTERNAL + "index",
    _INTERNAL + "annotations-migration-resource-id",
    "config.k8s.io/id",
    "config.kubernetes.io/index",
    "internal.config.k8s.io/kpt-resource-id",
)
_HOST_ANNOTATIONS = frozenset((*_IDS, *PATHS, PACKAGE_PATH, _INTERNAL + "seqindent"))


def detect_host(items: Sequence[Resource], config: Resource | None) -> Host:
    """`config` is the incoming one. A kpt package may share it with kustomize, but its items have files."""
    if any(_KUSTOMIZE_ID in item.annotations for item in items):
        return "kustomize"
    if config is None or any(map(file_of, items)):
        return "other"
    if config.annotations.keys().isdisjoint(_FUNCTION) and not dig(config.body, "metadata", "configFn"):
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


def restore_annotations(item: Resource, before: dict[str, str] | None) -> None:
    """Give back what a patch wiped. A new item, with no `before`, loses the ids of one that it copies."""
    present = dig(item.body, "metadata", "annotations")
    present = present if type(present) is dict else {}
    if before is not None:
        item.body = annotated(item.body, {key: value for key, value in before.items() if key not in present})
    elif not present.keys().isdisjoint(_IDS):
        item.set_metadata("annotations", {key: value for key, value in present.items() if key not in _IDS})
