"""Feed resources through a plan. Editing them is the functions' job; this only passes them on."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from krm.base.errors import InputError
from krm.kyaml.nodes import Map, copy, in_metadata
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from krm.orchestrator.operations import Include, Layer, Load, Step, operations_in
from krm.sdk import ResourceList
from krm.sdk.declaration.config import API_VERSION

if TYPE_CHECKING:
    from krm.sdk.common.outcomes.withdrawal import OpenWarnings

# Runs one step's function on the items. Resources that survive must stay the same objects.
Runtime = Callable[[Step, ResourceList], None]
BaseOutput = tuple[list[Resource], list[Result]]


class Observer(Protocol):
    """A watcher of a build. It must read `items.journal.items`, or each step would index all items again."""

    def loaded(self, resources: list[Resource]) -> None: ...

    def ran(self, step: Step, items: ResourceList) -> None: ...


def run_in_process(step: Step, items: ResourceList) -> None:
    step.function(items, step.config)


class Pipeline:
    def __init__(
        self,
        schema: Schema,
        results: list[Result],
        *,
        runtime: Runtime = run_in_process,
        observer: Observer | None = None,
        stamps_origin: bool = False,
        stamps_transformations: bool = False,
    ) -> None:
        self.schema = schema
        self.results = results
        self.runtime = runtime
        self.observer = observer
        self.stamps_origin = stamps_origin
        self.stamps_transformations = stamps_transformations
        self.open_warnings: OpenWarnings | None = None
        self.ran_ahead: dict[Include, Callable[[], dict[Include, BaseOutput]]] = {}
        """For a base that another process runs or an earlier build has run: what gives its output."""

    def run_layer(self, layer: Layer) -> ResourceList:
        items = ResourceList(schema=self.schema, results=self.results)
        for operation in layer.operations:
            if isinstance(operation, Load):
                self._load(operation, items)
            elif isinstance(operation, Include):
                items = self._include(operation, items)
            else:
                self.run_step(operation, items)
        return items

    def run_apart(self, layer: Layer) -> BaseOutput | None:
        """Run a base with results of its own. Return None if it has warnings that later steps may mend."""
        apart = Pipeline(
            self.schema,
            [],
            stamps_origin=self.stamps_origin,
            stamps_transformations=self.stamps_transformations,
        )
        resources = list(apart.run_layer(layer))
        return None if apart.open_warnings else (resources, apart.results)

    def run_step(self, step: Step, items: ResourceList) -> None:
        reported = len(self.results)
        if step.role == "generator":
            self._generate(step, items)
        elif step.role == "validator":
            self._validate(step, items)
        else:
            self.runtime(step, items)
            if step.author and step.author.name:
                _after_config(step, step.author.api_version, items)
            if self.stamps_origin and step.author:
                from krm.orchestrator.run.provenance import stamp_step

                stamp_step(items, step.author, list_transformation=self.stamps_transformations)
        if len(self.results) > reported:
            self.results[reported:] = [attributed_to(result, step) for result in self.results[reported:]]
            if self.open_warnings is None and any(result.field for result in self.results[reported:]):
                from krm.sdk.common.outcomes.withdrawal import OpenWarnings

                self.open_warnings = OpenWarnings()
        if self.open_warnings:
            self.open_warnings.after_step(step.function.name, step.config, self.results[reported:])
        if self.observer:
            self.observer.ran(step, items)

    def _load(self, load: Load, items: ResourceList) -> None:
        resources = load.manifests.take()
        if self.stamps_origin:
            from krm.orchestrator.run.provenance import stamp_origin

            stamp_origin(resources, load.origin)
        items.take_over(resources)
        if self.observer:
            self.observer.loaded(resources)

    def _include(self, base: Include, items: ResourceList) -> ResourceList:
        if base in self.ran_ahead and (output := self.ran_ahead[base]().pop(base, None)):
            self.results += output[1]
            if self.open_warnings:
                for step in (each for each in operations_in([base.layer]) if isinstance(each, Step)):
                    self.open_warnings.after_step(step.function.name, step.config, ())
            items.take_over(output[0])
        elif not items:  # the base's list and its indexes can simply go on
            items = self.run_layer(base.layer)
            items.require_unique_ids()
        else:
            items.take_over(self.run_layer(base.layer).journal.items)
        return items

    def _generate(self, step: Step, items: ResourceList) -> None:
        count = len(items)
        bodies = {resource: resource.body for resource in items.journal.items} if self.stamps_origin else {}
        self.runtime(step, items)
        if not step.function.pure:
            self._learn_crds(items, list(items)[count:])
        if self.stamps_origin and step.author:
            from krm.orchestrator.run.provenance import stamp_origin

            replaces = getattr(step.config, "behavior", "") == "replace"
            made = [
                each
                for each in items.journal.items
                if each not in bodies or (replaces and each.body != bodies[each])
            ]
            stamp_origin(made, step.author)

    def _learn_crds(self, items: ResourceList, generated: list[Resource]) -> None:
        known = len(self.schema.conflicts)
        if self.schema.add_crds(generated):
            items.replace_all(items)  # the scope of what is there may have changed
            self.results += (Result.from_error(each, "warning") for each in self.schema.conflicts[known:])

    def _validate(self, step: Step, items: ResourceList) -> None:
        before = [_validated_part(resource) for resource in items]
        self.runtime(step, items)
        if [_validated_part(resource) for resource in items] != before:
            message = f"the validator {step.function.name} changed the resources"
            raise InputError("validator-changed", message, step.at, "list it under transformers:")


def _after_config(step: Step, api_version: str, items: ResourceList) -> None:
    """After a step under `transformers:`, quote the references or update the linked labels that need it."""
    if api_version == API_VERSION:
        from krm.model.names.quoted_references import quote_references

        quote_references(items.journal.items)
    elif api_version == "builtin" and step.function.name in ("name-affix", "namespace", "value-add"):
        from krm.sdk.common.linked_pairs import follow_links

        for resource in items:  # its field specs may name a label
            follow_links(items, resource, step.at)


def _validated_part(resource: Resource) -> Map:
    """Return the part of the body that a validator must leave alone: all but the label `validated-by`."""
    twin = Resource(copy(resource.body))
    if in_metadata(twin.body, "labels") is not None:
        twin.set_metadata("labels", {key: text for key, text in twin.labels.items() if key != "validated-by"})
    twin.stringify_annotations()
    return twin.body


def attributed_to(result: Result, step: Step) -> Result:
    """Return the result with the step's line if it has none, and as severe as it is in the step's layer."""
    if result.at is None or result.at.source is None:
        result = result._replace(at=step.at)
    if step.silenced:
        result = result._replace(silenced=step.silenced)
    if step.in_component:
        from krm.base.codes import code_named

        if code_named(result.code).unmatched:
            return adjust_severity(result, "expected")
        if code_named(result.code).warning_in_a_component:
            return adjust_severity(result, "in-a-component")
    return result
