"""Pair the elements of two lists by their merge keys, and order the result as kustomize does.

With one key, the patch's elements come first and the rest follow. With two, only new ones move to the
front. An element that lacks a key takes the long way, where kustomize can drop some; `patch` reports those.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from krm.base.errors import InputError
from krm.kyaml.nodes import copy
from krm.kyaml.scalars import describe_type, is_null, parse_plain, text_of
from krm.model.resources.fieldpath import MISSING

MergeElement = Callable[[Any, Any], Any]
Values = tuple[str, ...]


def key_text(element: Any, key: str) -> str:
    value = element.get(key) if type(element) is dict else None
    return value if type(value) is str else "" if is_null(value) else text_of(value)


def merge_by_keys(target: list[Any], patch: list[Any], keys: Sequence[str], merge: MergeElement) -> list[Any]:
    if not keys:
        return _union(target, patch)
    elements = patch + target
    texts = {key: [key_text(element, key) for element in elements] for key in keys}
    used = [key for key in keys if any(texts[key])]
    if used and all(all(texts[key]) for key in used):
        return merge_by_identity(target, patch, dict.fromkeys(used, ""), merge)
    if not patch and len(set(texts[keys[0]]) - {""}) == len(elements):
        return merge_by_identity(target, patch, {keys[0]: ""}, merge)
    return _merge_by_rows(target, patch, used or list(keys), _rows(elements, keys, used or keys), merge)


def merge_by_identity(
    target: list[Any], patch: list[Any], keys: Mapping[str, str], merge: MergeElement
) -> list[Any]:
    """Merge a patch's list into the target's, element by element.

    Elements are the same if all their keys are. `keys` maps each to the value that its absence means.
    """

    def named(elements: list[Any]) -> list[tuple[Values, Any]]:
        return [(tuple([key_text(e, key) or default for key, default in keys.items()]), e) for e in elements]

    existing, changes = named(target), named(patch)
    first_old, first_new = dict(reversed(existing)), dict(reversed(changes))
    merged = {}
    for name in dict(changes + existing):
        element = merge(first_old.get(name, MISSING), first_new.get(name, MISSING))
        if not _is_empty(element):
            merged[name] = element
    # The target's own elements have the last word: so of two with one key the later wins, unpatched.
    for name, element in existing:
        if name in merged:
            if len(keys) > 1:
                del merged[name]
            merged[name] = element
    return list(merged.values())


def _union(target: list[Any], patch: list[Any]) -> list[Any]:
    elements = [e for e in patch + target if not _is_empty(e) and not _is_directive(e)]
    for element in elements:
        if type(element) in (dict, list):
            raise InputError("patch-failed", f"a list of plain values cannot hold {describe_type(element)}")
    return list({text_of(element): element for element in elements}.values())


def _is_directive(element: Any) -> bool:
    """Return whether an element is a patch directive.

    A directive is still there when the list is new to the target.
    """
    return (
        type(element) is dict and "$patch" in element and (len(element) == 1 or element["$patch"] == "delete")
    )


def _merge_by_rows(
    target: list[Any], patch: list[Any], keys: list[str], rows: list[Values], merge: MergeElement
) -> list[Any]:
    merged: list[Any] = []
    for row in rows:
        element = merge(_find(target, keys, row), _find(patch, keys, row))
        if _is_empty(element):
            target[:] = _put(target, keys, row, MISSING)
            continue
        for key, value in zip(keys, row, strict=True):
            if value and key not in element:
                element[key] = parse_plain(value)
        merged = _put(merged, keys, row, element)
    for element in target:
        if type(element) is not dict and not is_null(element):
            raise InputError(
                "patch-failed", f"a list merged by {keys[0]} cannot hold {describe_type(element)}"
            )
        row = tuple(text_of(element[key]) for key in keys if element and key in element)
        merged += [element] * (len(keys) - len(row))
        if len(keys) > 1:
            merged = _put(merged, keys, row, MISSING)
        merged = _put(merged, keys, row, MISSING if is_null(element) else element)
    # An element can come out twice, and a later step must be able to change just one.
    first = {id(element): index for index, element in reversed(list(enumerate(merged)))}
    return [element if first[id(element)] == index else copy(element) for index, element in enumerate(merged)]


def _rows(elements: list[Any], keys: Sequence[str], used: Sequence[str]) -> list[Values]:
    """The values of the used keys in each element. Rows that differ only by a gap fill it from each other."""
    rows = list(dict.fromkeys(tuple(key_text(element, key) for key in keys) for element in elements))
    for i, left in enumerate(rows):
        for j, right in enumerate(rows):
            pairs = list(zip(left, right, strict=True))
            if any(a == b for a, b in pairs) and all(a == b or not (a and b) for a, b in pairs):
                rows[i] = rows[j] = tuple(a or b for a, b in pairs)
    return [tuple(value for key, value in zip(keys, row, strict=True) if key in used) for row in rows]


def _find(elements: list[Any], keys: list[str], row: Values) -> Any:
    wanted = [pair for pair in zip(keys, row, strict=True) if pair[1] or not any(row)]
    for element in elements:
        if type(element) is dict and all(key in element and text_of(element[key]) == v for key, v in wanted):
            return element
    return MISSING


def _put(elements: list[Any], keys: list[str], row: Values, new: Any) -> list[Any]:
    """Replace what matches the row with `new` (MISSING removes it), or else append it.

    An empty value matches any element that has the key. An empty row clears the list.
    """
    result, found = [], False
    if row:
        for element in elements:
            if _is_empty(element):
                continue
            pairs = zip(keys, row, strict=False)
            if type(element) is dict and all(
                k in element and v in ("", text_of(element[k])) for k, v in pairs
            ):
                found = True
                element = new
            if element is not MISSING:
                result.append(element)
    return result if found or new is MISSING else [*result, new]


def _is_empty(element: Any) -> bool:
    return element is MISSING or is_null(element) or element == {}
