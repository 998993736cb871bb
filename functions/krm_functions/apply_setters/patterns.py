"""A setter comment's pattern, such as `${registry}/shop:${tag}`, and the text that it stands for."""

import re
from collections.abc import Mapping

from krm.model.resources.patterns import compiled
from krm.sdk import InputError

_SETTER = re.compile(r"\$\{([^${}]*)\}")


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
    if keeps_changing and compiled(f"^{_expression(pattern, values)}$").search(current):
        return current
    return filled


def _fill_from(pattern: str, current: str, values: Mapping[str, str]) -> str | None:
    found = compiled(_expression(pattern, {})).search(current)
    if found is None or not all(found.groups()):
        return None
    known = {**dict(zip(setter_names(pattern), found.groups(), strict=True)), **values}
    return _SETTER.sub(lambda setter: known[setter[1]], pattern)


def _expression(pattern: str, values: Mapping[str, str]) -> str:
    """Return a regular expression with a group for each setter that has no value."""
    first, *rest = _SETTER.split(pattern)
    parts = [re.escape(first)]
    for name, text in zip(rest[::2], rest[1::2], strict=True):
        parts += re.escape(values[name]) if name in values else "(.*)", re.escape(text)
    return "".join(parts)
