"""Report the `$imagepolicy` markers and the paths that Flux's image automation never acts on."""

import re
from collections.abc import Collection, Iterable

from krm.sdk import ResourceList
from krm.sdk.cluster import Cluster, Key, Place, Source, text_at

from .evidence import Evidence

_MARKER = re.compile(r'(?m)^[ \t]*[^#\s][^#\n]*(#[ \t]*\{[ \t]*"\$imagepolicy"[ \t]*:[ \t]*"([^"\n]*)")')
_ATTRIBUTES = ("", "tag", "name", "digest")


def check_image_markers(evidence: Evidence, files: Iterable[Source], items: ResourceList) -> None:
    """Say nothing in a cluster without image automation, since another cluster may update the same files."""
    cluster = evidence.cluster
    if not cluster.of_kind("ImagePolicy", "ImageUpdateAutomation"):
        return
    automated = {Key.of(each).namespace for each in cluster.of_kind("ImageUpdateAutomation")}
    sources = {each.name: each for each in (*(r.at.source for r in cluster.resources), *files) if each}
    for source in (each for each in sources.values() if b"$imagepolicy" in each.data):
        text, line, position = source.text, 1, 0
        for found in _MARKER.finditer(text):
            line, position = line + text.count("\n", position, found.start()), found.start()
            if problem := _problem(found[2], automated, evidence):
                message = f'the $imagepolicy marker "{found[2]}" never updates the image: {problem[0]}'
                at = Place(source, mark=(line, found.start(1) - found.start() + 1))
                items.warn("image-marker-idle", message, at=at, help=problem[1], cause=problem[0])


def check_update_paths(cluster: Cluster, pathless: Collection[str], items: ResourceList) -> None:
    for resource in cluster.of_kind("ImageUpdateAutomation"):
        if str(Key.of(resource)) in pathless:
            field = "spec", "update", "path"
            message = f'{resource} updates "{text_at(resource.body, *field)}", which its source lacks'
            items.warn("image-update-path-missing", message, resource=resource, field=field)


def _problem(marker: str, automated: set[str], evidence: Evidence) -> tuple[str, str] | None:
    """Return why a marker has no effect, and help."""
    namespace, name, attribute = (*marker.split(":", 2), "", "")[:3]
    if not name or attribute not in _ATTRIBUTES:
        return "it has the wrong form", "write NAMESPACE:POLICY, with :tag, :name or :digest for a part"
    key = Key("ImagePolicy", namespace, name)
    if verdict := evidence.verdict(key):
        is_certain = verdict.is_mistake and namespace in automated
        if is_certain or verdict.near_miss:
            return f"nothing defines the ImagePolicy {key.full_name}", verdict.near_miss
    elif evidence.is_complete and automated and namespace not in automated and evidence.inventory.has(key):
        help = "an ImageUpdateAutomation reads only the policies of its own namespace"
        return f'the namespace "{namespace}" has no ImageUpdateAutomation', help
    return None
