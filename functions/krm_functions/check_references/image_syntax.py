"""Report malformed image references and digests, which the API server takes and no node can pull."""

import re

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Cluster, Path, maps_at, once_if_frozen, pod_template, text_at

from .texts import notable_texts

_DIGEST = re.compile(r"(?:^|@)sha256:[0-9a-f]{64}$|[$<{]")
# The grammar of github.com/distribution/reference. The digest has its own check.
_LABEL = r"[a-zA-Z0-9]+(?:-+[a-zA-Z0-9]+)*"
_HOST = rf"(?:{_LABEL}(?:\.{_LABEL})*|\[[a-fA-F0-9:]+\])(?::[0-9]+)?"
_COMPONENT = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_REFERENCE = rf"(?a)(?:{_HOST}/)?{_COMPONENT}(?:/{_COMPONENT})*(?::\w[\w.-]{{0,127}})?(?:@sha\d+:\w+)?"
# What a later step fills in: a variable, a word in capitals, a part that is left empty, or a path for ko.
_PLACEHOLDER = (
    r"[$<{%#*]|\[\[|\(\(|@\w+@|(?<![A-Za-z0-9])[A-Z]{3,}(?![A-Za-z])|(?i:placeholder|(replace|change).?me)"
    r"|^[\W_]|[:/_]$|[/:][/:_]"
)


def check_image_digests(cluster: Cluster, items: ResourceList) -> None:
    for resource in (*(pod.owner for pod in cluster.pods), *cluster.of_kind("HelmRelease")):
        for field in _malformed_images(resource):
            message = f"{resource} has an image whose digest is not @sha256: and 64 hexadecimal digits"
            items.warn("image-digest-invalid", message, resource=resource, field=field)


def check_image_references(cluster: Cluster, items: ResourceList) -> None:
    for pod in cluster.pods:
        for field in _unparsable_images(pod.owner):
            message = f"{pod.owner} has an image that is not a valid reference"
            help = "write [HOST/]NAME[:TAG][@DIGEST], with the name in lower case and no spaces"
            items.warn("image-reference-invalid", message, resource=pod.owner, field=field, help=help)


@once_if_frozen
def _unparsable_images(resource: Resource) -> list[Path]:
    pod = pod_template(resource)
    assert pod
    return [
        at
        for key in ("initContainers", "containers")
        for index, container in enumerate(maps_at(pod.spec, key))
        if (image := text_at(container, "image")) and not re.fullmatch(_REFERENCE, image)
        if not re.search(_PLACEHOLDER, image)
        if (at := (*pod.path, "spec", key, index, "image")) not in _malformed_images(resource)
    ]


@once_if_frozen
def _malformed_images(resource: Resource) -> list[Path]:
    start = (*pod.path, "spec") if (pod := pod_template(resource)) else ("spec", "values")
    images = (each for each in notable_texts(resource) if each[0][-1] in ("image", "tag"))
    return [
        at
        for at, text in images
        if at[: len(start)] == start and "sha256:" in text and not _DIGEST.search(text)
    ]
