"""Who is running the function, which items are not the function's to edit, and whose annotations to keep."""

from collections.abc import Container, Iterable, Sequence
from typing import Any, Literal

from krm.kyaml.nodes import in_metadata, map_at
from krm.kyaml.scalars import text_of
from krm.model.names.history import STATE_ANNOTATIONS
from krm.model.resources import annotation_names as names
from krm.model.resources.resource import Resource
from krm.sdk.common.package_configs import CONFIG_GROUPS, KptConfig, TargetingConfig
from krm.sdk.declaration.config import Config
from krm.sdk.runner.wire import annotated
from krm.sdk.runner.wire_results import file_of, file_path_of, reference_to

# "kustomize-generator" is kustomize showing a function nothing but its config. "other" is kpt or a pipe.
Host = Literal["kustomize", "kustomize-generator", "other"]

PATHS = (names.PATH, names.LEGACY_PATH)
_FUNCTION = (names.FUNCTION, names.LEGACY_FUNCTION, names.FUNCTION_CONTAINER)
# Hosts number the items with these, and no function has a reason to change them.
_SERIALS = (names.ID, names.MIGRATION_ID)
# No two items may share these.
_IDS = (
    names.KUSTOMIZE_ID,
    names.LEGACY_ID,
    names.INDEX,
    names.LEGACY_INDEX,
    *_SERIALS,
    *names.KPT_RESOURCE_IDS,
)
_HOST_ANNOTATIONS = frozenset((*_IDS, *PATHS, names.PACKAGE_PATH, names.SEQUENCE_INDENT))
# These describe one item, and mean nothing or do harm in a copy.
_BOOKKEEPING = _HOST_ANNOTATIONS | {names.GENERATED, names.GENERATED_BY}


def detect_host(items: Sequence[Resource], config: Resource | None) -> Host:
    """Return the host that sent these items and this functionConfig."""
    if any(names.KUSTOMIZE_ID in item.annotations for item in items):
        return "kustomize"
    # A kpt package may share a config with kustomize, but its items have files.
    if config is None or any(map(file_of, items)):
        return "other"
    if config.annotations.keys().isdisjoint(_FUNCTION) and not in_metadata(config.body, "configFn"):
        return "other"
    return "kustomize-generator" if all(is_config(item, [config]) for item in items) else "kustomize"


def is_selection(items: Iterable[Resource]) -> bool:
    """Return whether kpt's `selectors` or `exclude` chose these items from the package."""
    return any(not item.annotations.keys().isdisjoint(names.KPT_RESOURCE_IDS) for item in items)


def package_folder(items: Iterable[Resource]) -> str:
    """Return the folder of the outermost package among the items. Only `kpt fn render` tells it."""
    folders = (item.annotations.get(names.PACKAGE_PATH) for item in items)
    return min(filter(None, folders), key=len, default="")


def is_config(item: Resource, configs: Iterable[Resource]) -> bool:
    return any(reference_to(item) == reference_to(config) for config in configs)


def is_read_only(item: Resource, config: Config, config_objects: Iterable[Resource]) -> bool:
    """Return whether a function with this config must leave alone an item of a package or a pipe."""
    if _is_nameless_kustomization(item):
        return True
    if isinstance(config, KptConfig):
        return config.skips_local_config and item.is_local_config
    if item.group in CONFIG_GROUPS or is_config(item, config_objects):
        return True
    return item.is_local_config and not (item.name and isinstance(config, TargetingConfig))


def _is_nameless_kustomization(item: Resource) -> bool:
    if item.name:
        return False
    file_name = file_path_of(item).rpartition("/")[2]
    is_typed = item.kind in ("Kustomization", "Component") or item.group in CONFIG_GROUPS
    return is_typed or file_name.lower().startswith("kustomization")


def host_annotations(item: Resource) -> dict[str, str]:
    return {key: value for key, value in item.annotations.items() if key in _HOST_ANNOTATIONS}


def bookkeeping(item: Resource) -> dict[str, str]:
    """Return the annotations that describe this one item, and must not be lost or copied."""
    return {key: value for key, value in item.annotations.items() if key in _BOOKKEEPING}


def restore_annotations(item: Resource, before: dict[str, str] | None) -> None:
    """Put back the host's annotations that the function wiped or overwrote.

    A new item, which has no `before`, loses the ids that it copied from another. An index alone is its own.
    """
    present = map_at(item.body, "metadata", "annotations")
    if before is None:
        if not present.keys().isdisjoint(set(_IDS) - {names.INDEX, names.LEGACY_INDEX}):
            item.set_metadata("annotations", _without(present, _IDS))
    elif any(key in before and key in present and text_of(present[key]) != before[key] for key in _SERIALS):
        item.set_metadata("annotations", _without(present, _BOOKKEEPING) | before)
    else:
        item.body = annotated(item.body, _without(before, present))


def drop_nested_annotations(item: Resource) -> None:
    """Remove the host's annotations from copies of that map, as in a pod template, which no host cleans."""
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
