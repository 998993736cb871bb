"""The sources that a Flux cluster has although git lacks them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Context, Unit
from krm.gitops.flux.declarations import source_key_of
from krm.gitops.flux.sources import Sources
from krm.model.cluster.keys import Key


def unrendered_sources(context: Context, units: Sequence[Unit], objects: ClusterObjects) -> Iterator[Key]:
    """Yield the sources that exist although no unit renders them. A name of `*` stands for any."""
    sources = context.shared(Sources)
    yield from sources.folders.own
    # A cluster that is bootstrapped from outside git has the source that most of its Kustomizations use.
    if not any(map(objects.get, sources.folders.own)):
        written = (unit.declaration for unit in units if unit.declaration.at.source)
        uses = Counter(
            filter(None, (source_key_of(each) for each in written if each.kind == "Kustomization"))
        )
        for key, _ in uses.most_common(1):
            if sources.folders.found.get(key):  # Flux's installers name the first Kustomization after it
                yield from (key, key._replace(kind="Kustomization"))
    for namespace in {Key.of(each).namespace for each in objects.of_kind("ArtifactGenerator")}:
        names = sources.generated_names(namespace, objects)
        yield from (Key("ExternalArtifact", namespace, name) for name in (["*"] if names is None else names))
