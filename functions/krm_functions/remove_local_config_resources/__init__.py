"""Remove the items that are marked as local config, as kpt's remove-local-config-resources does."""

from collections.abc import Mapping
from typing import Any

from krm.sdk import KptConfig, ResourceList, function

_LOCAL_CONFIG = "config.kubernetes.io/local-config"


class RemoveLocalConfigResources(KptConfig):
    """Remove the local-config items. There is nothing to set."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        return {}


@function("remove-local-config-resources", RemoveLocalConfigResources, idempotent=True, copies=False)
def run(items: ResourceList, config: RemoveLocalConfigResources) -> None:
    for resource in items:
        if resource.annotations.get(_LOCAL_CONFIG, "").lower() == "true":
            items.warn("step-report", f"removed {resource}", resource=resource, severity="info")
            items.remove(resource)
