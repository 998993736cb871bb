"""The entries of `argocd-cm`, however a repository writes them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.argocd.installation.scan import Written, scan_of
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.repository import Repository, once_per_repository, search_of_files
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import dig, maps_at, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource, string_map
from krm.orchestrator.load.kustomization import FILE_NAMES

DEFAULT_NAMESPACE = "argocd"
BUILD_OPTIONS = "kustomize.buildOptions"
EXCLUSIONS, INCLUSIONS = "resource.exclusions", "resource.inclusions"
_CONFIG_MAP = "argocd-cm"
_FLAGS_WITH_VALUE = ("--load-restrictor", "--reorder", "--helm-kube-version", "--helm-api-versions")
# The fields of the operator's `ArgoCD` object, and the entries of `argocd-cm` that they become.
_OPERATOR_FIELDS = {
    "kustomizeBuildOptions": BUILD_OPTIONS,
    "resourceTrackingMethod": "application.resourceTrackingMethod",
    "applicationInstanceLabelKey": "application.instanceLabelKey",
    "resourceExclusions": EXCLUSIONS,
    "resourceInclusions": INCLUSIONS,
}
# These entries mark a values file as that of the chart argo-cd.
_OWN_ENTRIES = (*_OPERATOR_FIELDS.values(), "globalProjects", "resource.customizations")


class Settings(NamedTuple):
    entries: dict[str, str]
    namespace: str  # Argo CD's own
    is_known: bool
    has_stock_exclusions: bool = False
    """Whether nothing replaces the `resource.exclusions` that Argo CD is installed with."""

    def instance_name(self, application: Resource) -> str:
        """Return the name by which Argo CD marks what an Application owns."""
        is_at_home = application.namespace in ("", self.namespace)
        return application.name if is_at_home else f"{application.namespace}_{application.name}"


class _WrittenEntries(NamedTuple):
    file: str
    namespace: str
    entries: dict[str, str]
    is_of_operator: bool = False
    """The operator often runs several instances, so this one says nothing of other namespaces."""
    knows_build_options: bool = True


def find_settings(unit: Unit, repository: Repository, objects: ClusterObjects) -> Settings:
    """Return the settings that the cluster renders, or else those that the repository's files agree on."""
    own = _likely_namespace(unit)
    for namespace in dict.fromkeys([own, "", DEFAULT_NAMESPACE]):
        if found := objects.get(Key("ConfigMap", namespace, _CONFIG_MAP)):
            return Settings(string_map(found.body.get("data")), namespace or own, True)
        if found := next((each for each in objects.of_kind("ArgoCD") if each.namespace == namespace), None):
            entries = _operator_entries(found)
            return Settings(entries, namespace or own, _knows_build_options(found), EXCLUSIONS not in entries)
    written = _all_written(repository)
    unit.inputs.update(each.file for each in written)
    return repository.shared((Settings, own), lambda: _common_settings(written, own))


@lru_cache(maxsize=256)
def parsed_entry(text: str) -> Any:
    """Return the data of an entry that holds YAML, or None if it does not parse. Callers do not edit it."""
    with suppress(InputError):
        return to_yaml11_data(read_document(Source(_CONFIG_MAP, text.encode(errors="replace")))[0])
    return None


def parse_flags(build_options: str) -> dict[str, str]:
    """Return each flag with its value."""
    words = iter(build_options.split())
    flags = {}
    for word in words:
        flag, has_value, value = word.replace("_", "-").partition("=")
        flags[flag] = value if has_value else next(words, "") if flag in _FLAGS_WITH_VALUE else "true"
    return {flag: value for flag, value in flags.items() if value != "false"}


def lifts_load_restrictor(flags: dict[str, str]) -> bool:
    return flags.get("--load-restrictor", "").lower() in ("loadrestrictionsnone", "none")


@search_of_files
def any_lifts_load_restrictor(repository: Repository) -> bool:
    """Return whether some Argo CD that the repository configures lets a build leave its folder."""
    written = _all_written(repository)
    return any(lifts_load_restrictor(parse_flags(each.entries.get(BUILD_OPTIONS, ""))) for each in written)


def _likely_namespace(unit: Unit) -> str:
    """Return the namespace in which the Argo CD that manages an Application probably runs.

    That is the Application's own, unless an Application in `argocd` deploys it into a team's namespace.
    """
    own, above = unit.declaration.namespace or DEFAULT_NAMESPACE, unit.parent
    while above and not above.destination and not re.search("argo-?cd|gitops|argo(-system)?$", own):
        if (above.declaration.kind, above.declaration.namespace) == ("Application", DEFAULT_NAMESPACE):
            return DEFAULT_NAMESPACE
        above = above.parent
    return own


def _common_settings(written: list[_WrittenEntries], own_namespace: str) -> Settings:
    chosen, home = [each for each in written if each.namespace in (own_namespace, "")], own_namespace
    elsewhere = [each for each in written if not each.is_of_operator]
    if not chosen and len(namespaces := {each.namespace for each in elsewhere}) == 1:
        chosen, home = elsewhere, namespaces.pop()
    entries = {key: value for each in chosen for key, value in each.entries.items()}
    disputed = {key for each in chosen for key, value in each.entries.items() if entries[key] != value}
    agreed = {key: value for key, value in entries.items() if key not in disputed}
    is_known = any(each.knows_build_options for each in chosen) and BUILD_OPTIONS not in disputed
    return Settings(agreed, home, is_known, EXCLUSIONS not in entries)


def _written_entries(repository: Repository) -> Iterator[_WrittenEntries]:
    """Yield each ConfigMap, patch, generator, operator's object and chart's values that gives entries."""
    scan = scan_of(repository)
    for written in scan.documents_mentioning(_CONFIG_MAP, "kind: ArgoCD"):
        found = written.resource
        if (found.kind, found.name) == ("ConfigMap", _CONFIG_MAP):
            yield _WrittenEntries(written.file, found.namespace, string_map(found.body.get("data")))
        elif (found.group, found.kind) == ("argoproj.io", "ArgoCD") and _operator_entries(found):
            entries = _operator_entries(found)
            yield _WrittenEntries(written.file, found.namespace, entries, True, _knows_build_options(found))
        elif os.path.basename(written.file) in FILE_NAMES:
            yield from _generated_entries(written)
    for written in scan.maps_mentioning(*_OWN_ENTRIES):
        entries = string_map(written.body.get("cm"))  # `configs.cm` of the chart argo-cd
        if any(key.startswith(_OWN_ENTRIES) for key in entries):
            knows = BUILD_OPTIONS in entries or any(key.startswith("application.") for key in entries)
            yield _WrittenEntries(written.file, "", entries, knows_build_options=knows)


_all_written = once_per_repository(lambda repository: list(_written_entries(repository)))


def _generated_entries(kustomization: Written) -> Iterator[_WrittenEntries]:
    for generator in maps_at(kustomization.body, "configMapGenerator"):
        literals = generator.get("literals")
        if generator.get("name") == _CONFIG_MAP and type(literals) is list:
            pairs = (str(literal).partition("=") for literal in literals)
            yield _WrittenEntries(kustomization.file, "", {key: text.strip("\"'") for key, _, text in pairs})


def _knows_build_options(argocd: Resource) -> bool:
    """OpenShift creates its default instance itself, so an object in git only adds to what that has."""
    return argocd.name != "openshift-gitops" or BUILD_OPTIONS in _operator_entries(argocd)


def _operator_entries(argocd: Resource) -> dict[str, str]:
    spec = string_map(argocd.body.get("spec"))
    entries = {key: spec[field] for field, key in _OPERATOR_FIELDS.items() if field in spec}
    return entries | string_map(dig(argocd.body, "spec", "extraConfig"))
