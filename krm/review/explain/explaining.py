"""`krm explain`: where a field began, and each step that changed it."""

from collections.abc import Sequence
from typing import Any

from krm.items.results import Result
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.source import Path, Place
from krm.masking.notes import note_resources
from krm.resources.fieldpath import MISSING
from krm.resources.resource import Resource
from krm.review.explain.field_names import find_field
from krm.review.explain.history import Edit, Field, Spot
from krm.review.explain.recording import Recorder
from krm.review.explain.resource_names import has_kind, qualified_name, resources_called, suggest_name
from krm.review.explain.value_places import ValuePlaces, Write
from krm.review.rendering import Target, settled
from krm.review.secrets import Secrets


class Explanation:
    def __init__(self, resource: Resource, field_name: str, recorder: Recorder) -> None:
        self.resource, self.field_name, self.owners = resource, field_name, list[str]()
        self.moments = recorder.history_of(resource)
        root = Field()
        before: Any = MISSING
        for number, moment in enumerate(self.moments):
            root.record(Edit(number, Spot(), before, moment.body, with_parent=False), moment.merge_rules)
            before = moment.body
        self.field = find_field(root, field_name)
        self._places = ValuePlaces()

    def cause_of(self, edit: Edit) -> tuple[Place, str]:
        step = self.moments[edit.moment].step
        return (step.at, step.function.name) if step else (self.resource.at.child(*edit.spot.path), "read")

    def values_of(self, edit: Edit) -> list[tuple[Path, Place]]:
        step, body, _ = self.moments[edit.moment]
        found = step and self._places.find(step, Write(body, edit.spot.path, edit.old, edit.new))
        return [((), found)] if found else []


def explain(target: Target, wanted: str, field: str) -> Explanation | list[Result]:
    (target,) = settled(target)
    recorder = Recorder(lambda each: has_kind(each, wanted))
    rendered = target.render(Secrets(), recorder)
    note_resources(rendered.resources)
    return rendered.errors or Explanation(_find(rendered.resources, wanted), field, recorder)


def _find(resources: Sequence[Resource], wanted: str) -> Resource:
    found = resources_called(resources, wanted)
    if len(found) == 1:
        return found[0]
    if not found:
        raise InputError(
            "explain-resource", f"the output has no {wanted}", help=suggest_name(resources, wanted)
        )
    choices = list(dict.fromkeys(qualified_name(each, found) for each in found))
    help = "choose a unit with --name" if len(choices) == 1 else f"choose one: {', '.join(choices[:10])}"
    raise InputError("explain-resource", f"{wanted} could be any of {len(found)} resources", help=help)
