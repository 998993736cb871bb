"""The fields of a Flux Kustomization that decide what it renders."""

from collections.abc import Sequence

from krm.base.errors import InputError
from krm.gitops.flux.declarations import Reference
from krm.gitops.flux.inline_edits import CommonMetadata, ImageChange, InlinePatch
from krm.model.cluster.keys import FLUX_SYSTEM
from krm.model.resources.resource import Resource
from krm.model.typed.decoding import decode
from krm.model.typed.model import NO_TEXT, Model, Text
from krm.sdk.common.flux_variables import PostBuild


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
    """Return the spec. This is lenient, since validating the object is the job of `flux-validate`."""
    if not kustomization.body.get("spec"):  # the CRD allows it, but it would build the whole source
        raise InputError("field-missing", f"{kustomization} has no spec", kustomization.at)
    return decode(Spec, kustomization.body.get("spec"), kustomization.at.child("spec"), ignored=[])
