"""The fields of a Flux Kustomization that decide what it renders, and the keys that name Flux's objects."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from krm.common.flux_variables import PostBuild
from krm.kyaml.model.decoding import decode
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.typed import EMPTY, NO_TEXT, Model, Text
from krm.resources.resource import Resource
from krm.resources.selector import Selector

FLUX_SYSTEM = "flux-system"


class Key(NamedTuple):
    kind: str
    namespace: str
    name: str

    @classmethod
    def of(cls, resource: Resource) -> "Key":
        """A Flux object without a namespace is taken to be in Flux's own."""
        is_flux = resource.group.endswith(".fluxcd.io")
        return cls(resource.kind, resource.namespace or (FLUX_SYSTEM if is_flux else ""), resource.name)

    def __str__(self) -> str:
        return "/".join(self)


class Reference(Model):
    kind: str = "Kustomization"
    name: str = ""
    namespace: str = ""

    def key(self, referrer: Key) -> Key:
        return Key(self.kind, self.namespace or referrer.namespace, self.name)


class InlinePatch(Model):
    patch: Text = NO_TEXT
    target: Selector | None = None


class ImageChange(Model):
    name: str = ""
    new_name: str = ""
    new_tag: str = ""
    digest: str = ""


class CommonMetadata(Model):
    labels: Mapping[str, str] = EMPTY
    annotations: Mapping[str, str] = EMPTY


class Spec(Model):
    source_ref: Reference = Reference(kind="GitRepository", name=FLUX_SYSTEM)
    path: Text = NO_TEXT
    resources: Sequence[Text] = ()
    components: Sequence[Text] = ()
    ignore_missing_components: bool = False
    target_namespace: Text = NO_TEXT
    name_prefix: Text = NO_TEXT
    name_suffix: Text = NO_TEXT
    patches: Sequence[InlinePatch] = ()
    images: Sequence[ImageChange] = ()
    build_metadata: Sequence[Text] = ()
    post_build: PostBuild | None = None
    common_metadata: CommonMetadata = CommonMetadata()
    depends_on: Sequence[Reference] = ()


def read_spec(kustomization: Resource) -> Spec:
    """Lenient, since judging the object is the job of `flux-validate`."""
    if not kustomization.body.get("spec"):  # the CRD allows it, but it would build the whole source
        raise InputError("field-missing", f"{kustomization} has no spec", kustomization.at)
    return decode(Spec, kustomization.body.get("spec"), kustomization.at.child("spec"), ignored=[])


def from_root(path: str) -> str:
    """Flux starts a path at the root of its source, whatever "/" or ".." leads it."""
    return posixpath.normpath(f"/{path}").lstrip("/")
