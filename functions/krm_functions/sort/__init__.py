"""Sort resources into the order in which kustomize prints them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cmp_to_key
from typing import Any, Literal

from krm.sdk import Config, InputError, Model, Resource, ResourceList, function, kind_ranks

Type = tuple[str, str, str]  # group, version and kind
_LONGEST_INSERTION_SORT = 12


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

    def precedes(left: Resource, right: Resource) -> bool:
        if _type(left) == _type(right):
            return _full_name(left) < _full_name(right)
        return compare(_type(left), _type(right)) < 0

    # Custom ranks can put a third kind between two Namespaces, which makes the order circular.
    # The result then depends on the algorithm, and Go's for a short list is an insertion sort.
    if custom and len(items) <= _LONGEST_INSERTION_SORT:
        items.replace_all(_insertion_sorted(items, precedes))
        return
    types = sorted(dict.fromkeys(map(_type, items)), key=cmp_to_key(compare))
    position = {tag: index for index, tag in enumerate(types)}
    items.replace_all(sorted(items, key=lambda each: (position[_type(each)], _full_name(each))))


def _insertion_sorted(items: ResourceList, precedes: Callable[[Resource, Resource], bool]) -> list[Resource]:
    ordered: list[Resource] = []
    for resource in items:
        index = len(ordered)
        while index and precedes(resource, ordered[index - 1]):
            index -= 1
        ordered.insert(index, resource)
    return ordered


def _type(resource: Resource) -> Type:
    return resource.group, resource.version, resource.kind


def _full_name(resource: Resource) -> str:
    return f"{resource.namespace or '~X'}|{resource.name}"


def _as_text(group: str, version: str, kind: str) -> str:
    return "_".join((group or "~G", version or "~V", kind or "~K"))
