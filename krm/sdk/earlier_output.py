"""Let a generator replace what it wrote into a package on an earlier run.

Generated items carry `krm/generated: [NAMESPACE/]NAME`, the name that the config asked for, since a hash
and later functions change the real one. Packages store this, so its format must never change.
"""

from collections.abc import Collection, Sequence

from krm.kyaml.resource import CLUSTER_SCOPE, Name, Resource
from krm.sdk.hosts import PACKAGE_PATH, PATHS, host_annotations
from krm.sdk.wire import annotated
from krm.sdk.wire_results import file_of

GENERATED = "krm/generated"


def earlier_output(items: Sequence[Resource]) -> dict[Name, Resource]:
    """The generated items, by the name asked for. Those of a subpackage belong to its own pipeline."""
    annotations = [item.annotations for item in items]
    package = min((each[PACKAGE_PATH] for each in annotations if PACKAGE_PATH in each), key=len, default="")
    found = {}
    for item, present in zip(items, annotations, strict=True):
        if GENERATED in present and present.get(PACKAGE_PATH, package) == package:
            namespace, _, name = present[GENERATED].rpartition("/")
            found[Name(item.kind, name, CLUSTER_SCOPE if item.cluster_scoped else namespace or "default")] = (
                item
            )
    return found


def mark(resource: Resource) -> None:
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


def recall_names(items: Collection[Resource]) -> None:
    """Let references to the name asked for reach a generated item that has only now come into their sight."""
    taken = {name for item in items for name in item.names}
    for item in items:
        if asked := item.annotations.get(GENERATED):
            name = item.current._replace(name=asked.rpartition("/")[2])
            if name not in taken:
                item.previous += (name,)


def give_file(resource: Resource) -> None:
    """Name the file before the name is hashed. kpt's own choice would keep the first hash for ever."""
    if not file_of(resource):
        path = "_".join(filter(None, (resource.kind.lower(), resource.namespace, resource.name)))
        resource.body = annotated(resource.body, dict.fromkeys(PATHS, f"{path.replace('/', '_')}.yaml"))
