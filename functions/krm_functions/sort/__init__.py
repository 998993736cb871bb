"""Sort resources into the order in which kustomize prints them."""

from collections.abc import Mapping
from functools import cmp_to_key

from krm.common.entries import SortOptions
from krm.kyaml.model.nodes import Map
from krm.schema.kind_order import kind_ranks, type_text
from krm.sdk import Config, ResourceList, function

Type = tuple[str, str, str]


class SortOrderTransformer(Config):
    """Sort by kind, then by namespace and name."""

    sort_options: SortOptions = SortOptions(order="legacy")

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        return {"sortOptions": dict(pairs)} if pairs else {}


@function("sort", SortOrderTransformer, idempotent=True)
def run(items: ResourceList, config: SortOrderTransformer) -> None:
    if config.sort_options.order == "fifo":
        return
    custom = config.sort_options.legacy_sort_options
    ranks = kind_ranks(custom.order_first, custom.order_last) if custom else kind_ranks()

    def compare(left: Type, right: Type) -> int:
        if difference := ranks.get(left[2], 0) - ranks.get(right[2], 0):
            return difference
        # The core group comes last, except that the real Namespace precedes its namesakes.
        is_reversed = left[2] == right[2] == "Namespace" and "" in (left[0], right[0])
        return -1 if (type_text(*left) < type_text(*right)) != is_reversed else 1

    types = sorted(dict.fromkeys((r.group, r.version, r.kind) for r in items), key=cmp_to_key(compare))
    position = {tag: index for index, tag in enumerate(types)}
    items.replace_all(
        sorted(items, key=lambda r: (position[r.group, r.version, r.kind], f"{r.namespace or '~X'}|{r.name}"))
    )
