"""Let a generator replace what it wrote into a package on an earlier run.

Generated items carry `krm/generated: [NAMESPACE/]NAME`, the name that the config asked for, since a hash
and later functions change the real one. Packages store this, so its format must never change.
"""

from collections.abc import Sequence

from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import GENERATED, PACKAGE_PATH
from krm.model.resources.resource import CLUSTER_SCOPE, Name, Resource
from krm.sdk.runner.hosts import PATHS, host_annotations, package_folder
from krm.sdk.runner.wire import annotated
from krm.sdk.runner.wire_results import file_of


def earlier_output(items: Sequence[Resource]) -> tuple[dict[Name, Resource], list[tuple[Name, Resource]]]:
    """Return this package's generated items and its subpackages', each with the name asked for."""
    # `kpt fn render` names each item's package. `kpt fn eval` shows subpackages only by their Kptfiles.
    package = package_folder(items)
    kptfiles = (_path(item) for item in items if item.kind == "Kptfile")
    subfolders = tuple(path.removesuffix("Kptfile") for path in kptfiles if "/" in path)
    own, inherited = {}, []
    for item in items:
        if asked := item.annotations.get(GENERATED):
            namespace, _, text = asked.rpartition("/")
            name = Name(item.kind, text, CLUSTER_SCOPE if item.cluster_scoped else namespace or "default")
            if item.annotations.get(PACKAGE_PATH, package) != package or _path(item).startswith(subfolders):
                inherited.append((name, item))
            else:
                own[name] = item
    return own, inherited


def _path(item: Resource) -> str:
    return str((file_of(item) or {"path": ""})["path"])


def mark_as_generated(resource: Resource) -> None:
    name = f"{resource.namespace}/{resource.name}" if resource.namespace else resource.name
    resource.body = annotated(resource.body, {GENERATED: name})


def supersede(earlier: Resource, new: Resource) -> None:
    """Put `new` into `earlier`, which keeps its file and namespace. References to either name will follow."""
    namespace = earlier.namespace
    earlier.previous = (earlier.current, earlier.current._replace(name=new.name))
    earlier.body = annotated(new.body, host_annotations(earlier))
    earlier.needs_hash = new.needs_hash
    if namespace != new.namespace:
        earlier.set_metadata("namespace", namespace)
    earlier.read_identity()


def recall_names(items: ResourceList) -> None:
    """Let selectors and references reach a generated item by the name asked for, wherever it is now."""
    taken = {name for item in items for name in item.names}
    for item in items:
        if asked := item.annotations.get(GENERATED):
            name = item.current._replace(name=asked.rpartition("/")[2])
            if name not in taken:
                item.previous += (name,)
                items.changed(item)


def assign_file(resource: Resource) -> None:
    """Name the file before the name is hashed. kpt's own choice would keep the first hash for ever."""
    if not file_of(resource):
        path = "_".join(filter(None, (resource.kind.lower(), resource.namespace, resource.name)))
        resource.body = annotated(resource.body, dict.fromkeys(PATHS, f"{path.replace('/', '_')}.yaml"))
