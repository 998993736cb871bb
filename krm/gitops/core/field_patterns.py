"""The fields that a controller is told to leave alone, as JSON pointers or simple jq paths name them."""

import re
from typing import Any, NamedTuple

from krm.base.lazy_patterns import lazy_pattern
from krm.base.source import split_pointer


class Elements(NamedTuple):
    """A step to all elements of a list or map or, given a `key`, to those where `key` has `value`."""

    key: str = ""
    value: str = ""

    def selects(self, element: Any) -> bool:
        return not self.key or (type(element) is dict and element.get(self.key) == self.value)


FieldPattern = tuple[str | Elements, ...]

_ABSENT: Any = object()
_JQ_STEP = lazy_pattern(
    r"""\s*\|?\s*(?:
        \.?\[\]\??(?:\s*\|\s*select\(\s*\.(?P<key>\w+)\s*==\s*"(?P<value>[^"\\]*)"\s*\))?
      | \.?\[(?P<index>\d+)\] | \.?\["(?P<bracketed>[^"\\]+)"\] | \."(?P<quoted>[^"\\]+)" | \.(?P<name>\w+)
    )\??""",
    re.VERBOSE,
)


def parse_pointer(pointer: str) -> FieldPattern | None:
    return tuple(split_pointer(pointer)) if pointer.startswith("/") else None


def parse_jq_path(expression: str) -> FieldPattern | None:
    """Return the pattern, or None if the expression is more than keys, indexes, `[]` and a `select`."""
    steps: list[str | Elements] = []
    position, expression = 0, expression.strip()
    while found := _JQ_STEP.match(expression, position):
        name = found["index"] or found["bracketed"] or found["quoted"] or found["name"]
        steps.append(name or Elements(found["key"] or "", found["value"] or ""))
        position = found.end()
    return tuple(steps) if steps and position == len(expression) else None


def with_old_values(old: Any, new: Any, pattern: FieldPattern) -> Any:
    """Return `new` with the matching fields as `old` has them. Neither argument is edited."""
    if not pattern:
        return old
    step, rest = pattern[0], pattern[1:]
    kind = type(old if new is _ABSENT else new)
    if kind not in (dict, list):
        return new
    before, after = (_children(each) if type(each) is kind else {} for each in (old, new))
    if isinstance(step, Elements) and step.key:  # the selected element may have moved
        match = next(filter(step.selects, before.values()), _ABSENT)
        before = {key: match for key, element in after.items() if step.selects(element)}
    keys = [step] if isinstance(step, str) else list(before if step.key else before | after)
    for key in keys:
        if kind is list and rest and key not in after:  # an element that is gone keeps no field
            continue
        after[key] = with_old_values(before.get(key, _ABSENT), after.get(key, _ABSENT), rest)
    kept = {key: value for key, value in after.items() if value is not _ABSENT}
    if not kept and (new is _ABSENT or (new and old is _ABSENT)):
        return _ABSENT
    return kept if kind is dict else list(kept.values())


def _children(node: Any) -> dict[str, Any]:
    return dict(node) if type(node) is dict else {str(index): each for index, each in enumerate(node)}
