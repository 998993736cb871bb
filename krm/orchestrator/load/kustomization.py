"""The fields of a `kustomization.yaml`."""

from collections.abc import Mapping, Sequence
from typing import Literal

from krm.base.errors import InputError
from krm.model.entries import (
    ConfigMapEntry,
    GeneratorOptions,
    Image,
    Patch,
    Replacement,
    Replica,
    SecretEntry,
    SortOptions,
    Var,
)
from krm.model.entries.helm import HelmChart, HelmGlobals, OldHelmChart
from krm.model.resources.fieldspec import FieldSpec
from krm.model.typed.model import EMPTY, NO_TEXT, Model, Text

FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
API_VERSIONS = {
    "Kustomization": "kustomize.config.k8s.io/v1beta1",
    "Component": "kustomize.config.k8s.io/v1alpha1",
}
BUILD_METADATA = ("originAnnotations", "transformerAnnotations", "managedByLabel")
_NOT_CONTENT = ("at", "overridden", "api_version", "kind")


class Metadata(Model):
    name: str = ""
    namespace: str = ""
    labels: Mapping[str, str] = EMPTY
    annotations: Mapping[str, str] = EMPTY


class Labels(Model):
    pairs: Mapping[str, str] = EMPTY
    include_selectors: bool = False
    """Also label pod templates and selectors."""
    include_templates: bool = False
    """Also label pod templates."""
    fields: Sequence[FieldSpec] = ()
    """More fields to label."""


class Kustomization(Model):
    """A set of resources, and the changes to make to them."""

    api_version: str = ""
    kind: Literal["", "Kustomization", "Component"] = ""
    metadata: Metadata = Metadata()

    resources: Sequence[Text] = ()
    """Files, folders with a kustomization, and URLs."""
    components: Sequence[Text] = ()
    """Folders with a Component, which changes the resources gathered so far."""
    crds: Sequence[Text] = ()
    """Files with CRD manifests, or with kustomize's own map of type definitions."""
    openapi: Mapping[str, Text] = EMPTY
    """`path` names an OpenAPI document that gives scope and merge keys."""
    configurations: Sequence[Text] = ()
    """Files that add to the tables of fields that the transformers change."""

    config_map_generator: Sequence[ConfigMapEntry] = ()
    secret_generator: Sequence[SecretEntry] = ()
    generator_options: GeneratorOptions = GeneratorOptions()
    """Options for every generator in this file."""
    helm_charts: Sequence[HelmChart] = ()
    """Charts to render. They need --enable-helm."""
    helm_globals: HelmGlobals | None = None
    generators: Sequence[Text] = ()
    """Function configs: files, folders or inline YAML."""

    patches: Sequence[Patch] = ()
    namespace: Text = NO_TEXT
    name_prefix: Text = NO_TEXT
    name_suffix: Text = NO_TEXT
    labels: Sequence[Labels] = ()
    common_annotations: Mapping[str, str] = EMPTY
    replicas: Sequence[Replica] = ()
    images: Sequence[Image] = ()
    replacements: Sequence[Replacement] = ()
    transformers: Sequence[Text] = ()
    """Function configs: files, folders or inline YAML."""
    validators: Sequence[Text] = ()
    """Like `transformers`, but they must change nothing."""

    sort_options: SortOptions | None = None
    build_metadata: Sequence[Text] = ()
    """Any of `originAnnotations`, `transformerAnnotations` and `managedByLabel`."""

    bases: Sequence[Text] = ()
    """Deprecated: use `resources`."""
    common_labels: Mapping[str, str] = EMPTY
    """Deprecated: use `labels` with `includeSelectors`."""
    helm_chart_inflation_generator: Sequence[OldHelmChart] = ()
    """Deprecated: use `helmCharts`."""
    image_tags: Sequence[Image] = ()
    """Deprecated: use `images`."""
    patches_json6902: Sequence[Patch] = ()
    """Deprecated: use `patches`."""
    patches_strategic_merge: Sequence[Text] = ()
    """Deprecated: use `patches`."""
    vars: Sequence[Var] = ()
    """Deprecated: use `replacements`."""

    @property
    def is_component(self) -> bool:
        return self.kind == "Component"

    @property
    def copies_values(self) -> bool:
        return bool(self.replacements or self.vars)

    def require_buildable(self) -> None:
        expected = API_VERSIONS[self.kind or "Kustomization"]
        if self.api_version not in ("", expected):
            is_flux = self.api_version.startswith("kustomize.toolkit.fluxcd.io/")
            help = "this is a Flux Kustomization: use krm flux build" if is_flux else ""
            message = f"the apiVersion of a {self.kind or 'Kustomization'} must be {expected}"
            raise InputError("field-value", message, self.at.child("apiVersion"), help)
        if all(value == "" for name, value in vars(self).items() if name not in _NOT_CONTENT):
            help = 'list its resources; "resources: []" builds too, but a controller then prunes everything'
            raise InputError("kustomization-empty", "the kustomization is empty", self.at, help)
