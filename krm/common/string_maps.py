"""Write pairs into maps of strings, for `labels` and `annotations`."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from krm.common.linked_pairs import add_links, follow_links
from krm.declaration.config import Config
from krm.items.resource_list import ResourceList
from krm.kyaml.model.scalars import is_null, string_over
from krm.resources.fieldspec import FieldSpec, fields_at, split_escaped, wrong_type
from krm.resources.resource import Resource


class PairsConfig(Config):
    like_kustomize: bool = False
    """Link the places that get a pair, so that a later step which changes one changes all."""


@lru_cache(maxsize=256)
def _new_value(text: str) -> str:
    return string_over(None, text)


def set_pairs(
    items: ResourceList,
    resource: Resource,
    specs: Sequence[FieldSpec],
    pairs: Mapping[str, str],
    config: PairsConfig,
) -> None:
    added_at: dict[str, list[str]] = {}
    overwrites = False
    for spec in specs:
        for parent, field in fields_at(resource, spec.path, create=spec.create):
            values = parent.get(field)
            if type(values) is not dict:
                if not is_null(values):
                    raise wrong_type(resource, split_escaped(spec.path, "/"), values, "a map")
                if not spec.create:
                    continue
                values = parent[field] = {}
            for key, text in pairs.items():
                if key in values:
                    overwrites = True
                    values[key] = string_over(values[key], text)
                else:
                    added_at.setdefault(key, []).append(spec.path)
                    values[key] = _new_value(text)
    if overwrites:
        follow_links(items, resource, config.at)
    if config.like_kustomize and len(specs) > 1:
        add_links(resource, pairs, added_at)
