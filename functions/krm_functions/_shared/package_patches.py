"""In a kpt package, a patch file is an item too, with annotations that describe the file alone."""

from krm.model.items.hosted_list import HostedList
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import LOCAL_CONFIG
from krm.model.resources.resource import Resource

_ABOUT_THE_FILE = (LOCAL_CONFIG, "internal.kpt.dev/upstream-identifier")


def without_file_annotations(items: ResourceList, patch: Resource) -> Resource:
    """Return the patch without the mark that keeps kpt from deploying it, which its target must not get."""
    is_inline = patch.at.source is None or patch.at.source.inside is not None
    if is_inline or not (isinstance(items, HostedList) and items.is_package):
        return patch
    if patch.annotations.keys().isdisjoint(_ABOUT_THE_FILE):
        return patch
    patch = patch.copy()
    annotations = patch.body["metadata"]["annotations"]
    patch.set_metadata("annotations", {k: v for k, v in annotations.items() if k not in _ABOUT_THE_FILE})
    return patch
