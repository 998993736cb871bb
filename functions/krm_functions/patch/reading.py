"""Parse a patch once, however many layers use it. What comes back is shared, so it is never edited."""

import json
from typing import Any

from krm.kyaml import limits
from krm.kyaml.reader import read_documents
from krm.kyaml.source import Place, Source
from krm.sdk import InputError

_parsed: dict[bytes, list[tuple[Any, int]]] = {}
_MOST_KEPT = 256


def read_patch(source: Source) -> list[tuple[Any, Place]]:
    if source.data not in _parsed:
        if len(_parsed) >= _MOST_KEPT:
            del _parsed[next(iter(_parsed))]
        _parsed[source.data] = _parse(source)
    return [(document, Place(source, index)) for document, index in _parsed[source.data]]


def _parse(source: Source) -> list[tuple[Any, int]]:
    text = source.text
    if not (text.lstrip("\n") if source.inside else text).startswith("["):
        return [(document, at.document) for document, at in read_documents(source)]
    too_deep = InputError(
        "limit-exceeded", f"the patch nests more than {limits.NESTING_DEPTH} deep", Place(source)
    )
    try:
        operations = json.loads(text, parse_constant=_refuse)
        # A round trip replaces half a surrogate pair, which JSON can spell and UTF-8 cannot.
        operations = json.loads(json.dumps(operations, ensure_ascii=False).encode(errors="replace"))
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        at = Place(source, mark=(getattr(error, "lineno", 1), getattr(error, "colno", 1)))
        help = 'a patch that starts with "[" must be strict JSON; for YAML, write "- op: ..."'
        raise InputError(
            "patch-invalid", f"not valid JSON: {getattr(error, 'msg', 'bad number')}", at, help
        ) from None
    if _depth(operations) > limits.NESTING_DEPTH:
        raise too_deep
    return [(operations, 0)]


def _refuse(constant: str) -> None:
    raise ValueError(constant)


def _depth(node: Any) -> int:
    depth, level = 0, [node]
    while level := [each for each in level if type(each) in (dict, list)]:
        depth += 1
        level = [child for each in level for child in (each.values() if type(each) is dict else each)]
    return depth
