"""How the Flux Operator applies a ResourceSet and a FluxInstance."""

from collections.abc import Sequence

from krm.gitops.core.applier import Fate, Stage
from krm.gitops.flux.applying.common import ServerSideApplier
from krm.gitops.flux.applying.stages import server_side_stages
from krm.gitops.flux.kustomization.switches import is_set
from krm.gitops.flux.operator.renderer import GROUP, is_disabled
from krm.gitops.flux.operator.resource_set import ResourceSetUnit
from krm.model.resources.resource import Resource


class OperatorApplier(ServerSideApplier):
    def fate_on_removal(self, resource: Resource) -> Fate:
        return Fate(False, "prune is disabled") if is_disabled(resource, "prune") else Fate(True, "pruned")

    def fate_on_deletion(self, resource: Resource) -> Fate:
        if is_disabled(self.declaration, "reconcile"):
            return Fate(False, f"its {self.declaration.kind} is suspended")
        return Fate(True, "pruned") if resource is self.declaration else self.fate_on_removal(resource)


class ResourceSetApplier(OperatorApplier):
    ordering_help = "put it into a later step, or into another ResourceSet with dependsOn"

    def stages(self) -> Sequence[Stage]:
        """Return the stages. The operator waits between steps, and after the last only with `wait`."""
        names = self.unit.steps if isinstance(self.unit, ResourceSetUnit) else {}
        steps: dict[str, list[Resource]] = {}
        for each in self.resources:
            steps.setdefault(names.get(each, ""), []).append(each)
        stages = []
        for number, (name, resources) in enumerate(steps.items(), 1):
            waits = number < len(steps) or is_set(self.declaration, "wait")
            stages += server_side_stages(resources, resources if waits else (), name and f'step "{name}"')
        return stages

    def recreates(self, resource: Resource) -> bool:
        marks = self.declaration.annotations, resource.annotations, resource.labels
        return any(each.get(f"{GROUP}/force", "").lower() == "enabled" for each in marks)
