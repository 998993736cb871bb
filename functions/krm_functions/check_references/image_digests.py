"""Report the image references with a malformed digest, which the API server takes and no node can pull."""

import re

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Cluster, Path, once_if_frozen, pod_template

from .texts import notable_texts

_DIGEST = re.compile(r"(?:^|@)sha256:[0-9a-f]{64}$|[$<{]")


def check_image_digests(cluster: Cluster, items: ResourceList) -> None:
    for resource in (*(pod.owner for pod in cluster.pods), *cluster.of_kind("HelmRelease")):
        for field in _malformed_images(resource):
            message = f"{resource} has an image whose digest is not @sha256: and 64 hexadecimal digits"
            items.warn("image-digest-invalid", message, resource=resource, field=field)


@once_if_frozen
def _malformed_images(resource: Resource) -> list[Path]:
    start = (*pod.path, "spec") if (pod := pod_template(resource)) else ("spec", "values")
    images = (each for each in notable_texts(resource) if each[0][-1] in ("image", "tag"))
    return [
        at
        for at, text in images
        if at[: len(start)] == start and "sha256:" in text and not _DIGEST.search(text)
    ]
