"""What the checks across objects gather from all of a cluster, and not only from an object's neighbours."""

import re
from collections import Counter

from krm.kyaml.nodes import texts_with
from krm.model.cluster.claims import claims_of
from krm.model.resources.annotation_names import SILENCE
from krm.model.resources.resource import Resource

FAR_REACHING_KINDS = ("LimitRange", "Policy", "ImagePolicy", "ImageUpdateAutomation")
"""These bear on objects that never name them."""
_IMAGE_MARKER = re.compile(r"#.*\$imagepolicy.*")


def gathered_from(resource: Resource | None) -> list[object]:
    """Return an object's hosts, addresses and unset variables."""
    if resource is None:
        return []
    # Only its neighbours can take the name of a release that is stored in its own namespace.
    claims = (each for each in claims_of(resource) if not each.stays_in_namespace)
    return [*claims, *texts_with("${", resource.body)]


def is_policy(group: str, kind: str) -> bool:
    return group == "admissionregistration.k8s.io" and kind.endswith("Policy")


def image_markers_in(text: str) -> Counter[str]:
    return Counter(_IMAGE_MARKER.findall(text))


def keeps_its_markers(old: str, new: str) -> bool:
    """Return whether a file has gained no marker for image automation, and silences nothing."""
    return image_markers_in(old) >= image_markers_in(new) and SILENCE not in old + new
