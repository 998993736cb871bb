"""Keep a reference a string when kustomize points it at a name such as `012`.

kustomize's repair writes the new name inside the quotes of the old one, and without them YAML types it.
"""

from collections.abc import Collection
from contextlib import suppress

from krm.base.errors import InputError
from krm.kyaml.nodes import dig, leaves
from krm.kyaml.scalars import Quoted, needs_quotes, text_of
from krm.model.resources.resource import Resource


def quote_references(resources: Collection[Resource]) -> set[Resource]:
    """Quote each reference that a repair will fill with text that needs quotes, and return their holders."""
    holders: set[Resource] = set()
    renamed = (each for each in resources if each.previous)
    if not any(needs_quotes(each.name) or needs_quotes(each.effective_namespace) for each in renamed):
        return holders
    from krm.model.names.references import repair_references
    from krm.model.schema.default_fields import default_tables

    repaired = [resource.copy() for resource in resources]
    with suppress(InputError):  # later layers may settle it; if not, the real repair reports it
        repair_references(repaired, default_tables().name_reference)
    for resource, twin in zip(resources, repaired, strict=True):
        for path, new in leaves(twin.body):
            if type(new) is str and needs_quotes(new) and (old := dig(resource.body, *path)) is not None:
                dig(resource.body, *path[:-1])[path[-1]] = Quoted(text_of(old))
                holders.add(resource)
    return holders
