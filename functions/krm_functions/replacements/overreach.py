"""Warn when `[name=DB]` in a target also picks `DB_HOST`: kustomize searches for the value, as a pattern."""

from krm.model.resources.fieldpath import find_slots, split_path
from krm.model.resources.keyed_lists import key_text
from krm.model.typed.model import Text
from krm.sdk import InputError, Resource, ResourceList


def report_overreach(items: ResourceList, resource: Resource, path: Text) -> None:
    """Warn of each filter in the path that matched further elements. The write must have succeeded."""
    parts = split_path(path)
    for index, part in enumerate(parts):
        key, equals, wanted = part[1:-1].partition("=")
        if not (part.startswith("[") and key and equals):
            continue
        try:
            names = [
                key_text(parent[at], key) for parent, at in find_slots(resource.body, parts[: index + 1])
            ]
        except InputError:  # the path goes on inside a string
            return
        if wanted in names and (others := [name for name in names if name != wanted]):
            message = f"{part} also matches {', '.join(others)} in {resource}"
            help = f'write [{key}=^"?{wanted}"?$] for that one alone'
            items.warn("replacement-overreach", message, at=path.at, help=help, resource=resource)
