"""The fields of a HelmRelease that decide what it installs."""

from collections.abc import Mapping, Sequence
from typing import Any

from krm.base.errors import InputError
from krm.base.hashing import sha256_hex
from krm.gitops.flux.inline_edits import CommonMetadata, ImageChange, InlinePatch
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource
from krm.model.resources.selector import Selector
from krm.model.typed.decoding import decode
from krm.model.typed.model import NO_TEXT, Model, Text

GROUP = "helm.toolkit.fluxcd.io"
_LONGEST_NAME = 53


class Reference(Model):
    kind: str = ""
    name: str = ""
    namespace: str = ""

    def key(self, namespace: str) -> Key:
        return Key(self.kind, self.namespace or namespace, self.name)


class ChartSpec(Model):
    """The `spec` of a HelmChart, or the `spec.chart.spec` of a HelmRelease."""

    chart: Text = NO_TEXT
    version: str = ""
    source_ref: Reference = Reference()
    reconcile_strategy: str = ""
    values_file: Text = NO_TEXT
    values_files: Sequence[Text] = ()
    ignore_missing_values_files: bool = False


class ChartTemplate(Model):
    spec: ChartSpec = ChartSpec()

    def check(self) -> None:
        if self.spec is ChartTemplate.spec:
            raise InputError("field-missing", "the chart has no spec", self.at)


class ValuesReference(Model):
    kind: str = ""
    name: str = ""
    values_key: str = ""
    target_path: str = ""
    optional: bool = False
    literal: bool = False

    def key(self, namespace: str) -> Key:
        return Key(self.kind, namespace, self.name)


class OlderJsonPatch(Model):
    target: Selector | None = None
    patch: Sequence[Mapping[str, Any]] = ()


class Kustomize(Model):
    patches: Sequence[InlinePatch] = ()
    images: Sequence[ImageChange] = ()
    patches_strategic_merge: Sequence[Mapping[str, Any]] = ()
    patches_json6902: Sequence[OlderJsonPatch] = ()


class PostRenderer(Model):
    kustomize: Kustomize = Kustomize()


class Action(Model):
    crds: str = ""
    create_namespace: bool = False
    disable_hooks: bool = False
    disable_schema_validation: bool = False


class Spec(Model):
    chart: ChartTemplate | None = None
    chart_ref: Reference | None = None
    release_name: str = ""
    target_namespace: str = ""
    storage_namespace: str = ""
    values_from: Sequence[ValuesReference] = ()
    post_renderers: Sequence[PostRenderer] = ()
    post_render_strategy: str = ""
    common_metadata: CommonMetadata = CommonMetadata()
    install: Action = Action()
    upgrade: Action = Action()
    rollback: Action = Action()
    uninstall: Action = Action()

    def check(self) -> None:
        if (self.chart is None) == (self.chart_ref is None):
            raise InputError(
                "field-value", "a HelmRelease needs either chart or chartRef, and not both", self.at
            )

    def name_for(self, release: Key) -> str:
        """Return the name by which Helm knows the release."""
        prefix = f"{self.target_namespace}-" if self.target_namespace else ""
        name = self.release_name or prefix + release.name
        if len(name) <= _LONGEST_NAME:
            return name
        return f"{name[:40]}-{sha256_hex(name)[:12]}"

    def namespace_for(self, release: Key) -> str:
        return self.target_namespace or release.namespace


def read_spec(release: Resource) -> Spec:
    """Return the spec. Unknown fields are left for validation to report."""
    return decode(Spec, release.body.get("spec") or {}, release.at.child("spec"), ignored=[])
