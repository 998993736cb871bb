"""What Argo CD has been told outside its Applications: `argocd-cm`, and the Secrets of its clusters."""

import os
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from krm.gitops.argocd.generators.clusters import (
    SECRET_TYPE,
    RegisteredClusters,
    is_cluster_secret,
    read_clusters,
)
from krm.gitops.argocd.spec import GROUP
from krm.gitops.keys import Key
from krm.gitops.objects import ClusterObjects, read_objects
from krm.gitops.repository import Repository
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import dig
from krm.kyaml.model.source import Place, Source
from krm.kyaml.read.reader import read_documents
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.loader import read_file
from krm.resources.resource import Resource, string_map

DEFAULT_NAMESPACE = "argocd"
_CONFIG_MAP = "argocd-cm"
# The fields of the operator's `ArgoCD` object, and the entries of `argocd-cm` that they become.
_OPERATOR_FIELDS = {
    "kustomizeBuildOptions": "kustomize.buildOptions",
    "resourceTrackingMethod": "application.resourceTrackingMethod",
    "applicationInstanceLabelKey": "application.instanceLabelKey",
}


class Settings(NamedTuple):
    entries: dict[str, str]
    namespace: str  # Argo CD's own
    is_known: bool

    def instance_name(self, application: Resource) -> str:
        """Return the name by which Argo CD marks what an Application owns."""
        is_at_home = application.namespace in ("", self.namespace)
        return application.name if is_at_home else f"{application.namespace}_{application.name}"


class RepositoryScan:
    """The Argo CD objects that are written in a repository's files, whether or not anything renders them."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._sources = {path: source for path in self._yaml_files() if (source := _read(path))}

    @classmethod
    def of(cls, repository: Repository) -> "RepositoryScan":
        return repository.shared(cls, lambda: cls(repository))

    @cached_property
    def config_maps(self) -> list[tuple[str, Resource]]:
        """Each `argocd-cm`, or patch of one, with its file."""
        found = self._objects_mentioning(_CONFIG_MAP)
        return [(path, each) for path, each in found if (each.kind, each.name) == ("ConfigMap", _CONFIG_MAP)]

    @cached_property
    def cluster_secrets(self) -> list[Resource]:
        """The cluster Secrets, less those of a base: only the overlays that use it say what they become."""
        found = [pair for pair in self._objects_mentioning(SECRET_TYPE) if is_cluster_secret(pair[1])]
        return [each for path, each in found if os.path.dirname(path) not in self._bases]

    @cached_property
    def given_clusters(self) -> list[Resource]:
        """The cluster Secrets of `--clusters`."""
        path = self._repository.options.argocd_clusters
        objects = read_objects(path) if path else []
        for each in objects:
            if each.kind == "Secret" and not is_cluster_secret(each):
                help = f'give it the label "{SECRET_TYPE}: cluster"'
                raise InputError("resource-invalid", f"{each} is not the Secret of a cluster", each.at, help)
        return list(filter(is_cluster_secret, objects))

    @cached_property
    def declarations(self) -> list[Resource]:
        return [each for _, each in self._objects_mentioning(f"{GROUP}/") if each.group == GROUP]

    @cached_property
    def _bases(self) -> set[str]:
        bases = set()
        for path, source in self._sources.items():
            if os.path.basename(path) not in FILE_NAMES:
                continue
            for body, _ in _documents(source):
                lists = [dig(body, field) for field in ("resources", "bases", "components")]
                entries = [each for found in lists if type(found) is list for each in found]
                bases |= {os.path.normpath(f"{os.path.dirname(path)}/{entry}") for entry in entries}
        return bases

    def _objects_mentioning(self, word: str) -> list[tuple[str, Resource]]:
        return [
            (path, Resource(body, at))
            for path, source in self._sources.items()
            if word.encode() in source.data
            for body, at in _documents(source)
            if type(body) is dict
        ]

    def _yaml_files(self) -> list[str]:
        paths: list[str] = []
        for parent, folders, names in os.walk(self._repository.root):
            left_out = {"templates"} if "Chart.yaml" in names else set()
            folders[:] = sorted(
                name
                for name in set(folders) - left_out
                if not name.startswith(".") and not self._repository.is_excluded(f"{parent}/{name}", True)
            )
            wanted = (name for name in sorted(names) if name.endswith((".yaml", ".yml", "Kustomization")))
            paths += (f"{parent}/{name}" for name in wanted)
        return [path for path in paths if not (self._repository.is_excluded(path) or os.path.islink(path))]


def _read(path: str) -> Source | None:
    with suppress(InputError):  # whatever needs the file reports it
        source = read_file(path)
        is_wanted = b"argo" in source.data or os.path.basename(path) in FILE_NAMES
        return source if is_wanted else None
    return None


def _documents(source: Source) -> list[tuple[object, Place]]:
    with suppress(InputError):
        return read_documents(source)
    return []


def find_settings(
    declaration: Resource, repository: Repository, objects: ClusterObjects, inputs: set[str]
) -> Settings:
    """Return the settings that the cluster renders, or else those that the repository's files agree on."""
    own = declaration.namespace or DEFAULT_NAMESPACE
    for namespace in dict.fromkeys([own, "", DEFAULT_NAMESPACE]):
        if found := objects.get(Key("ConfigMap", namespace, _CONFIG_MAP)):
            return Settings(string_map(found.body.get("data")), namespace or own, True)
        if found := next((each for each in objects.of_kind("ArgoCD") if each.namespace == namespace), None):
            return Settings(_operator_entries(found), namespace or own, True)
    written = RepositoryScan.of(repository).config_maps
    inputs.update(path for path, _ in written)
    maps = [each for _, each in written if each.namespace in (own, "")]
    home = own
    if not maps and len(namespaces := {each.namespace for _, each in written}) == 1:
        maps, home = [each for _, each in written], namespaces.pop()
    entries: dict[str, str] = {}
    disputed = set()
    for each in maps:
        for key, value in string_map(each.body.get("data")).items():
            if entries.setdefault(key, value) != value:
                disputed.add(key)
    agreed = {key: value for key, value in entries.items() if key not in disputed}
    return Settings(agreed, home, bool(maps) and "kustomize.buildOptions" not in disputed)


def _operator_entries(argocd: Resource) -> dict[str, str]:
    spec = string_map(argocd.body.get("spec"))
    entries = {key: spec[field] for field, key in _OPERATOR_FIELDS.items() if field in spec}
    return entries | string_map(dig(argocd.body, "spec", "extraConfig"))


def find_clusters(
    namespace: str, repository: Repository, objects: ClusterObjects | None
) -> RegisteredClusters:
    """Return the clusters of `--clusters` and of the rendered Secrets, or else of the repository's files."""

    def at_home(secrets: list[Resource]) -> list[Resource]:
        return [each for each in secrets if not namespace or each.namespace in ("", namespace)]

    scan = RepositoryScan.of(repository)
    kinds = ("ExternalSecret", "SealedSecret", "Secret")
    rendered = [each for kind in kinds for each in objects.of_kind(kind)] if objects else []
    secrets = at_home(list(filter(is_cluster_secret, rendered))) or at_home(scan.cluster_secrets)
    if repository.options.argocd_clusters:
        given = read_clusters(scan.given_clusters).known
        servers = {each.server for each in given}
        others = [each for each in read_clusters(secrets).known if each.server not in servers]
        return RegisteredClusters([*given, *others], is_complete=True)
    return read_clusters(secrets)
