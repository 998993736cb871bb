"""Find the objects that two Flux Kustomizations apply."""

from collections.abc import Sequence

from krm.gitops.core.units import Unit
from krm.gitops.flux.kustomization.pruning import is_marked
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import silenced_codes
from krm.model.resources.resource import Resource


def report_shared_objects(kustomizations: Sequence[Unit], report: ResourceList) -> None:
    owners: dict[tuple[str, ...], Unit] = {}
    shared: dict[tuple[Unit, Unit], list[Resource]] = {}
    for unit in kustomizations:
        for resource in unit.resources or ():
            if is_marked(resource, "ssa", "ifnotpresent") or is_marked(resource, "ssa", "ignore"):
                continue
            namespace = "" if resource.cluster_scoped else resource.namespace
            identity = unit.destination, resource.group, resource.kind, namespace, resource.name
            is_silenced = "flux-owned-twice" in silenced_codes(resource.annotations)
            if (first := owners.setdefault(identity, unit)) is not unit and not is_silenced:
                shared.setdefault((first, unit), []).append(resource)
    for (first, second), (resource, *others) in shared.items():
        subject = f"{resource} and {len(others)} more are" if others else f"{resource} is"
        message = f"{subject} owned by both {first.key.full_name} and {second.key.full_name}"
        help = "each overwrites the other's version, and either can prune it; render it in only one"
        report.warn("flux-owned-twice", message, help=help, resource=resource)
