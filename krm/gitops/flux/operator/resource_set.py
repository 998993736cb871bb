"""Render a ResourceSet: each of its templates once for each set of inputs."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from krm.base.errors import InputError, TemplateError
from krm.base.source import Place, Source
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.stand_ins import GIVE_A_COPY, note_stand_in
from krm.gitops.core.units import Context, Template, Unit
from krm.gitops.flux.operator.inputs import InputSet, gather_inputs
from krm.gitops.flux.operator.renderer import GROUP, OperatorRenderer, is_disabled
from krm.gitops.flux.operator.resource_set_spec import read_spec
from krm.gitops.flux.operator.templates import Templates
from krm.kyaml.nodes import copy, dig, leaves, maps_at, to_yaml11_data
from krm.kyaml.read.reader import read_documents
from krm.kyaml.write.writer import format_canonical
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.resources.annotation_names import COPY_FROM
from krm.model.resources.manifests import resources_from
from krm.model.resources.resource import Resource

_MOST_RENDERINGS = 100_000
_ACTION = re.compile(r"<<(?:[^<>]|<(?!<)|>(?!>))*>>")


class _Text(NamedTuple):
    """A template: an item of `resources` printed as YAML, or all of `resourcesTemplate`."""

    text: str
    at: Place
    item: Any = None
    step: str = ""


class ResourceSetUnit(Unit):
    origins: dict[Resource, Template] = {}
    steps: dict[Resource, str] = {}
    """The name of the step that each object belongs to."""


class ResourceSetRenderer(OperatorRenderer):
    noun = "ResourceSet"
    applier = "krm.gitops.flux.applying.operator:ResourceSetApplier"
    owner_keys = (f"resourceset.{GROUP}/name", f"resourceset.{GROUP}/namespace")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._templates = context.repository.shared(Templates, Templates)

    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        unit = ResourceSetUnit(**vars(self.new_unit(declaration, parent)))
        spec, at = declaration.body.get("spec"), declaration.at.child("spec")
        common = read_spec(declaration, unit.results).common_metadata
        inputs = gather_inputs(declaration, objects, unit.results)
        if not inputs.are_complete:
            unit.unknown = "an input needs a server"
            if not inputs.sets:
                return unit
        texts = list(_texts(spec, at))
        if len(texts) * len(inputs.sets) > _MOST_RENDERINGS:
            raise InputError("limit-exceeded", f"templates times inputs are over {_MOST_RENDERINGS:,}", at)
        firsts: dict[tuple[str, ...], Resource] = {}
        for text in texts:
            for each in inputs.sets:
                for resource in self._objects(text, each):
                    if is_disabled(resource, "reconcile"):
                        continue
                    key = resource.group, resource.kind, resource.namespace, resource.name
                    if (first := firsts.setdefault(key, resource)) is resource:
                        unit.origins[resource] = Template(resource.at, each.written)
                        unit.steps[resource] = text.step
                        _copy_data(resource, objects, unit)
                    elif unit.steps[first] != text.step:
                        message = f'{resource} is in the steps "{unit.steps[first]}" and "{text.step}"'
                        help = "the operator refuses that; keep it in one step"
                        raise InputError("resource-duplicate", message, resource.at, help)
        if any(each in str(made.body) for each in inputs.stand_in_ids for made in firsts.values()):
            help = "give a copy of the provider with its status, with --vars-from FILE"
            note_stand_in(unit, "a stand-in for the id of a Static provider", at.child("inputsFrom"), help)
        self.finish(unit, list(firsts.values()), common)
        return unit

    def template_of(self, unit: Unit, resource: Resource) -> Template | None:
        return unit.origins.get(resource) if isinstance(unit, ResourceSetUnit) else None

    def _objects(self, template: _Text, inputs: InputSet) -> list[Resource]:
        try:
            text = self._templates.render(template.text, inputs.values, template.at)
        except TemplateError as error:
            if template.item is not None and error.line:
                _point_at_field(error, template)
            raise
        # The lines of the result are those of the file, unless an action added or removed some.
        keeps_lines = template.item is None and text.count("\n") == template.text.count("\n")
        try:
            documents = read_documents(Source.embedded(text, template.at))
            places = [(to_yaml11_data(body), at if keeps_lines else template.at) for body, at in documents]
            return resources_from(places, as_written=True)
        except InputError as error:
            error.message = f"with its inputs filled in, {error.message}"
            error.at = error.at if keeps_lines else template.at
            raise


def _point_at_field(error: TemplateError, template: _Text) -> None:
    """Move an error to the field of an item. Its line counts in the printed item, which no user sees."""
    error.message = error.without_line
    line = "".join(template.text.split("\n")[error.line - 1 : error.line])
    actions = _ACTION.findall(line)
    if not actions:
        return
    for path, value in leaves(template.item):
        if all(action in f"{path[-1]} {value}" for action in actions):
            error.at = template.at.child(*path)
            return


def _texts(holder: Any, at: Place) -> Iterator[_Text]:
    for index, item in enumerate(maps_at(holder, "resources")):
        printed = format_canonical([to_yaml11_data(item)])
        # The printer folds a long line, which would break a string within an action.
        whole = _ACTION.sub(lambda action: re.sub(r"\n +", " ", action[0]), printed)
        yield _Text(whole, at.child("resources", index), item)
    if isinstance(text := dig(holder, "resourcesTemplate"), str):
        yield _Text(str(text), at.child("resourcesTemplate"))
    for index, step in enumerate(maps_at(holder, "steps")):
        name = str(step.get("name") or index)
        yield from (each._replace(step=name) for each in _texts(step, at.child("steps", index)))


def _copy_data(resource: Resource, objects: ClusterObjects, unit: Unit) -> None:
    """Fill a ConfigMap or a Secret from the one that its `copyFrom` names."""
    if resource.kind not in ("ConfigMap", "Secret") or not (origin := resource.annotations.get(COPY_FROM)):
        return
    namespace, _, name = origin.partition("/")
    if original := objects.get(Key(resource.kind, namespace, name)):
        fields = ("data", "stringData", "binaryData", "sops")
        resource.body |= {each: copy(original.body[each]) for each in fields if each in original.body}
        if "type" in original.body:
            resource.body.setdefault("type", original.body["type"])
    else:
        message = f"{resource} is copied from {origin}, which only the cluster has, so its data is not shown"
        unit.results.append(Result("info", "flux-inputs-unknown", message, resource.at))
        note_stand_in(unit, f"no data in {resource}", resource.at, GIVE_A_COPY)
