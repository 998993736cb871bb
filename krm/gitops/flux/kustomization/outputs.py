"""Run kustomize once for the units that differ only in what Flux does afterwards, as in their variables."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from krm.gitops.core.units import Unit
from krm.gitops.flux.kustomization.spec import Spec
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.masking.notes import current_notes
from krm.model.typed.model import given_fields
from krm.orchestrator.load.loader import Loader

_NOT_FOR_KUSTOMIZE = {"sourceRef", "path", "postBuild", "commonMetadata", "dependsOn"}


class _Output(NamedTuple):
    items: ResourceList
    results: Sequence[Result]
    inputs: frozenset[str]
    declared_at: object
    """The place of the declaration, if an edit or a result ties the output to it."""


class Outputs:
    def __init__(self) -> None:
        self._outputs: dict[object, _Output] = {}

    def of(
        self, unit: Unit, spec: Spec, folder: str, loader: Loader, build: Callable[[], ResourceList]
    ) -> ResourceList:
        """Return what `build` does, and add its results and inputs to the unit.

        Only the `metadata` of the objects may be edited in place, since the rest is shared.
        """
        edits = {name: value for name, value in given_fields(spec).items() if name not in _NOT_FOR_KUSTOMIZE}
        written = [unit.declaration.body["spec"].get(name) for name in (*edits, "resources")]
        key = loader, current_notes(), folder, repr((list(edits), written))
        place = spec.at.source, spec.at.document, spec.at.path
        output = self._outputs.get(key)
        if output is None or output.declared_at not in (None, place):
            count, inputs = len(unit.results), set[str]()
            try:
                with loader.recording(inputs):
                    items = build()
            finally:
                unit.inputs |= inputs
            results, unit.results[count:] = unit.results[count:], []
            is_tied = edits or any(each.at and each.at.source is spec.at.source for each in results)
            output = self._outputs[key] = _Output(
                items, results, frozenset(inputs), place if is_tied else None
            )
        twins = {each: each.copy(only_metadata=True) for each in output.items}
        unit.inputs |= output.inputs
        unit.results += (
            each._replace(resource=twins[each.resource]) if each.resource in twins else each
            for each in output.results
        )
        return ResourceList(twins.values(), output.items.schema, unit.results)
