"""`krm explain`: where a field began, and each step that changed it.

The build runs twice. The first run finds out which resource is meant, since names change on the way.
The second compares that one resource between steps, so no function has to keep a record.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from krm.gitops.flux.sources import UNMAPPED
from krm.items.results import Result
from krm.kyaml.edit.comparing import same
from krm.kyaml.model.errors import InputError, did_you_mean
from krm.kyaml.model.nodes import copy
from krm.kyaml.model.source import Path
from krm.orchestrator.plan.plan import Step
from krm.resources.fieldpath import MISSING
from krm.resources.resource import Resource
from krm.review.explain.field_names import find_field
from krm.review.explain.history import Edit, Field, Spot
from krm.review.rendering import Target, settled
from krm.review.secrets import Secrets, hidden_fields
from krm.schema.types import Schema
from krm.sdk import ResourceList

_MOST_SUGGESTED = 10


class Moment(NamedTuple):
    step: Step | None
    """None for the reading of the resource's file."""
    hidden: list[Path]
    """The fields that are secret from now on."""


class Explanation(NamedTuple):
    resource: Resource
    field_name: str
    field: Field
    moments: list[Moment]
    secrets: Secrets


def explain(target: Target, wanted: str, field: str) -> Explanation | list[Result]:
    """`wanted` is KIND/NAME or KIND/NAMESPACE/NAME. On failure, the diagnostics that say why."""
    (target,) = settled(target)
    census, secrets = _Census(), Secrets()
    rendered = target.render(secrets, census)
    if rendered.errors:
        return rendered.errors
    try:
        tracer = _Tracer(census.numbers[_find(rendered.resources, wanted)])
    except InputError as error:  # it may lie in a source that was not rendered
        return [*(result for result in rendered.results if result.code == UNMAPPED), Result.from_error(error)]
    if errors := target.render(secrets, tracer).errors:
        return errors
    if tracer.resource is None:
        raise InputError("explain-resource", f"a second run of the build did not make {wanted} again")
    return Explanation(tracer.resource, field, find_field(tracer.root, field), tracer.moments, secrets)


class _Census:
    """Numbers the resources as they appear, which is the same in every run."""

    def __init__(self) -> None:
        self.numbers: dict[Resource, int] = {}

    def loaded(self, resources: Iterable[Resource]) -> None:
        for resource in resources:
            self.numbers.setdefault(resource, len(self.numbers))

    def ran(self, step: Step, items: ResourceList) -> None:
        present = items.journal.items  # iterating `items` would count as editing them all
        if not all(map(self.numbers.__contains__, present)):
            self.loaded(present)


class _Tracer:
    def __init__(self, number: int) -> None:
        self.resource: Resource | None = None
        self.root = Field()
        self.moments: list[Moment] = []
        self._number = number
        self._census = _Census()
        self._body: Any = MISSING

    def loaded(self, resources: list[Resource]) -> None:
        if self.resource is None:
            self._census.loaded(resources)
            self._compare(None, Schema())

    def ran(self, step: Step, items: ResourceList) -> None:
        if self.resource is None:
            self._census.ran(step, items)
        self._compare(step, items.schema)

    def _compare(self, step: Step | None, schema: Schema) -> None:
        if self.resource is None:
            if len(self._census.numbers) <= self._number:
                return
            self.resource = list(self._census.numbers)[self._number]
        resource = self.resource
        if self._body is MISSING or not same(self._body, resource.body):
            edit = Edit(len(self.moments), Spot(), self._body, copy(resource.body), with_parent=False)
            rules = schema.known_merge_rules(resource.group, resource.version, resource.kind)
            self.root.record(edit, rules or {})
            self.moments.append(Moment(step, hidden_fields(resource)))
            self._body = edit.new


def _find(resources: list[Resource], wanted: str) -> Resource:
    kind, *namespace, name = wanted.split("/")
    of_kind = [each for each in resources if kind.lower() in _kind_spellings(each)]
    placed = [each for each in of_kind if not namespace or each.effective_namespace == namespace[0]]
    found = [each for each in placed if each.name == name] or [
        each for each in placed if name in (earlier.name for earlier in each.previous)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        choices = [_qualified(each, found) for each in found[:_MOST_SUGGESTED]]
        message = f"{wanted} could be any of {len(found)} resources"
        is_one_object = len(set(choices)) == 1
        help = (
            "choose a Flux Kustomization with --name"
            if is_one_object
            else f"choose one: {', '.join(choices)}"
        )
        raise InputError("explain-resource", message, help=help)
    if of_kind:
        help = did_you_mean(wanted, (_qualified(each, []) for each in of_kind))
    else:
        help = did_you_mean(kind, dict.fromkeys(each.kind for each in resources))
    raise InputError("explain-resource", f"the output has no {wanted}", help=help)


def _kind_spellings(resource: Resource) -> set[str]:
    kinds = {name.kind.lower() for name in resource.names}
    endings = "", f".{resource.group}", f".{resource.version}.{resource.group}".removesuffix(".")
    return {kind + ending for kind in kinds for ending in endings}


def _qualified(resource: Resource, rivals: list[Resource]) -> str:
    kind = resource.kind
    if any(rival.api_version != resource.api_version for rival in rivals):
        kind = f"{kind}.{resource.version}.{resource.group}".removesuffix(".")
    namespace = resource.namespace or ("default" if any(rival.namespace for rival in rivals) else "")
    return "/".join(filter(None, (kind, "" if resource.cluster_scoped else namespace, resource.name)))
