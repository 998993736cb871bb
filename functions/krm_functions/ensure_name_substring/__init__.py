"""Put a prefix or a suffix on the names that lack it, as kpt's ensure-name-substring does."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from krm.sdk import FieldSpec, InputError, KptConfig, ResourceList, function
from krm_functions._shared.depends_on import update_depends_on

_FIXED_NAMES = (
    ("", "Namespace"),
    ("apiextensions.k8s.io", "CustomResourceDefinition"),
    ("apiregistration.k8s.io", "APIService"),
    ("kpt.dev", "Kptfile"),
)


class EnsureNameSubstring(KptConfig):
    """Add a text to every name that does not contain it yet."""

    substring: str
    edit_mode: Literal["", "prepend", "append"] = "prepend"
    additional_name_fields: Sequence[FieldSpec] = ()
    """Fields to change besides `metadata.name`."""
    field_specs: Sequence[FieldSpec] = ()
    """The old name of `additionalNameFields`."""

    def check(self) -> None:
        if not self.substring:
            raise InputError("field-missing", "the substring is empty", self.at.child("substring"))
        if self.additional_name_fields and self.field_specs:
            raise InputError("field-value", "give additionalNameFields or fieldSpecs, not both", self.at)

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        if list(pairs) not in (["prepend"], ["append"]):
            raise InputError(
                "field-value", "give exactly one key, prepend or append", help="as in prepend=dev-"
            )
        [(mode, substring)] = pairs.items()
        return {"editMode": mode, "substring": substring}

    def with_substring(self, name: str) -> str:
        if self.substring in name:
            return name
        return name + self.substring if self.edit_mode == "append" else self.substring + name


@function("ensure-name-substring", EnsureNameSubstring, idempotent=True, copies=False)
def run(items: ResourceList, config: EnsureNameSubstring) -> None:
    specs = (*config.additional_name_fields, *config.field_specs)
    old_names = {}
    for resource in items:
        if (resource.group, resource.kind) in _FIXED_NAMES:
            continue
        if config.substring not in resource.name:
            old_names[resource] = resource.current
            items.rename(resource, name=config.with_substring(resource.name))
        for spec in specs:
            for field in spec.fields(resource):
                if config.substring not in field.text:
                    field.value = config.with_substring(field.text)
    update_depends_on(items, old_names)
