"""Sort resources into the order in which kustomize prints them."""

from collections.abc import Mapping, Sequence
from functools import cmp_to_key
from typing import Any, Literal

from krm.sdk import Config, InputError, Model, ResourceList, function, kind_ranks

Type = tuple[str, str, str]  # group, version and kind


class LegacySortOptions(Model):
    order_first: Sequence[str] = ()
    order_last: Sequence[str] = ()


class SortOptions(Model):
    order: Literal["legacy", "fifo"]
    """`legacy` sorts by kind, namespace and name; `fifo` keeps the order of the input."""
    legacy_sort_options: LegacySortOptions | None = None
    """The kinds to put first and last, instead of the usual ones."""

    def check(self) -> None:
        if self.order == "fifo" and self.legacy_sort_options:
            message = 'legacySortOptions cannot go with "order: fifo"'
            raise InputError("field-value", message, self.legacy_sort_options.at)


class SortOrderTransformer(Config):
    """Sort by kind, then by namespace and name."""

    sort_options: SortOptions = SortOptions(order="legacy")

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        return {"sortOptions": dict(pairs)} if pairs else {}


@function("sort", SortOrderTransformer, idempotent=True, copies=False)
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
        return -1 if (_as_text(*left) < _as_text(*right)) != is_reversed else 1

    types = sorted(dict.fromkeys((r.group, r.version, r.kind) for r in items), key=cmp_to_key(compare))
    position = {tag: index for index, tag in enumerate(types)}
    items.replace_all(
        sorted(items, key=lambda r: (position[r.group, r.version, r.kind], f"{r.namespace or '~X'}|{r.name}"))
    )


def _as_text(group: str, version: str, kind: str) -> str:
    return "_".join((group or "~G", version or "~V", kind or "~K"))
