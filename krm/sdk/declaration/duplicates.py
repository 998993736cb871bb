"""Keep references on an item that a function has duplicated, as for a canary or for another namespace.

A copy has the name history of its original, so references to the old names would fit both.
"""

from collections.abc import Mapping

from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import UNRECORDED_NAME
from krm.model.resources.resource import Name, Resource


def separate_duplicates(items: ResourceList, originals: Mapping[Resource, Name]) -> None:
    """Take from each new item the history that belongs to one which is still there.

    `originals` has the items that the function was given, each with its first name.
    """
    # A copy of an item that was removed takes its place, references included.
    replaced = {name for resource, name in originals.items() if resource not in items}
    namespaces: dict[Name, set[str]] = {}
    for resource, name in originals.items():
        if name not in replaced:
            namespaces.setdefault(name, set()).add(resource.effective_namespace)
    for resource in items:
        if resource in originals:
            continue
        items.changed(resource)
        resource.marks = {key: text for key, text in resource.marks.items() if key != UNRECORDED_NAME}
        if not resource.previous or resource.original not in namespaces:
            continue
        namespace = resource.effective_namespace
        if namespace in namespaces[resource.original]:
            resource.previous = ()
        else:  # what was copied to that namespace along with it still knows it by an old name
            resource.previous = tuple(name._replace(namespace=namespace) for name in resource.previous)
        items.changed(resource)
