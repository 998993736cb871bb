"""Parse a patch once, however many layers use it. What comes back is shared, so it is never edited."""

from typing import Any

from krm.base import limits
from krm.base.source import Place, Source
from krm.kyaml.nodes import holds_a_place, require_bounded
from krm.kyaml.read.reader import read_documents
from krm.sdk import InputError

_MOST_KEPT = 256


class _Parsed:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.documents = _parse(source)
        self._has_places: bool | None = None

    def serves(self, source: Source) -> bool:
        """Return whether a source with the same bytes may use this: not if a value like `012` has a place."""
        if source is self.source or (source.inside and source.inside is self.source.inside):
            return True
        if self._has_places is None:
            self._has_places = any(holds_a_place(document) for document, _ in self.documents)
        return not self._has_places


# By the patch's bytes, and by whether it is written inline.
_parsed: dict[tuple[bytes, bool], _Parsed] = {}


def read_patch(source: Source) -> list[tuple[Any, Place]]:
    """Return the documents of a patch, each with its place."""
    key = source.data, source.inside is not None
    parsed = _parsed.get(key)
    if parsed is None or not parsed.serves(source):
        if len(_parsed) >= _MOST_KEPT:
            del _parsed[next(iter(_parsed))]
        parsed = _parsed[key] = _Parsed(source)
    return [(document, Place(source, index)) for document, index in parsed.documents]


def _parse(source: Source) -> list[tuple[Any, int]]:
    text = source.text
    if not (text.lstrip("\n") if source.inside else text).startswith("["):
        return [(document, at.document) for document, at in read_documents(source)]
    import json

    try:
        operations = json.loads(text, parse_constant=_refuse)
        # A round trip replaces half a surrogate pair, which JSON can spell and UTF-8 cannot.
        operations = json.loads(json.dumps(operations, ensure_ascii=False).encode(errors="replace"))
        require_bounded(operations)
    except (RecursionError, InputError):
        raise _too_large(source) from None
    except ValueError as error:
        # How deep Python's JSON parser goes before it gives up depends on its version.
        if text.count("[") + text.count("{") - text.count("]") - text.count("}") > limits.NESTING_DEPTH:
            raise _too_large(source) from None
        at = Place(source, mark=(getattr(error, "lineno", 1), getattr(error, "colno", 1)))
        help = 'a patch that starts with "[" must be strict JSON; for YAML, write "- op: ..."'
        raise InputError(
            "patch-invalid", f"not valid JSON: {getattr(error, 'msg', 'bad number')}", at, help
        ) from None
    return [(operations, 0)]


def _too_large(source: Source) -> InputError:
    return InputError("limit-exceeded", "the patch is too large or too deep", Place(source))


def _refuse(constant: str) -> None:
    raise ValueError(constant)
