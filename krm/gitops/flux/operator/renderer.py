"""What the Flux Operator does alike for all its kinds: owner labels and suspension."""

from collections.abc import Iterable

from krm.gitops.core.units import Renderer, Unit
from krm.gitops.flux.inline_edits import CommonMetadata, common_metadata_steps, metadata_step
from krm.gitops.flux.kustomization.applying import report_missing_namespaces
from krm.orchestrator.operations import Step
from krm.orchestrator.run.pipeline import Pipeline
from krm.sdk import Resource, ResourceList

GROUP = "fluxcd.controlplane.io"


def is_disabled(resource: Resource, action: str) -> bool:
    """Return whether an annotation turns off an action such as "reconcile" or "prune"."""
    return resource.annotations.get(f"{GROUP}/{action}", "").lower() == "disabled"


class OperatorRenderer(Renderer):
    """The base for the operator's kinds. `owner_keys` has the labels for the owner's name and namespace."""

    def new_unit(self, declaration: Resource, parent: Unit | None) -> Unit:
        return Unit(
            renderer=self,
            declaration=declaration,
            parent=parent,
            destination=parent.destination if parent else "",
            is_suspended=is_disabled(declaration, "reconcile"),
            holds_secrets=bool(parent and parent.holds_secrets),
        )

    def finish(
        self, unit: Unit, resources: list[Resource], common: CommonMetadata, first: Iterable[Step] = ()
    ) -> None:
        """Make these the unit's resources, after the steps in `first` and those for metadata."""
        if observer := self.context.observer:
            observer.loaded(resources)
        items = ResourceList(resources, results=unit.results)
        owner = dict(zip(self.owner_keys, (unit.key.name, unit.key.namespace), strict=True))
        labelling = metadata_step("labels", owner, unit.declaration.at.child("metadata", "name"))
        pipeline = Pipeline(items.schema, unit.results, observer=observer)
        for step in (*first, *common_metadata_steps(common), labelling):
            pipeline.run_step(step, items)
        report_missing_namespaces(items, unit.declaration, "set metadata.namespace; the operator sets none")
        unit.resources = list(items)
