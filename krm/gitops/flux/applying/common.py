"""What all of Flux's controllers have in common when they apply."""

from collections.abc import Collection, Iterable, Iterator

from krm.apiserver.kubernetes.releases import BASE_RELEASE, builtin_kinds
from krm.gitops.core.applier import AppliedCluster, Applier, Method
from krm.gitops.flux.applying.source_faults import source_faults
from krm.gitops.flux.applying.tenancy import LOCKDOWN_WORDS, Tenancy
from krm.kyaml.nodes import maps_at
from krm.kyaml.scalars import text_of
from krm.model.cluster.keys import FLUX_SYSTEM, Key
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

# Flux reads each kind that client-go knows into its Go type, but leaves these alone.
_NOT_NORMALIZED = ("Role", "ClusterRole", "CustomResourceDefinition", "APIService")


class FluxApplier(Applier):
    restricting_words = LOCKDOWN_WORDS

    def is_restricted(self, cluster: AppliedCluster) -> bool:
        return cluster.shared(Tenancy).restricts(self.unit)

    def faults(self, cluster: AppliedCluster) -> Iterable[Result]:
        yield from cluster.shared(Tenancy).faults(self)
        yield from (each for resource in self.resources for each in source_faults(resource))

    def blockers(self, cluster: AppliedCluster) -> Iterable[Result]:
        return cluster.shared(Tenancy).denials(self)

    def created_namespaces(self) -> Collection[str]:
        return [FLUX_SYSTEM]

    def is_source(self, resource: Resource) -> bool:
        return resource.group == "source.toolkit.fluxcd.io"

    def dependencies(self) -> Iterator[Key]:
        own = self.unit.key
        for entry in maps_at(self.declaration.body, "spec", "dependsOn"):
            # A ResourceSet names the kind, and waits for more than the object's existence only if told to.
            if entry.get("ready") if "kind" in entry else not entry.get("readyExpr"):
                yield Key(*(text_of(entry.get(field) or default) for field, default in own._asdict().items()))


class ServerSideApplier(FluxApplier):
    """The base for kustomize-controller and the Flux Operator, which apply with the same library."""

    def method(self, resource: Resource) -> Method:
        return "server-side"

    def drops_unknown_fields(self, resource: Resource) -> bool:
        is_built_in = f"{resource.api_version}/{resource.kind}" in builtin_kinds(BASE_RELEASE)
        return is_built_in and resource.kind not in _NOT_NORMALIZED
