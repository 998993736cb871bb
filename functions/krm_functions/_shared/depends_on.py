"""Keep kpt's depends-on annotation, a list of `GROUP/[namespaces/NAMESPACE/]KIND/NAME`, up to date."""

from collections.abc import Iterable, Mapping

from krm.kyaml.scalars import string_over
from krm.model.resources.annotation_names import DEPENDS_ON
from krm.model.resources.resource import Name, Resource


def update_depends_on(resources: Iterable[Resource], old_names: Mapping[Resource, Name]) -> None:
    """Rewrite the entries that name one of `old_names` as it was before a rename or a move."""
    new_entries = {}
    for target, old in old_names.items():
        if target.namespace:
            new = f"{target.group}/namespaces/{target.namespace}/{target.kind}/{target.name}"
            new_entries[f"{target.group}/namespaces/{old.namespace}/{old.kind}/{old.name}"] = new
        else:
            new_entries[f"{target.group}/{old.kind}/{old.name}"] = (
                f"{target.group}/{target.kind}/{target.name}"
            )
    for resource in resources:
        if text := resource.annotations.get(DEPENDS_ON):
            entries = [
                entry.replace(entry.strip(), new_entries.get(entry.strip(), entry.strip()))
                for entry in text.split(",")
            ]
            annotations = resource.body["metadata"]["annotations"]
            annotations[DEPENDS_ON] = string_over(annotations[DEPENDS_ON], ",".join(entries))
