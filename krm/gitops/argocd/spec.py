"""The fields of an Application, as Argo CD's own types have them.

A field without a default is always stored. One of the type `X | None` is stored if it is given, and any
other unless it is empty: see `stored_form`.
"""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from krm.model.typed.model import EMPTY, NO_TEXT, Model, Text, fields_of

GROUP = "argoproj.io"
IN_CLUSTER_NAME = "in-cluster"
IN_CLUSTER_SERVER = "https://kubernetes.default.svc"
RESOURCES_FINALIZER = "resources-finalizer.argocd.argoproj.io"


def normalize_url(url: str) -> str:
    """Return a repository's URL as Argo CD compares it. One over SSH never equals one over HTTPS."""
    url = url.strip().lower()
    if re.fullmatch(r"[^/:]*@[^@]+", url):
        url = url.replace(":", "/", 1)
    return url.removesuffix(".git").removeprefix("ssh://")


class NameValue(Model):
    name: str
    value: Text


class HelmParameter(Model):
    name: str = ""
    value: Text = NO_TEXT
    force_string: bool = False


class HelmFileParameter(Model):
    name: str = ""
    path: Text = NO_TEXT


class HelmOptions(Model):
    release_name: str = ""
    namespace: str = ""
    value_files: Sequence[Text] = ()
    ignore_missing_value_files: bool = False
    values: Text = NO_TEXT
    values_object: Any | None = None
    parameters: Sequence[HelmParameter] = ()
    file_parameters: Sequence[HelmFileParameter] = ()
    skip_crds: bool = False
    skip_tests: bool = False
    skip_schema_validation: bool = False
    kube_version: str = ""
    api_versions: Sequence[str] = ()
    version: str = ""
    pass_credentials: bool = False


class ReplicaCount(Model):
    name: str
    count: Any


class PatchTarget(Model):
    group: str = ""
    version: str = ""
    kind: str = ""
    name: str = ""
    namespace: str = ""
    label_selector: str = ""
    annotation_selector: str = ""


class KustomizePatch(Model):
    path: Text = NO_TEXT
    patch: Text = NO_TEXT
    target: PatchTarget | None = None
    options: Mapping[str, bool] = EMPTY


class KustomizeOptions(Model):
    name_prefix: Text = NO_TEXT
    name_suffix: Text = NO_TEXT
    namespace: Text = NO_TEXT
    images: Sequence[Text] = ()
    replicas: Sequence[ReplicaCount] = ()
    patches: Sequence[KustomizePatch] = ()
    components: Sequence[Text] = ()
    ignore_missing_components: bool = False
    common_labels: Mapping[str, Text] = EMPTY
    force_common_labels: bool = False
    label_without_selector: bool = False
    label_include_templates: bool = False
    common_annotations: Mapping[str, Text] = EMPTY
    force_common_annotations: bool = False
    common_annotations_envsubst: bool = False
    version: Text = NO_TEXT
    kube_version: str = ""
    api_versions: Sequence[str] = ()


class JsonnetVariable(NameValue):
    code: bool = False


class JsonnetOptions(Model):
    ext_vars: Sequence[JsonnetVariable] = ()
    tlas: Sequence[JsonnetVariable] = ()
    libs: Sequence[str] = ()


class DirectoryOptions(Model):
    recurse: bool = False
    include: Text = NO_TEXT
    exclude: Text = NO_TEXT
    jsonnet: JsonnetOptions = JsonnetOptions()


class PluginParameter(Model):
    name: str = ""
    string: str | None = None
    array: Sequence[str] | None = None
    map: Mapping[str, str] | None = None


class PluginOptions(Model):
    name: str = ""
    env: Sequence[NameValue] = ()
    parameters: Sequence[PluginParameter] = ()


class _Tools(Model):
    spellings = MappingProxyType({"repo_url": "repoURL"})

    repo_url: Text
    helm: HelmOptions | None = None
    kustomize: KustomizeOptions | None = None
    directory: DirectoryOptions | None = None
    plugin: PluginOptions | None = None


class ApplicationSource(_Tools):
    path: Text = NO_TEXT
    chart: Text = NO_TEXT
    target_revision: Text = NO_TEXT
    tag_prefix: str = ""
    ref: Text = NO_TEXT
    name: str = ""


class DrySource(_Tools):
    path: Text
    target_revision: Text


class HydrateTo(Model):
    target_branch: str


class SyncSource(HydrateTo):
    spellings = MappingProxyType({"repo_url": "repoURL"})

    path: str
    repo_url: str = ""


class SourceHydrator(Model):
    dry_source: DrySource
    sync_source: SyncSource
    hydrate_to: HydrateTo | None = None


class Destination(Model):
    server: str = ""
    name: str = ""
    namespace: Text = NO_TEXT


class AutomatedSync(Model):
    enabled: bool | None = None
    prune: bool | None = None
    self_heal: bool | None = None
    allow_empty: bool | None = None


class Backoff(Model):
    duration: str = ""
    factor: int | None = None
    max_duration: str = ""


class Retry(Model):
    limit: int = 0
    backoff: Backoff | None = None
    refresh: bool = False


class NamespaceMetadata(Model):
    labels: Mapping[str, str] = EMPTY
    annotations: Mapping[str, str] = EMPTY


class SyncPolicy(Model):
    automated: AutomatedSync | None = None
    sync_options: Sequence[str] = ()
    retry: Retry | None = None
    managed_namespace_metadata: NamespaceMetadata | None = None


class IgnoredDifference(Model):
    kind: str
    group: str = ""
    name: str = ""
    namespace: str = ""
    json_pointers: Sequence[str] = ()
    jq_path_expressions: Sequence[str] = ()
    managed_fields_managers: Sequence[str] = ()


class ApplicationSpec(Model):
    project: str
    destination: Destination
    source: ApplicationSource | None = None
    sources: Sequence[ApplicationSource] = ()
    source_hydrator: SourceHydrator | None = None
    sync_policy: SyncPolicy | None = None
    ignore_differences: Sequence[IgnoredDifference] = ()
    info: Sequence[NameValue] = ()
    revision_history_limit: int | None = None

    @property
    def all_sources(self) -> Sequence[ApplicationSource]:
        """The hydrator commits what its dry source renders, so that stands for the branch that is synced."""
        if self.source_hydrator:
            dry = self.source_hydrator.dry_source
            return [
                ApplicationSource(
                    at=dry.at,
                    **{each.attribute: getattr(dry, each.attribute) for each in fields_of(DrySource)},
                )
            ]
        return self.sources or ([self.source] if self.source else [])


class TemplateMetadata(Model):
    name: str = ""
    namespace: str = ""
    labels: Mapping[str, str] = EMPTY
    annotations: Mapping[str, str] = EMPTY
    finalizers: Sequence[str] = ()


class ApplicationTemplate(Model):
    metadata: TemplateMetadata
    spec: ApplicationSpec
