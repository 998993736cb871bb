"""Turn the keywords of a schema that limit a value, such as `enum` and `pattern`, into checks."""

import json
import operator
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import lru_cache
from typing import Any

from krm.apiserver import formats
from krm.apiserver.problems import (
    MISSING,
    Aspect,
    Check,
    Problem,
    bad_value,
    conflict,
    duplicate,
    missing,
    unchecked,
    under,
    unwanted,
)
from krm.apiserver.schema_errata import REPEATS_TOLERATED
from krm.apiserver.wording import listed, not_among
from krm.base.errors import InputError
from krm.kyaml.nodes import Map
from krm.model.resources.patterns import compiled

_NUMBERS = (int, float)
_JSON_TYPES = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": _NUMBERS,
    "boolean": (bool,),
}
_SIZES = (("Length", str, "characters"), ("Items", list, "elements"), ("Properties", dict, "fields"))
_LONGEST_PATTERN_SHOWN = 160


def typed(schema: Map, keyword: str, *types: type) -> Any:
    """Return the value of a keyword, or None if it is absent or of another type."""
    value = schema.get(keyword)
    return value if type(value) in types else None


def builtin_checks(schema: Map) -> list[Check]:
    """Return the checks of a built-in type, whose empty string stands for a field that is not set."""
    found = list(_list_keys(schema, is_builtin=True))
    if allowed := schema.get("enum"):
        found.append(lambda value: () if value in allowed or not value else [not_among(value, allowed)])
    if schema.get("format") == "byte":
        found.append(_test(formats.is_base64, (str,), "must be base64", "encoding"))
    if schema.get("format") == "date-time":
        found.append(
            _test(formats.parse_time, (str,), "must be a time such as 2025-01-31T12:00:00Z", "encoding")
        )
    if schema.get("format") in ("int32", "int-or-string"):
        found.append(_fits_32_bits)
    return found


def checks(schema: Map) -> list[Check]:
    """Return the checks of a custom type. Types, required fields and CEL are the reader's to check."""
    found = [
        *_list_keys(schema, is_builtin=False),
        *_bounds(schema),
        *_sizes(schema),
        *_text_forms(schema),
        *_junctions(schema),
    ]
    if allowed := typed(schema, "enum", list):
        found.append(lambda value: () if value in allowed else [not_among(value, allowed)])
    return found


def _test(
    is_good: Callable[[Any], object], types: tuple[type, ...], message: str, aspect: Aspect = ""
) -> Check:
    problems = (bad_value(message, aspect=aspect),)
    return lambda value: problems if type(value) in types and not is_good(value) else ()


_fits_32_bits = _test(
    lambda number: -(2**31) <= number < 2**31, (int,), "is too large for a 32-bit number", "encoding"
)


def _compared(holds: Callable[[Any, Any], bool], bound: float, words: str) -> Check:
    return _test(lambda number: holds(number, bound), _NUMBERS, f"must be {words} {bound}")


def _bounds(schema: Map) -> Iterator[Check]:
    if (least := typed(schema, "minimum", *_NUMBERS)) is not None:
        is_open = schema.get("exclusiveMinimum") is True
        yield _compared(operator.gt, least, "above") if is_open else _compared(operator.ge, least, "at least")
    if (most := typed(schema, "maximum", *_NUMBERS)) is not None:
        is_open = schema.get("exclusiveMaximum") is True
        yield _compared(operator.lt, most, "below") if is_open else _compared(operator.le, most, "at most")
    if step := typed(schema, "multipleOf", *_NUMBERS):
        yield _compared(_is_multiple, step, "a multiple of")


def _is_multiple(number: float, step: float) -> bool:
    rest = number / step % 1
    return min(rest, 1 - rest) < 1e-9


def _sizes(schema: Map) -> Iterator[Check]:
    for suffix, kind, unit in _SIZES:
        least, most = typed(schema, f"min{suffix}", int), typed(schema, f"max{suffix}", int)
        if least or most is not None:
            yield _size(kind, least or 0, most, unit)


def _size(kind: type[Sized], least: int, most: int | None, unit: str) -> Check:
    def check(value: Any) -> Iterator[Problem]:
        if type(value) is not kind:
            return
        if len(value) < least:
            message = "must not be empty" if least == 1 else f"must have at least {least} {unit}"
            yield bad_value(message) if kind is str else Problem(MISSING, (), message)
        elif most is not None and len(value) > most:
            yield bad_value(f"must have at most {most} {unit}", aspect="" if kind is str else "size")

    return check


def _text_forms(schema: Map) -> Iterator[Check]:
    if pattern := typed(schema, "pattern", str):
        yield _pattern(pattern)
    if form := formats.string_format(schema):
        yield _test(form[0], (str,), f"must be {form[1]}")


def _pattern(pattern: str) -> Check:
    try:
        expression = compiled(pattern)
    except InputError:
        return lambda value: [unchecked("the pattern in its schema is not valid")]
    shown = pattern if len(pattern) <= _LONGEST_PATTERN_SHOWN else "the pattern in its schema"
    return _test(lru_cache(64)(lambda text: bool(expression.search(text))), (str,), f"must match {shown}")


def _list_keys(schema: Map, *, is_builtin: bool) -> Iterator[Check]:
    list_type = schema.get("x-kubernetes-list-type")
    keys = [str(key) for key in typed(schema, "x-kubernetes-list-map-keys", list) or ()]
    if list_type != "set" and not (list_type == "map" and keys):
        return

    def check(elements: Any) -> Iterable[Problem]:
        if type(elements) is not list or len(elements) < 2:
            return ()
        problems = repeats(elements, keys, is_builtin=is_builtin)
        if schema.get(REPEATS_TOLERATED):
            why = ", which server-side apply refuses"
            return [
                Problem(each.code, each.path, each.message + why, each.help, severity="warning")
                for each in problems
            ]
        return problems

    yield check


def repeats(elements: list[Any], keys: list[str], *, is_builtin: bool = True) -> Iterator[Problem]:
    """Yield a problem for each element that has an earlier one's `keys` or, without keys, its value."""
    seen: dict[object, int] = {}
    for index, element in enumerate(elements):
        identity = element
        if keys and not is_builtin:  # here a zero or an empty string is a value like any other
            if type(element) is not dict or not all(key in element for key in keys):
                continue
            identity = tuple(element[key] for key in keys)
        elif keys:
            if type(element) is not dict or not any(element.get(key) for key in keys):
                continue
            # The server fills in a port's protocol before it compares.
            identity = tuple(element.get(key) or ("TCP" if key == "protocol" else "") for key in keys)
        try:
            first = seen.setdefault(identity, index)
        except TypeError:
            first = seen.setdefault(json.dumps(identity, sort_keys=True), index)
        if first != index:
            what = f"the {' and '.join(keys)} of element {first}" if keys else f"element {first}"
            yield duplicate(what, index, *keys[:1])


def _junctions(schema: Map) -> Iterator[Check]:
    def branches(keyword: str) -> list[Check]:
        return [_branch(each) for each in typed(schema, keyword, list) or () if type(each) is dict]

    yield from branches("allOf")
    if any_of := branches("anyOf"):
        yield _alternatives(any_of, schema["anyOf"], most=len(any_of))
    if one_of := branches("oneOf"):
        yield _alternatives(one_of, schema["oneOf"], most=1)
    if (negated := typed(schema, "not", dict)) is not None:
        forbidden, names = _branch(negated), _required_names([negated])
        message = f"must not have {listed(names, 'and')}" if names else "has a form that its schema forbids"
        yield lambda value: () if any(forbidden(value)) else [conflict(message)]


def _alternatives(branches: list[Check], schemas: list[Any], most: int) -> Check:
    names = _required_names(schemas)

    def check(value: Any) -> Iterator[Problem]:
        failures = [list(branch(value)) for branch in branches]
        fitting = failures.count([])
        if 1 <= fitting <= most:
            return
        present = [name for name in names if type(value) is dict and name in value]
        if len(present) > 1 and (fitting or most == 1):
            yield unwanted(f"must have only one of {listed(present, 'and')}", help="remove the others")
        elif names and not present:
            yield Problem(MISSING, (), f"needs one of {listed(names)}")
        elif fitting:
            yield conflict("fits more than one of the forms that its schema allows")
        else:
            nearest = min(failures, key=len)[0]
            reason = f"{'.'.join(map(str, nearest.path)) or 'it'} {nearest.message}"
            yield conflict("fits none of the forms that its schema allows", help=f"for one of them, {reason}")

    return check


def _required_names(schemas: list[Any]) -> list[str]:
    required = (typed(schema, "required", list) or () for schema in schemas if type(schema) is dict)
    return list(dict.fromkeys(str(name) for names in required for name in names))


def _branch(schema: Map) -> Check:
    """Return the check for a schema below `oneOf` and its kin, which neither prunes nor sets defaults."""
    own = checks(schema)
    types = _JSON_TYPES.get(str(schema.get("type")))
    required = _required_names([schema])
    properties = (typed(schema, "properties", dict) or {}).items()
    children = {name: _branch(child) for name, child in properties if type(child) is dict}
    element = _branch(schema["items"]) if typed(schema, "items", dict) else None

    def check(value: Any) -> Iterator[Problem]:
        if types and type(value) not in types:
            yield bad_value(f"must be of type {schema['type']}")
        for each in own:
            yield from each(value)
        if type(value) is dict:
            yield from (missing(name) for name in required if name not in value)
            for name, child in children.items():
                if name in value:
                    yield from under(child(value[name]), name)
        elif type(value) is list and element:
            for index, item in enumerate(value):
                yield from under(element(item), index)

    return check
