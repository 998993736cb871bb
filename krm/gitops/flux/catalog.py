"""The objects that one Kustomization may need from another, by kind, namespace and name."""

from collections.abc import Callable, Iterable

from krm.gitops.flux.kustomization.spec import Key
from krm.kyaml.model.nodes import maps_at
from krm.kyaml.model.scalars import text_of
from krm.resources.resource import Resource

Catalog = dict[Key, Resource]
Find = Callable[[Key], Resource | None]


def enter(catalog: Catalog, resources: Iterable[Resource]) -> Catalog:
    """The first object of each key stays. An ArtifactGenerator stands for the artifacts that it makes."""
    for resource in resources:
        key = Key.of(resource)
        if (resource.group, resource.kind) == ("source.extensions.fluxcd.io", "ArtifactGenerator"):
            for artifact in maps_at(resource.body, "spec", "artifacts"):
                name = text_of(artifact.get("name"))
                catalog.setdefault(Key("ExternalArtifact", key.namespace, name), resource)
        elif resource.group.endswith(".fluxcd.io") or (
            not resource.group and key.kind in ("ConfigMap", "Secret")
        ):
            catalog.setdefault(key, resource)
    return catalog


def find_loosely(catalog: Catalog, key: Key) -> Resource | None:
    """In a file that the user hands us, an object without a namespace serves every namespace."""
    return catalog.get(key) or catalog.get(key._replace(namespace=""))
