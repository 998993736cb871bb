"""What is known of a chart without rendering it."""

from typing import Any, NamedTuple

from krm.kyaml.nodes import dig, maps_at


class Facts(NamedTuple):
    """A summary of a chart's values and templates. It is cached, so that a warm run unpacks nothing."""

    name: str
    version: str
    has_odd_api_version: bool  # neither v1 nor v2, which the program helm refuses since Helm 4
    default_keys: dict[str, Any]  # the maps of the default values, subcharts included; other values are None
    dependency_keys: dict[str, Any]  # likewise, but only the subcharts' own defaults, each under its alias
    dependency_names: list[str]  # the aliases of subcharts at any depth
    root_fields: list[str]  # the top keys that the chart itself reads; "*" if it takes `.Values` as a whole
    template_fields: list[str]  # "tag" and "image.tag", if a template has `.image.tag`
    whole_fields: list[str]  # those that a template takes as a whole, as in `with .Values.image`
    documented_keys: list[str]  # those that a schema, a comment or a string in a template names
    asked_groups: list[str]  # the API groups that the templates may look for in `.Capabilities`
    asks_by_values: bool  # whether the values may name further ones
    crd_groups: list[str]  # of the CRDs that it may install
    own_apis: list[str]  # those of its own `crds/` that it asks for
    looking_up: list[str]  # the file names of the templates that call `lookup`
    is_random: bool
    may_declare_units: bool  # whether it names an API of Flux or Argo CD


def apis_of_crd(body: Any) -> list[str]:
    """Return each `group/version` and `group/version/Kind` that a CustomResourceDefinition serves."""
    group, kind = dig(body, "spec", "group"), dig(body, "spec", "names", "kind")
    served = [
        each.get("name") for each in maps_at(body, "spec", "versions") if each.get("served") is not False
    ]
    return [f"{group}/{version}{suffix}" for version in served for suffix in ("", f"/{kind}")]
