"""Report what Flux's substitution does without a word. No message shows a value that may be secret."""

import re
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

from krm.base.errors import Severity
from krm.base.source import format_path
from krm.base.suggestion import Suggestion, nearest
from krm.kyaml.nodes import Map, dig, maps_at
from krm.kyaml.scalars import Quoted, QuotedByPatch, describe_type, printed_text, text_of
from krm.model.resources.resource import string_map
from krm.sdk import Resource, ResourceList
from krm.sdk.common.flux_templates import Template, variable_names
from krm.sdk.common.flux_variables import decoded_data
from krm.sdk.common.scalar_checks import is_string_field

from .expansion import Expansion
from .syntax import SubstitutionError

# Endings of keys under which a quoted reference is still meant as a number.
_COUNTS = ("replicas", "replicacount", "port", "seconds", "runasuser", "runasgroup", "fsgroup")
_PASSED_ON = [(field,) for field in ("patches", "images", "commonMetadata", "namePrefix", "nameSuffix")]
_MOST_NAMED = 10
_COMMENT = re.compile(r"(?m)^[ \t]*#.*\n")  # in a script or a file of settings
_COLON_ALONE = re.compile(r"(?<!\$)\$\{(\w+):(?![-=+?$]| ?-?\d+[:}])")  # and no substring either
_FOR_THE_CHILD = "write $${{{name}}} to leave it to this Kustomization"


class Audit:
    """The warnings of one substitution. Each method takes an object as it was before."""

    def __init__(self, items: ResourceList, values: Mapping[str, str], secrets: Set[str]) -> None:
        self.items = items
        self.values = values
        self.secrets = secrets

    def hidden_variables(self, secret: Resource) -> None:
        for key, text in decoded_data(secret).items():
            name = next((name for name in variable_names(text or "") if name in self.values), None)
            if name:
                message = f"data.{key} of {secret} hides ${{{name}}} in base64, where it is not substituted"
                help = "use stringData; for a secretGenerator, set emitStringData: true"
                self.items.warn(
                    "flux-variable-hidden", message, help=help, resource=secret, field=("data", key)
                )

    def unset_variables(
        self, resource: Resource, templates: Sequence[Template], unset: Mapping[str, Severity]
    ) -> None:
        suspects = (each for each in reversed(templates) if any(name in each.text for name in unset))
        places = {name: each.path for each in suspects for name in self._unset_in(each)}
        # Several in one text are one mistake: a script or a dashboard, whose variables are not Flux's at all.
        by_field: dict[object, list[str]] = {}
        for name in unset:
            by_field.setdefault(places.get(name, name), []).append(name)
        for name, severity in unset.items():
            path = places.get(name, ())
            where = f"{format_path(path)} of {resource}" if path else resource
            outcome = "" if severity == "error" else ", and becomes empty"
            help = f"set it, give it a default, or write $${{{name}}} to keep the text"
            if meant := nearest(name, self.values, cutoff=0.75):
                help = Suggestion(name, meant, f'did you mean "{meant}"; {help}')
            message = f"the variable {name} in {where} is not set{outcome}"
            if name in self._own_variables(resource) and path[1:2] in _PASSED_ON:
                message += ": its parent substitutes first, before its own postBuild"
                help = _FOR_THE_CHILD.format(name=name)
            elif path[1:2] in _PASSED_ON and dig(resource.body, "spec", "postBuild", "substituteFrom"):
                help += "; its parent substitutes first, before its own substituteFrom is read"
            together = by_field[places.get(name, name)][:_MOST_NAMED]
            if others := [each for each in together if each != name]:
                text = f"{help}\nalso unset in this field: {', '.join(others)}"
                help = Suggestion(name, meant, text) if meant else text
            if (
                severity != "error"
                and resource.kind == "CustomResourceDefinition"
                and path[-1:] == ("description",)
            ):
                severity = "info"  # as in Flux's own CRD, which describes `${var}`
            texts = (each.text for each in templates if name in each.text)
            self.items.warn(
                "flux-variable-unset",
                message,
                help=help,
                resource=resource,
                field=path,
                severity=severity,
                cause=" ".join(together),
                is_suspicion=bool(path) and not any(name in _COMMENT.sub("", text) for text in texts),
            )

    def ignored_defaults(self, resource: Resource, templates: Sequence[Template]) -> None:
        for template in templates:
            names = _COLON_ALONE.findall(template.text) if ":" in template.text else ()
            if resource.kind == "CustomResourceDefinition" and template.path[-1:] == ("description",):
                continue  # prose, as in Flux's own
            for name in filter(self.values.__contains__, names):  # an unset one has its own warning
                message = f"${{{name}:…}} in {format_path(template.path)} of {resource} has no default"
                help = f"write ${{{name}:=…}}, or $${{{name}:…}} to keep the text"
                self.items.warn(
                    "flux-default-ignored", message, help=help, resource=resource, field=template.path
                )

    def early_variables(self, resource: Resource, templates: Sequence[Template]) -> None:
        """Warn where a Flux Kustomization's own variable is replaced by a default or its parent's value."""
        own = self._own_variables(resource)
        for template in templates if own else ():
            # Only these fields end up in what the Kustomization substitutes itself.
            if template.path[0] != "spec" or template.path[1:2] not in _PASSED_ON:
                continue
            for name in filter(own.__contains__, dict.fromkeys(template.names)):
                # A value such as `${NAME}` passes the parent's own on.
                if "$" in own[name] or self.values.get(name) == own[name] or name in self._unset_in(template):
                    continue
                taken = "the parent's value" if name in self.values else "its default"
                message = (
                    f"${{{name}}} in {format_path(template.path)} of {resource} gets {taken}: "
                    "its parent substitutes first, before its own postBuild"
                )
                help = _FOR_THE_CHILD.format(name=name)
                self.items.warn(
                    "flux-variable-early", message, help=help, resource=resource, field=template.path
                )

    def changed_types(self, resource: Resource, templates: Sequence[Template], body: Map) -> None:
        for template in templates:
            if isinstance(value := dig(body, *template.path), str):
                continue
            *parents, last = path = template.path
            parent = dig(body, *parents)
            is_gone = type(parent) is not list and (type(parent) is not dict or last not in parent)
            if template.is_key or is_gone or self._unset_in(template):
                continue
            if self._was_meant_as_text(resource, template, value):
                is_secret = resource.kind == "Secret" or any(name in self.secrets for name in template.names)
                shown = (
                    ""
                    if is_secret or not printed_text(value) or value is None
                    else f", {printed_text(value)},"
                )
                message = f"{format_path(path)} of {resource} becomes {describe_type(value)}{shown} in Flux"
                help = "Flux drops the quotes around a reference; put them inside the value, as in '\"1.20\"'"
                self.items.warn("flux-type-changed", message, help=help, resource=resource, field=path)

    def _was_meant_as_text(self, resource: Resource, template: Template, value: Any) -> bool:
        """Return whether the field should hold a string. A bare `replicas: ${COUNT}` is meant as a number."""
        if is_string_field(resource, template.path):
            return True
        if type(value) is int and str(template.path[-1]).lower().endswith(_COUNTS):
            return False
        # Its author has seen the default work in this field. A key such as PIN is no field of a schema.
        is_field = resource.kind != "HelmRelease" and re.match(r"(?!value$)[a-z]", str(template.path[-1]))
        if is_field and type(value) in (bool, int, list) and re.match(r"\$\{\w+:?[-=].+\}$", template.text):
            return False
        expansion = self._expansion(template)
        if resource.kind == "HelmRelease" and template.path[-2:-1] == ("env",) and value is not None:
            # A chart quotes each value of such a map, so only another spelling matters.
            return expansion is not None and expansion.text != printed_text(value)
        if type(template.text) in (Quoted, QuotedByPatch):
            return True
        return type(value) in (int, float) and expansion is not None and expansion.text != printed_text(value)

    def _unset_in(self, template: Template) -> list[str]:
        expansion = self._expansion(template)
        return [reference.name for reference in expansion.unset] if expansion else []

    def _expansion(self, template: Template) -> Expansion | None:
        with suppress(SubstitutionError):  # a reference may reach past the end of its string
            return Expansion(template.text, self.values)
        return None

    def _own_variables(self, resource: Resource) -> dict[str, str]:
        """Return the variables that a Flux Kustomization sets itself, or reads from a ConfigMap beside it."""
        if (resource.group, resource.kind) != ("kustomize.toolkit.fluxcd.io", "Kustomization"):
            return {}
        own: dict[str, str] = {}
        for source in maps_at(resource.body, "spec", "postBuild", "substituteFrom"):
            for each in self.items.find_by_name(text_of(source.get("name"))):
                if each.kind == source.get("kind") == "ConfigMap" and each.namespace == resource.namespace:
                    own |= string_map(each.body.get("data"))
        return own | string_map(dig(resource.body, "spec", "postBuild", "substitute"))
