"""Follow a move in kpt's depends-on annotation, a list of `group/namespaces/NAMESPACE/Kind/name`."""

from krm.kyaml.model.scalars import string_over
from krm.sdk import ResourceList

_DEPENDS_ON = "config.kubernetes.io/depends-on"


def update_depends_on(items: ResourceList) -> None:
    moves = {
        f"{each.group}/namespaces/{each.previous[-1].namespace}/{each.kind}/{each.name}": (
            f"{each.group}/namespaces/{each.namespace}/{each.kind}/{each.name}"
        )
        for each in items
        if each.previous and not each.cluster_scoped
    }
    for resource in items:
        if text := resource.annotations.get(_DEPENDS_ON):
            parts = [
                part.replace(part.strip(), moves.get(part.strip(), part.strip())) for part in text.split(",")
            ]
            annotations = resource.body["metadata"]["annotations"]
            annotations[_DEPENDS_ON] = string_over(annotations[_DEPENDS_ON], ",".join(parts))
