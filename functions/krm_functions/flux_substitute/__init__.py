"""Substitute `${variables}` as a Flux Kustomization's `postBuild` does."""

import re
from collections.abc import Iterator, Mapping, Sequence

from krm.base.errors import Severity
from krm.base.source import Path
from krm.kyaml.nodes import Map
from krm.model.masking.notes import Copy
from krm.sdk import Config, InputError, Resource, ResourceList, function
from krm.sdk.common.flux_templates import Template, Templates, opts_out
from krm.sdk.common.flux_variables import Encrypted, PostBuild, gather_variables, mark_secret_fields

from .audit import Audit
from .copies import copied_values
from .rewriting import names_in, substituted, updated
from .syntax import Reference


class FluxSubstitution(PostBuild, Config):
    """Substitute variables."""

    namespace: str = ""
    """Where the objects of `substituteFrom` are. By default, in any namespace."""
    strict: bool = False
    """Fail on an unset variable that has no default, instead of warning."""
    lax_operators: bool = False
    """As in Flux 2.8, `strict` lets an unset variable pass if an operator is applied to it."""
    secret_variables: Sequence[str] = ()
    """Set by `krm flux build`: the variables in `substitute` that came from a Secret."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        return {"substitute": dict(pairs)}


def _copies(items: ResourceList, config: FluxSubstitution) -> Iterator[Copy]:
    return copied_values(items, *_variables(items, config, report=ResourceList()))


@function("flux-substitute", FluxSubstitution, copies=_copies)
def run(items: ResourceList, config: FluxSubstitution) -> None:
    templates = Templates(Templates.of(items))
    Templates.of(items).clear()  # the bodies are about to change
    values, secrets = _variables(items, config, report=items)
    if not values and config.substitute_strategy != "Always":
        return
    audit = Audit(items, values, secrets)
    for resource in items:
        if not opts_out(resource):
            _substitute(resource, templates[resource], config, audit)
            items.changed(resource)


def _variables(
    items: ResourceList, config: FluxSubstitution, report: ResourceList
) -> tuple[dict[str, str], set[str]]:
    """Return the value of each variable, and the names of those that came from a Secret."""
    sources = {
        (each.kind, each.name): each
        for each in ((*items.read_only, *items) if config.substitute_from else ())
        if not each.group and config.namespace in ("", each.namespace)
    }
    variables = gather_variables(
        config, lambda source: sources.get((source.kind, source.name)), report, strict=config.strict
    )
    for name, variable in variables.items():
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            help = 'use letters, digits and "_", and do not begin with a digit'
            raise InputError(
                "flux-variable-name", f'"{name}" cannot name a variable', variable.value.at, help
            )
    secrets = {*config.secret_variables, *(name for name, each in variables.items() if each.is_secret)}
    return {name: _one_line(each.value) for name, each in variables.items()}, secrets


def _one_line(value: str) -> str:
    return value if isinstance(value, Encrypted) else value.replace("\n", "")


def _substitute(
    resource: Resource, templates: Sequence[Template], config: FluxSubstitution, audit: Audit
) -> None:
    if resource.kind == "Secret":
        audit.hidden_variables(resource)
    if not templates:
        return
    body, unset = substituted(resource, templates, audit.values)
    if unset:
        audit.unset_variables(resource, templates, _severities(unset, config))
    audit.ignored_defaults(resource, templates)
    audit.early_variables(resource, templates)
    audit.changed_types(resource, templates, body)
    rekeyed: list[Path] = []
    resource.body = updated(resource.body, body, rekeyed)
    if config.secret_variables and (
        secret := [each for each in templates if not audit.secrets.isdisjoint(names_in(each.text))]
    ):
        mark_secret_fields(resource, [each.path for each in secret if not each.is_key] + rekeyed)


def _severities(unset: Sequence[Reference], config: FluxSubstitution) -> dict[str, Severity]:
    fatal = {each.name for each in unset if config.strict and not (config.lax_operators and each.operator)}
    return {each.name: "error" if each.name in fatal else "warning" for each in unset}
