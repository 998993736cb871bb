"""Find the objects that two Flux Kustomizations apply."""

from collections.abc import Sequence

from krm.gitops.flux.kustomization.pruning import is_marked
from krm.gitops.units import Unit
from krm.items.resource_list import ResourceList


def report_shared_objects(kustomizations: Sequence[Unit], report: ResourceList) -> None:
    owners: dict[tuple[str, ...], Unit] = {}
    for unit in kustomizations:
        for resource in unit.resources or ():
            if is_marked(resource, "ssa", "ifnotpresent") or is_marked(resource, "ssa", "ignore"):
                continue
            namespace = "" if resource.cluster_scoped else resource.namespace
            identity = unit.destination, resource.group, resource.kind, namespace, resource.name
            if (first := owners.setdefault(identity, unit)) is not unit:
                message = f"{resource} is owned by both {first.key.full_name} and {unit.key.full_name}"
                help = "each overwrites the other's version, and either can prune it; render it in only one"
                report.warn("flux-owned-twice", message, help=help, resource=resource)
