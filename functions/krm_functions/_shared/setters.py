"""Setter comments, whose pattern, such as `${registry}/shop:${tag}`, stands for the text of a field."""

import re
from collections.abc import Iterator, Mapping

from krm.sdk import InputError, Resource, ResourceList
from krm.sdk.text import regular_expression

_MARK = "kpt-set:"
_SETTER = re.compile(r"\$\{([^${}]*)\}")


def marked_fields(items: ResourceList) -> Iterator[tuple[Resource, tuple[str | int, ...], str]]:
    """Yield the resource, the path and the pattern of each field that has a setter comment."""
    for resource in (*items, *items.read_only):  # a kustomization is read-only, and may have setters
        for path, comment in items.comments.of(resource).items() if items.comments else ():
            if comment.startswith(_MARK):
                yield resource, path, comment.removeprefix(_MARK).strip()


def setter_names(pattern: str) -> list[str]:
    return _SETTER.findall(pattern)


def fill(pattern: str, current: str, values: Mapping[str, str]) -> str:
    """Return the pattern with its setters replaced. One without a value keeps its part of `current`."""
    missing = [name for name in dict.fromkeys(setter_names(pattern)) if name not in values]
    if not missing:
        return _SETTER.sub(lambda setter: values[setter[1]], pattern)
    filled = _fill_from(pattern, current, values)
    if filled is None:
        message = f"no value is given for {', '.join(missing)}, and the field does not show one"
        raise InputError("setter-invalid", message, help="give every setter of its comment a value")
    # A value that contains the pattern's own text is split wrongly, and would grow with every run.
    keeps_changing = _fill_from(pattern, filled, values) != filled
    if keeps_changing and regular_expression(f"^{_expression(pattern, values)}$").search(current):
        return current
    return filled


def values_in(pattern: str, text: str) -> dict[str, str]:
    """Return the value that a field's text shows for each setter, or none if the pattern does not fit."""
    found = regular_expression(_expression(pattern, {})).search(text)
    fits = found is not None and all(found.groups())
    return dict(zip(setter_names(pattern), found.groups(), strict=True)) if fits else {}


def _fill_from(pattern: str, current: str, values: Mapping[str, str]) -> str | None:
    if not (shown := values_in(pattern, current)):
        return None
    known = {**shown, **values}
    return _SETTER.sub(lambda setter: known[setter[1]], pattern)


def _expression(pattern: str, values: Mapping[str, str]) -> str:
    """Return a regular expression with a group for each setter that has no value."""
    first, *rest = _SETTER.split(pattern)
    parts = [re.escape(first)]
    for name, text in zip(rest[::2], rest[1::2], strict=True):
        parts += re.escape(values[name]) if name in values else "(.*)", re.escape(text)
    return "".join(parts)
