"""Labels and annotations for kustomize-controller whose value it does not know, and so ignores."""

from collections.abc import Iterator

from krm.apiserver.flux.kind import GROUP
from krm.base.suggestion import Suggestion, nearest_in_any_case
from krm.kyaml.nodes import in_metadata
from krm.model.items.results import Result
from krm.model.resources.resource import Resource, string_map

# For each key, the values that have an effect, and those that only spell out the default.
_VALUES = {
    f"{GROUP}/prune": (("disabled",), ("enabled", "true")),
    f"{GROUP}/reconcile": (("disabled",), ("enabled", "true")),
    f"{GROUP}/force": (("enabled",), ("disabled", "false")),
    f"{GROUP}/ssa": (("Merge", "IfNotPresent", "Ignore"), ("Override",)),
}


def ignored_marks(resource: Resource) -> Iterator[Result]:
    for holder in ("labels", "annotations"):
        if type(marks := in_metadata(resource.body, holder)) is not dict or _VALUES.keys().isdisjoint(marks):
            continue
        for key, value in string_map(marks).items():
            effective, defaults = _VALUES.get(key, ((), (value,)))
            if value.lower() not in map(str.lower, effective + defaults) and "${" not in value:
                message, field = f'Flux ignores "{key}: {value}" of {resource}', ("metadata", holder, key)
                help = Suggestion(value, nearest_in_any_case(value, effective, 0) or effective[0])
                yield Result.about(resource, field, "flux-option-ignored", message, help, f"{key} {value}")
