"""Render a FluxInstance: the source and the Kustomization of its `sync`. Flux's controllers are left out."""

from collections.abc import Sequence
from typing import Literal

from krm.base.codes import code_named
from krm.base.source import Place, Source
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Unit
from krm.gitops.flux.inline_edits import CommonMetadata, InlinePatch, patch_steps
from krm.gitops.flux.operator.renderer import GROUP, OperatorRenderer
from krm.kyaml.nodes import Map, dig
from krm.kyaml.read.reader import read_documents
from krm.model.resources.resource import Resource
from krm.model.typed.decoding import decode
from krm.model.typed.model import Model


class Sync(Model):
    kind: Literal["GitRepository", "OCIRepository", "Bucket"] = "GitRepository"
    url: str = ""
    ref: str = ""
    path: str = ""
    name: str = ""
    interval: str = "1m"
    provider: str = ""
    pull_secret: str = ""


class Kustomize(Model):
    patches: Sequence[InlinePatch] = ()


class Spec(Model):
    sync: Sync | None = None
    kustomize: Kustomize = Kustomize()
    common_metadata: CommonMetadata = CommonMetadata()


class _InSync(Place):
    """The place of an object that `sync` stands for. Its `spec.path` was written as `sync.path`."""

    __slots__ = ()

    def child(self, *path: str | int) -> Place:
        return super().child(*(path[1:] if path[:1] == ("spec",) else path))


class FluxInstanceRenderer(OperatorRenderer):
    noun = "FluxInstance"
    applier = "krm.gitops.flux.applying.operator:OperatorApplier"
    owner_keys = (f"{GROUP}/name", f"{GROUP}/namespace")

    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        unit = self.new_unit(declaration, parent)
        spec = decode(Spec, declaration.body.get("spec") or {}, declaration.at.child("spec"), ignored=[])
        resources = sync_objects(spec.sync, unit.key.namespace) if spec.sync else []
        if resources and dig(declaration.body, "spec", "cluster", "multitenant") is True:
            resources[-1].body["spec"]["serviceAccountName"] = "kustomize-controller"
        patches = [each for each in spec.kustomize.patches if _may_concern(each, resources)]
        self.finish(unit, resources, spec.common_metadata, patch_steps(patches))
        unit.results = [each for each in unit.results if not code_named(each.code).unmatched]
        return unit


def sync_objects(sync: Sync, namespace: str) -> list[Resource]:
    """Return the source and the Kustomization."""
    name = sync.name or namespace
    source: Map = {"interval": sync.interval}
    if sync.kind == "Bucket":
        source |= {"endpoint": sync.url, "bucketName": sync.ref}
    else:
        source |= {"url": sync.url, "ref": {"name" if sync.kind == "GitRepository" else "tag": sync.ref}}
    if sync.provider:
        source["provider"] = sync.provider
    if sync.pull_secret:
        source["secretRef"] = {"name": sync.pull_secret}
    build = {
        "interval": "10m0s",
        "path": sync.path,
        "prune": True,
        "sourceRef": {"kind": sync.kind, "name": name},
    }
    return [
        Resource(
            {
                "apiVersion": f"{group}.toolkit.fluxcd.io/v1",
                "kind": kind,
                "metadata": {"name": name, "namespace": namespace},
                "spec": spec,
            },
            _InSync(sync.at.source, sync.at.document, sync.at.path, sync.at.mark),
        )
        for group, kind, spec in (("source", sync.kind, source), ("kustomize", "Kustomization", build))
    ]


def _may_concern(patch: InlinePatch, resources: list[Resource]) -> bool:
    """Return False for a patch to one of Flux's controllers, which would find no target here."""
    if patch.target:
        return any(map(patch.target.matches, resources))
    kinds = [
        dig(document, "kind") for document, _ in read_documents(Source.embedded(patch.patch, patch.patch.at))
    ]
    return all(any(kind == resource.kind for resource in resources) for kind in kinds)
