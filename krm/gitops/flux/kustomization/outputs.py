"""What kustomize has made for a repository's units, before Flux substitutes variables and adds labels.

Units that differ only in those share an output, and an idle core makes outputs before they are asked for.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import NamedTuple, Self

from krm.base.errors import InputError
from krm.base.forks import idle_cores
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.flux.kustomization.spec import Spec
from krm.model.cluster.keys import Key
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result, with_twins
from krm.model.masking.notes import current_notes
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from krm.model.typed.model import given_fields
from krm.orchestrator.load.loader import Loader

_NOT_FOR_KUSTOMIZE = {"sourceRef", "path", "postBuild", "commonMetadata", "dependsOn"}
_MANY_UNITS = 30
_OWN_WEIGHT = 0.65  # this process also does all else for its own units


class _Output(NamedTuple):
    resources: Sequence[Resource]
    schema: Schema
    results: Sequence[Result]
    inputs: frozenset[str]
    declared_at: object
    """The place of the declaration, if an edit or a result ties the output to it."""


class Outputs:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._outputs: dict[object, _Output] = {}
        self._pending: dict[Key, Callable[[], dict[object, _Output]]] = {}
        self._processes = ExitStack()

    @classmethod
    def of(cls, repository: Repository) -> "Outputs":
        return repository.shared(cls, lambda: cls(repository))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._processes.close()

    def work_ahead(
        self, declarations: Sequence[Resource], loader: Loader, build: Callable[[Resource], object]
    ) -> None:
        """Have idle cores build the last of these units. One that gets another loader is built again."""
        fresh = [each for each in declarations if Key.of(each) not in self._pending]
        if len(fresh) < _MANY_UNITS or not idle_cores():
            return
        from krm.orchestrator.run.ahead import building_ahead, shares_for_others

        def make(share: Sequence[Resource]) -> dict[object, _Output]:
            loader.options = loader.options.replace(remote_bases=False)  # nobody would remove the clones
            for each in share:
                with suppress(InputError):
                    build(each)
            return Outputs.of(self._repository)._outputs  # each process has its own

        self._pending |= dict.fromkeys(map(Key.of, fresh), dict)
        inherited = loader, loader.options.given_types, *loader.sources.values()
        for share in shares_for_others(dict.fromkeys(fresh, 1), _OWN_WEIGHT):
            outputs = self._processes.enter_context(building_ahead(partial(make, share), inherited))
            self._pending |= dict.fromkeys(map(Key.of, share), outputs)

    def get(
        self, unit: Unit, spec: Spec, folder: str, loader: Loader, build: Callable[[], ResourceList]
    ) -> ResourceList:
        """Return what `build` does, and add its results and inputs to the unit.

        Only the `metadata` of the objects may be edited in place, since the rest is shared.
        """
        edits = {name: value for name, value in given_fields(spec).items() if name not in _NOT_FOR_KUSTOMIZE}
        written = [unit.declaration.body["spec"].get(name) for name in (*edits, "resources")]
        key = loader, current_notes(), folder, repr((list(edits), written))
        place = spec.at.source, spec.at.document, spec.at.path
        if key not in self._outputs and unit.key in self._pending:
            self._outputs |= self._pending[unit.key]()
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
                list(items), items.schema, results, frozenset(inputs), place if is_tied else None
            )
        resources, results = with_twins(output.resources, output.results)
        unit.inputs |= output.inputs
        unit.results += results
        return ResourceList(resources, output.schema, unit.results)
