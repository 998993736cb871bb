"""Write pairs into maps of strings, for `labels` and `annotations`."""

from collections.abc import Iterable, Mapping

from krm.kyaml.fieldspec import Slot, wrong_type
from krm.kyaml.resource import Resource
from krm.kyaml.scalars import is_null, string_over


def set_pairs(resource: Resource, slots: Iterable[Slot], pairs: Mapping[str, str], *, create: bool) -> None:
    for parent, field in slots:
        values = parent.get(field)
        if is_null(values):
            if not create:
                continue
            values = parent[field] = {}
        if type(values) is not dict:
            raise wrong_type(resource, [field], values, "a map")
        for key, text in pairs.items():
            values[key] = string_over(values.get(key), text)
