"""Report the image references with a malformed digest, which the API server takes and no node can pull."""

import re

from krm.sdk import ResourceList
from krm.sdk.cluster import Cluster, dig, texts_with

_DIGEST = re.compile(r"(?:^|@)sha256:[0-9a-f]{64}$|[$<{]")


def check_image_digests(cluster: Cluster, items: ResourceList) -> None:
    places = [(pod.owner, (*pod.path, "spec")) for pod in cluster.pods]
    places += ((each, ("spec", "values")) for each in cluster.of_kind("HelmRelease"))
    for resource, start in places:
        node = dig(resource.body, *start)
        for path, text in texts_with("sha256:", node) if type(node) is dict else ():
            if path[-1] in ("image", "tag") and not _DIGEST.search(text):
                message = f"{resource} has an image whose digest is not @sha256: and 64 hexadecimal digits"
                items.warn("image-digest-invalid", message, resource=resource, field=(*start, *path))
