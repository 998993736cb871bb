"""Parse a patch once, however many layers use it. What comes back is shared, so it is never edited."""

import json
from typing import Any

from krm.kyaml.model.nodes import require_bounded
from krm.kyaml.model.source import Place, Source
from krm.kyaml.read.reader import read_documents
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
    try:
        operations = json.loads(text, parse_constant=_refuse)
        # A round trip replaces half a surrogate pair, which JSON can spell and UTF-8 cannot.
        operations = json.loads(json.dumps(operations, ensure_ascii=False).encode(errors="replace"))
        require_bounded(operations)
    except (RecursionError, InputError):
        raise InputError("limit-exceeded", "the patch is too large or too deep", Place(source)) from None
    except ValueError as error:
        at = Place(source, mark=(getattr(error, "lineno", 1), getattr(error, "colno", 1)))
        help = 'a patch that starts with "[" must be strict JSON; for YAML, write "- op: ..."'
        raise InputError(
            "patch-invalid", f"not valid JSON: {getattr(error, 'msg', 'bad number')}", at, help
        ) from None
    return [(operations, 0)]


def _refuse(constant: str) -> None:
    raise ValueError(constant)
