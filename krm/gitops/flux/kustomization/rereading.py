"""Imitate what Flux drops or changes when it parses the built objects again.

No message names an object, since a variable may have put a secret into its name.
"""

from krm.gitops.flux.kustomization.spec import Spec
from krm.kyaml.nodes import dig, in_metadata, to_json_data
from krm.kyaml.scalars import is_null
from krm.model.resources.manifests import require_identity
from krm.sdk import Resource, ResourceList
from krm.sdk.common.flux_variables import decoded_data
from krm.sdk.common.linked_pairs import cut_links

_QUOTE_HELP = "make it a string; for a variable, put the quotes inside its value"


def reread(items: ResourceList, spec: Spec) -> None:
    for resource in items:
        require_identity(resource)
        cut_links(resource)
        if (resource.group, resource.kind) == ("kustomize.config.k8s.io", "Kustomization"):
            if dig(resource.body, "spec", "sourceRef"):
                message = "Flux leaves this Kustomization out, since it has the apiVersion of kustomize's own"
                help = "write kustomize.toolkit.fluxcd.io/v1"
                items.warn("flux-dropped", message, help=help, resource=resource, field=("apiVersion",))
            items.remove(resource)
            continue
        if not isinstance(to_json_data(resource.body["metadata"]["name"]), str):
            message = "Flux leaves this object out, since its name is not a string"
            _warn_dropped(items, resource, "name", message)
            items.remove(resource)
            continue
        if in_metadata(resource.body, "labels") is not None:  # setting one makes them all a map of texts
            resource.set_metadata("labels", resource.labels)
        if spec.common_metadata.annotations:
            _reread_annotations(items, resource)
        if resource.kind == "Secret" and "sops" not in resource.body:
            _check_base64(items, resource)


def _reread_annotations(items: ResourceList, resource: Resource) -> None:
    if type(annotations := in_metadata(resource.body, "annotations")) is not dict:
        return
    texts = {key: "" if is_null(value) else to_json_data(value) for key, value in annotations.items()}
    if not all(isinstance(text, str) for text in texts.values()):
        message = "commonMetadata wipes all these annotations, since one of them is not a string"
        _warn_dropped(items, resource, "annotations", message)
        texts = {}
    resource.set_metadata("annotations", texts)


def _warn_dropped(items: ResourceList, resource: Resource, field: str, message: str) -> None:
    items.warn("flux-dropped", message, help=_QUOTE_HELP, resource=resource, field=("metadata", field))


def _check_base64(items: ResourceList, secret: Resource) -> None:
    for key, text in decoded_data(secret).items():
        if text is None and "${" not in str(dig(secret.body, "data", key)):
            message = "this value of a Secret's data is not base64, so the cluster rejects it"
            items.warn("value-invalid", message, help="use stringData", resource=secret, field=("data", key))
