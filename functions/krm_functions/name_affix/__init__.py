"""Put a prefix or a suffix on names."""

from collections.abc import Sequence

from krm.kyaml.model.scalars import is_null, text_of, untyped_over
from krm.resources.fieldspec import FieldSpec, fields_at, scalar_at
from krm.sdk import Config, Resource, ResourceList, function

_NAME = FieldSpec(path="metadata/name")


class PrefixSuffixTransformer(Config):
    """Add a prefix, a suffix or both."""

    prefix: str = ""
    suffix: str = ""
    field_specs: Sequence[FieldSpec] = (_NAME,)
    """The fields to change; `metadata/name` by default."""


class PrefixTransformer(PrefixSuffixTransformer):
    """kustomize's kind for a prefix alone."""


class SuffixTransformer(PrefixSuffixTransformer):
    """kustomize's kind for a suffix alone."""


@function("name-affix", PrefixSuffixTransformer, PrefixTransformer, SuffixTransformer)
def run(items: ResourceList, config: PrefixSuffixTransformer) -> None:
    # Two passes, since references may use the name that has only the prefix.
    passes = [pair for pair in ((config.prefix, ""), ("", config.suffix)) if any(pair)]
    for resource in items:
        kind = resource.previous[0].kind if resource.previous else resource.kind
        if _has_fixed_name(resource.group, kind):
            continue
        for prefix, suffix in passes:
            for spec in config.field_specs:
                if spec.selects(resource.group, resource.version, kind):
                    _affix(items, resource, spec, prefix, suffix)


def _has_fixed_name(group: str, kind: str) -> bool:
    is_api_service = (group, kind) == ("apiregistration.k8s.io", "APIService")
    return is_api_service or kind in ("Namespace", "CustomResourceDefinition")


def _affix(items: ResourceList, resource: Resource, spec: FieldSpec, prefix: str, suffix: str) -> None:
    if spec.path == _NAME.path:
        resource.remember_name()
        resource.prefixes += (prefix,) if prefix else ()
        resource.suffixes += (suffix,) if suffix else ()
    for parent, key in fields_at(resource, spec.path, create=spec.create):
        old = scalar_at(resource, parent, key)
        text = prefix + ("" if is_null(old) else text_of(old)) + suffix
        parent[key] = untyped_over(old, text)
    items.changed(resource)
