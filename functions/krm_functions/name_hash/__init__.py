"""Put a hash of its content on the name of a ConfigMap or Secret, so that a change rolls its users."""

from krm.sdk import Config, ResourceList, Selector, function


class HashTransformer(Config):
    """Hash the names of the resources that a generator marked for it."""

    target: Selector | None = None
    """Also hash these."""
    like_kustomize: bool = False
    """Leave the mark on, so that the end of a build hashes the name again."""


@function("name-hash", HashTransformer, copies=False)
def run(items: ResourceList, config: HashTransformer) -> None:
    chosen = set(items.select(config.target)) if config.target else set()
    if config.target and not chosen:
        from krm_functions._shared.unmatched import report_unmatched

        message = f"the target adds nothing to hash: no resource has {config.target}"
        report_unmatched(items, "target-unmatched", message, config.target, config.target.at)
    for resource in items:
        if resource.needs_hash or resource in chosen:
            from krm.model.names.content_hash import content_hash

            items.rename(resource, name=f"{resource.name}-{content_hash(resource)}")
            resource.needs_hash = resource.needs_hash and config.like_kustomize
