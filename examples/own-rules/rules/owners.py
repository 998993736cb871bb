#!/usr/bin/env python3
"""Warn of each workload whose Namespace names no owner."""

import krm.sdk
from krm.sdk.cluster import Cluster


class OwnerValidator(krm.sdk.Config):
    label: str


@krm.sdk.function("owners", OwnerValidator, idempotent=True, copies=False)
def owners(items: krm.sdk.ResourceList, config: OwnerValidator) -> None:
    cluster = Cluster(items)
    owned = {each.name for each in cluster.of_kind("Namespace") if config.label in each.labels}
    for pod in cluster.pods:
        if pod.owner.namespace not in owned:
            message = f"the Namespace of {pod.owner} has no label {config.label}"
            items.warn("owner-missing", message, resource=pod.owner, field="metadata.namespace")


if __name__ == "__main__":
    krm.sdk.run(owners)
