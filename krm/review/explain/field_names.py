"""Find the field that a user names, however the name is spelled.

spec.containers[0].image    spec.containers.[name=web].image    metadata.labels.example.com/team
"""

import re

from krm.base.errors import InputError
from krm.base.suggestion import did_you_mean
from krm.kyaml.scalars import text_of
from krm.review.explain.history import Field

_PART = re.compile(r"\[([^]]*)]|([^.[]*)")


def find_field(root: Field, name: str) -> Field:
    field, rest = root, name.replace("\\.", ".")
    while rest := rest.removeprefix("."):
        # A key may hold dots, so the longest that fits is meant.
        keys = [key for key in field.children if key and re.match(rf"{re.escape(key)}($|[.[])", rest)]
        if keys:
            key = max(keys, key=len)
            field, rest = field.children[key], rest[len(key) :]
            continue
        match = _PART.match(rest)
        assert match
        part = (match[1] or match[2] or "").strip("\"'")
        found = field.children.get(part) or _element(field, part)
        if found is None or not match.end():
            raise InputError("explain-field", f'the resource never had "{name}"', help=_hint(field, part))
        field, rest = found, rest[match.end() :]
    return field


def _element(field: Field, part: str) -> Field | None:
    if part.isascii() and part.isdigit():
        return next((each for index, each in enumerate(field.elements) if str(index) == part), None)
    key, equals, wanted = part.partition("=")
    if equals:
        for element in (*field.elements, *reversed(field.removed_elements)):
            keyed = element.children.get(key) if key else element
            if keyed and type(keyed.value) not in (dict, list) and text_of(keyed.value) == wanted:
                return element
    return None


def _hint(field: Field, part: str) -> str:
    if field.elements:
        return f"choose an element by its index, up to [{len(field.elements) - 1}], or as in [name=NAME]"
    listed = f"the fields there are {', '.join(field.children)}" if field.children else ""
    return did_you_mean(part, field.children, listed)
