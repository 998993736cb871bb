"""Check the shape of a ResourceSet. A field that is misread would show as a deletion of all its objects."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from krm.base.errors import InputError
from krm.base.suggestion import Suggestion
from krm.gitops.flux.inline_edits import CommonMetadata
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.typed.decoding import decode
from krm.model.typed.model import Model

Maps = Sequence[Mapping[str, Any]]


class InputStrategy(Model):
    name: Literal["Flatten", "Permute"] = "Flatten"
    include_empty_providers: bool = False


class Step(Model):
    resources: Maps = ()
    resources_template: str = ""


class Spec(Step):
    steps: Sequence[Step] = ()
    inputs: Maps = ()
    inputs_from: Maps = ()
    input_strategy: InputStrategy = InputStrategy()
    common_metadata: CommonMetadata = CommonMetadata()

    def check(self) -> None:
        if self.steps and (self.resources or self.resources_template):
            message = 'the operator refuses "steps" beside "resources" or "resourcesTemplate"'
            raise InputError("field-value", message, self.at.child("steps"), "move those into a step")
        for step in self.steps:
            if not (step.resources or step.resources_template):
                message = 'the operator refuses a step without "resources" or "resourcesTemplate"'
                raise InputError("field-missing", message, step.at)


def read_spec(resource_set: Resource, results: list[Result]) -> Spec:
    """Return the spec. The operator gains fields often, so only a near miss of a known one is reported."""
    unknown: list[InputError] = []
    spec = decode(Spec, resource_set.body.get("spec") or {}, resource_set.at.child("spec"), unknown)
    typos = (each for each in unknown if isinstance(each.help, Suggestion))
    results += (Result("warning", "field-ignored", each.message, each.at, each.help) for each in typos)
    return spec
