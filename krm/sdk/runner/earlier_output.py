"""Let a generator replace what it wrote into a package on an earlier run.

Generated items carry `krm/generated: [NAMESPACE/]NAME`, the name that the config asked for, since a hash
and later functions change the real one. If the config is a file of the package, they also carry
`krm/generated-by: FUNCTION FILE`, which outlasts a change of that name. Packages store both, so their
formats must never change.
"""

from collections.abc import Sequence

from krm.model.items.hosted_list import HostedList, without_hash
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import GENERATED, GENERATED_BY, PACKAGE_PATH
from krm.model.resources.resource import CLUSTER_SCOPE, Name, Resource
from krm.sdk.runner.hosts import PATHS, host_annotations, is_selection, package_folder
from krm.sdk.runner.wire import annotated
from krm.sdk.runner.wire_results import file_of, file_path_of


def earlier_output(items: Sequence[Resource]) -> tuple[dict[Name, Resource], list[tuple[Name, Resource]]]:
    """Return this package's generated items and its subpackages', each with the name asked for."""
    # `kpt fn render` names each item's package. `kpt fn eval` shows subpackages only by their Kptfiles.
    package = package_folder(items)
    kptfiles = (file_path_of(item) for item in items if item.kind == "Kptfile")
    subfolders = tuple(path.removesuffix("Kptfile") for path in kptfiles if "/" in path)
    own, inherited = {}, []
    for item in items:
        if asked := item.annotations.get(GENERATED):
            namespace, _, text = asked.rpartition("/")
            name = Name(item.kind, text, CLUSTER_SCOPE if item.cluster_scoped else namespace or "default")
            if item.annotations.get(PACKAGE_PATH, package) != package or file_path_of(item).startswith(
                subfolders
            ):
                inherited.append((name, item))
            else:
                own[name] = item
    return own, inherited


def generator_id(function: str, configs: Sequence[Resource]) -> str:
    """Return the value of `krm/generated-by`, which is empty unless the config is a file of the package."""
    return f"{function} {file_path_of(configs[0])}" if configs and file_path_of(configs[0]) else ""


def replace_earlier_output(
    items: HostedList, generated: list[Resource], generator: str, inputs: Sequence[Resource]
) -> None:
    """Put each generated item in the place of its earlier self, and drop what is generated no more."""
    former = _former_selves(items, generated, generator)
    if is_selection(inputs) and len(former) < len(generated):
        message = "if selectors hide this generator's output from it, each run adds another copy"
        items.warn("generator-selected", message, help="remove its selectors, or let them cover its output")
    for resource in generated:
        name = f"{resource.namespace}/{resource.name}" if resource.namespace else resource.name
        marks = {GENERATED: name, GENERATED_BY: generator} if generator else {GENERATED: name}
        resource.body = annotated(resource.body, marks)
        if resource in former:
            _supersede(former[resource], resource)
            items.remove(resource)
        elif items.is_package:
            _assign_file(resource)
    if generator:
        kept = set(former.values())
        items.earlier = {
            name: each
            for name, each in items.earlier.items()
            if each in kept or _generator_of(each) != generator
        }
        if not is_selection(inputs):
            _report_orphans(items, {file_path_of(each) for each in inputs})


def _generator_of(item: Resource) -> str:
    return item.annotations.get(GENERATED_BY, "")


def _former_selves(items: HostedList, generated: list[Resource], generator: str) -> dict[Resource, Resource]:
    """Return the earlier output that each generated item replaces, found by name or else by config."""
    former = {each: items.earlier[each.current] for each in generated if each.current in items.earlier}
    taken = set(former.values())
    left = [(name, each) for name, each in items.earlier.items() if each not in taken]
    renamed = [each for each in generated if each not in former]
    for new in renamed if left else ():
        is_sole = sum(each.kind == new.kind for each in renamed) == 1
        candidates = [
            each
            for name, each in left
            if each.kind == new.kind
            and (
                _generator_of(each) == generator
                if _generator_of(each)
                # One function has renamed the config and its output alike.
                else without_hash(each, new.name) == new.name != name.name
                and each.effective_namespace == new.effective_namespace
            )
        ]
        if is_sole and len(candidates) == 1:
            former[new] = candidates[0]
    return former


def _report_orphans(items: HostedList, files: set[str]) -> None:
    for item in items.earlier.values():
        file = _generator_of(item).partition(" ")[2]
        if file and file not in files:
            message = f"{item} is still deployed, although its generator's config {file} is gone"
            help = f"delete it, or keep it by removing its annotations {GENERATED} and {GENERATED_BY}"
            items.warn("generator-orphaned", message, help=help, resource=item)


def _supersede(earlier: Resource, new: Resource) -> None:
    """Put `new` into `earlier`, which keeps its file. References to either name will follow."""
    asked_namespace = earlier.annotations[GENERATED].rpartition("/")[0]
    # A later function may have moved it. Only a config that asks for another namespace than before wins.
    namespace = new.namespace if new.namespace not in ("", asked_namespace) else earlier.namespace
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


def _assign_file(resource: Resource) -> None:
    """Name the file before the name is hashed. kpt's own choice would keep the first hash for ever."""
    if not file_of(resource):
        path = "_".join(filter(None, (resource.kind.lower(), resource.namespace, resource.name)))
        resource.body = annotated(resource.body, dict.fromkeys(PATHS, f"{path.replace('/', '_')}.yaml"))
