"""Tell what an edit left as it was: whether two values mean the same, and which list element is which."""

from collections import deque
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

from krm.kyaml.scalars import tag_of, text_of, value_of

# By the `id` of a new map, the old one that it was made from, or None if it is known to be new.
Lineage = Mapping[int, Any]


def same(left: Any, right: Any, wildcard: list[str] | None = None) -> bool:
    """Return whether two values are equal in type and value. Unlike `==`, it tells 1 from true.

    Where `left` holds the list `wildcard`, `right` may hold anything.
    """
    kind = type(left)
    if kind is dict:
        if type(right) is not dict or len(left) != len(right):
            return False
        if left.keys() != right.keys():  # keys that are not strings are equal only to themselves
            left, right = ({text_of(key): value for key, value in each.items()} for each in (left, right))
        for key, value in left.items():
            if key not in right or (value is not right[key] and not same(value, right[key], wildcard)):
                return False
        return True
    if kind is list:
        if left == wildcard:
            return True
        return (
            type(right) is list and len(left) == len(right) and all(map(same, left, right, repeat(wildcard)))
        )
    if isinstance(left, str):
        return isinstance(right, str) and left == right
    tag = tag_of(left)
    return tag == tag_of(right) and (
        tag == "null" or text_of(left) == text_of(right) or value_of(left) == value_of(right)
    )


def predecessors(old: Sequence[Any], new: Sequence[Any], lineage: Lineage) -> list[int | None]:
    """Return, for each new element, the index of the old one that it continues, or None if it is new."""
    if any(id(element) in lineage for element in new):
        indexes = {id(element): index for index, element in enumerate(old)}
        return [indexes.pop(id(lineage.get(id(element))), None) for element in new]
    if len(old) == len(new) == 1:
        return [0]
    old_names, new_names = [_identity(each) for each in old], [_identity(each) for each in new]
    stayed = {
        index for index, pair in enumerate(zip(old_names, new_names, strict=False)) if pair[0] == pair[1]
    }
    moved: dict[str, deque[int]] = {}
    for index, name in enumerate(old_names):
        if index not in stayed:
            moved.setdefault(name, deque()).append(index)
    found = [
        index if index in stayed else queue.popleft() if (queue := moved.get(name)) else None
        for index, name in enumerate(new_names)
    ]
    # What is left was edited in place, if it stands where an old element is left too.
    free = set(range(len(old))).difference(found)
    expected = 0
    for position, match in enumerate(found):
        if match is not None:
            expected = match + 1
        elif expected in free:
            free.remove(expected)
            found[position] = expected
            expected += 1
    return found


def _identity(element: Any) -> str:
    return repr(["name", element["name"]] if type(element) is dict and "name" in element else element)
