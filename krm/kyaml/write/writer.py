"""Write YAML with the C emitter, of which go-yaml's is a port.

`format_canonical` prints kustomize's bytes. `format_faithful` keeps key order and how scalars were
written, for text that another program will read again.
"""

import io
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Any

from krm.kyaml.folded import refolded
from krm.kyaml.nodes import bad_key_error, json_scalar
from krm.kyaml.read import events
from krm.kyaml.read.event_types import EventTypes, libyaml
from krm.kyaml.scalars import (
    BLANK_IN_FLOW,
    Ambiguous,
    BadKey,
    Folded,
    Quoted,
    Verbatim,
    fault_of,
    is_guessed,
    needs_quotes,
    printed_text,
    text_of,
)
from krm.kyaml.write.bom_strings import BOM, BomStrings
from krm.kyaml.write.key_order import sort_keys
from krm.kyaml.write.simple_documents import format_simple


class _Scalar:
    __slots__ = ("implicit", "style", "tag", "value")
    anchor = None

    def __init__(
        self,
        text: str,
        style: str | None = None,
        implicit: tuple[bool, bool] = (True, True),
        tag: str | None = None,
    ) -> None:
        self.value = str(text)
        self.style = style
        self.implicit = implicit
        self.tag = tag


_EVENT_TYPES = EventTypes(ScalarEvent=_Scalar)
_MAP_START = events.MappingStartEvent()
_MAP_END = events.MappingEndEvent()
_LIST_START = events.SequenceStartEvent()
_LIST_END = events.SequenceEndEvent()
_DOCUMENT_START = events.DocumentStartEvent()
_DOCUMENT_END = events.DocumentEndEvent()
_UNLIMITED_WIDTH = 2**30

Emit = Callable[[Any], None]


def format_canonical(documents: Iterable[Any]) -> str:
    """Return the documents as `kustomize build` prints them, with `---` only between them."""
    documents, boms = list(documents), BomStrings()
    simple = list(map(format_simple, documents))
    if all(simple):
        return "---\n".join(filter(None, simple))
    text = _format(documents, 80, lambda emit: _canonical_writer(emit, boms), simple)
    return boms.replace_tokens(text)


def format_faithful(documents: Iterable[Any], *, exact: bool = False) -> str:
    """Return the documents as text in their own key order, with long lines unfolded.

    With `exact`, a string that is quoted only out of need gets the tag `!`, so that `read_documents`
    gives back the very same types. Only our own functions should be sent that.
    """
    return _format(documents, _UNLIMITED_WIDTH, lambda emit: _faithful_writer(emit, exact))


def _format(
    documents: Iterable[Any],
    width: int,
    make_writer: Callable[[Emit], Emit],
    simple: Sequence[str | None] = (),
) -> str:
    """Return the documents' text. `simple` has that of those which need no emitter."""
    output = io.StringIO()
    emitter = libyaml.CEmitter(output, width=width, allow_unicode=True)
    emit = emitter.emit
    write = make_writer(emit)
    with _EVENT_TYPES:
        emit(events.StreamStartEvent())
        has_emitted = False
        for index, (document, text) in enumerate(zip_longest(documents, simple)):
            if index and (text or not has_emitted):  # the emitter only separates its own documents
                output.write("---\n")
            if text:
                output.write(text)
                continue
            has_emitted = True
            emit(_DOCUMENT_START)
            write(document)
            emit(_DOCUMENT_END)  # this flushes the emitter
        emit(events.StreamEndEvent())
    text = output.getvalue()
    output.close()  # the writer's closures keep it alive until the next garbage collection
    return text


def _string_style(text: str) -> str | None:
    return "|" if "\n" in text else '"' if needs_quotes(text) else None


def _canonical_scalar(value: Any) -> Any:
    if type(value) is Verbatim:
        value = json_scalar(value)
    if isinstance(value, str):
        return _Scalar(value, _string_style(value))
    return _Scalar(printed_text(value))


class _Memo(dict[Any, Any]):
    """A dict that computes what it lacks. Manifests repeat their strings and their sets of keys."""

    def __init__(self, prepare: Callable[[Any], Any]) -> None:
        self._prepare = prepare

    def __missing__(self, key: Any) -> Any:
        value = self[key] = self._prepare(key)
        return value


def _canonical_writer(emit: Emit, boms: BomStrings) -> Emit:
    def string(text: str) -> _Scalar:
        shown = boms.token_for(text) if text.startswith(BOM) else text
        return _Scalar(shown, _string_style(shown))

    def layout(keys: tuple[Any, ...]) -> list[tuple[str, _Scalar]]:
        for key in keys:
            if isinstance(key, BadKey):
                raise bad_key_error(key)
        return [(key, strings[key]) for key in sort_keys(keys)]

    strings, layouts, integers = _Memo(string), _Memo(layout), _Memo(_canonical_scalar)

    def write(node: Any) -> None:
        if type(node) is dict:
            emit(_MAP_START)
            for key, key_event in layouts[tuple(node)]:
                emit(key_event)
                value = node[key]
                if type(value) is str:
                    emit(strings[value])
                else:
                    write(value)
            emit(_MAP_END)
        elif type(node) is list:
            emit(_LIST_START)
            for element in node:
                write(element)
            emit(_LIST_END)
        elif type(node) is str or type(node) is Quoted:
            emit(strings[node])
        elif type(node) is int:
            emit(integers[node])
        elif type(node) is Folded:
            write(refolded(node))
        else:
            emit(_canonical_scalar(node))

    return write


def _faithful_scalar(value: Any, exact: bool) -> Any:
    if type(value) is Folded:
        return _Scalar(value, ">")
    if isinstance(value, Quoted):
        return _Scalar(value, "|" if "\n" in value else '"')
    if isinstance(value, str) and type(value) is not Ambiguous:
        return _Scalar(value, '"' if value == "<<" else _string_style(value), (True, not exact))
    if value is BLANK_IN_FLOW and exact:
        return _Scalar("", '"', (False, False), "tag:yaml.org,2002:null")
    if fault := fault_of(value):
        raise fault
    if type(value) is Verbatim and value.tag == "binary":
        return _Scalar(
            value.text, "|" if "\n" in value.text else None, (False, False), "tag:yaml.org,2002:binary"
        )
    if exact and is_guessed(value):
        return _Scalar(value.text, None, (False, False), "!")
    return _Scalar(text_of(value))


def _faithful_writer(emit: Emit, exact: bool) -> Emit:
    strings = _Memo(lambda text: _faithful_scalar(text, exact))

    def write(node: Any) -> None:
        kind = type(node)
        if kind is str:
            emit(strings[node])
        elif kind is dict:
            emit(_MAP_START)
            for key, value in node.items():
                write(key)
                write(value)
            emit(_MAP_END)
        elif kind is list:
            emit(_LIST_START)
            for element in node:
                write(element)
            emit(_LIST_END)
        else:
            emit(_faithful_scalar(node, exact))

    return write
