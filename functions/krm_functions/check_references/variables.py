"""Report Flux variables that nothing substitutes, and typos in those that only the cluster has."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import (
    INJECTOR_KINDS,
    Cluster,
    Path,
    Suggestion,
    Unit,
    dig,
    is_cluster_scoped,
    may_inject_variables,
    once_if_frozen,
    string_map,
    typo_of,
)

from .texts import notable_texts

_VARIABLE = re.compile(r"\$\$|\$\{#?([A-Za-z_]\w*)", re.ASCII)
# Flux fills in neither $NAME nor {NAME}.
_HALF_VARIABLE = re.compile(r"(?<![$\w{])(?:\$[A-Z][A-Z0-9]*_\w+\}?|\{[A-Z][A-Z0-9]*_\w+\})", re.ASCII)
_SUBSTITUTE = "kustomize.toolkit.fluxcd.io/substitute"
# A name that is used once is a typo only of one that is used this often.
_USES_OF_A_KNOWN_NAME = 3
# Here a shell, or the program itself, may be meant to fill the reference in.
_FIELDS_OF_PROGRAMS = {"command", "args", "script"}
# The variables in these are filled in when they are rendered themselves, or are only described.
_TEMPLATES = ("Kustomization", "ResourceSet", "Application", "ApplicationSet", "CustomResourceDefinition")
_NAME_FIELDS = (("metadata", "name"), ("metadata", "namespace"))


class _Use(NamedTuple):
    name: str
    resource: Resource
    field: Path
    text: str


def check_variables(cluster: Cluster, items: ResourceList, *, is_complete: bool) -> None:
    units = [unit for unit in cluster.units if unit.kind == "Kustomization"]
    unknown = [
        use
        for unit in units
        if (names := unit.entry.unknown_variables)
        for use in _uses_in(unit.resources)
        if use.name in names
    ]
    counts = Counter(use.name for use in unknown)
    common = sorted(name for name, count in counts.items() if count >= _USES_OF_A_KNOWN_NAME)
    for use in unknown:
        if _is_set_by_its_script(use):
            _report_unset(use, f"its script sets it too late; write $${{{use.name}}}", items)
        elif counts[use.name] == 1 and (meant := typo_of(use.name, common)):
            _report_unset(use, Suggestion(use.name, meant), items)
    if any(map(may_inject_variables, cluster.of_kind(*INJECTOR_KINDS))):
        return
    known = {*common, *(name for unit in units for name in _variables_of(unit))}
    for unit in units:
        _check_substituted(unit, known, items, is_complete)
        if own := {*_variables_of(unit), *unit.entry.unknown_variables}:
            _check_written_in_full(unit, own, items)


def _variables_of(unit: Unit) -> list[str]:
    own = dig(unit.declaration.body, "spec", "postBuild", "substitute") if unit.declaration else None
    return [*unit.entry.variables, *string_map(own)]


def _uses_in(resources: Iterable[Resource]) -> Iterator[_Use]:
    for resource in resources:
        texts = [each for each in notable_texts(resource) if "${" in each[1]]
        if texts and "disabled" not in (
            resource.labels.get(_SUBSTITUTE),
            resource.annotations.get(_SUBSTITUTE),
        ):
            for field, text in texts:
                names = filter(None, dict.fromkeys(_VARIABLE.findall(text)))
                yield from (_Use(name, resource, field, text) for name in names)


def _is_set_by_its_script(use: _Use) -> bool:
    assignment = rf"(?m)^\s*(?:(?:export|local)\s+)?{use.name}=(?!.*\$\{{{use.name}\b)|\bfor {use.name} in "
    found = re.search(assignment, use.text)
    return found is not None and found.start() < use.text.find(f"${{{use.name}")


def _report_unset(use: _Use, help: str, items: ResourceList) -> None:
    message = f"{use.resource} uses the variable {use.name}, which is probably not set"
    items.warn(
        "flux-variable-unset", message, help=help, resource=use.resource, field=use.field, cause=use.name
    )


def _is_setting(field: Path, text: str) -> bool:
    return (
        "\n" not in text and _FIELDS_OF_PROGRAMS.isdisjoint(field) and field[0] not in ("data", "stringData")
    )


def _check_written_in_full(unit: Unit, names: Collection[str], items: ResourceList) -> None:
    for resource in unit.resources:
        for field, written in _half_variables_in(resource):
            if (name := written.strip("${}")) in names:
                message = f"{resource} has {written}, which Flux does not take for the variable {name}"
                help = Suggestion(written, f"${{{name}}}")
                items.warn(
                    "setting-misspelt", message, help=help, resource=resource, field=field, is_suspicion=True
                )


@once_if_frozen
def _half_variables_in(resource: Resource) -> list[tuple[Path, str]]:
    texts = () if resource.kind in _TEMPLATES else notable_texts(resource)
    return [
        (field, each)
        for field, text in texts
        if "_" in text and _is_setting(field, text)
        for each in _HALF_VARIABLE.findall(text)
    ]


def _check_substituted(unit: Unit, known: Collection[str], items: ResourceList, is_complete: bool) -> None:
    declaration = unit.declaration
    has_post_build = declaration and type(dig(declaration.body, "spec", "postBuild")) is dict
    if not declaration or not declaration.at.source or has_post_build:
        return
    # A parent out of sight may patch a postBuild in, and a pipeline may fill in the artifact that it pushes.
    is_certain = is_complete and dig(declaration.body, "spec", "sourceRef", "kind") == "GitRepository"
    uses = _uses_in(each for each in unit.resources if each.kind not in _TEMPLATES)
    for use in sorted(uses, key=lambda each: not _is_refused(each)):
        if use.field in _NAME_FIELDS or (_is_setting(use.field, use.text) and use.name in known):
            message = f"{unit} has no postBuild, so ${{{use.name}}} stays in {use.resource}"
            help = "add spec.postBuild with that variable"
            items.warn(
                "flux-substitution-off",
                message,
                at=declaration.at.child("spec"),
                help=help,
                resource=use.resource,
                severity="error" if is_certain and _is_refused(use) else "warning",
                cause=use.name,
            )
            return


def _is_refused(use: _Use) -> bool:
    """Return whether the API server refuses the variable's own text. The names of RBAC may hold any."""
    resource = use.resource
    if use.field == ("metadata", "namespace"):  # a cluster-scoped object's is dropped
        return not (resource.cluster_scoped or is_cluster_scoped(resource.kind, resource.group))
    return use.field == ("metadata", "name") and resource.group != "rbac.authorization.k8s.io"
