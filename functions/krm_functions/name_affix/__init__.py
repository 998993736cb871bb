"""Put a prefix or a suffix on names."""

from collections.abc import Sequence

from krm.sdk import Config, FieldSpec, Resource, ResourceList, function

_NAME = FieldSpec(path="metadata/name")


class PrefixSuffixTransformer(Config):
    """Add a prefix, a suffix or both."""

    prefix: str = ""
    suffix: str = ""
    field_specs: Sequence[FieldSpec] = (_NAME,)
    """The fields to change; `metadata/name` by default."""
    like_kustomize: bool = False
    """Write a result such as `123` as a number, where the old value had no quotes."""


class PrefixTransformer(PrefixSuffixTransformer):
    """kustomize's kind for a prefix alone."""


class SuffixTransformer(PrefixSuffixTransformer):
    """kustomize's kind for a suffix alone."""


@function("name-affix", PrefixSuffixTransformer, PrefixTransformer, SuffixTransformer, copies=False)
def run(items: ResourceList, config: PrefixSuffixTransformer) -> None:
    # Two passes, since references may use the name that has only the prefix.
    passes = [pair for pair in ((config.prefix, ""), ("", config.suffix)) if any(pair)]
    # A spec picks resources by their original kind, so it is applied without its own test of the kind.
    specs = [(spec, spec.replace(kind="") if spec.kind else spec) for spec in config.field_specs]
    for resource in items:
        kind = resource.original.kind
        if _has_fixed_name(resource.group, kind):
            continue
        for prefix, suffix in passes:
            for spec, for_any_kind in specs:
                if spec.selects(resource.group, resource.version, kind):
                    _affix(resource, for_any_kind, prefix, suffix, config.like_kustomize)
                    items.changed(resource)


def _has_fixed_name(group: str, kind: str) -> bool:
    is_api_service = (group, kind) == ("apiregistration.k8s.io", "APIService")
    return is_api_service or kind in ("Namespace", "CustomResourceDefinition")


def _affix(resource: Resource, spec: FieldSpec, prefix: str, suffix: str, like_kustomize: bool) -> None:
    if spec.path == _NAME.path:
        resource.remember_name(prefix, suffix)
    for field in spec.fields(resource):
        if like_kustomize:
            field.text = prefix + field.text + suffix
        else:
            field.value = prefix + field.text + suffix
